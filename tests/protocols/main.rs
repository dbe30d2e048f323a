//! Each library's protocol on its own, against a fake that plays the servers' part by hand.

mod connections;
mod fake;
mod plain;
mod quorum;
mod redisson;
