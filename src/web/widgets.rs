//! Small pieces of HTML that several views share.

use yew::prelude::*;
use yew::virtual_dom::VTag;

use super::{App, browser};
use crate::text::{Phrase, page};

/// Outlines on a 16-pixel grid. Fonts differ too much to draw these with characters.
pub mod icon {
    pub const UNDO: &str = "M5.5 3 2.5 6l3 3M2.5 6h7a3.5 3.5 0 0 1 0 7H7";
    pub const REDO: &str = "m10.5 3 3 3-3 3M13.5 6h-7a3.5 3.5 0 0 0 0 7H9";
    pub const PLAY: &str = "M5 3v10l8-5z";
    pub const PAUSE: &str = "M5.5 3v10M10.5 3v10";
    pub const PREVIOUS: &str = "M10 4 6 8l4 4";
    pub const NEXT: &str = "m6 4 4 4-4 4";
    pub const UP: &str = "m4 10 4-4 4 4";
    pub const DOWN: &str = "m4 6 4 4 4-4";
    pub const PLUS: &str = "M8 3.5v9M3.5 8h9";
    pub const MINUS: &str = "M3.5 8h9";
    pub const CLOSE: &str = "m4 4 8 8M12 4l-8 8";
    pub const BIN: &str = "M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5l.5 9h6l.5-9";
    pub const THEME: &str = "M13.5 9.5A6 6 0 1 1 6.5 2.5a4.7 4.7 0 0 0 7 7z";
    pub const HELP: &str = "M5.5 5.5a2.5 2.5 0 1 1 3.5 2.3c-.7.4-1 .9-1 1.7M8 12.5v.1";
}

pub fn picture(outline: &'static str) -> Html {
    html! { <svg viewBox="0 0 16 16" aria-hidden="true"><path d={outline} /></svg> }
}

pub fn button(class: &'static str, label: impl Into<AttrValue>, onclick: Callback<MouseEvent>) -> Html {
    html! { <button type="button" {class} {onclick}>{ label.into() }</button> }
}

/// An element that holds only text.
pub fn text(tag: &'static str, class: impl Into<Classes>, content: impl Into<AttrValue>) -> Html {
    fn build(tag: &'static str, class: Classes, content: AttrValue) -> Html {
        html! { <@{tag} {class}>{ content }</@> }
    }
    build(tag, class.into(), content.into())
}

/// An element that holds other elements.
pub fn group(tag: &'static str, class: &'static str, children: impl IntoIterator<Item = Html>) -> Html {
    fn build(tag: &'static str, class: &'static str, children: Vec<Html>) -> Html {
        html! { <@{tag} {class}>{ for children }</@> }
    }
    build(tag, class, children.into_iter().collect())
}

/// A row of a two-column table.
pub fn fact(name: Html, value: Html) -> Html {
    html! { <tr><th scope="row">{ name }</th><td>{ value }</td></tr> }
}

pub fn facts(rows: impl IntoIterator<Item = Html>) -> Html {
    group("table", "facts", [group("tbody", "", rows)])
}

/// `options` are values with their labels.
pub fn select(
    label: &'static str,
    options: Vec<(String, String)>,
    chosen: &str,
    on_choice: Callback<String>,
) -> Html {
    let option = |(value, label): (String, String)| {
        // Once the user has chosen, only the property moves the selection, not the attribute.
        let mut option = VTag::new("option");
        option.add_property("selected", value == chosen);
        option.add_attribute("value", value);
        option.add_child(label.into());
        Html::from(option)
    };
    let onchange = on_choice.reform(|event: Event| browser::value_of(&event));
    html! { <select aria-label={label} {onchange}>{ for options.into_iter().map(option) }</select> }
}

/// A box that reports every keystroke.
pub fn input(label: &'static str, value: &str, on_input: Callback<String>) -> Html {
    let oninput = on_input.reform(|event: InputEvent| browser::value_of(&event));
    html! { <input aria-label={label} placeholder={label} value={value.to_string()} spellcheck="false" autocapitalize="off" {oninput} /> }
}

impl App {
    /// With no handler, it is disabled.
    pub fn icon_button(
        &self,
        outline: &'static str,
        label: Phrase,
        onclick: Option<Callback<MouseEvent>>,
    ) -> Html {
        let (label, disabled) = (self.say(label), onclick.is_none());
        html! { <button type="button" class="icon" aria-label={label} title={label} {disabled} {onclick}>{ picture(outline) }</button> }
    }

    pub fn button(&self, label: Phrase, change: impl Fn(&mut App) + 'static) -> Html {
        button("", self.say(label), self.on(move |app, _| change(app)))
    }

    pub fn caption(&self, phrase: Phrase) -> Html {
        text("h2", "caption", self.say(phrase))
    }

    /// Says "Copied" for as long as the clipboard has this text from us.
    pub fn copy_button(&self, content: &str) -> Html {
        let label = if self.tabs.copied == content { page::COPIED } else { page::COPY };
        let content = content.to_string();
        self.button(label, move |app| app.copy(content.clone()))
    }

    pub fn copy(&mut self, content: String) {
        self.later(async {
            let is_copied = browser::copy(content.clone()).await;
            move |app: &mut App| app.tabs.copied = if is_copied { content } else { String::new() }
        });
    }
}
