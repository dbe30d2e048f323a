//! The meter on its own: which holders count as a double hold, given their modes.

use leaseline::analysis::{Findings, WindowKind, analyse};
use leaseline::plan::Mode::{self, Exclusive, Permits, Shared};
use leaseline::redis::Word;
use leaseline::scenario::{Micros, SECOND};
use leaseline::trace::{CallResult, Event, HoldEvent, HoldId, ProcessId, Trace};

use crate::support::load;

const END: Micros = 10 * SECOND;

/// One process for each mode. The first takes the key at 0 s, the next at 1 s, and so on, and all keep it.
fn findings(modes: &[Mode], others: &[(Micros, Event)]) -> Findings {
    let (_, mut plan) = load(&format!("client = [{{ name = 'A', count = {} }}]", modes.len()));
    for (hold, &mode) in plan.holds.iter_mut().zip(modes) {
        hold.mode = mode;
    }
    let mut events = others.to_vec();
    for ((id, hold), second) in plan.holds.iter_enumerated().zip(0..) {
        let owner = Word { stem: plan.threads[hold.thread].stem, serial: 0 };
        let library = plan.processes[hold.process].library_at(0);
        for event in
            [HoldEvent::LockCalled { owner, library }, HoldEvent::Returned(CallResult::Acquired { token: 0 })]
        {
            events.push((second * SECOND, Event::Hold(id, event)));
        }
    }
    events.push((END, Event::RunEnded { unfinished: 0, late_writes: 0, cut_short: None }));
    events.sort_by_key(|&(at, _)| at);
    analyse(&plan, &Trace { events: events.into_iter().collect(), ..Trace::default() })
}

fn double_hold(modes: &[Mode]) -> Micros {
    findings(modes, &[]).measures.double_hold
}

#[test]
fn an_exclusive_holder_clashes_with_anyone() {
    for other in [Exclusive, Shared, Permits(5)] {
        assert_eq!(double_hold(&[Exclusive, other]), 9 * SECOND, "{other:?}");
        assert_eq!(double_hold(&[other, Exclusive]), 9 * SECOND, "{other:?}");
    }
}

#[test]
fn shared_holders_clash_only_with_other_modes() {
    assert_eq!(double_hold(&[Shared, Shared, Shared]), 0);
    assert_eq!(double_hold(&[Shared, Shared, Exclusive]), 8 * SECOND);
    assert_eq!(double_hold(&[Shared, Permits(2)]), 9 * SECOND);
}

#[test]
fn holders_clash_past_the_fewest_permits() {
    assert_eq!(double_hold(&[Permits(2); 2]), 0);
    assert_eq!(double_hold(&[Permits(2); 3]), 8 * SECOND);
    assert_eq!(double_hold(&[Permits(3), Permits(2), Permits(3)]), 8 * SECOND);
}

#[test]
fn the_window_names_every_holder_and_ends_when_the_writer_leaves() {
    let unlock = Event::Hold(HoldId::new(2), HoldEvent::UnlockCalled { ends_hold: true });
    let found = findings(&[Shared, Shared, Exclusive], &[(5 * SECOND, unlock)]);
    let window = found.windows.iter().find(|window| window.kind == WindowKind::DoubleHold).unwrap();
    assert_eq!((window.from, window.to), (2 * SECOND, 5 * SECOND));
    assert_eq!(window.holds, [0, 1, 2].map(HoldId::new));
    assert_eq!(found.measures.max_holders, 3);
}

#[test]
fn readers_that_run_beside_a_frozen_writer_are_not_both_running() {
    let freeze = Event::Frozen { process: ProcessId::new(2), frozen: true };
    let measures = findings(&[Shared, Shared, Exclusive], &[(5 * SECOND, freeze)]).measures;
    assert_eq!((measures.double_hold, measures.both_running), (8 * SECOND, 3 * SECOND));
}
