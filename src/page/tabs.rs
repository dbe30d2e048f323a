//! The tabs under the timeline. Only the open one is computed.

use super::console::Console;
use super::memo::Topic;
use super::searches::Query;
use super::{Effect, Page, Spot};
use crate::annex::{self, AxisChoice, Format};
use crate::editor::Action;
use crate::explore::{Scope, profile};
use crate::export::safety::Table;
use crate::scenario::{PauseSource, Recipe, Scenario};
use crate::text::{Lang, Phrase, answers, page, safety};

/// The tab's padding.
const INSET: f32 = 28.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    Why,
    Safety,
    Redis,
    Metrics,
    Code,
    Scenario,
}

impl Tab {
    pub const ALL: [Tab; 6] = [Tab::Why, Tab::Safety, Tab::Redis, Tab::Metrics, Tab::Code, Tab::Scenario];

    pub fn word(self) -> &'static str {
        match self {
            Tab::Why => "why",
            Tab::Safety => "safety",
            Tab::Redis => "redis",
            Tab::Metrics => "metrics",
            Tab::Code => "code",
            Tab::Scenario => "scenario",
        }
    }

    /// The Redis tab has none of its own, and goes by the store's.
    pub(super) fn name(self) -> Option<Phrase> {
        match self {
            Tab::Why => Some(answers::TAB_WHY),
            Tab::Safety => Some(safety::TAB_SAFETY),
            Tab::Redis => None,
            Tab::Metrics => Some(page::TAB_METRICS),
            Tab::Code => Some(page::TAB_CODE),
            Tab::Scenario => Some(page::TAB_SCENARIO),
        }
    }

    pub(super) fn beside(self, direction: i64) -> Tab {
        let index = Tab::ALL.iter().position(|&tab| tab == self).unwrap_or(0) as i64;
        Tab::ALL[(index + direction).rem_euclid(Tab::ALL.len() as i64) as usize]
    }
}

#[derive(Clone, Debug)]
pub enum SafetyMsg {
    Scope(Scope),
    Add(Recipe),
    ShowCell {
        row: usize,
        column: usize,
    },
    ShowItem(usize),
    ExportMarkdown,
    ExportCsv,
    ExportSvg,
    Axis(usize, AxisChoice),
    /// In shares of the map's width and height.
    LoadCase {
        across: f32,
        up: f32,
    },
    Profile(PauseSource),
    TakeAdvice,
}

#[derive(Default)]
pub(super) struct Tabs {
    pub open: Tab,
    pub console: Console,
    /// The process whose code is shown.
    pub coder: usize,
    pub scope: Scope,
    pub added: Vec<Recipe>,
    pub axes: [AxisChoice; 2],
}

impl Tabs {
    pub fn forget_scenario(&mut self) {
        self.axes = Default::default();
        self.console = Console::default();
    }
}

impl Page {
    pub(super) fn show_tab(&mut self, tab: Tab) {
        self.tabs.open = tab;
        self.memo.forget_unanswered();
        self.effects.push(Effect::Focus(Spot::Tab));
    }

    pub(super) fn go_to_error(&mut self) {
        self.present(false);
        self.tabs.open = Tab::Scenario;
        let line = self.editor.document().error.as_ref().and_then(|error| error.line);
        self.effects.push(Effect::Focus(Spot::SourceLine(line.unwrap_or(1))));
    }

