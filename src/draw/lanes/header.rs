//! A lane's title and notes: beside it, or above it in a narrow picture.

use super::{Content, Fold, HEADING, Lane, NODE_NAME, NOTE_ROOM};
use crate::draw::canvas::Canvas;
use crate::draw::geometry::{Point, point};
use crate::draw::glyph::Glyph;
use crate::draw::{Font, Handle, Rect, Shape, Subject};

const INDENT: f32 = 14.0;
const LINE: f32 = 16.0;
/// What the button that unfolds a group takes from the title's room.
const FOLD_BUTTON: f32 = 22.0;

pub(in crate::draw) fn draw_header(subject: &Subject, lane: &Lane, canvas: &mut Canvas) {
    let area = lane.area;
    let rule = Shape::line(point(0.0, area.y), point(area.right(), area.y));
    canvas.background.push(rule.stroke(subject.palette.rule, 1.0));
    let is_narrow = subject.viewport.is_narrow();
    if let Some(item) = lane.item {
        let header = match is_narrow {
            true => Rect { height: 28.0, ..area },
            false => Rect { width: subject.viewport.left - 10.0, ..area },
        };
        canvas.named_hotspot(header, Handle::Header(item), lane.title().into());
    }
    if is_narrow {
        draw_above(subject, lane, canvas);
    } else {
        draw_beside(subject, lane, canvas);
    }
}

/// A still picture, which has no playhead, has no buttons either.
fn fold_of(subject: &Subject, lane: &Lane) -> Option<Fold> {
    lane.header.fold.filter(|_| subject.options.playhead.is_some())
}

fn title_room(subject: &Subject, lane: &Lane, room: f32) -> f32 {
    if fold_of(subject, lane).is_some() { room - FOLD_BUTTON } else { room }
}

/// The title and the notes share one line.
fn draw_above(subject: &Subject, lane: &Lane, canvas: &mut Canvas) {
    let Subject { typeface, palette, .. } = *subject;
    let area = lane.area;
    let title = typeface.fit_name(Font::TITLE, lane.title(), title_room(subject, lane, area.width - 20.0));
    let title_end = draw_title(subject, lane, &title, area.y + LINE, canvas);
    let start = title_end.moved(if fold_of(subject, lane).is_some() { 24.0 } else { 8.0 }, 0.0);
    let notes = typeface.fit(Font::SMALL, &lane.header.notes.join(" · "), area.width - start.x - 6.0);
    if notes.chars().count() > 3 {
        canvas.write_with_halo(start, &notes, Font::SMALL.pen(palette.muted));
    }
    canvas.reserve(Rect { height: HEADING, ..area });
}

/// A long title takes two lines, and each note takes one.
fn draw_beside(subject: &Subject, lane: &Lane, canvas: &mut Canvas) {
    let Subject { typeface, palette, .. } = *subject;
    let header = &lane.header;
    let room = if matches!(lane.content, Content::Nodes) { NOTE_ROOM - NODE_NAME } else { NOTE_ROOM };
    let first_line = typeface.head(Font::TITLE, &header.title, title_room(subject, lane, room));
    let rest = &header.title[first_line.len()..];
    let further_lines = header.notes.len() + usize::from(!rest.is_empty());
    let mut y = lane.area.middle() - further_lines as f32 * LINE / 2.0;
    draw_title(subject, lane, first_line, y, canvas);
    if !rest.is_empty() {
        y += LINE;
        let second_line = typeface.fit_end(Font::TITLE, rest, room);
        canvas.write_with_halo(point(INDENT, y), &second_line, Font::TITLE.pen(header.colour));
    }
    for note in &header.notes {
        y += LINE;
        let note = typeface.fit(Font::SMALL, note, room);
        canvas.write_with_halo(point(INDENT, y), &note, Font::SMALL.pen(palette.muted));
    }
}

/// Draws the title's first line and the fold button, and returns where the line ends.
fn draw_title(subject: &Subject, lane: &Lane, line: &str, y: f32, canvas: &mut Canvas) -> Point {
    canvas.write_with_halo(point(INDENT, y), line, Font::TITLE.pen(lane.header.colour));
    let end = point(INDENT + subject.typeface.width(Font::TITLE, line), y);
    if let Some(fold) = fold_of(subject, lane) {
        let is_open = subject.options.open.contains(&fold);
        let button = end.moved(10.0, 0.0);
        let name = subject.lang.fold(lane.title(), is_open);
        canvas.glyph(button, if is_open { Glyph::Up } else { Glyph::Down }, subject.palette.muted);
        canvas.named_hotspot(Rect::around(button, 12.0), Handle::Fold(fold), name);
    }
    end
}
