//! What each client is doing at the playhead, what the store holds, and what has become of the data.

use crate::analysis::{
    Belief, CallOutcome, Progress, Run, StepResult, Watchdog, belief_at, belief_of_thread, cast, progress_at,
    watchdog_at,
};
use crate::client::Backend;
use crate::draw::{Palette, Tone};
use crate::export::listing::listing;
use crate::page::lines::CarriedLine;
use crate::page::playback::CAST;
use crate::page::{LineId, Page};
use crate::redis::{Atom, Key};
use crate::scenario::{Action, MS, Micros};
use crate::text::{Lang, stage, timeline};
use crate::trace::{HoldId, NodeId, Party, Stored};

#[derive(Debug, PartialEq)]
pub struct Stage {
    pub actors: Vec<Actor>,
    /// What the rest of the key's rivals are doing.
    pub others: Option<String>,
    /// One for each of the actors' first few keys.
    pub stores: Vec<Store>,
    pub data: Data,
    pub is_outdated: bool,
}

#[derive(Debug, PartialEq)]
pub struct Actor {
    pub name: String,
    /// The client whose code can be edited here, if it can.
    pub client: Option<usize>,
    pub hue: usize,
    pub belief: &'static str,
    /// Whether it believes in a lock that is gone.
    pub is_mistaken: bool,
    pub is_frozen: bool,
    pub lines: Vec<CodeLine>,
    pub watchdog: String,
    pub watchdog_tone: Tone,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LineState {
    Past,
    Current,
    Ahead,
}

/// What a line has to do with one that is being dragged.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Carry {
    Carried,
    LandsAbove,
    LandsBelow,
}

#[derive(Debug, PartialEq)]
pub struct CodeLine {
    pub code: String,
    /// `None` for a line that is no step, or cannot be edited.
    pub id: Option<LineId>,
    pub carry: Option<Carry>,
    pub state: LineState,
    pub note: String,
    pub tone: Tone,
}

#[derive(Debug, PartialEq)]
pub struct Store {
    /// With the node, where a replica may have another answer.
    pub name: String,
    pub key: String,
    pub owner: String,
    pub hue: Option<usize>,
    /// In thousandths of the TTL that the key was last given.
    pub left: u16,
    pub ttl: String,
    /// Who believes in a key that the store does not have.
    pub warning: String,
}

#[derive(Debug, PartialEq)]
pub struct Data {
    pub record: String,
    pub harm: Option<String>,
    /// Each service's name, how often it has been called, and whether that is too often.
    pub services: Vec<(String, String, bool)>,
}

const MOST_STORES: usize = 3;
const MOST_SERVICES: usize = 3;

/// A run at one instant.
#[derive(Clone, Copy)]
struct Instant<'a> {
    is_editable: bool,
    carried: Option<CarriedLine>,
    run: &'a Run,
    key: Key,
    time: Micros,
    lang: Lang,
}

impl Page {
    pub(super) fn stage(&self) -> Stage {
        let (run, key, lang) = (&**self.editor.run(), self.shown_key(), self.lang());
        let instant = Instant {
            is_editable: self.is_editable() && self.has_verdict(),
            carried: self.carried_line,
            run,
            key,
            time: self.editor.playhead.min(run.findings.history.end),
            lang,
        };
        let cast = cast(run, key, CAST);
        let mut keys = vec![key];
        for hold in cast.iter().flat_map(|&hold| run.plan.threads[run.plan.holds[hold].thread].holds.iter()) {
            keys.extend(Some(run.plan.holds[hold].key).filter(|key| !keys.contains(key)));
        }
        let on_key = run.plan.holds.indices().filter(|&hold| run.plan.holds[hold].key == key);
        let others: Vec<Belief> = on_key
            .filter(|hold| !cast.contains(hold))
            .map(|hold| belief_at(run, hold, instant.time))
            .collect();
        let holding = others.iter().filter(|belief| matches!(belief, Belief::Holds { .. })).count();
        Stage {
            actors: cast.iter().map(|&hold| instant.actor(hold)).collect(),
            others: (!others.is_empty()).then(|| lang.others_on_key(holding, others.len())),
            stores: keys
                .into_iter()
                .take(MOST_STORES)
                .map(|key| Instant { key, ..instant }.store(&cast))
                .collect(),
            data: instant.data(),
            is_outdated: !self.has_verdict(),
        }
    }
}

