//! The reducer and the layout behind the page, driven as the page drives them but with no browser.

mod chips;
mod dragging;
mod forms;
mod history;
mod layout;
mod navigation;
mod random;
#[path = "../support/seeded.rs"]
mod seeded;
mod user;
