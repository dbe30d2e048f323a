//! Injects the plan's faults: signals for pauses and crashes, and the proxy for the network.

use leaseline::plan::{Onset, Plan};
use leaseline::scenario::{Anchor, FaultKind, Micros, Sent, Topology};
use leaseline::trace::{Ending, Event, Party, ProcessId};
use rustix::process::Signal;

use super::Stage;
use crate::Result;
use crate::resp::words;

#[derive(Default)]
pub struct Agenda {
    /// When a fault begins (true) or ends, the earliest last.
    timed: Vec<(Micros, bool, usize)>,
    /// The faults that wait for a step or a command.
    waiting: Vec<usize>,
}

impl Agenda {
    pub fn new(plan: &Plan) -> Self {
        let mut agenda = Agenda::default();
        for (index, fault) in plan.faults.iter().enumerate() {
            match fault.onset {
                Onset::At(at) => agenda.add(at.low, true, index),
                _ => agenda.waiting.push(index),
            }
        }
        agenda
    }

    fn add(&mut self, due: Micros, begins: bool, fault: usize) {
        self.timed.push((due, begins, fault));
        self.timed.sort_unstable_by(|a, b| b.cmp(a));
    }

    pub fn next_due(&self) -> Option<Micros> {
        self.timed.last().map(|next| next.0)
    }
}

/// Refuses what the harness would play differently from what the file says.
pub fn check_playable(plan: &Plan) -> Result<()> {
    let is_cluster = plan.servers.topology == Topology::Cluster;
    for fault in &plan.faults {
        let is_between =
            |a, b: fn(Party) -> bool| plan.parties().any(|other| b(other) && fault.separates(a, other));
        let hits_client = fault.on.iter().any(|party| party.as_process().is_some());
        let is_playable = match fault.kind {
            FaultKind::Partition | FaultKind::Delay => {
                let cuts_bus = is_cluster && is_between(Party::Detector, |other| other.as_node().is_some());
                !cuts_bus && !is_between(Party::Database, |_| true)
            }
            FaultKind::Crash if hits_client => fault.lasts.is_none(),
            FaultKind::Pause | FaultKind::Crash => !fault.on.contains(&Party::Detector) && !fault.power_loss,
            FaultKind::Failover => !is_cluster || fault.lasts.is_none(),
            FaultKind::Interrupt | FaultKind::Evict | FaultKind::Command => true,
            _ => false,
        };
        let has_onset = match &fault.onset {
            Onset::At(at) => !at.is_range(),
            Onset::AfterOwn(_) if fault.on.len() > 1 => false,
            Onset::After(anchor, _) | Onset::AfterOwn(anchor) => {
                matches!(anchor, Anchor::Step(_) | Anchor::Command(Sent::Setnx | Sent::Get))
            }
        };
        if !is_playable
            || !has_onset
            || fault.lasts.iter().chain([&fault.by.size]).any(|span| span.is_range())
        {
            return Err(format!("the harness cannot play this `{}` fault", fault.kind.word()).into());
        }
    }
    Ok(())
}

impl Stage {
    pub fn inject_due_faults(&self) -> Result<()> {
        loop {
            let next = self.agenda.lock().unwrap().timed.pop_if(|next| next.0 <= self.log().now());
            let Some((due, begins, fault)) = next else { return Ok(()) };
            self.inject(fault, begins, due)?;
        }
    }

    /// Begins the faults that wait for this process to complete this.
    pub fn after(&self, process: ProcessId, completed: Anchor) {
        let is_due = |index: &mut usize| {
            let fault = &self.plan().faults[*index];
            let (anchor, watched) = match &fault.onset {
                Onset::After(anchor, watched) => (anchor, watched),
                Onset::AfterOwn(anchor) => (anchor, &fault.on),
                Onset::At(_) => return false,
            };
            *anchor == completed && (watched.is_empty() || watched.contains(&Party::Process(process)))
        };
        let due: Vec<_> = self.agenda.lock().unwrap().waiting.extract_if(.., is_due).collect();
        due.into_iter().for_each(|fault| self.attempt(self.inject(fault, true, self.log().now())));
    }

    fn inject(&self, index: usize, begins: bool, due: Micros) -> Result<()> {
        let fault = &self.plan().faults[index];
        if let Some(lasts) = fault.lasts.filter(|_| begins) {
            self.agenda.lock().unwrap().add(due + lasts.low, false, index);
        }
        match fault.kind {
            FaultKind::Partition | FaultKind::Delay => {
                let mut disruptions = self.network.disruptions.lock().unwrap();
                if begins { disruptions.push(index) } else { disruptions.retain(|&other| other != index) }
            }
            // The detectors promote a replica by themselves.
            FaultKind::Failover if begins => self.hit_node(index, 0, true)?,
            _ => fault.on.iter().try_for_each(|party| match party.as_process() {
                Some(process) => self.hit_client(fault.kind, process, begins),
                None => self.hit_node(index, party.number(), begins),
            })?,
        }
        self.log().was_due(due);
        Ok(())
    }

    fn hit_client(&self, kind: FaultKind, process: ProcessId, begins: bool) -> Result<()> {
        let (client, log) = (&self.clients[process.index()], self.log());
        client.change(|state| {
            if kind != FaultKind::Pause {
                let is_crash = kind == FaultKind::Crash;
                state.stopped = Some(if is_crash { Ending::Crashed } else { Ending::Interrupted });
                return if is_crash { client.driver.process.signal(Signal::KILL) } else { Ok(()) };
            }
            if state.frozen_since.is_some() == begins {
                return Err("the harness cannot play pauses that overlap".into());
            }
            let since = std::mem::replace(&mut state.frozen_since, begins.then(|| log.now()));
            state.frozen_for += since.map_or(0, |since| log.now() - since);
            log.record(Event::Frozen { process, frozen: begins });
            client.driver.process.signal(if begins { Signal::STOP } else { Signal::CONT })
        })
    }

    fn hit_node(&self, fault: usize, node: usize, begins: bool) -> Result<()> {
        let (fault, node) = (&self.plan().faults[fault], &self.site.nodes[node]);
        if fault.kind == FaultKind::Crash && !begins {
            return node.start(&self.network);
        }
        let mut slot = node.running.lock().unwrap();
        let running = slot.as_mut().ok_or("the fault hits a node that is down")?;
        let lines = match fault.kind {
            FaultKind::Pause => {
                running.is_paused = begins;
                return running.process.signal(if begins { Signal::STOP } else { Signal::CONT });
            }
            // The ping finds no room, and Redis evicts every key that has a TTL.
            FaultKind::Evict => {
                vec!["CONFIG SET maxmemory-policy volatile-ttl maxmemory 1", "PING", "CONFIG SET maxmemory 0"]
            }
            FaultKind::Command => fault.run.as_deref().into_iter().collect(),
            _ => {
                *slot = None;
                return Ok(());
            }
        };
        running.connection.pipeline(&lines.into_iter().map(words).collect::<Vec<_>>()).map(drop)
    }
}
