//! Writes an edit back into the text, touching only what changed, so comments, order and spellings survive.

use toml_edit::{Array, DocumentMut, InlineTable, Item, Table as TomlTable};

use super::{Scenario, Section};

/// Marks a line to leave out. Removing its key would take the comments above it too. No valid file has this.
const STRUCK: &str = "\0";

/// `text` must be what `old` was read from. Patching empty text from the default scenario writes a new file.
pub fn patch(text: &str, old: &Scenario, new: &Scenario) -> String {
    let (heading, body) = split_heading(text);
    let mut document: DocumentMut = body.parse().unwrap_or_default();
    let patcher = Patcher { old, new };
    patcher.keys(document.as_item_mut(), Some(Section::Top), Section::Top);
    for header in Section::HEADERS {
        let is_new = !document.contains_key(header.name());
        match header.index() {
            Some(_) => patcher.many(document.as_item_mut(), header),
            None => patcher.child(document.as_item_mut(), header.name(), Some(header), header),
        }
        if is_new {
            place_in_order(&mut document, header);
        }
    }
    let body: String =
        document.to_string().split_inclusive('\n').filter(|line| !line.contains(STRUCK)).collect();
    let patched = format!("{heading}{}", body.trim_start_matches('\n'));
    if text.contains("\r\n") { patched.replace("\r\n", "\n").replace('\n', "\r\n") } else { patched }
}

/// A byte-order mark, and opening comments that a blank line sets apart, belong to the file and stay on top.
fn split_heading(text: &str) -> (&str, &str) {
    let mut read = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
    let mut end = read;
    for line in text[read..].split_inclusive('\n') {
        read += line.len();
        match line.trim().chars().next() {
            None => end = read,
            Some('#') => {}
            Some(_) => break,
        }
    }
    text.split_at(end)
}

struct Patcher<'a> {
    old: &'a Scenario,
    new: &'a Scenario,
}

impl Patcher<'_> {
    /// The keys whose spelling differs between a table of the old scenario and one of the new.
    fn changed(&self, was: Option<Section>, now: Section) -> Vec<(&'static str, Option<toml_edit::Value>)> {
        let Some(table) = self.new.table(now) else { return Vec::new() };
        let before = was.and_then(|was| self.old.table(was));
        let differing = table.keys().iter().filter_map(|&key| {
            let new = table.field(key)?.store(self.new.zero_clock());
            let old = before.and_then(|table| table.field(key)?.store(self.old.zero_clock()));
            (new.as_ref().map(ToString::to_string) != old.map(|old| old.to_string())).then_some((key, new))
        });
        differing.collect()
    }

    fn same(&self, header: Section, was: usize, now: usize) -> bool {
        let (was, now) = (header.with_index(was), header.with_index(now));
        self.changed(Some(was), now).is_empty()
            && now.lock_settings().is_none_or(|lock| self.changed(was.lock_settings(), lock).is_empty())
    }

    fn keys(&self, table: &mut Item, was: Option<Section>, now: Section) {
        for (key, value) in self.changed(was, now) {
            match (value, entry(table, key).and_then(Item::as_value_mut)) {
                (None, _) => remove(table, key),
                (Some(mut value), Some(slot)) => {
                    *value.decor_mut() = slot.decor().clone();
                    *slot = value;
                }
                (Some(value), None) => insert(table, key, Item::Value(value)),
            }
        }
        let was_lock = was.and_then(Section::lock_settings);
        match now.lock_settings() {
            Some(lock @ Section::ClientLock(_)) => self.child(table, "lock", was_lock, lock),
            Some(lock) => self.keys(table, was_lock, lock),
            None => {}
        }
    }

    fn child(&self, parent: &mut Item, name: &str, was: Option<Section>, now: Section) {
        if self.changed(was, now).is_empty() {
            return;
        }
        if parent.get(name).is_none() {
            insert(parent, name, empty_table(parent.is_inline_table()));
        }
        let Some(table) = entry(parent, name) else { return };
        self.keys(table, was, now);
        let has_comment = table.as_table().is_some_and(|table| {
            let above = table.decor().prefix().and_then(|prefix| prefix.as_str());
            above.is_some_and(|above| above.contains('#')) || table.to_string().contains('#')
        });
        if self.changed(None, now).is_empty() && !has_comment {
            remove(parent, name);
        }
    }

    /// Pairs the old tables with the new ones in order. Where the list shrank, those that differ went.
    fn many(&self, root: &mut Item, header: Section) {
        let (old_count, new_count) = (self.old.count(header), self.new.count(header));
        if old_count == new_count && (0..new_count).all(|index| self.same(header, index, index)) {
            return;
        }
        if new_count == 0 {
            return remove(root, header.name());
        }
        let slot = &mut root[header.name()];
        let mut existing = (0..old_count).filter_map(|was| Some((was, slot.get(was)?.clone())));
        let mut surplus = old_count.saturating_sub(new_count);
        let patched = |now| {
            let kept = existing.find(|&(was, _)| {
                let went = surplus > 0 && !self.same(header, was, now);
                surplus -= usize::from(went);
                !went
            });
            let (was, table) = kept.unzip();
            let mut table = table.unwrap_or_else(|| empty_table(slot.is_array()));
            self.keys(&mut table, was.map(|was| header.with_index(was)), header.with_index(now));
            table
        };
        let tables: Vec<Item> = (0..new_count).map(patched).collect();
        match slot.as_array_mut() {
            Some(array) => refill(array, tables),
            None => *slot = Item::ArrayOfTables(tables.into_iter().flat_map(Item::into_table).collect()),
        }
    }
}

