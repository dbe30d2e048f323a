use leaseline::analysis::{Run, Verdict, Work};
use leaseline::explore::{Card, Fix, Outcome, Rating, cards, rate, unrated_cards, with_fixes};
use leaseline::plan::Plan;
use leaseline::presets::PRESETS;
use leaseline::scenario::{Guard, HarmKind, SECOND, Step};
use leaseline::text::Lang;

use super::{RUNS_TWICE, open, preset, work};

fn unrated(id: &str) -> Vec<Card> {
    let (scenario, run) = preset(id);
    work(async |budget| unrated_cards(&scenario, &run, budget).await)
}

fn rated(text: &str) -> Vec<Card> {
    let (scenario, run) = open(text);
    work(async |budget| cards(&scenario, &run, budget).await)
}

fn card(cards: &[Card], fix: Fix) -> &Card {
    cards.iter().find(|card| card.fixes == [fix]).unwrap_or_else(|| panic!("no card for {fix:?}"))
}

#[test]
fn luck_is_told_apart_from_a_fix_that_holds() {
    let cards = rated(include_str!("../fixtures/long-pause.toml"));
    let rows = [
        (Fix::Guard(Guard::FencingReads), "✓ Holds for the data"),
        (Fix::Guard(Guard::VersionCas), "✓ Holds for the data"),
        (Fix::Lease(60 * SECOND), "Breaks at a 40.0 s pause"),
        (Fix::CheckBeforeWrite, "Breaks at a 26.4 s pause"),
        // The stale holder can write before its successor does.
        (Fix::Guard(Guard::Fencing), "Breaks at a 20.0 s pause"),
        (Fix::Redlock, "Does not fix it"),
    ];
    for (fix, rating) in rows {
        assert_eq!(Lang::En.rating(card(&cards, fix)), rating, "{fix:?}");
    }
    assert!(cards.is_sorted_by_key(Card::rank) && cards[0].holds());
    for (card, found) in cards.iter().filter_map(|card| Some((card, card.counterexample()?))) {
        let replay = Run::new(Plan::new(&found.scenario).unwrap());
        assert!(card.protects.contains(found.harm) && replay.findings.measures.has(found.harm));
    }
}

#[test]
fn the_first_card_answers_the_cause() {
    let firsts = [
        ("setnx-then-crash", Fix::AtomicAcquire),
        ("get-then-del", Fix::CompareAndDelete),
        ("one-owner-two-threads", Fix::OwnOwner),
        ("unlock-before-commit", Fix::WriteInsideLock),
        ("lease-too-short", Fix::Watchdog),
    ];
    for (id, fix) in firsts {
        let (first, before) = (&unrated(id)[0], preset(id).1.findings.measures.verdict());
        assert_eq!(first.fixes, [fix], "{id}");
        assert!(first.measures.verdict() > before, "{id}: {:?}", first.measures.verdict());
    }
}

#[test]
fn every_bundled_failure_has_a_card_that_fixes_it() {
    for id in PRESETS.iter().map(|preset| preset.id) {
        let is_failure = preset(id).1.findings.measures.verdict() <= Verdict::LockLost;
        assert!(!is_failure || unrated(id).iter().any(|card| card.rating != Rating::Fails), "{id}");
    }
}

#[test]
fn a_card_under_which_no_work_gets_done_fails() {
    let cards = unrated("unlock-before-commit");
    let check = card(&cards, Fix::CheckBeforeWrite);
    assert_eq!((check.measures.work, &check.rating), (Work::NotDone, &Rating::Fails));
    // The replicas lag by more than WAIT's second.
    let cards = unrated("failover-loses-lock");
    let wait = card(&cards, Fix::Wait);
    assert_eq!((wait.measures.verdict(), &wait.rating), (Verdict::NobodyGotIn, &Rating::Fails));
}

