//! What each client believes at the playhead, and what the store holds.

use super::App;
use super::dom::{El, el, text};
use crate::analysis::{Belief, Run, belief_at};
use crate::draw::Palette;
use crate::redis::{Answer, Atom, Key};
use crate::scenario::{MS, Micros};
use crate::text::{Lang, page, timeline};
use crate::trace::{HoldId, Party};

const LISTED: usize = 6;

fn row(class: &str, name: &str, value: &str, is_wrong: bool) -> El {
    el("div belief")
        .with(text("dt", name).attr("class", class))
        .with(text(if is_wrong { "dd harm" } else { "dd" }, value))
}

fn store_says(run: &Run, key: Key, time: Micros, lang: Lang) -> String {
    let (plan, history) = (&run.plan, &run.findings.history);
    let (first, voters) = (history.primary_at(time), plan.servers.voters());
    let reachable =
        plan.servers.serving(first).iter().filter(|&node| !history.is_down_at(Party::Node(node), time));
    let name = |owner| match owner {
        Atom::Word(word) if let Some(hold) = plan.hold_of(word, key) => plan.holder_name(hold),
        _ => plan.names.atom_text(owner),
    };
    let mut owners: Vec<String> =
        reachable.clone().filter_map(|node| Some(name(history.lock_at(key, node, time)?.owner))).collect();
    owners.sort();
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
        self.editor.run().findings.key_to_show(self.editor.key)
    }

    pub fn instant(&self) -> El {
        if self.is_concealed() {
            return El::default();
        }
        let (run, lang, key) = (self.editor.run(), self.lang(), self.shown_key());
        let (plan, history) = (&run.plan, &run.findings.history);
        let time = self.editor.playhead.min(history.end);
        let rivals = plan.holds.indices().filter(|&hold| plan.holds[hold].key == key);
        let mut beliefs: Vec<(HoldId, Belief)> =
            rivals.map(|hold| (hold, belief_at(run, hold, time))).collect();
        let holds = |(_, belief): &(HoldId, Belief)| matches!(belief, Belief::Holds { .. });
        if beliefs.len() > LISTED {
            beliefs.sort_by_cached_key(|belief| !holds(belief));
        }
        let (listed, rest) = beliefs.split_at(beliefs.len().min(LISTED));
        let mut rows = el("dl");
        for &(hold, belief) in listed {
            let process = plan.holds[hold].process;
            let (name, value) = (
                lang.believes(&plan.holder_name(hold)),
                lang.belief(belief, history.is_frozen_at(process, time)),
            );
            rows.push(row(
                &format!("hue-{}", Palette::hue(plan, process)),
                &name,
                &value,
                belief == Belief::Holds { backed: false },
            ));
        }
        let holding = lang.holding_count(rest.iter().filter(|belief| holds(belief)).count(), rest.len());
        rows.push(row("muted", &lang.more_threads(rest.len()), &holding, false).only_if(!rest.is_empty()));
        rows.push(row("", &lang.says(lang.store(plan)), &store_says(run, key, time, lang), false));

        let primary = history.primary_at(time);
        let left_ms = history
            .lock_at(key, primary, time)
            .map_or(-2, |lock| lock.expires.map_or(-1, |expires| (expires - time - 1) / MS));
        let pttl =
            text("pre muted", &format!("> PTTL {}\n{}", plan.names.key_text(key), Answer::Int(left_ms)));
        let can_be_asked = plan.servers.voters() == 1
            && !plan.servers.consensus
            && !history.is_down_at(Party::Node(primary), time);
        let heading =
            lang.at_time(&lang.instant(self.editor.playhead, plan.clock, self.editor.viewport().precision()));
        el("section instant panel card")
            .with(text("h2 caption at", &heading))
            .with(rows)
            .with(pttl.only_if(can_be_asked))
    }
}
