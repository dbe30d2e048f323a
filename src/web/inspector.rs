//! The panels of typed values.

use yew::prelude::*;

use super::widgets::{button, group, icon, select, text};
use super::{App, browser};
use crate::editor::{Action, Control, Panel, Row};
use crate::scenario::{self, Place};
use crate::text::page;

#[derive(Default)]
pub struct State {
    /// What is being typed, or was refused. It stays in its box until the next action.
    pub typing: Option<(Place, String)>,
    /// Whether the selection's panel and the lock's show all their rows.
    shows_more: [bool; 2],
}

impl App {
    fn set(&mut self, place: Place, value: String) {
        self.apply(Action::Set(place, value.clone()));
        if self.editor.refusal.is_some() {
            self.inspector.typing = Some((place, value));
        }
    }

    pub fn inspector(&self) -> Html {
        let selection = self.editor.selection_panel(self.lang()).map(|panel| self.panel(panel, 0));
        html! { <>{ selection }{ self.panel(self.editor.lock_panel(self.lang()), 1) }</> }
    }

    fn panel(&self, panel: Panel, which: usize) -> Html {
        let shows_more = self.inspector.shows_more[which];
        let delete = panel
            .can_delete
            .then(|| self.icon_button(icon::BIN, page::DELETE, Some(self.act(Action::Delete))));
        let toggle = (!panel.more.is_empty()).then(|| {
            let label = self.say(if shows_more { page::FEWER } else { page::MORE_SETTINGS });
            button("quiet", label, self.on(move |app, _| app.inspector.shows_more[which] ^= true))
        });
        let rows = panel
            .rows
            .into_iter()
            .chain(panel.more.into_iter().filter(|_| shows_more))
            .map(|row| self.row(row));
        html! {
            <section class="panel card" data-panel={["selection", "lock"][which]}>
                <div class="bar">{ text("h2", "caption spacer", panel.title) }{ delete }</div>
                <>{ for rows }</>
                { panel.note.map(|note| text("p", "small warning", note)) }
                { toggle }
            </section>
        }
    }

    fn row(&self, row: Row) -> Html {
        let Row { place, label, default, control, .. } = row;
        let typing = self.inspector.typing.as_ref().filter(|typing| typing.0 == place);
        let value = typing.map_or(row.value, |typing| typing.1.clone());
        let on_set = self.on(move |app, value| app.set(place, value));
        let (tag, control) = match control {
            Control::Choice(mut options) => {
                // With a default among the options, leaving the key out needs no entry of its own.
                if !default.is_empty() && options.iter().all(|option| option.0 != default) {
                    options.insert(0, (String::new(), default.clone()));
                }
                let chosen = if value.is_empty() && options.iter().any(|option| option.0 == default) {
                    &default
                } else {
                    &value
                };
                ("label", select(label, options, chosen, on_set))
            }
            Control::Steps => {
                ("div", self.steps(place, if value.is_empty() { &default } else { &value }, on_set))
            }
            Control::Text => {
                let is_refused = typing.is_some() && self.editor.refusal.is_some();
                let oninput = self.on(move |app, event: InputEvent| {
                    app.inspector.typing = Some((place, browser::value_of(&event)))
                });
                let onchange = on_set.reform(|event: Event| browser::value_of(&event));
                (
                    "label",
                    html! {
                        <input {value} placeholder={default} aria-invalid={is_refused.then_some("true")} spellcheck="false" autocapitalize="off" {oninput} {onchange} />
                    },
                )
            }
        };
        html! { <@{tag} key={format!("{}.{}.{}", place.section.name(), place.section.lock_settings().is_some(), place.key)} class="row" data-key={place.key}><span>{ label }</span>{ control }</@> }
    }

    /// Each control offers the whole list as it would be after its change.
    fn steps(&self, place: Place, list: &str, on_set: Callback<String>) -> Html {
        let steps: std::rc::Rc<[String]> = list.split(", ").map(String::from).collect();
        let edit = |change: Box<dyn Fn(&mut Vec<String>, String)>| {
            let steps = steps.clone();
            on_set.reform(move |typed| {
                let mut steps = steps.to_vec();
                change(&mut steps, typed);
                steps.join(", ")
            })
        };
        let actions = || {
            scenario::Action::WORDS.iter().map(|&word| (word.to_string(), self.lang().option(place, word)))
        };
        let step = |(index, step): (usize, &String)| {
            let (action, length) = step.split_once(' ').unwrap_or((step, ""));
            let choose = edit(Box::new(move |steps, action| steps[index] = action));
            let time = edit(Box::new(move |steps, length| steps[index] = format!("work {length}")))
                .reform(|event: Event| browser::value_of(&event));
            let raise =
                edit(Box::new(move |steps, _| steps.swap(index - 1, index))).reform(|_| String::new());
            let remove = edit(Box::new(move |steps, _| _ = steps.remove(index))).reform(|_| String::new());
            let label = self.say(page::STEP_LENGTH);
            group(
                "li",
                "",
                [
                    select(self.say(page::STEP), actions().collect(), action, choose),
                    if action == "work" {
                        html! { <input key={length} aria-label={label} placeholder={label} value={length.to_string()} onchange={time} /> }
                    } else {
                        Html::default()
                    },
                    self.icon_button(icon::UP, page::MOVE_UP, (index > 0).then_some(raise)),
                    self.icon_button(icon::CLOSE, page::DELETE, (steps.len() > 1).then_some(remove)),
                ],
            )
        };
        // A check belongs just before the write, and anything else before the unlock.
        let add = edit(Box::new(|steps, action| {
            let before = if action == "check" { "write" } else { "unlock" };
            steps.insert(steps.iter().rposition(|step| step == before).unwrap_or(steps.len()), action);
        }));
        let choices =
            [(String::new(), self.say(page::ADD_STEP).to_string())].into_iter().chain(actions()).collect();
        let adder = html! { <li><span key={steps.len()} class="spacer">{ select(self.say(page::ADD_STEP), choices, "", add) }</span></li> };
        group("ol", "steps", steps.iter().enumerate().map(step).chain([adder]))
    }
}
