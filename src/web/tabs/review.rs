//! The go-live checklist, and every recipe against the same faults.

use crate::analysis::Measures;
use crate::client::{Backend, Library};
use crate::explore::{CheckResult, every_recipe, review};
use crate::scenario::{Recipe, Scenario};
use crate::text::answers::*;
use crate::text::{terms, timeline::NO_TTL};
use crate::web::App;
use crate::web::dom::{El, el, send, text};
use crate::web::widgets::{icon, picture};
use crate::web::work::Job;

#[derive(Default)]
pub struct State {
    findings: Vec<CheckResult>,
    recipes: Vec<(Recipe, Scenario, Measures)>,
}

impl App {
    pub(super) fn plan_review(&mut self) {
        let Some(input) = self.due(Job::Review, String::new()) else { return };
        self.start(
            Job::Review,
            Box::pin(async move {
                let findings = review(&input.scenario, &input.run.plan, &input.budget).await;
                let recipes = every_recipe(&input.scenario, &input.run.plan, &input.budget).await;
                send(|app| app.tabs.review = State { findings, recipes });
            }),
        );
    }

    fn show_finding(&mut self, index: usize) {
        let finding = self.tabs.review.findings[index].clone();
        let Some(shown) = finding.demonstration else { return };
        let own = self.editor.scenario();
        let is_on_screen = (&shown.clients, &shown.faults) == (&own.clients, &own.faults);
        let [_, risk] = check(finding.check);
        let sentences = [risk, if is_on_screen { SHOWN_ALREADY } else { REPLACED_RUN }];
        self.show_harm(shown);
        self.news = Some(self.lang().sentences(sentences.map(|sentence| self.say(sentence).into())));
    }

    fn finding(&self, index: usize, finding: &CheckResult) -> El {
        let [title, risk] = check(finding.check);
        let show = self.label("button link", SHOW_ME).enabled(!self.work.is_busy(Job::Review));
        let show = show.click(move |app| app.show_finding(index));
        let proof = if finding.demonstration.is_some() {
            show
        } else {
            text("span", &format!("({})", self.say(NOT_SHOWN)))
        };
        let detail = self.label("p small muted", risk).text(" ").with(proof).only_if(!finding.passes);
        let title = if finding.passes {
            self.label("span", title)
        } else {
            self.label("strong", MISSING).text(self.say(title))
        };
        let mark = el(if finding.passes { "span safe" } else { "span warning" })
            .with(picture(if finding.passes { icon::TICK } else { icon::CLOSE }));
        el("li finding").with(mark).with(el("div").with(title).with(detail))
    }

    fn recipe_row(&self, index: usize, (recipe, scenario, measures): &(Recipe, Scenario, Measures)) -> El {
        let lang = self.lang();
        let name = self.label("button link", terms::recipe(*recipe)).enabled(!self.work.is_busy(Job::Review));
        let name = name.click(move |app| app.compare_with(app.tabs.review.recipes[index].1.clone()));
        let libraries =
            scenario.clients.iter().filter_map(|client| Library::new(&client.lock.over(&scenario.lock)).ok());
        let mut leases: Vec<_> = libraries
            .filter(|library| library.backend() != Backend::None)
            .map(|library| library.lease)
            .collect();
        leases.sort_by_cached_key(|lease| lease.unwrap_or(0));
        leases.dedup();
        let spelled = leases
            .into_iter()
            .map(|lease| lease.map_or_else(|| self.say(NO_TTL).into(), |lease| lang.setting(lease)));
        let lease = spelled.collect::<Vec<String>>().join(" / ");
        let does_less =
            self.tabs.review.recipes.iter().any(|other| other.2.jobs_finished > measures.jobs_finished);
        let cell = |is_harm, content: &str| text(if is_harm { "td harm" } else { "td" }, content);
        el("tr")
            .with(el("th").attr("scope", "row").with(name))
            .with(cell(false, &lease))
            .with(cell(measures.verdict().is_harm(), lang.brief_verdict(measures.verdict())))
            .with(cell(measures.double_hold > 0, &lang.length(measures.double_hold)))
            .with(cell(measures.bad_writes > 0, &measures.bad_writes.to_string()))
            .with(text(if does_less { "td warning" } else { "td" }, &measures.jobs_finished.to_string()))
            .with(cell(false, &lang.length(measures.lock_wait_p99)))
            .with(cell(false, &measures.commands.to_string()))
    }

    pub(super) fn review_tab(&self) -> El {
        let State { findings, recipes } = &self.tabs.review;
        let headings = [
            RECIPE,
            LEASE,
            RESULT,
            OVERLAP,
            terms::measure(crate::scenario::Measure::BadWrites),
            JOBS_DONE,
            WAIT_P99,
            COMMANDS,
        ];
        let table = el("table facts")
            .with(el("thead").with(el("tr").all(headings.map(|heading| self.label("th", heading)))))
            .with(
                el("tbody").all(recipes.iter().enumerate().map(|(index, row)| self.recipe_row(index, row))),
            );
        let content = el("div stack")
            .with(self.caption(CHECKLIST))
            .with(
                el("ul checklist")
                    .all(findings.iter().enumerate().map(|(index, finding)| self.finding(index, finding))),
            )
            .with(self.caption(EVERY_RECIPE))
            .with(el("div scrolls").with(table));
        self.dimmed_during(Job::Review, content)
    }
}
