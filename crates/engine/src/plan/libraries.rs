//! Which library each process uses when, from `[lock]`, its client's own settings and `[[change]]` tables.

use super::{Plan, Process};
use crate::client::{Backend, Library};
use crate::scenario::{Cause, Change, Error, Field, Limit, LockSettings, Place, Scenario, Section};
use crate::trace::{LibraryId, Party, ProcessId};

impl Process {
    /// Whether the change applies to it.
    pub fn is_reached_by(&self, change: &Change, scenario: &Scenario) -> bool {
        let client = scenario.clients[self.client].name.as_ref();
        let is_own = |name: &String| *name == self.name || Some(name) == client;
        change.on.as_ref().is_none_or(|names| names.iter().any(is_own))
    }
}

impl Plan {
    /// The libraries in use, without `recipe = "none"`, whose settings mean nothing.
    pub fn locking_libraries(&self) -> impl Iterator<Item = &Library> + Clone {
        self.libraries.iter().filter(|library| library.backend() != Backend::None)
    }

    /// Each process that starts out with a lock, and its library then.
    pub fn lockers(&self) -> impl Iterator<Item = (&Process, &Library)> + Clone {
        let starting = self.processes.iter().map(|process| (process, &self.libraries[process.library_at(0)]));
        starting.filter(|(_, library)| library.backend() != Backend::None)
    }

    /// The first `[[client]]` table that locks, or else the first.
    pub fn first_locking_client(&self) -> usize {
        self.lockers().next().map_or(0, |(process, _)| process.client)
    }

    /// Every library that a process uses at some time.
    pub fn libraries_used_by(&self, process: ProcessId) -> impl Iterator<Item = &Library> {
        self.processes[process].libraries.iter().map(|&(_, library)| &self.libraries[library])
    }

    pub(super) fn add_libraries(&mut self, scenario: &Scenario) -> Result<(), Error> {
        Limit::Changes.admit(scenario.changes.len())?;
        let mut changes = Vec::new();
        for (index, change) in scenario.changes.iter().enumerate() {
            let section = Section::Change(index);
            let at = change.at.ok_or_else(|| Cause::Missing.at(section, "at"))?.span;
            if at.is_range() {
                return Err(Cause::RangeNotAllowed.at(section, "at"));
            }
            let on = change.on.as_ref().map(|on| self.resolve_all(scenario, on)).transpose();
            let on = on.map_err(|cause| cause.at(section, "on"))?;
            if let Some(&server) = on.iter().flatten().find(|party| party.as_process().is_none()) {
                return Err(Cause::NotAClient(self.party_name(server)).at(section, "on"));
            }
            changes.push((at.low, index, on));
        }
        changes.sort_by_cached_key(|change| change.0);
        for process in self.processes.indices() {
            let client = self.processes[process].client;
            let mut settings = scenario.clients[client].lock.over(&scenario.lock);
            let mut layers = vec![Section::Lock, Section::ClientLock(client)];
            let mut timeline = vec![(0, self.intern_library(scenario, &settings, &layers)?)];
            for (at, index, on) in &changes {
                if on.as_ref().is_none_or(|on| on.binary_search(&Party::Process(process)).is_ok()) {
                    settings = scenario.changes[*index].lock.over(&settings);
                    layers.push(Section::ChangeLock(*index));
                    timeline.push((*at, self.intern_library(scenario, &settings, &layers)?));
                }
            }
            self.processes[process].libraries = timeline;
            self.check_steps(process, scenario)?;
        }
        Ok(())
    }

    fn check_steps(&self, process: ProcessId, scenario: &Scenario) -> Result<(), Error> {
        let client = self.processes[process].client;
        for (index, step) in scenario.clients[client].job().iter().enumerate() {
            let mut recipes = self.libraries_used_by(process).map(|library| library.recipe);
            if let Some(recipe) = recipes.find(|&recipe| !Library::has_step(recipe, step.action)) {
                let cause =
                    if self.servers.is_redis() { Cause::NoSuchCall(recipe) } else { Cause::NotRedis(recipe) };
                return Err(cause.in_step(index, &step.spell()).at(Section::Client(client), "steps"));
            }
        }
        Ok(())
    }

    /// An error points at the last of `layers` that sets the key at fault, or else at another client that does.
    fn intern_library(
        &mut self,
        scenario: &Scenario,
        settings: &LockSettings,
        layers: &[Section],
    ) -> Result<LibraryId, Error> {
        let blame = |(cause, key): (Cause, &'static str)| {
            let mut suspects =
                layers.iter().rev().copied().chain((0..scenario.clients.len()).map(Section::ClientLock));
            let sets_it =
                |&section: &Section| scenario.field(Place { section, key }).is_some_and(Field::is_set);
            cause.at(suspects.find(sets_it).unwrap_or(Section::Lock), key)
        };
        let library = Library::on(settings, &self.servers).map_err(blame)?;
        if ![Backend::None, self.servers.backend].contains(&library.backend()) {
            let cause = match library.backend() {
                _ if self.servers.is_redis() => Cause::NotRedis(library.recipe),
                Backend::Redis => Cause::NotRedis(self.servers.recipe),
                _ => Cause::TwoStores(self.servers.recipe, library.recipe),
            };
            return Err(blame((cause, "recipe")));
        }
        if library.backend() == Backend::Consensus && library.hold_at_least > 0 {
            return Err(blame((Cause::NotRedis(library.recipe), "hold_at_least")));
        }
        if library.backend() == Backend::Redis && library.quorum.is_none() && self.servers.voters() > 1 {
            return Err(Cause::NeedsQuorumRecipe(library.recipe).at(Section::Redis, "topology"));
        }
        let known = self
            .libraries
            .rposition(|other| *other == library)
            .unwrap_or_else(|| self.libraries.push(library));
        Limit::Settings.admit(self.libraries.len())?;
        Ok(known)
    }
}
