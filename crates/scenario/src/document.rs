//! A scenario exactly as its file gives it. A key that the file leaves out is `None`.

use super::table::table;
use super::{
    Anchor, Bucket, Cause, Claim, Clock, Condition, Duration, Edit, Error, Expect, FaultKind, Field, Guard,
    Isolation, Lease, Level, LockMode, Micros, Moment, Offset, OnError, OnFail, OnLoss, Owner, Patience,
    PauseSource, Persistence, Place, Pooler, Prediction, Quorum, Recipe, Release, Renew, ResourceKind, Retry,
    SECOND, Share, Span, Step, Table, Text, TokenSource, Topic, Topology, Version,
};

pub const FORMAT_VERSION: u64 = 1;

table!(Scenario {
    version: u64,
    title: Text,
    about: Text,
    topic: Topic,
    clock: Clock,
    seed: u64,
    duration: Duration,
} with {
    network: Network,
    redis: Redis,
    lock: LockSettings,
    resource: Resource,
    clients: Vec<Client>,
    faults: Vec<Fault>,
    changes: Vec<Change>,
    expect: Expect,
    fleet: Fleet,
    steps: Vec<LessonStep>,
    question: Question,
});

table!(Network { latency: Span });

table!(Redis {
    topology: Topology,
    replicas: u64,
    nodes: u64,
    replication_lag: Span,
    down_after: Duration,
    persistence: Persistence,
    min_replicas: u64,
    max_lag: Duration,
});

table!(LockSettings {
    recipe: Recipe,
    version: Version,
    lease: Lease,
    watchdog: bool,
    wait: Patience,
    retry: Retry,
    release: Release,
    renew: Renew,
    renew_every: Duration,
    on_renew_error: OnError,
    tries: u64,
    quorum: Quorum,
    token: TokenSource,
    on_loss: OnLoss,
    owner: Owner,
    sync: bool,
    timeout: Patience,
    resends: u64,
    on_fail: OnFail,
    stop_after: Duration,
    hold_at_least: Duration,
    mode: LockMode,
    permits: u64,
    renew_deadline: Duration,
    release_on_cancel: bool,
});

table!(Resource {
    kind: ResourceKind,
    guard: Guard,
    timeout: Duration,
    isolation: Isolation,
    idempotent_calls: bool,
    idle_timeout: Duration,
    pooler: Pooler,
    /// What the record is called, such as "stock", and what a write does to it, such as "sold".
    name: Text,
    verb: Text,
    /// How much a counter starts with. Each write takes one.
    value: u64,
});

table!(Client {
    name: String,
    count: u64,
    threads: u64,
    key: String,
    start: Moment,
    work: Span,
    steps: Vec<Step>,
    repeat: Span,
} with {
    lock: LockSettings,
});

table!(Fault {
    kind: FaultKind,
    on: Vec<String>,
    at: Moment,
    after: Anchor,
    /// The client whose step or command `after` waits for.
    of: String,
    lasts as "for": Span,
    from: Vec<String>,
    to: String,
    by: Offset,
    share: Share,
    period: Duration,
    power_loss: bool,
    run: String,
});

table!(Change {
    at: Moment,
    on: Vec<String>,
} with {
    lock: LockSettings,
});

table!(
    /// What the yearly odds assume.
    Fleet {
        instances: u64,
        /// How often one instance takes the lock, and for how long.
        every: Duration,
        hold: Duration,
        /// How many other instances want the same key.
        rivals: u64,
        source: PauseSource,
        /// How often one instance paused, or is assumed to, during `observed`.
        pauses: Vec<Bucket>,
        observed: Duration,
    }
);

table!(LessonStep {
    caption: Text,
    playhead: Moment,
    edits: Vec<Edit>,
    predict: bool,
    /// What the caption takes for granted about the run.
    shows: Vec<Condition>,
    /// And about the design, as in `[expect]`.
    holds: Vec<Claim>,
    breaks: Vec<Claim>,
    goal: Vec<Condition>,
    hint: Text,
    solution: Vec<Edit>,
});

table!(Question {
    prompt: Text,
    level: Level,
    notes: Text,
    follow_ups: Text,
    /// Whether the page opens with the outcome hidden, and then whether it has a Reveal button.
    hidden: bool,
    reveal: bool,
    /// The candidate's answer.
    prediction: Prediction,
    reasoning: String,
});

