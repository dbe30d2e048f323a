//! A job's steps as the body of a function, which ends early where the simulated job does.
//!
//! The library's file has a phrase for each call: `open`, `acquire`, `release`, `check`, `check-exists`, and if it
//! needs them `forget` and `unlock-elsewhere`. Under its condition `gives-token`, `acquire` returns a token or 0.
//! Under `stops`, it tells the job of a lost lock.

use std::ops::Range;

use super::language::{Language, Lines};
use super::outline::{Block, blocks};
use super::settings::Settings;
use super::sql::{self, Statement};
use super::template::Template;
use crate::client::Backend;
use crate::plan::JobStep;
use crate::scenario::time::spell_duration;
use crate::scenario::{Action, Guard, Isolation, OnFail};

struct Writer<'w> {
    settings: &'w Settings<'w>,
    template: &'w Template<'w>,
    language: Language,
    steps: &'w [JobStep],
    depths: Vec<usize>,
    blocks: Vec<Block>,
}

pub fn lines(settings: &Settings, template: &Template, language: Language) -> Lines {
    let steps = &settings.job.steps[..];
    let has_locks = settings.library.backend() != Backend::None;
    let mut blocks = blocks(steps, language == Language::Go);
    blocks.retain(|block| has_locks || steps[block.opener].action == Action::Begin);
    let writer = Writer { settings, template, language, steps, depths: settings.depths(), blocks };
    language.as_body([writer.declarations(), writer.walk(0..steps.len())].concat())
}

