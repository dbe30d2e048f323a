//! Runs many simulations on all cores, with a progress bar on a terminal. Ctrl-C cancels.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::sync::Mutex;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;

use super::{Failure, Outcome};
use crate::explore::{Budget, finish};

#[derive(clap::Args)]
pub(super) struct Cores {
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Cores {
    pub fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> Result<T, Failure> {
        let threads = self
            .threads
            .map_or_else(|| std::thread::available_parallelism().map_or(1, NonZero::get), usize::from);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.map(|pool| pool.install(work)).map_err(|error| Failure::BadInput(error.to_string()))
    }

    /// Searches for each item, side by side. Shows each result as soon as it and all before it are known.
    pub fn stream<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl AsyncFn(&T, &Budget) -> R + Sync,
        show: impl Fn(&R) -> Outcome + Sync,
    ) -> Result<Vec<R>, Failure> {
        let bar = progress(items.len() as u64);
        let results = Mutex::new(InOrder { shown: Vec::new(), early: BTreeMap::new() });
        let search_one = |(index, item)| {
            let result = finish(work(item, &Budget::default()), || {});
            bar.inc(1);
            let InOrder { shown, early } = &mut *results.lock().expect("no search panics");
            early.insert(index, result);
            while let Some(next) = early.remove(&shown.len()) {
                bar.suspend(|| show(&next))?;
                shown.push(next);
            }
            Ok(())
        };
        // A bridge hands the items out in order, so the first rows are the first to be done.
        self.run(|| items.iter().enumerate().par_bridge().try_for_each(search_one))??;
        Ok(results.into_inner().expect("no search panics").shown)
    }
}

struct InOrder<R> {
    shown: Vec<R>,
    /// By their index, those that wait for an earlier one.
    early: BTreeMap<usize, R>,
}

/// It draws nothing unless standard error is a terminal.
pub(super) fn progress(total: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {percent}% {eta}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(total).with_style(style).with_finish(ProgressFinish::AndClear)
}

/// Runs one search to its end.
pub(super) fn search<T>(work: impl AsyncFnOnce(&Budget) -> T) -> T {
    let budget = Budget::default();
    let bar = progress(1);
    finish(work(&budget), || {
        let (done, total) = budget.progress.get();
        bar.set_length(total.max(1) as u64);
        bar.set_position(done as u64);
    })
}
