//! Odds over seeds, and the yearly outlook of a fleet.

use crate::editor::{Action, Control, Row};
use crate::explore::{Odds, Outlook, assumptions, outlook, profile, seed_of};
use crate::plan::{Onset, Plan};
use crate::scenario::{Lease, PauseSource, Place, Retry, Scenario, Section, Table};
use crate::text::answers::*;
use crate::text::{settings, terms};
use crate::web::App;
use crate::web::dom::{El, el, send, text};
use crate::web::widgets::{facts, plain_fact, select};
use crate::web::work::Job;

const RUNS: u64 = 2000;
const RUNS_PER_UPDATE: u64 = 100;

#[derive(Default)]
pub struct State {
    odds: Odds,
    outlook: Option<Outlook>,
}

fn has_ranges(plan: &Plan) -> bool {
    let jobs = plan
        .jobs
        .iter()
        .flat_map(|job| job.steps.iter().filter_map(|step| step.length).chain([job.start]).chain(job.repeat));
    let faults = plan.faults.iter().flat_map(|fault| {
        [fault.lasts, Some(fault.by.size), if let Onset::At(at) = fault.onset { Some(at) } else { None }]
    });
    let retries =
        plan.libraries.iter().any(|library| matches!(library.retry, Retry::Every(gap) if gap.is_range()));
    retries
        || jobs
            .chain(faults.flatten())
            .chain([plan.latency, plan.servers.replication_lag])
            .any(|span| span.is_range())
}

impl App {
    pub(super) fn plan_odds(&mut self) {
        if let Some(input) = self.due(Job::Outlook, String::new()) {
            self.start(
                Job::Outlook,
                Box::pin(async move {
                    let outlook = outlook(&input.scenario, &input.run.plan, &input.budget).await;
                    send(|app| app.tabs.odds.outlook = outlook);
                }),
            );
        }
        let Some(input) = self.due(Job::Odds, String::new()) else { return };
        self.tabs.odds.odds = Odds::default();
        self.start(
            Job::Odds,
            Box::pin(async move {
                let (plan, mut odds) = (&input.run.plan, Odds::default());
                while odds.runs < RUNS {
                    odds = odds.plus(Odds::of(
                        &input.budget.measure_as_written(plan, seed_of(plan, odds.runs)).await,
                    ));
                    input.budget.progress.set((odds.runs as usize, RUNS as usize));
                    if odds.runs % RUNS_PER_UPDATE == 0 {
                        send(move |app| app.tabs.odds.odds = odds);
                    }
                }
            }),
        );
    }

    fn odds(&self) -> El {
        let (odds, lang) = (&self.tabs.odds.odds, self.lang());
        let shares = odds
            .shares()
            .into_iter()
            .map(|(measure, share)| plain_fact(self.say(terms::measure(measure)), &percent(share)));
        let has_ranges = has_ranges(&self.editor.run().plan);
        let is_certain =
            !has_ranges && odds.shares().iter().all(|(_, it)| it.share == 0.0 || it.share == 1.0);
        let result = match odds.cut_short {
            Some(limit) => text("p harm", &lang.limit(limit)),
            None if is_certain => El::default(),
            None => el("div stack")
                .with(facts(shares))
                .with(text("p small muted", &lang.odds_basis(odds.runs, odds.unfinished)))
                .only_if(odds.runs > 0),
        };
        el("div stack")
            .with(
                el("div bar steady")
                    .with(self.label("h2 caption spacer", ODDS))
                    .with(self.progress(Job::Odds)),
            )
            .with(result)
            .with(
                self.label("p small muted", if is_certain { NOTHING_VARIES } else { NO_RANGES })
                    .only_if(!has_ranges && !self.work.is_busy(Job::Odds)),
            )
    }

    fn edit(&mut self, change: impl FnOnce(&mut Scenario)) {
        let mut scenario = Scenario::clone(self.editor.scenario());
        change(&mut scenario);
        self.apply(Action::Replace(Box::new(scenario)));
    }

