use std::fs::File;
use std::process::{Command, Output};

use serde_json::Value;

use super::{LOGS, read, recording};

/// Standard input is the recording called `name`.
fn gclog(name: &str, arguments: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_leaseline"));
    command.arg("gclog").args(arguments).env("LC_ALL", "C").current_dir(LOGS);
    command.stdin(File::open(format!("{LOGS}/{name}.log")).unwrap()).output().unwrap()
}

#[test]
fn json_lists_every_stop_in_milliseconds() {
    let json: Value = serde_json::from_slice(&gclog("jdk8-cms", &["-", "--json"]).stdout).unwrap();
    let log = read(recording("jdk8-cms")).unwrap();
    let micros = |millis: &Value| (millis.as_f64().unwrap() * 1000.0).round() as i64;
    assert_eq!((micros(&json["max_ms"]), micros(&json["total_ms"])), (log.max(), log.total()));
    let listed = json["pauses"].as_array().unwrap().iter();
    let listed = listed.map(|pause| (micros(&pause["start_ms"]), micros(&pause["duration_ms"])));
    assert!(listed.eq(log.stops.iter().map(|stop| (stop.start, stop.length))));
}

#[test]
fn each_outcome_has_its_exit_code_and_message() {
    for (arguments, code, words) in [
        (&["go.log"][..], 0, "The longest took"),
        (&["go.log", "--lang", "zh"], 0, "最长"),
        (&["jdk25-epsilon.log"], 1, "no pauses"),
        (&["../workload/Churn.java"], 2, "not a GC log"),
        (&["missing.log"], 2, "missing.log: "),
    ] {
        let output = gclog("go", arguments);
        let said = String::from_utf8(if code == 0 { output.stdout } else { output.stderr }).unwrap();
        assert_eq!(output.status.code(), Some(code), "{said}");
        assert!(said.contains(words), "{said}");
    }
}
