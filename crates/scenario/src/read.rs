//! TOML text to a [`Scenario`], with the line of whatever is wrong.

use std::collections::HashSet;
use std::ops::Range;

use toml_edit::{Document, Item, TableLike, TomlError};

use super::table::nearest;
use super::{Cause, Error, FORMAT_VERSION, Limit, Place, Scenario, Section, bare_times};

/// A scenario has under twenty different headers. The parser's time grows with the square of their number.
const MOST_DIFFERENT_HEADERS: usize = 100;

/// What a Chinese input method or a word processor puts in the place of TOML's own punctuation.
const LOOKALIKES: &str = "“”‘’＝，［］【】\u{3000}\u{a0}";

/// Reads each value on its own. The plan checks that they fit together.
pub fn parse(text: &str) -> Result<Scenario, Error> {
    Limit::Bytes.admit(text.len())?;
    // A string of several lines must read the same wherever the file was saved.
    let text = &bare_times::quoted(&text.replace("\r\n", "\n"));
    let document = parse_toml(text)?;
    let mut reader = Reader { text, scenario: Scenario::default() };
    reader.check_version(document.as_table())?;
    reader.read_table(Section::Top, document.as_table())?;
    for header in Section::HEADERS {
        reader.read_tables_under(header, document.as_table())?;
    }
    Ok(reader.scenario)
}

/// The line of a key, or of its table if the file leaves it out.
pub fn locate(text: &str, place: Place) -> Option<usize> {
    let text = &bare_times::quoted(text);
    let document = parse_toml(text).ok()?;
    let mut table = document.as_item();
    if place.section != Section::Top {
        table = table.get(place.section.name())?;
    }
    if let Some(index) = place.section.index() {
        table = table.get(index)?;
    }
    if let Section::ClientLock(_) = place.section {
        table = table.get("lock").unwrap_or(table);
    }
    let key = table.as_table_like().and_then(|table| key_span(table, place.key));
    Some(line_of(text, key.or(table.span())))
}

fn key_span(table: &dyn TableLike, key: &str) -> Option<Range<usize>> {
    table.key(key)?.span()
}

/// Counted from 1.
fn line_of(text: &str, span: Option<Range<usize>>) -> usize {
    let start = span.map_or(0, |span| span.start);
    1 + text.bytes().take(start).filter(|&byte| byte == b'\n').count()
}

fn parse_toml(text: &str) -> Result<Document<&str>, Error> {
    let end = start_of_excess_header(text).unwrap_or(text.len());
    let document = Document::parse(&text[..end]).map_err(|error| syntax_error(text, &error))?;
    if end < text.len() {
        let cause = Cause::Syntax("too many different tables".into());
        return Err(Error { cause, place: None, line: Some(line_of(text, Some(end..end))) });
    }
    Ok(document)
}

fn start_of_excess_header(text: &str) -> Option<usize> {
    let mut headers = HashSet::new();
    let mut line_start = 0;
    for line in text.split_inclusive('\n') {
        if let Some(header) = line.trim_start().strip_prefix('[') {
            headers.insert(header.split(']').next());
        }
        if headers.len() > MOST_DIFFERENT_HEADERS {
            return Some(line_start);
        }
        line_start += line.len();
    }
    None
}

/// Names the slips of copying and pasting, which the parser's own message would not explain.
fn syntax_error(text: &str, error: &TomlError) -> Error {
    let line = line_of(text, error.span());
    let source = text.lines().nth(line - 1).unwrap_or_default();
    let outside_strings = source.split('"').step_by(2).flat_map(str::chars);
    let lookalike = outside_strings.take_while(|&char| char != '#').find(|&char| LOOKALIKES.contains(char));
    let cause = if source.trim_start().starts_with("```") {
        Cause::Fence
    } else if let Some(char) = lookalike {
        Cause::Punctuation(char)
    } else {
        Cause::Syntax(error.message().into())
    };
    Error { cause, place: None, line: Some(line) }
}

