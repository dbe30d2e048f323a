//! What each recipe's driver can do for a job, beyond a lock and its unlock.

use leaseline::plan::Job;
use leaseline::scenario::{Action, Recipe};

use crate::Result;

const SEVERAL_KEYS: &str = "several-keys";
const DATABASE: &str = "database";
/// A driver with this setting passes on an unlock that has no lock.
const ON_FAIL: &str = "on_fail";

/// Steps and lock settings are in the file's words.
fn abilities(recipe: Recipe) -> &'static str {
    match recipe {
        Recipe::Redisson => "check check-exists unlock-elsewhere several-keys on_fail database",
        Recipe::RedissonFair => "check check-exists unlock-elsewhere several-keys on_fail",
        Recipe::RedissonRw => "check check-exists unlock-elsewhere several-keys on_fail mode",
        Recipe::RedissonSemaphore => "unlock-elsewhere several-keys on_fail permits",
        Recipe::K8sLease => "check",
        Recipe::DbAdvisory => "check on_fail",
        // `isLocked` is not implemented on these.
        Recipe::RedissonMulti | Recipe::RedissonRedlock => {
            "check unlock-elsewhere several-keys on_fail database"
        }
        Recipe::SetNx => "check check-exists unlock-elsewhere several-keys on_fail owner",
        Recipe::SetnxExpire | Recipe::Redlock | Recipe::RedisPy => {
            "check check-exists unlock-elsewhere several-keys on_fail"
        }
        Recipe::Spring => "unlock-elsewhere several-keys on_fail",
        Recipe::ZooKeeper => "check unlock-elsewhere several-keys on_fail",
        Recipe::Etcd => "check on_fail",
        Recipe::Redsync => "unlock-elsewhere",
        Recipe::ShedLock => "hold_at_least",
        Recipe::None => "check check-exists unlock-elsewhere several-keys on_fail database",
        _ => "",
    }
}

pub fn has(recipe: Recipe, ability: &str) -> bool {
    abilities(recipe).split(' ').any(|word| word == ability)
}

fn unlocks_with_no_lock(job: &Job) -> bool {
    let mut depth = 0;
    job.steps.iter().any(|step| {
        depth += i32::from(step.action == Action::Lock) - i32::from(step.action.is_unlock());
        depth < 0
    })
}

pub fn check(recipe: Recipe, job: &Job, has_database: bool) -> Result<()> {
    let step = |action: Action| (job.has(action), action.word(), format!("a `{}` step", action.word()));
    let needs = [
        step(Action::Check),
        step(Action::CheckExists),
        step(Action::UnlockElsewhere),
        (job.keys.len() > 1, SEVERAL_KEYS, "several keys".into()),
        (unlocks_with_no_lock(job), ON_FAIL, "an unlock with no lock".into()),
        (has_database, DATABASE, "transactions or row locks".into()),
    ];
    match needs.into_iter().find(|(is_needed, ability, _)| *is_needed && !has(recipe, ability)) {
        Some((_, _, what)) => Err(format!("the driver of {} cannot play {what}", recipe.word()).into()),
        None => Ok(()),
    }
}
