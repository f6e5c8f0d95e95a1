//! Client and server: a [`Game`] is written once, and each side runs it in a world of its own.
//!
//! The server is the authority. Clients send an [`Input`](trait@Input) a tick, and are sent every component that
//! derives [`Replicate`](trait@Replicate). A [`Lab`] runs both sides over a simulated [`Link`], for tests.

mod bodies;
mod client;
mod ending;
mod game;
mod input;
mod lab;
mod models;
mod players;
mod predict;
mod remote;
mod replicate;
mod saves;
mod scenes;
mod server;
mod traffic;
mod transport;
mod varint;
mod visibility;
mod wire;

pub use crate::ecs::Predicted;
pub(crate) use client::Client;
pub use game::Game;
pub use graftwork_macros::{Input, Replicate};
pub use input::Input;
pub use lab::{Accuracy, ClientId, Difference, Lab, WatchId};
pub use players::{Connection, Joined, Left, Mine, Owner, Player};
pub use predict::{PredictedBy, Rollbacks};
pub use remote::tag::{ReceivedFrom, SendTo};
pub use replicate::{Replicate, ServerOnly, Updated};
pub(crate) use replicate::{
    built_in::{replicate_as, replicate_fields},
    catalog::ReplicatedType,
};
pub use scenes::SceneChanged;
pub(crate) use server::{Census, GAME_OVER, MAX_PLAYERS, Recorder, Replay, Server, ServerOptions, is_recording};
pub use traffic::Traffic;
#[cfg(web)]
pub(crate) use transport::host_of;
pub(crate) use transport::{Key, Lock, Outbox, Pipe, Route, Token};
pub use transport::{Link, Stats};
pub use visibility::{InGroups, SendPriority, VisibleTo};
pub(crate) use wire::control::Credential;
pub(crate) use wire::control::{check_name, printable};

/// What generated code and the fuzz targets need from this module.
#[doc(hidden)]
pub mod generated {
    pub use super::input::{Input, Ranged};
    pub use super::lab::rig;
    pub use super::remote::effects::{EffectField, EffectType, Travels};
    pub use super::remote::rpc::{Rpc, RpcType};
    pub use super::remote::tag::{BinaryEntry, BinaryProbe, NoBinaryProbe};
    pub use super::replicate::catalog::Registration;
    pub use super::replicate::registration::{
        ComponentProbe, Generic, NoComponentProbe, NoResourceProbe, Probe, ResourceProbe,
    };
    pub use super::replicate::words::{Reader, Writer};
    pub use super::replicate::{EXACT, Interpolated, Replicate, Stepped, Unsent, layout, step};
    pub use super::transport::Wiretap;
}
