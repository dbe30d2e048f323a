//! Settings that the real system refuses or changes are explained, and never offered.

use leaseline::explore::{Check, Comparison, Fix, Scope, Standing, outlook, review, unrated_cards};
use leaseline::plan::Plan;
use leaseline::scenario::{Micros, Recipe, SECOND, Scenario};
use leaseline::text::Lang;

use super::{RIVALS, open, work};

fn has_objection(scenario: &Scenario) -> bool {
    Plan::new(scenario).unwrap().libraries.iter().any(|library| library.objection.is_some())
}

#[test]
fn the_summary_gives_each_objection_with_its_cause() {
    let rows = [
        ("recipe = 'spring', version = '3.27.2'", "has no version 3.27.2, so it runs as", "没有 3.27.2 版"),
        (
            "recipe = 'shedlock', lease = '10s', watchdog = true",
            "renews only a lease of 30 s or more, so with 10 s and a watchdog every lock call throws.",
            "每次加锁都会抛出异常",
        ),
        (
            "recipe = 'zookeeper', lease = '50s'",
            "4 s to 40 s by default, so the 50 s asked for becomes 40 s.",
            "实际是 40 秒",
        ),
        (
            "recipe = 'etcd', lease = '1s'",
            "at least 1.5 election timeouts, so the 1 s asked for becomes 2 s.",
            "实际是 2 秒",
        ),
        (
            "recipe = 'redisson-multi', version = '3.16.8', wait = '0s'",
            "takes a wait of 0 to be over at the first node",
            "每次加锁都会失败",
        ),
        (
            "recipe = 'spring', version = '6.3.0', watchdog = true",
            "cannot renew a lock before version 6.4.0",
            "不支持续期",
        ),
    ];
    for (lock, english, chinese) in rows {
        let (_, run) = open(&format!("{RIVALS}lock = {{ {lock} }}"));
        for (lang, words) in [(Lang::En, english), (Lang::Zh, chinese)] {
            let detail = lang.summary(&run).detail;
            assert_eq!(detail.matches(words).count(), 1, "{detail}");
        }
    }
}

#[test]
fn no_card_adds_an_objection() {
    let rows = [
        ("recipe = 'zookeeper', lease = '30s'", Some(40 * SECOND)),
        ("recipe = 'zookeeper'", None),
        ("recipe = 'shedlock', lease = '10s'", Some(20 * SECOND)),
        ("recipe = 'spring', version = '6.3.0', lease = '10s'", Some(20 * SECOND)),
    ];
    for (lock, expected) in rows {
        let (scenario, run) = open(&format!(
            "{RIVALS}lock = {{ {lock} }}\nfault = [{{ kind = 'pause', on = 'A', at = '5s', for = '50s' }}]"
        ));
        let cards = work(async |budget| unrated_cards(&scenario, &run, budget).await);
        assert!(!cards.iter().any(|card| has_objection(&card.scenario)), "{lock}");
        let lease = cards
            .iter()
            .find_map(|card| if let [Fix::Lease(lease)] = card.fixes[..] { Some(lease) } else { None });
        assert_eq!(lease, expected, "{lock}");
    }
}

#[test]
fn the_review_neither_passes_nor_adds_an_objection() {
    let (scenario, run) =
        open(&format!("{RIVALS}lock = {{ recipe = 'shedlock', lease = '10s', watchdog = true }}"));
    let results = work(async |budget| review(&scenario, &run.plan, budget).await);
    let lease = results.iter().find(|result| result.check == Check::LeaseCoversWork).unwrap();
    assert!(lease.standing == Standing::Unmet && lease.demonstration.is_some());

    let (scenario, run) = open(&format!("{RIVALS}lock.lease = '90.5s'"));
    let comparison = Comparison::new(&scenario, &run.plan, Scope::Usual, Recipe::ALL);
    assert!(!comparison.contenders.iter().any(|contender| has_objection(&contender.scenario)));
}

fn recommended(lock: &str, pause: &str) -> Option<Micros> {
    let (scenario, run) = open(&format!(
        "client = [{{ name = 'A', work = '1s' }}]\nlock = {{ {lock} }}\nfleet.pauses = ['{pause} x 1']"
    ));
    work(async |budget| outlook(&scenario, &run.plan, budget).await).unwrap().lease
}

#[test]
fn the_recommended_lease_is_one_that_the_system_takes() {
    assert_eq!(recommended("recipe = 'zookeeper'", "100ms"), Some(4 * SECOND));
    assert_eq!(recommended("recipe = 'zookeeper'", "50s"), None);
    assert_eq!(recommended("recipe = 'etcd'", "100ms"), Some(2 * SECOND));
    assert_eq!(recommended("recipe = 'shedlock', watchdog = true", "2s"), Some(30 * SECOND));
}
