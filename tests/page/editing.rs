//! Typed values, and the searches that follow an edit.

use leaseline::draw::{Grip, Item, Tone};
use leaseline::editor::Action;
use leaseline::page::Arrival;
use leaseline::page::view::TabContent;
use leaseline::page::{
    CardMsg, Focus, KeyPress, Layout, Msg, PointerMsg, SafetyMsg, Setting, Spot, Tab, Topic,
};
use leaseline::presets::{BLANK, OPENING};
use leaseline::scenario::{Place, SECOND, Section};

use super::window::{Window, bundled, mouse, setting};

const LASTS: Place = Place { section: Section::Fault(0), key: "for" };

fn press(window: &mut Window, key: &str, focus: Focus) {
    let press = KeyPress { key: key.into(), shift: false, command: key == "z", focus };
    window.page.meaning_of(&press).into_iter().for_each(|msg| window.send(msg));
}

#[test]
fn a_value_is_kept_when_a_lane_is_tapped_next() {
    let mut window = Window::on(OPENING);
    window.send(Msg::Draft(LASTS, "10s".into()));
    window.point(PointerMsg::Press, mouse(300.0, 330.0));
    window.point(PointerMsg::Lift, mouse(300.0, 330.0));
    assert_eq!(window.text(), OPENING.replace("42.3s", "10s"));
}

#[test]
fn a_bad_value_says_why_when_a_lane_is_tapped_next() {
    let mut window = Window::on(OPENING);
    window.edit(Action::Select(Some(Item::Fault(0))));
    window.send(Msg::Draft(LASTS, "10".into()));
    window.point(PointerMsg::Press, mouse(300.0, 330.0));
    window.point(PointerMsg::Lift, mouse(300.0, 330.0));
    let screen = window.page.screen();
    assert!(screen.toast.unwrap().message.contains("needs a unit"));
    assert!(screen.selection.unwrap().fields.iter().any(|field| field.is_refused && field.row.value == "10"));
}

#[test]
fn undo_in_a_box_is_one_step_back() {
    let mut window = Window::on(OPENING);
    window.type_in(Section::Fault(0), "for", "10s");
    window.send(Msg::Draft(LASTS, "11s".into()));
    press(&mut window, "z", Focus::Setting);
    assert_eq!(window.text(), OPENING.replace("42.3s", "10s"));
    press(&mut window, "z", Focus::Setting);
    assert_eq!(window.text(), OPENING);
}

#[test]
fn keys_act_on_what_has_the_focus() {
    let mut window = Window::on(OPENING);
    window.edit(Action::Select(Some(Item::Fault(0))));
    let ruler =
        window.page.scene().unwrap().hotspots.iter().position(|it| it.name.as_deref() == Some("Playhead"));
    let playhead = window.page.editor().playhead;
    for focus in [Focus::TabBar, Focus::Hotspot(ruler.unwrap()), Focus::Button] {
        for key in ["arrowright", "arrowdown", "backspace", "delete"] {
            press(&mut window, key, focus);
        }
    }
    assert_eq!(window.text(), OPENING);
    assert_eq!(window.page.screen().tabs.unwrap().open, Tab::Safety);
    assert!(window.page.editor().playhead > playhead);

    let (job, _) = window.hotspot(Item::Client(1), Grip::Body).unwrap();
    press(&mut window, "enter", Focus::Hotspot(job));
    assert_eq!(window.page.screen().selection.unwrap().title, "Selected · Client B");
    assert_eq!(window.focus, Some(Spot::Selection));
}

#[test]
fn a_title_keeps_its_other_language() {
    let mut window = Window::on(OPENING);
    window.type_in(Section::Top, "title", "Ours");
    assert_eq!(window.text(), OPENING.replace("The 42-second pause", "Ours"));
}

#[test]
fn an_anchor_keeps_the_comments_of_the_time_that_it_replaces() {
    let text = OPENING.replace("at = \"03:11:42\"", "# from the GC log\nat = \"03:11:42\"  # full GC");
    let mut window = Window::on(&text);
    window.type_in(Section::Fault(0), "after", "read");
    assert!(window.text().contains("after = \"read\"  # full GC"), "{}", window.text());
    window.type_in(Section::Fault(0), "at", "03:11:40");
    assert!(window.text().contains("at = \"03:11:40\"  # full GC"), "{}", window.text());
    assert!(window.text().contains("# from the GC log\n"), "{}", window.text());
}

#[test]
fn a_typed_time_is_taken_as_it_is_or_refused_with_the_reason() {
    let mut window = Window::on(OPENING);
    window.type_in(Section::Top, "duration", "30s");
    assert_eq!(window.page.editor().run().findings.history.end, 30 * SECOND);
    window.edit(Action::Undo);
    // A is frozen then.
    window.type_in(Section::Client(0), "ends", "30s");
    assert_eq!(window.text(), OPENING);
    assert!(window.page.screen().toast.unwrap().message.contains("frozen"));
}

