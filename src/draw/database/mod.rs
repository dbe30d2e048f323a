//! The database's lane: reads and writes, then calls of services, then a row for each thread's transactions.

mod accesses;
mod transactions;

use super::Subject;
use super::canvas::Canvas;
use super::lanes::Lane;
use crate::scenario::Action;
use crate::trace::ThreadId;

const ACCESSES: f32 = 56.0;
const CALLS: f32 = 22.0;
/// More threads than this share the rows.
const MOST_ROWS: usize = 3;

fn room_for_calls(subject: &Subject) -> f32 {
    if subject.plan.has(Action::Call) { CALLS } else { 0.0 }
}

fn transaction_rows(subject: &Subject) -> usize {
    let plan = subject.plan;
    let counts =
        plan.processes.iter().filter(|it| plan.jobs[it.client].has(Action::Begin)).map(|it| it.threads.count);
    counts.take(MOST_ROWS).sum::<usize>().min(MOST_ROWS)
}

pub(super) fn height(subject: &Subject) -> f32 {
    ACCESSES + room_for_calls(subject) + transaction_rows(subject) as f32 * transactions::ROW
}

pub(super) fn draw(subject: &Subject, lane: &Lane, canvas: &mut Canvas) {
    let plan = subject.plan;
    let record = plan.record_behind(subject.key);
    let threads: Vec<ThreadId> =
        plan.threads.indices().filter(|&it| plan.threads[it].record == record).collect();
    accesses::draw(subject, &threads, lane.y, lane.y + ACCESSES, canvas);
    let rows = transaction_rows(subject);
    let top = lane.y + ACCESSES + room_for_calls(subject) - 6.0;
    let with_transactions =
        threads.iter().filter(|&&thread| rows > 0 && plan.job_of(thread).has(Action::Begin));
    for (index, &thread) in with_transactions.take(transactions::MOST_THREADS).enumerate() {
        transactions::draw(subject, thread, top + (index % rows) as f32 * transactions::ROW, canvas);
    }
}
