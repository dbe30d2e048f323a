//! Labels never overlap or clip, what can be grabbed can be reached, and users' text stays text.

use leaseline::draw::{self, Fold, Grip, Handle, Item, Options, Scene, Theme, Typeface};
use leaseline::editor::{Action, Editor};
use leaseline::export::svg;
use leaseline::presets::PRESETS;
use leaseline::text::Lang;

use crate::user::{User, awkward_scenarios, preset};

const WIDTHS: [f32; 4] = [320.0, 600.0, 930.0, 1700.0];
const TYPEFACES: [(&str, Typeface); 3] = [
    ("Arial", Typeface::ARIAL),
    ("wide", Typeface::measured_by(|font, text| 1.35 * Typeface::ARIAL.width(font, text))),
    ("narrow", Typeface::measured_by(|font, text| 0.7 * Typeface::ARIAL.width(font, text))),
];

pub fn flaws(scene: &Scene) -> Vec<String> {
    let labels: Vec<_> = scene.shapes.iter().filter_map(|shape| shape.label()).collect();
    let mut flaws = Vec::new();
    for (index, (text, rect)) in labels.iter().enumerate() {
        if rect.x < 0.0 || rect.y < 0.0 || rect.right() > scene.width || rect.bottom() > scene.height {
            flaws.push(format!("{text:?} leaves the picture"));
        }
        let under = labels[..index].iter().filter(|other| other.1.overlaps(rect));
        flaws.extend(under.map(|other| format!("{text:?} overlaps {:?}", other.0)));
    }
    flaws
}

fn editors() -> impl Iterator<Item = (&'static str, Editor)> {
    let bundled = PRESETS.iter().map(|preset| (preset.id, preset.text.to_string()));
    bundled.chain(awkward_scenarios()).map(|(name, text)| {
        let editor = Editor::new(&text);
        assert!(editor.problem().is_none(), "{name}: {:?}", editor.problem());
        (name, editor)
    })
}

#[test]
fn labels_stay_apart_and_inside_on_the_page() {
    let mut found = Vec::new();
    for (name, mut editor) in editors() {
        for (zoom, is_open) in [(1.0, false), (1.0, true), (0.2, false), (6.0, false), (5_000.0, true)] {
            editor.open =
                if is_open { vec![Fold::Nodes, Fold::Client(0), Fold::Client(1)] } else { Vec::new() };
            editor.apply(Action::Fit);
            editor.apply(Action::Step(-1));
            editor.apply(Action::Zoom { factor: zoom, about: None });
            for (width, lang) in WIDTHS.into_iter().flat_map(|width| [(width, Lang::En), (width, Lang::Zh)]) {
                editor.apply(Action::Resize(width));
                for (font, typeface) in TYPEFACES {
                    let place = |flaw| format!("{name}, {width} px, ×{zoom}, {font}: {flaw}");
                    found.extend(flaws(&editor.scene_in(lang, typeface)).into_iter().map(place));
                }
            }
        }
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn labels_stay_apart_and_inside_in_a_figure() {
    let mut found = Vec::new();
    for (name, editor) in editors() {
        for (width, lang) in WIDTHS.into_iter().flat_map(|width| [(width, Lang::En), (width, Lang::Zh)]) {
            for concealed in [false, true] {
                let options = Options { concealed, ..Options::still(editor.run(), lang, Theme::Dark, width) };
                let parts = draw::figure(editor.run(), editor.scenario(), &options);
                found.extend(parts.iter().flat_map(flaws).map(|flaw| format!("{name}, {width} px: {flaw}")));
            }
        }
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn every_bundled_fault_and_job_can_be_grabbed_by_its_middle() {
    for (preset, width) in PRESETS.iter().flat_map(|preset| WIDTHS.map(|width| (preset, width))) {
        let mut editor = Editor::new(preset.text);
        editor.apply(Action::Resize(width));
        let (scene, scenario) = (editor.scene(Lang::En), editor.scenario());
        let faults = (0..scenario.faults.len()).map(Item::Fault);
        for wanted in faults.chain((0..scenario.clients.len()).map(Item::Client)) {
            let is_reached = scene.hotspots.iter().any(|hotspot| {
                let under = scene.hotspot_at(hotspot.rect.centre(), hotspot.rect.middle(), 0.0);
                matches!(under.unwrap().handle, Handle::Drag { item, grip: Grip::Body, .. } if item == wanted)
            });
            assert!(is_reached, "{} at {width} px: {wanted:?}", preset.id);
        }
    }
}

#[test]
fn a_fleet_and_a_quorum_fold_and_open() {
    for (id, fold, inner) in
        [("fleet", Fold::Client(0), "sync-a:1"), ("redlock-pause", Fold::Nodes, "Redis r5")]
    {
        let mut editor = Editor::new(preset(id));
        let height = editor.scene(Lang::En).height;
        assert!(height < 480.0 && !editor.labels().contains(&inner.into()), "{id}: {height}");
        editor.apply(Action::ToggleFold(fold));
        assert!(editor.labels().contains(&inner.into()), "{id}: {:?}", editor.labels());
    }
}

#[test]
fn among_hundreds_of_brief_pauses_the_long_one_stands_out() {
    let labels = editors().find(|(name, _)| *name == "gc log").unwrap().1.labels();
    let pauses: Vec<_> = labels.iter().filter(|label| label.starts_with("GC pause")).collect();
    assert_eq!(pauses, ["GC pause · 42 s"]);
    assert!(labels.contains(&"holds, working".into()));
}

#[test]
fn users_text_stays_text_in_the_svg_file() {
    let (_, editor) = editors().find(|(name, _)| *name == "markup").unwrap();
    let options = Options::still(editor.run(), Lang::En, Theme::Light, 1200.0);
    let picture = svg::picture(editor.run(), editor.scenario(), &options);
    assert!(picture.contains("&lt;script&gt;alert(1)&lt;/script&gt;") && picture.contains("&amp;amp;"));
    for tag in
        picture.split('<').skip(1).filter_map(|rest| rest.trim_start_matches('/').split([' ', '>']).next())
    {
        assert!(["svg", "title", "desc", "g", "rect", "path", "text"].contains(&tag), "<{tag}>");
    }
}
