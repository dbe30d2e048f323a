//! The files under `lessons/` and `questions/`, in order. The page fetches them when they are asked for.

pub const LESSONS: &[&str] = &[];

pub const QUESTIONS: &[&str] = &[];
