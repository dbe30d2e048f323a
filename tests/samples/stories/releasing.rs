//! The unlock: whose key it frees, when, and from which thread.

use leaseline::scenario::{Owner, Recipe};

use super::{ON_REDIS, Story, USUAL};
use crate::Result;
use crate::trial::{Trial, sleep};

const RELEASES: Story = Story { needs: &["release"], ..ON_REDIS };
const ELSEWHERE: Story =
    Story { steps: &["lock", "work", "unlock-elsewhere"], needs: &["owner"], play: elsewhere, ..USUAL };

pub const STORIES: &[Story] = &[
    Story {
        name: "compare",
        settings: "lock.release = 'compare'; lock.timeout = '2s'",
        play: |trial| unlock_rivals_key(trial, true),
        ..RELEASES
    },
    Story {
        name: "get-del",
        settings: "lock.release = 'get-del'; lock.timeout = '2s'",
        play: |trial| unlock_rivals_key(trial, true),
        ..RELEASES
    },
    Story {
        name: "del",
        settings: "lock.release = 'del'; lock.timeout = '2s'",
        play: |trial| unlock_rivals_key(trial, false),
        ..RELEASES
    },
    Story {
        name: "unlock-after-failure",
        settings: "lock.wait = '0s'; lock.on_fail = 'unlock'; lock.release = 'del'; lock.timeout = '2s'",
        needs: &["release", "on_fail"],
        play: unlock_after_failure,
        ..ON_REDIS
    },
    Story {
        name: "hold-at-least",
        settings: "lock.lease = '40s'; lock.hold_at_least = '6s'; lock.timeout = '2s'",
        needs: &["hold_at_least"],
        play: hold_at_least,
        ..ON_REDIS
    },
    Story { name: "elsewhere", settings: "lock.timeout = '2s'", ..ELSEWHERE },
    Story {
        name: "elsewhere-by-process",
        settings: "lock.owner = 'process'; lock.timeout = '2s'",
        ..ELSEWHERE
    },
    Story {
        name: "elsewhere-by-acquisition",
        settings: "lock.owner = 'acquisition'",
        suits: |target| target.recipe == Recipe::Redisson,
        ..ELSEWHERE
    },
    Story {
        name: "elsewhere-by-thread",
        settings: "lock.owner = 'thread'",
        suits: |target| target.recipe == Recipe::SetNx,
        ..ELSEWHERE
    },
];

fn unlock_rivals_key(trial: &mut Trial, spares_it: bool) -> Result<()> {
    trial.warm_up()?;
    trial.job.expect(&["work"])?;
    trial.lose_lock()?;
    trial.admit_rival()?;
    trial.job.expect(&["idle"])?;
    trial.expect_locked(trial.key, spares_it)
}

fn unlock_after_failure(trial: &mut Trial) -> Result<()> {
    trial.admit_rival()?;
    trial.job.expect(&["idle"])?;
    trial.expect_locked(trial.key, false)
}

fn hold_at_least(trial: &mut Trial) -> Result<()> {
    trial.job.expect(&["work"])?;
    sleep(1000);
    trial.job.expect(&["idle"])?;
    sleep(100);
    trial.expect_ttl(2000..=5000)
}

/// The key stays just where the simulation says that it does.
fn elsewhere(trial: &mut Trial) -> Result<()> {
    let library = &trial.case.plan.libraries[0];
    trial.job.expect(&["work", "idle"])?;
    trial.expect_locked(trial.key, library.is_bound_to_thread() || library.owner == Owner::Thread)
}
