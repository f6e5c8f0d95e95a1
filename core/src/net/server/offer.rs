//! How a server tells its clients which scene to make, and gives them its text if they lack it.

use std::cell::OnceCell;
use std::rc::Rc;

use crate::net::game::Game;
use crate::net::scenes::Level;
use crate::net::transport::MAX_SERVER_MESSAGE_BYTES;
use crate::net::wire::control::{self, ToClient, Welcome};
use crate::scene::Scene;
use crate::{Error, ErrorKind, Result};

/// The welcome that holds the text of one level, made once for all who need it.
#[derive(Default)]
pub(super) struct Offer(OnceCell<Option<Rc<[u8]>>>);

impl Offer {
    /// For a client that has the scenes with these hashes. `None` if it would need a text that is too large.
    pub fn welcome(&self, level: &Level, known: &[u64]) -> Option<Rc<[u8]>> {
        let encode = |with_text| encode(level.instance.scene(), level.number, level.seed, with_text);
        if known.contains(&level.instance.scene().hash()) {
            return Some(encode(false).into());
        }
        self.0
            .get_or_init(|| Some(encode(true)).filter(|it| it.len() <= MAX_SERVER_MESSAGE_BYTES).map(Into::into))
            .clone()
    }
}

fn encode(scene: &Scene, number: u64, seed: u64, with_text: bool) -> Vec<u8> {
    let sources = if with_text { scene.sources() } else { Vec::new() };
    control::encode(&ToClient::Welcome(Welcome { number, seed, hash: scene.hash(), sources }))
}

/// Refuses a scene that clients neither have nor can be sent.
pub(super) fn check_size(game: &Game, scene: &Scene) -> Result<()> {
    let is_known = game.scenes().any(|known| known.hash() == scene.hash());
    if is_known || encode(scene, u64::MAX, u64::MAX, true).len() <= MAX_SERVER_MESSAGE_BYTES {
        return Ok(());
    }
    let limit = MAX_SERVER_MESSAGE_BYTES >> 20;
    Err(Error::new(
        ErrorKind::Limit,
        format!("with its imports it is over {limit} MiB, the most that clients are sent"),
    ))
}
