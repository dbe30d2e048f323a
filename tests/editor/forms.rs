//! The inspector's rows, and the Code tab's samples.

use leaseline::draw::Item;
use leaseline::editor::{Action, Control, Editor, Row};
use leaseline::export::code;
use leaseline::presets::{BLANK, PRESETS};
use leaseline::scenario::*;
use leaseline::text::{Lang, settings};
use leaseline::trace::ProcessId;

use crate::chips::all_chips;
use crate::user::{OPENING, User, preset};

/// Every row of the lock's panel and of the selection's.
pub fn rows(editor: &Editor, lang: Lang) -> Vec<Row> {
    let panels = editor.selection_panel(lang).into_iter().chain([editor.lock_panel(lang)]);
    panels.flat_map(|panel| [panel.rows, panel.more].concat()).collect()
}

#[test]
fn every_key_has_a_label_and_a_row_somewhere() {
    let mut shown = Vec::new();
    for text in [
        "redlock-restart",
        "get-then-del",
        "frozen-reader",
        "semaphore-leak",
        "k8s-cut-off",
        "advisory-pooler",
    ]
    .map(preset)
    .into_iter()
    .chain([OPENING])
    {
        let mut editor = Editor::new(text);
        for item in [Item::Fault(0), Item::Fault(1), Item::Client(0), Item::Store, Item::Database] {
            let exists = item != Item::Fault(1) || editor.scenario().faults.len() > 1;
            editor.apply(Action::Select(exists.then_some(item)));
            shown.extend(rows(&editor, Lang::En));
        }
    }
    for chip in all_chips() {
        let mut editor = Editor::new(BLANK);
        editor.apply(Action::Add(chip));
        shown.extend(rows(&editor, Lang::En));
    }
    let mut editor = Editor::new(OPENING);
    editor.apply(Action::Add(leaseline::editor::Chip::Lease));
    let shared = [Section::Network, Section::Redis, Section::Lock, Section::Resource];
    for section in shared.into_iter().chain([Section::Client(0), Section::Fault(0), Section::Change(0)]) {
        // A fault's kind is its chip.
        let keys = editor.scenario().table(section).unwrap().keys().iter();
        for &key in keys.filter(|&&key| (section, key) != (Section::Fault(0), "kind")) {
            let place = Place { section, key };
            assert!(settings::label(place).is_some(), "{place:?} has no label");
            let is_it = |row: &Row| (row.place.section.with_index(0), row.place.key) == (section, key);
            assert!(shown.iter().any(is_it), "{place:?} has no row");
        }
    }
}

#[test]
fn every_menu_offers_the_value_that_is_in_force() {
    for preset in PRESETS {
        let mut editor = Editor::new(preset.text);
        let faults = (0..editor.scenario().faults.len()).map(Item::Fault);
        for item in faults.chain([Item::Client(0), Item::Store, Item::Database]) {
            editor.apply(Action::Select(Some(item)));
            for row in rows(&editor, Lang::Zh).into_iter().filter(|row| !row.value.is_empty()) {
                if let Control::Choice(options) = &row.control {
                    assert!(options.iter().any(|option| option.0 == row.value), "{}: {row:?}", preset.id);
                }
            }
        }
    }
}

#[test]
fn a_bad_value_is_refused_by_name() {
    let mut editor = Editor::new(OPENING);
    editor.type_in(Section::Fault(0), "for", "12");
    let message = Lang::En.error(&editor.problem().unwrap().error);
    assert!(message.contains("for") && message.contains("needs a unit"), "{message}");
    assert_eq!(editor.text(), OPENING);
}

#[test]
fn a_typed_end_finds_the_work_that_gets_there_through_a_pause() {
    let mut editor = Editor::new(OPENING);
    editor.type_in(Section::Client(0), "ends", "03:12:40");
    assert_eq!(editor.scenario().clients[0].work, Some(Span::exactly(28_700 * MS)));
}

#[test]
fn a_typed_anchor_replaces_the_time_and_back() {
    let mut editor = Editor::new(OPENING);
    editor.type_in(Section::Fault(0), "after", "read");
    assert_eq!(editor.scenario().faults[0].at, None);
    editor.type_in(Section::Fault(0), "at", "03:11:42");
    assert_eq!((editor.scenario().faults[0].after, editor.measures().double_hold / SECOND), (None, 13));
}

#[test]
fn every_recipe_can_be_chosen_and_has_a_filled_in_sample() {
    for (recipe, guard) in
        Recipe::ALL.iter().flat_map(|recipe| ["none", "fencing"].map(|guard| (recipe, guard)))
    {
        let mut editor = Editor::new(OPENING);
        editor.type_in(Section::Lock, "recipe", recipe.word());
        assert_eq!(editor.run().plan.libraries[0].recipe, *recipe, "{:?}", editor.problem());
        editor.type_in(Section::Resource, "guard", guard);
        let code::Sample { language, code } = code::call(&editor.run().plan, ProcessId::FIRST, 0);
        assert!(!language.is_empty() && !code.is_empty(), "{recipe:?} has no sample");
        assert!(!code.contains("{{") && !code.contains("  ?"), "{recipe:?}:\n{code}");
        assert!(*recipe == Recipe::None || code.contains("order:sync:42"), "{recipe:?}:\n{code}");
    }
}

#[test]
fn a_time_before_the_clock_moves_time_zero_back() {
    let mut editor = Editor::new(OPENING);
    editor.type_in(Section::Client(0), "start", "03:11:20.5");
    assert_eq!(editor.problem().map(|refusal| refusal.error), None);
    for line in ["clock = \"03:11:20\"", "start = \"03:11:20.5\"", "start = \"03:12:20\""] {
        assert!(editor.text().contains(line), "{line} is not in\n{}", editor.text());
    }
}

#[test]
fn an_item_that_is_gone_cannot_be_selected() {
    let mut editor = Editor::new(OPENING);
    editor.apply(Action::Select(Some(Item::Fault(0))));
    editor.apply(Action::Delete);
    editor.apply(Action::Select(Some(Item::Fault(0))));
    assert_eq!(editor.selection_panel(Lang::En), None);
}

#[test]
fn the_lock_panel_speaks_for_every_client_that_locks() {
    let editor = Editor::new(
        "lock.recipe = 'redlock'
         redis.topology = 'independent'
         resource.guard = 'fencing'
         client = [{ name = 'U', lock.recipe = 'none' }, { name = 'A' }]",
    );
    let panel = editor.lock_panel(Lang::En);
    assert!(panel.rows.iter().any(|row| row.place.key == "lease"));
    assert!(panel.note.is_some_and(|note| note.contains("no sound token")));
}
