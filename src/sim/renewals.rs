//! Connects holds to their watchdogs, and watchdogs to their timers.

use std::ops::Range;

use super::Sim;
use super::due::{Caller, Timer, TimerKind};
use super::wire::{Port, Wire, lanes};
use crate::client::{FanOut, Library, RenewTimer};
use crate::lock::{Beat, Holder, Io, Response, Voters, Watchdog};
use crate::plan::Plan;
use crate::scenario::OnLoss;
use crate::trace::{HoldEvent, LibraryId, Renewal, Sink};

pub(super) struct Watchdogs {
    lanes: usize,
    /// By thread and lane, each with the index of its rules. Empty if no rules have a watchdog.
    dogs: Vec<(Watchdog, LibraryId)>,
    /// By process and lane.
    beats: Vec<Beat>,
}

impl Watchdogs {
    pub fn new(plan: &Plan) -> Self {
        let lanes = if plan.libraries.iter().any(|library| library.watchdog) { lanes(plan) } else { 0 };
        let dogs = vec![(Watchdog::default(), LibraryId::new(0)); plan.threads.len() * lanes];
        Watchdogs { lanes, dogs, beats: vec![Beat::default(); plan.processes.len() * lanes] }
    }

    fn lanes(&self) -> Range<u8> {
        0..self.lanes as u8
    }

    fn dog(&mut self, home: usize, lane: u8) -> &mut (Watchdog, LibraryId) {
        &mut self.dogs[home * self.lanes + usize::from(lane)]
    }
}

fn port<'w, 'p, S: Sink>(
    wire: &'w mut Wire<'p, S>,
    thread: usize,
    lane: u8,
    alarm: TimerKind,
) -> Port<'w, 'p, S> {
    let process = wire.plan.threads[thread].process.index() as u16;
    wire.port(Caller { thread: thread as u32, process, watchdog: Some(lane) }, alarm)
}

impl<'p, S: Sink> Sim<'p, S> {
    /// The thread's current rules, its hold, and the thread that its watchdog is filed under.
    fn hold(&self, thread: usize) -> (&'p Library, Holder, usize) {
        let library = &self.plan.libraries[self.jobs[thread].library];
        let is_shared = matches!(library.timer, RenewTimer::PerKey | RenewTimer::Shared);
        let holder = Holder { thread: thread as u32, owner: self.lockers[thread].owner };
        (library, holder, if is_shared { self.plan.sibling(thread) } else { thread })
    }

    fn with_dog<T>(
        &mut self,
        home: usize,
        lane: u8,
        input: impl FnOnce(&mut Watchdog, &Library, &mut Port<S>) -> T,
    ) -> T {
        let (dog, library) = self.watchdogs.dog(home, lane);
        let (library, was_idle) = (&self.plan.libraries[*library], dog.holders().is_empty());
        let result = input(dog, library, &mut port(&mut self.wire, home, lane, TimerKind::RenewAlarm));
        if library.timer == RenewTimer::Shared && was_idle != dog.holders().is_empty() {
            self.with_beat(
                home,
                lane,
                |beat, io| if was_idle { beat.join(library, io) } else { beat.leave() },
            );
        }
        result
    }

    fn with_beat(&mut self, thread: usize, lane: u8, input: impl FnOnce(&mut Beat, &mut Port<S>)) {
        let process = self.plan.threads[thread].process.index();
        let beat = &mut self.watchdogs.beats[process * self.watchdogs.lanes + usize::from(lane)];
        input(
            beat,
            &mut port(
                &mut self.wire,
                self.plan.processes[process].threads.first.index(),
                lane,
                TimerKind::Beat,
            ),
        );
    }

    pub(super) fn start_watchdogs(&mut self, thread: usize) {
        let (library, holder, home) = self.hold(thread);
        if !library.watchdog {
            return;
        }
        let (granted, tried_at) = (self.lockers[thread].granted, self.lockers[thread].tried_at);
        let per_node = library.fan_out == FanOut::Sequence;
        for lane in
            self.watchdogs.lanes().filter(|lane| if per_node { granted & 1 << lane != 0 } else { *lane == 0 })
        {
            let (dog, dog_library) = self.watchdogs.dog(home, lane);
            // A watchdog that is at work keeps its kind of timer.
            let is_busy = dog.is_renewing() || !dog.holders().is_empty();
            if !is_busy || self.plan.libraries[*dog_library].timer == library.timer {
                *dog_library = self.jobs[thread].library;
            }
            self.with_dog(home, lane, |dog, library, io| {
                dog.watch(holder, if per_node { 1 << lane } else { io.voters() }, tried_at, library, io);
            });
        }
    }

