//! The Code tab's samples leave nothing out. `tests/samples` compiles and runs them.

use std::path::Path;

use leaseline::client::{Backend, Library};
use leaseline::export::code;
use leaseline::plan::{self, Plan};
use leaseline::scenario::{Action, LockSettings, Recipe, Table};
use leaseline::trace::ProcessId;

/// Values for each `[lock]` key but the recipe.
const VALUES: &[(&str, &[&str])] = &[
    ("version", &["'3.17.7'", "'6.1.2'", "'6.4.0'", "'7.1.0'"]),
    ("lease", &["'35s'", "'37s'", "'900ms'", "'none'"]),
    ("watchdog", &["true", "false"]),
    ("renew_every", &["'2s'", "'3s'"]),
    ("renew", &["'compare'", "'blind'", "'recreate'", "'overwrite'"]),
    ("on_renew_error", &["'retry'", "'stop'"]),
    ("on_loss", &["'continue'", "'abort'"]),
    ("stop_after", &["'0s'", "'1s'", "'2s'"]),
    ("on_fail", &["'end'", "'unlock'", "'continue'"]),
    ("hold_at_least", &["'0s'", "'1s'", "'2s'"]),
    ("wait", &["'0s'", "'1s'", "'2s'", "'forever'"]),
    ("retry", &["'notify'", "'30ms'", "'20ms..40ms'", "'p50 20ms, p99 40ms'"]),
    ("tries", &["2", "3"]),
    ("release", &["'compare'", "'get-del'", "'del'"]),
    ("owner", &["'thread'", "'process'", "'acquisition'", "'constant'"]),
    ("quorum", &["'majority'", "'all'"]),
    ("token", &["'store'", "'sequencer'"]),
    ("sync", &["true", "false"]),
    ("timeout", &["'1s'", "'2s'", "'forever'"]),
    ("resends", &["0", "1", "2"]),
    ("mode", &["'write'", "'read'", "'upgrade'"]),
    ("permits", &["1", "2", "3"]),
    ("renew_deadline", &["'8s'", "'9s'"]),
    ("release_on_cancel", &["true", "false"]),
];

/// The rest of a scenario: at its plainest, and so that every key has something to do.
const SURROUNDINGS: [&str; 3] = [
    "",
    "redis.topology = 'sentinel'\nresource.guard = 'fencing'",
    "redis.topology = 'sentinel'\nresource.guard = 'fencing'\n\
     lock.watchdog = true\nlock.on_loss = 'abort'\nlock.wait = '90s'",
];

const USUAL_STEPS: [&str; 5] = ["lock", "read", "work", "write", "unlock"];

fn load(recipe: Recipe, lines: &str, steps: &[&str]) -> Option<Plan> {
    let client = format!("client = [{{ name = 'A', steps = {steps:?} }}]");
    plan::load(&format!("lock.recipe = '{}'\n{lines}\n{client}", recipe.word())).ok().map(|(_, plan)| plan)
}

fn code_of(plan: &Plan) -> String {
    code::call(plan, ProcessId::FIRST, 0).code
}

fn sample(recipe: Recipe, lines: &str, steps: &[&str]) -> String {
    code_of(&load(recipe, lines, steps).expect(lines))
}

#[test]
fn every_lock_key_has_values_to_try() {
    for key in LockSettings::default().keys().iter().filter(|&&key| key != "recipe") {
        assert!(VALUES.iter().any(|(known, _)| known == key), "{key}");
    }
}

