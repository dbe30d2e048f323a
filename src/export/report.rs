//! An incident report in Markdown: the timeline, the causes, the measures and the fixes compared.

use std::fmt::Write;

use crate::analysis::Run;
use crate::explore::{Budget, Harm, blame, cards};
use crate::scenario::{MS, Measure, Scenario};
use crate::text::teaching::{
    REPORT_CAUSES, REPORT_COST, REPORT_DATA, REPORT_FIX, REPORT_FIXES, REPORT_RESULT, REPORT_SCENARIO,
    REPORT_TIMELINE, REPORT_VALUE,
};
use crate::text::{Lang, answers, page, terms};

const MOST_HARMS: usize = 3;

/// Keeps text from being read as Markdown or HTML.
pub fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for char in crate::text::without_overrides(text).chars() {
        if "\\`*_[]<>|#!~&$@{}".contains(char) {
            escaped.push('\\');
        }
        escaped.push(if char.is_control() { ' ' } else { char });
    }
    escaped
}

/// A fence that is longer than any run of backticks in the text.
fn fenced(language: &str, text: &str) -> String {
    let longest_run = text.split(|char| char != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat((longest_run + 1).max(3));
    format!("{fence}{language}\n{}\n{fence}\n", text.trim_end())
}

pub(super) fn row(cells: &[&str], out: &mut String) {
    cells.iter().for_each(|cell| _ = write!(out, "| {} ", escape(cell)));
    out.push_str("|\n");
}

pub(super) fn header(cells: &[&str], out: &mut String) {
    row(cells, out);
    row(&vec!["---"; cells.len()], out);
}

/// `text` is the scenario's file, which goes at the end so that the report can be run again.
pub async fn markdown(text: &str, scenario: &Scenario, run: &Run, lang: Lang, budget: &Budget) -> String {
    let summary = lang.summary(run);
    let section = |phrase| format!("\n## {}\n\n", lang.of(phrase));
    let title = scenario.title.as_ref().map_or(lang.of(page::UNTITLED), |title| lang.text(title));
    let mut out =
        format!("# {}\n\n**{}**\n\n{}\n", escape(title), escape(&summary.headline), escape(&summary.detail));
    out += &(section(REPORT_TIMELINE) + &fenced("mermaid", &super::mermaid::diagram(run, lang)));

    for (index, harm) in Harm::all(run, run.findings.keys[0], MOST_HARMS).iter().enumerate() {
        out += &if index == 0 { section(REPORT_CAUSES) } else { "\n".into() };
        let blame = blame(run, harm, budget).await;
        _ = writeln!(out, "### {}\n", escape(&lang.harm(harm, run)));
        for (at, happening) in harm.chain(run, Some(&blame)) {
            _ = writeln!(
                out,
                "- `{}` {}",
                lang.instant(at, run.plan.clock, 100 * MS),
                escape(&lang.happening(happening, &run.plan))
            );
        }
        _ = writeln!(out, "\n{}", escape(&lang.blame(&blame, run)));
    }

    out += &section(page::MEASURES);
    header(&[lang.of(page::MEASURES), lang.of(REPORT_VALUE)], &mut out);
    for &measure in Measure::ALL {
        row(&[lang.of(terms::measure(measure)), &lang.amount(run.findings.measures.get(measure))], &mut out);
    }

    out += &section(REPORT_FIXES);
    header(
        &[REPORT_FIX, answers::OVERLAP, REPORT_DATA, REPORT_RESULT, REPORT_COST]
            .map(|phrase| lang.of(phrase)),
        &mut out,
    );
    let cards = cards(scenario, run, budget).await;
    for card in &cards {
        let (name, cost) = lang.card(card);
        let [overlap, data] = lang.harms(&card.measures);
        row(&[&name, &overlap, &data, &lang.rating(card), &cost], &mut out);
    }
    if let Some(card) = cards.iter().filter(|card| card.holds()).min_by_key(|card| card.longest) {
        _ = writeln!(out, "\n{}", escape(&lang.card_bounds(card)));
    }
    out + &section(REPORT_SCENARIO) + &fenced("toml", text)
}
