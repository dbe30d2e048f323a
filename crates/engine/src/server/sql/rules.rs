//! `[resource]`, with its defaults filled in.

use crate::scenario::{Duration, Guard, Isolation, Micros, Pooler, Resource, ResourceKind, Text};
use crate::trace::Row;

#[derive(Clone, Debug)]
pub struct DataRules {
    pub kind: ResourceKind,
    pub guard: Guard,
    /// How long a job waits for an answer.
    pub timeout: Micros,
    pub isolation: Isolation,
    pub idempotent_calls: bool,
    pub idle_timeout: Option<Micros>,
    pub pooler: Pooler,
    pub name: Option<Text>,
    pub verb: Option<Text>,
    pub value: Option<u64>,
}

impl DataRules {
    pub fn is_once(&self) -> bool {
        self.kind == ResourceKind::Once
    }

    /// How many writes a record has room for, if there is a limit.
    pub fn most_writes(&self) -> Option<u64> {
        if self.is_once() { Some(1) } else { self.value }
    }

    /// Whether a job that reads this finds the work done, or nothing left, and so neither calls nor writes.
    #[inline]
    pub fn is_used_up(&self, row: Row) -> bool {
        self.most_writes().is_some_and(|most| u64::from(row.taken) >= most)
    }

    /// Every key spelled out, to show what a key that is left out means.
    pub fn as_settings(&self) -> Resource {
        Resource {
            kind: Some(self.kind),
            guard: Some(self.guard),
            timeout: Some(Duration(self.timeout)),
            isolation: Some(self.isolation),
            idempotent_calls: Some(self.idempotent_calls),
            pooler: Some(self.pooler),
            ..Resource::default()
        }
    }
}
