//! Pause scenarios that nobody chose.

use crate::dice::Dice;

pub const COUNT: u64 = 20;

/// The scenario of this seed: a holder is paused somewhere in its work, and a rival comes at some time.
pub fn pause_scenario(seed: u64) -> String {
    let mut dice = Dice::new(seed);
    // Redisson's timers run up to 100 ms late each, which 2% of a much shorter lease would not cover.
    let lease = dice.between(15_000, 30_000);
    let (topology, lock) = [
        ("single", "recipe = 'redisson', version = '3.27.2'"),
        ("single", "recipe = 'redisson', version = '4.8.0'"),
        ("single", "recipe = 'redis-py'"),
        ("independent", "recipe = 'redsync'"),
        ("independent", "recipe = 'node-redlock'"),
    ][seed as usize % 5];
    let work = dice.between(lease / 4, lease * 3 / 4);
    let (at, lasts) = (dice.between(200, work), dice.between(lease / 4, lease * 3 / 2));
    let (rival_start, rival_work) = (dice.between(200, lease * 3 / 2), dice.between(500, lease / 2));
    format!(
        "redis = {{ topology = '{topology}' }}
         lock = {{ {lock}, lease = '{lease}ms' }}
         client = [{{ name = 'A', work = '{work}ms' }},
                   {{ name = 'B', start = '{rival_start}ms', work = '{rival_work}ms' }}]
         fault = [{{ kind = 'pause', on = 'A', at = '{at}ms', for = '{lasts}ms' }}]"
    )
}
