//! The tabs that tell of the run on screen: why it went wrong, what monitoring would have shown, and its code.

use super::timed_line;
use crate::annex::Answer;
use crate::editor::Action;
use crate::page::Msg;
use crate::page::view::{CodeTab, Found, MetricsTab, Story, WhyTab};
use crate::text::{Lang, page, teaching};
use crate::web::dom::{El, View, el, text};
use crate::web::widgets::{caption, copy_button, fact, facts, label, plain_facts, select, sparkline};

fn story((story, &passed): (&Story, &usize)) -> El {
    let line = |(index, (at, stamp, words)): (usize, &(_, String, String))| {
        timed_line("button", *at, stamp, index + 1 == passed).with(text("span", words))
    };
    el("section story")
        .with(text("h2 caption at", &story.title))
        .with(el("div lines").all(story.lines.iter().enumerate().map(line)))
        .with(text("p small muted", &story.blame))
}

impl View for WhyTab {
    fn render(&self, _: Lang) -> El {
        match self.stories.is_empty() {
            true => text("p muted", &self.remark),
            false => {
                el("div stack").dimmed(self.is_outdated).all(self.stories.iter().zip(&self.passed).map(story))
            }
        }
    }
}

fn loading(found: &Found, lang: Lang) -> El {
    label("p muted", teaching::LOADING, lang).only_if(found.percent.is_some())
}

impl View for MetricsTab {
    fn render(&self, lang: Lang) -> El {
        let Some(Answer::Metrics(metrics)) = self.0.answer.as_deref() else { return loading(&self.0, lang) };
        let alerts = metrics.alerts.iter().map(|(name, firing)| {
            let when = firing.as_ref().map(|(at, words)| text("button link", words).act(Action::Seek(*at)));
            fact(text("span", name), when.unwrap_or_else(|| label("span muted", page::SILENT, lang)))
        });
        let measures = metrics.measures.iter().map(|[name, key, value]| {
            fact(text("span", name).text(" ").with(text("code", key)), text("span", value))
        });
        let noticed = el("div stack")
            .with(caption(page::ALERTS, lang))
            .with(facts(alerts))
            .with(caption(page::TRAFFIC, lang))
            .with(el("div").with(sparkline(&metrics.traffic)).with(text("p muted small", &metrics.peak)))
            .with(plain_facts(&metrics.styles));
        let measured = el("div stack").with(caption(page::MEASURES, lang)).with(facts(measures));
        el("div columns").dimmed(self.0.is_outdated).with(noticed).with(measured)
    }
}

impl View for CodeTab {
    fn render(&self, lang: Lang) -> El {
        let Some(Answer::Code(sample)) = self.found.answer.as_deref() else {
            return loading(&self.found, lang);
        };
        let client = select(lang.of(page::CLIENT), &sample.clients, &sample.client);
        let heading = el("div bar")
            .with(client.choose(|process| process.parse().ok().map(Msg::ShowCodeOf)))
            .with(text("span muted spacer", &sample.library))
            .with(copy_button(&sample.code, self.copied.as_ref() == Some(&sample.code), lang));
        el("div stack")
            .dimmed(self.found.is_outdated)
            .with(heading)
            .with(text("pre code", &sample.code))
            .with(caption(page::SCRIPTS, lang).only_if(!sample.scripts.is_empty()))
            .with(el("div stack").all(sample.scripts.iter().map(|script| text("pre code", script))))
    }
}
