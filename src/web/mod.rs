//! The page: a thin shell that turns browser events into the editor's actions, and its state into HTML.

mod address;
mod app;
mod browser;
mod cards;
mod course;
mod dialog;
mod dom;
mod embed;
mod export;
mod files;
mod gestures;
mod hunt;
mod import;
mod inspector;
mod instant;
mod keys;
mod lesson;
mod links;
mod masthead;
mod palette;
mod picker;
mod playback;
mod preferences;
mod question;
mod rescue;
mod screen;
mod share;
mod tabs;
mod timeline;
mod typeface;
mod verdict;
mod widgets;
mod work;

use app::App;

pub fn start() {
    rescue::install();
    export::remember_page();
    address::read_on_load(Box::new(|linked| {
        if let Some(root) = browser::find("#app") {
            yew::Renderer::<App>::with_root_and_props(root, app::Opening { linked }).render();
        }
    }));
}
