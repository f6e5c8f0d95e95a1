//! Where an entity is, who predicts it, and what they need for that.

use super::spawns::SpawnPredictor;
use super::{Capture, CapturedSlot};
use crate::ecs::{Entity, Predicted, World};
use crate::net::bodies::{self, Bodies};
use crate::net::players::Owner;
use crate::net::replicate::activity::{self, ActivitySubject};
use crate::net::replicate::catalog::transform_part;
use crate::net::replicate::ids::NetIds;
use crate::net::replicate::state::{self, Header, Role};
use crate::net::replicate::words::Writer;
use crate::net::wire::Word;
use crate::net::wire::history::{Placement, PredictionTarget, State};
use crate::net::wire::motion::Pose;
use crate::net::{PredictedBy, SendPriority};
use crate::spatial::Transform;

/// For a connection, the changes of input that have arrived for ticks still to come.
pub(in crate::net) type Upcoming<'a> = &'a dyn Fn(Entity) -> &'a [Word];

/// The nearest ancestor that clients have. If that is not the parent, also the entity's transform in it.
pub(in crate::net) fn sent_frame(world: &World, ids: &NetIds, entity: Entity) -> (Option<Entity>, Option<Transform>) {
    let (mut parent, mut lifted) = (world.parent(entity), None);
    while let Some(unsent) = parent.filter(|&parent| ids.slot(parent).is_none()) {
        let own = lifted.or(world.get_optional::<Transform>(entity).copied());
        lifted = own.map(|own| world.get_optional::<Transform>(unsent).map_or(own, |&above| above * own));
        parent = world.parent(unsent);
    }
    (parent, lifted)
}

impl Capture {
    /// Writes the state's pose, momentum, input, extras and prediction target. It must already have its header.
    pub(super) fn write_motion(
        &self,
        world: &World,
        bodies: Bodies<'_>,
        (entity, captured): (Entity, &CapturedSlot),
        state: &mut State,
        upcoming: Upcoming<'_>,
    ) -> Placement {
        let transform = captured.lifted.as_deref().or(world.get_optional(entity));
        if let Some(transform) = transform.filter(|_| !transform_part().1.is_carried(world, entity)) {
            state.pose = Pose::of(transform);
        }
        let (mut anchor, mut owner, mut spawned_by, mut priority, mut is_chosen) = (entity, None, None, 1.0, false);
        for above in std::iter::successors(Some(entity), |&child| world.parent(child)) {
            let (own, spawn) = (world.get_optional::<Owner>(above), self.spawns.of(above));
            owner = owner.or(own.map(|owner| owner.0));
            spawned_by = spawned_by.or(spawn.and_then(|spawn| spawn.by));
            priority = world.get_optional::<SendPriority>(above).map_or(priority, |it| it.0.clamp(1e-3, 1e6).max(1e-3));
            let chosen = match world.get_optional::<PredictedBy>(above) {
                _ if world.has::<Predicted>(above) => Some(PredictionTarget::Everybody),
                Some(PredictedBy::Everyone) => Some(PredictionTarget::Everybody),
                Some(PredictedBy::Near) => Some(PredictionTarget::ThoseNear),
                Some(PredictedBy::Owner) => Some(PredictionTarget::Owner),
                Some(PredictedBy::Nobody) => Some(PredictionTarget::Nobody),
                None => None,
            };
            let is_loose = own.is_some() || bodies::moves(world, above);
            let usual = match spawn.and_then(|spawn| Some((spawn.by?, spawn.is_in_flight))) {
                Some((SpawnPredictor::Everybody, _)) => Some(PredictionTarget::Everybody),
                Some((_, is_in_flight)) if is_in_flight || !is_loose => Some(PredictionTarget::Owner),
                _ => is_loose.then_some(PredictionTarget::ThoseInTouch),
            };
            if let Some(prediction_target) = chosen.or(usual) {
                anchor = above;
                state.prediction_target = if is_chosen { state.prediction_target } else { prediction_target };
                is_chosen |= chosen.is_some();
            }
        }
        // A recording moves the entity, which no client can predict.
        if world.is_silent() {
            state.prediction_target = PredictionTarget::Nobody;
        }
        let position = world.get_optional::<Transform>(anchor).map(|local| match world.parent(anchor) {
            Some(_) => world.world_transform(anchor).map_or(local.position, |it| it.position),
            None => local.position,
        });
        let role = Header::role(&state.words);
        let (position, is_steered) =
            (position.filter(|position| position.is_finite()), role == Some(Role::RemotePlayer));
        let is_aboard =
            if anchor == entity { is_steered } else { world.has::<Owner>(anchor) && (self.input.has)(world, anchor) };
        let spawned_by = if let Some(SpawnPredictor::Client(viewer)) = spawned_by { Some(viewer) } else { None };
        let (owner_bits, priority) = (owner.map(Entity::to_bits), priority - 1.0);
        let mut placement = Placement {
            position,
            owner: owner_bits,
            is_steered,
            is_aboard,
            spawned_by,
            priority,
            ..Placement::default()
        };
        if is_steered || role == Some(Role::Unowned) {
            state::counted(&mut state.input, |it| {
                (self.input.write)(world, Some(entity), &mut Writer::new(it, &self.ids, true))
            });
        }
        if state.prediction_target == PredictionTarget::Nobody {
            return placement;
        }
        let body = bodies.body(entity);
        placement.radius = if anchor == entity { body } else { bodies.body(anchor) }.map_or(0.0, |body| body.radius);
        state.momentum = body.map(|body| body.momentum).unwrap_or_default();
        let subject = ActivitySubject {
            entity,
            transform: transform.copied(),
            is_rounded: body.is_some_and(|it| it.is_rounded),
            input: (role == Some(Role::Unowned)).then_some(&self.input),
            key: self.spawns.of(entity).map(|spawn| spawn.key),
        };
        state::counted(&mut state.extras, |it| activity::write(world, &subject, &mut Writer::new(it, &self.ids, true)));
        if let Some(connection) = owner.filter(|_| is_steered) {
            state.extras.push(0);
            state.extras.extend_from_slice(&state.input);
            state.extras.extend_from_slice(upcoming(connection));
        }
        if state.extras == [0] {
            state.extras.clear();
        }
        placement
    }
}