#[test]
fn changing_any_setting_changes_the_sample() {
    let mut alike = Vec::new();
    for &recipe in Recipe::ALL {
        for (rest, (key, values)) in
            SURROUNDINGS.iter().flat_map(|rest| VALUES.iter().map(move |it| (rest, it)))
        {
            let own = format!("lock.{key} =");
            let is_one_server = matches!(Backend::of(recipe), Backend::Kubernetes | Backend::Database);
            let is_left_out =
                |line: &str| line.starts_with(&own) || (is_one_server && line.starts_with("redis."));
            let rest = rest.lines().filter(|line| !is_left_out(line)).collect::<Vec<_>>().join("\n");
            let lines = values.iter().map(|value| format!("{rest}\n{own} {value}")).chain([rest.clone()]);
            let plans = lines.filter_map(|lines| Some((load(recipe, &lines, &USUAL_STEPS)?, lines)));
            let seen: Vec<(Library, String, String)> =
                plans.map(|(plan, lines)| (plan.libraries[0], code_of(&plan), lines)).collect();
            assert!(!seen.is_empty(), "{recipe:?} has no scenario with\n{rest}");
            for (one, other) in seen.iter().flat_map(|one| seen.iter().map(move |other| (one, other))) {
                // Some values are the default, or are dropped before the run, as `sync` is without replicas.
                let is_same = one.0.as_settings() == other.0.as_settings();
                if !is_same && one.1 == other.1 {
                    alike.push(format!("{recipe:?}: {:?} and {:?}", one.2, other.2));
                }
            }
        }
    }
    assert!(alike.is_empty(), "these have the same sample:\n{}", alike.join("\n"));
}

#[test]
fn etcd_and_zookeeper_name_the_keys_that_their_runs_drop() {
    for recipe in [Recipe::Etcd, Recipe::ZooKeeper] {
        assert!(sample(recipe, "", &USUAL_STEPS).contains("cannot do retry, renew, release or sync"));
    }
}

#[test]
fn adding_any_step_anywhere_changes_the_sample() {
    let named = ["lock other", "unlock other", "check other", "call pay", "call pay 2s", "work 3s"];
    let added = Action::ALL.iter().map(|action| action.word()).filter(|&word| word != "call").chain(named);
    for (&recipe, step) in Recipe::ALL.iter().flat_map(|recipe| added.clone().map(move |step| (recipe, step)))
    {
        let mut usual = USUAL_STEPS.to_vec();
        usual.splice(0..0, step.starts_with("commit").then_some("begin"));
        let before = sample(recipe, "", &usual);
        for place in usize::from(step == "commit")..=usual.len() {
            let mut steps = usual.clone();
            steps.insert(place, step);
            match load(recipe, "", &steps) {
                Some(plan) => assert_ne!(code_of(&plan), before, "{recipe:?}: {steps:?}"),
                None => {
                    let is_on_redis = Backend::of(recipe) == Backend::Redis;
                    let has_no_owner = recipe == Recipe::RedissonSemaphore && step.starts_with("check");
                    assert!(has_no_owner || (step == "check-exists" && !is_on_redis), "{recipe:?}: {step}");
                }
            }
        }
    }
}

#[test]
fn the_database_shows_in_the_sample() {
    let steps = ["begin", "lock", "read", "call pay", "write", "unlock", "commit"];
    let resources = [
        "",
        "guard = 'fencing'",
        "guard = 'fencing-reads'",
        "guard = 'version-cas'",
        "guard = 'unique-key'",
        "isolation = 'repeatable-read'",
        "value = 3",
        "value = 4",
        "timeout = '2s'",
        "idle_timeout = '2s'",
        "idempotent_calls = true",
        "kind = 'once'",
        "kind = 'once', idempotent_calls = true",
    ];
    for &recipe in Recipe::ALL {
        let samples =
            resources.map(|resource| sample(recipe, &format!("resource = {{ {resource} }}"), &steps));
        for (index, code) in samples.iter().enumerate() {
            assert!(!samples[..index].contains(code), "{recipe:?}: {}", resources[index]);
        }
    }
}

#[test]
fn a_job_with_no_transaction_names_the_keys_that_need_one() {
    for setting in ["isolation = \"repeatable-read\"", "idle_timeout = \"2s\""] {
        let code = sample(Recipe::Redisson, &format!("resource.{setting}"), &USUAL_STEPS);
        assert!(code.contains(&format!("{setting} has no effect without a transaction")), "{code}");
    }
}

