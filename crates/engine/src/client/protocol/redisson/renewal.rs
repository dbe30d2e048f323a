//! Redisson's watchdog. A process has one entry for each key, which renews for the first of its threads only.
//! Each entry has its own timer (`ExpirationEntry`), or in later versions all share one (`RenewalTask`).

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, VecDeque};

use super::versions::{COUNTS_WATCHED_HOLDS, KEEPS_ONE_TIMER, SHARES_RENEWAL_TIMER};
use crate::client::context::Context;
use crate::client::io::Io;
use crate::client::renewal::{Holder, Renewer, Report};
use crate::client::transport::Call;
use crate::client::{Caller, Host, Library, Timer, TimerName, Voters};
use crate::redis::{Layout, Renews};
use crate::scenario::Micros;
use crate::trace::{HoldId, Renewal};

/// `lockWatchdogBatchSize`: how many keys one script renews.
const BATCH: u32 = 100;

#[derive(Clone, Debug)]
struct Entry<'p> {
    library: &'p Library,
    /// One for each lock that is not unlocked, so a thread that re-entered is here twice.
    holders: VecDeque<Holder>,
    /// A thread that stays first in the queue for ever. Nobody else is renewed from then on.
    leaked: Option<Holder>,
    /// The timer has ended and left the entry behind, so that no lock starts another.
    is_stale: bool,
    renewer: Renewer,
    alarm: Timer,
}

impl Entry<'_> {
    fn shares_timer(&self) -> bool {
        self.library.is_since(SHARES_RENEWAL_TIMER)
    }

    /// Whom it renews for.
    fn holder(&self) -> Option<Holder> {
        let first = match self.leaked {
            Some(leaked) => self.holders.contains(&leaked).then_some(leaked),
            None => self.holders.front().copied(),
        };
        first.filter(|_| !self.is_stale)
    }

    fn arm(&mut self, caller: Caller, io: &mut Io<impl Host>) {
        let due = io.after(self.library.renew_every, self.library.transport.tick);
        io.set(&mut self.alarm, TimerName::Alarm(caller), due);
    }

    /// The renewal has been refused, or has failed for good.
    fn stop_renewing(&mut self, report: Report) {
        if self.shares_timer() {
            self.holders.retain(|other| *other != report.holder);
        } else if self.library.keeps_entry_after(report.renewal) {
            self.is_stale = !self.holders.is_empty();
        } else {
            self.holders.clear();
        }
    }
}

/// The timers that a process's entries share. Each renews every key.
///
/// A lock that is taken while no other is watched starts a timer, and a timer ends when it finds nothing
/// to renew. So an unlock and a lock within one period leave two running, until the version that keeps one.
#[derive(Clone, Debug, Default)]
struct RenewalTask {
    period: Micros,
    due: BinaryHeap<Reverse<Micros>>,
    /// How many entries have a holder.
    entries: u32,
    unanswered: u32,
    timer: Timer,
}

impl RenewalTask {
    fn add_entry(&mut self, voters: Voters, library: &Library, io: &mut Io<impl Host>) {
        if self.entries == 0 {
            self.drop_past_timers(io.now());
        }
        let reuses_timer = library.is_since(KEEPS_ONE_TIMER) && !self.due.is_empty();
        if (self.entries == 0 && !reuses_timer) || library.renew_every < self.period {
            self.period = library.renew_every;
            self.due.push(Reverse(io.after(self.period, library.transport.tick)));
        }
        self.entries += 1;
        self.arm(voters, io);
    }

    /// Timers that fell due during the renewals become one with the timer that sent them.
    fn on_renewal_over(&mut self, voters: Voters, library: &Library, io: &mut Io<impl Host>) {
        self.unanswered = self.unanswered.saturating_sub(1);
        if self.unanswered == 0 && self.entries > 0 {
            self.schedule_next(voters, library, io);
        }
    }

    fn schedule_next(&mut self, voters: Voters, library: &Library, io: &mut Io<impl Host>) {
        self.drop_past_timers(io.now());
        self.due.push(Reverse(io.after(self.period, library.transport.tick)));
        self.arm(voters, io);
    }

