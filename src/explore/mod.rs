//! Questions that take many runs: what mattered, what fixes it, where the danger is, and how likely it is.
//!
//! Each is an `async fn` that yields to its [`Budget`], so the page can work in slices between frames and
//! the command line can run it straight through.

mod blame;
mod budget;
mod candidates;
mod cards;
mod compare;
mod danger;
mod design;
mod drills;
mod fixes;
mod fleet;
mod hunt;
mod incident;
mod limits;
mod masked;
mod odds;
mod probe;
mod recipes;
mod review;
mod rewrites;
mod search;
mod sweep;
mod task;
mod verify;

pub use blame::{Blame, Harm, blame};
pub use budget::{Budget, finish};
pub use cards::{Card, Rating, cards, pair_that_holds, rate, unrated_cards, with_fixes};
pub use compare::{Comparison, Contender, Scope, USUAL_RECIPES, Worst};
pub use danger::{danger, matters};
pub use design::Design;
pub use fixes::Fix;
pub use fleet::{NoFigures, Outlook, Yearly, assumptions, outlook, profile};
pub use hunt::{Found, Tried, hunt};
pub use incident::place_stops;
pub use masked::{Mask, unmasked};
pub use odds::{Odds, Proportion, seed_of};
pub use probe::largest_fault;
pub use review::{Check, CheckResult, Standing, review};
pub use search::{Counterexample, Harms};
pub use sweep::{Axis, Cell, Grid};
pub use task::{Outbox, Task, Update};
pub use verify::{Finding, Outcome, Verifier, class_of};
