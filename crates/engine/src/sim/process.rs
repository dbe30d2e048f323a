//! Processes: their inbox, and what freezing, stalling and crashing do to them.

use super::env::Env;
use super::world::World;
use crate::client::{Client, HoldSetup, Host, Input, TimerName, Wake};
use crate::net::ConnectionId;
use crate::plan::Plan;
use crate::random::Chance;
use crate::scenario::Micros;
use crate::server::{Outbound, QueryResult};
use crate::trace::{Ending, Event, HoldId, Party, ProcessId, ThreadId};

/// What a process deals with in turn.
#[derive(Clone, Copy, Debug)]
pub(super) enum Delivery {
    Client(Input),
    /// The job's lock, check or unlock call reaches its library.
    Call {
        hold: HoldId,
        job: u32,
    },
    JobTimer {
        thread: ThreadId,
        rang_at: Micros,
    },
    QueryResult {
        thread: ThreadId,
        connection: ConnectionId,
        result: QueryResult,
    },
    StopTimer {
        thread: ThreadId,
        rang_at: Micros,
    },
    /// The job goes on to its next step. It waits here if a fault begins between the two.
    Proceed {
        thread: ThreadId,
        job: u32,
    },
}

#[derive(Clone)]
pub(super) struct ProcessState<'p> {
    pub client: Client<'p>,
    /// How long it takes to learn of a promotion.
    pub discovery: Micros,
    /// How many of its threads are not retired.
    pub threads_left: usize,
    /// Faults can overlap, so these count the faults in force.
    freezes: u32,
    stalls: u32,
    crashes: u32,
    crashed_at: Micros,
    inbox: Vec<Delivery>,
}

impl<'p> ProcessState<'p> {
    pub fn new(id: ProcessId, plan: &'p Plan, seed: u64, env: &mut Env) -> Self {
        let process = &plan.processes[id];
        let name = env.links.stream_name(Party::Process(id));
        let setup = |hold_id: HoldId| {
            let hold = &plan.holds[hold_id];
            let of_thread = name.and((hold.thread.index() - process.threads.first.index()) as u64);
            HoldSetup {
                id: hold_id,
                key: hold.key,
                counter: hold.counter,
                sibling: hold.sibling,
                thread_stem: plan.threads[hold.thread].stem,
                process_stem: process.stem,
                constant_stem: plan.constant_stem,
                other_thread_stem: plan.other_thread_stem,
                stream_name: match hold_id == plan.first_hold(hold.thread) {
                    true => of_thread,
                    false => of_thread.and_text(plan.names.key_text(hold.key)),
                },
            }
        };
        let holds: Vec<HoldSetup> = process.holds.iter().map(setup).collect();
        let mut chance = Chance::new(seed, name);
        let discovery = chance.pick(plan.servers.discovery());
        let library = process.library_at(0);
        let client =
            Client::new((id, name), &holds, (library, &plan.libraries[library]), &plan.servers, chance, env);
        ProcessState {
            client,
            discovery,
            threads_left: process.threads.count,
            freezes: 0,
            stalls: 0,
            crashes: 0,
            crashed_at: 0,
            inbox: Vec::new(),
        }
    }

    pub fn is_down(&self) -> bool {
        self.down_since().is_some()
    }

    pub fn down_since(&self) -> Option<Micros> {
        (self.crashes > 0).then_some(self.crashed_at)
    }

    #[inline]
    pub fn is_running(&self) -> bool {
        self.freezes == 0 && self.crashes == 0
    }

    /// A stall holds up the library's timers and I/O, while the job's own work goes on.
    #[inline]
    fn is_client_running(&self) -> bool {
        self.is_running() && self.stalls == 0
    }
}

