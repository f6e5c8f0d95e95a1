//! Hiding entities and nodes, and putting entities on bones.

use super::Shown;
use super::posing::Poser;
use super::timeline::{drawn_tick, present_tick};
use crate::ecs::{Entity, World};
use crate::scene::Authoring;
use crate::spatial::{Sockets, Transform};
use crate::{Component, Error, ErrorKind, Result};

/// Keeps the meshes and lights of the entity and its descendants out of the picture. They still collide, and are still
/// sent to clients.
#[derive(Component, Authoring, Clone, Copy, Debug, Default, PartialEq)]
pub struct Invisible;

/// The nodes of the entity's own model that are not drawn, by name. Their descendants are hidden with them.
#[derive(Component, Authoring, Clone, Debug, Default, PartialEq)]
pub struct HiddenNodes(pub Vec<String>);

/// Draws the entity on this bone of its parent's model, with its `Transform` counted from there.
///
/// It changes only where things are drawn. For rules, there is [`World::bone_transform`].
#[derive(Component, Authoring, Clone, Debug, PartialEq)]
pub struct OnBone(pub String);

impl World {
    /// Where in the world a bone or another node of the entity's model is in this tick. The model may be its first
    /// child's.
    ///
    /// # Errors
    /// If there is no model, it cannot be loaded, or it has no such bone.
    pub fn bone_transform(&self, entity: Entity, bone: &str) -> Result<Transform> {
        let shown = Shown::of(self, entity)?;
        let (node, mut poser) = (shown.bone(bone)?, Poser::default());
        poser.pose(self, shown.entity, &shown.figure, present_tick(self, shown.entity) as f64);
        Ok(self.world_transform(shown.entity)? * transform_of(&poser, node))
    }
}

impl Shown<'_> {
    pub(super) fn bone(&self, name: &str) -> Result<usize> {
        self.figure.node(name, "bone").map_err(|error| self.blame(error))
    }
}

fn transform_of(poser: &Poser, node: usize) -> Transform {
    let place = &poser.places[node];
    // A clip hides a bone by scaling it to nothing.
    if !place.matrix3.determinant().is_normal() {
        return Transform::from_position(place.translation.into()).with_scale(glam::Vec3::ZERO);
    }
    let (scale, rotation, position) = place.to_scale_rotation_translation();
    Transform { position, rotation: rotation.normalize(), scale }
}

pub(super) fn parent_of(world: &World, entity: Entity) -> Result<Entity> {
    let message = "an entity with `OnBone` has no parent; make it a child of the one with the model";
    world.parent(entity).ok_or_else(|| Error::new(ErrorKind::Missing, message))
}

/// Finds this frame's place for each entity that is on a bone. Returns the faults.
pub(in crate::render) fn place_sockets(world: &mut World) -> Result<Vec<Error>> {
    world.resource_scope(|world, Sockets(sockets)| {
        let (mut poser, mut posed) = (Poser::default(), None);
        sockets.clear();
        let mut place = |entity, OnBone(bone): &OnBone| {
            let parent = parent_of(world, entity)?;
            let shown = Shown::of(world, parent)?;
            let node = shown.bone(bone)?;
            if posed.replace(shown.entity) != posed {
                poser.pose(world, shown.entity, &shown.figure, drawn_tick(world, shown.entity));
            }
            let in_parent = world.get_optional::<Transform>(shown.entity).filter(|_| shown.entity != parent);
            sockets.insert(entity, in_parent.copied().unwrap_or_default() * transform_of(&poser, node));
            Ok(())
        };
        world.view::<(Entity, &OnBone)>().iter().filter_map(|(entity, bone)| place(entity, bone).err()).collect()
    })
}
