//! The protected resource: one record for each lock key, behind a guard. The token sequencer is here too.

use super::due::{Access, ClientDue, DatabaseDue};
use super::wire::Wire;
use crate::lock::{Acks, Response, SEQUENCER};
use crate::plan::Plan;
use crate::redis::Keyspace;
use crate::scenario::Guard;
use crate::trace::{JobEvent, Party, Sink};

#[derive(Clone, Default)]
struct Record {
    /// How many writes it has taken.
    version: u32,
    highest_token: i64,
}

pub(super) struct Database {
    records: Vec<Record>,
    sequencer: Keyspace,
}

impl Database {
    pub fn new(plan: &Plan) -> Self {
        Database { records: vec![Record::default(); plan.lock_keys], sequencer: Keyspace::default() }
    }

    pub fn handle(&mut self, due: &DatabaseDue, wire: &mut Wire<impl Sink>) {
        match *due {
            DatabaseDue::Read(access) => {
                let record = self.record(access, wire.plan);
                if wire.plan.guard == Guard::FencingReads {
                    record.highest_token = record.highest_token.max(access.token);
                }
                reply(
                    access,
                    JobEvent::Read { job: access.job, version: record.version },
                    Some(record.version),
                    wire,
                );
            }
            DatabaseDue::Write { access, read, expected } => {
                let record = self.record(access, wire.plan);
                let accepted = match wire.plan.guard {
                    Guard::None => true,
                    Guard::Fencing | Guard::FencingReads => access.token >= record.highest_token,
                    Guard::VersionCas => expected == Some(record.version),
                    Guard::UniqueKey => record.version == 0,
                };
                if accepted {
                    (record.version, record.highest_token) = (record.version + 1, access.token);
                }
                reply(
                    access,
                    JobEvent::Write {
                        job: access.job,
                        read,
                        token: access.token.try_into().unwrap_or(0),
                        accepted,
                    },
                    accepted.then_some(record.version),
                    wire,
                );
            }
            DatabaseDue::Token(envelope) => {
                let (caller, request) = (envelope.caller, envelope.message.request);
                let reply = request.run(&mut self.sequencer);
                self.sequencer.changes.clear();
                let response =
                    Response { call: envelope.message.call, voter: SEQUENCER, reply, acks: Acks::All };
                let due = ClientDue::Reply { caller, response, op: request.op, script: false, waited: false };
                wire.post_to_client(Party::Database, caller.process.into(), due);
            }
        }
    }

    fn record(&mut self, access: Access, plan: &Plan) -> &mut Record {
        &mut self.records[plan.hold(access.thread as usize).key.index()]
    }
}

fn reply(
    Access { thread, call, .. }: Access,
    event: JobEvent,
    version: Option<u32>,
    wire: &mut Wire<impl Sink>,
) {
    wire.note_job(thread as usize, event);
    let process = wire.plan.threads[thread as usize].process.index();
    wire.post_to_client(Party::Database, process, ClientDue::DatabaseReply { thread, call, version });
}
