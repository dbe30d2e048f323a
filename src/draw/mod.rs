//! One layout for the page, the exports and the command line. It draws only what is visible, merged to pixels.

mod arrows;
mod canvas;
mod clients;
mod database;
mod figure;

mod heatmap;
mod lanes;
mod palette;
mod ruler;
mod scene;
mod shape;
mod store;
mod track;
mod typeface;
mod viewport;

pub use figure::figure;
pub use heatmap::Heatmap;
pub use lanes::Fold;
pub use palette::{Colour, Family, Palette, Theme};
pub use scene::{Grip, Handle, Item, LaneArea, Scene, Target};
pub use shape::{Rect, Shape, number};
pub use typeface::{Font, Typeface};
pub use viewport::{View, Viewport};

use canvas::Canvas;
use lanes::Content;

use crate::analysis::Run;
use crate::redis::Key;
use crate::scenario::{Micros, Scenario};
use crate::text::Lang;
use crate::trace::HoldId;

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    pub lang: Lang,
    pub theme: Theme,
    pub typeface: Typeface,
    pub width: f32,
    pub view: View,
    /// The groups of lanes that are unfolded.
    pub open: &'a [Fold],
    /// The key that the store and database lanes show. `None` is the worst one.
    pub key: Option<Key>,
    pub selected: Option<Item>,
    pub playhead: Option<Micros>,
    /// Whether to draw grips.
    pub editable: bool,
    /// The start times at which the selected fault would cause a double hold.
    pub danger: &'a [(Micros, Micros)],
    /// Draws only what is planned, and nothing of the outcome.
    pub concealed: bool,
}

impl Options<'_> {
    /// The whole run, as a still picture.
    pub fn still(run: &Run, lang: Lang, theme: Theme, width: f32) -> Self {
        Options {
            lang,
            theme,
            typeface: Typeface::ARIAL,
            width,
            view: View::fit(run),
            open: &[],
            key: None,
            selected: None,
            playhead: None,
            editable: false,
            danger: &[],
            concealed: false,
        }
    }
}

/// What every part of the drawing looks at.
struct Subject<'a> {
    run: &'a Run,
    scenario: &'a Scenario,
    options: &'a Options<'a>,
    lang: Lang,
    palette: &'static Palette,
    typeface: Typeface,
    viewport: Viewport,
    key: Key,
}

impl Subject<'_> {
    /// A holder's name, short enough to be part of a label.
    fn name(&self, hold: HoldId) -> String {
        self.typeface.fit_name(Font::BAR, &self.run.plan.holder_name(hold), 130.0)
    }
}

pub fn timeline(run: &Run, scenario: &Scenario, options: &Options) -> Scene {
    let subject = Subject {
        run,
        scenario,
        options,
        lang: options.lang,
        palette: options.theme.palette(),
        typeface: options.typeface,
        viewport: Viewport::new(options.view, options.width),
        key: run.findings.key_to_show(options.key),
    };
    let lanes = lanes::lay_out(&subject);
    let height = lanes.last().map_or(0.0, |lane| lane.area.bottom());
    let mut canvas = Canvas::new(subject.viewport, subject.palette, subject.typeface);
    ruler::draw(&subject, height, &mut canvas);
    for lane in &lanes {
        lanes::draw_header(&subject, lane, &mut canvas);
        track::draw(&subject, lane, &mut canvas);
        match &lane.content {
            Content::Holds(threads) if options.concealed => {
                clients::draw_planned(&subject, lane, threads, &mut canvas)
            }
            _ if options.concealed => {}
            Content::Holds(threads) => clients::draw(&subject, lane, threads, &mut canvas),
            Content::Node(node) => store::draw_node(&subject, lane, *node, &mut canvas),
            Content::Nodes => store::draw_nodes(&subject, lane, &mut canvas),
            Content::Database => database::draw(&subject, lane, &mut canvas),
        }
    }
    if !options.concealed {
        arrows::draw(&subject, &lanes, &mut canvas);
    }
    let areas = lanes.iter().flat_map(|lane| lane.areas(&subject)).collect();
    canvas.into_scene(options.width, height, areas)
}
