//! A transaction pooler, such as PgBouncer. It lends a server connection for one statement at a time.

use std::collections::VecDeque;

use crate::net::ConnectionId;
use crate::scenario::Pooler;
use crate::server::Envelope;

/// How many server connections it keeps open.
pub const POOL_SIZE: u8 = 4;

#[derive(Clone)]
pub(super) struct Pool {
    order: Pooler,
    /// The longest idle is first.
    idle: VecDeque<u8>,
    /// The statements that found none idle.
    pub backlog: VecDeque<(ConnectionId, Envelope)>,
}

impl Pool {
    pub fn new(order: Pooler) -> Option<Pool> {
        (order != Pooler::None).then(|| Pool {
            order,
            idle: (0..POOL_SIZE).collect(),
            backlog: VecDeque::new(),
        })
    }

    pub fn lend(&mut self) -> Option<u8> {
        if self.order == Pooler::RoundRobin { self.idle.pop_front() } else { self.idle.pop_back() }
    }

    pub fn take_back(&mut self, number: u8) {
        self.idle.push_back(number);
    }

    /// The next statement that can have a connection now.
    pub fn next_waiting(&mut self) -> Option<(ConnectionId, Envelope)> {
        self.backlog.pop_front_if(|_| !self.idle.is_empty())
    }

    pub fn emptied(&self) -> Option<Pool> {
        Pool::new(self.order)
    }
}
