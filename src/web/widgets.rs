//! Small pieces that several views share.

use super::dom::{El, el, send, text};
use super::{App, browser};
use crate::draw::{Scene, Shape, number};
use crate::editor::Action;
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

pub fn plain_fact(name: &str, value: &str) -> El {
    fact(text("span", name), text("span", value))
}

pub fn facts(rows: impl IntoIterator<Item = El>) -> El {
    el("table facts").with(el("tbody").all(rows))
}

/// `options` are values with their labels.
pub fn select(label: &str, options: &[(String, String)], chosen: &str) -> El {
    let option = |(value, label): &(String, String)| {
        text("option", label).attr("value", value).property("selected", value == chosen)
    };
    el("select").attr("aria-label", label).all(options.iter().map(option))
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
        self.click(move |app| app.apply(action.clone()))
    }

    pub fn enabled(self, is_enabled: bool) -> El {
        self.when(!is_enabled, "disabled", "")
    }

    pub fn pressed(self, is_pressed: bool) -> El {
        self.when(true, "aria-pressed", if is_pressed { "true" } else { "false" })
    }
}

impl App {
    /// An element that holds a fixed phrase.
    pub fn label(&self, spec: &'static str, phrase: Phrase) -> El {
        text(spec, self.say(phrase))
    }

    pub fn button(&self, phrase: Phrase) -> El {
        self.label("button", phrase)
    }

    pub fn caption(&self, phrase: Phrase) -> El {
        self.label("h2 caption", phrase)
    }

    pub fn icon_button(&self, outline: &str, label: Phrase) -> El {
        el("button icon")
            .attr("aria-label", self.say(label))
            .attr("title", self.say(label))
            .with(picture(outline))
    }

    pub fn tick_box(&self, label: Phrase, is_ticked: bool, toggle: fn(&mut App)) -> El {
        let input = el("input")
            .when(true, "type", "checkbox")
            .when(is_ticked, "checked", "")
            .change(move |app, _| toggle(app));
        el("label bar").with(input).text(self.say(label))
    }

    /// Says "Copied" for as long as the clipboard has this text from us.
    pub fn copy_button(&self, content: &str) -> El {
        let content = content.to_string();
        self.button(if self.copied == content { page::COPIED } else { page::COPY }).click(move |_| {
            let content = content.clone();
            wasm_bindgen_futures::spawn_local(async {
                if browser::copy(&content).await {
                    send(|app| app.copied = content);
                }
            });
        })
    }

    /// Text to pass on, with a button that copies it.
    pub fn handout(&self, label: Phrase, content: &str) -> El {
        let select_all = |_: &mut App, event: &web_sys::Event| {
            yew::TargetCast::target_unchecked_into::<web_sys::HtmlInputElement>(event).select();
        };
        let input = field("input mono", self.say(label), content)
            .when(true, "readonly", "")
            .on(yew::virtual_dom::ListenerKind::onfocus, select_all);
        el("div bar prompt").with(input).with(self.copy_button(content))
    }
}
