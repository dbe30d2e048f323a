//! What a search says: of a design, of a card and of a hunt.

use super::{Lang, Phrase, terms};
use crate::explore::{Counterexample, Outcome, Tried, class_of};
use crate::scenario::{Fault, FaultClass, FaultKind, HarmKind, MS, Micros, Side};

phrases! {
    FAULT = "Fault", "故障";
    NO_FAULT = "No fault", "无故障";
    HOLDS = "Holds", "验证通过";
    VERIFYING = "Verifying…", "验证中…";
    NOT_FOUND = "None found, not proved", "未发现，未证实";
    NO_WORK_DONE = "No work done", "任务均未完成";
    TWO_FAULTS = "Two faults, for the harms that neither causes alone", "两个故障叠加（只列单独一个不会造成的危害）";
    TWO_FAULTS_SAMPLED = "Two faults are sampled, not covered, so a pair that is not listed may still break it.",
        "两个故障的组合只做了抽样，没有列出的组合仍可能出问题。";
    VOTE_NEVER_SPLITS = "Under a fixed latency, independent nodes never split their vote; give the latency a range to try that.",
        "延迟固定时，独立节点不会出现分票；把延迟设为一个范围即可检验这种情形。";
    NOT_FOUND_MEANS = "“Not proved”: the search ran out of budget, or could only sample a varying latency or a ring of waits.",
        "“未证实”：搜索用完了预算，或者对延迟波动、循环等待的情形只做了抽样。";
}

pub fn harm(harm: HarmKind) -> Phrase {
    match harm {
        HarmKind::DoubleHold => phrase!("Double hold", "双持有"),
        HarmKind::BadWrite => phrase!("Bad write", "错误写入"),
        HarmKind::DuplicateCall => phrase!("Repeated call", "重复调用"),
        HarmKind::Stuck => phrase!("Stuck", "锁永不释放"),
    }
}

fn a_harm(harm: HarmKind) -> Phrase {
    match harm {
        HarmKind::DoubleHold => phrase!("a double hold", "双持有"),
        HarmKind::BadWrite => phrase!("a bad write", "错误写入"),
        HarmKind::DuplicateCall => phrase!("a repeated call", "重复调用"),
        HarmKind::Stuck => phrase!("a stuck lock", "锁永不释放"),
    }
}

/// As it stands in a sentence.
fn noun(FaultClass { kind, side }: FaultClass) -> Phrase {
    match (kind, side) {
        (FaultKind::Pause, Side::Client) => phrase!("pause", "停顿"),
        (FaultKind::Pause, Side::Server) => phrase!("server pause", "服务端停顿"),
        (FaultKind::Stall, _) => phrase!("watchdog stall", "看门狗阻塞"),
        (FaultKind::Throttle, _) => phrase!("CPU throttle", "CPU 限流"),
        (FaultKind::Crash, Side::Client) => phrase!("crash", "崩溃"),
        (FaultKind::Crash, Side::Server) => phrase!("server restart", "服务端重启"),
        (FaultKind::Interrupt, _) => phrase!("skipped unlock", "漏解锁"),
        (FaultKind::Failover, _) => phrase!("failover", "主从切换"),
        (FaultKind::Partition, Side::Client) => phrase!("partition", "网络分区"),
        (FaultKind::Partition, Side::Server) => phrase!("server partition", "服务端分区"),
        (FaultKind::Delay, _) => phrase!("delay", "网络延迟"),
        (FaultKind::ClockJump, Side::Client) => phrase!("clock jump", "时钟跳变"),
        (FaultKind::ClockJump, Side::Server) => phrase!("server clock jump", "服务端时钟跳变"),
        (FaultKind::Evict, _) => phrase!("eviction", "内存淘汰"),
        (FaultKind::Command, _) => phrase!("operator's command", "运维命令"),
        (FaultKind::MigrateSlot, _) => phrase!("slot migration", "槽迁移"),
    }
}

/// "a" or "an", by how the words are spoken.
fn article(words: &str) -> &'static str {
    let number = words.split(|char: char| !char.is_ascii_digit()).next().unwrap_or_default();
    if words.starts_with(['8', 'e', 'o']) || matches!(number, "11" | "18") { "an" } else { "a" }
}

impl Lang {
    /// A heading: "Client pause".
    pub fn fault_class(self, class: FaultClass) -> String {
        let noun = self.of(noun(class));
        let names_side = matches!(class.kind, FaultKind::Pause | FaultKind::Crash | FaultKind::ClockJump)
            || class.kind.hits_links();
        match class.side {
            Side::Client if names_side => say!(self, "Client {noun}", "客户端{noun}"),
            _ if self == Lang::En => noun[..1].to_ascii_uppercase() + &noun[1..],
            _ => noun.into(),
        }
    }

