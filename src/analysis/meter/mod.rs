//! Measures a run as its events come. The timeline, odds, sweeps and real-system tests all use this.

mod detail;

use smallvec::SmallVec;

use super::Measures;
use super::windows::{BadWrite, Detail, WindowKind};
use crate::lock::{Done, Renewal};
use crate::redis::{Atom, Key, Word};
use crate::scenario::{Micros, Plan, Store};
use crate::sim::{Changer, Ending, Event, Exchange, Sink, Stored, ThreadEvent};

#[derive(Clone, Default)]
struct ThreadState {
    /// The owner and rules of the latest lock call, and how many nodes must back it.
    owner: Word,
    needed: u32,
    calling_since: Option<Micros>,
    releasing: bool,
    /// The owner that it holds as, and its place among the key's holders.
    hold: Option<(Word, usize)>,
    /// The owners filed under this thread that some job is acquiring, holding or releasing, with how many are.
    engaged: SmallVec<[(Word, u32); 1]>,
    still_renewing: Option<Word>,
}

#[derive(Clone, Copy, Default)]
struct Writer {
    thread: u32,
    job: u32,
    version: u32,
}

#[derive(Clone, Default)]
struct KeyState {
    holders: Vec<u32>,
    running_holders: u32,
    /// False while all holders share one owner, so that one speaks for all.
    owners_differ: bool,
    /// Double hold, stale, orphan and both running, and since when they have been as they are.
    flags: [bool; 4],
    since: Micros,
    /// The latest write, and the latest by any other job.
    writers: [Writer; 2],
}

pub struct Meter<'p> {
    plan: &'p Plan,
    measures: Measures,
    threads: Vec<ThreadState>,
    keys: Vec<KeyState>,
    /// By key, then node.
    stored: Vec<Option<Stored>>,
    frozen: Vec<bool>,
    primary: usize,
    /// The largest quorum that any client needs.
    most_needed: u32,
    waits: Vec<Micros>,
    detail: Option<Detail>,
}

impl<'p> Meter<'p> {
    pub fn new(plan: &'p Plan) -> Self {
        let locking = plan.rules.iter().filter(|rules| rules.store != Store::None);
        Meter {
            plan,
            most_needed: locking.map(|rules| rules.needed(plan.servers.voters() as u32)).max().unwrap_or(1),
            measures: Measures::default(),
            threads: vec![ThreadState::default(); plan.threads.len()],
            keys: vec![KeyState::default(); plan.lock_keys],
            stored: vec![None; plan.lock_keys * plan.servers.nodes],
            frozen: vec![false; plan.processes.len()],
            primary: 0,
            waits: Vec::new(),
            detail: None,
        }
    }

    pub(super) fn detailed(plan: &'p Plan) -> Self {
        Meter { detail: Some(Detail::new(plan.lock_keys, plan.threads.len())), ..Meter::new(plan) }
    }

    pub fn into_measures(self) -> Measures {
        self.measures
    }

    pub(super) fn into_parts(self) -> (Measures, Detail) {
        (self.measures, self.detail.unwrap_or_default())
    }

