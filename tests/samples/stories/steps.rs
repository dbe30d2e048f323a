//! The job's own calls: their order, their arguments, and what is locked at each.

use leaseline::scenario::Recipe;

use super::{Story, USUAL};
use crate::Result;
use crate::program::FIRST_SEQUENCED;
use crate::trial::{Trial, within};

const FENCED_WRITE: &str =
    "UPDATE record SET value = value + 1, token = ? WHERE id = ? AND token <= ? | TOKEN | 42 | TOKEN";

pub const STORIES: &[Story] = &[
    Story {
        name: "whole-job",
        settings: "lock.lease = '17s'; lock.watchdog = false; lock.timeout = '2s'; resource = { kind = 'once', \
                   idempotent_calls = true, guard = 'fencing', isolation = 'repeatable-read' }",
        steps: &[
            "begin",
            "lock",
            "read-for-update",
            "work",
            "call pay",
            "write",
            "commit",
            "unlock",
            "call mail",
        ],
        play: whole_job,
        suits: |_| true,
        is_for_every_version: true,
        ..USUAL
    },
    Story {
        name: "stale-token",
        settings: "lock.lease = '6s'; lock.timeout = '2s'; resource.guard = 'fencing-reads'",
        steps: &["lock", "work", "read", "unlock"],
        play: stale_token,
        ..USUAL
    },
    Story {
        name: "waiters-token",
        settings: "lock.wait = 'forever'; resource.guard = 'fencing'",
        steps: &["lock", "write", "unlock"],
        needs: &["token"],
        play: waiters_token,
        is_for_every_version: true,
        ..USUAL
    },
    Story {
        name: "sequencer",
        settings: "lock.token = 'sequencer'; lock.timeout = '2s'; resource.guard = 'fencing'",
        steps: &["lock", "write", "unlock"],
        play: sequencer,
        ..USUAL
    },
    Story {
        name: "crossed-blocks",
        settings: "lock.timeout = '2s'; resource = { guard = 'version-cas', value = 9 }",
        steps: &["lock", "begin", "lock other", "read", "unlock", "write", "unlock other", "commit"],
        play: crossed_blocks,
        ..USUAL
    },
    Story {
        name: "second-write",
        settings: "lock.timeout = '2s'; resource.guard = 'version-cas'",
        steps: &["lock", "read", "write", "write", "unlock"],
        play: second_write,
        suits: |target| {
            matches!(target.recipe, Recipe::None | Recipe::SetNx | Recipe::Redsync | Recipe::NodeRedlock)
        },
        ..USUAL
    },
    Story {
        name: "reentry",
        steps: &["lock", "lock", "work", "unlock", "work", "unlock"],
        play: reentry,
        suits: |target| {
            matches!(target.recipe, Recipe::Redisson | Recipe::Spring | Recipe::ShedLock | Recipe::ZooKeeper)
        },
        ..USUAL
    },
];

fn whole_job(trial: &mut Trial) -> Result<()> {
    let (begin, read) = ("begin | REPEATABLE READ", "SELECT done FROM record WHERE id = ? FOR UPDATE | 42");
    trial.job.expect(&[begin])?;
    trial.expect_locked(trial.key, false)?;
    trial.job.expect(&[read, "work"])?;
    trial.expect_ttl(14_000..=17_000)?;
    trial.job.expect(&["call | pay | 42"])?;
    let write = "UPDATE record SET done = TRUE, token = ? WHERE id = ? AND token <= ? | TOKEN | 42 | TOKEN";
    let has_lock = trial.case.target.recipe != Recipe::None;
    within("the token", trial.job.expect_token(write)?, if has_lock { 1..=i64::MAX } else { 0..=0 })?;
    trial.job.expect(&["commit"])?;
    trial.expect_locked(trial.key, true)?;
    trial.job.expect(&["call | mail | 42"])?;
    trial.expect_locked(trial.key, false)?;
    // The next job finds the work done.
    trial.job.expect(&["idle", begin, read])?;
    trial.job.answer("done")?;
    trial.job.expect(&["work", "commit", "idle"])
}

/// A holder that has lost its lock must not have its successor's token.
fn stale_token(trial: &mut Trial) -> Result<()> {
    let fence = "UPDATE record SET token = GREATEST(token, ?) WHERE id = ? | TOKEN | 42";
    // Redisson tries a script with `GET` in it as it connects.
    trial.reset_counts()?;
    trial.job.expect(&["work"])?;
    if trial.case.target.recipe == Recipe::Redisson {
        within("the count of getToken()", trial.redis.calls_of("get")?, 0..=0)?;
    }
    trial.lose_lock()?;
    let mut successor = trial.start_twin()?;
    successor.expect(&["work"])?;
    let later = successor.expect_token(fence)?;
    let is_sequenced = later >= FIRST_SEQUENCED;
    if is_sequenced != trial.case.cannot("token") {
        return Err(format!("{later} is not from where the sample says").into());
    }
    within("the stale token", trial.job.expect_token(fence)?, 1..=later - 1)?;
    trial.job.expect(&["SELECT value FROM record WHERE id = ? | 42", "idle"])
}

/// A call that had to wait returns the token of its own grant.
fn waiters_token(trial: &mut Trial) -> Result<()> {
    let mut holder = trial.start_twin()?;
    let earlier = holder.expect_token(FENCED_WRITE)?;
    trial.job.expect_to_wait()?;
    holder.expect(&["idle"])?;
    within("the waiter's token", trial.job.expect_token(FENCED_WRITE)?, earlier + 1..=FIRST_SEQUENCED - 1)
}

fn sequencer(trial: &mut Trial) -> Result<()> {
    within("the token", trial.job.expect_token(FENCED_WRITE)?, FIRST_SEQUENCED..=i64::MAX)?;
    trial.expect_locked(trial.key, true)
}

fn crossed_blocks(trial: &mut Trial) -> Result<()> {
    let expect_keys = |trial: &mut Trial, own, other| {
        trial.expect_locked(trial.key, own)?;
        trial.expect_locked("other", other)
    };
    let (begin, read) = ("begin | READ COMMITTED", "SELECT value, version FROM record WHERE id = ? | 42");
    let write =
        "UPDATE record SET value = ?, version = version + 1 WHERE id = ? AND version = ? | 4 | 42 | 3";
    for (call, own, other) in
        [(begin, true, false), (read, true, true), (write, false, true), ("commit", false, false)]
    {
        trial.job.expect(&[call])?;
        expect_keys(trial, own, other)?;
    }
    // The next job's read fails, which leaves both unlocks to the `finally` blocks.
    trial.job.expect(&["idle", begin, read])?;
    trial.job.answer("fail")?;
    trial.job.expect(&["rollback", "threw"])?;
    expect_keys(trial, false, false)
}

/// After a refusal, the next version is a rival's, and the job must not write over it.
fn second_write(trial: &mut Trial) -> Result<()> {
    let read = "SELECT value, version FROM record WHERE id = ? | 42";
    let write = "UPDATE record SET value = ?, version = version + 1 WHERE id = ? AND version = ?";
    let (first, second) = (format!("{write} | 6 | 42 | 3"), format!("{write} | 7 | 42 | 4"));
    trial.job.expect(&[read, &first, &second, "idle", read, &first])?;
    trial.job.answer("refused")?;
    trial.job.expect(&["idle"])
}

fn reentry(trial: &mut Trial) -> Result<()> {
    trial.job.expect(&["work", "work"])?;
    trial.expect_locked(trial.key, true)?;
    trial.job.expect(&["idle"])?;
    trial.expect_locked(trial.key, false)
}