impl World<'_> {
    #[cfg_attr(for_speed, inline(always))]
    pub(super) fn wake_client_timer(&mut self, process: ProcessId, name: TimerName) {
        let now = self.env.now;
        let state = &mut self.processes[process];
        let is_running = state.is_client_running();
        let Some(timer) = state.client.timer(name) else { return };
        match timer.wake(now) {
            Wake::Ring if is_running => {
                timer.cancel();
                state.client.note_ring(name, now);
                if let Some(signal) = state.client.ring(name, &mut self.env) {
                    self.on_signal(signal);
                }
            }
            Wake::Ring => {
                state.client.note_ring(name, now);
                state.client.report_blocked(name, &mut self.env);
                self.deliver_to_client(process, &Input::Timer { name, rang_at: now });
            }
            Wake::Again(at) => self.env.wake_at(at, process, name),
            Wake::Nothing => {}
        }
    }

    #[cfg_attr(for_speed, inline(always))]
    pub(super) fn deliver_packet(&mut self, connection: ConnectionId, packet: &Outbound) {
        let state = &mut self.processes[connection.client];
        if self.faults.has_triggers() || !state.is_client_running() {
            self.deliver_to_client(connection.client, &Input::Packet(connection, *packet));
        } else if let Some(signal) = state.client.receive(connection, packet, &mut self.env) {
            self.on_signal(signal);
        }
    }

    /// The general way in, for an input that may have to wait or may set off a fault.
    #[inline(never)]
    pub(super) fn deliver_to_client(&mut self, process: ProcessId, input: &Input) {
        if self.faults.has_triggers() && self.processes[process].is_client_running() {
            self.trigger_after_reply(process, input);
        }
        let state = &mut self.processes[process];
        if state.is_client_running() {
            if let Some(signal) = state.client.handle(input, &mut self.env) {
                self.on_signal(signal);
            }
        } else if !state.is_down() {
            state.inbox.push(Delivery::Client(*input));
        }
    }

    pub(super) fn deliver(&mut self, process: ProcessId, delivery: Delivery) {
        let state = &mut self.processes[process];
        match delivery {
            Delivery::Client(input) => self.deliver_to_client(process, &input),
            Delivery::Call { .. } if !state.is_client_running() => state.inbox.push(delivery),
            _ if !state.is_running() => state.inbox.push(delivery),
            Delivery::Call { hold, job } => self.call_library(hold, job),
            Delivery::JobTimer { thread, rang_at } => self.on_job_timer(thread, rang_at),
            Delivery::QueryResult { thread, connection, result } => {
                self.on_query_result(thread, connection, result)
            }
            Delivery::StopTimer { thread, rang_at } => self.on_stop_timer(thread, rang_at),
            Delivery::Proceed { thread, job } => self.proceed(thread, job),
        }
    }

    fn threads_of(&mut self, process: ProcessId) -> impl Iterator<Item = ThreadId> + use<> {
        let threads = self.plan.processes[process].threads;
        self.env.charge(2 * threads.count);
        threads.iter()
    }

    fn drain_inbox(&mut self, process: ProcessId) {
        let inbox = std::mem::take(&mut self.processes[process].inbox);
        self.env.charge(inbox.len());
        for delivery in inbox {
            self.deliver(process, delivery);
        }
    }

    /// Where timers have a thread of their own, a timeout can beat a reply that came before it.
    fn race_timeouts(&mut self, process: ProcessId) {
        let state = &mut self.processes[process];
        if !state.client.timeouts_win(self.plan.library_of(process, self.env.now)) {
            return;
        }
        let is_timeout = |delivery: &mut Delivery| {
            matches!(delivery, Delivery::Client(Input::Timer { name: TimerName::Timeout(_), .. }))
        };
        let timeouts: Vec<Delivery> = state.inbox.extract_if(.., is_timeout).collect();
        for timeout in timeouts {
            self.deliver(process, timeout);
        }
    }

    pub(super) fn freeze(&mut self, process: ProcessId) {
        self.processes[process].freezes += 1;
        if self.processes[process].freezes == 1 {
            self.env.record(Event::Frozen { process, frozen: true });
            for thread in self.threads_of(process) {
                self.suspend_work(thread);
            }
        }
    }

    pub(super) fn thaw(&mut self, process: ProcessId) {
        self.processes[process].freezes -= 1;
        if self.processes[process].freezes == 0 {
            self.env.record(Event::Frozen { process, frozen: false });
            for thread in self.threads_of(process) {
                self.resume_work(thread);
            }
            self.race_timeouts(process);
            self.drain_inbox(process);
        }
    }

    pub(super) fn stall(&mut self, process: ProcessId) {
        self.processes[process].stalls += 1;
    }

    pub(super) fn unstall(&mut self, process: ProcessId) {
        self.processes[process].stalls -= 1;
        self.drain_inbox(process);
    }

    pub(super) fn interrupt(&mut self, process: ProcessId) {
        for thread in self.threads_of(process) {
            self.end_job(thread, Ending::Interrupted);
        }
    }

    pub(super) fn crash(&mut self, process: ProcessId, for_good: bool, power_loss: bool) {
        let state = &mut self.processes[process];
        if !power_loss {
            state.client.hang_up(&mut self.env);
        }
        state.crashes += 1;
        state.crashed_at = self.env.now;
        state.inbox.retain(|delivery| !matches!(delivery, Delivery::Client(_)));
        state.client.crash();
        self.env.charge(8 * (self.plan.processes[process].holds.count + self.plan.servers.nodes));
        for thread in self.threads_of(process) {
            self.end_job(thread, Ending::Crashed);
            if for_good {
                self.retire(thread);
            }
        }
        // By now its machine has told the database.
        self.env.connections.close_all(process);
    }

    /// Jobs that fell due meanwhile start now.
    pub(super) fn restart(&mut self, process: ProcessId) {
        let state = &mut self.processes[process];
        state.crashes -= 1;
        if !state.is_down() {
            state.client.restart(&mut self.env);
            self.drain_inbox(process);
        }
    }
}
