//! The stage follows the playhead.

use leaseline::editor::Action;
use leaseline::page::view::{Actor, LineState, Stage};
use leaseline::presets::OPENING;
use leaseline::scenario::{MS, Recipe};

use super::window::{Window, bundled};

fn at(text: &str, millis: i64) -> Stage {
    let mut window = Window::on(text);
    window.edit(Action::Seek(millis * MS));
    window.page.screen().stage.unwrap()
}

/// The current line is marked, and each note follows its line.
fn code(actor: &Actor) -> Vec<String> {
    let mark = |state| if state == LineState::Current { "> " } else { "" };
    actor
        .lines
        .iter()
        .map(|line| format!("{}{} {}", mark(line.state), line.code.trim(), line.note).trim().into())
        .collect()
}

#[test]
fn in_the_double_hold_a_is_frozen_in_its_work_and_redis_knows_only_b() {
    let Stage { actors, stores, data, .. } = at(OPENING, 53_500);
    let [a, b] = &actors[..] else { panic!("{actors:?}") };
    let expected = [
        "if (!lock.tryLock()) return; granted",
        "try {",
        "row = db.read(id); not synced",
        "> work(); 13.0 s of 23.7 s",
        "erp.call();",
        "db.write(id, row);",
        "} finally { lock.unlock(); }",
    ];
    assert_eq!(code(a), expected);
    assert_eq!((a.belief, a.is_mistaken, a.is_frozen), ("believes it holds", true, true));
    assert_eq!(a.watchdog, "Watchdog: renewal is 33.4 s overdue");
    assert_eq!((code(b)[3].as_str(), b.is_mistaken), ("> work(); 2.5 s of 13 s", false));
    assert_eq!(b.watchdog, "Watchdog: renews in 7.5 s");
    assert_eq!(
        (stores[0].owner.as_str(), stores[0].ttl.as_str(), stores[0].left),
        ("owner B", "PTTL 27501", 916)
    );
    assert_eq!((data.record.as_str(), data.harm), ("not synced", None));
}

#[test]
fn at_the_end_the_write_is_bad_and_the_unlock_has_failed() {
    let Stage { actors, stores, data, .. } = at(OPENING, 70_000);
    assert_eq!(
        code(&actors[0])[4..],
        ["erp.call(); called again", "db.write(id, row); bad write", "} finally { lock.unlock(); } fails"]
    );
    assert_eq!((stores[0].owner.as_str(), stores[0].ttl.as_str()), ("free", "PTTL -2"));
    assert_eq!((data.record.as_str(), data.harm.unwrap().as_str()), ("synced, written by A", "synced twice"));
}

#[test]
fn a_job_that_is_turned_away_goes_no_further() {
    let actors = at(&OPENING.replace("03:12:20", "03:11:35"), 8_000).actors;
    assert_eq!(actors[1].belief, "turned away");
    assert_eq!(code(&actors[1])[0], "if (!lock.tryLock()) return; fails");
    assert!(actors[1].lines[2..].iter().all(|line| line.state == LineState::Ahead));
}

#[test]
fn each_library_is_in_its_own_language() {
    let rows = [
        (Recipe::RedisPy, "finally: lock.release()"),
        (Recipe::Redsync, "mutex.Unlock()"),
        (Recipe::NodeRedlock, "} finally { await lock.release(); }"),
        (Recipe::Etcd, "mutex.Unlock(ctx)"),
        (Recipe::ZooKeeper, "} finally { lock.release(); }"),
        (Recipe::SetNx, "EVAL if GET key == id then DEL key"),
        (Recipe::None, "db.write(id, row)"),
    ];
    for (recipe, last) in rows {
        let stage =
            at(&format!("lock.recipe = '{}'\nclient = [{{ name = 'A', work = '5s' }}]", recipe.word()), 2000);
        let code = code(&stage.actors[0]);
        assert_eq!(code.last().unwrap(), last);
        assert!(code.iter().any(|line| line.starts_with('>') && line.contains("work()")), "{code:?}");
        assert!(!stage.actors[0].watchdog.starts_with("Watchdog") || recipe == Recipe::NodeRedlock);
    }
}

#[test]
fn a_crowd_is_counted() {
    let stage = at(&bundled("scenarios/contended.toml"), 30_000);
    assert_eq!(stage.actors.len(), 3);
    assert_eq!(stage.others.unwrap(), "Also on this key: 9 more");
}

#[test]
fn a_job_always_has_a_current_line_and_the_store_names_its_node() {
    let text = bundled("scenarios/failover-loses-lock.toml");
    for millis in 2_000..2_008 {
        let stage = at(&text, millis);
        assert_eq!(code(&stage.actors[0]).iter().filter(|line| line.starts_with('>')).count(), 1, "{millis}");
    }
    assert_eq!(
        [2_500, 18_000].map(|millis| at(&text, millis).stores[0].name.clone()),
        ["Redis r1", "Redis r2"]
    );
    assert_eq!(at(&bundled("scenarios/get-then-del.toml"), 10_010).actors[0].belief, "is unlocking");
}

#[test]
fn an_unlock_after_a_failed_lock_shows_in_the_code_of_every_recipe() {
    for recipe in Recipe::ALL.iter().filter(|&&recipe| recipe != Recipe::None) {
        let code_under = |on_fail: &str| {
            let lock =
                format!("lock = {{ recipe = '{}', wait = '0s', on_fail = '{on_fail}' }}", recipe.word());
            let lines = at(&format!("{lock}\nclient = [{{ name = 'A' }}]"), 0).actors.remove(0).lines;
            lines.into_iter().map(|line| line.code).collect::<Vec<_>>()
        };
        assert_ne!(code_under("end"), code_under("unlock"), "{recipe:?}");
    }
}
