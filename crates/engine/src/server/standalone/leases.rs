//! Lease objects. The API server only stores them, and refuses a write over a version that has changed.

use super::{StandaloneTask, answer, schedule};
use crate::net::ConnectionId;
use crate::random::Chance;
use crate::redis::{Atom, Error, Key, Reply};
use crate::scenario::{MS, Micros, SECOND, Span};
use crate::server::{Envelope, Host, LeaseRecord, Outbound};
use crate::trace::{ChangedBy, Event, NodeId, SessionOp, SessionRequest, Stored};

#[derive(Clone, Default)]
struct Lease {
    record: LeaseRecord,
    /// The trace shows a holder only until its duration is over, since a rival that has watched may then take over.
    shown: Option<Stored>,
    checks_at: Option<Micros>,
}

#[derive(Clone)]
pub(super) struct Leases {
    leases: Vec<Lease>,
    /// How far into a second of the wall clock the run begins.
    phase: Micros,
}

impl Leases {
    pub fn new(lock_keys: usize, mut chance: Chance) -> Self {
        let phase = chance.draw(Span::between(0, SECOND)).unwrap_or(0);
        Leases { leases: vec![Lease::default(); lock_keys], phase }
    }

    pub fn serve(
        &mut self,
        from: ConnectionId,
        envelope: &Envelope,
        request: &SessionRequest,
        host: &mut impl Host,
    ) {
        let renewed_in = ((envelope.sent_at + self.phase) / SECOND) as u32;
        let written = match request.op {
            SessionOp::PutLease { version, seconds } => {
                Some(LeaseRecord { version, holder: Some(request.owner), seconds, renewed_in })
            }
            SessionOp::EmptyLease { version } => {
                Some(LeaseRecord { version, holder: None, seconds: 1, renewed_in })
            }
            _ => None,
        };
        if let Some(record) = written {
            if record.version != self.leases[request.key.index()].record.version {
                let conflict = Reply::Error(Error::Conflict);
                return answer(from, envelope, envelope.answer(conflict), conflict, host);
            }
            let record = LeaseRecord { version: record.version + 1, ..record };
            self.write(request.key, record, ChangedBy::Hold(envelope.hold), host);
        }
        let record = self.leases[request.key.index()].record;
        let reply = written.map_or(record.holder.map(Atom::Word).into(), |_| Reply::Ok);
        answer(from, envelope, Outbound::Lease(envelope.id, record), reply, host);
    }

    fn write(&mut self, key: Key, record: LeaseRecord, by: ChangedBy, host: &mut impl Host) {
        let expires = Some((host.now() / MS + 1) * MS + Micros::from(record.seconds) * SECOND);
        let lock = record.holder.map(|holder| Stored { owner: Atom::Word(holder), expires });
        let lease = &mut self.leases[key.index()];
        lease.record = record;
        if std::mem::replace(&mut lease.shown, lock) != lock {
            host.record(Event::Key { node: NodeId::FIRST, key, lock, by });
        }
        // A shorter duration must not wait for the check of a longer one.
        let is_sooner = lock.zip(lease.checks_at).is_none_or(|(lock, at)| lock.expires < Some(at));
        if is_sooner {
            self.watch(key, host);
        }
    }

    fn watch(&mut self, key: Key, host: &mut impl Host) {
        let lease = &mut self.leases[key.index()];
        if let Some(expires) = lease.shown.and_then(|lock| lock.expires) {
            lease.checks_at = Some(expires);
            schedule(expires, StandaloneTask::Lapse(key), host);
        }
    }

    pub fn look_at(&mut self, key: Key, host: &mut impl Host) {
        let (now, lease) = (host.now(), &mut self.leases[key.index()]);
        if lease.checks_at.take_if(|at| *at == now).is_none() {
            return;
        }
        if lease.shown.take_if(|lock| lock.expires <= Some(now)).is_some() {
            host.record(Event::Key { node: NodeId::FIRST, key, lock: None, by: ChangedBy::Expiry });
        }
        self.watch(key, host);
    }

    pub fn is_clear(&self) -> bool {
        self.leases.iter().all(|lease| lease.shown.is_none())
    }
}
