//! A search that is run a slice at a time, and that reports as it goes.

use std::cell::Cell;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Waker};

use serde::{Deserialize, Serialize};

use super::Budget;

pub struct Outbox<A> {
    pub budget: Budget,
    latest: Cell<Option<A>>,
}

impl<A> Outbox<A> {
    /// Each answer is whole, and replaces the one before.
    pub fn send(&self, answer: A) {
        self.latest.set(Some(answer));
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Update<A> {
    pub answer: Option<A>,
    pub percent: u8,
    pub is_done: bool,
}

pub struct Task<A> {
    outbox: Rc<Outbox<A>>,
    work: Pin<Box<dyn Future<Output = ()>>>,
}

impl<A: 'static> Task<A> {
    pub fn new(work: impl AsyncFnOnce(&Outbox<A>) + 'static) -> Self {
        let outbox = Rc::new(Outbox { budget: Budget::default(), latest: Cell::new(None) });
        let own = outbox.clone();
        Task { outbox, work: Box::pin(async move { work(&own).await }) }
    }

    /// About a millisecond of work. It must not be called again once the update says that it is done.
    pub fn advance(&mut self) -> Update<A> {
        let is_done = self.work.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_ready();
        let (done, total) = self.outbox.budget.progress.get();
        Update { answer: self.outbox.latest.take(), percent: (100 * done / total.max(1)) as u8, is_done }
    }
}
