//! Files and links as people type and paste them.

use leaseline::presets::PRESETS;
use leaseline::scenario::{Cause, link};

use crate::support::{load, meeting_expectations};
use crate::{CLIENT, refusal};

#[test]
fn other_spellings_give_the_clean_scenario() {
    let clean = "clock = '09:00:00'\n[[client]]\nname = 'A'\nwork = '30s'\n\
        [[fault]]\nkind = 'pause'\non = 'A'\nat = '1.5s'\nfor = '1m..90s'\n";
    let rows = [
        ("clock", "\u{feff}clock"),
        ("\n", "\r\n"),
        ("30s", "30 s"),
        ("30s", "30秒"),
        ("30s", "３０ｓ"),
        ("30s", "30 seconds"),
        ("30s", "30000ms"),
        ("1.5s", "1.5S"),
        ("1.5s", "1s 500毫秒"),
        ("1m..90s", "1分钟 ~ 1m30s"),
        ("1m..90s", "1M..90S"),
        ("pause", "GC-Pause"),
        ("pause", "gc_pause"),
        ("on = 'A'", "on = [' A ']"),
        ("'09:00:00'", "09:00:00"),
        ("09:00:00", "9：00"),
    ];
    for (from, to) in rows {
        assert_eq!(load(&clean.replace(from, to)).0, load(clean).0, "{to}");
    }
}

#[test]
fn names_and_keys_can_be_chinese() {
    let run = meeting_expectations(
        "client = [{ name = '订单服务', count = 2, key = '库存:{thread}', work = '5秒' }]
        fault = [{ kind = 'pause', on = '订单服务1', at = '1秒', for = '1分钟' }]
        expect = { double_hold = '5秒' }",
    );
    assert_eq!(leaseline::text::Lang::Zh.summary(&run).headline, "订单服务1 和 订单服务2 同时持有锁 5.0 秒");
}

