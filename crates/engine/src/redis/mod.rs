//! A Redis keyspace with the commands that locks use. It is told the time and knows no network.

mod channels;
mod command;
mod keyspace;
mod lua;
mod names;
mod parse;
mod reply;
mod script;

pub use channels::Channels;
pub use command::{Answer, Command};
pub use keyspace::{Change, Entry, Keyspace, Value};
pub use names::{Atom, Key, Names, Word};
pub use reply::{Error, Reply};
pub use script::{Layout, Op, Request};
