//! Turns `[[client]]` tables into processes, threads and holds.

use super::Job;
use super::Plan;
use crate::redis::{Key, Layout, Names, Word};
use crate::scenario::{Action, Cause, Client, Error, Limit, Micros, Scenario, Section, Step};
use crate::trace::{HoldId, Ids, LibraryId, ProcessId, ThreadId};

#[derive(Clone, Debug)]
pub struct Process {
    pub name: String,
    /// The index of its `[[client]]` table and of its [`Job`].
    pub client: usize,
    pub threads: Ids<ThreadId>,
    pub holds: Ids<HoldId>,
    /// The stem of the owner that stands for the whole process.
    pub stem: u32,
    /// From each time on, lock calls use that library.
    pub libraries: Vec<(Micros, LibraryId)>,
}

impl Process {
    pub fn library_at(&self, time: Micros) -> LibraryId {
        let begun = self.libraries.partition_point(|&(from, _)| from <= time);
        self.libraries[begun.saturating_sub(1)].1
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Thread {
    pub process: ProcessId,
    /// Its hold on its client's key, which is also the key of the record that it reads and writes.
    pub hold: HoldId,
    pub stem: u32,
}

/// One thread's dealings with one key.
#[derive(Clone, Copy, Debug)]
pub struct Hold {
    pub thread: ThreadId,
    pub process: ProcessId,
    pub key: Key,
    /// The key of the fencing counter, if the database asks for tokens.
    pub counter: Option<Key>,
    pub mode: Mode,
    /// The first hold of this process on the same key. Such holds share a watchdog and a subscription.
    pub sibling: HoldId,
}

/// Whom a holder expects to have the key with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Exclusive,
    /// Any number of other shared holders, as with a read lock.
    Shared,
    /// Up to this many holders in all, as with a semaphore.
    Permits(u32),
}

pub fn is_reserved_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name == "db"
        || name == "sentinel"
        || name.strip_prefix('r').is_some_and(|number| number.parse::<u8>().is_ok())
}

impl Plan {
    /// The process's name, and the thread's number if it has several.
    pub fn thread_name(&self, thread: ThreadId) -> String {
        let process = &self.processes[self.threads[thread].process];
        match process.threads.count {
            1 => process.name.clone(),
            _ => format!("{}:{}", process.name, thread.index() - process.threads.first.index() + 1),
        }
    }

    /// The name of the hold's thread.
    pub fn holder_name(&self, hold: HoldId) -> String {
        self.thread_name(self.holds[hold].thread)
    }

    /// Every hold that begins and ends with the thread's jobs.
    pub fn holds_of(&self, thread: ThreadId) -> Ids<HoldId> {
        Ids { first: self.threads[thread].hold, count: 1 }
    }

    /// The key of the thread's client, and of the record that it reads and writes.
    pub fn key_of(&self, thread: ThreadId) -> Key {
        self.holds[self.threads[thread].hold].key
    }

    /// The holds that may write this owner, to any key.
    pub fn holds_using(&self, owner: Word) -> Ids<HoldId> {
        self.stems.get(owner.stem as usize).copied().unwrap_or(Ids::up_to(0))
    }

    /// The first hold that writes this owner to this key. An operator's value has none.
    #[inline]
    pub fn hold_of(&self, owner: Word, key: Key) -> Option<HoldId> {
        let holds = *self.stems.get(owner.stem as usize)?;
        let first_key = self.holds[holds.first].key;
        if first_key == key {
            return Some(holds.first);
        }
        // A process's threads share one key or have one each, usually numbered in order.
        let offset = key.index().saturating_sub(first_key.index());
        let likely = (offset < holds.count).then(|| holds.first + offset);
        likely.into_iter().chain(holds.iter()).find(|&hold| self.holds[hold].key == key)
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
        self.add_libraries(scenario)?;
        if self.guard.needs_token() {
            self.add_counters();
        }
        Ok(())
    }

    /// Tokens must be comparable, so all who lock a key share one counter. Redisson fixes its name, if it is among them.
    fn add_counters(&mut self) {
        let mut has_redisson_name = vec![false; self.lock_keys];
        for hold in &self.holds {
            has_redisson_name[hold.key.index()] |=
                self.libraries_used_by(hold.process).any(|library| library.layout() == Layout::Hash);
        }
        for hold in &mut self.holds {
            let key = self.names.key_text(hold.key);
            let counter = if has_redisson_name[hold.key.index()] {
                format!("redisson_lock_token:{{{key}}}")
            } else {
                format!("{{{key}}}:token")
            };
            hold.counter = Some(self.names.key(&counter));
        }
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
        let process = self.processes.next_idx();
        let threads = Ids { first: self.threads.next_idx(), count: keys.len() };
        let holds = Ids { first: self.holds.next_idx(), count: keys.len() };
        let stem = self.add_stem(&name, holds)?;
        for (&key, number) in keys.iter().zip(1..) {
            let hold = self.holds.next_idx();
            let stem = self.add_stem(&format!("{name}:{number}"), Ids { first: hold, count: 1 })?;
            let thread = self.threads.push(Thread { process, hold, stem });
            let sibling = if key == keys[0] { holds.first } else { hold };
            self.holds.push(Hold { thread, process, key, counter: None, mode: Mode::Exclusive, sibling });
        }
        self.processes.push(Process { name, client, threads, holds, stem, libraries: Vec::new() });
        Ok(())
    }

    /// A client named `A:1` would be mistaken for the first thread of `A`.
    fn add_stem(&mut self, text: &str, holds: Ids<HoldId>) -> Result<u32, Cause> {
        let stem = self.names.stem(text);
        if (stem as usize) < self.stems.len() {
            return Err(Cause::DuplicateName(text.into()));
        }
        self.stems.push(holds);
        Ok(stem)
    }
}
