//! Properties of files, edits and links.

use leaseline::scenario::*;
use proptest::prelude::*;
use proptest::sample::Index;

use crate::generate::{Generated, client, fault, scenario};

#[derive(Clone, Copy, Debug)]
struct Style {
    inline: bool,
    crlf: bool,
    bom: bool,
}

/// The file as a person might keep it, with comments, and single quotes where ours are double.
fn written(generated: &Generated, style: Style) -> String {
    let mut document: toml_edit::DocumentMut = generated.text().parse().unwrap();
    if style.inline {
        for (mut key, item) in document.iter_mut() {
            item.make_value();
            key.fmt();
        }
    }
    let lines = document.to_string();
    let lines = lines.lines().enumerate().map(|(number, line)| match line {
        "" => "\n".into(),
        _ if line.starts_with("title") => format!("# above {number}\n{line} # beside {number}\n"),
        _ => format!("# above {number}\n{}  # beside {number}\n", line.replace('"', "'")),
    });
    let text = format!(
        "{}# heading\n\n{}# ending\n",
        if style.bom { "\u{feff}" } else { "" },
        String::from_iter(lines)
    );
    if style.crlf { text.replace('\n', "\r\n") } else { text }
}

fn style() -> impl Strategy<Value = Style> {
    any::<[bool; 3]>().prop_map(|[inline, crlf, bom]| Style { inline, crlf, bom })
}

fn places(scenario: &Scenario) -> Vec<Place> {
    let tables = Section::HEADERS
        .into_iter()
        .flat_map(|it| (0..scenario.count(it)).map(move |index| it.with_index(index)));
    let sections =
        tables.flat_map(|section| [Some(section), section.lock_settings()]).flatten().chain([Section::Top]);
    let keys =
        |section| scenario.table(section).unwrap().keys().iter().map(move |&key| Place { section, key });
    sections.flat_map(keys).collect()
}

/// Patches, and checks what any patch must keep.
fn patched(text: &str, old: &Scenario, new: &Scenario, style: Style) -> String {
    let patched = patch(text, old, new);
    assert_eq!(parse(&patched).as_ref(), Ok(new), "{patched}");
    assert_eq!(patched.starts_with('\u{feff}'), style.bom);
    assert_eq!(patched.matches("\r\n").count(), if style.crlf { patched.matches('\n').count() } else { 0 });
    assert!(patched.contains("# heading") && patched.contains("# ending"), "{patched}");
    patched
}

fn lost_lines<'a>(before: &'a str, after: &str) -> Vec<&'a str> {
    let kept: Vec<&str> = after.trim_start_matches('\u{feff}').lines().collect();
    before.trim_start_matches('\u{feff}').lines().filter(|line| !kept.contains(line)).collect()
}

fn lost_comments(before: &str, after: &str) -> Vec<String> {
    let comments = |text: &str| -> Vec<String> {
        text.lines().filter_map(|line| Some(line.rsplit_once("# ")?.1.into())).collect()
    };
    let kept = comments(after);
    comments(before).into_iter().filter(|comment| !kept.contains(comment)).collect()
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn files_round_trip(generated in scenario(), style in style()) {
        prop_assert_eq!(parse(&generated.text()), Ok(generated.0.clone()));
        let text = written(&generated, style);
        prop_assert_eq!(&patched(&text, &generated.0, &generated.0, style), &text);
    }

    #[test]
    fn links_round_trip(text in any::<String>(), base in "(https://example\\.org/[a-z/]{0,9}(#old)?)?") {
        prop_assert_eq!(link::decode(&link::join(&base, &link::encode(&text))), Ok(text));
    }

    #[test]
    fn any_scenario_can_be_patched_into_any_other(old in scenario(), new in scenario(), style in style()) {
        patched(&written(&old, style), &old.0, &new.0, style);
    }

    #[test]
    fn editing_one_key_touches_one_line(old in scenario(), donor in scenario(), pick: Index, style in style()) {
        let typed = |scenario: &Scenario, place| scenario.field(place).map(|field| field.typed(None));
        let mut places = places(&old.0);
        places.retain(|&place| typed(&donor.0, place).is_some_and(|value| Some(value) != typed(&old.0, place)));
        prop_assume!(!places.is_empty());
        let (place, mut new) = (*pick.get(&places), old.0.clone());
        let value = typed(&donor.0, place).flatten();
        new.type_in(place, value.as_deref().unwrap_or_default()).unwrap();

        let before = written(&old, style);
        let after = patched(&before, &old.0, &new, style);
        prop_assert!(lost_lines(&before, &after).len() <= 1, "{before}\n{after}");
        // A comment beside a key goes with it.
        let lost = lost_comments(&before, &after);
        prop_assert!(lost.iter().all(|comment| value.is_none() && comment.starts_with("beside")), "{lost:?}\n{after}");
    }

    #[test]
    fn adding_tables_keeps_the_rest(old in scenario(), client in client(), fault in fault(), style in style()) {
        let mut new = old.0.clone();
        new.clients.push(Client { name: Some("D".into()), ..client });
        new.faults.push(fault);
        let before = written(&old, style);
        let after = patched(&before, &old.0, &new, style);
        prop_assert_eq!(lost_comments(&before, &after), [""; 0]);
        prop_assert!(lost_lines(&before, &after).len() <= if style.inline { 2 } else { 0 }, "{after}");
    }

    #[test]
    fn removing_a_client_and_its_faults_keeps_the_rest(old in scenario(), pick: Index, style in style()) {
        let mut new = old.0.clone();
        let name = new.clients.remove(pick.index(new.clients.len())).name.unwrap();
        new.faults.retain(|fault| fault.on.iter().flatten().all(|target| *target != name));
        let before = written(&old, style);
        let after = patched(&before, &old.0, &new, style);
        prop_assert!(lost_lines(&after, &before).len() <= if style.inline { 2 } else { 0 }, "{after}");
    }
}
