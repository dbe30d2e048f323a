//! A client's steps as a list of controls, and the menu that adds one.

use crate::editor::{self, JobEdit, Reach};
use crate::page::Msg;
use crate::scenario::time::spell_duration;
use crate::scenario::{Action, Place, Section, Step};
use crate::text::{Lang, page};
use crate::web::dom::{El, el};
use crate::web::widgets::{field, icon, icon_button, menu_to_add, select};

use super::settings::drafted;

fn edit(client: usize, edit: JobEdit, reach: Reach) -> Msg {
    Msg::Edit(editor::Action::EditJob(client, edit, reach))
}

fn actions(client: usize, lang: Lang) -> Vec<(String, String)> {
    let place = Place { section: Section::Client(client), key: "steps" };
    Action::WORDS.iter().map(|&word| (word.into(), lang.option(place, word))).collect()
}

pub fn add_step(client: usize, reach: Reach, lang: Lang) -> El {
    menu_to_add(lang.of(page::ADD_STEP), actions(client, lang))
        .choose(move |word| Some(edit(client, JobEdit::Add(word.parse().ok()?), reach)))
}

/// What is typed beside a step is a draft of the whole list, which `shown` is while it lasts.
fn argument(place: Place, steps: &[Step], index: usize, shown: &str, lang: Lang) -> El {
    let spelled = |steps: &[Step]| steps.iter().map(Step::spell).collect::<Vec<_>>();
    let before =
        [spelled(&steps[..index]), vec![format!("{} ", steps[index].action.word())]].concat().join(", ");
    let after = [vec![String::new()], spelled(&steps[index + 1..])].concat().join(", ");
    let drafted_part = shown.strip_prefix(&before).and_then(|rest| rest.strip_suffix(&after));
    let name = match steps[index].action {
        Action::Call => page::STEP_SERVICE,
        action if action.is_on_lock() => page::STEP_KEY,
        _ => page::STEP_LENGTH,
    };
    let input = field("input", lang.of(name), drafted_part.unwrap_or(&steps[index].argument()));
    let usual = (steps[index].action == Action::Commit).then(|| spell_duration(Step::DEFAULT_COMMIT.low));
    let input = input.attr("placeholder", usual.as_deref().unwrap_or(lang.of(name)));
    drafted(input, move |typed| Msg::Draft(place, format!("{before}{typed}{after}")))
}

pub fn step_list(place: Place, steps: &[Step], shown: &str, lang: Lang) -> El {
    let client = place.section.index().unwrap_or(0);
    let own = move |change| edit(client, change, Reach::OneClient);
    let actions = actions(client, lang);
    let mut list = el("ol steps");
    for (index, step) in steps.iter().enumerate() {
        let menu = select(lang.of(page::STEP), &actions, step.action.word())
            .choose(move |word| Some(own(JobEdit::Change(index, word.parse().ok()?))));
        let has_argument = step.action.takes_length() || step.action.is_on_lock();
        let earlier = own(JobEdit::Move { from: index, to: index.saturating_sub(1) });
        let item = el("li")
            .with(menu)
            .with(argument(place, steps, index, shown, lang).only_if(has_argument))
            .with(icon_button(icon::PREVIOUS, page::MOVE_UP, lang, earlier).enabled(index > 0))
            .with(
                icon_button(icon::CLOSE, page::DELETE, lang, own(JobEdit::Remove(index)))
                    .enabled(steps.len() > 1),
            );
        list.push(item.key(&index.to_string()));
    }
    list.with(el("li").key("add").with(add_step(client, Reach::OneClient, lang)))
}
