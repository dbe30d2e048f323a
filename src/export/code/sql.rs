//! The statements of a job's reads and writes, with the guard in them.

use super::language::Language;
use crate::scenario::Guard;
use crate::server::DataRules;

/// Text with a `?` for each argument, and the code of those.
pub struct Statement {
    pub text: String,
    pub arguments: Vec<String>,
}

impl Statement {
    fn new(text: &str) -> Self {
        Statement { text: text.into(), arguments: Vec::new() }
    }

    fn and(mut self, text: &str) -> Self {
        self.text += text;
        self
    }

    fn with(mut self, text: &str, argument: &str) -> Self {
        self.arguments.push(argument.into());
        self.and(text)
    }

    fn on_record(self) -> Self {
        self.with(" WHERE id = ?", "id")
    }
}

fn column(rules: &DataRules) -> &'static str {
    if rules.is_once() { "done" } else { "value" }
}

/// What `fencing-reads` does ahead of each read.
pub fn raise_token() -> Statement {
    Statement::new("UPDATE record SET ").with("token = GREATEST(token, ?)", "token").on_record()
}

pub fn read(rules: &DataRules, for_update: bool) -> Statement {
    let version = if rules.guard == Guard::VersionCas { ", version" } else { "" };
    let select = Statement::new(&format!("SELECT {}{version} FROM record", column(rules))).on_record();
    select.and(if for_update { " FOR UPDATE" } else { "" })
}

/// `earlier` counts the job's writes since its read, if it has read.
pub fn write(rules: &DataRules, earlier: Option<usize>, language: Language) -> Statement {
    let sign = if rules.value.is_some() { '-' } else { '+' };
    let computed = earlier.map(|count| format!("{} {sign} {}", language.field("value"), count + 1));
    let value = |statement: Statement, unread: &str| match &computed {
        _ if rules.is_once() => statement.and("TRUE"),
        Some(computed) => statement.with("?", computed),
        None => statement.and(unread),
    };
    if rules.guard == Guard::UniqueKey {
        let insert = Statement::new(&format!("INSERT INTO record (id, {})", column(rules)));
        let first = rules.value.map_or(1, |value| i128::from(value) - 1).to_string();
        return value(insert.with(" VALUES (?, ", "id"), &first).and(") ON CONFLICT DO NOTHING");
    }
    let update = Statement::new(&format!("UPDATE record SET {} = ", column(rules)));
    let update = value(update, &format!("value {sign} 1"));
    match rules.guard {
        Guard::None | Guard::UniqueKey => update.on_record(),
        Guard::Fencing | Guard::FencingReads => {
            update.with(", token = ?", "token").on_record().with(" AND token <= ?", "token")
        }
        Guard::VersionCas => {
            let update = update.and(", version = version + 1").on_record();
            match earlier {
                None => update.and(" AND version = NULL"),
                Some(0) => update.with(" AND version = ?", &language.field("version")),
                Some(count) => {
                    update.with(" AND version = ?", &format!("{} + {count}", language.field("version")))
                }
            }
        }
    }
}

/// The condition on which a job that has read still calls and writes.
pub fn has_work_left(rules: &DataRules, language: Language) -> Option<String> {
    if rules.is_once() {
        Some(language.not(&language.field("done")))
    } else {
        rules.value.map(|_| format!("{} > 0", language.field("value")))
    }
}
