//! What monitoring would have shown.

use crate::analysis::{Measures, WindowKind, alerts, traffic};
use crate::editor::Action;
use crate::scenario::{MS, Measure, Retry, SECOND, Scenario, Span};
use crate::text::{page, terms};
use crate::web::App;
use crate::web::dom::{El, el, send, text};
use crate::web::widgets::{fact, facts, plain_fact, sparkline};
use crate::web::work::Job;

const COLUMNS: usize = 100;

#[derive(Default)]
pub struct State {
    /// The same scenario spinning, and waiting for the message.
    styles: Vec<(Retry, Measures)>,
}

impl App {
    pub(super) fn plan_styles(&mut self) {
        let Some(input) = self.due(Job::Styles, String::new()) else { return };
        self.start(
            Job::Styles,
            Box::pin(async move {
                let spinning = input
                    .run
                    .plan
                    .locking_libraries()
                    .map(|library| library.retry)
                    .find(|&retry| retry != Retry::Notify);
                let mut styles = Vec::new();
                for retry in [spinning.unwrap_or(Retry::Every(Span::exactly(100 * MS))), Retry::Notify] {
                    let mut scenario = Scenario::clone(&input.scenario);
                    scenario.set_everywhere(|settings| &mut settings.retry, Some(retry));
                    styles.extend(
                        input
                            .budget
                            .try_out(&scenario)
                            .await
                            .filter(|it| it.cut_short.is_none())
                            .map(|measures| (retry, measures)),
                    );
                }
                send(|app| app.tabs.metrics.styles = styles);
            }),
        );
    }

    pub(super) fn metrics_tab(&self) -> El {
        let measures = &self.editor.run().findings.measures;
        let row = |&measure: &Measure| {
            let name =
                self.label("span", terms::measure(measure)).text(" ").with(text("code", measure.word()));
            fact(name, text("span", &self.lang().amount(measures.get(measure))))
        };
        let noticed = el("div stack")
            .with(self.caption(page::ALERTS))
            .with(self.alerts())
            .with(self.caption(page::TRAFFIC))
            .with(self.traffic())
            .with(self.dimmed_during(Job::Styles, self.retry_styles()));
        el("div columns").with(noticed).with(
            el("div stack").with(self.caption(page::MEASURES)).with(facts(Measure::ALL.iter().map(row))),
        )
    }

    fn alerts(&self) -> El {
        let (run, lang) = (self.editor.run(), self.lang());
        let harm = run.findings.windows.iter().find(|window| window.kind == WindowKind::DoubleHold);
        facts(alerts(run).into_iter().map(|(alert, times)| {
            let when = times.first().map(|&first| {
                let count = if times.len() > 1 { format!(" ×{}", times.len()) } else { String::new() };
                let lead =
                    harm.map(|harm| format!(" · {}", lang.lead_time(first, harm.from))).unwrap_or_default();
                text(
                    "button link",
                    &format!("{}{count}{lead}", lang.instant(first, run.plan.clock, 100 * MS)),
                )
                .act(Action::Seek(first))
            });
            fact(
                self.label("span", page::alert(alert)),
                when.unwrap_or_else(|| self.label("span muted", page::SILENT)),
            )
        }))
    }

    fn traffic(&self) -> El {
        let run = self.editor.run();
        let seconds = run.findings.history.end as f64 / SECOND as f64;
        let counts: Vec<i64> =
            traffic(run, (seconds as usize).clamp(1, COLUMNS)).into_iter().map(i64::from).collect();
        let peak = counts.iter().copied().max().unwrap_or(0) as f64 * counts.len() as f64 / seconds.max(1.0);
        el("div").with(sparkline(&counts)).with(text("p muted small", &self.lang().peak_rate(peak)))
    }

    fn retry_styles(&self) -> El {
        facts(self.tabs.metrics.styles.iter().map(|(retry, measures)| {
            let name = match *retry {
                Retry::Every(gap) => format!("{} · {}", self.say(page::SPINNING), self.lang().span(gap)),
                Retry::Notify => self.say(page::LISTENING).into(),
            };
            let name = if self.editor.run().plan.locking_libraries().any(|library| library.retry == *retry) {
                format!("{name} ({})", self.say(page::IN_USE))
            } else {
                name
            };
            plain_fact(&name, &self.lang().traffic(measures.commands, measures.lock_wait_p99))
        }))
    }
}
