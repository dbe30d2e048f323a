//! Lessons, which are scenarios with captioned steps, and interview questions, which hide their outcome.

mod catalogue;
mod luck;
mod question;
mod steps;

pub use catalogue::{LESSONS, QUESTIONS};
pub use luck::refute;
pub use question::{candidate_text, is_concealed, is_right};
pub use steps::{Attempt, Flaw, has_claims, is_lesson, judge, solved, stage, verify};
