//! Curator's `InterProcessMutex` with `ExponentialBackoffRetry(1000, 3)`, on ZooKeeper servers with the sample
//! tick of 2 s.

mod client;
mod hosts;

pub(super) use client::ZooKeeperClient;

use super::session::{self, Membership, Outcome, Pending};
use super::{INNER_UNLOCK, Keys, Protocol, Row};
use crate::client::context::{Context, Cue};
use crate::client::{Backend, Host, Library};
use crate::scenario::{LockSettings, Micros, Recipe, SECOND, Span};
use crate::server::Response;
use crate::trace::{CallResult, SessionOp};
use client::{Node, Terms};

pub(super) const ROW: Row = Row {
    backend: Backend::Consensus,
    keys: Keys::Usual,
    takes_no_ttl: false,
    is_written_by_hand: false,
    versions_run: &["5.9.0"],
    library,
    protocol: |_| InterProcessMutex::default().into(),
};

/// Twenty ticks. Curator asks for 60 s, and so gets this.
const LONGEST_SESSION: Micros = 40 * SECOND;
/// Two ticks.
const SHORTEST_SESSION: Micros = 4 * SECOND;
const LONGEST_PING_GAP: Micros = 10 * SECOND;
/// How long a request waits for a connection before its first try.
const CONNECTION_TIMEOUT: Micros = 15 * SECOND;
const RETRIES: u8 = 3;

fn library(recipe: Recipe, settings: &LockSettings) -> Library {
    let granted = |asked: Micros| asked.clamp(SHORTEST_SESSION, LONGEST_SESSION);
    session::library(recipe, settings, LONGEST_SESSION, granted, |session| {
        (session / 3).min(LONGEST_PING_GAP)
    })
}

/// Where a thread is with its current request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Asking,
    AwaitingConnection,
    BackingOff,
    /// The watch is set, and the thread lists the nodes again when it fires.
    Watching,
}

#[derive(Clone, Debug)]
pub(in crate::client) struct InterProcessMutex {
    op: SessionOp,
    stage: Stage,
    pending: Pending,
    /// How often this request has lost its connection.
    failures: u8,
    /// How often this lock call has found its node gone.
    rejoins: u8,
    looks: u64,
    gives_up_at: Option<Micros>,
    /// The lock call is deleting its node before it throws.
    has_failed: bool,
    is_acquired: bool,
}

impl Default for InterProcessMutex {
    fn default() -> Self {
        InterProcessMutex {
            op: SessionOp::Create,
            stage: Stage::default(),
            pending: Pending::default(),
            failures: 0,
            rejoins: 0,
            looks: 0,
            gives_up_at: None,
            has_failed: false,
            is_acquired: false,
        }
    }
}

fn node(cx: &Context<impl Host>) -> Node {
    Node { hold: cx.hold.id, key: cx.hold.key, owner: cx.hold.owner }
}

/// The process's client, which is started if need be.
fn client<'a, H: Host>(cx: &'a mut Context<H>) -> (&'a mut ZooKeeperClient, &'a mut Membership, &'a mut H) {
    let (terms, caller) = (Terms::of(cx.library()), node(cx));
    let (us, host) = (&mut cx.io.runtime.membership, &mut *cx.io.host);
    let client = &mut cx.shared.sessions.zookeeper;
    (client.get_or_insert_with(|| Box::new(ZooKeeperClient::start(terms, caller, us, host))), us, host)
}

impl InterProcessMutex {
    fn ask(&mut self, op: SessionOp, cx: &mut Context<impl Host>) {
        self.op = op;
        self.failures = 0;
        self.send_when_connected(cx);
    }

    fn send_when_connected(&mut self, cx: &mut Context<impl Host>) {
        let hold = cx.hold.id;
        let client = client(cx).0;
        if client.is_connected() {
            return self.send(cx);
        }
        client.sleep(hold);
        self.stage = Stage::AwaitingConnection;
        cx.sleep(Some(CONNECTION_TIMEOUT), None);
    }

    fn send(&mut self, cx: &mut Context<impl Host>) {
        let node = node(cx);
        let (client, us, host) = client(cx);
        client.stop_sleeping(node.hold);
        self.stage = Stage::Asking;
        self.pending = Pending::of(client.send(self.op, node, us, host));
        cx.set_alarm(None);
    }

    /// Curator's `RetryLoop`. It returns when the request is answered, or has failed for good.
    fn retry_loop(&mut self, cue: Cue, cx: &mut Context<impl Host>) -> Option<Outcome> {
        match (self.stage, cue) {
            (Stage::Asking, Cue::Answered) if self.pending.outcome() != Outcome::Error => {
                return Some(self.pending.outcome());
            }
            (Stage::Asking, Cue::Answered) => {
                if self.failures == RETRIES {
                    return Some(Outcome::Error);
                }
                self.back_off(self.failures, cx);
                self.failures += 1;
            }
            (Stage::AwaitingConnection, Cue::Woken) if client(cx).0.is_connected() => self.send(cx),
            // A create's first retry looks for the node that it may have made, and that waits once more.
            (Stage::BackingOff, Cue::Alarm) if self.op == SessionOp::Create && self.failures <= 1 => {
                self.send_when_connected(cx)
            }
            (Stage::AwaitingConnection | Stage::BackingOff, Cue::Alarm) => self.send(cx),
            _ => {}
        }
        None
    }