fn empty_table(inline: bool) -> Item {
    if inline { Item::Value(InlineTable::new().into()) } else { Item::Table(TomlTable::new()) }
}

/// Unlike indexing, this creates nothing.
fn entry<'a>(table: &'a mut Item, key: &str) -> Option<&'a mut Item> {
    table.as_table_like_mut()?.get_mut(key)
}

fn insert(table: &mut Item, key: &str, item: Item) {
    if let Some(table) = table.as_table_like_mut() {
        table.insert(key, item);
    }
    respace(table);
}

fn remove(table: &mut Item, key: &str) {
    let has_own_line = table.is_table();
    match entry(table, key).and_then(Item::as_value_mut) {
        Some(value) if has_own_line => *value = toml_edit::Value::from(0).decorated("", STRUCK),
        _ => drop(table.as_table_like_mut().and_then(|table| table.remove(key))),
    }
    respace(table);
}

/// The last value of an inline table holds the space before the brace, so a new last value upsets it.
fn respace(table: &mut Item) {
    if let Some(table) = table.as_inline_table_mut().filter(|table| !table.to_string().trim().contains('\n'))
    {
        table.fmt();
    }
}

fn refill(array: &mut Array, tables: Vec<Item>) {
    array.clear();
    tables.into_iter().flat_map(Item::into_value).for_each(|table| array.push_formatted(table));
}

/// Prints a new header after the last of those that usually precede it, not at the end of the file.
fn place_in_order(document: &mut DocumentMut, header: Section) {
    fn last_position(item: &Item) -> Option<isize> {
        let of_table = |table: &TomlTable| {
            table.iter().filter_map(|(_, child)| last_position(child)).chain(table.position()).max()
        };
        match item {
            Item::Table(table) => of_table(table),
            Item::ArrayOfTables(tables) => tables.iter().filter_map(of_table).max(),
            _ => None,
        }
    }
    let earlier = Section::HEADERS.into_iter().take_while(|other| *other != header);
    let position = earlier.filter_map(|other| last_position(document.get(other.name())?)).max().unwrap_or(0);
    match document.get_mut(header.name()) {
        Some(Item::Table(table)) => table.set_position(Some(position)),
        Some(Item::ArrayOfTables(tables)) => {
            tables.iter_mut().for_each(|table| table.set_position(Some(position)))
        }
        _ => {}
    }
}
