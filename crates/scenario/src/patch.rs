//! Writes an edit back into the text, touching only what changed, so comments, order and spellings survive.

use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, TableLike, Value};

use super::layout::{self, remove, remove_value};
use super::{Place, Scenario, Section, bare_times};

/// `text` must be what `old` was read from. Patching empty text from the default scenario writes a new file.
pub fn patch(text: &str, old: &Scenario, new: &Scenario) -> String {
    if old == new {
        return text.into();
    }
    let with_plain_newlines = bare_times::quoted(&text.replace("\r\n", "\n"));
    let (heading, body) = split_heading(&with_plain_newlines);
    let Ok(mut document) = body.parse::<DocumentMut>() else { return text.into() };
    Patcher { old, new }.patch_document(&mut document);
    let patched = format!("{heading}{}", layout::render(document).trim_start_matches('\n'));
    if text.contains("\r\n") { patched.replace('\n', "\r\n") } else { patched }
}

/// A byte-order mark, and opening comments that a blank line sets apart, belong to the file and stay on top.
fn split_heading(text: &str) -> (&str, &str) {
    let after_mark = text.trim_start_matches('\u{feff}');
    let mut line_end = text.len() - after_mark.len();
    let mut heading_end = line_end;
    for line in after_mark.split_inclusive('\n') {
        line_end += line.len();
        match line.trim().chars().next() {
            None => heading_end = line_end,
            Some('#') => {}
            Some(_) => break,
        }
    }
    text.split_at(heading_end)
}

/// One table, as the old scenario numbers it and as the new one does.
#[derive(Clone, Copy)]
struct Pair {
    old: Section,
    new: Section,
}

impl Pair {
    fn unmoved(section: Section) -> Pair {
        Pair { old: section, new: section }
    }

    fn client_lock(self) -> Option<Pair> {
        Some(Pair { old: self.old.client_lock()?, new: self.new.client_lock()? })
    }
}

/// The keys of a table, each with its value if it is set.
fn entries(scenario: &Scenario, section: Section) -> impl Iterator<Item = (&'static str, Option<Value>)> {
    let value_at = |place: Place| scenario.field(place)?.store(scenario.zero_clock());
    scenario.places_in(section).map(move |place| (place.key, value_at(place)))
}

struct Patcher<'a> {
    old: &'a Scenario,
    new: &'a Scenario,
}

