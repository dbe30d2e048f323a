//! A client's whole job as code for its real library. `./dev conformance --samples` compiles and runs it.
//!
//! A library's file in `samples/` has its connection and its lock calls, and the job's steps are written into that.

mod job;
mod language;
mod outline;
mod remarks;
mod scripts;
mod settings;
mod sql;
mod template;

pub use scripts::scripts;

use crate::plan::Plan;
use crate::scenario::{Micros, Recipe};
use crate::trace::ProcessId;
use language::Language;
use settings::Settings;
use template::Template;

pub struct Sample {
    pub language: &'static str,
    pub code: String,
}

/// For the four metrics of the go-live checklist.
pub const ALERT_RULES: &str = include_str!("../samples/alerts.yml");

fn source(recipe: Recipe) -> (Language, &'static str) {
    match recipe {
        Recipe::RedissonSemaphore => (Language::Java, include_str!("../samples/semaphore.txt")),
        Recipe::K8sLease => (Language::Go, include_str!("../samples/k8s-lease.txt")),
        Recipe::DbAdvisory => (Language::Go, include_str!("../samples/db-advisory.txt")),
        Recipe::Redisson
        | Recipe::RedissonRw
        | Recipe::RedissonFair
        | Recipe::RedissonMulti
        | Recipe::RedissonRedlock => (Language::Java, include_str!("../samples/redisson.txt")),
        Recipe::SetNx | Recipe::SetnxExpire | Recipe::Redlock => {
            (Language::Python, include_str!("../samples/by-hand.txt"))
        }
        Recipe::Redsync => (Language::Go, include_str!("../samples/redsync.txt")),
        Recipe::RedisPy => (Language::Python, include_str!("../samples/redis-py.txt")),
        Recipe::NodeRedlock => (Language::JavaScript, include_str!("../samples/node-redlock.txt")),
        Recipe::Spring => (Language::Java, include_str!("../samples/spring.txt")),
        Recipe::ShedLock => (Language::Java, include_str!("../samples/shedlock.txt")),
        Recipe::Etcd => (Language::Go, include_str!("../samples/etcd.txt")),
        Recipe::ZooKeeper => (Language::Java, include_str!("../samples/zookeeper.txt")),
        Recipe::None => (Language::Java, include_str!("../samples/none.txt")),
    }
}

/// The job of a process's first thread, with the settings that it has at a time.
pub fn call(plan: &Plan, process: ProcessId, time: Micros) -> Sample {
    let settings = Settings::new(plan, process, time);
    let (language, source) = source(settings.library.recipe);
    let template = Template::new(source, &settings);
    let remarks = remarks::all(&settings, &template);
    let mut lines: Vec<String> = remarks.iter().map(|remark| language.comment(remark)).collect();
    lines.push(String::new());
    lines.extend(template.around(&job::lines(&settings, &template, language)));
    Sample { language: language.name(), code: lines.join("\n") }
}
