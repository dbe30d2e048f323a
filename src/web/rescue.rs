//! Should the page ever panic, it shows the scenario's text and link, so that nothing is lost.

use std::cell::RefCell;

use super::browser;
use crate::scenario::link;
use crate::text::{Lang, page};

thread_local! {
    static LATEST: RefCell<(String, Lang)> = RefCell::default();
}

pub fn remember(text: &str, lang: Lang) {
    LATEST.with_borrow_mut(|latest| {
        if latest.0 != text || latest.1 != lang {
            *latest = (text.into(), lang);
        }
    });
}

pub fn install() {
    yew::set_custom_panic_hook(Box::new(|panic| {
        web_sys::console::error_1(&panic.to_string().into());
        _ = show(&panic.to_string());
    }));
}

fn show(details: &str) -> Option<()> {
    let (document, (text, lang)) = (browser::document(), LATEST.take());
    let link = link::with_base(&browser::window().location().href().ok()?, &text);
    let page = document.create_element("main").ok()?;
    page.set_class_name("rescue card stack");
    for (tag, content) in
        [("p", lang.of(page::PANICKED)), ("textarea", &text), ("code", &link), ("pre", details)]
    {
        let element = document.create_element(tag).ok()?;
        element.set_text_content(Some(content));
        page.append_child(&element).ok()?;
    }
    document.body()?.replace_children_with_node_1(&page);
    Some(())
}
