//! A job's dealings with the database, and with the services that it calls.

use super::Phase;
use crate::net::ConnectionId;
use crate::scenario::{Action, MS, Micros};
use crate::server::{Query, QueryResult, Statement};
use crate::sim::World;
use crate::sim::packet::{Packet, Payload};
use crate::trace::{Ending, Event, JobEvent, Party, ThreadId};

/// With no wait at all, no crash could fall between a call and the write that records it.
const SHORTEST_CALL: Micros = MS;

impl World<'_> {
    /// The service acts when it is called, however long it then takes to answer.
    pub(super) fn call_service(&mut self, thread: ThreadId, length: Micros) {
        let Some(service) = self.step_of(thread).service else { return };
        let drops_repeats = self.plan.data.idempotent_calls && self.plan.data.is_once();
        let took_effect =
            !drops_repeats || self.calls_made.insert((self.plan.threads[thread].record, service));
        let job = self.jobs[thread].number;
        self.env.record(Event::Job(thread, JobEvent::Called { job, service, took_effect }));
        self.wait(thread, Phase::Calling, length.max(SHORTEST_CALL));
    }

    /// As drivers do, it tells the database with the first statement.
    pub(super) fn begin_transaction(&mut self, thread: ThreadId) {
        self.jobs[thread].progress.transaction = Some(self.connect(thread));
        self.finish_step(thread);
    }

    /// The pool is never short.
    fn connect(&mut self, thread: ThreadId) -> ConnectionId {
        self.env.connections.open(self.plan.threads[thread].process, Party::Database)
    }

    fn send_statement(&mut self, thread: ThreadId, on: ConnectionId, statement: Statement) {
        let job = &self.jobs[thread];
        let query = Query {
            statement,
            token: job.progress.token,
            record: self.plan.threads[thread].record,
            is_in_transaction: job.progress.transaction.is_some(),
            thread,
            job: job.number,
        };
        self.env.send(on, Payload::Query(query));
    }

    /// Outside a transaction, each statement has a connection to itself.
    pub(super) fn query(&mut self, thread: ThreadId, statement: Statement) {
        let connection = self.jobs[thread].progress.transaction.unwrap_or_else(|| self.connect(thread));
        self.send_statement(thread, connection, statement);
        let own_time = if let Statement::Commit(length) = statement { length } else { 0 };
        self.wait(thread, Phase::Querying(connection), own_time + self.plan.data.timeout);
    }

    /// Closes whatever connection the job has, which rolls a transaction back.
    pub(super) fn leave_database(&mut self, thread: ThreadId) {
        if let Some(connection) = self.jobs[thread].progress.transaction {
            self.send_statement(thread, connection, Statement::HangUp);
            self.env.connections.close(connection);
            self.jobs[thread].progress.transaction = None;
        } else if let Phase::Querying(connection) = self.jobs[thread].phase {
            self.env.connections.close(connection);
        }
    }

    pub(in crate::sim) fn awaits(&self, thread: ThreadId, connection: ConnectionId) -> bool {
        self.jobs[thread].phase == Phase::Querying(connection)
    }

    pub(in crate::sim) fn on_query_result(
        &mut self,
        thread: ThreadId,
        on: ConnectionId,
        result: QueryResult,
    ) {
        if !self.awaits(thread, on) {
            return;
        }
        let was_read = self.step_of(thread).action.is_read();
        let job = &mut self.jobs[thread];
        job.timer.cancel();
        match result {
            QueryResult::Closed => {
                return self.fail_query(thread, JobEvent::TransactionLost, Ending::RolledBack);
            }
            QueryResult::Committed => job.progress.transaction = None,
            QueryResult::Refused => {}
            QueryResult::Row(row) => {
                job.progress.read = was_read.then_some(row).or(job.progress.read);
                // An update returns no row, so a job that has not read goes on subtracting in place.
                job.progress.known = job.progress.read.and(Some(row));
            }
        }
        if job.progress.transaction.is_none() {
            self.env.connections.close(on);
        }
        self.finish_step(thread);
    }

    /// Whether the packet is a write or a commit that no job waits for any more.
    pub(in crate::sim) fn is_late_write(&self, packet: &Packet) -> bool {
        let Payload::Query(query) = packet.payload else { return false };
        let is_final = match query.statement {
            Statement::Write { .. } => !query.is_in_transaction,
            statement => matches!(statement, Statement::Commit(_)),
        };
        is_final && !self.awaits(query.thread, packet.connection)
    }

    /// A write or a commit may yet arrive, and the job moves on. Without its read or its transaction, it cannot.
    pub(super) fn on_query_timeout(&mut self, thread: ThreadId) {
        let is_in_transaction = self.jobs[thread].progress.transaction.is_some();
        match self.step_of(thread).action {
            action if action.is_read() => self.fail_query(thread, JobEvent::ReadFailed, Ending::ReadFailed),
            Action::Write if is_in_transaction => {
                self.fail_query(thread, JobEvent::TransactionLost, Ending::RolledBack)
            }
            _ => {
                self.leave_database(thread);
                self.finish_step(thread);
            }
        }
    }

    fn fail_query(&mut self, thread: ThreadId, event: JobEvent, ending: Ending) {
        self.env.record(Event::Job(thread, event));
        self.leave(thread, ending, |_, depth| depth);
    }
}
