//! Seeded choices.

use leaseline::random::Stream;
use leaseline::scenario::Span;

pub struct Dice(Stream);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Dice(Stream::new(seed))
    }

    /// Both ends are included.
    pub fn between(&mut self, low: i64, high: i64) -> i64 {
        self.0.draw(Span::between(low, high))
    }

    pub fn one_in(&mut self, times: i64) -> bool {
        self.between(1, times) == 1
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.between(0, choices.len() as i64 - 1) as usize]
    }
}
