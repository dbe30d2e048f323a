//! While the job holds: renewals, checks, and a lock that is lost.

use std::ops::RangeInclusive;

use leaseline::redis::Answer;
use leaseline::scenario::Recipe;

use super::{ON_REDIS, Story, USUAL};
use crate::Result;
use crate::trial::{Trial, sleep, within};

const RENEWS: Story = Story { needs: &["renew", "renew_every"], ..ON_REDIS };
const FAILS_TO_RENEW: Story = Story { needs: &["on_renew_error", "renew_every"], ..ON_REDIS };

pub const STORIES: &[Story] = &[
    Story {
        name: "watchdog",
        settings: "lock.lease = '2s'; lock.watchdog = true; lock.renew_every = '300ms'; lock.timeout = '2s'",
        needs: &["watchdog"],
        play: watchdog,
        suits: |target| !matches!(target.recipe, Recipe::None | Recipe::ShedLock | Recipe::ZooKeeper),
        ..USUAL
    },
    Story {
        name: "keep-alive",
        settings: "lock.lease = '32s'; lock.watchdog = true",
        play: keep_alive,
        suits: |target| target.recipe == Recipe::ShedLock,
        ..USUAL
    },
    Story {
        name: "no-watchdog",
        settings: "lock.lease = '900ms'; lock.watchdog = false; lock.timeout = '2s'; resource.guard = 'fencing'",
        steps: &["lock", "work", "unlock", "write"],
        needs: &["watchdog"],
        play: no_watchdog,
        ..USUAL
    },
    Story {
        name: "abort",
        settings: "lock.lease = '4s'; lock.watchdog = true; lock.on_loss = 'abort'; lock.stop_after = '700ms'; \
                   lock.timeout = '2s'",
        steps: &["lock", "work", "write", "unlock"],
        needs: &["on_loss"],
        play: abort,
        ..USUAL
    },
    Story {
        name: "recreate",
        settings: "lock.lease = '25s'; lock.watchdog = true; lock.renew = 'recreate'; lock.renew_every = '300ms'; \
                   lock.timeout = '2s'",
        play: recreate,
        ..RENEWS
    },
    Story {
        name: "blind",
        settings: "lock.lease = '25s'; lock.watchdog = true; lock.renew = 'blind'; lock.renew_every = '300ms'; \
                   lock.timeout = '2s'",
        play: |trial| renew_rivals_key(trial, true),
        ..RENEWS
    },
    Story {
        name: "overwrite",
        settings: "lock.lease = '25s'; lock.watchdog = true; lock.renew = 'overwrite'; lock.renew_every = '300ms'; \
                   lock.timeout = '2s'",
        play: |trial| renew_rivals_key(trial, false),
        ..RENEWS
    },
    Story {
        name: "renewal-retries",
        settings: "lock.lease = '25s'; lock.watchdog = true; lock.on_renew_error = 'retry'; \
                   lock.renew_every = '300ms'; lock.timeout = '2s'",
        play: |trial| fail_renewals(trial, 24_000..=25_000),
        ..FAILS_TO_RENEW
    },
    Story {
        name: "renewal-stops",
        settings: "lock.lease = '25s'; lock.watchdog = true; lock.on_renew_error = 'stop'; \
                   lock.renew_every = '300ms'; lock.timeout = '2s'",
        play: |trial| fail_renewals(trial, 15_000..=23_000),
        ..FAILS_TO_RENEW
    },
    Story {
        name: "check",
        settings: "lock.lease = '6s'; lock.release = 'del'; lock.timeout = '2s'",
        steps: &["lock", "work", "check", "call pay", "unlock"],
        needs: &["check"],
        play: check,
        ..USUAL
    },
    Story {
        name: "check-exists",
        settings: "lock.timeout = '2s'",
        steps: &["lock", "work", "check-exists", "call pay", "unlock"],
        play: check_exists,
        ..ON_REDIS
    },
];

fn watchdog(trial: &mut Trial) -> Result<()> {
    trial.job.expect(&["work"])?;
    trial.reset_counts()?;
    sleep(3000);
    trial.expect_ttl(1..=2000)?;
    if !trial.case.cannot("renew_every") {
        let command = if trial.case.target.recipe == Recipe::NodeRedlock { "set" } else { "pexpire" };
        within("the count of renewals", trial.redis.calls_of(command)?, 6..=11)?;
    }
    trial.job.expect(&["idle"])?;
    trial.expect_locked(trial.key, false)
}

fn keep_alive(trial: &mut Trial) -> Result<()> {
    trial.job.expect(&["work"])?;
    sleep(18_000);
    trial.expect_ttl(25_000..=32_000)
}

/// etcd grants 2 s for this lease, and sweeps twice a second.
fn no_watchdog(trial: &mut Trial) -> Result<()> {
    trial.job.expect(&["work"])?;
    let is_etcd = trial.member.is_some();
    trial.expect_ttl(if is_etcd { 2000..=2000 } else { 1..=900 })?;
    sleep(if is_etcd { 3500 } else { 1100 });
    trial.expect_locked(trial.key, false)
}

fn abort(trial: &mut Trial) -> Result<()> {
    trial.job.expect(&["work"])?;
    trial.job.answer("until stopped")?;
    trial.lose_lock()?;
    within("the time until the job stops", trial.time(&["idle"])?, 650..=12_000)
}

fn recreate(trial: &mut Trial) -> Result<()> {
    trial.job.expect(&["work"])?;
    trial.lose_lock()?;
    sleep(1000);
    trial.expect_locked(trial.key, true)
}

fn renew_rivals_key(trial: &mut Trial, keeps_value: bool) -> Result<()> {
    trial.job.expect(&["work"])?;
    trial.expect_locked(trial.key, true)?;
    trial.admit_rival()?;
    sleep(1000);
    trial.expect_ttl(23_000..=25_000)?;
    let values = trial.ask("GET", trial.key, &[])?;
    let is_rivals = |value: &Answer| *value == Answer::Bulk("rival".into());
    if values.iter().all(|value| is_rivals(value) == keeps_value) {
        Ok(())
    } else {
        Err(format!("{values:?}").into())
    }
}

/// For a second, each write is an error. The TTL then shows whether the watchdog has gone on.
fn fail_renewals(trial: &mut Trial, ttl: RangeInclusive<i64>) -> Result<()> {
    trial.job.expect(&["work"])?;
    trial.expect_locked(trial.key, true)?;
    for replicas in ["1", "0"] {
        trial.redis.ask(&["CONFIG", "SET", "min-replicas-to-write", replicas])?;
        sleep(1100);
    }
    trial.expect_ttl(ttl)
}

/// A job whose check fails ends, and not even a bare `DEL` follows. Curator asks nobody, and says yes.
fn check(trial: &mut Trial) -> Result<()> {
    trial.job.expect(&["work", "call | pay", "idle", "work"])?;
    trial.lose_lock()?;
    if trial.case.target.recipe == Recipe::ZooKeeper {
        return trial.job.expect(&["call | pay"]);
    }
    trial.admit_rival()?;
    trial.job.expect(&["idle"])?;
    trial.expect_locked(trial.key, true)
}

/// It is content with a rival's lock, and fails only on none.
fn check_exists(trial: &mut Trial) -> Result<()> {
    let mut second = trial.start_twin()?;
    trial.job.expect(&["work"])?;
    trial.lose_lock()?;
    trial.job.expect(&["idle"])?;
    second.expect(&["work"])?;
    trial.lose_lock()?;
    trial.admit_rival()?;
    second.expect(&["call | pay"])
}
