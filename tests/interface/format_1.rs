//! Files and links of format 1, which every release must open with the same measures. Never regenerate them.

use std::fs::read_to_string;

use leaseline::scenario::{link, parse};

use crate::support::{entries, meeting_expectations};

/// Where a real system showed the model wrong: a file, its line, and the right one. The changelog lists the causes.
const CORRECTIONS: [(&str, &str, &str); 2] = [
    // Redisson renews once more while an unlock is being resent.
    ("sentinel.toml", "lock_renew_total = 12", "lock_renew_total = 13"),
    ("sentinel.toml", "commands = 29", "commands = 30"),
];

const MEASURES_OF_FORMAT_1: usize = 17;

#[test]
fn stored_files_and_links_keep_their_meaning() {
    let mut files = entries("tests/fixtures/format-1");
    files.retain(|path| path.extension().is_some_and(|extension| extension == "toml"));
    assert_eq!(files.len(), 4);
    for path in files {
        let text = read_to_string(&path).unwrap();
        assert_eq!(parse(&text).unwrap().expect.amounts().count(), MEASURES_OF_FORMAT_1);
        let corrections = CORRECTIONS.iter().filter(|(file, ..)| path.ends_with(file));
        meeting_expectations(&corrections.fold(text.clone(), |text, (_, old, new)| text.replace(old, new)));
        assert_eq!(link::decode(&read_to_string(path.with_extension("link")).unwrap()), Ok(text));
    }
}

#[test]
fn times_of_day_with_no_quotes_open_and_can_be_edited() {
    use leaseline::scenario::{SECOND, Span, parse, patch};
    let text = "clock = 9:30:00 # 9:15\nclient = [{ name = 'A', start = 9:31:00..9:32:00.5 }]\n";
    let scenario = parse(text).unwrap();
    assert_eq!(scenario.clients[0].start.unwrap().span, Span::between(60 * SECOND, 120_500_000));
    let mut edited = scenario.clone();
    edited.seed = Some(2);
    let patched = patch(text, &scenario, &edited);
    assert!(patched.starts_with("clock = \"9:30:00\" # 9:15\n"), "{patched}");
    assert_eq!(parse(&patched).unwrap(), edited);
}
