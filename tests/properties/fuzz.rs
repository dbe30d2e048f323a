//! Good input, damaged at random. It must be refused with a message or handled, and never panic.

use leaseline::analysis::Run;
use leaseline::plan;
use leaseline::presets::PRESETS;
use leaseline::redis::{Command, Keyspace, Names};
use leaseline::scenario::link;
use leaseline::sim::World;
use leaseline::text::Lang;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::generate;

const SPLINTERS: &str = "|0|1|-|-1|.|..|9999999999999999999|9223372036854775807|-9223372036854775808|1e309|\"|'|\\|\n|\r| \
    |[|]|{|}|=|,|#|#v|:|*|?|%|\0|\u{feff}|秒|İ|🔒|{thread}|NX|PX|EXAT";

/// Values at the edges of what some key accepts.
const EXTREMES: &str = "0|1|9|100|9223372036854775807|0.000001|'0s'|'1us'|'3ms'|'365d'|'-365d'|'0s..365d'|'none'|'forever'\
    |'A'|'A:1'|'r1'|'db'|'{lock}:token'|'23:59:59'|['A', 'r1']|'PEXPIREAT lock 9223372036854775807'\
    |'SET {lock}:token 9223372036854775807'|'SET redisson_lock_token:{lock} -5'|'HSET lock A:1 -9223372036854775808'";

const COMMANDS: &str = "SET k v NX PX 100|SET k 1 EXAT 9|PEXPIRE k 50 GT|EXPIREAT k 1|TTL k|INCRBY k 2|HSET k f 1\
    |HINCRBY k f 1|HDEL k f|HGETALL k|GETSET k \"a#1\"|SCAN 0 MATCH k* COUNT 1|KEYS *?|DEL k j|FLUSHDB ASYNC";

fn one_of(options: &'static str) -> impl Strategy<Value = &'static str> {
    select(Vec::from_iter(options.split('|')))
}

/// Replaces a few short stretches of the text.
fn damaged(text: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    let edits = proptest::collection::vec((any::<Index>(), 0..4usize, one_of(SPLINTERS)), 0..3);
    (text, edits).prop_map(|(text, edits)| {
        let mut chars: Vec<char> = text.chars().collect();
        for (at, removed, splinter) in edits {
            let at = at.index(chars.len() + 1);
            chars.splice(at..(at + removed).min(chars.len()), splinter.chars());
        }
        String::from_iter(chars)
    })
}

fn file() -> impl Strategy<Value = String> {
    let bundled = select(Vec::from_iter(PRESETS.iter().map(|preset| preset.text.to_string())));
    prop_oneof![bundled, generate::scenario().prop_map(|generated| generated.text())]
}

/// Returns whether the text was a scenario.
fn refuse_or_run(text: &str) -> bool {
    let loaded = plan::load(text).inspect_err(|error| {
        assert_ne!(Lang::En.error(error), Lang::Zh.error(error));
        assert!(error.line.is_none_or(|line| line <= text.split('\n').count()));
    });
    let Ok((scenario, plan)) = loaded else { return false };
    let mut sim = World::new(&plan, plan.seed);
    // Runs that reach the limits have tests of their own.
    if sim.advance(20_000) {
        let trace = sim.run();
        crate::simulation::explain(&scenario, &Run::of(plan, trace));
    }
    true
}

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn damaged_files(text in damaged(file())) {
        refuse_or_run(&text);
    }

    #[test]
    fn extreme_values(text in file(), edits in proptest::collection::vec((any::<Index>(), one_of(EXTREMES)), 30)) {
        let mut lines: Vec<String> = text.lines().map(String::from).collect();
        for (at, value) in edits {
            let mut edited = lines.clone();
            let line = at.get_mut(&mut edited);
            let Some((key, _)) = line.split_once(" = ") else { continue };
            *line = format!("{key} = {value}");
            if plan::load(&edited.join("\n")).is_ok() {
                lines = edited;
            }
        }
        prop_assert!(refuse_or_run(&lines.join("\n")));
    }

    #[test]
    fn damaged_links_never_give_another_text(link in damaged(Just(link::encode(PRESETS[0].text)))) {
        if let Ok(text) = link::decode(&link) {
            prop_assert_eq!(text, PRESETS[0].text);
        }
    }

    #[test]
    fn damaged_commands(
        lines in proptest::collection::vec(damaged(one_of(COMMANDS).prop_map(String::from)), 12),
        now_ms in -9000..9000i64,
    ) {
        let (mut keyspace, mut names) = (Keyspace::default(), Names::default());
        keyspace.now_ms = now_ms;
        for line in lines {
            let printed = Command::parse(&line, &mut names)
                .map_or_else(|message| message, |command| command.run(&mut keyspace, &names).to_string());
            prop_assert!(!printed.is_empty());
        }
    }
}
