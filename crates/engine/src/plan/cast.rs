//! Turns `[[client]]` tables into processes, threads and holds.

use rustc_hash::FxHashMap;

use super::{Job, Plan};
use crate::client::Backend;
use crate::redis::{Key, Layout, Names, Word};
use crate::scenario::{Action, Cause, Client, Error, Limit, Micros, Owner, Pooler, Scenario, Section};
use crate::trace::{HoldId, Ids, LibraryId, ProcessId, RecordId, ThreadId};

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
    /// One for each of its job's keys.
    pub holds: Ids<HoldId>,
    pub record: RecordId,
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
    /// The first hold of this process on the same key. Such holds share a watchdog and a subscription.
    pub sibling: HoldId,
}

/// What each process of a client has for one of its threads.
struct Seat {
    record: RecordId,
    /// Each with the place, among the process's holds, of the first on that key.
    keys: Vec<(Key, usize)>,
}

/// The names that clients have used so far.
#[derive(Default)]
struct Taken {
    processes: Names,
    records: Names,
}

type Blamed<T> = Result<T, (Cause, &'static str)>;

pub const DATABASE_NAME: &str = "db";

fn is_server_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name == DATABASE_NAME
        || name == "sentinel"
        || name.strip_prefix('r').is_some_and(|number| number.parse::<u8>().is_ok())
}

/// Readers are often `R1` and `R2`. The nodes are then spelled in lower case.
fn is_reserved_name(name: &str) -> bool {
    is_server_name(name) && !name.starts_with('R')
}

