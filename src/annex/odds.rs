//! Odds over seeds, and the yearly outlook of a fleet.

use serde::{Deserialize, Serialize};

use super::{Answer, Source};
use crate::explore::{Odds, Outbox, outlook, seed_of};
use crate::plan::{Onset, Plan};
use crate::scenario::{Lease, Retry};
use crate::text::answers::{
    DOUBLE_HOLDS_A_YEAR, IN_BRACKETS, LOST_LOCKS_A_YEAR, NO_RANGES, NOTHING_VARIES, estimate, percent,
};
use crate::text::{Lang, terms};

const RUNS: u64 = 2000;
const RUNS_PER_UPDATE: u64 = 100;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Figures {
    /// Names and values.
    pub facts: Vec<(String, String)>,
    pub notes: Vec<String>,
    pub advice: Option<String>,
    /// A button's words, and the file that takes the advice.
    pub offer: Option<(String, String)>,
}

fn has_ranges(plan: &Plan) -> bool {
    let jobs = plan.jobs.iter().flat_map(|job| job.lengths().chain([job.start]).chain(job.repeat));
    let faults = plan.faults.iter().flat_map(|fault| {
        [fault.lasts, Some(fault.by.size), if let Onset::At(at) = fault.onset { Some(at) } else { None }]
    });
    let retries =
        plan.libraries.iter().any(|library| matches!(library.retry, Retry::Every(gap) if gap.is_range()));
    retries
        || jobs
            .chain(faults.flatten())
            .chain([plan.latency, plan.servers.replication_lag])
            .any(|span| span.is_range())
}

pub(super) async fn over_seeds(source: &Source, lang: Lang, outbox: &Outbox<Answer>) {
    let (plan, budget) = (&source.plan, &outbox.budget);
    let mut odds = Odds::default();
    while odds.runs < RUNS && odds.cut_short.is_none() {
        odds = odds.plus(Odds::of(&budget.measure_as_written(plan, seed_of(plan, odds.runs)).await));
        budget.progress.set((odds.runs as usize, RUNS as usize));
        if odds.runs % RUNS_PER_UPDATE == 0 || odds.cut_short.is_some() {
            outbox.send(Answer::Figures(odds_in_words(&odds, plan, lang)));
        }
    }
}

fn odds_in_words(odds: &Odds, plan: &Plan, lang: Lang) -> Figures {
    let (has_ranges, shares) = (has_ranges(plan), odds.shares(plan));
    let only = |note: Option<String>| Figures { notes: Vec::from_iter(note), ..Figures::default() };
    let is_certain = !has_ranges && shares.iter().all(|(_, it)| it.share == 0.0 || it.share == 1.0);
    if let Some(limit) = odds.cut_short {
        return only(Some(lang.limit(limit)));
    } else if is_certain {
        return only((odds.runs == RUNS).then(|| lang.of(NOTHING_VARIES).into()));
    }
    let facts =
        shares.into_iter().map(|(measure, share)| (lang.of(terms::measure(measure)).into(), percent(share)));
    let mut notes = vec![lang.odds_basis(odds.runs, odds.unfinished)];
    notes.extend((!has_ranges).then(|| lang.of(NO_RANGES).into()));
    Figures { facts: facts.collect(), notes, ..Figures::default() }
}

pub(super) async fn yearly(source: &Source, lang: Lang, outbox: &Outbox<Answer>) {
    let Some(outlook) = outlook(&source.scenario, &source.plan, &outbox.budget).await else {
        return outbox.send(Answer::Figures(Figures::default()));
    };
    let (facts, note) = match outlook.yearly {
        Ok(yearly) => {
            let counts = [(DOUBLE_HOLDS_A_YEAR, yearly.double_holds), (LOST_LOCKS_A_YEAR, yearly.lost_locks)];
            (counts.map(|(name, count)| (lang.of(name).into(), estimate(count))).into(), lang.of(IN_BRACKETS))
        }
        Err(why) => (Vec::new(), lang.no_figures(why)),
    };
    let offer = outlook.lease.map(|lease| {
        let mut advised = source.scenario.clone();
        advised.set_everywhere(|settings| &mut settings.lease, Some(Lease(Some(lease))));
        (lang.use_lease(lease), source.text_of(&advised))
    });
    let advice = lang.recommendation(&outlook);
    outbox.send(Answer::Figures(Figures { facts, notes: vec![note.into()], advice, offer }));
}