impl Writer<'_> {
    fn declarations(&self) -> Lines {
        let mut lines = Vec::new();
        if self.can_stop() {
            let is_heeded =
                self.steps.iter().any(|step| step.action == Action::Work || has_effect(step.action));
            lines.extend(self.language.new_stop(is_heeded));
        }
        for key in 0..self.settings.keys.len() {
            if (0..self.steps.len()).any(|index| self.steps[index].key == key && self.uses_lock(index)) {
                lines.extend(self.phrase("open", key).map(|open| self.language.statement(&open)));
            }
            if self.can_skip_unlock(key) {
                lines.push(self.language.new_flag(&self.numbered("skip_unlock", key), false));
            }
        }
        lines.extend(self.settings.is_fenced().then(|| self.language.new_number("token")));
        if (0..self.steps.len()).any(|index| self.builds_on_write(index)) {
            lines.push(self.language.new_number("updated"));
        }
        lines.extend(self.language.new_row().filter(|_| self.uses_row()));
        lines
    }

    fn walk(&self, range: Range<usize>) -> Lines {
        let (mut lines, mut index) = (Vec::new(), range.start);
        while index < range.end {
            match self.blocks.iter().find(|block| block.opener == index) {
                Some(block) => {
                    lines.extend(self.block(block));
                    index = block.end;
                }
                None => lines.extend(self.step(index)),
            }
            index += 1;
        }
        lines
    }

    fn block(&self, block: &Block) -> Lines {
        let language = self.language;
        let mut opening = self.step(block.opener);
        let mut body = self.walk(block.opener + 1..block.end + usize::from(!block.closes_last));
        let Some(unlock) = block.closer.filter(|&closer| self.steps[closer].action.is_unlock()) else {
            return [opening, language.guarded(body, vec![language.roll_back()])].concat();
        };
        body.splice(0..0, self.token_from_sequencer(block.opener));
        if self.settings.library.on_fail == OnFail::Unlock {
            body.splice(0..0, opening.drain(..));
        }
        let (key, mut conditions) = (self.steps[unlock].key, Vec::new());
        if let Some(flag) = self.flag_of(unlock) {
            opening.push(language.new_flag(&flag, true));
            conditions.push(flag);
        }
        if self.can_skip_unlock(key) {
            conditions.push(language.not(&self.numbered("skip_unlock", key)));
        }
        let last = self.unlock(unlock);
        let last = if conditions.is_empty() { last } else { language.when(&language.all(&conditions), last) };
        [opening, language.guarded(body, last)].concat()
    }

    fn step(&self, index: usize) -> Lines {
        let (step, language, data) = (self.steps[index], self.language, &self.settings.plan.data);
        let length = step.length.map(|length| length.spell(spell_duration));
        let lines = match step.action {
            action if action.is_on_lock() && self.settings.library.backend() == Backend::None => {
                let key = language.quote(self.settings.keys[step.key]);
                return vec![
                    language.comment(&format!("There is no lock, so {} {key} does nothing.", action.word())),
                ];
            }
            Action::Lock if self.blocks.iter().any(|block| block.opener == index) => self.lock(index),
            Action::Lock => [self.lock(index), self.token_from_sequencer(index)].concat(),
            Action::Unlock | Action::UnlockElsewhere => {
                let paid = self.flag_of(index).map(|flag| language.set_flag(&flag, false));
                paid.into_iter().chain(self.unlock(index)).collect()
            }
            Action::Check | Action::CheckExists => self.check(index),
            Action::Work => return vec![language.work(self.can_stop(), &length.unwrap_or_default())],
            Action::Begin => {
                let is_repeatable = data.isolation == Isolation::RepeatableRead;
                let level = if is_repeatable { "REPEATABLE READ" } else { "READ COMMITTED" };
                language.ask(None, "db", "begin", &[language.quote(level)])
            }
            Action::Commit => language.ask(None, "db", "commit", &[]),
            Action::Read | Action::ReadForUpdate => self.read(step.action == Action::ReadForUpdate),
            Action::Write => self.if_work_is_left(index, self.write(index)),
            Action::Call => self.if_work_is_left(index, self.call(step)),
        };
        let stop = (has_effect(step.action) && self.can_stop())
            .then(|| language.when(language.is_stopped(), vec![language.leave()]));
        let remark = length.map(|length| language.comment(&format!("This takes {length}.")));
        stop.into_iter().flatten().chain(remark).chain(lines).collect()
    }

    fn lock(&self, index: usize) -> Lines {
        let (language, key) = (self.language, self.steps[index].key);
        let call = self.call_at("acquire", index).unwrap_or_default();
        let keeps_token = self.template.holds("gives-token") && key == 0;
        if self.settings.library.on_fail == OnFail::Continue {
            let has_locked =
                self.steps[..index].iter().any(|step| step.action == Action::Lock && step.key == 0);
            let used = if keeps_token && has_locked {
                format!("token = {}", language.larger("token", &call))
            } else if keeps_token {
                format!("token = {call}")
            } else if self.asks_sequencer(index) {
                return language.when(&call, self.next_token());
            } else {
                call
            };
            return vec![language.comment("The job goes on even if this fails."), language.statement(&used)];
        }
        let skip = self.skips_unlock(index).then(|| self.skip_unlock(key));
        let leave = skip.into_iter().chain([language.leave()]).collect();
        if keeps_token {
            [vec![language.statement(&format!("token = {call}"))], language.when("token == 0", leave)]
                .concat()
        } else if self.template.holds("gives-token") {
            language.when(&format!("{call} == 0"), leave)
        } else {
            language.when(&language.not(&call), leave)
        }
    }

    /// A re-entry that the library only counts keeps its token.
    fn asks_sequencer(&self, lock: usize) -> bool {
        let library = self.settings.library;
        let is_counted = self.depths[lock] > 0
            && library.reenters()
            && !library.layout().is_hash()
            && library.backend() != Backend::Database;
        self.steps[lock].key == 0 && !is_counted && self.template.holds("fenced !gives-token")
    }

    fn token_from_sequencer(&self, lock: usize) -> Lines {
        let has_lock = self.settings.library.on_fail != OnFail::Continue;
        if has_lock && self.asks_sequencer(lock) { self.next_token() } else { Vec::new() }
    }

    fn next_token(&self) -> Lines {
        let language = self.language;
        let remark =
            language.comment("A pause between the grant and this line gives a stale holder the newer token.");
        let asked =
            language.ask(Some("token"), "sequencer", "next", &[language.quote(self.settings.keys[0])]);
        [vec![remark], asked].concat()
    }

    fn unlock(&self, index: usize) -> Lines {
        let (step, language) = (self.steps[index], self.language);
        let call = self.call_at("release", index).unwrap_or_default();
        vec![match (step.action, self.phrase("unlock-elsewhere", step.key)) {
            (Action::Unlock, _) => language.statement(&call),
            (_, Some(own)) => language.statement(&own),
            (_, None) => language.elsewhere(&call),
        }]
    }

    fn check(&self, index: usize) -> Lines {
        let (step, language) = (self.steps[index], self.language);
        let Some(call) = self.call_at(step.action.word(), index) else {
            let (name, key) =
                (self.phrase("name", 0).unwrap_or_default(), language.quote(self.settings.keys[step.key]));
            return vec![
                language
                    .comment(&format!("{name} cannot do {} {key}: it has no such call.", step.action.word())),
            ];
        };
        let forget = self.phrase("forget", step.key).map(|forget| language.statement(&forget));
        let skip = self.skips_unlock(index).then(|| self.skip_unlock(step.key));
        language
            .when(&language.not(&call), forget.into_iter().chain(skip).chain([language.leave()]).collect())
    }

    fn read(&self, for_update: bool) -> Lines {
        let data = &self.settings.plan.data;
        let fence = (data.guard == Guard::FencingReads).then(|| self.send("_", "update", sql::raise_token()));
        let row = if self.uses_row() { "row" } else { "_" };
        fence.into_iter().flatten().chain(self.send(row, "query", sql::read(data, for_update))).collect()
    }

    fn write(&self, index: usize) -> Lines {
        let data = &self.settings.plan.data;
        let earlier = self.writes_since_read(index);
        let remark = (earlier.is_none() && data.guard == Guard::VersionCas)
            .then(|| self.language.comment("The job has read no version, so this matches nothing."));
        let next = (index + 1..self.steps.len()).find(|&next| self.steps[next].action == Action::Write);
        let result = if next.is_some_and(|next| self.builds_on_write(next)) { "updated" } else { "_" };
        let sent = self.send(result, "update", sql::write(data, earlier, self.language));
        let sent = if self.builds_on_write(index) { self.language.when("updated > 0", sent) } else { sent };
        remark.into_iter().chain(sent).collect()
    }

    fn writes_since_read(&self, index: usize) -> Option<usize> {
        let since = &self.steps[self.read_before(index)?..index];
        Some(since.iter().filter(|step| step.action == Action::Write).count())
    }

    /// Whether the step expects the version that the job's last write made. If that was refused, a rival made it.
    fn builds_on_write(&self, index: usize) -> bool {
        self.steps[index].action == Action::Write
            && self.settings.plan.data.guard == Guard::VersionCas
            && self.writes_since_read(index) > Some(0)
    }

    fn send(&self, result: &str, method: &str, statement: Statement) -> Lines {
        let arguments = [vec![self.language.quote(&statement.text)], statement.arguments].concat();
        self.language.ask(Some(result), "db", method, &arguments)
    }

    fn call(&self, step: JobStep) -> Lines {
        let (plan, language) = (self.settings.plan, self.language);
        let name = language.quote(step.service.map_or("", |service| plan.service_name(service)));
        if !(plan.data.idempotent_calls && plan.data.is_once()) {
            return language.ask(None, "services", "call", &[name]);
        }
        let remark = language.comment("The record's id is the idempotency key.");
        [vec![remark], language.ask(None, "services", "call", &[name, "id".into()])].concat()
    }

    fn if_work_is_left(&self, index: usize, lines: Lines) -> Lines {
        match self.read_before(index).and(sql::has_work_left(&self.settings.plan.data, self.language)) {
            Some(condition) => self.language.when(&condition, lines),
            None => lines,
        }
    }

    fn read_before(&self, index: usize) -> Option<usize> {
        self.steps[..index].iter().rposition(|step| step.action.is_read())
    }

    /// Go refuses a variable that nothing reads.
    fn uses_row(&self) -> bool {
        let can_run_out = self.settings.plan.data.most_writes().is_some();
        let mut after_read = self.steps.iter().skip_while(|step| !step.action.is_read());
        after_read.any(|step| step.action == Action::Write || (step.action == Action::Call && can_run_out))
    }

    fn uses_lock(&self, index: usize) -> bool {
        let step = self.steps[index];
        step.action.is_on_lock()
            && (!step.action.is_check() || self.phrase(step.action.word(), step.key).is_some())
    }

    fn can_stop(&self) -> bool {
        self.template.holds("stops has:lock")
    }

    /// Whether the job, if it ends at this step, leaves alone a key that a `finally` would unlock.
    fn skips_unlock(&self, index: usize) -> bool {
        let step = self.steps[index];
        let gives_key_up = match step.action {
            Action::Lock => self.settings.library.on_fail == OnFail::End,
            action => action.is_check() && self.uses_lock(index),
        };
        let is_owed = |block: &Block| {
            let opener = self.steps[block.opener];
            opener.action == Action::Lock
                && opener.key == step.key
                && block.opener < index
                && Some(index) < block.closer
        };
        gives_key_up && self.blocks.iter().any(is_owed)
    }

    fn can_skip_unlock(&self, key: usize) -> bool {
        (0..self.steps.len()).any(|index| self.steps[index].key == key && self.skips_unlock(index))
    }

    fn skip_unlock(&self, key: usize) -> String {
        self.language.set_flag(&self.numbered("skip_unlock", key), true)
    }

    /// For an unlock that has a line of its own, what tells the `finally` whether it is still to come.
    fn flag_of(&self, unlock: usize) -> Option<String> {
        let is_flagged =
            |block: &&Block| !block.closes_last && self.steps[block.opener].action == Action::Lock;
        let number = self.blocks.iter().filter(is_flagged).position(|block| block.closer == Some(unlock))?;
        Some(self.numbered("owes_unlock", number))
    }

    fn numbered(&self, name: &str, index: usize) -> String {
        let number = if index == 0 { String::new() } else { (index + 1).to_string() };
        self.language.variable(name) + &number
    }

    /// The phrase for a step, which on a read-write lock is on one side of it.
    fn call_at(&self, name: &str, index: usize) -> Option<String> {
        let side =
            if self.settings.job.writes_at(index, self.settings.library.mode) { "write" } else { "read" };
        self.phrase_on(side, name, self.steps[index].key)
    }

    fn phrase(&self, name: &str, key: usize) -> Option<String> {
        self.phrase_on("", name, key)
    }

    fn phrase_on(&self, side: &str, name: &str, key: usize) -> Option<String> {
        let (text, lock) = (self.settings.keys[key], self.numbered("lock", key));
        let (key, path) = (self.language.quote(text), self.language.quote(&node_path(text)));
        self.template.phrase(name, &[("lock", &lock), ("key", &key), ("path", &path), ("side", side)])
    }
}

/// What a job that was told to stop must not do.
fn has_effect(action: Action) -> bool {
    matches!(action, Action::Write | Action::Call | Action::Commit)
}

/// A key as one ZooKeeper node, with the characters that a path refuses or splits at in percent form.
fn node_path(key: &str) -> String {
    let is_dots = key.chars().all(|char| char == '.');
    let spell = |char: char| {
        if is_dots || char.is_control() || matches!(char, '/' | '%' | '\u{e000}'..='\u{f8ff}' | '\u{fff0}'..)
        {
            char.to_string().bytes().map(|byte| format!("%{byte:02X}")).collect()
        } else {
            char.to_string()
        }
    };
    format!("/{}", key.chars().map(spell).collect::<String>())
}
