//! Shapes that a short run on a current JVM does not produce.

use leaseline::scenario::time::parse_clock;
use leaseline::scenario::{MS, SECOND};

use super::{read, stops};

fn full(decorators: &str, millis: i64) -> String {
    format!("{decorators} GC(1) Pause Full (System.gc()) 9M->8M(32M) {millis}.000ms\n")
}

#[test]
fn a_concurrent_record_inside_a_pause_is_not_its_length() {
    let text = "7.000: [GC 7.000: [ParNew (promotion failed): 9K->9K(9K), 1.0000000 secs]8.000: [CMS9.000: \
                [CMS-concurrent-sweep: 3.000/4.000 secs] [Times: user=1.00 sys=0.00, real=4.00 secs]
                 (concurrent mode failure): 9K->8K(9K), 40.0000000 secs] 9K->8K(9K), 41.0000000 secs]";
    assert_eq!(stops(text), [(7 * SECOND, 41 * SECOND)]);
}

#[test]
fn a_pause_inside_another_counts_once() {
    let remark = "5.000: [GC (CMS Final Remark) [YG occupancy: 1 K (9 K)]{Heap before GC:
                   eden space 9K, 1% used [0x01, 0x02, 0x03)
                  5.000: [GC (CMS Final Remark) 5.000: [ParNew: 1K->0K(9K), 1.0 secs] 2K->1K(9K), 1.0 secs]
                  6.000: [Rescan (parallel) , 2.0 secs][1 CMS-remark: 1K(9K)] 1K(9K), 3.0 secs]";
    assert_eq!(stops(remark), [(5 * SECOND, 3 * SECOND)]);
    let serial = "[8.000s] GC(4) Pause Full (Allocation Failure) 9M->1M(9M) 2900.000ms
                  [8.000s] GC(3) Pause Young (Allocation Failure) 9M->1M(9M) 3000.000ms";
    assert_eq!(stops(serial), [(5 * SECOND, 3 * SECOND)]);
}

#[test]
fn a_record_that_was_cut_off_costs_only_itself() {
    let text = "1.000: [Full GC 1.000: [CMS\n5.000: [GC 9K->1K(9K), 2.0 secs]\n9.000: [GC 9K->1K(9K), 3.0";
    assert_eq!(stops(text), [(5 * SECOND, 2 * SECOND)]);
}

#[test]
fn a_class_histogram_does_not_hide_its_pause() {
    let text =
        "5.000: [Full GC 5.000: [Class Histogram:\n 1: 9 90 [C\n 2: 8 80 [Ljava.lang.Object;\n 3: 1 8 [[I
                , 1.0 secs] 9K->1K(9K), 3.0 secs]";
    assert_eq!(stops(text), [(5 * SECOND, 3 * SECOND)]);
}

#[test]
fn shenandoah_on_jdk_8_starts_at_its_announcement() {
    let text = "5.000: [Pause Full, start]\n8.000: [Pause Full 9M->1M(9M), 3000.000 ms]";
    assert_eq!(stops(text), [(5 * SECOND, 3 * SECOND)]);
}

#[test]
fn a_safepoint_without_a_stamp_takes_its_collections() {
    let text = "5.000: [GC 9K->1K(9K), 1.0 secs]\n6.000: [Full GC 9K->1K(9K), 2.0 secs]
                Total time for which application threads were stopped: 3.5 seconds
                #9 noise\n20.000: #2: [GC 9K->1K(9K), 1.0 secs]";
    assert_eq!(stops(text), [(5 * SECOND, 3500 * MS), (20 * SECOND, SECOND)]);
}

#[test]
fn dates_cross_midnight_a_leap_day_and_summer_time() {
    let dates = [
        "[2028-02-28T23:59:59.000+0100]",
        "[2028-03-01T00:00:09.000+0100]",
        "[2028-03-01T01:00:19.000+0200]",
    ];
    let text: String = dates.iter().map(|date| full(date, 2000)).collect();
    let starts: Vec<_> = stops(&text).iter().map(|stop| stop.0 / SECOND).collect();
    assert_eq!(starts, [0, 86_410, 86_420]);
    assert_eq!(read(text).unwrap().clock, parse_clock("23:59:57").ok());
}

#[test]
fn a_restart_goes_on_from_its_date_or_else_from_the_end() {
    let dated = full("[2028-01-01T10:01:40.000-0500][100.000s]", 1000)
        + &full("[2028-01-01T11:00:05.000-0500][5.000s]", 2000);
    assert_eq!(stops(&dated), [(99 * SECOND, SECOND), (3603 * SECOND, 2 * SECOND)]);
    assert_eq!(read(dated).unwrap().clock, parse_clock("10:00").ok());
    let undated = full("[100.000s]", 1000) + &full("[5.000s]", 2000);
    assert_eq!(stops(&undated), [(99 * SECOND, SECOND), (103 * SECOND, 2 * SECOND)]);
}

#[test]
fn a_late_line_is_no_restart() {
    let text = full("[900.000s]", 1000) + "[895.000s] GC(0) Concurrent Cycle\n" + &full("[910.000s]", 1000);
    assert_eq!(stops(&text), [(899 * SECOND, SECOND), (909 * SECOND, SECOND)]);
}

#[test]
fn rotated_files_with_dates_can_come_in_any_order_and_overlap() {
    let early = full("[2028-01-01T10:00:10.000+0000][10.000s]", 1000);
    let late = full("[2028-01-01T10:01:40.000+0000][100.000s]", 2000);
    assert_eq!(read(format!("{late}{early}{late}")), read(format!("{early}{late}")));
}

#[test]
fn a_log_without_stamps_has_lengths_but_no_bursts() {
    for text in
        [full("", 1000) + &full("", 2000), "[GC 9K->1K(9K), 1.0 secs]\n[GC 9K->1K(9K), 2.0 secs]".into()]
    {
        let log = read(text).unwrap();
        assert_eq!((log.timed, log.total(), log.worst_stretch(30 * SECOND).len()), (false, 3 * SECOND, 1));
    }
}

#[test]
fn go_is_placed_at_its_longer_stop() {
    let text =
        "gc 1 @1.000s 2%: 3+50+1 ms clock, 1+1/1/1+1 ms cpu\ngc 2 @2.000s 2%: 1+50+3 ms clock, 1 ms cpu";
    assert_eq!(stops(text), [(1000 * MS, 4 * MS), (2050 * MS, 4 * MS)]);
}

#[test]
fn node_is_read_in_each_of_its_layouts() {
    for event in [
        "Mark-sweep 9.1 (35.0) -> 2.0 (36.0) MB, 12.5 ms [allocation failure].",
        "Mark-Compact (reduce) 9.1 (35.0) -> 2.0 (36.0) MB, pooled: 1 MB, 12.50 / 0.00 ms  (+ 3.0 ms in 9 steps)",
        "pause=12.5 mutator=80.1 gc=s",
    ] {
        assert_eq!(stops(&format!("[7:0x1]   100 ms: {event}")), [(87_500, 12_500)], "{event}");
    }
}

#[test]
fn an_endless_line_is_passed_over() {
    assert_eq!(
        stops(&format!("{}\n{}", "x".repeat(300_000), full("[5.000s]", 1000))),
        [(4 * SECOND, SECOND)]
    );
}
