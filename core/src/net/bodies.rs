//! Everything that the netcode needs from physics. Without physics, each function answers as if there were no bodies.

use super::wire::motion::Momentum;

/// A body that this side simulates.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "physics"), allow(dead_code))]
pub(super) struct Body {
    pub momentum: Momentum,
    /// Whether each snapshot's tick rounds its pose, so that the pose that is sent is exact.
    pub is_rounded: bool,
    pub radius: f32,
}

/// Where a client drew the other players in one frame.
pub(super) type Drawn = std::sync::Arc<[(crate::ecs::Entity, crate::spatial::Transform)]>;

/// Given the tick at which a client shows what is near: the tick at which it shows a slow entity, and the ticks of the
/// two records that it is then between.
pub(super) type SlowView =
    std::sync::Arc<dyn Fn(crate::ecs::Entity, f64) -> Option<(f64, std::ops::Range<f64>)> + Send + Sync>;

pub(super) use self::chosen::*;

#[cfg(feature = "physics")]
mod chosen {
    use std::any::Any;

    use glam::Vec3;

    use super::{Body, Drawn, Momentum};
    use crate::ecs::{Entity, World};
    use crate::net::replicate::ids::NetIds;
    use crate::net::replicate::pose::{from_steps, to_steps};
    use crate::net::wire::motion::{Pose, VELOCITY_STEPS};
    use crate::physics::{
        BodyKind, Contact, Drift, Physics, Ranking, Restart, RigidBody, Trigger, TriggerState, Velocity,
    };
    pub(in crate::net) use crate::physics::{PhysicsSnapshot, ViewTime};

    #[derive(Clone, Copy)]
    pub(in crate::net) struct Bodies<'w>(Option<(&'w World, &'w Physics)>);

    impl<'w> Bodies<'w> {
        pub fn of(world: &'w World) -> Self {
            Self(world.optional_resource::<Physics>().map(|it| (world, it)))
        }

        pub fn exist(self) -> bool {
            self.0.is_some()
        }

        pub fn body(self, entity: Entity) -> Option<Body> {
            let (world, physics) = self.0?;
            let body = physics.simulated(world, entity)?;
            let Drift { velocity: Velocity { linear, angular }, calm } = body.drift;
            let [linear, angular] = [linear, angular].map(|vector| to_steps(vector, VELOCITY_STEPS));
            Some(Body {
                momentum: Momentum { linear, angular, calm },
                is_rounded: body.is_rounded,
                radius: body.radius,
            })
        }

        /// Lists the entities whose [`Body`] may have changed since the last snapshot.
        pub fn list_unsettled(self, into: &mut Vec<Entity>) {
            self.0.into_iter().for_each(|(_, physics)| into.extend(physics.lately_changed()));
        }

        pub fn take_snapshot(self, into: &mut PhysicsSnapshot) {
            self.0.into_iter().for_each(|(world, physics)| physics.take_snapshot(world, into));
        }
    }

    /// Whether the entity has a body that is not fixed.
    pub(in crate::net) fn moves(world: &World, entity: Entity) -> bool {
        world.get_optional::<RigidBody>(entity).is_some_and(|body| body.kind != BodyKind::Fixed)
    }

    /// Gives a body that is not predicted the linear and angular velocity with which it is drawn.
    pub(in crate::net) fn show_velocity(world: &mut World, entity: Entity, [linear, angular]: [Vec3; 2]) {
        let shown = Velocity { linear: linear.clamp_length_max(1e6), angular: angular.clamp_length_max(1e6) };
        if world.get_optional::<Velocity>(entity).is_some_and(|old| *old != shown) && (linear + angular).is_finite() {
            world.get_mut::<Velocity>(entity).into_iter().for_each(|velocity| *velocity = shown);
        }
    }

    /// Puts physics into networked mode. It runs before each tick, because the game may have just added the module.
    pub(in crate::net) fn prepare(world: &mut World) {
        if world.has_resource::<Physics>() {
            Physics::join_network(world);
        }
    }

    impl Ranking for NetIds {
        fn rank(&self, entity: Entity) -> u32 {
            self.slot(entity).map_or(u32::MAX, |slot| slot as u32)
        }

        fn version(&self) -> u64 {
            self.version
        }

        fn changes_since(&self, version: u64) -> Option<Vec<Entity>> {
            let count = usize::try_from(self.version.checked_sub(version)?).ok()?;
            Some(self.rebound.range(self.rebound.len().checked_sub(count)?..).copied().collect())
        }
    }

