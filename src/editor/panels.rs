//! Which settings to show for the selection, and for the lock.

use super::Editor;
use super::form::{Control, Form, Row};
use super::settings::{ENDS, TENTH, job_end};
use super::snap::round;
use crate::client::Backend;
use crate::draw::Item;
use crate::scenario::{Action, FaultKind, Micros, Place, Section, TokenSource, Topology};
use crate::text::{Lang, editing as words, timeline};

const FIRST_LOCK_KEYS: &[&str] = &["recipe", "lease", "watchdog", "mode", "permits", "renew_deadline"];
const OTHER_LOCK_KEYS: &[&str] = &[
    "version",
    "wait",
    "retry",
    "tries",
    "release",
    "renew",
    "renew_every",
    "on_renew_error",
    "on_loss",
    "stop_after",
    "on_fail",
    "hold_at_least",
    "owner",
    "quorum",
    "token",
    "sync",
    "timeout",
    "resends",
    "release_on_cancel",
];

#[derive(Clone, Debug, PartialEq)]
pub struct Panel {
    pub title: String,
    pub rows: Vec<Row>,
    /// Rows that stay folded until asked for.
    pub more: Vec<Row>,
    pub note: Option<String>,
    pub can_delete: bool,
}

impl Editor {
    fn form(&self, lang: Lang) -> Form<'_> {
        Form { scenario: &self.scenario, plan: &self.run.plan, lang }
    }

    /// The selection's panel, if anything is selected.
    pub fn selection_panel(&self, lang: Lang) -> Option<Panel> {
        let form = self.form(lang);
        match self.selected? {
            Item::Fault(index) => Some(form.fault_panel(index)),
            Item::Change(index) => Some(form.change_panel(index)),
            Item::Client(index) => Some(form.client_panel(index, job_end(&self.run, index))),
            Item::Store => Some(form.store_panel()),
            Item::Database => Some(form.database_panel()),
            Item::Lease { .. } => None,
        }
    }

    /// The rows of `[fleet]`, with what is assumed where the file is silent.
    pub fn fleet_rows(&self, lang: Lang) -> Vec<Row> {
        self.form(lang).rows(Section::Fleet, &["instances", "every", "hold", "rivals", "pauses", "observed"])
    }

    /// The settings that every client shares.
    pub fn lock_panel(&self, lang: Lang) -> Panel {
        self.form(lang).lock_panel()
    }
}

