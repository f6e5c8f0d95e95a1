//! What only a desktop or a server has: the command line, sockets, signals, key files, discovery, metrics, Agones and
//! the gateway for browsers. A page's build leaves out what it has its own of, or cannot compile.

pub mod address;
#[cfg(feature = "agones")]
pub mod agones;
pub mod cli;
#[cfg(not(browser))]
mod commands;
#[cfg(all(feature = "render", not(browser)))]
pub mod discovery;
pub mod http;
#[cfg(not(browser))]
pub mod identity;
pub mod keys;
pub mod metrics;
#[cfg(not(browser))]
mod sending;
#[cfg(not(browser))]
pub mod signals;
#[cfg(not(browser))]
pub mod udp;
#[cfg(web)]
pub mod web;

#[cfg(not(browser))]
pub(super) use commands::run;