    /// The key on the nodes that count: the current primary, or every independent node.
    fn serving(&self, key: Key) -> impl Iterator<Item = Stored> + '_ {
        let first = key.index() * self.plan.servers.nodes + self.primary;
        self.stored[first..first + self.plan.servers.voters()].iter().flatten().copied()
    }

    fn is_backed(&self, thread: u32, key: Key) -> bool {
        let state = &self.threads[thread as usize];
        let backing = self
            .serving(key)
            .filter(|lock| state.hold.is_some_and(|(owner, _)| lock.owner == Atom::Word(owner)));
        backing.count() as u32 >= state.needed
    }

    /// The copies of a key whose owner is not using it, each with the owner's thread.
    fn abandoned(&self, key: Key) -> impl Iterator<Item = (Stored, Option<usize>)> + '_ {
        self.serving(key).filter_map(move |lock| {
            let Atom::Word(owner) = lock.owner else { return Some((lock, None)) };
            let thread = self.plan.thread_of(owner, key);
            let is_engaged = thread
                .is_some_and(|thread| self.threads[thread].engaged.iter().any(|entry| entry.0 == owner));
            (!is_engaged).then_some((lock, thread))
        })
    }

    /// Whether this many copies leave too few nodes for anyone to get in.
    fn blocks(&self, copies: usize) -> bool {
        let voters = self.plan.servers.voters() as u32;
        copies as u32 > voters - self.most_needed
    }

    fn engage(&mut self, thread: usize, owner: Word, engaged: bool) {
        let Some(home) = self.plan.thread_of(owner, self.plan.threads[thread].key) else { return };
        let entries = &mut self.threads[home].engaged;
        match (entries.iter().position(|entry| entry.0 == owner), engaged) {
            (Some(index), true) => entries[index].1 += 1,
            (Some(index), false) if entries[index].1 > 1 => entries[index].1 -= 1,
            (Some(index), false) => drop(entries.remove(index)),
            (None, true) => entries.push((owner, 1)),
            (None, false) => {}
        }
    }

    /// Adds the time since the key last changed to the totals.
    fn accrue(&mut self, key: Key, now: Micros) {
        let (state, measures) = (&mut self.keys[key.index()], &mut self.measures);
        let elapsed = now - std::mem::replace(&mut state.since, now);
        let totals = [
            &mut measures.double_hold,
            &mut measures.stale,
            &mut measures.orphan,
            &mut measures.both_running,
        ];
        for (total, _) in totals.into_iter().zip(state.flags).filter(|(_, is_on)| *is_on) {
            *total += elapsed;
        }
    }

    /// `displaced` is the owner that the event took the key from.
    fn review(&mut self, key: Key, now: Micros, event: &Event, displaced: Option<Atom>) {
        self.accrue(key, now);
        let state = &self.keys[key.index()];
        let spokesmen = if state.owners_differ { state.holders.len() } else { 1 };
        let is_stale = state.holders.iter().take(spokesmen).any(|&holder| !self.is_backed(holder, key));
        let flags = [
            state.holders.len() > 1,
            is_stale,
            self.blocks(self.abandoned(key).count()),
            state.running_holders > 1,
        ];
        let before = std::mem::replace(&mut self.keys[key.index()].flags, flags);
        if let Some(mut detail) = self.detail.take_if(|_| before != [false; 4] || flags != [false; 4]) {
            self.review_windows(&mut detail, key, before, now, event);
            self.review_lapses(&mut detail, key, now, event, displaced);
            self.detail = Some(detail);
        }
    }

    fn begin_hold(&mut self, thread: usize) {
        let (planned, owner) = (&self.plan.threads[thread], self.threads[thread].owner);
        // A job that locks again may do so under a new value, and then holds as that.
        self.end_hold(thread);
        let key = &mut self.keys[planned.key.index()];
        let first = key.holders.first().map(|&first| &self.threads[first as usize]);
        let is_alike = |first: &ThreadState| {
            first.hold.is_some_and(|hold| hold.0 == owner) && first.needed == self.threads[thread].needed
        };
        key.owners_differ = first.is_some_and(|first| key.owners_differ || !is_alike(first));
        self.threads[thread].hold = Some((owner, key.holders.len()));
        key.holders.push(thread as u32);
        key.running_holders += u32::from(!self.frozen[planned.process]);
        self.measures.max_holders = self.measures.max_holders.max(key.holders.len() as u64);
        self.engage(thread, owner, true);
    }

    fn end_hold(&mut self, thread: usize) {
        let Some((owner, place)) = self.threads[thread].hold.take() else { return };
        let planned = &self.plan.threads[thread];
        let key = &mut self.keys[planned.key.index()];
        key.holders.swap_remove(place);
        key.running_holders -= u32::from(!self.frozen[planned.process]);
        if let Some(hold) =
            key.holders.get(place).and_then(|&moved| self.threads[moved as usize].hold.as_mut())
        {
            hold.1 = place;
        }
        self.engage(thread, owner, false);
    }

    /// Ends the lock or unlock call that the thread is in, if any.
    fn end_call(&mut self, thread: usize, now: Micros) {
        let state = &mut self.threads[thread];
        let (since, was_releasing, owner) =
            (state.calling_since.take(), std::mem::take(&mut state.releasing), state.owner);
        self.waits.extend(since.map(|since| now - since));
        if since.is_some() || was_releasing {
            self.engage(thread, owner, false);
        }
    }

    /// Returns whether the key's state may have changed.
    #[inline]
    fn on_thread(&mut self, thread: usize, now: Micros, event: ThreadEvent) -> bool {
        match event {
            ThreadEvent::LockCalled { owner, rules } => {
                let (state, rules) = (&mut self.threads[thread], &self.plan.rules[usize::from(rules)]);
                (state.owner, state.calling_since) = (owner, Some(now));
                state.needed = rules.needed(self.plan.servers.voters() as u32);
                self.measures.lock_calls += 1;
                self.engage(thread, owner, true);
            }
            ThreadEvent::UnlockCalled { ends_hold } => {
                self.threads[thread].releasing = true;
                self.engage(thread, self.threads[thread].owner, true);
                if ends_hold {
                    self.end_hold(thread);
                }
            }
            ThreadEvent::Returned(done) => {
                match done {
                    Done::Acquired { .. } => self.begin_hold(thread),
                    Done::GaveUp | Done::Failed => self.measures.acquire_failures += 1,
                    Done::Checked { held } => self.measures.locks_lost += u64::from(held == Some(false)),
                    Done::Unlocked { was_ours } => {
                        self.measures.unlock_failures += u64::from(was_ours != Some(true))
                    }
                }
                self.end_call(thread, now);
            }
            ThreadEvent::JobEnded(how) => {
                self.measures.jobs_finished += u64::from(how == Ending::Finished);
                self.end_hold(thread);
                self.end_call(thread, now);
            }
            _ => {
                self.count(thread, now, event);
                return false;
            }
        }
        true
    }

    #[inline]
    fn count(&mut self, thread: usize, now: Micros, event: ThreadEvent) {
        match event {
            ThreadEvent::Renewal(Renewal::Renewed) => self.measures.renewals += 1,
            ThreadEvent::StillRenewing(owner) => {
                let home = self.plan.thread_of(owner, self.plan.threads[thread].key).unwrap_or(thread);
                self.threads[home].still_renewing = Some(owner);
            }
            ThreadEvent::Write { accepted: false, .. } => self.measures.rejected_writes += 1,
            ThreadEvent::Write { job, read, .. } => {
                let [latest, other] = &mut self.keys[self.plan.threads[thread].key.index()].writers;
                let thread = thread as u32;
                if (latest.thread, latest.job) != (thread, job) {
                    *other = *latest;
                }
                *latest = Writer { thread, job, version: latest.version + 1 };
                self.measures.writes += 1;
                if read.is_some_and(|read| read < other.version) {
                    self.measures.bad_writes += 1;
                    if let Some(detail) = &mut self.detail {
                        detail.bad_writes.push(BadWrite { at: now, thread, job, over: other.thread });
                    }
                }
            }
            _ => {}
        }
    }

    fn on_frozen(&mut self, process: usize, frozen: bool, now: Micros) {
        self.frozen[process] = frozen;
        for thread in self.plan.processes[process].threads.clone() {
            let key = self.plan.threads[thread].key;
            if self.threads[thread].hold.is_some() {
                self.accrue(key, now);
                let state = &mut self.keys[key.index()];
                state.running_holders =
                    if frozen { state.running_holders - 1 } else { state.running_holders + 1 };
                state.flags[3] = state.running_holders > 1;
            }
        }
    }

    fn all_keys(&self) -> impl Iterator<Item = Key> + use<> {
        (0..self.keys.len() as u32).map(Key)
    }

    fn on_run_ended(&mut self, now: Micros, event: Event) {
        let never_clears = |&(lock, thread): &(Stored, Option<usize>)| {
            let renewed = thread.and_then(|thread| self.threads[thread].still_renewing);
            lock.expires.is_none() || renewed.is_some_and(|owner| lock.owner == Atom::Word(owner))
        };
        self.measures.stuck =
            self.all_keys().any(|key| self.blocks(self.abandoned(key).filter(never_clears).count()));
        for key in self.all_keys() {
            self.accrue(key, now);
            if let Some(detail) = &mut self.detail {
                WindowKind::ALL.into_iter().for_each(|kind| detail.close(kind, key, now));
                self.keys[key.index()]
                    .holders
                    .iter()
                    .for_each(|&holder| _ = detail.set_lapsed(holder, false, now, event));
            }
        }
        self.waits.extend(self.threads.iter().filter_map(|state| Some(now - state.calling_since?)));
        if let Some(rank) = (self.waits.len() * 99).div_ceil(100).checked_sub(1) {
            tiny_sort::stable::sort(&mut self.waits);
            self.measures.lock_wait_p99 = self.waits[rank];
        }
        self.measures.end = now;
    }
}

