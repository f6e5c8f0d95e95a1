//! Where remote players are drawn. Their next inputs are only guessed, so they are drawn interpolated even while they
//! are predicted, and only brought forward to the present as they come within reach of the local player.

use glam::Vec3;

use super::PredictedBy;
use crate::binding::EntityMap;
use crate::ecs::{Entity, World};
use crate::net::bodies::Bodies;
use crate::net::replicate::mirror::Mirror;
use crate::net::wire::inputs::{Lead, MAX_LEADS};
use crate::spatial::{Offset, Transform};

/// For two bodies with a radius of one metre: a remote player is drawn wholly in the present within `TOUCHING` metres,
/// and wholly interpolated beyond `APART`.
const TOUCHING: f32 = 1.8;
const APART: f32 = 3.0;

/// The ticks that it takes to bring a remote player forward to the present.
const RISE_TICKS: f32 = 12.0;

/// How fast a remote player falls back to the interpolated position: as a share of their speed when falling back slows
/// them, as a share when it speeds them up, and at the least.
const SLOWING: f32 = 0.8;
const HURRYING: f32 = 0.4;
const LEAST_METRES_A_TICK: f32 = 0.02;

/// A lead of more metres than this means that prediction has seen a teleport which interpolation has not reached.
const LONGEST_LEAD: f32 = 8.0;

#[derive(Clone, Copy)]
struct RemotePlayer {
    /// How far it is drawn from the interpolated position towards the predicted one, from 0 to 1.
    share: f32,
    /// What is left of its lead from when it was last predicted.
    rest: Vec3,
    /// In the last frame: its interpolated position, and how far from there it was drawn.
    interpolated: Vec3,
    lead: Vec3,
}

#[derive(Default)]
pub(super) struct RemotePlayers {
    /// The remote players that are predicted, or have yet to fall back.
    ahead: EntityMap<RemotePlayer>,
}

/// Whether this module draws the entity. The game may have asked for it to be drawn as it is predicted.
pub(super) fn is_interpolated(world: &World, mirror: &Mirror, entity: Entity) -> bool {
    mirror.ids.slot(entity).is_some_and(|slot| mirror.interpolated(slot).is_some())
        && !matches!(world.get_optional(entity), Some(PredictedBy::Near | PredictedBy::Everyone))
}

impl RemotePlayers {
    pub fn is_idle(&self) -> bool {
        self.ahead.iter().next().is_none()
    }

    /// Replaces the `offsets` of remote players, which on entry are those that prediction would draw them with.
    pub fn show(
        &mut self,
        world: &World,
        mirror: &Mirror,
        me: Option<Entity>,
        elapsed: f32,
        offsets: &mut EntityMap<Offset>,
    ) {
        let reach = |entity| Bodies::of(world).body(entity).map_or(1.0, |body| body.radius.max(1.0));
        let me = me.and_then(|me| Some((world.world_transform(me).ok()?.position, reach(me))));
        let mut ahead = EntityMap::default();
        for (slot, entity, interpolated) in mirror.remote_players() {
            let (is_predicted, last) = (mirror.is_predicted(slot), self.ahead.get(entity).copied());
            let own = world.get_optional::<Transform>(entity).filter(|_| is_predicted || last.is_some());
            let Some(own) = own.filter(|_| is_interpolated(world, mirror, entity)) else { continue };
            let mut player = last.unwrap_or(RemotePlayer {
                share: 0.0,
                rest: Vec3::ZERO,
                interpolated: interpolated.position,
                lead: Vec3::ZERO,
            });
            let interpolated = Transform { scale: own.scale, ..interpolated };
            let predicted = offsets.get(entity).filter(|_| is_predicted).map_or(*own, |it| it.applied_to(*own));
            let whole = if is_predicted { predicted.position - interpolated.position } else { Vec3::ZERO };
            let step = interpolated.position - player.interpolated;
            let fall = |lead: Vec3| {
                let share = if lead.dot(step) > 0.0 { SLOWING } else { HURRYING };
                (share * step.length()).max(LEAST_METRES_A_TICK * elapsed)
            };
            if !is_predicted || whole.length() > LONGEST_LEAD {
                (player.rest, player.share) = (player.lead, 0.0);
            } else {
                let frame =
                    world.parent(entity).and_then(|parent| world.world_transform(parent).ok()).unwrap_or_default();
                let drawn = frame * Transform::from_position(interpolated.position + player.lead);
                let metres = me.map_or(APART, |(me, own)| me.distance(drawn.position) + 2.0 - own - reach(entity));
                let wanted = ((APART - metres) / (APART - TOUCHING)).clamp(0.0, 1.0);
                let least = player.share - fall(whole) / whole.length().max(f32::EPSILON);
                player.share = wanted.min(player.share + elapsed / RISE_TICKS).max(least);
            }
            player.rest = if step.length() > LONGEST_LEAD {
                Vec3::ZERO
            } else {
                player.rest.move_towards(Vec3::ZERO, fall(player.rest))
            };
            (player.interpolated, player.lead) = (interpolated.position, player.rest.lerp(whole, player.share));
            let rotation = interpolated.rotation.slerp(predicted.rotation, player.share);
            let drawn = Transform { position: interpolated.position + player.lead, rotation, scale: predicted.scale };
            if is_predicted || drawn.position.distance(own.position) > 1e-3 {
                offsets.insert(entity, Offset::between(&drawn, own));
                ahead.insert(entity, player);
            }
        }
        self.ahead = ahead;
    }

    /// The leads of the players who are drawn furthest from their interpolated positions, for lag compensation.
    pub fn leads(&self, mirror: &Mirror) -> Vec<Lead> {
        let mut leads: Vec<_> = self.ahead.iter().filter(|(_, it)| it.lead.length() > 0.02).collect();
        leads.sort_by(|a, b| b.1.lead.length().total_cmp(&a.1.lead.length()));
        let lead = |(entity, player): (Entity, &RemotePlayer)| Some(Lead::new(mirror.ids.slot(entity)?, player.lead));
        leads.into_iter().filter_map(lead).take(MAX_LEADS).collect()
    }
}
