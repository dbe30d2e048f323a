//! A JSON Schema for editors, made from the same tables that read the file.

use serde_json::{Map, Value, json};

use crate::scenario::{FORMAT_VERSION, Place, Scenario, Section, Shape};
use crate::text::{Lang, settings};

fn of_shape(shape: Shape) -> Value {
    let string = |examples: &[&str]| json!({ "type": "string", "examples": examples });
    let list = |item: Value| json!({ "anyOf": [item, { "type": "array", "items": item, "minItems": 1 }] });
    match shape {
        Shape::Flag => json!({ "type": "boolean" }),
        Shape::Count => json!({ "type": "integer", "minimum": 0 }),
        Shape::Share => {
            json!({ "anyOf": [{ "type": "number", "exclusiveMinimum": 0, "maximum": 1 }, string(&["10%"])] })
        }
        Shape::Word => json!({ "type": "string" }),
        Shape::Text => json!({ "anyOf": [
            { "type": "string" },
            { "type": "object", "properties": { "en": { "type": "string" }, "zh": { "type": "string" } }, "additionalProperties": false, "minProperties": 1 },
        ] }),
        Shape::Names => list(json!({ "type": "string" })),
        Shape::Steps => list(string(&["lock", "read", "work", "work 5s", "check", "write", "unlock"])),
        Shape::List(example) => list(string(&[example])),
        Shape::Choice(words) => json!({ "enum": words }),
        Shape::Duration => string(&["30s", "800ms", "1m30s"]),
        Shape::DurationOr(word) => string(&["30s", word]),
        Shape::Offset => string(&["60s", "-60s"]),
        Shape::Span => string(&["30s", "20s..30s"]),
        Shape::Moment => string(&["13s", "10s..20s", "03:11:42"]),
        Shape::Clock => string(&["03:11:29"]),
        Shape::Version => string(&["3.27.2"]),
    }
}

fn properties(sample: &Scenario, section: Section, lang: Lang) -> Map<String, Value> {
    let keys = sample.table(section).map_or(&[][..], |table| table.keys());
    let property = |&key: &&'static str| {
        let place = Place { section, key };
        let mut schema = of_shape(sample.field(place)?.shape());
        if let Some(label) = settings::label(place).filter(|_| section != Section::Top || key != "version") {
            schema["title"] = lang.of(label).into();
        }
        Some((key.to_string(), schema))
    };
    keys.iter().filter_map(property).collect()
}

pub fn schema(lang: Lang) -> Value {
    let mut sample = Scenario::default();
    Section::HEADERS.into_iter().for_each(|header| sample.append(header));
    let object = |properties, required: &[&str]| json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false });
    let mut top = properties(&sample, Section::Top, lang);
    top.insert("version".into(), json!({ "const": FORMAT_VERSION }));
    for header in Section::HEADERS {
        let (mut own, lock) = (properties(&sample, header, lang), properties(&sample, Section::Lock, lang));
        let required: &[&str] = match header {
            Section::Client(_) => {
                own.insert("lock".into(), object(lock, &[]));
                &["name"]
            }
            Section::Change(_) => {
                own.extend(lock);
                &["at"]
            }
            Section::Fault(_) => &["kind"],
            _ => &[],
        };
        let table = object(own, required);
        top.insert(
            header.name().into(),
            if header.index().is_some() { json!({ "type": "array", "items": table }) } else { table },
        );
    }
    let mut schema = object(top, &["client"]);
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = "Leaseline scenario".into();
    schema
}
