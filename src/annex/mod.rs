//! Every search of a design, the Metrics and Code tabs, and the exports. The page loads it on demand, as a module of
//! its own, so its queries and answers are serialisable. An answer is already in words.

mod cards;
mod files;
mod hunt;
mod map;
mod odds;
mod run;
mod safety;
mod selection;

pub use cards::{CardWords, Offer};
pub use files::{File, Format};
pub use map::{AxisChoice, Element, Map};
pub use odds::Figures;
pub use run::{Code, Metrics};
pub use safety::{Item, Shown};
pub use selection::FaultEffect;

use serde::{Deserialize, Serialize};

use crate::draw::{Theme, TimeRange};
use crate::explore::{Fix, Outbox, Scope, Task};
use crate::export::safety::Table;
use crate::lesson::refute;
use crate::plan::{self, Plan};
use crate::scenario::{Condition, Micros, Scenario, parse, patch};
use crate::text::Lang;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Query {
    Cards,
    /// The file with a card's fixes.
    Fixed(Vec<Fix>),
    Selection {
        fault: usize,
        view: TimeRange,
    },
    /// Whether an attempt only meets its goal by luck. `model` is the file of the solution.
    Exercise {
        goal: Vec<Condition>,
        model: String,
        lang: Lang,
    },
    /// With further recipes, by their words.
    Table {
        scope: Scope,
        added: Vec<String>,
    },
    Checklist(Lang),
    Map {
        axes: [AxisChoice; 2],
        lang: Lang,
        theme: Theme,
        width: f32,
    },
    /// The place on that map, in shares of its width and height.
    Case {
        axes: [AxisChoice; 2],
        across: f32,
        up: f32,
    },
    Yearly(Lang),
    Odds(Lang),
    Hunt(Lang),
    Metrics(Lang),
    Code {
        process: usize,
        time: Micros,
        lang: Lang,
    },
    File(Format, Lang),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    Cards(Vec<Offer>),
    Fixed(String),
    Selection(FaultEffect),
    /// How the attempt breaks, if it does.
    OnlyLucky(Option<String>),
    /// In English and in Chinese, since it takes too long to search again.
    Table(Box<[Table; 2]>),
    Checklist(Vec<Item>),
    Map(Box<Map>),
    Case(String),
    Figures(Figures),
    Harm(Shown),
    News(String),
    Metrics(Metrics),
    Code(Code),
    File(File),
}

/// What a query is about.
struct Source {
    text: String,
    scenario: Scenario,
    plan: Plan,
}

impl Source {
    /// The user's own file, changed to say this.
    fn text_of(&self, scenario: &Scenario) -> String {
        patch(&self.text, &self.scenario, scenario)
    }
}

/// Invalid text gets no answer.
pub fn start(text: String, query: Query) -> Task<Answer> {
    Task::new(async move |outbox: &Outbox<Answer>| {
        let Ok((scenario, plan)) = plan::load(&text) else { return };
        let source = Source { text, scenario, plan };
        match query {
            Query::Cards => cards::offers(&source, outbox).await,
            Query::Fixed(fixes) => cards::apply(&source, &fixes, outbox).await,
            Query::Selection { fault, view } => selection::effect(&source, fault, view, outbox).await,
            Query::Exercise { goal, model, lang } => {
                let Ok(model) = parse(&model) else { return };
                let found = refute(&goal, &model, &source.scenario, &outbox.budget).await;
                outbox.send(Answer::OnlyLucky(found.map(|found| lang.only_lucky(&found))));
            }
            Query::Table { scope, added } => safety::table(&source, scope, &added, outbox).await,
            Query::Checklist(lang) => safety::checklist(&source, lang, outbox).await,
            Query::Map { axes, lang, theme, width } => {
                map::fill(&source, &axes, lang, theme, width, outbox).await
            }
            Query::Case { axes, across, up } => map::case(&source, &axes, across, up, outbox),
            Query::Yearly(lang) => odds::yearly(&source, lang, outbox).await,
            Query::Odds(lang) => odds::over_seeds(&source, lang, outbox).await,
            Query::Hunt(lang) => hunt::break_it(&source, lang, outbox).await,
            Query::Metrics(lang) => run::metrics(&source, lang, outbox).await,
            Query::Code { process, time, lang } => {
                outbox.send(Answer::Code(run::code(&source, process, time, lang)))
            }
            Query::File(format, lang) => files::make(&source, format, lang, outbox).await,
        }
    })
}
