//! Format 1 takes a time of day without quotes in forms that TOML does not, such as `9:30:00` or
//! `09:30:00..09:31:00`. They get their quotes before the text is parsed.

use toml_edit::Datetime;
use toml_parser::Source;
use toml_parser::lexer::{Token, TokenKind};

/// Every line stays where it is.
pub(super) fn quoted(text: &str) -> String {
    let tokens = Source::new(text).lex().into_vec();
    let is_bare = |token: &Token| matches!(token.kind(), TokenKind::Atom | TokenKind::Dot);
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for run in tokens.chunk_by(|a, b| is_bare(a) && is_bare(b)).filter(|run| is_bare(&run[0])) {
        let (start, end) = (run[0].span().start(), run[run.len() - 1].span().end());
        let word = &text[start..end];
        if is_time(word) && word.parse::<Datetime>().is_err() {
            result.extend([&text[copied..start], "\"", word, "\""]);
            copied = end;
        }
    }
    result + &text[copied..]
}

fn is_time(word: &str) -> bool {
    word.starts_with(|char: char| char.is_ascii_digit())
        && word.contains(':')
        && word.chars().all(|char| char.is_ascii_digit() || ":.~".contains(char))
}
