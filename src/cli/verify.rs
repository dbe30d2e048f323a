//! `leaseline verify`

use rayon::prelude::*;

use super::many::{Cores, progress, search};
use super::table::table;
use super::{Outcome, Source, print, print_json};
use crate::draw::Theme;
use crate::explore::{self, Budget, Comparison, Design, Finding, Harms, Scope, Verifier, finish};
use crate::export::safety::Table;
use crate::export::verified;
use crate::plan::Plan;
use crate::scenario::time::parse_duration;
use crate::scenario::{FaultClass, MS, Micros, Recipe, Scenario};
use crate::text::Lang;
use crate::text::verify::{
    FAULT, NO_FAULT, NOT_FOUND_MEANS, TWO_FAULTS, TWO_FAULTS_SAMPLED, VOTE_NEVER_SPLITS, harm,
};

#[derive(clap::Args)]
pub(super) struct Options {
    file: String,
    /// How many faults can come together
    #[arg(long, value_name = "1|2", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=2))]
    faults: u8,
    /// The largest fault to try [default: ten leases]
    #[arg(long, value_name = "DURATION", value_parser = longest)]
    up_to: Option<Micros>,
    /// Print the table of this design and the usual alternatives against faults
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, default_missing_value = "text", require_equals = true, conflicts_with = "json")]
    compare: Option<Format>,
    /// Compare on every kind of fault, and not only the usual ones
    #[arg(long, requires = "compare", conflicts_with = "faults")]
    every_fault: bool,
    /// Compare with this recipe too
    #[arg(long, value_name = "RECIPE", requires = "compare", value_parser = recipe)]
    with: Vec<Recipe>,
    #[command(flatten)]
    cores: Cores,
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Markdown,
    Csv,
    Svg,
}

fn recipe(typed: &str) -> Result<Recipe, String> {
    typed.parse().map_err(|cause| Lang::En.cause(&cause))
}

fn longest(typed: &str) -> Result<Micros, String> {
    let longest = parse_duration(typed).map_err(|cause| Lang::En.cause(&cause))?;
    if longest < MS { Err("the smallest fault is 1ms".into()) } else { Ok(longest) }
}

pub(super) fn verify(options: &Options, lang: Lang) -> Outcome {
    let (scenario, plan) = Source::read(&options.file, lang)?.load(lang)?;
    if let Some(format) = options.compare {
        return compare(&scenario, &plan, format, options, lang);
    }
    let mut design = Design::new(&scenario, &plan);
    design.longest = options.up_to.unwrap_or(design.longest);
    let verifier = search(async |budget| Verifier::new(design, Harms::all(), budget).await);

    let classes = verifier.classes();
    let mut singles = verifier.with_no_fault();
    let with_one = async |&class: &FaultClass, budget: &Budget| verifier.with_one_fault(class, budget).await;
    singles.extend(options.cores.run(|| side_by_side(&classes, with_one))?);

    let mut twos = Vec::new();
    for (index, &first) in classes.iter().enumerate().filter(|_| options.faults == 2) {
        twos.extend(classes[index..].iter().map(|&second| [first, second]));
    }
    let with_two =
        async |&two: &[FaultClass; 2], budget: &Budget| verifier.with_two_faults(two, &singles, budget).await;
    let doubles = options.cores.run(|| side_by_side(&twos, with_two))?;

    if options.json {
        return print_json(&verified::findings(&[singles, doubles].concat(), verifier.design.longest, lang));
    }
    print(table(&rows(&singles, lang)))?;
    print(lang.holds_means(verifier.design.longest))?;
    if plan.servers.voters() > 1 && !plan.latency.is_range() {
        print(lang.of(VOTE_NEVER_SPLITS))?;
    }
    if singles.iter().any(|finding| finding.outcome == explore::Outcome::NotFound) {
        print(lang.of(NOT_FOUND_MEANS))?;
    }
    if options.faults == 2 {
        print(format_args!("\n{}\n", lang.of(TWO_FAULTS)))?;
        let broken = doubles.iter().filter_map(|finding| finding.outcome.counterexample());
        let row =
            |found: &explore::Counterexample| vec![lang.of(harm(found.harm)).into(), lang.breaks_at(found)];
        print(table(&broken.map(row).collect::<Vec<_>>()))?;
        print(lang.of(TWO_FAULTS_SAMPLED))?;
    }
    Ok(())
}

fn compare(scenario: &Scenario, plan: &Plan, format: Format, options: &Options, lang: Lang) -> Outcome {
    let scope = match (options.faults, options.every_fault) {
        (2, _) => Scope::Two,
        (_, true) => Scope::Every,
        (_, false) => Scope::Usual,
    };
    let mut comparison = Comparison::new(scenario, plan, scope, &options.with);
    comparison.longest = options.up_to.unwrap_or(comparison.longest);
    let cells_of = async |&row: &usize, budget: &Budget| {
        let mut cells = Vec::new();
        comparison.search(row, budget, |column, worst| cells.push((row, column, worst))).await;
        cells
    };
    let rows: Vec<usize> = (0..comparison.contenders.len()).collect();
    let mut compared = Table::new(&comparison, lang);
    for (row, column, worst) in options.cores.run(|| side_by_side(&rows, cells_of))? {
        compared.fill(row, column, &worst, ("", &Scenario::default()));
    }
    match format {
        Format::Text => {
            // A terminal has more lines than columns, so the designs go across.
            let lines = compared.in_words();
            let turned =
                (0..lines[0].len()).map(|index| lines.iter().map(|line| line[index].clone()).collect());
            print(table(&turned.collect::<Vec<_>>()))?;
            print(&compared.note)
        }
        Format::Markdown => print(compared.markdown().trim_end()),
        Format::Csv => print(compared.csv().trim_end()),
        Format::Svg => print(compared.svg(Theme::Light).trim_end()),
    }
}

/// Searches for each item on a thread of its own, and keeps their order.
fn side_by_side<T: Sync, R: Send>(items: &[T], work: impl AsyncFn(&T, &Budget) -> Vec<R> + Sync) -> Vec<R> {
    let bar = progress(items.len() as u64);
    let one = |item| {
        let findings = finish(work(item, &Budget::default()), || {});
        bar.inc(1);
        findings
    };
    items.par_iter().with_max_len(1).flat_map_iter(one).collect()
}

/// A row for each fault, and a column for each harm.
fn rows(findings: &[Finding], lang: Lang) -> Vec<Vec<String>> {
    let harms = findings.iter().take_while(|finding| finding.faults.is_empty()).map(|finding| finding.harm);
    let headings = [FAULT].into_iter().chain(harms.map(harm));
    let mut rows = vec![headings.map(|heading| lang.of(heading).into()).collect()];
    for row in findings.chunk_by(|one, next| one.faults == next.faults) {
        let name = row[0].faults.first().map_or(lang.of(NO_FAULT).into(), |&class| lang.fault_class(class));
        rows.push(
            [name].into_iter().chain(row.iter().map(|finding| lang.outcome(&finding.outcome))).collect(),
        );
    }
    rows
}
