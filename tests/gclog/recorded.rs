//! Real logs, against a plain reading of each that knows only that one file's layout.

use leaseline::gclog::{Dialect, Problem};

use super::{read, recording};

/// The name, the dialect, the text after each length, and that length's unit in milliseconds.
pub const RECORDED: [(&str, Dialect, &str, f64); 10] = [
    ("jdk8-cms", Dialect::JdkLegacy, " secs] [Times", 1e3),
    ("jdk8-g1", Dialect::JdkLegacy, " secs]", 1e3),
    ("jdk8-parallel-stopped", Dialect::JdkLegacy, " seconds, Stopping", 1e3),
    ("jdk17-g1", Dialect::JdkUnified, "ms", 1.0),
    ("jdk17-serial-every-decorator", Dialect::JdkUnified, " ns\n", 1e-6),
    ("jdk17-shenandoah-millis", Dialect::JdkUnified, "ms\n", 1.0),
    ("jdk25-parallel-utc", Dialect::JdkUnified, " ns, Threads", 1e-6),
    ("jdk25-zgc", Dialect::JdkUnified, " ns, Threads", 1e-6),
    ("node", Dialect::Node, " / ", 1.0),
    ("go", Dialect::Go, " ms clock", 1.0),
];

fn lengths_ms(text: &str, after: &str, unit: f64) -> Vec<f64> {
    let concurrent = |line: &&str| line.contains("concurrent-") || line.contains(") Concurrent ");
    let figures = (text.split_inclusive('\n').filter(|line| !concurrent(line)))
        .filter_map(|line| line.split_once(after)?.0.rsplit(' ').next());
    // Go's are `stopped+concurrent+stopped`.
    let stopped = |figure: &str| figure.split('+').step_by(2).map(|part| part.parse::<f64>().unwrap()).sum();
    figures.map(stopped).map(|length: f64| length * unit).collect()
}

#[test]
fn every_stop_is_counted_once() {
    for (name, dialect, after, unit) in RECORDED {
        let text = recording(name);
        let (log, expected) = (read(&text).unwrap(), lengths_ms(&text, after, unit));
        assert_eq!((log.dialect, log.stops.len()), (dialect, expected.len()), "{name}");
        let (max, total) = (expected.iter().copied().fold(0.0, f64::max), expected.iter().sum::<f64>());
        assert!((log.max_nanos as f64 / 1e6 - max).abs() < 1e-6, "{name}");
        assert!((log.total_nanos as f64 / 1e6 - total).abs() < 1e-6, "{name}");
    }
}

#[test]
fn a_pause_starts_where_the_jvm_announced_it() {
    let text = recording("jdk17-g1");
    let announced = text.lines().filter(|line| line.contains("gc,start"));
    let starts = announced.map(|line| line[1..line.find('s').unwrap()].parse::<f64>().unwrap() * 1e6);
    let log = read(&text).unwrap();
    assert_eq!(starts.clone().count(), log.stops.len());
    for (start, stop) in starts.zip(&log.stops) {
        assert!((start - stop.start as f64).abs() < 1500.0, "{start} {stop:?}");
    }
}

#[test]
fn each_decorator_alone_gives_the_same_spacing() {
    let text = recording("jdk17-serial-every-decorator");
    let spacing = |text: &str| {
        let stops = read(text).unwrap().stops;
        stops[stops.len() - 1].start - stops[0].start
    };
    for index in 0..7 {
        let keep_one = |line: &str| {
            let decorator = line.split_inclusive(']').nth(index).unwrap();
            format!("{decorator}{}\n", line.rsplit(']').next().unwrap())
        };
        let alone: String = text.lines().map(keep_one).collect();
        assert!((spacing(&alone) - spacing(&text)).abs() <= 2000, "decorator {index}");
        assert_eq!(read(&alone).unwrap().clock.is_some(), [0, 1, 3].contains(&index), "decorator {index}");
    }
}

#[test]
fn line_endings_and_prefixes_change_nothing() {
    let wrappers = [
        ("", "\r"),
        ("", "\r\n"),
        ("2031-05-06T07:08:09.123456789Z stdout F ", "\n"),
        ("\x1b[36morders-1  | \x1b[0m", "\n"),
        ("[pod/orders-7d9f/app] ", "\n"),
        ("May 06 07:08:09 host java[812]: ", "\n"),
        (r#"{"log":""#, "\\n\",\"stream\":\"stdout\",\"time\":\"2031-05-06T07:08:09.1Z\"}\n"),
    ];
    for (name, ..) in RECORDED {
        let text = recording(name);
        for (before, after) in wrappers {
            let wrapped: String = text.lines().flat_map(|line| [before, line, after]).collect();
            assert_eq!(read(wrapped), read(&text), "{name} in {before:?}");
        }
    }
}

#[test]
fn decimal_commas_and_no_break_spaces_change_nothing() {
    for name in ["jdk8-g1", "jdk8-parallel-stopped", "jdk17-g1"] {
        assert_eq!(read(recording(name).replace('.', ",")), read(recording(name)), "{name}");
        assert_eq!(read(recording(name).replace(' ', "\u{a0}")), read(recording(name)), "{name}");
    }
}

#[test]
fn a_log_without_pauses_is_told_from_other_text() {
    assert_eq!(read(recording("jdk25-epsilon")), Err(Problem::NoPauses(Dialect::JdkUnified)));
    let summary = recording("jdk8-cms").split_once("\nHeap\n").unwrap().1.to_owned();
    assert_eq!(read(summary), Err(Problem::NoPauses(Dialect::JdkLegacy)));
    for text in ["", "[12ms][info] Pause requested 5ms", "[GC] is slow, see [1]", "took 5 ms: Scavenge hunt"]
    {
        assert_eq!(read(text), Err(Problem::NotAGcLog), "{text}");
    }
}
