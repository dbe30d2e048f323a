//! Every cause implies facts, and the trace must have them.

use leaseline::analysis::{Reason, Run, Why, WindowKind};
use leaseline::client::{Backend, Library};
use leaseline::explore::Harm;
use leaseline::plan::JobStep;
use leaseline::redis::{Error, Key, Layout, Op, Reply};
use leaseline::scenario::{Action, FaultKind, Micros, OnFail, Owner, Recipe, Step};
use leaseline::text::Lang;
use leaseline::trace::{
    Asked, CallResult, ChangedBy, Ending, Event, HoldEvent, HoldId, JobEvent, Party, Renewal, SessionOp,
};
use proptest::prelude::*;

use crate::generate::{Generated, scenario};

/// What happened up to a harm, as the hold that it is blamed on saw it.
struct Facts<'r> {
    run: &'r Run,
    hold: HoldId,
    until: Micros,
}

impl Facts<'_> {
    fn events(&self) -> impl Iterator<Item = Event> {
        self.run.trace.events.iter().take_while(|&&(at, _)| at <= self.until).map(|&(_, event)| event)
    }

    fn of(&self, hold: HoldId) -> Self {
        Facts { hold, ..*self }
    }

    fn had(&self, event: HoldEvent) -> bool {
        self.events().any(|other| other == Event::Hold(self.hold, event))
    }

    fn returned(&self, result: CallResult) -> bool {
        self.had(HoldEvent::Returned(result))
    }

    fn ended(&self, ending: Ending) -> bool {
        self.job_had(|event| event == JobEvent::Ended(ending))
    }

    fn job_had(&self, is_it: impl Fn(JobEvent) -> bool) -> bool {
        let ours = self.run.plan.holds[self.hold].thread;
        self.events()
            .any(|event| matches!(event, Event::Job(thread, event) if thread == ours && is_it(event)))
    }

    fn was_granted(&self) -> bool {
        !self.run.findings.history.holds[self.hold].grants_within(0, self.until).is_empty()
    }

    fn lock_failed(&self) -> bool {
        self.returned(CallResult::GaveUp) || self.returned(CallResult::Failed)
    }

    /// Its thread's holds, one for each key.
    fn on_each_key(&self) -> impl Iterator<Item = Self> {
        let plan = &self.run.plan;
        plan.threads[plan.holds[self.hold].thread].holds.iter().map(|hold| self.of(hold))
    }

    fn key_was(&self, changed_by: ChangedBy) -> bool {
        let ours = self.run.plan.holds[self.hold].key;
        self.events()
            .any(|event| matches!(event, Event::Key { key, by, .. } if key == ours && by == changed_by))
    }

    fn had_fault(&self, kind: FaultKind) -> bool {
        self.run.findings.history.incidents.iter().any(|it| it.kind == kind && it.from <= self.until)
    }

    fn uses(&self, test: impl Fn(&Library) -> bool) -> bool {
        self.run.plan.libraries_used_by(self.run.plan.holds[self.hold].process).any(test)
    }

    fn steps(&self) -> &[JobStep] {
        let plan = &self.run.plan;
        &plan.jobs[plan.processes[plan.holds[self.hold].process].client].steps
    }

    fn count(&self, action: Action) -> usize {
        self.steps().iter().filter(|step| step.action == action).count()
    }

    fn has_usual_steps(&self) -> bool {
        self.steps().iter().map(|step| step.action).eq(Step::DEFAULTS.iter().map(|step| step.action))
    }

    fn replies_to(&self, is_it: impl Fn(Op) -> bool) -> Vec<Reply> {
        let ours = self.run.trace.exchanges.iter().filter(|exchange| exchange.hold == self.hold);
        let asked = ours.filter(|it| matches!(it.asked, Asked::Request(request) if is_it(request.op)));
        asked
            .filter_map(|it| it.handled)
            .filter(|&(at, _)| at <= self.until)
            .map(|(_, reply)| reply)
            .collect()
    }

    fn left_a_queue(&self) -> bool {
        let mut ours =
            self.run.trace.exchanges.iter().filter(|it| it.hold == self.hold && it.sent_at <= self.until);
        ours.any(|it| matches!(it.asked, Asked::Session(request) if request.op == SessionOp::Leave))
    }

    fn counted_more_acquires_than_grants(&self) -> bool {
        let replies = self.replies_to(|op| op == Op::Acquire(Layout::Hash));
        let counted =
            replies.iter().filter(|reply| matches!(reply, Reply::Nil | Reply::Pair(-1, 0..))).count();
        counted > self.run.findings.history.holds[self.hold].grants_within(0, self.until).len()
    }

    fn is_in_process_of(&self, other: HoldId) -> bool {
        other != self.hold && self.run.plan.holds[other].process == self.run.plan.holds[self.hold].process
    }

    fn bear_out(&self, why: Why) -> bool {
        let (plan, history) = (&self.run.plan, &self.run.findings.history);
        let expired = [ChangedBy::Expiry, ChangedBy::ClockJump, ChangedBy::Store]
            .into_iter()
            .any(|by| self.key_was(by));
        let watchdog_missed = expired && self.uses(|library| library.watchdog);
        let deleted_own = self.key_was(ChangedBy::Hold(self.hold));
        let inner_unlock_deleted = deleted_own && self.had(HoldEvent::UnlockCalled { ends_hold: false });
        let unlocked = self.had(HoldEvent::UnlockCalled { ends_hold: true });
        let was_refused = self.had(HoldEvent::Renewal(Renewal::Refused));
        let lock_failed = self.lock_failed();
        let release_replies = || self.replies_to(|op| matches!(op, Op::Release(_) | Op::Del));
        let uses_recipe = |recipe| self.uses(|library| library.recipe == recipe);
        let has_constant_owner = self.uses(|library| library.owner == Owner::Constant);
        match why {
            Why::Halted { incident, .. } => {
                expired
                    && incident.from <= self.until
                    && incident.on == Some(Party::Process(plan.holds[self.hold].process))
            }
            Why::WaitedForItself => expired && self.count(Action::Lock) > 1,
            Why::NotRenewed { .. } => expired && self.uses(|library| !library.watchdog),
            Why::RenewalTooLate
            | Why::WatchdogBeganLate { .. }
            | Why::RenewalsFailed
            | Why::NoRenewalSent => watchdog_missed,
            Why::WatchdogGaveUp => watchdog_missed && self.had(HoldEvent::Renewal(Renewal::GaveUp)),
            Why::WatchdogStopped => watchdog_missed && was_refused,
            Why::StaleWatchdogEntry => {
                watchdog_missed && self.uses(|library| library.keeps_entry_after(Renewal::Refused))
            }
            Why::RenewsOnlyFor(other) => {
                watchdog_missed && self.is_in_process_of(other) && self.count(Action::Lock) > 1
            }
            Why::ValiditySpentWaiting { .. } => {
                watchdog_missed && was_refused && uses_recipe(Recipe::NodeRedlock)
            }
            Why::OutageOutlastedLease => {
                watchdog_missed
                    && [FaultKind::Pause, FaultKind::Crash, FaultKind::Failover]
                        .into_iter()
                        .any(|kind| self.had_fault(kind))
            }
            Why::ClockJumped { .. } => self.had_fault(FaultKind::ClockJump),
            Why::ShortenedBy(other) => expired && self.key_was(ChangedBy::Hold(other)),
            Why::DeletedBy(other) => other != self.hold && self.key_was(ChangedBy::Hold(other)),
            Why::DeletedUnderSameOwner(other) => {
                (self.is_in_process_of(other) || has_constant_owner) && self.key_was(ChangedBy::Hold(other))
            }
            Why::LateUnlock => deleted_own && unlocked,
            Why::UndidOwnKey => {
                deleted_own && (release_replies().contains(&Reply::Int(1)) || self.left_a_queue())
            }
            Why::CountRestarted => inner_unlock_deleted && self.run.findings.lapses[self.hold].len() > 1,
            Why::UnlockCountedTwice => inner_unlock_deleted && release_replies().len() > 1,
            Why::InnerUnlockFreed => inner_unlock_deleted,
            Why::OverwrittenBy(other) => !plan.servers.is_consensus() && self.key_was(ChangedBy::Hold(other)),
            Why::Evicted => self.key_was(ChangedBy::Eviction),
            Why::Operator => self.had_fault(FaultKind::Command),
            Why::Restarted { .. } => self.had_fault(FaultKind::Crash),
            Why::NotReplicated { .. } | Why::SplitBrain { .. } => {
                self.events().any(|event| matches!(event, Event::Promoted { .. }))
            }
            Why::LateGrant => self.was_granted(),
            Why::ZeroLease => self.uses(|library| library.lease == Some(0)),
            Why::SharedOwner => {
                (self.uses(|library| library.owner == Owner::Process) || has_constant_owner)
                    && self.uses(|it| it.layout() != Layout::String || it.backend() == Backend::Consensus)
            }
            Why::ReadHoldExpired(other) => {
                uses_recipe(Recipe::RedissonRw) && self.key_was(ChangedBy::Hold(other))
            }
            Why::TakenOverBy(other) => uses_recipe(Recipe::K8sLease) && self.of(other).was_granted(),
            Why::ConnectionIdle { .. } => uses_recipe(Recipe::DbAdvisory) && expired,
            Why::SharedSession => uses_recipe(Recipe::DbAdvisory) && self.was_granted(),
            Why::UnlockMissedSession => uses_recipe(Recipe::DbAdvisory) && unlocked,
            Why::Vanished => uses_recipe(Recipe::DbAdvisory) && self.ended(Ending::Crashed),
            Why::ExtraRelease => uses_recipe(Recipe::RedissonSemaphore) && !release_replies().is_empty(),
            Why::ReleaseCountedTwice => uses_recipe(Recipe::RedissonSemaphore) && release_replies().len() > 1,
            Why::UnlikePermits => plan.processes.len() > 1 || self.uses(|it| it.permits > Some(1)),
            Why::PermitsLost => uses_recipe(Recipe::RedissonSemaphore) && !plan.faults.is_empty(),
            Why::DeadWaiter { .. } => uses_recipe(Recipe::RedissonFair),
            Why::LetInWith(other) => self.was_granted() && self.of(other).was_granted(),
            Why::Crashed => self.ended(Ending::Crashed),
            Why::Interrupted => self.ended(Ending::Interrupted),
            Why::Aborted => self.ended(Ending::Aborted),
            Why::CheckFailed | Why::CheckThrew { .. } => {
                self.ended(Ending::Aborted) && self.count(Action::Check) + self.count(Action::CheckExists) > 0
            }
            Why::NeverUnlocked => self.count(Action::Unlock) == 0,
            Why::FewerUnlocksThanLocks => (1..self.count(Action::Lock)).contains(&self.count(Action::Unlock)),
            Why::NestedLockFailed => lock_failed && self.count(Action::Lock) > 1,
            Why::AcquireFailed => lock_failed && (deleted_own || plan.servers.is_consensus()),
            Why::UnlockFailed => {
                let has_failed = self.returned(CallResult::Unlocked { was_ours: None });
                unlocked && (has_failed || plan.servers.voters() > 1)
            }
            Why::UnlockRefusedInMigration => release_replies().contains(&Reply::Error(Error::TryAgain)),
            Why::UnlockStoppedAt(_) => unlocked && uses_recipe(Recipe::RedissonMulti),
            Why::UnlockedOnOldPrimary => unlocked && history.primaries.len() > 1,
            Why::UnlockThrew => unlocked && was_refused && uses_recipe(Recipe::ShedLock),
            Why::ExtraHold | Why::ExtraHoldStillRenewed => {
                unlocked && self.counted_more_acquires_than_grants()
            }
            Why::CountLeft => release_replies().contains(&Reply::Int(0)),
            Why::CameBack => !history.holds[self.hold].stretches.is_empty(),
            Why::NoLock => {
                self.count(Action::Lock) == 0
                    || self.uses(|it| it.backend() == Backend::None)
                    || !self.has_usual_steps()
            }
            Why::OutsideLock | Why::WroteUnlocked => !self.has_usual_steps(),
            Why::LateWrite => {
                !plan.faults.is_empty()
                    || plan.latency.high * 2 >= plan.data.timeout
                    || self.ended(Ending::Aborted)
                    || self.job_had(|event| matches!(event, JobEvent::WaitsForRow(_)))
            }
            Why::AlreadyDoneBy(other) => {
                plan.data.is_once()
                    && !self.has_usual_steps()
                    && self.of(other).count(Action::Write) + self.of(other).count(Action::Call) > 0
            }
            Why::DeletedAfterFailedLock(other) => {
                self.key_was(ChangedBy::Hold(other))
                    && self.of(other).lock_failed()
                    && self.of(other).uses(|library| library.on_fail != OnFail::End)
            }
            Why::UnlockedElsewhere => self.count(Action::UnlockElsewhere) > 0,
            Why::CalledTwice => plan.data.is_once() && self.count(Action::Call) > 1,
            Why::TookWithoutLooking => plan.data.value.is_some() && !self.has_usual_steps(),
            Why::UnlockedBeforeCommit => {
                let has_unlocked = |it: Self| it.had(HoldEvent::UnlockCalled { ends_hold: true });
                self.job_had(|event| event == JobEvent::Staged) && self.on_each_key().any(has_unlocked)
            }
            Why::OldSnapshot => {
                self.job_had(|event| matches!(event, JobEvent::Read { is_outdated: true, .. }))
            }
            Why::IgnoredFailure => {
                self.uses(|library| library.on_fail == OnFail::Continue)
                    && self.on_each_key().any(|it| it.lock_failed())
            }
            Why::OtherKeyThan(_) => plan.names_keys(),
            Why::CalledButNotRecorded => self.job_had(|event| matches!(event, JobEvent::Called { .. })),
            Why::WroteTwice => plan.data.is_once() && self.count(Action::Write) > 1,
        }
    }
}

