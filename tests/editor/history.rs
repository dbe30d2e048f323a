//! The text as the document: comments, invalid drafts, undo and remedies.

use leaseline::draw::{Grip, Item};
use leaseline::editor::{Action, Editor};
use leaseline::presets::BLANK;
use leaseline::scenario::*;
use leaseline::text::editing as words;

use crate::user::{OPENING, User, preset};

#[test]
fn a_drag_changes_one_value_and_keeps_the_comments() {
    let text = format!("# From the log\n{}", OPENING.replace("\"42.3s\"", "\"42.3s\"   # full GC"));
    let mut editor = Editor::new(&text);
    editor.pull(Item::Fault(0), Grip::End, -20_300 * MS);
    editor.apply(Action::Release);
    assert_eq!(editor.text(), text.replace("42.3s", "22s"));
}

#[test]
fn a_run_of_typing_is_one_step_and_an_edit_clears_redo() {
    let mut editor = Editor::new(BLANK);
    for comment in ["#", "# a", "# ab"] {
        editor.apply(Action::Type(format!("{BLANK}{comment}")));
    }
    editor.apply(Action::Undo);
    assert_eq!((editor.text(), editor.document().history.can_undo()), (BLANK, false));
    editor.apply(Action::Redo);
    assert!(editor.text().ends_with("# ab"));
    editor.apply(Action::Undo);
    editor.apply(Action::AddClient);
    assert!(!editor.document().history.can_redo());
}

#[test]
fn invalid_text_keeps_the_picture_and_no_edit_overwrites_it() {
    let (mut editor, draft) = (Editor::new(OPENING), OPENING.replace("\"42.3s\"", "\"soon\""));
    editor.apply(Action::Type(draft.clone()));
    let line = draft.lines().position(|line| line.contains("soon")).map(|index| index + 1);
    assert_eq!(editor.problem().unwrap().error.line, line);
    editor.pull(Item::Fault(0), Grip::End, -20 * SECOND);
    for action in [Action::Release, Action::Delete, Action::AddClient, Action::Nudge(Grip::Body, 1)] {
        editor.apply(action);
    }
    assert_eq!((editor.text(), editor.measures().double_hold / SECOND), (draft.as_str(), 13));
}

#[test]
fn faults_follow_a_client_that_is_renamed_or_removed() {
    let mut editor = Editor::new(OPENING);
    editor.type_in(Section::Client(0), "name", " 订单服务 ");
    assert_eq!(editor.scenario().faults[0].on, Some(vec!["订单服务".into()]));
    editor.type_in(Section::Client(0), "name", "B");
    assert!(editor.problem().is_some_and(|problem| problem.remedy.is_none()));
    editor.apply(Action::Select(Some(Item::Client(0))));
    editor.apply(Action::Delete);
    assert_eq!((editor.scenario().clients.len(), editor.scenario().faults.len()), (1, 0));
}

#[test]
fn a_new_client_competes_for_the_key_at_the_playhead() {
    let mut editor = Editor::new(OPENING);
    editor.apply(Action::Seek(42 * SECOND));
    editor.apply(Action::AddClient);
    let client = &editor.scenario().clients[2];
    assert_eq!((client.name.as_deref(), client.start.unwrap().span.low), (Some("C"), 42 * SECOND));
    assert_eq!((editor.run().plan.lock_keys, editor.selected), (1, Some(Item::Client(2))));
}

#[test]
fn an_impossible_edit_is_refused_with_a_change_that_makes_it_possible() {
    for (text, section, key, value, remedy) in [
        (OPENING, Section::Redis, "topology", "independent", words::USE_REDLOCK),
        (preset("failover-loses-lock"), Section::Redis, "topology", "single", words::DROP_FAULTS),
        (preset("redlock-pause"), Section::Lock, "recipe", "set-nx", words::USE_SINGLE),
    ] {
        let mut editor = Editor::new(text);
        editor.type_in(section, key, value);
        assert_eq!(editor.text(), text);
        assert_eq!(editor.problem().and_then(|problem| problem.remedy).map(|remedy| remedy.0), Some(remedy));
        editor.apply(Action::AcceptRemedy);
        let typed = editor.scenario().field(Place { section, key }).and_then(|field| field.typed(None));
        assert_eq!((typed.as_deref(), editor.problem().is_none()), (Some(value), true));
    }
}

#[test]
fn typed_text_that_cannot_exist_has_a_remedy_too() {
    let mut editor = Editor::new(BLANK);
    editor.apply(Action::Type(format!("{BLANK}\n# mine\n[[fault]]\nkind = \"failover\"\nat = \"5s\"\n")));
    editor.apply(Action::AcceptRemedy);
    assert_eq!(editor.scenario().redis.topology, Some(Topology::Sentinel));
    assert!(editor.text().contains("# mine"));
}
