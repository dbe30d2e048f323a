//! One thread's dealings with one key: whose call is under way, under which owner, and how deep it has re-entered.
//! The library's protocol does the rest.

use super::context::{Context, Cue, Shared};
use super::io::{Clock, Deadline, Io};
use super::protocol::{AnyProtocol, NOT_THIS_THREADS, Protocol};
use super::renewal::{Holder, Watchdog};
use super::transport::{Call, Purpose};
use super::{Backend, Caller, Host, Library, Timer, Voter, Voters};
use crate::random::StreamName;
use crate::redis::{Key, Layout, Op, Word};
use crate::scenario::{Action, LockMode, Micros, Owner, TokenSource};
use crate::server::Response;
use crate::trace::{CallResult, Event, HoldEvent, HoldId, LibraryId};

/// What a hold is, for all of a run.
#[derive(Clone, Copy, Debug)]
pub struct HoldSetup {
    pub id: HoldId,
    pub key: Key,
    /// The key of the fencing counter, if the database asks for tokens.
    pub counter: Option<Key>,
    /// The first hold of the process on the same key.
    pub sibling: HoldId,
    /// The stems of the owners that stand for its thread and for its process.
    pub thread_stem: u32,
    pub process_stem: u32,
    /// Those that stand for every client, and for the thread that an `unlock-elsewhere` runs on.
    pub constant_stem: u32,
    pub other_thread_stem: u32,
    /// What the names of its thread's random streams begin with.
    pub stream_name: StreamName,
}

/// What a protocol can see and change of its hold.
#[derive(Clone, Debug)]
pub(super) struct HoldState<'p> {
    pub id: HoldId,
    pub key: Key,
    pub counter: Option<Key>,
    pub sibling: HoldId,
    /// That of the outermost lock call. A `[[change]]` leaves a hold alone.
    pub library: &'p Library,
    /// The value that the latest lock call wrote.
    pub owner: Word,
    /// How many locks the job has taken and not yet called unlock on.
    pub depth: u32,
    /// When a server last refused the lock call that is under way.
    pub refused_at: Option<Micros>,
    pub token: i64,
    /// When `hold_at_least` is over, and how much was left of it when the unlock under way was called.
    least_hold: Option<Deadline>,
    pub keeps_for: Option<Micros>,
    /// Its own owner, while another thread unlocks under another.
    set_aside: Option<Word>,
    pub purpose: Purpose,
    pub call: Call,
    pub alarm: Timer,
    pub watchdog: Option<Box<Watchdog<'p>>>,
}

impl<'p> HoldState<'p> {
    /// Undoes what an unlock had changed for its own length.
    fn end_unlock(&mut self) {
        self.keeps_for = None;
        self.owner = self.set_aside.take().unwrap_or(self.owner);
    }

