//! Who and what takes part in a run. Each id is a position in one of the plan's lists.

use index_vec::{Idx, define_index_type};

use crate::scenario::Limit;

/// The scenario's limits keep every list short enough for its id.
macro_rules! id {
    ($(#[$doc:meta])* $name:ident: $raw:ident) => {
        define_index_type! {
            $(#[$doc])*
            pub struct $name = $raw;
            MAX_INDEX = $raw::MAX as usize;
            DISABLE_MAX_INDEX_CHECK = cfg!(not(debug_assertions));
        }
    };
}

id!(
    /// A server that keeps locks. `r1` is the first.
    NodeId: u8
);
id!(ProcessId: u16);
id!(ThreadId: u32);
id!(
    /// One thread's dealings with one key.
    HoldId: u32
);
id!(
    /// A row of the database. Clients with the same `key` share one.
    RecordId: u32
);
id!(
    /// Something outside that jobs call.
    ServiceId: u32
);
id!(FaultId: u16);
id!(
    /// A recipe, its version and its settings.
    LibraryId: u16
);

impl ProcessId {
    pub const FIRST: ProcessId = ProcessId::from_raw_unchecked(0);
}

impl NodeId {
    /// The primary at time zero.
    pub const FIRST: NodeId = NodeId::from_raw_unchecked(0);
}

/// Consecutive ids, such as the threads of one process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ids<I> {
    pub first: I,
    pub count: usize,
}

impl<I: Idx> Ids<I> {
    /// The first so many.
    pub fn up_to(count: usize) -> Self {
        Ids { first: I::from_usize(0), count }
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = I> + ExactSizeIterator + Clone {
        let first = self.first.index();
        (first..first + self.count).map(I::from_usize)
    }

    pub fn contains(self, id: I) -> bool {
        self.first <= id && id.index() < self.first.index() + self.count
    }
}

/// Anything that sends messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Party {
    Node(NodeId),
    /// What notices a lost primary: the sentinels, or the other shards of a cluster.
    Detector,
    Database,
    Process(ProcessId),
}

impl Party {
    /// A small number that is this party's alone: the nodes, the detector, the database, then the processes.
    pub fn number(self) -> usize {
        const DETECTOR: usize = Limit::Nodes.most() as usize;
        match self {
            Party::Node(node) => node.index(),
            Party::Detector => DETECTOR,
            Party::Database => DETECTOR + 1,
            Party::Process(process) => DETECTOR + 2 + process.index(),
        }
    }

    pub fn as_node(self) -> Option<NodeId> {
        if let Party::Node(node) = self { Some(node) } else { None }
    }

    pub fn as_process(self) -> Option<ProcessId> {
        if let Party::Process(process) = self { Some(process) } else { None }
    }
}
