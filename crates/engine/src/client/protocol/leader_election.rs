//! client-go's `LeaderElector` on a Lease. Nothing expires on the server: a rival takes over once the Lease has looked
//! the same for its duration, by the rival's own monotonic clock.

use super::line::Line;
use super::session::record_renewal;
use super::{INNER_UNLOCK, Keys, Protocol, Row};
use crate::client::context::{Context, Cue};
use crate::client::{Backend, Host, Library, Objection, Timer, TimerName};
use crate::scenario::{LockSettings, Micros, OnLoss, Owner, Recipe, Retry, SECOND, Span, TokenSource};
use crate::server::{LeaseRecord, Operation, Outbound, RequestId};
use crate::trace::{CallResult, Renewal, SessionOp};

pub(super) const ROW: Row = Row {
    backend: Backend::Kubernetes,
    keys: Keys::Only("lease renew_deadline retry timeout release_on_cancel on_loss stop_after owner"),
    takes_no_ttl: false,
    is_written_by_hand: false,
    versions_run: &["0.38.0"],
    library,
    protocol: |_| LeaderElector::default().into(),
};

/// `JitterFactor` is 1.2. A rival sleeps its retry period, and up to this much more.
fn jitter(period: Micros) -> Micros {
    period * 6 / 5
}

fn library(recipe: Recipe, settings: &LockSettings) -> Library {
    let basic = Library::basic(recipe, settings, Some(15 * SECOND));
    let Some(asked) = basic.lease else { return basic };
    let deadline = settings.renew_deadline.map_or(10 * SECOND, |deadline| deadline.0);
    let period = if let Some(Retry::Every(gap)) = settings.retry { gap.low } else { 2 * SECOND };
    // The Lease has whole seconds.
    let lease = asked / SECOND * SECOND;
    let is_in_order = asked > deadline && deadline > jitter(period) && period > 0 && lease > 0;
    let defaults = Library {
        lease: Some(if is_in_order { lease } else { asked }),
        watchdog: true,
        renew_every: period.max(1),
        renew_deadline: Some(deadline),
        release_on_cancel: settings.release_on_cancel.unwrap_or(false),
        on_loss: OnLoss::Abort,
        owner: Owner::Thread,
        token: TokenSource::Sequencer,
        // As `resourcelock.NewFromKubeconfig` sets it.
        timeout: Some((deadline / 2).max(SECOND)),
        objection: match is_in_order {
            true => (lease != asked).then_some(Objection::SessionChanged { asked }),
            false => Some(Objection::TimesOutOfOrder),
        },
        ..basic
    };
    Library { retry: Retry::Every(Span::exactly(period)), ..defaults.with(settings) }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Role {
    #[default]
    Idle,
    Candidate,
    /// Between rounds, each of which tries to renew until its deadline.
    Leader,
    Renewing {
        began: Micros,
        next_try: Micros,
    },
    Unlocking,
    /// `ReleaseOnCancel` comes before the job is told.
    SteppingDown,
}

#[derive(Clone, Debug, Default)]
pub(in crate::client) struct LeaderElector {
    role: Role,
    line: Line,
    /// The Lease as it was last read or written, and since when it has looked like that.
    seen: LeaseRecord,
    seen_since: Micros,
    /// The last that it read, which its own writes do not change.
    last_read: Option<LeaseRecord>,
    try_began: Micros,
    /// Whether the write under way has skipped the read.
    is_optimistic: bool,
    /// The end of its wait, its round or its release.
    gives_up_at: Option<Micros>,
    timer: Timer,
}

impl LeaderElector {
    fn is_named(&self, cx: &Context<impl Host>) -> bool {
        self.seen.holder == Some(cx.hold.owner)
    }

    fn looks_valid(&self) -> bool {
        self.try_began < self.seen_since + Micros::from(self.seen.seconds) * SECOND
    }

    fn wait_until(&mut self, step_ends: Option<Micros>, cx: &mut Context<impl Host>) {
        match step_ends.into_iter().chain(self.gives_up_at).min() {
            Some(due) => cx.io.set(&mut self.timer, TimerName::Protocol(cx.hold.id), due.max(cx.io.now())),
            None => self.timer.cancel(),
        }
    }

    fn send(&mut self, op: SessionOp, cx: &mut Context<impl Host>) {
        self.line.send(op, cx.hold.owner, cx);
        self.wait_until(cx.library().timeout.map(|timeout| cx.io.now() + timeout), cx);
    }

    fn write(&mut self, cx: &mut Context<impl Host>) {
        let seconds = (cx.library().lease.unwrap_or(0) / SECOND) as u32;
        self.send(SessionOp::PutLease { version: self.seen.version, seconds }, cx);
    }

    fn stop(&mut self, cx: &mut Context<impl Host>) {
        self.role = Role::Idle;
        self.timer.cancel();
        self.line.hang_up(cx);
    }

    /// `tryAcquireOrRenew`
    fn begin_try(&mut self, cx: &mut Context<impl Host>) {
        let (now, period) = (cx.io.now(), cx.library().renew_every);
        if self.role == Role::Leader {
            self.role = Role::Renewing { began: now, next_try: now };
            self.gives_up_at = cx.library().renew_deadline.map(|deadline| now + deadline);
        }
        if let Role::Renewing { began, next_try } = &mut self.role {
            *next_try = now + period - (now - *began) % period;
        }
        self.try_began = now;
        self.is_optimistic = self.is_named(cx) && self.looks_valid();
        if self.is_optimistic { self.write(cx) } else { self.send(SessionOp::GetLease, cx) }
    }

    fn on_read(&mut self, record: LeaseRecord, cx: &mut Context<impl Host>) {
        let looks = |record: LeaseRecord| LeaseRecord { version: 0, ..record };
        if self.last_read.replace(record).map(looks) != Some(looks(record)) {
            self.seen_since = cx.io.now();
        }
        self.seen = record;
        match self.role {
            Role::Unlocking | Role::SteppingDown if self.is_named(cx) => {
                self.send(SessionOp::EmptyLease { version: record.version }, cx)
            }
            Role::Unlocking | Role::SteppingDown => self.end_release(Some(false), cx),
            _ if record.holder.is_some() && self.looks_valid() && !self.is_named(cx) => {
                self.on_failure(true, cx)
            }
            _ => self.write(cx),
        }
    }

    fn on_written(&mut self, record: LeaseRecord, cx: &mut Context<impl Host>) {
        let now = cx.io.now();
        self.seen = record;
        self.seen_since = now;
        self.gives_up_at = None;
        let rest = match self.role {
            Role::Unlocking | Role::SteppingDown => return self.end_release(Some(true), cx),
            Role::Candidate => {
                self.line.finish(CallResult::Acquired { token: 0 }, cx);
                0
            }
            _ => {
                record_renewal(cx.holder(), Renewal::Renewed, cx.io.host);
                cx.library().renew_every
            }
        };
        self.role = Role::Leader;
        self.wait_until(Some(now + rest), cx);
    }

    /// A leader that is refused goes on trying until its deadline, as if it had had no answer.
    fn on_failure(&mut self, was_answered: bool, cx: &mut Context<impl Host>) {
        let period = cx.library().renew_every;
        match self.role {
            _ if std::mem::take(&mut self.is_optimistic) => self.send(SessionOp::GetLease, cx),
            Role::Unlocking | Role::SteppingDown => self.end_release(None, cx),
            Role::Renewing { next_try, .. } => {
                record_renewal(cx.holder(), Renewal::Failed, cx.io.host);
                self.wait_until(Some(next_try), cx);
            }
            _ if cx.library().wait == Some(0) => {
                self.stop(cx);
                self.line.finish(if was_answered { CallResult::GaveUp } else { CallResult::Failed }, cx);
            }
            _ => {
                let gap = cx.draw(Span::between(period, period + jitter(period)));
                self.wait_until(Some(cx.io.now() + gap), cx);
            }
        }
    }

    fn give_up(&mut self, cx: &mut Context<impl Host>) {
        match self.role {
            Role::Candidate => {
                self.stop(cx);
                self.line.finish(CallResult::GaveUp, cx);
            }
            Role::Renewing { .. } if cx.library().release_on_cancel => self.release(Role::SteppingDown, cx),
            _ => self.end_release(None, cx),
        }
    }

    fn release(&mut self, role: Role, cx: &mut Context<impl Host>) {
        self.stop(cx);
        self.role = role;
        self.is_optimistic = false;
        self.gives_up_at = cx.library().renew_deadline.map(|deadline| cx.io.now() + deadline);
        self.send(SessionOp::GetLease, cx);
    }

    fn end_release(&mut self, was_ours: Option<bool>, cx: &mut Context<impl Host>) {
        let is_unlock = self.role == Role::Unlocking;
        self.stop(cx);
        if is_unlock {
            self.line.finish(CallResult::Unlocked { was_ours }, cx);
        } else {
            cx.io.runtime.membership.report_loss(cx.holder(), cx.io.host);
        }
    }
}

impl Protocol for LeaderElector {
    fn lock<H: Host>(&mut self, cx: &mut Context<H>) -> Option<CallResult> {
        if cx.hold.depth > 0 {
            return Some(CallResult::Acquired { token: 0 });
        }
        self.stop(cx);
        let gives_up_at = cx.library().wait.filter(|&wait| wait > 0).map(|wait| cx.io.now() + wait);
        *self = LeaderElector {
            role: Role::Candidate,
            gives_up_at,
            timer: self.timer,
            ..LeaderElector::default()
        };
        self.begin_try(cx);
        None
    }

    fn resume_lock<H: Host>(&mut self, _: Cue, _: &mut Context<H>) -> Option<CallResult> {
        self.line.result.take()
    }

    fn unlock<H: Host>(&mut self, cx: &mut Context<H>) -> Option<CallResult> {
        if cx.hold.depth > 0 {
            return INNER_UNLOCK;
        }
        self.line.result = None;
        self.release(Role::Unlocking, cx);
        None
    }

    fn resume_unlock<H: Host>(&mut self, _: Cue, _: &mut Context<H>) -> Option<CallResult> {
        self.line.result.take()
    }

    /// `IsLeader` only looks at what it saw last.
    fn check<H: Host>(&mut self, cx: &mut Context<H>) -> Option<CallResult> {
        Some(CallResult::Checked { held: Some(self.is_named(cx)) })
    }

    fn abandon<H: Host>(&mut self, cx: &mut Context<H>) {
        if cx.hold.depth == 0 {
            self.stop(cx);
        }
    }

    fn unwatch<H: Host>(&mut self, cx: &mut Context<H>) {
        self.stop(cx);
    }

    fn is_watched<H: Host>(&self, _: &Context<H>) -> bool {
        self.renews_itself()
    }

    fn counts_reentries(&self) -> bool {
        true
    }

    fn on_packet<H: Host>(&mut self, packet: &Outbound, cx: &mut Context<H>) {
        match *packet {
            Outbound::Lease(id, record) => match self.line.answered(id) {
                Some(SessionOp::GetLease) => self.on_read(record, cx),
                Some(_) => self.on_written(record, cx),
                None => {}
            },
            Outbound::Reply(conflict) if self.line.answered(conflict.id).is_some() => {
                self.on_failure(true, cx)
            }
            Outbound::Reset { .. } if self.line.close(cx).is_some() => self.on_failure(false, cx),
            _ => {}
        }
    }

    fn timer(&mut self) -> Option<&mut Timer> {
        Some(&mut self.timer)
    }

    fn on_timer<H: Host>(&mut self, cx: &mut Context<H>) {
        if self.gives_up_at.is_some_and(|at| at <= cx.io.now()) {
            self.give_up(cx);
        } else if self.line.is_waiting() {
            self.line.hang_up(cx);
            self.on_failure(false, cx);
        } else {
            self.begin_try(cx);
        }
    }

    fn request(&self, id: RequestId) -> Option<Operation> {
        self.line.request(id)
    }

    fn renews_itself(&self) -> bool {
        matches!(self.role, Role::Leader | Role::Renewing { .. })
    }
}