#[test]
fn a_check_is_a_trap_and_luck_with_two_faults_is_no_fix() {
    let rows = [("failover-loses-lock", Fix::CheckBeforeWrite), ("redlock-restart", Fix::HalfTheWork)];
    for (id, fix) in rows {
        let mut card = card(&unrated(id), fix).clone();
        work(async |budget| rate(&mut card, budget).await);
        assert!(card.counterexample().is_some(), "{id}: {:?}", card.rating);
    }
}

#[test]
fn a_card_that_adds_a_harm_fails() {
    let (scenario, run) =
        open("client = [{ name = 'A', steps = ['lock', 'read', 'work 40s', 'write'] }, { name = 'B' }]");
    let cards = work(async |budget| unrated_cards(&scenario, &run, budget).await);
    assert_eq!(card(&cards, Fix::NoWatchdog).rating, Rating::Fails);
    assert_eq!(card(&cards, Fix::Unlock).rating, Rating::Unverified);
}

#[test]
fn a_card_claims_only_what_went_wrong() {
    assert!(unrated("setnx-then-crash").iter().all(|card| card.protects.iter().eq([HarmKind::Stuck])));
}

#[test]
fn server_settings_are_offered_for_the_failures_that_they_answer() {
    assert_eq!(card(&unrated("split-brain"), Fix::MinReplicas).rating, Rating::Unverified);
    assert_eq!(card(&unrated("redlock-restart"), Fix::SyncedDisk).rating, Rating::Unverified);
}

#[test]
fn a_fix_that_is_in_place_gets_no_card() {
    let fixes: Vec<Fix> = unrated("gc-pause-42s").into_iter().flat_map(|card| card.fixes).collect();
    assert!(![Fix::Watchdog, Fix::CompareAndDelete, Fix::Wait].iter().any(|fix| fixes.contains(fix)));
}

#[test]
fn redlock_changes_nothing_that_it_need_not() {
    let (scenario, run) = open(
        "lock = { lease = '60s', watchdog = true, owner = 'process' }
         client = [{ name = 'A', work = '80s' }, { name = 'B', start = '2s' }]
         fault = [{ kind = 'pause', on = 'A', at = '5s', for = '70s' }]",
    );
    let cards = work(async |budget| unrated_cards(&scenario, &run, budget).await);
    let edits = scenario.edits_to(&card(&cards, Fix::Redlock).scenario);
    assert_eq!(edits, ["redis.topology = independent", "lock.recipe = redlock"]);
}

#[test]
fn a_fault_still_comes_when_the_fix_drops_the_command_that_it_waited_for() {
    for (id, fix) in [("setnx-then-crash", Fix::AtomicAcquire), ("get-then-del", Fix::CompareAndDelete)] {
        let fixed = Run::new(Plan::new(&card(&unrated(id), fix).scenario).unwrap());
        let starts = |run: &Run| run.findings.history.incidents.iter().map(|it| it.from).collect::<Vec<_>>();
        assert_eq!(starts(&fixed), starts(&preset(id).1), "{id}");
    }
}

#[test]
fn two_fixes_are_offered_where_no_single_one_holds() {
    // A's missing unlock and B's crash each leave a key for ever.
    let cards = rated(
        "lock = { recipe = 'setnx-expire', lease = '3s', retry = '1s', watchdog = true }
         client = [{ name = 'A', steps = ['lock', 'work'] }, { name = 'B', key = 'other' }]
         fault = [{ kind = 'crash', on = 'B', after = 'SETNX' }]",
    );
    assert!(cards[0].holds() && cards[0].fixes.len() == 2, "{:?}", cards[0].fixes);
}

#[test]
fn work_done_twice_is_answered_by_reading_first_or_a_unique_key() {
    let cards = rated(RUNS_TWICE);
    let fixes: Vec<_> = cards.iter().map(|card| &card.fixes[..]).collect();
    assert_eq!(fixes, [[Fix::ReadFirst], [Fix::Guard(Guard::UniqueKey)], [Fix::HoldAtLeast(30 * SECOND)]]);
    for fix in [Fix::ReadFirst, Fix::Guard(Guard::UniqueKey)] {
        assert!(card(&cards, fix).holds(), "{fix:?}");
    }
    assert!(cards.iter().all(|card| card.measures.writes == 1));
}

