//! The search behind `verify`, the cards and hunts: known answers, and a comparison with brute force.

#[path = "../properties/generate.rs"]
#[allow(dead_code)]
mod generate;
mod grid;
mod known;
#[path = "../support/seeded.rs"]
mod seeded;

use leaseline::explore::{Budget, finish};

fn work<T>(search: impl AsyncFnOnce(&Budget) -> T) -> T {
    finish(search(&Budget::default()), || {})
}
