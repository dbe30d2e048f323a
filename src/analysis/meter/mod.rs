//! Measures a run as its events come. The timeline, odds, sweeps and real-system tests all use this.

mod copies;
mod detail;
mod holders;
mod owners;
mod record;
mod seats;
mod stuck;
mod waiting;
mod work;

use copies::Copies;
use holders::{Holder, Holders, Occupancy};
use index_vec::{IndexVec, index_vec};
use owners::Owners;
use record::Record;
use rustc_hash::FxHashMap;
use work::WorkTracker;

use super::Measures;
use super::Work;
use super::hold::{HoldState, LockCall};
use super::windows::{Act, BadWrite, Detail, DuplicateCall, WindowKind};
use crate::plan::{Hold, Plan};
use crate::redis::{Atom, Key, Word};
use crate::scenario::{Action, Micros};
use crate::trace::{
    ChangedBy, Ending, Event, HoldEvent, HoldId, JobEvent, NodeId, ProcessId, RecordId, ServiceId, Sink,
    Stored, ThreadId,
};

/// What is wrong with a key.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Troubles {
    double_hold: bool,
    /// A double hold among holders that are not frozen.
    both_running: bool,
    stale: bool,
    orphan: bool,
}

impl Troubles {
    fn any(self) -> bool {
        self != Troubles::default()
    }

    fn include(self, kind: WindowKind) -> bool {
        match kind {
            WindowKind::DoubleHold => self.double_hold,
            WindowKind::Stale => self.stale,
            WindowKind::Orphan => self.orphan,
        }
    }
}

/// Why a key needs another look.
#[derive(Clone, Copy)]
enum Change {
    Hold(HoldId),
    /// On one node.
    Owner {
        old: Option<Atom>,
        new: Option<Atom>,
    },
    Primary,
}

#[derive(Clone, Copy)]
struct Permits {
    given: u32,
    /// The fewest that any hold on the key counts on.
    expected: u32,
}

#[derive(Clone, Default)]
struct KeyState {
    holders: Holders,
    holding: Occupancy,
    /// The holders that are not frozen.
    running: Occupancy,
    permits: Option<Permits>,
    troubles: Troubles,
    was_held_twice: bool,
    /// The totals include the key's troubles up to this time.
    accrued_until: Micros,
    /// When some node last got a new owner for it.
    taken_at: Micros,
    /// The lock call of a job that ended without unlocking, until the key changes hands.
    left_behind: Option<LockCall>,
    /// The owner whose unlock left the key in place on purpose.
    kept_for: Option<Word>,
}

impl KeyState {
    fn clashes(&self, occupancy: Occupancy) -> bool {
        occupancy.clashes(self.permits.map_or(1, |permits| permits.expected))
    }
}

#[derive(Clone, Default)]
struct Tracked {
    state: HoldState,
    /// Where it is among its key's holders, while it holds.
    place: Option<usize>,
    /// When the lock call that the run ended in was last refused.
    refused_at: Option<Micros>,
    /// Whether a job of its thread has ended for any reason but being refused the lock.
    has_been_in: bool,
}

pub struct Meter<'p> {
    plan: &'p Plan,
    measures: Measures,
    holds: IndexVec<HoldId, Tracked>,
    keys: Vec<KeyState>,
    copies: Copies,
    owners: Owners<'p>,
    frozen: IndexVec<ProcessId, bool>,
    /// How long each lock call took.
    waits: Vec<Micros>,
    work: WorkTracker<'p>,
    records: IndexVec<RecordId, Record>,
    first_calls: FxHashMap<(RecordId, ServiceId), Act>,
    detail: Option<Box<Detail>>,
}

impl<'p> Meter<'p> {
    pub fn new(plan: &'p Plan) -> Self {
        let mut keys = vec![KeyState::default(); plan.lock_keys];
        for &(key, given) in &plan.semaphores {
            keys[key.index()].permits = Some(Permits { given, expected: given });
        }
        for hold in plan.holds.iter().filter(|_| !plan.semaphores.is_empty()) {
            if let Some(Permits { expected, .. }) = &mut keys[hold.key.index()].permits {
                *expected = plan
                    .libraries_used_by(hold.process)
                    .filter_map(|it| it.permits)
                    .fold(*expected, u32::min);
            }
        }
        Meter {
            plan,
            measures: Measures::default(),
            holds: index_vec![Tracked::default(); plan.holds.len()],
            keys,
            copies: Copies::new(plan),
            owners: Owners::new(plan),
            frozen: index_vec![false; plan.processes.len()],
            waits: Vec::new(),
            work: WorkTracker::new(plan),
            records: index_vec![Record::default(); plan.records],
            first_calls: FxHashMap::default(),
            detail: None,
        }
    }

