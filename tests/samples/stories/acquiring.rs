//! The lock call: its waits, its tries, its servers, and what follows a failure.

use leaseline::redis::Answer;
use leaseline::scenario::Recipe;

use super::{ON_REDIS, Story, USUAL};
use crate::Result;
use crate::targets::Target;
use crate::trial::{Trial, within};

const SYNCS: Story =
    Story { suits: |target| matches!(target.recipe, Recipe::SetNx | Recipe::Redisson), ..USUAL };
const VOTES: Story = Story { needs: &["quorum"], suits: Target::has_quorum, ..USUAL };

pub const STORIES: &[Story] = &[
    Story {
        name: "wait",
        settings: "lock.wait = '1500ms'; lock.retry = '250ms'; lock.timeout = '2s'",
        play: wait,
        is_for_every_version: true,
        ..USUAL
    },
    Story {
        name: "tries",
        settings: "lock.wait = 'forever'; lock.tries = 3; lock.retry = '400ms..500ms'; lock.timeout = '2s'",
        needs: &["tries"],
        play: tries,
        ..USUAL
    },
    Story {
        name: "notify",
        settings: "lock.wait = 'forever'; lock.retry = 'notify'; lock.timeout = '2s'",
        needs: &["retry"],
        play: notify,
        ..ON_REDIS
    },
    Story {
        name: "timeout",
        settings: "lock.lease = '100s'; lock.wait = '0s'; lock.timeout = '300ms'; lock.resends = 0",
        play: |trial| silence(trial, 300),
        suits: |target| target.is_on_redis() && !target.is_redisson(),
        ..USUAL
    },
    // Redisson's timeout also covers its first connections, for which a cold JVM needs longer.
    Story {
        name: "timeout",
        settings: "lock.wait = '0s'; lock.timeout = '1800ms'; lock.resends = 0",
        play: |trial| silence(trial, 1800),
        suits: |target| target.recipe == Recipe::Redisson,
        ..USUAL
    },
    Story {
        name: "resends",
        settings: "lock.wait = '0s'; lock.timeout = '300ms'; lock.resends = 2",
        play: |trial| silence(trial, 900),
        suits: |target| matches!(target.recipe, Recipe::SetNx | Recipe::RedisPy),
        is_for_every_version: true,
        ..USUAL
    },
    Story {
        name: "ignored-failure",
        settings: "lock.wait = '0s'; lock.on_fail = 'continue'; lock.timeout = '2s'; resource.guard = 'fencing'",
        steps: &["lock", "write", "unlock"],
        play: ignored_failure,
        ..USUAL
    },
    Story {
        name: "constant-owner",
        settings: "lock.owner = 'constant'; lock.timeout = '2s'",
        needs: &["owner"],
        play: constant_owner,
        ..ON_REDIS
    },
    Story {
        name: "sentinel",
        settings: "redis.topology = 'sentinel'; redis.replicas = 1; lock.lease = '17s'; lock.sync = true; \
                   lock.timeout = '2s'",
        play: topology,
        ..ON_REDIS
    },
    Story {
        name: "replica-awaited",
        settings: "redis.topology = 'sentinel'; redis.replicas = 1; lock.sync = true; lock.wait = '0s'",
        play: |trial| freeze_replica(trial, "idle"),
        ..SYNCS
    },
    Story {
        name: "replica-ignored",
        settings: "redis.topology = 'sentinel'; redis.replicas = 1; lock.sync = false; lock.wait = '0s'",
        play: |trial| freeze_replica(trial, "work"),
        ..SYNCS
    },
    Story {
        name: "majority",
        settings: "lock.quorum = 'majority'; lock.wait = '1500ms'; lock.timeout = '2s'",
        play: |trial| lose_one_vote(trial, "work"),
        ..VOTES
    },
    Story {
        name: "all",
        settings: "lock.quorum = 'all'; lock.wait = '1500ms'; lock.timeout = '2s'",
        play: |trial| lose_one_vote(trial, "idle"),
        ..VOTES
    },
    Story {
        name: "cluster",
        settings: "redis.topology = 'cluster'; lock.lease = '17s'; lock.sync = false; lock.timeout = '2s'; \
                   resource.guard = 'fencing'",
        steps: &["lock", "work", "unlock", "write"],
        play: topology,
        ..ON_REDIS
    },
    Story {
        name: "too-short-to-renew",
        settings: "lock.lease = '500ms'; lock.watchdog = true",
        play: |trial| trial.job.expect(&["idle"]),
        suits: |target| matches!(target.recipe, Recipe::NodeRedlock | Recipe::ShedLock),
        ..USUAL
    },
];

