//! A limit on everything, so that no input can hang the page or exhaust memory.

use super::Cause;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// Of a file, and of a link both before and after inflating.
    Bytes,
    Processes,
    /// Over all processes.
    Threads,
    /// The keys of each thread, summed over all threads.
    Holds,
    Faults,
    Changes,
    /// Different combinations of lock settings, over all clients and changes.
    Settings,
    Steps,
    Nodes,
    Resends,
    NameLength,
    CommandLength,
    /// Of any duration, and of a whole run.
    Days,
    /// Messages and timers in one run. One that touches many threads, keys or faults counts as several.
    Events,
    /// Entries in one run's trace, apart from the command log.
    Records,
}

impl Limit {
    pub const fn most(self) -> u64 {
        match self {
            Limit::Bytes => 1_000_000,
            Limit::Processes => 1_000,
            Limit::Threads => 50_000,
            Limit::Holds => 100_000,
            Limit::Faults => 10_000,
            Limit::Changes => 200,
            Limit::Settings => 1_000,
            Limit::Steps => 100,
            Limit::Nodes => 9,
            Limit::Resends => 100,
            Limit::NameLength => 200,
            Limit::CommandLength => 1_000,
            Limit::Days => 365,
            Limit::Events => 10_000_000,
            Limit::Records => 2_000_000,
        }
    }

    pub fn admit(self, amount: usize) -> Result<(), Cause> {
        if amount as u64 <= self.most() { Ok(()) } else { Err(Cause::Limit(self)) }
    }
}
