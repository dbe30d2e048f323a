//! The network: links that delay or lose packets, and connections that keep them in order.

mod connection;
mod link;

pub use connection::{ConnectionId, Connections, Direction, Loss, Socket};
pub use link::{Links, Sides};
