//! Seeded settings and steps, so that combinations which no story has are compiled too.

use crate::dice::Dice;

const CHOICES: &[(&str, &[&str])] = &[
    ("lock.lease", &["'900ms'", "'45s'", "'300d'", "'none'", "'0s'"]),
    ("lock.watchdog", &["true", "true", "false"]),
    ("lock.renew_every", &["'20ms'", "'2s'"]),
    ("lock.renew", &["'compare'", "'blind'", "'recreate'", "'overwrite'"]),
    ("lock.on_renew_error", &["'retry'", "'stop'"]),
    ("lock.on_loss", &["'abort'"]),
    ("lock.stop_after", &["'0.5ms'", "'100d'"]),
    ("lock.on_fail", &["'unlock'", "'continue'"]),
    ("lock.hold_at_least", &["'800ms'"]),
    ("lock.wait", &["'0s'", "'2s'", "'100d'", "'forever'"]),
    ("lock.retry", &["'notify'", "'30ms'", "'1s..2s'", "'p50 20ms, p99 1s'"]),
    ("lock.tries", &["1", "9000000000"]),
    ("lock.release", &["'compare'", "'get-del'", "'del'"]),
    ("lock.owner", &["'thread'", "'process'", "'acquisition'", "'constant'"]),
    ("lock.quorum", &["'majority'", "'all'"]),
    ("lock.token", &["'sequencer'"]),
    ("lock.sync", &["true", "false"]),
    ("lock.timeout", &["'250ms'", "'100d'", "'forever'"]),
    ("lock.resends", &["0", "2"]),
    ("lock.mode", &["'read'", "'upgrade'"]),
    ("lock.permits", &["3"]),
    ("lock.release_on_cancel", &["true"]),
    ("redis.topology", &["'single'", "'sentinel'", "'cluster'"]),
    ("resource.kind", &["'once'"]),
    ("resource.value", &["3"]),
    ("resource.guard", &["'fencing'", "'fencing-reads'", "'version-cas'", "'unique-key'"]),
    ("resource.idempotent_calls", &["true"]),
];

const STEPS: &[&str] = &[
    "lock",
    "lock",
    "lock b",
    "unlock",
    "unlock",
    "unlock b",
    "unlock-elsewhere",
    "check",
    "check b",
    "check-exists",
    "read",
    "read-for-update",
    "work",
    "write",
    "call pay 2s",
    "begin",
    "commit 50ms",
];

/// Without end: lines of settings, and steps.
pub fn jobs(seed: u64) -> impl Iterator<Item = (String, Vec<&'static str>)> {
    let mut dice = Dice::new(seed);
    std::iter::repeat_with(move || {
        let mut settings = String::new();
        for (key, values) in CHOICES {
            if dice.one_in(2) {
                settings += &format!("{key} = {}\n", dice.pick(values));
            }
        }
        (settings, (0..dice.between(1, 12)).map(|_| dice.pick(STEPS)).collect())
    })
}