#[test]
fn a_check_is_a_trap_even_where_a_guard_stops_a_pause_alone() {
    let (scenario, run) = open(
        "redis = { topology = 'sentinel', replication_lag = '1.5s', down_after = '200ms' }
         lock.recipe = 'set-nx'\nresource.guard = 'fencing-reads'
         client = [{ name = 'A', start = '1s', work = '1s' }, { name = 'B', start = '1.7s', work = '1s' }]
         fault = [{ kind = 'failover', at = '1.1s' }]",
    );
    let cards = work(async |budget| unrated_cards(&scenario, &run, budget).await);
    let mut check = card(&cards, Fix::CheckBeforeWrite).clone();
    work(async |budget| rate(&mut check, budget).await);
    assert!(check.counterexample().is_some(), "{:?}", check.rating);
}

#[test]
fn each_mistake_in_the_code_has_a_card_that_holds() {
    let rows = [
        ("lock-inside-transaction", Fix::TransactionInsideLock),
        ("snapshot-before-lock", Fix::TransactionInsideLock),
        ("paid-twice", Fix::IdempotentCalls),
        ("crash-after-call", Fix::IdempotentCalls),
        ("two-keys-deadlock", Fix::SameOrder),
        ("ignored-try-lock", Fix::HeedFailure),
        ("unlock-after-failed-lock", Fix::HeedFailure),
        ("unlock-on-another-thread", Fix::SameThread),
    ];
    for (id, fix) in rows {
        let cards = rated(PRESETS.iter().find(|preset| preset.id == id).unwrap().text);
        assert_eq!(card(&cards, fix).rating, Rating::Verified(Outcome::Holds), "{id}");
    }
}

#[test]
fn a_guard_on_the_data_is_no_whole_answer_to_a_repeated_call() {
    let cards = rated(leaseline::presets::OPENING);
    assert_eq!(cards[0].fixes, [Fix::IdempotentCalls, Fix::Guard(Guard::VersionCas)]);
    assert!(cards[0].is_whole_answer());
    let guard = card(&cards, Fix::Guard(Guard::VersionCas));
    assert!(!guard.is_whole_answer());
    assert_eq!(Lang::En.rating(guard), "Holds for writes, not calls");
}

fn steps_under(fix: Fix, steps: &str) -> String {
    let (scenario, run) = open(&format!("client = [{{ name = 'A', steps = [{steps}] }}]"));
    let fixed = work(async |budget| with_fixes(&[fix], &scenario, &run, budget).await).unwrap_or(scenario);
    fixed.clients[0].job().iter().map(Step::spell).collect::<Vec<_>>().join(", ")
}

#[test]
fn locking_in_one_order_keeps_each_key_around_what_it_guarded() {
    assert_eq!(
        steps_under(Fix::SameOrder, "'lock b', 'work', 'lock a', 'unlock a', 'write', 'unlock b'"),
        "lock a, lock b, work, unlock a, write, unlock b"
    );
    assert_eq!(
        steps_under(Fix::SameOrder, "'lock c', 'lock b', 'lock a', 'unlock a', 'unlock b', 'unlock c'"),
        "lock a, lock b, lock c, unlock c, unlock b, unlock a"
    );
}

#[test]
fn a_transaction_that_follows_the_unlocks_is_taken_inside_them() {
    assert_eq!(
        steps_under(
            Fix::TransactionInsideLock,
            "'lock a', 'lock b', 'lock c', 'unlock c', 'unlock b', 'unlock a', 'begin', 'commit'"
        ),
        "lock a, lock b, lock c, begin, commit, unlock c, unlock b, unlock a"
    );
}
