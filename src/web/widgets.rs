//! Small pieces that several parts share.

use wasm_bindgen::JsCast;
use web_sys::{Event, File, HtmlInputElement, KeyboardEvent};
use yew::TargetCast;
use yew::virtual_dom::ListenerKind;

use super::dom::{El, el, text};
use crate::draw::{Scene, Shape, Tone, number};
use crate::editor::Action;
use crate::page::{Msg, Topic};
use crate::text::{Lang, Phrase, answers, page};

/// Outlines on a 16-pixel grid. Fonts differ too much to draw these with characters.
pub mod icon {
    pub const UNDO: &str = "M5.5 3 2.5 6l3 3M2.5 6h7a3.5 3.5 0 0 1 0 7H7";
    pub const REDO: &str = "m10.5 3 3 3-3 3M13.5 6h-7a3.5 3.5 0 0 0 0 7H9";
    pub const PLAY: &str = "M5 3v10l8-5z";
    pub const PAUSE: &str = "M5.5 3v10M10.5 3v10";
    pub const PREVIOUS: &str = "M10 4 6 8l4 4";
    pub const NEXT: &str = "m6 4 4 4-4 4";
    pub const DOWN: &str = "m4 6 4 4 4-4";
    pub const PLUS: &str = "M8 3.5v9M3.5 8h9";
    pub const MINUS: &str = "M3.5 8h9";
    pub const CLOSE: &str = "m4 4 8 8M12 4l-8 8";
    pub const TICK: &str = "m3 8.5 3.5 3.5L13 4.5";
    pub const BIN: &str = "M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5l.5 9h6l.5-9";
    pub const THEME: &str = "M13.5 9.5A6 6 0 1 1 6.5 2.5a4.7 4.7 0 0 0 7 7z";
    pub const HELP: &str = "M5.5 5.5a2.5 2.5 0 1 1 3.5 2.3c-.7.4-1 .9-1 1.7M8 12.5v.1";
}

/// A decorative drawing of one path.
pub fn figure(spec: &'static str, view_box: &str, path: &str) -> El {
    el(spec).attr("viewBox", view_box).when(true, "aria-hidden", "true").with(el("path").attr("d", path))
}

pub fn picture(outline: &str) -> El {
    figure("svg outline", "0 0 16 16", outline)
}

/// Bars of these heights, stretched to the element.
pub fn sparkline(heights: &[i64]) -> El {
    let peak = heights.iter().copied().max().unwrap_or(0).max(1);
    let bar = |(x, &height): (usize, &i64)| {
        format!("M{x} 100v-{0}h.8v{0}z", if height > 0 { (height * 100 / peak).max(2) } else { 0 })
    };
    let bars: String = heights.iter().enumerate().map(bar).collect();
    figure("svg sparkline", &format!("0 0 {} 100", heights.len()), &bars).when(
        true,
        "preserveAspectRatio",
        "none",
    )
}

fn shape(shape: &Shape) -> El {
    let mut attributes = Vec::with_capacity(10);
    let (name, content) = shape.element(|name, value| attributes.push((name, value)));
    let mut element = el(name);
    attributes.into_iter().for_each(|(name, value)| element.set(name, value.into()));
    match content {
        Some(content) => element.text(content),
        None => element,
    }
}

/// `spec` is an `svg` with its classes.
pub fn drawing(spec: &'static str, scene: &Scene) -> El {
    let shapes = el("g")
        .when(true, "aria-hidden", "true")
        .when(true, "stroke-linejoin", "round")
        .all(scene.shapes.iter().map(shape));
    let size = format!("0 0 {} {}", number(scene.width), number(scene.height));
    el(spec).attr("viewBox", &size).when(true, "preserveAspectRatio", "xMidYMin").with(shapes)
}

/// A row of a two-column table.
pub fn fact(name: El, value: El) -> El {
    el("tr").with(el("th").when(true, "scope", "row").with(name)).with(el("td").with(value))
}

pub fn facts(rows: impl IntoIterator<Item = El>) -> El {
    el("table facts").with(el("tbody").all(rows))
}

pub fn plain_facts(rows: &[(String, String)]) -> El {
    facts(rows.iter().map(|(name, value)| fact(text("span", name), text("span", value))))
}

/// `options` are values with their labels.
pub fn select(label: &str, options: &[(String, String)], chosen: &str) -> El {
    empty_select(label, chosen).all(options.iter().map(|it| option(it, chosen)))
}

/// The same, with neighbours that have the same heading under it.
pub fn grouped_select(
    label: &str,
    options: &[(String, String)],
    chosen: &str,
    heading: impl Fn(&str) -> &'static str,
) -> El {
    let groups = options.chunk_by(|one, next| heading(&one.0) == heading(&next.0));
    empty_select(label, chosen).all(groups.map(|group| {
        el("optgroup").attr("label", heading(&group[0].0)).all(group.iter().map(|it| option(it, chosen)))
    }))
}

