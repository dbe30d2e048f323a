//! The tabs under the timeline.

mod redis;
mod risk;
mod run;
mod safety;
mod source;

use crate::editor::Action;
use crate::page::view::{TabContent, Tabs};
use crate::page::{Msg, Tab};
use crate::scenario::Micros;
use crate::text::{Lang, page};
use crate::web::dom::{El, View, el, text};
use crate::web::widgets::label;

impl View for Tabs {
    fn render(&self, lang: Lang) -> El {
        // The bar is one stop for Tab, and the arrows move along it.
        let button = |(tab, name): (Tab, &str)| {
            text("button", name)
                .role("tab")
                .attr("data-tab", tab.word())
                .flag("aria-selected", tab == self.open)
                .when(tab != self.open, "tabindex", "-1")
                .click(Msg::ShowTab(tab))
        };
        let content = match &self.content {
            TabContent::Nothing => label("p muted", page::NO_VERDICT, lang),
            TabContent::Why(tab) => tab.render(lang),
            TabContent::Safety(tab) => tab.render(lang),
            TabContent::Redis(tab) => tab.render(lang),
            TabContent::Metrics(tab) => tab.render(lang),
            TabContent::Code(tab) => tab.render(lang),
            TabContent::Source(tab) => tab.render(lang),
        };
        let tabs = || Tab::ALL.into_iter().zip(self.names);
        let name = tabs().find(|&(tab, _)| tab == self.open).map_or("", |(_, name)| name);
        let panel = el("div tab").key(self.open.word()).role("tabpanel").attr("aria-label", name);
        el("section card")
            .with(el("div tabs").role("tablist").all(tabs().map(button)))
            .with(panel.when(self.is_busy, "aria-busy", "true").with(content))
    }
}

/// The start of a line that moves the playhead to its time.
fn timed_line(spec: &'static str, time: Micros, stamp: &str, is_current: bool) -> El {
    el(spec).when(is_current, "aria-current", "true").act(Action::Seek(time)).with(text("time", stamp))
}
