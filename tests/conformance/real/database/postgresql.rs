//! PostgreSQL, at its default level of read committed.

use std::path::{Path, PathBuf};
use std::process::Command;

use leaseline::plan::Plan;
use leaseline::scenario::MS;
use rustix::process::Signal;

use super::product::{Product, Server};
use super::sql::{NEW_ENTRY, TABLES};
use crate::Result;
use crate::system::tool;

pub struct PostgreSql;

/// By its real path, which the server's user may reach where it cannot reach the link.
fn program(name: &str) -> Result<PathBuf> {
    Ok(tool(&format!("postgresql/bin/{name}"))?.canonicalize()?)
}

impl Product for PostgreSql {
    fn name(&self) -> &'static str {
        "PostgreSQL"
    }

    fn program(&self) -> Result<PathBuf> {
        program("postgres")
    }

    fn preparation(&self, folder: &Path) -> Result<Option<Command>> {
        let mut command = Command::new(program("initdb")?);
        command.args(["--no-sync", "--no-locale", "--auth=trust", "--username=leaseline"]).arg(folder);
        Ok(Some(command))
    }

    fn arguments(&self, plan: &Plan, folder: &Path, port: u16) -> Vec<String> {
        let idle_timeout = plan.data.idle_timeout.unwrap_or(0) / MS;
        vec![
            format!("-D{}", folder.display()),
            format!("--unix_socket_directories={}", folder.display()),
            "--listen_addresses=127.0.0.1".into(),
            format!("--port={port}"),
            // A commit takes as long as its step says, and not as long as this machine's disk.
            "--fsync=off".into(),
            format!("--idle_in_transaction_session_timeout={idle_timeout}"),
        ]
    }

    fn stop_signal(&self) -> Signal {
        Signal::QUIT
    }

    fn console(&self, server: &Server) -> Result<Command> {
        let mut command = Command::new(program("psql")?);
        command.args(["--no-psqlrc", "--quiet", "--tuples-only", "--no-align", "--field-separator=\t"]);
        command.args(["--set=ON_ERROR_STOP=1", "--username=leaseline", "--dbname=postgres"]);
        command.arg("--host").arg(server.folder()).arg(format!("--port={}", server.port));
        Ok(command)
    }

    fn schema(&self) -> String {
        format!(
            "{TABLES}
            CREATE FUNCTION enter() RETURNS trigger LANGUAGE plpgsql
              AS 'BEGIN INSERT INTO journal VALUES ({NEW_ENTRY}); RETURN NULL; END';
            CREATE TRIGGER enter AFTER UPDATE ON record
              FOR EACH ROW WHEN (NEW.version <> OLD.version) EXECUTE FUNCTION enter();"
        )
    }

    fn url(&self, port: u16) -> String {
        format!("jdbc:postgresql://127.0.0.1:{port}/postgres?user=leaseline&sslmode=disable")
    }
}
