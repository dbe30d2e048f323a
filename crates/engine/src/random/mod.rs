//! Independent random streams. Each is named after what draws from it, so that adding or moving one
//! thing never reshuffles another.

use rand_core::Rng;
use rand_pcg::Pcg32;

use crate::scenario::{Micros, Span};

/// The seed of a file that names none. Under it, a [`Chance`] draws nothing.
pub const DEFAULT_SEED: u64 = 1;

/// The name of a stream, built up from the seed. Stored scenarios depend on every part of it.
#[derive(Clone, Copy, Debug)]
pub struct StreamName(u64);

impl StreamName {
    pub fn new(seed: u64) -> Self {
        StreamName(0).and(seed)
    }

    /// One round of SplitMix64, so that neighbouring seeds and names give unrelated streams.
    pub fn and(self, part: u64) -> Self {
        let mut mixed = (self.0 ^ part).wrapping_add(0x9e37_79b9_7f4a_7c15);
        mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        StreamName(mixed ^ mixed >> 31)
    }

    pub fn and_text(self, text: &str) -> Self {
        text.bytes().fold(self, |name, byte| name.and(byte.into()))
    }

    pub fn and_name(self, other: StreamName) -> Self {
        self.and(other.0)
    }

    pub fn stream(self) -> Stream {
        Stream(Pcg32::new(self.0, self.and(0).0 >> 1))
    }
}

#[derive(Clone, Debug)]
pub struct Stream(Pcg32);

impl Stream {
    pub fn new(seed: u64) -> Self {
        StreamName::new(seed).stream()
    }

    /// Uses only the generator's raw output, which is the same on every platform and in every release.
    #[inline]
    pub fn draw(&mut self, span: Span) -> Micros {
        if !span.is_range() {
            return span.low;
        }
        if span.has_tail {
            return self.draw_from_tail(span);
        }
        let choices = (span.high - span.low + 1) as u64;
        let offset = match choices {
            ..0x100_0000 => (u64::from(self.0.next_u32()) * choices) >> 32,
            _ => ((u128::from(self.0.next_u64()) * u128::from(choices)) >> 64) as u64,
        };
        span.low + offset as Micros
    }

    /// Marsaglia's polar method gives the normal draw.
    #[cold]
    fn draw_from_tail(&mut self, tail: Span) -> Micros {
        loop {
            let [x, y] = [(); 2].map(|()| f64::from(self.0.next_u32() as i32) / f64::from(i32::MAX));
            let square = x * x + y * y;
            if 0.0 < square && square < 1.0 {
                return tail.tail_at(x * (-2.0 * libm::log(square) / square).sqrt());
            }
        }
    }
}

/// A time that a real system leaves to chance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Varying {
    /// What the default seed gets. The others draw from the range.
    pub usual: Micros,
    pub range: Span,
}

/// What real systems leave to chance and no file sets, such as where a timer wheel stands. The default seed
/// draws nothing and gets the usual case, so that a story with no ranges keeps its round times.
#[derive(Clone, Debug)]
pub struct Chance(Option<(StreamName, Stream)>);

impl Chance {
    pub fn new(seed: u64, name: StreamName) -> Self {
        Chance((seed != DEFAULT_SEED).then(|| (name, name.and_text("chance").stream())))
    }

    /// Another, whose draws leave this one's alone.
    pub fn branch(&self, purpose: &str) -> Self {
        Chance(self.0.as_ref().map(|(name, _)| name.and_text(purpose)).map(|name| (name, name.stream())))
    }

    pub fn draw(&mut self, span: Span) -> Option<Micros> {
        self.0.as_mut().map(|(_, stream)| stream.draw(span))
    }

    /// Never under the default seed.
    pub fn happens(&mut self, percent: u8) -> bool {
        self.draw(Span::between(1, 100)).is_some_and(|draw| draw <= percent.into())
    }

    pub fn pick(&mut self, time: Varying) -> Micros {
        self.draw(time.range).unwrap_or(time.usual)
    }
}
