//! Compiles the Code tab's samples, and runs them against the real libraries on real servers.
//! `./dev conformance --samples [WORD...]` runs those with every word in their name.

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
    match check(&std::env::args().skip(1).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn check(words: &[String]) -> Result<()> {
    let mut cases = case::all()?;
    cases.retain(|case| words.iter().all(|word| case.name.contains(word)));
    if cases.is_empty() {
        return Err(format!("no sample has {words:?} in its name").into());
    }
    // It is kept, for reading a sample that failed and its logs.
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("samples");
    compile::all(&cases, &folder)?;
    let played: Vec<&Case> = cases.iter().filter(|case| case.story.is_some()).collect();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(AT_ONCE).build()?;
    let failed = pool.install(|| played.iter().par_bridge().filter(|case| !passes(case, &folder)).count());
    for own in cases.chunk_by(|one, other| one.target.recipe == other.target.recipe) {
        let run = own.iter().filter(|case| case.story.is_some()).count();
        println!("{:<17} {:>4} compiled {run:>4} run", own[0].target.recipe.word(), own.len());
    }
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
