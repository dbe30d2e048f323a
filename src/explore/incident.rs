//! Puts the stops of a GC log onto a client.

use crate::gclog::{Log, Stop};
use crate::plan::Plan;
use crate::scenario::time::{DAY, LONGEST};
use crate::scenario::{
    Bucket, Clock, Duration, Expect, Fault, FaultKind, MS, Micros, PauseSource, SECOND, Scenario, Span,
};
use crate::trace::ProcessId;

/// Replaces the process's pauses with these stops, at their own times of day, and keeps the log's
/// distribution for the yearly odds. `log_clock` is the time of day at the log's zero.
///
/// The longest stop goes where the process's longest pause was, or else into the middle of its work.
pub fn place_stops(
    scenario: &mut Scenario,
    plan: &Plan,
    process: ProcessId,
    log: &Log,
    stops: &[Stop],
    log_clock: Option<Micros>,
) {
    let Some(longest) = stops.iter().max_by_key(|stop| stop.length) else { return };
    let name = &plan.processes[process].name;
    let job = &plan.jobs[plan.processes[process].client];
    let is_ours = |fault: &Fault| {
        fault.kind == Some(FaultKind::Pause) && fault.on.as_deref() == Some(std::slice::from_ref(name))
    };
    let old = scenario
        .faults
        .iter()
        .filter(|fault| is_ours(fault))
        .max_by_key(|fault| fault.lasts.map(|lasts| lasts.high));
    let wanted =
        old.and_then(|fault| fault.at).map_or(job.start.low + job.usual_length() / 2, |at| at.span.low);
    scenario.faults.retain(|fault| !is_ours(fault));

    // Time zero is a whole second of the wall clock, early enough for the first stop.
    let zero_phase = log_clock.unwrap_or(0);
    let whole_second = |time: Micros| time - (time + zero_phase).rem_euclid(SECOND);
    let aligned = whole_second(longest.start - wanted);
    let zero = aligned.min(whole_second(stops[0].start));
    if aligned > zero {
        scenario.begin_earlier(aligned - zero);
    }
    if let Some(clock) = log_clock {
        scenario.clock = Some(Clock((clock + zero).rem_euclid(DAY)));
    }
    let to_ms = |time: Micros| ((time + MS / 2) / MS * MS).min(LONGEST);
    for stop in stops {
        let at = scenario.moment(to_ms(stop.start - zero));
        let lasts = Span::exactly(to_ms(stop.length).max(MS));
        scenario.faults.push(Fault {
            kind: Some(FaultKind::Pause),
            on: Some(vec![name.clone()]),
            at: Some(at),
            lasts: Some(lasts),
            ..Fault::default()
        });
    }
    // What the file claimed was about other pauses.
    scenario.expect = Expect::default();
    scenario.about = None;
    let buckets = log
        .distribution()
        .into_iter()
        .map(|(length, count)| Bucket { length: length.min(LONGEST), count: count.min(u32::MAX.into()) });
    scenario.fleet.pauses = Some(buckets.collect());
    scenario.fleet.source = Some(PauseSource::Log);
    scenario.fleet.observed = log
        .timed
        .then(|| Duration((log.covered() / SECOND + 1).min(LONGEST / SECOND) * SECOND))
        .or(scenario.fleet.observed);
}