    pub(super) fn queries_of_tab(&self) -> Vec<Query> {
        let (lang, tabs) = (self.lang(), &self.tabs);
        match tabs.open {
            Tab::Why => vec![Query::Why(self.shown_key(), lang)],
            Tab::Metrics => vec![Query::Annex(annex::Query::Metrics(lang))],
            Tab::Code => {
                let time =
                    if self.editor.scenario().changes.is_empty() { 0 } else { self.resting_playhead() };
                vec![Query::Annex(annex::Query::Code { process: tabs.coder, time, lang })]
            }
            // These take seconds, so they wait for the end of a drag.
            Tab::Safety if !self.editor.is_dragging() => {
                let added = tabs.added.iter().map(|recipe| recipe.word().into()).collect();
                let width = self.editor.width() - INSET;
                let queries = [
                    annex::Query::Table { scope: tabs.scope, added },
                    annex::Query::Checklist(lang),
                    annex::Query::Map { axes: tabs.axes.clone(), lang, theme: self.theme(), width },
                    annex::Query::Yearly(lang),
                    annex::Query::Odds(lang),
                ];
                queries.map(Query::Annex).into()
            }
            Tab::Safety | Tab::Redis | Tab::Scenario => Vec::new(),
        }
    }

    fn current_annex(&self, topic: Topic) -> Option<&annex::Answer> {
        self.memo.current(topic, &self.editor)?.of_annex().filter(|_| self.is_told())
    }

    fn current_table(&self) -> Option<&Table> {
        let annex::Answer::Table(tables) = self.current_annex(Topic::Table)? else { return None };
        Some(&tables[usize::from(self.lang() == Lang::Zh)])
    }

    fn export_table(&mut self, format: impl FnOnce(Box<Table>) -> Format) -> Option<()> {
        self.ask_for_file(format(Box::new(self.current_table()?.clone())));
        Some(())
    }

    pub(super) fn on_safety(&mut self, msg: SafetyMsg) {
        self.try_safety(msg);
    }

    /// `None` if what the message is about is no longer there.
    fn try_safety(&mut self, msg: SafetyMsg) -> Option<()> {
        let theme = self.theme();
        match msg {
            SafetyMsg::Scope(scope) => self.tabs.scope = scope,
            SafetyMsg::Add(recipe) if self.tabs.added.contains(&recipe) => {}
            SafetyMsg::Add(recipe) => self.tabs.added.push(recipe),
            SafetyMsg::ShowCell { row, column } => {
                let run = self.current_table()?.rows.get(row)?.cells.get(column)?.as_ref()?.run.clone()?;
                self.show_harm(Action::Rewrite(run), self.lang().of(safety::REPLACED_DESIGN).into());
            }
            SafetyMsg::ShowItem(index) => {
                let annex::Answer::Checklist(items) = self.current_annex(Topic::Checklist)? else {
                    return None;
                };
                let shown = items.get(index)?.shown.clone()?;
                self.show_harm(Action::Rewrite(shown.text), shown.news);
            }
            SafetyMsg::ExportMarkdown => self.export_table(Format::TableMarkdown)?,
            SafetyMsg::ExportCsv => self.export_table(Format::TableCsv)?,
            SafetyMsg::ExportSvg => self.export_table(|table| Format::TableSvg(table, theme))?,
            SafetyMsg::Axis(which, choice) => *self.tabs.axes.get_mut(which)? = choice,
            SafetyMsg::LoadCase { across, up } => {
                let annex::Answer::Map(map) = self.current_annex(Topic::Map)? else { return None };
                // The usual ranges follow the scenario, and the map should hold still under the click.
                self.tabs.axes = map.axes.clone();
                let case = annex::Query::Case { axes: self.tabs.axes.clone(), across, up };
                self.memo.ask(Query::Annex(case), &self.editor, &mut self.effects);
            }
            SafetyMsg::Profile(PauseSource::Log) => {}
            SafetyMsg::Profile(source) => {
                let mut scenario = Scenario::clone(self.editor.scenario());
                scenario.fleet.source = Some(source);
                scenario.fleet.pauses = Some(profile(source));
                scenario.fleet.observed = None;
                self.edit(Action::Replace(Box::new(scenario)));
            }
            SafetyMsg::TakeAdvice => {
                let annex::Answer::Figures(figures) = self.current_annex(Topic::Yearly)? else { return None };
                self.edit(Action::Rewrite(figures.offer.clone()?.1));
            }
        }
        Some(())
    }
}
