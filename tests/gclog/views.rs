use leaseline::gclog::Log;
use leaseline::scenario::{MS, SECOND};
use proptest::prelude::*;

use super::read;
use super::seeded::seeded;

const LEASE: i64 = 30 * SECOND;

/// From starts and lengths in milliseconds.
fn log(stops: impl IntoIterator<Item = (i64, i64)>) -> Log {
    let line = |(start, length)| format!("[{}ms] GC(1) Pause Full {length}ms\n", start + length);
    read(stops.into_iter().map(line).collect::<String>()).unwrap()
}

fn worst_starts(log: &Log) -> Vec<i64> {
    log.worst_stretch(LEASE).iter().map(|stop| stop.start / MS).collect()
}

#[test]
fn the_worst_stretch_has_the_longest_stop_and_its_weighty_neighbours() {
    let log = log([(0, 900), (80_000, 500), (90_000, 2), (100_000, 42_000), (160_000, 70), (200_000, 900)]);
    assert_eq!(worst_starts(&log), [80_000, 100_000, 160_000]);
}

#[test]
fn back_to_back_stops_outweigh_a_longer_one() {
    assert_eq!(worst_starts(&log([(0, 25_000), (100_000, 16_000), (116_001, 16_000)])), [100_000, 116_001]);
}

#[test]
fn thrashing_is_worst_unless_a_stop_can_outlast_the_watchdog() {
    let with_first =
        |length| log([(0, length)].into_iter().chain((0..500).map(|n| (100_000 + n * 1020, 1000))));
    let thrashing = worst_starts(&with_first(5000));
    assert!(thrashing.len() == 200 && thrashing[0] >= 100_000);
    assert_eq!(worst_starts(&with_first(25_000)), [0]);
}

#[test]
fn the_overview_shows_a_stop_in_every_column_that_it_touches() {
    let log = log([(0, 10), (100, 20), (2000, 2000), (4995, 5)]);
    assert_eq!(log.overview(5), [20 * MS, 0, 2 * SECOND, 2 * SECOND, 5 * MS]);
    assert!(log.overview(0).is_empty());
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn the_distribution_rounds_up_a_little_and_keeps_the_longest(
        mut lengths in prop::collection::vec((1..100_i64, 0..10).prop_map(|(n, shift)| n << shift), 1..300),
    ) {
        let counts = log((0..).step_by(100_000).zip(lengths.clone())).distribution();
        prop_assert!(counts.len() <= 40 && counts.is_sorted_by(|a, b| a.0 < b.0));
        let rounded: Vec<_> = counts.iter().flat_map(|&(length, count)| vec![length / MS; count as usize]).collect();
        prop_assert_eq!(rounded.len(), lengths.len());
        lengths.sort();
        for (rank, (&real, &rounded)) in lengths.iter().zip(&rounded).rev().enumerate() {
            let most = if rank < 8 { real } else { real * 3 / 2 };
            prop_assert!((real..=most).contains(&rounded));
        }
    }
}