impl Patcher<'_> {
    fn patch_document(&self, root: &mut Table) {
        self.patch_keys(root, Pair::unmoved(Section::Top));
        // A new header goes after the last of those that usually precede it, not at the end of the file.
        let mut position = 0;
        for header in Section::HEADERS {
            match header.index() {
                Some(_) => self.patch_list(root, header, position),
                None => self.patch_table(root, header.name(), Pair::unmoved(header), Some(position)),
            }
            position = position.max(root.get(header.name()).map_or(0, last_position));
        }
    }

    /// The keys that are now spelled differently, each with its new value.
    fn changes(&self, pair: Pair) -> impl Iterator<Item = (&'static str, Option<Value>)> {
        let spelling = |value: &Option<Value>| value.as_ref().map(Value::to_string);
        entries(self.old, pair.old)
            .zip(entries(self.new, pair.new))
            .filter(move |((_, old), (_, new))| spelling(old) != spelling(new))
            .map(|(_, new_entry)| new_entry)
    }

    fn is_unchanged(&self, pair: Pair) -> bool {
        self.changes(pair).next().is_none() && pair.client_lock().is_none_or(|lock| self.is_unchanged(lock))
    }

    /// A table that the text does not have yet, with a client's lock settings in braces.
    fn new_table(&self, section: Section) -> Table {
        let mut table: Table =
            entries(self.new, section).filter_map(|(key, value)| Some((key, value?))).collect();
        let lock = section.client_lock().map(|lock| self.new_table(lock));
        if let Some(lock) = lock.filter(|lock| !lock.is_empty()) {
            table.insert("lock", lock.into_inline_table().into());
        }
        table
    }

    fn patch_keys(&self, table: &mut dyn TableLike, pair: Pair) {
        let changes: Vec<_> = self.changes(pair).collect();
        // `after` takes the place of `at`, and so the comment beside it.
        let mut gone = changes.iter().filter(|(_, value)| value.is_none());
        let mut orphaned = gone.find_map(|(key, _)| layout::comment_beside(table.get(key)?));
        for (key, value) in changes {
            match value {
                Some(mut value) if !table.contains_key(key) && orphaned.is_some() => {
                    value.decor_mut().set_suffix(orphaned.take().unwrap_or_default());
                    layout::set(table, key, value);
                }
                Some(value) => layout::set(table, key, value),
                None => table.get_mut(key).into_iter().for_each(remove),
            }
        }
        if let Some(lock) = pair.client_lock() {
            self.patch_table(table, "lock", lock, None);
        }
    }

    /// A new header goes after the one at `position`, or with none, after its parent's.
    fn patch_table(&self, parent: &mut dyn TableLike, key: &str, pair: Pair, position: Option<isize>) {
        if self.is_unchanged(pair) {
            return;
        }
        let mut whole = self.new_table(pair.new);
        let Some(item) = parent.get_mut(key) else {
            whole.set_position(position);
            parent.insert(key, whole.into());
            return;
        };
        if whole.is_empty() && !layout::has_commented_header(item) {
            remove(item);
        } else if let Some(table) = item.as_table_like_mut() {
            self.patch_keys(table, pair);
        }
    }

    fn patch_list(&self, root: &mut Table, header: Section, position: isize) {
        let pairs = self.pair_up(header);
        let kept = pairs.iter().flatten().count();
        let count = self.new.count(header);
        let added = (kept..count).map(|index| self.new_table(header.with_index(index)));
        match root.get_mut(header.name()) {
            Some(list) if count == 0 && !pairs.is_empty() => remove(list),
            Some(Item::ArrayOfTables(tables)) => {
                for (table, pair) in tables.iter_mut().zip(&pairs) {
                    if let Some(pair) = pair {
                        self.patch_keys(table, *pair);
                    }
                }
                let mut is_kept = pairs.iter().map(Option::is_some);
                tables.retain(|_| is_kept.next().unwrap_or(true));
                tables.extend(added);
            }
            Some(Item::Value(Value::Array(values))) => {
                for (value, pair) in values.iter_mut().zip(pairs) {
                    match (value.as_inline_table_mut(), pair) {
                        (Some(table), Some(pair)) => self.patch_keys(table, pair),
                        _ => remove_value(value),
                    }
                }
                added.for_each(|table| values.push_formatted(table.into_inline_table().into()));
            }
            _ => {
                let mut tables: ArrayOfTables = added.collect();
                tables.iter_mut().for_each(|table| table.set_position(Some(position)));
                root.insert(header.name(), tables.into());
            }
        }
    }

    /// What became of each old table of a list. They pair with the new ones in order, and where the list
    /// shrank, those that differ are the ones that went.
    fn pair_up(&self, header: Section) -> Vec<Option<Pair>> {
        let old_count = self.old.count(header);
        let new_count = self.new.count(header);
        let mut pairs = Vec::new();
        let mut kept = 0;
        for index in 0..old_count {
            let pair = Pair { old: header.with_index(index), new: header.with_index(kept) };
            let has_surplus = old_count - index > new_count - kept;
            if kept == new_count || (has_surplus && !self.is_unchanged(pair)) {
                pairs.push(None);
            } else {
                pairs.push(Some(pair));
                kept += 1;
            }
        }
        pairs
    }
}

/// Where the last header that belongs to an item stands among the file's headers, or 0 if it has none.
fn last_position(item: &Item) -> isize {
    let of_table = |table: &Table| {
        let nested = table.iter().map(|(_, item)| last_position(item));
        nested.chain(table.position()).max().unwrap_or(0)
    };
    match item {
        Item::Table(table) => of_table(table),
        Item::ArrayOfTables(tables) => tables.iter().map(of_table).max().unwrap_or(0),
        Item::Value(_) | Item::None => 0,
    }
}
