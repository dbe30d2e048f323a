//! A job's steps as short lines of code, in the language of its library.

use serde::{Deserialize, Serialize};

use crate::client::Library;
use crate::plan::{Job, JobStep, Plan};
use crate::scenario::time::decimal;
use crate::scenario::{Action, Guard, MS, OnFail, Recipe, Release, SECOND};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub code: String,
    /// The step that the line stands for.
    pub step: Option<usize>,
}

/// Each pair goes before and after an expression.
struct Language {
    statement: [&'static str; 2],
    assignment: &'static str,
    /// Returns if the expression is false, or if it is an error.
    or_return: [&'static str; 2],
    elsewhere: [&'static str; 2],
    /// What opens a block that must unlock, and what goes before and after the unlock that closes it.
    guarded: Option<[&'static str; 3]>,
    /// With no such block, what returns after an unlock if the expression fails.
    or_unlock: [&'static str; 3],
    /// What a lock is called. In a library's calls, `$` stands for it.
    handle: &'static str,
}

const JAVA: Language = Language {
    statement: ["", ";"],
    assignment: "row = ",
    or_return: ["if (!", ") return;"],
    elsewhere: ["runAsync(() -> ", ")"],
    guarded: Some(["try {", "} finally { ", " }"]),
    or_unlock: ["if (!", ") { ", "; return; }"],
    handle: "lock",
};
const JAVASCRIPT: Language = Language {
    statement: ["await ", ";"],
    or_return: ["if (!await ", ") return;"],
    elsewhere: ["later(() => ", ")"],
    ..JAVA
};
const PYTHON: Language = Language {
    statement: ["", ""],
    or_return: ["if not ", ": return"],
    elsewhere: ["pool.submit(lambda: ", ")"],
    guarded: Some(["try:", "finally: ", ""]),
    or_unlock: ["if not ", ": ", "; return"],
    ..JAVA
};
const GO: Language = Language {
    assignment: "row := ",
    or_return: ["if ", " != nil { return }"],
    elsewhere: ["go ", ""],
    guarded: None,
    or_unlock: ["if ", " != nil { ", "; return }"],
    handle: "mutex",
    ..PYTHON
};
const COMMANDS: Language =
    Language { elsewhere: ["on another thread: ", ""], guarded: None, handle: "key", ..PYTHON };

/// A library's own calls, as expressions.
struct Calls {
    language: Language,
    lock: String,
    /// Whether a lock call that fails returns that, where others throw or never fail.
    is_tested: bool,
    check: &'static str,
    exists: &'static str,
    unlock: &'static str,
}

fn java_lock(library: &Library) -> String {
    let ms = |length| decimal(length, MS);
    let is_redisson = library.layout().is_hash();
    match (library.wait, library.lease.filter(|_| is_redisson && !library.watchdog)) {
        (None, None) => "$.lock()".into(),
        (None, Some(lease)) => format!("$.lock({}, MILLISECONDS)", ms(lease)),
        (Some(0), None) => "$.tryLock()".into(),
        (Some(wait), None) => format!("$.tryLock({}, MILLISECONDS)", ms(wait)),
        (Some(wait), Some(lease)) => format!("$.tryLock({}, {}, MILLISECONDS)", ms(wait), ms(lease)),
    }
}

fn calls(library: &Library) -> Calls {
    let is_tested = library.wait.is_some();
    let calls = |language, lock: &str, unlock| Calls {
        language,
        lock: lock.into(),
        is_tested,
        check: "stillMine($)",
        exists: "isLocked($)",
        unlock,
    };
    let lease = library.lease.unwrap_or(0);
    let by_commands = |lock: &str| {
        let unlock = match library.release {
            Release::Compare => "EVAL if GET $ == id then DEL $",
            Release::GetDel => "if GET $ == id: DEL $",
            Release::Del => "DEL $",
        };
        Calls { check: "GET $ == id", exists: "EXISTS $", ..calls(COMMANDS, lock, unlock) }
    };
    match library.recipe {
        Recipe::RedissonSemaphore => {
            let wait = library.wait.map(|wait| format!("$.tryAcquire({}, MILLISECONDS)", decimal(wait, MS)));
            calls(
                Language { handle: "permits", ..JAVA },
                wait.as_deref().unwrap_or("$.acquire()"),
                "$.release()",
            )
        }
        Recipe::K8sLease => Calls {
            is_tested: true,
            check: "stillLeads($)",
            ..calls(Language { handle: "elector", ..GO }, "awaitLeadership($)", "stepDown($)")
        },
        Recipe::DbAdvisory => {
            let lock =
                if library.wait == Some(0) { "pg_try_advisory_lock($)" } else { "pg_advisory_lock($)" };
            calls(COMMANDS, lock, "pg_advisory_unlock($)")
        }
        Recipe::Redisson
        | Recipe::RedissonRw
        | Recipe::RedissonFair
        | Recipe::RedissonMulti
        | Recipe::RedissonRedlock => {
            let unlock = if library.release == Release::Compare { "$.unlock()" } else { "$.forceUnlock()" };
            Calls {
                check: "$.isHeldByCurrentThread()",
                exists: "$.isLocked()",
                ..calls(JAVA, &java_lock(library), unlock)
            }
        }
        Recipe::Spring => calls(JAVA, &java_lock(library), "$.unlock()"),
        Recipe::ShedLock => {
            let least = Some(library.hold_at_least).filter(|&least| least > 0);
            let least = least.map(|least| format!(", atLeast({})", least / MS)).unwrap_or_default();
            let lock = format!("$ = provider.lock(config{least}).orElseThrow()");
            Calls { is_tested: false, ..calls(JAVA, &lock, "$.unlock()") }
        }
        Recipe::ZooKeeper => {
            let wait = library.wait.map(|wait| format!("{}, MILLISECONDS", decimal(wait, MS)));
            let lock = format!("$.acquire({})", wait.unwrap_or_default());
            Calls { check: "$.isOwnedByCurrentThread()", ..calls(JAVA, &lock, "$.release()") }
        }
        Recipe::RedisPy => Calls {
            is_tested: true,
            check: "$.owned()",
            exists: "$.locked()",
            ..calls(PYTHON, "$.acquire()", "$.release()")
        },
        Recipe::NodeRedlock => Calls {
            is_tested: false,
            ..calls(JAVASCRIPT, &format!("$.acquire({})", lease / MS), "$.release()")
        },
        Recipe::Redsync => Calls { is_tested: true, ..calls(GO, "$.Lock()", "$.Unlock()") },
        Recipe::Etcd => {
            let lock = if library.wait == Some(0) { "$.TryLock(ctx)" } else { "$.Lock(ctx)" };
            Calls { is_tested: true, ..calls(GO, lock, "$.Unlock(ctx)") }
        }
        Recipe::SetNx | Recipe::Redlock => {
            let expiry = library.lease.map(|lease| format!(" PX {}", lease / MS));
            by_commands(&format!("SET $ id NX{}", expiry.unwrap_or_default()))
        }
        Recipe::SetnxExpire => Calls {
            is_tested: false,
            ..by_commands(&format!("SETNX $ id; EXPIRE $ {}", decimal(lease, SECOND)))
        },
        Recipe::None => Calls { is_tested: false, check: "", exists: "", ..calls(COMMANDS, "", "") },
    }
}

struct Writer<'a> {
    plan: &'a Plan,
    job: &'a Job,
    library: &'a Library,
    calls: Calls,
}

impl Writer<'_> {
    /// How it writes a block that must unlock, if its steps can be written so.
    fn blocks(&self) -> Option<[&'static str; 3]> {
        self.calls.language.guarded.filter(|_| is_nested(&self.job.steps))
    }

    fn statement(&self, expression: &str) -> String {
        wrapped(expression, self.calls.language.statement)
    }

    fn on_lock(&self, index: usize) -> String {
        let step = &self.job.steps[index];
        let Calls { language, lock, is_tested, check, exists, unlock } = &self.calls;
        let code = match step.action {
            Action::Lock
                if self.library.on_fail == OnFail::Unlock && self.blocks().is_none() && !lock.is_empty() =>
            {
                let [before, between, after] = language.or_unlock;
                format!("{before}{lock}{between}{unlock}{after}")
            }
            Action::Lock if *is_tested && self.library.on_fail != OnFail::Continue => {
                wrapped(lock, language.or_return)
            }
            Action::Lock => self.statement(lock),
            Action::Check => wrapped(check, language.or_return),
            Action::CheckExists => wrapped(exists, language.or_return),
            Action::UnlockElsewhere => self.statement(&wrapped(unlock, language.elsewhere)),
            _ => self.statement(unlock),
        };
        let key = &self.job.keys[step.key];
        let handle = match self.library.recipe {
            Recipe::RedissonRw if self.job.writes_at(index, self.library.mode) => "writeLock",
            Recipe::RedissonRw => "readLock",
            _ => language.handle,
        };
        let handle = match handle {
            handle if !self.plan.names_keys() => handle.into(),
            "key" => key.clone(),
            handle => format!("{handle}(\"{key}\")"),
        };
        code.replace('$', &handle)
    }

    fn code(&self, index: usize) -> String {
        let step = &self.job.steps[index];
        let rules = &self.plan.data;
        let read = |method: &str| {
            let token = if rules.guard == Guard::FencingReads { ", token" } else { "" };
            format!(
                "{}{}",
                self.calls.language.assignment,
                self.statement(&format!("db.{method}(id{token})"))
            )
        };
        match step.action {
            Action::Read => read("read"),
            Action::ReadForUpdate => read("readForUpdate"),
            Action::Work => self.statement("work()"),
            Action::Begin => self.statement("tx.begin()"),
            Action::Commit => self.statement("tx.commit()"),
            Action::Write => self.statement(match rules.guard {
                Guard::None => "db.write(id, row)",
                Guard::Fencing | Guard::FencingReads => "db.write(id, row, token)",
                Guard::VersionCas => "db.writeIf(id, row, version)",
                Guard::UniqueKey => "db.insert(id, row)",
            }),
            Action::Call => {
                let service = step.service.map_or("", |service| self.plan.service_name(service));
                let key = if rules.idempotent_calls { "idempotencyKey" } else { "" };
                self.statement(&format!("{}.call({key})", service.to_lowercase().replace(' ', "_")))
            }
            Action::Lock | Action::Check | Action::CheckExists | Action::Unlock | Action::UnlockElsewhere => {
                self.on_lock(index)
            }
        }
    }
}

fn wrapped(expression: &str, [before, after]: [&str; 2]) -> String {
    if expression.is_empty() { String::new() } else { format!("{before}{expression}{after}") }
}

/// Whether each unlock is that of the latest lock, and none is left over, so that they can make blocks.
fn is_nested(steps: &[JobStep]) -> bool {
    let mut open = Vec::new();
    let fits = |step: &JobStep| {
        open.extend((step.action == Action::Lock).then_some(step.key));
        !step.action.is_unlock() || open.pop() == Some(step.key)
    };
    steps.iter().all(fits) && open.is_empty()
}

/// A step that the library does nothing for has no line.
pub fn listing(job: &Job, library: &Library, plan: &Plan) -> Vec<Line> {
    let writer = Writer { plan, job, library, calls: calls(library) };
    let guarded = writer.blocks();
    let mut depth = 0;
    let mut lines = Vec::new();
    let mut push = |depth: usize, code: String, step| {
        lines
            .extend((!code.is_empty()).then(|| Line { code: format!("{}{code}", "  ".repeat(depth)), step }));
    };
    for (index, step) in job.steps.iter().enumerate() {
        let code = writer.code(index);
        match guarded {
            // A lock call inside its own block is why the unlock runs when it fails.
            Some([opening, ..]) if step.action == Action::Lock && library.on_fail == OnFail::Unlock => {
                push(depth, opening.into(), None);
                depth += 1;
                push(depth, code, Some(index));
            }
            Some([opening, ..]) if step.action == Action::Lock => {
                push(depth, code, Some(index));
                push(depth, opening.into(), None);
                depth += 1;
            }
            Some([_, before, after]) if step.action.is_unlock() => {
                depth -= 1;
                push(depth, wrapped(&code, [before, after]), Some(index));
            }
            _ => push(depth, code, Some(index)),
        }
    }
    lines
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Change {
    Kept,
    Removed,
    Added,
}

/// The code of the first client whose code differs, with what has become of each line. Empty if none does.
pub fn difference(before: &Plan, after: &Plan) -> Vec<(Change, String)> {
    let code_of = |plan: &Plan, client: usize| -> Vec<String> {
        let process = plan.processes.iter().find(|process| process.client == client);
        let lines = process.map(|it| listing(&plan.jobs[client], &plan.libraries[it.library_at(0)], plan));
        lines.into_iter().flatten().map(|line| line.code).collect()
    };
    let mut clients = (0..before.jobs.len()).map(|client| (code_of(before, client), code_of(after, client)));
    let Some((old, new)) = clients.find(|(old, new)| old != new) else { return Vec::new() };
    let line = |change: diff::Result<&String>| match change {
        diff::Result::Both(code, _) => (Change::Kept, code.clone()),
        diff::Result::Left(code) => (Change::Removed, code.clone()),
        diff::Result::Right(code) => (Change::Added, code.clone()),
    };
    diff::slice(&old, &new).into_iter().map(line).collect()
}
