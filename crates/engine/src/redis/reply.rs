//! What Redis answers, with its exact error messages.

use super::Atom;

// Here and in `Error`, a whole word for the tag is quicker to copy than a packed one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u64)]
pub enum Reply {
    Ok,
    Nil,
    Int(i64),
    Bulk(Atom),
    /// An array of two integers, from a script.
    Pair(i64, i64),
    Error(Error),
}

impl From<bool> for Reply {
    fn from(yes: bool) -> Self {
        Reply::Int(yes.into())
    }
}

impl From<Option<Atom>> for Reply {
    fn from(value: Option<Atom>) -> Self {
        value.map_or(Reply::Nil, Reply::Bulk)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[repr(u64)]
pub enum Error {
    #[error("ERR syntax error")]
    Syntax,
    #[error("ERR value is not an integer or out of range")]
    NotInteger,
    #[error("ERR hash value is not an integer")]
    HashNotInteger,
    #[error("ERR increment or decrement would overflow")]
    Overflow,
    #[error("ERR invalid expire time in 'set' command")]
    SetExpiry,
    #[error("WRONGTYPE Operation against a key holding the wrong kind of value")]
    WrongType,
    #[error("READONLY You can't write against a read only replica.")]
    ReadOnly,
    #[error("NOREPLICAS Not enough good replicas to write.")]
    NoReplicas,
    #[error("CLUSTERDOWN The cluster is down")]
    ClusterDown,
    #[error("TRYAGAIN Multiple keys request during rehashing of slot")]
    TryAgain,
    #[error("NOSCRIPT No matching script. Please use EVAL.")]
    NoScript,
    /// Not from Redis: nothing listens on the node's port.
    #[error("Connection refused")]
    Refused,
    /// Not from Redis: the connection broke under the request.
    #[error("Connection reset")]
    Reset,
    /// Not from Redis: an etcd or ZooKeeper member that cannot reach a majority.
    #[error("No leader")]
    NoLeader,
    /// Not from Redis: the Lease has changed since its writer read it.
    #[error("Conflict")]
    Conflict,
}
