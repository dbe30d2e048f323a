//! The protected resource: one record for each lock key, behind a guard. The token sequencer is here too.

use super::{Host, Inbound, Operation, Outbound};
use crate::net::ConnectionId;
use crate::redis::{Key, Keyspace};
use crate::scenario::Guard;
use crate::trace::{Event, JobEvent, ThreadId};

#[derive(Clone, Copy, Debug)]
pub struct Query {
    pub record: Key,
    pub statement: Statement,
    /// The fencing token, or 0.
    pub token: i64,
    /// Who asks, and in which of its jobs, for the trace.
    pub thread: ThreadId,
    pub job: u32,
}

#[derive(Clone, Copy, Debug)]
pub enum Statement {
    Read,
    Write {
        /// The version that the job read.
        read: Option<u32>,
        /// The version that it takes to be current, after any writes of its own.
        expected: Option<u32>,
    },
}

#[derive(Clone, Default)]
struct Record {
    /// How many writes it has taken.
    version: u32,
    highest_token: i64,
}

#[derive(Clone)]
pub struct Database {
    guard: Guard,
    records: Vec<Record>,
    sequencer: Keyspace,
}

impl Database {
    pub fn new(guard: Guard, records: usize) -> Self {
        Database { guard, records: vec![Record::default(); records], sequencer: Keyspace::default() }
    }

    /// Returns the record's version afterwards, or `None` for a write that the guard refused.
    pub fn execute(&mut self, query: &Query, host: &mut impl Host) -> Option<u32> {
        let Query { token, thread, job, .. } = *query;
        let record = &mut self.records[query.record.index()];
        match query.statement {
            Statement::Read => {
                if self.guard == Guard::FencingReads {
                    record.highest_token = record.highest_token.max(token);
                }
                host.record(Event::Job(thread, JobEvent::Read { job, version: record.version }));
                Some(record.version)
            }
            Statement::Write { read, expected } => {
                let accepted = match self.guard {
                    Guard::None => true,
                    Guard::Fencing | Guard::FencingReads => token >= record.highest_token,
                    Guard::VersionCas => expected == Some(record.version),
                    Guard::UniqueKey => record.version == 0,
                };
                if accepted {
                    record.version += 1;
                    record.highest_token = token;
                }
                let token = token.try_into().unwrap_or(0);
                host.record(Event::Job(thread, JobEvent::Write { job, read, token, accepted }));
                accepted.then_some(record.version)
            }
        }
    }

    /// A lock client asks the sequencer for a token.
    pub fn receive(&mut self, from: ConnectionId, packet: &Inbound, host: &mut impl Host) {
        let answer = match packet {
            Inbound::Hello => Outbound::Welcome,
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
