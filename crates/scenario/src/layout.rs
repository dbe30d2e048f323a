//! Keeps comments, indentation and spacing where they were, as a TOML document's entries come and go.
//!
//! `toml_edit` stores the text in front of an entry with that entry, though it may be a note on the file or
//! on the entry before. So a removed entry is only marked, and [`render`] takes it out and leaves that text.

use toml_edit::visit_mut::{self, VisitMut};
use toml_edit::{Array, Decor, DocumentMut, InlineTable, Item, KeyMut, RawString, Table, TableLike, Value};

/// Ends the text after a removed value. TOML allows this character nowhere.
const REMOVED: char = '\0';

/// Sets a key, in the place and form that it already has, if any.
pub(super) fn set(table: &mut dyn TableLike, key: &str, mut value: Value) {
    let Some(item) = table.get_mut(key) else {
        table.insert(key, value.into());
        return;
    };
    if let (Some(old), Some(new)) = (item.as_table_like_mut(), value.as_inline_table()) {
        for (key, value) in new {
            if old.get(key).and_then(Item::as_str) != value.as_str() {
                set(old, key, value.clone());
            }
        }
    } else if let Some(old) = item.as_value_mut().filter(|old| !is_dotted(old)) {
        *value.decor_mut() = old.decor().clone();
        *old = value;
    } else {
        // Dotted keys, or a table under a header, give way to one key, which takes the first one's comments.
        let first_entry = item.as_table_like_mut().and_then(|old| entries_of(old).into_iter().next());
        let gap = first_entry.and_then(|mut entry| entry.gap());
        table.insert(key, value.into());
        if let Some((mut key, gap)) = table.key_mut(key).zip(gap) {
            *key.leaf_decor_mut() = Decor::new(gap, " ");
        }
    }
}

/// A key goes with its line, and a table under a header also with the comments above it.
pub(super) fn remove(item: &mut Item) {
    if let Some(dotted) = item.as_table_like_mut().filter(|table| table.is_dotted()) {
        dotted.iter_mut().for_each(|(_, item)| remove(item));
    } else if let Some(value) = item.as_value_mut() {
        remove_value(value);
    } else {
        *item = Item::None;
    }
}

pub(super) fn remove_value(value: &mut Value) {
    let decor = value.decor();
    let marked_suffix = format!("{}{REMOVED}", text_of(decor.suffix()));
    // The stand-in fits on one line, which the value may not.
    *value = Value::from(false).decorated(text_of(decor.prefix()), marked_suffix);
}

/// The comment that ends a key's line, with the spaces before it.
pub(super) fn comment_beside(item: &Item) -> Option<String> {
    let suffix = text_of(item.as_value()?.decor().suffix());
    (suffix.contains('#') && !suffix.contains('\n')).then(|| suffix.into())
}

/// Whether the item is a table under a header, with a comment above it or in it.
pub(super) fn has_commented_header(item: &Item) -> bool {
    item.as_table().filter(|table| !table.is_dotted()).is_some_and(|table| {
        let around_header = [table.decor().prefix(), table.decor().suffix()];
        around_header.into_iter().any(|text| text_of(text).contains('#')) || table.to_string().contains('#')
    })
}

pub(super) fn render(mut document: DocumentMut) -> String {
    Spacer.visit_document_mut(&mut document);
    document.to_string().split_inclusive('\n').filter(|line| !line.contains(REMOVED)).collect()
}

fn text_of(raw: Option<&RawString>) -> &str {
    raw.and_then(RawString::as_str).unwrap_or_default()
}

fn is_removed(value: &Value) -> bool {
    text_of(value.decor().suffix()).ends_with(REMOVED)
}

fn is_dotted(value: &Value) -> bool {
    value.as_inline_table().is_some_and(InlineTable::is_dotted)
}

/// The spaces that start the last line of a gap.
fn indent_of(gap: &str) -> &str {
    gap.rsplit('\n').next().unwrap_or_default()
}

/// A key with its value, or an item of a list.
struct Entry<'a> {
    key: Option<KeyMut<'a>>,
    value: &'a mut Value,
}

impl Entry<'_> {
    /// What holds the gap: the whitespace and comments in front of the entry.
    fn decor(&mut self) -> &mut Decor {
        match &mut self.key {
            Some(key) => key.leaf_decor_mut(),
            None => self.value.decor_mut(),
        }
    }

    /// A new entry has none yet.
    fn gap(&mut self) -> Option<String> {
        Some(self.decor().prefix()?.as_str()?.into())
    }
}