/// Names one table of a scenario.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Section {
    Top,
    Network,
    Redis,
    Lock,
    Resource,
    Client(usize),
    ClientLock(usize),
    Fault(usize),
    Change(usize),
    /// The lock settings that share a `[[change]]` table with its `at` and `on`.
    ChangeLock(usize),
    Expect,
    Fleet,
    Step(usize),
    Question,
}

impl Section {
    /// Every table's header, in the order that a new file lists them.
    pub const HEADERS: [Section; 11] = [
        Section::Network,
        Section::Redis,
        Section::Lock,
        Section::Resource,
        Section::Client(0),
        Section::Fault(0),
        Section::Change(0),
        Section::Fleet,
        Section::Expect,
        Section::Question,
        Section::Step(0),
    ];

    /// The top-level key that the section lives under.
    pub fn name(self) -> &'static str {
        match self {
            Section::Top => "",
            Section::Network => "network",
            Section::Redis => "redis",
            Section::Lock => "lock",
            Section::Resource => "resource",
            Section::Client(_) | Section::ClientLock(_) => "client",
            Section::Fault(_) => "fault",
            Section::Change(_) | Section::ChangeLock(_) => "change",
            Section::Expect => "expect",
            Section::Fleet => "fleet",
            Section::Step(_) => "step",
            Section::Question => "question",
        }
    }

    /// As the file writes it. The top of the file has none.
    pub fn header(self) -> String {
        match self {
            Section::Top => String::new(),
            Section::ClientLock(_) => "[client.lock]".into(),
            _ if self.index().is_some() => format!("[[{}]]", self.name()),
            _ => format!("[{}]", self.name()),
        }
    }

    /// Its position, if it is one of many.
    pub fn index(mut self) -> Option<usize> {
        self.index_mut().copied()
    }

    pub fn with_index(mut self, index: usize) -> Self {
        if let Some(own) = self.index_mut() {
            *own = index;
        }
        self
    }

    fn index_mut(&mut self) -> Option<&mut usize> {
        match self {
            Section::Client(index)
            | Section::ClientLock(index)
            | Section::Fault(index)
            | Section::Change(index)
            | Section::ChangeLock(index)
            | Section::Step(index) => Some(index),
            _ => None,
        }
    }

    /// The table of lock settings inside a client's.
    pub fn client_lock(self) -> Option<Section> {
        match self {
            Section::Client(index) => Some(Section::ClientLock(index)),
            _ => None,
        }
    }

    /// The lock settings that belong to a client or a change.
    pub fn lock_settings(self) -> Option<Section> {
        match self {
            Section::Client(index) => Some(Section::ClientLock(index)),
            Section::Change(index) => Some(Section::ChangeLock(index)),
            _ => None,
        }
    }
}

/// `table` and `table_mut` differ only in how they borrow.
macro_rules! section_of {
    ($scenario:ident, $section:ident, $get:ident $(, $mut:tt)?) => {
        Some(match $section {
            Section::Top => $scenario,
            Section::Network => &$($mut)? $scenario.network,
            Section::Redis => &$($mut)? $scenario.redis,
            Section::Lock => &$($mut)? $scenario.lock,
            Section::Resource => &$($mut)? $scenario.resource,
            Section::Client(index) => $scenario.clients.$get(index)?,
            Section::ClientLock(index) => &$($mut)? $scenario.clients.$get(index)?.lock,
            Section::Fault(index) => $scenario.faults.$get(index)?,
            Section::Change(index) => $scenario.changes.$get(index)?,
            Section::ChangeLock(index) => &$($mut)? $scenario.changes.$get(index)?.lock,
            Section::Expect => &$($mut)? $scenario.expect,
            Section::Fleet => &$($mut)? $scenario.fleet,
            Section::Step(index) => $scenario.steps.$get(index)?,
            Section::Question => &$($mut)? $scenario.question,
        })
    };
}

impl Scenario {
    /// One empty table of each kind, from which to learn the format's keys.
    pub fn with_every_table() -> Scenario {
        let mut scenario = Scenario::default();
        Section::HEADERS.into_iter().for_each(|header| scenario.append(header));
        scenario
    }

    /// The same with no faults, and so with nothing that is expected of its run.
    pub fn without_faults(&self) -> Scenario {
        Scenario { faults: Vec::new(), expect: Expect::default(), ..self.clone() }
    }

    /// Lengthens any `duration` to where a stretched run ended. A job that waits for ever is no reason to.
    pub fn fit_duration(&mut self, end: Micros, unfinished: u32) {
        if let Some(duration) = self.duration.as_mut().filter(|_| unfinished == 0) {
            duration.0 = duration.0.max(end);
        }
    }

