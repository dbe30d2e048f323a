//! How each language spells what a job needs.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Java,
    Python,
    Go,
    JavaScript,
}

use Language::{Go, Java, JavaScript, Python};

pub type Lines = Vec<String>;

impl Language {
    fn pick<T>(self, java: T, python: T, go: T, javascript: T) -> T {
        match self {
            Java => java,
            Python => python,
            Go => go,
            JavaScript => javascript,
        }
    }

    pub fn name(self) -> &'static str {
        self.pick("Java", "Python", "Go", "JavaScript")
    }

    pub fn comment(self, text: &str) -> String {
        format!("{} {text}", self.pick("//", "#", "//", "//"))
    }

    /// A literal that holds any text, on one line and with nothing invisible in it.
    pub fn quote(self, text: &str) -> String {
        let escaped = text.chars().map(|char| match char {
            '"' | '\\' => format!("\\{char}"),
            // Java reads `\u000a` as the line's end, even inside a literal.
            '\n' => "\\n".into(),
            '\r' => "\\r".into(),
            '\0'..='\u{1f}' | '\u{7f}'..='\u{9f}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' => {
                format!("\\u{:04x}", char as u32)
            }
            '\u{2066}'..='\u{2069}' | '\u{feff}' => format!("\\u{:04x}", char as u32),
            _ => char.into(),
        });
        format!("\"{}\"", escaped.collect::<String>())
    }

    /// A name that is given as `snake_case`.
    pub fn variable(self, name: &str) -> String {
        if self == Python {
            return name.into();
        }
        let mut words = name.split('_');
        let first = words.next().unwrap_or_default().to_string();
        first + &words.map(capital).collect::<String>()
    }

    /// A column of the row that the job has read.
    pub fn field(self, name: &str) -> String {
        match self {
            Java => format!("row.{name}()"),
            Go => format!("row.{}", capital(name)),
            Python | JavaScript => format!("row.{name}"),
        }
    }

    pub fn not(self, condition: &str) -> String {
        format!("{}{condition}", self.pick("!", "not ", "!", "!"))
    }

    pub fn all(self, conditions: &[String]) -> String {
        conditions.join(self.pick(" && ", " and ", " && ", " && "))
    }

    pub fn larger(self, a: &str, b: &str) -> String {
        format!("{}({a}, {b})", self.pick("Math.max", "max", "max", "Math.max"))
    }

    pub fn statement(self, code: &str) -> String {
        format!("{code}{}", self.pick(";", "", "", ";"))
    }

    fn truth(self, value: bool) -> String {
        if self == Python { capital(&value.to_string()) } else { value.to_string() }
    }

    pub fn new_flag(self, name: &str, value: bool) -> String {
        let (before, sign) = self.pick(("boolean ", "="), ("", "="), ("", ":="), ("let ", "="));
        self.statement(&format!("{before}{name} {sign} {}", self.truth(value)))
    }

    pub fn set_flag(self, name: &str, value: bool) -> String {
        self.statement(&format!("{name} = {}", self.truth(value)))
    }

    pub fn new_number(self, name: &str) -> String {
        let (before, after) =
            self.pick(("long ", " = 0"), ("", " = 0"), ("var ", " int64"), ("let ", " = 0"));
        self.statement(&format!("{before}{name}{after}"))
    }

    pub fn new_row(self) -> Option<String> {
        self.pick(Some("Row row;"), None, Some("var row Row"), Some("let row;")).map(String::from)
    }

    pub fn leave(self) -> String {
        self.pick("return;", "return", "return nil", "return;").into()
    }

    /// What tells the job to stop. The library's file sets it off. Go refuses a variable that nothing reads.
    pub fn new_stop(self, is_heeded: bool) -> Lines {
        let context = format!(
            "{}, stop := context.WithCancel(context.Background())",
            if is_heeded { "ctx" } else { "_" }
        );
        let go = [&context, "defer stop()"];
        let lines: &[&str] = self.pick(
            &["var stop = sessionLost;"],
            &["stop = threading.Event()"],
            &go,
            &["const stop = new AbortController();"],
        );
        lines.iter().map(|&line| line.into()).collect()
    }

    pub fn is_stopped(self) -> &'static str {
        self.pick("stop.isDone()", "stop.is_set()", "ctx.Err() != nil", "stop.signal.aborted")
    }

    pub fn work(self, can_stop: bool, length: &str) -> String {
        let stop = if can_stop { self.pick("stop", "stop", "ctx", "stop.signal") } else { "" };
        let name = if self == Go && can_stop { "workUntil" } else { "work" };
        let call = self.statement(&format!("{}{name}({stop})", self.pick("", "", "", "await ")));
        format!("{call}{}{}", self.pick(" ", "  ", " ", " "), self.comment(length))
    }

    /// A call of the application's own `db`, `services` or `sequencer`. An error ends the job.
    pub fn ask(self, result: Option<&str>, object: &str, method: &str, arguments: &[String]) -> Lines {
        let arguments = arguments.join(", ");
        if self == Go {
            let results = result.map_or("err".into(), |result| format!("{result}, err"));
            let condition = format!("{results} = {object}.{}({arguments}); err != nil", capital(method));
            return self.when(&condition, vec!["return err".into()]);
        }
        let target = result.filter(|&name| name != "_").map(|name| format!("{name} = ")).unwrap_or_default();
        vec![
            self.statement(&format!(
                "{target}{}{object}.{method}({arguments})",
                self.pick("", "", "", "await ")
            )),
        ]
    }

    pub fn roll_back(self) -> String {
        self.pick(
            "db.rollbackIfOpen();",
            "db.rollback_if_open()",
            "db.RollbackIfOpen()",
            "await db.rollbackIfOpen();",
        )
        .into()
    }

    /// Makes a call on another thread, and waits for it.
    pub fn elsewhere(self, call: &str) -> String {
        match self {
            Java => format!("CompletableFuture.runAsync(() -> {call}).join();"),
            Python => format!("ThreadPoolExecutor(1).submit(lambda: {call}).result()"),
            Go => format!("elsewhere(func() {{ {call} }})"),
            JavaScript => format!("await new Promise(setImmediate).then(async () => {call});"),
        }
    }

    fn indented(self, mut body: Lines) -> Lines {
        if self == Python {
            body = self.as_body(body);
        }
        body.iter().map(|line| format!("{}{line}", self.pick("    ", "    ", "\t", "  "))).collect()
    }

    /// Python has no empty blocks.
    pub fn as_body(self, mut body: Lines) -> Lines {
        if self == Python && body.iter().all(|line| line.starts_with('#')) {
            body.push("pass".into());
        }
        body
    }

    pub fn when(self, condition: &str, body: Lines) -> Lines {
        match (self, &body[..]) {
            (Java | JavaScript, [only]) if only.len() < 40 => vec![format!("if ({condition}) {only}")],
            (Java | JavaScript, _) => {
                [vec![format!("if ({condition}) {{")], self.indented(body), vec!["}".into()]].concat()
            }
            (Python, _) => [vec![format!("if {condition}:")], self.indented(body)].concat(),
            (Go, _) => [vec![format!("if {condition} {{")], self.indented(body), vec!["}".into()]].concat(),
        }
    }

    /// Runs `last` however `body` ends. In Go, that is when the function does.
    pub fn guarded(self, body: Lines, last: Lines) -> Lines {
        let line = |text: &str| vec![text.to_string()];
        match (self, &last[..]) {
            (Go, [only]) => [line(&format!("defer {only}")), body].concat(),
            (Go, _) => [line("defer func() {"), self.indented(last), line("}()"), body].concat(),
            (Python, _) => {
                [line("try:"), self.indented(body), line("finally:"), self.indented(last)].concat()
            }
            (Java | JavaScript, _) => {
                [line("try {"), self.indented(body), line("} finally {"), self.indented(last), line("}")]
                    .concat()
            }
        }
    }
}

fn capital(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..]
}
