//! The times that a line is stamped with.

use super::scan::{decimal, integer};
use crate::scenario::time::{DAY, HOUR, MINUTE};
use crate::scenario::{Micros, SECOND};

#[derive(Clone, Copy, Default)]
pub(super) struct Stamp {
    pub uptime: Option<Micros>,
    pub date: Option<Date>,
}

#[derive(Clone, Copy)]
pub(super) struct Date {
    /// Since 1970, in UTC, so that a change to summer time moves nothing.
    pub utc: Micros,
    /// How far the log's own zone is ahead of UTC.
    pub zone: Micros,
}

impl Stamp {
    pub fn at_uptime(uptime: Micros) -> Self {
        Stamp { uptime: Some(uptime), date: None }
    }
}

impl Date {
    /// The length of `2024-02-29T23:59:59.999+0800`, as the JVM writes dates.
    pub const WIDTH: usize = 28;

    pub fn parse(text: &[u8]) -> Option<Date> {
        let [_, _, _, _, b'-', _, _, b'-', _, _, b'T', _, _, b':', _, _, b':', seconds @ ..] = text else {
            return None;
        };
        let field = |at: usize, width: usize| Some(integer(&text[at..at + width])?.0);
        let (seconds, zone) = decimal(seconds, SECOND).filter(|&(seconds, _)| seconds <= 61 * SECOND)?;
        let zone = match zone {
            [sign @ (b'+' | b'-'), digits @ ..] if digits.len() == 4 => {
                let hhmm = integer(digits)?.0;
                (hhmm / 100 * HOUR + hhmm % 100 * MINUTE) * if *sign == b'-' { -1 } else { 1 }
            }
            _ => return None,
        };
        let (year, month, day) = (field(0, 4)?, field(5, 2)?, field(8, 2)?);
        let (hour, minute) = (field(11, 2)?, field(14, 2)?);
        let local = days_since_1970(year, month, day) * DAY + hour * HOUR + minute * MINUTE + seconds;
        Some(Date { utc: local - zone, zone })
    }
}

/// Years are counted from March, which puts the leap day last.
fn days_since_1970(year: i64, month: i64, day: i64) -> i64 {
    let (year, month) = if month <= 2 { (year - 1, month + 9) } else { (year, month - 3) };
    year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day - 719_469
}