    pub fn watchdog_or_new(&mut self) -> &mut Watchdog<'p> {
        self.watchdog.get_or_insert_with(|| Box::new(Watchdog::new(self.id, self.key, self.library)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(super) enum Phase {
    Idle,
    /// The job has made the call, and a stall may keep it from the library.
    Called(Action),
    Locking,
    /// Asking the sequencer for a token.
    Sequencing,
    /// Unlocking, because no token came.
    GivingBack,
    Checking,
    Unlocking,
}

#[derive(Clone, Debug)]
pub(super) struct Hold<'p> {
    pub state: HoldState<'p>,
    pub phase: Phase,
    pub protocol: AnyProtocol,
    setup: HoldSetup,
    library_id: LibraryId,
    /// Each acquisition's owner is new, also after a restart.
    acquisitions: u32,
    /// Whether the settings now in force have a nested call on a read-write lock write.
    nests_a_write: bool,
    /// How many of the locks that it has on one are read locks. Those are the outer ones.
    reads: u32,
}

impl<'p> Hold<'p> {
    pub fn new(setup: HoldSetup, library_id: LibraryId, library: &'p Library) -> Self {
        let HoldSetup { id, key, counter, sibling, .. } = setup;
        let state = HoldState {
            id,
            key,
            counter,
            sibling,
            library,
            owner: Word::default(),
            depth: 0,
            refused_at: None,
            token: 0,
            least_hold: None,
            keeps_for: None,
            set_aside: None,
            purpose: Purpose::Locking,
            call: Call::new(Caller::Thread(id), id),
            alarm: Timer::default(),
            watchdog: None,
        };
        Hold {
            state,
            phase: Phase::Idle,
            protocol: AnyProtocol::new(library),
            setup,
            library_id,
            acquisitions: 0,
            nests_a_write: false,
            reads: 0,
        }
    }

    pub fn start(&mut self, shared: &mut Shared<'p>, io: Io<impl Host>) {
        self.protocol.start(&mut Context { hold: &mut self.state, shared, io });
    }

    /// Returns whether the call under way was waiting for this reply.
    pub fn accept(&mut self, response: &Response) -> bool {
        self.protocol.accept(response)
    }

    /// Whom its protocol's own timer renews for.
    pub fn self_renewed(&self) -> Option<Holder> {
        self.protocol.renews_itself().then_some(Holder { hold: self.state.id, owner: self.state.owner })
    }

    /// The process has died.
    pub fn reset(&mut self) {
        self.state.end_unlock();
        let fresh = Hold::new(self.setup, self.library_id, self.state.library);
        let state = HoldState { owner: self.state.owner, ..fresh.state };
        *self = Hold { state, acquisitions: self.acquisitions, ..fresh };
    }

    /// Takes up these settings, unless the job holds the lock already.
    #[inline]
    pub fn adopt(&mut self, library_id: LibraryId, library: &'p Library) {
        self.nests_a_write = library.mode != LockMode::Read;
        if self.state.depth == 0 && library_id != self.library_id {
            self.library_id = library_id;
            self.state.library = library;
            self.protocol = AnyProtocol::new(library);
        }
    }

    fn reenters_locally(&self) -> bool {
        self.state.depth > 0 && self.protocol.counts_reentries()
    }

    fn new_owner(&self, restarts: u32) -> Word {
        let (setup, library) = (&self.setup, self.state.library);
        let lets_owner_in = library.layout() != Layout::String || library.backend() != Backend::Redis;
        match library.owner {
            Owner::Process => Word { stem: setup.process_stem, serial: restarts },
            Owner::Thread => Word { stem: setup.thread_stem, serial: restarts },
            Owner::Acquisition => Word { stem: setup.thread_stem, serial: self.acquisitions },
            Owner::Constant if lets_owner_in => Word { stem: setup.constant_stem, serial: Word::CONSTANT },
            Owner::Constant => Word { stem: setup.thread_stem, serial: Word::CONSTANT + self.acquisitions },
        }
    }

    /// The job makes a call. A restarted process has a new identity, and owns nothing that the old one left.
    pub fn announce(&mut self, action: Action, restarts: u32, host: &mut impl Host) {
        self.phase = Phase::Called(action);
        // An unlock or check with no lock before it still needs a value to compare.
        if (action == Action::Lock && !self.reenters_locally()) || self.acquisitions == 0 {
            self.acquisitions += 1;
            self.state.owner = self.new_owner(restarts);
        }
        if matches!(self.state.library.layout(), Layout::ReadWrite(_)) {
            self.choose_side(action);
        }
        if action == Action::Lock {
            self.state.refused_at = None;
            self.record(HoldEvent::LockCalled { owner: self.state.owner, library: self.library_id }, host);
        } else if action.is_unlock() {
            self.state.depth = self.state.depth.saturating_sub(1);
            self.record(HoldEvent::UnlockCalled { ends_hold: self.state.depth == 0 }, host);
        }
    }

    /// Gives a call on a read-write lock the owner of the side that it is on.
    fn choose_side(&mut self, action: Action) {
        let (depth, begins_writing) = (self.state.depth, self.state.library.mode == LockMode::Write);
        let writes = match action {
            _ if depth == 0 => begins_writing,
            Action::Lock => depth > self.reads || self.nests_a_write,
            _ => depth > self.reads,
        };
        if action == Action::Lock {
            self.reads = if writes { self.reads.min(depth) } else { depth + 1 };
        }
        self.state.owner = self.state.owner.on_side(writes);
    }

    /// The call reaches the library.
    pub fn begin(&mut self, shared: &mut Shared<'p>, io: Io<impl Host>) -> Option<CallResult> {
        let Phase::Called(action) = self.phase else { return None };
        (self.phase, self.state.purpose) = match action {
            Action::Lock => (Phase::Locking, Purpose::Locking),
            _ if action.is_check() => (Phase::Checking, Purpose::Holding),
            _ => (Phase::Unlocking, Purpose::Unlocking),
        };
        let cx = &mut Context { hold: &mut self.state, shared, io };
        let library = cx.library();
        let result = match action {
            Action::Lock if library.throws() => Some(CallResult::Failed),
            Action::Lock => {
                begin_least_hold(cx);
                self.protocol.lock(cx)
            }
            Action::Check => self.protocol.check(cx),
            Action::CheckExists => {
                self.protocol.check_exists(cx);
                None
            }
            Action::UnlockElsewhere if library.is_bound_to_thread() => NOT_THIS_THREADS,
            _ => {
                if action == Action::UnlockElsewhere && library.minds_thread() {
                    let other = Word { stem: self.setup.other_thread_stem, serial: 0 };
                    cx.hold.set_aside = Some(std::mem::replace(&mut cx.hold.owner, other));
                }
                let least_hold = cx.hold.least_hold.filter(|_| cx.hold.depth == 0);
                cx.hold.keeps_for = least_hold.map(|end| cx.io.time_left(end)).filter(|&left| left > 0);
                self.protocol.unlock(cx)
            }
        };
        let result = advance(&mut self.phase, &mut self.protocol, result?, cx)?;
        Some(finish(&mut self.phase, result, cx))
    }

    #[cfg_attr(for_speed, inline(always))]
    pub fn resume(&mut self, cue: Cue, shared: &mut Shared<'p>, io: Io<impl Host>) -> Option<CallResult> {
        let cx = &mut Context { hold: &mut self.state, shared, io };
        let result = match self.phase {
            Phase::Locking => self.protocol.resume_lock(cue, cx),
            Phase::Unlocking | Phase::GivingBack => self.protocol.resume_unlock(cue, cx),
            Phase::Checking => self.protocol.resume_check(cue, cx),
            Phase::Sequencing if cue == Cue::Answered && cx.tally().yes.is_empty() => {
                self.phase = Phase::GivingBack;
                self.protocol.unlock(cx)
            }
            Phase::Sequencing if cue == Cue::Answered => {
                Some(CallResult::Acquired { token: cx.tally().token })
            }
            Phase::Idle | Phase::Called(_) | Phase::Sequencing => None,
        };
        let result = advance(&mut self.phase, &mut self.protocol, result?, cx)?;
        Some(finish(&mut self.phase, result, cx))
    }

    /// Whether the watchdogs still stand behind the job's hold.
    pub fn is_watched(&mut self, shared: &mut Shared<'p>, io: Io<impl Host>) -> bool {
        self.protocol.is_watched(&Context { hold: &mut self.state, shared, io })
    }

    /// The job has learnt that its lock is gone. It stops its watchdog, with nothing to unlock.
    pub fn forget(&mut self, shared: &mut Shared<'p>, io: Io<impl Host>) {
        let cx = &mut Context { hold: &mut self.state, shared, io };
        for _ in 0..cx.hold.depth {
            self.protocol.unwatch(cx);
        }
    }

    /// Drops the call under way. A lock call counts as failed.
    pub fn interrupt(&mut self, shared: &mut Shared<'p>, io: Io<impl Host>) {
        if matches!(
            self.phase,
            Phase::Called(Action::Lock) | Phase::Locking | Phase::Sequencing | Phase::GivingBack
        ) {
            self.record(HoldEvent::Returned(CallResult::Failed), io.host);
        }
        let HoldState { depth, token, .. } = self.state;
        self.abandon(shared, io);
        self.state.depth = depth;
        self.state.token = token;
    }

    /// The job ends. Whatever call is under way is dropped, and nothing is released.
    pub fn abandon(&mut self, shared: &mut Shared<'p>, io: Io<impl Host>) {
        let cx = &mut Context { hold: &mut self.state, shared, io };
        match std::mem::replace(&mut self.phase, Phase::Idle) {
            Phase::Idle | Phase::Checking => {}
            Phase::Called(action) if action != Action::Unlock => {}
            Phase::Called(_) | Phase::Sequencing => self.protocol.unwatch(cx),
            Phase::Locking | Phase::GivingBack | Phase::Unlocking => self.protocol.abandon(cx),
        }
        cx.hold.end_unlock();
        cx.hold.call.cancel();
        cx.hold.alarm.cancel();
        cx.hold.depth = 0;
        cx.hold.token = 0;
    }

    fn record(&self, event: HoldEvent, host: &mut impl Host) {
        host.record(Event::Hold(self.state.id, event));
    }
}

/// A re-entry leaves the outer lock's alone.
#[inline]
fn begin_least_hold(cx: &mut Context<impl Host>) {
    if cx.hold.depth == 0 {
        let least = cx.library().hold_at_least;
        cx.hold.least_hold = (least > 0).then(|| cx.io.deadline(Clock::Wall, least));
    }
}

/// The protocol has returned. A token from the sequencer is the job's own business, and comes after that.
#[inline]
fn advance(
    phase: &mut Phase,
    protocol: &mut AnyProtocol,
    result: CallResult,
    cx: &mut Context<impl Host>,
) -> Option<CallResult> {
    let needs_token = cx.hold.counter.is_some() && cx.library().token == TokenSource::Sequencer;
    match (*phase, result) {
        (Phase::Locking, CallResult::Acquired { .. }) if needs_token => {
            if cx.hold.depth > 0 && protocol.counts_reentries() {
                return Some(CallResult::Acquired { token: cx.hold.token });
            }
            *phase = Phase::Sequencing;
            cx.ask(Op::Incr, Voters::only(Voter::SEQUENCER));
            None
        }
        (Phase::GivingBack, _) => Some(CallResult::Failed),
        _ => Some(result),
    }
}

#[inline]
fn finish(phase: &mut Phase, result: CallResult, cx: &mut Context<impl Host>) -> CallResult {
    *phase = Phase::Idle;
    match result {
        CallResult::Acquired { token } => {
            // A call that may have waited counts from its grant.
            if cx.library().wait != Some(0) {
                begin_least_hold(cx);
            }
            cx.hold.depth += 1;
            cx.hold.token = token;
        }
        CallResult::Unlocked { was_ours } => {
            if cx.hold.keeps_for.is_some() && was_ours == Some(true) {
                cx.io.host.record(Event::Hold(cx.hold.id, HoldEvent::Kept(cx.hold.owner)));
            }
            cx.hold.end_unlock();
        }
        CallResult::GaveUp | CallResult::Failed if cx.hold.depth == 0 => cx.hold.least_hold = None,
        CallResult::GaveUp | CallResult::Failed | CallResult::Checked { .. } => {}
    }
    cx.io.host.record(Event::Hold(cx.hold.id, HoldEvent::Returned(result)));
    result
}