    /// A whole number of seconds: 1, then up to 3, then up to 7.
    fn back_off(&mut self, earlier: u8, cx: &mut Context<impl Host>) {
        let choices = 2 << earlier;
        let drawn = cx.io.runtime.membership.chance.draw(Span::between(0, choices - 1));
        self.stage = Stage::BackingOff;
        cx.sleep(Some(drawn.unwrap_or(choices / 2).max(1) * SECOND), None);
    }

    fn on_waiting(&mut self, cx: &mut Context<impl Host>) {
        let is_out_of_time = self.gives_up_at.is_some_and(|deadline| cx.io.now() >= deadline);
        if is_out_of_time || cx.library().tries.is_some_and(|most| self.looks >= most) {
            return self.ask(SessionOp::Leave, cx);
        }
        let hold = cx.hold.id;
        client(cx).0.sleep(hold);
        self.stage = Stage::Watching;
        cx.sleep(None, self.gives_up_at);
    }

    /// The node went with its session, so the thread joins the queue again, at its end.
    fn rejoin(&mut self, cx: &mut Context<impl Host>) -> Option<CallResult> {
        if self.rejoins == RETRIES {
            return Some(CallResult::Failed);
        }
        self.op = SessionOp::Create;
        self.failures = 0;
        self.back_off(self.rejoins, cx);
        self.rejoins += 1;
        None
    }

    fn enter(&mut self, revision: i64, cx: &mut Context<impl Host>) -> CallResult {
        let node = node(cx);
        let (client, us, host) = client(cx);
        client.hold(node, us, host);
        self.is_acquired = true;
        CallResult::Acquired { token: if cx.counter().is_some() { revision } else { 0 } }
    }
}

impl Protocol for InterProcessMutex {
    fn start<H: Host>(&mut self, cx: &mut Context<H>) {
        client(cx);
    }

    fn lock<H: Host>(&mut self, cx: &mut Context<H>) -> Option<CallResult> {
        if cx.hold.depth > 0 {
            return Some(CallResult::Acquired { token: cx.hold.token });
        }
        let terms = Terms::of(cx.library());
        if let Some(mut outdated) = cx.shared.sessions.zookeeper.take_if(|client| client.is_outdated(terms)) {
            outdated.close(cx.io.host);
        }
        *self = InterProcessMutex::default();
        self.gives_up_at = cx.library().wait.map(|wait| cx.io.now() + wait);
        self.ask(SessionOp::Create, cx);
        None
    }

    fn resume_lock<H: Host>(&mut self, cue: Cue, cx: &mut Context<H>) -> Option<CallResult> {
        if self.stage == Stage::Watching {
            match cue {
                Cue::Woken => self.ask(SessionOp::List, cx),
                Cue::Alarm => self.ask(SessionOp::Leave, cx),
                Cue::Answered | Cue::RenewalOver => {}
            }
            return None;
        }
        match (self.retry_loop(cue, cx)?, self.op) {
            (Outcome::Error, SessionOp::List | SessionOp::Watch) => {
                self.has_failed = true;
                self.ask(SessionOp::Leave, cx);
            }
            (Outcome::Error, _) => {
                self.abandon(cx);
                return Some(CallResult::Failed);
            }
            (_, SessionOp::Leave) if self.has_failed => return Some(CallResult::Failed),
            (_, SessionOp::Leave) => return Some(CallResult::GaveUp),
            (Outcome::Gone, _) => return self.rejoin(cx),
            (Outcome::First { revision }, SessionOp::List) => return Some(self.enter(revision, cx)),
            (_, SessionOp::List) => {
                self.looks += 1;
                self.ask(SessionOp::Watch, cx);
            }
            (Outcome::Waiting, SessionOp::Watch) => self.on_waiting(cx),
            _ => self.ask(SessionOp::List, cx),
        }
        None
    }

    fn unlock<H: Host>(&mut self, cx: &mut Context<H>) -> Option<CallResult> {
        if cx.hold.depth > 0 {
            return INNER_UNLOCK;
        }
        if !std::mem::take(&mut self.is_acquired) {
            return Some(CallResult::Unlocked { was_ours: Some(false) });
        }
        let node = node(cx);
        let (client, _, host) = client(cx);
        client.release(node, host);
        self.ask(SessionOp::Leave, cx);
        None
    }

    /// Deleting a node that is gone is no error, so the job never learns that it had lost the lock.
    fn resume_unlock<H: Host>(&mut self, cue: Cue, cx: &mut Context<H>) -> Option<CallResult> {
        let has_failed = self.retry_loop(cue, cx)? == Outcome::Error;
        if has_failed {
            self.abandon(cx);
        }
        Some(CallResult::Unlocked { was_ours: (!has_failed).then_some(true) })
    }

    fn abandon<H: Host>(&mut self, cx: &mut Context<H>) {
        self.pending = Pending::default();
        let node = node(cx);
        let (client, us, host) = client(cx);
        client.stop_sleeping(node.hold);
        client.delete_in_background(node, us, host);
    }

    /// `isOwnedByCurrentThread` asks nobody.
    fn check<H: Host>(&mut self, cx: &mut Context<H>) -> Option<CallResult> {
        Some(CallResult::Checked { held: Some(cx.hold.depth > 0) })
    }

    fn accept(&mut self, response: &Response) -> bool {
        self.pending.accept(response)
    }

    fn counts_reentries(&self) -> bool {
        true
    }
}
