//! Scenarios that nobody chose. In each, a fault meets a holder's work, and a rival comes at some time.

use crate::dice::Dice;
use Servers::{Ensemble, Independent, Sentinel, Single};

/// The servers that a library runs on.
#[derive(Clone, Copy, PartialEq)]
enum Servers {
    Single,
    Sentinel,
    Independent,
    /// etcd's or ZooKeeper's members.
    Ensemble,
}

#[derive(Clone, Copy)]
struct Library {
    servers: Servers,
    lock: &'static str,
}

const fn on(servers: Servers, lock: &'static str) -> Library {
    Library { servers, lock }
}

/// Pauses use the first so many.
const PAUSED: usize = 10;

pub const LIBRARY_COUNT: usize = 29;

const LIBRARIES: [Library; LIBRARY_COUNT] = [
    on(Single, "recipe = 'redisson', version = '3.27.2'"),
    on(Single, "recipe = 'redisson', version = '4.9.0'"),
    on(Single, "recipe = 'redis-py'"),
    on(Independent, "recipe = 'redsync'"),
    on(Independent, "recipe = 'node-redlock'"),
    on(Ensemble, "recipe = 'zookeeper'"),
    on(Ensemble, "recipe = 'etcd'"),
    on(Single, "recipe = 'spring', watchdog = true"),
    on(Single, "recipe = 'spring', version = '6.1.2'"),
    on(Single, "recipe = 'redisson', version = '3.13.6'"),
    on(Sentinel, "recipe = 'redisson', version = '3.27.2'"),
    on(Sentinel, "recipe = 'redisson', version = '4.9.0'"),
    on(Single, "recipe = 'redisson', version = '4.7.0', wait = '3s'"),
    on(Single, "recipe = 'set-nx'"),
    on(Independent, "recipe = 'redlock'"),
    on(Independent, "recipe = 'node-redlock', watchdog = true"),
    on(Independent, "recipe = 'redisson-multi', version = '4.9.0', wait = '0s'"),
    on(Independent, "recipe = 'redisson-redlock', version = '4.9.0', wait = '0s'"),
    on(Single, "recipe = 'redis-py', version = '5.2.1'"),
    on(Single, "recipe = 'redisson', version = '3.45.1'"),
    on(Single, "recipe = 'redis-py', version = '7.1.0'"),
    on(Single, "recipe = 'spring', version = '6.1.3'"),
    on(Single, "recipe = 'redisson', version = '3.10.3'"),
    on(Single, "recipe = 'redisson', version = '3.17.7'"),
    on(Sentinel, "recipe = 'redisson', version = '3.16.8'"),
    on(Sentinel, "recipe = 'redisson', version = '3.23.5'"),
    on(Sentinel, "recipe = 'redisson', version = '3.45.1'"),
    on(Sentinel, "recipe = 'redisson', version = '3.51.0'"),
    on(Single, "recipe = 'shedlock'"),
];

/// The holder is paused.
pub fn pause(seed: u64) -> String {
    scenario(seed, &LIBRARIES[..PAUSED], |_, _| "kind = 'pause', on = 'A'".into())
}

/// The network, some nodes or the rival fail for a while.
pub fn other_fault(seed: u64) -> String {
    scenario(seed, &LIBRARIES, |dice, servers| {
        let nodes = match servers {
            Single | Sentinel => "'r1'",
            Independent => dice.pick(&["['r1', 'r2']", "['r2', 'r4', 'r5']"]),
            Ensemble => dice.pick(&["'r1'", "['r1', 'r2', 'r3']"]),
        };
        let client = dice.pick(&["'A'", "'B'"]);
        match dice.between(0, 4) {
            0 => "kind = 'pause', on = 'B'".into(),
            1 => format!("kind = 'crash', on = {nodes}"),
            2 => format!("kind = 'pause', on = {nodes}"),
            3 => format!("kind = 'partition', on = {client}, from = {nodes}"),
            _ => {
                format!("kind = 'delay', on = {client}, from = {nodes}, by = '{}ms'", dice.between(50, 2500))
            }
        }
    })
}

/// Each other kind of lock, with the lock settings of its first and second client.
const OTHER_LOCKS: [(&str, [&str; 2]); OTHER_LOCK_COUNT] = [
    ("recipe = 'redisson-rw', version = '4.9.0'", ["mode = 'read'", ""]),
    ("recipe = 'redisson-rw', version = '3.27.2'", ["", "mode = 'read'"]),
    ("recipe = 'redisson-fair', version = '4.9.0'", ["", ""]),
    ("recipe = 'redisson-fair', version = '3.13.6'", ["", "wait = '6s'"]),
    ("recipe = 'redisson-semaphore', version = '4.9.0', permits = 2", ["", ""]),
    ("recipe = 'redisson-semaphore', version = '3.27.2'", ["", "wait = '6s'"]),
    ("recipe = 'k8s-lease'", ["", ""]),
    ("recipe = 'k8s-lease'", ["stop_after = '3s'", ""]),
    ("recipe = 'db-advisory'", ["", ""]),
    ("recipe = 'db-advisory'", ["watchdog = true, renew_every = '700ms'", "wait = '6s'"]),
];

