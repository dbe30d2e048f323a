//! MariaDB's InnoDB, at its default level of repeatable read.

use std::path::{Path, PathBuf};
use std::process::Command;

use leaseline::plan::Plan;
use leaseline::scenario::SECOND;
use rustix::process::Signal;

use super::product::{Product, Server};
use super::sql::{NEW_ENTRY, TABLES};
use crate::Result;
use crate::system::tool;

pub struct MariaDb;

impl Product for MariaDb {
    fn name(&self) -> &'static str {
        "MariaDB"
    }

    fn program(&self) -> Result<PathBuf> {
        Ok(tool("mariadb/bin/mariadbd")?.canonicalize()?)
    }

    fn arguments(&self, plan: &Plan, folder: &Path, port: u16) -> Vec<String> {
        vec![
            "--no-defaults".into(),
            format!("--datadir={}", folder.display()),
            format!("--socket={}", folder.join("socket").display()),
            "--bind-address=127.0.0.1".into(),
            format!("--port={port}"),
            // With no accounts it starts on an empty folder.
            "--skip-grant-tables".into(),
            "--innodb-log-file-size=8M".into(),
            // A commit takes as long as its step says, and not as long as this machine's disk.
            "--innodb-flush-log-at-trx-commit=0".into(),
            // The model is InnoDB as in MySQL. From 11.6.2 this is on, and fails a write over a later commit.
            "--loose-innodb-snapshot-isolation=OFF".into(),
            format!("--idle-transaction-timeout={}", plan.data.idle_timeout.unwrap_or(0) / SECOND),
        ]
    }

    fn stop_signal(&self) -> Signal {
        Signal::KILL
    }

    fn console(&self, server: &Server) -> Result<Command> {
        let mut command = Command::new(tool("mariadb/bin/mariadb")?);
        command.args([
            "--no-defaults",
            "--batch",
            "--unbuffered",
            "--skip-column-names",
            "--protocol=socket",
        ]);
        command.arg("--socket").arg(server.folder().join("socket"));
        Ok(command)
    }

    fn schema(&self) -> String {
        format!(
            "CREATE DATABASE leaseline; USE leaseline;
            {TABLES}
            CREATE TRIGGER enter AFTER UPDATE ON record
              FOR EACH ROW INSERT INTO journal SELECT {NEW_ENTRY} FROM DUAL WHERE NEW.version <> OLD.version;"
        )
    }

    fn url(&self, port: u16) -> String {
        format!("jdbc:mariadb://127.0.0.1:{port}/leaseline?user=leaseline&sslMode=disable")
    }
}
