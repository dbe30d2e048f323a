//! A job's calls of the real lock library.

use leaseline::client::Backend;
use leaseline::redis::{Atom, Word};
use leaseline::scenario::{Action, Anchor, LockMode, Micros, OnFail, Owner, Recipe, Sent};
use leaseline::trace::{CallResult, Ending, Event, HoldEvent, HoldId};

use super::Worker;
use crate::real::deployment::Effect;
use crate::real::owners::Call;

/// The thread's dealings with one key.
pub struct Hold {
    id: HoldId,
    pub depth: u32,
    acquisitions: u32,
    /// When its outermost lock call was made.
    called_at: Micros,
}

impl Hold {
    pub fn new(id: HoldId) -> Self {
        Hold { id, depth: 0, acquisitions: 0, called_at: 0 }
    }
}

impl Worker<'_> {
    fn note_hold(&self, key: usize, event: HoldEvent) {
        self.stage.log().record(Event::Hold(self.holds[key].id, event));
    }

    /// `key` is the place among the job's keys.
    pub(super) fn use_lock(&mut self, action: Action, key: usize) -> Result<(), Ending> {
        let library = self.stage.library(self.thread);
        if library.backend() == Backend::None {
            return Ok(());
        }
        let owner = self.announce(action, key);
        let call = Call { key: self.stage.plan().holds[self.holds[key].id].key, owner, action };
        self.stage.owners.calls.lock().unwrap().push(call);
        let reply = self.call(action, key, owner);
        self.stage.owners.calls.lock().unwrap().retain(|other| *other != call);
        let reply = reply?;
        let agreed = (reply != "error").then(|| reply.starts_with("yes"));
        let holds = !action.is_unlock() || self.holds[key].depth > 0;
        let effect = Effect { key: call.key, owner, action, holds };
        // What the call did to the key must be in the trace before its return is.
        self.stage.look_after_call((agreed == Some(true)).then_some(effect));
        let result = match (action, agreed) {
            (Action::Lock, Some(true)) => self.acquire(key, reply["yes".len()..].trim().parse().unwrap_or(0)),
            (Action::Lock, Some(false)) => CallResult::GaveUp,
            (Action::Lock, None) => CallResult::Failed,
            (_, held) if action.is_check() => CallResult::Checked { held },
            (_, was_ours) => CallResult::Unlocked { was_ours },
        };
        let is_early = self.stage.log().now() < self.holds[key].called_at + library.hold_at_least;
        if !holds && agreed == Some(true) && is_early {
            self.note_hold(key, HoldEvent::Kept(owner));
        }
        self.note_hold(key, HoldEvent::Returned(result));
        match action {
            _ if agreed == Some(true) => Ok(()),
            Action::Lock if library.on_fail != OnFail::Continue => Err(Ending::LockFailed),
            _ if action.is_check() => Err(Ending::Aborted),
            _ => Ok(()),
        }
    }

    /// Records the call, and returns the simulation's name for its owner.
    fn announce(&mut self, action: Action, key: usize) -> Word {
        let (plan, library) = (self.stage.plan(), self.stage.library(self.thread));
        let hold = &mut self.holds[key];
        // These count a re-entry and write nothing, so the owner stays the same.
        let is_local_reentry =
            hold.depth > 0 && matches!(library.recipe, Recipe::ZooKeeper | Recipe::ShedLock);
        hold.acquisitions += u32::from(action == Action::Lock && !is_local_reentry);
        let stem = plan.threads[self.thread].stem;
        let owner = match library.owner {
            Owner::Process => Word { stem: plan.processes[self.process].stem, serial: 0 },
            Owner::Thread => Word { stem, serial: 0 },
            // The driver stores the constant, and this beside it.
            Owner::Acquisition | Owner::Constant => Word { stem, serial: hold.acquisitions },
        };
        let is_inner = hold.depth > u32::from(action != Action::Lock);
        let writes = library.mode == LockMode::Write || (library.mode == LockMode::Upgrade && is_inner);
        let owner = owner.on_side(writes && library.recipe == Recipe::RedissonRw);
        if action == Action::Lock {
            if hold.depth == 0 {
                hold.called_at = self.stage.log().now();
            }
            let library = plan.processes[self.process].library_at(0);
            self.note_hold(key, HoldEvent::LockCalled { owner, library });
        } else if action.is_unlock() {
            hold.depth = hold.depth.saturating_sub(1);
            let ends_hold = hold.depth == 0;
            self.note_hold(key, HoldEvent::UnlockCalled { ends_hold });
        }
        owner
    }

    fn acquire(&mut self, key: usize, token: i64) -> CallResult {
        self.holds[key].depth += 1;
        if key == 0 {
            self.progress.token = token;
        }
        CallResult::Acquired { token }
    }

    fn call(&self, action: Action, key: usize, owner: Word) -> Result<String, Ending> {
        let plan = self.stage.plan();
        let owner = plan.names.atom_text(Atom::Word(owner));
        self.send(action.word(), plan.names.key_text(plan.holds[self.holds[key].id].key), &owner);
        loop {
            let reply = self.client.reply(self.lane)?;
            if let Some(value) = reply.strip_prefix("owner ") {
                self.stage.owners.add_alias(value, owner.to_string());
                self.client.driver.send("");
                continue;
            }
            let is_named = |sent: &&Sent| reply.strip_prefix("completed ") == Some(sent.word());
            let Some(&sent) = Sent::ALL.iter().find(is_named) else { return Ok(reply) };
            self.stage.look_after_call(None);
            self.stage.after(self.process, Anchor::Command(sent));
            self.client.driver.send("");
        }
    }
}