    fn choose_profile(&mut self, word: String) {
        let Some(source) = word.parse().ok().filter(|&source| source != PauseSource::Log) else { return };
        self.edit(|scenario| {
            (scenario.fleet.source, scenario.fleet.pauses, scenario.fleet.observed) =
                (Some(source), Some(profile(source)), None)
        });
    }

    fn outlook(&self, outlook: &Outlook) -> El {
        let lang = self.lang();
        let figures = match outlook.yearly {
            Ok(yearly) => {
                let counts =
                    [(DOUBLE_HOLDS_A_YEAR, yearly.double_holds), (LOST_LOCKS_A_YEAR, yearly.lost_locks)];
                el("div stack")
                    .with(facts(counts.map(|(name, count)| plain_fact(self.say(name), &estimate(count)))))
                    .with(self.label("p small muted", IN_BRACKETS))
            }
            Err(why) => text("p muted", lang.no_figures(why)),
        };
        let adopt = outlook.lease.map(|lease| {
            text("button link", &lang.use_lease(lease)).click(move |app| {
                app.edit(|it| it.set_everywhere(|settings| &mut settings.lease, Some(Lease(Some(lease)))))
            })
        });
        let advice = lang
            .recommendation(outlook)
            .map(|advice| text("p", &advice).text(" ").with(adopt.unwrap_or_default()));
        el("div stack").with(figures).with(advice.unwrap_or_default())
    }

    pub(super) fn yearly(&self) -> El {
        let (scenario, lang) = (self.editor.scenario(), self.lang());
        let assumed = assumptions(scenario, &self.editor.run().plan);
        let is_log = assumed.source == Some(PauseSource::Log);
        let row = |key| {
            let (place, typed) = (Place { section: Section::Fleet, key }, |table: &dyn Table| {
                table.field(key).and_then(|field| field.typed(None)).unwrap_or_default()
            });
            let label = settings::label(place).map_or(key, |label| lang.of(label));
            self.row(Row {
                place,
                label,
                value: typed(if key == "pauses" { &assumed } else { &scenario.fleet }),
                default: typed(&assumed),
                control: Control::Text,
            })
        };
        let sources = PauseSource::ALL.iter().filter(|&&source| is_log || source != PauseSource::Log);
        let unnamed = if assumed.pauses.is_some() { TYPED_PAUSES } else { NO_PROFILE };
        let unnamed = assumed.source.is_none().then(|| (String::new(), self.say(unnamed).to_string()));
        let named =
            sources.map(|&source| (source.word().to_string(), self.say(pause_source(source)).to_string()));
        let sources: Vec<_> = unnamed.into_iter().chain(named).collect();
        let source = select(self.say(PAUSE_PROFILE), &sources, assumed.source.map_or("", PauseSource::word))
            .change(App::choose_profile);
        let result = self.tabs.odds.outlook.as_ref().map(|outlook| self.outlook(outlook));
        let inputs = el("div stack yearly")
            .with(el("div rows").all(["instances", "every", "hold", "rivals"].map(row)))
            .with(el("label row").with(self.label("span", PAUSE_PROFILE)).with(source))
            .with(el("div rows").all(["pauses", "observed"].map(row)))
            .with(
                self.label(
                    if is_log { "p small muted" } else { "p small warning" },
                    if is_log { FROM_LOG } else { ASSUMED },
                )
                .only_if(assumed.source.is_some()),
            );
        let answers = el("div stack")
            .with(self.dimmed_during(Job::Outlook, result.unwrap_or_default()))
            .with(self.odds());
        el("div")
            .with(
                el("div bar steady")
                    .with(self.label("h2 caption spacer", PER_YEAR))
                    .with(self.progress(Job::Outlook)),
            )
            .with(el("div columns").with(inputs).with(answers))
    }
}
