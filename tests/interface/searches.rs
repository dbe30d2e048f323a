//! The commands that take many runs, and those that read Markdown.

use super::command_line::leaseline;

const PAUSED: &str = "client = [{ name = 'A', work = '80s' }, { name = 'B', start = '2s', work = '6s' }]
fault = [{ kind = 'pause', on = 'A', at = '20s..30s', for = '27s' }]";

#[test]
fn odds_are_the_same_on_any_number_of_threads() {
    let [one, two] = ["1", "2"].map(|threads| {
        leaseline(&["odds", "-", "--runs", "300", "--json", "--threads", threads], PAUSED).out
    });
    assert_eq!(one, two);
    let odds: serde_json::Value = serde_json::from_str(&one).unwrap();
    let [low, share, high] = ["low", "share", "high"].map(|name| odds["double_hold"][name].as_f64().unwrap());
    assert!(odds["runs"] == 300 && 0.55 < low && low < share && share < high && high < 0.85, "{odds}");
}

#[test]
fn a_sweep_has_a_line_for_each_cell() {
    let csv = leaseline(
        &["sweep", "-", "--x", "fault.1.for=10s..40s", "--y", "client.B.threads=1..2", "--steps", "2x9"],
        PAUSED,
    )
    .out;
    let starts: Vec<String> =
        csv.lines().map(|line| line.split(',').take(3).collect::<Vec<_>>().join(",")).collect();
    assert_eq!(
        starts,
        [
            "fault.1.for_ms,client.B.threads,verdict",
            "10000,1,safe",
            "40000,1,double-hold",
            "10000,2,safe",
            "40000,2,double-hold"
        ]
    );
    assert!(leaseline(&["sweep", "-", "--svg", "--steps", "8"], PAUSED).out.starts_with("<svg"));
    let refused = leaseline(&["sweep", "-", "--x", "fault.2.for=1s..2s"], PAUSED);
    assert!(refused.code == 2 && refused.err.contains("fault.2.for"), "{}", refused.err);
}

#[test]
fn a_hunt_prints_a_scenario_that_breaks_and_keeps_its_comments() {
    let calm = format!("# mine\n{}", PAUSED.lines().next().unwrap());
    let broken = leaseline(&["hunt", "-"], &calm).out;
    assert!(
        broken.starts_with("# mine\n")
            && leaseline(&["run", "-"], &broken).out.starts_with("A and B both held")
    );
    assert_eq!(leaseline(&["hunt", "-", "--fault", "interrupt"], &calm).code, 1);
}

#[test]
fn fences_are_checked_and_drawn_by_file_and_line() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("fences");
    std::fs::create_dir_all(&folder).unwrap();
    let path = |name: &str| folder.join(name).to_str().unwrap().to_string();
    let fence =
        |writes| format!("```leaseline\nclient = [{{ name = 'A' }}]\nexpect.writes = {writes}\n```\n\n");
    std::fs::write(path("page.md"), format!("# Page\n\n{}{}", fence(1), fence(2))).unwrap();
    std::fs::write(path("prose.md"), "Nothing here.\n").unwrap();

    let checked = leaseline(&["check", &path("page.md"), &path("prose.md")], "");
    assert!(
        checked.code == 1 && checked.out.contains("page.md:10: writes is 1, expected 2"),
        "{}",
        checked.out
    );
    assert!(checked.out.ends_with("1 passed, 1 failed\n"));
    assert_eq!(leaseline(&["check", &path("prose.md")], "").code, 1);
    assert_eq!(leaseline(&["render", &path("page.md"), "-o", &path("figure.svg")], "").code, 0);
    assert!(
        ["figure.svg", "figure-2.svg"]
            .iter()
            .all(|name| std::fs::read_to_string(path(name)).unwrap().starts_with("<svg"))
    );
}
