//! The whole page, driven by its messages, with a stand-in for the browser.

mod editing;
mod gestures;
mod lines;
mod playback;
#[path = "../support/seeded.rs"]
mod seeded;
mod stage;
mod visits;
mod walk;
mod wander;
mod window;
