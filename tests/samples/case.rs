//! A scenario's sample, exactly as the Code tab shows it.

use leaseline::export::code::{self, Sample};
use leaseline::plan::{self, Plan};
use leaseline::trace::ProcessId;

use crate::stories::{self, Story};
use crate::targets::{self, Target};
use crate::{Result, generate};

/// With what would end a literal, start an escape or be filled in, in one language or another.
pub const KEY: &str = r#"订单 "7" \u000a {{key}} ${x} %s"#;

/// How many generated samples each main target and each other version compiles.
const GENERATED: (usize, usize) = (30, 6);

pub struct Case {
    pub name: String,
    /// Its package or file.
    pub module: String,
    pub target: Target,
    pub plan: Plan,
    pub sample: Sample,
    /// A generated case has none, and is only compiled.
    pub story: Option<&'static Story>,
}

impl Case {
    fn new(name: &str, target: Target, settings: &str, steps: &[&str]) -> Result<Case> {
        let mut text = format!("lock.recipe = '{}'\n", target.recipe.word());
        text.extend(target.version.map(|version| format!("lock.version = '{version}'\n")));
        if target.has_quorum() && !settings.contains("redis.topology") {
            text += "redis.topology = 'independent'\nredis.nodes = 3\n";
        }
        text += &settings.replace("; ", "\n");
        text += &format!("\nclient = [{{ name = 'A', key = '{KEY}', steps = {steps:?} }}]");
        let name = format!("{}/{name}", target.name());
        let (_, plan) = plan::load(&text).map_err(|error| format!("{name}: {error:?}"))?;
        let sample = code::call(&plan, ProcessId::FIRST, 0);
        let module = name.replace(|char: char| !char.is_ascii_alphanumeric(), "_");
        Ok(Case { name, module, target, plan, sample, story: None })
    }

    /// Whether the sample says so of a setting, such as `tries`, or of a step.
    pub fn cannot(&self, word: &str) -> bool {
        [" ", ","].iter().any(|after| self.sample.code.contains(&format!("cannot do {word}{after}")))
    }
}

pub fn all() -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for (seed, target) in (1..).zip(targets::all()) {
        for story in stories::all().filter(|story| story.is_for(&target)) {
            let case = Case::new(story.name, target, story.settings, story.steps)?;
            let is_played = !story.needs.iter().any(|word| case.cannot(word));
            cases.push(Case { story: is_played.then_some(story), ..case });
        }
        let count = if target.is_main { GENERATED.0 } else { GENERATED.1 };
        // Some combinations are no scenario, such as a lease of "none" under most recipes.
        let drawn = generate::jobs(seed).zip(1..).filter_map(|((settings, steps), number)| {
            Case::new(&format!("generated-{number}"), target, &settings, &steps).ok()
        });
        cases.extend(drawn.take(count));
    }
    Ok(cases)
}