    /// Rounds the bodies as a snapshot does and restarts physics from that. Both sides call it after each snapshot's
    /// tick.
    pub(in crate::net) fn restart(world: &mut World, ids: &NetIds, tick: u64) {
        if world.has_resource::<Physics>() {
            let restart = Restart {
                tick,
                round_pose: |transform| Pose::of(transform).with_scale(transform.scale),
                round_vector: |vector| from_steps(to_steps(vector, VELOCITY_STEPS), VELOCITY_STEPS),
                ranking: ids,
            };
            Physics::restart(world, &restart);
        }
    }

    pub(in crate::net) fn resume(
        world: &mut World,
        ids: &NetIds,
        from: Option<&PhysicsSnapshot>,
        sent: &[(Entity, Momentum)],
    ) {
        let drift = |&(entity, Momentum { linear, angular, calm })| {
            // Far beyond what a step allows, and well within what physics accepts.
            let [linear, angular] = [linear, angular].map(|it| from_steps(it, VELOCITY_STEPS).clamp_length_max(1e6));
            (entity, Drift { velocity: Velocity { linear, angular }, calm })
        };
        if world.has_resource::<Physics>() {
            let bodies = sent.iter().filter(|(entity, _)| moves(world, *entity));
            Physics::resume(world, from, &bodies.map(drift).collect::<Vec<_>>(), ids);
        }
    }

    pub(in crate::net) fn set_view_times(world: &mut World, view_times: impl Iterator<Item = (Entity, ViewTime)>) {
        if let Some(Ok(physics)) = world.has_resource::<Physics>().then(|| world.resource_mut::<Physics>()) {
            physics.set_view_times(view_times);
        }
    }

    pub(in crate::net) fn set_drawn(world: &mut World, drawn: Option<&Drawn>) {
        if let Some(Ok(physics)) = world.has_resource::<Physics>().then(|| world.resource_mut::<Physics>()) {
            physics.set_drawn(drawn.cloned());
        }
    }

    /// Whether physics has sent this message.
    pub(in crate::net) fn is_event(message: &dyn Any) -> bool {
        message.is::<Trigger>() || message.is::<Contact>()
    }

    /// Whether the message only repeats a lasting state each tick, which is not worth the bytes to send.
    pub(in crate::net) fn is_repeated_each_tick(message: &dyn Any) -> bool {
        message.downcast_ref::<Trigger>().is_some_and(|trigger| trigger.state == TriggerState::Stay)
    }
}

#[cfg(not(feature = "physics"))]
mod chosen {
    use std::marker::PhantomData;
    use std::sync::Arc;

    use glam::Vec3;

    use super::{Body, Momentum};
    use crate::ecs::{Entity, World};
    use crate::net::replicate::ids::NetIds;

    #[derive(Default)]
    pub(in crate::net) struct PhysicsSnapshot;

    #[allow(dead_code, reason = "nothing casts")]
    pub(in crate::net) struct ViewTime {
        pub predicted: Arc<Vec<Entity>>,
        pub near: Arc<Vec<Entity>>,
        pub near_tick: f64,
        pub slow: Option<super::SlowView>,
        pub leads: Vec<(Entity, Vec3)>,
        pub lag: f64,
    }

    #[derive(Clone, Copy)]
    pub(in crate::net) struct Bodies<'w>(PhantomData<&'w World>);

    impl Bodies<'_> {
        pub fn of(_: &World) -> Self {
            Self(PhantomData)
        }

        pub fn exist(self) -> bool {
            false
        }

        pub fn body(self, _: Entity) -> Option<Body> {
            None
        }

        pub fn list_unsettled(self, _: &mut Vec<Entity>) {}

        pub fn take_snapshot(self, _: &mut PhysicsSnapshot) {}
    }

    pub(in crate::net) fn moves(_: &World, _: Entity) -> bool {
        false
    }

    pub(in crate::net) fn show_velocity(_: &mut World, _: Entity, _: [Vec3; 2]) {}

    pub(in crate::net) fn prepare(_: &mut World) {}

    pub(in crate::net) fn restart(_: &mut World, _: &NetIds, _: u64) {}

    pub(in crate::net) fn resume(_: &mut World, _: &NetIds, _: Option<&PhysicsSnapshot>, _: &[(Entity, Momentum)]) {}

    pub(in crate::net) fn set_view_times(_: &mut World, _: impl Iterator<Item = (Entity, ViewTime)>) {}

    pub(in crate::net) fn set_drawn(_: &mut World, _: Option<&super::Drawn>) {}

    pub(in crate::net) fn is_event(_: &dyn std::any::Any) -> bool {
        false
    }

    pub(in crate::net) fn is_repeated_each_tick(_: &dyn std::any::Any) -> bool {
        false
    }
}
