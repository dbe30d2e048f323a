//! Writes an edit back into the text, touching only what changed, so comments, order and spellings survive.

use super::raw::{Form, Node, Raw};
use super::splice::{Splicer, end_of};
use super::{Scenario, Section, syntax};

/// `text` must be what `old` was read from. Patching empty text from the default scenario writes a new file.
pub fn patch(text: &str, old: &Scenario, new: &Scenario) -> String {
    let plain = text.replace("\r\n", "\n");
    let (heading, body) = split_heading(&plain);
    let body = format!("{body}{}", if body.is_empty() || body.ends_with('\n') { "" } else { "\n" });
    let Ok(root) = syntax::parse(&body) else { return text.into() };
    let mut patcher = Patcher { old, new, splicer: Splicer::new(&body) };
    patcher.keys(&root, false, Section::Top, Section::Top);
    // A new header goes after the last of those that usually precede it, not at the end of the file.
    let mut end = end_of(&root, false);
    for header in Section::HEADERS {
        let node = root.get(header.name());
        end = node.map_or(end, |node| end.max(end_of(node, true)));
        match header.index() {
            Some(_) => patcher.many(node, header, end),
            None => patcher.child(&root, false, header, header, end),
        }
    }
    let patched = format!("{heading}{}", patcher.splicer.finish().trim_start_matches('\n'));
    if text.contains("\r\n") { patched.replace('\n', "\r\n") } else { patched }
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
    splicer: Splicer<'a>,
}

fn key_of(section: Section) -> &'static str {
    if matches!(section, Section::ClientLock(_)) { "lock" } else { section.name() }
}

impl Patcher<'_> {
    /// The keys whose spelling differs between a table of the old scenario and one of the new.
    fn changed(&self, was: Option<Section>, now: Section) -> Vec<(&'static str, Option<Raw>)> {
        let mut changed = Vec::new();
        let (table, before) = (self.new.table(now), was.and_then(|was| self.old.table(was)));
        for &key in table.map_or(&[][..], |table| table.keys()) {
            let new = table.and_then(|table| table.field(key)?.store(self.new.zero_clock()));
            if new != before.and_then(|table| table.field(key)?.store(self.old.zero_clock())) {
                changed.push((key, new));
            }
        }
        if let Some(lock @ Section::ChangeLock(_)) = now.lock_settings() {
            changed.extend(self.changed(was.and_then(Section::lock_settings), lock));
        }
        changed
    }

    fn same(&self, was: Section, now: Section) -> bool {
        self.changed(Some(was), now).is_empty()
            && now.lock_settings().is_none_or(|lock| self.changed(was.lock_settings(), lock).is_empty())
    }

    /// A table that the text does not have yet: its own keys, and a client's lock settings.
    fn fresh(&self, section: Section) -> Raw {
        let keys =
            self.changed(None, section).into_iter().filter_map(|(key, raw)| Some(Node::new(key, raw?)));
        let lock = section
            .lock_settings()
            .filter(|lock| matches!(lock, Section::ClientLock(_)))
            .map(|lock| Node::new("lock", self.fresh(lock)));
        Raw::Table(keys.chain(lock.filter(|lock| !lock.raw.children().is_empty())).collect())
    }

    fn insert_with_header(&mut self, section: Section, after: usize) {
        let mut text = format!("\n{}\n", section.header());
        for entry in self.fresh(section).children() {
            text += &format!("{} = {}\n", entry.key, entry.raw);
        }
        self.splicer.insert(self.splicer.line_end(after), text);
    }

    fn keys(&mut self, table: &Node, is_inline: bool, was: Section, now: Section) {
        let is_inline = is_inline || table.form == Form::Value;
        for (key, raw) in self.changed(Some(was), now) {
            match (table.get(key), raw) {
                (Some(entry), Some(raw)) if entry.form == Form::Value => {
                    self.splicer.replace(entry, raw.to_string())
                }
                (entry, raw) => {
                    entry.into_iter().for_each(|entry| self.splicer.remove(entry, is_inline));
                    raw.into_iter()
                        .for_each(|raw| self.splicer.append(table, &format!("{key} = {raw}"), is_inline));
                }
            }
        }
        if let (Some(was), Some(now @ Section::ClientLock(_))) = (was.lock_settings(), now.lock_settings()) {
            self.child(table, is_inline, was, now, end_of(table, true));
        }
    }

    fn child(&mut self, parent: &Node, is_inline: bool, was: Section, now: Section, after: usize) {
        match parent.get(key_of(now)) {
            _ if self.same(was, now) => {}
            Some(table) if self.changed(None, now).is_empty() && !self.splicer.has_comment(table) => {
                self.splicer.remove(table, is_inline)
            }
            Some(table) => self.keys(table, is_inline, was, now),
            None if is_inline => {
                self.splicer.append(parent, &format!("{} = {}", key_of(now), self.fresh(now)), true)
            }
            None => self.insert_with_header(now, after),
        }
    }

    /// Pairs the old tables with the new ones in order. Where the list shrank, those that differ went.
    fn many(&mut self, list: Option<&Node>, header: Section, after: usize) {
        let (tables, count) = (list.map_or(&[][..], |list| list.raw.children()), self.new.count(header));
        let inline = list.filter(|list| list.form == Form::Value);
        if let Some(list) = inline.filter(|_| count == 0 && !tables.is_empty()) {
            return self.splicer.remove(list, false);
        }
        let mut kept = 0;
        for (index, table) in tables.iter().enumerate() {
            let (was, now) = (header.with_index(index), header.with_index(kept));
            if kept == count || (tables.len() - index > count - kept && !self.same(was, now)) {
                self.splicer.remove(table, inline.is_some());
            } else {
                self.keys(table, false, was, now);
                kept += 1;
            }
        }
        for section in (kept..count).map(|index| header.with_index(index)) {
            match inline {
                Some(list) => self.splicer.append(list, &self.fresh(section).to_string(), true),
                None => self.insert_with_header(section, after),
            }
        }
    }
}
