//! One step of a job: `lock`, `lock order:42`, `work 5s`, `call erp 2s`.

use super::time::{normalize, spell_duration};
use super::{Action, Cause, MS, Span};

/// The most words in an action that is typed with spaces, as `read for update` is.
const MOST_WORDS: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub action: Action,
    /// The key of a step on a lock, if that is not the client's own, or the service that is called.
    pub name: Option<String>,
    /// A `work` step with none takes the client's `work`.
    pub length: Option<Span>,
}

impl Step {
    pub const DEFAULTS: &[Step] = &[
        Step::of(Action::Lock),
        Step::of(Action::Read),
        Step::of(Action::Work),
        Step::of(Action::Write),
        Step::of(Action::Unlock),
    ];

    /// What PostgreSQL took to put a commit on disk, with 16 clients at work.
    pub const DEFAULT_COMMIT: Span = Span::exactly(5 * MS);

    pub const fn of(action: Action) -> Self {
        Step { action, name: None, length: None }
    }

    pub fn parse(typed: &str) -> Result<Self, Cause> {
        let (action, rest) = split_action(typed)?;
        let (name, length) = match action {
            Action::Call => split_service(rest),
            _ if action.is_on_lock() => (rest, ""),
            _ if action.takes_length() || rest.is_empty() => ("", rest),
            _ => return Err(Cause::StepTakesNothing(action)),
        };
        if action == Action::Call && name.is_empty() {
            return Err(Cause::CallNeedsName);
        }
        let length = (!length.is_empty()).then(|| Span::parse(length)).transpose()?;
        Ok(Step { action, name: (!name.is_empty()).then(|| name.into()), length })
    }

    /// All that follows its action.
    pub fn argument(&self) -> String {
        let length = self.length.map(|length| length.spell(spell_duration));
        self.name.iter().cloned().chain(length).collect::<Vec<_>>().join(" ")
    }

    pub fn spell(&self) -> String {
        format!("{} {}", self.action.word(), self.argument()).trim_end().into()
    }
}

/// The longest action that the text begins with, and what is left.
fn split_action(typed: &str) -> Result<(Action, &str), Cause> {
    let typed = typed.trim();
    let gaps = typed.char_indices().filter(|(_, char)| char.is_whitespace()).map(|(end, _)| end);
    let split_at = |end: usize| Some((typed[..end].parse().ok()?, typed[end..].trim()));
    let longest = gaps.take(2 * MOST_WORDS).chain([typed.len()]).filter_map(split_at).last();
    // A length needs no space before it.
    let before_length = || {
        let number = typed.find(|char: char| char.is_numeric() || char == '.')?;
        split_at(number).filter(|(action, _): &(Action, _)| action.takes_length())
    };
    let unknown = || Cause::UnknownWord { word: typed.into(), options: Action::WORDS };
    longest.or_else(before_length).ok_or_else(unknown)
}

/// A service's name ends where a length begins.
fn split_service(text: &str) -> (&str, &str) {
    let begins_length = |&start: &usize| {
        let is_word = start == 0 || text[..start].ends_with(char::is_whitespace);
        let rest = normalize(&text[start..]);
        is_word && (rest.starts_with("p50") || rest.starts_with(|char: char| char.is_ascii_digit()))
    };
    let starts =
        text.char_indices().map(|(start, _)| start).take(super::Limit::NameLength.most() as usize + 2);
    let (name, length) = text.split_at(starts.filter(begins_length).min().unwrap_or(text.len()));
    (name.trim(), length)
}
