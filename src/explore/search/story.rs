//! The order in which a run's telling events came. Runs with the same story do the same harm.

use smallvec::SmallVec;

use crate::plan::Plan;
use crate::redis::{Atom, Key};
use crate::scenario::{Limit, Micros};
use crate::trace::{
    CallResult, Ending, Event, FaultId, HoldEvent, HoldId, JobEvent, NodeId, Renewal, Seat, Sink,
};

/// A waiter that tries for minutes tells no more with each try. So between the edges of the faults that are
/// searched, a beat is noted this often at most, among the last few.
const REPEATS: usize = 3;
const RECENT: usize = 48;

/// One telling event, without its time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Beat {
    Asked(HoldId),
    FaultBegan(FaultId),
    FaultEnded(FaultId),
    Acquired(HoldId),
    Refused(HoldId),
    Checked(HoldId, Option<bool>),
    Releasing(HoldId),
    NotRenewed(HoldId, Renewal),
    Read(HoldId),
    Wrote(HoldId, bool),
    Called(HoldId),
    WaitsForRow(HoldId),
    Staged(HoldId),
    TransactionEnded(HoldId, bool),
    ToldToStop(HoldId),
    /// Other than at the end of its steps.
    Stopped(HoldId, Ending),
    /// With the stem of the owner.
    Stored(Key, NodeId, u32),
    Cleared(Key, NodeId),
    Seated(Key, NodeId, Seat),
    Unseated(Key, NodeId, Seat),
    Promoted(NodeId),
    Demoted(NodeId),
}

impl Beat {
    fn is_of_job(self) -> bool {
        use Beat::{Acquired, Called, Promoted, Read, Releasing, Staged, Stopped, TransactionEnded, Wrote};
        matches!(self, Acquired(_) | Releasing(_) | Stopped(..) | Promoted(_))
            || matches!(self, Read(_) | Wrote(..) | Called(_) | Staged(_) | TransactionEnded(..))
    }

    /// Whether it only marks one of the times that the search chooses.
    fn is_mark(self) -> bool {
        matches!(self, Beat::Asked(_) | Beat::FaultBegan(_) | Beat::FaultEnded(_))
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Story {
    beats: Vec<Beat>,
    times: Vec<Micros>,
}

impl Story {
    pub fn is_same(&self, other: &Story) -> bool {
        self.beats == other.beats
    }

    /// Whether the same happened, wherever among it the clients arrived and the faults fell.
    pub fn has_same_plot(&self, other: &Story) -> bool {
        self.is_same_in(other, |beat| !beat.is_mark())
    }

    /// Whether the jobs held, read and wrote in the same order, on the same primary.
    pub fn has_same_job(&self, other: &Story) -> bool {
        self.is_same_in(other, Beat::is_of_job)
    }

    fn is_same_in(&self, other: &Story, counts: fn(Beat) -> bool) -> bool {
        let counts = |beat: &&Beat| counts(**beat);
        self.beats.iter().filter(counts).eq(other.beats.iter().filter(counts))
    }

    /// Whether any job got as far as holding, reading or writing.
    pub fn has_holder(&self) -> bool {
        self.beats.iter().any(|beat| beat.is_of_job())
    }

    /// When some node was left without a key.
    pub fn openings(&self) -> impl Iterator<Item = Micros> {
        let beats = self.beats.iter().zip(&self.times);
        beats.filter(|(beat, _)| matches!(beat, Beat::Cleared(..) | Beat::Unseated(..))).map(|(_, &at)| at)
    }

    /// When the last lock call returned.
    pub fn last_answer(&self) -> Option<Micros> {
        let last =
            self.beats.iter().rposition(|beat| matches!(beat, Beat::Acquired(_) | Beat::Refused(_)))?;
        Some(self.times[last])
    }

    /// How much later than here the other story is, at the first beat in which the two differ.
    pub fn gap_to(&self, other: &Story) -> Option<Micros> {
        let parting = self.beats.iter().zip(&other.beats).position(|(ours, theirs)| ours != theirs)?;
        Some(other.times[parting] - self.times[parting])
    }

    /// In order.
    pub fn times(&self) -> &[Micros] {
        &self.times
    }

    pub fn end(&self) -> Micros {
        self.times.last().copied().unwrap_or(0)
    }
}

/// Writes down the story of one key, or of all if jobs name several.
pub(super) struct Narrator<'p> {
    plan: &'p Plan,
    key: Key,
    /// The faults before this one are the file's own, and stay where they are.
    first_searched: FaultId,
    /// By key, then node.
    owners: SmallVec<Option<Atom>, { Limit::Nodes.most() as usize }>,
    /// How many beats came before the latest edge of a fault.
    edge: usize,
    story: Story,
}

impl<'p> Narrator<'p> {
    pub fn new(plan: &'p Plan, key: Key, first_searched: FaultId) -> Self {
        let story = Story { beats: Vec::with_capacity(RECENT), times: Vec::with_capacity(RECENT) };
        let keys = if plan.names_keys() { plan.lock_keys } else { 1 };
        Narrator {
            plan,
            key,
            first_searched,
            owners: std::iter::repeat_n(None, keys * plan.servers.nodes).collect(),
            edge: 0,
            story,
        }
    }

