//! A sweep as CSV: one line for each cell, with every measure.

use super::json::measure_name;
use crate::analysis::Measures;
use crate::explore::{Axis, Grid};
use crate::scenario::time::decimal;
use crate::scenario::{Amount, MS, Measure, Scenario};

/// It begins with a table's name, so a client's name inside it can never be taken for a formula.
fn axis_header(axis: &Axis, scenario: &Scenario) -> String {
    let unit = if axis.counts { "" } else { "_ms" };
    let name = format!("{}{unit}", scenario.path_of(axis.place));
    if name.contains([',', '"', '\n', '\r']) { format!("\"{}\"", name.replace('"', "\"\"")) } else { name }
}

fn axis_value(axis: &Axis, step: usize) -> String {
    if axis.counts { axis.value(step).to_string() } else { decimal(axis.value(step), MS) }
}

fn amount(amount: Amount) -> String {
    match amount {
        Amount::Time(length) => decimal(length, MS),
        Amount::Flag(flag) => flag.to_string(),
        Amount::Count(count) => count.to_string(),
    }
}

pub fn sweep(scenario: &Scenario, grid: &Grid, cells: &[Option<Measures>]) -> String {
    let mut headers = vec![axis_header(&grid.x, scenario)];
    headers.extend(grid.y.map(|y| axis_header(&y, scenario)));
    headers.push("verdict".into());
    headers.extend(Measure::ALL.iter().copied().map(measure_name));
    let mut csv = headers.join(",") + "\n";

    for (index, cell) in cells.iter().enumerate() {
        let mut fields = vec![axis_value(&grid.x, index % grid.x.steps)];
        fields.extend(grid.y.map(|y| axis_value(&y, index / grid.x.steps)));
        match cell {
            Some(measures) => {
                fields.push(measures.verdict().word().into());
                fields.extend(Measure::ALL.iter().map(|&measure| amount(measures.get(measure))));
            }
            None => fields.push("impossible".into()),
        }
        fields.resize(headers.len(), String::new());
        csv += &(fields.join(",") + "\n");
    }
    csv
}
