//! Redisson's read-write lock, fair lock and semaphore, by who gets in.

use leaseline::scenario::Recipe;

use super::{Story, USUAL};
use crate::Result;
use crate::trial::{Trial, within};

const FAMILY: Story =
    Story { suits: |target| target.is_redisson() && !target.is_plain(), looks_inside: false, ..USUAL };

pub const STORIES: &[Story] = &[
    Story { name: "turns", play: turns, is_for_every_version: true, ..FAMILY },
    Story { name: "gives-up", settings: "lock.wait = '1500ms'", play: gives_up, ..FAMILY },
    Story {
        name: "readers",
        settings: "lock.mode = 'read'",
        play: together,
        suits: |target| target.recipe == Recipe::RedissonRw,
        ..FAMILY
    },
    Story {
        name: "two-permits",
        settings: "lock.permits = 2",
        play: two_permits,
        suits: |target| target.recipe == Recipe::RedissonSemaphore,
        ..FAMILY
    },
];

fn turns(trial: &mut Trial) -> Result<()> {
    let mut holder = trial.start_twin()?;
    holder.expect(&["work"])?;
    trial.job.expect_to_wait()?;
    holder.expect(&["idle"])?;
    trial.job.expect(&["work", "idle"])
}

fn gives_up(trial: &mut Trial) -> Result<()> {
    trial.job.expect(&["work", "idle"])?;
    let mut holder = trial.start_twin()?;
    holder.expect(&["work"])?;
    within("the wait", trial.time(&["idle"])?, 1400..=3000)
}

fn together(trial: &mut Trial) -> Result<()> {
    let mut holder = trial.start_twin()?;
    holder.expect(&["work"])?;
    trial.job.expect(&["work", "idle"])
}

fn two_permits(trial: &mut Trial) -> Result<()> {
    let mut first = trial.start_twin()?;
    first.expect(&["work"])?;
    turns(trial)
}
