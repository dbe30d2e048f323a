//! Finds the smallest added fault that breaks a scenario. The file's own starts and faults stay.

use super::Budget;
use super::probe::usual_bound;
use super::search::{Aim, Counterexample, Form, Harms, Search, Space, instant};
use crate::plan::Plan;
use crate::redis::Key;
use crate::scenario::time::LONGEST;
use crate::scenario::{FaultKind, HarmKind, Micros, Scenario};
use crate::trace::ProcessId;

const MOST_CLIENTS: usize = 6;
/// How many events the search may simulate for each kind of fault.
const ALLOWANCE: u64 = 40_000_000;
/// How many of a scenario's own faults are moved, and the events for all of them.
const MOST_MOVED: usize = 3;
const ALLOWANCE_TO_MOVE: u64 = 4_000_000;

/// With no kind given, the everyday faults come first: an operator's `DEL` would break any lock.
const KINDS: [FaultKind; 9] = [
    FaultKind::Pause,
    FaultKind::Stall,
    FaultKind::Failover,
    FaultKind::Partition,
    FaultKind::Delay,
    FaultKind::Crash,
    FaultKind::Interrupt,
    FaultKind::ClockJump,
    FaultKind::Evict,
];

/// What was tried.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tried {
    pub kinds: Vec<FaultKind>,
    pub longest: Micros,
    pub runs: u64,
    /// Whether it stopped short of every start and size, or left a client out.
    pub has_gaps: bool,
    /// Whether the scenario has faults of its own, on top of which these came.
    pub keeps_faults: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Found {
    AlreadyBroken,
    Fault { found: Box<Counterexample>, is_smallest: bool },
    Nothing(Tried),
}

pub async fn hunt(
    scenario: &Scenario,
    plan: &Plan,
    kind: Option<FaultKind>,
    goal: HarmKind,
    budget: &Budget,
) -> Found {
    if budget.measure(plan, plan.seed).await.has(goal) {
        return Found::AlreadyBroken;
    }
    // A fault must be able to last until the last client has come.
    let last_start = plan.jobs.iter().map(|job| job.start.high).max().unwrap_or(0);
    let longest = (usual_bound(plan) + last_start).min(LONGEST);
    let is_first = |&id: &ProcessId| id == 0 || plan.processes[id - 1].client != plan.processes[id].client;
    let clients: Vec<ProcessId> = plan.processes.indices().filter(is_first).take(MOST_CLIENTS).collect();
    // With no latency, nothing can fall between a request and its reply.
    let has_gaps = clients.len() < plan.processes.len() || plan.latency.low == 0;
    let mut tried = Tried { longest, has_gaps, keeps_faults: !plan.faults.is_empty(), ..Tried::default() };

    let kinds = if kind.is_some() { kind.as_slice() } else { &KINDS };
    for (done, &kind) in kinds.iter().enumerate() {
        budget.progress.set((done, kinds.len()));
        let mut spaces = spaces(scenario, plan, kind, &clients, longest);
        let mut search = Search::new(Harms::only(goal), Aim::Each, ALLOWANCE);
        search.cover(&mut spaces, budget).await;
        tried.kinds.extend((!spaces.is_empty()).then_some(kind));
        tried.runs += search.runs;
        tried.has_gaps |= search.has_gaps;
        if let Some(found) = search.smallest(goal) {
            return Found::Fault {
                found: Box::new(found.clone()),
                is_smallest: !has_gaps && !search.has_gaps,
            };
        }
    }
    Found::Nothing(tried)
}

fn spaces(
    scenario: &Scenario,
    plan: &Plan,
    kind: FaultKind,
    clients: &[ProcessId],
    longest: Micros,
) -> Vec<Space> {
    let mut forms: Vec<Form> = Vec::new();
    let mut spaces = Vec::new();
    for &client in clients {
        let key = key_of(client, plan);
        let own = Form::on_client(kind, client, plan, instant(plan));
        for form in own.into_iter().chain(Form::on_every_server(kind, client, plan)) {
            if !forms.contains(&form) {
                spaces.extend(Space::of_faults(scenario, std::slice::from_ref(&form), key, longest));
                forms.push(form);
            }
        }
    }
    spaces
}

/// Looks for harm with the last client coming at another time, or with one of the last faults at another time and
/// size. All else stays as it is.
pub(super) async fn with_one_thing_moved(
    scenario: &Scenario,
    plan: &Plan,
    harms: Harms,
    longest: Micros,
    budget: &Budget,
) -> Option<Counterexample> {
    let mut spaces = Vec::from_iter(Space::of_rivals(scenario, &[], longest));
    for index in (0..scenario.faults.len()).rev().take(MOST_MOVED) {
        let mut others = scenario.clone();
        let form = Form::of(&others.faults.remove(index));
        let hit = plan.faults.raw[index].on.iter().find_map(|party| party.as_process());
        spaces.extend(Space::of_faults(
            &others,
            &[form],
            key_of(hit.unwrap_or(ProcessId::FIRST), plan),
            longest,
        ));
    }
    let mut search = Search::new(harms, Aim::Any, ALLOWANCE_TO_MOVE);
    search.cover(&mut spaces, budget).await;
    harms.iter().filter_map(|harm| search.smallest(harm)).min_by_key(|found| found.size).cloned()
}

fn key_of(process: ProcessId, plan: &Plan) -> Key {
    plan.key_of(plan.processes[process].threads.first)
}
