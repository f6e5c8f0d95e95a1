//! All that the netcode asks of physics. A build or a game without it gets answers that mean "no bodies".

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

pub(super) use self::chosen::*;

#[cfg(feature = "physics")]
mod chosen {
    use super::{Body, Momentum};
    use crate::ecs::{Entity, World};
    use crate::net::replicate::ids::NetIds;
    use crate::net::replicate::pose::{from_steps, to_steps};
    use crate::net::wire::motion::{Pose, VELOCITY_STEPS};
    use crate::physics::{BodyKind, Drift, Physics, Restart, RigidBody, Velocity};
    pub(in crate::net) use crate::physics::{Recollection, Sight};

    #[derive(Clone, Copy)]
    pub(in crate::net) struct Bodies<'w>(Option<(&'w World, &'w Physics)>);

    impl<'w> Bodies<'w> {
        pub fn of(world: &'w World) -> Self {
            Self(world.has_resource::<Physics>().then(|| world.resource().ok()).flatten().map(|it| (world, it)))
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

        pub fn recollect(self, into: &mut Recollection) {
            self.0.into_iter().for_each(|(world, physics)| physics.recollect(world, into));
        }
    }

    /// Whether it has a body that is not fixed.
    pub(in crate::net) fn moves(world: &World, entity: Entity) -> bool {
        world.get_optional::<RigidBody>(entity).is_some_and(|body| body.kind != BodyKind::Fixed)
    }

    /// Before each tick, in case the module is new.
    pub(in crate::net) fn prepare(world: &mut World) {
        if world.has_resource::<Physics>() {
            Physics::join_network(world);
        }
    }

    fn rank(ids: &NetIds) -> impl Fn(Entity) -> u32 {
        |entity| ids.slot(entity).map_or(u32::MAX, |slot| slot as u32)
    }

    /// At the end of each snapshot's tick, on both sides.
    pub(in crate::net) fn restart(world: &mut World, ids: &NetIds, tick: u64) {
        if world.has_resource::<Physics>() {
            let restart = Restart {
                tick,
                round_pose: |transform| Pose::of(transform).with_scale(transform.scale),
                round_vector: |vector| from_steps(to_steps(vector, VELOCITY_STEPS), VELOCITY_STEPS),
                rank: &rank(ids),
            };
            Physics::restart(world, &restart);
        }
    }

    pub(in crate::net) fn resume(
        world: &mut World,
        ids: &NetIds,
        from: Option<&Recollection>,
        sent: &[(Entity, Momentum)],
    ) {
        let drift = |&(entity, Momentum { linear, angular, calm })| {
            // Far beyond what a step allows, and well within what physics accepts.
            let [linear, angular] = [linear, angular].map(|it| from_steps(it, VELOCITY_STEPS).clamp_length_max(1e6));
            (entity, Drift { velocity: Velocity { linear, angular }, calm })
        };
        if world.has_resource::<Physics>() {
            let bodies = sent.iter().filter(|(entity, _)| moves(world, *entity));
            Physics::resume(world, from, &bodies.map(drift).collect::<Vec<_>>(), &rank(ids));
        }
    }

    pub(in crate::net) fn set_sights(world: &mut World, sights: impl Iterator<Item = (Entity, Sight)>) {
        if let Some(Ok(physics)) = world.has_resource::<Physics>().then(|| world.resource_mut::<Physics>()) {
            physics.set_sights(sights);
        }
    }
}

#[cfg(not(feature = "physics"))]
mod chosen {
    use std::marker::PhantomData;
    use std::sync::Arc;

    use super::{Body, Momentum};
    use crate::ecs::{Entity, World};
    use crate::net::replicate::ids::NetIds;

    #[derive(Default)]
    pub(in crate::net) struct Recollection;

    #[allow(dead_code, reason = "nothing casts")]
    pub(in crate::net) struct Sight {
        pub predicted: Arc<Vec<Entity>>,
        pub near: Arc<Vec<Entity>>,
        pub near_tick: f64,
        pub far_tick: f64,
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

        pub fn recollect(self, _: &mut Recollection) {}
    }

    pub(in crate::net) fn moves(_: &World, _: Entity) -> bool {
        false
    }

    pub(in crate::net) fn prepare(_: &mut World) {}

    pub(in crate::net) fn restart(_: &mut World, _: &NetIds, _: u64) {}

    pub(in crate::net) fn resume(_: &mut World, _: &NetIds, _: Option<&Recollection>, _: &[(Entity, Momentum)]) {}

    pub(in crate::net) fn set_sights(_: &mut World, _: impl Iterator<Item = (Entity, Sight)>) {}
}
