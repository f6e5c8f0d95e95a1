//! What a game does with a model's nodes: plays their clips, hides them, and puts things on them.

mod animator;
mod behaviours;
#[cfg(feature = "net")]
pub(crate) mod check;
mod nodes;
mod playback;
pub(super) mod posing;
pub(super) mod timeline;
mod track;

pub use animator::ModelAnimator;
pub(super) use nodes::place_sockets;
pub use nodes::{HiddenNodes, Invisible, OnBone};
pub use playback::Playback;

use super::Mesh;
use crate::asset::gltf::Figure;
use crate::asset::{AssetPath, Assets};
use crate::ecs::{Entity, World};
use crate::{Error, ErrorKind, Result};

/// The entity's own model, or else that of its first child with one, and which entity has it.
pub(super) fn model_of(world: &World, entity: Entity) -> Option<(Entity, &AssetPath)> {
    let own = |entity| match world.get_optional::<Mesh>(entity)? {
        Mesh::Model { path } => Some((entity, path)),
        _ => None,
    };
    own(entity).or_else(|| world.children(entity).iter().copied().filter(|&it| !world.has::<OnBone>(it)).find_map(own))
}

/// An entity's model, loaded.
struct Shown<'a> {
    entity: Entity,
    path: &'a AssetPath,
    figure: Figure,
}

impl<'a> Shown<'a> {
    fn of(world: &'a World, entity: Entity) -> Result<Self> {
        let lacking = || format!("entity {entity} has no model; give it or a child a `Mesh::Model`");
        let (entity, path) = model_of(world, entity).ok_or_else(|| Error::new(ErrorKind::Missing, lacking()))?;
        Ok(Self { entity, path, figure: Assets::of(world).figure(path)? })
    }

    fn blame(&self, error: Error) -> Error {
        error.context(format_args!("the model `{}`", self.path))
    }
}
