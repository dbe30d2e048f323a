//! `leaseline verify`

use rayon::prelude::*;

use super::many::{Cores, progress, search};
use super::table::table;
use super::{Outcome, Source, print, print_json};
use crate::explore::{self, Budget, Design, Finding, Harms, Verifier, finish};
use crate::export::verified;
use crate::scenario::time::parse_duration;
use crate::scenario::{FaultClass, HarmKind, MS, Micros};
use crate::text::Lang;
use crate::text::verify::{FAULT, NO_FAULT, NOT_FOUND_MEANS, TWO_FAULTS, TWO_FAULTS_SAMPLED, harm};

#[derive(clap::Args)]
pub(super) struct Options {
    file: String,
    /// How many faults can come together
    #[arg(long, value_name = "1|2", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=2))]
    faults: u8,
    /// The largest fault to try [default: ten leases]
    #[arg(long, value_name = "DURATION", value_parser = longest)]
    up_to: Option<Micros>,
    #[command(flatten)]
    cores: Cores,
    #[arg(long)]
    json: bool,
}

fn longest(typed: &str) -> Result<Micros, String> {
    let longest = parse_duration(typed).map_err(|cause| Lang::En.cause(&cause))?;
    if longest < MS { Err("the smallest fault is 1ms".into()) } else { Ok(longest) }
}

pub(super) fn verify(options: &Options, lang: Lang) -> Outcome {
    let (scenario, plan) = Source::read(&options.file, lang)?.load(lang)?;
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

/// Searches for each item on a thread of its own, and keeps their order.
fn side_by_side<T: Sync>(
    items: &[T],
    work: impl AsyncFn(&T, &Budget) -> Vec<Finding> + Sync,
) -> Vec<Finding> {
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
    let headings = [FAULT].into_iter().chain(HarmKind::ALL.iter().copied().map(harm));
    let mut rows = vec![headings.map(|heading| lang.of(heading).into()).collect()];
    for row in findings.chunk_by(|one, next| one.faults == next.faults) {
        let name = row[0].faults.first().map_or(lang.of(NO_FAULT).into(), |&class| lang.fault_class(class));
        rows.push(
            [name].into_iter().chain(row.iter().map(|finding| lang.outcome(&finding.outcome))).collect(),
        );
    }
    rows
}
