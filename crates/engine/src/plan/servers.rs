//! Checks `[redis]` against the clients' recipes, and fills in its defaults and those of `[resource]`.

use crate::client::Backend;
use crate::scenario::{
    Cause, Duration, Error, Guard, Isolation, Limit, MS, Persistence, Pooler, Recipe, Resource, ResourceKind,
    SECOND, Scenario, Section, Span, Topology,
};
use crate::server::{DataRules, Servers};

impl Servers {
    pub(super) fn new(scenario: &Scenario) -> Result<Self, Error> {
        let redis = &scenario.redis;
        let shared = scenario.lock.recipe.unwrap_or(Recipe::Redisson);
        let mut recipes = scenario.clients.iter().map(|client| client.lock.recipe.unwrap_or(shared));
        let recipe = recipes.find(|&recipe| Backend::of(recipe) != Backend::None).unwrap_or(shared);
        let backend = Some(Backend::of(recipe)).filter(|&it| it != Backend::None).unwrap_or(Backend::Redis);
        let consensus = backend == Backend::Consensus;
        let topology = match redis.topology.unwrap_or(Topology::Single) {
            Topology::Independent if consensus => {
                return Err(Cause::NotRedis(recipe).at(Section::Redis, "topology"));
            }
            // A consensus store always has members to fail over to.
            Topology::Single if consensus => Topology::Sentinel,
            Topology::Single => Topology::Single,
            _ if !consensus && backend != Backend::Redis => {
                return Err(Cause::NotRedis(recipe).at(Section::Redis, "topology"));
            }
            topology => topology,
        };
        let (nodes, key) = match topology {
            Topology::Single => (1, "topology"),
            Topology::Independent => (redis.nodes.unwrap_or(5), "nodes"),
            Topology::Sentinel | Topology::Cluster => (redis.replicas.unwrap_or(2) + 1, "replicas"),
        };
        match nodes {
            0 => return Err(Cause::MustBePositive.at(Section::Redis, key)),
            _ if nodes > Limit::Nodes.most() => {
                return Err(Cause::Limit(Limit::Nodes).at(Section::Redis, key));
            }
            _ => {}
        }
        let default_down_after = match topology {
            // ZooKeeper's `syncLimit`, and etcd's election timeout.
            _ if recipe == Recipe::ZooKeeper => 10 * SECOND,
            _ if consensus => SECOND,
            Topology::Cluster => 15 * SECOND,
            _ => 30 * SECOND,
        };
        Ok(Servers {
            topology,
            backend,
            goes_by_seats: false,
            recipe,
            nodes: nodes as usize,
            replication_lag: redis.replication_lag.unwrap_or(Span::exactly(MS)),
            down_after: redis.down_after.map_or(default_down_after, |after| after.0),
            persistence: if consensus {
                Persistence::Always
            } else {
                redis.persistence.unwrap_or(Persistence::None)
            },
            min_replicas: redis.min_replicas.filter(|_| !consensus).unwrap_or(0),
            max_lag: redis.max_lag.map_or(10 * SECOND, |lag| lag.0),
        })
    }
}

impl DataRules {
    pub(super) fn new(resource: &Resource) -> Result<Self, Error> {
        let length = |duration: Option<Duration>| duration.map(|duration| duration.0);
        let rules = DataRules {
            kind: resource.kind.unwrap_or(ResourceKind::Counter),
            guard: resource.guard.unwrap_or(Guard::None),
            timeout: length(resource.timeout).unwrap_or(5 * SECOND),
            isolation: resource.isolation.unwrap_or(Isolation::ReadCommitted),
            idempotent_calls: resource.idempotent_calls.unwrap_or(false),
            idle_timeout: length(resource.idle_timeout),
            pooler: resource.pooler.unwrap_or(Pooler::None),
            name: resource.name.clone(),
            verb: resource.verb.clone(),
            value: resource.value,
        };
        let refuse = |cause: Cause, key| Err(cause.at(Section::Resource, key));
        match rules {
            DataRules { timeout: 0, .. } => refuse(Cause::MustBePositive, "timeout"),
            DataRules { idle_timeout: Some(0), .. } => refuse(Cause::MustBePositive, "idle_timeout"),
            DataRules { value: Some(0), .. } => refuse(Cause::MustBePositive, "value"),
            DataRules { value: Some(_), kind: ResourceKind::Once, .. } => {
                refuse(Cause::NeedsCounter, "value")
            }
            _ => Ok(rules),
        }
    }
}
