//! The panels of typed values.

use std::rc::Rc;

use super::App;
use super::dom::{El, el, text};
use super::widgets::{field, icon, prompt, select};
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

impl State {
    pub fn typed(&self, place: Place) -> Option<&str> {
        self.typing.as_ref().filter(|typing| typing.0 == place).map(|typing| typing.1.as_str())
    }
}

/// Changes the step at an index, given what was typed or chosen.
type StepEdit = fn(&mut Vec<String>, usize, String);

impl App {
    fn set(&mut self, place: Place, value: String) {
        self.apply(Action::Set(place, value.clone()));
        if self.editor.refusal.is_some() {
            self.inspector.typing = Some((place, value));
        }
    }

    pub fn inspector(&self) -> El {
        let selection = self
            .editor
            .selection_panel(self.lang())
            .filter(|_| self.is_editable())
            .map(|panel| self.panel(panel, 0));
        el("fieldset")
            .enabled(self.is_editable())
            .with(selection.unwrap_or_default())
            .with(self.panel(self.editor.lock_panel(self.lang()), 1))
    }

    fn panel(&self, panel: Panel, which: usize) -> El {
        let shows_more = self.inspector.shows_more[which] && self.is_editable();
        let delete = self.icon_button(icon::BIN, page::DELETE).act(Action::Delete).only_if(panel.can_delete);
        let toggle = self
            .label("button quiet", if shows_more { page::FEWER } else { page::MORE_SETTINGS })
            .click(move |app| app.inspector.shows_more[which] ^= true);
        let toggle = toggle.only_if(!panel.more.is_empty() && self.is_editable());
        let rows = panel.rows.into_iter().chain(panel.more.into_iter().filter(|_| shows_more));
        el("section panel card")
            .attr("data-panel", ["selection", "lock"][which])
            .with(el("div bar").with(text("h2 caption spacer", &panel.title)).with(delete))
            .with(el("div rows").all(rows.map(|row| self.row(row))))
            .with(
                panel
                    .note
                    .filter(|_| self.is_editable())
                    .map(|note| text("p small warning", &note))
                    .unwrap_or_default(),
            )
            .with(if which == 1 { self.fidelity() } else { El::default() })
            .with(toggle)
    }

    /// What the real systems make of these settings, and how far the model of each has been proved.
    fn fidelity(&self) -> El {
        let (lang, plan) = (self.lang(), &self.editor.run().plan);
        let objections = lang.objections(plan);
        let fidelity = lang.fidelity(self.editor.scenario(), plan);
        el("div")
            .all(objections.iter().map(|line| text("p small warning objection", line)))
            .all(fidelity.iter().map(|line| text("p fidelity muted", line)))
    }

    pub fn row(&self, row: Row) -> El {
        let Row { place, label, default, control, .. } = row;
        let typed = self.inspector.typed(place);
        let value = typed.unwrap_or(&row.value);
        let shown = if value.is_empty() { &default } else { value };
        let (spec, control) = match control {
            Control::Choice(mut options) => {
                // With a default among the options, leaving the key out needs no entry of its own.
                let has_default = options.iter().any(|option| option.0 == default);
                if !default.is_empty() && !has_default {
                    options.insert(0, (String::new(), default.clone()));
                }
                (
                    "label row",
                    select(label, &options, if has_default { shown } else { value })
                        .change(move |app, value| app.set(place, value)),
                )
            }
            Control::Steps => ("div row", self.steps(place, shown)),
            Control::Text => {
                let input = field("input", label, value)
                    .attr("placeholder", &default)
                    .when(typed.is_some() && self.editor.refusal.is_some(), "aria-invalid", "true")
                    .input(move |app, typed| app.inspector.typing = Some((place, typed)));
                ("label row", input.change(move |app, value| app.set(place, value)))
            }
        };
        let key =
            format!("{}.{}.{}", place.section.name(), place.section.lock_settings().is_some(), place.key);
        el(spec).key(&key).attr("data-key", place.key).with(text("span", label)).with(control)
    }

    /// Each control sets the whole list to what it would be after its change.
    fn steps(&self, place: Place, list: &str) -> El {
        let steps: Rc<[String]> = list.split(", ").map(String::from).collect();
        let edit = |index: usize, change: StepEdit| {
            let steps = steps.clone();
            move |app: &mut App, typed: String| {
                let mut steps = steps.to_vec();
                change(&mut steps, index, typed);
                app.apply(Action::Set(place, steps.join(", ")));
            }
        };
        let press = |button: El, index, change| {
            let edit = edit(index, change);
            button.click(move |app| edit(app, String::new()))
        };
        let mut actions: Vec<_> = scenario::Action::WORDS
            .iter()
            .map(|&word| (word.to_string(), self.lang().option(place, word)))
            .collect();
        let mut list = el("ol steps");
        for (index, step) in steps.iter().enumerate() {
            let (action, length) = step.split_once(' ').unwrap_or((step, ""));
            // The box's own name for what is being typed in it.
            let draft = Place { section: scenario::Section::Step(index), key: "length" };
            let length =
                prompt("input", self.say(page::STEP_LENGTH), self.inspector.typed(draft).unwrap_or(length))
                    .input(move |app, typed| app.inspector.typing = Some((draft, typed)))
                    .change(edit(index, |steps, index, length| steps[index] = format!("work {length}")));
            let item = el("li")
                .with(
                    select(self.say(page::STEP), &actions, action)
                        .change(edit(index, |steps, index, action| steps[index] = action)),
                )
                .with(length.only_if(action == "work"))
                .with(
                    press(self.icon_button(icon::UP, page::MOVE_UP), index, |steps, index, _| {
                        steps.swap(index - 1, index)
                    })
                    .enabled(index > 0),
                )
                .with(
                    press(self.icon_button(icon::CLOSE, page::DELETE), index, |steps, index, _| {
                        _ = steps.remove(index)
                    })
                    .enabled(steps.len() > 1),
                );
            list.push(item.key(&index.to_string()));
        }
        actions.insert(0, (String::new(), self.say(page::ADD_STEP).into()));
        // A check belongs just before the write, and anything else before the unlock.
        let add = edit(0, |steps, _, action| {
            let before = if action == "check" { "write" } else { "unlock" };
            steps.insert(steps.iter().rposition(|step| step == before).unwrap_or(steps.len()), action);
        });
        list.with(
            el("li")
                .key(&format!("add-{}", steps.len()))
                .with(select(self.say(page::ADD_STEP), &actions, "").change(add)),
        )
    }
}
