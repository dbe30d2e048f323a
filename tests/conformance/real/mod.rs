//! Plays a scenario on real processes, and measures it with the simulation's own analysis.

mod client;
mod driver;
mod faults;
mod jobs;
mod log;
mod proxy;
mod servers;
mod watcher;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use leaseline::analysis::Run;
use leaseline::client::Library;
use leaseline::plan::Plan;
use leaseline::scenario::{Micros, Scenario};
use leaseline::trace::{Ending, Party, ThreadId, Trace};
use rustix::process::Signal;

use crate::Result;
use client::Client;
use driver::{Driver, Replies};
use faults::Agenda;
use log::Log;
use proxy::Network;
use servers::Site;
use watcher::Watcher;

pub struct Played {
    pub run: Run,
    /// The most that the harness was late in doing or seeing something.
    pub lateness: Micros,
}

/// Everything that takes part in one run.
struct Stage {
    network: Arc<Network>,
    clients: Vec<Client>,
    site: Site,
    watcher: Watcher,
    agenda: Mutex<Agenda>,
    database: Mutex<Vec<jobs::Record>>,
    unfinished: AtomicU32,
    /// The first thing that went wrong in the harness itself.
    failure: Mutex<Result<()>>,
}

/// Logs and the servers' files go into the folder.
pub fn play(scenario: &Scenario, plan: &Plan, series: &str, folder: &Path) -> Result<Played> {
    faults::check_playable(plan)?;
    let in_jobs = plan
        .jobs
        .iter()
        .flat_map(|job| job.steps.iter().filter_map(|step| step.length).chain([job.start]).chain(job.repeat));
    if in_jobs.chain([plan.latency, plan.servers.replication_lag]).any(|span| span.is_range()) {
        return Err("the harness cannot play a range of times".into());
    }
    if plan.lock_keys > 8 || plan.threads.len() > 32 {
        return Err("the harness cannot keep time with more than 8 keys or 32 threads".into());
    }
    if !scenario.changes.is_empty() {
        return Err("the harness cannot play a [[change]]".into());
    }
    let (stage, replies) = Stage::set(scenario, plan, series, folder)?;
    let (trace, lateness) = stage.perform(replies);
    stage.failure.into_inner().unwrap()?;
    Ok(Played { run: Run::of(plan.clone(), trace), lateness })
}

impl Stage {
    fn set(scenario: &Scenario, plan: &Plan, series: &str, folder: &Path) -> Result<(Self, Vec<Replies>)> {
        let greetings = plan.processes.indices().map(|id| (driver::greeting(id.index()), Party::Process(id)));
        let network = Arc::new(Network {
            plan: plan.clone(),
            log: Log::default(),
            disruptions: Mutex::default(),
            greetings: Mutex::new(greetings.collect()),
        });
        let site = Site::start(&network, series, folder)?;
        let ports = site.entrances(plan.servers.topology);
        // One at a time, which leaves a core for the scenarios that are already running.
        static STARTING: Mutex<()> = Mutex::new(());
        let _turn = STARTING.lock().unwrap();
        let (mut clients, mut all_replies, mut aliases) = (Vec::new(), Vec::new(), BTreeMap::new());
        for (index, process) in plan.processes.iter().enumerate() {
            let lock = scenario.clients[process.client].lock.over(&scenario.lock);
            let (driver, mut replies) = Driver::start(plan, index, &lock, &ports, folder)?;
            aliases.extend(driver::await_ready(&process.name, &mut replies)?);
            clients.push(Client::new(driver, process.threads.count));
            all_replies.push(replies);
        }
        let one_off = plan.processes.iter().filter(|process| plan.jobs[process.client].repeat.is_none());
        let stage = Stage {
            network,
            clients,
            site,
            watcher: Watcher::new(plan, aliases),
            agenda: Mutex::new(Agenda::new(plan)),
            database: Mutex::new(vec![jobs::Record::default(); plan.lock_keys]),
            unfinished: AtomicU32::new(one_off.map(|process| process.threads.count as u32).sum()),
            failure: Mutex::new(Ok(())),
        };
        Ok((stage, all_replies))
    }

    fn perform(&self, replies: Vec<Replies>) -> (Trace, Micros) {
        let (log, end) = (self.log(), self.plan().duration.expect("a real run has a duration"));
        std::thread::scope(|scope| {
            for (client, replies) in self.clients.iter().zip(replies) {
                scope.spawn(|| self.attempt(client.listen(replies)));
            }
            log.start();
            self.attempt(self.inject_due_faults());
            for thread in self.plan().threads.indices() {
                scope.spawn(move || jobs::Worker::new(self, thread).run());
            }
            while log.now() < end && self.failure.lock().unwrap().is_ok() {
                let next_fault = self.agenda.lock().unwrap().next_due().unwrap_or(end);
                log.sleep_until(next_fault.min(end).min(log.now() + watcher::INTERVAL));
                self.attempt(self.inject_due_faults().and_then(|()| self.look()));
            }
            log.was_due(end);
            self.report_live_watchdogs();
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
