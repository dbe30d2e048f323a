//! The table of designs against faults.

use leaseline::analysis::Run;
use leaseline::client::Library;
use leaseline::draw::{Theme, Tone};
use leaseline::explore::{Comparison, Scope, USUAL_RECIPES};
use leaseline::export::safety::Table;
use leaseline::plan;
use leaseline::scenario::{Recipe, SECOND};
use leaseline::text::Lang;

use super::{open, preset, work};

/// With only these rows searched.
fn table(text: &str, scope: Scope, rows: &[usize]) -> Table {
    let (scenario, run) = open(text);
    let comparison = Comparison::new(&scenario, &run.plan, scope, &[]);
    let mut table = Table::new(&comparison, Lang::En);
    for &row in rows {
        let report = |column, worst| table.fill(row, column, &worst, (text, &scenario));
        work(async |budget| comparison.search(row, 0..comparison.faults.len(), budget, report).await);
    }
    table
}

const JOB: &str = "# mine\ntitle = '<b>|'\nlock.wait = '0s'\nclient = [{ name = 'A', work = '8s' }]";

#[test]
fn every_design_has_the_same_lease_and_job() {
    let (scenario, run) = preset("gc-pause-42s");
    let comparison = Comparison::new(&scenario, &run.plan, Scope::Usual, Recipe::ALL);
    assert_eq!(comparison.contenders.len(), 5 + Recipe::ALL.len() - USUAL_RECIPES.len());
    for contender in &comparison.contenders {
        assert!(contender.plan.locking_libraries().all(|library| {
            library.lease == Some(30 * SECOND) || !Library::takes(library.recipe, "lease")
        }));
        assert!(
            contender.plan.jobs.iter().zip(&run.plan.jobs).all(|(theirs, ours)| theirs.steps == ours.steps)
        );
    }
}

#[test]
fn a_design_is_compared_whatever_faults_its_file_has() {
    for id in ["eviction", "slot-migration", "redlock-restart", "fleet"] {
        let (scenario, run) = preset(id);
        assert_eq!(Comparison::new(&scenario, &run.plan, Scope::Usual, &[]).contenders.len(), 5, "{id}");
    }
}

#[test]
fn a_cell_gives_the_worst_harm_and_a_run_that_shows_it() {
    let table = table(JOB, Scope::Usual, &[0, 4]);
    let words = table.in_words();
    assert_eq!(
        words[1][..4],
        ["Your design: Redisson, watchdog", "Bad write from 22.0 s", "✓ Holds", "Stuck"]
    );
    assert_eq!(words[1][7], "–");
    assert_eq!(words[5][1], "Double hold from 22.0 s");
    for cell in table.rows.iter().flat_map(|row| &row.cells).flatten() {
        let Some(text) = &cell.run else { continue };
        let measures = Run::new(plan::load(text).unwrap().1).findings.measures;
        let is_shown = match (cell.tone, cell.lines[0].as_str()) {
            (Tone::Warning, "Double hold") => measures.double_hold > 0 && measures.bad_writes == 0,
            (Tone::Harm, "Bad write") => measures.bad_writes > 0,
            (Tone::Harm, "Stuck") => measures.stuck,
            _ => false,
        };
        assert!(is_shown && text.starts_with("# mine"), "{:?}\n{text}", cell.lines);
    }
}

#[test]
fn a_design_that_does_no_work_is_not_green() {
    let text = "client = [{ name = 'A', steps = ['lock', 'read', 'unlock', 'check', 'write'] }]";
    let table = table(text, Scope::Usual, &[0]);
    assert!(table.rows[0].cells.iter().flatten().all(|cell| cell.tone != Tone::Safe));
}

#[test]
fn nothing_holds_against_two_faults() {
    let text =
        "lock = { recipe = 'set-nx', lease = '2s', wait = '0s' }\nclient = [{ name = 'A', work = '1s' }]";
    let table = table(text, Scope::Two, &[0]);
    let cells: Vec<_> = table.rows[0].cells.iter().flatten().collect();
    assert_eq!(cells.len(), table.columns.len());
    assert!(cells.iter().all(|cell| cell.tone != Tone::Safe) && cells[0].tone == Tone::Harm);
    assert!(table.note.contains("sampled"));
}

#[test]
fn the_table_exports_with_its_bounds_and_keeps_a_title_as_text() {
    let table = table(JOB, Scope::Usual, &[0]);
    let (markdown, svg) = (table.markdown(), table.svg(Theme::Dark));
    assert!(markdown.starts_with("# What breaks each design · \\<b\\>\\|\n"), "{markdown}");
    assert!(
        markdown.contains("| Bad write from 22.0 s | ✓ Holds | Stuck |") && markdown.contains("up to 5 min")
    );
    assert!(svg.contains("&lt;b&gt;") && svg.contains(">from 22.0 s<") && svg.contains("up to 5 min"));
    assert!(table.csv().contains("\n\"Your design\",\"Redisson, watchdog\",crash,client,holds,,\n"));
}
