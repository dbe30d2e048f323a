//! The protected resource: records behind a guard, and transactions on them. The token sequencer is here too.

mod record;
mod rules;

pub use rules::DataRules;

use index_vec::{IndexVec, index_vec};
use record::{Record, RowLock};
use rustc_hash::FxHashMap;

use super::{Host, Inbound, Operation, Outbound};
use crate::net::ConnectionId;
use crate::redis::Keyspace;
use crate::scenario::{Guard, Isolation, Micros};
use crate::trace::{Event, JobEvent, RecordId, Row, ThreadId};

#[derive(Clone, Copy, Debug)]
pub struct Query {
    pub statement: Statement,
    /// The fencing token, or 0.
    pub token: i64,
    pub record: RecordId,
    /// Whether its connection has begun a transaction. If not, the statement commits by itself.
    pub is_in_transaction: bool,
    /// Who asks, and in which of its jobs, for the trace.
    pub thread: ThreadId,
    pub job: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Statement {
    Read,
    ReadForUpdate,
    Write {
        /// The version that the job read.
        read: Option<u32>,
        /// The row as it takes it to be, after any writes of its own.
        known: Option<Row>,
    },
    /// With how long it takes.
    Commit(Micros),
    /// The client has closed the connection, or has died.
    HangUp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QueryResult {
    /// As the statement found it or left it.
    Row(Row),
    Refused,
    Committed,
    /// The database had closed the connection, and rolled its transaction back.
    Closed,
}

/// Something that the database has arranged to do on a connection.
#[derive(Clone, Copy, Debug)]
pub enum DatabaseTask {
    EndCommit(ConnectionId),
    /// Closes the connection, unless it has had more statements than this.
    CloseIfIdle(ConnectionId, u32),
}

/// What the database can ask of the world, besides what any server can.
pub trait DatabaseHost: Host {
    fn answer(&mut self, connection: ConnectionId, thread: ThreadId, result: QueryResult);
    fn plan(&mut self, at: Micros, task: DatabaseTask);
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Open,
    Committing,
    /// It was idle for too long, and its client has yet to learn that.
    Closed,
}

#[derive(Clone, Copy)]
struct Transaction {
    stage: Stage,
    record: RecordId,
    thread: ThreadId,
    /// Under repeatable read, the row as its first plain read found it.
    snapshot: Option<Row>,
    statements: u32,
}

#[derive(Clone)]
pub struct Database<'p> {
    rules: &'p DataRules,
    records: IndexVec<RecordId, Record>,
    transactions: FxHashMap<ConnectionId, Transaction>,
    sequencer: Keyspace,
}

impl<'p> Database<'p> {
    pub fn new(rules: &'p DataRules, records: usize) -> Self {
        let records = index_vec![Record::default(); records];
        Database { rules, records, transactions: FxHashMap::default(), sequencer: Keyspace::default() }
    }

    /// How many writes wait for a row, and commits are under way, for jobs that have moved on.
    pub fn late_writes(&self, is_abandoned: impl Fn(ConnectionId, ThreadId) -> bool) -> usize {
        let waiting = self.records.iter().flat_map(|record| &record.waiting);
        let writes = waiting.filter(|(_, query)| matches!(query.statement, Statement::Write { .. }));
        let commits = self.transactions.iter().filter(|(_, it)| it.stage == Stage::Committing);
        let pending =
            writes.map(|(on, query)| (*on, query.thread)).chain(commits.map(|(on, it)| (*on, it.thread)));
        pending.filter(|&(connection, thread)| is_abandoned(connection, thread)).count()
    }

    pub fn execute(&mut self, on: ConnectionId, query: &Query, host: &mut impl DatabaseHost) {
        let stage = match query.statement {
            _ if !query.is_in_transaction => Stage::Open,
            Statement::HangUp => self.transactions.get(&on).map_or(Stage::Closed, |it| it.stage),
            _ => self.note_statement(on, query),
        };
        match (query.statement, stage) {
            // A commit that has arrived goes through, whatever becomes of its client.
            (Statement::HangUp, Stage::Committing) => {}
            (Statement::HangUp, _) => self.end_transaction(on, false, host),
            (_, Stage::Closed) => host.answer(on, query.thread, QueryResult::Closed),
            (Statement::Commit(length), _) => {
                self.transactions.entry(on).and_modify(|it| it.stage = Stage::Committing);
                host.plan(host.now() + length, DatabaseTask::EndCommit(on));
            }
            _ if self.is_refused_on_sight(query) => self.run(on, query, host),
            _ => self.run_or_queue(on, query, host),
        }
    }

    fn note_statement(&mut self, on: ConnectionId, &Query { record, thread, .. }: &Query) -> Stage {
        let begun = Transaction { stage: Stage::Open, record, thread, snapshot: None, statements: 0 };
        let transaction = self.transactions.entry(on).or_insert(begun);
        transaction.statements += 1;
        transaction.stage
    }

    /// A read that raises the row's token is an update too.
    fn locks_row(&self, statement: Statement) -> bool {
        statement != Statement::Read || self.rules.guard == Guard::FencingReads
    }

    /// PostgreSQL neither waits for nor locks a row that the guard rules out as it was last committed. InnoDB locks first.
    fn is_refused_on_sight(&self, query: &Query) -> bool {
        let Statement::Write { known, .. } = query.statement else { return false };
        self.rules.isolation == Isolation::ReadCommitted
            && !self.records[query.record].committed.accepts(query, known, self.rules.guard)
    }

