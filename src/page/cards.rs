//! The fix cards, and the picture from before a fix.

use std::rc::Rc;

use super::Page;
use super::memo::Topic;
use super::searches::{Answer, Query};
use crate::analysis::{Run, Verdict};
use crate::annex::{self, Offer};
use crate::draw::TimeRange;
use crate::editor::Action;
use crate::scenario::{Recipe, Scenario, parse};

/// A card is named by its place in the answer, which does not change as they are ranked.
#[derive(Clone, Copy, Debug)]
pub enum CardMsg {
    Apply(usize),
    ShowHowItBreaks(usize),
    /// Whether the pointer or the focus is on the cards.
    Attend(bool),
    CloseComparison,
}

pub(super) struct Before {
    pub scenario: Rc<Scenario>,
    pub run: Rc<Run>,
    /// The text that the fix led to.
    pub led_to: String,
}

#[derive(Default)]
pub(super) struct Cards {
    /// Whether those that hold have been moved to the front.
    pub are_ranked: bool,
    is_attended: bool,
    pub before: Option<Before>,
}

fn offers_in(answer: Option<&Answer>) -> &[Offer] {
    if let Some(annex::Answer::Cards(offers)) = answer.and_then(Answer::of_annex) { offers } else { &[] }
}

impl Page {
    /// They stay through a drag that passes a safe place, so that nothing jumps.
    pub(super) fn offers_fixes(&self) -> bool {
        let is_unsafe = |run: &Run| {
            let verdict = run.findings.measures.verdict();
            let needs_all =
                || run.plan.libraries.iter().any(|library| library.recipe == Recipe::RedissonMulti);
            verdict <= Verdict::LockLost
                || verdict == Verdict::Starved
                || (verdict == Verdict::NobodyGotIn && needs_all())
        };
        self.is_told() && (is_unsafe(self.editor.run()) || is_unsafe(&self.editor.document().run))
    }

    /// The cards keep their places until all are rated, and then for as long as the user attends to them.
    pub(super) fn rank_cards(&mut self) {
        let is_rated = self.memo.percent(Topic::Cards).is_none();
        self.cards.are_ranked = is_rated && (self.cards.are_ranked || !self.cards.is_attended);
    }

    /// They may be for an earlier run.
    pub(super) fn latest_offers(&self) -> &[Offer] {
        offers_in(self.memo.latest(Topic::Cards))
    }

    /// The click can be what ends an edit, so the fix is made anew on top of that.
    fn apply_card(&mut self, index: usize) {
        if let Some(offer) = self.latest_offers().get(index).filter(|_| self.is_told()) {
            let query = Query::Annex(annex::Query::Fixed(offer.fixes.clone()));
            self.memo.ask(query, &self.editor, &mut self.effects);
        }
    }

    /// The run of a card for an earlier scenario would undo the edits since.
    fn show_how_it_breaks(&mut self, index: usize) -> Option<()> {
        let offers = offers_in(self.memo.current(Topic::Cards, &self.editor));
        let offer = offers.get(index).filter(|_| self.offers_fixes())?;
        let broken = parse(offer.counterexample.as_ref()?).ok()?;
        self.show_harm(Action::Replace(Box::new(broken)), offer.words(self.lang()).news.clone());
        Some(())
    }

    pub(super) fn on_card(&mut self, msg: CardMsg) {
        match msg {
            CardMsg::Apply(index) => self.apply_card(index),
            CardMsg::ShowHowItBreaks(index) => _ = self.show_how_it_breaks(index),
            CardMsg::Attend(is_attended) => {
                self.cards.is_attended = is_attended;
                self.rank_cards();
            }
            CardMsg::CloseComparison => self.cards.before = None,
        }
    }

    /// Makes a change, and keeps the picture from before it on the same axis.
    pub(super) fn compare_with(&mut self, changed: &str) {
        let Ok(changed) = parse(changed) else { return };
        let (scenario, run) = (self.editor.scenario().clone(), self.editor.run().clone());
        self.edit(Action::Replace(Box::new(changed)));
        self.editor.view = self.editor.view.union(TimeRange::fit(&run));
        self.cards.before = Some(Before { scenario, run, led_to: self.editor.document().text.clone() });
        self.cards.is_attended = false;
    }
}
