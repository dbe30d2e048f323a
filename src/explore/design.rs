//! A scenario without its faults and starts: the pairs of clients that can meet on a key.

use super::Harms;
use super::limits::{MOST_PERMITS, beyond_pairs, may_wait_in_a_ring, up_to_latency};
use super::probe::{lease_of, usual_bound};
use crate::client::Backend;
use crate::plan::{Job, Plan};
use crate::scenario::time::LONGEST;
use crate::scenario::{Action, Client, HarmKind, MS, Micros, Moment, OnFail, SECOND, Scenario, Span};
use crate::trace::{HoldId, LibraryId, RecordId, ThreadId};

/// With more different pairs than this, the rest are left out, and nothing is said to hold.
const MOST_PAIRS: usize = 12;
/// A third of such races leave the winner a bare majority that has a given node.
const RACE_SEEDS: u64 = 16;
/// A harm in one run of fifty is then found nineteen times in twenty.
const SAMPLE_SEEDS: u64 = 150;
/// With no latency at all, no fault could fall between a request and its reply.
const LEAST_LATENCY: Micros = MS / 10;

pub struct Design {
    /// Each has the client that faults single out, and then its rival. Each does its job once.
    pub(super) pairs: Vec<Scenario>,
    pub(super) has_more_pairs: bool,
    /// Every client, as often and when the file says, with no fault.
    pub(super) as_written: Scenario,
    /// The same with the file's fault, if it has just one, on one party.
    pub(super) with_own_fault: Option<Scenario>,
    /// Where nodes vote and latency varies, pairs that come at once under several seeds, so that the vote splits.
    pub(super) races: Vec<Scenario>,
    pub(super) harms: Harms,
    /// The harms that it cannot be shown to hold against.
    pub(super) unproved: Harms,
    /// The pairs in which a commit with no length of its own follows the unlock, with that commit made slow.
    pub(super) slow_commits: Vec<Scenario>,
    /// Where one slow message or the middle of a range can decide, the pairs with their ranges left as they are.
    unpinned: Vec<Scenario>,
    /// Where clients may wait in a ring, all of them starting together.
    all_at_once: Option<Scenario>,
    /// The largest fault that is tried.
    pub longest: Micros,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Thing {
    Key(usize),
    Record(RecordId),
}

/// A thread's keys, and its record.
type Uses = Vec<Thing>;

/// One thread of a role, counted from 0.
type Actor<'r> = (&'r Role, usize);

/// One way in which clients lock and work.
struct Role {
    client: Client,
    /// The index of its table.
    table: usize,
    library: LibraryId,
    locks: bool,
    /// What each of its threads uses.
    threads: Vec<Uses>,
    /// All of those in order, each with the first thread that uses it.
    users: Vec<(Thing, usize)>,
    /// Whether several processes play it.
    is_shared: bool,
}

impl Role {
    fn takes(&self, action: Action) -> bool {
        (self.locks || action != Action::Lock) && self.client.job().iter().any(|step| step.action == action)
    }
}

impl Design {
    pub fn new(scenario: &Scenario, plan: &Plan) -> Design {
        let as_written = Scenario {
            about: None,
            steps: Vec::new(),
            question: Default::default(),
            ..scenario.without_faults()
        };
        let roles = roles(scenario, plan);
        let mut meetings = roles.iter().flat_map(|role| meetings_of(role, &roles));
        let (mut pairs, mut races, mut unpinned) = (Vec::new(), Vec::new(), Vec::new());
        let mut slow_commits = Vec::new();
        let harms = Harms::possible_in(plan);
        let mut unproved = up_to_latency(plan).among(harms);
        for [first, rival] in meetings.by_ref().take(MOST_PAIRS) {
            let pair = pair(&as_written, [first, rival], lead(plan));
            unpinned.extend((!unproved.is_empty()).then(|| pair.clone()));
            if plan.jobs[first.0.table].lengths().any(|length| length.is_range()) {
                unpinned.push(with_rival_at_any_time(&pair, plan));
            }
            if plan.servers.voters() > 1 && plan.latency.is_range() {
                let race =
                    Scenario { network: pair.network.clone(), ..pinned(&pair, plan, |span| span.high) };
                races.extend((1..=RACE_SEEDS).map(|seed| Scenario { seed: Some(seed), ..race.clone() }));
            }
            let [slow, fast] = [pinned(&pair, plan, |span| span.high), pinned(&pair, plan, |span| span.low)];
            slow_commits.extend(with_slow_commit(&fast, &plan.jobs[first.0.table], plan));
            let unlocks_unheld = plan.libraries[rival.0.library].on_fail != OnFail::End;
            let trio = unlocks_unheld.then(|| with_loser(&slow, plan));
            let permits = plan.libraries[rival.0.library].permits.filter(|&permits| permits <= MOST_PERMITS);
            let crowd = permits.map(|permits| with_crowd(trio.as_ref().unwrap_or(&slow), permits));
            for pinned in [slow, fast].into_iter().chain(trio).chain(crowd) {
                if !pairs.contains(&pinned) {
                    pairs.push(pinned);
                }
            }
        }
        let has_more_pairs = meetings.next().is_some();
        let is_single = matches!(&plan.faults.raw[..], [fault] if fault.on.len() <= 1);
        let with_own_fault =
            is_single.then(|| Scenario { faults: scenario.faults.clone(), ..as_written.clone() });
        let mut all_at_once = None;
        if may_wait_in_a_ring(plan) {
            let clients = as_written.clients.iter().map(|client| Client { start: None, ..client.clone() });
            all_at_once = Some(Scenario { clients: clients.collect(), ..as_written.clone() });
            unproved = unproved.with(Harms::only(HarmKind::Stuck));
        }
        unproved = unproved.with(beyond_pairs(plan).among(harms));
        let longest = usual_bound(plan);
        Design {
            pairs,
            has_more_pairs,
            as_written,
            with_own_fault,
            races,
            harms,
            unproved,
            slow_commits,
            unpinned,
            all_at_once,
            longest,
        }
    }

