//! What a sample's file can ask about a client: conditions and values.

use crate::client::{Library, Objection};
use crate::plan::{Job, Plan};
use crate::scenario::time::decimal;
use crate::scenario::{
    Action, Guard, Lease, LockSettings, MS, Micros, OnFail, OnLoss, Retry, SECOND, Span, Table, Version,
};
use crate::trace::ProcessId;

/// node-redlock's default `automaticExtensionThreshold`, and how far under the lease it must stay.
const USUAL_THRESHOLD: Micros = 500 * MS;
const THRESHOLD_MARGIN: Micros = 100 * MS;

pub struct Settings<'p> {
    pub plan: &'p Plan,
    pub library: &'p Library,
    pub job: &'p Job,
    /// The job's keys, with `{thread}` filled in.
    pub keys: Vec<&'p str>,
    chosen: LockSettings,
    /// What this version of the library does with this lease, if it is told nothing else.
    usual: LockSettings,
}

impl<'p> Settings<'p> {
    pub fn new(plan: &'p Plan, process: ProcessId, time: Micros) -> Self {
        let library = plan.library_of(process, time);
        let process = &plan.processes[process];
        let holds = plan.threads[process.threads.first].holds;
        let bare =
            LockSettings { recipe: Some(library.recipe), version: library.version, ..Default::default() };
        let defaults = |settings| Library::on(settings, &plan.servers).unwrap_or(*library).as_settings();
        let leased = LockSettings { lease: Some(Lease(library.lease)), ..bare.clone() };
        Settings {
            plan,
            library,
            job: &plan.jobs[process.client],
            keys: holds.iter().map(|hold| plan.names.key_text(plan.holds[hold].key)).collect(),
            chosen: library.as_settings(),
            usual: LockSettings { lease: defaults(&bare).lease, ..defaults(&leased) },
        }
    }

