//! Finds the smallest added fault that breaks a scenario.

use super::Budget;
use super::probe::{at, instants, lease_of, least, move_fault};
use crate::analysis::{Measures, Run};
use crate::plan::{Onset, Plan, can_hit};
use crate::scenario::time::LONGEST;
use crate::scenario::{
    Action, Anchor, Expect, Fault, FaultKind, MS, Micros, Moment, Offset, SECOND, Scenario, Sent, Span,
};
use crate::trace::{NodeId, Party, ProcessId};

const FEWEST_INSTANTS: usize = 8;
const MOST_INSTANTS: usize = 100;
const MOST_CLIENTS: usize = 6;
/// What a long run may spend on instants, in events, so that a hunt over it still ends.
const EFFORT: usize = 1_500_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    DoubleHold,
    BadWrite,
}

impl Goal {
    pub fn is_reached(self, measures: &Measures) -> bool {
        match self {
            Goal::DoubleHold => measures.double_hold > 0,
            Goal::BadWrite => measures.bad_writes > 0,
        }
    }
}

/// What was tried.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Search {
    pub kinds: Vec<FaultKind>,
    pub starts: usize,
    pub longest: Micros,
    pub runs: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Found {
    AlreadyBroken,
    /// The scenario with the fault added last.
    Fault(Box<Scenario>),
    Nothing(Search),
}

/// With no kind given, the everyday faults come first: an operator's `DEL` would break any lock.
const KINDS: [FaultKind; 8] = [
    FaultKind::Pause,
    FaultKind::Stall,
    FaultKind::Failover,
    FaultKind::Partition,
    FaultKind::Delay,
    FaultKind::Crash,
    FaultKind::ClockJump,
    FaultKind::Evict,
];

pub async fn hunt(
    scenario: &Scenario,
    plan: &Plan,
    kind: Option<FaultKind>,
    goal: Goal,
    budget: &Budget,
) -> Found {
    let calm = budget.run(plan.clone()).await;
    if goal.is_reached(&calm.findings.measures) {
        return Found::AlreadyBroken;
    }
    let one_off = plan.jobs.iter().all(|job| job.repeat.is_none());
    let busy_until = if one_off { crate::analysis::busy_until(&calm) } else { 0 };
    let mut hunter = Hunter {
        calm: &calm,
        goal,
        budget,
        search: Search { longest: (busy_until + 3 * lease_of(plan)).min(LONGEST), ..Search::default() },
    };
    for &kind in if kind.is_some() { kind.as_slice() } else { &KINDS } {
        if let Some(mut broken) = hunter.smallest(scenario, kind).await {
            if let Some(measures) = budget.try_out(&broken).await {
                broken.fit_duration(measures.end, measures.unfinished);
            }
            broken.expect = Expect::default();
            return Found::Fault(Box::new(broken));
        }
    }
    Found::Nothing(hunter.search)
}

struct Hunter<'a> {
    calm: &'a Run,
    goal: Goal,
    budget: &'a Budget,
    search: Search,
}

/// The fault in the scenario's own terms. Its size is its length, or how far it delays or jumps.
fn added_fault(kind: FaultKind, on: Party, size: Micros, plan: &Plan) -> Fault {
    let has = |key| kind.own_keys().contains(&key);
    Fault {
        kind: Some(kind),
        on: (!kind.follows_primary()).then(|| vec![plan.party_name(on)]),
        at: Some(Moment::at(0)),
        lasts: has("for").then_some(Span::exactly(size)),
        by: has("by").then_some(Offset { size: Span::exactly(size), backwards: false }),
        from: (kind == FaultKind::Delay).then(|| {
            plan.parties()
                .filter(|party| party.as_process().is_none() && *party != on)
                .map(|party| plan.party_name(party))
                .collect()
        }),
        run: has("run").then(|| "FLUSHDB".into()),
        ..Fault::default()
    }
}

impl Hunter<'_> {
    async fn reaches(&mut self, plan: &mut Plan, onset: &Onset, size: Micros) -> bool {
        let last = plan.faults.last_idx();
        move_fault(plan, last, onset.clone(), plan.faults[last].lasts.map(|_| size));
        plan.faults[last].by.size = Span::exactly(size);
        self.search.runs += 1;
        self.goal.is_reached(&self.budget.measure(plan, plan.seed).await)
    }

    /// The first process of each of the first clients, and the nodes that serve.
    fn targets(&self, kind: FaultKind) -> Vec<Party> {
        let plan = &self.calm.plan;
        let is_first =
            |&id: &ProcessId| id == 0 || plan.processes[id - 1].client != plan.processes[id].client;
        let clients = plan.processes.indices().filter(is_first).take(MOST_CLIENTS).map(Party::Process);
        let nodes = plan.servers.serving(NodeId::FIRST).iter().map(Party::Node);
        clients.chain(nodes).filter(|&party| can_hit(kind, party)).collect()
    }

    /// Times come first, so an anchor is chosen only where no time does as well.
    fn onsets(&self, on: Party) -> Vec<Onset> {
        let cost_of_a_run = self.calm.trace.events.len() + self.calm.trace.commands as usize + 1;
        let most = (EFFORT / cost_of_a_run).clamp(FEWEST_INSTANTS, MOST_INSTANTS);
        let mut onsets: Vec<Onset> = instants(self.calm, Some(on), most).into_iter().map(at).collect();
        if on.as_process().is_some() {
            let anchors =
                [Anchor::Step(Action::Check), Anchor::Command(Sent::Get), Anchor::Command(Sent::Setnx)];
            onsets.extend(anchors.map(|anchor| Onset::After(anchor, vec![on])));
        }
        onsets
    }

    async fn smallest(&mut self, scenario: &Scenario, kind: FaultKind) -> Option<Scenario> {
        let base = &self.calm.plan;
        let targets = self.targets(kind);
        let unit = if lease_of(base) >= 5 * SECOND { 10 * MS } else { MS };
        let mut best_size = None;
        let mut best = None;
        for (done, &on) in targets.iter().enumerate() {
            let mut broken = scenario.clone();
            broken.faults.push(added_fault(kind, on, unit, base));
            let Ok(mut plan) = Plan::new(&broken) else { continue };
            self.search.kinds.retain(|&tried| tried != kind);
            self.search.kinds.push(kind);
            let onsets = self.onsets(on);
            self.search.starts += onsets.len();
            for (index, onset) in onsets.iter().enumerate() {
                self.budget.progress.set((done * onsets.len() + index, targets.len() * onsets.len()));
                // A longer fault is not always a worse one, so shorter ones are tried where it fails.
                let mut size = best_size.map_or(self.search.longest / unit, |size| size - 1);
                let shortest = (size / if best.is_some() { 2 } else { 8 }).max(1);
                while size >= shortest && !self.reaches(&mut plan, onset, size * unit).await {
                    size = size * 3 / 5;
                }
                if size >= shortest {
                    let size =
                        least(0, size, async |size| self.reaches(&mut plan, onset, size * unit).await).await;
                    let (at, after) = match *onset {
                        Onset::At(time) => (Some(scenario.moment(time.low)), None),
                        Onset::After(anchor, _) | Onset::AfterOwn(anchor) => (None, Some(anchor)),
                    };
                    *broken.faults.last_mut()? =
                        Fault { at, after, ..added_fault(kind, on, size * unit, base) };
                    best_size = Some(size);
                    best = Some(broken.clone());
                }
            }
        }
        best
    }
}
