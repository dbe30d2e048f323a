//! A job's steps as short lines of code, in the language of its library.

use crate::client::Library;
use crate::scenario::time::decimal;
use crate::scenario::{Action, MS, Recipe, Release, SECOND, Step};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub code: String,
    /// The step that the line stands for.
    pub step: Option<usize>,
}

/// How a language spells what is the same for each of its libraries.
struct Language {
    read: &'static str,
    work: &'static str,
    write: &'static str,
    /// What opens a block that must unlock, and what goes before and after the unlock that closes it.
    guarded: Option<[&'static str; 3]>,
}

const JAVA: Language = Language {
    read: "row = db.read(id);",
    work: "work();",
    write: "db.write(id, row);",
    guarded: Some(["try {", "} finally { ", " }"]),
};
const JAVASCRIPT: Language = Language {
    read: "row = await db.read(id);",
    work: "await work();",
    write: "await db.write(id, row);",
    ..JAVA
};
const PYTHON: Language = Language {
    read: "row = db.read(id)",
    work: "work()",
    write: "db.write(id, row)",
    guarded: Some(["try:", "finally: ", ""]),
};
const GO: Language =
    Language { read: "row := db.Read(id)", work: "work()", write: "db.Write(id, row)", guarded: None };
const COMMANDS: Language = Language { guarded: None, ..PYTHON };

/// A library's own calls.
struct Calls {
    language: Language,
    lock: String,
    check: &'static str,
    unlock: &'static str,
}

fn java_lock(library: &Library) -> String {
    let ms = |length| decimal(length, MS);
    let is_redisson =
        matches!(library.recipe, Recipe::Redisson | Recipe::RedissonMulti | Recipe::RedissonRedlock);
    match (library.wait, library.lease.filter(|_| is_redisson && !library.watchdog)) {
        (None, None) => "lock.lock();".into(),
        (None, Some(lease)) => format!("lock.lock({}, MILLISECONDS);", ms(lease)),
        (Some(0), None) => "if (!lock.tryLock()) return;".into(),
        (Some(wait), None) => format!("if (!lock.tryLock({}, MILLISECONDS)) return;", ms(wait)),
        (Some(wait), Some(lease)) => {
            format!("if (!lock.tryLock({}, {}, MILLISECONDS)) return;", ms(wait), ms(lease))
        }
    }
}

fn calls(library: &Library) -> Calls {
    let calls = |language, lock: &str, check, unlock| Calls { language, lock: lock.into(), check, unlock };
    let lease = library.lease.unwrap_or(0);
    let (expiry, seconds) =
        (library.lease.map(|lease| format!(" PX {}", lease / MS)), decimal(lease, SECOND));
    let is_held = "if (!lock.isHeldByCurrentThread()) return;";
    let by_commands = |lock: &str| {
        let unlock = match library.release {
            Release::Compare => "EVAL if GET key == id then DEL key",
            Release::GetDel => "if GET key == id: DEL key",
            Release::Del => "DEL key",
        };
        calls(COMMANDS, lock, "if GET key != id: return", unlock)
    };
    match library.recipe {
        Recipe::Redisson | Recipe::RedissonMulti | Recipe::RedissonRedlock => {
            let unlock =
                if library.release == Release::Compare { "lock.unlock();" } else { "lock.forceUnlock();" };
            calls(JAVA, &java_lock(library), is_held, unlock)
        }
        Recipe::Spring => calls(JAVA, &java_lock(library), "if (!stillMine(lock)) return;", "lock.unlock();"),
        Recipe::ShedLock => calls(
            JAVA,
            "lock = provider.lock(config).orElseThrow();",
            "if (!stillMine(lock)) return;",
            "lock.unlock();",
        ),
        Recipe::ZooKeeper => {
            let timed = |wait| format!("if (!lock.acquire({}, MILLISECONDS)) return;", decimal(wait, MS));
            let lock = library.wait.map_or("lock.acquire();".into(), timed);
            calls(JAVA, &lock, "if (!lock.isOwnedByCurrentThread()) return;", "lock.release();")
        }
        Recipe::RedisPy => {
            calls(PYTHON, "if not lock.acquire(): return", "if not lock.owned(): return", "lock.release()")
        }
        Recipe::NodeRedlock => calls(
            JAVASCRIPT,
            &format!("lock = await redlock.acquire([key], {});", lease / MS),
            "if (!(await stillMine(lock))) return;",
            "await lock.release();",
        ),
        Recipe::Redsync => calls(
            GO,
            "if mutex.Lock() != nil { return }",
            "if !stillMine(mutex) { return }",
            "mutex.Unlock()",
        ),
        Recipe::Etcd => {
            let method = if library.wait == Some(0) { "TryLock" } else { "Lock" };
            let lock = format!("if mutex.{method}(ctx) != nil {{ return }}");
            calls(GO, &lock, "if !stillMine(mutex) { return }", "mutex.Unlock(ctx)")
        }
        Recipe::SetNx | Recipe::Redlock => {
            by_commands(&format!("SET key id NX{}", expiry.unwrap_or_default()))
        }
        Recipe::SetnxExpire => by_commands(&format!("SETNX key id; EXPIRE key {seconds}")),
        Recipe::None => calls(COMMANDS, "", "", ""),
    }
}

/// A step that the library does nothing for has no line.
pub fn listing(steps: &[Step], library: &Library) -> Vec<Line> {
    let Calls { language, lock, check, unlock } = calls(library);
    let count = |action| steps.iter().filter(|step| step.action == action).count();
    let place = |action| steps.iter().position(|step| step.action == action);
    // One lock and its one unlock make a block.
    let is_paired =
        count(Action::Lock) == 1 && count(Action::Unlock) == 1 && place(Action::Lock) < place(Action::Unlock);
    let guarded = language.guarded.filter(|_| is_paired);
    let mut indent = "";
    let mut lines = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let code = match (step.action, guarded) {
            (Action::Unlock, Some([_, before, after])) => {
                indent = "";
                format!("{before}{unlock}{after}")
            }
            (Action::Unlock, None) => unlock.into(),
            (Action::Lock, _) => lock.clone(),
            (Action::Check, _) => check.into(),
            (Action::Read, _) => language.read.into(),
            (Action::Work, _) => language.work.into(),
            (Action::Write, _) => language.write.into(),
        };
        lines.extend((!code.is_empty()).then(|| Line { code: format!("{indent}{code}"), step: Some(index) }));
        if let Some([opening, ..]) = guarded.filter(|_| step.action == Action::Lock) {
            lines.push(Line { code: opening.into(), step: None });
            indent = "  ";
        }
    }
    lines
}
