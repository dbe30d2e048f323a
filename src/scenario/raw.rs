//! A TOML value with its place in the text, and how to write one.

use std::fmt::{self, Display};
use std::ops::Range;

use toml_writer::{ToTomlValue, TomlStringBuilder};

#[derive(Clone, Debug, PartialEq)]
pub enum Raw {
    Text(String),
    Flag(bool),
    /// In decimal digits, as no key needs a float's arithmetic.
    Number(String),
    Time(String),
    List(Vec<Node>),
    Table(Vec<Node>),
}

/// How a table, or a list of tables, was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// A plain value, or one in braces or brackets.
    Value,
    /// Under `[name]` or `[[name]]`.
    Header,
    /// Only as the start of a longer header.
    Implied,
    /// Only as the start of keys such as `lock.lease`.
    Dotted,
}

/// An entry of a table, or with no key, an item of a list.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub key: String,
    pub raw: Raw,
    pub form: Form,
    /// From the start of the whole dotted key to the start of its last part.
    pub prefix: Range<usize>,
    /// The value, or a header by itself.
    pub span: Range<usize>,
}

impl Node {
    pub fn new(key: &str, raw: Raw) -> Node {
        Node { key: key.into(), raw, form: Form::Value, prefix: 0..0, span: 0..0 }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.raw.children().iter().find(|child| child.key == key)
    }

    pub fn is_table(&self) -> bool {
        matches!(self.raw, Raw::Table(_))
    }
}

impl Raw {
    pub fn children(&self) -> &[Node] {
        if let Raw::List(children) | Raw::Table(children) = self { children } else { &[] }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Raw::Text(text) = self { Some(text) } else { None }
    }

    pub fn as_integer(&self) -> Option<i64> {
        if let Raw::Number(digits) = self { digits.parse().ok() } else { None }
    }

    pub fn list(items: &mut dyn Iterator<Item = String>) -> Raw {
        Raw::List(items.map(|item| Node::new("", Raw::Text(item))).collect())
    }
}

impl Display for Raw {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (open, close) = match self {
            Raw::Text(text) => {
                return out.write_str(&TomlStringBuilder::new(text).as_basic().to_toml_value());
            }
            Raw::Flag(flag) => return flag.fmt(out),
            Raw::Number(text) | Raw::Time(text) => return out.write_str(text),
            Raw::List(_) => ("[", "]"),
            Raw::Table(_) => ("{ ", " }"),
        };
        out.write_str(open)?;
        for (index, child) in self.children().iter().enumerate() {
            let (comma, equals) =
                (if index > 0 { ", " } else { "" }, if child.key.is_empty() { "" } else { " = " });
            write!(out, "{comma}{}{equals}{}", child.key, child.raw)?;
        }
        out.write_str(close)
    }
}
