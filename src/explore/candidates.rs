//! Which fixes to try for a run, and in what order.

use super::Fix;
use super::probe::lease_of;
use super::recipes::lease_for_all;
use crate::analysis::{Run, Verdict, Why};
use crate::client::Library;
use crate::plan::{Plan, PlannedFault};
use crate::scenario::time::LONGEST;
use crate::scenario::{Action, FaultKind, Guard, LockMode, MS, Micros, TokenSource};

/// About what a concurrent collector's worst pause is.
const SHORT_PAUSE: Micros = 200 * MS;

/// Each applies only where the design has that mistake.
const MISTAKES: [Fix; 14] = [
    Fix::TakeALock,
    Fix::NoPooler,
    Fix::StopBeforeRelease,
    Fix::HeedFailure,
    Fix::Unlock,
    Fix::SameThread,
    Fix::AtomicAcquire,
    Fix::OwnOwner,
    Fix::CompareAndDelete,
    Fix::TransactionInsideLock,
    Fix::WriteInsideLock,
    Fix::ReadFirst,
    Fix::StopAtOnce,
    Fix::Wait,
];

/// Twice the lease, or a usual one in place of none, as far as the real system allows.
fn longer_lease(plan: &Plan) -> Option<Fix> {
    let current = lease_of(plan);
    if plan.locking_libraries().any(|library| library.lease.is_none()) {
        return lease_for_all(plan, current).map(Fix::Lease);
    }
    lease_for_all(plan, (2 * current).min(LONGEST)).filter(|&lease| lease > current).map(Fix::Lease)
}

/// That of the worst window, the first bad write or the first repeated call, whichever the verdict is about.
fn leading_cause(run: &Run) -> Option<Why> {
    let findings = &run.findings;
    let of_window =
        || findings.windows.iter().min_by_key(|window| window.kind).map(|it| run.window_reason(it));
    let of_write = || findings.bad_writes.first().map(|bad| run.bad_write_reason(bad));
    let reason = match findings.measures.verdict() {
        Verdict::BadWrite => of_write(),
        Verdict::RanTwice => findings.duplicate_calls.first().map(|it| run.duplicate_reason(it)),
        _ => of_window(),
    };
    reason.map(|reason| reason.why)
}

/// Plain mistakes first, then what answers the cause, then the rest. Each is one fix, or two that belong together.
/// Some come twice, and some do not apply.
pub(super) fn candidates(run: &Run) -> Vec<Vec<Fix>> {
    // Independent nodes have no counter in common, and a server that loses the lock can lose its counter too.
    let asks_store = run.plan.locking_libraries().any(|library| library.token == TokenSource::Store);
    let uses_no_counter = asks_store && run.plan.servers.voters() > 1;
    let hits_server = |fault: &PlannedFault| {
        fault.kind != FaultKind::Pause && fault.on.iter().all(|party| party.as_process().is_none())
    };
    let may_lose_counter = run.plan.servers.is_redis() && run.plan.faults.iter().any(hits_server);
    let with_sound_tokens = |fix| match fix {
        Fix::Guard(guard) if guard.needs_token() && uses_no_counter => vec![vec![fix, Fix::Sequencer]],
        Fix::Guard(Guard::FencingReads) if may_lose_counter => vec![vec![fix], vec![fix, Fix::Sequencer]],
        _ => vec![vec![fix]],
    };
    // A guard on the database takes no call back, so the two together come before either.
    let own_check =
        if run.plan.data.guard == Guard::None { Some(Fix::Guard(Guard::VersionCas)) } else { None };
    let whole_answer = [Fix::IdempotentCalls].into_iter().chain(own_check).collect();
    let mut candidates: Vec<Vec<Fix>> = single_fixes(run).into_iter().flat_map(with_sound_tokens).collect();
    let first_answer = candidates.iter().position(|fixes| !MISTAKES.contains(&fixes[0]));
    candidates.insert(first_answer.unwrap_or(candidates.len()), whole_answer);
    candidates
}

