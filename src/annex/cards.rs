//! The fix cards in words, and the file that each leads to.

use serde::{Deserialize, Serialize};

use super::{Answer, Source};
use crate::draw::Tone;
use crate::explore::{Card, Fix, Outbox, Rating, pair_that_holds, rate, unrated_cards, with_fixes};
use crate::export::listing::{Change, difference};
use crate::scenario::Micros;
use crate::text::Lang;

const LINES_ON_A_CARD: usize = 10;
const LINES_BETWEEN_CHANGES: usize = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CardWords {
    pub name: String,
    pub cost: String,
    pub rating: String,
    /// What it makes of this run: the overlap and the data, each with whether it is a harm.
    pub outcome: [(String, bool); 2],
    /// What "Holds" covers.
    pub bounds: String,
    /// What to say on opening the run that breaks it.
    pub news: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    pub fixes: Vec<Fix>,
    /// In English and in Chinese, since it takes too long to search again.
    words: [CardWords; 2],
    pub tone: Tone,
    pub changes: String,
    /// The first few lines of code that it changes, or else of settings.
    pub difference: Vec<(Change, String)>,
    /// The largest fault that it was verified against, if it holds.
    pub holds_up_to: Option<Micros>,
    /// The file of a run that breaks it.
    pub counterexample: Option<String>,
}

fn words(card: &Card, lang: Lang) -> CardWords {
    let (name, cost) = lang.card(card);
    let measures = &card.measures;
    let [overlap, data] = lang.harms(measures);
    CardWords {
        name,
        cost,
        rating: lang.rating(card),
        outcome: [
            (overlap, measures.double_hold > 0),
            (data, measures.bad_writes + measures.duplicate_calls > 0),
        ],
        bounds: if card.holds() { lang.card_bounds(card) } else { String::new() },
        news: card.counterexample().map(|found| lang.shown_instead(found)).unwrap_or_default(),
    }
}

/// A few lines between two changes stay, to show what a line has moved past. More become one mark.
fn changed_part(lines: &[(Change, String)]) -> Vec<(Change, String)> {
    let is_kept = |line: &(Change, String)| line.0 == Change::Kept;
    let runs: Vec<_> = lines.chunk_by(|one, next| is_kept(one) == is_kept(next)).collect();
    let mut shown = Vec::new();
    for (index, run) in runs.iter().enumerate() {
        let is_between = 0 < index && index + 1 < runs.len();
        if !is_kept(&run[0]) || (is_between && run.len() <= LINES_BETWEEN_CHANGES) {
            shown.extend_from_slice(run);
        } else if is_between {
            shown.push(omission());
        }
    }
    shown
}

fn omission() -> (Change, String) {
    (Change::Kept, "…".into())
}

/// Unchanged lines are the first to go, so that no change is cut off for their sake.
fn fit_on_card(lines: &mut Vec<(Change, String)>) {
    if lines.len() > LINES_ON_A_CARD {
        lines.iter_mut().filter(|line| line.0 == Change::Kept).for_each(|line| *line = omission());
        lines.dedup_by(|next, line| *line == omission() && *next == omission());
    }
    if lines.len() > LINES_ON_A_CARD {
        lines.truncate(LINES_ON_A_CARD - 1);
        lines.pop_if(|last| *last == omission());
        lines.push(omission());
    }
}

impl Offer {
    fn new(card: &Card, source: &Source) -> Self {
        let changes = source.scenario.edits_to(&card.scenario);
        let mut lines = changed_part(&difference(&source.plan, &card.plan));
        if lines.is_empty() {
            let line = |edit: &String| match edit.trim_end().strip_suffix(" =") {
                Some(unset) => (Change::Removed, unset.into()),
                None => (Change::Added, edit.clone()),
            };
            lines.extend(changes.iter().map(line));
        }
        fit_on_card(&mut lines);
        Offer {
            fixes: card.fixes.clone(),
            words: [Lang::En, Lang::Zh].map(|lang| words(card, lang)),
            tone: match card.rating {
                _ if card.is_whole_answer() => Tone::Safe,
                Rating::Fails => Tone::Harm,
                Rating::Unverified => Tone::Plain,
                Rating::Verified(_) => Tone::Warning,
            },
            changes: changes.join("\n"),
            difference: lines,
            holds_up_to: card.holds().then_some(card.longest),
            counterexample: card.counterexample().map(|found| source.text_of(&found.scenario)),
        }
    }

    pub fn words(&self, lang: Lang) -> &CardWords {
        let [english, chinese] = &self.words;
        if lang == Lang::En { english } else { chinese }
    }
}

/// Sends the cards as soon as each has been tried on this run, and again as each is rated.
pub(super) async fn offers(source: &Source, outbox: &Outbox<Answer>) {
    let budget = &outbox.budget;
    let run = budget.run_as_written(source.plan.clone()).await;
    let mut cards = unrated_cards(&source.scenario, &run, budget).await;
    let mut offers: Vec<Offer> = cards.iter().map(|card| Offer::new(card, source)).collect();
    for (index, card) in cards.iter_mut().enumerate().filter(|(_, card)| card.rating == Rating::Unverified) {
        outbox.send(Answer::Cards(offers.clone()));
        rate(card, budget).await;
        offers[index] = Offer::new(card, source);
    }
    outbox.send(Answer::Cards(offers.clone()));
    let pair = pair_that_holds(&cards, &source.scenario, &run, budget).await;
    offers.extend(pair.map(|pair| Offer::new(&pair, source)));
    outbox.send(Answer::Cards(offers));
}

pub(super) async fn apply(source: &Source, fixes: &[Fix], outbox: &Outbox<Answer>) {
    let run = outbox.budget.run_as_written(source.plan.clone()).await;
    if let Some(fixed) = with_fixes(fixes, &source.scenario, &run, &outbox.budget).await {
        outbox.send(Answer::Fixed(source.text_of(&fixed)));
    }
}