    pub fn table(&self, section: Section) -> Option<&dyn Table> {
        section_of!(self, section, get)
    }

    pub fn table_mut(&mut self, section: Section) -> Option<&mut dyn Table> {
        section_of!(self, section, get_mut, mut)
    }

    pub fn field(&self, place: Place) -> Option<&dyn Field> {
        self.table(place.section)?.field(place.key)
    }

    /// The keys that the file writes directly in a section's table. A change's include its lock settings.
    pub fn places_in(&self, section: Section) -> impl Iterator<Item = Place> + use<> {
        let places = |section| {
            let keys = self.table(section).map(Table::keys).unwrap_or_default();
            keys.iter().map(move |&key| Place { section, key })
        };
        let lock = section.lock_settings().filter(|lock| matches!(lock, Section::ChangeLock(_)));
        places(section).chain(lock.map(places).into_iter().flatten())
    }

    /// Sets one key from typed text. Blank text unsets it.
    pub fn type_in(&mut self, place: Place, text: &str) -> Result<(), Error> {
        let clock = self.zero_clock();
        self.change_field(place, |field| field.type_in(text, clock))
    }

    pub(super) fn change_field(
        &mut self,
        place: Place,
        change: impl FnOnce(&mut dyn Field) -> Result<(), Cause>,
    ) -> Result<(), Error> {
        let field = self.table_mut(place.section).and_then(|table| table.field_mut(place.key));
        field.ok_or(Cause::Missing).and_then(change).map_err(|cause| cause.at(place.section, place.key))
    }

    /// The wall-clock time at time zero.
    pub fn zero_clock(&self) -> Option<Micros> {
        self.clock.map(|clock| clock.0)
    }

    /// How many tables of this section's kind there are.
    pub fn count(&self, section: Section) -> usize {
        match section {
            Section::Client(_) | Section::ClientLock(_) => self.clients.len(),
            Section::Fault(_) => self.faults.len(),
            Section::Step(_) => self.steps.len(),
            Section::Change(_) | Section::ChangeLock(_) => self.changes.len(),
            _ => 1,
        }
    }

    /// Adds an empty table, if the section is one of many.
    pub fn append(&mut self, section: Section) {
        match section {
            Section::Client(_) => self.clients.push(Client::default()),
            Section::Fault(_) => self.faults.push(Fault::default()),
            Section::Step(_) => self.steps.push(LessonStep::default()),
            Section::Change(_) => self.changes.push(Change::default()),
            _ => {}
        }
    }
}

impl Client {
    pub const DEFAULT_WORK: Span = Span::exactly(SECOND);
    pub const DEFAULT_KEY: &str = "lock";

    /// The key of its record, and of the lock steps that name none.
    pub fn own_key(&self) -> &str {
        self.key.as_deref().unwrap_or(Self::DEFAULT_KEY)
    }

    pub fn job(&self) -> &[Step] {
        self.steps.as_deref().unwrap_or(Step::DEFAULTS)
    }
}

impl LockSettings {
    /// These settings, with the gaps filled from `base`.
    pub fn over(&self, base: &LockSettings) -> LockSettings {
        macro_rules! merged {
            ($($key:ident)*) => { LockSettings { $($key: self.$key.or(base.$key)),* } };
        }
        let merged = merged!(recipe version lease watchdog wait retry release renew renew_every on_renew_error
            tries quorum token on_loss owner sync timeout resends on_fail stop_after hold_at_least
            mode permits renew_deadline release_on_cancel);
        LockSettings { version: self.version.or(base.version_for(merged.recipe)), ..merged }
    }

    /// Its `version`, unless that belongs to another library than this recipe's.
    pub fn version_for(&self, recipe: Option<Recipe>) -> Option<Version> {
        // Under any other recipe, and before those two had versions of their own, it is Redisson's.
        let library =
            |recipe: Option<Recipe>| recipe.filter(|it| matches!(it, Recipe::Spring | Recipe::RedisPy));
        let version = self.version?;
        let owner = library(self.recipe);
        let may_be_redissons = version < Version(5, 0, 0);
        let passes = match (owner, library(recipe)) {
            (Some(_), None) => may_be_redissons,
            (None, Some(_)) => !may_be_redissons,
            (owner, taker) => owner == taker,
        };
        passes.then_some(version)
    }
}
