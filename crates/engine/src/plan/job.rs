//! A `[[client]]` table's steps, checked, with their keys and services numbered.

use crate::redis::Names;
use crate::scenario::{Action, Cause, Client, Isolation, Limit, LockMode, Micros, Span, Step};
use crate::trace::ServiceId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JobStep {
    pub action: Action,
    /// Every `work` and `commit` step has one.
    pub length: Option<Span>,
    /// For a step on a lock, which of the job's keys it is on.
    pub key: usize,
    pub service: Option<ServiceId>,
}

#[derive(Clone, Debug)]
pub struct Job {
    pub start: Span,
    pub steps: Vec<JobStep>,
    pub repeat: Option<Span>,
    /// As the file spells them: the client's own if it is used, then the others in order. The first gives the
    /// fencing token, so that all who lock the same keys compare the same counter.
    pub keys: Vec<String>,
}

impl Job {
    pub(super) fn new(client: &Client, services: &mut Names) -> Result<Job, Cause> {
        check(client.job())?;
        let keys = keys_of(client);
        let work = client.work.unwrap_or(Client::DEFAULT_WORK);
        let usual_length = |action| match action {
            Action::Work => Some(work),
            Action::Commit => Some(Step::DEFAULT_COMMIT),
            _ => None,
        };
        let planned = |step: &Step| JobStep {
            action: step.action,
            length: step.length.or(usual_length(step.action)),
            key: key_of(step, client).and_then(|key| keys.iter().position(|it| it == key)).unwrap_or(0),
            service: step
                .name
                .as_ref()
                .filter(|_| step.action == Action::Call)
                .map(|name| ServiceId::new(services.key(name).index())),
        };
        let steps = client.job().iter().map(planned).collect();
        Ok(Job { start: client.start.unwrap_or_default().span, steps, repeat: client.repeat, keys })
    }

    pub fn has(&self, action: Action) -> bool {
        self.steps.iter().any(|step| step.action == action)
    }

    /// Each step, with how often the job has that step's key locked as it begins.
    pub fn with_depths(&self) -> impl Iterator<Item = (&JobStep, usize)> {
        let mut depths = vec![0; self.keys.len()];
        self.steps.iter().map(move |step| {
            let depth = depths[step.key];
            depths[step.key] += usize::from(step.action == Action::Lock);
            depths[step.key] -= usize::from(step.action.is_unlock() && depth > 0);
            (step, depth)
        })
    }

    /// Whether this step is on the write side of a read-write lock.
    pub fn writes_at(&self, place: usize, mode: LockMode) -> bool {
        let is_inner = |(step, depth): (&JobStep, usize)| depth > usize::from(step.action != Action::Lock);
        mode == LockMode::Write
            || (mode == LockMode::Upgrade && self.with_depths().nth(place).is_some_and(is_inner))
    }

    /// Whether one lock covers each write, commit and call, and has done so since the read that it rests on.
    /// Under a snapshot, that is its transaction's first.
    pub fn keeps_data_inside_lock(&self, isolation: Isolation) -> bool {
        let mut depths = vec![0_u32; self.keys.len()];
        // For each key, whether it has been held since the read.
        let mut since_read: Option<Vec<bool>> = None;
        let (mut is_in_transaction, mut has_snapshot, mut has_written) = (false, false, false);
        self.steps.iter().all(|step| {
            match step.action {
                Action::Lock => depths[step.key] += 1,
                Action::Unlock | Action::UnlockElsewhere => {
                    depths[step.key] = depths[step.key].saturating_sub(1)
                }
                Action::Begin => (is_in_transaction, has_written) = (true, false),
                Action::Commit => (is_in_transaction, has_snapshot) = (false, false),
                Action::Read if has_snapshot => {}
                Action::Read | Action::ReadForUpdate => {
                    since_read = Some(vec![true; depths.len()]);
                    has_snapshot |= step.action == Action::Read
                        && is_in_transaction
                        && isolation == Isolation::RepeatableRead;
                }
                Action::Write => has_written = true,
                Action::Work | Action::Call | Action::Check | Action::CheckExists => {}
            }
            for (is_held, &depth) in since_read.iter_mut().flatten().zip(&depths) {
                *is_held &= depth > 0;
            }
            let is_covered =
                since_read.as_ref().map_or(depths.iter().any(|&it| it > 0), |it| it.contains(&true));
            let has_effect = matches!(step.action, Action::Write | Action::Call)
                || (step.action == Action::Commit && has_written);
            is_covered || !has_effect
        })
    }

    /// The places of the commits of a write that come when a key has been let go since the job's first read or write.
    /// Another key may still be held, but rivals need not want that one.
    pub fn commits_after_unlock(&self) -> impl Iterator<Item = usize> {
        let (mut has_data, mut has_unlocked, mut has_written) = (false, false, false);
        self.with_depths().enumerate().filter_map(move |(place, (step, depth))| {
            match step.action {
                Action::Unlock | Action::UnlockElsewhere => has_unlocked |= has_data && depth == 1,
                Action::Read | Action::ReadForUpdate => has_data = true,
                Action::Write => (has_data, has_written) = (true, true),
                Action::Begin => has_written = false,
                Action::Commit => {
                    has_data = false;
                    return (std::mem::take(&mut has_unlocked) && has_written).then_some(place);
                }
                Action::Lock | Action::Work | Action::Call | Action::Check | Action::CheckExists => {}
            }
            None
        })
    }

    /// Whether it writes in a transaction that it leaves open, and so rolls back.
    pub fn never_commits(&self) -> bool {
        let last_steps = self.steps.iter().rev().map(|step| step.action);
        let mut since_commit = last_steps.take_while(|&action| action != Action::Commit);
        since_commit.any(|action| action == Action::Write)
            && since_commit.any(|action| action == Action::Begin)
    }

    pub fn lengths(&self) -> impl Iterator<Item = Span> {
        self.steps.iter().filter_map(|step| step.length)
    }

    /// How long its steps take at the low end of each range, and at each tail's median.
    pub fn usual_length(&self) -> Micros {
        self.lengths().map(|length| length.low).sum()
    }

    /// How long its steps can take, with no waiting.
    pub fn longest(&self) -> Micros {
        self.lengths().map(|length| length.bounds().high).sum()
    }
}

fn key_of<'c>(step: &'c Step, client: &'c Client) -> Option<&'c str> {
    step.action.is_on_lock().then(|| step.name.as_deref().unwrap_or(client.own_key()))
}

/// A job with no step on a lock still has the client's key, which it then never holds.
fn keys_of(client: &Client) -> Vec<String> {
    let order = |key: &str| (key != client.own_key(), key.to_string());
    let mut keys: Vec<String> = Vec::new();
    for key in client.job().iter().filter_map(|step| key_of(step, client)) {
        if let Err(place) = keys.binary_search_by_key(&order(key), |known| order(known)) {
            keys.insert(place, key.into());
        }
    }
    keys.extend(keys.is_empty().then(|| client.own_key().into()));
    keys
}

fn check(steps: &[Step]) -> Result<(), Cause> {
    let mut is_in_transaction = false;
    for (index, step) in steps.iter().enumerate() {
        let name_length = step.name.iter().flat_map(|name| name.chars()).count();
        let result = match step.action {
            Action::Begin if is_in_transaction => Err(Cause::NestedTransaction),
            Action::Commit if !is_in_transaction => Err(Cause::NoTransaction),
            _ => Limit::NameLength.admit(name_length),
        };
        result.map_err(|cause| cause.in_step(index, &step.spell()))?;
        is_in_transaction ^= matches!(step.action, Action::Begin | Action::Commit);
    }
    Ok(())
}
