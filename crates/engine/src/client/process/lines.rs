//! Hands packets and timers to the protocols that have a connection of their own.

use super::Client;
use crate::client::Host;
use crate::client::context::Context;
use crate::client::protocol::Protocol;
use crate::net::ConnectionId;
use crate::server::Outbound;
use crate::trace::HoldId;

impl Client<'_> {
    #[inline(never)]
    pub(super) fn receive_from_member(
        &mut self,
        connection: ConnectionId,
        packet: &Outbound,
        host: &mut impl Host,
    ) {
        let Some(&hold) = self.shared.lines.get(&connection.socket) else {
            return self.shared.sessions.receive(connection, packet, &mut self.runtime.membership, host);
        };
        let (hold, shared, io) = self.parts(hold, host);
        hold.protocol.on_packet(packet, &mut Context { hold: &mut hold.state, shared, io });
    }

    #[inline(never)]
    pub(super) fn ring_protocol(&mut self, hold: HoldId, host: &mut impl Host) {
        let (hold, shared, io) = self.parts(hold, host);
        hold.protocol.on_timer(&mut Context { hold: &mut hold.state, shared, io });
    }

    /// The process is about to die, and its machine will outlive it.
    pub fn hang_up(&mut self, host: &mut impl Host) {
        for place in 0..self.holds.len() {
            let (hold, shared, io) = self.parts(self.runtime.first_hold + place, host);
            hold.protocol.hang_up(&mut Context { hold: &mut hold.state, shared, io });
        }
    }
}
