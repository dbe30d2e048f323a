//! Valid scenarios over every recipe, topology, setting and fault.

use leaseline::plan::Plan;
use leaseline::scenario::*;
use proptest::prelude::*;
use proptest::sample::select;

/// A scenario that prints as its file, so that a failure can be pasted into the page.
#[derive(Clone)]
pub struct Generated(pub Scenario);

impl Generated {
    pub fn text(&self) -> String {
        patch("", &Scenario::default(), &self.0)
    }

    pub fn plan(&self) -> Plan {
        Plan::new(&self.0).unwrap()
    }
}

impl std::fmt::Debug for Generated {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "\n{}", self.text())
    }
}

/// A key, the percentage of tables that set it, and its values with `|` between. None means any of its words.
pub type Choices = &'static [(&'static str, u32, &'static str)];

const TIMES: &str = "0s|1ms|2ms|3ms|500ms|1s|2s|5s|9s|10s|10002ms|14s|21s|0s..12s";
const LENGTHS: &str = "0s|1ms|400ms|2s|5s|12s|33s|1s..20s|p50 300ms, p99 9s";
const PARTIES: &str = "A|A|A|B|B|C|r1|r1|r1|r2|r3|r1, A|r2, r3|r1, r2|A, B|sentinel|db";

const TOP: Choices = &[
    ("title", 30, "Plain|<b>\"x\" & 'y' # z</b>|订单\\同步"),
    ("clock", 20, "03:11:29|23:59:50.5"),
    ("seed", 50, "0|7|9223372036854775807"),
    ("duration", 90, "8s|30s|50s"),
];
const NETWORK: Choices = &[("latency", 40, "0s|5ms|1ms..40ms|0s..900ms|p50 2ms, p99 400ms")];
const REDIS: Choices = &[
    ("topology", 90, ""),
    ("replicas", 30, "0|1|4"),
    ("nodes", 60, "1|2|3|4"),
    ("replication_lag", 50, "0s|300ms|2s|1ms..3s"),
    ("down_after", 70, "0s|1s|4s"),
    ("persistence", 50, ""),
    ("min_replicas", 20, "1|2"),
    ("max_lag", 30, "0s|2s"),
];
const LOCK: Choices = &[
    ("recipe", 80, ""),
    ("version", 40, "3.10.3|3.12.0|3.16.0|3.17.0|3.20.0|3.22.0|3.27.2|3.44.0|3.47.0|3.51.0|6.1.2"),
    ("lease", 70, "0s|none|600ms|3s|6s|12s"),
    ("watchdog", 40, "true|false"),
    ("wait", 30, "0s|4s|forever"),
    ("retry", 30, "notify|700ms|100ms..2s"),
    ("release", 20, ""),
    ("renew", 20, ""),
    ("renew_every", 10, "400ms|7s"),
    ("on_renew_error", 15, ""),
    ("tries", 10, "1|3"),
    ("quorum", 15, ""),
    ("token", 20, ""),
    ("on_loss", 25, ""),
    ("owner", 20, ""),
    ("sync", 20, "true|false"),
    ("timeout", 20, "100ms|1s|forever"),
    ("resends", 20, "0|2"),
    ("on_fail", 20, ""),
    ("stop_after", 15, "0s|2s|20s"),
    ("mode", 40, ""),
    ("permits", 30, "2|3"),
    ("renew_deadline", 40, "2500ms|4s"),
    ("release_on_cancel", 25, "true"),
    ("hold_at_least", 10, "500ms|3s"),
];
const RESOURCE: Choices = &[
    ("kind", 30, ""),
    ("guard", 60, ""),
    ("timeout", 20, "1ms|1s"),
    ("isolation", 30, ""),
    ("idempotent_calls", 15, "true"),
    ("idle_timeout", 15, "1s|8s"),
    ("pooler", 20, ""),
    ("value", 20, "0|1|3"),
    ("name", 15, "stock|<i>库存</i>"),
    ("verb", 15, "sold|扣减"),
];
const CLIENT: Choices = &[
    ("count", 15, "2"),
    ("threads", 30, "2|3"),
    ("key", 20, "other|k{thread}"),
    ("start", 70, TIMES),
    ("work", 90, LENGTHS),
    ("repeat", 25, "700ms|1s..4s"),
    (
        "steps",
        55,
        "lock, read, work, check, write, unlock|lock, lock, read, unlock, work, write, unlock|lock, work|unlock\
        |read, lock, work, unlock, write|lock, read, unlock, work 2s, lock, read, write, write, unlock|check, write\
        |begin, lock, read, work, write, unlock, commit 300ms|lock, begin, read, work, write, commit, unlock\
        |begin, read, lock, read, call erp, write, commit 2s, unlock|begin, read-for-update, work, write, commit\
        |lock, read, call erp 1s, work, write, call mail, unlock|lock, begin, write, work, call erp, call erp\
        |lock, lock other, read, work, write, unlock other, unlock|lock other, work 1s, lock, read, write, unlock, unlock other\
        |lock, read, work, check-exists, write, unlock-elsewhere|lock other, read, work, check other, write, unlock other",
    ),
];
const FAULT: Choices = &[
    ("kind", 100, ""),
    ("on", 100, PARTIES),
    ("at", 100, TIMES),
    ("after", 25, ""),
    ("of", 30, "A|B"),
    ("for", 85, LENGTHS),
    ("from", 50, PARTIES),
    ("to", 30, "r1|r2|r3"),
    ("by", 100, "1ms|2s|40s|-3s|-40s|1s..8s"),
    ("share", 70, "0.01|50%|1"),
    ("period", 80, "700ms|9s"),
    ("power_loss", 50, "true"),
    (
        "run",
        100,
        "FLUSHALL|DEL lock|SET lock x|SET lock 5 PX 900|PERSIST lock|PEXPIRE lock 1|HSET lock A:1 x",
    ),
];
const CHANGE: Choices = &[("at", 100, "0s|1s|6s"), ("on", 50, "A|B")];

