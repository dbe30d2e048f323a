//! When each fault begins and ends, and whom it hits.

use super::Sim;
use super::due::{Due, FaultDue, TopologyDue};
use super::turns::Rank;
use crate::plan::{Onset, PlannedFault};
use crate::redis::{Op, Request};
use crate::scenario::{Anchor, FaultKind, Micros, Sent, Share, Span};
use crate::sim::{node_party, process_party};
use crate::trace::{Ending, Event, FaultId, Party, Sink};

/// The faults that wait for a step or a command, each with the one target it will hit, if it has its own.
#[derive(Default)]
pub(super) struct Triggers(Vec<(u16, Option<Party>)>);

impl Triggers {
    #[inline]
    pub fn any(&self) -> bool {
        !self.0.is_empty()
    }
}

/// The ranged values of a fault. Each has a stream of its own.
#[derive(Clone, Copy)]
enum Drawn {
    At,
    For,
    By,
}

impl<'p, S: Sink> Sim<'p, S> {
    fn fault(&self, index: u16) -> &'p PlannedFault {
        &self.plan.faults[usize::from(index)]
    }

    /// Asking twice gives the same value.
    fn draw(&self, fault: &PlannedFault, what: Drawn, span: Span) -> Micros {
        if !span.is_range() {
            return span.low;
        }
        let target = self.wire.network.stream_name(fault.on.first().copied().unwrap_or(Party::Detector));
        target.and_text(fault.kind.word()).and(fault.twin.into()).and(what as u64).stream().draw(span)
    }

    fn schedule_fault(&mut self, time: Micros, due: FaultDue) {
        self.wire.queue.schedule(time, Rank::Fault, Due::Fault(due));
    }

    pub(super) fn schedule_faults(&mut self) {
        for (fault, index) in self.plan.faults.iter().zip(0..) {
            match fault.onset {
                Onset::At(at) => self.schedule_fault(self.draw(fault, Drawn::At, at), FaultDue::Begin(index)),
                Onset::After(..) => self.triggers.0.push((index, None)),
                Onset::AfterOwn(_) => self.triggers.0.extend(fault.on.iter().map(|&on| (index, Some(on)))),
            }
        }
    }

    /// Begins the faults that wait for this process to complete this. Returns whether there were any.
    pub(super) fn after(&mut self, process: usize, completed: Anchor) -> bool {
        let (party, faults) = (process_party(process), &self.plan.faults);
        let is_due = |&mut (index, own): &mut (u16, Option<Party>)| match &faults[usize::from(index)].onset {
            Onset::After(anchor, watched) => {
                *anchor == completed && (watched.is_empty() || watched.contains(&party))
            }
            Onset::AfterOwn(anchor) => *anchor == completed && own == Some(party),
            Onset::At(_) => false,
        };
        self.wire.charge(self.triggers.0.len());
        let due: Vec<_> = self.triggers.0.extract_if(.., is_due).collect();
        for &(index, own) in &due {
            self.begin_fault(index, own);
        }
        !due.is_empty()
    }

    pub(super) fn after_command(&mut self, process: usize, op: Op, script: bool, waited: bool) -> bool {
        let command = Request { op, ..Request::default() }.main_command();
        let completed = |sent: &&Sent| {
            sent.word() == command || (script && **sent == Sent::Eval) || (waited && **sent == Sent::Wait)
        };
        Sent::ALL
            .iter()
            .filter(completed)
            .fold(false, |any, &sent| self.after(process, Anchor::Command(sent)) | any)
    }

    pub(super) fn on_fault(&mut self, due: FaultDue) {
        match due {
            FaultDue::Begin(index) => self.begin_fault(index, None),
            FaultDue::End { fault, on } => self.end_fault(fault, on),
            FaultDue::Throttle { fault, process, freeze, until } => {
                if freeze {
                    self.freeze(process.into())
                } else {
                    self.thaw(process.into())
                }
                self.throttle(fault, process, freeze, until);
            }
        }
    }

    /// Schedules the next switch between running and frozen. Each period begins by running.
    fn throttle(&mut self, fault: u16, process: u16, is_frozen: bool, until: Micros) {
        let PlannedFault { period, share, .. } = *self.fault(fault);
        let running = (i128::from(period) * i128::from(share.0) / i128::from(Share::WHOLE)) as Micros;
        let next = self.wire.now + if is_frozen { period - running } else { running };
        if is_frozen || (next < until && running < period) {
            self.schedule_fault(
                next.min(until),
                FaultDue::Throttle { fault, process, freeze: !is_frozen, until },
            );
        }
    }

    fn begin_fault(&mut self, index: u16, only: Option<Party>) {
        let fault = self.fault(index);
        let lasts = fault.lasts.map(|lasts| self.draw(fault, Drawn::For, lasts));
        let by = self.draw(fault, Drawn::By, fault.by.size) * if fault.by.backwards { -1 } else { 1 };
        let primary = node_party(self.store.primary);
        match fault.kind {
            FaultKind::Failover => {
                // A primary that is already being replaced cannot fail over again.
                if self.store.begin_failover() {
                    self.wire
                        .record(Event::FaultBegan { fault: FaultId::from_raw(index), on: Some(primary) });
                    self.store.crash(self.store.primary, false, &mut self.wire);
                    let promote =
                        TopologyDue::Promote { to: fault.to.map(|to| to.raw()), fault: Some(index) };
                    let servers = &self.plan.servers;
                    let by_itself = servers.down_after + self.wire.elections.pick(servers.election(true));
                    let at = self.wire.now + lasts.unwrap_or(by_itself);
                    self.wire.queue.schedule(at, Rank::Fault, Due::Topology(promote));
                }
            }
            FaultKind::MigrateSlot => {
                self.announce(index, Some(primary), lasts);
                self.store.migrate(self.wire.now, lasts.unwrap_or(0));
            }
            FaultKind::Partition | FaultKind::Delay => {
                self.announce(index, None, lasts);
                let delay = (fault.kind == FaultKind::Delay).then_some(by);
                self.wire.network.disrupt(index, delay, self.wire.now);
                self.store.review(&mut self.wire);
                if delay.is_some() && self.plan.servers.is_replicated() {
                    self.wire.queue.schedule(
                        self.wire.now + by,
                        Rank::Fault,
                        Due::Topology(TopologyDue::Review),
                    );
                }
            }
            _ => {
                for &target in fault.on.iter().filter(|&&target| only.is_none_or(|only| only == target)) {
                    self.announce(index, Some(target), lasts);
                    self.hit(index, target, lasts, by);
                }
            }
        }
    }

    fn announce(&mut self, fault: u16, on: Option<Party>, lasts: Option<Micros>) {
        self.wire.record(Event::FaultBegan { fault: FaultId::from_raw(fault), on });
        if let Some(lasts) = lasts {
            self.schedule_fault(self.wire.now + lasts, FaultDue::End { fault, on });
        }
    }

    fn hit(&mut self, index: u16, target: Party, lasts: Option<Micros>, by: Micros) {
        let (fault, wire) = (self.fault(index), &mut self.wire);
        match (fault.kind, target.as_process().map(usize::from), target.as_node().map(usize::from)) {
            (FaultKind::Pause, Some(process), _) => self.freeze(process),
            (FaultKind::Stall, Some(process), _) => self.stall(process),
            (FaultKind::Throttle, Some(process), _) => {
                self.throttle(index, process as u16, false, self.wire.now + lasts.unwrap_or(0));
            }
            (FaultKind::Crash, Some(process), _) => self.crash(process, lasts.is_none()),
            (FaultKind::Interrupt, Some(process), _) => self.interrupt(process, Ending::Interrupted),
            (FaultKind::ClockJump, Some(process), _) => wire.outlooks[process].clock_offset += by,
            (FaultKind::Pause, _, Some(node)) => self.store.pause(node, wire),
            (FaultKind::Crash, _, Some(node)) => self.store.crash(node, fault.power_loss, wire),
            (FaultKind::ClockJump, _, Some(node)) => self.store.jump_clock(node, by, wire),
            (FaultKind::Evict, _, Some(node)) => self.store.evict(node, wire),
            (FaultKind::Command, _, Some(node)) => {
                self.store.deliver(node, &super::due::ServerDue::Operator(index), wire)
            }
            _ => self.store.set_detector_out(true, wire),
        }
    }

    fn end_fault(&mut self, index: u16, on: Option<Party>) {
        self.wire.record(Event::FaultEnded { fault: FaultId::from_raw(index), on });
        let (kind, wire) = (self.fault(index).kind, &mut self.wire);
        match (
            kind,
            on.and_then(Party::as_process).map(usize::from),
            on.and_then(Party::as_node).map(usize::from),
        ) {
            (FaultKind::Partition | FaultKind::Delay, ..) => {
                wire.heal(index);
                self.store.review(wire);
            }
            (FaultKind::Pause, Some(process), _) => self.thaw(process),
            (FaultKind::Stall, Some(process), _) => self.unstall(process),
            (FaultKind::Crash, Some(process), _) => self.restart(process),
            (FaultKind::Pause, _, Some(node)) => self.store.resume(node, wire),
            (FaultKind::Crash, _, Some(node)) => self.store.restart(node, wire),
            (FaultKind::Pause | FaultKind::Crash, ..) => self.store.set_detector_out(false, wire),
            _ => {}
        }
    }
}