pub const OTHER_LOCK_COUNT: usize = 10;

/// Three clients on one of those, and a fault on the first or the second.
pub fn other_lock(seed: u64) -> String {
    let mut dice = Dice::new(seed);
    let (lock, [first, second]) = OTHER_LOCKS[seed as usize % OTHER_LOCK_COUNT];
    let lease = 1000 * dice.between(4, 8);
    let (term, resource) = match lock {
        _ if lock.contains("semaphore") => (String::new(), String::new()),
        _ if lock.contains("advisory") => (String::new(), format!("idle_timeout = '{lease}ms'")),
        _ if lock.contains("k8s") => {
            let times = format!("renew_deadline = '{}ms', retry = '{}ms'", lease * 2 / 3, lease / 8);
            (format!(", lease = '{lease}ms', {times}"), String::new())
        }
        _ => (format!(", lease = '{lease}ms'"), String::new()),
    };
    let work = dice.between(lease / 2, lease * 2);
    let (at, lasts) = (dice.between(200, work), dice.between(lease / 4, lease * 3 / 2));
    let second_start = dice.between(200, work);
    // Two that wait side by side would race for the lock, and one that comes later does not.
    let third_start = work + lasts + lease + dice.between(4_000, 6_000);
    let fault = match dice.between(0, 4) {
        0 => "kind = 'crash'".into(),
        1 => format!("kind = 'partition', for = '{lasts}ms'"),
        2 => format!("kind = 'delay', for = '{lasts}ms', by = '{}ms'", dice.between(50, 900)),
        _ => format!("kind = 'pause', for = '{lasts}ms'"),
    };
    let job = |work| format!("steps = ['lock', 'work {work}ms', 'unlock']");
    format!(
        "duration = '{duration}ms'
         lock = {{ {lock}{term} }}
         resource = {{ {resource} }}
         client = [{{ name = 'A', {}, lock = {{ {first} }} }},
                   {{ name = 'B', start = '{second_start}ms', {}, lock = {{ {second} }} }},
                   {{ name = 'C', start = '{third_start}ms', {} }}]
         fault = [{{ {fault}, on = '{}', at = '{at}ms' }}]",
        job(work),
        job(dice.between(500, 2_000)),
        job(500),
        dice.pick(&["A", "A", "B"]),
        duration = third_start + lease + 5_000
    )
}

fn scenario(seed: u64, libraries: &[Library], fault: impl Fn(&mut Dice, Servers) -> String) -> String {
    let mut dice = Dice::new(seed);
    let Library { servers, lock } = libraries[seed as usize % libraries.len()];
    let lease = dice.between(2_000, 12_000);
    // A watchdog gets the time for several renewals.
    let renews = servers == Ensemble || lock.contains("redisson") || lock.contains("watchdog");
    let work = dice.between(lease / 4, if renews { lease * 2 } else { lease });
    let (at, lasts) = (dice.between(200, work), dice.between(lease / 4, lease * 3 / 2));
    let (rival_start, rival_work) = (dice.between(200, work + lease), dice.between(500, lease / 2));
    let fault = fault(&mut dice, servers);
    let redis = redis_settings(servers, &mut dice);
    // Those two libraries put a prefix before the lock's name.
    let key = if lock.contains("spring") {
        "spring:job"
    } else if lock.contains("shedlock") {
        "job-lock:default:job"
    } else {
        "lock"
    };
    format!(
        "duration = '{duration}ms'
         redis = {{ {redis} }}
         lock = {{ {lock}, lease = '{lease}ms' }}
         client = [{{ name = 'A', key = '{key}', work = '{work}ms' }},
                   {{ name = 'B', key = '{key}', start = '{rival_start}ms', work = '{rival_work}ms' }}]
         fault = [{{ {fault}, at = '{at}ms', for = '{lasts}ms' }}]",
        duration = work + lasts + lease + rival_work + 10_000
    )
}

fn redis_settings(servers: Servers, dice: &mut Dice) -> String {
    let topology = match servers {
        Single => "single",
        Sentinel => "sentinel",
        Independent => "independent",
        Ensemble => return String::new(),
    };
    let persistence = dice.pick(&["none", "always"]);
    let down_after = dice.pick(&["2s", "30s"]);
    format!("topology = '{topology}', persistence = '{persistence}', down_after = '{down_after}'")
}
