//! The real run's clock and trace, and how late the harness itself was.

use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use leaseline::scenario::Micros;
use leaseline::trace::{Event, Trace};

#[derive(Default)]
pub struct Log {
    zero: OnceLock<Instant>,
    trace: Mutex<Trace>,
    lateness: AtomicI64,
}

pub fn duration(length: Micros) -> Duration {
    Duration::from_micros(length.max(0) as u64)
}

impl Log {
    pub fn start(&self) {
        self.zero.get_or_init(Instant::now);
    }

    pub fn has_started(&self) -> bool {
        self.zero.get().is_some()
    }

    /// Zero until the run starts.
    pub fn now(&self) -> Micros {
        self.zero.get().map_or(0, |zero| zero.elapsed().as_micros() as Micros)
    }

    pub fn sleep_until(&self, due: Micros) {
        std::thread::sleep(duration(due - self.now()));
    }

    /// Something that was due then has only now been done.
    pub fn was_due(&self, due: Micros) {
        self.lateness.fetch_max(self.now() - due, Ordering::Relaxed);
    }

    pub fn record(&self, event: Event) {
        self.record_together([event]);
    }

    /// At one instant, so that no window opens or closes between them.
    pub fn record_together(&self, events: impl IntoIterator<Item = Event>) {
        let mut trace = self.trace.lock().unwrap();
        let now = self.now();
        events.into_iter().for_each(|event| trace.events.push((now, event)));
    }

    /// Ends the trace, and returns it with the harness's worst lateness.
    pub fn finish(&self, unfinished: u32) -> (Trace, Micros) {
        let mut trace = std::mem::take(&mut *self.trace.lock().unwrap());
        trace.events.push((self.now(), Event::RunEnded { unfinished, late_writes: 0, cut_short: None }));
        (trace, self.lateness.load(Ordering::Relaxed))
    }
}
