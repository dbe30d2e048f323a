//! Keeps a run's exchanges.

use std::ops::Index;

use super::Exchange;

const PAGE: usize = 256;

/// It grows a page at a time. One vector would double to tens of megabytes, and WebAssembly's memory, which never
/// shrinks, would grow whenever no gap of that size was left.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Log {
    pages: Vec<Vec<Exchange>>,
}

impl Log {
    pub fn push(&mut self, exchange: Exchange) {
        match self.pages.last_mut() {
            Some(page) if page.len() < PAGE => page.push(exchange),
            _ => self.pages.push(vec![exchange]),
        }
    }

    pub fn len(&self) -> usize {
        self.pages.last().map_or(0, |last| (self.pages.len() - 1) * PAGE + last.len())
    }

    pub fn is_empty(&self) -> bool {
        self.pages.is_empty()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Exchange> + Clone {
        self.pages.iter().flatten()
    }
}

impl Index<usize> for Log {
    type Output = Exchange;

    fn index(&self, position: usize) -> &Exchange {
        &self.pages[position / PAGE][position % PAGE]
    }
}
