//! The fixes that change a job's steps. Each leaves steps as they are if it has nothing to mend.

use crate::scenario::{Action, Step};

fn position(steps: &[Step], action: Action) -> Option<usize> {
    steps.iter().position(|step| step.action == action)
}

fn replace(steps: &mut [Step], old: Action, new: Action) {
    steps.iter_mut().filter(|step| step.action == old).for_each(|step| step.action = new);
}

/// The first step that cannot be taken back.
fn first_effect(steps: &[Step]) -> Option<usize> {
    steps.iter().position(|step| matches!(step.action, Action::Write | Action::Call))
}

fn reads_before(steps: &[Step], end: usize) -> bool {
    steps[..end].iter().any(|step| step.action.is_read())
}

/// Gives a job that acts without having read a read, as soon as it has the lock.
pub(super) fn read_first(steps: &mut Vec<Step>) {
    if let Some(effect) = first_effect(steps).filter(|&effect| !reads_before(steps, effect)) {
        let lock = steps[..effect].iter().rposition(|step| step.action == Action::Lock);
        steps.insert(lock.map_or(0, |lock| lock + 1), Step::of(Action::Read));
    }
}

/// The places of the locks that no unlock follows.
fn open_locks<K: PartialEq>(steps: &[Step], key_of: impl Fn(&Step) -> K) -> Vec<usize> {
    let mut open: Vec<usize> = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let is_closed = |&lock: &usize| step.action.is_unlock() && key_of(&steps[lock]) == key_of(step);
        if step.action == Action::Lock {
            open.push(index);
        } else if let Some(place) = open.iter().rposition(is_closed) {
            open.remove(place);
        }
    }
    open
}

/// The last lock that is taken is the first to go.
pub(super) fn unlock_at_end(steps: &mut Vec<Step>) {
    for lock in open_locks(steps, |step| step.name.clone()).into_iter().rev() {
        steps.push(Step { name: steps[lock].name.clone(), ..Step::of(Action::Unlock) });
    }
}

pub(super) fn unlock_on_same_thread(steps: &mut [Step]) {
    replace(steps, Action::UnlockElsewhere, Action::Unlock);
}

/// Moves the unlocks that come before a place to just after it.
fn unlock_after(steps: &mut Vec<Step>, place: usize) {
    let last_lock = steps[..place].iter().rposition(|step| step.action == Action::Lock).unwrap_or(place);
    let unlocks: Vec<Step> = steps.extract_if(last_lock..place, |step| step.action.is_unlock()).collect();
    let after = place + 1 - unlocks.len();
    steps.splice(after..after, unlocks);
}

pub(super) fn write_inside_lock(steps: &mut Vec<Step>) {
    let last_effect = steps.iter().rposition(|step| matches!(step.action, Action::Write | Action::Call));
    if let Some(effect) = last_effect.filter(|_| position(steps, Action::Begin).is_none()) {
        unlock_after(steps, effect);
    }
}

/// Takes the locks before the transaction begins, and keeps them until it has committed.
pub(super) fn transaction_inside_lock(steps: &mut Vec<Step>) {
    let Some(commit) = position(steps, Action::Commit) else { return };
    unlock_after(steps, commit);
    let Some((begin, commit)) = position(steps, Action::Begin).zip(position(steps, Action::Commit)) else {
        return;
    };
    let locks: Vec<Step> = steps.extract_if(begin..commit, |step| step.action == Action::Lock).collect();
    steps.splice(begin..begin, locks);
}

/// Reads for update, in a transaction that lasts until the last write.
pub(super) fn lock_the_row(steps: &mut Vec<Step>) {
    let read = steps.iter().position(|step| step.action.is_read());
    let write = steps.iter().rposition(|step| step.action == Action::Write);
    let Some((read, write)) = read.zip(write).filter(|(read, write)| read < write) else { return };
    replace(steps, Action::Read, Action::ReadForUpdate);
    if position(steps, Action::Begin).is_none() {
        steps.insert(write + 1, Step::of(Action::Commit));
        steps.insert(read, Step::of(Action::Begin));
    }
}

/// Asks about the last lock that was taken, just before the first step that cannot be taken back.
pub(super) fn check_before_write(steps: &mut Vec<Step>) {
    replace(steps, Action::CheckExists, Action::Check);
    if let Some(effect) = first_effect(steps).filter(|_| position(steps, Action::Check).is_none()) {
        let lock = steps[..effect].iter().rfind(|step| step.action == Action::Lock);
        let name = lock.and_then(|lock| lock.name.clone());
        steps.insert(effect, Step { name, ..Step::of(Action::Check) });
    }
}

/// Takes a key before any that it would be nested in and that comes later in the alphabet. No key is held for less
/// of the job, so each still guards what it did.
pub(super) fn lock_in_order(steps: &mut [Step], own_key: &str) {
    let key_of = |step: &Step| step.name.clone().unwrap_or_else(|| own_key.into());
    let mut has_moved = false;
    for index in 0..steps.len() {
        let (key, held) = (key_of(&steps[index]), open_locks(&steps[..index], key_of));
        let is_new =
            steps[index].action == Action::Lock && held.iter().all(|&lock| key_of(&steps[lock]) != key);
        if let Some(&later) = held.iter().find(|&&lock| is_new && key_of(&steps[lock]) > key) {
            steps[later..=index].rotate_right(1);
            has_moved = true;
        }
    }
    // Unlocks that stand together then close their blocks from the inside out.
    for unlocks in
        steps.chunk_by_mut(|one, next| has_moved && one.action.is_unlock() && next.action.is_unlock())
    {
        unlocks.sort_by_cached_key(|step| std::cmp::Reverse(key_of(step)));
    }
}

/// Locks the record's own key, in a job that locks just one other.
pub(super) fn lock_the_record(steps: &mut [Step]) {
    let mut keys = steps.iter().filter(|step| step.action.is_on_lock()).map(|step| step.name.clone());
    let first = keys.next();
    if keys.all(|key| Some(key) == first) {
        steps.iter_mut().filter(|step| step.action.is_on_lock()).for_each(|step| step.name = None);
    }
}
