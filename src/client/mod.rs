//! The client libraries: what each does, with its version and settings.

mod library;
pub(crate) mod recipes;

pub use library::{Acquire, Backend, Backoff, CleanUp, FanOut, Library, Reconnect, ReleaseOrder, RenewTimer};
pub use recipes::is_checked_against_real;
