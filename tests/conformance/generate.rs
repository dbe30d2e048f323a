//! Scenarios that nobody chose. In each, a fault meets a holder's work, and a rival comes at some time.

use crate::dice::Dice;

/// Pauses use the first five.
const LIBRARIES: [(&str, &str); 13] = [
    ("single", "recipe = 'redisson', version = '3.27.2'"),
    ("single", "recipe = 'redisson', version = '4.8.0'"),
    ("single", "recipe = 'redis-py'"),
    ("independent", "recipe = 'redsync'"),
    ("independent", "recipe = 'node-redlock'"),
    ("sentinel", "recipe = 'redisson', version = '3.27.2'"),
    ("sentinel", "recipe = 'redisson', version = '4.8.0'"),
    ("single", "recipe = 'redisson', version = '4.7.0', wait = '3s'"),
    ("single", "recipe = 'set-nx'"),
    ("independent", "recipe = 'redlock'"),
    ("independent", "recipe = 'node-redlock', watchdog = true"),
    ("independent", "recipe = 'redisson-multi', version = '4.8.0', wait = '0s'"),
    ("independent", "recipe = 'redisson-redlock', version = '4.8.0', wait = '0s'"),
];

/// The holder is paused.
pub fn pause(seed: u64) -> String {
    scenario(seed, &LIBRARIES[..5], |_, _| "kind = 'pause', on = 'A'".into())
}

/// The network, some nodes or the rival fail for a while.
pub fn other_fault(seed: u64) -> String {
    scenario(seed, &LIBRARIES, |dice, is_one| {
        let nodes = if is_one { "'r1'" } else { dice.pick(&["['r1', 'r2']", "['r2', 'r4', 'r5']"]) };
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

fn scenario(seed: u64, libraries: &[(&str, &str)], fault: impl Fn(&mut Dice, bool) -> String) -> String {
    let mut dice = Dice::new(seed);
    let (topology, lock) = libraries[seed as usize % libraries.len()];
    let lease = dice.between(2_000, 12_000);
    // A watchdog gets the time for several renewals.
    let work = dice.between(
        lease / 4,
        if lock.contains("redisson") || lock.contains("watchdog") { lease * 2 } else { lease },
    );
    let (at, lasts) = (dice.between(200, work), dice.between(lease / 4, lease * 3 / 2));
    let (rival_start, rival_work) = (dice.between(200, work + lease), dice.between(500, lease / 2));
    let (fault, persistence) = (fault(&mut dice, topology != "independent"), dice.pick(&["none", "always"]));
    let down_after = dice.pick(&["2s", "30s"]);
    format!(
        "duration = '{duration}ms'
         redis = {{ topology = '{topology}', persistence = '{persistence}', down_after = '{down_after}' }}
         lock = {{ {lock}, lease = '{lease}ms' }}
         client = [{{ name = 'A', work = '{work}ms' }},
                   {{ name = 'B', start = '{rival_start}ms', work = '{rival_work}ms' }}]
         fault = [{{ {fault}, at = '{at}ms', for = '{lasts}ms' }}]",
        duration = work + lasts + lease + rival_work + 10_000
    )
}
