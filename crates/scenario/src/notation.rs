//! The one-line notations inside lists: paths to keys, a lesson's edits and goals, and pause buckets.

use super::time::{normalize, parse_duration, spell_duration};
use super::{Amount, Cause, Expect, Measure, Micros, Place, Scenario, Section, Shape};

impl Scenario {
    /// The table that a path such as `lock`, `client.A`, `client.A.lock` or `fault.1` names.
    fn section_at(&self, path: &str) -> Option<Section> {
        let (name, which) = path.split_once('.').unwrap_or((path, ""));
        let header =
            [Section::Top].into_iter().chain(Section::HEADERS).find(|header| header.name() == name)?;
        if header.index().is_none() {
            return which.is_empty().then_some(header);
        }
        self.one_of(header, which)
            .or_else(|| self.one_of(header, which.strip_suffix(".lock")?)?.lock_settings())
    }

    /// The table of a list that a client's name, a number from 1, or `last` picks.
    fn one_of(&self, header: Section, which: &str) -> Option<Section> {
        if let Section::Client(_) = header
            && let Some(index) = self.clients.iter().position(|client| client.name.as_deref() == Some(which))
        {
            return Some(Section::Client(index));
        }
        let count = self.count(header);
        let number = if which == "last" { count } else { which.parse().ok()? };
        (1..=count).contains(&number).then(|| header.with_index(number - 1))
    }

    /// The key that a path such as `lock.lease` or `fault.1.for` names. Tables are counted from 1.
    pub fn place_at(&self, path: &str) -> Result<Place, Cause> {
        let path = path.trim();
        let (table, key) = path.rsplit_once('.').unwrap_or(("", path));
        self.section_at(table)
            .and_then(|section| self.places_in(section).find(|place| place.key == key))
            .ok_or_else(|| Cause::UnknownPath(path.into()))
    }

    /// The reverse of [`Scenario::place_at`].
    pub fn path_of(&self, Place { section, key }: Place) -> String {
        let which = match section {
            Section::Top => return key.into(),
            Section::Client(index) => format!("{}.", self.clients[index].name.as_deref().unwrap_or_default()),
            Section::ClientLock(index) => {
                format!("{}.lock.", self.clients[index].name.as_deref().unwrap_or_default())
            }
            _ => section.index().map_or_else(String::new, |index| format!("{}.", index + 1)),
        };
        format!("{}.{which}{key}", section.name())
    }

    /// Each key that has another value there, as a lesson's edits spell it, in the tables that both have.
    pub fn edits_to(&self, other: &Scenario) -> Vec<String> {
        let tables = |header: Section| {
            (0..self.count(header).min(other.count(header))).map(move |it| header.with_index(it))
        };
        let with_own_lock = |section: Section| [section].into_iter().chain(section.client_lock());
        let sections = Section::HEADERS.into_iter().flat_map(tables).flat_map(with_own_lock);
        let mut edits = Vec::new();
        for place in sections.flat_map(|section| self.places_in(section)) {
            let typed = |scenario: &Scenario| scenario.field(place)?.typed(scenario.zero_clock());
            if typed(self) != typed(other) {
                let edit = format!("{} = {}", self.path_of(place), typed(other).unwrap_or_default());
                edits.push(edit.trim_end().into());
            }
        }
        edits
    }
}

/// `lock.lease = 60s`, `lock.lease =` to unset it, `add fault`, or `remove fault.1`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit(String);

impl Edit {
    pub(super) const SHAPE: Shape = Shape::List("lock.lease = 60s");

    /// What it means is known only when it is applied.
    pub(super) fn new(text: &str) -> Self {
        Edit(text.trim().into())
    }

    pub(super) fn spell(&self) -> String {
        self.0.clone()
    }

    pub fn apply(&self, scenario: &mut Scenario) -> Result<(), Cause> {
        if let Some((path, value)) = self.0.split_once('=') {
            return scenario.type_in(scenario.place_at(path)?, value).map_err(|error| error.cause);
        }
        let (verb, path) = self.0.split_once(' ').unwrap_or_default();
        let header =
            Section::HEADERS.into_iter().find(|header| header.index().is_some() && header.name() == path);
        match (verb, header, scenario.section_at(path)) {
            ("add", Some(header), _) => scenario.append(header),
            ("remove", _, Some(Section::Fault(index))) => _ = scenario.faults.remove(index),
            ("remove", _, Some(Section::Change(index))) => _ = scenario.changes.remove(index),
            ("remove", _, Some(Section::Client(index))) => scenario.remove_client(index),
            ("add" | "remove", ..) => return Err(Cause::UnknownPath(path.into())),
            _ => return Err(Cause::Expected(Self::SHAPE)),
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Relation {
    AtMost,
    AtLeast,
    Below,
    Above,
    Equal,
}

impl Relation {
    /// `<=` comes before `<` and `=`, which are both in it.
    const LONGEST_FIRST: [Relation; 5] =
        [Relation::AtMost, Relation::AtLeast, Relation::Below, Relation::Above, Relation::Equal];

    pub fn symbol(self) -> &'static str {
        match self {
            Relation::AtMost => "<=",
            Relation::AtLeast => ">=",
            Relation::Below => "<",
            Relation::Above => ">",
            Relation::Equal => "=",
        }
    }
}

/// `double_hold = 0s`, `writes >= 2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Condition {
    pub measure: Measure,
    pub relation: Relation,
    pub amount: Amount,
}

impl Condition {
    pub(super) const SHAPE: Shape = Shape::List("double_hold = 0s");

    /// Durations are equal within a tenth of a second, but only zero is zero.
    pub fn holds(&self, actual: Amount) -> bool {
        let wanted = self.amount.number();
        let actual = actual.number();
        let tolerance = if matches!(self.amount, Amount::Time(1..)) { Expect::DEFAULT_TOLERANCE } else { 0 };
        match self.relation {
            Relation::AtMost => actual <= wanted,
            Relation::AtLeast => actual >= wanted,
            Relation::Below => actual < wanted,
            Relation::Above => actual > wanted,
            Relation::Equal => (actual - wanted).abs() <= tolerance,
        }
    }

    pub(super) fn parse(text: &str) -> Result<Self, Cause> {
        for relation in Relation::LONGEST_FIRST {
            if let Some((measure, amount)) = text.split_once(relation.symbol()) {
                let measure: Measure = measure.parse()?;
                return Ok(Condition { measure, relation, amount: measure.amount(amount)? });
            }
        }
        Err(Cause::Expected(Self::SHAPE))
    }

    pub fn spell(&self) -> String {
        let amount = match self.amount {
            Amount::Time(length) => spell_duration(length),
            Amount::Flag(flag) => flag.to_string(),
            Amount::Count(count) => count.to_string(),
        };
        format!("{} {} {amount}", self.measure.word(), self.relation.symbol())
    }
}

/// `2.5s x 40`: so many pauses of this length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bucket {
    pub length: Micros,
    pub count: u64,
}

impl Bucket {
    pub(super) const SHAPE: Shape = Shape::List("2.5s x 40");

    pub(super) fn parse(text: &str) -> Result<Self, Cause> {
        let text = normalize(text);
        let (length, count) = text.rsplit_once(['x', '×', '*']).unwrap_or((&text, "1"));
        let count = count.trim().parse::<u32>().map_err(|_| Cause::Expected(Self::SHAPE))?;
        Ok(Bucket { length: parse_duration(length)?, count: count.into() })
    }

    pub(super) fn spell(&self) -> String {
        format!("{} x {}", spell_duration(self.length), self.count)
    }
}
