//! Netty's `HashedWheelTimer`, which rings timers only at its ticks.

use crate::random::Chance;
use crate::scenario::{MS, Micros, SECOND, Span};

/// How long a client's own work can put off the setting of a timer. Near a tick, that costs a whole tick.
const OWN_WORK: Span = Span::between(0, 5 * MS);

#[derive(Clone, Debug)]
pub struct Wheel {
    /// The time of some tick. Under the default seed, it is that of the first timer to ring.
    origin: Option<Micros>,
    /// Picks the tick's length, where the library draws one. Under the default seed, such a wheel is on time.
    tick_draw: Option<Micros>,
    own_work: Micros,
    chance: Chance,
}

impl Wheel {
    pub fn new(mut chance: Chance) -> Self {
        let any_time = Span::between(0, 10 * SECOND);
        let origin = chance.draw(any_time);
        let tick_draw = chance.draw(any_time);
        let own_work = chance.branch("own work").draw(OWN_WORK).unwrap_or(0);
        Wheel { origin, tick_draw, own_work, chance }
    }

    /// When a timer that is due then rings: at the first tick after that.
    #[inline]
    pub fn rings_at(&self, due: Micros, tick: Span) -> Micros {
        let Some(origin) = self.origin else { return due };
        let tick = match self.tick_draw {
            Some(draw) => tick.low + draw % ((tick.high - tick.low) / MS + 1) * MS,
            None if tick.is_range() => return due,
            None => tick.low,
        };
        let due = due + self.own_work;
        due + tick - (due - origin).rem_euclid(tick)
    }

    pub fn rang(&mut self, now: Micros) {
        self.origin.get_or_insert(now);
    }

    /// After a pause, the wheel's thread races the one that reads the sockets, and wins about one time in five.
    pub fn wakes_first(&mut self) -> bool {
        self.chance.draw(Span::between(1, 5)) == Some(1)
    }
}
