//! Should the page ever panic, it shows the scenario's text and link, so that nothing is lost.

use std::cell::{OnceCell, RefCell};
use std::panic::PanicHookInfo;

use gloo_events::EventListener;
use js_sys::WebAssembly::RuntimeError;
use wasm_bindgen::JsCast;

use super::browser;

use crate::text::{Lang, page};

thread_local! {
    static LATEST: RefCell<(String, Lang)> = RefCell::default();
    /// Any later panic only follows from the first.
    static FIRST_PANIC: OnceCell<String> = const { OnceCell::new() };
}

pub fn remember(text: &str, lang: Lang) {
    LATEST.with_borrow_mut(|latest| {
        if latest.0 != text || latest.1 != lang {
            *latest = (text.into(), lang);
        }
    });
}

pub fn install() {
    yew::set_custom_panic_hook(Box::new(report_panic));
    // Running out of memory or stack ends in a trap, with no panic before it.
    for (name, property) in [("error", "error"), ("unhandledrejection", "reason")] {
        let on_failure = move |event: &web_sys::Event| {
            let trap = js_sys::Reflect::get(event, &property.into())
                .ok()
                .and_then(|it| it.dyn_into::<RuntimeError>().ok());
            if let Some(trap) = trap {
                let panic = FIRST_PANIC.with(|first| first.get().cloned());
                show(&panic.unwrap_or_else(|| trap.message().into()));
            }
        };
        EventListener::new(&browser::window(), name, on_failure).forget();
    }
}

fn report_panic(panic: &PanicHookInfo) {
    let message_and_place = panic.to_string();
    web_sys::console::error_1(&message_and_place.as_str().into());
    if FIRST_PANIC.with(|first| first.set(message_and_place.clone())).is_ok() {
        show(&message_and_place);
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