/// In the order that they are written, dotted keys included.
fn entries_of(table: &mut dyn TableLike) -> Vec<Entry<'_>> {
    let mut entries = Vec::new();
    for (key, item) in table.iter_mut() {
        if item.as_table_like().is_some_and(TableLike::is_dotted) {
            entries.extend(item.as_table_like_mut().into_iter().flat_map(entries_of));
        } else if let Some(value) = item.as_value_mut() {
            entries.push(Entry { key: Some(key), value });
        }
    }
    entries
}

/// Gives new entries the spacing of their neighbours, and drops removed ones from braces and brackets.
struct Spacer;

impl VisitMut for Spacer {
    fn visit_table_mut(&mut self, table: &mut Table) {
        let mut indent = String::new();
        for mut entry in entries_of(table) {
            match entry.gap() {
                Some(gap) => indent = indent_of(&gap).into(),
                None => entry.decor().set_prefix(&indent),
            }
        }
        visit_mut::visit_table_mut(self, table);
    }

    fn visit_inline_table_mut(&mut self, table: &mut InlineTable) {
        if !table.is_dotted() {
            let trailing = text_of(Some(table.trailing())).to_string();
            let trailing = respace(entries_of(table), trailing);
            table.set_trailing(trailing);
            drop_removed(table);
        }
        visit_mut::visit_inline_table_mut(self, table);
    }

    fn visit_array_mut(&mut self, array: &mut Array) {
        let trailing = text_of(Some(array.trailing())).to_string();
        let trailing = respace(array.iter_mut().map(|value| Entry { key: None, value }).collect(), trailing);
        array.set_trailing(trailing);
        array.retain(|value| !is_removed(value));
        visit_mut::visit_array_mut(self, array);
    }
}

fn drop_removed(table: &mut InlineTable) {
    table.retain(|_, value| match value {
        Value::InlineTable(dotted) if dotted.is_dotted() => {
            drop_removed(dotted);
            !dotted.is_empty()
        }
        _ => !is_removed(value),
    });
}

/// Shares out the gaps between a pair of braces or brackets among the entries that will be there.
/// Takes and returns the text in front of the closing one.
fn respace(mut entries: Vec<Entry>, trailing: String) -> String {
    let old_gaps: Vec<Option<String>> = entries.iter_mut().map(Entry::gap).collect();
    let Some(last_old) = old_gaps.iter().rposition(Option::is_some) else { return trailing };
    if old_gaps.iter().all(Option::is_some) && !entries.iter().any(|entry| is_removed(entry.value)) {
        return trailing;
    }
    let closing_gap = take_suffix(entries[last_old].value) + &trailing;
    let mut gaps_ahead = old_gaps.iter().flatten().cloned().chain([closing_gap]);
    let mut gap = gaps_ahead.next().unwrap_or_default();
    let mut indent = "";
    for (entry, old_gap) in entries.iter_mut().zip(&old_gaps) {
        let Some(old_gap) = old_gap else {
            let (before, after) = split_gap(&gap, indent);
            entry.decor().set_prefix(before);
            entry.value.decor_mut().set_suffix("");
            gap = after;
            continue;
        };
        indent = indent_of(old_gap);
        let next_gap = gaps_ahead.next().unwrap_or_default();
        if is_removed(entry.value) {
            gap = join_gaps(&gap, &next_gap);
        } else {
            entry.decor().set_prefix(gap);
            gap = next_gap;
        }
    }
    gap
}

/// Takes the text after a value, and leaves any mark.
fn take_suffix(value: &mut Value) -> String {
    let mut suffix = text_of(value.decor().suffix()).to_string();
    let mark = suffix.split_off(suffix.trim_end_matches(REMOVED).len());
    value.decor_mut().set_suffix(mark);
    suffix
}

/// The gaps before and after an entry that is put into this one. It gets a line of its own if the gap has one.
fn split_gap(gap: &str, indent: &str) -> (String, String) {
    match gap.rsplit_once('\n') {
        Some((comments, next_indent)) => (format!("{comments}\n{indent}"), format!("\n{next_indent}")),
        None => (" ".into(), gap.into()),
    }
}

/// What is left of the gaps around an entry that goes. One that has a line to itself takes the line along.
fn join_gaps(before: &str, after: &str) -> String {
    match (before.rsplit_once('\n'), after.split_once('\n')) {
        (Some((above, _indent)), Some((_beside, below))) => format!("{above}\n{below}"),
        (Some(_), None) => before.into(),
        (None, Some(_)) => after.into(),
        (None, None) => std::cmp::min_by_key(before, after, |gap| gap.len()).into(),
    }
}
