//! Arranges the TOML parser's events into a tree that knows where everything stands in the text.
//! A full document model would do the same, and add an eighth to the download.

use std::ops::Range;

use toml_parser::decoder::ScalarKind;
use toml_parser::parser::{Event, EventKind, RecursionGuard, ValidateWhitespace, parse_document};
use toml_parser::{Expected, ParseError, Source};

use super::raw::{Form, Node, Raw};

/// A scenario nests four deep.
const DEEPEST: usize = 16;
/// No table has a tenth as many keys, and finding a duplicate compares each with the rest.
const MOST_KEYS: usize = 500;

/// Where the text stops being TOML, and why.
pub struct Fault(pub usize, pub String);

impl From<ParseError> for Fault {
    fn from(error: ParseError) -> Fault {
        let expected = error.expected().unwrap_or_default().iter().filter_map(|expected| match expected {
            Expected::Literal(literal) => Some(format!("`{}`", literal.replace('\n', "\\n"))),
            Expected::Description(description) => Some(description.to_string()),
            _ => None,
        });
        let expected = expected.collect::<Vec<_>>().join(", ");
        let at = error.unexpected().or(error.context()).map_or(0, |span| span.start());
        Fault(
            at,
            format!(
                "{}{}{expected}",
                error.description(),
                if expected.is_empty() { "" } else { ", expected " }
            ),
        )
    }
}

pub fn parse(text: &str) -> Result<Node, Fault> {
    let (source, mut events, mut error) = (Source::new(text), Vec::<Event>::new(), None::<ParseError>);
    let mut validated = ValidateWhitespace::new(&mut events, source);
    parse_document(
        &source.lex().into_vec(),
        &mut RecursionGuard::new(&mut validated, DEEPEST as u32),
        &mut error,
    );
    error.map_or(Ok(()), Err)?;
    use EventKind::*;
    events.retain(|event| !matches!(event.kind(), Whitespace | Comment | Newline | KeySep | ValueSep));

    let mut builder = Builder { source, events: &events };
    let mut root = Node { form: Form::Header, ..Node::new("", Raw::Table(Vec::new())) };
    builder.entries(&mut root)?;
    while let Some(open) = builder.next() {
        let (path, close) = builder.path()?;
        let span = range(&open).start..range(&close).end;
        let table = Node {
            form: Form::Header,
            prefix: span.start..span.start,
            span,
            ..Node::new("", Raw::Table(Vec::new()))
        };
        builder.entries(open_header(&mut root, &path, table, open.kind() == ArrayTableOpen)?)?;
    }
    Ok(root)
}

fn range(event: &Event) -> Range<usize> {
    event.span().start()..event.span().end()
}

/// The parts of a dotted key, each with where it starts.
type Path = Vec<(String, usize)>;

struct Builder<'a> {
    source: Source<'a>,
    events: &'a [Event],
}

