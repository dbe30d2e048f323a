//! Fix cards: each fix is run against the scenario's own faults, and then against every fault like them.

use super::candidates::candidates;
use super::hunt::with_one_thing_moved;
use super::probe::{largest_fault, usual_bound};
use super::{Budget, Counterexample, Design, Fix, Harms, Outcome, Verifier};
use crate::analysis::{Measures, Run, Verdict, Work};
use crate::plan::Plan;
use crate::scenario::{Action, Anchor, Fault, FaultKind, HarmKind, Micros, Scenario, Span};
use crate::trace::ProcessId;

/// How many pairs of fixes are verified, where no single one holds.
const MOST_PAIRS: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub enum Rating {
    /// Some of its harm remains in this very run, it adds another, or the work does not get done.
    Fails,
    /// It fixes this run, and [`rate`] has yet to say more.
    Unverified,
    Verified(Outcome),
}

#[derive(Clone, Debug)]
pub struct Card {
    pub fixes: Vec<Fix>,
    pub scenario: Scenario,
    pub plan: Plan,
    pub measures: Measures,
    /// The harms that it claims to stop.
    pub protects: Harms,
    /// The largest fault that it is verified against.
    pub longest: Micros,
    pub rating: Rating,
}

impl Card {
    pub fn holds(&self) -> bool {
        self.rating == Rating::Verified(Outcome::Holds)
    }

    pub fn counterexample(&self) -> Option<&Counterexample> {
        if let Rating::Verified(outcome) = &self.rating { outcome.counterexample() } else { None }
    }

    /// Whether its jobs make calls that neither it nor the service keeps from being repeated, or made in vain.
    pub fn leaves_calls_open(&self) -> bool {
        let open = Harms::possible_in(&self.plan).without(self.protects);
        let may_repeat = open.contains(HarmKind::DuplicateCall) && !self.plan.data.idempotent_calls;
        // A counter's calls are never repeats, but one whose write is refused has been made for nothing.
        let is_wasted = !self.plan.data.is_once()
            && self.measures.rejected_writes > 0
            && self.plan.jobs.iter().any(|job| job.has(Action::Call));
        self.protects.contains(HarmKind::BadWrite) && (may_repeat || is_wasted)
    }

    /// Whether it holds, and leaves the data open to no other harm.
    pub fn is_whole_answer(&self) -> bool {
        self.holds()
            && !self.leaves_calls_open()
            && Harms::of(&self.measures).among(Harms::TO_DATA).is_empty()
    }

    /// Those that hold come first, and those that fail last.
    pub fn rank(&self) -> usize {
        match self.rating {
            _ if self.is_whole_answer() => 0,
            Rating::Verified(Outcome::Holds) => 1,
            Rating::Verified(_) | Rating::Unverified => 2,
            Rating::Fails => 3,
        }
    }
}

/// What the run did, or came close to: a job without its lock is one rival away from a double hold, and for one
/// that never gets in, the lock might as well be stuck.
fn threats(run: &Run) -> Harms {
    let measures = &run.findings.measures;
    let near_miss = match measures.verdict() {
        _ if measures.double_hold > 0 || measures.stale > 0 => {
            Harms::TO_DATA.with(Harms::only(HarmKind::DoubleHold))
        }
        Verdict::NobodyGotIn | Verdict::Starved => Harms::only(HarmKind::Stuck),
        _ => Harms::NONE,
    };
    Harms::of(measures).with(near_miss.among(Harms::possible_in(&run.plan)))
}

/// Whether the real system would refuse or change a setting of some process that it took as it was before.
fn adds_objection(before: &Plan, after: &Plan) -> bool {
    after.processes.indices().any(|process| {
        let mut libraries = before.libraries_used_by(process).zip(after.libraries_used_by(process));
        libraries.any(|(old, new)| new.objection.is_some() && new.objection != old.objection)
    })
}

/// A fault that waits for a command which the fix no longer sends must still come, so it keeps its time instead.
async fn keep_faults(fixed: &mut Scenario, run: &Run, budget: &Budget) -> Option<()> {
    if fixed.faults.iter().all(|fault| fault.after.is_none()) {
        return Some(());
    }
    let began = budget.faults_that_begin(&Plan::new(fixed).ok()?).await;
    for incident in run.findings.history.incidents.iter().filter(|it| !began.contains(&it.fault)) {
        let at = Some(fixed.moment(incident.from));
        let fault = &mut fixed.faults[incident.fault.index()];
        if fault.after.is_some() {
            *fault = Fault { at, after: None, of: None, ..fault.clone() };
        }
    }
    Some(())
}

/// `None` if one of them changes nothing.
pub async fn with_fixes(fixes: &[Fix], scenario: &Scenario, run: &Run, budget: &Budget) -> Option<Scenario> {
    let mut fixed = scenario.clone();
    for fix in fixes {
        let before = fixed.clone();
        fix.apply(&mut fixed, &Plan::new(&before).ok()?);
        if fixed == before {
            return None;
        }
    }
    keep_faults(&mut fixed, run, budget).await?;
    Some(fixed)
}

