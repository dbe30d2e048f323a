//! Lines up columns on a terminal, where a Chinese character is two cells wide.

use unicode_width::UnicodeWidthStr;

const GAP: usize = 3;

pub(super) fn table(rows: &[Vec<String>]) -> String {
    let width_of =
        |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.width()).max();
    let mut table = String::new();
    for row in rows {
        let padded = |(column, cell): (usize, &String)| {
            format!("{cell}{}", " ".repeat(width_of(column).unwrap_or(0) + GAP - cell.width()))
        };
        table += row.iter().enumerate().map(padded).collect::<String>().trim_end();
        table.push('\n');
    }
    table
}
