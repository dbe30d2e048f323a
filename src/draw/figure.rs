//! A picture that stands alone: the verdict above the timeline, and a legend below it.

use super::canvas::{Canvas, Glyph};
use super::*;
use crate::analysis::{Verdict, WindowKind};
use crate::text::{terms, timeline as words};

const MARGIN: f32 = 16.0;

/// The parts of the picture, from the top. Each starts at its own zero.
pub fn figure(run: &Run, scenario: &Scenario, options: &Options) -> [Scene; 3] {
    [heading(run, scenario, options), timeline(run, scenario, options), legend(options)]
}

fn blank(options: &Options) -> Canvas {
    Canvas::new(
        Viewport { view: options.view, left: 0.0, right: options.width },
        options.theme.palette(),
        options.typeface,
    )
}

/// Breaks after a space, or anywhere in Chinese but before punctuation.
fn wrap(typeface: Typeface, text: &str, font: Font, width: f32) -> Vec<String> {
    let mut lines = vec![String::new()];
    for word in text.split_inclusive(|char| char == ' ' || char >= '\u{2e80}') {
        let line = lines.last_mut().filter(|line| {
            line.is_empty()
                || "，。：、".contains(word)
                || typeface.width(font, &format!("{line}{}", word.trim_end())) <= width
        });
        match line {
            Some(line) => line.push_str(word),
            None => lines.push(word.into()),
        }
    }
    lines.iter().map(|line| typeface.fit(font, line.trim_end(), width + font.size)).collect()
}

fn heading(run: &Run, scenario: &Scenario, options: &Options) -> Scene {
    let (lang, palette, mut canvas) = (options.lang, options.theme.palette(), blank(options));
    let summary = lang.summary(run);
    let figures: Vec<String> =
        summary.figures.iter().map(|figure| format!("{} {}", figure.label, figure.value)).collect();
    let title =
        scenario.title.as_ref().map(|title| (lang.text(title).to_string(), Font::SMALL_BOLD, palette.muted));
    let verdict = [
        (summary.headline, Font::HEADLINE, palette.ink),
        (summary.detail, Font::BODY, palette.muted),
        (figures.join(" · "), Font::BODY, palette.ink),
    ];
    let mut y = MARGIN - 4.0;
    for (text, font, colour) in title.into_iter().chain(verdict.into_iter().filter(|_| !options.concealed)) {
        for line in wrap(options.typeface, &text, font, options.width - 2.0 * MARGIN - 30.0) {
            canvas.labels.push(
                Shape::text(MARGIN + 12.0, y + font.size * 0.8, options.typeface.label(font, &line))
                    .fill(colour),
            );
            y += font.size * 1.55;
        }
    }
    let accent = match summary.verdict {
        _ if options.concealed => palette.muted,
        Verdict::Safe => palette.safe,
        verdict if verdict.is_harm() => palette.harm,
        _ => palette.warning,
    };
    canvas.shapes.push(
        Shape::rect(Rect::new(MARGIN - 2.0, MARGIN - 2.0, 4.0, (y - MARGIN).max(0.0)), 2.0).fill(accent),
    );
    canvas.into_scene(options.width, y + 8.0, Vec::new())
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

fn legend(options: &Options) -> Scene {
    let (palette, mut canvas) = (options.theme.palette(), blank(options));
    let entries = [
        (Swatch::Solid, words::HOLDS),
        (Swatch::Hatched, words::FROZEN),
        (Swatch::Dashed, words::WAITS),
        (Swatch::Strip, words::LOCK_GONE),
        (Swatch::Band, terms::window(WindowKind::DoubleHold)),
        (Swatch::Sawtooth, words::TTL_LEFT),
        (Swatch::Mark(Glyph::Dot), words::RENEWED),
        (Swatch::Mark(Glyph::Ring), words::READ),
        (Swatch::Mark(Glyph::Square), words::WRITES),
    ];
    canvas.back.push(Shape::rect(Rect::new(0.0, 0.0, options.width, 1.0), 0.0).fill(palette.rule));
    let (mut x, mut y) = (MARGIN, 20.0);
    for (swatch, text) in entries {
        let (text, grey) = (options.lang.of(text), palette.muted);
        let width = 26.0 + options.typeface.width(Font::SMALL, text);
        if x + width > options.width - MARGIN {
            (x, y) = (MARGIN, y + 22.0);
        }
        let chip = Rect::new(x, y - 6.0, 20.0, 12.0);
        match swatch {
            Swatch::Solid => canvas.bars(&[chip], 3.0, |shape| shape.fill(grey)),
            Swatch::Hatched => canvas.hatched(&[chip], grey),
            Swatch::Dashed => canvas.bars(&[chip], 3.0, |shape| shape.stroke(grey, 1.0).dashed()),
            Swatch::Strip => canvas
                .bars(&[Rect { y: y - 2.0, height: 4.0, ..chip }], 1.0, |shape| shape.fill(palette.harm)),
            Swatch::Band => {
                canvas.bars(&[chip], 0.0, |shape| shape.tint(palette.harm, 0.1).stroke(palette.harm, 1.0))
            }
            Swatch::Sawtooth => {
                let tooth =
                    shape::Path::polygon(&[(x, chip.bottom()), (x, chip.y), (chip.right(), chip.bottom())]);
                canvas.shapes.push(Shape::path(tooth).tint(grey, 0.2).stroke(grey, 1.2));
            }
            Swatch::Mark(glyph) => canvas.glyph((x + 14.0, y), glyph, grey),
        }
        canvas.labels.push(Shape::text(x + 26.0, y, options.typeface.label(Font::SMALL, text)).fill(grey));
        x += width + 14.0;
    }
    canvas.into_scene(options.width, y + 18.0, Vec::new())
}
