//! When each fault begins and ends, and whom it hits.

use index_vec::IndexVec;

use super::queue::{Pending, Rank};
use super::world::World;
use crate::client::Input;
use crate::plan::{Onset, PlannedFault};
use crate::scenario::{Anchor, FaultKind, Micros, Sent, Share, Span};
use crate::server::{Failover, Operation, Outbound};
use crate::trace::{Event, FaultId, NodeId, Party, ProcessId, SessionOp};

#[derive(Clone, Copy, Debug)]
pub(super) enum FaultStep {
    Begin(FaultId),
    /// `on` is `None` for a fault between two sides.
    End {
        fault: FaultId,
        on: Option<Party>,
    },
    /// A throttled process has used its share of a period.
    Throttle(Throttling),
    /// Its next period begins.
    Unthrottle(Throttling),
    /// A delay has begun to deliver, so pings are answered again.
    DelayFilled,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Throttling {
    fault: FaultId,
    process: ProcessId,
    until: Micros,
}

/// A fault that waits for a step or a command.
#[derive(Clone, Copy, Debug)]
struct Trigger {
    fault: FaultId,
    /// The one target that it waits for and will hit, if each has its own.
    target: Option<Party>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Faults<'p> {
    /// The plan's, and then those that were injected.
    all: IndexVec<FaultId, &'p PlannedFault>,
    triggers: Vec<Trigger>,
}

impl Faults<'_> {
    #[inline]
    pub fn has_triggers(&self) -> bool {
        !self.triggers.is_empty()
    }
}

/// The ranged values of a fault. Each number is part of a stream's name.
#[derive(Clone, Copy)]
enum Drawn {
    At = 0,
    For = 1,
    By = 2,
}

impl<'p> World<'p> {
    /// Adds a fault to a run that is under way, as if the plan had listed it last. One whose time has passed
    /// begins at once.
    pub fn inject(&mut self, fault: &'p PlannedFault) -> FaultId {
        let id = self.add_fault(fault);
        let horizon = self.plan.horizon_with(self.faults.all.iter().copied());
        self.horizon = Some(horizon);
        self.stops_at = self.plan.duration.map_or(horizon, |_| self.stops_at);
        id
    }

    pub(super) fn add_fault(&mut self, fault: &'p PlannedFault) -> FaultId {
        let id = self.faults.all.push(fault);
        match fault.onset {
            Onset::At(at) => {
                let begins_at = self.draw(fault, Drawn::At, at).max(self.env.now);
                self.env.queue.schedule(begins_at, Rank::Onset, Pending::Fault(FaultStep::Begin(id)));
            }
            Onset::After(..) => self.faults.triggers.push(Trigger { fault: id, target: None }),
            Onset::AfterOwn(_) => self
                .faults
                .triggers
                .extend(fault.on.iter().map(|&on| Trigger { fault: id, target: Some(on) })),
        }
        id
    }

    /// Asking twice gives the same value.
    fn draw(&self, fault: &PlannedFault, what: Drawn, span: Span) -> Micros {
        if !span.is_range() {
            return span.low;
        }
        let target = self.env.links.stream_name(fault.on.first().copied().unwrap_or(Party::Detector));
        target.and_text(fault.kind.word()).and(fault.ordinal.into()).and(what as u64).stream().draw(span)
    }

    fn schedule(&mut self, time: Micros, step: FaultStep) {
        self.env.queue.schedule(time, Rank::Fault, Pending::Fault(step));
    }

    /// Begins the faults that wait for this process to complete this.
    pub(super) fn trigger(&mut self, process: ProcessId, completed: Anchor) {
        let Faults { all, triggers } = &mut self.faults;
        let party = Party::Process(process);
        let is_due = |trigger: &mut Trigger| match &all[trigger.fault].onset {
            Onset::After(anchor, watched) => {
                *anchor == completed && (watched.is_empty() || watched.contains(&party))
            }
            Onset::AfterOwn(anchor) => *anchor == completed && trigger.target == Some(party),
            Onset::At(_) => false,
        };
        self.env.charge(triggers.len());
        let due: Vec<Trigger> = triggers.extract_if(.., is_due).collect();
        for Trigger { fault, target } in due {
            self.begin_fault(fault, target);
        }
    }

