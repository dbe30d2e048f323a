//! A connection that one hold has to itself, with one request under way at a time.

use super::session::transmit;
use crate::client::context::Context;
use crate::client::{Host, Input};
use crate::net::{ConnectionId, Loss};
use crate::redis::Word;
use crate::server::{Inbound, Operation, RequestId};
use crate::trace::{CallResult, NodeId, Party, SessionOp, SessionRequest};

#[derive(Clone, Debug, Default)]
pub(super) struct Line {
    connection: Option<ConnectionId>,
    pending: Option<(RequestId, SessionRequest)>,
    /// What the job's call returns when its thread is woken.
    pub result: Option<CallResult>,
}

impl Line {
    pub fn is_open(&self) -> bool {
        self.connection.is_some()
    }

    pub fn is_waiting(&self) -> bool {
        self.pending.is_some()
    }

    /// A connection comes from a warm pool, and so needs no handshake.
    pub fn send(&mut self, op: SessionOp, owner: Word, cx: &mut Context<impl Host>) {
        let connection = *self.connection.get_or_insert_with(|| {
            let connection = cx.io.host.open(cx.io.runtime.process, Party::Node(NodeId::FIRST));
            cx.shared.lines.insert(connection.socket, cx.hold.id);
            connection
        });
        let request = SessionRequest { op, session: 0, key: cx.hold.key, owner, is_idle: false };
        let envelope = cx.io.runtime.membership.envelope(cx.hold.id, request);
        self.pending = Some((envelope.id, request));
        transmit(&envelope, connection, cx.io.host);
    }

    pub fn request(&self, id: RequestId) -> Option<Operation> {
        self.pending.filter(|(own, _)| *own == id).map(|(_, request)| Operation::Session(request))
    }

    /// What was asked, if this is its reply.
    pub fn answered(&mut self, id: RequestId) -> Option<SessionOp> {
        self.pending.take_if(|(own, _)| *own == id).map(|(_, request)| request.op)
    }

    /// Returns the request that will now get no reply.
    pub fn close(&mut self, cx: &mut Context<impl Host>) -> Option<SessionOp> {
        if let Some(connection) = self.connection.take() {
            cx.shared.lines.remove(&connection.socket);
            cx.io.host.close(connection);
        }
        self.pending.take().map(|(_, request)| request.op)
    }

    /// Closes it, and tells the server.
    pub fn hang_up(&mut self, cx: &mut Context<impl Host>) {
        if let Some(connection) = self.connection {
            cx.io.host.send(connection, Inbound::HangUp, Loss::Retransmitted);
        }
        self.close(cx);
    }

    /// Ends the job's call.
    pub fn finish(&mut self, result: CallResult, cx: &mut Context<impl Host>) {
        self.result = Some(result);
        cx.io.host.post(cx.io.runtime.process, Input::Wake(cx.hold.id));
    }
}