/// How many tries the first node has refused, by a command that each runs once.
fn refused(trial: &mut Trial) -> Result<i64> {
    trial.redis.calls_of(match trial.case.target.recipe {
        _ if trial.case.target.is_redisson() => "pttl",
        Recipe::SetnxExpire => "setnx",
        Recipe::Spring => "get",
        Recipe::NodeRedlock => "exists",
        _ => "set",
    })
}

fn wait(trial: &mut Trial) -> Result<()> {
    trial.warm_up()?;
    trial.admit_rival()?;
    within("the wait", trial.time(&["idle"])?, 1200..=2600)?;
    if trial.case.target.is_on_redis() {
        within("the count of tries", refused(trial)?, 3..=8)?;
    }
    trial.expect_locked(trial.key, true)
}

fn tries(trial: &mut Trial) -> Result<()> {
    trial.warm_up()?;
    trial.admit_rival()?;
    within("the wait", trial.time(&["idle"])?, 790..=2000)?;
    within("the count of tries", refused(trial)?, 3..=3)
}

/// A waiter does not poll, and gets in long before the lease is over.
fn notify(trial: &mut Trial) -> Result<()> {
    let mut holder = trial.start_twin()?;
    trial.warm_up()?;
    holder.expect(&["work"])?;
    trial.job.expect_to_wait()?;
    within("the count of tries", refused(trial)?, 1..=6)?;
    holder.expect(&["idle"])?;
    within("the wait after the unlock", trial.time(&["work"])?, 0..=3000)
}

/// The server takes no write, and the lock call ends before any library's default timeout.
fn silence(trial: &mut Trial, least: u128) -> Result<()> {
    trial.warm_up()?;
    trial.redis.ask(&["CLIENT", "PAUSE", "20000", "WRITE"])?;
    // redis-py 6 and 7 rest for up to 2 and 4 s before their resends.
    let rests =
        least > 300 && trial.case.target.version.is_some_and(|version| version.starts_with(['6', '7']));
    within("the lock call", trial.time(&["idle"])?, least - 20..=if rests { 8000 } else { 2500 })
}

fn ignored_failure(trial: &mut Trial) -> Result<()> {
    trial.admit_rival()?;
    let write = "UPDATE record SET value = value + 1, token = ? WHERE id = ? AND token <= ? | 0 | 42 | 0";
    trial.job.expect(&[write, "idle"])?;
    trial.expect_locked(trial.key, true)
}

fn constant_owner(trial: &mut Trial) -> Result<()> {
    trial.job.expect(&["work"])?;
    let values = trial.ask("GET", trial.key, &[])?;
    if values.iter().all(|value| *value == Answer::Bulk("1".into())) {
        Ok(())
    } else {
        Err(format!("{values:?}").into())
    }
}

fn freeze_replica(trial: &mut Trial, next_call: &str) -> Result<()> {
    trial.warm_up()?;
    trial.redis.freeze_replica()?;
    trial.job.expect(&[next_call])
}

/// A rival has the key on one node of three.
fn lose_one_vote(trial: &mut Trial, next_call: &str) -> Result<()> {
    trial.warm_up()?;
    trial.admit_rival()?;
    trial.redis.empty_all_but_last()?;
    trial.job.expect(&[next_call])
}

fn topology(trial: &mut Trial) -> Result<()> {
    trial.job.expect(&["work"])?;
    trial.expect_ttl(14_000..=17_000)?;
    let syncs = trial.case.plan.libraries[0].sync && !trial.case.cannot("sync");
    // Redisson sends one even so, and `replica-ignored` shows that its answer does not count.
    let unasked = i64::from(trial.case.target.is_redisson());
    within("the count of WAIT", trial.redis.calls_of("wait")?, if syncs { 1..=2 } else { 0..=unasked })?;
    trial.job.next()?;
    trial.expect_locked(trial.key, false)
}