#[test]
fn a_rating_is_never_shown_beside_another_run() {
    let mut window = Window::on(&bundled("tests/fixtures/long-pause.toml"));
    window.finish(Topic::Cards);
    assert_eq!(window.page.screen().cards.unwrap().faces[0].tone, Tone::Safe);
    window.type_in(Section::Fault(0), "for", "50s");
    let cards = window.page.screen().cards.unwrap();
    assert!(cards.faces.iter().all(|face| face.tone == Tone::Plain) && cards.bounds.is_empty());
    window.send(Msg::Card(CardMsg::Apply(0)));
    window.finish(Topic::Fix);
    assert!(window.text().contains("for = \"50s\"") && window.text().contains("lease = \"60s\""));
}

#[test]
fn cards_keep_their_places_under_the_pointer() {
    let mut window = Window::on(&bundled("tests/fixtures/long-pause.toml"));
    let names = |window: &Window| {
        window.page.screen().cards.unwrap().faces.into_iter().map(|it| it.name).collect::<Vec<_>>()
    };
    while window.advance(Topic::Cards) && names(&window).is_empty() {}
    let first = names(&window);
    window.send(Msg::Card(CardMsg::Attend(true)));
    window.finish(Topic::Cards);
    assert_eq!(names(&window), first);
    window.send(Msg::Card(CardMsg::Attend(false)));
    assert_ne!(names(&window), first);
}

#[test]
fn cards_end_up_in_the_order_that_the_command_line_gives() {
    let text = bundled("scenarios/lock-inside-transaction.toml");
    let mut window = Window::on(&text);
    window.finish(Topic::Cards);
    let shown: Vec<String> =
        window.page.screen().cards.unwrap().faces.into_iter().map(|it| it.name).collect();
    let (scenario, plan) = leaseline::plan::load(&text).unwrap();
    let (run, budget) = (leaseline::analysis::Run::new(plan), leaseline::explore::Budget::default());
    let cards = leaseline::explore::finish(leaseline::explore::cards(&scenario, &run, &budget), || {});
    let names = cards.iter().map(|card| leaseline::text::Lang::En.card(card).0);
    assert_eq!(shown, names.take(shown.len()).collect::<Vec<_>>());
}

#[test]
fn a_cell_of_the_safety_table_opens_its_run() {
    let mut window = Window::on(BLANK);
    window.send(Msg::ShowTab(Tab::Safety));
    while window.text() == BLANK {
        assert!(window.advance(Topic::Table));
        window.send(Msg::Safety(SafetyMsg::ShowCell { row: 0, column: 0 }));
    }
    assert!(window.page.editor().run().findings.measures.bad_writes > 0);
    assert_eq!(window.focus, Some(Spot::Verdict));
    let TabContent::Safety(tab) = window.page.screen().tabs.unwrap().content else { panic!("another tab") };
    assert!(tab.table.is_outdated);
}

#[test]
fn a_fleet_is_told_in_keys() {
    let mut window = Window::on(&bundled("scenarios/fleet.toml"));
    assert_eq!(window.verdict().unwrap(), "Two jobs held the lock on 190 of 190 keys, for up to 6.0 s");
    assert!(window.labels().contains(&"190 held twice".into()));
    window.finish(Topic::Cards);
    let faces = window.page.screen().cards.unwrap().faces;
    assert!(faces.iter().any(|face| face.outcome[0].0 == "Overlap on 190 keys"), "{faces:?}");
}

#[test]
fn an_editable_embed_resets() {
    let embedded = |is_editable| {
        Window::load(Setting { layout: Layout::Embedded { is_editable }, ..setting() }, Arrival::default())
    };
    let (mut editable, mut fixed) = (embedded(true), embedded(false));
    for window in [&mut editable, &mut fixed] {
        window.edit(Action::AddClient);
    }
    assert_eq!(fixed.text(), OPENING);
    assert!(editable.page.screen().transport.unwrap().can_undo);
    editable.send(Msg::Reset);
    assert_eq!(editable.text(), OPENING);
}

#[test]
fn a_card_that_ends_typing_goes_on_top_of_the_value() {
    let mut window = Window::on(&bundled("tests/fixtures/long-pause.toml"));
    window.finish(Topic::Cards);
    let faces = window.page.screen().cards.unwrap().faces;
    let card = faces.iter().find(|face| face.name == "Version CAS").unwrap().index;
    window.send(Msg::Draft(Place { section: Section::Lock, key: "lease" }, "31s".into()));
    window.send(Msg::Card(CardMsg::Apply(card)));
    window.finish(Topic::Fix);
    assert!(
        window.text().contains("lease = \"31s\"") && window.text().contains("version-cas"),
        "{}",
        window.text()
    );
}

#[test]
fn a_duration_that_cuts_the_jobs_short_outlives_other_edits() {
    let mut window = Window::on(OPENING);
    window.type_in(Section::Top, "duration", "30s");
    window.type_in(Section::Top, "title", "Mine");
    window.type_in(Section::Lock, "lease", "31s");
    assert!(window.text().contains("duration = \"30s\""), "{}", window.text());
}
