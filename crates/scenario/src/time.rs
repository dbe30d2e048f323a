//! Durations, ranges and wall-clock times, as people type them.

use super::{Cause, Limit};

pub type Micros = i64;

pub const MS: Micros = 1_000;
pub const SECOND: Micros = 1_000 * MS;
pub const MINUTE: Micros = 60 * SECOND;
pub const HOUR: Micros = 60 * MINUTE;
pub const DAY: Micros = 24 * HOUR;
pub const LONGEST: Micros = Limit::Days.most() as Micros * DAY;
/// A wall-clock time further than this past `clock` is taken for a time before it.
pub const WALL_CLOCK_REACH: Micros = 20 * HOUR;

/// A duration, or what to draw one from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub low: Micros,
    pub high: Micros,
    /// Whether the two are the median and the 99th percentile of a log-normal draw, and not a range's ends.
    pub has_tail: bool,
}

impl Span {
    /// How many standard deviations a tail reaches. One draw in a million would lie beyond.
    pub const TAIL_REACH: f64 = 4.75;
    const DEVIATIONS_TO_P99: f64 = 2.326_347_874;

    pub const fn exactly(length: Micros) -> Self {
        Span::between(length, length)
    }

    pub const fn between(low: Micros, high: Micros) -> Self {
        Span { low, high, has_tail: false }
    }

    /// A tail's value at so many standard deviations from its median. `libm` gives every platform the same.
    pub fn tail_at(self, deviations: f64) -> Micros {
        let spread = libm::log(self.high as f64 / self.low as f64) / Self::DEVIATIONS_TO_P99;
        let length =
            self.low as f64 * libm::exp(spread * deviations.clamp(-Self::TAIL_REACH, Self::TAIL_REACH));
        ((length + 0.5) as Micros).clamp(1, LONGEST)
    }

    /// The least and the most that can be drawn.
    pub fn bounds(self) -> Span {
        match self.has_tail {
            true => Span::between(self.tail_at(-Self::TAIL_REACH), self.tail_at(Self::TAIL_REACH)),
            false => self,
        }
    }

    pub fn is_range(self) -> bool {
        self.low != self.high
    }

    /// Moves both ends, stopping at zero and at the limit.
    pub fn shifted(self, by: Micros) -> Self {
        let by = by.clamp(Micros::from(self.has_tail) - self.low, LONGEST - self.high);
        Span { low: self.low + by, high: self.high + by, ..self }
    }

    pub fn parse(text: &str) -> Result<Self, Cause> {
        match normalize(text).strip_prefix("p50") {
            Some(rest) => Self::parse_tail(rest),
            None => Self::parse_with(text, parse_duration),
        }
    }

    /// What follows the `p50` of `p50 200ms, p99 8s`.
    fn parse_tail(text: &str) -> Result<Self, Cause> {
        let (median, rare) = text.split_once("p99").ok_or(Cause::BadTail)?;
        let length = |text: &str| parse_duration(text.trim_matches([' ', ',', ';', '=', ':', '、']));
        let span = Span { low: length(median)?, high: length(rare)?, has_tail: true };
        if 0 < span.low && span.low <= span.high { Ok(span) } else { Err(Cause::BadTail) }
    }

    fn parse_with(text: &str, parse_end: impl Fn(&str) -> Result<Micros, Cause>) -> Result<Self, Cause> {
        let text = normalize(text).replace('~', "..");
        let (low, high) = text.split_once("..").unwrap_or((&text, &text));
        let span = Span::between(parse_end(low)?, parse_end(high)?);
        if span.low <= span.high { Ok(span) } else { Err(Cause::ReversedRange) }
    }

    pub fn spell(self, end: impl Fn(Micros) -> String) -> String {
        match (end(self.low), end(self.high)) {
            (median, rare) if self.has_tail => format!("p50 {median}, p99 {rare}"),
            (low, high) if self.is_range() => format!("{low}..{high}"),
            (only, _) => only,
        }
    }
}

/// A time in the run. It remembers whether the file gave it as a wall-clock time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Moment {
    pub span: Span,
    pub on_wall_clock: bool,
}

impl Moment {
    pub fn at(time: Micros) -> Self {
        Moment { span: Span::exactly(time), on_wall_clock: false }
    }

    pub fn shifted(self, by: Micros) -> Self {
        Moment { span: self.span.shifted(by), ..self }
    }

    pub fn parse(text: &str, clock: Option<Micros>) -> Result<Self, Cause> {
        let span = Span::parse_with(text, |end| {
            if !end.contains(':') {
                return parse_duration(end);
            }
            let offset = (parse_clock(end)? - clock.ok_or(Cause::NeedsClock)?).rem_euclid(DAY);
            if offset <= WALL_CLOCK_REACH { Ok(offset) } else { Err(Cause::BeforeClock) }
        })?;
        Ok(Moment { span, on_wall_clock: normalize(text).contains(':') })
    }

