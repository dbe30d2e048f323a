//! Turns `[[client]]` and `[[change]]` tables into processes, threads and their rules.

use std::ops::Range;

use crate::redis::{Key, Layout, Names, Word};
use crate::scenario::*;

#[derive(Clone, Debug)]
pub struct Process {
    pub name: String,
    /// The index of its `[[client]]` table and of its [`Job`].
    pub client: usize,
    pub threads: Range<usize>,
    /// The stem of the owner that stands for the whole process.
    pub stem: u32,
    /// From each time on, lock calls use the rules with that index.
    pub rules: Vec<(Micros, u16)>,
}

impl Process {
    pub fn rules_at(&self, time: Micros) -> u16 {
        self.rules[self.rules.partition_point(|&(from, _)| from <= time).saturating_sub(1)].1
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Thread {
    pub process: usize,
    pub key: Key,
    /// The key of the fencing counter, if the database asks for tokens.
    pub counter: Option<Key>,
    pub stem: u32,
    /// The first thread of this process with the same key. Such threads share a watchdog and a subscription.
    pub sibling: usize,
}

impl Change {
    /// Whether the change applies to a process.
    pub fn reaches(&self, process: &Process, scenario: &Scenario) -> bool {
        let client = scenario.clients[process.client].name.as_ref();
        self.on
            .as_ref()
            .is_none_or(|names| names.iter().any(|name| *name == process.name || Some(name) == client))
    }
}

pub fn is_reserved_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name == "db"
        || name == "sentinel"
        || name.strip_prefix('r').is_some_and(|number| number.parse::<u8>().is_ok())
}

impl Plan {
    /// The process's name, and the thread's number if it has several.
    pub fn thread_name(&self, thread: usize) -> String {
        let process = &self.processes[self.threads[thread].process];
        match process.threads.len() {
            1 => process.name.clone(),
            _ => format!("{}:{}", process.name, thread - process.threads.start + 1),
        }
    }

    /// The threads that may write this owner, to any key.
    pub fn threads_using(&self, owner: Word) -> Range<usize> {
        self.stems.get(owner.stem as usize).map_or(0..0, Range::clone)
    }

    /// The thread that writes this owner to this key. An operator's value has none.
    pub fn thread_of(&self, owner: Word, key: Key) -> Option<usize> {
        let threads = self.stems.get(owner.stem as usize)?.clone();
        let first = self.threads[threads.start].key;
        // A process's threads share one key or have one each, usually numbered in order.
        let guess = threads.start + key.index().saturating_sub(first.index());
        let likely = threads.contains(&guess).then_some(guess);
        likely.into_iter().chain(threads).find(|&thread| self.threads[thread].key == key)
    }

    pub(super) fn add_clients(&mut self, scenario: &Scenario) -> Result<(), Error> {
        if scenario.clients.is_empty() {
            return Err(Cause::NoClients.into());
        }
        let mut taken = Names::default();
        for (index, client) in scenario.clients.iter().enumerate() {
            self.add_client(index, client, &mut taken)
                .map_err(|(cause, key)| cause.at(Section::Client(index), key))?;
        }
        self.lock_keys = self.names.key_count();
        self.add_rules(scenario)?;
        if self.guard.needs_token() {
            let hashed = self.rules[0].layout() == Layout::Hash;
            for thread in &mut self.threads {
                let key = self.names.key_text(thread.key);
                let counter = if hashed {
                    format!("redisson_lock_token:{{{key}}}")
                } else {
                    format!("{{{key}}}:token")
                };
                thread.counter = Some(self.names.key(&counter));
            }
        }
        Ok(())
    }

