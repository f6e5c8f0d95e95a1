//! The models that colliders are made of. Files are not sent, so each side's copies are compared instead.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hasher;

use super::game::Game;
use crate::asset::{AssetPath, Assets};
use crate::ecs::World;
use crate::registry::Digest;
use crate::scene::Scene;
use crate::{Error, ErrorKind, Result};

/// A digest of each model's triangles, by the model's path. Textures and the file format do not affect it.
pub(super) type Digests = BTreeMap<String, u64>;

/// The digest of a model that cannot be loaded, for which a cube stands in.
const UNUSABLE: u64 = 0;

/// Some colliders' models, each with whether it is used as a hull.
#[derive(Default)]
pub(super) struct Models(BTreeSet<(AssetPath, bool)>);

impl Models {
    /// The models of a scene's entities and prefabs, found by spawning them in a scratch app.
    pub fn of_scene(game: &Game, scene: &Scene) -> Self {
        let tried = (cfg!(feature = "physics") && scene.has_word("Model")).then(|| game.clone().scene(scene.clone()));
        // A scene that cannot be spawned is reported when it is played, so the error is ignored here.
        let Some(Ok(mut app)) = tried.map(|game| game.check_scene()) else { return Self::default() };
        // A prefab that leaves fields to its users cannot be spawned alone. Its models are found through those users.
        scene.prefab_names().for_each(|prefab| _ = app.world_mut().spawn_prefab(prefab));
        Self::of_world(app.world())
    }

    /// The models of the colliders that are in `world` now.
    #[cfg(feature = "physics")]
    pub fn of_world(world: &World) -> Self {
        use crate::physics::{Collider, Shape};
        let mut models = BTreeSet::new();
        for collider in world.view::<&Collider>().iter() {
            if let Shape::Model { path, convex } = &collider.shape {
                models.insert((path.clone(), *convex));
            }
        }
        Self(models)
    }

    #[cfg(not(feature = "physics"))]
    pub fn of_world(_: &World) -> Self {
        Self::default()
    }

    /// Returns an error for each model from which the assets of `world` cannot make a shape.
    #[cfg(feature = "physics")]
    pub fn check(&self, world: &World) -> Result<()> {
        let shapes = self.0.iter().cloned().map(|(path, convex)| crate::physics::Shape::Model { path, convex });
        Error::all(shapes.filter_map(|shape| shape.loaded(Assets::of(world)).err()))
    }

    #[cfg(not(feature = "physics"))]
    pub fn check(&self, _: &World) -> Result<()> {
        Ok(())
    }

    /// The digests of the models that are not in `known`.
    pub fn digests(&self, world: &World, known: &Digests) -> Digests {
        let new = self.0.iter().map(|(path, _)| path).filter(|path| !known.contains_key(path.as_str()));
        new.map(|path| (path.as_str().to_owned(), digest(world, path).unwrap_or(UNUSABLE))).collect()
    }
}

/// The new digests of those of `known` that are out of date.
pub(super) fn changed(world: &World, known: &Digests) -> Digests {
    let now = |path: &str| path.parse().and_then(|path| digest(world, &path)).unwrap_or(UNUSABLE);
    known.keys().map(|path| (path.clone(), now(path))).filter(|(path, now)| known[path] != *now).collect()
}

/// On a client: returns an error that names the first model which differs from the server's.
pub(super) fn compare(world: &World, theirs: &Digests) -> Result<()> {
    // A server that shares its files with this client may have seen a new export first.
    Assets::of(world).refresh_now();
    for (path, &theirs) in theirs {
        let path: AssetPath = path.parse()?;
        match digest(world, &path) {
            Ok(ours) if ours == theirs => {}
            Ok(_) => {
                return Err(Error::new(ErrorKind::Invalid, format!("the model `{path}` differs from the server's")));
            }
            Err(_) if theirs == UNUSABLE => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

fn digest(world: &World, path: &AssetPath) -> Result<u64> {
    let (model, mut digest) = (Assets::of(world).model(path)?, Digest::default());
    let coordinates = model.vertices().iter().flat_map(|vertex| vertex.to_array().map(f32::to_bits));
    coordinates.chain(model.triangles().iter().flatten().copied()).for_each(|word| digest.write(&word.to_le_bytes()));
    Ok(digest.finish())
}
