//! A process's lock library: one protocol for each real library, on what they all share.
//!
//! A [`Client`] is a state machine with no I/O. It takes calls, packets and timers, and asks its [`Host`] for effects.

mod context;
mod hold;
mod io;
mod library;
mod process;
mod protocol;
mod release;
mod renewal;
mod timer;
mod transport;
mod tries;
mod voters;
mod waitroom;

pub use hold::HoldSetup;
pub use library::{DEFAULT_LEASE, Library, Mode, Objection};
pub use process::{Client, Input, Signal};
pub use timer::{Caller, Timer, TimerName, Wake};
pub use voters::{Voter, Voters};

pub use crate::server::Backend;

use crate::net::{ConnectionId, Loss};
use crate::scenario::Micros;
use crate::server::Inbound;
use crate::trace::{Event, Exchange, Party, ProcessId};

/// What a client can ask of the world around it.
pub trait Host {
    fn now(&self) -> Micros;
    /// Any handshake is up to the client.
    fn open(&mut self, process: ProcessId, server: Party) -> ConnectionId;
    fn close(&mut self, connection: ConnectionId);
    /// Returns whether the packet is on its way.
    fn send(&mut self, connection: ConnectionId, packet: Inbound, loss: Loss) -> bool;
    /// Calls [`Timer::wake`] on that timer then.
    fn wake_at(&mut self, at: Micros, process: ProcessId, timer: TimerName);
    /// Gives the client this input at this instant, after whatever is due already.
    fn post(&mut self, process: ProcessId, input: Input);
    fn record(&mut self, event: Event);
    fn log(&mut self, exchange: Exchange);
    /// Counts a pass over so many items towards the limit on a run's events.
    fn charge(&mut self, items: usize);
}