impl Sink for Meter<'_> {
    fn event(&mut self, now: Micros, event: Event) {
        match event {
            Event::Thread(thread, happened) => {
                if self.on_thread(thread as usize, now, happened) {
                    self.review(self.plan.threads[thread as usize].key, now, &event, None);
                }
            }
            Event::Frozen { process, frozen } => self.on_frozen(process.into(), frozen, now),
            Event::Key { node, key, lock, by } => {
                let stored = &mut self.stored[key.index() * self.plan.servers.nodes + usize::from(node)];
                let displaced = std::mem::replace(stored, lock).map(|old| old.owner);
                // A renewal changes nothing that is measured.
                if displaced == lock.map(|new| new.owner) {
                    return;
                }
                if lock.is_none()
                    && (self.primary..self.primary + self.plan.servers.voters()).contains(&node.into())
                {
                    self.measures.expired_keys += u64::from(by == Changer::Expiry);
                    self.measures.evicted_keys += u64::from(by == Changer::Eviction);
                }
                self.review(key, now, &event, displaced);
            }
            Event::Promoted { node } => {
                self.primary = node.into();
                self.all_keys().for_each(|key| self.review(key, now, &event, None));
            }
            Event::RunEnded { unfinished, cut_short } => {
                (self.measures.unfinished, self.measures.cut_short) = (unfinished, cut_short);
                self.on_run_ended(now, event);
            }
            Event::Demoted { .. } | Event::FaultBegan { .. } | Event::FaultEnded { .. } => {}
        }
    }

    #[inline]
    fn exchange(&mut self, exchange: Exchange) {
        self.measures.commands += u64::from(exchange.counts);
    }
}
