//! Links, reloads, Back, and what is shared or saved.

use leaseline::draw::Item;
use leaseline::editor::Action;
use leaseline::page::view::{Dialog, Headline, ShareDialog, ShelfDialog};
use leaseline::page::{Arrival, DialogKind, Export, LessonMsg, Msg, Setting, ShareMsg, ShelfKind, Topic};
use leaseline::presets::{BLANK, OPENING};
use leaseline::redis::Key;
use leaseline::scenario::{SECOND, Section, link};

use super::window::{Window, bundled, setting};

fn share(window: &mut Window) -> ShareDialog {
    window.send(Msg::ShowDialog(DialogKind::Share));
    let Some(Dialog::Share(dialog)) = window.page.screen().dialog else { panic!("no dialog") };
    window.send(Msg::CloseDialog);
    dialog
}

fn shared(window: &mut Window) -> Window {
    Window::by_link(&share(window).handouts.unwrap()[0])
}

fn shelf(window: &Window) -> ShelfDialog {
    let Some(Dialog::Shelf(dialog)) = window.page.screen().dialog else { panic!("no dialog") };
    dialog
}

#[test]
fn a_typo_has_no_verdict_on_screen_after_a_reload_in_a_link_or_in_an_export() {
    let mut window = Window::on(OPENING);
    window.edit(Action::Type(OPENING.replace("42.3s", "soon")));
    assert!(share(&mut window).problem.unwrap().contains("soon"));
    for mut window in [window.reloaded(), shared(&mut window), window] {
        let Some(Headline::Error { message, .. }) = window.page.screen().headline else { panic!("no error") };
        assert!(message.contains("soon"), "{message}");
        for export in [Export::Report, Export::Svg, Export::Mermaid, Export::Trace] {
            window.send(Msg::Export(export));
            window.finish(Topic::File);
        }
        assert_eq!(window.download, None);
    }
}

#[test]
fn a_link_that_was_cut_short_shows_only_that() {
    let fragment = link::encode(OPENING);
    let mut followed = Window::on(BLANK);
    followed.paste_address(&fragment[..200]);
    for window in [Window::by_link(&fragment[..200]), followed] {
        let screen = window.page.screen();
        assert!(matches!(screen.headline, Some(Headline::BrokenLink { .. })));
        assert_eq!((screen.picture, screen.stage, screen.cards, screen.tabs), (None, None, None, None));
        assert_eq!(window.page.snapshot(), None);
    }
}

#[test]
fn a_link_may_be_followed_by_words() {
    for padding in 0..6 {
        let text = format!("{OPENING}{}", "# x\n".repeat(padding));
        for words in [" a", " is", " for you", " thanks", ". See", "，请看", ")"] {
            assert_eq!(link::decode(&(link::encode(&text) + words)).as_ref(), Ok(&text), "{words}");
        }
    }
}

#[test]
fn text_past_the_limit_survives_a_reload() {
    let mut window = Window::on(OPENING);
    let long = format!("{OPENING}{}", "# padding\n".repeat(110_000));
    window.edit(Action::Type(long.clone()));
    assert_eq!(window.page.fragment(), None);
    assert!(window.reloaded().text() == long);
    assert!(share(&mut window).handouts.is_none());
}

#[test]
fn a_link_keeps_the_zoom_the_key_and_the_playhead() {
    let mut window = Window::on(&bundled("scenarios/fleet.toml"));
    window.edit(Action::Seek(20 * SECOND));
    window.edit(Action::Zoom { factor: 4.0, about: None });
    window.edit(Action::FocusKey(Some(Key(7))));
    let other = shared(&mut window);
    assert_eq!(other.page.editor().key, Some(Key(7)));
    assert_eq!(other.page.scene(), window.page.scene());
}

#[test]
fn options_that_make_no_sense_leave_the_scenario_whole() {
    let huge = "9223372036854775807";
    for options in [
        "&view=5_1",
        "&view=0_1&key=99999&at=-4",
        "&step=99&open=7&selected=lease_9_1",
        &format!("&view=0_{huge}&at={huge}"),
        "&fit=0_1",
    ] {
        let window = Window::by_link(&(link::encode(OPENING) + options));
        assert_eq!(window.verdict().unwrap(), "A and B both held the lock for 13.0 s");
    }
}

