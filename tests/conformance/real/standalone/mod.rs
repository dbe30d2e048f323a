//! The lock servers that are one node and not Redis.

mod api_server;
mod lock_database;

pub use api_server::ApiServer;
pub use lock_database::LockDatabase;
