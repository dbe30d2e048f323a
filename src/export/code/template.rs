//! A library's file in `samples/`, cut down to the lines that apply, and filled in.
//!
//! | In the file | Means |
//! |---|---|
//! | `{{name}}` | A phrase of the file, or else one of [`Settings::value`] |
//! | `line  ?a !b c\|d` | The line is kept if `a`, not `b`, and `c` or `d`. See [`Settings::holds`] |
//! | `@if a !b`, `@else`, `@end` | The same for several lines |
//! | `@let name` | A condition of the file's own, which holds if this line is kept |
//! | `@say name text` | A phrase, such as the call for a step. The last one counts |
//! | `@cannot key reason` | The library only has its default for that `[lock]` key |
//! | `@never key reason` | The library cannot do what that key now says, default or not |
//! | `@use part`, `@job` | Lines that several libraries share; the job's steps |

use super::settings::Settings;

fn part(name: &str) -> &'static str {
    match name {
        "go-elsewhere" => include_str!("../samples/parts/go-elsewhere.txt"),
        "java-polling" => include_str!("../samples/parts/java-polling.txt"),
        "jedis" => include_str!("../samples/parts/jedis.txt"),
        "redisson-client" => include_str!("../samples/parts/redisson-client.txt"),
        "python-client" => include_str!("../samples/parts/python-client.txt"),
        "python-polling" => include_str!("../samples/parts/python-polling.txt"),
        "python-watchdog" => include_str!("../samples/parts/python-watchdog.txt"),
        _ => unreachable!("a sample uses {name}, which is no part"),
    }
}

pub struct Template<'s> {
    settings: &'s Settings<'s>,
    lines: Vec<&'static str>,
    conditions: Vec<&'static str>,
    phrases: Vec<(&'static str, &'static str)>,
    /// The `[lock]` keys that the code does not follow, each with the reason.
    limits: Vec<(&'static str, &'static str)>,
}

impl<'s> Template<'s> {
    pub fn new(source: &'static str, settings: &'s Settings<'s>) -> Self {
        let mut template = Template {
            settings,
            lines: Vec::new(),
            conditions: Vec::new(),
            phrases: Vec::new(),
            limits: Vec::new(),
        };
        template.read(source);
        template
    }

    fn read(&mut self, source: &'static str) {
        let mut open_ifs: Vec<bool> = Vec::new();
        for line in source.lines() {
            let (line, conditions) = line.split_once("  ?").unwrap_or((line, ""));
            match first_word(line) {
                ("@if", conditions) => open_ifs.push(self.holds(conditions)),
                ("@else", _) => open_ifs.last_mut().into_iter().for_each(|holds| *holds = !*holds),
                ("@end", _) => _ = open_ifs.pop(),
                _ if open_ifs.contains(&false) || !self.holds(conditions) => {}
                ("@let", name) => self.conditions.push(name),
                ("@say", phrase) => self.phrases.push(first_word(phrase)),
                ("@cannot", limit) if !self.settings.is_changed(first_word(limit).0) => {}
                ("@cannot" | "@never", limit) => self.limits.push(first_word(limit)),
                ("@use", name) => self.read(part(name)),
                _ => self.lines.push(line),
            }
        }
    }

    pub fn holds(&self, conditions: &str) -> bool {
        let is_true = |name: &str| self.conditions.contains(&name) || self.settings.holds(name);
        let is_met = |term: &str| term.strip_prefix('!').map_or_else(|| is_true(term), |name| !is_true(name));
        conditions.split_whitespace().all(|choice| choice.split('|').any(is_met))
    }

    /// Why the code does not follow a key.
    pub fn limit(&self, key: &str) -> Option<String> {
        find(&self.limits, key).map(|reason| self.fill(reason, &[]))
    }

    /// `given` has the values that only the caller knows, such as a lock's variable.
    pub fn phrase(&self, name: &str, given: &[(&str, &str)]) -> Option<String> {
        find(&self.phrases, name).map(|phrase| self.fill(phrase, given))
    }

    /// What is given is never searched for names, so a user's key stays as it is.
    fn fill(&self, mut rest: &str, given: &[(&str, &str)]) -> String {
        let mut filled = String::new();
        while let Some((before, opened)) = rest.split_once("{{")
            && let Some((name, after)) = opened.split_once("}}")
        {
            let value = find(given, name).map(String::from).or_else(|| self.phrase(name, given));
            filled += before;
            filled += &value.unwrap_or_else(|| self.settings.value(name));
            rest = after;
        }
        filled + rest
    }

    /// The whole sample, with these lines as its job.
    pub fn around(&self, job: &[String]) -> Vec<String> {
        let mut lines = Vec::new();
        for line in &self.lines {
            match line.strip_suffix("@job") {
                Some(indent) => lines.extend(job.iter().map(|line| format!("{indent}{line}"))),
                None => lines.push(self.fill(line, &[])),
            }
        }
        lines
    }
}

fn first_word(line: &str) -> (&str, &str) {
    line.split_once(' ').unwrap_or((line, ""))
}

fn find<'t>(pairs: &[(&str, &'t str)], name: &str) -> Option<&'t str> {
    pairs.iter().rev().find(|(known, _)| *known == name).map(|&(_, text)| text)
}
