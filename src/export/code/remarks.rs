//! The comments above a sample: what it is for, and each setting that its code does not follow.

use super::settings::Settings;
use super::template::Template;
use crate::client::{Backend, Library, Objection};
use crate::scenario::time::spell_duration;
use crate::scenario::{Action, Isolation, OnLoss, Pooler};

pub fn all(settings: &Settings, template: &Template) -> Vec<String> {
    let phrase = |name| template.phrase(name, &[]);
    let name = phrase("name").unwrap_or_default();
    let mut remarks: Vec<String> = ["title", "lacks"].into_iter().filter_map(phrase).collect();
    remarks.extend(settings.library.objection.map(|objection| objected(&name, objection)));
    if settings.library.backend() == Backend::Redis
        && settings.library.lease.is_none()
        && settings.library.permits.is_none()
    {
        remarks.push("The key has no TTL, so watchdog = true has no effect.".into());
    }
    for key in settings.lock_keys().iter().filter(|key| Library::takes(settings.library.recipe, key)) {
        let setting = format!("{key} = {}", settings.spelled(key));
        match (why_idle(settings, key), template.limit(key)) {
            (Some(why), _) if settings.is_changed(key) => {
                remarks.push(format!("{setting} has no effect {why}."))
            }
            (None, Some(why)) => remarks.push(format!("{name} cannot do {setting}: {why}.")),
            _ => {}
        }
    }
    remarks.extend(on_resource(settings));
    if settings.job.keys.iter().any(|key| key.contains("{thread}")) {
        remarks.push("The keys are those of the first thread.".into());
    }
    if let Some(idle) = settings.job.repeat {
        remarks.push(format!("The job runs again {} after it ends.", idle.spell(spell_duration)));
    }
    remarks
}

/// The `[resource]` keys that are set outside the job, or that it has no use for.
fn on_resource(settings: &Settings) -> Vec<String> {
    let (data, job) = (&settings.plan.data, settings.job);
    let (mut remarks, has_transaction) = (Vec::new(), job.has(Action::Begin));
    if has_transaction || job.steps.iter().any(|step| step.action.is_read() || step.action == Action::Write) {
        remarks
            .push(format!("db is your database client, with a timeout of {}.", spell_duration(data.timeout)));
    }
    if let Some(idle) = data.idle_timeout.map(spell_duration) {
        remarks.push(if settings.library.backend() == Backend::Database {
            format!("The database closes a session that has been idle for {idle}.")
        } else if has_transaction {
            format!("The database closes a transaction that has been idle for {idle}.")
        } else {
            format!("idle_timeout = \"{idle}\" has no effect without a transaction.")
        });
    }
    if data.pooler != Pooler::None {
        remarks.push(match settings.library.backend() {
            Backend::Database => {
                "The address is a transaction pooler's, so one connection here is not one session.".into()
            }
            _ => "pooler has no effect on a lock outside the database.".to_string(),
        });
    }
    if data.isolation == Isolation::RepeatableRead && !has_transaction {
        remarks.push("isolation = \"repeatable-read\" has no effect without a transaction.".into());
    }
    if let Some(value) = data.value {
        remarks.push(format!("The record's value starts at {value}."));
    }
    if data.idempotent_calls && !data.is_once() {
        remarks.push("idempotent_calls has no effect on a counter, where no call is a repeat.".into());
    }
    remarks
}

/// Why a key would change nothing in any library.
fn why_idle(settings: &Settings, key: &str) -> Option<&'static str> {
    let library = settings.library;
    match key {
        _ if library.backend() == Backend::None => Some("without a lock"),
        "renew" | "renew_every" | "on_renew_error" | "on_loss" | "stop_after" if !library.watchdog => {
            Some("without a watchdog")
        }
        "stop_after" if library.on_loss != OnLoss::Abort => Some("without on_loss = \"abort\""),
        "retry" | "tries" if library.wait == Some(0) => Some("on a single try"),
        "token" if !settings.is_fenced() => Some("unless the database is sent a fencing token"),
        "on_fail" if !settings.job.has(Action::Lock) => Some("without a lock step"),
        _ => None,
    }
}

fn objected(name: &str, objection: Objection) -> String {
    match objection {
        Objection::LeaseTooShortToRenew { least } => {
            format!("{name} cannot renew a lease under {}, so every lock call throws.", spell_duration(least))
        }
        Objection::HeldPastLease => {
            format!("{name} cannot do a hold_at_least above its lease, so every lock call throws.")
        }
        Objection::SessionChanged { asked } => {
            format!("{name} cannot do lease = \"{}\": the server grants another.", spell_duration(asked))
        }
        Objection::NoWatchdog { since } => format!("{name} cannot do watchdog = true before {since}."),
        Objection::NoZeroWait { since } => {
            format!("{name} cannot do wait = \"0s\" before {since}, so every lock call fails.")
        }
        Objection::TimesOutOfOrder => {
            format!("{name} cannot do these lease, renew_deadline and retry, so every lock call fails.")
        }
        Objection::NoSuchSetting(key) => format!("{name} cannot do {key}: it has no such setting."),
        Objection::NoSuchVersion { asked } => format!("{name} never had a version {asked}."),
    }
}