    pub(super) fn detailed(plan: &'p Plan) -> Self {
        Meter { detail: Some(Box::new(Detail::new(plan.lock_keys, plan.holds.len()))), ..Meter::new(plan) }
    }

    pub fn into_measures(self) -> Measures {
        self.measures
    }

    pub(super) fn into_parts(self) -> (Measures, Detail) {
        (self.measures, *self.detail.unwrap_or_default())
    }

    fn holder(&self, hold: HoldId) -> Option<&Holder> {
        let holders = &self.keys[self.plan.holds[hold].key.index()].holders;
        Some(&holders.all()[self.holds[hold].place?])
    }

    /// The copies of a key whose owner is not using it.
    fn abandoned(&self, key: Key) -> impl Iterator<Item = &Stored> {
        let state = &self.keys[key.index()];
        let kept = state.kept_for.map(Atom::Word);
        let goes_by_seats =
            self.copies.seats(key).is_some_and(|it| state.permits.is_some() || it.holders().next().is_some());
        self.copies.served(key).filter(move |lock| {
            !goes_by_seats && !self.owners.is_in_use(key, lock.owner) && kept != Some(lock.owner)
        })
    }

    #[inline]
    fn is_orphaned(&self, key: Key) -> bool {
        self.copies.block(self.abandoned(key).count())
            || (self.plan.servers.goes_by_seats
                && (self.lacks_permits(key) || !self.idle_seats(key).is_empty()))
    }

    /// Adds the time since the key last changed to the totals.
    #[inline]
    fn accrue(&mut self, key: Key, now: Micros) {
        let state = &mut self.keys[key.index()];
        let elapsed = now - std::mem::replace(&mut state.accrued_until, now);
        if state.troubles.any() {
            let time_if = |is_on: bool| if is_on { elapsed } else { 0 };
            self.measures.double_hold += time_if(state.troubles.double_hold);
            self.measures.both_running += time_if(state.troubles.both_running);
            self.measures.stale += time_if(state.troubles.stale);
            self.measures.orphan += time_if(state.troubles.orphan);
            if state.troubles.double_hold && elapsed > 0 && !state.was_held_twice {
                state.was_held_twice = true;
                self.measures.keys_held_twice += 1;
            }
        }
    }

    /// Works out what is wrong with the key after an event.
    fn review(&mut self, key: Key, now: Micros, change: Change, event: &Event) {
        self.accrue(key, now);
        let state = &self.keys[key.index()];
        let troubles = Troubles {
            double_hold: state.clashes(state.holding),
            both_running: state.clashes(state.running),
            stale: state.holders.distinct().iter().any(|holder| !self.copies.back(key, holder)),
            orphan: self.is_orphaned(key),
        };
        let before = std::mem::replace(&mut self.keys[key.index()].troubles, troubles);
        if self.detail.is_some() && (before.any() || troubles.any()) {
            self.review_detail(key, before, now, change, event);
        }
    }

    /// Moves a hold on, and brings its key up to date.
    #[inline]
    fn advance(&mut self, hold: HoldId, now: Micros, event: &Event, step: impl FnOnce(&mut HoldState)) {
        let key = self.plan.holds[hold].key;
        let before = self.holds[hold].state;
        step(&mut self.holds[hold].state);
        let after = self.holds[hold].state;

        if let (Some(since), None) = (before.waiting_since(), after.waiting_since()) {
            self.waits.push(now - since);
        }
        self.owners.replace(key, before.owner(), after.owner());
        self.owners.replace(key, before.reentering_as(), after.reentering_as());
        if before.held() != after.held() {
            self.remove_holder(hold);
            if let Some(call) = after.held() {
                self.add_holder(hold, call);
            }
        }
        self.review(key, now, Change::Hold(hold), event);
    }

