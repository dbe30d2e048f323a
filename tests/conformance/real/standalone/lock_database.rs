//! PostgreSQL as the keeper of advisory locks, behind PgBouncer if the scenario has a pooler.

use std::fs::File;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};

use leaseline::redis::{Atom, Word};
use leaseline::scenario::{Action, MS, Micros, Pooler};
use leaseline::server::POOL_SIZE;
use leaseline::trace::{ChangedBy, NodeId, Party, ProcessId, Seat, Stored};

use crate::Result;
use crate::real::database::console::Console;
use crate::real::database::postgresql::PostgreSql;
use crate::real::database::product::{Product, Server, spawn};
use crate::real::deployment::{Deployment, Effect, LOOK_INTERVAL};
use crate::real::driver::greeting;
use crate::real::owners::Owners;
use crate::real::proxy::{Fronts, Network, Proxy};
use crate::real::takers::Shown;
use crate::system::{Process, eventually, free_port, tool};

struct Running {
    _proxies: Vec<Proxy>,
    console: Console,
}

struct State {
    running: Option<Running>,
    _pooler: Option<Process>,
    server: Server,
    shown: Vec<Shown>,
    /// Behind a pooler, the owners whose lock calls have succeeded on each key.
    takers: Vec<Vec<Word>>,
    looked_at: Micros,
}

pub struct LockDatabase {
    network: Arc<Network>,
    fronts: Fronts,
    /// The pooler's, or else the database's.
    port: u16,
    log: File,
    state: Mutex<State>,
}

/// Its socket is in the database's folder, so the harness never reaches a stranger who took the port.
fn start_pooler(order: Pooler, server: &Server, log: &File) -> Result<(Process, u16)> {
    let (port, folder) = (free_port(), server.folder().display());
    let settings = format!(
        "[databases]\npostgres = host={folder} port={} user=leaseline\n\
         [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir = {folder}\nauth_type = any\n\
         pool_mode = transaction\ndefault_pool_size = {POOL_SIZE}\nserver_round_robin = {}\nserver_check_query =\n",
        server.port,
        u8::from(order == Pooler::RoundRobin),
    );
    std::fs::write(server.folder().join("pgbouncer.ini"), settings)?;
    // The server's user may be unable to reach the tools' folder.
    let program = server.folder().join("pgbouncer");
    std::fs::copy(tool("pgbouncer/bin/pgbouncer")?, &program)?;
    let mut command = Command::new(program);
    command.arg("pgbouncer.ini");
    let pooler = eventually("running PgBouncer", || spawn(&mut command, server.folder(), log))?;
    // Transactions side by side make it open all its connections.
    let begin = || {
        let mut client = PostgreSql.console(server)?;
        client.arg(format!("--port={port}"));
        let mut console = Console::open(client, log)?;
        console.ask("BEGIN;").map(|_| console)
    };
    let consoles: Vec<Console> =
        (0..POOL_SIZE).map(|_| eventually("starting PgBouncer", begin)).collect::<Result<_>>()?;
    for mut console in consoles {
        console.ask("COMMIT;")?;
    }
    Ok((pooler, port))
}

impl LockDatabase {
    pub fn start(network: &Arc<Network>, folder: &Path) -> Result<Self> {
        let plan = &network.plan;
        let log = File::options().create(true).append(true).open(folder.join("database.log"))?;
        let server = Server::start(&PostgreSql, plan, &log)?;
        let idle_timeout = plan.data.idle_timeout.unwrap_or(0) / MS;
        Console::open(PostgreSql.console(&server)?, &log)?
            .ask(&format!("ALTER ROLE leaseline SET idle_session_timeout = {idle_timeout};"))?;
        let pooler =
            (plan.data.pooler != Pooler::None).then(|| start_pooler(plan.data.pooler, &server, &log));
        let (_pooler, port) = pooler.transpose()?.unzip();
        let port = port.unwrap_or(server.port);
        let (shown, takers) = (vec![Shown::default(); plan.lock_keys], vec![Vec::new(); plan.lock_keys]);
        let state = Mutex::new(State { running: None, _pooler, server, shown, takers, looked_at: 0 });
        let database = LockDatabase {
            network: network.clone(),
            fronts: Fronts::for_each_process(plan),
            port,
            log,
            state,
        };
        database.open(&mut database.state.lock().unwrap())?;
        Ok(database)
    }

    fn open(&self, state: &mut State) -> Result<()> {
        let mut console = Console::open(PostgreSql.console(&state.server)?, &self.log)?;
        console.ask("SET idle_session_timeout = 0;")?;
        let _proxies = self.fronts.open(&self.network, Party::Node(NodeId::FIRST), self.port)?;
        state.running = Some(Running { _proxies, console });
        Ok(())
    }
}

impl Deployment for LockDatabase {
    fn entrances(&self, process: ProcessId) -> Vec<u16> {
        vec![self.fronts.port_for(process)]
    }

    fn look(&self, _: &Owners) -> Result<()> {
        let (plan, log) = (&self.network.plan, &self.network.log);
        let State { running, shown, takers, looked_at, .. } = &mut *self.state.lock().unwrap();
        let next_look = std::mem::replace(looked_at, log.now()) + LOOK_INTERVAL;
        for ((key, shown), takers) in plan.keys().zip(shown).zip(takers) {
            let query = format!(
                "SELECT application_name FROM pg_locks JOIN pg_stat_activity USING (pid) \
                 WHERE locktype = 'advisory' AND granted AND objid = hashtext('{}')::oid;",
                plan.names.key_text(key)
            );
            let session = running
                .as_mut()
                .map(|it| it.console.ask(&query))
                .transpose()?
                .and_then(|mut rows| rows.pop());
            takers.retain(|_| session.is_some());
            let process = plan.processes.indices().find(|&process| session == Some(greeting(process)));
            let named = process
                .map(|it| Word { stem: plan.threads[plan.processes[it].threads.first].stem, serial: 0 });
            let owner = if plan.servers.goes_by_seats { takers.first().copied() } else { named };
            // The end of its idle time is not shown, so an orphan that lasts until the end counts as stuck.
            let lock = owner.map(|owner| Stored { owner: Atom::Word(owner), expires: None });
            if lock != shown.lock {
                log.was_due(next_look);
            }
            let seats = takers.iter().copied().map(Seat::Holder).collect();
            shown.change_to(Shown { lock, seats }, (NodeId::FIRST, key), ChangedBy::Store, log);
        }
        Ok(())
    }

    fn look_after_call(&self, owners: &Owners, effect: Option<Effect>) -> Result<()> {
        if let Some(effect) = effect.filter(|_| self.network.plan.servers.goes_by_seats) {
            let takers = &mut self.state.lock().unwrap().takers[effect.key.index()];
            if effect.action == Action::Lock {
                takers.push(effect.owner);
            } else if effect.action.is_unlock() && !takers.is_empty() {
                takers.remove(takers.iter().position(|&taker| taker == effect.owner).unwrap_or(0));
            }
        }
        self.look(owners)
    }

    fn kill(&self, _: NodeId) -> Result<()> {
        let state = &mut *self.state.lock().unwrap();
        state.running = None;
        state.server.stop();
        Ok(())
    }

    fn restart(&self, _: NodeId) -> Result<()> {
        let state = &mut *self.state.lock().unwrap();
        state.server.restart(&PostgreSql, &self.log)?;
        self.open(state)
    }

    fn set_paused(&self, _: NodeId, _: bool) -> Result<()> {
        Err("the harness cannot pause PostgreSQL, which has a process for each session".into())
    }
}
