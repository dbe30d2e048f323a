//! All the state of a run, and the loop that moves it on.

use index_vec::IndexVec;
use rustc_hash::FxHashSet;

use super::env::Env;
use super::fault::Faults;
use super::job::JobState;
use super::packet::{Packet, Payload};
use super::process::{Delivery, ProcessState};
use super::queue::{Next, Pending, Place};
use crate::plan::Plan;
use crate::random::Chance;
use crate::redis::Keyspace;
use crate::scenario::{Limit, Micros, SECOND};
use crate::server::{Database, DatabaseTask, LockService, RedisTask, Task};
use crate::trace::{Event, NodeId, Party, ProcessId, RecordId, ServiceId, Sink, ThreadId, Trace};

/// One run. It is a plain value: a copy goes on independently, and can be given other faults.
#[derive(Clone)]
pub struct World<'p> {
    pub(super) plan: &'p Plan,
    pub(super) env: Env<'p>,
    pub(super) service: LockService<'p>,
    database: Database<'p>,
    /// The services that each record's work has called, where they drop repeats.
    pub(super) calls_made: FxHashSet<(RecordId, ServiceId)>,
    pub(super) processes: IndexVec<ProcessId, ProcessState<'p>>,
    pub(super) jobs: IndexVec<ThreadId, JobState>,
    pub(super) faults: Faults<'p>,
    /// One-off jobs that have not ended.
    pub(super) unfinished: u32,
    /// Where a run with no `duration` stops at the latest.
    pub(super) horizon: Option<Micros>,
    pub(super) stops_at: Micros,
    stretches: bool,
    cut_short: Option<Limit>,
}

impl<'p> World<'p> {
    pub fn new(plan: &'p Plan, seed: u64) -> Self {
        let mut env = Env::new(plan, seed);
        let elections = Chance::new(seed, env.links.stream_name(Party::Detector));
        let processes =
            plan.processes.indices().map(|id| ProcessState::new(id, plan, seed, &mut env)).collect();
        let mut world = World {
            plan,
            env,
            service: LockService::new(&plan.servers, &plan.data, &plan.names, plan.lock_keys, elections),
            database: Database::new(&plan.data, plan.records),
            calls_made: FxHashSet::default(),
            processes,
            jobs: IndexVec::with_capacity(plan.threads.len()),
            faults: Faults::default(),
            unfinished: 0,
            horizon: None,
            stops_at: 0,
            stretches: false,
            cut_short: None,
        };
        world.stops_at = plan.duration.unwrap_or_else(|| world.horizon());
        if let Some(redis) = world.service.as_redis() {
            plan.semaphores
                .iter()
                .for_each(|&(key, permits)| redis.set_permits(key, permits, &mut world.env));
        }
        for fault in &plan.faults {
            world.add_fault(fault);
        }
        world.schedule_jobs();
        world
    }

    pub(super) fn horizon(&mut self) -> Micros {
        *self.horizon.get_or_insert_with(|| self.plan.horizon())
    }

    /// Lets the run go on past the plan's `duration` while a one-off job is unfinished.
    pub fn stretching(self) -> Self {
        World { stretches: true, ..self }
    }

    /// Counts commands without logging them.
    pub fn without_log(mut self) -> Self {
        self.env.keeps_log = false;
        self
    }

    /// Takes the events so far out of the trace, so that a long run needs no room for them.
    pub fn drain_into(&mut self, sink: &mut impl Sink) {
        self.env.trace.replay(sink);
        self.env.trace.events.clear();
    }

    /// So far, and without what has been drained.
    pub fn trace(&self) -> &Trace {
        &self.env.trace
    }

    /// A count that grows with each step that sends, schedules or records anything.
    pub fn effects(&self) -> u64 {
        self.env.queue.queued() + self.env.records
    }

    pub fn now(&self) -> Micros {
        self.env.now
    }

    /// How many events the run has handled.
    pub fn events(&self) -> u64 {
        self.env.events
    }

    /// Handles the next event. Returns false if the run is over.
    pub fn step(&mut self) -> bool {
        !self.advance(1)
    }

    /// Handles up to `budget` events. Returns whether the run is over.
    pub fn advance(&mut self, budget: u64) -> bool {
        let pauses_after = self.env.events.saturating_add(budget);
        loop {
            let is_paused = self.play(self.stops_at, pauses_after);
            if is_paused || !self.stretch() {
                return !is_paused || self.cut_short.is_some();
            }
        }
    }

    /// Handles all that is due before a time, or until the run is over.
    pub fn run_before(&mut self, time: Micros) {
        self.play(self.stops_at.min(time - 1), u64::MAX);
    }

    /// Returns false if nothing more is due until then, and true if it stopped for the count of events or a limit.
    fn play(&mut self, until: Micros, pauses_after: u64) -> bool {
        // With thousands of threads, each event waits for memory, so it counts as up to five.
        let weight = u64::from(1 + (1 + self.plan.threads.len() / 2_000).ilog2());
        let pauses_after = pauses_after.min(Limit::Events.most());
        while self.env.events < pauses_after {
            if self.env.records > Limit::Records.most() {
                self.cut_short = Some(Limit::Records);
                return true;
            }
            let Some((time, next)) = self.env.queue.peek().filter(|&(time, _)| time <= until) else {
                return false;
            };
            debug_assert!(time >= self.env.now, "time moves on");
            self.env.now = time;
            self.env.events += weight;
            match next {
                Next::Packet => {
                    let packet = self.env.queue.pop_packet();
                    self.receive(&packet)
                }
                Next::Other => {
                    let place = self.env.queue.pop_other();
                    match self.env.queue.take_if_timer(place) {
                        Some((process, name)) => self.wake_client_timer(process, name),
                        None => self.perform(place),
                    }
                }
            }
            #[cfg(debug_assertions)]
            self.assert_invariants();
        }
        self.cut_short = (self.env.events >= Limit::Events.most()).then_some(Limit::Events);
        true
    }