    /// Some runs with no fault that the pinned pairs do not stand for.
    pub(super) fn samples(&self) -> impl Iterator<Item = Scenario> {
        let seeded = self
            .unpinned
            .iter()
            .flat_map(|pair| (1..=SAMPLE_SEEDS).map(|seed| Scenario { seed: Some(seed), ..pair.clone() }));
        seeded.chain(self.all_at_once.clone())
    }

    /// With another bound on the size of faults.
    pub fn up_to(self, longest: Micros) -> Design {
        Design { longest, ..self }
    }
}

fn uses_of(thread: ThreadId, plan: &Plan) -> Uses {
    let thread = &plan.threads[thread];
    let keys = thread.holds.iter().map(|hold| Thing::Key(plan.holds[hold].key.index()));
    keys.chain([Thing::Record(thread.record)]).collect()
}

fn roles(scenario: &Scenario, plan: &Plan) -> Vec<Role> {
    let mut roles: Vec<Role> = Vec::new();
    for process in &plan.processes {
        let uses: Vec<Uses> = process.threads.iter().map(|thread| uses_of(thread, plan)).collect();
        let of_thread =
            |(thread, uses): (usize, &Uses)| uses.iter().map(|&it| (it, thread)).collect::<Vec<_>>();
        let mut users: Vec<(Thing, usize)> = uses.iter().enumerate().flat_map(of_thread).collect();
        users.sort_unstable();
        users.dedup_by_key(|(thing, _)| *thing);
        // Threads on one key meet inside their process, and two show that as well as twenty.
        let record = plan.threads[process.threads.first].record;
        let shares_key = |hold: HoldId| plan.holds[hold].sibling != hold;
        let shares_record = process.threads.iter().skip(1).any(|it| plan.threads[it].record == record);
        let threads = (shares_record || process.holds.iter().any(shares_key)).then_some(2);
        for (changes, &(_, library)) in process.libraries.iter().enumerate() {
            let is_same = |role: &&mut Role| {
                (role.library, &role.threads, role.client.threads) == (library, &uses, threads)
                    && plan.jobs[role.table].keys == plan.jobs[process.client].keys
                    && plan.jobs[role.table].steps == plan.jobs[process.client].steps
            };
            if let Some(role) = roles.iter_mut().find(is_same) {
                role.is_shared = true;
                continue;
            }
            let given = &scenario.clients[process.client];
            let lock = if changes == 0 { given.lock.clone() } else { plan.libraries[library].as_settings() };
            let client = Client { count: None, threads, repeat: None, lock, ..given.clone() };
            let locks = plan.libraries[library].backend() != Backend::None;
            roles.push(Role {
                client,
                table: process.client,
                library,
                locks,
                threads: uses.clone(),
                users: users.clone(),
                is_shared: false,
            });
        }
    }
    roles
}

/// A pair of threads for each way in which those of two roles can want the same keys or record.
fn threads_that_meet<'r>(role: &'r Role, rival: &'r Role) -> Vec<[Actor<'r>; 2]> {
    let (mut pairs, mut ways) = (Vec::new(), Vec::new());
    for (ours, uses) in role.threads.iter().enumerate() {
        let user_of = |thing: &Thing| rival.users.binary_search_by_key(thing, |&(thing, _)| thing).ok();
        for theirs in uses.iter().filter_map(user_of).map(|place| rival.users[place].1) {
            let place_of = |thing: &Thing| rival.threads[theirs].iter().position(|other| other == thing);
            let way: Vec<Option<usize>> = uses.iter().map(place_of).collect();
            if !ways.contains(&way) {
                ways.push(way);
                pairs.push([(role, ours), (rival, theirs)]);
            }
        }
    }
    pairs
}

