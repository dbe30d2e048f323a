//! The Share dialog.

use yew::prelude::*;

use super::dialog::Dialog;
use super::widgets::{group, input, text};
use super::{App, browser};
use crate::scenario::link;
use crate::text::page;

pub struct Sharing {
    /// Where the user says Leaseline is hosted, if this page's own address is of no use to others.
    public_base: Option<String>,
}

fn is_private_page() -> bool {
    let location = browser::window().location();
    let host = location.hostname().unwrap_or_default();
    let is_loopback = ["localhost", "[::1]", "0.0.0.0"].contains(&host.as_str())
        || host.starts_with("127.")
        || host.ends_with(".localhost");
    is_loopback || !location.protocol().is_ok_and(|protocol| protocol.starts_with("http"))
}

/// The page's address with no query or fragment.
pub fn own_base() -> String {
    browser::window()
        .location()
        .href()
        .unwrap_or_default()
        .split(['?', '#'])
        .next()
        .unwrap_or_default()
        .into()
}

impl Sharing {
    fn base(&self) -> Option<String> {
        match self.public_base.as_deref().map(str::trim) {
            None => Some(own_base()),
            Some("") => None,
            Some(base) if base.contains("://") => Some(base.into()),
            Some(host) => Some(format!("https://{host}")),
        }
    }
}

impl App {
    pub fn open_share(&mut self) {
        let sharing =
            Sharing { public_base: is_private_page().then(|| browser::stored("base").unwrap_or_default()) };
        self.dialog = Some(Dialog::Share(sharing));
    }

    /// Text to pass on, with a button that copies it.
    fn handout(&self, label: &'static str, content: &str) -> Html {
        let onfocus = |event: FocusEvent| event.target_unchecked_into::<web_sys::HtmlInputElement>().select();
        html! {
            <div class="bar prompt">
                <input class="mono" readonly=true aria-label={label} value={content.to_string()} {onfocus} />
                { self.copy_button(content) }
            </div>
        }
    }

    pub fn share(&self, sharing: &Sharing) -> Html {
        let on_base = self.on(|app, base: String| {
            browser::store("base", &base);
            if let Some(Dialog::Share(sharing)) = &mut app.dialog {
                sharing.public_base = Some(base);
            }
        });
        let asks_for_base = sharing.public_base.as_ref().map(|base| {
            group(
                "div",
                "stack",
                [
                    text("p", "", self.say(page::NEEDS_BASE)),
                    input(self.say(page::PUBLIC_BASE), base, on_base),
                ],
            )
        });
        let link = sharing.base().map(|base| {
            let link =
                self.handout(self.say(page::LINK), &link::with_base(&base, &self.editor.document().text));
            group("div", "stack", [link, text("p", "muted small", self.say(page::LINK_HOLDS_ALL))])
        });
        group(
            "div",
            "stack",
            [
                asks_for_base.unwrap_or_default(),
                link.unwrap_or_default(),
                group("div", "bar", [self.save_button()]),
            ],
        )
    }
}
