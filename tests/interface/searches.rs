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

fn json(arguments: &[&str], input: &str) -> serde_json::Value {
    let done = leaseline(arguments, input);
    assert_eq!(done.code, 0, "{}", done.err);
    serde_json::from_str(&done.out).unwrap()
}

#[test]
fn verify_gives_a_file_for_each_break_and_the_bounds_of_the_rest() {
    let design = "lock = { lease = '3s', wait = '0s' }\nclient = [{ name = 'A', work = '2s' }]";
    let verified = json(&["verify", "-", "--json", "--up-to", "4s"], design);
    assert_eq!(verified["longest_ms"], 4000);
    let result = |fault: &str, on: &str, harm: &str| {
        let mut results = verified["results"].as_array().unwrap().iter();
        results.find(|it| it["fault"] == fault && it["on"] == on && it["harm"] == harm)
    };
    let calm = result("none", "none", "double_hold").unwrap();
    assert!(calm["breaks"] == false && calm["outcome"] == "holds" && calm.get("scenario").is_none());
    assert_eq!(result("failover", "server", "double_hold"), None);
    let pause = result("pause", "client", "double_hold").unwrap();
    assert!((pause["smallest_ms"].as_f64().unwrap() - 2000.0).abs() < 20.0, "{pause}");
    assert_eq!(json(&["run", "-", "--json"], pause["scenario"].as_str().unwrap())["verdict"], "double-hold");

    let table = leaseline(&["verify", "-", "--up-to", "1s"], design).out;
    assert!(
        table.contains("Server restart      Breaks at any size") && table.contains("up to 1 s"),
        "{table}"
    );
    assert_eq!(leaseline(&["verify", "-", "--faults", "3"], design).code, 2);
}

#[test]
fn verify_compares_designs_on_one_job_and_lease() {
    let design = "lock = { lease = '3s', wait = '0s' }\nclient = [{ name = 'A', work = '2s' }]";
    let csv =
        leaseline(&["verify", "-", "--compare=csv", "--up-to", "10ms", "--with", "redis-py"], design).out;
    let has =
        |design: &str, cell: &str| csv.lines().any(|line| line.contains(design) && line.ends_with(cell));
    assert!(csv.starts_with("design,settings,fault,on,outcome,harm,smallest_ms\n"), "{csv}");
    assert!(has("Your design", "crash,server,breaks,bad_write,1"), "{csv}");
    assert!(has("Your design", "failover,server,impossible,,"), "{csv}");
    assert!(has("SETNX + EXPIRE", "crash,client,breaks,stuck,0"), "{csv}");
    assert!(has("redis-py", "crash,client,holds,,"), "{csv}");
    assert_eq!(leaseline(&["verify", "-", "--compare", "--with", "nothing"], design).code, 2);
}

#[test]
fn fixes_gives_each_card_its_whole_file() {
    let text = "# mine\nlock.watchdog = false\nexpect.verdict = 'double-hold'
        client = [{ name = 'A', work = '40s' }, { name = 'B' }]";
    let cards = json(&["fixes", "-", "--json"], text);
    let first = &cards["cards"][0];
    assert_eq!(
        [&first["name"], &first["rating"], &first["changes"][0]],
        ["Watchdog", "holds", "lock.watchdog = true"]
    );
    assert_eq!(first["protects"], serde_json::json!(["double_hold", "bad_write"]));
    let fixed = first["scenario"].as_str().unwrap();
    assert!(fixed.starts_with("# mine") && !fixed.contains("expect"), "{fixed}");
    assert_eq!(json(&["run", "-", "--json"], fixed)["verdict"], "safe");
    assert!(leaseline(&["fixes", "-"], fixed).out.starts_with("Nothing went wrong"));
}

#[test]
fn a_file_can_claim_that_its_design_holds_or_breaks() {
    let check = |claims: &str| {
        leaseline(
            &["check", "-"],
            format!("resource.guard = 'version-cas'\nclient = [{{ name = 'A' }}]\n{claims}"),
        )
    };
    assert_eq!(
        check("expect = { holds = ['pause client bad_write'], breaks = ['pause client double_hold'] }").code,
        0
    );
    let rows = [
        (
            "expect.holds = ['pause client double_hold']",
            1,
            "-:3: pause client double_hold: Breaks from 29.0 s",
        ),
        ("expect.holds = ['pause client duplicate_call']", 1, "these jobs cannot do that harm"),
        ("expect.holds = ['failover server stuck']", 1, "that fault cannot happen here"),
        ("expect.holds = ['pause client']", 2, "pause client bad_write"),
    ];
    for (claims, code, message) in rows {
        let checked = check(claims);
        assert!(
            checked.code == code && format!("{}{}", checked.out, checked.err).contains(message),
            "{}{}",
            checked.out,
            checked.err
        );
    }
}
