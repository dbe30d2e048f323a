//! Someone at the editor, who finds things by looking at the drawing.

use leaseline::analysis::Measures;
use leaseline::draw::{self, Grip, Handle, Item, Options, Scene, Theme, Typeface};
use leaseline::editor::{Action, Chip, Editor, Pointer};
use leaseline::presets::PRESETS;
use leaseline::scenario::{Micros, Place, Section};
use leaseline::text::Lang;
use leaseline::trace::Party;

/// A holds from 0 s and is frozen from 13 s to 55.3 s. Its key expires at 40 s, and B holds from 51 s to 64 s.
pub const OPENING: &str = PRESETS[0].text;

pub fn preset(id: &str) -> &'static str {
    PRESETS.iter().find(|preset| preset.id == id).expect("a bundled scenario").text
}

pub trait User {
    fn scene_in(&self, lang: Lang, typeface: Typeface) -> Scene;
    fn measures(&self) -> &Measures;
    fn text(&self) -> &str;
    fn note(&self) -> String;
    fn pointer(&self, party: Party, time: Micros) -> Pointer;
    /// Grabs the first handle of its kind and moves it, without letting go.
    fn pull(&mut self, item: Item, grip: Grip, by: Micros);
    fn hover(&mut self, chip: Chip, party: Party, time: Micros);
    fn type_in(&mut self, section: Section, key: &'static str, value: &str);

    fn scene(&self, lang: Lang) -> Scene {
        self.scene_in(lang, Typeface::ARIAL)
    }

    fn labels(&self) -> Vec<String> {
        self.scene(Lang::En).shapes.iter().filter_map(|shape| Some(shape.label()?.0.into())).collect()
    }
}

impl User for Editor {
    fn scene_in(&self, lang: Lang, typeface: Typeface) -> Scene {
        let options = Options {
            typeface,
            view: self.view,
            open: &self.open,
            key: self.key,
            selected: self.selected,
            playhead: Some(self.playhead),
            editable: true,
            ..Options::still(self.run(), lang, Theme::Light, self.width())
        };
        draw::timeline(self.run(), self.scenario(), &options)
    }

    fn measures(&self) -> &Measures {
        &self.run().findings.measures
    }

    fn text(&self) -> &str {
        &self.document().text
    }

    fn note(&self) -> String {
        self.status(Lang::En).unwrap_or_default()
    }

    fn pointer(&self, party: Party, time: Micros) -> Pointer {
        let mut targets = self.scene(Lang::En).drop_zones.into_iter().map(|zone| zone.target);
        Pointer { time, target: targets.find(|target| target.party == party), snaps: true }
    }

    fn pull(&mut self, item: Item, grip: Grip, by: Micros) {
        let scene = self.scene(Lang::En);
        let is_wanted = |found: Item| match (found, item) {
            (Item::Lease { process, .. }, Item::Lease { process: wanted, .. }) => process == wanted,
            _ => found == item,
        };
        let hotspot = scene.hotspots.iter().find(|hotspot| {
            matches!(hotspot.handle, Handle::Drag { item, grip: found, .. } if is_wanted(item) && found == grip)
        });
        let hotspot = hotspot.unwrap_or_else(|| panic!("{item:?} has no {grip:?} to grab"));
        let (x, y) = (hotspot.rect.centre(), hotspot.rect.middle());
        let grabbed = Pointer { time: scene.viewport.time(x), target: scene.target_at(x, y), snaps: true };
        self.apply(Action::Grab(hotspot.handle, grabbed));
        self.apply(Action::Move(Some(Pointer { time: grabbed.time + by, ..grabbed })));
    }

    fn hover(&mut self, chip: Chip, party: Party, time: Micros) {
        self.apply(Action::Carry(chip));
        self.apply(Action::Move(Some(self.pointer(party, time))));
    }

    fn type_in(&mut self, section: Section, key: &'static str, value: &str) {
        self.apply(Action::Set(Place { section, key }, value.into()));
    }
}

/// Scenarios that are harder to draw than the bundled ones.
pub fn awkward_scenarios() -> Vec<(&'static str, String)> {
    let pair = |a: &str, b: &str, key: &str| {
        format!(
            "title = '{a}'\n\
             client = [{{ name = '{a}', key = '{key}', work = '20s' }}, \
                       {{ name = '{b}', key = '{key}', start = '45s', work = '15s' }}]\n\
             fault = [{{ kind = 'pause', on = '{a}', at = '5s', for = '50s' }}, \
                      {{ kind = 'partition', on = '{b}', from = '{a}', at = '9s', for = '1s' }}]\n"
        )
    };
    let faults = |count: usize, fault: &dyn Fn(usize) -> String| {
        let faults: String = (0..count).map(|index| format!("[[fault]]\n{}\n", fault(index))).collect();
        format!(
            "clock = '03:00:00'\n\
             client = [{{ name = 'A', work = '600s' }}, {{ name = 'B', start = '1s', work = '30s' }}]\n{faults}"
        )
    };
    let gc = |index: usize| {
        let length = if index == 200 { 42_000 } else { 20 + index * 37 % 400 };
        let at = index * 2 + if index > 200 { 42 } else { 0 };
        format!("kind = 'pause'\non = 'A'\nat = '{at}s'\nfor = '{length}ms'")
    };
    let piled = |index: usize| {
        let kind = ["pause", "stall", "partition", "crash"][index % 4];
        format!("kind = '{kind}'\non = 'A'\nat = '{}s'\nfor = '30s'", 10 + index)
    };
    let crowd: String = (0..20)
        .map(|index| format!("[[client]]\nname = 'w{index}x'\nstart = '{index}s'\nwork = '2s'\n"))
        .collect();
    vec![
        ("long names", pair(&"order-service-pod-".repeat(5), &"W".repeat(60), &"order:sync:".repeat(12))),
        (
            "Chinese names",
            pair("订单同步服务华东一区主实例", "库存对账服务华北二区备用实例", "订单:同步:四十二号任务的锁"),
        ),
        ("markup", pair("<script>alert(1)</script>", "<b>&amp;\"B\"", "</text><image href=\"x\"/>")),
        ("gc log", faults(400, &gc)),
        ("thirty pauses", faults(30, &|index| gc(index * 10))),
        ("piled faults", faults(9, &piled)),
        ("twenty clients", crowd),
    ]
}