/// Each row is what follows a valid client's two lines, and how the message must begin.
#[test]
fn mistakes_are_named_with_their_line() {
    let rows = [
        ("work = 30", "line 3, [[client]] work: 30 needs a unit: write \"30s\" or \"30ms\""),
        ("work = '1.5'", "line 3, [[client]] work: 1.5 needs a unit"),
        ("work = '-3s'", "line 3, [[client]] work: \"-3s\" is not a duration"),
        ("work = '9s..2s'", "line 3, [[client]] work: the range is reversed"),
        ("work = '366d'", "line 3, [[client]] work: past the limit of 365 days"),
        ("work = '99999999999999999999999h'", "line 3, [[client]] work: past the limit of 365 days"),
        ("work = “3s”", "line 3: TOML needs plain ASCII punctuation here"),
        ("```", "line 3: remove this Markdown code fence"),
        ("work = 3s", "line 3: this is not valid TOML"),
        ("wrok = '3s'", "line 3, [[client]]: unknown key \"wrok\"; did you mean \"work\"?"),
        ("lease = '3s'", "line 3, [[client]]: \"lease\" belongs under [client.lock]"),
        ("seed = 4", "line 3, [[client]]: \"seed\" belongs at the top"),
        ("count = 0", "line 3, [[client]] count: this must be more than zero"),
        ("start = '09:30:00'", "line 3, [[client]] start: a time of day needs `clock`"),
        ("steps = ['lock', 'sleep']", "line 3, [[client]] steps: \"sleep\" is not one of: lock, read"),
        ("[[client]]\nname = 'r1'", "line 4, [[client]] name: \"r1\" is a server's name"),
        ("[[client]]\nname = 'db'", "line 4, [[client]] name: \"db\" is a server's name"),
        ("[[client]]\nname = 'r'\ncount = 2", "line 4, [[client]] name: \"r1\" is a server's name"),
        ("count = 2\n[[client]]\nname = 'A2'", "line 5, [[client]] name: two clients would be named \"A2\""),
        ("[[faults]]", "line 3: unknown key \"faults\"; did you mean \"fault\"?"),
        ("[fault]", "line 3: write [[fault]], with double brackets"),
        ("[lock]\nlease = '2ms'", "line 4, [lock] lease: a lease must be at least 3 ms"),
        ("[lock]\nlease = 'none'", "line 4, [lock] lease: Redisson always expires, so it needs a lease"),
        ("[lock]\nlease = '1s..2s'", "line 4, [lock] lease: this takes one value, not a range"),
        (
            "[client.lock]\nlease = '0s'\n[[change]]\nat = '1s'\nrecipe = 'set-nx'",
            "line 4, [client.lock] lease: a lease",
        ),
        ("[redis]\ntopology = 'independent'", "line 4, [redis] topology: Redisson talks to one server"),
        ("[[fault]]\nkind = 'failover'\nat = '1s'", "line 4, [[fault]] kind: a failover needs a replica"),
        (
            "[[fault]]\nkind = 'migrate-slot'\nat = '1s'\nfor = '1s'",
            "line 4, [[fault]] kind: only a cluster has slots",
        ),
        ("[[fault]]\nkind = 'pause'\non = 'A'\nat = '1s'", "line 3, [[fault]] for: this key is required"),
        ("[[fault]]\nkind = 'crash'\non = 'A'", "line 3, [[fault]] at: a fault takes either `at` or `after`"),
        (
            "[[fault]]\nkind = 'crash'\non = 'r2'",
            "line 5, [[fault]] on: nothing is named \"r2\"; the names are A, r1, db",
        ),
        (
            "[[fault]]\nkind = 'evict'\non = 'A'",
            "line 5, [[fault]] on: the fault \"evict\" cannot happen to A",
        ),
        (
            "[[fault]]\nkind = 'command'\non = 'r1'\nat = '1s'\nrun = 'DEL'",
            "line 7, [[fault]] run: Redis would answer: ERR wrong",
        ),
    ];
    let wrong = rows.map(|(rest, expected)| (refusal(&format!("{CLIENT}{rest}")), expected));
    let wrong: Vec<_> = wrong.iter().filter(|(message, expected)| !message.starts_with(expected)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn an_empty_file_and_a_newer_one_say_so() {
    assert!(refusal("").starts_with("there is no [[client]]"));
    assert!(refusal("novelty = 1\nversion = 2").contains("this is format 2"));
}

#[test]
fn a_link_cut_anywhere_says_so() {
    let whole = link::encode(PRESETS[0].text);
    for length in "#v1.".len()..whole.len() {
        assert_eq!(link::decode(&whole[..length]), Err(Cause::LinkCutShort), "{length}");
    }
}

#[test]
fn a_link_survives_mail_and_punctuation() {
    let whole = link::join("https://example.org/locks/", &link::encode(PRESETS[0].text));
    let (head, tail) = whole.split_at(72);
    for pasted in
        [format!("{head}\r\n{tail}"), format!("<{whole}>"), format!("({whole})."), format!("{whole}。")]
    {
        assert_eq!(link::decode(&pasted).as_deref(), Ok(PRESETS[0].text));
    }
    assert_eq!(link::decode("https://example.org/#top"), Err(Cause::NotALink));
    assert_eq!(link::decode("#v2.abc"), Err(Cause::NewerVersion(2)));
}

#[test]
fn a_step_that_cannot_run_is_named() {
    let rows = [
        ("'lock', 'commit'", r#"step 2, "commit": no "begin" has opened a transaction"#),
        ("'begin', 'read', 'begin'", r#"step 3, "begin": a transaction is open already"#),
        ("'call'", r#"step 1, "call": name what is called"#),
        ("'lock', 'read 2s'", r#"step 2, "read 2s": nothing can follow "read""#),
        ("'work p50 9s, p99 1s'", r#"step 1, "work p50 9s, p99 1s": write a tail as"#),
    ];
    for (steps, expected) in rows {
        let message = refusal(&format!("{CLIENT}steps = [{steps}]"));
        assert!(message.starts_with(&format!("line 3, [[client]] steps: {expected}")), "{message}");
    }
}

#[test]
fn steps_can_be_typed_as_people_say_them() {
    let job = |steps: &str| load(&format!("{CLIENT}steps = [{steps}]")).0;
    assert_eq!(
        job("'BEGIN', 'read for update', 'call  支付 2秒', 'commit50ms', 'work P50 1s，P99 2s'"),
        job("'begin', 'read-for-update', 'call 支付 2s', 'commit 50ms', 'work p50 1s, p99 2s'"),
    );
}
