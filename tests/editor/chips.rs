//! What each chip does where it is dropped.

use leaseline::draw::Item;
use leaseline::editor::{Action, Chip, ConsoleReply, Editor};
use leaseline::presets::BLANK;
use leaseline::redis::Answer;
use leaseline::scenario::*;
use leaseline::trace::{NodeId, Party, ProcessId};

use crate::user::{OPENING, User, preset};

pub fn all_chips() -> Vec<Chip> {
    FaultKind::ALL.iter().map(|&kind| Chip::Fault(kind)).chain([Chip::Lease]).collect()
}

#[test]
fn every_chip_can_be_added_and_dropped_on_every_lane() {
    for chip in all_chips() {
        for lane in [
            None,
            Some(Party::Process(ProcessId::new(0))),
            Some(Party::Process(ProcessId::new(1))),
            Some(Party::Node(NodeId::FIRST)),
            Some(Party::Database),
        ] {
            let mut editor = Editor::new(OPENING);
            match lane {
                None => editor.apply(Action::Add(chip)),
                Some(party) => editor.hover(chip, party, 5 * SECOND),
            }
            editor.apply(Action::Release);
            assert!(editor.problem().is_none(), "{chip:?} on {lane:?}: {:?}", editor.problem());
            let added = if chip == Chip::Lease { Item::Change(0) } else { Item::Fault(1) };
            assert_eq!(editor.selected, Some(added), "{chip:?} on {lane:?}");
            editor.apply(Action::Undo);
            assert_eq!(editor.text(), OPENING);
        }
    }
}

#[test]
fn every_chip_changes_the_opening_screen_or_says_why_not() {
    for chip in all_chips() {
        let mut editor = Editor::new(OPENING);
        let before = editor.measures().clone();
        editor.apply(Action::Add(chip));
        assert!(*editor.measures() != before || !editor.note().is_empty(), "{chip:?} did nothing, silently");
    }
}

#[test]
fn a_carried_chip_shows_its_outcome_before_the_text_changes() {
    let mut editor = Editor::new(BLANK);
    editor.hover(Chip::Fault(FaultKind::Pause), Party::Process(ProcessId::new(0)), 5 * SECOND);
    assert!(editor.measures().double_hold > 0);
    assert_eq!(editor.text(), BLANK);
    editor.apply(Action::Move(None));
    assert_eq!((editor.measures().double_hold, editor.selected), (0, None));
    editor.apply(Action::Release);
    assert!(!editor.document().history.can_undo());
}

#[test]
fn a_failover_brings_sentinel_and_snaps_to_the_unreplicated_write() {
    let text = format!("{BLANK}[lock]\nsync = false\n");
    let mut editor = Editor::new(&text);
    editor.hover(Chip::Fault(FaultKind::Failover), Party::Node(NodeId::FIRST), 100 * MS);
    assert!(editor.note().contains("not yet replicated"), "{}", editor.note());
    editor.apply(Action::Release);
    assert_eq!(editor.scenario().redis.topology, Some(Topology::Sentinel));
    editor.apply(Action::Seek(SECOND));
    assert_eq!(editor.console(NodeId::new(1), "EXISTS lock"), ConsoleReply::Answer(Answer::Int(0)));
    assert!(editor.measures().stale > 0);
    editor.apply(Action::Undo);
    assert_eq!(editor.text(), text);
}

#[test]
fn a_lease_dropped_on_a_hold_counts_from_its_lock_call() {
    let mut editor = Editor::new(OPENING);
    editor.hover(Chip::Lease, Party::Process(ProcessId::new(1)), 60 * SECOND);
    assert_eq!(editor.scenario().changes[0].at.unwrap().span.low, 51 * SECOND);
    editor.apply(Action::Move(Some(editor.pointer(Party::Process(ProcessId::new(0)), 30 * SECOND))));
    assert_eq!(editor.scenario().changes[0].at.unwrap().span.low, 0);
    assert_eq!(editor.measures().double_hold, 0);
}

#[test]
fn a_pause_dropped_at_the_end_of_a_job_lands_between_get_and_del() {
    let mut editor = Editor::new(preset("get-then-del"));
    editor.apply(Action::Select(Some(Item::Fault(0))));
    editor.apply(Action::Delete);
    editor.hover(Chip::Fault(FaultKind::Pause), Party::Process(ProcessId::new(0)), 10 * SECOND);
    editor.apply(Action::Release);
    let fault = &editor.scenario().faults[0];
    assert_eq!((fault.after, fault.at), (Some(Anchor::Command(Sent::Get)), None));
    assert!(editor.labels().contains(&"deleted by A".into()));
}

#[test]
fn a_fault_with_no_effect_says_why() {
    let mut editor = Editor::new(BLANK);
    editor.hover(Chip::Fault(FaultKind::Stall), Party::Process(ProcessId::new(0)), 45 * SECOND);
    assert!(editor.note().contains("no lock was held or wanted"), "{}", editor.note());
}

#[test]
fn a_console_write_becomes_a_fault_and_a_read_does_not() {
    let mut editor = Editor::new(OPENING);
    editor.apply(Action::Seek(5 * SECOND));
    let mut ask = |line| editor.console(NodeId::FIRST, line);
    assert_eq!(ask("EXISTS order:sync:42"), ConsoleReply::Answer(Answer::Int(1)));
    assert_eq!(ask("DEL order:sync:42"), ConsoleReply::Added(Answer::Int(1)));
    assert_eq!(ask("EXISTS order:sync:42"), ConsoleReply::Answer(Answer::Int(0)));
    assert_eq!(editor.scenario().faults[1].run.as_deref(), Some("DEL order:sync:42"));
}

#[test]
fn a_key_deleted_at_the_instant_of_any_command_is_gone() {
    let times: Vec<_> = Editor::new(OPENING).run().trace.exchanges.iter().map(|it| it.logged_at()).collect();
    for time in times {
        let mut editor = Editor::new(OPENING);
        editor.apply(Action::Seek(time));
        editor.console(NodeId::FIRST, "DEL order:sync:42");
        let exists = editor.console(NodeId::FIRST, "EXISTS order:sync:42");
        assert_eq!(exists, ConsoleReply::Answer(Answer::Int(0)), "at {time}");
    }
}

#[test]
fn the_console_does_not_answer_for_what_could_not() {
    let frozen = format!("{BLANK}[[fault]]\nkind = 'pause'\non = 'r1'\nat = '4s'\nfor = '2s'");
    let rows = [
        (frozen, ConsoleReply::Silence),
        (format!("{BLANK}[lock]\nrecipe = 'zookeeper'"), ConsoleReply::NotRedis),
        ("lock.leese = 1".into(), ConsoleReply::Refused),
    ];
    for (text, expected) in rows {
        let mut editor = Editor::new(&text);
        editor.apply(Action::Seek(5 * SECOND));
        assert_eq!(editor.console(NodeId::FIRST, "DEL lock"), expected);
        assert_eq!(editor.text(), text);
    }
}
