//! The times that a drag is drawn to: renewals, expiries, the ends of commands and steps, and round times.

use crate::analysis::Run;
use crate::draw::Viewport;
use crate::plan::Plan;
use crate::redis::Op;
use crate::scenario::{Action, Anchor, Micros, Sent};
use crate::text::{Lang, editing as words};
use crate::trace::{Asked, ChangedBy, Event, HoldEvent, JobEvent, ProcessId};

const REACH: f32 = 6.0;
/// Landmarks this close cannot be told apart, so the more telling one wins.
const SAME_PLACE: f32 = 1.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Landmark {
    /// A key has a new owner, and the replicas do not know yet.
    Unreplicated,
    /// The first time that a process completes something.
    After {
        anchor: Anchor,
        process: ProcessId,
    },
    Expiry,
    Renewal,
    LockCall,
}

impl Landmark {
    /// Lower is more telling. The middle of a two-command operation is where the classic bugs live.
    fn rank(self) -> u8 {
        match self {
            Landmark::Unreplicated => 0,
            Landmark::After {
                anchor: Anchor::Command(Sent::Setnx | Sent::Get) | Anchor::Step(Action::Check),
                ..
            } => 1,
            Landmark::After { anchor: Anchor::Step(Action::Lock | Action::Work), .. } => 2,
            Landmark::Expiry | Landmark::Renewal | Landmark::LockCall => 3,
            Landmark::After { .. } => 4,
        }
    }

    pub fn describe(self, plan: &Plan, lang: Lang) -> String {
        match self {
            Landmark::After { anchor, process } => lang.anchored(anchor, &plan.processes[process].name),
            Landmark::Unreplicated => lang.of(words::AT_UNREPLICATED).into(),
            Landmark::Expiry => lang.of(words::AT_EXPIRY).into(),
            Landmark::Renewal => lang.of(words::AT_RENEWAL).into(),
            Landmark::LockCall => lang.of(words::AT_LOCK_CALL).into(),
        }
    }
}

/// A landmark at its time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct SnapPoint {
    pub time: Micros,
    pub landmark: Landmark,
}

/// Those in view, in order of time.
pub(super) struct SnapPoints(Vec<SnapPoint>);

impl SnapPoints {
    /// Where a kind of landmark lies thicker than this, the times between them could not be reached.
    const MOST_IN_VIEW: usize = 40;

    pub fn new(run: &Run, viewport: &Viewport) -> Self {
        let mut completed = index_vec::index_vec![Vec::new(); run.plan.processes.len()];
        let mut points = Vec::new();
        let kinds = [Landmark::Unreplicated, Landmark::Expiry, Landmark::Renewal, Landmark::LockCall];
        let mut times_of_kinds = kinds.map(|kind| (kind, Vec::new()));
        for point in points_of_events(run).chain(points_of_commands(run)) {
            let is_in_view = viewport.view.contains(point.time);
            if let Landmark::After { anchor, process } = point.landmark {
                // A fault's `after` means the first time that a process completes something.
                if !completed[process].contains(&anchor) {
                    completed[process].push(anchor);
                    points.extend(is_in_view.then_some(point));
                }
            } else if let Some((_, times)) =
                times_of_kinds.iter_mut().find(|(kind, _)| *kind == point.landmark)
                && is_in_view
                && times.len() <= Self::MOST_IN_VIEW
                && times.last() != Some(&point.time)
            {
                times.push(point.time);
            }
        }
        for (landmark, times) in times_of_kinds.into_iter().filter(|(_, it)| it.len() <= Self::MOST_IN_VIEW) {
            points.extend(times.into_iter().map(|time| SnapPoint { time, landmark }));
        }
        points.sort_by_cached_key(|point| point.time);
        SnapPoints(points)
    }

    pub fn near(
        &self,
        time: Micros,
        viewport: &Viewport,
        is_wanted: impl Fn(Landmark) -> bool,
    ) -> Option<SnapPoint> {
        let reach = viewport.span_of(REACH);
        let first = self.0.partition_point(|point| point.time < time - reach);
        let end = self.0.partition_point(|point| point.time <= time + reach);
        let candidates = || self.0[first..end].iter().copied().filter(|point| is_wanted(point.landmark));
        let nearest = candidates().min_by_key(|point| (point.time - time).abs())?;
        candidates()
            .filter(|point| (point.time - nearest.time).abs() <= viewport.span_of(SAME_PLACE))
            .min_by_key(|point| point.landmark.rank())
    }
}

/// Those of one kind come in order of time.
fn points_of_events(run: &Run) -> impl Iterator<Item = SnapPoint> {
    let plan = &run.plan;
    let half_the_lag = (plan.servers.replication_lag.low + 1) / 2;
    let mut owners = vec![None; plan.lock_keys];
    run.trace.events.iter().filter_map(move |&(time, event)| {
        let landmark = match event {
            Event::Job(thread, JobEvent::StepDone(action, _)) => {
                Landmark::After { anchor: Anchor::Step(action), process: plan.threads[thread].process }
            }
            Event::Hold(_, HoldEvent::Renewal(_)) => Landmark::Renewal,
            Event::Hold(_, HoldEvent::LockCalled { .. }) => Landmark::LockCall,
            Event::Key { key, lock, by: by @ (ChangedBy::Hold(_) | ChangedBy::Expiry), .. } => {
                let owner = lock.map(|lock| lock.owner);
                let previous_owner = std::mem::replace(&mut owners[key.index()], owner);
                if owner.is_some() && owner != previous_owner {
                    return Some(SnapPoint { time: time + half_the_lag, landmark: Landmark::Unreplicated });
                }
                (by == ChangedBy::Expiry).then_some(Landmark::Expiry)?
            }
            _ => return None,
        };
        Some(SnapPoint { time, landmark })
    })
}

fn points_of_commands(run: &Run) -> impl Iterator<Item = SnapPoint> {
    run.trace.exchanges.iter().filter_map(|exchange| {
        let Asked::Request(request) = exchange.asked else { return None };
        if request.op == Op::Subscribe {
            return None;
        }
        let sent = *Sent::ALL.iter().find(|sent| sent.word() == request.main_command())?;
        let process = run.plan.holds[exchange.hold].process;
        let landmark = Landmark::After { anchor: Anchor::Command(sent), process };
        Some(SnapPoint { time: exchange.answered_at?, landmark })
    })
}

pub(super) fn round(time: Micros, step: Micros) -> Micros {
    (time + step / 2).div_euclid(step) * step
}
