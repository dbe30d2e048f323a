use leaseline::export::fences::fences;
use leaseline::export::{mermaid, report, schema, trace};
use leaseline::scenario::Scenario;
use leaseline::scenario::Section;
use leaseline::text::Lang;
use pulldown_cmark::{Event, Parser, Tag};

use super::{open, preset, work};

const MARKUP: &str = r#"
title = "<img src=x> [a](b) `c` | *d*"
# ```
lock.watchdog = false
client = [{ name = "<b>;#\"|", work = "40s" }, { name = "[x](y)%%", start = "1s", work = "20s" }]
"#;

#[test]
fn markup_stays_text_in_the_report() {
    let (scenario, run) = open(MARKUP);
    let markdown = work(async |budget| report::markdown(MARKUP, &scenario, &run, Lang::En, budget).await);
    let mut text = String::new();
    for event in Parser::new(&markdown) {
        assert!(
            !matches!(
                event,
                Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Link { .. } | Tag::Emphasis)
            ),
            "{event:?}"
        );
        if let Event::Text(part) = event {
            text.push_str(&part);
        }
    }
    assert!(text.starts_with("<img src=x> [a](b) `c` | *d*") && text.ends_with(MARKUP), "{text}");
    assert!(
        ["Timeline", "Causes", "Measures", "Fixes compared"]
            .iter()
            .all(|heading| markdown.contains(&format!("\n## {heading}\n")))
    );
}

#[test]
fn markup_stays_text_in_the_diagram() {
    let diagram = mermaid::diagram(&open(MARKUP).1, Lang::En);
    assert!(diagram.contains("participant p11 as #60;b#62;#59;#35;#34;#124;\n"), "{diagram}");
    assert!(!diagram.contains("%%") && diagram.contains("Double hold 10.0 s"));
    assert!(mermaid::diagram(&preset("contended").1, Lang::En).lines().count() < 230);
}

#[test]
fn the_trace_is_json_with_every_event() {
    let (_, run) = open(MARKUP);
    let json: serde_json::Value = serde_json::from_str(&trace::json(&run)).unwrap();
    assert_eq!(json["events"].as_array().unwrap().len(), run.trace.events.len());
    assert_eq!(
        (&json["events"][0]["client"], &json["commands"][0]["handled_ms"]),
        (&"<b>;#\"|".into(), &1.into())
    );
}

#[test]
fn fences_are_found_with_their_lines_wherever_they_are_nested() {
    let markdown = "# T\n\n```leaseline\na = 1\n```\n\n````md\n```leaseline\nnot this\n```\n````\n\n\
        - item\n\n  ~~~leaseline title\n  b = 2\n  ~~~\n\n!!! note\n\n    ```leaseline\n    c = 3\n    ```\n";
    let found: Vec<_> = fences(markdown).into_iter().map(|fence| (fence.line, fence.text)).collect();
    assert_eq!(
        found,
        [(3, "a = 1\n"), (15, "b = 2\n"), (21, "c = 3\n")].map(|(line, text)| (line, text.to_string()))
    );
}

#[test]
fn the_schema_has_every_key_of_every_table() {
    let schema = serde_json::to_value(schema::schema(Lang::En)).unwrap();
    let sample = Scenario::with_every_table();
    for header in Section::HEADERS {
        let table = &schema["properties"][header.name()];
        let properties = &if header.index().is_some() { &table["items"] } else { table }["properties"];
        assert!(
            sample.table(header).unwrap().keys().iter().all(|key| properties[key].is_object()),
            "{header:?}"
        );
    }
    assert_eq!(schema["properties"]["redis"]["properties"]["topology"]["enum"][1], "sentinel");
    assert_eq!(schema["properties"]["expect"]["properties"]["verdict"]["enum"][9], "no-work-done");
}

#[test]
fn the_diagram_of_a_deadlock_has_both_keys_and_both_waits() {
    let diagram = mermaid::diagram(&preset("two-keys-deadlock").1, Lang::En);
    for note in ["account:1: holds", "account:2: holds", "account:2: waits for B", "account:1: waits for A"] {
        assert!(diagram.contains(note), "{note} in {diagram}");
    }
}
