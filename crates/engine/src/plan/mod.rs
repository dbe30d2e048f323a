//! A checked scenario, with its defaults filled in and its names turned into numbers.

mod cast;
mod faults;
mod job;
mod libraries;
mod servers;

pub use cast::{DATABASE_NAME, Hold, Process, Thread, names_client};
pub use faults::{Onset, PlannedFault, can_hit};
pub use job::{Job, JobStep};

use index_vec::IndexVec;

use crate::client::{Backend, Library};
use crate::redis::{Key, Names};
use crate::scenario::time::{LONGEST, MINUTE};
use crate::scenario::{Action, Cause, Error, MS, Micros, Retry, Scenario, Section, Span, locate, parse};
use crate::server::{DataRules, Servers};
use crate::trace::{FaultId, HoldId, Ids, LibraryId, Party, ProcessId, ServiceId, ThreadId};

/// Reads and checks a scenario.
pub fn load(text: &str) -> Result<(Scenario, Plan), Error> {
    let scenario = parse(text)?;
    let plan = Plan::new(&scenario)
        .map_err(|error| Error { line: error.place.and_then(|place| locate(text, place)), ..error })?;
    Ok((scenario, plan))
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub seed: u64,
    pub clock: Option<Micros>,
    pub duration: Option<Micros>,
    pub latency: Span,
    pub servers: Servers,
    pub data: DataRules,
    pub records: usize,
    /// What jobs call, each as a key.
    services: Names,
    pub names: Names,
    /// Lock keys are the first this many keys of `names`.
    pub lock_keys: usize,
    /// Each semaphore's key, with the permits that its first client gives it.
    pub semaphores: Vec<(Key, u32)>,
    pub jobs: Vec<Job>,
    pub processes: IndexVec<ProcessId, Process>,
    pub threads: IndexVec<ThreadId, Thread>,
    pub holds: IndexVec<HoldId, Hold>,
    /// The stems of `owner = "constant"`, and of the thread that an `unlock-elsewhere` runs on.
    pub constant_stem: u32,
    pub other_thread_stem: u32,
    /// Every library that some process uses at some time.
    pub libraries: IndexVec<LibraryId, Library>,
    pub faults: IndexVec<FaultId, PlannedFault>,
    names_keys: bool,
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
            data: DataRules::new(&scenario.resource)?,
            records: 0,
            services: Names::default(),
            names: Names::default(),
            lock_keys: 0,
            semaphores: Vec::new(),
            jobs: Vec::new(),
            processes: IndexVec::new(),
            threads: IndexVec::new(),
            holds: IndexVec::new(),
            constant_stem: 0,
            other_thread_stem: 0,
            libraries: IndexVec::new(),
            faults: IndexVec::new(),
            names_keys: false,
            stems: Vec::new(),
        };
        if plan.duration == Some(0) {
            return Err(Cause::MustBePositive.at(Section::Top, "duration"));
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

    /// Whether some step names another key than its client's. If none does, each key has one record, and each
    /// thread one hold.
    pub fn names_keys(&self) -> bool {
        self.names_keys
    }

    pub fn services(&self) -> Ids<ServiceId> {
        Ids::up_to(self.services.key_count())
    }

    pub fn service_name(&self, service: ServiceId) -> &str {
        self.services.key_text(Key(service.raw()))
    }

    /// Whether some job has such a step.
    pub fn has(&self, action: Action) -> bool {
        self.jobs.iter().any(|job| job.has(action))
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
            Party::Database => DATABASE_NAME.into(),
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
            .map(|library| if let Retry::Every(gap) = library.retry { gap.bounds().high } else { 0 });
        let least_holds = self.libraries.iter().map(|library| library.hold_at_least);
        // Any waiter in a fair lock's queue can die there.
        let dead_turns = self.libraries.iter().filter_map(Library::turn_of_dead_waiter);
        let jitter = if self.servers.backend == Backend::Kubernetes { 3 } else { 1 };
        let gap =
            jitter * gaps.max().unwrap_or(0) + least_holds.max().unwrap_or(0) + dead_turns.max().unwrap_or(0);
        let latency = self.latency.bounds().high;
        let turn = |job: &Job| {
            let round_trips = job.steps.iter().map(|step| if step.length.is_some() { 4 } else { 5 });
            let left_key = if job.has(Action::Unlock) { 0 } else { lease };
            job.longest() + round_trips.sum::<Micros>() * latency + gap + left_key
        };
        let turns: Vec<Micros> = self.jobs.iter().map(turn).collect();
        // A job with several keys can make those on one wait for those on another.
        let is_one_queue = self.names_keys();
        let mut queues = vec![0 as Micros; self.lock_keys];
        for hold in &self.holds {
            let queue = &mut queues[if is_one_queue { 0 } else { hold.key.index() }];
            *queue = (*queue + turns[self.processes[hold.process].client]).min(LONGEST);
        }
        let starts = self.jobs.iter().map(|job| job.start.high);
        let latest = starts.chain(faults.clone().map(PlannedFault::latest_start)).max();
        let faults = faults.map(|fault| fault.longest_effect(&self.servers, lease).min(LONGEST));
        let planned: Micros = faults.chain(latest).chain(queues.into_iter().max()).sum();
        (planned + lease + Self::GRACE).min(LONGEST)
    }

    /// How long a job can take, with no waiting.
    pub fn longest_job(&self) -> Micros {
        self.jobs.iter().map(Job::longest).max().unwrap_or(0)
    }
}
