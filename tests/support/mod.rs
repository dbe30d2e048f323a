//! What more than one test binary needs.

use std::path::{Path, PathBuf};

use leaseline::analysis::Run;
use leaseline::plan;
use leaseline::plan::Plan;
use leaseline::scenario::Scenario;
use leaseline::text::Lang;

pub fn load(text: &str) -> (Scenario, Plan) {
    plan::load(text).unwrap_or_else(|error| panic!("{}\n{text}", Lang::En.error(&error)))
}

/// Runs a scenario, and fails unless it has an `[expect]` and meets it.
pub fn meeting_expectations(text: &str) -> Run {
    let (Scenario { expect, .. }, plan) = load(text);
    let run = Run::new(plan);
    assert!(expect.has_claims(), "nothing is expected of\n{text}");
    let mismatches = run.findings.measures.mismatches(&expect);
    let misses: Vec<String> = mismatches.into_iter().map(|mismatch| Lang::En.mismatch(mismatch)).collect();
    assert!(misses.is_empty(), "{}\n{text}", misses.join("\n"));
    run
}

/// The entries of one of the project's folders, in order.
pub fn entries(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let listing = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).read_dir().unwrap();
    let mut paths: Vec<PathBuf> = listing.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}
