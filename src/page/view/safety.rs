//! The Safety tab: the table of designs, the checklist, the risk map and the odds.

use std::rc::Rc;

use super::{Field, Menu};
use crate::annex::{self, AxisChoice};
use crate::explore::{Scope, USUAL_RECIPES, assumptions};
use crate::page::{Answer, Page, Topic};
use crate::scenario::{PauseSource, Recipe};
use crate::text::answers::{NO_PROFILE, TYPED_PAUSES, pause_source};
use crate::text::terms;

/// What a search in the annex has found so far.
#[derive(Clone, Debug)]
pub struct Found {
    pub topic: Topic,
    pub answer: Option<Rc<annex::Answer>>,
    /// Whether the answer is for an earlier run, and only holds the new one's place.
    pub is_outdated: bool,
    pub percent: Option<u8>,
}

impl PartialEq for Found {
    fn eq(&self, other: &Found) -> bool {
        let essence = |it: &Found| (it.answer.as_ref().map(Rc::as_ptr), it.is_outdated, it.percent);
        essence(self) == essence(other)
    }
}

#[derive(Debug, PartialEq)]
pub struct SafetyTab {
    pub table: Found,
    pub scope: Scope,
    /// The recipes that can still be added.
    pub further: Menu,
    pub checklist: Found,
    pub copied: Option<String>,
    pub map: Found,
    pub axes: [AxisChoice; 2],
    pub yearly: Found,
    pub fleet: Vec<Field>,
    pub profiles: Menu,
    pub profile: Option<PauseSource>,
    pub odds: Found,
}

impl Page {
    pub(super) fn found(&self, topic: Topic) -> Found {
        Found {
            topic,
            answer: if let Some(Answer::Annex(answer)) = self.memo.latest(topic) {
                Some(answer.clone())
            } else {
                None
            },
            is_outdated: self.memo.current(topic, &self.editor).is_none(),
            percent: self.memo.percent(topic),
        }
    }

    pub(super) fn safety_tab(&self) -> SafetyTab {
        let (lang, tabs) = (self.lang(), &self.tabs);
        let assumed = assumptions(self.editor.scenario(), &self.editor.run().plan);
        let unnamed = if assumed.pauses.is_some() { TYPED_PAUSES } else { NO_PROFILE };
        let mut profiles =
            Menu::from_iter(assumed.source.is_none().then(|| (String::new(), lang.of(unnamed).into())));
        let offered =
            PauseSource::ALL.iter().filter(|&&it| it != PauseSource::Log || assumed.source == Some(it));
        profiles.extend(offered.map(|&source| (source.word().into(), lang.of(pause_source(source)).into())));
        let further = Recipe::ALL.iter().filter(|it| !tabs.added.contains(it) && !USUAL_RECIPES.contains(it));
        SafetyTab {
            table: self.found(Topic::Table),
            scope: tabs.scope,
            further: further
                .map(|&recipe| (recipe.word().into(), lang.of(terms::recipe(recipe)).into()))
                .collect(),
            checklist: self.found(Topic::Checklist),
            copied: self.copied.clone(),
            map: self.found(Topic::Map),
            axes: tabs.axes.clone(),
            yearly: self.found(Topic::Yearly),
            fleet: self.editor.fleet_rows(lang).into_iter().map(|row| self.field(row)).collect(),
            profiles,
            profile: assumed.source,
            odds: self.found(Topic::Odds),
        }
    }
}
