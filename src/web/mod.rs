//! The page: a thin shell that turns browser events into the editor's actions, and its state into HTML.

mod address;
mod app;
mod browser;
mod dialog;
mod files;
mod gestures;
mod inspector;
mod instant;
mod keys;
mod masthead;
mod palette;
mod picker;
mod playback;
mod preferences;
mod rescue;
mod share;
mod tabs;
mod timeline;
mod verdict;
mod widgets;

use app::App;

pub fn start() {
    rescue::install();
    if let Some(root) = browser::document().get_element_by_id("app") {
        yew::Renderer::<App>::with_root(root).render();
    }
}
