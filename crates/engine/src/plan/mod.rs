//! A checked scenario, with its defaults filled in and its names turned into numbers.

mod cast;
mod faults;
mod libraries;
mod servers;

pub use cast::{Hold, Mode, Process, Thread, is_reserved_name};
pub use faults::{Onset, PlannedFault, can_hit};

use index_vec::IndexVec;

use crate::client::Library;
use crate::redis::{Key, Names};
use crate::scenario::time::{LONGEST, MINUTE};
use crate::scenario::{
    Action, Cause, Error, Guard, MS, Micros, ResourceKind, Retry, SECOND, Scenario, Section, Span, Step,
    locate, parse,
};
use crate::server::Servers;
use crate::trace::{FaultId, HoldId, Ids, LibraryId, Party, ProcessId, ThreadId};

/// Reads and checks a scenario.
pub fn load(text: &str) -> Result<(Scenario, Plan), Error> {
    let scenario = parse(text)?;
    let plan = Plan::new(&scenario)
        .map_err(|error| Error { line: error.place.and_then(|place| locate(text, place)), ..error })?;
    Ok((scenario, plan))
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
    pub processes: IndexVec<ProcessId, Process>,
    pub threads: IndexVec<ThreadId, Thread>,
    pub holds: IndexVec<HoldId, Hold>,
    /// Every library that some process uses at some time.
    pub libraries: IndexVec<LibraryId, Library>,
    pub faults: IndexVec<FaultId, PlannedFault>,
    /// For each owner's stem in `names`, the holds that use it.
    stems: Vec<Ids<HoldId>>,
}

impl Plan {
    /// How long a run with no `duration` may go on after everything that the file plans.
    pub const GRACE: Micros = 5 * MINUTE;
    pub const DEFAULT_SEED: u64 = crate::random::DEFAULT_SEED;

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
            processes: IndexVec::new(),
            threads: IndexVec::new(),
            holds: IndexVec::new(),
            libraries: IndexVec::new(),
            faults: IndexVec::new(),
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
        Party::Process(self.processes.len_idx()).number()
    }

    /// The keys that are locked, as opposed to counters and an operator's own.
    pub fn keys(&self) -> impl Iterator<Item = Key> + use<> {
        (0..self.lock_keys as u32).map(Key)
    }

    pub fn parties(&self) -> impl Iterator<Item = Party> + use<> {
        let detector = self.servers.is_replicated().then_some(Party::Detector);
        let nodes = self.servers.node_ids().iter().map(Party::Node);
        Ids::up_to(self.processes.len())
            .iter()
            .map(Party::Process)
            .chain(nodes)
            .chain(detector)
            .chain([Party::Database])
    }

    /// The library of the lock calls that a process starts then.
    pub fn library_of(&self, process: ProcessId, at: Micros) -> &Library {
        &self.libraries[self.processes[process].library_at(at)]
    }

    /// Whether these are a node and a client with no reply timeout. TCP delivers what they sent in a partition after it.
    pub fn outlasts_partitions(&self, a: Party, b: Party, at: Micros) -> bool {
        let process = a.max(b).as_process().filter(|_| a.min(b).as_node().is_some());
        process.is_some_and(|process| self.library_of(process, at).timeout.is_none())
    }

    /// The name that a file uses for a party.
    pub fn party_name(&self, party: Party) -> String {
        match party {
            Party::Node(node) => format!("r{}", node.index() + 1),
            Party::Detector => "sentinel".into(),
            Party::Database => "db".into(),
            Party::Process(process) => self.processes[process].name.clone(),
        }
    }

    /// The parties that a name stands for. A client with a `count` stands for all its processes.
    fn resolve(&self, scenario: &Scenario, name: &str) -> Result<Vec<Party>, Cause> {
        let processes = self.processes.iter_enumerated().filter(|(_, process)| {
            process.name == name || scenario.clients[process.client].name.as_deref() == Some(name)
        });
        let mut found: Vec<Party> = processes.map(|(id, _)| Party::Process(id)).collect();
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
        let mut parties = Vec::new();
        for name in names {
            parties.extend(self.resolve(scenario, name)?);
        }
        parties.sort_unstable();
        parties.dedup();
        Ok(parties)
    }

    /// Where a run with no `duration` stops at the latest: as if every job waited for every other job on
    /// its key, for every fault and for every key left behind, and then [`Plan::GRACE`].
    pub fn horizon(&self) -> Micros {
        self.horizon_with(self.faults.iter())
    }

    /// The same, with these faults in place of the plan's.
    pub fn horizon_with<'f>(&self, faults: impl Iterator<Item = &'f PlannedFault> + Clone) -> Micros {
        let lease = self.libraries.iter().filter_map(|library| library.lease).max().unwrap_or(0);
        let gaps = self
            .libraries
            .iter()
            .map(|library| if let Retry::Every(gap) = library.retry { gap.high } else { 0 });
        let gap = gaps.max().unwrap_or(0);
        let turn = |job: &Job| {
            let steps =
                job.steps.iter().map(|step| step.length.unwrap_or(self.latency).high + 4 * self.latency.high);
            let unlocks = job.steps.iter().any(|step| step.action == Action::Unlock);
            steps.sum::<Micros>() + gap + if unlocks { 0 } else { lease }
        };
        let turns: Vec<Micros> = self.jobs.iter().map(turn).collect();
        let mut queues = vec![0 as Micros; self.lock_keys];
        for hold in &self.holds {
            let queue = &mut queues[hold.key.index()];
            *queue = (*queue + turns[self.processes[hold.process].client]).min(LONGEST);
        }
        let starts = self.jobs.iter().map(|job| job.start.high);
        let latest = starts.chain(faults.clone().map(PlannedFault::latest_start)).max();
        let faults = faults.map(|fault| fault.longest_effect(&self.servers, lease).min(LONGEST));
        let planned: Micros = faults.chain(latest).chain(queues.into_iter().max()).sum();
        (planned + lease + Self::GRACE).min(LONGEST)
    }
}
