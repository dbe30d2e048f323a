//! What must hold for every scenario, tried on generated ones. `PROPTEST_CASES` and `PROPTEST_RNG_SEED`
//! make the search longer or different.

mod causes;
mod documents;
mod findings;
mod fuzz;
mod generate;
#[path = "../support/seeded.rs"]
mod seeded;
mod simulation;
mod steps;

use seeded::seeded;
