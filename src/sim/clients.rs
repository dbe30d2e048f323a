//! Processes: their inbox, and what freezing, stalling and crashing do to them.

use std::ops::Range;

use super::Sim;
use super::due::{Caller, ClientDue, Timer, TimerKind};
use crate::lock::{Response, Waitroom};
use crate::sim::process_party;
use crate::trace::{Ending, Event, Sink};

/// Faults can overlap, so each state counts the faults that cause it.
#[derive(Clone, Default)]
pub(super) struct ProcessState {
    frozen: u32,
    stalled: u32,
    down: u32,
    /// A restarted process has a new identity, and owns nothing that the old one left.
    pub restarts: u32,
    inbox: Vec<ClientDue>,
}

impl ProcessState {
    #[inline(always)]
    fn blocks(&self, due: &ClientDue) -> bool {
        let is_own_work = || {
            matches!(
                due,
                ClientDue::Timer { timer: Timer { kind: TimerKind::Job, .. }, .. }
                    | ClientDue::DatabaseReply { .. }
                    | ClientDue::Proceed { .. }
            )
        };
        self.frozen | self.down > 0 || (self.stalled > 0 && !is_own_work())
    }
}

impl<S: Sink> Sim<'_, S> {
    #[inline(always)]
    pub(super) fn ring(&mut self, timer: Timer) {
        let process = self.plan.threads[timer.thread as usize].process.index();
        if !matches!(timer.kind, TimerKind::Job | TimerKind::LockAlarm) {
            self.wire.outlooks[process].wheel.rang(self.wire.now);
        }
        self.deliver(process, &ClientDue::Timer { timer, due: self.wire.now });
    }

    /// Inlined, it shrinks to one arm wherever the caller knows what is due.
    #[inline(always)]
    pub(super) fn deliver(&mut self, process: usize, due: &ClientDue) {
        if self.processes[process].blocks(due) {
            return self.hold_back(process, *due);
        }
        match *due {
            ClientDue::Reply { caller, ref response, op, script, waited } => {
                if self.triggers.any()
                    && self.after_command(process, op, script, waited)
                    && self.processes[process].blocks(due)
                {
                    return self.hold_back(process, *due);
                }
                self.on_reply(caller, response)
            }
            ClientDue::Timer { timer, due } if self.wire.queue.take_timer(timer, due) => self.on_timer(timer),
            ClientDue::Timer { .. } => {}
            ClientDue::Unlocked { sibling } => {
                if let Some(thread) = self.rooms[sibling as usize].on_message() {
                    self.wake(thread);
                }
            }
            ClientDue::Granted { thread } => self.wake(thread),
            ClientDue::Redial { node } => self.store.redial(node.into(), process, &mut self.wire),
            ClientDue::DatabaseReply { thread, call, version } => {
                self.on_database_reply(thread as usize, call, version)
            }
            ClientDue::Proceed { thread, job } if self.jobs[thread as usize].is(job) => {
                self.begin_step(thread as usize)
            }
            ClientDue::CallRedis { thread, job } if self.jobs[thread as usize].is(job) => {
                self.call_redis(thread as usize)
            }
            ClientDue::Proceed { .. } | ClientDue::CallRedis { .. } => {}
        }
    }

    #[inline]
    fn on_reply(&mut self, caller: Caller, response: &Response) {
        let thread = caller.thread as usize;
        match caller.watchdog {
            None => self.with_locker(thread, |locker, cx| locker.on_response(response, cx)),
            Some(lane) => self.on_renewal_reply(thread, lane, response),
        }
    }

    fn wake(&mut self, thread: u32) {
        self.with_locker(thread as usize, |locker, cx| locker.wake(cx));
    }

    #[cold]
    fn hold_back(&mut self, process: usize, due: ClientDue) {
        if let ClientDue::Timer { timer, due } = due
            && due == self.wire.now
        {
            self.report_blocked_renewal(timer);
        }
        self.processes[process].inbox.push(due);
    }

    #[inline]
    fn on_timer(&mut self, Timer { thread, lane, kind }: Timer) {
        let thread = thread as usize;
        match kind {
            TimerKind::Job => self.on_job_timer(thread),
            TimerKind::LockTimeout => self.with_locker(thread, |locker, cx| locker.on_timeout(cx)),
            TimerKind::LockAlarm => self.with_locker(thread, |locker, cx| locker.on_alarm(cx)),
            TimerKind::RenewTimeout => self.on_renewal_timeout(thread, lane),
            TimerKind::RenewAlarm => self.renew(thread, lane, false),
            TimerKind::Beat => self.on_beat(thread, lane),
        }
    }

    fn threads_of(&mut self, process: usize) -> Range<usize> {
        let threads = self.plan.thread_range(process);
        self.wire.charge(2 * threads.len());
        threads
    }

    fn drain_inbox(&mut self, process: usize) {
        self.wire.charge(self.processes[process].inbox.len());
        for due in std::mem::take(&mut self.processes[process].inbox) {
            self.deliver(process, &due);
        }
    }

    /// Where timers have a thread of their own, a timeout can beat a reply that came before it.
    fn race_timeouts(&mut self, process: usize) {
        let library = self.plan.library_of(process.into(), self.wire.now);
        if library.tick.high == 0 || !self.wire.outlooks[process].wheel.wakes_first() {
            return;
        }
        for index in 0..self.processes[process].inbox.len() {
            let due = self.processes[process].inbox[index];
            if let ClientDue::Timer { timer, .. } = due
                && matches!(timer.kind, TimerKind::LockTimeout | TimerKind::RenewTimeout)
                && !self.processes[process].blocks(&due)
            {
                self.deliver(process, &due);
            }
        }
    }

    pub(super) fn freeze(&mut self, process: usize) {
        self.processes[process].frozen += 1;
        if self.processes[process].frozen == 1 {
            self.wire.record(Event::Frozen { process: process.into(), frozen: true });
            self.threads_of(process).for_each(|thread| self.suspend_work(thread));
        }
    }

    pub(super) fn thaw(&mut self, process: usize) {
        self.processes[process].frozen -= 1;
        if self.processes[process].frozen == 0 {
            self.wire.record(Event::Frozen { process: process.into(), frozen: false });
            self.threads_of(process).for_each(|thread| self.resume_work(thread));
            self.race_timeouts(process);
            self.drain_inbox(process);
        }
    }

    pub(super) fn stall(&mut self, process: usize) {
        self.processes[process].stalled += 1;
    }

    pub(super) fn unstall(&mut self, process: usize) {
        self.processes[process].stalled -= 1;
        self.drain_inbox(process);
    }

    pub(super) fn interrupt(&mut self, process: usize, how: Ending) {
        self.threads_of(process).for_each(|thread| self.end_job(thread, how));
    }

    pub(super) fn crash(&mut self, process: usize, for_good: bool) {
        self.processes[process].down += 1;
        self.processes[process].restarts += 1;
        // Closing the sockets ends the subscriptions, and the dead process sends nothing.
        self.store.disconnect(process);
        self.wire.outlooks[process].view.replicas = None;
        self.wire.forget(process_party(process));
        self.wire.charge(8 * self.plan.processes[process].threads.count * self.plan.servers.nodes);
        for thread in self.threads_of(process) {
            self.lockers[thread].forget_subscription();
            self.end_job(thread, Ending::Crashed);
            self.stop_watchdogs(thread);
            if for_good {
                self.cancel_jobs(thread);
            }
        }
        self.rooms[self.plan.thread_range(process)].fill(Waitroom::default());
    }

    /// Jobs that fell due meanwhile start now. Replies meant for the old process are ignored by their ids.
    pub(super) fn restart(&mut self, process: usize) {
        self.processes[process].down -= 1;
        self.drain_inbox(process);
    }
}
