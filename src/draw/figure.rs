//! A picture that stands alone: the verdict above the timeline, and a legend below it.

use super::canvas::Canvas;
use super::geometry::{Columns, point};
use super::glyph::Glyph;
use super::path::Path;
use super::{Font, Options, Palette, Rect, Scene, Shape, Typeface, timeline};
use crate::analysis::{Run, Verdict, WindowKind};
use crate::client::Library;
use crate::scenario::Scenario;
use crate::text::{terms, timeline as words};

const MARGIN: f32 = 16.0;

/// The parts of the picture, from the top. Each starts at its own zero.
pub fn figure(run: &Run, scenario: &Scenario, options: &Options) -> [Scene; 3] {
    [heading(run, scenario, options), timeline(run, scenario, options), legend(run, options)]
}

fn blank(options: &Options) -> Canvas {
    Canvas::new(Columns { left: 0.0, right: options.width }, options.theme.palette(), options.typeface)
}

/// Breaks after a space, or anywhere in Chinese but before punctuation, which may hang past the width.
pub(super) fn wrap(typeface: Typeface, font: Font, text: &str, width: f32) -> Vec<String> {
    let mut lines = Vec::new();
    let mut line = String::new();
    for word in text.split_inclusive(|char| char == ' ' || char >= '\u{2e80}') {
        let fits = typeface.width(font, &format!("{line}{}", word.trim_end())) <= width;
        if !fits && !line.is_empty() && !"，。：、".contains(word) {
            lines.push(std::mem::take(&mut line));
        }
        line.push_str(word);
    }
    lines.push(line);
    lines.iter().map(|line| typeface.fit(font, line.trim_end(), width + font.size)).collect()
}

fn heading(run: &Run, scenario: &Scenario, options: &Options) -> Scene {
    let palette = options.theme.palette();
    let summary = options.lang.summary(run);
    let mut paragraphs = Vec::new();
    if let Some(title) = &scenario.title {
        paragraphs.push((options.lang.text(title).to_string(), Font::SMALL_BOLD.pen(palette.muted)));
    }
    if !options.concealed {
        let figures: Vec<String> =
            summary.figures.iter().map(|figure| format!("{} {}", figure.label, figure.value)).collect();
        paragraphs.push((summary.headline, Font::HEADLINE.pen(palette.ink)));
        paragraphs.push((summary.detail, Font::BODY.pen(palette.muted)));
        paragraphs.push((figures.join(" · "), Font::BODY.pen(palette.ink)));
    }
    let mut canvas = blank(options);
    let mut y = MARGIN - 4.0;
    for (text, pen) in paragraphs {
        for line in wrap(options.typeface, pen.font, &text, options.width - 2.0 * MARGIN - 30.0) {
            canvas.write(point(MARGIN + 12.0, y + pen.font.size * 0.8), &line, pen);
            y += pen.font.size * 1.55;
        }
    }
    let accent = match summary.verdict {
        _ if options.concealed => palette.muted,
        Verdict::Safe => palette.safe,
        verdict if verdict.is_harm() => palette.harm,
        _ => palette.warning,
    };
    let stripe = Rect::new(MARGIN - 2.0, MARGIN - 2.0, 4.0, (y - MARGIN).max(0.0));
    canvas.shapes.push(Shape::rect(stripe, 2.0).fill(accent));
    canvas.into_scene(options.width, y + 8.0, options.view)
}

enum Swatch {
    Solid,
    Hatched,
    Dashed,
    Strip,
    Band,
    Sawtooth,
    Mark(Glyph),
}

impl Swatch {
    /// With the gap before its text.
    const WIDTH: f32 = 26.0;

    fn draw(self, area: Rect, palette: &Palette, canvas: &mut Canvas) {
        let grey = palette.muted;
        let shape = match self {
            Swatch::Hatched => return canvas.hatched(&[area], grey),
            Swatch::Mark(glyph) => return canvas.glyph(point(area.x + 14.0, area.middle()), glyph, grey),
            Swatch::Solid => Shape::rect(area, 3.0).fill(grey),
            Swatch::Dashed => Shape::rect(area, 3.0).stroke(grey, 1.0).dashed(),
            Swatch::Strip => {
                Shape::rect(Rect { y: area.middle() - 2.0, height: 4.0, ..area }, 1.0).fill(palette.harm)
            }
            Swatch::Band => Shape::rect(area, 0.0).tint(palette.harm, 0.1).stroke(palette.harm, 1.0),
            Swatch::Sawtooth => {
                let tooth =
                    [point(area.x, area.bottom()), point(area.x, area.y), point(area.right(), area.bottom())];
                Shape::path(Path::polygon(&tooth)).tint(grey, 0.2).stroke(grey, 1.2)
            }
        };
        canvas.shapes.push(shape);
    }
}

fn legend(run: &Run, options: &Options) -> Scene {
    let time_left = if run.plan.servers.is_redis() { words::TTL_LEFT } else { words::LEASE_LEFT };
    let entries = [
        (Swatch::Solid, words::HOLDS),
        (Swatch::Hatched, words::FROZEN),
        (Swatch::Dashed, words::WAITS),
        (Swatch::Strip, words::LOCK_GONE),
        (Swatch::Band, terms::window(WindowKind::DoubleHold)),
        (Swatch::Sawtooth, time_left),
        (Swatch::Mark(Glyph::Dot), words::RENEWED),
        (Swatch::Mark(Glyph::Ring), words::READ),
        (Swatch::Mark(Glyph::Square), words::WRITES),
    ];
    let palette = options.theme.palette();
    let mut canvas = blank(options);
    canvas.background.push(Shape::rect(Rect::new(0.0, 0.0, options.width, 1.0), 0.0).fill(palette.rule));
    let mut next = point(MARGIN, 20.0);
    let has_lease = run.plan.libraries.iter().any(|library| Library::takes(library.recipe, "lease"));
    for (swatch, phrase) in entries.into_iter().filter(|it| has_lease || !matches!(it.0, Swatch::Sawtooth)) {
        let text = options.lang.of(phrase);
        let width = Swatch::WIDTH + options.typeface.width(Font::SMALL, text);
        if next.x + width > options.width - MARGIN {
            next = point(MARGIN, next.y + 22.0);
        }
        swatch.draw(Rect::new(next.x, next.y - 6.0, 20.0, 12.0), palette, &mut canvas);
        canvas.write(next.moved(Swatch::WIDTH, 0.0), text, Font::SMALL.pen(palette.muted));
        next.x += width + 14.0;
    }
    canvas.into_scene(options.width, next.y + 18.0, options.view)
}
