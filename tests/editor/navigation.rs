//! The view and the playhead.

use leaseline::editor::{Action, Editor};
use leaseline::scenario::{MS, SECOND};

use crate::user::{OPENING, User, preset};

#[test]
fn it_opens_with_the_playhead_in_the_double_hold() {
    assert!((51 * SECOND..64 * SECOND).contains(&Editor::new(OPENING).playhead));
}

#[test]
fn zoom_keeps_its_centre_and_fit_comes_back() {
    let mut editor = Editor::new(OPENING);
    let (fitted, x) = (editor.view, editor.viewport().x(40 * SECOND));
    editor.apply(Action::Zoom { factor: 8.0, about: Some(40 * SECOND) });
    assert_eq!(editor.view.length(), fitted.length() / 8);
    assert!((editor.viewport().x(40 * SECOND) - x).abs() < 0.1);
    editor.apply(Action::Pan(-1_000 * SECOND));
    assert!(editor.view.contains(0));
    editor.apply(Action::Fit);
    assert_eq!(editor.view, fitted);
}

#[test]
fn zoomed_in_far_enough_commands_become_arrows() {
    let mut editor = Editor::new(OPENING);
    let has_arrow = |editor: &Editor| editor.labels().iter().any(|label| label.starts_with("EVAL"));
    assert!(!has_arrow(&editor));
    editor.apply(Action::Zoom { factor: 4_000.0, about: Some(51_001 * MS) });
    assert!(has_arrow(&editor));
}

#[test]
fn stepping_visits_the_same_events_both_ways() {
    let mut editor = Editor::new(OPENING);
    editor.apply(Action::Seek(SECOND));
    let mut walk = |direction| {
        let step = |_| {
            editor.apply(Action::Step(direction));
            editor.playhead / SECOND
        };
        (0..4).map(step).collect::<Vec<_>>()
    };
    assert_eq!(walk(1), [10, 13, 20, 40]);
    assert_eq!(walk(-1), [20, 13, 10, 0]);
}

#[test]
fn the_view_follows_a_playhead_that_leaves_it() {
    let mut editor = Editor::new(OPENING);
    editor.apply(Action::Zoom { factor: 50.0, about: None });
    editor.apply(Action::Seek(10 * SECOND));
    assert!(editor.view.contains(10 * SECOND));
}

#[test]
fn the_fitted_view_does_not_wait_for_a_dead_node() {
    let editor = Editor::new(preset("cluster-failover"));
    assert!(editor.view.to < editor.measures().end);
    assert!(!editor.labels().contains(&"expires".into()));
}
