//! The command log around the playhead, and a redis-cli prompt at it.

use wasm_bindgen::JsCast;
use web_sys::{Event, KeyboardEvent};
use yew::virtual_dom::ListenerKind;

use super::timed_line;
use crate::page::view::{Exchange, LogLine, RedisTab};
use crate::page::{ConsoleMsg, Msg};
use crate::text::{Lang, page};
use crate::web::dom::{El, View, el, text};
use crate::web::widgets::{field, label, prompt, select};

fn log_line(line: &LogLine, lang: Lang) -> El {
    let reply = line.reply.as_ref().map(|reply| text("span reply muted", reply));
    timed_line("button mono", line.at, &line.stamp, line.is_current)
        .with(text("span route", &line.route).hue(line.hue))
        .with(text("span", &line.command))
        .with(reply.unwrap_or_else(|| label("span reply harm", page::LOST_ON_THE_WAY, lang)))
}

fn on_key(event: &Event) -> Option<Msg> {
    let key: &KeyboardEvent = event.unchecked_ref();
    match key.key().as_str() {
        "ArrowUp" => Some(Msg::Console(ConsoleMsg::Recall)),
        "Enter" if !key.is_composing() => Some(Msg::Console(ConsoleMsg::Enter)),
        _ => None,
    }
}

impl RedisTab {
    fn console(&self, lang: Lang) -> El {
        let node = select(lang.of(page::NODE), &self.nodes, &self.node)
            .choose(|node| Some(Msg::Console(ConsoleMsg::Node(node.parse().ok()?))));
        let entry = |Exchange { prompt, line, answer }: &Exchange| {
            el("pre").with(text("span muted", prompt)).text(&format!("{line}\n{answer}"))
        };
        let line = field("input mono", "redis-cli", &self.line)
            .attr("placeholder", &self.example)
            .input(|line| Msg::Console(ConsoleMsg::Type(line)))
            .on(ListenerKind::onkeydown, on_key);
        el("div stack console")
            .with(el("div").role("log").all(self.transcript.iter().map(entry)))
            .with(el("div bar prompt").with(node).with(line))
            .with(label("p muted small", page::CONSOLE_HELP, lang))
    }
}

impl View for RedisTab {
    fn render(&self, lang: Lang) -> El {
        let filter = prompt("input", lang.of(page::FILTER), &self.filter);
        el("div stack")
            .with(filter.input(|filter| Msg::Console(ConsoleMsg::Filter(filter))))
            .with(el("div lines").all(self.lines.iter().map(|line| log_line(line, lang))))
            .with(text("p muted small extent", &self.extent).only_if(!self.extent.is_empty()))
            .with(if self.has_prompt {
                self.console(lang)
            } else {
                label("p muted small", page::NOT_REDIS, lang)
            })
    }
}
