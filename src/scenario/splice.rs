//! Cuts and insertions in TOML text, by the places that its tree records. The rest stays byte for byte.

use std::ops::Range;

use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use super::raw::{Form, Node};

/// The text ends in a newline, and has no carriage returns.
pub(super) struct Splicer<'a> {
    text: &'a str,
    /// Each range gives way to its text. Cuts may overlap.
    edits: Vec<(Range<usize>, String)>,
    /// Whether something went from, or came into, braces or brackets.
    has_loose_commas: bool,
}

/// Where the last thing that belongs to a node ends. Without `headers`, tables under their own are left out.
pub(super) fn end_of(node: &Node, headers: bool) -> usize {
    let children = node
        .raw
        .children()
        .iter()
        .filter(|child| headers || matches!(child.form, Form::Value | Form::Dotted));
    children.map(|child| end_of(child, headers)).fold(node.span.end, usize::max)
}

impl<'a> Splicer<'a> {
    pub fn new(text: &'a str) -> Self {
        Splicer { text, edits: Vec::new(), has_loose_commas: false }
    }

    fn line_start(&self, at: usize) -> usize {
        self.text[..at].rfind('\n').map_or(0, |newline| newline + 1)
    }

    /// The start of the next line. The top of the file has no line to finish.
    pub fn line_end(&self, at: usize) -> usize {
        self.text[at..].find('\n').filter(|_| at > 0).map_or(at, |newline| at + newline + 1)
    }

    /// Where the comments and blank lines above a line begin.
    fn above(&self, at: usize) -> usize {
        let lines = self.text[..self.line_start(at)].split_inclusive('\n').rev();
        self.line_start(at)
            - lines
                .take_while(|line| matches!(line.trim().chars().next(), None | Some('#')))
                .map(str::len)
                .sum::<usize>()
    }

    /// Whether a table with a header has a comment above it or in it.
    pub fn has_comment(&self, table: &Node) -> bool {
        table.form == Form::Header
            && self.text[self.above(table.span.start)..self.line_end(end_of(table, false))].contains('#')
    }

    pub fn insert(&mut self, at: usize, text: String) {
        self.edits.push((at..at, text));
    }

    pub fn replace(&mut self, node: &Node, text: String) {
        self.edits.push((node.span.clone(), text));
    }

    /// A key goes with its line, and a table also with the comments above it.
    pub fn remove(&mut self, node: &Node, is_inline: bool) {
        let (start, end) = (node.prefix.start, node.span.end);
        let after = self.text[end..self.line_end(end)].trim_start_matches([' ', '\t', ',']);
        let has_own_line =
            self.text[self.line_start(start)..start].trim().is_empty() && after.starts_with(['\n', '#']);
        let cut = match node.form {
            Form::Value if has_own_line => self.line_start(start)..self.line_end(end),
            Form::Value => self.text[..start].trim_end_matches(' ').len()..end,
            Form::Header if node.is_table() => self.above(start)..self.line_end(end_of(node, false)),
            _ => 0..0,
        };
        self.edits.push((cut, String::new()));
        self.has_loose_commas |= is_inline;
        if node.form != Form::Value {
            node.raw.children().iter().for_each(|child| self.remove(child, is_inline));
        }
    }

    /// Adds `key = value` to a table, or an item to a list in brackets, after what is there.
    pub fn append(&mut self, parent: &Node, entry: &str, is_inline: bool) {
        let last =
            parent.raw.children().iter().rfind(|child| matches!(child.form, Form::Value | Form::Dotted));
        let prefix =
            last.filter(|_| parent.form == Form::Dotted).map_or("", |last| &self.text[last.prefix.clone()]);
        let indent =
            last.map_or("", |last| &self.text[self.line_start(last.prefix.start)..last.prefix.start]);
        let end = if parent.form == Form::Value {
            last.map_or(parent.span.start + 1, |last| end_of(last, false))
        } else {
            end_of(parent, false)
        };
        match is_inline {
            false => self.insert(self.line_end(end), format!("{indent}{prefix}{entry}\n")),
            // The comma after the last item stays where it is, with any comment on it.
            true if last.is_some()
                && indent.trim().is_empty()
                && self.text[end..].starts_with(',')
                && !self.text[end..self.line_end(end)].contains([']', '}', '{']) =>
            {
                self.insert(self.line_end(end), format!("{indent}{prefix}{entry},\n"));
            }
            true => self.insert(end, format!(", {prefix}{entry}")),
        }
        self.has_loose_commas |= is_inline;
    }

    pub fn finish(mut self) -> String {
        tiny_sort::stable::sort_by_key(&mut self.edits, |edit| edit.0.start);
        let (mut out, mut copied) = (String::new(), 0);
        for (range, text) in &self.edits {
            out.push_str(&self.text[copied..range.start.max(copied)]);
            out.push_str(text);
            copied = copied.max(range.end);
        }
        out.push_str(&self.text[copied..]);
        if self.has_loose_commas { without_loose_commas(&out) } else { out }
    }
}

/// Drops each comma that has nothing before it, or only a closing brace after it.
fn without_loose_commas(text: &str) -> String {
    let (mut out, mut previous, mut comma_at) = (String::new(), TokenKind::Eof, 0);
    for token in Source::new(text).lex() {
        match (token.kind(), previous) {
            (
                TokenKind::Comma,
                TokenKind::Comma | TokenKind::LeftCurlyBracket | TokenKind::LeftSquareBracket,
            ) => continue,
            (TokenKind::Comma, _) => comma_at = out.len(),
            (TokenKind::RightCurlyBracket, TokenKind::Comma) => _ = out.remove(comma_at),
            _ => {}
        }
        if !matches!(token.kind(), TokenKind::Whitespace | TokenKind::Newline | TokenKind::Comment) {
            previous = token.kind();
        }
        out.push_str(&text[token.span().start()..token.span().end()]);
    }
    out
}
