//! The fix cards, the picture from before a fix, and the danger strip.

use std::rc::Rc;

use super::App;
use super::dom::{El, el, send, text};
use super::widgets::{drawing, icon};
use super::work::Job;
use crate::analysis::{Run, Verdict};
use crate::draw::{self, Item, Options};
use crate::editor::Action;
use crate::explore::{Card, cards, danger, matters, stress};
use crate::scenario::{Micros, Scenario};
use crate::text::{answers, page};
use crate::trace::FaultId;

const FIRST_CARDS: usize = 5;

#[derive(Default)]
pub struct Fixes {
    cards: Vec<Card>,
    shows_all: bool,
    /// The scenario before the latest fix, and the text that the fix led to.
    before: Option<(Rc<Scenario>, Rc<Run>, String)>,
    /// The fault that the strip is for, and its dangerous starts.
    danger: (usize, Vec<(Micros, Micros)>),
    /// A fault that the outcome would be the same without.
    pub bystander: Option<Item>,
}

impl App {
    /// They stay through a drag that passes a safe place, so that nothing jumps.
    fn offers_fixes(&self) -> bool {
        let is_unsafe = |run: &Run| run.findings.measures.verdict() <= Verdict::LockLost;
        self.is_full()
            && !self.is_concealed()
            && (is_unsafe(self.editor.run()) || is_unsafe(&self.editor.document().run))
    }

    pub fn plan_cards(&mut self) {
        if !self.offers_fixes() {
            return [Job::Cards, Job::Stress].into_iter().for_each(|job| self.work.dismiss(job));
        }
        let Some(input) = self.due(Job::Cards, String::new()) else { return };
        self.work.forget(Job::Stress);
        self.start(
            Job::Cards,
            Box::pin(async move {
                let cards = cards(&input.scenario, &input.run, &input.budget).await;
                send(|app| app.stress_cards(cards));
            }),
        );
    }

    fn stress_cards(&mut self, mut cards: Vec<Card>) {
        self.fixes.cards = cards.clone();
        let Some(input) = self.due(Job::Stress, String::new()) else { return };
        self.start(
            Job::Stress,
            Box::pin(async move {
                for card in cards.iter_mut().filter(|card| card.helps(&card.measures)) {
                    card.holds_up = Some(stress(card, &input.budget).await);
                }
                send(|app| app.fixes.cards = cards);
            }),
        );
    }

    pub fn plan_danger(&mut self) {
        let Some(Item::Fault(fault)) = self.editor.selected.filter(|_| self.is_editable()) else {
            self.fixes.danger.1.clear();
            return self.work.forget(Job::Danger);
        };
        let view = self.editor.view;
        let Some(input) = self.due(Job::Danger, format!("{fault} {} {}", view.from, view.to)) else { return };
        self.start(
            Job::Danger,
            Box::pin(async move {
                let strip =
                    danger(input.run.plan.clone(), FaultId::new(fault), (view.from, view.to), &input.budget)
                        .await;
                let bystander = (!matters(&input.run, FaultId::new(fault), &input.budget).await)
                    .then_some(Item::Fault(fault));
                send(move |app| (app.fixes.danger, app.fixes.bystander) = ((fault, strip), bystander));
            }),
        );
    }

    pub fn danger_strip(&self) -> &[(Micros, Micros)] {
        if self.editor.selected == Some(Item::Fault(self.fixes.danger.0)) {
            &self.fixes.danger.1
        } else {
            &[]
        }
    }

    /// Makes a change, and keeps the picture from before it on the same axis.
    pub fn compare_with(&mut self, changed: Scenario) {
        let (scenario, run) = (self.editor.scenario().clone(), self.editor.run().clone());
        self.apply(Action::Replace(Box::new(changed)));
        self.editor.view = self.editor.view.union(draw::TimeRange::fit(&run));
        self.fixes.before = Some((scenario, run, self.editor.document().text.clone()));
    }

    pub fn comparison(&self) -> El {
        let Some((scenario, run, _)) =
            self.fixes.before.as_ref().filter(|before| before.2 == self.editor.document().text)
        else {
            return El::default();
        };
        let scene = draw::timeline(
            run,
            scenario,
            &Options { selected: None, editable: false, ..self.drawing_options() },
        );
        let [before, after] =
            [run, self.editor.run()].map(|run| self.lang().harms(&run.findings.measures).join(" · "));
        let heading = el("div bar transport")
            .with(self.caption(answers::BEFORE))
            .with(text("p spacer", &format!("{before}  →  {}: {after}", self.say(answers::AFTER))))
            .with(self.button(page::UNDO).act(Action::Undo))
            .with(self.icon_button(icon::CLOSE, page::CLOSE).click(|app| app.fixes.before = None));
        el("section timeline before card").with(heading).with(drawing("svg canvas", &scene))
    }

    fn card(&self, index: usize, card: &Card) -> El {
        let (lang, measures) = (self.lang(), &card.measures);
        let ((name, cost), [overlap, data]) = (lang.fix(card.fix), lang.harms(measures));
        let standing = match (card.helps(measures), card.holds_up) {
            (true, Some(true)) => "b safe",
            (false, _) if measures.verdict().is_harm() => "b harm",
            _ => "b warning",
        };
        let harm = |is_harm, words: &str| text(if is_harm { "span harm" } else { "span" }, words);
        el("button fix")
            .with(text("strong", &name))
            .with(text(standing, lang.standing(card)))
            .with(harm(measures.double_hold > 0, &overlap))
            .with(harm(measures.bad_writes > 0, &data))
            .with(text("small muted", &cost))
            .click(move |app| {
                // A dimmed card is about an earlier scenario, and would undo the edits since.
                if let Some(card) = app.fixes.cards.get(index).filter(|_| !app.work.is_busy(Job::Cards)) {
                    app.compare_with(card.scenario.clone());
                }
            })
    }

    pub fn cards(&self) -> El {
        if !self.offers_fixes() {
            return El::default();
        }
        let Fixes { cards, shows_all, .. } = &self.fixes;
        let shown = cards
            .iter()
            .take(if *shows_all { cards.len() } else { FIRST_CARDS })
            .enumerate()
            .map(|(index, card)| self.card(index, card));
        let more = self
            .label("button link small", if *shows_all { page::FEWER } else { page::MORE })
            .click(|app| app.fixes.shows_all ^= true);
        let heading = self
            .label("h2 caption spacer", answers::TRY_A_FIX)
            .attr("title", self.say(answers::HOLDS_UP_MEANS));
        el("section fixes")
            .when(self.work.is_busy(Job::Cards) || self.work.is_busy(Job::Stress), "aria-busy", "true")
            .with(el("div bar").with(heading).with(more.only_if(cards.len() > FIRST_CARDS)))
            .with(el(if self.work.is_busy(Job::Cards) { "div cards dimmed" } else { "div cards" }).all(shown))
            .with(self.label("p small muted", answers::HOLDS_UP_MEANS).only_if(*shows_all))
    }
}
