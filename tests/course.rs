//! The lessons and the interview questions, held to what they claim.

mod support;

use leaseline::analysis::{Measures, Verdict, measure};
use leaseline::explore::{Budget, finish};
use leaseline::lesson::{self, Attempt, LESSONS, QUESTIONS};
use leaseline::plan::Plan;
use leaseline::scenario::{Expect, Level, Prediction, Question, Scenario, Text, patch};
use leaseline::text::Lang;

use support::{entries, load, meeting_expectations};

/// What fits under the timeline on a projector.
const MOST_CAPTION_WORDS: usize = 45;

fn read(path: &str) -> String {
    std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn each(paths: &[&'static str]) -> Vec<(&'static str, Scenario)> {
    paths.iter().map(|&path| (path, load(&read(path)).0)).collect()
}

fn everything() -> Vec<(&'static str, Scenario)> {
    each(&[LESSONS, QUESTIONS].concat())
}

/// Of the run as it is drawn, which stops at `duration`.
fn measures(scenario: &Scenario) -> Measures {
    let plan = Plan::new(scenario).unwrap();
    measure(&plan, plan.seed)
}

fn texts(scenario: &Scenario) -> impl Iterator<Item = &Text> {
    let Question { prompt, notes, follow_ups, .. } = &scenario.question;
    let of_steps = scenario.steps.iter().flat_map(|step| [&step.caption, &step.hint]);
    [&scenario.title, &scenario.about, prompt, notes, follow_ups].into_iter().chain(of_steps).flatten()
}

fn can_be_predicted(verdict: Verdict) -> bool {
    Prediction::ALL.iter().any(|&prediction| lesson::is_right(prediction, verdict))
}

struct Exercise {
    lesson: Scenario,
    step: usize,
    name: String,
}

impl Exercise {
    fn all_in(paths: &[&'static str]) -> Vec<Exercise> {
        let of_lesson = |(path, lesson): (&str, Scenario)| -> Vec<Exercise> {
            (0..lesson.steps.len())
                .filter(|&step| lesson.steps[step].goal.is_some())
                .map(|step| Exercise {
                    lesson: lesson.clone(),
                    step,
                    name: format!("{path} step {}", step + 1),
                })
                .collect()
        };
        each(paths).into_iter().flat_map(of_lesson).collect()
    }

    fn set(&self) -> Scenario {
        lesson::stage(&self.lesson, self.step).unwrap()
    }

    fn model(&self) -> Scenario {
        lesson::solved(&self.lesson, self.step).unwrap()
    }

    /// An attempt that is no valid scenario is refused by the editor, and has no verdict.
    fn judge(&self, attempt: &Scenario) -> Option<Attempt> {
        let measures = finish(Budget::default().try_out(attempt), || {})?;
        let goal = self.lesson.steps[self.step].goal.as_deref().unwrap();
        Some(lesson::judge(goal, &self.set(), &self.model(), attempt, &measures))
    }

    fn judge_setting(&self, path: &str, value: &str) -> Option<Attempt> {
        let mut attempt = self.set();
        attempt.type_in(attempt.place_at(path).unwrap(), value).unwrap();
        self.judge(&attempt)
    }
}

#[test]
fn the_catalogue_lists_every_file_in_order() {
    for (folder, listed) in [("lessons", LESSONS), ("questions", QUESTIONS)] {
        let files = entries(folder).into_iter();
        let files: Vec<_> =
            files.map(|file| format!("{folder}/{}", file.file_name().unwrap().display())).collect();
        assert_eq!(files, listed);
    }
}

#[test]
fn the_simulation_bears_out_every_claim() {
    for (path, scenario) in everything() {
        meeting_expectations(&read(path));
        assert!(lesson::has_claims(&scenario), "{path}");
        assert_eq!(lesson::verify(&scenario).unwrap(), [], "{path}");
    }
}

#[test]
fn every_text_is_in_both_languages_with_the_same_known_figures() {
    let figures = |text: &str| {
        let mut names: Vec<_> = text.split('{').skip(1).map(|rest| rest.split('}').next()).collect();
        names.sort_unstable();
        format!("{names:?}")
    };
    for (path, scenario) in everything() {
        assert!(scenario.title.is_some() && scenario.about.is_some(), "{path}");
        for text in texts(&scenario) {
            let is_han = |letter: char| ('一'..='鿿').contains(&letter);
            assert!(!text.en.contains(is_han) && text.zh.contains(is_han), "{path}: {text:?}");
            assert_eq!(figures(&text.en), figures(&text.zh), "{path}");
            for lang in [Lang::En, Lang::Zh] {
                let shown = lang.caption(text, &Measures::default());
                assert!(!shown.contains(['{', '}']), "{path}: {shown}");
            }
        }
    }
}

#[test]
fn each_lesson_has_a_prediction_and_an_exercise() {
    for (path, Scenario { steps, .. }) in each(LESSONS) {
        assert!(steps.iter().any(|step| step.predict == Some(true)), "{path}");
        assert!(steps.iter().any(|step| step.goal.is_some()), "{path}");
    }
}

#[test]
fn each_step_fits_a_projector_and_shows_a_whole_run() {
    for (path, lesson) in each(LESSONS) {
        for (index, step) in lesson.steps.iter().enumerate() {
            let name = format!("{path} step {}", index + 1);
            let (caption, drawn) =
                (step.caption.as_ref().unwrap(), measures(&lesson::stage(&lesson, index).unwrap()));
            assert!(caption.en.split_whitespace().count() <= MOST_CAPTION_WORDS, "{name}");
            assert!(can_be_predicted(drawn.verdict()), "{name}: {:?}", drawn.verdict());
            assert!(drawn.unfinished == 0 || drawn.stuck, "{name}");
            assert!(step.shows.is_some() || step.goal.is_some() || step.predict == Some(true), "{name}");
        }
    }
}

#[test]
fn each_step_can_be_kept_as_a_scenario_under_a_new_title() {
    for (path, lesson) in each(LESSONS) {
        for index in 0..lesson.steps.len() {
            let kept = Scenario { title: Some("Mine".into()), ..lesson::stage(&lesson, index).unwrap() };
            assert_eq!(load(&patch(&read(path), &lesson, &kept)).0, kept, "{path} step {}", index + 1);
        }
    }
}

#[test]
fn a_prediction_gives_no_figure_away_and_the_next_step_explains_the_same_run() {
    for (path, lesson) in each(LESSONS) {
        for (index, step) in lesson.steps.iter().enumerate().filter(|(_, step)| step.predict == Some(true)) {
            let next = &lesson.steps[index + 1];
            assert!(!step.caption.as_ref().unwrap().en.contains('{'), "{path} step {}", index + 1);
            assert!(next.edits.is_none() && next.shows.is_some(), "{path} step {}", index + 2);
        }
    }
}

#[test]
fn each_exercise_has_a_hint_and_a_solution_that_is_accepted() {
    for exercise in Exercise::all_in(LESSONS) {
        assert!(exercise.lesson.steps[exercise.step].hint.is_some(), "{}", exercise.name);
        assert_eq!(exercise.judge(&exercise.set()), Some(Attempt::NotYet), "{}", exercise.name);
        assert_eq!(exercise.judge(&exercise.model()), Some(Attempt::Solved), "{}", exercise.name);
        assert_eq!(measures(&exercise.model()).unfinished, 0, "{}", exercise.name);
    }
}

#[test]
fn deleting_the_faults_solves_nothing() {
    for exercise in Exercise::all_in(LESSONS).iter().filter(|exercise| !exercise.set().faults.is_empty()) {
        let attempt = Scenario { faults: Vec::new(), ..exercise.set() };
        assert_eq!(exercise.judge(&attempt), Some(Attempt::ChangedFaults), "{}", exercise.name);
    }
}

#[test]
fn dodging_the_conflict_solves_nothing() {
    let dodges = [
        ("lock.recipe", "none"),
        ("client.B.key", "another"),
        ("client.B.start", "5m"),
        ("client.A.work", "1ms"),
        ("client.B.steps", "lock, unlock"),
        ("resource.kind", "counter"),
        ("resource.value", "9"),
        ("resource.isolation", "read-committed"),
        ("client.A.steps", "lock, read, work 1ms, write, unlock"),
    ];
    for exercise in Exercise::all_in(LESSONS) {
        for (path, value) in dodges {
            assert_ne!(
                exercise.judge_setting(path, value),
                Some(Attempt::Solved),
                "{}: {path}",
                exercise.name
            );
        }
    }
}

#[test]
fn a_fault_that_is_to_be_moved_may_not_be_stretched() {
    let exercise = &Exercise::all_in(&["lessons/05-twenty-to-thirty-seconds.toml"])[0];
    assert_eq!(exercise.judge_setting("fault.1.at", "8s"), Some(Attempt::Solved));
    assert_eq!(exercise.judge_setting("fault.1.for", "40s"), Some(Attempt::ChangedFaults));
}

#[test]
fn the_questions_cover_every_level_and_many_outcomes() {
    let questions = each(QUESTIONS);
    let mut levels: Vec<_> = questions.iter().map(|(_, scenario)| scenario.question.level.unwrap()).collect();
    levels.dedup();
    assert_eq!(levels, Level::ALL);
    let verdicts: Vec<_> = questions.iter().map(|(_, scenario)| measures(scenario).verdict()).collect();
    assert!(verdicts.iter().copied().all(can_be_predicted), "{verdicts:?}");
    for verdict in [Verdict::DoubleHold, Verdict::BadWrite, Verdict::Stuck, Verdict::LockLost, Verdict::Safe]
    {
        assert!(verdicts.contains(&verdict), "{verdict:?}");
    }
}

#[test]
fn the_length_of_a_run_does_not_tell_one_answer_from_another() {
    let questions = each(QUESTIONS);
    for (path, scenario) in &questions {
        assert_eq!(scenario.duration, questions[0].1.duration, "{path}");
    }
}

#[test]
fn the_candidate_gets_the_same_run_and_nothing_else() {
    for &path in QUESTIONS {
        let (full, _) = load(&format!("# Only for the interviewer.\n{}", read(path)));
        let Question { prompt, notes, follow_ups, .. } = &full.question;
        assert!(prompt.is_some() && notes.is_some() && follow_ups.is_some(), "{path}");
        assert!(full.steps.iter().all(|step| step.caption.is_none()), "{path}");
        for may_reveal in [false, true] {
            let sent = lesson::candidate_text(&full, may_reveal);
            let (seen, _) = load(&sent);
            assert_eq!(measures(&seen), measures(&full), "{path}");
            assert_eq!(
                (&seen.title, &seen.about, &seen.expect),
                (&None, &None, &Expect::default()),
                "{path}"
            );
            assert_eq!(seen.steps, [], "{path}");
            let (prompt, hidden, reveal) = (prompt.clone(), Some(true), Some(may_reveal));
            assert_eq!(seen.question, Question { prompt, hidden, reveal, ..Question::default() }, "{path}");
            assert!(!sent.contains('#'), "{path}");
            for secret in texts(&full).filter(|&text| Some(text) != full.question.prompt.as_ref()) {
                let mut lines = secret.en.lines().chain(secret.zh.lines());
                assert_eq!(lines.find(|line| sent.contains(line)), None, "{path}");
            }
        }
    }
}

#[test]
fn a_change_that_only_suits_the_run_on_screen_is_refuted() {
    let rows = [
        ("lessons/01-setnx-then-expire.toml", 0, "lock.recipe", "redisson", false),
        ("lessons/05-twenty-to-thirty-seconds.toml", 1, "lock.lease", "60s", false),
        ("lessons/05-twenty-to-thirty-seconds.toml", 1, "lock.lease", "36s", true),
        ("lessons/05-twenty-to-thirty-seconds.toml", 1, "client.A.lock.lease", "45s", true),
    ];
    for (file, index, path, value, is_lucky) in rows {
        let exercise = &Exercise::all_in(&[file])[index];
        assert_eq!(exercise.judge_setting(path, value), Some(Attempt::Solved), "{path} = {value}");
        let mut attempt = exercise.set();
        attempt.type_in(attempt.place_at(path).unwrap(), value).unwrap();
        let goal = exercise.lesson.steps[exercise.step].goal.as_deref().unwrap();
        let refutation = finish(lesson::refute(goal, &exercise.model(), &attempt, &Budget::default()), || {});
        assert_eq!(refutation.is_some(), is_lucky, "{path} = {value}");
    }
}

#[test]
fn no_move_of_a_line_is_accepted_that_leaves_the_data_outside_the_lock() {
    for exercise in Exercise::all_in(&["lessons/13-lock-inside-a-transaction.toml"]) {
        let given = exercise.set().clients[0].job().to_vec();
        let mut solutions = 0;
        for (from, to) in (0..given.len()).flat_map(|from| (0..given.len()).map(move |to| (from, to))) {
            let (mut attempt, mut steps) = (exercise.set(), given.clone());
            let moved = steps.remove(from);
            steps.insert(to, moved);
            attempt.clients.iter_mut().for_each(|client| client.steps = Some(steps.clone()));
            let goal = exercise.lesson.steps[exercise.step].goal.as_deref().unwrap();
            let refutation =
                || finish(lesson::refute(goal, &exercise.model(), &attempt, &Budget::default()), || {});
            if exercise.judge(&attempt) == Some(Attempt::Solved) && refutation().is_none() {
                let plan = Plan::new(&attempt).unwrap();
                assert!(
                    plan.jobs[0].keeps_data_inside_lock(plan.data.isolation),
                    "{}: {from} to {to}",
                    exercise.name
                );
                solutions += 1;
            }
        }
        assert!(solutions > 0, "{}", exercise.name);
    }
}

#[test]
fn shutting_a_client_out_mends_no_code() {
    for exercise in Exercise::all_in(&LESSONS[12..]) {
        let mut attempt = exercise.set();
        for (path, value) in [("client.A.lock.timeout", "1ms"), ("client.A.lock.wait", "0s")] {
            attempt.type_in(attempt.place_at(path).unwrap(), value).unwrap();
        }
        assert_eq!(exercise.judge(&attempt), Some(Attempt::NotYet), "{}", exercise.name);
    }
}

#[test]
fn steps_that_only_dodge_the_harm_are_refuted() {
    let rows = [
        (LESSONS[12], &["A", "B"][..], "begin, lock, work, unlock, commit 600ms, read, write"),
        (LESSONS[13], &["A"], "check, lock, read, work 4s, call Payment 1s, write, unlock"),
    ];
    for (file, clients, steps) in rows {
        let exercise = &Exercise::all_in(&[file])[0];
        let mut attempt = exercise.set();
        for client in clients {
            attempt.type_in(attempt.place_at(&format!("client.{client}.steps")).unwrap(), steps).unwrap();
        }
        let goal = exercise.lesson.steps[exercise.step].goal.as_deref().unwrap();
        let refutation = finish(lesson::refute(goal, &exercise.model(), &attempt, &Budget::default()), || {});
        assert!(refutation.is_some(), "{steps}");
    }
}