    fn drop_past_timers(&mut self, now: Micros) {
        while self.due.peek().is_some_and(|&Reverse(due)| due <= now) {
            self.due.pop();
        }
    }

    fn arm(&mut self, voters: Voters, io: &mut Io<impl Host>) {
        if let Some(&Reverse(due)) = self.due.peek().filter(|_| self.unanswered == 0) {
            // After a pause, a lock can come before the timers that fell due in it.
            io.set(&mut self.timer, TimerName::RenewalTask(voters), due.max(io.now()));
        }
    }
}

/// The entries and the shared timer of one `RedissonClient`.
#[derive(Clone, Debug, Default)]
struct Renewals<'p> {
    /// By the first hold on the key.
    entries: BTreeMap<HoldId, Entry<'p>>,
    task: RenewalTask,
}

/// A process has one client for each set of servers that it locks on.
#[derive(Clone, Debug, Default)]
pub(in crate::client) struct RenewalScheduler<'p>(BTreeMap<Voters, Renewals<'p>>);

/// Where each reader renews only its own holds, that comes to an entry for each.
fn entry_of(cx: &Context<impl Host>) -> HoldId {
    if cx.library().layout() == Layout::ReadWrite(Renews::OwnHolds) { cx.hold.id } else { cx.hold.sibling }
}

/// `scheduleExpirationRenewal`
pub(super) fn schedule(voters: Voters, cx: &mut Context<impl Host>) {
    let (library, holder) = (cx.library(), cx.holder());
    if !library.watchdog {
        return;
    }
    let (sibling, key) = (entry_of(cx), cx.hold.key);
    let caller = Caller::RenewalEntry(sibling, voters);
    let Renewals { entries, task } = cx.shared.redisson.0.entry(voters).or_default();
    let entry = entries.entry(sibling).or_insert_with(|| Entry {
        library,
        holders: VecDeque::new(),
        leaked: None,
        is_stale: false,
        renewer: Renewer::new(caller, sibling, key),
        alarm: Timer::default(),
    });
    let is_first = entry.holders.is_empty();
    // An entry that is at work keeps its kind of timer.
    if (is_first && !entry.renewer.is_busy())
        || entry.shares_timer() == library.is_since(SHARES_RENEWAL_TIMER)
    {
        entry.library = library;
    }
    if entry.shares_timer() && library.leaks_reentered_thread() && entry.holders.contains(&holder) {
        entry.leaked.get_or_insert(holder);
    }
    if is_first || library.is_since(COUNTS_WATCHED_HOLDS) {
        entry.holders.push_back(holder);
    }
    if is_first && entry.shares_timer() {
        task.add_entry(voters, entry.library, &mut cx.io);
    } else if is_first {
        entry.arm(caller, &mut cx.io);
    }
}

/// `cancelExpirationRenewal` for one of the thread's holds. A renewal that is under way runs on, resends and all.
pub(in crate::client::protocol) fn cancel(voters: Voters, cx: &mut Context<impl Host>) {
    let holder = cx.holder();
    edit_holders(voters, cx, |holders| {
        if let Some(position) = holders.iter().position(|&other| other == holder) {
            holders.remove(position);
        }
    });
}

/// The unlock's answers are in the tally.
pub(super) fn cancel_after_unlock(voters: Voters, cx: &mut Context<impl Host>) {
    if cx.library().is_since(COUNTS_WATCHED_HOLDS) || cx.tally().yes.is_empty() {
        cancel(voters, cx);
    } else if !cx.tally().is_still_held {
        edit_holders(voters, cx, VecDeque::clear);
    }
}

fn edit_holders(voters: Voters, cx: &mut Context<impl Host>, edit: impl FnOnce(&mut VecDeque<Holder>)) {
    let sibling = entry_of(cx);
    let Some(Renewals { entries, task }) = cx.shared.redisson.0.get_mut(&voters) else { return };
    let Some(entry) = entries.get_mut(&sibling).filter(|entry| !entry.holders.is_empty()) else {
        return;
    };
    edit(&mut entry.holders);
    if entry.holders.is_empty() {
        entry.is_stale = false;
        entry.alarm.cancel();
        task.entries -= u32::from(entry.shares_timer());
    }
}

