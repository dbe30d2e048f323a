//! Lines up columns on a terminal, where a Chinese character is two cells wide.

use unicode_width::UnicodeWidthStr;

const GAP: usize = 3;

pub(super) fn width(text: &str) -> usize {
    text.width()
}

/// A cell that is wider than its column pushes the rest along.
pub(super) fn line(cells: impl IntoIterator<Item = impl AsRef<str>>, widths: &[usize]) -> String {
    let mut line = String::new();
    for (cell, room) in cells.into_iter().zip(widths) {
        line += cell.as_ref();
        line += &" ".repeat(room.saturating_sub(width(cell.as_ref())) + GAP);
    }
    line.trim_end().into()
}

pub(super) fn table(rows: &[Vec<String>]) -> String {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let widest = |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| width(cell)).max();
    let widths: Vec<usize> = (0..columns).filter_map(widest).collect();
    rows.iter().map(|row| line(row, &widths) + "\n").collect()
}
