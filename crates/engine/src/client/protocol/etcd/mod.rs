//! etcd's `concurrency.Mutex`, with a `concurrency.Session` for each lock call that is closed after the unlock.

mod channel;
mod client;

pub(super) use client::EtcdClient;

use super::session::{self, Membership, Outcome, Pending};
use super::{Keys, Protocol, Row};
use crate::client::context::{Context, Cue};
use crate::client::{Backend, Host, Library};
use crate::scenario::{LockSettings, Micros, Recipe, SECOND};
use crate::server::Response;
use crate::trace::{CallResult, SessionOp};
use client::Lease;

pub(super) const ROW: Row = Row {
    backend: Backend::Consensus,
    keys: Keys::Usual,
    takes_no_ttl: false,
    is_written_by_hand: false,
    versions_run: &["3.7.5"],
    library,
    protocol: |_| EtcdMutex::default().into(),
};

/// How often the client tries a request that is safe to repeat.
const MOST_TRIES: u8 = 100;

const DEFAULT_ELECTION_TIMEOUT: Micros = SECOND;

fn library(_: Recipe, settings: &LockSettings) -> Library {
    library_under(settings, DEFAULT_ELECTION_TIMEOUT)
}

/// A lease has whole seconds, and the server raises it to one and a half election timeouts.
pub(in crate::client) fn library_under(settings: &LockSettings, election_timeout: Micros) -> Library {
    let granted = |asked: Micros| (asked.max(election_timeout * 3 / 2) + SECOND - 1) / SECOND * SECOND;
    session::library(Recipe::Etcd, settings, 60 * SECOND, granted, |ttl| ttl / 3)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Step {
    #[default]
    Granting,
    Joining,
    /// Asking who is ahead.
    Looking,
    SettingWatch,
    Watching,
    /// Nobody is ahead, and it asks whether its own key is still there.
    Confirming,
    Checking,
    /// Deleting its key. Each of the last two has what the call will return.
    Deleting(CallResult),
    Revoking(CallResult),
}

#[derive(Clone, Debug, Default)]
pub(in crate::client) struct EtcdMutex {
    step: Step,
    pending: Pending,
    tries: u8,
    /// Its first look at the queue, and one for each time that its watch has woken it.
    looks: u32,
    /// One for each lock call that is under way or has not been unlocked. The call in hand is for the last.
    leases: Vec<Lease>,
}

/// The process's client, which is started if need be.
fn client<'a, H: Host>(cx: &'a mut Context<H>) -> (&'a mut EtcdClient, &'a mut Membership, &'a mut H) {
    let (us, host) = (&mut cx.io.runtime.membership, &mut *cx.io.host);
    (cx.shared.sessions.etcd.get_or_insert_with(|| Box::new(EtcdClient::new(us, host))), us, host)
}

fn ttl(cx: &Context<impl Host>) -> Micros {
    cx.library().lease.unwrap_or(0)
}

impl EtcdMutex {
    fn go_to(&mut self, step: Step, cx: &mut Context<impl Host>) -> Option<CallResult> {
        self.step = step;
        self.tries = 0;
        self.send(cx)
    }

    fn send(&mut self, cx: &mut Context<impl Host>) -> Option<CallResult> {
        self.cancel(cx);
        let op = match self.step {
            Step::Granting => SessionOp::Grant { seconds: (ttl(cx) / SECOND) as u32 },
            Step::Joining => SessionOp::Join,
            Step::Looking | Step::Confirming | Step::Checking => SessionOp::Ask,
            Step::SettingWatch => SessionOp::Watch,
            Step::Watching => return None,
            Step::Deleting(_) => SessionOp::Leave,
            Step::Revoking(_) => SessionOp::Revoke,
        };
        self.tries += 1;
        let (client, us, host) = client(cx);
        self.pending = Pending::of(client.send(op, *self.leases.last()?, us, host));
        None
    }

    fn cancel(&mut self, cx: &mut Context<impl Host>) {
        if let Some(request) = std::mem::take(&mut self.pending).request {
            client(cx).0.channel.withdraw(request);
        }
    }

    /// A transaction or a delete is never sent twice, as the first may have worked.
    fn may_repeat(&self) -> bool {
        !matches!(self.step, Step::Joining | Step::Checking | Step::Deleting(_)) && self.tries < MOST_TRIES
    }

    /// `NewSession` has no deadline, so the wait begins after it.
    fn on_granted(&mut self, cx: &mut Context<impl Host>) -> Option<CallResult> {
        let (library, ttl) = (cx.library(), ttl(cx));
        let period = if library.watchdog { library.renew_every } else { ttl / 3 };
        let (client, us, host) = client(cx);
        client.keep_alive(*self.leases.last()?, ttl, period, us, host);
        cx.sleep(library.wait.filter(|&wait| wait > 0), None);
        self.go_to(Step::Joining, cx)
    }

    fn on_waiting(&mut self, then: Step, cx: &mut Context<impl Host>) -> Option<CallResult> {
        let library = cx.library();
        if library.wait == Some(0) || library.tries.is_some_and(|most| u64::from(self.looks) >= most) {
            cx.set_alarm(None);
            return self.go_to(Step::Deleting(CallResult::GaveUp), cx);
        }
        self.go_to(then, cx)
    }

    fn enter(&mut self, revision: i64, cx: &mut Context<impl Host>) -> Option<CallResult> {
        cx.set_alarm(None);
        let (lease, watchdog) = (*self.leases.last()?, cx.library().watchdog);
        let (client, us, host) = client(cx);
        if watchdog {
            client.hold(lease, us, host);
        } else {
            // One last keep-alive, so that the lease starts with the hold.
            client.orphan(lease.number);
            client.send(SessionOp::KeepAlive, lease, us, host);
        }
        Some(CallResult::Acquired { token: if cx.counter().is_some() { revision } else { 0 } })
    }

