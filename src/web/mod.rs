//! The browser's side of the page. `shell` turns events into messages and carries out effects, and `parts` turns the
//! screen into HTML.

mod browser;
mod dom;
mod parts;
mod rescue;
mod shell;
mod typeface;
mod widgets;

pub fn start() {
    rescue::install();
    shell::start();
}
