//! What monitoring would have shown.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use yew::prelude::*;

use crate::analysis::{Alert, Measures, Run, WindowKind, alerts, measure, traffic};
use crate::editor::Action;
use crate::scenario::{MS, Measure, Plan, Retry, SECOND, Scenario, Span};
use crate::text::{page, terms};
use crate::web::App;
use crate::web::widgets::{button, fact, facts, group, text};

const COLUMNS: usize = 100;

#[derive(Default)]
pub struct State {
    /// The same scenario spinning and listening, for the run that they were measured beside.
    styles: RefCell<(Weak<Run>, [Option<Measures>; 2])>,
}

fn with_retry(scenario: &Scenario, retry: Retry) -> Option<Measures> {
    let mut scenario = scenario.clone();
    scenario.set_everywhere(|settings| &mut settings.retry, Some(retry));
    Plan::new(&scenario)
        .ok()
        .map(|plan| measure(&plan, plan.seed))
        .filter(|measures| measures.cut_short.is_none())
}

impl App {
    pub(super) fn metrics_tab(&self) -> Html {
        let measures = &self.editor.run().findings.measures;
        let row = |&measure: &Measure| {
            let name =
                html! { <>{ self.say(terms::measure(measure)) }{ " " }<code>{ measure.word() }</code></> };
            fact(name, self.lang().amount(measures.get(measure)).into())
        };
        let noticed = [
            self.caption(page::ALERTS),
            self.alerts(),
            self.caption(page::TRAFFIC),
            self.traffic(),
            self.retry_styles(),
        ];
        let measured = [self.caption(page::MEASURES), facts(Measure::ALL.iter().map(row))];
        group("div", "columns", [group("div", "stack", noticed), group("div", "stack", measured)])
    }

    fn alerts(&self) -> Html {
        let (run, lang) = (self.editor.run(), self.lang());
        let harm = run.findings.windows.iter().find(|window| window.kind == WindowKind::DoubleHold);
        facts(Alert::ALL.into_iter().zip(alerts(run)).map(|(alert, times)| {
            let when = times.first().map(|&first| {
                let count = if times.len() > 1 { format!(" ×{}", times.len()) } else { String::new() };
                let lead =
                    harm.map(|harm| format!(" · {}", lang.lead_time(first, harm.from))).unwrap_or_default();
                button(
                    "link",
                    format!("{}{count}{lead}", lang.instant(first, run.plan.clock, 100 * MS)),
                    self.act(Action::Seek(first)),
                )
            });
            fact(
                self.say(page::alert(alert)).into(),
                when.unwrap_or_else(|| text("span", "muted", self.say(page::SILENT))),
            )
        }))
    }

    fn traffic(&self) -> Html {
        let run = self.editor.run();
        let seconds = run.findings.history.end as f64 / SECOND as f64;
        let counts = traffic(run, (seconds as usize).clamp(1, COLUMNS));
        let peak = counts.iter().copied().max().unwrap_or(0).max(1);
        let bars: String =
            counts.iter().enumerate().map(|(x, count)| format!("M{x} {peak}v-{count}h.8v{count}z")).collect();
        let label = self.lang().peak_rate(f64::from(peak) * counts.len() as f64 / seconds.max(1.0));
        html! {
            <div>
                <svg class="sparkline" viewBox={format!("0 0 {} {peak}", counts.len())} preserveAspectRatio="none" aria-hidden="true"><path d={bars} /></svg>
                { text("p", "muted small", label) }
            </div>
        }
    }

    /// Two more runs, so they wait for the end of a drag.
    fn retry_styles(&self) -> Html {
        let (document, mut cached) = (self.editor.document(), self.tabs.metrics.styles.borrow_mut());
        let current = document.run.plan.rules[0].retry;
        let styles = [
            if current == Retry::Notify { Retry::Every(Span::exactly(100 * MS)) } else { current },
            Retry::Notify,
        ];
        if !cached.0.ptr_eq(&Rc::downgrade(&document.run)) {
            *cached =
                (Rc::downgrade(&document.run), styles.map(|retry| with_retry(&document.scenario, retry)));
        }
        facts(styles.into_iter().zip(&cached.1).filter_map(|(retry, measures)| {
            let name = match retry {
                Retry::Every(gap) => format!("{} · {}", self.say(page::SPINNING), self.lang().span(gap)),
                Retry::Notify => self.say(page::LISTENING).into(),
            };
            let name = if retry == current { format!("{name} ({})", self.say(page::IN_USE)) } else { name };
            measures.as_ref().map(|measures| {
                fact(name.into(), self.lang().traffic(measures.commands, measures.lock_wait_p99).into())
            })
        }))
    }
}
