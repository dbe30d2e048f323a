//! A Redis connection that keeps each reply exactly as it came.

use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::time::Duration;

use leaseline::redis::Answer;

use crate::Result;

pub struct Connection(BufReader<TcpStream>);

/// A command none of whose arguments has a space.
pub fn words(line: &str) -> Vec<String> {
    line.split(' ').map(String::from).collect()
}

impl Connection {
    pub fn open(port: u16) -> Result<Self> {
        let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(Duration::from_secs(60)))?;
        Ok(Connection(BufReader::new(stream)))
    }

    /// Sends the commands in one write, so that the server runs them with nothing in between.
    pub fn pipeline(&mut self, commands: &[Vec<String>]) -> Result<Vec<Answer>> {
        let mut bytes = Vec::new();
        for command in commands {
            write!(bytes, "*{}\r\n", command.len())?;
            command.iter().try_for_each(|word| write!(bytes, "${}\r\n{word}\r\n", word.len()))?;
        }
        self.0.get_mut().write_all(&bytes)?;
        commands.iter().map(|_| self.receive()).collect()
    }

    /// For commands that must succeed.
    pub fn ask(&mut self, line: &str) -> Result<Answer> {
        match self.pipeline(&[words(line)])?.remove(0) {
            Answer::Error(message) => Err(format!("{line}: {message}").into()),
            answer => Ok(answer),
        }
    }

    pub fn receive(&mut self) -> Result<Answer> {
        read(&mut self.0)
    }
}

/// One reply, or one command as an array.
pub fn read(input: &mut impl BufRead) -> Result<Answer> {
    let mut line = String::new();
    input.read_line(&mut line)?;
    Ok(match line.trim_end_matches("\r\n").split_at_checked(1).ok_or("Redis closed the connection")? {
        ("+", status) => Answer::Status(status.into()),
        ("-", message) => Answer::Error(message.into()),
        (":", number) => Answer::Int(number.parse()?),
        ("$" | "*", "-1") => Answer::Nil,
        ("$", length) => {
            let mut bytes = vec![0; length.parse::<usize>()? + 2];
            input.read_exact(&mut bytes)?;
            Answer::Bulk(String::from_utf8(bytes[..bytes.len() - 2].into())?)
        }
        ("*", length) => {
            Answer::Array((0..length.parse::<usize>()?).map(|_| read(input)).collect::<Result<_>>()?)
        }
        _ => return Err(format!("not a RESP2 reply: {line}").into()),
    })
}
