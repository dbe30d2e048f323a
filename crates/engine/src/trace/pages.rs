//! The list that a trace is kept in.

use std::ops::Index;

const PAGE: usize = 1024;

/// It grows a page at a time. One vector would double to many megabytes, and WebAssembly's memory, which never
/// shrinks, would grow whenever no gap of that size was left.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pages<T> {
    full: Vec<Vec<T>>,
    /// Empty only if there are no others.
    last: Vec<T>,
}

impl<T> Pages<T> {
    #[inline]
    pub fn push(&mut self, item: T) {
        if self.last.len() == PAGE {
            self.turn_page();
        }
        self.last.push(item);
    }

    #[cold]
    fn turn_page(&mut self) {
        self.full.push(std::mem::replace(&mut self.last, Vec::with_capacity(PAGE)));
    }

    pub fn clear(&mut self) {
        self.full.clear();
        self.last.clear();
    }

    pub fn len(&self) -> usize {
        self.full.len() * PAGE + self.last.len()
    }

    pub fn is_empty(&self) -> bool {
        self.last.is_empty()
    }

    pub fn last(&self) -> Option<&T> {
        self.last.last()
    }

    pub fn pages(&self) -> impl DoubleEndedIterator<Item = &Vec<T>> + Clone {
        self.full.iter().chain([&self.last])
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + Clone {
        self.pages().flatten()
    }
}

impl<T> Default for Pages<T> {
    fn default() -> Self {
        Pages { full: Vec::new(), last: Vec::new() }
    }
}

impl<T> FromIterator<T> for Pages<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut pages = Pages::default();
        items.into_iter().for_each(|item| pages.push(item));
        pages
    }
}

impl<T> Index<usize> for Pages<T> {
    type Output = T;

    fn index(&self, position: usize) -> &T {
        let page = if position / PAGE == self.full.len() { &self.last } else { &self.full[position / PAGE] };
        &page[position % PAGE]
    }
}
