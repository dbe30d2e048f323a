//! Leaseline's engine: from a scenario to the trace of its run.
//!
//! It is a crate of its own so that the site can compile it for speed, and all else for size.

pub mod client;
pub mod net;
pub mod plan;
pub mod random;
pub mod redis;
pub mod server;
pub mod sim;
pub mod trace;

use leaseline_scenario as scenario;