/// Whether a name in one of the scenario's faults is that of a client.
pub fn names_client(name: &str, scenario: &Scenario) -> bool {
    let has_it = |client: &Client| {
        let Some(rest) = client.name.as_deref().and_then(|own| name.strip_prefix(own)) else { return false };
        let count = client.count.filter(|&count| count > 1).unwrap_or(0);
        rest.is_empty() || rest.parse().is_ok_and(|number| (1..=count).contains(&number))
    };
    !is_server_name(name) || scenario.clients.iter().any(has_it)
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

    pub fn job_of(&self, thread: ThreadId) -> &Job {
        &self.jobs[self.processes[self.threads[thread].process].client]
    }

    /// The hold on the first of the job's keys, which stands for the thread.
    pub fn first_hold(&self, thread: ThreadId) -> HoldId {
        self.threads[thread].holds.first
    }

    pub fn key_of(&self, thread: ThreadId) -> Key {
        self.holds[self.first_hold(thread)].key
    }

    pub fn hold_on(&self, thread: ThreadId, key: Key) -> Option<HoldId> {
        self.threads[thread].holds.iter().find(|&hold| self.holds[hold].key == key)
    }

    /// The record of the first thread that has this key.
    pub fn record_behind(&self, key: Key) -> RecordId {
        let first = self.holds.iter().find(|hold| hold.key == key);
        first.map_or(RecordId::new(0), |hold| self.threads[hold.thread].record)
    }

    /// Those that want the key, or use the record behind it.
    pub fn threads_around(&self, key: Key) -> impl Iterator<Item = ThreadId> {
        let record = self.record_behind(key);
        let is_around =
            move |&it: &ThreadId| self.threads[it].record == record || self.hold_on(it, key).is_some();
        self.threads.indices().filter(is_around)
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
        let mut taken = Taken::default();
        for (index, client) in scenario.clients.iter().enumerate() {
            self.add_client(index, client, &mut taken)
                .map_err(|(cause, key)| cause.at(Section::Client(index), key))?;
        }
        self.lock_keys = self.names.key_count();
        self.records = taken.records.key_count();
        self.add_libraries(scenario)?;
        self.add_special_stems();
        self.add_seats();
        if self.data.guard.needs_token() {
            self.add_counters();
        }
        Ok(())
    }

    fn add_seats(&mut self) {
        let is_pooled = self.servers.backend == Backend::Database && self.data.pooler != Pooler::None;
        self.servers.goes_by_seats = is_pooled || self.libraries.iter().any(|it| it.layout().has_ledger());
        let mut is_set = vec![false; self.lock_keys];
        for hold in &self.holds {
            let permits = self.libraries_used_by(hold.process).find_map(|library| library.permits);
            if let Some(permits) = permits.filter(|_| !is_set[hold.key.index()]) {
                is_set[hold.key.index()] = true;
                self.semaphores.push((hold.key, permits));
            }
        }
    }

    /// A client's name never has a space at its start, so these are nobody's.
    fn add_special_stems(&mut self) {
        if self.libraries.iter().any(|library| library.owner == Owner::Constant) {
            self.constant_stem = self.names.stem(" constant");
            self.stems.push(Ids::up_to(self.holds.len()));
        }
        if self.has(Action::UnlockElsewhere) {
            self.other_thread_stem = self.names.stem(" another-thread");
        }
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

    fn add_client(&mut self, index: usize, client: &Client, taken: &mut Taken) -> Blamed<()> {
        let name = client.name.as_deref().filter(|name| !name.is_empty()).ok_or((Cause::Missing, "name"))?;
        for (text, field) in [(name, "name"), (client.own_key(), "key")] {
            Limit::NameLength.admit(text.chars().count()).map_err(|cause| (cause, field))?;
        }
        let amount = |given: Option<u64>, field| match given.unwrap_or(1) {
            0 => Err((Cause::MustBePositive, field)),
            amount => Ok(amount.min(Limit::Threads.most() + 1) as usize),
        };
        let (count, threads) = (amount(client.count, "count")?, amount(client.threads, "threads")?);
        Limit::Processes.admit(self.processes.len() + count).map_err(|cause| (cause, "count"))?;
        Limit::Threads.admit(self.threads.len() + count * threads).map_err(|cause| (cause, "threads"))?;

        let job = Job::new(client, &mut self.services).map_err(|cause| (cause, "steps"))?;
        let holds = self.holds.len() + count * threads * job.keys.len();
        Limit::Holds.admit(holds).map_err(|cause| (cause, "steps"))?;
        let seats =
            self.seats(client, &job, threads, &mut taken.records).map_err(|cause| (cause, "steps"))?;
        self.names_keys |= job.keys != [client.own_key()];
        self.jobs.push(job);

        let taken = &mut taken.processes;
        let mut claim = |name: &str| match () {
            _ if is_reserved_name(name) => Err((Cause::ReservedName(name.into()), "name")),
            _ if taken.key_count() > taken.key(name).index() => {
                Err((Cause::DuplicateName(name.into()), "name"))
            }
            _ => Ok(()),
        };
        claim(name)?;
        for number in 1..=count {
            let name = if count == 1 { name.into() } else { format!("{name}{number}") };
            if count > 1 {
                claim(&name)?;
            }
            self.add_process(index, name, &seats).map_err(|cause| (cause, "name"))?;
        }
        Ok(())
    }

    fn seats(
        &mut self,
        client: &Client,
        job: &Job,
        threads: usize,
        records: &mut Names,
    ) -> Result<Vec<Seat>, Cause> {
        let mut first_places = FxHashMap::default();
        let mut seats = Vec::with_capacity(threads);
        for thread in 0..threads {
            let number = (thread + 1).to_string();
            let own = |key: &str| key.replace("{thread}", &number);
            let record = RecordId::new(records.key(&own(client.own_key())).index());
            let mut keys = Vec::new();
            for text in job.keys.iter().map(|key| own(key)) {
                let key = self.names.key(&text);
                if keys.iter().any(|&(earlier, _)| earlier == key) {
                    return Err(Cause::SameKeyTwice(text));
                }
                keys.push((key, *first_places.entry(key).or_insert(thread * job.keys.len() + keys.len())));
            }
            seats.push(Seat { record, keys });
        }
        Ok(seats)
    }

    fn add_process(&mut self, client: usize, name: String, seats: &[Seat]) -> Result<(), Cause> {
        let process = self.processes.next_idx();
        let threads = Ids { first: self.threads.next_idx(), count: seats.len() };
        let holds = Ids { first: self.holds.next_idx(), count: seats.len() * self.jobs[client].keys.len() };
        let stem = self.add_stem(&name, holds)?;
        for (seat, number) in seats.iter().zip(1..) {
            let own = Ids { first: self.holds.next_idx(), count: seat.keys.len() };
            let stem = self.add_stem(&format!("{name}:{number}"), own)?;
            let thread = self.threads.push(Thread { process, holds: own, record: seat.record, stem });
            for &(key, first_place) in &seat.keys {
                let sibling = holds.first + first_place;
                self.holds.push(Hold { thread, process, key, counter: None, sibling });
            }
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
