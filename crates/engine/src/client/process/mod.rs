//! One process's lock library: it hands each call, packet and timer to the part that it is for.

mod lines;
mod reports;

use smallvec::SmallVec;

use super::context::{Cue, Shared};
use super::hold::{Hold, HoldSetup, Phase};
use super::io::{HoldStreams, Io, Runtime};
use super::protocol::{Membership, Protocol};
use super::renewal::{Holder, Report};
use super::transport::{Answer, Arrival, Call, Transport, Wheel};
use super::{Backend, Caller, Host, Library, Timer, TimerName, Voter, Voters};
use crate::net::ConnectionId;
use crate::random::{Chance, StreamName};
use crate::redis::{Key, Wakes, Word};
use crate::scenario::{Action, Micros, OnLoss};
use crate::server::{Operation, Outbound, RequestId, Response, Servers};
use crate::trace::{CallResult, Event, HoldEvent, HoldId, LibraryId, NodeId, ProcessId, Renewal};

/// What a client deals with in turn, and not at all while its process is frozen or stalled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Packet(ConnectionId, Outbound),
    Timer {
        name: TimerName,
        rang_at: Micros,
    },
    /// A request found no connection, or lost it.
    Failed(Answer),
    /// A session's client passes a reply on to the thread that asked.
    Answered(HoldId, Response),
    /// It has given up the session under which the hold had this owner's lock.
    SessionLost(HoldId, Word),
    /// Another thread has passed a local lock to this hold, or its watch has fired or is gone.
    Wake(HoldId),
    /// A node has restarted, so the next attempt to reach it is worth playing.
    NodeIsBack(NodeId),
    /// The client has followed a failover, and has yet to subscribe there.
    PrimaryChanged,
}

/// What a job must be told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    Returned(HoldId, CallResult),
    /// A renewal found the lock lost, and the job has asked to know.
    Lost(HoldId),
}

#[derive(Clone, Debug)]
pub struct Client<'p> {
    holds: Vec<Hold<'p>>,
    shared: Shared<'p>,
    runtime: Runtime,
    restarts: u32,
    /// What the nodes are.
    backend: Backend,
}

impl<'p> Client<'p> {
    /// The holds have consecutive ids. `chance` places the process's timer wheel and its reconnects.
    pub fn new(
        (process, name): (ProcessId, StreamName),
        holds: &[HoldSetup],
        (library_id, library): (LibraryId, &'p Library),
        servers: &Servers,
        chance: Chance,
        host: &mut impl Host,
    ) -> Self {
        // The numbers are part of the streams' names. The job's own streams have those below.
        let streams = |hold: &HoldSetup| HoldStreams {
            thread: hold.stream_name.and(3).stream(),
            watchdog: hold.stream_name.and(4).stream(),
        };
        let runtime = Runtime {
            process,
            voters: Voters::first(servers.voters()),
            transport: Transport::new(
                process,
                name,
                &chance,
                holds.len(),
                servers,
                library.transport.connections,
                host,
            ),
            membership: Membership::new(process, servers.nodes, chance.branch("sessions")),
            wheel: Wheel::new(chance),
            clock_offset: 0,
            first_hold: holds[0].id,
            streams: holds.iter().map(streams).collect(),
        };
        let holds = holds.iter().map(|&setup| Hold::new(setup, library_id, library)).collect();
        let mut client =
            Client { holds, shared: Shared::default(), runtime, restarts: 0, backend: servers.backend };
        client.start(host);
        client
    }

    fn start(&mut self, host: &mut impl Host) {
        if self.runtime.membership.has_jobs_left {
            let (hold, shared, io) = self.parts(self.runtime.first_hold, host);
            hold.start(shared, io);
        }
    }

    /// No thread of the process will call the library again.
    pub fn wind_down(&mut self, host: &mut impl Host) {
        self.runtime.membership.has_jobs_left = false;
        self.shared.sessions.close_if_unneeded(&self.runtime.membership, host);
    }

    #[inline]
    fn position(&self, hold: HoldId) -> usize {
        hold.index() - self.runtime.first_hold.index()
    }

    fn hold(&self, hold: HoldId) -> &Hold<'p> {
        &self.holds[self.position(hold)]
    }

