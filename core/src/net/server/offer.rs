//! How a server tells its clients which scene to make, and gives them its text if they lack it.

use std::rc::Rc;

use super::authority::Authority;
use super::saved_level;
use crate::asset::Assets;
use crate::ecs::World;
use crate::net::models::{self, Digests, Models};
use crate::net::transport::MAX_SERVER_MESSAGE_BYTES;
use crate::net::wire::control::{self, ToClient, Welcome};
use crate::scene::Scene;
use crate::{Error, ErrorKind, Result};

/// What the welcomes to one level hold, worked out once for all who need it.
#[derive(Default)]
pub(super) struct Offer {
    /// The models of the scene and of every other collider found in the world. `None` until the first welcome.
    models: Option<Digests>,
    /// The generation of the assets that those were read from.
    generation: u64,
    /// The compressed welcome, for clients that need the scene's text.
    compressed: Option<Rc<[u8]>>,
}

impl Offer {
    /// The models that colliders have come to use since the last welcome or the last call, or that have been saved.
    pub fn new_models(&mut self, world: &World) -> Digests {
        let Some(known) = &mut self.models else { return Digests::new() };
        let mut new = Models::of_world(world).digests(world, known);
        if std::mem::replace(&mut self.generation, Assets::of(world).generation()) != self.generation {
            new.extend(models::changed(world, known));
        }
        if !new.is_empty() {
            known.extend(new.clone());
            self.compressed = None;
        }
        new
    }

    /// The welcome for a client that has the scenes with the `known` hashes. `None` if it needs a text that is too
    /// large.
    pub fn welcome(&mut self, Authority { app, game, level, .. }: &Authority, known: &[u64]) -> Option<Rc<[u8]>> {
        let (scene, world) = (level.instance.scene(), app.world());
        let models = self.models.get_or_insert_with(|| {
            let mut models = Models::of_scene(game, scene).digests(world, &Digests::new());
            models.extend(Models::of_world(world).digests(world, &models));
            models
        });
        let encode = |with_text| encode(&level.shared, level.number, level.seed, level.lead, models.clone(), with_text);
        if known.contains(&level.shared.hash()) {
            return Some(encode(false).into());
        } else if self.compressed.is_none() {
            self.compressed = control::compress(&encode(true)).map(Into::into);
        }
        self.compressed.clone()
    }
}

fn encode(scene: &Scene, number: u64, seed: u64, lead: u64, models: Digests, with_text: bool) -> Vec<u8> {
    let sources = if with_text { scene.sources() } else { Vec::new() };
    control::encode(&ToClient::Welcome(Welcome { number, seed, lead, hash: scene.hash(), sources, models }))
}

/// Refuses a scene that clients neither have nor can be sent, or whose colliders lack a model.
pub(super) fn check(Authority { app, game, level, .. }: &Authority, scene: &Scene) -> Result<()> {
    let shared = saved_level::scene_for_clients(scene)?;
    let is_known = game.scenes().chain([&level.shared]).any(|known| known.hash() == shared.hash());
    let welcome = || encode(&shared, u64::MAX, u64::MAX, u64::MAX, Digests::new(), true);
    if is_known || welcome().len() <= MAX_SERVER_MESSAGE_BYTES {
        return Models::of_scene(game, scene).check(app.world());
    }
    let limit = MAX_SERVER_MESSAGE_BYTES >> 20;
    Err(Error::new(
        ErrorKind::Limit,
        format!("with its imports it is over {limit} MiB, the most that clients are sent"),
    ))
}