    /// A command is complete when its reply has come, before the client acts on it.
    pub(super) fn trigger_after_reply(&mut self, process: ProcessId, input: &Input) {
        let (connection, id, acknowledged) = match *input {
            Input::Packet(connection, Outbound::Reply(response)) => {
                (connection, response.id, response.acknowledged)
            }
            Input::Packet(connection, Outbound::Lease(id, _)) => (connection, id, None),
            _ => return,
        };
        let Some(operation) = self.processes[process].client.request(connection, id) else { return };
        let has_waited = acknowledged.is_some_and(|acknowledged| acknowledged.wanted > 0);
        for &command in Sent::ALL {
            if counts_as(operation, command) || (has_waited && command == Sent::Wait) {
                self.trigger(process, Anchor::Command(command));
            }
        }
    }

    pub(super) fn take_fault_step(&mut self, step: FaultStep) {
        match step {
            FaultStep::Begin(fault) => self.begin_fault(fault, None),
            FaultStep::End { fault, on } => self.end_fault(fault, on),
            FaultStep::Throttle(throttling) => {
                self.freeze(throttling.process);
                let fault = self.faults.all[throttling.fault];
                let next_period = self.env.now + fault.period - running_time(fault);
                self.schedule(next_period.min(throttling.until), FaultStep::Unthrottle(throttling));
            }
            FaultStep::Unthrottle(throttling) => {
                self.thaw(throttling.process);
                self.begin_period(throttling);
            }
            FaultStep::DelayFilled => self.service.review(&mut self.env),
        }
    }

    /// Each period of a throttled process begins by running.
    fn begin_period(&mut self, throttling: Throttling) {
        let fault = self.faults.all[throttling.fault];
        let running = running_time(fault);
        if running < fault.period && self.env.now + running < throttling.until {
            self.schedule(self.env.now + running, FaultStep::Throttle(throttling));
        }
    }

    fn begin_fault(&mut self, id: FaultId, only: Option<Party>) {
        let fault = self.faults.all[id];
        let lasts = fault.lasts.map(|lasts| self.draw(fault, Drawn::For, lasts));
        let size = self.draw(fault, Drawn::By, fault.by.size);
        let by = if fault.by.backwards { -size } else { size };
        let (now, primary) = (self.env.now, self.service.primary());
        match fault.kind {
            FaultKind::Failover => {
                if self.service.can_fail_over() {
                    self.env.record(Event::FaultBegan { fault: id, on: Some(Party::Node(primary)) });
                    self.service.begin_failover(Failover { fault: id, to: fault.to }, lasts, &mut self.env);
                    self.crash_node(primary, false);
                }
            }
            FaultKind::MigrateSlot => {
                self.announce(id, Some(Party::Node(primary)), lasts);
                if let Some(redis) = self.service.as_redis() {
                    redis.migrate_slot(now, lasts.unwrap_or(0), 2 * self.plan.latency.low);
                }
            }
            FaultKind::Partition | FaultKind::Delay => {
                self.announce(id, None, lasts);
                let delay = (fault.kind == FaultKind::Delay).then_some(by);
                self.env.links.disrupt(id, fault.sides(), delay, now);
                self.service.review(&mut self.env);
                if delay.is_some() && self.plan.servers.is_replicated() {
                    self.schedule(now + by, FaultStep::DelayFilled);
                }
            }
            FaultKind::Pause
            | FaultKind::Stall
            | FaultKind::Throttle
            | FaultKind::Crash
            | FaultKind::Interrupt
            | FaultKind::ClockJump
            | FaultKind::Evict
            | FaultKind::Command => {
                for &target in fault.on.iter().filter(|&&target| only.is_none_or(|only| only == target)) {
                    self.announce(id, Some(target), lasts);
                    self.hit(id, target, lasts, by);
                }
            }
        }
    }

    fn announce(&mut self, fault: FaultId, on: Option<Party>, lasts: Option<Micros>) {
        self.env.record(Event::FaultBegan { fault, on });
        if let Some(lasts) = lasts {
            self.schedule(self.env.now + lasts, FaultStep::End { fault, on });
        }
    }

