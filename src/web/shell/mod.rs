//! Holds the one [`Page`], feeds it what happens in the browser, and carries out its effects.

mod address;
mod annex;
mod app;
mod embed;
pub mod files;
mod frame;
pub mod input;
pub mod lines;
mod searches;

use std::cell::RefCell;

use super::typeface::PAGE_TYPEFACE;
use super::{browser, rescue};
use crate::draw::Theme;
use crate::page::{Effect, Layout, Msg, Page, Setting};
use crate::scenario::link;
use crate::text::{Lang, Phrase, page};

const IS_DARK: &str = "(prefers-color-scheme: dark)";

thread_local! {
    static PAGE: RefCell<Option<Page>> = const { RefCell::new(None) };
}

pub fn with_page<T>(look: impl FnOnce(&Page) -> T) -> T {
    PAGE.with_borrow(|page| look(page.as_ref().expect("the page is made before anything listens")))
}

pub fn send(msg: Msg) {
    let effects = PAGE.with_borrow_mut(|page| page.as_mut().map(|page| page.update(msg)));
    follow_up(effects.unwrap_or_default());
}

fn follow_up(effects: Vec<Effect>) {
    effects.into_iter().for_each(perform);
    if with_page(|page| !page.editor().is_dragging() && !page.is_playing()) {
        with_page(|page| rescue::remember(&page.editor().document().text, page.lang()));
        address::keep_up();
    }
    app::redraw();
}

fn perform(effect: Effect) {
    match effect {
        Effect::Start(job) => searches::start(job),
        Effect::Stop(topic) => searches::stop(topic),
        Effect::Fetch(shelf) => files::fetch_shelf(shelf),
        Effect::Download(name, file) => files::download(name, file),
        Effect::DownloadPage(name, fragment) => files::download_page(name, fragment),
        Effect::Copy(text) if browser::copy(&text) == Some(true) => send(Msg::Copied(text)),
        Effect::Copy(_) => complain(page::NOT_COPIED, ""),
        Effect::Remember(name, value) => {
            browser::store(name, &value);
            address::update_parameter(name, &value);
        }
        Effect::Focus(spot) => app::focus_when_drawn(spot),
    }
}

fn complain(complaint: Phrase, about: &str) {
    send(Msg::Complain(format!("{} {about}", with_page(Page::lang).of(complaint))));
}

fn system_theme() -> Theme {
    if browser::matches_media(IS_DARK) { Theme::Dark } else { Theme::Light }
}

fn setting() -> Setting {
    let embed = browser::parameter("embed").map(|mode| Layout::Embedded { is_editable: mode == "edit" });
    // An embed follows its host, and not what the reader once chose in the editor.
    let chosen =
        |name| browser::parameter(name).or_else(|| browser::stored(name).filter(|_| embed.is_none()));
    Setting {
        lang: Lang::from_tag(
            &chosen("lang").or(browser::window().navigator().language()).unwrap_or_default(),
        ),
        theme: chosen("theme").as_deref().and_then(Theme::named),
        system_theme: system_theme(),
        typeface: PAGE_TYPEFACE,
        layout: embed.unwrap_or(Layout::Full),
        likes_motion: !browser::matches_media("(prefers-reduced-motion: reduce)"),
        is_first_visit: browser::stored("visited").is_none(),
        own_base: browser::address().split(['?', '#']).next().unwrap_or_default().into(),
        public_base: browser::stored("base").unwrap_or_default(),
    }
}

pub fn start() {
    files::remember_page();
    let (setting, arrival) = (setting(), address::on_load());
    let is_embedded = setting.layout != Layout::Full;
    // The very first run may be the one that panics.
    let linked = || link::decode(&arrival.fragment).unwrap_or_default();
    rescue::remember(&arrival.kept.as_ref().map_or_else(linked, |(_, kept)| kept.text.clone()), setting.lang);
    // The clock gives ids that no earlier load of the page has used.
    let (page, effects) = Page::new(setting, arrival, js_sys::Date::now() as u64);
    PAGE.set(Some(page));

    input::listen();
    if is_embedded {
        embed::listen();
    } else {
        address::listen();
        files::listen();
        annex::load_at_first_input();
    }
    if let Ok(Some(media)) = browser::window().match_media(IS_DARK) {
        browser::listen(&media, "change", |_| send(Msg::SystemTheme(system_theme())));
    }
    follow_up(effects);
    app::mount();
}
