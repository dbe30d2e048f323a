//! `run`, `check` and `link`, through the built program.

use std::io::Write;
use std::process::{Command, Stdio};

use leaseline::scenario::Measure;
use serde_json::{Value, json};

use crate::CLIENT;

const PAUSE: &str = "scenarios/gc-pause-42s.toml";

pub struct Outcome {
    pub code: i32,
    pub out: String,
    pub err: String,
}

fn in_locale(locale: &str, arguments: &[&str], input: impl AsRef<[u8]>) -> Outcome {
    let mut command = Command::new(env!("CARGO_BIN_EXE_leaseline"));
    command.args(arguments).env("LC_ALL", locale).current_dir(env!("CARGO_MANIFEST_DIR"));
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A command that refuses its arguments can be gone before its input is written.
    let written = child.stdin.take().unwrap().write_all(input.as_ref());
    assert!(written.err().is_none_or(|error| error.kind() == std::io::ErrorKind::BrokenPipe));
    let output = child.wait_with_output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Outcome { code: output.status.code().unwrap(), out, err }
}

pub fn leaseline(arguments: &[&str], input: impl AsRef<[u8]>) -> Outcome {
    in_locale("C", arguments, input)
}

#[test]
fn run_leads_with_the_verdict_and_succeeds_whatever_it_is() {
    let Outcome { code, out, .. } = leaseline(&["run", PAUSE], "");
    assert_eq!(code, 0);
    assert!(out.starts_with("A and B both held the lock for 13.0 s\nA was frozen for 42.3 s"), "{out}");
}

#[test]
fn check_holds_a_file_to_its_verdict() {
    let crashing =
        "client = [{ name = 'A' }]\nfault = [{ kind = 'crash', on = 'A', after = 'read' }]\n[expect]\n";
    let check = |verdict| leaseline(&["check", "-"], format!("{crashing}verdict = '{verdict}'"));
    assert_eq!(check("no-work-done").code, 0);
    let Outcome { code, out, .. } = check("safe");
    assert_eq!(code, 1);
    assert!(out.contains("-:4: verdict is no-work-done, expected safe"), "{out}");
    let Outcome { code, err, .. } = check("fine");
    assert_eq!(code, 2);
    assert!(err.contains("line 4, [expect] verdict: \"fine\" is not one of: double-hold"), "{err}");
}

#[test]
fn check_verifies_what_a_step_claims_of_its_design() {
    let Outcome { code, out, .. } = leaseline(&["check", "lessons/15-redis-etcd-or-the-database.toml"], "");
    assert_eq!(code, 0, "{out}");
    let lesson = "lock.recipe = 'db-advisory'\nclient = [{ name = 'A' }]\n\
                  [[step]]\nholds = ['pause client double_hold']\n\
                  [[step]]\nedits = ['resource.idle_timeout = 5s']\nholds = ['pause client double_hold']";
    let Outcome { code, out, .. } = leaseline(&["check", "-"], lesson);
    assert_eq!(code, 1);
    assert!(out.contains("-:7: ") && !out.contains("-:4: "), "{out}");
}

#[test]
fn what_takes_a_slow_reply_or_a_third_waiter_is_never_said_to_hold() {
    let slow_reply = "lock = { recipe = 'k8s-lease', retry = '1s', stop_after = '3990ms' }
        network.latency = 'p50 5ms, p99 100ms'
        client = [{ name = 'A', work = '2s' }]
        expect.holds = ['none none double_hold']";
    let third_waiter = "lock = { recipe = 'redisson-fair', version = '3.12.5' }
        client = [{ name = 'A', count = 4, work = '1s' }]
        expect.holds = ['none none stuck']";
    for design in [slow_reply, third_waiter] {
        let Outcome { code, out, .. } = leaseline(&["check", "-"], design);
        assert!(code == 1 && out.contains("not proved"), "{out}");
    }
}