    /// A hold, and what it works with.
    #[inline]
    fn parts<'a, H>(
        &'a mut self,
        hold: HoldId,
        host: &'a mut H,
    ) -> (&'a mut Hold<'p>, &'a mut Shared<'p>, Io<'a, H>) {
        let position = self.position(hold);
        (&mut self.holds[position], &mut self.shared, Io { runtime: &mut self.runtime, host })
    }

    /// The settings of a lock call that is about to be made.
    #[inline]
    pub fn adopt(&mut self, hold: HoldId, library_id: LibraryId, library: &'p Library) {
        let position = self.position(hold);
        self.holds[position].adopt(library_id, library);
        self.runtime.transport.connecting = self.holds[position].state.library.transport.connections;
    }

    pub fn library(&self, hold: HoldId) -> &'p Library {
        self.hold(hold).state.library
    }

    /// How many locks the job has taken and not yet called unlock on.
    pub fn depth(&self, hold: HoldId) -> u32 {
        self.hold(hold).state.depth
    }

    pub fn is_in_call(&self, hold: HoldId) -> bool {
        self.hold(hold).phase != Phase::Idle
    }

    /// Whether the thread waits for a reply or an alarm.
    pub fn is_waiting(&self, hold: HoldId) -> bool {
        let state = &self.hold(hold).state;
        state.call.is_under_way() || state.alarm.due().is_some()
    }

    /// A job calls lock, check or unlock. [`Client::begin_call`] follows as soon as no stall is in the way.
    pub fn announce_call(&mut self, hold: HoldId, action: Action, host: &mut impl Host) {
        let position = self.position(hold);
        self.holds[position].announce(action, self.restarts, host);
    }

    pub fn begin_call(&mut self, id: HoldId, host: &mut impl Host) -> Option<Signal> {
        let (hold, shared, io) = self.parts(id, host);
        Some(Signal::Returned(id, hold.begin(shared, io)?))
    }

    /// The job has learnt that its lock is gone.
    pub fn forget(&mut self, hold: HoldId, host: &mut impl Host) {
        let (hold, shared, io) = self.parts(hold, host);
        hold.forget(shared, io);
    }

    /// The job breaks off the lock or check call that it is in, and keeps what it holds.
    pub fn interrupt(&mut self, hold: HoldId, host: &mut impl Host) {
        let (hold, shared, io) = self.parts(hold, host);
        hold.interrupt(shared, io);
    }

    /// The job ends, perhaps in the middle of a call. Its watchdog goes on.
    pub fn abandon(&mut self, hold: HoldId, host: &mut impl Host) {
        let (hold, shared, io) = self.parts(hold, host);
        hold.abandon(shared, io);
    }

    /// The process dies, with all that it knew. It sends nothing more.
    pub fn crash(&mut self) {
        self.restarts += 1;
        self.holds.iter_mut().for_each(Hold::reset);
        self.shared = Shared::default();
    }

    pub fn restart(&mut self, host: &mut impl Host) {
        self.runtime.transport.restart(host);
        self.start(host);
    }

    pub fn jump_clock(&mut self, by: Micros) {
        self.runtime.clock_offset += by;
    }

    pub fn primary(&self) -> NodeId {
        self.runtime.transport.primary()
    }

    /// [`Input::PrimaryChanged`] must follow.
    pub fn follow(&mut self, primary: NodeId, host: &mut impl Host) {
        self.runtime.transport.follow(primary, host);
    }

    /// The request that a reply would answer.
    pub fn request(&self, connection: ConnectionId, request: RequestId) -> Option<Operation> {
        if let Some(&hold) = self.shared.lines.get(&connection.socket) {
            self.hold(hold).protocol.request(request)
        } else if self.is_to_member(connection) {
            self.shared.sessions.request(request)
        } else {
            self.runtime.transport.request(connection, request)
        }
    }

    /// Whether it goes to a lock's store that is not Redis.
    #[inline]
    fn is_to_member(&self, connection: ConnectionId) -> bool {
        self.backend != Backend::Redis && connection.server.as_node().is_some()
    }

    /// `None` if the part that had it is gone.
    #[cfg_attr(for_speed, inline(always))]
    pub fn timer(&mut self, name: TimerName) -> Option<&mut Timer> {
        match name {
            TimerName::Timeout(caller) => Some(&mut self.call(caller)?.0.timer),
            TimerName::Alarm(Caller::Thread(hold)) => {
                let position = self.position(hold);
                Some(&mut self.holds[position].state.alarm)
            }
            TimerName::Alarm(Caller::Watchdog(hold)) => {
                let position = self.position(hold);
                Some(&mut self.holds[position].state.watchdog.as_mut()?.alarm)
            }
            TimerName::Alarm(Caller::RenewalEntry(sibling, voters)) => {
                self.shared.redisson.alarm(sibling, voters)
            }
            TimerName::RenewalTask(voters) => self.shared.redisson.task_timer(voters),
            TimerName::Redial(node) => Some(self.runtime.transport.redial_timer(node)),
            TimerName::Session(name) => self.shared.sessions.timer(name),
            TimerName::Protocol(hold) => {
                let position = self.position(hold);
                self.holds[position].protocol.timer()
            }
        }
    }

    /// A timer has rung, whether or not the process can act on it.
    #[inline]
    pub fn note_ring(&mut self, name: TimerName, now: Micros) {
        let is_on_wheel = !matches!(
            name,
            TimerName::Alarm(Caller::Thread(_))
                | TimerName::Redial(_)
                | TimerName::Session(_)
                | TimerName::Protocol(_)
        );
        if is_on_wheel {
            self.runtime.wheel.rang(now);
        }
    }

    /// After a pause, whether timeouts are handled before the replies that came earlier.
    pub fn timeouts_win(&mut self, library: &Library) -> bool {
        library.transport.tick.is_some() && self.runtime.wheel.wakes_first()
    }

    /// A caller's call and library, with the runtime that they need.
    #[cfg_attr(for_speed, inline(always))]
    fn call(&mut self, caller: Caller) -> Option<(&mut Call, &'p Library, &mut Runtime)> {
        let first = self.runtime.first_hold.index();
        let (call, library) = match caller {
            Caller::Thread(hold) => {
                let state = &mut self.holds[hold.index() - first].state;
                (&mut state.call, state.library)
            }
            Caller::Watchdog(hold) => {
                let watchdog = self.holds[hold.index() - first].state.watchdog.as_mut()?;
                (&mut watchdog.renewer.call, watchdog.library)
            }
            Caller::RenewalEntry(sibling, voters) => self.shared.redisson.call(sibling, voters)?,
        };
        Some((call, library, &mut self.runtime))
    }

    pub fn handle(&mut self, input: &Input, host: &mut impl Host) -> Option<Signal> {
        match *input {
            Input::Packet(connection, ref packet) => return self.receive(connection, packet, host),
            Input::Timer { name, rang_at } => {
                return if self.timer(name)?.take(rang_at) { self.ring(name, host) } else { None };
            }
            Input::Failed(ref answer) => return self.on_answer(answer, host),
            Input::Answered(hold, ref response) => {
                let position = self.position(hold);
                if self.holds[position].accept(response) {
                    return self.resume(hold, Cue::Answered, host);
                }
            }
            Input::SessionLost(hold, owner) => {
                return self
                    .on_renewal(Report { holder: Holder { hold, owner }, renewal: Renewal::Refused }, host);
            }
            Input::Wake(hold) => return self.resume(hold, Cue::Woken, host),
            Input::NodeIsBack(node) if self.backend != Backend::Redis => {
                self.shared.sessions.on_member_back(node, &mut self.runtime.membership, host)
            }
            Input::NodeIsBack(node) => self.runtime.transport.on_node_back(node, host),
            Input::PrimaryChanged => self.runtime.transport.move_subscriptions(host),
        }
        None
    }

    #[cfg_attr(for_speed, inline(always))]
    pub fn receive(
        &mut self,
        connection: ConnectionId,
        packet: &Outbound,
        host: &mut impl Host,
    ) -> Option<Signal> {
        if self.is_to_member(connection) {
            self.receive_from_member(connection, packet, host);
            return None;
        }
        match self.runtime.transport.receive(connection, packet, host)? {
            Arrival::Answer(answer) => self.on_answer(&answer, host),
            Arrival::Published(voter, key, wakes) => self.on_message(voter, key, wakes, host),
            Arrival::Welcomed(caller, request) => {
                let (call, library, runtime) = self.call(caller)?;
                call.restart_timeout(request, library, &mut Io { runtime, host });
                None
            }
            Arrival::Replaced(caller, request) => {
                let (call, library, runtime) = self.call(caller)?;
                call.time_out_now(request, library, &mut Io { runtime, host });
                None
            }
        }
    }

    #[inline(never)]
    fn on_message(&mut self, from: Voter, key: Key, wakes: Wakes, host: &mut impl Host) -> Option<Signal> {
        let room = self.shared.waitrooms.hearing(from, key)?;
        let woken: SmallVec<HoldId, 1> = match wakes {
            Wakes::UpTo(most) => room.wake_up_to(most).collect(),
            Wakes::All => room.wake_all().collect(),
            Wakes::Only(owner) => {
                host.charge(self.holds.len());
                let is_it = |hold: &&Hold| {
                    (hold.phase, hold.state.key, hold.state.owner) == (Phase::Locking, key, owner)
                };
                self.holds.iter().find(is_it).and_then(|hold| room.call(hold.state.id)).into_iter().collect()
            }
        };
        let (&first, others) = woken.split_first()?;
        others.iter().for_each(|&hold| host.post(self.runtime.process, Input::Wake(hold)));
        self.resume(first, Cue::Woken, host)
    }

    #[cfg_attr(for_speed, inline(always))]
    fn on_answer(&mut self, answer: &Answer, host: &mut impl Host) -> Option<Signal> {
        let (call, library, runtime) = self.call(answer.caller)?;
        let is_over = call.on_answer(answer, library, &mut Io { runtime, host });
        if is_over { self.on_call_over(answer.caller, host) } else { None }
    }

    /// A timer has rung, and is unset.
    #[cfg_attr(for_speed, inline(always))]
    pub fn ring(&mut self, name: TimerName, host: &mut impl Host) -> Option<Signal> {
        match name {
            TimerName::Timeout(caller) => {
                let (call, library, runtime) = self.call(caller)?;
                if call.on_timeout(library, &mut Io { runtime, host }) {
                    return self.on_call_over(caller, host);
                }
            }
            TimerName::Alarm(Caller::Thread(hold)) => return self.resume(hold, Cue::Alarm, host),
            TimerName::Alarm(Caller::Watchdog(hold)) => {
                let (hold, _, mut io) = self.parts(hold, host);
                let report = hold.state.watchdog.as_mut()?.on_alarm(&mut io)?;
                return self.on_renewal(report, host);
            }
            TimerName::Alarm(Caller::RenewalEntry(sibling, voters)) => {
                self.shared.redisson.on_alarm(sibling, voters, &mut Io { runtime: &mut self.runtime, host });
            }
            TimerName::RenewalTask(voters) => {
                self.shared.redisson.run_task(voters, &mut Io { runtime: &mut self.runtime, host });
            }
            TimerName::Redial(node) => self.runtime.transport.redial(node, host),
            TimerName::Session(name) => self.shared.sessions.ring(name, &mut self.runtime.membership, host),
            TimerName::Protocol(hold) => self.ring_protocol(hold, host),
        }
        None
    }

    #[cfg_attr(for_speed, inline(always))]
    fn on_call_over(&mut self, caller: Caller, host: &mut impl Host) -> Option<Signal> {
        let report = match caller {
            Caller::Thread(hold) => return self.resume(hold, Cue::Answered, host),
            Caller::Watchdog(hold) => {
                let (hold, _, mut io) = self.parts(hold, host);
                hold.state.watchdog.as_mut()?.on_call_over(&mut io)
            }
            Caller::RenewalEntry(sibling, voters) => self.shared.redisson.on_call_over(
                sibling,
                voters,
                &mut Io { runtime: &mut self.runtime, host },
            ),
        };
        self.on_renewal(report?, host)
    }

    #[inline]
    fn resume(&mut self, id: HoldId, cue: Cue, host: &mut impl Host) -> Option<Signal> {
        let (hold, shared, io) = self.parts(id, host);
        Some(Signal::Returned(id, hold.resume(cue, shared, io)?))
    }

    fn on_renewal(&mut self, Report { holder, renewal }: Report, host: &mut impl Host) -> Option<Signal> {
        let (hold, shared, io) = self.parts(holder.hold, host);
        let (library, holds) = (hold.state.library, hold.state.depth > 0);
        // With no hold there is none to lose: the renewal has raced its own unlock.
        if holds || renewal != Renewal::Refused {
            io.host.record(Event::Hold(holder.hold, HoldEvent::Renewal(renewal)));
        }
        let may_abort = renewal == Renewal::Refused && library.on_loss == OnLoss::Abort;
        if may_abort && holds && holder.owner == hold.state.owner && !hold.is_watched(shared, io) {
            return Some(Signal::Lost(holder.hold));
        }
        self.resume(holder.hold, Cue::RenewalOver, host)
    }
}
