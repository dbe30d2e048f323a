//! The rows of a panel: each setting with its value, its default and its control.

use crate::client::Library;
use crate::explore::assumptions;
use crate::plan::{Plan, PlannedFault, can_hit};
use crate::scenario::{
    Change, Client, Duration, Fault, FaultKind, Network, Place, Scenario, Section, Shape, Span, Step, Table,
};
use crate::text::{Lang, settings};
use crate::trace::{Party, ProcessId};

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub place: Place,
    pub label: &'static str,
    /// What the library itself calls the setting, or nothing.
    pub own_name: &'static str,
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
    Steps(Vec<Step>),
}

pub(super) struct Form<'a> {
    pub scenario: &'a Scenario,
    pub plan: &'a Plan,
    pub lang: Lang,
}

impl Form<'_> {
    /// A copy of the table with every default spelled out.
    fn defaults(&self, section: Section) -> Box<dyn Table> {
        let Form { scenario, plan, .. } = *self;
        match section {
            Section::Top => Box::new(Scenario { seed: Some(1), ..Scenario::default() }),
            Section::Network => Box::new(Network { latency: Some(plan.latency) }),
            Section::Redis => Box::new(plan.servers.as_settings()),
            Section::Resource => Box::new(plan.data.as_settings()),
            Section::Lock | Section::ClientLock(_) | Section::ChangeLock(_) => {
                Box::new(self.library_of(section).map(|library| library.as_settings()).unwrap_or_default())
            }
            Section::Client(_) => Box::new(Client {
                count: Some(1),
                threads: Some(1),
                key: Some(Client::DEFAULT_KEY.into()),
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
            Section::Fleet => Box::new(assumptions(scenario, plan)),
            _ => Box::new(Change::default()),
        }
    }

    /// The library that a table of lock settings amounts to.
    fn library_of(&self, section: Section) -> Option<Library> {
        let settings = match section {
            Section::ClientLock(index) => self.scenario.clients[index].lock.over(&self.scenario.lock),
            Section::Lock | Section::ChangeLock(_) => self.scenario.lock.clone(),
            _ => return None,
        };
        Library::on(&settings, &self.plan.servers).ok()
    }

    /// Keys that the table or its recipe does not have are left out.
    pub fn rows(&self, section: Section, keys: &[&'static str]) -> Vec<Row> {
        let (defaults, library) = (self.defaults(section), self.library_of(section));
        keys.iter()
            .filter_map(|&key| self.row(Place { section, key }, &*defaults, library.as_ref()))
            .collect()
    }

    fn row(&self, place: Place, defaults: &dyn Table, library: Option<&Library>) -> Option<Row> {
        let clock = self.scenario.zero_clock();
        let field = self.scenario.field(place)?;
        let value = match (place.section, place.key) {
            _ if field.shape() == Shape::Text => {
                self.scenario.text_at(place).map(|it| self.lang.text(it).into())
            }
            _ => field.typed(clock),
        };
        if value.is_none() && library.is_some_and(|library| !Library::takes(library.recipe, place.key)) {
            return None;
        }
        let default = defaults.field(place.key).and_then(|field| field.typed(clock));
        let own_label = library.and_then(|library| settings::own_label(place.key, library));
        Some(Row {
            place,
            label: self.lang.of(own_label.or(settings::label(place))?),
            own_name: library.map_or("", |library| settings::own_name(place.key, library)),
            control: self.control(place, field.shape(), value.as_deref()),
            value: value.unwrap_or_default(),
            default: default.unwrap_or_else(|| self.lang.of(settings::absent(place)).into()),
        })
    }

    fn control(&self, place: Place, shape: Shape, value: Option<&str>) -> Control {
        // A menu cannot show several names.
        let is_list = value.is_some_and(|value| value.contains(", "));
        match (place.section, place.key, shape) {
            (_, _, Shape::Choice(words)) => self.choice_of_words(place, words),
            (_, _, Shape::Flag) => self.choice_of_words(place, &["true", "false"]),
            (Section::Client(index), _, Shape::Steps) => {
                Control::Steps(self.scenario.clients[index].job().to_vec())
            }
            (Section::Fault(index), "on", _) if !is_list && !self.plan.faults[index].kind.hits_links() => {
                self.choice_of_parties(|party| can_hit(self.plan.faults[index].kind, party))
            }
            (Section::Change(_), "on", _) | (_, "of", _) if !is_list => {
                self.choice_of_parties(|party| party.as_process().is_some())
            }
            (_, "to", _) => self.choice_of_parties(|party| party.as_node().is_some()),
            _ => Control::Text,
        }
    }

    fn choice_of_words(&self, place: Place, words: &[&str]) -> Control {
        Control::Choice(words.iter().map(|&word| (word.into(), self.lang.option(place, word))).collect())
    }

    /// Where a process will do, a client of several processes can be named as a whole.
    fn choice_of_parties(&self, is_apt: impl Fn(Party) -> bool) -> Control {
        let mut names = Vec::new();
        if is_apt(Party::Process(ProcessId::FIRST)) {
            let groups = self.scenario.clients.iter().filter(|client| client.count > Some(1));
            names.extend(groups.filter_map(|client| client.name.clone()));
        }
        let parties = self.plan.parties().filter(|&party| is_apt(party));
        names.extend(parties.map(|party| self.plan.party_name(party)));
        Control::Choice(names.into_iter().map(|name| (name.clone(), name)).collect())
    }
}
