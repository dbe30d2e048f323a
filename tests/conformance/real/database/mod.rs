//! The database of a scenario with transactions or row locks: a real one, whose journal tells what it kept.

pub(super) mod console;
mod mariadb;
mod played;
pub(super) mod postgresql;
pub(super) mod product;
mod request;
pub mod sql;

pub use played::PlayedRecords;
pub use request::Request;

use std::collections::BTreeSet;
use std::fs::File;
use std::path::Path;
use std::sync::{Arc, Mutex};

use leaseline::client::Backend;
use leaseline::plan::Plan;
use leaseline::scenario::{Action, Isolation, Micros};
use leaseline::trace::{Event, Party, ProcessId, ThreadId};

use super::deployment::LOOK_INTERVAL;
use super::proxy::{Network, Proxy};
use crate::Result;
use console::Console;
use product::{Product, Server};

/// Each is played at its own default level. `None` for a scenario that needs no real database.
fn product(plan: &Plan) -> Option<&'static dyn Product> {
    let product: &dyn Product = match plan.data.isolation {
        Isolation::ReadCommitted => &postgresql::PostgreSql,
        Isolation::RepeatableRead => &mariadb::MariaDb,
    };
    is_needed(plan).then_some(product)
}

pub fn is_needed(plan: &Plan) -> bool {
    plan.has(Action::Begin) || plan.has(Action::ReadForUpdate)
}

/// With the version that is installed.
pub fn name(plan: &Plan) -> Result<Option<String>> {
    let keeper: Option<&dyn Product> =
        (plan.servers.backend == Backend::Database).then_some(&postgresql::PostgreSql);
    keeper.or(product(plan)).map(product::name_and_version).transpose()
}

struct Journal {
    console: Console,
    seen: BTreeSet<String>,
    looked_at: Micros,
}

pub struct Database {
    network: Arc<Network>,
    product: &'static dyn Product,
    /// Each thread has one connection, through a proxy of its own.
    proxies: Vec<Proxy>,
    journal: Mutex<Journal>,
    _server: Server,
}

impl Database {
    pub fn start(network: &Arc<Network>, folder: &Path) -> Result<Option<Self>> {
        let plan = &network.plan;
        let Some(product) = product(plan) else { return Ok(None) };
        let log = File::options().create(true).append(true).open(folder.join("database.log"))?;
        let server = Server::start(product, plan, &log)?;
        let mut console = Console::open(product.console(&server)?, &log)?;
        console.ask(&product.schema())?;
        console.ask(&sql::fill(plan.records))?;
        let open = |process| Proxy::between(network, Party::Process(process), Party::Database, server.port);
        Ok(Some(Database {
            network: network.clone(),
            product,
            proxies: plan.threads.iter().map(|thread| open(thread.process)).collect::<Result<_>>()?,
            journal: Mutex::new(Journal { console, seen: BTreeSet::new(), looked_at: 0 }),
            _server: server,
        }))
    }

    /// One for each of the process's threads.
    pub fn urls(&self, process: ProcessId) -> Vec<String> {
        let threads = self.network.plan.processes[process].threads.iter();
        threads.map(|thread| self.product.url(self.proxies[thread.index()].port)).collect()
    }

    /// Makes a statement take this much longer, whatever becomes of its client once it is sent.
    pub fn holding_back<T>(&self, thread: ThreadId, length: Micros, statement: impl FnOnce() -> T) -> T {
        let proxy = &self.proxies[thread.index()];
        proxy.hold_back_next_request(length);
        let result = statement();
        proxy.hold_back_next_request(0);
        result
    }

    /// Records the writes that another connection has come to see.
    pub fn look(&self) -> Result<()> {
        let log = &self.network.log;
        let journal = &mut *self.journal.lock().unwrap();
        let next_look = std::mem::replace(&mut journal.looked_at, log.now()) + LOOK_INTERVAL;
        for entry in journal.console.ask(sql::JOURNAL)? {
            if journal.seen.insert(entry.clone()) {
                let (thread, write) = sql::parse_entry(&entry)?;
                log.record(Event::Job(thread, write));
                log.was_due(next_look);
            }
        }
        Ok(())
    }
}
