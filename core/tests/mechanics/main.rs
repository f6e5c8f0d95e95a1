//! Ordinary mechanics, each written the obvious way, must work over the network as they do offline.
#![cfg(all(feature = "net", feature = "physics"))]

mod attachments;
mod big_worlds;
mod body_kind;
mod bookkeeping;
mod by_hand;
mod bystanders;
mod choice;
mod containers;
mod convergence;
mod diagnosis;
mod dice;
mod duel;
mod effects;
mod foresight;
mod grenades;
mod handovers;
mod hooks;
mod inventory;
mod large;
mod last_words;
mod leaving;
mod looks;
mod presses;
mod recordings;
mod reparenting;
mod resources;
mod respawn;
mod shotgun;
mod spawning;
mod stalls;
mod support;
mod teleports;
mod vehicle;
mod visibility;
mod watchers;
