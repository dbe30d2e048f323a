//! Our tree over the TOML parser's events must take and refuse what a full TOML library does.

use leaseline::scenario::{Cause, parse};
use proptest::prelude::*;

const LINES: &[&str] = &[
    "[a]",
    "[a.b]",
    "[a.b.c]",
    "[[a]]",
    "[[a.b]]",
    "[b]",
    "['a']",
    "a = 1",
    "b = 'x'",
    "a.b = 1",
    "b.c = 2",
    "a.b.c = true",
    "a = { b = 1 }",
    "b = { c.a = 1, c.b = 2 }",
    "a = { b = 1, b = 2 }",
    "a = []",
    "b = [{ a = 1 }, 2]",
    "c = 0x1f",
    "c = 1.5e3",
    "# note",
    "",
    "a = ",
    "a = \"\\q\"",
    "[a",
    "\"a\" = \"\"\"\nx\"\"\"",
];

proptest! {
    #![proptest_config(super::seeded(4000))]

    #[test]
    fn it_agrees_with_toml_edit_on_what_is_toml(lines in prop::collection::vec(prop::sample::select(LINES), 1..6)) {
        let text = lines.join("\n");
        let is_refused = parse(&text).is_err_and(|error| matches!(error.cause, Cause::Syntax(_)));
        prop_assert_eq!(is_refused, text.parse::<toml_edit::DocumentMut>().is_err(), "{}", text);
    }
}