/// `None` if some of the fixes does not apply, or answers nothing that went wrong.
async fn card(fixes: Vec<Fix>, scenario: &Scenario, run: &Run, budget: &Budget) -> Option<Card> {
    let answers = |fix: &Fix| Some(fix.answers().among(threats(run))).filter(|it| !it.is_empty());
    let protects = fixes.iter().try_fold(Harms::NONE, |all, fix| Some(all.with(answers(fix)?)))?;
    let fixed = with_fixes(&fixes, scenario, run, budget).await?;
    let plan = Plan::new(&fixed).ok().filter(|plan| !adds_objection(&run.plan, plan))?;
    let measures = budget.measure(&plan, plan.seed).await;

    // It may leave a harm that it does not claim to stop, but may add none.
    let tolerated = Harms::of(&run.findings.measures).without(protects);
    // A starved job that gives up is no better off.
    let is_starving = measures.kept_waiting.is_some_and(|call| call.is_starved)
        || (run.findings.measures.verdict() == Verdict::Starved && measures.acquire_failures > 0);
    let is_working =
        measures.work == Work::Done && !measures.stuck && !is_starving && measures.cut_short.is_none();
    let is_fixed =
        is_working && measures.late_writes == 0 && Harms::of(&measures).without(tolerated).is_empty();
    let longest = usual_bound(&plan).max(largest_fault(&plan));
    let rating = if is_fixed { Rating::Unverified } else { Rating::Fails };
    Some(Card { fixes, scenario: fixed, plan, measures, protects, longest, rating })
}

/// The fixes that apply, each tried on this run alone. Those that answer the cause come first.
pub async fn unrated_cards(scenario: &Scenario, run: &Run, budget: &Budget) -> Vec<Card> {
    let mut cards: Vec<Card> = Vec::new();
    for fixes in candidates(run) {
        if cards.iter().all(|card| card.fixes != fixes) {
            cards.extend(card(fixes, scenario, run, budget).await);
        }
    }
    cards.sort_by_cached_key(Card::rank);
    cards
}

/// Verifies a card that fixes its run.
pub async fn rate(card: &mut Card, budget: &Budget) {
    if card.rating != Rating::Unverified {
        return;
    }
    let design = Design::new(&card.scenario, &card.plan).up_to(card.longest);
    let verifier = Verifier::new(design, card.protects, budget).await;
    let mut provoked = card.scenario.clone();
    // A check is a race with the write that follows it, whatever lost the lock this time.
    if card.fixes.contains(&Fix::CheckBeforeWrite) {
        provoked.faults.push(Fault {
            kind: Some(FaultKind::Pause),
            on: Some(vec![card.plan.processes[ProcessId::FIRST].name.clone()]),
            after: Some(Anchor::Step(Action::Check)),
            lasts: Some(Span::exactly(card.longest)),
            ..Fault::default()
        });
    }
    let mut outcome = verifier.with_a_fault_like(&provoked, budget).await;
    // One fault on two clients can be too little to show what went wrong here.
    let plan = Plan::new(&provoked).unwrap_or_else(|_| card.plan.clone());
    let is_larger = plan.faults.len() > 1 || plan.threads.len() > 2;
    if outcome == Outcome::Holds && is_larger {
        let found = with_one_thing_moved(&provoked, &plan, card.protects, card.longest, budget).await;
        outcome = found.map_or(outcome, |found| Outcome::Breaks(Box::new(found)));
    }
    card.rating = Rating::Verified(outcome);
}

/// Two fixes that hold together, if none of these cards does.
pub async fn pair_that_holds(
    cards: &[Card],
    scenario: &Scenario,
    run: &Run,
    budget: &Budget,
) -> Option<Card> {
    if cards.iter().any(Card::is_whole_answer) {
        return None;
    }
    let singles: Vec<Fix> =
        cards.iter().filter(|card| card.fixes.len() == 1).map(|card| card.fixes[0]).collect();
    let mut pairs = Vec::new();
    for (index, &second) in singles.iter().enumerate() {
        let is_unlike = |first: &&Fix| std::mem::discriminant(*first) != std::mem::discriminant(&second);
        pairs.extend(singles[..index].iter().filter(is_unlike).map(|&first| vec![first, second]));
    }
    let mut verified = 0;
    for fixes in pairs.into_iter().filter(|fixes| cards.iter().all(|card| card.fixes != *fixes)) {
        let Some(mut pair) = card(fixes, scenario, run, budget).await else { continue };
        verified += usize::from(pair.rating == Rating::Unverified);
        rate(&mut pair, budget).await;
        if pair.is_whole_answer() || verified == MOST_PAIRS {
            return Some(pair).filter(Card::is_whole_answer);
        }
    }
    None
}

/// Every card with its rating, the best first.
pub async fn cards(scenario: &Scenario, run: &Run, budget: &Budget) -> Vec<Card> {
    let mut cards = unrated_cards(scenario, run, budget).await;
    let count = cards.len();
    for (done, card) in cards.iter_mut().enumerate() {
        budget.progress.set((done, count));
        rate(card, budget).await;
    }
    cards.extend(pair_that_holds(&cards, scenario, run, budget).await);
    cards.sort_by_cached_key(Card::rank);
    cards
}
