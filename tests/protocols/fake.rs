//! One client with a host that only records. The test gives the replies and moves the time.

use leaseline::client::{Client, HoldSetup, Host, Input, Signal, TimerName, Wake};
use leaseline::net::{ConnectionId, Connections, Loss};
use leaseline::plan::{Plan, load};
use leaseline::random::{Chance, DEFAULT_SEED, StreamName};
use leaseline::redis::Reply;
use leaseline::scenario::{Action, MS, Micros};
use leaseline::server::{Acknowledged, Inbound, Operation, Outbound, Response, WaitFor};
use leaseline::trace::{CallResult, Event, Exchange, HoldEvent, HoldId, NodeId, Party, ProcessId, Renewal};

pub const ACQUIRED: Option<CallResult> = Some(CallResult::Acquired { token: 0 });
pub const UNLOCKED: Option<CallResult> = Some(CallResult::Unlocked { was_ours: Some(true) });

/// What an acquire script answers.
pub const GRANTED: Reply = Reply::Nil;
pub const YES: Reply = Reply::Int(1);
pub const NO: Reply = Reply::Int(0);

struct Recorder {
    now: Micros,
    connections: Connections,
    /// Sent since the test last looked.
    sent: Vec<String>,
    unanswered: Vec<(ConnectionId, Inbound)>,
    wakes: Vec<(Micros, TimerName)>,
    posted: Vec<Input>,
    renewals: Vec<Renewal>,
}

/// Such as `r1 SET`, `r2 renew` or `r1 hello`.
fn describe(connection: ConnectionId, packet: &Inbound) -> String {
    let name = match packet {
        Inbound::Hello => "hello",
        Inbound::HangUp => "hang-up",
        Inbound::Request(envelope) if envelope.wait_for == WaitFor::Uncounted => "INFO",
        Inbound::Request(envelope) => match envelope.operation {
            Operation::Redis(request) if request.is_script() => request.script_name(),
            Operation::Redis(request) => request.command(),
            Operation::Session(request) => request.op.word(),
        },
    };
    let server = connection.server.as_node().map_or("db".into(), |node| format!("r{}", node.index() + 1));
    format!("{server} {name}")
}

impl Host for Recorder {
    fn now(&self) -> Micros {
        self.now
    }

    fn open(&mut self, process: ProcessId, server: Party) -> ConnectionId {
        self.connections.open(process, server)
    }

    fn close(&mut self, connection: ConnectionId) {
        self.connections.close(connection);
        self.unanswered.retain(|(other, _)| *other != connection);
    }

    fn send(&mut self, connection: ConnectionId, packet: Inbound, _: Loss) -> bool {
        self.sent.push(describe(connection, &packet));
        self.unanswered.push((connection, packet));
        true
    }

    fn wake_at(&mut self, at: Micros, _: ProcessId, timer: TimerName) {
        self.wakes.push((at, timer));
    }

    fn post(&mut self, _: ProcessId, input: Input) {
        self.posted.push(input);
    }

    fn record(&mut self, event: Event) {
        if let Event::Hold(_, HoldEvent::Renewal(renewal)) = event {
            self.renewals.push(renewal);
        }
    }

    fn log(&mut self, _: Exchange) {}

    fn charge(&mut self, _: usize) {}
}

pub struct Fake {
    client: Client<'static>,
    host: Recorder,
    /// The thread whose calls the test makes.
    thread: HoldId,
    signals: Vec<Signal>,
}

impl Fake {
    /// `tables` is a scenario without its client, which has two threads.
    pub fn new(tables: &str) -> Self {
        let text = format!("client = [{{ name = 'A', threads = 2 }}]\n{tables}");
        let plan: &'static Plan = Box::leak(Box::new(load(&text).unwrap().1));
        let (process, name) = (&plan.processes[ProcessId::FIRST], StreamName::new(DEFAULT_SEED));
        let setup = |id: HoldId| HoldSetup {
            id,
            key: plan.holds[id].key,
            counter: plan.holds[id].counter,
            sibling: plan.holds[id].sibling,
            thread_stem: plan.threads[plan.holds[id].thread].stem,
            process_stem: process.stem,
            constant_stem: plan.constant_stem,
            other_thread_stem: plan.other_thread_stem,
            stream_name: name,
        };
        let mut host = Recorder {
            now: 0,
            connections: Connections::new(1),
            sent: Vec::new(),
            unanswered: Vec::new(),
            wakes: Vec::new(),
            posted: Vec::new(),
            renewals: Vec::new(),
        };
        let holds: Vec<HoldSetup> = process.holds.iter().map(setup).collect();
        let library = (process.library_at(0), plan.library_of(ProcessId::FIRST, 0));
        let chance = Chance::new(DEFAULT_SEED, name);
        let client = Client::new((ProcessId::FIRST, name), &holds, library, &plan.servers, chance, &mut host);
        Fake { client, host, thread: process.holds.first, signals: Vec::new() }
    }

    /// Later calls and results are those of this thread, counted from 1.
    pub fn thread(&mut self, number: usize) -> &mut Self {
        self.thread = HoldId::new(number - 1);
        self
    }

