//! A sweep as CSV: one line for each cell, with every measure.

use crate::analysis::Measures;
use crate::explore::{Axis, Grid};
use crate::scenario::time::decimal;
use crate::scenario::{Amount, MS, Measure, Scenario};

/// Headers begin with a table's name, so a client's name inside one can never be taken for a formula.
pub fn sweep(scenario: &Scenario, grid: &Grid, cells: &[Option<Measures>]) -> String {
    let axes: Vec<Axis> = [grid.x].into_iter().chain(grid.y).collect();
    let header = |axis: &Axis| {
        let name = format!("{}{}", scenario.path_of(axis.place), if axis.counts { "" } else { "_ms" });
        if name.contains([',', '"', '\n', '\r']) {
            format!("\"{}\"", name.replace('"', "\"\""))
        } else {
            name
        }
    };
    let names = Measure::ALL.iter().map(|&measure| super::json::measure_name(measure));
    let mut csv =
        axes.iter().map(header).chain(["verdict".into()]).chain(names).collect::<Vec<_>>().join(",");
    for (index, cell) in cells.iter().enumerate() {
        let steps = [index % grid.x.steps, index / grid.x.steps];
        let values = axes
            .iter()
            .zip(steps)
            .map(|(axis, step)| decimal(axis.value(step), if axis.counts { 1 } else { MS }));
        let amounts =
            Measure::ALL.iter().map(|&measure| match cell.as_ref().map(|measures| measures.get(measure)) {
                Some(Amount::Time(length)) => decimal(length, MS),
                Some(Amount::Flag(flag)) => flag.to_string(),
                Some(Amount::Count(count)) => count.to_string(),
                None => String::new(),
            });
        let verdict = cell.as_ref().map_or("impossible", |measures| measures.verdict().word());
        csv.push('\n');
        csv.push_str(&values.chain([verdict.into()]).chain(amounts).collect::<Vec<_>>().join(","));
    }
    csv + "\n"
}
