//! Compiles the Code tab's samples, and runs them against the real libraries on real servers.
//! `./dev conformance --samples [WORD...]` runs those with every word in their name, and `--lint` only lints.

// The harness of the scenarios uses more of these than the samples do.
#[allow(dead_code)]
#[path = "../conformance/dice.rs"]
mod dice;
#[allow(dead_code)]
#[path = "../conformance/resp.rs"]
mod resp;
#[allow(dead_code)]
#[path = "../conformance/system.rs"]
mod system;

mod case;
mod compile;
mod ensemble;
mod generate;
mod program;
mod servers;
mod stories;
mod targets;
mod trial;

use std::path::Path;
use std::process::ExitCode;

use rayon::prelude::*;

use case::Case;
use trial::Trial;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Trials mostly wait, but their JVMs start slowly if there are many.
const AT_ONCE: usize = 2;

fn main() -> ExitCode {
    let (options, words): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|word| word == "--lint");
    match check(!options.is_empty(), &words) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn check(only_lints: bool, words: &[String]) -> Result<()> {
    let mut cases = case::all()?;
    cases.retain(|case| words.iter().all(|word| case.name.contains(word)));
    cases.retain(|case| case.target.is_linted() || !only_lints);
    if cases.is_empty() {
        return Err(format!("no sample has {words:?} in its name").into());
    }
    // It is kept, for reading a sample that failed and its logs.
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("samples");
    compile::all(&cases, &folder)?;
    if only_lints {
        return compile::lint(&folder);
    }
    let played: Vec<&Case> = cases.iter().filter(|case| case.story.is_some()).collect();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(AT_ONCE).build()?;
    let failed = pool.install(|| played.iter().par_bridge().filter(|case| !passes(case, &folder)).count());
    println!("{} samples compiled, {} run, {failed} failed", cases.len(), played.len());
    if failed == 0 { Ok(()) } else { Err(format!("their files and logs are in {}", folder.display()).into()) }
}

fn passes(case: &Case, folder: &Path) -> bool {
    let result = Trial::play(case, folder);
    match &result {
        Ok(()) => println!("ok      {}", case.name),
        Err(error) => println!("FAILED  {} ({}): {error}", case.name, case.module),
    }
    result.is_ok()
}
