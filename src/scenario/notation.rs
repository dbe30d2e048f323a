//! The one-line notations inside lists: paths to keys, a lesson's edits and goals, and pause buckets.

use super::table::Value;
use super::time::{narrow, parse_duration, spell_duration};
use super::*;

impl Scenario {
    /// The table that a path such as `lock`, `client.A`, `client.A.lock` or `fault.1` names.
    fn section_at(&self, path: &str) -> Option<Section> {
        let (name, which) = path.split_once('.').unwrap_or((path, ""));
        let header =
            [Section::Top].into_iter().chain(Section::HEADERS).find(|header| header.name() == name)?;
        if header.index().is_none() {
            return which.is_empty().then_some(header);
        }
        let index_of = |which: &str| {
            let named = self
                .clients
                .iter()
                .position(|client| name == "client" && client.name.as_deref() == Some(which));
            let numbered = if which == "last" { Some(self.count(header)) } else { which.parse().ok() };
            named.or(numbered
                .filter(|number| (1..=self.count(header)).contains(number))
                .map(|number| number - 1))
        };
        index_of(which)
            .map(|index| header.with_index(index))
            .or_else(|| header.with_index(index_of(which.strip_suffix(".lock")?)?).lock_settings())
    }

    /// The key that a path such as `lock.lease` or `fault.1.for` names. Tables are counted from 1.
    pub fn place_at(&self, path: &str) -> Result<Place, Cause> {
        let (table, key) = path.trim().rsplit_once('.').unwrap_or(("", path.trim()));
        let mut sections = self.section_at(table).into_iter().flat_map(|section| {
            [section]
                .into_iter()
                .chain(section.lock_settings().filter(|_| matches!(section, Section::Change(_))))
        });
        let place = sections.find_map(|section| {
            Some(Place { section, key: self.table(section)?.keys().iter().find(|known| **known == key)? })
        });
        place.ok_or_else(|| Cause::UnknownPath(path.trim().into()))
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
}

/// `lock.lease = 60s`, `lock.lease =` to unset it, `add fault`, or `remove fault.1`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit(String);

impl Edit {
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
            _ => return Err(Cause::Expected(<Vec<Edit>>::SHAPE)),
        }
        Ok(())
    }
}

/// `double_hold = 0s`, `writes >= 2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition {
    pub measure: Measure,
    pub relation: &'static str,
    pub amount: Amount,
}

impl Condition {
    /// Durations are equal within a tenth of a second, but only zero is zero.
    pub fn holds(&self, actual: Amount) -> bool {
        let (wanted, actual) = (self.amount.number(), actual.number());
        match (self.relation, self.amount) {
            ("=", Amount::Time(1..)) => (wanted - actual).abs() <= 100 * MS,
            _ => self.relation.contains(['<', '=', '>'][(actual.cmp(&wanted) as i8 + 1) as usize]),
        }
    }

    fn parse(text: &str) -> Result<Self, Cause> {
        let split = |relation| text.split_once(relation).map(|(measure, amount)| (measure, relation, amount));
        let (measure, relation, amount) = ["<=", ">=", "<", ">", "="]
            .into_iter()
            .find_map(split)
            .ok_or(Cause::Expected(<Vec<Self>>::SHAPE))?;
        let measure: Measure = measure.parse()?;
        Ok(Condition { measure, relation, amount: measure.amount(amount)? })
    }

    pub fn spell(&self) -> String {
        let amount = match self.amount {
            Amount::Time(length) => spell_duration(length),
            Amount::Flag(flag) => flag.to_string(),
            Amount::Count(count) => count.to_string(),
        };
        format!("{} {} {amount}", self.measure.word(), self.relation)
    }
}

/// `2.5s x 40`: so many pauses of this length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bucket {
    pub length: Micros,
    pub count: u64,
}

impl Bucket {
    fn parse(text: &str) -> Result<Self, Cause> {
        let text = narrow(text);
        let (length, count) = text.rsplit_once(['x', '×', '*']).unwrap_or((&text, "1"));
        let count = count.trim().parse::<u32>().map_err(|_| Cause::Expected(<Vec<Self>>::SHAPE))?;
        Ok(Bucket { length: parse_duration(length)?, count: count.into() })
    }
}

macro_rules! listed {
    ($type:ty, $example:literal, $parse:expr, $spell:expr) => {
        impl Value for Vec<$type> {
            const SHAPE: Shape = Shape::List($example);

            fn read(raw: &Raw, _: Option<Micros>) -> Result<Self, Cause> {
                let items = super::values::list(raw, Self::SHAPE)?;
                Limit::Steps.admit(items.len())?;
                items.into_iter().map($parse).collect()
            }

            fn write(&self, _: Option<Micros>) -> Raw {
                Raw::list(&mut self.iter().map($spell))
            }
        }
    };
}

listed!(Edit, "lock.lease = 60s", |text| Ok(Edit(text.trim().into())), |edit| edit.0.clone());
listed!(Condition, "double_hold = 0s", Condition::parse, Condition::spell);
listed!(Bucket, "2.5s x 40", Bucket::parse, |bucket| format!(
    "{} x {}",
    spell_duration(bucket.length),
    bucket.count
));
