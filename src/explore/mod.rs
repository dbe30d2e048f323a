//! Questions that take many runs: what mattered, what fixes it, where the danger is, and how likely it is.
//!
//! Each is an `async fn` that yields to its [`Budget`], so the page can work in slices between frames and
//! the command line can run it straight through.

mod blame;
mod budget;
mod danger;
mod fixes;
mod fleet;
mod hunt;
mod incident;
mod odds;
mod probe;
mod recipes;
mod review;
mod stress;
mod sweep;

pub use blame::{Blame, Harm, blame};
pub use budget::{Budget, finish};
pub use danger::{danger, matters};
pub use fixes::{Card, Fix, cards};
pub use fleet::{Outlook, assumptions, outlook, profile};
pub use hunt::{Found, Goal, Search, hunt};
pub use incident::place_stops;
pub use odds::{Odds, Proportion, seed_of};
pub use recipes::every_recipe;
pub use review::{Check, CheckResult, review};
pub use stress::stress;
pub use sweep::{Axis, Cell, Grid};
