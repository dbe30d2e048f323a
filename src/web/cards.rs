//! The fix cards, the picture from before a fix, and the danger strip.

use std::rc::Rc;

use wasm_bindgen::JsCast;
use web_sys::{Element, EventTarget};
use yew::virtual_dom::ListenerKind;

use super::dom::{El, el, send, text};
use super::widgets::{drawing, icon};
use super::work::Job;
use super::{App, browser};
use crate::analysis::{Run, Verdict};
use crate::draw::{self, Item, Options};
use crate::editor::Action;
use crate::explore::{Card, Rating, danger, matters, pair_that_holds, rate, unrated_cards};
use crate::scenario::{Micros, Scenario};
use crate::text::{answers, page};
use crate::trace::FaultId;

const FIRST_CARDS: usize = 5;

#[derive(Default)]
pub struct Fixes {
    cards: Vec<Card>,
    shows_all: bool,
    /// The cards keep their places while the pointer or the focus is on them.
    is_pointed_at: bool,
    /// The scenario before the latest fix, and the text that the fix led to.
    before: Option<(Rc<Scenario>, Rc<Run>, String)>,
    /// The fault that the strip is for, and its dangerous starts.
    danger: (usize, Vec<(Micros, Micros)>),
    /// A fault that the outcome would be the same without.
    pub bystander: Option<Item>,
}

fn is_in_cards(target: &EventTarget) -> bool {
    target.dyn_ref::<Element>().is_some_and(|element| element.closest(".cards").is_ok_and(|it| it.is_some()))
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
            return [Job::Cards, Job::Ratings].into_iter().for_each(|job| self.work.dismiss(job));
        }
        let Some(input) = self.due(Job::Cards, String::new()) else { return };
        self.work.forget(Job::Ratings);
        self.start(
            Job::Cards,
            Box::pin(async move {
                let cards = unrated_cards(&input.scenario, &input.run, &input.budget).await;
                send(|app| app.rate_cards(cards));
            }),
        );
    }

    fn rate_cards(&mut self, mut cards: Vec<Card>) {
        self.fixes.cards = cards.clone();
        let Some(input) = self.due(Job::Ratings, String::new()) else { return };
        self.start(
            Job::Ratings,
            Box::pin(async move {
                for (index, card) in cards.iter_mut().enumerate() {
                    rate(card, &input.budget).await;
                    let rated = card.clone();
                    send(move |app| {
                        if let Some(shown) =
                            app.fixes.cards.get_mut(index).filter(|it| it.fixes == rated.fixes)
                        {
                            *shown = rated;
                        }
                    });
                }
                let pair = pair_that_holds(&cards, &input.scenario, &input.run, &input.budget).await;
                send(|app| {
                    app.fixes.cards.extend(pair);
                    app.rank_cards();
                });
            }),
        );
    }

    fn rank_cards(&mut self) {
        let is_rated = self.fixes.cards.iter().all(|card| card.rating != Rating::Unverified);
        if is_rated && !self.fixes.is_pointed_at && browser::find(".cards:focus-within").is_none() {
            self.fixes.cards.sort_by_cached_key(Card::rank);
        }
    }

    fn point_at_cards(&mut self, is_pointed_at: bool) {
        self.fixes.is_pointed_at = is_pointed_at;
        self.rank_cards();
    }

    /// A dimmed card is about an earlier scenario, and would undo the edits since.
    fn current_card(&self, index: usize) -> Option<&Card> {
        self.fixes.cards.get(index).filter(|_| !self.work.is_busy(Job::Cards))
    }

    fn show_how_card_breaks(&mut self, index: usize) {
        let Some(found) = self.current_card(index).and_then(Card::counterexample).cloned() else { return };
        self.show_harm(found.scenario.clone());
        self.news = Some(self.lang().shown_instead(&found));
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
        let edits = scenario.edits_to(self.editor.scenario()).join(" · ");
        let changes =
            self.label("p small muted changes", answers::CHANGES).text(" ").with(text("code", &edits));
        el("section timeline before card").with(heading).with(changes).with(drawing("svg canvas", &scene))
    }

    fn card(&self, index: usize, card: &Card) -> El {
        let (lang, measures) = (self.lang(), &card.measures);
        let (name, cost) = lang.card(card);
        let [overlap, data] = lang.harms(measures);
        let harm = |is_harm, words: &str| text(if is_harm { "span harm" } else { "span" }, words);
        let apply = text("button apply", &name)
            .attr("title", &self.editor.scenario().edits_to(&card.scenario).join("\n"))
            .click(move |app| {
                if let Some(card) = app.current_card(index) {
                    app.compare_with(card.scenario.clone());
                }
            });
        let rating = match card.rating {
            _ if card.holds() => "b safe",
            Rating::Fails => "b harm",
            Rating::Unverified => "b muted",
            Rating::Verified(_) => "b warning",
        };
        let show =
            self.label("button link", answers::SHOW_ME).click(move |app| app.show_how_card_breaks(index));
        el("div fix")
            .with(apply)
            .with(text(rating, &lang.rating(card)))
            .with(harm(measures.double_hold > 0, &overlap))
            .with(harm(measures.bad_writes > 0, &data))
            .with(el("small muted").text(&cost).with(show.only_if(card.counterexample().is_some())))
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
        let heading = self.label("h2 caption spacer", answers::TRY_A_FIX);
        let tightest = cards.iter().filter(|card| card.holds()).min_by_key(|card| card.longest);
        let bounds = tightest.map(|card| self.lang().card_bounds(card)).unwrap_or_default();
        let grid = el(if self.work.is_busy(Job::Cards) { "div cards dimmed" } else { "div cards" })
            .on(ListenerKind::onpointerenter, |app, _: &web_sys::Event| app.point_at_cards(true))
            .on(ListenerKind::onpointerleave, |app, _: &web_sys::Event| app.point_at_cards(false))
            .on(ListenerKind::onfocusout, |app, event: &web_sys::FocusEvent| {
                if event.related_target().is_none_or(|next| !is_in_cards(&next)) {
                    app.rank_cards();
                }
            });
        el("section fixes")
            .when(self.work.is_busy(Job::Cards) || self.work.is_busy(Job::Ratings), "aria-busy", "true")
            .with(el("div bar").with(heading).with(more.only_if(cards.len() > FIRST_CARDS)))
            .with(grid.all(shown))
            .with(text("p small muted bounds", &bounds))
    }
}
