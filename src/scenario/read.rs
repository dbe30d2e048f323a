//! TOML text to a [`Scenario`], with the line of whatever is wrong.

use super::raw::{Node, Raw};
use super::syntax::{self, Fault};
use super::table::nearest;
use super::{Cause, Error, FORMAT_VERSION, Limit, Place, Scenario, Section};

/// Reads each value on its own. The plan checks that they fit together.
pub fn parse(text: &str) -> Result<Scenario, Error> {
    Limit::Bytes.admit(text.len())?;
    let root = syntax::parse(text).map_err(|fault| syntax_error(text, fault))?;
    let mut reader = Reader { text, scenario: Scenario::default() };
    // A newer file may have keys that we do not know, and its version is the better message.
    if let Some(node) = root.get("version")
        && let Some(version) = node.raw.as_integer().filter(|&version| version != FORMAT_VERSION as i64)
    {
        return Err(reader.error(Cause::NewerVersion(version), Section::Top, "version", node));
    }
    reader.table(Section::Top, &root)?;
    for header in Section::HEADERS {
        let Some(node) = root.get(header.name()) else { continue };
        let many = header.index().is_some();
        let tables = if many { node.raw.children() } else { std::slice::from_ref(node) };
        if many != matches!(node.raw, Raw::List(_)) || !tables.iter().all(Node::is_table) {
            return Err(reader.error(
                Cause::WrongBrackets { name: header.name(), many },
                Section::Top,
                "",
                node,
            ));
        }
        for (index, table) in tables.iter().enumerate() {
            reader.scenario.append(header);
            reader.table(header.with_index(index), table)?;
        }
    }
    Ok(reader.scenario)
}

/// The line of a key, or of its table if the file leaves it out.
pub fn locate(text: &str, place: Place) -> Option<usize> {
    let root = syntax::parse(text).ok()?;
    let mut node = if place.section == Section::Top { &root } else { root.get(place.section.name())? };
    if let Some(index) = place.section.index() {
        node = node.raw.children().get(index)?;
    }
    if let Section::ClientLock(_) = place.section {
        node = node.get("lock").unwrap_or(node);
    }
    Some(line_at(text, node.get(place.key).unwrap_or(node).prefix.end))
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

fn syntax_error(text: &str, Fault(at, message): Fault) -> Error {
    let line = line_at(text, at);
    let source = text.lines().nth(line - 1).unwrap_or_default();
    let outside_strings = source.split('"').step_by(2).flat_map(str::chars).take_while(|&char| char != '#');
    let stray = outside_strings.into_iter().find(|char| "“”‘’＝，［］【】\u{3000}\u{a0}".contains(*char));
    let cause = match stray {
        _ if source.trim_start().starts_with("```") => Cause::Fence,
        Some(char) => Cause::Punctuation(char),
        None => Cause::Syntax(message),
    };
    Error { cause, place: None, line: Some(line) }
}

struct Reader<'a> {
    text: &'a str,
    scenario: Scenario,
}

impl Reader<'_> {
    fn error(&self, cause: Cause, section: Section, key: &'static str, node: &Node) -> Error {
        Error { line: Some(line_at(self.text, node.prefix.end)), ..cause.at(section, key) }
    }

    fn keys(&self, section: Section) -> impl Iterator<Item = &'static str> + use<> {
        self.scenario.table(section).map_or(&[][..], |table| table.keys()).iter().copied()
    }

    fn table(&mut self, section: Section, table: &Node) -> Result<(), Error> {
        for entry in table.raw.children() {
            let key = entry.key.as_str();
            match section {
                Section::Top if Section::HEADERS.iter().any(|header| header.name() == key) => continue,
                Section::Client(index) if key == "lock" && entry.is_table() => {
                    self.table(Section::ClientLock(index), entry)?;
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
                found.ok_or_else(|| self.error(self.unknown(homes, key), section, "", entry))?;
            self.value(home, key, &entry.raw).map_err(|cause| self.error(cause, home, key, entry))?;
        }
        Ok(())
    }

    fn value(&mut self, section: Section, key: &str, raw: &Raw) -> Result<(), Cause> {
        let clock = self.scenario.zero_clock();
        let field =
            self.scenario.table_mut(section).and_then(|table| table.field_mut(key)).ok_or(Cause::Missing)?;
        field.load(Some(raw), clock)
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
