//! Finds words and numbers in bytes.

use memchr::memmem::Finder;

/// Logs give some lengths to the nanosecond, and rounding each would skew their total.
pub(super) type Nanos = i64;

pub(super) const NANOS_PER_MS: Nanos = 1_000_000;
pub(super) const NANOS_PER_SECOND: Nanos = 1_000_000_000;
/// Larger numbers are noise. Sums of a few smaller ones cannot overflow.
const LARGEST: i64 = 1 << 60;

/// A fixed text, prepared for searching many lines.
pub(super) struct Marker(Finder<'static>);

impl Marker {
    pub fn new(text: &'static str) -> Self {
        Marker(Finder::new(text))
    }

    /// What comes before and after its first occurrence.
    pub fn split<'a>(&self, line: &'a [u8]) -> Option<(&'a [u8], &'a [u8])> {
        self.0.find(line).map(|at| (&line[..at], &line[at + self.0.needle().len()..]))
    }
}

/// The whole number that begins `text`, and the rest.
pub(super) fn integer(text: &[u8]) -> Option<(i64, &[u8])> {
    let mut value = 0;
    let mut rest = text;
    while let [digit @ b'0'..=b'9', tail @ ..] = rest {
        if value > LARGEST / 10 {
            return None;
        }
        value = value * 10 + i64::from(digit - b'0');
        rest = tail;
    }
    (rest.len() < text.len()).then_some((value, rest))
}

/// The number that begins `text`, times `unit`, and the rest. The JVM follows the locale's decimal mark.
pub(super) fn decimal(text: &[u8], unit: i64) -> Option<(i64, &[u8])> {
    let (whole, mut rest) = integer(text)?;
    let mut value = whole.checked_mul(unit).filter(|&value| value <= LARGEST)?;
    if let [b'.' | b',', b'0'..=b'9', ..] = rest {
        rest = &rest[1..];
        let mut place = unit;
        while let [digit @ b'0'..=b'9', tail @ ..] = rest {
            place /= 10;
            value += place * i64::from(digit - b'0');
            rest = tail;
        }
    }
    Some((value, rest))
}

/// What precedes the number that ends `text`, and that number times `unit`.
pub(super) fn trailing_decimal(text: &[u8], unit: i64) -> Option<(&[u8], i64)> {
    let mut head = without_trailing_digits(text);
    if let [.., b'0'..=b'9', b'.' | b','] = head {
        head = without_trailing_digits(&head[..head.len() - 1]);
    }
    match decimal(&text[head.len()..], unit)? {
        (value, []) => Some((head, value)),
        _ => None,
    }
}

fn without_trailing_digits(text: &[u8]) -> &[u8] {
    &text[..text.iter().rposition(|byte| !byte.is_ascii_digit()).map_or(0, |at| at + 1)]
}

pub(super) fn starts_with_any(text: &[u8], starts: &[&str]) -> bool {
    starts.iter().any(|start| text.starts_with(start.as_bytes()))
}

/// Both kinds of JVM log word a safepoint this way, up to JDK 12.
pub(super) const STOPPED: &str = "Total time for which application threads were stopped: ";

/// The length that follows [`STOPPED`]. The unit must be there, or the line was cut short.
pub(super) fn stopped_for(text: &[u8]) -> Option<Nanos> {
    let (length, rest) = decimal(text, NANOS_PER_SECOND)?;
    rest.starts_with(b" sec").then_some(length)
}
