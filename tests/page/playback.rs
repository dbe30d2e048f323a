//! A run, played as a story.

use leaseline::editor::Action;
use leaseline::page::view::{Headline, Predictions};
use leaseline::page::{Arrival, LessonMsg, Msg, PlayMsg, Setting};
use leaseline::presets::{OPENING, PRESETS};
use leaseline::scenario::{Prediction, SECOND, link};

use super::window::{Window, bundled, setting};

const FRAME_MS: f64 = 50.0;

fn first_visit() -> Setting {
    Setting { is_first_visit: true, ..setting() }
}

fn caption(window: &Window) -> Option<String> {
    if let Headline::Caption { text, .. } = window.page.screen().headline? { Some(text) } else { None }
}

/// Returns how long it took, in seconds.
fn watch(window: &mut Window, mut look: impl FnMut(&Window)) -> f64 {
    let mut frames = 0.0;
    while window.page.is_playing() {
        look(window);
        window.send(Msg::Play(PlayMsg::Tick(FRAME_MS)));
        frames += 1.0;
    }
    frames * FRAME_MS / 1000.0
}

#[test]
fn a_first_visit_plays_once_in_ten_seconds() {
    let mut window = Window::load(first_visit(), Arrival::default());
    let mut captions = Vec::new();
    let seconds = watch(&mut window, |window| captions.extend(caption(window)));
    assert!((9.5..10.5).contains(&seconds), "{seconds}");
    captions.dedup();
    let story = [
        "A is granted",
        "renews",
        "A freezes",
        "Redis expires",
        "B is granted the lock. A still",
        "A wakes",
        "on top of B's",
    ];
    let mut rest = captions.iter();
    assert!(story.iter().all(|words| rest.any(|caption| caption.contains(words))), "{captions:#?}");
    assert!(window.page.scene() == Window::on(OPENING).page.scene());
}

#[test]
fn it_does_not_play_for_a_link_a_second_visit_or_reduced_motion() {
    let by_link = Arrival { fragment: link::encode(OPENING), kept: None };
    let still = Setting { likes_motion: false, ..first_visit() };
    for (setting, arrival) in
        [(first_visit(), by_link), (setting(), Arrival::default()), (still, Arrival::default())]
    {
        assert!(Window::load(setting, arrival).verdict().is_some());
    }
}

#[test]
fn any_input_goes_to_the_finished_picture() {
    for msg in [Msg::Play(PlayMsg::Skip), Msg::Play(PlayMsg::Toggle), Msg::Edit(Action::Select(None))] {
        let mut window = Window::load(first_visit(), Arrival::default());
        window.send(Msg::Play(PlayMsg::Tick(200.0)));
        window.send(msg);
        assert!(window.page.scene() == Window::on(OPENING).page.scene());
    }
}

#[test]
fn the_future_is_hidden_and_the_band_grows() {
    let mut window = Window::on(OPENING);
    window.send(Msg::Play(PlayMsg::Toggle));
    let (mut bands, mut has_flown) = (Vec::new(), false);
    watch(&mut window, |window| {
        let (labels, now) = (window.labels(), window.page.editor().playhead);
        let has = |words: &str| labels.iter().any(|label| label.contains(words));
        for (words, from) in [
            ("expires", 40),
            ("lock already gone", 40),
            ("Double hold", 51),
            ("owner B", 51),
            ("overwrites", 66),
        ] {
            assert!(!has(words) || now >= from * SECOND, "{words} at {now}");
        }
        assert!(has("GC pause") && window.verdict().is_none());
        has_flown |= has("granted");
        bands.extend(
            labels.iter().filter_map(|label| {
                label.strip_prefix("Double hold ")?.strip_suffix(" s")?.parse::<f64>().ok()
            }),
        );
    });
    assert!(has_flown && bands.is_sorted() && bands[0] < 2.0 && bands.last() == Some(&13.0), "{bands:?}");
}

#[test]
fn a_paused_playback_steps_from_beat_to_beat() {
    let mut window = Window::on(OPENING);
    window.send(Msg::Play(PlayMsg::Toggle));
    let mut step = |direction| {
        window.send(Msg::Play(PlayMsg::Step(direction)));
        caption(&window).unwrap()
    };
    let captions = [1, 1, 1, -1].map(&mut step);
    assert!(captions[2].starts_with("A freezes") && captions[3] == captions[1], "{captions:?}");
    assert!(!window.page.is_playing());
}

#[test]
fn every_bundled_scenario_plays_to_its_verdict_in_both_languages() {
    for preset in PRESETS.iter().filter(|preset| preset.id != "contended") {
        let mut window = Window::on(preset.text);
        window.send(Msg::Play(PlayMsg::Toggle));
        let mut beats = 0;
        while window.verdict().is_none() && beats <= 15 {
            window.send(Msg::SwitchLang);
            window.send(Msg::Play(PlayMsg::Step(1)));
            assert!(caption(&window).is_none_or(|caption| !caption.is_empty()));
            beats += 1;
        }
        assert!((3..=15).contains(&beats), "{} has {beats}", preset.id);
    }
}

#[test]
fn a_reveal_plays_before_it_says_who_was_right() {
    let mut window = Window::on(&bundled("lessons/05-twenty-to-thirty-seconds.toml"));
    window.send(Msg::Lesson(LessonMsg::Predict(Prediction::Safe)));
    let is_right = |window: &Window| window.page.screen().lesson.unwrap().predictions == Predictions::Right;
    let seconds = watch(&mut window, |window| assert!(!is_right(window)));
    assert!(seconds > 3.0 && is_right(&window));
}
