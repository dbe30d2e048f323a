//! An edit changes only its own part of the text, however the file is laid out.

use std::time::{Duration, Instant};

use leaseline::scenario::{Cause, Limit, Scenario, parse, patch};

fn edited(text: &str, edit: impl FnOnce(&mut Scenario)) -> String {
    let old = parse(text).unwrap();
    let mut new = old.clone();
    edit(&mut new);
    let patched = patch(text, &old, &new);
    assert_eq!(parse(&patched), Ok(new), "{patched}");
    patched
}

/// `edit` is a path and a value, as in a lesson.
fn typed(text: &str, edit: &str) -> String {
    let (path, value) = edit.split_once('=').unwrap();
    edited(text, |scenario| scenario.type_in(scenario.place_at(path).unwrap(), value).unwrap())
}

#[test]
fn a_key_is_set_added_and_removed_in_the_form_of_its_table() {
    let rows = [
        ("[lock]\n  tries  =  0x2 # two\n", "lock.tries = 3", "[lock]\n  tries  =  3 # two\n"),
        ("[lock]\n  tries = 2\n", "lock.sync = true", "[lock]\n  tries = 2\n  sync = true\n"),
        ("[lock]\n# why\ntries = 2 # two\nsync = true\n", "lock.tries =", "[lock]\n# why\nsync = true\n"),
        ("[lock]\n# why\ntries = 2\n", "lock.tries =", "[lock]\n# why\n"),
        ("seed = 1\n\n[lock]\ntries = 2\n", "lock.tries =", "seed = 1\n"),
        ("lock.tries = 2\nseed = 1\n", "lock.sync = true", "lock.tries = 2\nlock.sync = true\nseed = 1\n"),
        ("# why\nlock.tries = 2\nseed = 1\n", "lock.tries =", "# why\nseed = 1\n"),
        ("lock = { tries = 2 }\n", "lock.sync = true", "lock = { tries = 2, sync = true }\n"),
        ("lock = { tries = 2, sync = true }\n", "lock.sync =", "lock = { tries = 2 }\n"),
        ("lock = {tries=2, sync=true}\n", "lock.tries =", "lock = {sync=true}\n"),
        (
            "lock = {\n  tries = 2, # two\n  sync = true, # wait\n}\n",
            "lock.sync =",
            "lock = {\n  tries = 2, # two\n}\n",
        ),
        (
            "client = [{ name = 'A', lock.tries = 2 }]\n",
            "client.A.lock.sync = true",
            "client = [{ name = 'A', lock.tries = 2, lock.sync = true }]\n",
        ),
        (
            "client = [{ name = 'A', lock.tries = 2 }]\n",
            "client.A.lock.tries =",
            "client = [{ name = 'A' }]\n",
        ),
        (
            "client = [{ name = 'A' }]\n",
            "client.A.lock.tries = 2",
            "client = [{ name = 'A', lock = { tries = 2 } }]\n",
        ),
        (
            "[[client]]\nname = 'A'\n\n[[client]]\nname = 'B'\n",
            "client.A.lock.tries = 2",
            "[[client]]\nname = 'A'\n\n[client.lock]\ntries = 2\n\n[[client]]\nname = 'B'\n",
        ),
        (
            "[redis]\nnodes = 3\n\n[expect]\nwrites = 1\n",
            "lock.tries = 2",
            "[redis]\nnodes = 3\n\n[lock]\ntries = 2\n\n[expect]\nwrites = 1\n",
        ),
        ("about = '''\na\nb'''\nseed = 1\n", "about =", "seed = 1\n"),
        (
            "# why\ntitle.en = 'a'\ntitle.zh = 'b'\nseed = 1\n",
            "title = c",
            "# why\ntitle = \"c\"\nseed = 1\n",
        ),
        ("seed = 1\n\n[title]\nen = 'a'\nzh = 'b'\n", "title = c", "seed = 1\ntitle = \"c\"\n"),
    ];
    for (before, edit, after) in rows {
        assert_eq!(typed(before, edit), after, "{edit}");
    }
}

#[test]
fn a_list_in_brackets_keeps_each_comment_with_its_item() {
    let text = "client = [\n  { name = 'A' }, # first\n  { name = 'B' }, # second\n]\n";
    assert_eq!(edited(text, |it| it.remove_client(0)), text.replace("  { name = 'A' }, # first\n", ""));
    assert_eq!(edited(text, |it| it.remove_client(1)), text.replace("  { name = 'B' }, # second\n", ""));
    let copied = edited(text, |it| it.clients.push(it.clients[0].clone()));
    assert_eq!(copied, text.replace("]\n", "  { name = \"A\" },\n]\n"));
}

#[test]
fn one_language_of_a_text_changes_alone() {
    let text = "title.en = 'Pause' # short\ntitle.zh = '停顿'\n";
    let patched = edited(text, |scenario| scenario.title.as_mut().unwrap().zh = "暂停".into());
    assert_eq!(patched, text.replace("'停顿'", "\"暂停\""));
}

#[test]
fn any_text_reads_back_from_a_file_with_either_line_ending() {
    for file in ["seed = 1\n", "seed = 1\r\n"] {
        for text in ["two\nlines", "two\r\nlines", "\"'''\\", "\0\u{7f}"] {
            assert!(edited(file, |scenario| scenario.about = Some(text.into())).starts_with(file));
        }
    }
}

/// Some fifty times what these take, and far less than if their time grew with the square of the size.
const PATIENCE: Duration = Duration::from_secs(30);

#[test]
fn the_most_faults_are_read_and_patched_quickly() {
    let count = Limit::Faults.most() as usize;
    let under_headers: String =
        (0..count).map(|at| format!("[[fault]]\nkind = 'evict'\nat = '{at}s'\n")).collect();
    let in_braces: String = (0..count).map(|at| format!("{{ kind = 'evict', at = '{at}s' }}, ")).collect();
    for text in [under_headers, format!("fault = [{in_braces}]")] {
        let start = Instant::now();
        let patched = edited(&text, |scenario| _ = scenario.faults.drain(..count / 2));
        assert_eq!(patched.matches("'evict'").count(), count / 2);
        assert!(start.elapsed() < PATIENCE);
    }
}

#[test]
fn deep_and_wide_files_are_refused_quickly() {
    let numbered = |line: fn(usize) -> String| (0..40_000).map(line).collect::<String>();
    let long_key = ["a"; 70].join(".");
    let files = [
        format!("a = {}", "[".repeat(500_000)),
        format!("a = {}", "{ a = ".repeat(100_000)),
        format!("{}a = 1", "a.".repeat(400_000)),
        format!("a = {}1{}", format!("{{ {long_key} = ").repeat(70), " }".repeat(70)),
        numbered(|number| format!("k{number} = 1\n")),
        numbered(|number| format!("[k{number}.a]\n")) + &numbered(|number| format!("[k{number}]\n")),
        "a = 1\n".repeat(150_000),
    ];
    for text in files {
        let start = Instant::now();
        let error = parse(&text).unwrap_err();
        assert!(matches!(error.cause, Cause::Syntax(_) | Cause::UnknownKey { .. }), "{error:?}");
        assert!(error.line.is_some() && start.elapsed() < PATIENCE);
    }
}