/// Every cause that the run is given, with the time of its harm.
fn reasons(run: &Run) -> impl Iterator<Item = (Micros, Reason)> {
    let windows = run.findings.windows.iter().map(|window| (window.from, run.window_reason(window)));
    let writes = run.findings.bad_writes.iter().map(|bad| (bad.write.at, run.bad_write_reason(bad)));
    let calls = run.findings.duplicate_calls.iter().map(|it| (it.call.at, run.duplicate_reason(it)));
    windows.take(10).chain(writes.take(10)).chain(calls.take(10))
}

/// One in four has threads that share an owner, and one in four has nested locks, which are otherwise rare.
fn intricate() -> impl Strategy<Value = Generated> {
    const NESTED: [Action; 7] = [
        Action::Lock,
        Action::Work,
        Action::Lock,
        Action::Unlock,
        Action::Read,
        Action::Write,
        Action::Unlock,
    ];
    (scenario(), 0..4).prop_map(|(Generated(mut scenario), variant)| {
        let client = &mut scenario.clients[0];
        if variant == 0 {
            client.threads = Some(2);
            client.lock.owner = Some(Owner::Process);
        } else if variant == 1 {
            client.steps = Some(NESTED.map(Step::of).to_vec());
        }
        Generated(scenario)
    })
}

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn the_trace_bears_out_every_cause(generated in intricate()) {
        let run = Run::new(generated.plan());
        for (until, reason) in reasons(&run) {
            let is_true = match reason.hold {
                Some(hold) => Facts { run: &run, hold, until }.bear_out(reason.why),
                None if reason.why == Why::PermitsLost => !run.plan.semaphores.is_empty() && !run.plan.faults.is_empty(),
                None => reason.why == Why::Operator && run.plan.faults.iter().any(|fault| fault.command.is_some()),
            };
            prop_assert!(is_true, "{reason:?} at {until}");
        }

        let had_company = run.findings.windows.iter().chain(&run.findings.instants).any(|it| it.kind == WindowKind::DoubleHold);
        prop_assert!(!(had_company && Lang::En.summary(&run).headline.contains("nobody else came in")));
        for harm in Harm::all(&run, Key(0), 3) {
            prop_assert!(!harm.chain(&run, None).is_empty());
        }
    }
}