    fn add_client(
        &mut self,
        index: usize,
        client: &Client,
        taken: &mut Names,
    ) -> Result<(), (Cause, &'static str)> {
        let name = client.name.as_deref().filter(|name| !name.is_empty()).ok_or((Cause::Missing, "name"))?;
        let key = client.key.as_deref().unwrap_or("lock");
        for (text, field) in [(name, "name"), (key, "key")] {
            Limit::NameLength.admit(text.chars().count()).map_err(|cause| (cause, field))?;
        }
        let amount = |given: Option<u64>, field| match given.unwrap_or(1) {
            0 => Err((Cause::MustBePositive, field)),
            amount => Ok(amount.min(Limit::Threads.most() + 1) as usize),
        };
        let (count, threads) = (amount(client.count, "count")?, amount(client.threads, "threads")?);
        Limit::Processes.admit(self.processes.len() + count).map_err(|cause| (cause, "count"))?;
        Limit::Threads.admit(self.threads.len() + count * threads).map_err(|cause| (cause, "threads"))?;

        let work = client.work.unwrap_or(Client::DEFAULT_WORK);
        let timed = |step: &Step| Step {
            length: step.length.or((step.action == Action::Work).then_some(work)),
            ..*step
        };
        let steps = client.job().iter().map(timed).collect();
        self.jobs.push(Job { start: client.start.unwrap_or_default().span, steps, repeat: client.repeat });

        let mut claim = |name: &str| match () {
            _ if is_reserved_name(name) => Err((Cause::ReservedName(name.into()), "name")),
            _ if taken.key_count() > taken.key(name).index() => {
                Err((Cause::DuplicateName(name.into()), "name"))
            }
            _ => Ok(()),
        };
        claim(name)?;
        let keys: Vec<Key> = match key.contains("{thread}") {
            true => (1..=threads)
                .map(|number| self.names.key(&key.replace("{thread}", &number.to_string())))
                .collect(),
            false => vec![self.names.key(key); threads],
        };
        for number in 1..=count {
            let name = if count == 1 { name.into() } else { format!("{name}{number}") };
            if count > 1 {
                claim(&name)?;
            }
            self.add_process(index, name, &keys).map_err(|cause| (cause, "name"))?;
        }
        Ok(())
    }

    fn add_process(&mut self, client: usize, name: String, keys: &[Key]) -> Result<(), Cause> {
        let (process, first) = (self.processes.len(), self.threads.len());
        let threads = first..first + keys.len();
        let stem = self.add_stem(&name, threads.clone())?;
        for (offset, &key) in keys.iter().enumerate() {
            let thread = first + offset;
            let stem = self.add_stem(&format!("{name}:{}", offset + 1), thread..thread + 1)?;
            let sibling = if key == keys[0] { first } else { thread };
            self.threads.push(Thread { process, key, counter: None, stem, sibling });
        }
        self.processes.push(Process { name, client, threads, stem, rules: Vec::new() });
        Ok(())
    }

    /// A client named `A:1` would be mistaken for the first thread of `A`.
    fn add_stem(&mut self, text: &str, threads: Range<usize>) -> Result<u32, Cause> {
        let stem = self.names.stem(text);
        if (stem as usize) < self.stems.len() {
            return Err(Cause::DuplicateName(text.into()));
        }
        self.stems.push(threads);
        Ok(stem)
    }

    fn add_rules(&mut self, scenario: &Scenario) -> Result<(), Error> {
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
        tiny_sort::stable::sort_by_key(&mut changes, |change| change.0);
        for process in 0..self.processes.len() {
            let client = self.processes[process].client;
            let mut settings = scenario.clients[client].lock.over(&scenario.lock);
            let mut layers = vec![Section::Lock, Section::ClientLock(client)];
            let mut timeline = vec![(0, self.intern_rules(scenario, &settings, &layers)?)];
            for (at, index, on) in &changes {
                if on.as_ref().is_none_or(|on| on.binary_search(&Party::process(process)).is_ok()) {
                    settings = scenario.changes[*index].lock.over(&settings);
                    layers.push(Section::ChangeLock(*index));
                    timeline.push((*at, self.intern_rules(scenario, &settings, &layers)?));
                }
            }
            self.processes[process].rules = timeline;
        }
        Ok(())
    }

    /// An error points at the last of `layers` that sets the key at fault, or else at another client that does.
    fn intern_rules(
        &mut self,
        scenario: &Scenario,
        settings: &LockSettings,
        layers: &[Section],
    ) -> Result<u16, Error> {
        let blame = |(cause, key): (Cause, &'static str)| {
            let mut suspects =
                layers.iter().rev().copied().chain((0..scenario.clients.len()).map(Section::ClientLock));
            let sets_it =
                |&section: &Section| scenario.field(Place { section, key }).is_some_and(Field::is_set);
            cause.at(suspects.find(sets_it).unwrap_or(Section::Lock), key)
        };
        let rules = Rules::new(settings).map_err(blame)?.on(&self.servers);
        if rules.store != Store::None && (rules.store == Store::Consensus) != self.servers.consensus {
            let other_store = if self.servers.consensus { self.servers.recipe } else { rules.recipe };
            return Err(blame((Cause::NotRedis(other_store), "recipe")));
        }
        if rules.store == Store::Redis && rules.quorum.is_none() && self.servers.voters() > 1 {
            return Err(Cause::NeedsQuorumRecipe(rules.recipe).at(Section::Redis, "topology"));
        }
        let known = self.rules.iter().rposition(|other| *other == rules).unwrap_or_else(|| {
            self.rules.push(rules);
            self.rules.len() - 1
        });
        Limit::Settings.admit(self.rules.len())?;
        Ok(known as u16)
    }
}
