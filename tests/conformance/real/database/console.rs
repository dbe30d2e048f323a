//! The harness's own connection to a database, through that database's command-line client.

use std::fs::File;
use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{ChildStdout, Command, Stdio};

use crate::Result;
use crate::system::Process;

const END: &str = "end of answer";

pub struct Console {
    process: Process,
    output: Lines<BufReader<ChildStdout>>,
}

impl Console {
    /// The client must print only rows, and end at the first error.
    pub fn open(mut client: Command, log: &File) -> Result<Self> {
        let mut child =
            client.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log.try_clone()?).spawn()?;
        let output = BufReader::new(child.stdout.take().ok_or("no pipe")?).lines();
        Ok(Console { process: Process(child), output })
    }

    /// The rows, with tabs between their columns.
    pub fn ask(&mut self, statements: &str) -> Result<Vec<String>> {
        let mut input = self.process.0.stdin.as_ref().ok_or("no pipe")?;
        input.write_all(format!("{statements}\nSELECT '{END}';\n").as_bytes())?;
        let mut rows = Vec::new();
        for line in &mut self.output {
            match line? {
                line if line == END => return Ok(rows),
                row => rows.push(row),
            }
        }
        Err("the database refused a statement of the harness; see database.log".into())
    }
}