#[test]
fn a_lesson_is_shared_and_saved_as_the_picture_on_screen() {
    let mut window = Window::on(&bundled("lessons/05-twenty-to-thirty-seconds.toml"));
    for msg in [LessonMsg::Reveal, LessonMsg::Next, LessonMsg::Next] {
        window.send(Msg::Lesson(msg));
    }
    let other = shared(&mut window);
    assert!(other.page.screen().lesson.unwrap().heading.ends_with("3/7"));
    assert_eq!(other.page.scene(), window.page.scene());
    window.send(Msg::Export(Export::Scenario));
    let saved = Window::on(&window.download.clone().unwrap().text);
    assert_eq!(saved.page.editor().scenario(), window.page.editor().scenario());

    let verdict = window.verdict();
    window.send(Msg::Lesson(LessonMsg::Leave));
    assert_eq!(window.verdict(), verdict);
    window.type_in(Section::Fault(0), "for", "50s");
    assert_eq!(shared(&mut window).labels(), Window::on(window.text()).labels());
    assert_eq!(shared(&mut window).page.screen().lesson, None);
}

#[test]
fn an_author_edits_the_whole_lesson_and_starts_it_again() {
    let lesson = bundled("lessons/03-lease-shorter-than-work.toml");
    let mut window = Window::on(&lesson);
    window.send(Msg::Lesson(LessonMsg::EditWhole));
    assert_eq!(window.text(), lesson);
    assert_eq!(shared(&mut window).page.screen().lesson, None);
    window.send(Msg::Lesson(LessonMsg::Start));
    assert!(window.page.screen().lesson.unwrap().is_first);
}

#[test]
fn undo_after_back_takes_back_that_scenarios_last_edit() {
    let mut window = Window::on(OPENING);
    window.type_in(Section::Fault(0), "for", "50s");
    window.type_in(Section::Fault(0), "for", "10s");
    window.send(Msg::Open(BLANK.into()));
    window.go(-1);
    window.edit(Action::Undo);
    assert_eq!(window.text(), OPENING.replace("42.3s", "50s"));
    window.go(1);
    assert_eq!(window.text(), BLANK);
}

#[test]
fn picking_the_open_scenario_changes_nothing() {
    let mut window = Window::on(OPENING);
    window.edit(Action::Select(Some(Item::Fault(0))));
    window.running().into_iter().for_each(|topic| window.finish(topic));
    let (before, entry) = (window.page.screen(), window.page.entry());
    assert_eq!(before.cards.as_ref().unwrap().faces.len(), 4);
    window.send(Msg::ShowDialog(DialogKind::Shelf(ShelfKind::Scenarios)));
    window.answer_fetch(ShelfKind::Scenarios);
    window.send(Msg::Choose(ShelfKind::Scenarios, 0));
    assert!(window.page.screen() == before && window.page.entry() == entry);
}

#[test]
fn a_slow_list_of_scenarios_does_not_land_among_the_lessons() {
    let mut window = Window::on(OPENING);
    window.send(Msg::ShowDialog(DialogKind::Shelf(ShelfKind::Scenarios)));
    window.send(Msg::ShowDialog(DialogKind::Shelf(ShelfKind::Course)));
    window.answer_fetch(ShelfKind::Course);
    window.answer_fetch(ShelfKind::Scenarios);
    assert_eq!(shelf(&window).sections[0].choices[0].title, "1. SETNX, then EXPIRE");
}

#[test]
fn search_knows_the_pages_own_words() {
    let mut window = Window::on(OPENING);
    window.send(Msg::ShowDialog(DialogKind::Shelf(ShelfKind::Scenarios)));
    window.answer_fetch(ShelfKind::Scenarios);
    for (words, path) in [
        ("GC", "redlock-pause"),
        ("deadlock", "setnx-then-crash"),
        ("死锁", "interrupted-job"),
        ("主从切换", "cluster-failover"),
    ] {
        window.send(Msg::Search(words.into()));
        let index = ShelfKind::Scenarios.paths().iter().position(|it| it.contains(path)).unwrap();
        let sections = shelf(&window).sections;
        assert!(sections.iter().flat_map(|it| &it.choices).any(|choice| choice.index == index), "{words}");
    }
}

#[test]
fn share_takes_only_a_web_address() {
    let rows = [
        ("not a url", None),
        ("javascript://x", None),
        ("https://", None),
        ("a..b", None),
        (" wiki:8080/locks/ ", Some("https://wiki:8080/locks/#v1.")),
        ("http://10.0.0.5/?lang=zh#old", Some("http://10.0.0.5/#v1.")),
    ];
    for (typed, start) in rows {
        let mut window = Window::load(
            Setting { own_base: "http://127.0.0.1:8080/".into(), ..setting() },
            Arrival::default(),
        );
        window.send(Msg::ShowDialog(DialogKind::Share));
        window.send(Msg::Share(ShareMsg::Base(typed.into())));
        let dialog = share(&mut window);
        assert_eq!(dialog.problem.is_none(), start.is_some(), "{typed}");
        assert_eq!(
            dialog.handouts.map(|[link, _]| link.starts_with(start.unwrap())),
            start.map(|_| true),
            "{typed}"
        );
    }
}
