//! An edit that is not possible, and the further change that would make it so.

use super::Editor;
use crate::plan::Plan;
use crate::scenario::{self, Cause, Error, Recipe, Scenario, Section, Topology};
use crate::text::{Phrase, editing as words};

#[derive(Clone, Debug)]
pub struct Refusal {
    pub error: Error,
    /// What the button says, and the valid scenario that it leads to.
    pub remedy: Option<(Phrase, Scenario)>,
}

/// How many faults a remedy may drop, and how many other changes it may make.
const MOST_DROPPED: usize = 30;
const MOST_OTHER_CHANGES: usize = 3;

impl Refusal {
    pub(super) fn without_remedy(error: Error) -> Self {
        Refusal { error, remedy: None }
    }

    pub(super) fn new(error: Error, before: &Scenario, mut wanted: Scenario) -> Self {
        let mut label = None;
        // One change can call for another, as when fewer nodes leave faults with no target.
        for _ in 0..wanted.faults.len().min(MOST_DROPPED) + MOST_OTHER_CHANGES {
            match Plan::new(&wanted) {
                Ok(_) => return Refusal { error, remedy: label.map(|label| (label, wanted)) },
                Err(obstacle) => match remove_obstacle(&obstacle, before, &mut wanted) {
                    Some(done) => label = label.or(Some(done)),
                    None => break,
                },
            }
        }
        Refusal::without_remedy(error)
    }
}

/// Never undoes the part that the user has just changed.
fn remove_obstacle(obstacle: &Error, before: &Scenario, wanted: &mut Scenario) -> Option<Phrase> {
    let chose_topology = wanted.redis.topology != before.redis.topology;
    let chose_recipe = wanted.lock.recipe != before.lock.recipe;
    let is_old =
        |index: usize| before.faults.get(index..).is_some_and(|rest| rest.contains(&wanted.faults[index]));
    let old_fault = match obstacle.place.map(|place| place.section) {
        Some(Section::Fault(index)) if is_old(index) => Some(index),
        _ => None,
    };
    let mut use_topology = |topology, label| {
        wanted.redis.topology = Some(topology);
        wanted.redis.replicas.take_if(|replicas| *replicas == 0);
        Some(label)
    };
    match (&obstacle.cause, old_fault) {
        (Cause::NeedsReplicas | Cause::NeedsCluster | Cause::NotRedis(_), Some(index))
            if chose_topology || chose_recipe =>
        {
            wanted.faults.remove(index);
            Some(words::DROP_FAULTS)
        }
        (Cause::NeedsReplicas, _) => use_topology(Topology::Sentinel, words::USE_SENTINEL),
        (Cause::NeedsCluster, _) => use_topology(Topology::Cluster, words::USE_CLUSTER),
        (Cause::NeedsQuorumRecipe(_) | Cause::NotRedis(_), None)
            if chose_recipe && obstacle.place.is_some_and(|place| place.key == "topology") =>
        {
            wanted.redis.topology = None;
            Some(words::USE_SINGLE)
        }
        (Cause::NeedsQuorumRecipe(_), _) => use_recipe(wanted, Recipe::Redlock, words::USE_REDLOCK),
        (Cause::NotRedis(_), _) if chose_recipe => {
            use_recipe(wanted, wanted.lock.recipe?, words::USE_EVERYWHERE)
        }
        (Cause::NotRedis(_), _) => use_recipe(wanted, Recipe::Redisson, words::USE_REDISSON),
        (Cause::NeedsLease(_), _) if chose_recipe => {
            wanted.set_everywhere(|settings| &mut settings.lease, None);
            Some(words::USE_DEFAULT_LEASE)
        }
        (Cause::UnknownName { name, .. }, _)
            if wanted.redis != before.redis || chose_recipe || wanted.clients != before.clients =>
        {
            wanted.forget(|other| other == name);
            Some(words::DROP_FAULTS)
        }
        _ => None,
    }
}

fn use_recipe(scenario: &mut Scenario, recipe: Recipe, label: Phrase) -> Option<Phrase> {
    scenario.set_everywhere(|settings| &mut settings.version, None);
    scenario.set_everywhere(|settings| &mut settings.recipe, Some(recipe));
    Some(label)
}

impl Editor {
    /// The refusal to show: that of the last edit, or else what is wrong with the text.
    pub fn problem(&self) -> Option<Refusal> {
        match &self.document.error {
            Some(error) => Some(match scenario::parse(&self.document.text) {
                Ok(typed) => Refusal::new(error.clone(), &self.document.scenario, typed),
                Err(_) => Refusal::without_remedy(error.clone()),
            }),
            None => self.refusal.clone(),
        }
    }

    pub(super) fn accept_remedy(&mut self) {
        let Some((_, remedied)) = self.problem().and_then(|problem| problem.remedy) else { return };
        match scenario::parse(&self.document.text).ok().filter(|_| self.document.error.is_some()) {
            Some(typed) => self.document.open(scenario::patch(&self.document.text, &typed, &remedied)),
            None => _ = self.commit(remedied),
        }
    }
}
