//! Keeps a player who is jostled at the edge of a teleport from being drawn on each side in turn.
//!
//! A few centimetres then decide whether the present tick is before the jump or after it. So while corrections are
//! coming, a jump is not drawn until the server has passed its tick.

use glam::Vec3;

use super::smoothing::CORRECTION_FADE;
use crate::binding::EntityMap;
use crate::ecs::{Entity, World};
use crate::spatial::{LONGEST_MOVE, Offset, Transform};

/// A correction of less than this many metres casts no doubt on the next teleport.
const HARMLESS: f32 = 0.01;

/// Where the entity that the client steers is, in its parent.
#[derive(Clone, Copy)]
pub(super) struct LocalPosition {
    entity: Entity,
    parent: Option<Entity>,
    position: Vec3,
}

impl LocalPosition {
    pub fn of(world: &World, entity: Entity) -> Option<Self> {
        Some(Self { entity, parent: world.parent(entity), position: world.get_optional::<Transform>(entity)?.position })
    }

    /// The vector from the entity's current position back to this one, unless its parent has changed.
    fn way_back(self, world: &World) -> Option<Vec3> {
        let now = Self::of(world, self.entity).filter(|now| now.parent == self.parent)?;
        Some(self.position - now.position)
    }
}

/// A jump that is not drawn yet.
struct HeldJump {
    entity: Entity,
    /// The vector from the entity's position to where it is drawn.
    offset: Vec3,
    /// The tick that the server must confirm. `None` once the jump has been undone, and what is left fades.
    until: Option<u64>,
}

#[derive(Default)]
pub(super) struct Teleports {
    held: Option<HeldJump>,
    confirmed: u64,
    /// The present tick at the latest correction, and at the latest jump that was drawn at once.
    corrected_at: u64,
    shown_at: u64,
}

impl Teleports {
    pub fn confirm(&mut self, tick: u64) {
        self.confirmed = tick;
        self.held.take_if(|held| held.until.is_some_and(|until| until <= tick));
    }

    pub fn after_tick(&mut self, world: &World, before: LocalPosition, present: u64) {
        self.follow(world, before, present, self.corrected_at > self.confirmed);
    }

    /// `before` is where the entity was before the rollback, and `confirmed` is where the server had it.
    pub fn after_rollback(&mut self, world: &World, before: LocalPosition, confirmed: LocalPosition, present: u64) {
        let (Some(back), Some(to_server)) = (before.way_back(world), confirmed.way_back(world)) else {
            self.held = None;
            return;
        };
        let has_happened = to_server.length() < to_server.distance(back) && self.held.is_none();
        self.follow(world, before, present, !has_happened || self.shown_at > self.confirmed);
        if (HARMLESS..LONGEST_MOVE).contains(&back.length()) {
            self.corrected_at = present;
        }
    }

    fn follow(&mut self, world: &World, before: LocalPosition, present: u64, is_uncertain: bool) {
        let (entity, back) = (before.entity, before.way_back(world));
        self.held.take_if(|held| held.entity != entity || back.is_none());
        let Some(back) = back.filter(|back| back.length() > LONGEST_MOVE) else { return };
        let offset = back + self.held.as_ref().map_or(Vec3::ZERO, |held| held.offset);
        if offset.length() < back.length() / 2.0 {
            (self.held, self.corrected_at) = (Some(HeldJump { entity, offset, until: None }), present);
        } else if is_uncertain {
            self.held = Some(HeldJump { entity, offset, until: Some(present) });
        } else {
            (self.held, self.shown_at) = (None, present);
        }
    }

    /// Adds to the `offsets` of a frame that comes `elapsed` ticks after the last.
    pub fn show(&mut self, elapsed: f32, offsets: &mut EntityMap<Offset>) {
        let Some(HeldJump { entity, offset, until }) = &mut self.held else { return };
        if until.is_none() {
            *offset *= (-elapsed / CORRECTION_FADE).exp();
        }
        let others = offsets.get(*entity).copied().unwrap_or(Offset::NONE);
        offsets.insert(*entity, Offset { position: others.position + *offset, ..others });
        self.held.take_if(|held| held.offset.length() < 1e-4 || !held.offset.is_finite());
    }
}