    fn follows(&self, key: Key) -> bool {
        key == self.key || self.plan.names_keys()
    }

    pub fn into_story(self) -> Story {
        self.story
    }

    fn beat_of(&mut self, event: Event) -> Option<Beat> {
        match event {
            Event::Hold(hold, event) if self.follows(self.plan.holds[hold].key) => beat_of_hold(hold, event),
            Event::Job(thread, event) if self.follows(self.plan.key_of(thread)) => {
                beat_of_job(self.plan.first_hold(thread), event)
            }
            Event::Key { node, key, lock, .. } if self.follows(key) => {
                let owner = lock.map(|lock| lock.owner);
                let row = if self.plan.names_keys() { key.index() } else { 0 };
                let place = row * self.plan.servers.nodes + node.index();
                let is_renewal = std::mem::replace(&mut self.owners[place], owner) == owner;
                (!is_renewal).then_some(match owner {
                    Some(Atom::Word(owner)) => Beat::Stored(key, node, owner.stem),
                    Some(_) => Beat::Stored(key, node, u32::MAX),
                    None => Beat::Cleared(key, node),
                })
            }
            Event::Seat { node, key, seat, is_taken, .. }
                if self.plan.servers.goes_by_seats && self.follows(key) =>
            {
                Some(if is_taken { Beat::Seated(key, node, seat) } else { Beat::Unseated(key, node, seat) })
            }
            Event::Promoted { node } => Some(Beat::Promoted(node)),
            Event::Demoted { node } => Some(Beat::Demoted(node)),
            Event::FaultBegan { fault, .. } if fault >= self.first_searched => Some(Beat::FaultBegan(fault)),
            Event::FaultEnded { fault, .. } if fault >= self.first_searched => Some(Beat::FaultEnded(fault)),
            Event::Hold(..)
            | Event::Job(..)
            | Event::Key { .. }
            | Event::Seat { .. }
            | Event::Frozen { .. }
            | Event::FaultBegan { .. }
            | Event::FaultEnded { .. }
            | Event::RunEnded { .. } => None,
        }
    }
}

impl Sink for Narrator<'_> {
    fn event(&mut self, at: Micros, event: Event) {
        let Some(beat) = self.beat_of(event) else { return };
        let Story { beats, times } = &mut self.story;
        if matches!(beat, Beat::FaultBegan(_) | Beat::FaultEnded(_)) {
            self.edge = beats.len();
        }
        let recent = &beats[self.edge.max(beats.len().saturating_sub(RECENT))..];
        if recent.iter().filter(|&&earlier| earlier == beat).count() < REPEATS {
            beats.push(beat);
            times.push(at);
        }
    }
}

fn beat_of_hold(hold: HoldId, event: HoldEvent) -> Option<Beat> {
    match event {
        HoldEvent::LockCalled { .. } => Some(Beat::Asked(hold)),
        HoldEvent::UnlockCalled { .. } => Some(Beat::Releasing(hold)),
        HoldEvent::Returned(CallResult::Acquired { .. }) => Some(Beat::Acquired(hold)),
        HoldEvent::Returned(CallResult::GaveUp | CallResult::Failed) => Some(Beat::Refused(hold)),
        HoldEvent::Returned(CallResult::Checked { held }) => Some(Beat::Checked(hold, held)),
        HoldEvent::Returned(CallResult::Unlocked { .. })
        | HoldEvent::Renewal(Renewal::Renewed)
        | HoldEvent::Kept(_)
        | HoldEvent::RenewalBlocked
        | HoldEvent::StillRenewing(_)
        | HoldEvent::NeverWoken
        | HoldEvent::StillRefused(_) => None,
        HoldEvent::Renewal(renewal) => Some(Beat::NotRenewed(hold, renewal)),
    }
}

fn beat_of_job(hold: HoldId, event: JobEvent) -> Option<Beat> {
    match event {
        JobEvent::Read { .. } => Some(Beat::Read(hold)),
        JobEvent::Write { accepted, .. } => Some(Beat::Wrote(hold, accepted)),
        JobEvent::Called { .. } => Some(Beat::Called(hold)),
        JobEvent::WaitsForRow(_) => Some(Beat::WaitsForRow(hold)),
        JobEvent::Staged => Some(Beat::Staged(hold)),
        JobEvent::TransactionEnded { committed } => Some(Beat::TransactionEnded(hold, committed)),
        JobEvent::ToldToStop => Some(Beat::ToldToStop(hold)),
        JobEvent::Ended(Ending::Finished | Ending::LockFailed)
        | JobEvent::Began
        | JobEvent::StepDone(..)
        | JobEvent::TransactionLost
        | JobEvent::ReadFailed => None,
        JobEvent::Ended(ending) => Some(Beat::Stopped(hold, ending)),
    }
}
