//! What takes many runs: causes, fixes, hunts, odds and maps. And the exports that carry them.

mod causes;
mod comparison;
mod exports;
mod fixes;
mod mixed;
mod objections;
mod odds;
mod review;
mod samples;
mod searches;
mod sentences;
mod stores;

use leaseline::analysis::Run;
use leaseline::explore::{Budget, finish};
use leaseline::presets::PRESETS;
use leaseline::scenario::Scenario;

/// A long job under Redisson's watchdog, and a rival that waits for it.
const RIVALS: &str = "client = [{ name = 'A', work = '80s' }, { name = 'B', start = '2s', work = '6s' }]\n";

/// Once-only work under a sound lock, by two jobs that never read.
const RUNS_TWICE: &str = "
    resource.kind = 'once'
    lock.recipe = 'shedlock'
    client = [
        { name = 'A', steps = ['lock', 'work 300ms', 'write', 'unlock'] },
        { name = 'B', start = '2s', steps = ['lock', 'work 300ms', 'write', 'unlock'] },
    ]";

fn open(text: &str) -> (Scenario, Run) {
    let (scenario, plan) = leaseline::plan::load(text).unwrap();
    (scenario, Run::new(plan))
}

fn preset(id: &str) -> (Scenario, Run) {
    open(PRESETS.iter().find(|preset| preset.id == id).expect(id).text)
}

fn work<T>(search: impl AsyncFnOnce(&Budget) -> T) -> T {
    finish(search(&Budget::default()), || {})
}
