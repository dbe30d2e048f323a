//! Should the page ever panic, it shows the scenario's text and link, so that nothing is lost.

use std::cell::RefCell;

use gloo_events::EventListener;
use js_sys::WebAssembly::RuntimeError;
use wasm_bindgen::JsCast;

use super::browser;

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

/// A panic ends in a trap, whether or not the build keeps its message. So does running out of memory.
pub fn install() {
    for (name, property) in [("error", "error"), ("unhandledrejection", "reason")] {
        let on_failure = move |event: &web_sys::Event| {
            let trap = js_sys::Reflect::get(event, &property.into())
                .ok()
                .and_then(|it| it.dyn_into::<RuntimeError>().ok());
            trap.and_then(|trap| show(&String::from(trap.message())));
        };
        EventListener::new(&browser::window(), name, on_failure).forget();
    }
}

fn show(details: &str) -> Option<()> {
    let (document, (text, lang)) = (browser::document(), LATEST.with_borrow(Clone::clone));
    let link = browser::window().location().href().ok()?;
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
