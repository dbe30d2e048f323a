//! Durations and times for reading. Files spell them with `scenario::time`.

use super::{Lang, Phrase};
use crate::scenario::time::{HOUR, MINUTE, decimal, spell_clock};
use crate::scenario::{Amount, MS, Micros, SECOND};

fn rounded(amount: Micros, to: Micros) -> Micros {
    (amount + to / 2).div_euclid(to) * to
}

impl Lang {
    /// A measured length: `13.0 s`, `500 ms`.
    pub fn length(self, length: Micros) -> String {
        let tenths = rounded(length, 100 * MS) / (100 * MS);
        match length {
            0 => self.setting(0),
            ..10_000 => self.setting(length),
            10_000..999_500 => self.setting(rounded(length, MS)),
            _ if length < 10 * MINUTE => {
                format!("{}.{} {}", tenths / 10, tenths % 10, self.of(phrase!("s", "秒")))
            }
            _ => self.setting(rounded(length, if length < HOUR { SECOND } else { MINUTE })),
        }
    }

    /// A configured length, exactly: `30 s`, `42.3 s`.
    pub fn setting(self, length: Micros) -> String {
        let with_rest = |unit: Micros, name: Phrase| {
            let rest = match length % unit {
                0 => String::new(),
                rest @ ..MINUTE => format!(" {} {}", decimal(rest, SECOND), self.of(phrase!("s", "秒"))),
                rest => format!(" {}", self.setting(rest)),
            };
            format!("{} {}{rest}", length / unit, self.of(name))
        };
        match length {
            _ if length < 0 => format!("−{}", self.setting(-length)),
            1..SECOND => format!("{} {}", decimal(length, MS), self.of(phrase!("ms", "毫秒"))),
            HOUR.. if length % MINUTE == 0 => with_rest(HOUR, phrase!("h", "小时")),
            _ if length >= 10 * MINUTE || (length > MINUTE && length % MINUTE == 0) => {
                with_rest(MINUTE, phrase!("min", "分钟"))
            }
            _ => format!("{} {}", decimal(length, SECOND), self.of(phrase!("s", "秒"))),
        }
    }

    /// A time in the run, on the wall clock if there is one. `precision` sets the number of decimals.
    pub fn instant(self, time: Micros, clock: Option<Micros>, precision: Micros) -> String {
        let digits = (0..6).find(|&digits| precision % (SECOND / 10_i64.pow(digits)) == 0).unwrap_or(6);
        let unit = SECOND / 10_i64.pow(digits);
        let time = rounded(time + clock.unwrap_or(0), unit);
        let whole = time.div_euclid(SECOND);
        let width = digits as usize;
        let fraction =
            if digits == 0 { String::new() } else { format!(".{:0width$}", time.rem_euclid(SECOND) / unit) };
        match clock {
            Some(_) => format!("{}{fraction}", spell_clock(whole * SECOND)),
            None if precision >= MINUTE => self.setting(time),
            None => format!("{whole}{fraction} {}", self.of(phrase!("s", "秒"))),
        }
    }

    pub fn amount(self, amount: Amount) -> String {
        match amount {
            Amount::Time(length) => self.setting(rounded(length, if length < 10 * MS { 1 } else { MS })),
            Amount::Flag(true) => self.of(phrase!("true", "是")).into(),
            Amount::Flag(false) => self.of(phrase!("false", "否")).into(),
            Amount::Count(count) => count.to_string(),
        }
    }
}
