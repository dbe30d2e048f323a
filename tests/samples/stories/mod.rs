//! What is done to a sample, and what must be seen. Each story has settings that no library has by default.

mod acquiring;
mod holding;
mod releasing;
mod sharing;
mod steps;

use leaseline::scenario::Recipe;

use crate::Result;
use crate::targets::Target;
use crate::trial::Trial;

pub struct Story {
    pub name: &'static str,
    /// Lines of a scenario, with `; ` between them.
    pub settings: &'static str,
    pub steps: &'static [&'static str],
    /// A sample that says it cannot do one of these settings or steps is only compiled.
    pub needs: &'static [&'static str],
    pub play: fn(&mut Trial) -> Result<()>,
    suits: fn(&Target) -> bool,
    is_for_every_version: bool,
    /// Whether it looks at the lock in its store, and not only at what the jobs do.
    looks_inside: bool,
}

const USUAL: Story = Story {
    name: "",
    settings: "",
    steps: &["lock", "work", "unlock"],
    needs: &[],
    play: |_| Err("a story says what to play".into()),
    suits: |target| target.recipe != Recipe::None,
    is_for_every_version: false,
    looks_inside: true,
};

const ON_REDIS: Story = Story { suits: Target::is_on_redis, ..USUAL };

impl Story {
    pub fn is_for(&self, target: &Target) -> bool {
        (self.suits)(target)
            && (target.is_plain() || !self.looks_inside)
            && (target.is_main || self.is_for_every_version)
    }
}

pub fn all() -> impl Iterator<Item = &'static Story> {
    [steps::STORIES, acquiring::STORIES, holding::STORIES, releasing::STORIES, sharing::STORIES]
        .into_iter()
        .flatten()
}
