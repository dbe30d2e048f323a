//! The bundled scenarios, grouped and searchable.

use yew::prelude::*;

use super::App;
use super::dialog::Dialog;
use super::widgets::{group, input, text};
use crate::scenario::presets::{BLANK, PRESETS};
use crate::scenario::{self, Scenario, Text, Topic};
use crate::text::{page, terms};

pub struct Picker {
    search: String,
    presets: Vec<(&'static str, Scenario)>,
}

impl Dialog {
    pub fn picker() -> Dialog {
        let presets =
            PRESETS.iter().filter_map(|preset| Some((preset.text, scenario::parse(preset.text).ok()?)));
        Dialog::Picker(Picker { search: String::new(), presets: presets.collect() })
    }
}

impl App {
    /// A title and a sentence that open something.
    pub fn choice(&self, title: Option<&Text>, about: Option<&Text>, onclick: Callback<MouseEvent>) -> Html {
        let [title, about] = [title, about]
            .map(|text| text.map(|text| self.lang().text(text)).unwrap_or_default().to_string());
        html! { <button class="choice" {onclick}><strong>{ title }</strong><span>{ about }</span></button> }
    }

    pub fn picker(&self, picker: &Picker) -> Html {
        let search = picker.search.to_lowercase();
        // The whole file is searched, so a library's or a fault's name finds its scenarios.
        let is_found = |source: &str, topic| {
            let (source, topic) = (source.to_lowercase(), self.say(terms::topic(topic)).to_lowercase());
            search.split_whitespace().all(|word| source.contains(word) || topic.contains(word))
        };
        let section = |&topic: &Topic| {
            let found = picker
                .presets
                .iter()
                .filter(|(source, preset)| preset.topic == Some(topic) && is_found(source, topic));
            let choice = |&(source, ref preset): &(&'static str, Scenario)| {
                self.choice(
                    preset.title.as_ref(),
                    preset.about.as_ref(),
                    self.on(move |app, _| app.open(source.into())),
                )
            };
            let choices: Vec<Html> = found.map(choice).collect();
            (!choices.is_empty())
                .then(|| group("section", "", [self.caption(terms::topic(topic))].into_iter().chain(choices)))
        };
        let sections: Vec<Html> = Topic::ALL.iter().filter_map(section).collect();
        let on_search = self.on(|app, search| {
            if let Some(Dialog::Picker(picker)) = &mut app.dialog {
                picker.search = search;
            }
        });
        let blank = self.button(page::BLANK, |app| app.open(BLANK.into()));
        group(
            "div",
            "stack",
            [
                input(self.say(page::SEARCH), &picker.search, on_search),
                group("div", "bar", [blank, self.open_button(), self.save_button()]),
                if sections.is_empty() {
                    text("p", "muted", self.say(page::NO_MATCH))
                } else {
                    group("div", "choices", sections)
                },
            ],
        )
    }
}