impl Builder<'_> {
    fn next(&mut self) -> Option<Event> {
        self.events.split_off_first().copied()
    }

    fn is_at(&self, kind: EventKind) -> bool {
        self.events.first().is_some_and(|event| event.kind() == kind)
    }

    /// The parser has checked the grammar, so what is due is there.
    fn due(&mut self) -> Result<(Event, toml_parser::Raw<'_>), Fault> {
        let event = self.next().and_then(|event| Some((event, self.source.get(event)?)));
        event.ok_or_else(|| Fault(self.source.input().len(), "unexpected end".into()))
    }

    /// Also returns the `=` or bracket that ends it.
    fn path(&mut self) -> Result<(Path, Event), Fault> {
        let mut path = Path::new();
        loop {
            let ((event, raw), mut key, mut error) = (self.due()?, String::new(), None::<ParseError>);
            if event.kind() != EventKind::SimpleKey && !path.is_empty() {
                return Ok((path, event));
            }
            raw.decode_key(&mut key, &mut error);
            error.map_or(Ok(()), Err)?;
            path.push((key, range(&event).start));
            if path.len() > DEEPEST {
                return Err(Fault(range(&event).start, "the key has too many parts".into()));
            }
        }
    }

    fn entries(&mut self, table: &mut Node) -> Result<(), Fault> {
        while self.is_at(EventKind::SimpleKey) {
            let (path, _) = self.path()?;
            let (key, key_start) = &path[path.len() - 1];
            let entry = Node { key: key.clone(), prefix: path[0].1..*key_start, ..self.value()? };
            add(descend(table, &path, Form::Dotted)?, entry)?;
        }
        Ok(())
    }

    fn value(&mut self) -> Result<Node, Fault> {
        let ((event, raw), mut text, mut error) = (self.due()?, String::new(), None::<ParseError>);
        let raw = match event.kind() {
            EventKind::ArrayOpen => Raw::List(Vec::new()),
            EventKind::InlineTableOpen => Raw::Table(Vec::new()),
            _ => match raw.decode_scalar(&mut text, &mut error) {
                ScalarKind::String => Raw::Text(text),
                ScalarKind::Boolean(flag) => Raw::Flag(flag),
                ScalarKind::DateTime => Raw::Time(text),
                ScalarKind::Float => Raw::Number(text),
                ScalarKind::Integer(radix) => Raw::Number(
                    i64::from_str_radix(&text, radix.value()).map_or(text, |number| number.to_string()),
                ),
            },
        };
        error.map_or(Ok(()), Err)?;
        let span = range(&event);
        let mut node = Node { prefix: span.start..span.start, span, ..Node::new("", raw) };
        match &mut node.raw {
            Raw::List(items) => {
                while !self.is_at(EventKind::ArrayClose) {
                    items.push(self.value()?);
                }
            }
            Raw::Table(_) => self.entries(&mut node)?,
            _ => return Ok(node),
        }
        node.span.end = range(&self.due()?.0).end;
        Ok(node)
    }
}

fn duplicate(key: &str, at: usize) -> Fault {
    Fault(at, format!("duplicate key `{key}`"))
}

fn children(node: &mut Node) -> Result<&mut Vec<Node>, Fault> {
    match &mut node.raw {
        Raw::Table(children) | Raw::List(children) => Ok(children),
        _ => Err(duplicate(&node.key, node.span.start)),
    }
}

fn add(table: &mut Node, entry: Node) -> Result<&mut Node, Fault> {
    match table.raw.children().len() {
        _ if table.get(&entry.key).is_some() => Err(duplicate(&entry.key, entry.prefix.end)),
        MOST_KEYS.. => Err(Fault(entry.prefix.end, "the table has too many keys".into())),
        _ => Ok(children(table)?.push_mut(entry)),
    }
}

/// The table that the path's last key belongs to. `form` is that of the tables it must create.
fn descend<'t>(mut table: &'t mut Node, path: &Path, form: Form) -> Result<&'t mut Node, Fault> {
    for (key, start) in &path[..path.len() - 1] {
        let index = table.raw.children().iter().position(|child| child.key == *key);
        table = match index {
            Some(index) => &mut children(table)?[index],
            None => add(
                table,
                Node {
                    form,
                    prefix: path[0].1..*start,
                    span: *start..*start,
                    ..Node::new(key, Raw::Table(Vec::new()))
                },
            )?,
        };
        // Braces close a table for good, and dotted keys may not reach into one that has a header.
        if table.form == Form::Value || (form == Form::Dotted && table.form != Form::Dotted) {
            return Err(duplicate(key, *start));
        }
        if let Some(last) = table.raw.children().len().checked_sub(1).filter(|_| !table.is_table()) {
            table = &mut children(table)?[last];
        }
    }
    Ok(table)
}

fn open_header<'t>(
    root: &'t mut Node,
    path: &Path,
    table: Node,
    is_item: bool,
) -> Result<&'t mut Node, Fault> {
    let (parent, (key, start)) = (descend(root, path, Form::Implied)?, &path[path.len() - 1]);
    let named = Node {
        key: key.clone(),
        raw: if is_item { Raw::List(Vec::new()) } else { Raw::Table(Vec::new()) },
        ..table.clone()
    };
    let node = match parent.raw.children().iter().position(|child| child.key == *key) {
        None => add(parent, named)?,
        Some(index) => {
            let node = &mut children(parent)?[index];
            match (node.form, node.is_table(), is_item) {
                (Form::Header, false, true) => {}
                (Form::Implied, _, false) => {
                    (node.form, node.prefix, node.span) = (named.form, named.prefix, named.span)
                }
                _ => return Err(duplicate(key, *start)),
            }
            node
        }
    };
    Ok(if is_item { children(node)?.push_mut(table) } else { node })
}
