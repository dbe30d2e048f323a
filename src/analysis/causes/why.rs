//! Every cause that a run can be given.

use crate::analysis::Incident;
use crate::scenario::{Micros, Version};
use crate::trace::{HoldId, NodeId};

/// A cause, and the hold that it happened to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reason {
    pub hold: Option<HoldId>,
    pub why: Why,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Why {
    // The key expired under its holder.
    /// A pause, stall or throttle outlasted what was left of the lease.
    Halted {
        incident: Incident,
        lease_left: Micros,
    },
    NotRenewed {
        lease: Micros,
    },
    /// The lock does not re-enter, and its holder asked for it again.
    WaitedForItself,
    RenewalTooLate,
    /// The grant reached the holder so late that its first renewal fell due after the expiry.
    WatchdogBeganLate {
        by: Micros,
    },
    WatchdogGaveUp,
    /// The watchdog took the lock for lost before the key had expired.
    WatchdogStopped,
    /// An old Redisson kept the entry of a watchdog that had stopped, so a later lock started none.
    StaleWatchdogEntry,
    /// Redisson went on renewing for this hold alone, once it had re-entered.
    RenewsOnlyFor(HoldId),
    /// node-redlock counts the validity from the first try, and the wait used it up.
    ValiditySpentWaiting {
        waited: Micros,
    },
    NoRenewalSent,
    RenewalsFailed,
    OutageOutlastedLease,
    ClockJumped {
        node: NodeId,
    },
    /// This hold's renewal did not check the owner, and set a shorter TTL.
    ShortenedBy(HoldId),

    // The key went some other way.
    DeletedBy(HoldId),
    /// The unlock's check of the owner passed, because the two have the same.
    DeletedUnderSameOwner(HoldId),
    /// Its lock call had failed, and it unlocked all the same.
    DeletedAfterFailedLock(HoldId),
    /// The unlock of the thread's earlier hold.
    LateUnlock,
    /// The release that follows a failed try.
    UndidOwnKey,
    /// The thread locked again after a loss, so the store counted one hold where the job had two.
    CountRestarted,
    /// An inner unlock was resent, and ran twice.
    UnlockCountedTwice,
    /// An inner unlock freed the key for any other reason.
    InnerUnlockFreed,
    OverwrittenBy(HoldId),
    Evicted,
    Operator,
    Restarted {
        node: NodeId,
    },
    NotReplicated {
        promoted: NodeId,
    },
    SplitBrain {
        old_primary: NodeId,
    },
    /// The key was already gone when the lock call returned.
    LateGrant,
    /// The library passed a lease of 0 to `PEXPIRE`, which deletes the key.
    ZeroLease,

    /// A reader's own timer had run out, and this one's unlock took the key with it.
    ReadHoldExpired(HoldId),
    /// This rival had seen no change in the Lease for its duration.
    TakenOverBy(HoldId),
    /// The database closed the connection that had the lock.
    ConnectionIdle {
        idle: Micros,
    },

    // No key was lost.
    /// The lock admits its owner again, and the jobs have the same.
    SharedOwner,
    /// A pooler ran two clients' lock calls in one session.
    SharedSession,
    /// A semaphore counted a release that no acquire had come before.
    ExtraRelease,
    ReleaseCountedTwice,
    /// The clients disagree on the permits, or on whether the key is a semaphore.
    UnlikePermits,

    // The key stayed with nobody using it.
    Crashed,
    Interrupted,
    /// The job stopped when its watchdog reported the lock lost.
    Aborted,
    /// The job stopped at a `check` that said no, or had no answer.
    CheckFailed,
    /// The same, where `check` throws before this version.
    CheckThrew {
        since: Version,
    },
    NeverUnlocked,
    FewerUnlocksThanLocks,
    /// The job ended at a lock call that failed while it held.
    NestedLockFailed,
    AcquireFailed,
    UnlockFailed,
    /// The unlock ran on a thread that the lock does not know.
    UnlockedElsewhere,
    /// The slot was migrating, and Redis answered `TRYAGAIN`.
    UnlockRefusedInMigration,
    /// MultiLock's unlock threw at this node, which no longer had the key, and never asked the rest.
    UnlockStoppedAt(NodeId),
    /// The unlock ran on a primary that had been replaced.
    UnlockedOnOldPrimary,
    /// ShedLock's unlock throws after a refused extension, and sends nothing.
    UnlockThrew,
    /// The unlock succeeded and left the key, because an acquire had counted twice.
    ExtraHold,
    /// The same, in an old Redisson whose watchdog then goes on.
    ExtraHoldStillRenewed,
    /// The unlock succeeded and left the key, which counts some other hold of the same owner.
    CountLeft,
    /// The key appeared after its owner had finished.
    CameBack,
    /// A fair lock is free, and keeps the turn of a waiter that is gone for this long.
    DeadWaiter {
        turn: Micros,
    },
    /// Redis has lost a semaphore's count, or some of it.
    PermitsLost,
    /// The database never learnt that the holder was gone.
    Vanished,
    /// A pooler ran the unlock in another session than the lock.
    UnlockMissedSession,

    // A write was bad, or a call was repeated.
    NoLock,
    /// The job's read and write were not in one hold.
    OutsideLock,
    /// The job wrote outside its hold, into the hold of another.
    WroteUnlocked,
    /// The write reached the database after its job had moved on.
    LateWrite,
    /// The job never read whether once-only work was done, and this hold's job had done it.
    AlreadyDoneBy(HoldId),
    /// One job did once-only work twice.
    WroteTwice,
    CalledTwice,
    /// The job never read how much was left.
    TookWithoutLooking,
    /// The next holder read before this job's commit.
    UnlockedBeforeCommit,
    /// The job's transaction had taken its snapshot before the other's commit.
    OldSnapshot,
    /// The job's lock call failed, and it went on.
    IgnoredFailure,
    /// Both were readers, or both had a permit.
    LetInWith(HoldId),
    /// The two jobs held no key in common.
    OtherKeyThan(HoldId),
    /// The job made its call, and no write of its came to say so.
    CalledButNotRecorded,
}
