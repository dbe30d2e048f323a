//! A Redis keyspace with the commands that locks use. It is told the time and knows no network.

mod channels;
mod command;
mod fair;
mod keyspace;
mod ledger;
mod lua;
mod names;
mod parse;
mod read_write;
mod reply;
mod script;
mod semaphore;

pub use channels::{Channels, Wakes};
pub use command::{Answer, Command};
pub use fair::QueueRules;
pub use keyspace::{Change, Entry, Keyspace, Value};
pub use ledger::Line;
pub use names::{Atom, Key, Names, Word};
pub use read_write::Renews;
pub use reply::{Error, Reply};
pub use script::{Layout, Op, Request};
