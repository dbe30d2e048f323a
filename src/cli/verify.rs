//! `leaseline verify`

use std::ops::Range;

use super::many::{Cores, search};
use super::table::{line, table, width};
use super::{Outcome, Source, print, print_json};
use crate::draw::Theme;
use crate::explore::{self, Budget, Comparison, Counterexample, Design, Finding, Harms, Scope, Verifier};
use crate::export::safety::Table;
use crate::export::verified;
use crate::plan::Plan;
use crate::scenario::time::parse_duration;
use crate::scenario::{FaultClass, HarmKind, MS, Micros, Recipe, Scenario};
use crate::text::Lang;
use crate::text::verify::{
    FAULT, NO_FAULT, NOT_FOUND, NOT_FOUND_MEANS, TWO_FAULTS, TWO_FAULTS_SAMPLED, VOTE_NEVER_SPLITS, harm,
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

    let calm = verifier.with_no_fault();
    let classes = verifier.classes();
    let layout = Layout::new(&calm, &classes, lang);
    let tell = |line: String| if options.json { Ok(()) } else { print(line) };
    tell(layout.heading())?;
    tell(layout.row(&calm))?;
    let with_one = async |&class: &FaultClass, budget: &Budget| verifier.with_one_fault(class, budget).await;
    let with_faults = options.cores.stream(&classes, with_one, |row| tell(layout.row(row)))?;
    let singles = [calm.clone(), with_faults.concat()].concat();
    tell(format!("\n{}", lang.holds_means(verifier.design.longest)))?;
    if plan.servers.voters() > 1 && !plan.latency.is_range() {
        tell(lang.of(VOTE_NEVER_SPLITS).into())?;
    }
    if singles.iter().any(|finding| finding.outcome == explore::Outcome::NotFound) {
        tell(lang.of(NOT_FOUND_MEANS).into())?;
    }

    let mut doubles = Vec::new();
    if options.faults == 2 {
        tell(format!("\n{}\n", lang.of(TWO_FAULTS)))?;
        let with_later = |(index, &first)| classes[index..].iter().map(move |&second| [first, second]);
        let twos: Vec<[FaultClass; 2]> = classes.iter().enumerate().flat_map(with_later).collect();
        let with_two = async |&two: &[FaultClass; 2], budget: &Budget| {
            verifier.with_two_faults(two, &singles, budget).await
        };
        let tell_broken = |findings: &Vec<Finding>| {
            let mut broken = findings.iter().filter_map(|finding| finding.outcome.counterexample());
            broken.try_for_each(|found| tell(layout.row_of_two(found)))
        };
        doubles = options.cores.stream(&twos, with_two, tell_broken)?.concat();
        tell(format!("\n{}", lang.of(TWO_FAULTS_SAMPLED)))?;
    }
    if options.json {
        print_json(&verified::findings(&[singles, doubles].concat(), verifier.design.longest, lang))?;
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
    let cells_of = async |(row, columns): &(usize, Range<usize>), budget: &Budget| {
        let mut cells = Vec::new();
        comparison
            .search(*row, columns.clone(), budget, |column, worst| cells.push((*row, column, worst)))
            .await;
        cells
    };
    let parts_of = |row| comparison.column_groups().into_iter().map(move |columns| (row, columns));
    let parts: Vec<_> = (0..comparison.contenders.len()).flat_map(parts_of).collect();
    let mut compared = Table::new(&comparison, lang);
    for (row, column, worst) in options.cores.stream(&parts, cells_of, |_| Ok(()))?.concat() {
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

/// A row for each fault and a column for each harm, whose widths are fixed before any row is known.
struct Layout {
    harms: Vec<HarmKind>,
    widths: Vec<usize>,
    lang: Lang,
}

impl Layout {
    fn new(calm: &[Finding], classes: &[FaultClass], lang: Lang) -> Layout {
        let harms: Vec<HarmKind> = calm.iter().map(|finding| finding.harm).collect();
        let names = classes.iter().map(|&class| width(&lang.fault_class(class)));
        let first = names.fold(width(lang.of(NO_FAULT)), usize::max);
        // No outcome has more words than this one.
        let cells = harms.iter().map(|&it| width(lang.of(harm(it))).max(width(lang.of(NOT_FOUND))));
        Layout { widths: [first].into_iter().chain(cells).collect(), harms, lang }
    }

    fn heading(&self) -> String {
        let headings = [FAULT].into_iter().chain(self.harms.iter().copied().map(harm));
        line(headings.map(|heading| self.lang.of(heading)), &self.widths)
    }

    fn row(&self, findings: &[Finding]) -> String {
        let lang = self.lang;
        let class = findings.first().and_then(|finding| finding.faults.first());
        let name = class.map_or(lang.of(NO_FAULT).into(), |&class| lang.fault_class(class));
        line(
            [name].into_iter().chain(findings.iter().map(|finding| lang.outcome(&finding.outcome))),
            &self.widths,
        )
    }

    fn row_of_two(&self, found: &Counterexample) -> String {
        line([self.lang.of(harm(found.harm)), &self.lang.breaks_at(found)], &self.widths)
    }
}
