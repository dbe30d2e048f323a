//! Plays a scenario on real processes, and measures it with the simulation's own analysis.

mod abilities;
mod client;
mod clock;
pub mod database;
mod deployment;
mod driver;
mod ensemble;
mod faults;
mod jobs;
mod log;
mod owners;
mod playable;
mod proxy;
mod site;
mod standalone;
mod takers;
mod traffic;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use leaseline::analysis::Run;
use leaseline::client::Library;
use leaseline::plan::Plan;
use leaseline::scenario::{Micros, OnLoss, Scenario};
use leaseline::trace::{Ending, Party, RecordId, ServiceId, ThreadId, Trace};
use rustix::process::Signal;

use crate::Result;
use client::Client;
use database::{Database, PlayedRecords};
use deployment::{Deployment, Effect, LOOK_INTERVAL};
use driver::{Driver, Replies};
use faults::Agenda;
use log::Log;
use owners::Owners;
use proxy::Network;
use traffic::Traffic;

pub struct Played {
    pub run: Run,
    /// The most that the harness was late in doing or seeing something.
    pub lateness: Micros,
}

/// Everything that takes part in one run.
struct Stage {
    network: Arc<Network>,
    clients: Vec<Client>,
    deployment: Box<dyn Deployment>,
    owners: Owners,
    agenda: Mutex<Agenda>,
    /// With none, jobs use the played records.
    database: Option<Database>,
    records: PlayedRecords,
    calls_made: Mutex<BTreeSet<(RecordId, ServiceId)>>,
    unfinished: AtomicU32,
    /// The first thing that went wrong in the harness itself.
    failure: Mutex<Result<()>>,
}

/// Logs and the servers' files go into the folder.
pub fn play(scenario: &Scenario, plan: &Plan, series: &str, folder: &Path) -> Result<Played> {
    playable::check(scenario, plan)?;
    let (stage, replies) = Stage::set(scenario, plan, series, folder)?;
    let (trace, lateness) = stage.perform(replies);
    stage.failure.into_inner().unwrap()?;
    Ok(Played { run: Run::of(plan.clone(), trace), lateness })
}

impl Stage {
    fn set(scenario: &Scenario, plan: &Plan, series: &str, folder: &Path) -> Result<(Self, Vec<Replies>)> {
        let greetings = plan.processes.indices().map(|id| (driver::greeting(id), Party::Process(id)));
        let network = Arc::new(Network {
            plan: plan.clone(),
            log: Log::default(),
            traffic: Traffic::create(folder)?,
            disruptions: Mutex::default(),
            greetings: Mutex::new(greetings.collect()),
        });
        // One at a time, which leaves a core for the scenarios that are already running.
        static STARTING: Mutex<()> = Mutex::new(());
        // Redis starts too lightly to need a turn.
        let early_turn = (!plan.servers.is_redis()).then(|| STARTING.lock().unwrap());
        let deployment = deployment::start(&network, series, folder)?;
        let _turn = early_turn.unwrap_or_else(|| STARTING.lock().unwrap());
        let database = Database::start(&network, folder)?;
        let owners = Owners::new(plan);
        let (mut clients, mut all_replies) = (Vec::new(), Vec::new());
        for (id, process) in plan.processes.iter_enumerated() {
            let lock = scenario.clients[process.client].lock.over(&scenario.lock);
            let urls = database.as_ref().map(|database| database.urls(id));
            let (driver, mut replies) =
                Driver::start(plan, id, &lock, &deployment.entrances(id), urls, folder)?;
            driver::await_ready(&process.name, &mut replies, &owners)?;
            let library = plan.library_of(id, 0);
            let stop_after = (library.on_loss == OnLoss::Abort).then_some(library.stop_after);
            clients.push(Client::new(driver, process.threads.count, stop_after));
            all_replies.push(replies);
        }
        let one_off = plan.processes.iter().filter(|process| plan.jobs[process.client].repeat.is_none());
        let stage = Stage {
            network,
            clients,
            deployment,
            owners,
            agenda: Mutex::new(Agenda::new(plan)),
            database,
            records: PlayedRecords::new(plan.records),
            calls_made: Mutex::default(),
            unfinished: AtomicU32::new(one_off.map(|process| process.threads.count as u32).sum()),
            failure: Mutex::new(Ok(())),
        };
        Ok((stage, all_replies))
    }

    fn perform(&self, replies: Vec<Replies>) -> (Trace, Micros) {
        let (log, end) = (self.log(), self.plan().duration.expect("a real run has a duration"));
        std::thread::scope(|scope| {
            for (client, replies) in self.clients.iter().zip(replies) {
                scope.spawn(|| self.attempt(client.listen(replies, log)));
            }
            log.start();
            if self.plan().servers.goes_by_seats {
                self.attempt(self.deployment.look(&self.owners));
            }
            self.attempt(self.inject_due_faults());
            for thread in self.plan().threads.indices() {
                scope.spawn(move || jobs::Worker::new(self, thread).run());
            }
            while log.now() < end && self.failure.lock().unwrap().is_ok() {
                let next_fault = self.agenda.lock().unwrap().next_due().unwrap_or(end);
                log.sleep_until(next_fault.min(end).min(log.now() + LOOK_INTERVAL));
                self.attempt(self.inject_due_faults().and_then(|()| self.deployment.look(&self.owners)));
                self.attempt(self.database.as_ref().map_or(Ok(()), Database::look));
            }
            log.was_due(end);
            self.deployment.report_live_watchdogs(&self.owners);
            let result = log.finish(self.unfinished.load(SeqCst));
            self.network.disruptions.lock().unwrap().clear();
            for client in &self.clients {
                client.change(|state| state.stopped = Some(Ending::Finished));
                self.attempt(client.driver.process.signal(Signal::KILL));
            }
            result
        })
    }

    fn plan(&self) -> &Plan {
        &self.network.plan
    }

    fn log(&self) -> &Log {
        &self.network.log
    }

    fn library(&self, thread: ThreadId) -> &Library {
        self.plan().library_of(self.plan().threads[thread].process, 0)
    }

    fn look_after_call(&self, effect: Option<Effect>) {
        self.attempt(self.deployment.look_after_call(&self.owners, effect));
    }

    fn count_finished(&self) {
        self.unfinished.fetch_sub(1, SeqCst);
    }

    fn attempt(&self, result: Result<()>) {
        let mut failure = self.failure.lock().unwrap();
        if failure.is_ok() {
            *failure = result;
        }
    }
}
