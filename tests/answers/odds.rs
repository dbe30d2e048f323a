use leaseline::analysis::measure;
use leaseline::explore::{NoFigures, Odds, Outlook, Proportion, Yearly, assumptions, outlook, seed_of};
use leaseline::presets::OPENING;
use leaseline::scenario::SECOND;

use super::{RIVALS, open, work};

#[test]
fn the_share_of_double_holds_is_the_share_of_the_period_that_is_too_late() {
    // A 27 s pause outlasts the lease if it starts more than 3 s into a 10 s period.
    let (_, run) =
        open(&format!("{RIVALS}fault = [{{ kind = 'pause', on = 'A', at = '20s..30s', for = '27s' }}]"));
    let odds = (0..1500)
        .map(|index| Odds::of(&measure(&run.plan, seed_of(&run.plan, index))))
        .fold(Odds::default(), Odds::plus);
    let Proportion { low, high, .. } = Proportion::of(odds.with_double_hold, odds.runs);
    assert!(low < 0.7 && 0.7 < high && high - low < 0.05, "{low}..{high}");
}

#[test]
fn no_hits_still_leave_room_for_doubt() {
    let Proportion { share, low, high } = Proportion::of(0, 100);
    assert_eq!((share, low, (high * 1000.0).round()), (0.0, 0.0, 37.0));
}

fn outlook_of(text: &str) -> Outlook {
    let (scenario, run) = open(text);
    work(async |budget| outlook(&scenario, &run.plan, budget).await).unwrap()
}

fn with_fleet(fleet: &str) -> Outlook {
    outlook_of(&format!("{RIVALS}[fleet]\ninstances = 20\nhold = '60s'\nevery = '10m'\n{fleet}"))
}

fn yearly(fleet: &str) -> Yearly {
    with_fleet(fleet).yearly.unwrap()
}

#[test]
fn a_rare_pause_is_weighted_and_not_rounded_to_zero() {
    // 20 instances that hold a tenth of the time, with one such pause each in 73 days, and half of those too late.
    let found = yearly("observed = '73d'\npauses = ['100ms x 900000', '25s x 1']");
    assert!((found.lost_locks.share - 20.0 * 0.1 * 5.0 * 0.5).abs() < 0.1, "{found:?}");
    assert!(0.0 < found.double_holds.share && found.double_holds.share < found.lost_locks.share);
    assert!(
        yearly("observed = '73d'\npauses = ['25s x 1']\nrivals = 30").double_holds.share
            > 5.0 * found.double_holds.share
    );
    assert_eq!(yearly("pauses = ['25s x 1']\nrivals = 0").double_holds.share, 0.0);
}

#[test]
fn the_recommended_lease_is_one_and_a_half_times_the_longest_pause() {
    assert_eq!(with_fleet("pauses = ['41s x 1']").lease, Some(62 * SECOND));
    let harmless = with_fleet("pauses = ['5s x 400']");
    assert_eq!((harmless.yearly.unwrap().lost_locks.high, harmless.lease), (0.0, Some(8 * SECOND)));
}

#[test]
fn the_recommended_lease_covers_the_pause_on_screen_and_the_jobs_in_the_file() {
    let opening = outlook_of(&format!("{OPENING}\n[fleet]\nsource = 'g1'"));
    assert_eq!((opening.longest_pause, opening.lease), (Some(42_300_000), Some(64 * SECOND)));
    let longer_job = outlook_of(&format!(
        "lock.watchdog = false\n{RIVALS}fleet = {{ hold = '1s', pauses = ['20s x 1'] }}"
    ));
    assert!(longer_job.lease > Some(100 * SECOND), "{longer_job:?}");
}

#[test]
fn holds_that_fail_with_no_pause_all_count() {
    let text =
        format!("lock.watchdog = false\n{RIVALS}fleet = {{ instances = 2, every = '1h', source = 'zgc' }}");
    assert_eq!(outlook_of(&text).yearly.unwrap().lost_locks.share, 2.0 * 24.0 * 365.0);
}

#[test]
fn there_are_no_figures_without_grounds() {
    assert_eq!(with_fleet("").yearly, Err(NoFigures::NoPauses));
    assert_eq!(
        with_fleet("pauses = ['25s x 1']\nobserved = '90s'").yearly,
        Err(NoFigures::ObservedTooBriefly)
    );
    let overlapping = format!("{RIVALS}fleet = {{ every = '1m', source = 'g1' }}");
    assert_eq!(outlook_of(&overlapping).yearly, Err(NoFigures::HoldOutlastsInterval));
}

#[test]
fn typed_pauses_are_no_collector_s() {
    let (scenario, run) = open(&format!("{RIVALS}fleet = {{ source = 'zgc', pauses = ['25s x 1'] }}"));
    assert_eq!(assumptions(&scenario, &run.plan).source, None);
}

#[test]
fn a_year_is_not_clean_where_the_file_breaks_with_no_pause() {
    let longer_rival = "lock.recipe = 'set-nx'\nfleet.source = 'zgc'
        client = [{ name = 'A', work = '1s' }, { name = 'B', work = '40s' }]";
    assert_eq!(outlook_of(longer_rival).yearly.unwrap().lost_locks.share, 10.0 * 6.0 * 24.0 * 365.0);
    for lock in ["owner = 'process'", "recipe = 'none'"] {
        let text = format!("lock.{lock}\nfleet.source = 'g1'\nclient = [{{ name = 'A', threads = 2 }}]");
        assert_eq!(outlook_of(&text).yearly, Err(NoFigures::DoesNotExclude), "{lock}");
    }
}

#[test]
fn the_recommended_lease_outlasts_all_the_pauses_on_screen_together() {
    let text = "lock = { recipe = 'set-nx', lease = '10s' }
        client = [{ name = 'A', work = '5s' }, { name = 'B', start = '1s', work = '2s' }]
        fault = [{ kind = 'pause', on = 'A', at = '1s', for = '12s' }, { kind = 'pause', on = 'A', at = '14s', for = '12s' }]";
    assert!(outlook_of(text).lease > Some(29 * SECOND));
}

#[test]
fn repeated_calls_have_odds_of_their_own_where_jobs_make_calls() {
    let measures_with_odds = |text: &str| {
        let (_, run) = open(text);
        let shares = Odds::of(&run.findings.measures).shares(&run.plan);
        shares.into_iter().map(|(measure, it)| (measure.word(), it.share)).collect::<Vec<_>>()
    };
    assert_eq!(measures_with_odds(OPENING)[3], ("duplicate_calls", 1.0));
    assert_eq!(measures_with_odds(RIVALS).len(), 3);
}