    /// The plan has refused each pair of kind and target that does nothing here.
    fn hit(&mut self, id: FaultId, target: Party, lasts: Option<Micros>, by: Micros) {
        let fault = self.faults.all[id];
        match (fault.kind, target) {
            (FaultKind::Pause, Party::Process(process)) => self.freeze(process),
            (FaultKind::Stall, Party::Process(process)) => self.stall(process),
            (FaultKind::Throttle, Party::Process(process)) => {
                self.begin_period(Throttling { fault: id, process, until: self.env.now + lasts.unwrap_or(0) })
            }
            (FaultKind::Crash, Party::Process(process)) => {
                self.crash(process, lasts.is_none(), fault.power_loss)
            }
            (FaultKind::Interrupt, Party::Process(process)) => self.interrupt(process),
            (FaultKind::ClockJump, Party::Process(process)) => self.processes[process].client.jump_clock(by),
            (FaultKind::Pause, Party::Node(node)) => self.service.pause(node, &mut self.env),
            (FaultKind::Crash, Party::Node(node)) => self.crash_node(node, fault.power_loss),
            _ => self.hit_redis(fault, target, by),
        }
    }

    /// Other stores have no detector, and no wall clock ends their locks.
    fn hit_redis(&mut self, fault: &'p PlannedFault, target: Party, by: Micros) {
        let Some(redis) = self.service.as_redis() else { return };
        match (fault.kind, target, &fault.command) {
            (FaultKind::ClockJump, Party::Node(node), _) => redis.jump_clock(node, by, &mut self.env),
            (FaultKind::Evict, Party::Node(node), _) => redis.evict(node, &mut self.env),
            (FaultKind::Command, Party::Node(node), Some(command)) => {
                redis.run_command(node, command, &mut self.env)
            }
            (FaultKind::Pause | FaultKind::Crash, Party::Detector, _) => redis.stop_detector(&mut self.env),
            _ => {}
        }
    }

    fn crash_node(&mut self, node: NodeId, power_loss: bool) {
        self.service.crash(node, power_loss, &mut self.env);
        self.env.reset_all(node);
    }

    fn restart_node(&mut self, node: NodeId) {
        self.service.restart(node, &mut self.env);
        self.env.charge(self.processes.len());
        for process in self.processes.indices() {
            self.deliver_to_client(process, &Input::NodeIsBack(node));
        }
    }

    fn end_fault(&mut self, fault: FaultId, on: Option<Party>) {
        self.env.record(Event::FaultEnded { fault, on });
        match (self.faults.all[fault].kind, on) {
            (FaultKind::Partition | FaultKind::Delay, _) => {
                self.env.heal(fault);
                self.service.review(&mut self.env);
            }
            (FaultKind::Pause, Some(Party::Process(process))) => self.thaw(process),
            (FaultKind::Stall, Some(Party::Process(process))) => self.unstall(process),
            (FaultKind::Crash, Some(Party::Process(process))) => self.restart(process),
            (FaultKind::Pause, Some(Party::Node(node))) => self.service.resume(node, &mut self.env),
            (FaultKind::Crash, Some(Party::Node(node))) => self.restart_node(node),
            (FaultKind::Pause | FaultKind::Crash, Some(Party::Detector)) => {
                if let Some(redis) = self.service.as_redis() {
                    redis.resume_detector(&mut self.env);
                }
            }
            (FaultKind::MigrateSlot, _) => {
                if let Some(redis) = self.service.as_redis() {
                    redis.close_slot(&mut self.env);
                }
            }
            // A throttle knows its own end, and the rest have none.
            _ => {}
        }
    }
}

/// How much of each period a throttled process runs.
fn running_time(fault: &PlannedFault) -> Micros {
    (i128::from(fault.period) * i128::from(fault.share.0) / i128::from(Share::WHOLE)) as Micros
}

/// A script counts as `EVAL` and as the command that does its work. Another store's request counts as the
/// script or command that would do its work in Redis.
fn counts_as(operation: Operation, command: Sent) -> bool {
    match operation {
        Operation::Redis(request) => {
            command.word() == request.main_command() || (command == Sent::Eval && request.is_script())
        }
        Operation::Session(request) => match request.op {
            SessionOp::Join | SessionOp::List | SessionOp::PutLease { .. } | SessionOp::GetLock { .. } => {
                matches!(command, Sent::Set | Sent::Eval)
            }
            SessionOp::KeepAlive | SessionOp::Ping => matches!(command, Sent::Pexpire | Sent::Eval),
            SessionOp::Leave | SessionOp::EmptyLease { .. } | SessionOp::ReleaseLock => {
                matches!(command, Sent::Del | Sent::Eval)
            }
            SessionOp::Ask | SessionOp::GetLease | SessionOp::HasLock => command == Sent::Get,
            SessionOp::Grant { .. }
            | SessionOp::Revoke
            | SessionOp::Connect { .. }
            | SessionOp::Reconnect
            | SessionOp::Create
            | SessionOp::Watch => false,
        },
    }
}
