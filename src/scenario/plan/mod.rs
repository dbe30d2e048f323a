//! A checked scenario, with its defaults filled in and its names turned into numbers.

mod cast;
mod faults;
mod servers;

pub use cast::{Process, Thread, is_reserved_name};
pub use faults::{Onset, PlannedFault, can_hit};
pub use servers::{Servers, Varying};

use super::time::{LONGEST, MINUTE};
use super::*;
use crate::redis::Names;

/// Reads and checks a scenario.
pub fn load(text: &str) -> Result<(Scenario, Plan), Error> {
    let scenario = parse(text)?;
    let plan = Plan::new(&scenario)
        .map_err(|error| Error { line: error.place.and_then(|place| locate(text, place)), ..error })?;
    Ok((scenario, plan))
}

/// Anything that sends messages, as a small number: the nodes, the detector, the database, the processes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Party(pub u16);

impl Party {
    pub const SENTINEL: Party = Party(Limit::Nodes.most() as u16);
    pub const DB: Party = Party(Self::SENTINEL.0 + 1);
    const FIRST_PROCESS: u16 = Self::DB.0 + 1;

    pub fn node(node: usize) -> Party {
        Party(node as u16)
    }

    pub fn process(process: usize) -> Party {
        Party(Self::FIRST_PROCESS + process as u16)
    }

    pub fn index(self) -> usize {
        self.0.into()
    }

    pub fn as_node(self) -> Option<usize> {
        (self < Self::SENTINEL).then_some(self.index())
    }

    pub fn as_process(self) -> Option<usize> {
        self.0.checked_sub(Self::FIRST_PROCESS).map(usize::from)
    }
}

/// A `[[client]]` table's job.
#[derive(Clone, Debug)]
pub struct Job {
    pub start: Span,
    /// Every `work` step has its length.
    pub steps: Vec<Step>,
    pub repeat: Option<Span>,
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub seed: u64,
    pub clock: Option<Micros>,
    pub duration: Option<Micros>,
    pub latency: Span,
    pub servers: Servers,
    pub resource: ResourceKind,
    pub guard: Guard,
    pub db_timeout: Micros,
    pub names: Names,
    /// Lock keys are the first this many keys of `names`.
    pub lock_keys: usize,
    pub jobs: Vec<Job>,
    pub processes: Vec<Process>,
    pub threads: Vec<Thread>,
    /// Every set of rules that some process uses at some time.
    pub rules: Vec<Rules>,
    pub faults: Vec<PlannedFault>,
    /// For each owner's stem in `names`, the threads that use it.
    stems: Vec<std::ops::Range<usize>>,
}

impl Plan {
    /// How long a run with no `duration` may go on after everything that the file plans.
    pub const GRACE: Micros = 5 * MINUTE;
    pub const DEFAULT_SEED: u64 = 1;

    pub fn new(scenario: &Scenario) -> Result<Plan, Error> {
        let mut plan = Plan {
            seed: scenario.seed.unwrap_or(Self::DEFAULT_SEED),
            clock: scenario.zero_clock(),
            duration: scenario.duration.map(|duration| duration.0),
            latency: scenario.network.latency.unwrap_or(Span::exactly(MS)),
            servers: Servers::new(scenario)?,
            resource: scenario.resource.kind.unwrap_or(ResourceKind::Counter),
            guard: scenario.resource.guard.unwrap_or(Guard::None),
            db_timeout: scenario.resource.timeout.map_or(5 * SECOND, |timeout| timeout.0),
            names: Names::default(),
            lock_keys: 0,
            jobs: Vec::new(),
            processes: Vec::new(),
            threads: Vec::new(),
            rules: Vec::new(),
            faults: Vec::new(),
            stems: Vec::new(),
        };
        if plan.duration == Some(0) {
            return Err(Cause::MustBePositive.at(Section::Top, "duration"));
        }
        if plan.db_timeout == 0 {
            return Err(Cause::MustBePositive.at(Section::Resource, "timeout"));
        }
        plan.add_clients(scenario)?;
        plan.add_faults(scenario)?;
        Ok(plan)
    }

    pub fn party_count(&self) -> usize {
        Party::process(self.processes.len()).index()
    }

