//! The figures of one run. `docs/model.md` defines each.

use crate::scenario::{Amount, HarmKind, Limit, Measure, Micros};
use crate::trace::{CallResult, HoldEvent, HoldId, Renewal, ServiceId};

/// Whether any job got its work done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Work {
    Done,
    /// The run ended before any job had had its chance.
    CutOff,
    /// A record says that its work is done, so this call will never be made for it.
    CallLost(ServiceId),
    #[default]
    NotDone,
}

/// A lock call that a run ended in. It has taken longer than any before, and far longer if its thread has been in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeptWaiting {
    pub hold: HoldId,
    pub waited: Micros,
    /// For over ten leases, while others hold or take turns.
    pub is_starved: bool,
}

/// A lock call that nothing will answer until the holder's job goes on. The two can be one hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blocked {
    pub waiter: HoldId,
    pub holder: HoldId,
    pub since: Micros,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Measures {
    pub double_hold: Micros,
    pub both_running: Micros,
    pub stale: Micros,
    pub orphan: Micros,
    pub lock_wait_p99: Micros,
    pub stuck: bool,
    pub max_holders: u64,
    pub writes: u64,
    pub rejected_writes: u64,
    pub bad_writes: u64,
    pub duplicate_calls: u64,
    pub commands: u64,
    pub acquire_failures: u64,
    pub renewals: u64,
    pub unlock_failures: u64,
    pub locks_lost: u64,
    pub expired_keys: u64,
    pub evicted_keys: u64,

    pub keys_held_twice: u32,
    pub lock_calls: u64,
    pub jobs_finished: u64,
    pub work: Work,
    /// A cycle of waits, or none. Each holder's thread is the next to wait.
    pub deadlock: Vec<Blocked>,
    /// A lock call that sleeps until a message which will never come.
    pub never_woken: Option<HoldId>,
    pub kept_waiting: Option<KeptWaiting>,
    /// One-off jobs that had not ended when the run did.
    pub unfinished: u32,
    /// Writes that had timed out and were still on their way when the run ended.
    pub late_writes: u32,
    pub cut_short: Option<Limit>,
    pub end: Micros,
}

impl Measures {
    /// Adds the event to whichever count it belongs in.
    #[inline]
    pub(super) fn count(&mut self, event: HoldEvent) {
        match event {
            HoldEvent::LockCalled { .. } => self.lock_calls += 1,
            HoldEvent::Returned(CallResult::GaveUp | CallResult::Failed) => self.acquire_failures += 1,
            HoldEvent::Returned(CallResult::Checked { held: Some(false) }) => self.locks_lost += 1,
            HoldEvent::Returned(CallResult::Unlocked { was_ours: None | Some(false) }) => {
                self.unlock_failures += 1
            }
            HoldEvent::Renewal(Renewal::Renewed) => self.renewals += 1,
            _ => {}
        }
    }

    pub fn has(&self, harm: HarmKind) -> bool {
        match harm {
            HarmKind::DoubleHold => self.double_hold > 0,
            HarmKind::BadWrite => self.bad_writes > 0,
            HarmKind::DuplicateCall => self.duplicate_calls > 0,
            HarmKind::Stuck => self.stuck,
        }
    }

    pub fn get(&self, measure: Measure) -> Amount {
        use Amount::{Count, Flag, Time};
        match measure {
            Measure::DoubleHold => Time(self.double_hold),
            Measure::BothRunning => Time(self.both_running),
            Measure::Stale => Time(self.stale),
            Measure::Orphan => Time(self.orphan),
            Measure::LockWaitP99 => Time(self.lock_wait_p99),
            Measure::Stuck => Flag(self.stuck),
            Measure::MaxHolders => Count(self.max_holders),
            Measure::Writes => Count(self.writes),
            Measure::RejectedWrites => Count(self.rejected_writes),
            Measure::BadWrites => Count(self.bad_writes),
            Measure::DuplicateCalls => Count(self.duplicate_calls),
            Measure::Commands => Count(self.commands),
            Measure::AcquireFailures => Count(self.acquire_failures),
            Measure::Renewals => Count(self.renewals),
            Measure::UnlockFailures => Count(self.unlock_failures),
            Measure::LocksLost => Count(self.locks_lost),
            Measure::ExpiredKeys => Count(self.expired_keys),
            Measure::EvictedKeys => Count(self.evicted_keys),
        }
    }
}
