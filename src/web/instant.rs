//! What each client believes at the playhead, and what the store holds.

use tiny_sort::stable;
use yew::prelude::*;

use super::App;
use super::widgets::{group, text};
use crate::analysis::{Belief, Run, belief_at};
use crate::draw::{Palette, ranked_keys};
use crate::redis::{Answer, Atom, Key};
use crate::scenario::{MS, Micros, Party};
use crate::text::{Lang, page, timeline};

const LISTED: usize = 6;

fn row(class: String, name: String, value: String, is_wrong: bool) -> Html {
    group("div", "belief", [text("dt", class, name), text("dd", is_wrong.then_some("harm"), value)])
}

fn store_says(run: &Run, key: Key, time: Micros, lang: Lang) -> String {
    let (plan, history) = (&run.plan, &run.findings.history);
    let (first, voters) = (history.primary_at(time), plan.servers.voters());
    let reachable = (first..first + voters).filter(|&node| !history.is_down_at(Party::node(node), time));
    let name = |owner| match owner {
        Atom::Word(word) if let Some(thread) = plan.thread_of(word, key) => plan.thread_name(thread),
        _ => plan.names.atom_text(owner),
    };
    let mut owners: Vec<String> =
        reachable.clone().filter_map(|node| Some(name(history.lock_at(key, node, time)?.owner))).collect();
    stable::sort(&mut owners);
    match owners.as_slice() {
        [] => lang.of(if reachable.count() == 0 { timeline::DOWN } else { page::NO_KEY }).into(),
        [owner] if voters == 1 => lang.owner(owner),
        _ => lang.list(
            &owners
                .chunk_by(|a, b| a == b)
                .map(|same| lang.on_nodes(&same[0], same.len(), voters))
                .collect::<Vec<_>>(),
        ),
    }
}

impl App {
    pub fn shown_key(&self) -> Key {
        let run = self.editor.run();
        self.editor.key.filter(|key| key.index() < run.plan.lock_keys).unwrap_or_else(|| ranked_keys(run)[0])
    }

    pub fn instant(&self) -> Html {
        let (run, lang, key) = (self.editor.run(), self.lang(), self.shown_key());
        let (plan, history) = (&run.plan, &run.findings.history);
        let time = self.editor.playhead.min(history.end);
        let rivals = (0..plan.threads.len()).filter(|&thread| plan.threads[thread].key == key);
        let mut beliefs: Vec<(usize, Belief)> =
            rivals.map(|thread| (thread, belief_at(run, thread, time))).collect();
        if beliefs.len() > LISTED {
            stable::sort_by_key(&mut beliefs, |(_, belief)| !matches!(belief, Belief::Holds { .. }));
        }
        let rows = beliefs.iter().take(LISTED).map(|&(thread, belief)| {
            let process = plan.threads[thread].process;
            let value = lang.belief(belief, history.is_frozen_at(process, time));
            row(
                format!("hue-{}", Palette::hue(plan, process)),
                lang.believes(&plan.thread_name(thread)),
                value,
                belief == Belief::Holds { backed: false },
            )
        });
        let rest = (beliefs.len() > LISTED).then(|| {
            let holding =
                beliefs[LISTED..].iter().filter(|(_, belief)| matches!(belief, Belief::Holds { .. })).count();
            row(
                "muted".into(),
                lang.more_threads(beliefs.len() - LISTED),
                lang.holding_count(holding, beliefs.len() - LISTED),
                false,
            )
        });
        let store = row(String::new(), lang.says(lang.store(plan)), store_says(run, key, time, lang), false);

        let primary = history.primary_at(time);
        let pttl = (plan.servers.voters() == 1
            && !plan.servers.consensus
            && !history.is_down_at(Party::node(primary), time))
        .then(|| {
            let left_ms = history
                .lock_at(key, primary, time)
                .map_or(-2, |lock| lock.expires.map_or(-1, |expires| (expires - time - 1) / MS));
            text("pre", "muted", format!("> PTTL {}\n{}", plan.names.key_text(key), Answer::Int(left_ms)))
        });
        let heading =
            lang.at_time(&lang.instant(self.editor.playhead, plan.clock, self.editor.viewport().precision()));
        let parts = [
            text("h2", "caption at", heading),
            group("dl", "", rows.chain(rest).chain([store])),
            pttl.unwrap_or_default(),
        ];
        group("section", "instant panel card", parts)
    }
}
