//! Keeps a changed gravity in a resource, so that it is replicated and rewinds like any other.

use glam::Vec3;

use crate::Resource;
use crate::ecs::World;
use crate::physics::{Physics, limits};

/// It is there only in a networked game that has changed its gravity.
#[derive(Resource, Clone, Debug, PartialEq)]
#[resource(skip_save)]
pub(crate) struct Gravity {
    pub value: Vec3,
}

#[derive(Clone, Copy)]
pub(in crate::physics) struct SharedGravity {
    /// What the module was made with, which every side knows.
    first: Vec3,
    /// What rapier and the resource last agreed on.
    agreed: Vec3,
}

impl SharedGravity {
    pub fn new(gravity: Vec3) -> Self {
        Self { first: gravity, agreed: gravity }
    }
}

impl Physics {
    /// Writes the game's change of gravity to the resource, or else follows the resource.
    pub(in crate::physics) fn share_gravity(&mut self, world: &mut World) {
        if self.networked.is_none() {
            return;
        }
        if self.rapier.gravity != self.shared_gravity.agreed && !self.is_quiet() {
            world.insert_resource(Gravity { value: self.rapier.gravity });
        } else {
            let sent = world.has_resource::<Gravity>().then(|| world.resource::<Gravity>().ok()).flatten();
            let sent = sent.filter(|it| limits::vector("gravity", it.value).is_ok());
            let wanted = sent.map_or(self.shared_gravity.first, |it| it.value);
            if self.is_quiet() {
                self.rapier.gravity = wanted;
            } else {
                _ = self.set_gravity(wanted);
            }
        }
        self.shared_gravity.agreed = self.rapier.gravity;
    }
}