/// The role with each that wants its record or one of its keys. One that has no match among them meets a copy of itself.
fn meetings_of<'r>(role: &'r Role, roles: &'r [Role]) -> Vec<[Actor<'r>; 2]> {
    let others = roles.iter().filter(|&other| !std::ptr::eq(other, role));
    let mut meetings: Vec<_> = others.flat_map(|rival| threads_that_meet(role, rival)).collect();
    // A client that takes no lock on a key of its own is a bystander, unless all are like that.
    let is_bystander = !role.locks && roles.iter().any(|other| other.locks);
    let has_rival = |test: &dyn Fn(&Role) -> bool| meetings.iter().any(|[_, (rival, _)]| test(rival));
    let is_only_one = |action| role.takes(action) && !has_rival(&|rival| rival.takes(action));
    let is_unmatched =
        meetings.is_empty() || [Action::Lock, Action::Write, Action::Call].into_iter().any(is_only_one);
    if role.is_shared || (is_unmatched && !is_bystander) {
        meetings.extend(threads_that_meet(role, role));
    }
    meetings
}

/// How long before the first job a fault can begin, or the rival: time for a whole job, and for a failover.
fn lead(plan: &Plan) -> Micros {
    let servers = &plan.servers;
    let failover =
        if servers.is_replicated() { servers.failover_time() + servers.demotion_time() } else { 0 };
    let least_hold = plan.libraries.iter().map(|library| library.hold_at_least).max().unwrap_or(0);
    let longest_job = plan.longest_job().max(least_hold);
    ((longest_job + lease_of(plan) + failover) / SECOND + 1).min(LONGEST / SECOND / 4) * SECOND
}

/// The client that plays one thread's part. Threads that meet inside their process stay two.
fn client_of((role, thread): Actor, start: Micros) -> Client {
    let mut client = Client { start: Some(Moment::at(start)), ..role.client.clone() };
    if client.threads.is_none() || thread > 0 {
        client.threads = None;
        let names = client.steps.iter_mut().flatten().filter(|step| step.action.is_on_lock());
        for key in names.map(|step| &mut step.name).chain([&mut client.key]).flatten() {
            *key = key.replace("{thread}", &(thread + 1).to_string());
        }
    }
    client
}

fn pair(design: &Scenario, [first, rival]: [Actor; 2], lead: Micros) -> Scenario {
    let (first, mut rival) = (client_of(first, lead), Client { threads: None, ..client_of(rival, lead) });
    if rival.name == first.name {
        rival.name = Some(if first.name.as_deref() == Some("B") { "A" } else { "B" }.into());
    }
    Scenario {
        clients: vec![first, rival],
        changes: Vec::new(),
        duration: None,
        clock: None,
        ..design.clone()
    }
}

fn with_rival_at_any_time(pair: &Scenario, plan: &Plan) -> Scenario {
    let mut spread = pair.clone();
    if let Some(start) = &mut spread.clients[1].start {
        start.span = Span::between(start.span.low, start.span.low + plan.longest_job().min(start.span.low));
    }
    spread
}

/// A commit's usual length is only a guess. Outside the lock it can take longer than any rival needs to read.
fn with_slow_commit(pair: &Scenario, first_job: &Job, plan: &Plan) -> Option<Scenario> {
    let slow = Span::exactly(((plan.longest_job() / SECOND + 1) * SECOND).min(LONGEST));
    let mut slowed = pair.clone();
    let steps = slowed.clients[0].steps.as_mut()?;
    for place in first_job.commits_after_unlock() {
        steps[place].length.get_or_insert(slow);
    }
    (slowed != *pair).then_some(slowed)
}

/// Adds a copy of the rival that comes just after the first client is in. What it does once it has been turned
/// away can open the door to a third.
fn with_loser(pair: &Scenario, plan: &Plan) -> Scenario {
    let mut trio = pair.clone();
    let is_free = |name: &&str| pair.clients.iter().all(|client| client.name.as_deref() != Some(name));
    let soon = 10 * pair.network.latency.unwrap_or(plan.latency).high;
    let loser = Client {
        name: ["C", "B", "A"].into_iter().find(is_free).map(String::from),
        start: pair.clients[0].start.map(|start| start.shifted(soon)),
        ..pair.clients[1].clone()
    };
    trio.clients.insert(1, loser);
    trio
}

/// Gives the rival a thread for each permit, and one that finds any permit too many.
fn with_crowd(pair: &Scenario, permits: u32) -> Scenario {
    let mut crowded = pair.clone();
    if let Some(rival) = crowded.clients.last_mut() {
        rival.threads = Some(u64::from(permits) + 1);
    }
    crowded
}

/// The first client works as long as it can, and replicas lag as much. The rival and the network take this end
/// of their ranges.
fn pinned(pair: &Scenario, plan: &Plan, end: fn(Span) -> Micros) -> Scenario {
    let mut pinned = pair.clone();
    for (client, end) in pinned.clients.iter_mut().zip([|span: Span| span.high, end]) {
        let lengths = client.steps.iter_mut().flatten().map(|step| &mut step.length);
        for length in lengths.chain([&mut client.work]).flatten() {
            *length = Span::exactly(end(length.bounds()));
        }
    }
    if plan.latency.is_range() || plan.latency.low == 0 {
        let latency = end(plan.latency.bounds());
        let latency =
            if latency == 0 || plan.latency.has_tail { latency.max(LEAST_LATENCY) } else { latency };
        pinned.network.latency = Some(Span::exactly(latency));
    }
    pinned.redis.replication_lag = pinned.redis.replication_lag.map(|lag| Span::exactly(lag.bounds().high));
    pinned
}
