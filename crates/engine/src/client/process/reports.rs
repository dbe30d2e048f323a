//! What the trace is told of renewals that were not sent, and of what is still under way at the end.

use super::Client;
use crate::client::hold::{Hold, Phase};
use crate::client::renewal::Holder;
use crate::client::{Caller, Host, TimerName};
use crate::trace::{Event, HoldEvent};

impl Client<'_> {
    /// Tells the trace whose renewals a timer would have sent, had the process been running.
    pub fn report_blocked(&self, name: TimerName, host: &mut impl Host) {
        let holders: Vec<Holder> = match name {
            TimerName::Alarm(Caller::Watchdog(hold)) => {
                let hold = self.hold(hold);
                let watchdog = hold
                    .state
                    .watchdog
                    .as_ref()
                    .filter(|_| hold.phase != Phase::Locking || hold.state.depth > 0);
                watchdog.and_then(|watchdog| watchdog.holder()).into_iter().collect()
            }
            TimerName::Alarm(Caller::RenewalEntry(sibling, voters)) => {
                self.shared.redisson.holder(sibling, voters).into_iter().collect()
            }
            TimerName::RenewalTask(voters) => self.shared.redisson.holders_of_task(voters).collect(),
            TimerName::Session(name) => self.shared.sessions.holders_of(name),
            TimerName::Protocol(hold) => self.hold(hold).self_renewed().into_iter().collect(),
            TimerName::Alarm(Caller::Thread(_)) | TimerName::Timeout(_) | TimerName::Redial(_) => return,
        };
        for holder in holders {
            host.record(Event::Hold(holder.hold, HoldEvent::RenewalBlocked));
        }
    }

    /// Tells the trace, at the end of a run, who is still being refused, and whose keys are still being renewed.
    /// `is_idle` says that nothing more can happen.
    pub fn report_at_end(&self, is_idle: bool, host: &mut impl Host) {
        for hold in self.holds.iter().filter(|hold| hold.phase == Phase::Locking) {
            if let Some(at) = hold.state.refused_at {
                host.record(Event::Hold(hold.state.id, HoldEvent::StillRefused(at)));
            }
            if is_idle && hold.state.library.layout().has_ledger() {
                host.record(Event::Hold(hold.state.id, HoldEvent::NeverWoken));
            }
        }
        let own = self.holds.iter().filter_map(|hold| hold.state.watchdog.as_ref()?.holder());
        let own = own.chain(self.holds.iter().filter_map(Hold::self_renewed));
        for holder in own.chain(self.shared.redisson.holders()).chain(self.shared.sessions.holders()) {
            host.record(Event::Hold(holder.hold, HoldEvent::StillRenewing(holder.owner)));
        }
    }
}
