//! What only a desktop or a server has: the command line, sockets, signals, key files, discovery, metrics and Agones.

pub mod address;
#[cfg(feature = "agones")]
pub mod agones;
pub mod cli;
#[cfg(feature = "render")]
pub mod discovery;
pub mod http;
pub mod identity;
pub mod keys;
pub mod metrics;
mod sending;
pub mod signals;
pub mod udp;
