//! The names of the measures, and what a file expects of them.

use super::table::{Field, Table, keywords};
use super::{Cause, Duration, MS, Micros};

keywords!(Measure {
    DoubleHold = "double_hold",
    BothRunning = "both_running",
    Stale = "stale",
    Orphan = "orphan",
    LockWaitP99 = "lock_wait_p99",
    Stuck = "stuck",
    MaxHolders = "max_holders",
    Writes = "writes",
    RejectedWrites = "rejected_writes",
    BadWrites = "bad_writes",
    Commands = "commands",
    AcquireFailures = "lock_acquire_fail_total",
    Renewals = "lock_renew_total",
    UnlockFailures = "lock_unlock_fail_total",
    LocksLost = "lock_lost_total",
    ExpiredKeys = "expired_keys",
    EvictedKeys = "evicted_keys",
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Amount {
    Time(Micros),
    Flag(bool),
    Count(u64),
}

/// Measures are declared durations first, then `stuck`, then counts.
const TIMES: usize = Measure::Stuck as usize;
const MEASURES: usize = Measure::ALL.len();

impl Measure {
    /// Reads an amount of this measure.
    pub fn amount(self, text: &str) -> Result<Amount, Cause> {
        let mut expect = Expect::default();
        expect.field_mut(self.word()).ok_or(Cause::Missing)?.type_in(text, None)?;
        expect.amounts().next().map(|(_, amount)| amount).ok_or(Cause::Missing)
    }
}

impl Amount {
    /// Microseconds, a count, or 1 for true.
    pub fn number(self) -> i64 {
        match self {
            Amount::Time(length) => length,
            Amount::Flag(flag) => flag.into(),
            Amount::Count(count) => count as i64,
        }
    }
}

/// The `[expect]` table.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Expect {
    times: [Option<Duration>; TIMES],
    stuck: Option<bool>,
    counts: [Option<u64>; MEASURES - TIMES - 1],
    within: Option<Duration>,
}

impl Expect {
    pub fn amounts(&self) -> impl Iterator<Item = (Measure, Amount)> + '_ {
        let times = self.times.iter().map(|time| time.map(|time| Amount::Time(time.0)));
        let counts = self.counts.iter().map(|count| count.map(Amount::Count));
        let amounts = times.chain([self.stuck.map(Amount::Flag)]).chain(counts);
        Measure::ALL.iter().zip(amounts).filter_map(|(&measure, amount)| Some((measure, amount?)))
    }

    pub fn tolerance(&self) -> Micros {
        self.within.map_or(100 * MS, |within| within.0)
    }

    pub fn accepts(&self, expected: Amount, actual: Amount) -> bool {
        match (expected, actual) {
            (Amount::Time(expected), Amount::Time(actual)) => (expected - actual).abs() <= self.tolerance(),
            _ => expected == actual,
        }
    }
}

impl Table for Expect {
    fn keys(&self) -> &'static [&'static str] {
        const KEYS: [&str; MEASURES + 1] = {
            let mut keys = ["within"; MEASURES + 1];
            keys.split_at_mut(MEASURES).0.copy_from_slice(Measure::WORDS);
            keys
        };
        &KEYS
    }

    fn field(&self, key: &str) -> Option<&dyn Field> {
        Some(match self.keys().iter().position(|known| *known == key)? {
            TIMES => &self.stuck,
            MEASURES => &self.within,
            index @ ..TIMES => &self.times[index],
            index => &self.counts[index - TIMES - 1],
        })
    }

    fn field_mut(&mut self, key: &str) -> Option<&mut dyn Field> {
        Some(match self.keys().iter().position(|known| *known == key)? {
            TIMES => &mut self.stuck,
            MEASURES => &mut self.within,
            index @ ..TIMES => &mut self.times[index],
            index => &mut self.counts[index - TIMES - 1],
        })
    }
}