    pub fn parties(&self) -> impl Iterator<Item = Party> + use<> {
        let detector = self.servers.is_replicated().then_some(Party::SENTINEL);
        let nodes = (0..self.servers.nodes).map(Party::node);
        (0..self.processes.len()).map(Party::process).chain(nodes).chain(detector).chain([Party::DB])
    }

    /// The rules of the lock calls that a process starts then.
    pub fn rules_of(&self, process: usize, at: Micros) -> &Rules {
        &self.rules[usize::from(self.processes[process].rules_at(at))]
    }

    /// Whether these are a node and a client with no reply timeout. TCP delivers what they sent in a partition after it.
    pub fn outlasts_partitions(&self, a: Party, b: Party, at: Micros) -> bool {
        let process = a.max(b).as_process().filter(|_| a.min(b).as_node().is_some());
        process.is_some_and(|process| self.rules_of(process, at).timeout.is_none())
    }

    /// The name that a file uses for a party.
    pub fn party_name(&self, party: Party) -> String {
        match (party.as_process(), party) {
            (Some(process), _) => self.processes[process].name.clone(),
            (_, Party::SENTINEL) => "sentinel".into(),
            (_, Party::DB) => "db".into(),
            _ => format!("r{}", party.0 + 1),
        }
    }

    /// The parties that a name stands for. A client with a `count` stands for all its processes.
    fn resolve(&self, scenario: &Scenario, name: &str) -> Result<Vec<Party>, Cause> {
        let processes = self.processes.iter().enumerate().filter(|(_, process)| {
            process.name == name || scenario.clients[process.client].name.as_deref() == Some(name)
        });
        let mut found: Vec<Party> = processes.map(|(index, _)| Party::process(index)).collect();
        if found.is_empty() {
            let mut servers = self.parties().skip(self.processes.len());
            found.extend(servers.find(|&party| self.party_name(party).eq_ignore_ascii_case(name)));
        }
        if found.is_empty() {
            let known = self.parties().map(|party| self.party_name(party)).collect();
            return Err(Cause::UnknownName { name: name.into(), known });
        }
        Ok(found)
    }

    fn resolve_all(&self, scenario: &Scenario, names: &[String]) -> Result<Vec<Party>, Cause> {
        let mut is_named = vec![false; self.party_count()];
        for name in names {
            self.resolve(scenario, name)?.iter().for_each(|party| is_named[party.index()] = true);
        }
        Ok((0..is_named.len() as u16).map(Party).filter(|party| is_named[party.index()]).collect())
    }

    /// Where a run with no `duration` stops at the latest: as if every job waited for every other job on
    /// its key, for every fault and for every key left behind, and then [`Plan::GRACE`].
    pub fn horizon(&self) -> Micros {
        let lease = self.rules.iter().filter_map(|rules| rules.lease).max().unwrap_or(0);
        let gaps =
            self.rules.iter().map(|rules| if let Retry::Every(gap) = rules.retry { gap.high } else { 0 });
        let gap = gaps.max().unwrap_or(0);
        let turn = |job: &Job| {
            let steps =
                job.steps.iter().map(|step| step.length.unwrap_or(self.latency).high + 4 * self.latency.high);
            let unlocks = job.steps.iter().any(|step| step.action == Action::Unlock);
            steps.sum::<Micros>() + gap + if unlocks { 0 } else { lease }
        };
        let turns: Vec<Micros> = self.jobs.iter().map(turn).collect();
        let mut queues = vec![0 as Micros; self.lock_keys];
        for thread in &self.threads {
            let queue = &mut queues[thread.key.index()];
            *queue = (*queue + turns[self.processes[thread.process].client]).min(LONGEST);
        }
        let starts = self.jobs.iter().map(|job| job.start.high);
        let latest = starts.chain(self.faults.iter().map(PlannedFault::latest_start)).max();
        let faults = self.faults.iter().map(|fault| fault.longest_effect(&self.servers, lease).min(LONGEST));
        let planned: Micros = faults.chain(latest).chain(queues.into_iter().max()).sum();
        (planned + lease + Self::GRACE).min(LONGEST)
    }
}
