//! A run's key events, as a story that is short enough to play.

use super::{Act, Activity, CallOutcome, Happening, Incident, Reason, Run, WindowKind};
use crate::redis::Key;
use crate::scenario::{FaultKind, Micros};
use crate::trace::{CallResult, ChangedBy, Event, HoldEvent, HoldId, JobEvent, NodeId, Renewal};

const MOST_BEATS: usize = 14;
/// How many of those come before the first harm, in a run that has too many.
const LEAD_UP: usize = 8;
const MOST_FAULTS: usize = 4;
/// A lock call that takes this many times the latency is a wait.
const WAIT_LATENCIES: Micros = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Errand {
    Lock,
    Renew,
    Check,
    Unlock,
    Read,
    Write,
}

/// A request, and how it is answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Message {
    pub hold: HoldId,
    pub errand: Errand,
    pub succeeds: bool,
}

/// What a beat tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    /// In the words of the Why tab.
    Told(Happening),
    Answered(Message),
    Waits(HoldId),
    CameInBeside {
        hold: HoldId,
        other: HoldId,
    },
    LostKey(HoldId),
    Woke(HoldId),
    Promoted(NodeId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Beat {
    pub at: Micros,
    pub turn: Turn,
    pub reason: Option<Reason>,
    pub message: Option<Message>,
    pub is_harm: bool,
}

impl Beat {
    fn of(at: Micros, turn: Turn) -> Beat {
        Beat { at, turn, reason: None, message: None, is_harm: false }
    }

    fn answered(at: Micros, hold: HoldId, errand: Errand, succeeds: bool) -> Beat {
        let message = Message { hold, errand, succeeds };
        Beat { message: Some(message), ..Beat::of(at, Turn::Answered(message)) }
    }
}

/// The few holds that a key's story is about, one for each thread: those of its first harm, then the first to come.
pub fn cast(run: &Run, key: Key, most: usize) -> Vec<HoldId> {
    let (plan, findings) = (&run.plan, &run.findings);
    let record = plan.record_behind(key);
    let worst = findings.windows.iter().filter(|window| window.key == key).min_by_key(|window| window.kind);
    let harmed = worst.into_iter().flat_map(|window| window.holds.iter().copied());
    let blocked = findings.measures.deadlock.iter().map(|blocked| blocked.waiter);
    let writes = findings.bad_writes.iter().map(|bad| [bad.over, bad.write]);
    let mut acts = writes.chain(findings.duplicate_calls.iter().map(|it| [it.first, it.call]));
    let actors = acts.find(|[act, _]| plan.threads[act.thread].record == record).into_iter().flatten();
    let first = harmed.chain(blocked.filter(|_| plan.names_keys())).map(|hold| plan.holds[hold].thread);
    let mut cast = Vec::new();
    for thread in first.chain(actors.map(|act| act.thread)).chain(plan.threads_around(key)) {
        let hold = plan.hold_on(thread, key).unwrap_or(plan.first_hold(thread));
        if cast.len() == most {
            break;
        } else if let Err(place) = cast.binary_search(&hold) {
            cast.insert(place, hold);
        }
    }
    cast
}

/// In order of time.
pub fn beats(run: &Run, key: Key, cast: &[HoldId]) -> Vec<Beat> {
    let mut beats = of_faults(run, cast);
    for &hold in cast {
        for own in run.plan.threads[run.plan.holds[hold].thread].holds.iter() {
            beats.extend(of_lock_calls(run, own));
            beats.extend(of_losses(run, own));
        }
        beats.extend(of_data(run, hold));
    }
    let history = &run.findings.history;
    beats.extend(history.primaries.iter().skip(1).map(|&(at, node)| Beat::of(at, Turn::Promoted(node))));
    let orphans = run.findings.windows.iter().filter(|it| it.kind == WindowKind::Orphan && it.key == key);
    for window in orphans.take(1) {
        let begins = Turn::Told(Happening::Because(run.window_reason(window)));
        beats.push(Beat::of(window.from, begins));
        beats
            .extend((window.to < history.end).then_some(Beat::of(window.to, Turn::Told(Happening::Cleared))));
    }
    beats.sort_by_cached_key(|beat| beat.at);
    let first_harm = beats.iter().position(|beat| beat.is_harm || beat.reason.is_some()).unwrap_or(0);
    let first = first_harm.saturating_sub(LEAD_UP).min(beats.len().saturating_sub(MOST_BEATS));
    beats.into_iter().skip(first).take(MOST_BEATS).collect()
}

/// The longest faults that are not on some other client, and the waking from each pause.
fn of_faults(run: &Run, cast: &[HoldId]) -> Vec<Beat> {
    let history = &run.findings.history;
    let victim = |incident: &Incident| incident.on.and_then(|party| party.as_process());
    let hold_of = |process| cast.iter().copied().find(|&hold| run.plan.holds[hold].process == process);
    let mut incidents: Vec<&Incident> =
        history.incidents.iter().filter(|it| victim(it).is_none_or(|it| hold_of(it).is_some())).collect();
    incidents.dedup_by_key(|incident| (incident.fault, incident.from));
    incidents.sort_by_cached_key(|it| if it.from == it.to { Micros::MIN } else { it.from - it.to });
    let mut beats = Vec::new();
    for &incident in incidents.into_iter().take(MOST_FAULTS) {
        beats.push(Beat::of(incident.from, Turn::Told(Happening::FaultBegan(incident))));
        let wakes = incident.kind == FaultKind::Pause && incident.to < history.end;
        if let Some(hold) = victim(&incident).and_then(hold_of).filter(|_| wakes) {
            let has_lost = run.lapse_within(hold, incident.to - 1, incident.to - 1).is_some();
            let turn = if has_lost { Turn::Told(Happening::Resumed(hold)) } else { Turn::Woke(hold) };
            beats.push(Beat::of(incident.to, turn));
        }
    }
    beats
}

fn of_lock_calls(run: &Run, hold: HoldId) -> Vec<Beat> {
    let own = &run.findings.history.holds[hold];
    let longest_call = WAIT_LATENCIES * run.plan.latency.high.max(1000);
    let waits =
        own.stretches.iter().filter(|it| it.activity == Activity::Waiting && it.to - it.from > longest_call);
    let blocked = run.findings.measures.deadlock.iter().find(|blocked| blocked.waiter == hold);
    let waits = waits.filter(|wait| blocked.is_none_or(|blocked| blocked.since != wait.from));
    let mut beats: Vec<Beat> = waits.map(|wait| Beat::of(wait.from, Turn::Waits(hold))).collect();
    beats.extend(blocked.map(|&blocked| Beat {
        is_harm: run.findings.deadlocked_at() == Some(blocked.since),
        ..Beat::of(blocked.since, Turn::Told(Happening::Blocked(blocked)))
    }));
    // Of a series of renewals that end alike, one is told.
    let mut last_renewal = None;
    for &(at, event) in &own.events {
        let answered = |errand, succeeds| Beat::answered(at, hold, errand, succeeds);
        beats.push(match event {
            HoldEvent::Renewal(renewal) if last_renewal.replace(renewal) == Some(renewal) => continue,
            HoldEvent::Renewal(Renewal::Renewed) => answered(Errand::Renew, true),
            HoldEvent::Renewal(Renewal::Refused) => answered(Errand::Renew, false),
            HoldEvent::Renewal(renewal) => Beat::of(
                at,
                Turn::Told(Happening::RenewalFailed { hold, for_good: renewal == Renewal::GaveUp }),
            ),
            HoldEvent::Returned(CallResult::Acquired { .. }) => of_grant(run, hold, at),
            HoldEvent::Returned(CallResult::GaveUp | CallResult::Failed) => answered(Errand::Lock, false),
            HoldEvent::Returned(CallResult::Checked { held }) => answered(Errand::Check, held == Some(true)),
            HoldEvent::Returned(CallResult::Unlocked { was_ours }) => {
                answered(Errand::Unlock, was_ours == Some(true))
            }
            _ => continue,
        });
    }
    beats
}

fn of_grant(run: &Run, hold: HoldId, at: Micros) -> Beat {
    let granted = Beat::answered(at, hold, Errand::Lock, true);
    let windows = &run.findings.windows;
    let begun = &windows[..windows.partition_point(|window| window.from <= at)];
    let opened = begun.iter().rev().take_while(|window| window.from == at);
    let mut shared = opened.filter(|it| it.kind == WindowKind::DoubleHold && it.holds.contains(&hold));
    let Some(window) = shared.next() else { return granted };
    let held_before =
        |other: &&HoldId| **other != hold && run.findings.history.holds[**other].held_since(at).is_some();
    let Some(&other) = window.holds.iter().find(held_before) else { return granted };
    Beat {
        turn: Turn::CameInBeside { hold, other },
        reason: Some(run.window_reason(window)),
        is_harm: true,
        ..granted
    }
}

fn of_losses(run: &Run, hold: HoldId) -> impl Iterator<Item = Beat> {
    run.findings.lapses[hold].iter().take(MOST_BEATS).map(move |lapse| {
        let has_expired = matches!(lapse.trigger, Event::Key { by: ChangedBy::Expiry, .. });
        let turn = if has_expired { Turn::Told(Happening::Expired(hold)) } else { Turn::LostKey(hold) };
        Beat { reason: Some(run.lapse_reason(hold, lapse)), ..Beat::of(lapse.from, turn) }
    })
}

/// A read is told only where it shows why a write with no overlap was bad.
fn of_data(run: &Run, hold: HoldId) -> Vec<Beat> {
    let (thread, findings) = (run.plan.holds[hold].thread, &run.findings);
    let tells_reads = findings.measures.double_hold == 0 && findings.first_damage().is_some();
    let told = |at, happening| Beat::of(at, Turn::Told(happening));
    let mut beats = Vec::new();
    for &(at, event) in &findings.history.threads[thread].events {
        beats.push(match event {
            JobEvent::Read { .. } if tells_reads => Beat::answered(at, hold, Errand::Read, true),
            JobEvent::ReadFailed => told(at, Happening::ReadFailed(thread)),
            JobEvent::ToldToStop => told(at, Happening::ToldToStop(thread)),
            JobEvent::WaitsForRow(behind) => told(at, Happening::WaitsForRow { thread, behind }),
            JobEvent::TransactionEnded { committed: false } => told(at, Happening::RolledBack(thread)),
            JobEvent::Called { service, took_effect, .. } => {
                let outcome = findings.call_outcome(thread, at, service, took_effect);
                Beat {
                    is_harm: outcome == CallOutcome::Repeated,
                    ..told(at, Happening::Called { thread, service, outcome })
                }
            }
            JobEvent::Write { accepted: false, .. } => Beat::answered(at, hold, Errand::Write, false),
            JobEvent::Write { job, .. } => {
                let bad = findings.bad_write(thread, at);
                let happening =
                    bad.map_or_else(|| run.made_visible(Act { at, thread, job }), |bad| run.harm_of(bad));
                Beat {
                    turn: Turn::Told(happening),
                    is_harm: bad.is_some(),
                    ..Beat::answered(at, hold, Errand::Write, true)
                }
            }
            _ => continue,
        });
    }
    beats
}