    pub fn spell(self, clock: Option<Micros>) -> String {
        match clock.filter(|_| self.on_wall_clock && self.span.high <= WALL_CLOCK_REACH) {
            Some(zero) => self.span.spell(|offset| spell_clock(zero + offset)),
            None => self.span.spell(spell_duration),
        }
    }
}

/// Lower case, with full-width letters, digits and punctuation made ASCII.
pub(super) fn normalize(text: &str) -> String {
    let ascii = |char| match char {
        '！'..='～' => char::from((char as u32 - '！' as u32) as u8 + b'!'),
        '。' => '.',
        '−' => '-',
        other if char::is_whitespace(other) => ' ',
        other => other,
    };
    text.trim().chars().map(ascii).map(|char| char.to_ascii_lowercase()).collect()
}

pub fn parse_duration(typed: &str) -> Result<Micros, Cause> {
    const UNITS: [(&str, &str); 10] = [
        ("毫秒", "ms"),
        ("微秒", "us"),
        ("μs", "us"),
        ("秒钟", "s"),
        ("秒", "s"),
        ("分钟", "m"),
        ("分", "m"),
        ("小时", "h"),
        ("天", "d"),
        ("µs", "us"),
    ];
    let text = UNITS.iter().fold(normalize(typed), |text, (unit, ascii)| text.replace(unit, ascii));
    if text.contains("..") {
        return Err(Cause::RangeNotAllowed);
    }
    if text.starts_with("p50") {
        return Err(Cause::TailNotAllowed);
    }
    if text != "0" && is_number(&text) {
        return Err(Cause::NeedsUnit(text));
    }
    match humantime::parse_duration(&text).map(|duration| duration.as_micros()) {
        Ok(micros) if micros <= LONGEST as u128 => Ok(micros as Micros),
        Ok(_) => Err(Cause::Limit(Limit::Days)),
        // Too many decimals overflow too.
        Err(humantime::DurationError::NumberOverflow) if !text.contains('.') => {
            Err(Cause::Limit(Limit::Days))
        }
        Err(_) => Err(Cause::BadDuration(typed.trim().into())),
    }
}

fn is_number(text: &str) -> bool {
    text.contains(|char: char| char.is_ascii_digit())
        && text.chars().all(|char| char.is_ascii_digit() || char == '.')
}

/// Reads `HH:MM`, `HH:MM:SS` or `HH:MM:SS.fff` as time since midnight.
pub fn parse_clock(typed: &str) -> Result<Micros, Cause> {
    time_of_day(&normalize(typed).replace(',', ".")).ok_or_else(|| Cause::BadClock(typed.trim().into()))
}

fn time_of_day(text: &str) -> Option<Micros> {
    let (hours, rest) = text.split_once(':')?;
    let (minutes, seconds) = rest.split_once(':').unwrap_or((rest, "0"));
    if hours.contains('.') || minutes.contains('.') {
        return None;
    }
    let part = |number: &str, unit: &str, below: Micros| {
        parse_duration(&format!("{number}{unit}")).ok().filter(|&length| is_number(number) && length < below)
    };
    Some(part(hours, "h", DAY)? + part(minutes, "m", HOUR)? + part(seconds, "s", MINUTE)?)
}

/// `amount / unit` in decimals, exactly, with no trailing zeros. The unit is a power of ten.
pub fn decimal(amount: Micros, unit: Micros) -> String {
    let whole = amount / unit;
    let fraction = format!("{:0places$}", amount % unit, places = unit.ilog10() as usize);
    match fraction.trim_end_matches('0') {
        "" => whole.to_string(),
        digits => format!("{whole}.{digits}"),
    }
}

pub fn spell_duration(length: Micros) -> String {
    match length {
        1..SECOND => format!("{}ms", decimal(length, MS)),
        _ if length > DAY && length % DAY == 0 => format!("{}d", length / DAY),
        HOUR.. if length % HOUR == 0 => format!("{}h", length / HOUR),
        _ if length > MINUTE && length % MINUTE == 0 => format!("{}m", length / MINUTE),
        _ => format!("{}s", decimal(length, SECOND)),
    }
}

pub fn spell_clock(since_midnight: Micros) -> String {
    let time = since_midnight.rem_euclid(DAY);
    let padding = if time % MINUTE < 10 * SECOND { "0" } else { "" };
    format!("{:02}:{:02}:{padding}{}", time / HOUR, time % HOUR / MINUTE, decimal(time % MINUTE, SECOND))
}