#[test]
fn every_token_is_taken_before_the_job_goes_on_and_is_sent_with_the_write() {
    for &recipe in Recipe::ALL.iter().filter(|&&recipe| recipe != Recipe::None) {
        for source in ["store", "sequencer"] {
            let code =
                sample(recipe, &format!("resource.guard = 'fencing'\nlock.token = '{source}'"), &USUAL_STEPS);
            let (before, after) = code.split_once("SELECT").expect(&code);
            let mut assignments =
                before.lines().filter(|line| line.contains("token = ") || line.contains("token, err = "));
            let taken = assignments.next_back().expect(&code).to_lowercase();
            let is_sequenced = source == "sequencer" || code.contains("cannot do token");
            assert!(taken.contains(if is_sequenced { "sequencer.next(" } else { "acquire(" }), "{code}");
            assert!(after.contains("token, id, token)"), "{code}");
        }
    }
}

#[test]
fn redisson_takes_its_token_from_the_lock_call() {
    let fenced =
        |lines: &str| sample(Recipe::Redisson, &format!("resource.guard = 'fencing'\n{lines}"), &USUAL_STEPS);
    assert!(fenced("").contains("lock.lockAndGetToken()") && !fenced("").contains("lock.getToken()"));
    assert!(fenced("lock.watchdog = false").contains("tryLockAndGetToken(3_600_000, 30000, MILLISECONDS)"));
    assert!(!fenced("lock.version = '3.17.7'").contains("getFencedLock"));
}

#[test]
fn no_sample_makes_a_call_that_does_something_else() {
    for (recipe, lines, call) in [
        (Recipe::Redisson, "lock.timeout = 'forever'", "setTimeout(0)"),
        (Recipe::RedissonMulti, "lock.release = 'del'", "lock.forceUnlock()"),
        (
            Recipe::Redisson,
            "redis.topology = 'sentinel'\nlock.sync = false\nlock.version = '3.16.8'",
            "SyncedSlaves",
        ),
        (Recipe::Etcd, "lock.lease = '900ms'", "WithTTL(0)"),
    ] {
        assert!(!sample(recipe, lines, &USUAL_STEPS).contains(call), "{call}");
    }
}

#[test]
fn a_sample_says_what_its_library_would_do_instead() {
    for (recipe, lines, remark) in [
        (
            Recipe::NodeRedlock,
            "lock.lease = '500ms'\nlock.watchdog = true",
            "cannot renew a lease under 600ms",
        ),
        (
            Recipe::ShedLock,
            "lock.release = 'compare'\nlock.watchdog = true",
            "cannot do renew = \"overwrite\"",
        ),
        (
            Recipe::Spring,
            "lock.version = '6.1.2'\nlock.watchdog = true",
            "cannot do watchdog = true before 6.4",
        ),
        (Recipe::RedisPy, "lock.watchdog = true", "no TTL, so watchdog = true has no effect"),
        (Recipe::SetNx, "lock.renew_every = '1s'", "renew_every = \"1s\" has no effect without a watchdog"),
    ] {
        assert!(sample(recipe, lines, &USUAL_STEPS).contains(remark), "{remark}");
    }
}

/// The page's first module has no room for the generator.
#[test]
fn only_the_annex_and_the_command_line_ask_for_samples() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut paths, mut users) = (vec![root.clone()], Vec::new());
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if let Ok(text) = std::fs::read_to_string(&path)
            && [" code::", "::code::", "(code::", "export::code"].iter().any(|path| text.contains(path))
        {
            users.push(path);
        }
    }
    assert!(users.contains(&root.join("annex/run.rs")));
    users.retain(|path| !path.starts_with(root.join("annex")) && !path.starts_with(root.join("cli")));
    assert!(users.is_empty(), "{users:?}");
}

#[test]
fn keys_and_services_stay_text() {
    let text = r#"client = [{ name = "A", key = "a\"\n\\u000a{{lease_ms}}  ?b\u202E", steps = ["lock", 'call x");\'] }]"#;
    for &recipe in Recipe::ALL {
        let code = code_of(&plan::load(&format!("lock.recipe = '{}'\n{text}", recipe.word())).unwrap().1);
        let (key, node) =
            (r#""a\"\n\\u000a{{lease_ms}}  ?b\u202e""#, r#""/a\"%0A\\u000a{{lease_ms}}  ?b\u202e""#);
        assert!(code.contains(if recipe == Recipe::ZooKeeper { node } else { key }), "{code}");
        assert!(code.contains(r#"("x\");\\")"#), "{code}");
    }
}