pub(in crate::client::protocol) fn is_scheduled(voters: Voters, cx: &Context<impl Host>) -> bool {
    let entry = cx.shared.redisson.entry(entry_of(cx), voters);
    entry.is_some_and(|entry| !entry.is_stale && entry.holders.contains(&cx.holder()))
}

impl<'p> RenewalScheduler<'p> {
    fn entry(&self, sibling: HoldId, voters: Voters) -> Option<&Entry<'p>> {
        self.0.get(&voters)?.entries.get(&sibling)
    }

    fn entry_mut(&mut self, sibling: HoldId, voters: Voters) -> Option<&mut Entry<'p>> {
        self.0.get_mut(&voters)?.entries.get_mut(&sibling)
    }

    pub fn alarm(&mut self, sibling: HoldId, voters: Voters) -> Option<&mut Timer> {
        Some(&mut self.entry_mut(sibling, voters)?.alarm)
    }

    pub fn task_timer(&mut self, voters: Voters) -> Option<&mut Timer> {
        Some(&mut self.0.get_mut(&voters)?.task.timer)
    }

    pub fn call(&mut self, sibling: HoldId, voters: Voters) -> Option<(&mut Call, &'p Library)> {
        let entry = self.entry_mut(sibling, voters)?;
        Some((&mut entry.renewer.call, entry.library))
    }

    pub fn holder(&self, sibling: HoldId, voters: Voters) -> Option<Holder> {
        self.entry(sibling, voters)?.holder()
    }

    /// Whom the shared timer renews for.
    pub fn holders_of_task(&self, voters: Voters) -> impl Iterator<Item = Holder> {
        let entries = self.0.get(&voters).into_iter().flat_map(|renewals| renewals.entries.values());
        entries.filter(|entry| entry.shares_timer()).filter_map(Entry::holder)
    }

    /// Whom any timer renews for.
    pub fn holders(&self) -> impl Iterator<Item = Holder> {
        self.0.values().flat_map(|renewals| renewals.entries.values()).filter_map(Entry::holder)
    }

    pub fn on_alarm(&mut self, sibling: HoldId, voters: Voters, io: &mut Io<impl Host>) {
        if let Some(entry) = self.entry_mut(sibling, voters)
            && let Some(holder) = entry.holder()
        {
            entry.renewer.send(holder, voters, false, entry.library, io);
        }
    }

    pub fn run_task(&mut self, voters: Voters, io: &mut Io<impl Host>) {
        let Some(Renewals { entries, task }) = self.0.get_mut(&voters) else { return };
        io.host.charge(entries.len());
        task.unanswered = 0;
        let mut most_frequent: Option<&Library> = None;
        for entry in entries.values_mut().filter(|entry| entry.shares_timer() && !entry.holders.is_empty()) {
            if most_frequent.is_none_or(|library| entry.library.renew_every < library.renew_every) {
                most_frequent = Some(entry.library);
            }
            if let Some(holder) = entry.holder() {
                let batched = !task.unanswered.is_multiple_of(BATCH);
                entry.renewer.send(holder, voters, batched, entry.library, io);
                task.unanswered += 1;
            }
        }
        let Some(library) = most_frequent else { return };
        task.period = library.renew_every;
        if task.unanswered == 0 {
            task.schedule_next(voters, library, io);
        }
    }

    pub fn on_call_over(
        &mut self,
        sibling: HoldId,
        voters: Voters,
        io: &mut Io<impl Host>,
    ) -> Option<Report> {
        let Renewals { entries, task } = self.0.get_mut(&voters)?;
        let entry = entries.get_mut(&sibling)?;
        let report = entry.renewer.judge(entry.library)?;
        let had_holders = !entry.holders.is_empty();
        if matches!(report.renewal, Renewal::Refused | Renewal::GaveUp) {
            entry.stop_renewing(report);
        }
        if entry.shares_timer() {
            task.entries -= u32::from(had_holders && entry.holders.is_empty());
            task.on_renewal_over(voters, entry.library, io);
        } else if entry.holder().is_some() {
            entry.arm(Caller::RenewalEntry(sibling, voters), io);
        }
        Some(report)
    }
}
