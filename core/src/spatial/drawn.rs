//! Where things are drawn, which between two ticks and after a correction is not quite where they are.

use glam::{Quat, Vec3};

use super::Transform;
use crate::Resource;
use crate::ecs::entity_map::EntityMap;
use crate::ecs::{Entity, World};

/// A longer move in one tick, in metres, is a teleport, and shows at once.
#[cfg(any(feature = "net", feature = "render"))]
pub(crate) const LONGEST_MOVE: f32 = 3.0;

/// The difference between an entity's own transform and the one that this frame shows.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Offset {
    pub position: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

#[cfg_attr(not(any(feature = "net", feature = "render")), allow(dead_code))]
impl Offset {
    /// The offset that changes nothing.
    #[cfg(feature = "net")]
    pub const NONE: Self = Self { position: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ZERO };

    /// The offset that, applied to `to`, gives `from`.
    pub fn between(from: &Transform, to: &Transform) -> Self {
        let rotation =
            if from.rotation == to.rotation { Quat::IDENTITY } else { from.rotation * to.rotation.conjugate() };
        Self { position: from.position - to.position, rotation, scale: from.scale - to.scale }
    }

    pub fn scaled(self, share: f32) -> Self {
        let rotation = Quat::IDENTITY.slerp(self.rotation, share);
        Self { position: self.position * share, rotation, scale: self.scale * share }
    }

    pub fn applied_to(self, transform: Transform) -> Transform {
        Transform {
            position: transform.position + self.position,
            rotation: self.rotation * transform.rotation,
            scale: transform.scale + self.scale,
        }
    }
}

/// This frame's offsets. They are relative, so a `Draw` system's change to a transform shows in full.
#[derive(Default, Resource)]
#[resource(outside)]
struct Offsets(EntityMap<Offset>);

/// For each entity that is drawn on a bone: that bone's place in the entity's parent.
#[derive(Default, Resource)]
#[resource(outside)]
pub(crate) struct Sockets(pub EntityMap<Transform>);

impl World {
    /// Replaces the offsets of all entities.
    #[cfg_attr(not(any(feature = "net", feature = "render")), allow(dead_code))]
    pub(crate) fn set_offsets(&mut self, offsets: impl Iterator<Item = (Entity, Offset)>) {
        if !self.has_resource::<Offsets>() {
            self.insert_resource(Offsets::default());
        }
        if let Ok(Offsets(all)) = self.resource_mut() {
            all.clear();
            offsets.for_each(|(entity, offset)| all.insert(entity, offset));
        }
    }

    /// Where in the world this frame shows `entity`: part of the way through its latest tick's move, and on a
    /// client with a correction fading out, or on its bone. `None` if it has no `Transform`.
    pub fn drawn_transform(&self, entity: Entity) -> Option<Transform> {
        let (offsets, sockets) = (self.optional_resource::<Offsets>(), self.optional_resource::<Sockets>());
        let local = |entity: Entity| {
            let own = *self.get_optional::<Transform>(entity)?;
            let own = offsets.and_then(|all| all.0.get(entity)).map_or(own, |offset| offset.applied_to(own));
            Some(sockets.and_then(|all| all.0.get(entity)).map_or(own, |&bone| bone * own))
        };
        let ancestors = std::iter::successors(self.parent(entity), |&child| self.parent(child));
        Some(ancestors.filter_map(local).fold(local(entity)?, |child, parent| parent * child))
    }
}
