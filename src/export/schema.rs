//! A JSON Schema for editors, made from the same tables that read the file.

use serde::Serialize;

use super::json::Entries;
use crate::scenario::{FORMAT_VERSION, Place, Scenario, Section, Shape};
use crate::text::{Lang, settings};

type Properties = Vec<(&'static str, Schema)>;

#[derive(Serialize)]
struct Root {
    #[serde(flatten)]
    schema: Schema,
    #[serde(rename = "$schema")]
    dialect: &'static str,
}

#[derive(Serialize)]
struct Schema {
    #[serde(flatten)]
    rule: Rule,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<&'static str>,
}

impl From<Rule> for Schema {
    fn from(rule: Rule) -> Self {
        Schema { rule, title: None }
    }
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Rule {
    Boolean,
    Integer {
        minimum: u64,
    },
    Number {
        exclusive_minimum: u64,
        maximum: u64,
    },
    String {
        #[serde(skip_serializing_if = "Vec::is_empty")]
        examples: Vec<&'static str>,
    },
    Array {
        items: Box<Rule>,
        #[serde(skip_serializing_if = "Option::is_none")]
        min_items: Option<u64>,
    },
    Object {
        properties: Entries<&'static str, Schema>,
        #[serde(skip_serializing_if = "Option::is_none")]
        required: Option<&'static [&'static str]>,
        additional_properties: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        min_properties: Option<u64>,
    },
    #[serde(untagged)]
    AnyOf {
        any_of: Vec<Rule>,
    },
    #[serde(untagged)]
    OneWordOf {
        r#enum: &'static [&'static str],
    },
    #[serde(untagged)]
    Exactly {
        r#const: u64,
    },
}

fn string(examples: &[&'static str]) -> Rule {
    Rule::String { examples: examples.into() }
}

/// One string counts as a list of one.
fn strings(examples: &[&'static str]) -> Rule {
    let list = Rule::Array { items: Box::new(string(examples)), min_items: Some(1) };
    Rule::AnyOf { any_of: vec![string(examples), list] }
}

fn table(properties: Properties, required: &'static [&'static str]) -> Rule {
    Rule::Object {
        properties: Entries(properties),
        required: Some(required),
        additional_properties: false,
        min_properties: None,
    }
}

fn translations() -> Rule {
    Rule::Object {
        properties: Entries(vec![("en", string(&[]).into()), ("zh", string(&[]).into())]),
        required: None,
        additional_properties: false,
        min_properties: Some(1),
    }
}

fn of_shape(shape: Shape) -> Rule {
    match shape {
        Shape::Flag => Rule::Boolean,
        Shape::Count => Rule::Integer { minimum: 0 },
        Shape::Share => {
            Rule::AnyOf { any_of: vec![Rule::Number { exclusive_minimum: 0, maximum: 1 }, string(&["10%"])] }
        }
        Shape::Word => string(&[]),
        Shape::Text => Rule::AnyOf { any_of: vec![string(&[]), translations()] },
        Shape::Names => strings(&[]),
        Shape::Steps => strings(&["lock", "read", "work", "work 5s", "check", "write", "unlock"]),
        Shape::List(example) => strings(&[example]),
        Shape::Choice(words) => Rule::OneWordOf { r#enum: words },
        Shape::Duration => string(&["30s", "800ms", "1m30s"]),
        Shape::DurationOr(word) => string(&["30s", word]),
        Shape::Offset => string(&["60s", "-60s"]),
        Shape::Span => string(&["30s", "20s..30s"]),
        Shape::Moment => string(&["13s", "10s..20s", "03:11:42"]),
        Shape::Clock => string(&["03:11:29"]),
        Shape::Version => string(&["3.27.2"]),
    }
}

fn properties(section: Section, lang: Lang) -> Properties {
    let sample = Scenario::with_every_table();
    let schema_of = |place: Place| {
        if place == (Place { section: Section::Top, key: "version" }) {
            return Some(Rule::Exactly { r#const: FORMAT_VERSION }.into());
        }
        let title = settings::label(place).map(|label| lang.of(label));
        Some(Schema { rule: of_shape(sample.field(place)?.shape()), title })
    };
    sample.places_in(section).filter_map(|place| Some((place.key, schema_of(place)?))).collect()
}

fn of_header(header: Section, lang: Lang) -> Rule {
    let mut keys = properties(header, lang);
    if let Some(lock) = header.client_lock() {
        keys.push(("lock", table(properties(lock, lang), &[]).into()));
    }
    let required: &[&str] = match header {
        Section::Client(_) => &["name"],
        Section::Change(_) => &["at"],
        Section::Fault(_) => &["kind"],
        _ => &[],
    };
    match header.index() {
        Some(_) => Rule::Array { items: Box::new(table(keys, required)), min_items: None },
        None => table(keys, required),
    }
}

pub fn schema(lang: Lang) -> impl Serialize {
    let mut keys = properties(Section::Top, lang);
    keys.extend(Section::HEADERS.map(|header| (header.name(), of_header(header, lang).into())));
    Root {
        schema: Schema { rule: table(keys, &["client"]), title: Some("Leaseline scenario") },
        dialect: "http://json-schema.org/draft-07/schema#",
    }
}