    fn add_holder(&mut self, hold: HoldId, call: LockCall) {
        let Hold { key, process, .. } = self.plan.holds[hold];
        let library = &self.plan.libraries[call.library];
        let (needed, mode) = (library.needed(self.plan.servers.voters() as u32), library.mode_of(call.owner));
        let state = &mut self.keys[key.index()];
        self.holds[hold].place = Some(state.holders.add(Holder { hold, owner: call.owner, needed, mode }));
        state.holding.add(mode);
        state.kept_for = None;
        if !self.frozen[process] {
            state.running.add(mode);
        }
        self.measures.max_holders = self.measures.max_holders.max(state.holders.all().len() as u64);
    }

    fn remove_holder(&mut self, hold: HoldId) {
        let Some(place) = self.holds[hold].place.take() else { return };
        let Hold { key, process, .. } = self.plan.holds[hold];
        let state = &mut self.keys[key.index()];
        let mode = state.holders.all()[place].mode;
        if let Some(moved) = state.holders.remove(place) {
            self.holds[moved].place = Some(place);
        }
        state.holding.remove(mode);
        if !self.frozen[process] {
            state.running.remove(mode);
        }
    }

    #[inline]
    fn on_hold(&mut self, hold: HoldId, now: Micros, event: HoldEvent) {
        self.measures.count(event);
        let key = self.plan.holds[hold].key;
        match event {
            HoldEvent::LockCalled { .. } | HoldEvent::UnlockCalled { .. } | HoldEvent::Returned(_) => {
                self.advance(hold, now, &Event::Hold(hold, event), |state| state.on_event(now, event));
            }
            HoldEvent::Kept(owner) => self.keys[key.index()].kept_for = Some(owner),
            HoldEvent::StillRenewing(owner) => self.owners.mark_still_renewed(key, owner),
            HoldEvent::StillRefused(at) => self.holds[hold].refused_at = Some(at),
            HoldEvent::NeverWoken => _ = self.measures.never_woken.get_or_insert(hold),
            HoldEvent::Renewal(_) | HoldEvent::RenewalBlocked => {}
        }
    }

    #[inline]
    fn on_job(&mut self, thread: ThreadId, now: Micros, event: JobEvent) {
        self.work.on_job(thread, event);
        match event {
            JobEvent::Ended(ending) => self.on_job_ended(thread, now, ending),
            JobEvent::Write { accepted: false, .. } => self.measures.rejected_writes += 1,
            JobEvent::Write { job, read, .. } => self.on_write(thread, now, job, read),
            JobEvent::Called { job, service, took_effect: true } if self.plan.data.is_once() => {
                self.on_call(Act { at: now, thread, job }, service)
            }
            JobEvent::StepDone(Action::UnlockElsewhere, step) => {
                let hold =
                    self.plan.first_hold(thread) + self.plan.job_of(thread).steps[usize::from(step)].key;
                self.keys[self.plan.holds[hold].key.index()].left_behind = self.holds[hold].state.call();
            }
            _ => {}
        }
    }

    fn on_job_ended(&mut self, thread: ThreadId, now: Micros, ending: Ending) {
        self.measures.jobs_finished += u64::from(ending == Ending::Finished);
        for hold in self.plan.threads[thread].holds.iter() {
            let tracked = &mut self.holds[hold];
            tracked.has_been_in |= ending != Ending::LockFailed;
            if let Some(call) = tracked.state.held().filter(|_| ending != Ending::Aborted) {
                self.keys[self.plan.holds[hold].key.index()].left_behind = Some(call);
            }
            self.advance(hold, now, &Event::Job(thread, JobEvent::Ended(ending)), HoldState::on_job_ended);
        }
    }

    fn on_write(&mut self, thread: ThreadId, now: Micros, job: u32, read: Option<u32>) {
        self.measures.writes += 1;
        let record = &mut self.records[self.plan.threads[thread].record];
        let write = Act { at: now, thread, job };
        let Some(over) = record.write(write, read, &self.plan.data) else { return };
        self.measures.bad_writes += 1;
        if let Some(detail) = &mut self.detail {
            detail.bad_writes.push(BadWrite { write, over });
        }
    }

