//! Each library and version that `scripts/conformance.sh` installs.

use leaseline::client::{Backend, Library};
use leaseline::scenario::{LockSettings, Recipe};

use crate::system::CURATOR;

#[derive(Clone, Copy)]
pub struct Target {
    pub recipe: Recipe,
    pub version: Option<&'static str>,
    /// Whether it plays every story, and not only those for every version.
    pub is_main: bool,
}

fn defaults(recipe: Recipe) -> Library {
    Library::new(&LockSettings { recipe: Some(recipe), ..Default::default() }).expect("defaults are valid")
}

fn newest(recipe: Recipe) -> String {
    format!("{}-{}", recipe.word(), defaults(recipe).versions_run().last().expect("one is installed"))
}

pub fn all() -> Vec<Target> {
    let mut targets = Vec::new();
    for &recipe in Recipe::ALL {
        let library = defaults(recipe);
        let Some(usual) = library.version else {
            targets.push(Target { recipe, version: None, is_main: true });
            continue;
        };
        let (usual, run) = (usual.to_string(), library.versions_run());
        let main = run.iter().find(|&&version| version == usual).or(run.last());
        for version in run {
            targets.push(Target { recipe, version: Some(version), is_main: Some(version) == main });
        }
    }
    targets
}

impl Target {
    pub fn name(&self) -> String {
        [Some(self.recipe.word()), self.version].into_iter().flatten().collect::<Vec<_>>().join("-")
    }

    pub fn is_redisson(&self) -> bool {
        self.recipe.word().starts_with("redisson")
    }

    /// Whether its lock is one key or session, which a story can look at and take away.
    pub fn is_plain(&self) -> bool {
        use Recipe::{DbAdvisory, K8sLease, RedissonFair, RedissonRw, RedissonSemaphore};
        !matches!(self.recipe, RedissonRw | RedissonFair | RedissonSemaphore | K8sLease | DbAdvisory)
    }

    pub fn is_on_redis(&self) -> bool {
        Backend::of(self.recipe) == Backend::Redis
    }

    pub fn has_quorum(&self) -> bool {
        use Recipe::{NodeRedlock, RedissonMulti, RedissonRedlock, Redlock, Redsync};
        matches!(self.recipe, RedissonMulti | RedissonRedlock | Redlock | Redsync | NodeRedlock)
    }

    /// The folder of its jars, or of its redis-py.
    pub fn installed(&self) -> String {
        let version = self.version.unwrap_or_default();
        match self.recipe {
            _ if self.is_redisson() => format!("redisson-{version}"),
            Recipe::Spring | Recipe::RedisPy => self.name(),
            Recipe::ShedLock => newest(Recipe::ShedLock),
            Recipe::ZooKeeper | Recipe::None => CURATOR.into(),
            _ => newest(Recipe::RedisPy),
        }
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
