//! The servers that keep locks.

mod config;

pub use config::{Servers, Varying};

use crate::scenario::{Micros, SECOND};

/// How long `WAIT` gives the replicas.
pub const WAIT_TIMEOUT: Micros = SECOND;