    pub fn lock_keys(&self) -> &'static [&'static str] {
        self.chosen.keys()
    }

    /// A `[lock]` key's value, as a file would have it.
    pub fn spelled(&self, key: &str) -> String {
        spell(&self.chosen, key)
    }

    pub fn is_changed(&self, key: &str) -> bool {
        spell(&self.chosen, key) != spell(&self.usual, key)
    }

    /// Whether some statement of the job carries a token.
    pub fn is_fenced(&self) -> bool {
        let reads = self.job.steps.iter().any(|step| step.action.is_read());
        let guard = self.plan.data.guard;
        guard.needs_token() && (self.job.has(Action::Write) || (reads && guard == Guard::FencingReads))
    }

    /// For each step, how often the job has its key locked as the step begins.
    pub fn depths(&self) -> Vec<usize> {
        self.job.with_depths().map(|(_, depth)| depth).collect()
    }

    fn has_step(&self, is_wanted: impl Fn(Action, usize) -> bool) -> bool {
        self.job.with_depths().any(|(step, depth)| is_wanted(step.action, depth))
    }

    /// `key=word` is about a `[lock]` key or the topology, `changed:key` about the former, `since:3.19` about
    /// the version, and `has:check` about the steps. Any other name is false unless the file says `@let`.
    pub fn holds(&self, condition: &str) -> bool {
        let library = self.library;
        match condition.split_once([':', '=']).unwrap_or((condition, "")) {
            ("watchdog", "") => library.watchdog,
            ("lease", "") => library.lease.is_some(),
            ("timeout", "") => library.timeout.is_some(),
            ("tries", "") => library.tries.is_some(),
            ("quorum", "") => library.quorum.is_some(),
            ("sync", "") => library.sync,
            ("waits", _) => library.wait != Some(0),
            ("deadline", _) => library.wait.is_some_and(|wait| wait > 0),
            ("jitter", _) => self.gap().low != self.gap().high,
            ("tail", _) => self.gap().has_tail,
            ("aborts", _) => library.watchdog && library.on_loss == OnLoss::Abort,
            ("least-hold", _) => library.hold_at_least > 0,
            ("renews-too-soon", _) => self.asked_threshold() > self.threshold() && !library.throws(),
            ("fenced", _) => self.is_fenced(),
            ("many", _) => self.plan.servers.voters() > 1,
            ("replicas", _) => self.plan.servers.has_replicas(),
            ("relocks", _) => self.has_step(|action, depth| action == Action::Lock && depth > 0),
            ("unlocks-unheld", _) => self.has_step(|action, depth| {
                action.is_unlock() && (depth == 0 || library.on_fail != OnFail::End)
            }),
            ("topology", word) => self.plan.servers.topology.word() == word,
            ("has", word) => self.has_step(|action, _| action.word() == word),
            ("changed", key) => self.is_changed(key),
            ("since", version) => library.version.is_some_and(|own| own >= read_version(version)),
            (_, "") => false,
            (key, word) => self.spelled(key).trim_matches('"') == word,
        }
    }

    /// A library that cannot listen for the unlock polls at the usual rate.
    fn gap(&self) -> Span {
        match self.library.retry {
            Retry::Every(gap) => gap,
            Retry::Notify => Span::exactly(100 * MS),
        }
    }

    /// For a library that has no deadline.
    fn tries_within_wait(&self) -> u64 {
        let gap = self.gap();
        let fitting = self.library.wait.map(|wait| 1 + (2 * wait / (gap.low + gap.high).max(1)) as u64);
        fitting.into_iter().chain(self.library.tries).min().unwrap_or(u64::MAX)
    }

    /// node-redlock renews this long before the validity ends.
    fn asked_threshold(&self) -> Micros {
        self.library.validity().unwrap_or(0) - self.library.renew_every
    }

    fn threshold(&self) -> Micros {
        let most = self.library.lease.unwrap_or(0) - THRESHOLD_MARGIN;
        if self.library.throws() { USUAL_THRESHOLD } else { self.asked_threshold().min(most) }
    }

    fn length(&self, name: &str) -> Micros {
        let (library, gap) = (self.library, self.gap());
        match (name, library.objection) {
            ("session", Some(Objection::SessionChanged { asked })) => asked,
            ("lease" | "session", _) => library.lease.unwrap_or(0),
            ("validity", _) => library.validity().unwrap_or(0).max(0),
            ("wait", _) => library.wait.unwrap_or(0),
            ("gap", _) => (gap.low + gap.high) / 2,
            ("jitter", _) => (gap.high - gap.low) / 2,
            ("shortest", _) => gap.low,
            ("longest", _) => gap.high,
            ("renew", _) => library.renew_every,
            ("threshold", _) => self.threshold(),
            ("timeout", _) => library.timeout.unwrap_or(0),
            ("stop", _) => library.stop_after,
            ("deadline", _) => library.renew_deadline.unwrap_or(0),
            ("least", _) => library.hold_at_least,
            _ => unreachable!("a sample asks for {name}, which is no length"),
        }
    }

    /// A length's name ends in its unit: `_s`, `_ms`, `_whole` for whole seconds, or Java's `_long` or `_int` of
    /// milliseconds. Whole units are rounded up, as 0 often has a meaning of its own.
    pub fn value(&self, name: &str) -> String {
        let most = i64::from(i32::MAX);
        if let Some((name, unit)) = name.split_once('_') {
            let length = self.length(name);
            let whole = |unit: Micros| (length + unit - 1).div_euclid(unit);
            return match unit {
                "s" => decimal(length, SECOND),
                "whole" => whole(SECOND).to_string(),
                "int" => whole(MS).min(most).to_string(),
                "long" if whole(MS) > most => format!("{}L", whole(MS)),
                _ => whole(MS).to_string(),
            };
        }
        let (library, servers) = (self.library, &self.plan.servers);
        match name {
            "version" => match library.version {
                Some(version) => version.to_string(),
                None => library.versions_run().last().copied().unwrap_or_default().into(),
            },
            "tries" => library.tries.unwrap_or(u64::MAX).min(most as u64).to_string(),
            "retries" => (self.tries_within_wait() - 1).to_string(),
            "resends" => library.resends.to_string(),
            "permits" => self.spelled("permits"),
            "quorum" => self.spelled("quorum"),
            "nodes" => servers.voters().to_string(),
            "needed" => library.needed(servers.voters() as u32).to_string(),
            "replicas" => (servers.nodes - 1).to_string(),
            _ => unreachable!("a sample asks for {name}, which is no setting"),
        }
    }
}

fn spell(settings: &LockSettings, key: &str) -> String {
    let Some(field) = settings.field(key) else { unreachable!("a sample asks for {key}, which is no key") };
    field.store(None).map(|value| value.to_string().trim().into()).unwrap_or_default()
}

fn read_version(text: &str) -> Version {
    let mut numbers = text.split('.').flat_map(str::parse);
    let mut next = || numbers.next().unwrap_or(0);
    Version(next(), next(), next())
}