impl Instant<'_> {
    fn actor(&self, hold: HoldId) -> Actor {
        let Instant { run, time, lang, .. } = *self;
        let (plan, process) = (&run.plan, run.plan.holds[hold].process);
        let thread = plan.holds[hold].thread;
        let belief = belief_of_thread(run, thread, time);
        let library = plan.library_of(process, time);
        let takes_lock = library.backend() != Backend::None && plan.job_of(thread).has(Action::Lock);
        let watchdogs = plan.threads[thread].holds.iter().map(|hold| watchdog_at(run, hold, time));
        let watchdog = watchdogs.min_by_key(|&it| it == Watchdog::Idle).unwrap_or(Watchdog::None);
        let progress = progress_at(run, thread, time);
        let steps = &plan.job_of(thread).steps;
        let is_unlocking = belief == Belief::RunsUnlocked
            && progress.current.is_some_and(|step| steps[step].action.is_unlock());
        Actor {
            name: lang.client_title(&plan.holder_name(hold)),
            client: self.is_editable.then_some(plan.processes[process].client),
            hue: Palette::hue(plan, process),
            belief: if is_unlocking { lang.of(stage::UNLOCKING) } else { lang.belief(belief) },
            is_mistaken: belief == Belief::Holds { backed: false },
            is_frozen: run.findings.history.is_frozen_at(process, time),
            lines: self.lines(hold, progress),
            watchdog: if takes_lock { lang.watchdog(watchdog, library) } else { String::new() },
            watchdog_tone: match watchdog {
                Watchdog::Overdue(_) | Watchdog::Retrying | Watchdog::Stopped => Tone::Warning,
                _ => Tone::Plain,
            },
        }
    }

    fn lines(&self, hold: HoldId, Progress { results, current }: Progress) -> Vec<CodeLine> {
        let Instant { run, time, lang, .. } = *self;
        let (plan, process) = (&run.plan, run.plan.holds[hold].process);
        let call = run.findings.history.holds[hold].latest_stretch(time).and_then(|stretch| stretch.call);
        let library = call.map_or(plan.library_of(process, time), |call| &plan.libraries[call.library]);
        let thread = plan.holds[hold].thread;
        let job = plan.job_of(thread);
        let mut lines: Vec<CodeLine> = Vec::new();
        for line in listing(job, library, plan) {
            let id = line.step.map(|step| LineId { thread, step }).filter(|_| self.is_editable);
            // A line that is no step goes with the one before it.
            let follows_past = lines.last().is_some_and(|last| last.state == LineState::Past);
            let result = line
                .step
                .map_or(if follows_past { StepResult::Done } else { StepResult::Ahead }, |it| results[it]);
            lines.push(CodeLine {
                code: line.code,
                id,
                carry: id.and_then(|id| self.carry(id)),
                state: match result {
                    _ if line.step.is_some() && line.step == current => LineState::Current,
                    StepResult::Ahead => LineState::Ahead,
                    _ => LineState::Past,
                },
                note: line
                    .step
                    .map(|step| lang.step_result(result, &job.steps[step], plan))
                    .unwrap_or_default(),
                tone: match result {
                    StepResult::BadWrite | StepResult::Called(CallOutcome::Repeated) => Tone::Harm,
                    StepResult::RolledBack | StepResult::Read(_, true) => Tone::Warning,
                    StepResult::Returned(false) | StepResult::TimedOut | StepResult::WriteRefused => {
                        Tone::Warning
                    }
                    _ => Tone::Plain,
                },
            });
        }
        lines
    }

    fn carry(&self, id: LineId) -> Option<Carry> {
        let CarriedLine { line, to } = self.carried.filter(|it| it.line.thread == id.thread)?;
        match id.step {
            step if step == line.step => Some(Carry::Carried),
            step if step != to => None,
            _ => Some(if to < line.step { Carry::LandsAbove } else { Carry::LandsBelow }),
        }
    }

    fn hold_of(&self, lock: Stored) -> Option<HoldId> {
        if let Atom::Word(word) = lock.owner { self.run.plan.hold_of(word, self.key) } else { None }
    }

    /// Of several nodes, it shows the TTL on the first that has the commonest owner.
    fn store(&self, cast: &[HoldId]) -> Store {
        let Instant { run, key, time, lang, .. } = *self;
        let (plan, history) = (&run.plan, &run.findings.history);
        let is_up = |node: &NodeId| !history.is_down_at(Party::Node(*node), time);
        let nodes: Vec<NodeId> =
            plan.servers.serving(history.primary_at(time)).iter().filter(is_up).collect();
        let changes = nodes.iter().filter_map(|&node| history.key_changes_until(key, node, time).last());
        let locks: Vec<(Micros, Stored)> =
            changes.filter_map(|change| Some((change.at, change.lock?))).collect();
        let count = |lock: Stored| locks.iter().filter(|other| other.1.owner == lock.owner).count();
        let shown = locks.iter().rev().max_by_key(|&&(_, lock)| count(lock)).copied();
        let name = |lock| {
            self.hold_of(lock).map_or_else(|| plan.names.atom_text(lock.owner), |it| plan.holder_name(it))
        };
        let owner = match shown {
            None => lang.of(if nodes.is_empty() { timeline::DOWN } else { stage::NO_KEY }).into(),
            Some((_, lock)) if plan.servers.voters() == 1 => lang.held_by(&name(lock), lock.owner, plan),
            Some((_, lock)) => lang.on_nodes(&name(lock), count(lock), plan.servers.voters()),
        };
        let (left, pttl) = match shown {
            None => (0, -2),
            Some((_, Stored { expires: None, .. })) => (1000, -1),
            Some((since, Stored { expires: Some(expires), .. })) => (
                (1000 * (expires - time) / (expires - since).max(1)).clamp(0, 1000),
                (expires - time - 1).max(0) / MS,
            ),
        };
        let permits = plan.semaphores.iter().find(|&&(other, _)| other == key).map(|&(_, permits)| permits);
        let left = match (shown, permits) {
            (Some((_, Stored { owner: Atom::Int(free), .. })), Some(permits)) => {
                (free.saturating_mul(1000) / i64::from(permits)).clamp(0, 1000)
            }
            _ => left,
        };
        let ttl = match !plan.servers.is_redis() || permits.is_some() {
            _ if nodes.is_empty() => String::new(),
            false => format!("PTTL {pttl}"),
            true if pttl < 0 => String::new(),
            true => lang.time_left(pttl * MS),
        };
        let mut on_key = cast.iter().filter_map(|&hold| plan.hold_on(plan.holds[hold].thread, key));
        let mistaken = on_key.find(|&hold| belief_at(run, hold, time) == Belief::Holds { backed: false });
        Store {
            name: match plan.servers.has_replicas() && !plan.servers.is_consensus() {
                true => format!("Redis {}", plan.party_name(Party::Node(history.primary_at(time)))),
                false => lang.store(plan).into(),
            },
            key: plan.names.key_text(key).into(),
            owner,
            hue: shown
                .and_then(|(_, lock)| self.hold_of(lock))
                .map(|hold| Palette::hue(plan, plan.holds[hold].process)),
            left: left as u16,
            ttl,
            warning: mistaken.map(|hold| lang.does_not_back(&plan.holder_name(hold))).unwrap_or_default(),
        }
    }

    fn data(&self) -> Data {
        let Instant { run, key, time, lang, .. } = *self;
        let (plan, findings, rules) = (&run.plan, &run.findings, &run.plan.data);
        let record = plan.record_behind(key);
        let state = findings.history.record_at(plan, record, time);
        let so_far = findings.bad_writes.iter().take_while(|bad| bad.write.at <= time);
        let bad_writes = so_far.filter(|bad| plan.threads[bad.write.thread].record == record).count() as u64;
        let harm =
            || lang.overdone(state.row.version.into(), rules).unwrap_or_else(|| lang.bad_writes(bad_writes));
        let service = |(service, &calls): (_, &u64)| {
            (plan.service_name(service).into(), lang.call_count(calls), rules.is_once() && calls > 1)
        };
        let row = lang.row(state.row, rules);
        Data {
            record: match state.writer {
                Some(thread) => lang.written_by(&row, &plan.thread_name(thread)),
                None if rules.most_writes().is_some() => row,
                None => lang.of(stage::NEVER_WRITTEN).into(),
            },
            harm: (bad_writes > 0).then(harm),
            services: plan.services().iter().zip(&state.calls).take(MOST_SERVICES).map(service).collect(),
        }
    }
}
