//! The fix cards, and the picture from before a fix.

use std::rc::Rc;

use super::Page;
use super::memo::Topic;
use super::searches::Answer;
use crate::analysis::{Run, Verdict};
use crate::draw::TimeRange;
use crate::editor::Action;
use crate::explore::{Card, with_fixes};
use crate::scenario::{Recipe, Scenario};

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

    /// A card for an earlier scenario would undo the edits since.
    fn current_card(&self, index: usize) -> Option<Rc<Card>> {
        let Some(Answer::Cards(cards)) = self.memo.current(Topic::Cards, &self.editor) else { return None };
        cards.get(index).cloned().filter(|_| self.offers_fixes())
    }

    /// The click that applies a card can be what ends an edit, and its fix then goes on top of that.
    fn fixed_by(&self, index: usize) -> Option<Scenario> {
        if let Some(card) = self.current_card(index) {
            return Some(card.scenario.clone());
        }
        let Some(Answer::Cards(earlier)) = self.memo.latest(Topic::Cards) else { return None };
        with_fixes(&earlier.get(index)?.fixes, self.editor.scenario()).filter(|_| self.is_told())
    }

    pub(super) fn on_card(&mut self, msg: CardMsg) {
        match msg {
            CardMsg::Apply(index) => {
                if let Some(fixed) = self.fixed_by(index) {
                    self.compare_with(fixed);
                }
            }
            CardMsg::ShowHowItBreaks(index) => {
                let card = self.current_card(index);
                if let Some(found) = card.as_deref().and_then(Card::counterexample) {
                    let news = self.lang().shown_instead(found);
                    self.show_harm(Action::Replace(Box::new(found.scenario.clone())), news);
                }
            }
            CardMsg::Attend(is_attended) => {
                self.cards.is_attended = is_attended;
                self.rank_cards();
            }
            CardMsg::CloseComparison => self.cards.before = None,
        }
    }

    /// Makes a change, and keeps the picture from before it on the same axis.
    fn compare_with(&mut self, changed: Scenario) {
        let (scenario, run) = (self.editor.scenario().clone(), self.editor.run().clone());
        self.edit(Action::Replace(Box::new(changed)));
        self.editor.view = self.editor.view.union(TimeRange::fit(&run));
        self.cards.before = Some(Before { scenario, run, led_to: self.editor.document().text.clone() });
        self.cards.is_attended = false;
    }
}
