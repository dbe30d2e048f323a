//! The inspector as data: which settings to show for the selection, with their values and defaults.

use super::Editor;
use super::edits::{ENDS, job_end};
use crate::client::Library;
use crate::draw::Item;
use crate::plan::{Plan, PlannedFault, can_hit};
use crate::scenario::*;
use crate::text::{Lang, editing as words, settings, timeline};
use crate::trace::{Party, ProcessId};

#[derive(Clone, Debug, PartialEq)]
pub struct Panel {
    pub title: String,
    pub rows: Vec<Row>,
    /// Rows that stay folded until asked for.
    pub more: Vec<Row>,
    pub note: Option<String>,
    pub can_delete: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub place: Place,
    pub label: &'static str,
    /// As the file has it. Empty if the file leaves it out.
    pub value: String,
    /// What applies then.
    pub default: String,
    pub control: Control,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Control {
    Text,
    /// Each option's value and label.
    Choice(Vec<(String, String)>),
    Steps,
}

struct Form<'a> {
    scenario: &'a Scenario,
    plan: &'a Plan,
    lang: Lang,
}

impl Form<'_> {
    /// A copy of the table with every default spelled out.
    fn defaults(&self, section: Section) -> Box<dyn Table> {
        let (scenario, plan) = (self.scenario, self.plan);
        let spelled_out = |settings: &LockSettings| {
            Library::new(settings)
                .map(|library| library.on(&plan.servers))
                .map(|library| library.as_settings())
                .unwrap_or_default()
        };
        match section {
            Section::Top => Box::new(Scenario { seed: Some(1), ..Scenario::default() }),
            Section::Network => Box::new(Network { latency: Some(plan.latency) }),
            Section::Redis => Box::new(plan.servers.as_settings()),
            Section::Resource => Box::new(Resource {
                kind: Some(plan.resource),
                guard: Some(plan.guard),
                timeout: Some(Duration(plan.db_timeout)),
            }),
            Section::ClientLock(index) => {
                Box::new(spelled_out(&scenario.clients[index].lock.over(&scenario.lock)))
            }
            Section::Lock | Section::ChangeLock(_) => Box::new(spelled_out(&scenario.lock)),
            Section::Client(_) => Box::new(Client {
                count: Some(1),
                threads: Some(1),
                key: Some("lock".into()),
                start: Some(scenario.moment(0)),
                work: Some(Client::DEFAULT_WORK),
                steps: Some(Step::DEFAULTS.into()),
                ..Client::default()
            }),
            Section::Fault(index) => Box::new(Fault {
                lasts: (plan.faults[index].kind == FaultKind::Failover)
                    .then(|| Span::exactly(plan.servers.failover_time())),
                share: Some(PlannedFault::DEFAULT_SHARE),
                period: Some(Duration(PlannedFault::DEFAULT_PERIOD)),
                power_loss: Some(false),
                ..Fault::default()
            }),
            _ => Box::new(Change::default()),
        }
    }

    /// `keys` are separated by spaces.
    fn rows(&self, section: Section, keys: &'static str) -> Vec<Row> {
        let (defaults, clock) = (self.defaults(section), self.scenario.zero_clock());
        let row = |key| {
            let place = Place { section, key };
            let field = self.scenario.field(place)?;
            let value = match (section, key) {
                (Section::Top, "title") => {
                    self.scenario.title.as_ref().map(|title| self.lang.text(title).into())
                }
                _ => field.typed(clock),
            };
            let default = defaults
                .field(key)
                .and_then(|field| field.typed(clock))
                .unwrap_or_else(|| self.lang.of(settings::absent(place)).into());
            let control = self.control(place, field.shape(), value.as_deref());
            Some(Row {
                place,
                label: self.lang.of(settings::label(place)?),
                value: value.unwrap_or_default(),
                default,
                control,
            })
        };
        keys.split_whitespace().filter_map(row).collect()
    }

    fn control(&self, place: Place, shape: Shape, value: Option<&str>) -> Control {
        let words = |words: &[&str]| {
            Control::Choice(words.iter().map(|&word| (word.into(), self.lang.option(place, word))).collect())
        };
        let parties = |is_apt: &dyn Fn(Party) -> bool| {
            let groups = self
                .scenario
                .clients
                .iter()
                .filter(|client| client.count > Some(1) && is_apt(Party::Process(ProcessId::FIRST)));
            let names =
                self.plan.parties().filter(|&party| is_apt(party)).map(|party| self.plan.party_name(party));
            Control::Choice(
                groups
                    .filter_map(|client| client.name.clone())
                    .chain(names)
                    .map(|name| (name.clone(), name))
                    .collect(),
            )
        };
        let is_list = value.is_some_and(|value| value.contains(", "));
        match (place.section, place.key, shape) {
            (_, _, Shape::Choice(options)) => words(options),
            (_, _, Shape::Flag) => words(&["true", "false"]),
            (_, _, Shape::Steps) => Control::Steps,
            (Section::Fault(index), "on", _) if !is_list && !self.plan.faults[index].kind.hits_links() => {
                parties(&|party| can_hit(self.plan.faults[index].kind, party))
            }
            (Section::Change(_), "on", _) | (_, "of", _) if !is_list => {
                parties(&|party| party.as_process().is_some())
            }
            (_, "to", _) => parties(&|party| party.as_node().is_some()),
            _ => Control::Text,
        }
    }

    fn topology_rows(&self) -> Vec<Row> {
        self.rows(
            Section::Redis,
            match self.plan.servers.topology {
                _ if self.plan.servers.consensus => "replicas down_after",
                Topology::Single => "topology persistence",
                Topology::Independent => "topology nodes persistence",
                _ => "topology replicas replication_lag down_after persistence min_replicas max_lag",
            },
        )
    }

    fn fault(&self, index: usize) -> Panel {
        let (section, fault) = (Section::Fault(index), &self.plan.faults[index]);
        let is_anchored = self.scenario.faults[index].after.is_some();
        let is_on_node = fault.on.iter().any(|party| party.as_node().is_some());
        let mut rows = self.rows(section, if fault.kind.follows_primary() { "" } else { "on" });
        rows.extend(self.rows(section, if is_anchored { "after of" } else { "at" }));
        let own_keys = fault.kind.own_keys().iter().filter(|&&key| key != "power_loss" || is_on_node);
        rows.extend(own_keys.flat_map(|key| self.rows(section, key)));
        match fault.kind {
            FaultKind::Failover if !self.plan.servers.consensus => {
                rows.extend(
                    self.rows(Section::Redis, "replication_lag down_after")
                        .into_iter()
                        .chain(self.rows(Section::Lock, "sync")),
                );
            }
            FaultKind::Crash if is_on_node => rows.extend(self.rows(Section::Redis, "persistence")),
            _ => {}
        }
        let more = self.rows(section, if is_anchored { "at" } else { "after" });
        Panel { more, ..self.panel(self.lang.fault_name(fault.kind, fault.on.first().copied()), rows, true) }
    }

    fn panel(&self, name: &str, rows: Vec<Row>, can_delete: bool) -> Panel {
        Panel { title: self.lang.selected(name), rows, more: Vec::new(), note: None, can_delete }
    }
}

