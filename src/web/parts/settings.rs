//! The settings under the timeline.

use yew::virtual_dom::ListenerKind;

use super::steps::step_list;
use crate::editor::{Action, Control, Row};
use crate::page::view::{Field, Settings};
use crate::page::{Folded, Msg};
use crate::text::{Lang, page, terms};
use crate::web::dom::{El, View, el, text};
use crate::web::shell::input::end_typing;
use crate::web::widgets::{field, grouped_select, icon, icon_button, label, select};

impl View for Settings {
    fn render(&self, lang: Lang) -> El {
        let more = self.shows_more.map(|shows_more| {
            label("button quiet", if shows_more { page::FEWER } else { page::MORE_SETTINGS }, lang)
                .flag("aria-expanded", shows_more)
                .click(Msg::Toggle(self.of))
        });
        let delete =
            icon_button(icon::BIN, page::DELETE, lang, Msg::Edit(Action::Delete)).only_if(self.can_delete);
        let notes = el("div notes")
            .all(self.warnings.iter().map(|line| text("p warning objection", line)))
            .all(self.fidelity.iter().map(|line| text("p fidelity muted", line)));
        el("fieldset panel card")
            .enabled(self.is_editable)
            .attr("data-panel", if self.of == Folded::Lock { "lock" } else { "selection" })
            .attr("aria-label", &self.title)
            .with(text("h2 caption", &self.title))
            .with(el("div rows").all(self.fields.iter().map(|it| row(it, lang))))
            .with(el("span bar actions").maybe(more).with(delete))
            .with(notes)
    }
}

/// A box whose value counts on Enter, or once the user does anything else.
pub fn drafted(input: El, draft: impl Fn(String) -> Msg + 'static) -> El {
    input.input(draft).on(ListenerKind::onchange, end_typing)
}

pub fn row(Field { row, is_refused }: &Field, lang: Lang) -> El {
    let &Row { place, label, own_name, .. } = row;
    let shown = if row.value.is_empty() { &row.default } else { &row.value };
    let (spec, control) = match &row.control {
        Control::Choice(options) => {
            // With a default among the options, leaving the key out needs no entry of its own.
            let has_default = options.iter().any(|option| option.0 == row.default);
            let absent =
                (!row.default.is_empty() && !has_default).then(|| (String::new(), row.default.clone()));
            let options: Vec<_> = absent.into_iter().chain(options.iter().cloned()).collect();
            let chosen = if has_default { shown } else { &row.value };
            let group = |word: &str| word.parse().map_or("", |recipe| lang.of(terms::recipe_group(recipe)));
            let menu = match place.key {
                "recipe" => grouped_select(label, &options, chosen, group),
                _ => select(label, &options, chosen),
            };
            ("label row", menu.choose(move |value| Some(Msg::Edit(Action::Set(place, value)))))
        }
        Control::Steps(steps) => ("div row", step_list(place, steps, &row.value, lang)),
        Control::Text => {
            let input = field("input", label, &row.value).attr("placeholder", &row.default);
            (
                "label row",
                drafted(input.when(*is_refused, "aria-invalid", "true"), move |typed| {
                    Msg::Draft(place, typed)
                }),
            )
        }
    };
    let name = text("span", label).with(text("code", own_name).only_if(!own_name.is_empty()));
    let key = format!("{}.{}.{}", place.section.name(), place.section.lock_settings().is_some(), place.key);
    el(spec).key(&key).attr("data-key", place.key).with(name).with(control)
}
