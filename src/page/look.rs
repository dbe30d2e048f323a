//! Where the reader is looking, as the `&name=value` options of a link.

use super::Tab;
use crate::draw::{Fold, Item, TimeRange};
use crate::redis::Key;
use crate::scenario::time::LONGEST;
use crate::scenario::{Micros, Prediction};
use crate::trace::ProcessId;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Look {
    /// Counted from 1. Zero opens a lesson's file as a plain scenario.
    pub step: Option<usize>,
    /// `Some(None)` once the outcome was revealed with no prediction made.
    pub prediction: Option<Option<Prediction>>,
    /// Of the reader's own choice.
    pub view: Option<TimeRange>,
    pub key: Option<Key>,
    /// Of the reader's own choice.
    pub cue: Option<Micros>,
    pub open: Vec<Fold>,

    // A reload keeps the rest, and a link does not.
    pub fitted_view: Option<TimeRange>,
    pub playhead: Option<Micros>,
    pub selected: Option<Item>,
    pub tab: Option<Tab>,
    pub is_presenting: bool,
}

fn time(word: &str) -> Option<Micros> {
    word.parse().ok().filter(|time: &Micros| (-4 * LONGEST..=4 * LONGEST).contains(time))
}

fn range(word: &str) -> Option<TimeRange> {
    let (from, to) = word.split_once('_')?;
    Some(TimeRange { from: time(from)?, to: time(to)? }).filter(|range| range.from < range.to)
}

fn item(word: &str) -> Option<Item> {
    let mut parts = word.split('_');
    let (kind, index) =
        (parts.next()?, parts.next().and_then(|index| index.parse::<u16>().ok()).map(usize::from));
    Some(match kind {
        "fault" => Item::Fault(index?),
        "change" => Item::Change(index?),
        "client" => Item::Client(index?),
        "lease" => Item::Lease { process: ProcessId::new(index?), called_at: time(parts.next()?)? },
        "store" => Item::Store,
        _ => Item::Database,
    })
}

fn item_word(item: Item) -> String {
    match item {
        Item::Fault(index) => format!("fault_{index}"),
        Item::Change(index) => format!("change_{index}"),
        Item::Client(index) => format!("client_{index}"),
        Item::Lease { process, called_at } => format!("lease_{}_{called_at}", process.index()),
        Item::Store => "store".into(),
        Item::Database => "database".into(),
    }
}

impl Look {
    /// What cannot be read is passed over, since the scenario is whole without it.
    pub fn parse(options: &str) -> Look {
        let mut look = Look::default();
        for (name, rest) in options.split('&').filter_map(|option| option.split_once('=')) {
            let value = rest.split(|char: char| !char.is_ascii_alphanumeric() && !"-_".contains(char)).next();
            let value = value.unwrap_or_default();
            match name {
                "step" => look.step = value.parse().ok(),
                "said" => look.prediction = Some(value.parse().ok()),
                "view" => look.view = range(value),
                "key" => look.key = value.parse().ok().map(Key),
                "at" => look.cue = time(value),
                "open" => look.open.push(value.parse().map_or(Fold::Nodes, Fold::Client)),
                "fit" => look.fitted_view = range(value),
                "playhead" => look.playhead = time(value),
                "selected" => look.selected = item(value),
                "tab" => look.tab = Tab::ALL.into_iter().find(|tab| tab.word() == value),
                "present" => look.is_presenting = true,
                _ => {}
            }
        }
        look
    }

    pub fn for_link(&self) -> String {
        let mut options = spell([
            ("step", self.step.map(|step| step.to_string())),
            ("said", self.prediction.map(|said| said.map_or("nothing", Prediction::word).into())),
            ("view", self.view.map(range_word)),
            ("key", self.key.map(|key| key.0.to_string())),
            ("at", self.cue.map(|time| time.to_string())),
        ]);
        for fold in &self.open {
            options +=
                &if let Fold::Client(index) = fold { format!("&open={index}") } else { "&open=nodes".into() };
        }
        options
    }

    pub fn for_reload(&self) -> String {
        self.for_link()
            + &spell([
                ("fit", self.fitted_view.map(range_word)),
                ("playhead", self.playhead.map(|time| time.to_string())),
                ("selected", self.selected.map(item_word)),
                ("tab", self.tab.map(|tab| tab.word().into())),
                ("present", self.is_presenting.then(String::new)),
            ])
    }
}

fn range_word(range: TimeRange) -> String {
    format!("{}_{}", range.from, range.to)
}

fn spell(options: [(&str, Option<String>); 5]) -> String {
    options.into_iter().filter_map(|(name, value)| Some(format!("&{name}={}", value?))).collect()
}
