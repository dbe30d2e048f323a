//! One layout for the page, the exports and the command line. It draws only what is visible, merged to pixels.

mod arrows;
mod canvas;
mod clients;
mod database;
mod deadlock;
mod figure;
mod flight;
mod geometry;
mod glyph;
mod grid;
mod heatmap;
mod keys;
mod lanes;
mod palette;
mod path;
mod ruler;
mod scene;
mod shape;
mod store;
mod track;
mod typeface;
mod viewport;

pub use figure::figure;
pub use flight::Flight;
pub use geometry::Rect;
pub use grid::{Tile, Tone, grid};
pub use heatmap::Heatmap;
pub use lanes::Fold;
pub use palette::{Colour, FaultFamily, Palette, Theme};
pub use path::number;
pub use scene::{DropZone, Grip, Handle, Hotspot, Item, Scene, Target};
pub use shape::Shape;
pub use typeface::{Font, Typeface};
pub use viewport::{TimeRange, Viewport};

use canvas::Canvas;
use lanes::{Content, Lane};

use crate::analysis::{Findings, History, Run};
use crate::plan::Plan;
use crate::redis::Key;
use crate::scenario::{Micros, Scenario};
use crate::text::Lang;
use crate::trace::{HoldId, Trace};

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    pub lang: Lang,
    pub theme: Theme,
    pub typeface: Typeface,
    pub width: f32,
    pub view: TimeRange,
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
    /// Draws nothing of the outcome after the playhead.
    pub unfolding: bool,
    pub flight: Option<Flight>,
    /// Those of an earlier scene, whose lanes must stay where they are.
    pub tracks: &'a [f32],
}

impl Options<'_> {
    /// The whole run, as a still picture.
    pub fn still(run: &Run, lang: Lang, theme: Theme, width: f32) -> Self {
        Options {
            lang,
            theme,
            typeface: Typeface::ARIAL,
            width,
            view: TimeRange::fit(run),
            open: &[],
            key: None,
            selected: None,
            playhead: None,
            editable: false,
            danger: &[],
            concealed: false,
            unfolding: false,
            flight: None,
            tracks: &[],
        }
    }
}

/// What every part of the drawing looks at.
#[derive(Clone, Copy)]
struct Subject<'a> {
    scenario: &'a Scenario,
    run: &'a Run,
    plan: &'a Plan,
    trace: &'a Trace,
    findings: &'a Findings,
    history: &'a History,
    options: &'a Options<'a>,
    lang: Lang,
    palette: &'static Palette,
    typeface: Typeface,
    viewport: Viewport,
    key: Key,
}

impl<'a> Subject<'a> {
    fn new(run: &'a Run, scenario: &'a Scenario, options: &'a Options) -> Self {
        Subject {
            scenario,
            run,
            plan: &run.plan,
            trace: &run.trace,
            findings: &run.findings,
            history: &run.findings.history,
            options,
            lang: options.lang,
            palette: options.theme.palette(),
            typeface: options.typeface,
            viewport: Viewport::new(options.view, options.width),
            key: run.findings.key_to_show(options.key),
        }
    }

    /// The same, with the future hidden if it is to be.
    fn so_far(&self) -> Self {
        let until = self.options.playhead.filter(|_| self.options.unfolding).unwrap_or(Micros::MAX);
        Subject { viewport: Viewport { until, ..self.viewport }, ..*self }
    }

    /// A holder's name, short enough to be part of a label.
    fn short_name(&self, hold: HoldId) -> String {
        self.typeface.fit_name(Font::BAR, &self.plan.holder_name(hold), 130.0)
    }

    fn colour_of(&self, hold: HoldId) -> Colour {
        self.palette.holder(self.plan, hold)
    }

    fn is_selected(&self, item: Item) -> bool {
        self.options.selected == Some(item)
    }
}

pub fn timeline(run: &Run, scenario: &Scenario, options: &Options) -> Scene {
    let subject = Subject::new(run, scenario, options);
    let lanes = lanes::lay_out(&subject);
    let height = lanes.last().map_or(0.0, |lane| lane.area.bottom());
    let mut canvas = Canvas::new(subject.viewport.plot(), subject.palette, subject.typeface);
    ruler::draw(&subject, height, &mut canvas);
    for lane in &lanes {
        lanes::draw_header(&subject, lane, &mut canvas);
        track::draw(&subject, lane, &mut canvas);
        let key = lane.other_key.unwrap_or(subject.key);
        draw_content(&Subject { key, ..subject.so_far() }, lane, &mut canvas);
    }
    if !options.concealed {
        deadlock::draw(&subject.so_far(), &lanes, &mut canvas);
    }
    if let Some(flight) = options.flight {
        flight.draw(&subject, &lanes, &mut canvas);
    } else if !options.concealed {
        arrows::draw(&subject.so_far(), &lanes, &mut canvas);
    }
    let drop_zones = lanes.iter().flat_map(|lane| lane.drop_zones(&subject)).collect();
    let tracks = lanes.iter().map(|lane| lane.track_room).collect();
    Scene { drop_zones, tracks, ..canvas.into_scene(options.width, height, options.view) }
}

fn draw_content(subject: &Subject, lane: &Lane, canvas: &mut Canvas) {
    match &lane.content {
        Content::Holds(holds) if subject.options.concealed => {
            clients::draw_planned(subject, lane, holds, canvas)
        }
        _ if subject.options.concealed => {}
        Content::Holds(holds) => clients::draw(subject, lane, holds, canvas),
        Content::Node(node) => store::draw_sawtooth(subject, lane, Some(*node), canvas),
        Content::Leader => store::draw_sawtooth(subject, lane, None, canvas),
        Content::Nodes => store::draw_rows(subject, lane, canvas),
        Content::Seats(seats) => seats.draw(subject, lane, canvas),
        Content::Keys => keys::draw(subject, lane, canvas),
        Content::Database => database::draw(subject, lane, canvas),
    }
}
