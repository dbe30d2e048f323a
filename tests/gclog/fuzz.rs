//! Damaged logs, cut into chunks anywhere.

use leaseline::gclog::Reader;
use leaseline::text::Lang;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::recorded::RECORDED;
use super::seeded::seeded;
use super::{read, recording};

const DEBRIS: [&str; 14] = [
    "",
    "[",
    "]",
    "\n",
    "\r",
    ",",
    "\x1b[\u{a0}",
    "999999",
    "999999999",
    "99999999999999999999",
    "[GC ",
    ", 1152921504.6 secs]",
    "\n[1152921504606.000s] GC(1) Pause Full 1152921504606.000ms\n",
    "\n[9999-99-99T99:99:00.000-9999][0.000s] GC(0) Pause Young 0ms\n",
];

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn damage_never_panics_and_chunks_never_matter(
        names in prop::collection::vec(select(RECORDED.map(|recorded| recorded.0).to_vec()), 1..3),
        edits in prop::collection::vec((any::<Index>(), 0..4_usize, select(DEBRIS.to_vec())), 0..60),
        sizes in prop::collection::vec(1..400_usize, 1..9),
    ) {
        let mut text = names.into_iter().map(recording).collect::<String>().into_bytes();
        for (place, removed, debris) in edits {
            let at = place.index(text.len() - removed);
            text.splice(at..at + removed, debris.bytes());
        }
        let (mut reader, mut rest) = (Reader::default(), &text[..]);
        for &size in sizes.iter().cycle() {
            let Some(chunk) = rest.split_off(..size) else { break };
            reader.feed(chunk);
        }
        reader.feed(rest);
        let result = reader.finish();
        prop_assert_eq!(&result, &read(&text));
        if let Ok(log) = result {
            prop_assert!(log.stops.is_sorted_by_key(|stop| stop.start));
            prop_assert!(log.from >= 0 && log.stops.iter().all(|stop| stop.start >= log.from && stop.end() <= log.to));
            prop_assert_eq!(log.overview(50).into_iter().max(), Some(log.max()));
            prop_assert_eq!(log.distribution().last().map(|bucket| bucket.0), Some(log.max()));
            prop_assert!((1..=200).contains(&log.worst_stretch(30_000_000).len()));
            prop_assert!(Lang::Zh.log_summary(&log).contains(&log.stops.len().to_string()));
        }
    }
}
