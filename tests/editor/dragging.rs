//! Moving and resizing what is on the timeline, by pointer and by key.

use leaseline::draw::{Grip, Item};
use leaseline::editor::{Action, Editor, Pointer};
use leaseline::scenario::*;
use leaseline::trace::{Party, ProcessId};

use crate::user::{OPENING, User, preset};

const PAUSE: Item = Item::Fault(0);

fn pause_of(editor: &Editor) -> (Micros, Micros) {
    let fault = &editor.scenario().faults[0];
    (fault.at.unwrap().span.low, fault.lasts.unwrap().low)
}

#[test]
fn a_fault_moves_by_its_body_and_resizes_by_either_edge() {
    for (grip, by, expected) in [
        (Grip::Body, 4_000, (17_000, 42_300)),
        (Grip::Start, 4_000, (17_000, 38_300)),
        (Grip::End, -20_300, (13_000, 22_000)),
        (Grip::Body, -60_000, (0, 42_300)),
    ] {
        let mut editor = Editor::new(OPENING);
        editor.pull(PAUSE, grip, by * MS);
        editor.apply(Action::Release);
        let (at, lasts) = pause_of(&editor);
        // A start of zero may anchor to the lock call's end instead.
        assert_eq!(
            (at / MS / 100, lasts / MS / 100),
            (expected.0 / 100, expected.1 / 100),
            "{grip:?} by {by}"
        );
    }
}

#[test]
fn an_edge_stops_short_of_the_other() {
    for (grip, by) in [(Grip::Start, 100 * SECOND), (Grip::End, -100 * SECOND)] {
        let mut editor = Editor::new(OPENING);
        editor.pull(PAUSE, grip, by);
        assert!((1..=SECOND).contains(&pause_of(&editor).1), "{grip:?}: {:?}", pause_of(&editor));
    }
}

#[test]
fn an_edge_snaps_to_the_expiry() {
    let mut editor = Editor::new(OPENING);
    editor.pull(PAUSE, Grip::End, -15 * SECOND);
    assert!(editor.note().contains("key expires"), "{}", editor.note());
    let (at, lasts) = pause_of(&editor);
    assert_eq!((at + lasts) / SECOND, 40);
}

#[test]
fn a_fault_dragged_to_another_lane_changes_its_target() {
    let mut editor = Editor::new(OPENING);
    editor.pull(PAUSE, Grip::Body, 0);
    let middle = 13 * SECOND + 42_300 * MS / 2;
    editor.apply(Action::Move(Some(Pointer {
        snaps: false,
        ..editor.pointer(Party::Process(ProcessId::new(1)), middle)
    })));
    assert_eq!(editor.scenario().faults[0].on, Some(vec!["B".into()]));
    assert_eq!(editor.measures().double_hold, 0);
}

#[test]
fn a_job_moves_and_resizes() {
    let mut editor = Editor::new(OPENING);
    editor.pull(Item::Client(1), Grip::End, -5 * SECOND);
    editor.apply(Action::Release);
    assert_eq!(editor.measures().double_hold / SECOND, 8);
    editor.pull(Item::Client(1), Grip::Body, -21 * SECOND);
    editor.apply(Action::Release);
    assert!(editor.text().contains("start = \"03:11:59\"\nwork = \"8s\""), "{}", editor.text());
}

#[test]
fn the_end_of_the_ttl_sets_the_lease_and_keeps_the_watchdog() {
    let mut editor = Editor::new(OPENING);
    editor.pull(Item::Lease { process: ProcessId::FIRST, called_at: 0 }, Grip::End, 6 * SECOND);
    editor.apply(Action::Release);
    assert_eq!(editor.run().plan.libraries[0].lease, Some(36 * SECOND));
    assert!(editor.run().plan.libraries[0].watchdog);
}

#[test]
fn a_lease_can_be_dragged_even_if_no_ttl_ends_in_the_picture() {
    let mut editor = Editor::new("client = [{ name = 'A', work = '5s' }]");
    editor.pull(Item::Lease { process: ProcessId::FIRST, called_at: 0 }, Grip::End, -4 * SECOND);
    assert_eq!(editor.run().plan.libraries[0].lease, Some(26 * SECOND));
}

#[test]
fn cancelling_restores_the_picture() {
    let mut editor = Editor::new(OPENING);
    editor.apply(Action::Select(Some(Item::Client(1))));
    let before = editor.scene(leaseline::text::Lang::En);
    editor.pull(Item::Client(1), Grip::Body, -30 * SECOND);
    assert_eq!(editor.measures().double_hold, 0);
    editor.apply(Action::Cancel);
    assert_eq!(editor.scene(leaseline::text::Lang::En), before);
    assert!(!editor.document().history.can_undo());
}

#[test]
fn the_scale_and_the_text_hold_still_under_a_drag() {
    let mut editor = Editor::new(OPENING);
    let view = editor.view;
    editor.pull(PAUSE, Grip::End, 200 * SECOND);
    for action in [Action::Zoom { factor: 2.0, about: None }, Action::Fit, Action::Delete, Action::Undo] {
        editor.apply(action);
    }
    assert_eq!((editor.view, editor.text()), (view, OPENING));
    editor.apply(Action::Release);
    assert!(editor.view.contains(255 * SECOND));
    editor.apply(Action::Undo);
    assert_eq!(editor.view, view);
}

#[test]
fn a_drag_that_comes_back_changes_nothing() {
    for (item, grip) in [(PAUSE, Grip::Body), (PAUSE, Grip::End), (Item::Client(0), Grip::End)] {
        let mut editor = Editor::new(OPENING);
        editor.pull(item, grip, 0);
        editor.apply(Action::Release);
        assert_eq!(editor.text(), OPENING, "{item:?} {grip:?}");
    }
}

#[test]
fn arrows_nudge_resize_and_change_lanes() {
    let mut editor = Editor::new(OPENING);
    editor.apply(Action::Select(Some(PAUSE)));
    editor.apply(Action::Nudge(Grip::Body, 2));
    editor.apply(Action::Nudge(Grip::End, -1));
    assert_eq!(pause_of(&editor), (15 * SECOND, 41_300 * MS));
    let mut lanes = Vec::new();
    for by in [1, 1, -1, -1, -1] {
        editor.apply(Action::Retarget(by));
        lanes.push(editor.scenario().faults[0].on.as_ref().unwrap()[0].clone());
    }
    assert_eq!(lanes, ["r1", "B", "r1", "A", "A"]);
}

#[test]
fn arrows_tell_a_name_from_one_that_starts_with_it() {
    let mut editor = Editor::new(
        "client = [{ name = 'job-b' }, { name = 'job' }, { name = 'last' }]\n\
         fault = [{ kind = 'stall', on = 'job', at = '1s', for = '1s' }]",
    );
    editor.apply(Action::Select(Some(Item::Fault(0))));
    editor.apply(Action::Retarget(1));
    assert_eq!(editor.scenario().faults[0].on, Some(vec!["last".into()]));
}

#[test]
fn one_job_of_a_fleet_moves_all_and_keeps_their_spread() {
    let mut editor = Editor::new(preset("fleet"));
    editor.pull(Item::Client(1), Grip::Body, -14 * SECOND);
    assert!(editor.note().contains("moves them all"), "{}", editor.note());
    editor.apply(Action::Release);
    assert!(editor.text().contains("start = \"30s..32s\""), "{}", editor.text());
}
