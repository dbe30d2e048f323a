//! The names of the measures and verdicts, and what a file expects of them.

use super::table::{Table, keywords, table};
use super::{Cause, Claim, Duration, MS, Micros};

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
    DuplicateCalls = "duplicate_calls",
    Commands = "commands",
    AcquireFailures = "lock_acquire_fail_total",
    Renewals = "lock_renew_total",
    UnlockFailures = "lock_unlock_fail_total",
    LocksLost = "lock_lost_total",
    ExpiredKeys = "expired_keys",
    EvictedKeys = "evicted_keys",
});

keywords!(
    /// The one thing to say first about a run, from the worst to the best.
    Verdict {
        DoubleHold = "double-hold",
        BadWrite = "bad-write",
        /// An outside call of once-only work took effect again.
        RanTwice = "ran-twice",
        /// Jobs wait for one another in a cycle, or one for itself, and no TTL will end that.
        Deadlock = "deadlock",
        Stuck = "stuck",
        /// A job went on without its lock, and nobody else took it meanwhile.
        LockLost = "lock-lost",
        CutShort = "cut-short",
        NobodyGotIn = "nobody-got-in",
        /// A job has waited over ten leases while others hold or take turns.
        Starved = "starved",
        /// Jobs ran or tried to, and not one got its work done.
        NoWorkDone = "no-work-done",
        Unfinished = "unfinished",
        Safe = "safe",
    }
);

impl Verdict {
    pub fn is_harm(self) -> bool {
        self <= Verdict::Stuck
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Amount {
    Time(Micros),
    Flag(bool),
    Count(u64),
}

impl Measure {
    /// Reads an amount of this measure, as `[expect]` would.
    pub fn amount(self, text: &str) -> Result<Amount, Cause> {
        let mut expect = Expect::default();
        expect.field_mut(self.word()).ok_or(Cause::Missing)?.type_in(text, None)?;
        expect.amount(self).ok_or(Cause::Missing)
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

table!(
    /// What the file claims about its run.
    Expect {
        verdict: Verdict,
        double_hold: Duration,
        both_running: Duration,
        stale: Duration,
        orphan: Duration,
        lock_wait_p99: Duration,
        stuck: bool,
        max_holders: u64,
        writes: u64,
        rejected_writes: u64,
        bad_writes: u64,
        duplicate_calls: u64,
        commands: u64,
        acquire_failures as "lock_acquire_fail_total": u64,
        renewals as "lock_renew_total": u64,
        unlock_failures as "lock_unlock_fail_total": u64,
        locks_lost as "lock_lost_total": u64,
        expired_keys: u64,
        evicted_keys: u64,
        /// How far a duration may be from what is expected.
        within: Duration,
        /// What `verify` says of the design.
        holds: Vec<Claim>,
        breaks: Vec<Claim>,
    }
);

impl Expect {
    pub const DEFAULT_TOLERANCE: Micros = 100 * MS;

    pub fn amount(&self, measure: Measure) -> Option<Amount> {
        let time = |duration: Duration| Amount::Time(duration.0);
        match measure {
            Measure::DoubleHold => self.double_hold.map(time),
            Measure::BothRunning => self.both_running.map(time),
            Measure::Stale => self.stale.map(time),
            Measure::Orphan => self.orphan.map(time),
            Measure::LockWaitP99 => self.lock_wait_p99.map(time),
            Measure::Stuck => self.stuck.map(Amount::Flag),
            Measure::MaxHolders => self.max_holders.map(Amount::Count),
            Measure::Writes => self.writes.map(Amount::Count),
            Measure::RejectedWrites => self.rejected_writes.map(Amount::Count),
            Measure::BadWrites => self.bad_writes.map(Amount::Count),
            Measure::DuplicateCalls => self.duplicate_calls.map(Amount::Count),
            Measure::Commands => self.commands.map(Amount::Count),
            Measure::AcquireFailures => self.acquire_failures.map(Amount::Count),
            Measure::Renewals => self.renewals.map(Amount::Count),
            Measure::UnlockFailures => self.unlock_failures.map(Amount::Count),
            Measure::LocksLost => self.locks_lost.map(Amount::Count),
            Measure::ExpiredKeys => self.expired_keys.map(Amount::Count),
            Measure::EvictedKeys => self.evicted_keys.map(Amount::Count),
        }
    }

    /// The measures that the file gives, each with what it should come to.
    pub fn amounts(&self) -> impl Iterator<Item = (Measure, Amount)> + '_ {
        Measure::ALL.iter().filter_map(|&measure| Some((measure, self.amount(measure)?)))
    }

    pub fn has_claims(&self) -> bool {
        self.verdict.is_some() || self.amounts().next().is_some() || self.has_claims_on_design()
    }

    fn has_claims_on_design(&self) -> bool {
        self.holds.iter().chain(&self.breaks).flatten().next().is_some()
    }

    pub fn tolerance(&self) -> Micros {
        self.within.map_or(Self::DEFAULT_TOLERANCE, |within| within.0)
    }

    pub fn accepts(&self, expected: Amount, actual: Amount) -> bool {
        match (expected, actual) {
            (Amount::Time(expected), Amount::Time(actual)) => (expected - actual).abs() <= self.tolerance(),
            _ => expected == actual,
        }
    }
}