fn empty_select(label: &str, chosen: &str) -> El {
    el("select").attr("aria-label", label).attr("data-chosen", chosen)
}

fn option((value, label): &(String, String), chosen: &str) -> El {
    text("option", label).attr("value", value).property("selected", value == chosen)
}

/// A menu that shows its label, and whose choices add something.
pub fn menu_to_add(label: &str, mut options: Vec<(String, String)>) -> El {
    options.insert(0, (String::new(), label.into()));
    // In a closed menu an arrow chooses at once, which would add with each press. Space or Alt+↓ opens it.
    select(label, &options, "").on(ListenerKind::onkeydown, |event| {
        let press: &KeyboardEvent = event.unchecked_ref();
        if press.key().starts_with("Arrow") && !press.alt_key() {
            event.prevent_default();
        }
        None
    })
}

/// A box for code-like text. `spec` is an `input` or `textarea` with its classes.
pub fn field(spec: &'static str, label: &str, value: &str) -> El {
    el(spec).attr("aria-label", label).value(value).when(true, "spellcheck", "false").when(
        true,
        "autocapitalize",
        "off",
    )
}

/// A box that shows its label while it is empty.
pub fn prompt(spec: &'static str, label: &str, value: &str) -> El {
    field(spec, label, value).attr("placeholder", label)
}

impl El {
    pub fn act(self, action: Action) -> El {
        self.click(Msg::Edit(action))
    }

    pub fn enabled(self, is_enabled: bool) -> El {
        self.when(!is_enabled, "disabled", "")
    }

    pub fn flag(self, name: &'static str, is_on: bool) -> El {
        self.when(true, name, if is_on { "true" } else { "false" })
    }

    pub fn role(self, role: &'static str) -> El {
        self.when(true, "role", role)
    }

    pub fn tone(self, tone: Tone) -> El {
        let word = match tone {
            Tone::Plain => "plain",
            Tone::Safe => "safe",
            Tone::Warning => "warning",
            Tone::Harm => "harm",
        };
        self.when(true, "data-tone", word)
    }

    /// In a client's colour.
    pub fn hue(self, hue: usize) -> El {
        self.attr("data-hue", &hue.to_string())
    }

    /// Results stay on screen, dimmed, until the new ones come.
    pub fn dimmed(self, is_dimmed: bool) -> El {
        self.when(is_dimmed, "data-outdated", "")
    }
}

/// An element that holds a fixed phrase.
pub fn label(spec: &'static str, phrase: Phrase, lang: Lang) -> El {
    text(spec, lang.of(phrase))
}

pub fn button(phrase: Phrase, lang: Lang, msg: Msg) -> El {
    label("button", phrase, lang).click(msg)
}

pub fn caption(phrase: Phrase, lang: Lang) -> El {
    label("h2 caption", phrase, lang)
}

pub fn icon_button(outline: &str, name: Phrase, lang: Lang, msg: Msg) -> El {
    el("button icon")
        .attr("aria-label", lang.of(name))
        .attr("title", lang.of(name))
        .with(picture(outline))
        .click(msg)
}

pub fn tick_box(name: Phrase, lang: Lang, is_ticked: bool, toggle: Msg) -> El {
    let input = el("input").when(true, "type", "checkbox").checked(is_ticked);
    el("label bar").with(input.on(ListenerKind::onchange, move |_| Some(toggle.clone()))).text(lang.of(name))
}

pub fn file_button(name: Phrase, lang: Lang, accept: &str, take: fn(File)) -> El {
    let on_change = move |event: &Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        input.files()?.get(0).map(take);
        // So that choosing the same file again counts as a change.
        input.set_value("");
        None
    };
    let input = el("input unseen").attr("type", "file").attr("accept", accept);
    label("label button", name, lang).with(input.on(ListenerKind::onchange, on_change))
}

pub fn copy_button(content: &str, is_copied: bool, lang: Lang) -> El {
    button(if is_copied { page::COPIED } else { page::COPY }, lang, Msg::Copy(content.into()))
}

/// Text to pass on, with a button that copies it.
pub fn handout(name: Phrase, content: &str, is_copied: bool, lang: Lang) -> El {
    let select_all = |event: &Event| {
        event.target_unchecked_into::<HtmlInputElement>().select();
        None
    };
    let input = field("input mono", lang.of(name), content).when(true, "readonly", "");
    el("div bar prompt")
        .with(input.on(ListenerKind::onfocus, select_all))
        .with(copy_button(content, is_copied, lang))
}

pub fn progress_bar(percent: u8, lang: Lang, cancel: Msg) -> El {
    el("span bar progress")
        .with(el("progress").attr("max", "100").attr("value", &percent.to_string()))
        .with(label("button quiet", answers::CANCEL, lang).click(cancel))
}

/// With a Cancel button, while a search runs.
pub fn progress(topic: Topic, percent: Option<u8>, lang: Lang) -> El {
    percent.map_or_else(El::default, |percent| progress_bar(percent, lang, Msg::Cancel(topic)))
}