    /// A call that the job which wrote a once-only record has ended without making, and that nobody else has made.
    fn lost_call(&self) -> Option<ServiceId> {
        let written = self.records.iter_enumerated().filter(|_| self.plan.data.is_once());
        written.filter_map(|(record, it)| Some((record, it.latest_write()?))).find_map(|(record, write)| {
            let mut services = self.plan.job_of(write.thread).steps.iter().filter_map(|step| step.service);
            let has_ended = self.work.has_ended(write.thread, write.job);
            services.find(|&service| has_ended && !self.first_calls.contains_key(&(record, service)))
        })
    }

    fn on_call(&mut self, call: Act, service: ServiceId) {
        let name = (self.plan.threads[call.thread].record, service);
        let Some(&first) = self.first_calls.get(&name) else {
            self.first_calls.insert(name, call);
            return;
        };
        self.measures.duplicate_calls += 1;
        if let Some(detail) = &mut self.detail {
            detail.duplicate_calls.push(DuplicateCall { call, first, service });
        }
    }

    fn on_frozen(&mut self, process: ProcessId, now: Micros, frozen: bool) {
        self.frozen[process] = frozen;
        for hold in self.plan.processes[process].holds.iter() {
            let Some(&Holder { mode, .. }) = self.holder(hold) else { continue };
            let key = self.plan.holds[hold].key;
            self.accrue(key, now);
            let state = &mut self.keys[key.index()];
            if frozen {
                state.running.remove(mode);
            } else {
                state.running.add(mode);
            }
            state.troubles.both_running = state.clashes(state.running);
        }
    }

    fn on_key(&mut self, node: NodeId, key: Key, now: Micros, lock: Option<Stored>, by: ChangedBy) {
        let old = self.copies.replace(key, node, lock).map(|old| old.owner);
        let new = lock.map(|new| new.owner);
        // A renewal changes nothing that is measured.
        if old == new {
            return;
        }
        if self.copies.is_serving(node) {
            self.keys[key.index()].left_behind = None;
        }
        if new.is_some() {
            self.keys[key.index()].taken_at = now;
        } else if self.copies.is_serving(node) {
            self.measures.expired_keys += u64::from(by == ChangedBy::Expiry);
            self.measures.evicted_keys += u64::from(by == ChangedBy::Eviction);
        }
        self.review(key, now, Change::Owner { old, new }, &Event::Key { node, key, lock, by });
    }

    fn on_promoted(&mut self, node: NodeId, now: Micros) {
        self.copies.promote(node);
        for key in self.plan.keys() {
            self.review(key, now, Change::Primary, &Event::Promoted { node });
        }
    }

    fn on_run_ended(&mut self, now: Micros) {
        self.measures.end = now;
        self.measures.deadlock = self.deadlock();
        self.measures.stuck = self.measures.never_woken.is_some()
            || !self.measures.deadlock.is_empty()
            || self.plan.keys().any(|key| self.is_abandoned_for_ever(key));
        self.measures.kept_waiting = self.kept_waiting(now);
        for key in self.plan.keys() {
            self.accrue(key, now);
        }
        if let Some(detail) = &mut self.detail {
            detail.end_all(now);
        }
        self.waits.extend(self.holds.iter().filter_map(|hold| Some(now - hold.state.waiting_since()?)));
        if let Some(rank) = (self.waits.len() * 99).div_ceil(100).checked_sub(1) {
            self.measures.lock_wait_p99 = *self.waits.select_nth_unstable(rank).1;
        }
    }
}

impl Sink for Meter<'_> {
    #[inline]
    fn event(&mut self, now: Micros, event: Event) {
        match event {
            Event::Job(thread, event) => self.on_job(thread, now, event),
            Event::Hold(hold, event) => self.on_hold(hold, now, event),
            Event::Frozen { process, frozen } => self.on_frozen(process, now, frozen),
            Event::Key { node, key, lock, by } => self.on_key(node, key, now, lock, by),
            Event::Seat { .. } => self.on_seat(now, &event),
            Event::Promoted { node } => self.on_promoted(node, now),
            Event::RunEnded { unfinished, late_writes, cut_short } => {
                self.measures.late_writes = late_writes;
                self.measures.unfinished = unfinished;
                let lost_call = self.lost_call();
                self.measures.work = lost_call.map_or(self.work.at_end(unfinished), Work::CallLost);
                self.measures.cut_short = cut_short;
                self.on_run_ended(now);
            }
            Event::Demoted { .. } | Event::FaultBegan { .. } | Event::FaultEnded { .. } => {}
        }
    }
}
