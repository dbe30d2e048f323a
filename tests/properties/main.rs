//! What must hold for every scenario, tried on generated ones. `PROPTEST_CASES` and `PROPTEST_RNG_SEED`
//! make the search longer or different.

mod documents;
mod findings;
mod fuzz;
mod generate;
mod simulation;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    let given = Config::default();
    Config {
        cases: if std::env::var_os("PROPTEST_CASES").is_some() { given.cases } else { cases },
        rng_seed: if given.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { given.rng_seed },
        failure_persistence: None,
        ..given
    }
}
