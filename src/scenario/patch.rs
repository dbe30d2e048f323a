//! Writes an edit back into the text, touching only what changed, so comments, order and spellings survive.

use toml_edit::{ArrayOfTables, DocumentMut, Item, Table as TomlTable, TableLike};

use super::{Scenario, Section};

/// `text` must be what `old` was read from. Patching empty text from the default scenario writes a new file.
pub fn patch(text: &str, old: &Scenario, new: &Scenario) -> String {
    let mut document: DocumentMut = text.parse().unwrap_or_default();
    let patcher = Patcher { old, new };
    patcher.keys(document.as_table_mut(), Some(Section::Top), Section::Top);
    for header in Section::HEADERS {
        let is_new = !document.contains_key(header.name());
        match header.index() {
            Some(_) => patcher.many(document.as_table_mut(), header),
            None => patcher.child(document.as_table_mut(), header.name(), Some(header), header),
        }
        if is_new {
            place_in_order(&mut document, header);
        }
    }
    let patched = document.to_string();
    let patched = if text.is_empty() { patched.trim_start().into() } else { patched };
    if text.contains("\r\n") { patched.replace("\r\n", "\n").replace('\n', "\r\n") } else { patched }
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

    fn keys(&self, table: &mut dyn TableLike, was: Option<Section>, now: Section) {
        for (key, value) in self.changed(was, now) {
            match (value, table.get_mut(key).and_then(Item::as_value_mut)) {
                (None, _) => remove_keeping_comment(table, key),
                (Some(mut value), Some(slot)) => {
                    *value.decor_mut() = slot.decor().clone();
                    *slot = value;
                }
                (Some(value), None) => drop(table.insert(key, Item::Value(value))),
            }
        }
        let was_lock = was.and_then(Section::lock_settings);
        match now.lock_settings() {
            Some(lock @ Section::ClientLock(_)) => self.child(table, "lock", was_lock, lock),
            Some(lock) => self.keys(table, was_lock, lock),
            None => {}
        }
    }

    fn child(&self, parent: &mut dyn TableLike, name: &str, was: Option<Section>, now: Section) {
        if self.changed(was, now).is_empty() {
            return;
        }
        if !parent.contains_key(name) {
            parent.insert(name, Item::Table(TomlTable::new()));
        }
        let Some(item) = parent.get_mut(name) else { return };
        let has_comment = item.as_table().is_some_and(|table| is_comment(table.decor().prefix()));
        if let Some(table) = item.as_table_like_mut() {
            self.keys(table, was, now);
            if table.is_empty() && !has_comment {
                parent.remove(name);
            }
        }
    }

    /// Pairs the old tables with the new ones in order. Where the list shrank, those that differ went.
    fn many(&self, root: &mut TomlTable, header: Section) {
        let (old_count, new_count) = (self.old.count(header), self.new.count(header));
        if old_count == new_count && (0..new_count).all(|index| self.same(header, index, index)) {
            return;
        }
        let slot = root.entry(header.name()).or_insert(Item::None);
        let mut existing =
            std::mem::take(slot).into_array_of_tables().unwrap_or_default().into_iter().enumerate();
        let mut surplus = old_count.saturating_sub(new_count);
        let mut tables = ArrayOfTables::new();
        for now in 0..new_count {
            let kept = existing.find(|&(was, _)| {
                let went = surplus > 0 && !self.same(header, was, now);
                surplus -= usize::from(went);
                !went
            });
            let (was, mut table) = kept.map_or((None, TomlTable::new()), |(was, table)| (Some(was), table));
            self.keys(&mut table, was.map(|was| header.with_index(was)), header.with_index(now));
            tables.push(table);
        }
        *slot = Item::ArrayOfTables(tables);
    }
}

fn is_comment(prefix: Option<&toml_edit::RawString>) -> bool {
    prefix.and_then(|prefix| prefix.as_str()).is_some_and(|prefix| prefix.contains('#'))
}

/// A comment above a key may be about more than that key, so the next key inherits it.
fn remove_keeping_comment(table: &mut dyn TableLike, key: &str) {
    let prefix = table.key(key).and_then(|key| key.leaf_decor().prefix()).cloned();
    let next = table.iter().skip_while(|(other, _)| *other != key).nth(1).filter(|(_, item)| item.is_value());
    let next = next.map(|(next, _)| next.to_string());
    table.remove(key);
    if let Some(prefix) = prefix.filter(|prefix| is_comment(Some(prefix)))
        && let Some(mut next) = next.and_then(|next| table.key_mut(&next))
    {
        let own = next.leaf_decor().prefix().and_then(|own| own.as_str()).unwrap_or_default();
        let joined = format!("{}{own}", prefix.as_str().unwrap_or_default());
        next.leaf_decor_mut().set_prefix(joined);
    }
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