    /// `Session.Close`, which waits for at most a TTL.
    fn close(&mut self, result: CallResult, cx: &mut Context<impl Host>) -> Option<CallResult> {
        client(cx).0.orphan(self.leases.last()?.number);
        cx.sleep(Some(ttl(cx)), None);
        self.go_to(Step::Revoking(result), cx)
    }

    fn on_closed(&mut self, result: CallResult, cx: &mut Context<impl Host>) -> CallResult {
        cx.set_alarm(None);
        self.cancel(cx);
        self.leases.pop();
        result
    }

    /// How the request in hand ended. An alarm is the deadline of its context.
    fn outcome(&mut self, cue: Cue, cx: &mut Context<impl Host>) -> Option<Outcome> {
        match cue {
            Cue::Answered if self.pending.outcome() == Outcome::Error && self.may_repeat() => {
                self.send(cx);
                None
            }
            Cue::Answered => Some(self.pending.outcome()),
            Cue::Alarm => Some(Outcome::Error),
            Cue::Woken | Cue::RenewalOver => None,
        }
    }
}

impl Protocol for EtcdMutex {
    fn start<H: Host>(&mut self, cx: &mut Context<H>) {
        client(cx);
    }

    fn lock<H: Host>(&mut self, cx: &mut Context<H>) -> Option<CallResult> {
        let number = cx.io.runtime.membership.next_number();
        self.leases.push(Lease { number, holder: cx.holder(), key: cx.hold.key });
        self.looks = 1;
        self.go_to(Step::Granting, cx)
    }

    fn resume_lock<H: Host>(&mut self, cue: Cue, cx: &mut Context<H>) -> Option<CallResult> {
        if self.step == Step::Watching && cue == Cue::Woken {
            self.looks += 1;
            return self.go_to(Step::Looking, cx);
        }
        let outcome = self.outcome(cue, cx)?;
        let refusal = if cue == Cue::Alarm { CallResult::GaveUp } else { CallResult::Failed };
        match (self.step, outcome) {
            (Step::Granting, Outcome::Error) => Some(self.on_closed(refusal, cx)),
            (Step::Granting, _) => self.on_granted(cx),
            (Step::Deleting(result), _) => self.close(result, cx),
            (Step::Revoking(result), _) => Some(self.on_closed(result, cx)),
            (Step::Joining | Step::Confirming, Outcome::First { revision }) => self.enter(revision, cx),
            (Step::Joining | Step::Confirming, Outcome::Gone | Outcome::Error) => self.close(refusal, cx),
            (_, Outcome::Error) => {
                cx.set_alarm(None);
                self.go_to(Step::Deleting(refusal), cx)
            }
            (Step::Joining, _) => self.on_waiting(Step::Looking, cx),
            (Step::Looking | Step::Confirming, Outcome::Waiting) => self.on_waiting(Step::SettingWatch, cx),
            (Step::Looking, _) => self.go_to(Step::Confirming, cx),
            (_, Outcome::Waiting) => self.go_to(Step::Watching, cx),
            _ => self.go_to(Step::Looking, cx),
        }
    }

    fn unlock<H: Host>(&mut self, cx: &mut Context<H>) -> Option<CallResult> {
        let Some(&lease) = self.leases.last() else {
            return Some(CallResult::Unlocked { was_ours: Some(false) });
        };
        client(cx).0.release(lease);
        cx.sleep(cx.library().timeout, None);
        self.go_to(Step::Deleting(CallResult::Unlocked { was_ours: Some(true) }), cx)
    }

    /// The delete does not say whether the key was there, but revoking a lease that has expired fails.
    fn resume_unlock<H: Host>(&mut self, cue: Cue, cx: &mut Context<H>) -> Option<CallResult> {
        const UNKNOWN: CallResult = CallResult::Unlocked { was_ours: None };
        let result = match (self.outcome(cue, cx)?, self.step) {
            (Outcome::Error, Step::Deleting(_)) => return self.close(UNKNOWN, cx),
            (_, Step::Deleting(result)) => return self.close(result, cx),
            (Outcome::Gone, _) => CallResult::Unlocked { was_ours: Some(false) },
            (Outcome::Done, Step::Revoking(result)) => result,
            _ => UNKNOWN,
        };
        Some(self.on_closed(result, cx))
    }

    fn abandon<H: Host>(&mut self, cx: &mut Context<H>) {
        self.cancel(cx);
        self.unwatch(cx);
    }

    fn check<H: Host>(&mut self, cx: &mut Context<H>) -> Option<CallResult> {
        if self.leases.is_empty() {
            return Some(CallResult::Checked { held: Some(false) });
        }
        cx.sleep(cx.library().timeout, None);
        self.go_to(Step::Checking, cx)
    }

    fn resume_check<H: Host>(&mut self, cue: Cue, cx: &mut Context<H>) -> Option<CallResult> {
        let outcome = self.outcome(cue, cx)?;
        cx.set_alarm(None);
        self.cancel(cx);
        let held = (outcome != Outcome::Error).then_some(matches!(outcome, Outcome::First { .. }));
        Some(CallResult::Checked { held })
    }

    fn unwatch<H: Host>(&mut self, cx: &mut Context<H>) {
        if let Some(lease) = self.leases.pop() {
            client(cx).0.orphan(lease.number);
        }
    }

    fn accept(&mut self, response: &Response) -> bool {
        self.pending.accept(response)
    }
}
