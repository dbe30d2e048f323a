//! A run's key events, as a story that is short enough to play.

use super::{Activity, Happening, Incident, Reason, Run, WindowKind};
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

/// The few holds on a key that its story is about: those of its first harm, and then the first to come.
pub fn cast(run: &Run, key: Key, most: usize) -> Vec<HoldId> {
    let (plan, findings) = (&run.plan, &run.findings);
    let worst = findings.windows.iter().filter(|window| window.key == key).min_by_key(|window| window.kind);
    let writes = findings.bad_writes.iter().filter(|bad| plan.key_of(bad.write.thread) == key).take(1);
    let writers = writes.flat_map(|bad| [bad.over, bad.write]).map(|write| plan.threads[write.thread].hold);
    let harmed = worst.into_iter().flat_map(|window| window.holds.iter().copied());
    let on_key = plan.holds.indices().filter(|&hold| plan.holds[hold].key == key);
    let mut cast = Vec::new();
    for hold in harmed.chain(writers).chain(on_key) {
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
        beats.extend(of_lock_calls(run, hold));
        beats.extend(of_losses(run, hold));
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
    let mut beats: Vec<Beat> = waits.map(|wait| Beat::of(wait.from, Turn::Waits(hold))).collect();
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
    let tells_reads = findings.measures.double_hold == 0 && findings.measures.bad_writes > 0;
    let mut beats = Vec::new();
    for &(at, event) in &findings.history.threads[thread].events {
        beats.push(match event {
            JobEvent::Read { .. } if tells_reads => Beat::answered(at, hold, Errand::Read, true),
            JobEvent::ReadFailed => Beat::of(at, Turn::Told(Happening::ReadFailed(thread))),
            JobEvent::Write { accepted, read, .. } => {
                let wrote = Beat::answered(at, hold, Errand::Write, accepted);
                let Some(bad) = findings.bad_write(thread, at) else {
                    beats.push(wrote);
                    continue;
                };
                let harm = match read.is_none() || bad.write.is_by_same_job(bad.over) {
                    true => Happening::Repeated(thread),
                    false => Happening::Overwrote { thread, over: bad.over.thread },
                };
                Beat { turn: Turn::Told(harm), is_harm: true, ..wrote }
            }
            _ => continue,
        });
    }
    beats
}