    fn stretch(&mut self) -> bool {
        if !self.stretches || self.unfinished == 0 {
            return false;
        }
        let longer = ((self.stops_at + self.stops_at / 8) / SECOND + 1) * SECOND;
        let longer = longer.min(self.horizon());
        let has_grown = longer > self.stops_at;
        self.stops_at = self.stops_at.max(longer);
        has_grown
    }

    /// Runs whatever is left, and ends the trace.
    pub fn run(mut self) -> Trace {
        self.advance(u64::MAX);
        if self.cut_short.is_none() {
            let is_settled = self.plan.duration.is_none()
                && self.unfinished == 0
                && self.is_idle_but_for(|_| false)
                && self.service.is_clear();
            self.env.now = if is_settled { self.env.last_record_at } else { self.stops_at };
        }
        // An expiry sends no message, so it wakes nobody.
        let is_expiry = |task: &Task| matches!(task, Task::Redis(RedisTask::Expire { .. }));
        let is_idle = self.plan.servers.goes_by_seats && self.is_idle_but_for(is_expiry);
        for process in &self.processes {
            process.client.report_at_end(is_idle, &mut self.env);
        }
        let on_their_way = self.env.queue.packets().filter(|packet| self.is_late_write(packet)).count();
        let arrived = self.database.late_writes(|connection, thread| !self.awaits(thread, connection));
        let late_writes = (on_their_way + arrived) as u32;
        self.env.record(Event::RunEnded {
            unfinished: self.unfinished,
            late_writes,
            cut_short: self.cut_short,
        });
        self.env.trace
    }

    /// Whether nothing is left but the wake-ups of cancelled timers, and these tasks of the servers.
    fn is_idle_but_for(&mut self, is_left_out: fn(&Task) -> bool) -> bool {
        let is_cancelled = |pending: &Pending| match *pending {
            Pending::ClientTimer(process, name) => {
                self.processes[process].client.timer(name).is_none_or(|timer| timer.due().is_none())
            }
            Pending::JobTimer(thread) => self.jobs[thread].timer.due().is_none(),
            Pending::StopTimer(thread) => self.jobs[thread].stop.due().is_none(),
            // No transaction is left once every job has ended.
            Pending::Database(DatabaseTask::CloseIfIdle(..)) => true,
            Pending::Server(ref task) => is_left_out(task),
            Pending::Packet(_)
            | Pending::Database(_)
            | Pending::Posted(..)
            | Pending::Fault(_)
            | Pending::Advertised
            | Pending::Discovery(_) => false,
        };
        !self.env.queue.has_packets_in_order() && self.env.queue.others().all(is_cancelled)
    }

    /// Runs up to a time, and returns what a node holds then. `None` if it is down, or is not Redis.
    pub fn keyspace_at(mut self, node: NodeId, time: Micros) -> Option<Keyspace> {
        self.play(time, u64::MAX);
        self.service.as_redis()?.keyspace(node, time)
    }

    #[inline(never)]
    fn perform(&mut self, place: Place) {
        match self.env.queue.take(place) {
            Pending::Packet(packet) => self.receive_boxed(&packet),
            Pending::ClientTimer(..) => unreachable!("the loop takes timers itself"),
            Pending::JobTimer(thread) => self.wake_job_timer(thread),
            Pending::StopTimer(thread) => self.wake_stop_timer(thread),
            Pending::Database(task) => self.database.perform(task, &mut self.env),
            Pending::Posted(process, input) => self.deliver_to_client(process, &input),
            Pending::Server(task) => self.service.perform(task, &mut self.env),
            Pending::Fault(step) => self.take_fault_step(step),
            Pending::Advertised => self.schedule_discoveries(),
            Pending::Discovery(process) => self.discover_primary(process),
        }
    }

    /// Keeps a second copy of `receive` out of the loop.
    #[inline(never)]
    fn receive_boxed(&mut self, packet: &Packet) {
        self.receive(packet);
    }

    #[cfg_attr(for_speed, inline(always))]
    fn receive(&mut self, &Packet { connection, ref payload }: &Packet) {
        match *payload {
            Payload::Inbound { sent_at, ref packet } => match connection.server.as_node() {
                Some(node) if self.service.health(node).is_up_since(sent_at) => {
                    self.service.receive(node, connection, packet, &mut self.env)
                }
                Some(_) => self.env.reset(connection, sent_at),
                None => self.database.receive(connection, packet, &mut self.env),
            },
            Payload::Query(ref query) => self.database.execute(connection, query, &mut self.env),
            Payload::Outbound(_) | Payload::QueryResult { .. }
                if !self.env.connections.has_client(connection) => {}
            Payload::Outbound(ref packet) => self.deliver_packet(connection, packet),
            Payload::QueryResult { thread, result } => {
                self.deliver(connection.client, Delivery::QueryResult { thread, connection, result })
            }
        }
    }
}
