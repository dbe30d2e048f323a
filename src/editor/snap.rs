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
        let mut points = points_of_events(run);
        points.extend(points_of_commands(run));
        keep_first_completions(&mut points, &run.plan);
        points.retain(|point| viewport.view.contains(point.time));
        points.sort_by_cached_key(|point| point.time);
        points.dedup();
        for kind in [Landmark::Unreplicated, Landmark::Expiry, Landmark::Renewal, Landmark::LockCall] {
            if points.iter().filter(|point| point.landmark == kind).count() > Self::MOST_IN_VIEW {
                points.retain(|point| point.landmark != kind);
            }
        }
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

fn points_of_events(run: &Run) -> Vec<SnapPoint> {
    let plan = &run.plan;
    let half_the_lag = (plan.servers.replication_lag.low + 1) / 2;
    let mut owners = vec![None; plan.lock_keys];
    let mut points = Vec::new();
    let mut add = |time, landmark| points.push(SnapPoint { time, landmark });
    for &(time, event) in run.trace.events.iter() {
        match event {
            Event::Job(thread, JobEvent::StepDone(action)) => {
                add(
                    time,
                    Landmark::After { anchor: Anchor::Step(action), process: plan.threads[thread].process },
                );
            }
            Event::Hold(_, HoldEvent::Renewal(_)) => add(time, Landmark::Renewal),
            Event::Hold(_, HoldEvent::LockCalled { .. }) => add(time, Landmark::LockCall),
            Event::Key { key, lock, by: by @ (ChangedBy::Hold(_) | ChangedBy::Expiry), .. } => {
                let owner = lock.map(|lock| lock.owner);
                let previous_owner = std::mem::replace(&mut owners[key.index()], owner);
                if owner.is_some() && owner != previous_owner {
                    add(time + half_the_lag, Landmark::Unreplicated);
                } else if by == ChangedBy::Expiry {
                    add(time, Landmark::Expiry);
                }
            }
            _ => {}
        }
    }
    points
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

/// A fault's `after` means the first time that a process completes something.
fn keep_first_completions(points: &mut Vec<SnapPoint>, plan: &Plan) {
    let mut completed = index_vec::index_vec![Vec::new(); plan.processes.len()];
    points.retain(|point| {
        let Landmark::After { anchor, process } = point.landmark else { return true };
        let is_first = !completed[process].contains(&anchor);
        if is_first {
            completed[process].push(anchor);
        }
        is_first
    });
}

pub(super) fn round(time: Micros, step: Micros) -> Micros {
    (time + step / 2).div_euclid(step) * step
}
