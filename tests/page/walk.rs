//! What holds after any messages at all.

use std::collections::HashMap;

use leaseline::analysis::Run;
use leaseline::editor::Action;
use leaseline::page::view::{Screen, TabContent};
use leaseline::page::{EntryId, Msg, PointerMsg, Topic};
use leaseline::plan;
use leaseline::presets::OPENING;
use proptest::prelude::*;

use super::seeded::seeded;
use super::wander::Wanderer;
use super::window::{Window, mouse};

const STEPS: usize = 120;

/// Ends any drag, typing or playback, as leaving the page does.
fn come_to_rest(window: &mut Window) {
    window.point(PointerMsg::Cancel, mouse(0.0, 0.0));
    window.send(Msg::EndTyping);
    window.send(Msg::Dismiss);
    if window.page.screen().headline.is_some() && window.verdict().is_none() {
        window.edit(Action::Select(window.page.editor().selected));
    }
}

/// Less the dialog, the notice, what is unfolded and what searches have found, none of which a reload keeps.
fn lasting_part(window: &mut Window) -> impl PartialEq + std::fmt::Debug + use<> {
    window.finish(Topic::Selection);
    let Screen {
        lang,
        layout,
        lesson,
        question,
        headline,
        picture,
        stage,
        givens,
        lock,
        selection,
        tabs,
        ..
    } = window.page.screen();
    let lesson = lesson.map(|it| (it.heading, it.caption, it.predictions, it.is_changed));
    let settings = [lock, selection].map(|it| it.map(|it| (it.title, it.fields.into_iter().next())));
    (
        window.page.title(),
        lang,
        layout,
        lesson,
        question,
        headline,
        stage,
        givens,
        settings,
        tabs.map(|it| it.open),
        picture,
    )
}

fn a_verdict_is_that_of_the_text(window: &Window) {
    let (screen, editor) = (window.page.screen(), window.page.editor());
    let loaded = window.page.snapshot().and_then(|snapshot| plan::load(&snapshot.text).ok());
    match (loaded, window.verdict()) {
        (Some(_), Some(_)) if editor.is_dragging() => {}
        (Some((_, plan)), Some(shown)) => assert_eq!(shown, screen.lang.summary(&Run::new(plan)).headline),
        (Some(_), None) => {}
        (None, shown) => {
            assert_eq!((shown, screen.cards, screen.comparison), (None, None, None));
            assert!(
                screen
                    .tabs
                    .is_none_or(|it| matches!(it.content, TabContent::Nothing | TabContent::Source(_)))
            );
            assert!(screen.picture.is_none_or(|picture| picture.is_outdated));
            assert!(screen.lesson.and_then(|lesson| lesson.exercise).is_none_or(|it| !it.is_solved));
        }
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_reload_shows_the_same_screen(seed: u64) {
        let (mut window, mut wanderer) = (Window::on(OPENING), Wanderer::new(seed));
        for step in 1..=STEPS {
            wanderer.act(&mut window);
            if step % 6 == 0 {
                come_to_rest(&mut window);
                let (before, after) = (lasting_part(&mut window), lasting_part(&mut window.reloaded()));
                prop_assert!(before == after, "step {step}:\n{before:?}\n{after:?}");
            }
        }
    }

    #[test]
    fn no_verdict_is_shown_for_other_text(seed: u64) {
        let (mut window, mut wanderer) = (Window::on(OPENING), Wanderer::new(seed));
        for _ in 0..STEPS {
            wanderer.act(&mut window);
            a_verdict_is_that_of_the_text(&window);
        }
    }

    /// The start is the text that the entry last had with nothing to undo.
    #[test]
    fn undo_returns_to_the_start(seed: u64) {
        let (mut window, mut wanderer) = (Window::on(OPENING), Wanderer::new(seed));
        let mut starts: HashMap<EntryId, String> = HashMap::from([(window.page.entry(), OPENING.into())]);
        let can_undo = |window: &Window| window.page.editor().document().history.can_undo();
        for step in 1..=STEPS {
            let inherited = starts[&window.page.entry()].clone();
            wanderer.act(&mut window);
            let start = starts.entry(window.page.entry()).or_insert(inherited);
            if !can_undo(&window) {
                *start = window.text().into();
            } else if step % 15 == 0 {
                come_to_rest(&mut window);
                let (latest, mut undone) = (window.text().to_string(), 0);
                while can_undo(&window) {
                    window.edit(Action::Undo);
                    undone += 1;
                }
                prop_assert_eq!(window.text(), start.as_str());
                (0..undone).for_each(|_| window.edit(Action::Redo));
                prop_assert_eq!(window.text(), latest);
            }
        }
    }
}
