//! Each library and version that `scripts/conformance.sh` installs.

use leaseline::client::{Backend, Library};
use leaseline::scenario::{LockSettings, Recipe};

use crate::system::CURATOR;

/// The Java libraries that `./dev lint` installs.
const LINTED: [&str; 4] = ["redisson-3.27.2", "spring-7.1.2", "shedlock-6.10.0", CURATOR];

#[derive(Clone, Copy)]
pub struct Target {
    pub recipe: Recipe,
    pub version: Option<&'static str>,
    /// Whether it plays every story, and not only those for every version.
    pub is_main: bool,
}

pub fn all() -> Vec<Target> {
    let mut targets = Vec::new();
    for &recipe in Recipe::ALL {
        let settings = LockSettings { recipe: Some(recipe), ..Default::default() };
        let library = Library::new(&settings).expect("a recipe's defaults are valid");
        let Some(usual) = library.version else {
            targets.push(Target { recipe, version: None, is_main: true });
            continue;
        };
        for &version in library.versions_run() {
            targets.push(Target { recipe, version: Some(version), is_main: version == usual.to_string() });
        }
    }
    targets
}

impl Target {
    pub fn name(&self) -> String {
        [Some(self.recipe.word()), self.version].into_iter().flatten().collect::<Vec<_>>().join("-")
    }

    pub fn is_redisson(&self) -> bool {
        matches!(self.recipe, Recipe::Redisson | Recipe::RedissonMulti | Recipe::RedissonRedlock)
    }

    pub fn is_on_redis(&self) -> bool {
        Backend::of(self.recipe) == Backend::Redis
    }

    pub fn has_quorum(&self) -> bool {
        use Recipe::{NodeRedlock, Redlock, RedissonMulti, RedissonRedlock, Redsync};
        matches!(self.recipe, RedissonMulti | RedissonRedlock | Redlock | Redsync | NodeRedlock)
    }

    /// The folder of its jars, or of its redis-py.
    pub fn installed(&self) -> String {
        let version = self.version.unwrap_or_default();
        match self.recipe {
            _ if self.is_redisson() => format!("redisson-{version}"),
            Recipe::Spring | Recipe::RedisPy => self.name(),
            Recipe::ShedLock => "shedlock-6.10.0".into(),
            Recipe::ZooKeeper | Recipe::None => CURATOR.into(),
            _ => "redis-py-8.2.1".into(),
        }
    }

    pub fn is_linted(&self) -> bool {
        let installed = self.installed();
        installed.starts_with("redis-py") || LINTED.contains(&installed.as_str())
    }

    /// What the library puts before a lock's name.
    pub fn prefix(&self) -> &'static str {
        match self.recipe {
            Recipe::Spring => "locks:",
            Recipe::ShedLock => "job-lock:default:",
            _ => "",
        }
    }
}
