//! TOML text to a [`Scenario`], with the line of whatever is wrong.

use std::ops::Range;

use toml_edit::{Document, Item, TableLike};

use super::table::nearest;
use super::{Cause, Error, FORMAT_VERSION, Limit, Place, Plan, Scenario, Section};

/// Reads and checks a scenario.
pub fn load(text: &str) -> Result<(Scenario, Plan), Error> {
    let scenario = parse(text)?;
    let plan = Plan::new(&scenario)
        .map_err(|error| Error { line: error.place.and_then(|place| locate(text, place)), ..error })?;
    Ok((scenario, plan))
}

/// Reads each value on its own. [`Plan::new`] checks that they fit together.
pub fn parse(text: &str) -> Result<Scenario, Error> {
    Limit::Bytes.admit(text.len())?;
    let document = Document::parse(text).map_err(|error| syntax_error(text, &error))?;
    let mut reader = Reader { text, scenario: Scenario::default() };
    // A newer file may have keys that we do not know, and its version is the better message.
    if let Some(item) = document.get("version")
        && let Some(version) = item.as_integer().filter(|&version| version != FORMAT_VERSION as i64)
    {
        return Err(reader.error(Cause::NewerVersion(version), Section::Top, "version", item.span()));
    }
    reader.table(Section::Top, document.as_table())?;
    for header in Section::HEADERS {
        let Some(item) = document.get(header.name()) else { continue };
        let many = header.index().is_some();
        let tables = if many { tables_of(item) } else { item.as_table_like().map(|table| vec![table]) };
        let wrong = Cause::WrongBrackets { name: header.name(), many };
        let tables = tables.ok_or_else(|| reader.error(wrong, Section::Top, "", item.span()))?;
        for (index, table) in tables.into_iter().enumerate() {
            reader.scenario.append(header);
            reader.table(header.with_index(index), table)?;
        }
    }
    Ok(reader.scenario)
}

/// The line of a key, or of its table's first key if the file leaves it out.
pub fn locate(text: &str, place: Place) -> Option<usize> {
    let document = Document::parse(text).ok()?;
    let mut item = document.as_item();
    if place.section != Section::Top {
        item = item.get(place.section.name())?;
    }
    if let Some(index) = place.section.index() {
        item = item.get(index)?;
    }
    if let Section::ClientLock(_) = place.section {
        item = item.get("lock").unwrap_or(item);
    }
    Some(line_at(text, item.get(place.key).unwrap_or(item).span()?.start))
}

fn tables_of(item: &Item) -> Option<Vec<&dyn TableLike>> {
    match item {
        Item::ArrayOfTables(tables) => Some(tables.iter().map(|table| table as &dyn TableLike).collect()),
        _ => item.as_array()?.iter().map(|value| Some(value.as_inline_table()? as &dyn TableLike)).collect(),
    }
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

fn syntax_error(text: &str, error: &toml_edit::TomlError) -> Error {
    let line = error.span().map(|span| line_at(text, span.start));
    let source = line.and_then(|line| text.lines().nth(line - 1)).unwrap_or_default();
    let outside_strings = source.split('"').step_by(2).flat_map(str::chars).take_while(|&char| char != '#');
    let stray = outside_strings.into_iter().find(|char| "“”‘’＝，［］【】\u{3000}\u{a0}".contains(*char));
    let cause = match stray {
        _ if source.trim_start().starts_with("```") => Cause::Fence,
        Some(char) => Cause::Punctuation(char),
        None => Cause::Syntax(error.message().into()),
    };
    Error { cause, place: None, line }
}

struct Reader<'a> {
    text: &'a str,
    scenario: Scenario,
}

impl Reader<'_> {
    fn error(&self, cause: Cause, section: Section, key: &'static str, span: Option<Range<usize>>) -> Error {
        Error { line: span.map(|span| line_at(self.text, span.start)), ..cause.at(section, key) }
    }

    fn keys(&self, section: Section) -> impl Iterator<Item = &'static str> + use<> {
        self.scenario.table(section).map_or(&[][..], |table| table.keys()).iter().copied()
    }

    fn table(&mut self, section: Section, table: &dyn TableLike) -> Result<(), Error> {
        for (key, item) in table.iter() {
            let span = || table.key(key).and_then(|key| key.span());
            match (section, item.as_table_like()) {
                (Section::Top, _) if Section::HEADERS.iter().any(|header| header.name() == key) => continue,
                (Section::Client(index), Some(lock)) if key == "lock" => {
                    self.table(Section::ClientLock(index), lock)?;
                    continue;
                }
                _ => {}
            }
            let homes = match section {
                Section::Change(index) => &[section, Section::ChangeLock(index)][..],
                _ => &[section],
            };
            let found =
                homes.iter().find_map(|&home| Some((home, self.keys(home).find(|known| *known == key)?)));
            let (home, key) =
                found.ok_or_else(|| self.error(self.unknown(homes, key), section, "", span()))?;
            self.value(home, key, item).map_err(|cause| self.error(cause, home, key, span()))?;
        }
        Ok(())
    }

    fn value(&mut self, section: Section, key: &str, item: &Item) -> Result<(), Cause> {
        let clock = self.scenario.zero_clock();
        let field =
            self.scenario.table_mut(section).and_then(|table| table.field_mut(key)).ok_or(Cause::Missing)?;
        field.load(item.clone().into_value().ok().as_ref(), clock)
    }

    fn unknown(&self, homes: &[Section], key: &str) -> Cause {
        let mut sample = Scenario::default();
        Section::HEADERS.into_iter().for_each(|header| sample.append(header));
        let mut sections = [Section::Top].into_iter().chain(Section::HEADERS);
        let elsewhere =
            sections.find(|&section| sample.table(section).is_some_and(|table| table.field(key).is_some()));
        match (elsewhere, homes[0]) {
            (Some(Section::Lock), Section::Client(index)) => {
                Cause::MisplacedKey { key: key.into(), home: Section::ClientLock(index) }
            }
            (Some(home), _) => Cause::MisplacedKey { key: key.into(), home },
            (None, section) => {
                let headers =
                    Section::HEADERS.into_iter().filter(|_| section == Section::Top).map(Section::name);
                let options = homes.iter().flat_map(|&home| self.keys(home)).chain(headers);
                Cause::UnknownKey { key: key.into(), nearest: nearest(key, options) }
            }
        }
    }
}
