//! The times that a drag is drawn to: renewals, expiries, the ends of commands and steps, and round times.

use crate::analysis::Run;
use crate::draw::Viewport;
use crate::plan::Plan;
use crate::redis::Op;
use crate::scenario::{Action, Anchor, Micros, Sent};
use crate::text::{Lang, editing as words};
use crate::trace::{Asked, ChangedBy, Event, HoldEvent, JobEvent, ProcessId};

const REACH: f32 = 6.0;
/// Points this close cannot be told apart, so the more telling one wins.
const SAME_PLACE: f32 = 1.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Landmark {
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

#[derive(Clone, Debug, Default)]
pub(super) struct Landmarks(Vec<(Micros, Landmark)>);

impl Landmarks {
    /// Where a kind of landmark lies thicker than this, the times between them could not be reached.
    const MOST_IN_VIEW: usize = 40;

    pub fn new(run: &Run, viewport: &Viewport) -> Self {
        let (plan, mut points) = (&run.plan, Vec::new());
        let mut completed = index_vec::index_vec![0_u32; plan.processes.len()];
        let mut anchor = |points: &mut Vec<_>, at, process: ProcessId, anchor| {
            let bit = match anchor {
                Anchor::Step(action) => 1 << action as u32,
                Anchor::Command(sent) => 1 << (8 + sent as u32),
            };
            if completed[process] & bit == 0 {
                completed[process] |= bit;
                points.push((at, Landmark::After { anchor, process }));
            }
        };
        let mut owners = vec![None; plan.lock_keys];
        for &(at, event) in &run.trace.events {
            match event {
                Event::Job(thread, JobEvent::StepDone(action)) => {
                    anchor(&mut points, at, plan.threads[thread].process, Anchor::Step(action))
                }
                Event::Hold(_, HoldEvent::Renewal(_)) => points.push((at, Landmark::Renewal)),
                Event::Hold(_, HoldEvent::LockCalled { .. }) => points.push((at, Landmark::LockCall)),
                Event::Key { key, lock, by: by @ (ChangedBy::Hold(_) | ChangedBy::Expiry), .. } => {
                    let owner = lock.map(|lock| lock.owner);
                    if std::mem::replace(&mut owners[key.index()], owner) != owner && owner.is_some() {
                        points
                            .push((at + (plan.servers.replication_lag.low + 1) / 2, Landmark::Unreplicated));
                    } else if by == ChangedBy::Expiry {
                        points.push((at, Landmark::Expiry));
                    }
                }
                _ => {}
            }
        }
        for exchange in &run.trace.exchanges {
            if let (Asked::Request(request), Some(at)) = (exchange.asked, exchange.answered_at)
                && let Some(&sent) = Sent::ALL
                    .iter()
                    .find(|sent| sent.word() == request.main_command() && request.op != Op::Subscribe)
            {
                anchor(&mut points, at, plan.holds[exchange.hold].process, Anchor::Command(sent));
            }
        }
        points.retain(|point| viewport.view.contains(point.0));
        points.sort_by_key(|point| point.0);
        points.dedup();
        for kind in [Landmark::Unreplicated, Landmark::Expiry, Landmark::Renewal, Landmark::LockCall] {
            if points.iter().filter(|point| point.1 == kind).count() > Self::MOST_IN_VIEW {
                points.retain(|point| point.1 != kind);
            }
        }
        Landmarks(points)
    }

    pub fn near(
        &self,
        time: Micros,
        viewport: &Viewport,
        wanted: impl Fn(Landmark) -> bool,
    ) -> Option<(Micros, Landmark)> {
        let reach = viewport.span_of(REACH);
        let within = self.0[self.0.partition_point(|point| point.0 < time - reach)..]
            .iter()
            .take_while(|point| point.0 <= time + reach);
        let within = within.copied().filter(|point| wanted(point.1));
        let nearest = within.clone().min_by_key(|point| (point.0 - time).abs())?.0;
        within
            .filter(|point| (point.0 - nearest).abs() <= viewport.span_of(SAME_PLACE))
            .min_by_key(|point| point.1.rank())
    }
}

pub(super) fn round(time: Micros, step: Micros) -> Micros {
    (time + step / 2).div_euclid(step) * step
}