impl Form<'_> {
    fn panel_for(&self, name: &str, rows: Vec<Row>) -> Panel {
        Panel { title: self.lang.selected(name), rows, more: Vec::new(), note: None, can_delete: false }
    }

    fn lock_rows(&self, section: Section) -> Vec<Row> {
        self.rows(section, &[FIRST_LOCK_KEYS, OTHER_LOCK_KEYS].concat())
    }

    fn topology_rows(&self) -> Vec<Row> {
        let keys: &[&str] = match self.plan.servers.topology {
            _ if self.plan.servers.is_consensus() => &["replicas", "down_after"],
            _ if !self.plan.servers.is_redis() => &[],
            Topology::Single => &["topology", "persistence"],
            Topology::Independent => &["topology", "nodes", "persistence"],
            Topology::Sentinel | Topology::Cluster => &[
                "topology",
                "replicas",
                "replication_lag",
                "down_after",
                "persistence",
                "min_replicas",
                "max_lag",
            ],
        };
        self.rows(Section::Redis, keys)
    }

    /// What decides how long a lock in the database lasts.
    fn session_rows(&self) -> Vec<Row> {
        let keeps_lock = self.plan.servers.backend == Backend::Database;
        self.rows(Section::Resource, if keeps_lock { &["idle_timeout", "pooler"] } else { &[] })
    }

    fn fault_panel(&self, index: usize) -> Panel {
        let section = Section::Fault(index);
        let fault = &self.plan.faults[index];
        let is_anchored = self.scenario.faults[index].after.is_some();
        let is_on_node = fault.on.iter().any(|party| party.as_node().is_some());
        let mut keys = if fault.kind.follows_primary() { Vec::new() } else { vec!["on"] };
        keys.extend_from_slice(if is_anchored { &["after", "of"] } else { &["at"] });
        // A client that loses power closes no connection.
        let minds_power = is_on_node != (self.plan.servers.backend == Backend::Database);
        keys.extend(fault.kind.own_keys().iter().filter(|&&key| key != "power_loss" || minds_power));
        let mut rows = self.rows(section, &keys);
        // The settings that decide what the fault does.
        match fault.kind {
            FaultKind::Failover if !self.plan.servers.is_consensus() => {
                rows.extend(self.rows(Section::Redis, &["replication_lag", "down_after"]));
                rows.extend(self.rows(Section::Lock, &["sync"]));
            }
            FaultKind::Crash if is_on_node && self.plan.servers.is_redis() => {
                rows.extend(self.rows(Section::Redis, &["persistence"]))
            }
            _ => {}
        }
        let more = self.rows(section, if is_anchored { &["at"] } else { &["after"] });
        let name = self.lang.fault_name(fault.kind, fault.on.first().copied());
        Panel { more, can_delete: true, ..self.panel_for(name, rows) }
    }

    fn change_panel(&self, index: usize) -> Panel {
        let mut rows = self.rows(Section::Change(index), &["on", "at"]);
        let mut more = self.lock_rows(Section::ChangeLock(index));
        rows.extend(more.extract_if(.., |row| row.place.key == "lease" || !row.value.is_empty()));
        Panel { more, can_delete: true, ..self.panel_for(self.lang.of(timeline::LEASE_SETTING), rows) }
    }

    fn client_panel(&self, index: usize, job_end: Option<Micros>) -> Panel {
        let section = Section::Client(index);
        let mut rows = self.rows(section, &["name", "start", "work"]);
        rows.extend(job_end.map(|end| Row {
            place: Place { section, key: ENDS },
            label: self.lang.of(words::ENDS),
            own_name: "",
            value: self.scenario.moment(round(end, TENTH)).spell(self.plan.clock),
            default: String::new(),
            control: Control::Text,
        }));
        rows.extend(self.rows(section, &["steps"]));
        let mut lock_rows = self.lock_rows(Section::ClientLock(index));
        rows.extend(lock_rows.extract_if(.., |row| !row.value.is_empty()));
        let mut more = self.rows(section, &["key", "count", "threads", "repeat"]);
        more.extend(lock_rows);
        let clients = &self.scenario.clients;
        let name = self.lang.client_title(clients[index].name.as_deref().unwrap_or_default());
        Panel { more, can_delete: clients.len() > 1, ..self.panel_for(&name, rows) }
    }

    fn store_panel(&self) -> Panel {
        let mut rows = self.topology_rows();
        rows.extend(self.session_rows());
        rows.extend(self.rows(Section::Network, &["latency"]));
        self.panel_for(self.lang.store(self.plan), rows)
    }

    fn database_panel(&self) -> Panel {
        let mut rows = self.rows(Section::Resource, &["kind", "guard", "timeout"]);
        let keys = ["isolation", "idempotent_calls", "idle_timeout", "name", "verb", "value"];
        let mut more = self.rows(Section::Resource, &keys);
        let matters = |row: &mut Row| match row.place.key {
            "isolation" => self.plan.has(Action::Begin),
            "idempotent_calls" => self.plan.has(Action::Call),
            key => key == "value" && !row.value.is_empty(),
        };
        rows.extend(more.extract_if(.., matters));
        Panel { more, ..self.panel_for(self.lang.of(timeline::DATABASE), rows) }
    }

    fn lock_panel(&self) -> Panel {
        let plan = self.plan;
        let is_lockless = plan.locking_libraries().next().is_none();
        let quorum_locks = || plan.locking_libraries().filter(|library| library.quorum.is_some());
        let token_matters =
            plan.data.guard.needs_token() && plan.servers.voters() > 1 && quorum_locks().next().is_some();
        let is_token_unsound =
            token_matters && quorum_locks().any(|library| library.token == TokenSource::Store);

        let mut rows = self.rows(Section::Lock, if is_lockless { &["recipe"] } else { FIRST_LOCK_KEYS });
        rows.extend(self.session_rows());
        let mut topology = self.topology_rows();
        rows.extend(topology.extract_if(.., |row| row.place.key == "topology"));
        let mut more = self.rows(Section::Lock, OTHER_LOCK_KEYS);
        more.retain(|row| row.place.key != "version" || !row.default.is_empty());
        more.splice(0..0, self.rows(Section::Resource, &["guard"]));
        // What the file sets is in view, but for two keys that nearly every file has.
        let is_notable = |row: &mut Row| match row.place.key {
            "version" | "wait" => false,
            "retry" if plan.servers.backend == Backend::Kubernetes => true,
            key => !row.value.is_empty() || (token_matters && key == "token"),
        };
        rows.extend(more.extract_if(.., is_notable));
        more.extend(topology);
        more.extend(self.rows(Section::Network, &["latency"]));
        more.extend(self.rows(Section::Top, &["title", "clock", "duration", "seed"]));
        let note = is_token_unsound.then(|| self.lang.of(words::NO_SOUND_TOKEN).into());
        Panel { title: self.lang.of(words::LOCK).into(), rows, more, note, can_delete: false }
    }
}