#[test]
fn json_has_every_measure_and_the_windows() {
    let found: Value = serde_json::from_str(&leaseline(&["run", PAUSE, "--json"], "").out).unwrap();
    for name in Measure::WORDS {
        assert!(found.get(name).or(found.get(format!("{name}_ms"))).is_some(), "{name}");
    }
    assert_eq!(
        [&found["double_hold_ms"], &found["stuck"], &found["bad_writes"]],
        [&json!(13005), &json!(false), &json!(1)]
    );
    let window = found["windows"].as_array().unwrap().iter().find(|window| window["kind"] == "double_hold");
    let expected = json!({
        "kind": "double_hold", "key": "order:sync:42", "from_ms": 51002, "to_ms": 64007, "clients": ["A", "B"],
        "cause": "A was frozen for 42.3 s with 27.0 s left on its lease.",
    });
    assert_eq!(window, Some(&expected));
}

#[test]
fn a_file_its_text_and_its_link_run_alike() {
    let expected = leaseline(&["run", PAUSE], "").out;
    assert_eq!(leaseline(&["run", "-"], leaseline::presets::PRESETS[0].text).out, expected);
    let fragment = leaseline(&["link", PAUSE], "").out;
    let link = leaseline(&["link", PAUSE, "--base", "https://example.org/locks/"], "").out;
    assert!(fragment.starts_with("#v1."));
    assert_eq!(link, format!("https://example.org/locks/{fragment}"));
    for link in [fragment, link] {
        assert_eq!(leaseline(&["run", link.trim()], "").out, expected);
        assert_eq!(leaseline(&["run", "-"], link).out, expected);
    }
}

#[test]
fn the_language_follows_the_flag_and_then_the_locale() {
    let is_chinese = |outcome: Outcome| outcome.out.starts_with("A 和 B 同时持有锁");
    assert!(is_chinese(leaseline(&["run", PAUSE, "--lang", "zh"], "")));
    assert!(is_chinese(in_locale("zh_CN.UTF-8", &["run", PAUSE], "")));
    assert!(!is_chinese(in_locale("zh_CN.UTF-8", &["--lang", "en", "run", PAUSE], "")));
    assert!(leaseline(&["check", "-", "--lang", "zh"], "seed = 'x'").err.contains("第 1 行"));
}

#[test]
fn check_fails_on_a_miss_or_with_nothing_to_check() {
    assert_eq!(leaseline(&["check", PAUSE, "-"], format!("{CLIENT}[expect]\nwrites = 1")).code, 0);
    assert_eq!(leaseline(&["check", "-"], CLIENT).code, 1);
    let Outcome { code, out, .. } =
        leaseline(&["check", "-", PAUSE], format!("{CLIENT}[expect]\nwrites = 2"));
    assert_eq!(code, 1);
    assert!(out.contains("-:4: writes is 1, expected 2") && out.ends_with("1 passed, 1 failed\n"), "{out}");
}

#[test]
fn check_allows_100_ms_unless_told_otherwise() {
    let code = |expect| leaseline(&["check", "-"], format!("{CLIENT}[expect]\n{expect}")).code;
    assert_eq!(["stale = '100ms'", "stale = '101ms'", "stale = '1s'\nwithin = '1s'"].map(code), [0, 1, 0]);
}

#[test]
fn bad_input_exits_with_2_and_names_the_cause() {
    let rows: [(&str, &[u8], &str); 4] = [
        ("missing.toml", b"", "missing.toml: "),
        ("-", b"duration = 5", "line 1, duration: 5 needs a unit"),
        ("-", b"title = '\xb6\xa9'", "UTF-8"),
        ("#v1.eNpLzs", b"", "cut short"),
    ];
    for command in ["run", "check", "link"] {
        for (file, input, cause) in rows {
            let Outcome { code, err, .. } = leaseline(&[command, file], input);
            assert!(code == 2 && err.contains(cause), "{command} {file}: {code} {err}");
        }
        assert_eq!(leaseline(&[command], "").code, 2);
    }
}

#[test]
fn a_run_that_is_cut_short_prints_no_verdict() {
    let text = "client = [{ name = 'A', threads = 20000, start = '1h' }]
        fault = [{ kind = 'throttle', on = 'A', at = '0s', for = '1m', period = '1ms' }]";
    let Outcome { code, out, err } = leaseline(&["run", "-"], text);
    assert!(code == 2 && out.is_empty() && err.contains("events in a run"), "{err}");
}