/// The tables of a list, whether it is written with `[[headers]]` or in brackets.
fn tables_in(list: &Item) -> Option<Vec<&dyn TableLike>> {
    match list {
        Item::ArrayOfTables(tables) => Some(tables.iter().map(|table| table as &dyn TableLike).collect()),
        _ => list.as_array()?.iter().map(|value| Some(value.as_inline_table()? as &dyn TableLike)).collect(),
    }
}

struct Reader<'a> {
    text: &'a str,
    scenario: Scenario,
}

impl Reader<'_> {
    /// Gives an error the line of one of a table's keys.
    fn on_line_of(&self, table: &dyn TableLike, key: &str, error: Error) -> Error {
        Error { line: Some(line_of(self.text, key_span(table, key))), ..error }
    }

    /// A newer file may have keys that we do not know, and its version is the better message.
    fn check_version(&self, root: &dyn TableLike) -> Result<(), Error> {
        match root.get("version").and_then(Item::as_integer) {
            Some(version) if version != FORMAT_VERSION as i64 => {
                let error = Cause::NewerVersion(version).at(Section::Top, "version");
                Err(self.on_line_of(root, "version", error))
            }
            _ => Ok(()),
        }
    }

    fn read_tables_under(&mut self, header: Section, root: &dyn TableLike) -> Result<(), Error> {
        let name = header.name();
        let Some(item) = root.get(name) else { return Ok(()) };
        let many = header.index().is_some();
        let tables = if many { tables_in(item) } else { item.as_table_like().map(|table| vec![table]) };
        let Some(tables) = tables else {
            return Err(self.on_line_of(
                root,
                name,
                Cause::WrongBrackets { name, many }.at(Section::Top, ""),
            ));
        };
        for (index, table) in tables.into_iter().enumerate() {
            self.scenario.append(header);
            self.read_table(header.with_index(index), table)?;
        }
        Ok(())
    }

    fn read_table(&mut self, section: Section, table: &dyn TableLike) -> Result<(), Error> {
        for (key, item) in table.iter() {
            match (section, item.as_table_like()) {
                (Section::Top, _) if Section::HEADERS.iter().any(|header| header.name() == key) => {}
                (Section::Client(index), Some(lock)) if key == "lock" => {
                    self.read_table(Section::ClientLock(index), lock)?;
                }
                _ => self.read_key(section, key, item).map_err(|error| self.on_line_of(table, key, error))?,
            }
        }
        Ok(())
    }

    fn read_key(&mut self, section: Section, key: &str, item: &Item) -> Result<(), Error> {
        let Some(place) = self.scenario.places_in(section).find(|place| place.key == key) else {
            return Err(self.unknown_key(section, key).at(section, ""));
        };
        let clock = self.scenario.zero_clock();
        self.scenario.change_field(place, |field| field.load(Some(item), clock))
    }

    fn unknown_key(&self, section: Section, key: &str) -> Cause {
        match (home_of(key), section) {
            (Some(Section::Lock), Section::Client(index)) => {
                Cause::MisplacedKey { key: key.into(), home: Section::ClientLock(index) }
            }
            (Some(home), _) => Cause::MisplacedKey { key: key.into(), home },
            (None, _) => {
                let mut known: Vec<_> = self.scenario.places_in(section).map(|place| place.key).collect();
                if section == Section::Top {
                    known.extend(Section::HEADERS.map(Section::name));
                }
                Cause::UnknownKey { key: key.into(), nearest: nearest(key, known) }
            }
        }
    }
}

/// The first table of the format that has this key.
fn home_of(key: &str) -> Option<Section> {
    let sample = Scenario::with_every_table();
    let has_key = |&section: &Section| sample.table(section).is_some_and(|table| table.field(key).is_some());
    [Section::Top].into_iter().chain(Section::HEADERS).find(has_key)
}
