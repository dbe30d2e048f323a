//! `pg_advisory_lock` or `GET_LOCK`, on a connection that is kept for the lock. Nothing tells its holder when that
//! connection ends, unless it asks.

use super::line::Line;
use super::session::record_renewal;
use super::{Keys, Protocol, Row};
use crate::client::context::{Context, Cue};
use crate::client::{Backend, Host, Library, Timer, TimerName};
use crate::redis::Reply;
use crate::scenario::{LockSettings, MS, Owner, Recipe, Retry, TokenSource};
use crate::server::{Operation, Outbound, RequestId};
use crate::trace::{CallResult, Renewal, SessionOp};

pub(super) const ROW: Row = Row {
    backend: Backend::Database,
    keys: Keys::Only("watchdog renew_every on_loss stop_after"),
    takes_no_ttl: true,
    is_written_by_hand: false,
    versions_run: &["15"],
    library,
    protocol: |_| AdvisoryLock::default().into(),
};

/// Its watchdog is a query that asks whether the connection has the lock, which also keeps it from being idle.
fn library(recipe: Recipe, settings: &LockSettings) -> Library {
    let defaults = Library {
        owner: Owner::Thread,
        retry: Retry::Notify,
        token: TokenSource::Sequencer,
        timeout: None,
        ..Library::basic(recipe, settings, None)
    };
    Library { watchdog: settings.watchdog.unwrap_or(false), ..defaults.with(settings) }
}

#[derive(Clone, Debug, Default)]
pub(in crate::client) struct AdvisoryLock {
    line: Line,
    /// The next ping.
    timer: Timer,
    is_pinging: bool,
    /// Whether the request under way is the job's, and no ping.
    is_called: bool,
}

impl AdvisoryLock {
    /// A call inside a hold must use the hold's connection, and fails if that is gone.
    fn call(&mut self, op: SessionOp, cx: &mut Context<impl Host>) -> Option<CallResult> {
        let is_outermost_lock = matches!(op, SessionOp::GetLock { .. }) && cx.hold.depth == 0;
        if !self.line.is_open() && !is_outermost_lock {
            return Some(result_of(op, None));
        }
        self.is_called = true;
        self.line.result = None;
        self.timer.cancel();
        self.line.send(op, cx.hold.owner, cx);
        None
    }

    /// `None` if the connection broke.
    fn on_reply(&mut self, op: SessionOp, succeeded: Option<bool>, cx: &mut Context<impl Host>) {
        if std::mem::take(&mut self.is_called) {
            let result = result_of(op, succeeded);
            self.is_pinging |= cx.library().watchdog && matches!(result, CallResult::Acquired { .. });
            self.line.finish(result, cx);
        } else if self.is_pinging && succeeded == Some(true) {
            record_renewal(cx.holder(), Renewal::Renewed, cx.io.host);
        } else if std::mem::take(&mut self.is_pinging) {
            cx.io.runtime.membership.report_loss(cx.holder(), cx.io.host);
        }
        if self.is_pinging {
            let due = cx.io.now() + cx.library().renew_every;
            cx.io.set(&mut self.timer, TimerName::Protocol(cx.hold.id), due);
        }
    }
}

fn result_of(op: SessionOp, succeeded: Option<bool>) -> CallResult {
    match (op, succeeded) {
        (SessionOp::GetLock { .. }, Some(true)) => CallResult::Acquired { token: 0 },
        (SessionOp::GetLock { .. }, Some(false)) => CallResult::GaveUp,
        (SessionOp::GetLock { .. }, None) => CallResult::Failed,
        (SessionOp::HasLock, held) => CallResult::Checked { held },
        (_, was_ours) => CallResult::Unlocked { was_ours },
    }
}

impl Protocol for AdvisoryLock {
    fn lock<H: Host>(&mut self, cx: &mut Context<H>) -> Option<CallResult> {
        let millis = cx.library().wait.map(|wait| ((wait + MS - 1) / MS).try_into().unwrap_or(u32::MAX));
        self.call(SessionOp::GetLock { millis }, cx)
    }

    fn resume_lock<H: Host>(&mut self, _: Cue, _: &mut Context<H>) -> Option<CallResult> {
        self.line.result.take()
    }

    fn unlock<H: Host>(&mut self, cx: &mut Context<H>) -> Option<CallResult> {
        if cx.hold.depth == 0 {
            self.unwatch(cx);
        }
        self.call(SessionOp::ReleaseLock, cx)
    }

    fn resume_unlock<H: Host>(&mut self, _: Cue, _: &mut Context<H>) -> Option<CallResult> {
        self.line.result.take()
    }

    fn check<H: Host>(&mut self, cx: &mut Context<H>) -> Option<CallResult> {
        self.call(SessionOp::HasLock, cx)
    }

    fn resume_check<H: Host>(&mut self, _: Cue, _: &mut Context<H>) -> Option<CallResult> {
        self.line.result.take()
    }

    /// A driver breaks a statement off by closing its connection.
    fn abandon<H: Host>(&mut self, cx: &mut Context<H>) {
        if cx.hold.depth == 0 && std::mem::take(&mut self.is_called) {
            self.unwatch(cx);
            self.line.hang_up(cx);
        }
    }

    fn unwatch<H: Host>(&mut self, _: &mut Context<H>) {
        self.is_pinging = false;
        self.timer.cancel();
    }

    fn is_watched<H: Host>(&self, _: &Context<H>) -> bool {
        self.is_pinging
    }

    fn on_packet<H: Host>(&mut self, packet: &Outbound, cx: &mut Context<H>) {
        let answer = match *packet {
            Outbound::Reply(response) => {
                self.line.answered(response.id).map(|op| (op, Some(response.reply == Reply::Int(1))))
            }
            _ => self.line.close(cx).map(|op| (op, None)),
        };
        if let Some((op, succeeded)) = answer {
            self.on_reply(op, succeeded, cx);
        }
    }

    fn timer(&mut self) -> Option<&mut Timer> {
        Some(&mut self.timer)
    }

    fn on_timer<H: Host>(&mut self, cx: &mut Context<H>) {
        if self.line.is_open() {
            self.line.send(SessionOp::HasLock, cx.hold.owner, cx);
        } else {
            self.on_reply(SessionOp::HasLock, None, cx);
        }
    }

    fn request(&self, id: RequestId) -> Option<Operation> {
        self.line.request(id)
    }

    fn renews_itself(&self) -> bool {
        self.is_pinging
    }

    fn hang_up<H: Host>(&mut self, cx: &mut Context<H>) {
        self.line.hang_up(cx);
    }
}
