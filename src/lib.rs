//! Leaseline simulates distributed locks on Redis, and finds when two clients hold one at once.
//!
//! ```
//! let text = "lock = { watchdog = false }
//!             client = [{ name = 'A', work = '40s' }, { name = 'B', start = '1s', work = '20s' }]";
//! let (_, plan) = leaseline::plan::load(text).unwrap();
//! let run = leaseline::analysis::Run::new(plan);
//! assert_eq!(leaseline::text::Lang::En.summary(&run).headline, "A and B both held the lock for 10.0 s");
//! ```
//!
//! The library serves the page and the command line. Only those two and the file format are stable.

pub mod analysis;
pub mod annex;
#[cfg(not(target_arch = "wasm32"))]
pub mod cli;
pub mod draw;
pub mod editor;
pub mod explore;
pub mod export;
pub mod gclog;
pub mod lesson;
pub mod page;
pub mod presets;
pub mod text;
#[cfg(target_arch = "wasm32")]
pub mod web;

pub use leaseline_engine::{client, net, plan, random, redis, server, sim, trace};
pub use leaseline_scenario as scenario;
