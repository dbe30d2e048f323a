//! What a client's jobs wait for: replies from its driver, and time in which the process runs.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex};

use leaseline::scenario::{Micros, SECOND};
use leaseline::trace::Ending;

use super::driver::{Driver, Replies};
use super::log::{Log, duration};

#[derive(Default)]
pub struct State {
    pub frozen_since: Option<Micros>,
    /// How long the pauses that are over lasted.
    pub frozen_for: Micros,
    /// Why the jobs must stop. `Finished` means that the run is over.
    pub stopped: Option<Ending>,
    /// In its running time, when a job that has been told of its loss ends.
    aborts_at: Option<Micros>,
    replies: Vec<VecDeque<String>>,
}

pub struct Client {
    pub driver: Driver,
    /// `None` if its job carries on after a loss.
    stop_after: Option<Micros>,
    state: Mutex<State>,
    changed: Condvar,
}

impl Client {
    pub fn new(driver: Driver, threads: usize, stop_after: Option<Micros>) -> Self {
        let state = State { replies: vec![VecDeque::new(); threads], ..State::default() };
        Client { driver, stop_after, state: Mutex::new(state), changed: Condvar::new() }
    }

    pub fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.state.lock().unwrap());
        self.changed.notify_all();
        result
    }

    /// Hands each line to its thread, until the process ends.
    pub fn listen(&self, replies: Replies, log: &Log) -> crate::Result<()> {
        for line in replies.map_while(Result::ok) {
            let (thread, reply) = line.split_once(' ').expect("a line begins with its thread");
            let thread: usize = thread.parse().expect("a thread is a number");
            self.change(|state| match reply {
                "lost" => state.aborts_at = self.stop_after.map(|after| log.now() - state.frozen_for + after),
                _ => state.replies[thread].push_back(reply.into()),
            });
        }
        self.change(|state| state.stopped.map(drop).ok_or("a driver ended by itself".into()))
    }

    /// Looks whenever the process runs. The look gives a result, or how long to wait at most.
    fn wait<T>(&self, mut look: impl FnMut(&mut State) -> Result<T, Micros>) -> Result<T, Ending> {
        let mut state = self.state.lock().unwrap();
        loop {
            state.stopped.map_or(Ok(()), Err)?;
            match if state.frozen_since.is_some() { Err(SECOND) } else { look(&mut state) } {
                Ok(result) => return Ok(result),
                Err(at_most) => state = self.changed.wait_timeout(state, duration(at_most)).unwrap().0,
            }
        }
    }

    pub fn reply(&self, thread: usize) -> Result<String, Ending> {
        self.wait(|state| state.replies[thread].pop_front().ok_or(SECOND))
    }

    /// Waits until a time, or until the process runs again after it.
    pub fn idle_until(&self, due: Micros, log: &Log) -> Result<(), Ending> {
        let frozen_before = self.state.lock().unwrap().frozen_for;
        self.wait(|state| if log.now() < due { Err(due - log.now()) } else { Ok(state.frozen_for) })
            .map(|frozen_for| log.was_due(due + frozen_for - frozen_before))
    }

    /// Lets this much running time pass, unless a loss ends the job first.
    pub fn work(&self, length: Micros, log: &Log) -> Result<(), Ending> {
        let due = self.wait(|state| Ok(log.now() - state.frozen_for + length))?;
        let (ended_at, is_aborted) = self.wait(|state| {
            let aborts_at = state.aborts_at.filter(|&at| at <= due);
            match aborts_at.unwrap_or(due) + state.frozen_for {
                end if log.now() < end => Err(end - log.now()),
                end => Ok((end, state.aborts_at.take_if(|_| aborts_at.is_some()).is_some())),
            }
        })?;
        log.was_due(ended_at);
        if is_aborted { Err(Ending::Aborted) } else { Ok(()) }
    }
}