fn single_fixes(run: &Run) -> Vec<Fix> {
    let longer_lease = longer_lease(&run.plan);
    let unique_key = Fix::Guard(Guard::UniqueKey);
    let lease = lease_of(&run.plan);
    match run.findings.measures.verdict() {
        Verdict::NobodyGotIn => return vec![Fix::Majority],
        Verdict::Starved => return vec![Fix::FairLock, Fix::Queue, Fix::BoundedWait(lease), Fix::NoWatchdog],
        Verdict::Stuck if run.is_only_overslept() => return vec![Fix::BoundedWait(lease), Fix::Queue],
        // A read lock that merely expires leaves the job's read unguarded.
        Verdict::Deadlock if run.plan.libraries.iter().any(|library| library.mode == LockMode::Upgrade) => {
            return vec![Fix::WriteLock];
        }
        Verdict::Deadlock => {
            let has_no_ttl = run.plan.locking_libraries().any(|library| library.lease.is_none());
            let fixes = [Fix::SameOrder, Fix::WriteLock, Fix::BoundedWait(lease), Fix::NoWatchdog];
            return fixes.into_iter().chain(longer_lease.filter(|_| has_no_ttl)).collect();
        }
        _ => {}
    }
    let answers = match leading_cause(run) {
        // The lock did all that a lock can, so no better one would help.
        Some(
            Why::AlreadyDoneBy(_)
            | Why::WroteTwice
            | Why::CalledTwice
            | Why::CalledButNotRecorded
            | Why::TookWithoutLooking,
        ) => {
            return vec![Fix::ReadFirst, unique_key, Fix::IdempotentCalls, Fix::HoldAtLeast(lease)];
        }
        Some(Why::NoLock | Why::OldSnapshot | Why::UnlockedBeforeCommit) => vec![Fix::RowLock],
        Some(Why::OtherKeyThan(_)) => vec![Fix::SameKey, Fix::RowLock],
        Some(Why::LetInWith(_)) => vec![Fix::WriteLock, Fix::LeasedLock, Fix::RowLock],
        Some(Why::ConnectionIdle { .. }) => vec![Fix::Ping, Fix::RowLock],
        Some(Why::Vanished) => vec![Fix::IdleTimeout(lease)],
        Some(Why::NotRenewed { .. }) => vec![Fix::Watchdog, Fix::HalfTheWork],
        Some(Why::SplitBrain { .. }) => vec![Fix::MinReplicas, Fix::Redlock],
        Some(Why::Restarted { .. }) => vec![Fix::SyncedDisk, Fix::Redlock],
        Some(Why::NotReplicated { .. } | Why::Evicted | Why::ClockJumped { .. }) => vec![Fix::Redlock],
        _ => longer_lease.into_iter().collect(),
    };
    let mut fixes = MISTAKES.to_vec();
    fixes.extend(answers);
    fixes.extend([Fix::LeasedLock, unique_key]);
    fixes.extend(longer_lease);
    fixes.extend([Fix::Redlock, Fix::CheckBeforeWrite]);
    fixes.extend((!run.plan.data.guard.needs_token()).then_some(Fix::Guard(Guard::Fencing)));
    fixes.extend([
        Fix::Sequencer,
        Fix::Guard(Guard::FencingReads),
        Fix::Guard(Guard::VersionCas),
        Fix::IdempotentCalls,
        Fix::NoWatchdog,
        Fix::ShorterPause(SHORT_PAUSE),
        Fix::Watchdog,
        Fix::HalfTheWork,
    ]);
    let can_expire = run.plan.locking_libraries().all(|library| Library::takes(library.recipe, "lease"));
    fixes.retain(|fix| match fix {
        Fix::Guard(_) | Fix::Sequencer => run.plan.has(Action::Write),
        Fix::HalfTheWork => can_expire,
        _ => true,
    });
    fixes
}