const MAIN_LOCK_KEYS: &str = "recipe version lease watchdog wait";
const OTHER_LOCK_KEYS: &str =
    "retry tries release renew renew_every on_renew_error on_loss owner quorum token sync timeout resends";

impl Editor {
    /// The selection's panel, if anything is selected.
    pub fn selection_panel(&self, lang: Lang) -> Option<Panel> {
        let form = Form { scenario: &self.scenario, plan: &self.run.plan, lang };
        let lock_rows =
            |section| [form.rows(section, MAIN_LOCK_KEYS), form.rows(section, OTHER_LOCK_KEYS)].concat();
        Some(match self.selected? {
            Item::Fault(index) => form.fault(index),
            Item::Change(index) => {
                let (shown, more) = lock_rows(Section::ChangeLock(index))
                    .into_iter()
                    .partition(|row| row.place.key == "lease" || !row.value.is_empty());
                let rows = [form.rows(Section::Change(index), "on at"), shown].concat();
                Panel { more, ..form.panel(lang.of(timeline::LEASE_SETTING), rows, true) }
            }
            Item::Client(index) => {
                let section = Section::Client(index);
                let end = job_end(&self.run, index).map(|end| {
                    self.scenario.moment(super::snap::round(end, 100 * MS)).spell(self.run.plan.clock)
                });
                let ends = end.map(|value| Row {
                    place: Place { section, key: ENDS },
                    label: lang.of(words::ENDS),
                    value,
                    default: String::new(),
                    control: Control::Text,
                });
                let (own, inherited): (Vec<_>, _) =
                    lock_rows(Section::ClientLock(index)).into_iter().partition(|row| !row.value.is_empty());
                let rows = [
                    form.rows(section, "name start work"),
                    ends.into_iter().collect(),
                    form.rows(section, "steps"),
                    own,
                ]
                .concat();
                let more = [form.rows(section, "key count threads repeat"), inherited].concat();
                let name =
                    lang.client_title(self.scenario.clients[index].name.as_deref().unwrap_or_default());
                Panel { more, ..form.panel(&name, rows, self.scenario.clients.len() > 1) }
            }
            Item::Store => form.panel(
                lang.store(form.plan),
                [form.topology_rows(), form.rows(Section::Network, "latency")].concat(),
                false,
            ),
            Item::Database => form.panel(
                lang.of(timeline::DATABASE),
                form.rows(Section::Resource, "kind guard timeout"),
                false,
            ),
            Item::Lease { .. } => return None,
        })
    }

    /// The settings that every client shares.
    pub fn lock_panel(&self, lang: Lang) -> Panel {
        let form = Form { scenario: &self.scenario, plan: &self.run.plan, lang };
        let is_lockless = form.plan.locking_libraries().next().is_none();
        let mut rows = form.rows(Section::Lock, if is_lockless { "recipe" } else { MAIN_LOCK_KEYS });
        rows.retain(|row| row.place.key != "version" || !row.default.is_empty());
        let mut topology = form.topology_rows();
        rows.extend(topology.extract_if(.., |row| row.place.key == "topology"));
        rows.extend(form.rows(Section::Resource, "guard"));
        let mut more = form.rows(Section::Lock, OTHER_LOCK_KEYS);
        let mut quorums = form.plan.locking_libraries().filter(|library| library.quorum.is_some()).peekable();
        let lacks_token =
            form.plan.guard.needs_token() && quorums.peek().is_some() && form.plan.servers.voters() > 1;
        rows.extend(
            more.extract_if(.., |row| !row.value.is_empty() || (lacks_token && row.place.key == "token")),
        );
        more.extend(
            [
                topology,
                form.rows(Section::Network, "latency"),
                form.rows(Section::Top, "title clock duration seed"),
            ]
            .concat(),
        );
        let note = (lacks_token && quorums.any(|library| library.token == TokenSource::Store))
            .then(|| lang.of(words::NO_SOUND_TOKEN).into());
        Panel { title: lang.of(words::LOCK).into(), rows, more, note, can_delete: false }
    }
}
