//! Puts imports above each sample and the stand-ins beside it, and has its language's tools check it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use crate::Result;
use crate::case::Case;
use crate::system::tool;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// A paragraph for each language. A line is a word, and what to import if a sample has that word.
const IMPORTS: &str = include_str!("imports.txt");

type Compiler = fn(&[&Case], &Path) -> Result<()>;

/// Each with its folder.
const LANGUAGES: [(&str, &str, Compiler); 4] = [
    ("Python", "python", python),
    ("JavaScript", "node", javascript),
    ("Go", "go", go),
    ("Java", "java", java),
];

/// Go refuses an import that is not used, or is there twice.
fn imports(case: &Case, spell: fn(&str) -> String) -> String {
    let mut paragraphs = IMPORTS.split("\n\n").filter_map(|paragraph| paragraph.split_once('\n'));
    let (_, lines) = paragraphs.find(|&(language, _)| language == case.sample.language).unwrap_or_default();
    let pairs = lines.lines().filter_map(|line| line.split_once(' '));
    let used = pairs.filter(|(word, _)| case.sample.code.contains(word));
    let mut imports: Vec<String> = used.map(|(_, import)| spell(import) + "\n").collect();
    imports.dedup();
    imports.concat()
}

fn write(path: &Path, text: &str) -> Result<()> {
    fs::create_dir_all(path.parent().ok_or("a file has a folder")?)?;
    Ok(fs::write(path, text)?)
}

fn run(command: &mut Command) -> Result<()> {
    let output = command.output()?;
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    if output.status.success() { Ok(()) } else { Err(format!("{:?}: {said}", command.get_program()).into()) }
}

pub fn all(cases: &[Case], folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    for (language, place, compile) in LANGUAGES {
        let own: Vec<&Case> = cases.iter().filter(|case| case.sample.language == language).collect();
        if !own.is_empty() {
            compile(&own, &folder.join(place))?;
        }
    }
    Ok(())
}

fn java(cases: &[&Case], folder: &Path) -> Result<()> {
    let mut by_jars: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for case in cases {
        let (file, imports) =
            (format!("{}/Job.java", case.module), imports(case, |it| format!("import {it};")));
        write(
            &folder.join(&file),
            &format!("package {};\n\n{imports}\n{}\n", case.module, case.sample.code),
        )?;
        by_jars.entry(case.target.installed()).or_default().push(file);
    }
    for (jars, files) in by_jars {
        let mut javac = Command::new("javac");
        // Some recipes are deprecated classes.
        javac.args(["--release", "25", "-Xlint:all,-path,-classfile,-deprecation", "-Werror", "-proc:none"]);
        javac.args(["-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8", "-d", "classes", "-cp"]);
        javac.arg(tool(&jars)?.join("*")).arg(format!("{ROOT}/tests/samples/stand-ins/StandIns.java"));
        run(javac.args(files).current_dir(folder))?;
    }
    Ok(())
}

fn python(cases: &[&Case], folder: &Path) -> Result<()> {
    write(&folder.join("stand_ins.py"), include_str!("stand-ins/stand_ins.py"))?;
    for case in cases {
        let text = format!("{}\n{}\n\n\nserve(run)\n", imports(case, str::to_string), case.sample.code);
        write(&folder.join(format!("{}.py", case.module)), &text)?;
    }
    // Python itself would find an unknown name only on the line's turn.
    let rules = ["--isolated", "--select", "B,E4,E7,E9,F", "--ignore", "F401"];
    run(Command::new(tool("python/bin/ruff")?).args(["check", "--no-cache"]).args(rules).arg(folder))
}

fn javascript(cases: &[&Case], folder: &Path) -> Result<()> {
    write(&folder.join("stand-ins.mjs"), include_str!("stand-ins/stand-ins.mjs"))?;
    std::os::unix::fs::symlink(tool("node/node_modules")?, folder.join("node_modules"))?;
    for case in cases {
        let (file, imports) = (format!("{}.mjs", case.module), imports(case, |it| format!("import {it};")));
        write(&folder.join(&file), &format!("{imports}\n{}\n\nawait serve(run);\n", case.sample.code))?;
    }
    // A job need not use all that is imported or assigned, or have a step inside each `try`.
    let rules = ["--rule", "no-unused-vars: off, no-useless-assignment: off, no-empty: off"];
    let mut eslint = Command::new(format!("{ROOT}/node_modules/.bin/eslint"));
    eslint.args(["--max-warnings", "0", "--config", &format!("{ROOT}/eslint.config.js")]);
    run(eslint.args(rules).current_dir(folder))
}

/// One program has every sample as a package, as linking takes seconds.
fn go(cases: &[&Case], folder: &Path) -> Result<()> {
    let (mut packages, mut entries) = (String::new(), String::new());
    for case in cases {
        let (module, imports) = (&case.module, imports(case, |it| format!("import {it}")));
        let serve = "func Serve(addresses []string) { serve(connect, run, addresses) }";
        let text = format!("package sample\n\n{imports}\n{}\n\n{serve}\n", case.sample.code);
        write(&folder.join(module).join("job.go"), &text)?;
        write(&folder.join(module).join("stand_ins.go"), include_str!("stand-ins/stand_ins.go"))?;
        packages += &format!("import {module} \"drivers/{module}\"\n");
        entries += &format!("\t\"{module}\": {module}.Serve,\n");
    }
    let table = format!("var samples = map[string]func([]string){{\n{entries}}}");
    let main = "func main() { samples[os.Args[1]](os.Args[2:]) }";
    write(
        &folder.join("main.go"),
        &format!("package main\n\nimport \"os\"\n{packages}\n{table}\n\n{main}\n"),
    )?;
    for file in ["go.mod", "go.sum"] {
        fs::copy(format!("{ROOT}/tests/conformance/drivers/go/{file}"), folder.join(file))?;
    }
    // Optimising takes seconds for each package that imports go-redis.
    let options = ["-buildvcs=false", "-gcflags=drivers/...=-N -l"];
    run(Command::new("go").arg("build").args(options).args(["-o", "program", "."]).current_dir(folder))?;
    run(Command::new("go").args(["vet", "./..."]).current_dir(folder))
}
