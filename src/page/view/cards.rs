//! The faces of the fix cards, and the picture from before a fix.

use crate::annex::{CardWords, Offer};
use crate::draw::{self, Options, Scene, Tone};
use crate::export::listing::{Change, difference};
use crate::page::{Folded, Page, Topic};
use crate::text::answers;
use crate::text::verify::VERIFYING;

const FIRST_CARDS: usize = 4;

pub type Difference = Vec<(Change, String)>;

#[derive(Debug, PartialEq)]
pub struct CardFace {
    /// What its messages name it by.
    pub index: usize,
    pub name: String,
    pub changes: String,
    /// The first few lines of code that it changes, or else of settings.
    pub difference: Difference,
    pub rating: String,
    pub tone: Tone,
    /// What it makes of this run: the overlap and the data, each with whether it is a harm.
    pub outcome: [(String, bool); 2],
    pub cost: String,
    pub can_be_shown: bool,
}

#[derive(Debug, PartialEq)]
pub struct Cards {
    pub faces: Vec<CardFace>,
    /// Whether all are shown, if there are more than a row of them.
    pub shows_all: Option<bool>,
    /// What "Holds" covers.
    pub bounds: String,
    pub is_busy: bool,
    /// Whether they are of an earlier run.
    pub is_outdated: bool,
}

#[derive(Debug, PartialEq)]
pub struct Comparison {
    pub outcomes: String,
    pub changes: String,
    pub difference: Difference,
    pub scene: Scene,
}

impl Page {
    pub(super) fn card_faces(&self) -> Cards {
        let is_outdated = self.memo.current(Topic::Cards, &self.editor).is_none();
        let cards = self.latest_offers();
        let mut order: Vec<usize> = (0..cards.len()).collect();
        if self.cards.are_ranked {
            // Half an answer has no claim to be seen before the usual ones that break.
            let rank = |card: &Offer| match card.tone {
                Tone::Safe => 0_usize,
                Tone::Plain | Tone::Warning => 1,
                Tone::Harm => 2,
            };
            order.sort_by_cached_key(|&index| rank(&cards[index]));
        }
        let shows_all = self.unfolded.contains(&Folded::Cards);
        order.truncate(if shows_all { cards.len() } else { FIRST_CARDS });
        let holding = cards.iter().filter(|card| card.holds_up_to.is_some() && !is_outdated);
        let tightest = holding.min_by_key(|card| card.holds_up_to);
        Cards {
            faces: order.into_iter().map(|index| self.card_face(index, &cards[index], is_outdated)).collect(),
            shows_all: (cards.len() > FIRST_CARDS).then_some(shows_all),
            bounds: tightest.map(|card| card.words(self.lang()).bounds.clone()).unwrap_or_default(),
            is_busy: self.memo.percent(Topic::Cards).is_some(),
            is_outdated,
        }
    }

    /// A rating is never shown beside a run that it is not about.
    fn card_face(&self, index: usize, card: &Offer, is_outdated: bool) -> CardFace {
        let CardWords { name, cost, rating, outcome, .. } = card.words(self.lang()).clone();
        let unrated = CardFace {
            index,
            name,
            changes: card.changes.clone(),
            difference: card.difference.clone(),
            rating: self.lang().of(VERIFYING).into(),
            tone: Tone::Plain,
            outcome,
            cost,
            can_be_shown: false,
        };
        if is_outdated {
            return unrated;
        }
        CardFace { rating, tone: card.tone, can_be_shown: card.counterexample.is_some(), ..unrated }
    }

    pub(super) fn comparison(&self) -> Option<Comparison> {
        let is_current = |led_to: &String| *led_to == self.editor.document().text && self.is_told();
        let before = self.cards.before.as_ref().filter(|before| is_current(&before.led_to))?;
        let options = Options {
            selected: None,
            editable: false,
            danger: &[],
            flight: None,
            tracks: &[],
            ..self.drawing_options()
        };
        let lang = self.lang();
        let [earlier, later] =
            [&before.run, self.editor.run()].map(|run| lang.harms(&run.findings.measures).join(" · "));
        Some(Comparison {
            outcomes: format!("{earlier}  →  {}: {later}", lang.of(answers::AFTER)),
            changes: before.scenario.edits_to(self.editor.scenario()).join(" · "),
            difference: difference(&before.run.plan, &self.editor.run().plan),
            scene: draw::timeline(&before.run, &before.scenario, &options),
        })
    }
}