    /// "a 40.0 s pause"
    fn a_fault(self, fault: &Fault, found: &Counterexample) -> String {
        let noun = class_of(fault, &found.scenario).map_or("", |class| self.of(noun(class)));
        let words = match fault.by.map(|by| by.size).or(fault.lasts).map(|size| self.length(size.high)) {
            Some(size) => say!(self, "{size} {noun}", " {size}的{noun}"),
            None => say!(self, "{noun}", "一次{noun}"),
        };
        if self == Lang::En { format!("{} {words}", article(&words)) } else { words }
    }

    /// "Breaks at a 40.0 s pause"
    pub fn breaks_at(self, found: &Counterexample) -> String {
        let faults: Vec<String> =
            found.added_faults().iter().map(|fault| self.a_fault(fault, found)).collect();
        let faults = self.list(&faults);
        match found.added {
            0 if found.scenario.faults.is_empty() => {
                self.of(phrase!("Breaks with no fault", "没有故障也会失效")).into()
            }
            0 => {
                self.of(phrase!("Breaks if a rival comes at another time", "对手换个时间到来就会失效")).into()
            }
            _ => say!(self, "Breaks at {faults}", "遇到{faults}即失效"),
        }
    }

    /// What the page says once it has opened a counterexample.
    pub fn shown_instead(self, found: &Counterexample) -> String {
        let harm = self.of(a_harm(found.harm));
        say!(
            self,
            "With that fix, this run still gives {harm}. It replaces your scenario; Undo brings that back.",
            "即使采用该修复，这次运行仍会出现{harm}。它替换了你的场景，可以撤销。"
        )
    }

    /// One cell of a table whose row names the fault.
    pub fn outcome(self, outcome: &Outcome) -> String {
        match outcome {
            Outcome::Breaks(found) if found.added == 0 => {
                self.of(phrase!("Breaks with no fault", "无故障即失效")).into()
            }
            Outcome::Breaks(found) if found.size == 0 => self.of(phrase!("Breaks", "失效")).into(),
            Outcome::Breaks(found) if found.size <= MS => {
                self.of(phrase!("Breaks at any size", "任意时长都失效")).into()
            }
            Outcome::Breaks(found) => {
                let size = self.length(found.size);
                say!(self, "Breaks from {size}", "{size}起失效")
            }
            Outcome::NoWorkDone => self.of(NO_WORK_DONE).into(),
            Outcome::NotFound => self.of(NOT_FOUND).into(),
            Outcome::Holds => format!("✓ {}", self.of(HOLDS)),
        }
    }

    /// The bounds of "Holds".
    pub fn holds_means(self, longest: Micros) -> String {
        let longest = self.setting(longest);
        say!(
            self,
            "“Holds”: no such harm from one fault of any start and any size up to {longest}, for two clients with one job each and the rival at any moment. With no fault, the work gets done. The libraries' own random timing is sampled, not covered.",
            "“验证通过”：两个客户端各执行一次任务，对手随时到来；一个故障无论何时开始、持续多久（最长 {longest}），都不会造成该危害；没有故障时工作能够完成。库自身的随机定时只做了抽样。"
        )
    }

    pub fn hunt_found(self, found: &Counterexample, is_smallest: bool) -> String {
        let goal = self.of(a_harm(found.harm));
        let fault = found.added_faults().first().map(|fault| self.a_fault(fault, found)).unwrap_or_default();
        let fault = fault.trim_start();
        match is_smallest {
            true => say!(
                self,
                "The smallest fault found for {goal}: {fault}.",
                "能造成{goal}的最小故障：{fault}。"
            ),
            false => say!(
                self,
                "The smallest fault found for {goal}: {fault}. The search did not cover every run, so a smaller one may exist.",
                "找到的能造成{goal}的最小故障：{fault}。搜索没有覆盖全部情形，可能还有更小的。"
            ),
        }
    }

    pub fn hunt_failed(self, tried: &Tried, goal: HarmKind) -> String {
        if tried.kinds.is_empty() {
            let impossible = phrase!(
                "That kind of fault cannot happen in this scenario.",
                "这个场景中不可能发生这种故障。"
            );
            return self.of(impossible).into();
        }
        let kinds: Vec<&str> = tried.kinds.iter().map(|&kind| self.of(terms::fault(kind))).collect();
        let kinds = kinds.join(self.of(phrase!(", ", "、")));
        let goal = self.of(a_harm(goal));
        let longest = self.setting(tried.longest);
        let runs = tried.runs;
        let result = say!(
            self,
            "No single fault gave {goal}, with the clients starting as they do here. Tried: {kinds}, up to {longest} long, in {runs} runs.",
            "按当前各客户端的开始时间，没有哪个单一故障能造成{goal}。已尝试：{kinds}；最长 {longest}，运行 {runs} 次。"
        );
        let caveat = phrase!(
            "The search did not cover every run, so this is no proof.",
            "搜索没有覆盖全部情形，因此不能当作证明。"
        );
        let kept = phrase!("The scenario's own faults were kept.", "场景原有的故障保持不变。");
        let remarks = [tried.keeps_faults.then_some(kept), tried.has_gaps.then_some(caveat)];
        self.sentences([result].into_iter().chain(remarks.into_iter().flatten().map(|it| self.of(it).into())))
    }
}
