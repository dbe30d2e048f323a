//! The record and the services in the scenario's own words: "stock 1, sold twice" and not "v2".

use super::{Lang, plural};
use crate::analysis::{CallOutcome, Measures, Run};
use crate::plan::Plan;
use crate::server::DataRules;
use crate::trace::{Row, ServiceId};

impl Lang {
    fn times(self, count: u64) -> String {
        match count {
            1 => self.of(phrase!("once", "一次")).into(),
            2 => self.of(phrase!("twice", "两次")).into(),
            _ => say!(self, "{count} times", " {count} 次"),
        }
    }

    fn verb(self, rules: &DataRules) -> &str {
        let usual = if rules.is_once() { phrase!("done", "完成") } else { phrase!("taken", "扣减") };
        rules.verb.as_ref().map_or(self.of(usual), |verb| self.text(verb))
    }

    fn named(self, rules: &DataRules, value: String) -> String {
        rules.name.as_ref().map_or(value.clone(), |name| format!("{} {value}", self.text(name)))
    }

    /// What a record holds.
    pub fn row(self, row: Row, rules: &DataRules) -> String {
        let verb = self.verb(rules);
        match (rules.is_once(), rules.value) {
            (true, _) if row.version == 0 => say!(self, "not {verb}", "未{verb}"),
            (true, _) => say!(self, "{verb}", "已{verb}"),
            (false, Some(value)) => {
                self.named(rules, (i128::from(value) - i128::from(row.taken)).to_string())
            }
            (false, None) => self.named(rules, format!("v{}", row.version + 1)),
        }
    }

    pub fn reads(self, row: Row, rules: &DataRules) -> String {
        let row = self.row(row, rules);
        if rules.is_once() {
            say!(self, "reads: {row}", "读到：{row}")
        } else {
            say!(self, "reads {row}", "读到 {row}")
        }
    }

    /// `taken` is the row's afterwards.
    pub fn writes(self, taken: u32, rules: &DataRules) -> String {
        let row = self.row(Row { version: 1, taken }, rules);
        match rules.value {
            Some(_) => say!(self, "writes {row}", "写入 {row}"),
            None => self.of(super::timeline::WRITES).into(),
        }
    }

    /// What so many writes came to, if the scenario has words for that and they were too many.
    pub fn overdone(self, writes: u64, rules: &DataRules) -> Option<String> {
        let (verb, times) = (self.verb(rules), self.times(writes));
        rules.most_writes().filter(|&most| writes > most)?;
        let start = |value: u64| match rules.name {
            Some(_) => self.named(rules, value.to_string()),
            None => say!(self, "only {value} left", "只剩 {value} 个"),
        };
        match rules.value.map(start) {
            Some(start) => Some(say!(self, "{start}, {verb} {times}", "{start}，却{verb}了{times}")),
            None => rules.verb.is_some().then(|| say!(self, "{verb} {times}", "{verb}了{times}")),
        }
    }

    /// The same of a whole run with one record.
    pub(super) fn overdone_in(self, run: &Run) -> Option<String> {
        self.overdone(run.findings.measures.writes, &run.plan.data).filter(|_| run.plan.records == 1)
    }

    pub fn called(self, service: &str, count: u64) -> String {
        let times = self.times(count);
        say!(self, "{service} called {times}", "{service} 被调用了{times}")
    }

    /// Of the first call that was repeated.
    pub(super) fn repeated_call(self, run: &Run) -> Option<String> {
        let first = run.findings.duplicate_calls.first()?;
        let repeats = run
            .findings
            .duplicate_calls
            .iter()
            .filter(|it| (it.first, it.service) == (first.first, first.service));
        Some(self.called(run.plan.service_name(first.service), 1 + repeats.count() as u64))
    }

    /// The label of one call.
    pub fn call(self, service: ServiceId, outcome: CallOutcome, plan: &Plan) -> String {
        let name = plan.service_name(service);
        match outcome {
            CallOutcome::TookEffect => say!(self, "calls {name}", "调用 {name}"),
            CallOutcome::Repeated => say!(self, "calls {name} again", "重复调用 {name}"),
            CallOutcome::Dropped => say!(self, "{name} drops the repeat", "{name} 已去重"),
        }
    }

    pub fn call_count(self, count: u64) -> String {
        let s = plural(count);
        say!(self, "{count} call{s}", "调用 {count} 次")
    }

    pub fn bad_writes(self, count: u64) -> String {
        let s = plural(count);
        say!(self, "{count} bad write{s}", "错误写入 {count} 次")
    }

    /// The bad writes, and any repeated calls.
    pub fn damage(self, measures: &Measures) -> String {
        let (count, s) = (measures.duplicate_calls, plural(measures.duplicate_calls));
        let (writes, calls) = (
            self.bad_writes(measures.bad_writes),
            say!(self, "{count} repeated call{s}", "重复调用 {count} 次"),
        );
        match (measures.bad_writes, count) {
            (_, 0) => writes,
            (0, _) => calls,
            _ => say!(self, "{writes}, {calls}", "{writes}，{calls}"),
        }
    }

    /// Goes after a verdict that is about something else.
    pub fn harm_to_data(self, run: &Run) -> String {
        let count = run.findings.measures.bad_writes;
        let writes = (count > 0).then(|| self.overdone_in(run).unwrap_or_else(|| self.bad_writes(count)));
        let harms: Vec<String> = self.repeated_call(run).into_iter().chain(writes).collect();
        match harms.join(self.of(phrase!("; ", "；"))) {
            none if none.is_empty() => self.of(phrase!("The data came to no harm.", "数据没有受损。")).into(),
            harms => say!(self, "The damage: {harms}.", "后果：{harms}。"),
        }
    }
}