/// A table with some of its keys set. Each key is `rarity` times less likely than its row says.
pub fn table<T>(choices: Choices, rarity: u32) -> impl Strategy<Value = T>
where
    T: Table + Default + std::fmt::Debug,
{
    let value = |&(key, percent, values): &(&str, u32, &'static str)| {
        let values = match T::default().field(key).unwrap().shape() {
            Shape::Choice(words) if values.is_empty() => words.to_vec(),
            _ => values.split('|').collect(),
        };
        (0..100 * rarity, select(values))
            .prop_map(move |(roll, value)| if roll < percent { value } else { "" })
    };
    choices.iter().map(value).collect::<Vec<_>>().prop_map(move |values| {
        let mut table = T::default();
        for ((key, ..), value) in choices.iter().zip(values) {
            table.field_mut(key).unwrap().type_in(value, None).unwrap();
        }
        table
    })
}

pub fn client() -> impl Strategy<Value = Client> {
    (table(CLIENT, 1), table(LOCK, 8)).prop_map(|(client, lock)| Client { lock, ..client })
}

pub fn fault() -> impl Strategy<Value = Fault> {
    table(FAULT, 1).prop_map(|fault: Fault| match fault.after {
        Some(_) => Fault { at: None, ..fault },
        None => Fault { of: None, ..fault },
    })
}

pub fn scenario() -> impl Strategy<Value = Generated> {
    use proptest::collection::vec;
    let change = (table(CHANGE, 1), table(LOCK, 4)).prop_map(|(change, lock)| Change { lock, ..change });
    let settings = (table(NETWORK, 1), table(REDIS, 1), table(LOCK, 1), table(RESOURCE, 1));
    (table(TOP, 1), settings, vec(client(), 1..=3), vec(fault(), 0..10), vec(change, 0..=2)).prop_map(
        |(top, (network, redis, lock, resource), mut clients, faults, changes)| {
            clients
                .iter_mut()
                .zip(["A", "B", "C"])
                .for_each(|(client, name)| client.name = Some(name.into()));
            repaired(Scenario { network, redis, lock, resource, clients, faults, changes, ..top })
        },
    )
}

/// Takes out whatever the validator objects to, which also shows that its errors point at the culprit.
pub fn repaired(mut scenario: Scenario) -> Generated {
    while let Err(error) = Plan::new(&scenario) {
        let place = error.place.unwrap();
        match place.section {
            _ if scenario.field(place).is_some_and(Field::is_set) => scenario.type_in(place, "").unwrap(),
            Section::Fault(index) => drop(scenario.faults.remove(index)),
            _ => panic!("{error:?} points at nothing in {:?}", Generated(scenario)),
        }
    }
    Generated(scenario)
}
