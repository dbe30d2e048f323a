//! The table of designs against faults in words, and as Markdown, CSV and SVG.

use serde::{Deserialize, Serialize};

use super::{report, svg};
use crate::draw::{self, Theme, Tile, Tone};
use crate::explore::{Comparison, Outcome, Worst};
use crate::scenario::time::decimal;
use crate::scenario::{FaultClass, MS, Scenario, patch};
use crate::text::Lang;
use crate::text::safety::{DESIGN, WHAT_BREAKS};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub lang: Lang,
    pub title: String,
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
    pub note: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub heading: String,
    /// `FAULT,ON`, as a claim names them.
    words: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub name: [String; 2],
    /// `None` until it has been searched.
    pub cells: Vec<Option<Cell>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    pub tone: Tone,
    pub lines: [String; 2],
    /// The file that shows the harm.
    pub run: Option<String>,
    /// `OUTCOME,HARM,SMALLEST_MS`
    words: String,
}

fn joined(lines: &[String; 2], separator: &str) -> String {
    if lines[1].is_empty() { lines[0].clone() } else { lines.join(separator) }
}

impl Table {
    pub fn new(comparison: &Comparison, lang: Lang) -> Table {
        let own = &comparison.contenders[0];
        let lease = own.plan.locking_libraries().next().and_then(|library| library.lease);
        let named = own.scenario.title.as_ref().map(|title| format!(" · {}", lang.text(title)));
        let column = |class: &FaultClass| Column {
            heading: lang.fault_class(*class),
            words: format!("{},{}", class.kind.word(), class.side.word()),
        };
        let row = |contender| Row {
            name: lang.contender(contender, lease),
            cells: vec![None; comparison.faults.len()],
        };
        Table {
            lang,
            title: format!("{}{}", lang.of(WHAT_BREAKS), named.unwrap_or_default()),
            columns: comparison.faults.iter().map(column).collect(),
            rows: comparison.contenders.iter().map(row).collect(),
            note: lang.comparison_note(comparison, lease),
        }
    }

    /// `source` is the user's file and what was read from it, so that a cell's run keeps its comments.
    pub fn fill(&mut self, row: usize, column: usize, worst: &Worst, source: (&str, &Scenario)) {
        let (tone, outcome) = match worst {
            Worst::Impossible => (Tone::Plain, "impossible"),
            Worst::OnlyOverlap(_) => (Tone::Warning, "breaks"),
            Worst::Outcome(outcome @ Outcome::Holds) => (Tone::Safe, outcome.word()),
            Worst::Outcome(outcome @ Outcome::NotFound) => (Tone::Plain, outcome.word()),
            Worst::Outcome(outcome) => (Tone::Harm, outcome.word()),
        };
        let found = worst.counterexample();
        let harm =
            found.map_or(",".into(), |found| format!("{},{}", found.harm.word(), decimal(found.size, MS)));
        self.rows[row].cells[column] = Some(Cell {
            tone,
            lines: self.lang.worst(worst),
            run: found.map(|found| patch(source.0, source.1, &found.scenario)),
            words: format!("{outcome},{harm}"),
        });
    }

    /// The headings, and then a line of words for each design.
    pub fn in_words(&self) -> Vec<Vec<String>> {
        let headings = self.columns.iter().map(|column| column.heading.clone());
        let mut lines = vec![[self.lang.of(DESIGN).into()].into_iter().chain(headings).collect()];
        for row in &self.rows {
            let cells =
                row.cells.iter().map(|cell| cell.as_ref().map_or("…".into(), |it| joined(&it.lines, " ")));
            lines.push([joined(&row.name, ": ")].into_iter().chain(cells).collect());
        }
        lines
    }

    pub fn markdown(&self) -> String {
        let mut out = format!("# {}\n\n", report::escape(&self.title));
        for (index, line) in self.in_words().iter().enumerate() {
            let cells: Vec<&str> = line.iter().map(String::as_str).collect();
            if index == 0 { report::header(&cells, &mut out) } else { report::row(&cells, &mut out) }
        }
        format!("{out}\n{}\n", report::escape(&self.note))
    }

    /// A line for each cell. It holds none of the user's own words.
    pub fn csv(&self) -> String {
        let mut out = String::from("design,settings,fault,on,outcome,harm,smallest_ms\n");
        for Row { name: [name, settings], cells } in &self.rows {
            for (column, cell) in self.columns.iter().zip(cells) {
                let words = cell.as_ref().map_or(",,", |cell| &cell.words);
                out += &format!("\"{name}\",\"{settings}\",{},{words}\n", column.words);
            }
        }
        out
    }

    pub fn svg(&self, theme: Theme) -> String {
        let tile = |cell: &Option<Cell>| match cell {
            Some(cell) => Tile { tone: cell.tone, lines: cell.lines.clone() },
            None => Tile { tone: Tone::Plain, lines: ["…".into(), String::new()] },
        };
        let tiles = |row: &Row| {
            let name = Tile { tone: Tone::Plain, lines: row.name.clone() };
            [name].into_iter().chain(row.cells.iter().map(tile)).collect()
        };
        let headings: Vec<String> = self.columns.iter().map(|column| column.heading.clone()).collect();
        let rows: Vec<Vec<Tile>> = self.rows.iter().map(tiles).collect();
        svg::document(
            &[draw::grid(&self.title, &headings, &rows, &self.note, theme)],
            theme,
            &self.title,
            &self.note,
        )
    }
}
