//! The discrete-event simulation: it plays a [`Plan`] and writes what happens to a [`Sink`].

mod clients;
mod database;
mod due;
mod faults;
mod jobs;
mod network;
mod queue;
mod random;
mod renewals;
mod store;

mod turns;
mod wheel;
mod wire;

pub use random::Stream;

use clients::ProcessState;
use database::Database;
use due::Due;
use faults::Triggers;
use jobs::JobState;
use queue::Next;
use renewals::Watchdogs;
use store::Store;
use wire::Wire;

use crate::lock::{Locker, Waitroom};
use crate::plan::{Hold, Plan};
use crate::redis::Keyspace;
use crate::scenario::time::SECOND;
use crate::scenario::{Limit, Micros};
use crate::trace::{Event, Ids, NodeId, Party, Sink};

fn node_party(node: usize) -> Party {
    Party::Node(node.into())
}

fn process_party(process: usize) -> Party {
    Party::Process(process.into())
}

/// The simulation numbers its threads, and gives each its one hold.
impl Plan {
    #[inline]
    fn hold(&self, thread: usize) -> &Hold {
        &self.holds[self.threads[thread].hold]
    }

    #[inline]
    fn sibling(&self, thread: usize) -> usize {
        self.holds[self.hold(thread).sibling].thread.index()
    }

    fn thread_range(&self, process: usize) -> std::ops::Range<usize> {
        let Ids { first, count } = self.processes[process].threads;
        first.index()..first.index() + count
    }
}

/// One run. It can stop after a number of events or at a time, and go on later.
pub struct Sim<'p, S> {
    plan: &'p Plan,
    wire: Wire<'p, S>,
    store: Store<'p>,
    database: Database,
    processes: Vec<ProcessState>,
    jobs: Vec<JobState>,
    lockers: Vec<Locker>,
    /// Indexed by a thread's `sibling`.
    rooms: Vec<Waitroom>,
    watchdogs: Watchdogs,
    triggers: Triggers,
    /// One-off jobs that have not ended.
    unfinished: u32,
    stops_at: Micros,
    stretches: bool,
    cut_short: Option<Limit>,
}

impl<'p, S: Sink> Sim<'p, S> {
    pub fn new(plan: &'p Plan, seed: u64, sink: S) -> Self {
        let threads = plan.threads.len();
        let mut sim = Sim {
            plan,
            wire: Wire::new(plan, seed, sink),
            store: Store::new(plan),
            database: Database::new(plan),
            processes: vec![ProcessState::default(); plan.processes.len()],
            jobs: Vec::with_capacity(threads),
            lockers: vec![Locker::default(); threads],
            rooms: vec![Waitroom::default(); threads],
            watchdogs: Watchdogs::new(plan),
            triggers: Triggers::default(),
            unfinished: 0,
            stops_at: plan.duration.unwrap_or_else(|| plan.horizon()),
            stretches: false,
            cut_short: None,
        };
        sim.schedule_faults();
        sim.schedule_jobs();
        sim
    }

    /// Lets the run go on past the plan's `duration` while a one-off job is unfinished.
    pub fn stretching(self) -> Self {
        Sim { stretches: true, ..self }
    }

    /// How many events the run has handled.
    pub fn events(&self) -> u64 {
        self.wire.events
    }

    /// Handles up to `budget` events. Returns whether the run is over.
    pub fn advance(&mut self, budget: u64) -> bool {
        // With thousands of threads, each event waits for memory, so it counts as up to five.
        let weight = u64::from(1 + (1 + self.plan.threads.len() / 2_000).ilog2());
        let pause_at = self.wire.events.saturating_add(budget).min(Limit::Events.most());
        while self.wire.events < pause_at {
            if self.wire.records > Limit::Records.most() {
                self.cut_short = Some(Limit::Records);
                return true;
            }
            match self.wire.next(self.stops_at) {
                Some(Next::Due(&due)) => self.dispatch(&due),
                Some(Next::Timer(timer)) => self.ring(timer),
                None => {
                    if !self.stretch() {
                        return true;
                    }
                }
            }
            self.wire.events += weight;
        }
        self.cut_short = (self.wire.events >= Limit::Events.most()).then_some(Limit::Events);
        self.cut_short.is_some()
    }

    fn stretch(&mut self) -> bool {
        if !self.stretches || self.unfinished == 0 {
            return false;
        }
        let longer = ((self.stops_at + self.stops_at / 8) / SECOND + 1) * SECOND;
        let longer = longer.min(self.plan.horizon()).max(self.stops_at);
        std::mem::replace(&mut self.stops_at, longer) < longer
    }

    /// Runs whatever is left, ends the trace, and hands the sink back.
    pub fn run(mut self) -> S {
        self.advance(u64::MAX);
        let is_settled = self.plan.duration.is_none()
            && self.unfinished == 0
            && self.wire.is_idle()
            && self.store.is_clear();
        self.wire.now = match self.cut_short {
            Some(_) => self.wire.now,
            None if is_settled => self.wire.last_record_at,
            None => self.stops_at,
        };
        self.report_live_watchdogs();
        self.wire.record(Event::RunEnded { unfinished: self.unfinished, cut_short: self.cut_short });
        self.wire.sink
    }

    /// Runs up to a time, and returns what a node holds then. `None` if the node is down.
    pub fn keyspace_at(mut self, node: NodeId, time: Micros) -> Option<Keyspace> {
        self.stops_at = time;
        self.advance(u64::MAX);
        self.store.snapshot(node.index(), time)
    }

    #[inline]
    fn dispatch(&mut self, due: &Due) {
        match *due {
            Due::Server(node, ref due) => self.store.deliver(node.into(), due, &mut self.wire),
            Due::Client(process, ref due) => self.deliver(process.into(), due),
            Due::Database(ref due) => self.database.handle(due, &mut self.wire),
            Due::Topology(due) => self.store.on_topology(due, &mut self.wire),
            Due::Fault(due) => self.on_fault(due),
        }
    }
}
