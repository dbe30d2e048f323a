//! Injects the plan's faults: signals for pauses and crashes, and the proxy for the network.

use leaseline::plan::{Onset, Plan, PlannedFault};
use leaseline::scenario::{Anchor, FaultKind, Micros};
use leaseline::trace::{Ending, Event, FaultId, NodeId, Party, ProcessId};
use rustix::process::Signal;

use super::Stage;
use super::deployment::Phase;
use crate::Result;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    due: Micros,
    phase: Phase,
    fault: FaultId,
}

#[derive(Default)]
pub struct Agenda {
    /// The earliest is last.
    timed: Vec<Entry>,
    /// The faults that wait for a step or a command.
    waiting: Vec<FaultId>,
}

impl Agenda {
    pub fn new(plan: &Plan) -> Self {
        let mut agenda = Agenda::default();
        for (id, fault) in plan.faults.iter_enumerated() {
            match fault.onset {
                Onset::At(at) => agenda.add(at.low, Phase::Beginning, id),
                _ => agenda.waiting.push(id),
            }
        }
        agenda
    }

    fn add(&mut self, due: Micros, phase: Phase, fault: FaultId) {
        self.timed.push(Entry { due, phase, fault });
        self.timed.sort_unstable_by(|a, b| b.cmp(a));
    }

    pub fn next_due(&self) -> Option<Micros> {
        self.timed.last().map(|next| next.due)
    }
}

impl Stage {
    pub fn inject_due_faults(&self) -> Result<()> {
        loop {
            let next = self.agenda.lock().unwrap().timed.pop_if(|next| next.due <= self.log().now());
            let Some(Entry { due, phase, fault }) = next else { return Ok(()) };
            self.inject(fault, phase, due)?;
        }
    }

    /// Begins the faults that wait for this process to complete this.
    pub fn after(&self, process: ProcessId, completed: Anchor) {
        let is_due = |id: &mut FaultId| {
            let fault = &self.plan().faults[*id];
            let (anchor, watched) = match &fault.onset {
                Onset::After(anchor, watched) => (anchor, watched),
                Onset::AfterOwn(anchor) => (anchor, &fault.on),
                Onset::At(_) => return false,
            };
            *anchor == completed && (watched.is_empty() || watched.contains(&Party::Process(process)))
        };
        let due: Vec<_> = self.agenda.lock().unwrap().waiting.extract_if(.., is_due).collect();
        due.into_iter()
            .for_each(|fault| self.attempt(self.inject(fault, Phase::Beginning, self.log().now())));
    }

    fn inject(&self, id: FaultId, phase: Phase, due: Micros) -> Result<()> {
        let fault = &self.plan().faults[id];
        let begins = phase == Phase::Beginning;
        if let Some(lasts) = fault.lasts.filter(|_| begins) {
            let mut agenda = self.agenda.lock().unwrap();
            agenda.add(due + lasts.low, Phase::End, id);
            if fault.kind == FaultKind::MigrateSlot {
                agenda.add(due + lasts.low / 2, Phase::Halfway, id);
            }
        }
        match fault.kind {
            FaultKind::Partition | FaultKind::Delay => {
                let mut disruptions = self.network.disruptions.lock().unwrap();
                if begins { disruptions.push(id) } else { disruptions.retain(|&other| other != id) }
            }
            // The servers choose a successor by themselves.
            FaultKind::Failover if begins => self.deployment.kill(NodeId::FIRST)?,
            FaultKind::Failover => {}
            FaultKind::MigrateSlot => self.deployment.operate(fault, NodeId::FIRST, phase)?,
            _ => fault.on.iter().try_for_each(|&party| match party {
                Party::Process(process) => {
                    self.network.disruptions.lock().unwrap().extend(fault.power_loss.then_some(id));
                    self.hit_client(fault, process, begins)
                }
                Party::Node(node) => self.hit_node(fault, node, phase),
                Party::Detector | Party::Database => Err("only clients and nodes can be hit".into()),
            })?,
        }
        self.log().was_due(due);
        Ok(())
    }

    fn hit_client(&self, fault: &PlannedFault, process: ProcessId, begins: bool) -> Result<()> {
        let (client, log) = (&self.clients[process.index()], self.log());
        if fault.kind == FaultKind::ClockJump {
            return client.driver.clock.jump(fault.by);
        }
        client.change(|state| {
            if fault.kind != FaultKind::Pause {
                let is_crash = fault.kind == FaultKind::Crash;
                state.stopped = Some(if is_crash { Ending::Crashed } else { Ending::Interrupted });
                return if is_crash { client.driver.process.signal(Signal::KILL) } else { Ok(()) };
            }
            if state.frozen_since.is_some() == begins {
                return Err("the harness cannot play pauses that overlap".into());
            }
            let since = std::mem::replace(&mut state.frozen_since, begins.then(|| log.now()));
            state.frozen_for += since.map_or(0, |since| log.now() - since);
            log.record(Event::Frozen { process, frozen: begins });
            client.driver.process.set_paused(begins)
        })
    }

    fn hit_node(&self, fault: &PlannedFault, node: NodeId, phase: Phase) -> Result<()> {
        match (fault.kind, phase) {
            (FaultKind::Crash, Phase::Beginning) => self.deployment.kill(node),
            (FaultKind::Crash, _) => self.deployment.restart(node),
            (FaultKind::Pause, _) => self.deployment.set_paused(node, phase == Phase::Beginning),
            _ => self.deployment.operate(fault, node, phase),
        }
    }
}