    pub(super) fn release_watchdogs(&mut self, thread: usize, lanes: Voters) {
        let (_, holder, home) = self.hold(thread);
        for lane in self.watchdogs.lanes().filter(|lane| lanes & 1 << lane != 0) {
            self.with_dog(home, lane, |dog, library, io| dog.release(holder, library, io));
        }
    }

    /// The process died.
    pub(super) fn stop_watchdogs(&mut self, thread: usize) {
        for lane in self.watchdogs.lanes() {
            self.with_dog(thread, lane, |dog, _, io| dog.stop(io));
            self.with_beat(thread, lane, |beat, io| {
                *beat = Beat::default();
                io.set_alarm(None);
            });
        }
    }

    pub(super) fn renew(&mut self, home: usize, lane: u8, batched: bool) {
        let key = self.plan.hold(home).key;
        let outcome = self.with_dog(home, lane, |dog, library, io| dog.renew(key, batched, library, io));
        self.on_renewal(home, lane, outcome);
    }

    /// One thread for each key of this thread's process. Its threads share one key or have one each.
    fn siblings(&self, thread: usize) -> Range<usize> {
        let threads = self.plan.thread_range(self.plan.threads[thread].process.index());
        threads.start..self.plan.sibling(threads.end - 1) + 1
    }

    /// The watchdogs that a timer drives, and that have something to renew.
    fn driven_by(&self, timer: Timer) -> impl Iterator<Item = (usize, &Watchdog, &'p Library)> {
        let (thread, is_beat) = (timer.thread as usize, timer.kind == TimerKind::Beat);
        let homes = match timer.kind {
            TimerKind::Beat => self.siblings(thread),
            TimerKind::RenewAlarm => thread..thread + 1,
            _ => 0..0,
        };
        homes.filter_map(move |home| {
            let (dog, library) = &self.watchdogs.dogs[home * self.watchdogs.lanes + usize::from(timer.lane)];
            let library = &self.plan.libraries[*library];
            (!dog.holders().is_empty() && is_beat == (library.timer == RenewTimer::Shared))
                .then_some((home, dog, library))
        })
    }

    pub(super) fn on_beat(&mut self, thread: usize, lane: u8) {
        let timer = Timer { thread: thread as u32, lane, kind: TimerKind::Beat };
        let due: smallvec::SmallVec<[_; 4]> =
            self.driven_by(timer).map(|(home, _, library)| (home, library.renew_every)).collect();
        self.wire.charge(self.siblings(thread).len());
        let period = due.iter().map(|&(_, period)| period).min();
        self.with_beat(thread, lane, |beat, _| beat.fired(due.len() as u32, period));
        for (&(home, _), sent) in due.iter().zip(0..) {
            self.renew(home, lane, sent % Beat::BATCH != 0);
        }
    }

    pub(super) fn on_renewal_reply(&mut self, home: usize, lane: u8, response: &Response) {
        let outcome = self.with_dog(home, lane, |dog, library, io| dog.on_response(response, library, io));
        self.on_renewal(home, lane, outcome);
    }

    pub(super) fn on_renewal_timeout(&mut self, home: usize, lane: u8) {
        let outcome = self.with_dog(home, lane, |dog, library, io| dog.on_timeout(library, io));
        self.on_renewal(home, lane, outcome);
    }

    fn on_renewal(&mut self, home: usize, lane: u8, outcome: Option<(Holder, Renewal)>) {
        let Some((holder, renewal)) = outcome else { return };
        let thread = holder.thread as usize;
        self.wire.note(thread, HoldEvent::Renewal(renewal));
        let dog_library = &self.plan.libraries[self.watchdogs.dog(home, lane).1];
        if dog_library.timer == RenewTimer::Shared {
            self.with_beat(home, lane, |beat, io| beat.on_renewal_over(dog_library, io));
        }
        let (library, current, _) = self.hold(thread);
        if renewal == Renewal::Refused
            && library.on_loss == OnLoss::Abort
            && self.jobs[thread].depth > 0
            && current == holder
        {
            let backing = self
                .watchdogs
                .lanes()
                .filter(|&lane| self.watchdogs.dog(home, lane).0.holders().contains(&holder));
            if (backing.count() as u32) < library.needed(self.plan.servers.voters() as u32) {
                self.abort(thread);
            }
        }
    }

    pub(super) fn report_blocked_renewal(&mut self, timer: Timer) {
        let holders: Vec<Holder> = self.driven_by(timer).map(|(_, dog, _)| dog.holders()[0]).collect();
        for holder in holders {
            self.wire.note(holder.thread as usize, HoldEvent::RenewalBlocked);
        }
    }

    pub(super) fn report_live_watchdogs(&mut self) {
        for holder in self.watchdogs.dogs.iter().filter_map(|(dog, _)| dog.holders().first()) {
            self.wire.note(holder.thread as usize, HoldEvent::StillRenewing(holder.owner));
        }
    }
}