    fn run_or_queue(&mut self, on: ConnectionId, query: &Query, host: &mut impl DatabaseHost) {
        let locks_row = self.locks_row(query.statement);
        let record = &mut self.records[query.record];
        if let Some(lock) = record.lock.as_ref().filter(|lock| locks_row && lock.connection != on) {
            host.record(Event::Job(query.thread, JobEvent::WaitsForRow(lock.thread)));
            return record.waiting.push_back((on, *query));
        }
        if locks_row && query.is_in_transaction && record.lock.is_none() {
            let lock = RowLock {
                connection: on,
                thread: query.thread,
                contents: record.committed,
                writes: Vec::new(),
            };
            record.lock = Some(Box::new(lock));
        }
        self.run(on, query, host);
    }

    fn run(&mut self, on: ConnectionId, query: &Query, host: &mut impl DatabaseHost) {
        let result = match query.statement {
            Statement::Write { read, known } => self.write(on, query, read, known, host),
            _ => self.read(on, query, host),
        };
        host.answer(on, query.thread, result);
        if let Some(idle) = self.rules.idle_timeout
            && let Some(transaction) = self.transactions.get(&on)
        {
            host.plan(host.now() + idle, DatabaseTask::CloseIfIdle(on, transaction.statements));
        }
    }

    fn read(&mut self, on: ConnectionId, query: &Query, host: &mut impl DatabaseHost) -> QueryResult {
        let has_snapshot =
            self.rules.isolation == Isolation::RepeatableRead && !self.locks_row(query.statement);
        let record = &mut self.records[query.record];
        let (latest, is_own) = match record.lock_of(on) {
            Some(lock) => (lock.contents.read(query.token, self.rules.guard), !lock.writes.is_empty()),
            None => (record.committed.read(query.token, self.rules.guard), false),
        };
        // A transaction sees its own writes, whatever its snapshot.
        let transaction = (has_snapshot && !is_own).then(|| self.transactions.get_mut(&on)).flatten();
        let row = transaction.map_or(latest, |it| *it.snapshot.get_or_insert(latest));
        host.record(Event::Job(
            query.thread,
            JobEvent::Read { job: query.job, row, is_outdated: row != latest },
        ));
        QueryResult::Row(row)
    }

    fn write(
        &mut self,
        on: ConnectionId,
        query: &Query,
        read: Option<u32>,
        known: Option<Row>,
        host: &mut impl DatabaseHost,
    ) -> QueryResult {
        let Record { committed, lock, .. } = &mut self.records[query.record];
        let (contents, staged) = match lock.as_deref_mut().filter(|lock| lock.connection == on) {
            Some(RowLock { contents, writes, .. }) => (contents, Some(writes)),
            None => (committed, None),
        };
        let accepted = contents.write(query, known, self.rules.guard);
        let token = query.token.try_into().unwrap_or(0);
        let mut event = JobEvent::Write { job: query.job, read, token, accepted, taken: contents.row.taken };
        if let Some(staged) = staged.filter(|_| accepted) {
            staged.push(std::mem::replace(&mut event, JobEvent::Staged));
        }
        host.record(Event::Job(query.thread, event));
        if accepted { QueryResult::Row(contents.row) } else { QueryResult::Refused }
    }

    pub fn perform(&mut self, task: DatabaseTask, host: &mut impl DatabaseHost) {
        match task {
            DatabaseTask::EndCommit(on) => {
                if let Some(transaction) = self.transactions.get(&on) {
                    host.answer(on, transaction.thread, QueryResult::Committed);
                }
                self.end_transaction(on, true, host);
            }
            DatabaseTask::CloseIfIdle(on, statements) => {
                if let Some(&idle) = self.transactions.get(&on).filter(|it| it.statements == statements) {
                    self.end_transaction(on, false, host);
                    self.transactions.insert(on, Transaction { stage: Stage::Closed, ..idle });
                }
            }
        }
    }

    fn end_transaction(&mut self, on: ConnectionId, committed: bool, host: &mut impl DatabaseHost) {
        let Some(ended) = self.transactions.remove(&on).filter(|it| it.stage != Stage::Closed) else {
            return;
        };
        let record = &mut self.records[ended.record];
        host.charge(record.waiting.len());
        record.waiting.retain(|&(waiter, _)| waiter != on);
        if let Some(lock) = record.lock.take_if(|lock| lock.connection == on).filter(|_| committed) {
            record.committed = lock.contents;
            for write in lock.writes {
                host.record(Event::Job(ended.thread, write));
            }
        }
        host.record(Event::Job(ended.thread, JobEvent::TransactionEnded { committed }));
        while self.records[ended.record].lock.is_none()
            && let Some((waiter, query)) = self.records[ended.record].waiting.pop_front()
        {
            self.run_or_queue(waiter, &query, host);
        }
    }

    /// A lock client asks the sequencer for a token.
    pub fn receive(&mut self, from: ConnectionId, packet: &Inbound, host: &mut impl Host) {
        let answer = match packet {
            Inbound::Hello => Outbound::Welcome,
            Inbound::HangUp => return,
            Inbound::Request(envelope) => {
                let Operation::Redis(request) = envelope.operation else { return };
                let reply = request.run(&mut self.sequencer);
                self.sequencer.changes.clear();
                envelope.answer(reply)
            }
        };
        host.reply(from, answer);
    }
}