    fn call(&mut self, action: Action) -> &mut Self {
        self.client.announce_call(self.thread, action, &mut self.host);
        let signal = self.client.begin_call(self.thread, &mut self.host);
        self.settle(signal)
    }

    pub fn lock(&mut self) -> &mut Self {
        self.call(Action::Lock)
    }

    pub fn check(&mut self) -> &mut Self {
        self.call(Action::Check)
    }

    pub fn unlock(&mut self) -> &mut Self {
        self.call(Action::Unlock)
    }

    fn give(&mut self, input: Input) -> &mut Self {
        let signal = self.client.handle(&input, &mut self.host);
        self.settle(signal)
    }

    fn settle(&mut self, signal: Option<Signal>) -> &mut Self {
        self.signals.extend(signal);
        while !self.host.posted.is_empty() {
            let input = self.host.posted.remove(0);
            self.give(input);
        }
        self
    }

    /// Asserts what was sent since the last look, with commas between.
    #[track_caller]
    pub fn sent(&mut self, expected: &str) -> &mut Self {
        assert_eq!(std::mem::take(&mut self.host.sent).join(", "), expected, "at {} ms", self.host.now / MS);
        self
    }

    /// Asserts how the thread's call has returned since the last look, if it has.
    #[track_caller]
    pub fn returned(&mut self, expected: Option<CallResult>) -> &mut Self {
        let is_own =
            |signal: &mut Signal| matches!(signal, Signal::Returned(hold, _) if *hold == self.thread);
        let results: Vec<Signal> = self.signals.extract_if(.., is_own).collect();
        assert_eq!(results, Vec::from_iter(expected.map(|result| Signal::Returned(self.thread, result))));
        self
    }

    pub fn was_told_of_loss(&self) -> bool {
        self.signals.contains(&Signal::Lost(self.thread))
    }

    pub fn renewals(&self) -> &[Renewal] {
        &self.host.renewals
    }

    #[track_caller]
    fn respond(&mut self, to: &str, reply: Reply, acknowledged: Option<Acknowledged>) -> &mut Self {
        let is_it = |(connection, packet): &(ConnectionId, Inbound)| describe(*connection, packet) == to;
        let position = self.host.unanswered.iter().rposition(is_it);
        let (connection, packet) =
            self.host.unanswered.remove(position.expect("such a packet is unanswered"));
        let answer = match packet {
            Inbound::Hello => Outbound::Welcome,
            Inbound::HangUp => panic!("nothing answers a hang-up"),
            Inbound::Request(envelope) => Outbound::Reply(Response { id: envelope.id, reply, acknowledged }),
        };
        self.give(Input::Packet(connection, answer))
    }

    /// Answers the latest such packets, which have commas between.
    #[track_caller]
    pub fn answer(&mut self, to: &str, reply: Reply) -> &mut Self {
        for one in to.split(", ") {
            self.respond(one, reply, None);
        }
        self
    }

    /// Asserts what was sent, and answers it all.
    #[track_caller]
    pub fn exchange(&mut self, expected: &str, reply: Reply) -> &mut Self {
        self.sent(expected).answer(expected, reply)
    }

    /// The same for a write whose `WAIT` for two replicas heard from so many.
    #[track_caller]
    pub fn exchange_with_acks(&mut self, expected: &str, reply: Reply, got: u8) -> &mut Self {
        self.sent(expected).respond(expected, reply, Some(Acknowledged { wanted: 2, got }))
    }

    /// Sends a packet on the first connection to a node, which is the one that the process shares.
    pub fn push(&mut self, node: usize, packet: Outbound) -> &mut Self {
        let connection = self.connections_to(node)[0];
        self.give(Input::Packet(connection, packet))
    }

    /// The node, counted from 1, drops every connection.
    pub fn reset(&mut self, node: usize) -> &mut Self {
        for connection in self.connections_to(node) {
            if self.host.connections.has_client(connection) {
                self.give(Input::Packet(connection, Outbound::Reset { at: self.host.now }));
            }
        }
        self
    }

    fn connections_to(&self, node: usize) -> Vec<ConnectionId> {
        self.host.connections.to(Party::Node(NodeId::new(node - 1))).collect()
    }

    pub fn jump_clock(&mut self, ms: i64) -> &mut Self {
        self.client.jump_clock(ms * MS);
        self
    }

    /// Lets time pass, and rings the timers that fall due.
    pub fn wait(&mut self, ms: i64) -> &mut Self {
        let until = self.host.now + ms * MS;
        loop {
            self.host.wakes.sort_by_key(|&(at, _)| at);
            if self.host.wakes.first().is_none_or(|&(at, _)| at > until) {
                self.host.now = until;
                return self;
            }
            let (at, name) = self.host.wakes.remove(0);
            self.host.now = at;
            match self.client.timer(name).map(|timer| timer.wake(at)) {
                Some(Wake::Ring) => _ = self.give(Input::Timer { name, rang_at: at }),
                Some(Wake::Again(later)) => self.host.wakes.push((later, name)),
                Some(Wake::Nothing) | None => {}
            }
        }
    }
}
