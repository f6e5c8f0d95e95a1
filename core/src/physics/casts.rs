//! Questions about the world as the last step left it.

use glam::Vec3;
use rapier3d::geometry::{self, ColliderHandle, Ray, SharedShape};
use rapier3d::math::Pose;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::query::{self, ShapeCastHit, ShapeCastOptions};
use rapier3d::pipeline::{QueryFilter, QueryPipeline};

use super::bodies::Motion;
use super::convex::Convex;
use super::hierarchy::pose_of;
use super::{Physics, Shape, limits};
use crate::ecs::Entity;
use crate::spatial::Transform;
use crate::{Error, ErrorKind, Result};

/// The most entities that one filter leaves out.
const MOST_SKIPPED: usize = 32;

/// What a cast may hit. The default is every solid collider.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CastFilter {
    layers: u32,
    without: [Entity; MOST_SKIPPED],
    /// How many entities have been left out, which may be more than `without` holds.
    skipped: usize,
    sensors: bool,
    movers: bool,
    shooter: Option<Entity>,
}

impl Default for CastFilter {
    fn default() -> Self {
        let without = [Entity::PLACEHOLDER; MOST_SKIPPED];
        Self { layers: u32::MAX, without, skipped: 0, sensors: false, movers: true, shooter: None }
    }
}

impl CastFilter {
    /// Only colliders that are on one of these layers.
    #[must_use]
    pub const fn on_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// Not this collider, or any of this body's: the caster, usually. Calls add up, to at most 32. With more, a ray
    /// hits nothing and the other casts return an error.
    #[must_use]
    pub const fn without(mut self, entity: Entity) -> Self {
        if self.skipped < MOST_SKIPPED {
            self.without[self.skipped] = entity;
        }
        Self { skipped: self.skipped.saturating_add(1), ..self }
    }

    /// Sensors too.
    #[must_use]
    pub const fn with_sensors(self) -> Self {
        Self { sensors: true, ..self }
    }

    /// Only the level: colliders with no body, or a fixed one.
    #[must_use]
    pub const fn fixed(self) -> Self {
        Self { movers: false, ..self }
    }

    /// Finds colliders where the client that steers `shooter` drew them when it gave this tick's input, on the server
    /// and on that client alike. Offline it changes nothing.
    #[must_use]
    pub const fn as_seen_by(self, shooter: Entity) -> Self {
        Self { shooter: Some(shooter), ..self }
    }

    fn check(&self) -> Result<()> {
        let message =
            || format!("a `CastFilter` leaves out at most {MOST_SKIPPED} entities, not {}; use layers", self.skipped);
        if self.skipped <= MOST_SKIPPED { Ok(()) } else { Err(Error::new(ErrorKind::Limit, message())) }
    }
}

/// The first thing in the way of a cast.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The body that was hit; for a sensor or a collider with no body, the same as `collider`.
    pub entity: Entity,
    /// The entity that has the `Collider`.
    pub collider: Entity,
    /// How far the cast went, in metres. 0 if it began inside.
    pub distance: f32,
    /// Where it hit, in the world.
    pub point: Vec3,
    /// Out of the surface that was hit.
    pub normal: Vec3,
}

impl Physics {
    /// The first collider within `max_distance` metres of `origin` along `direction`, whose length does not matter.
    ///
    /// A ray with no direction, or with a number that is out of range, hits nothing. `max_distance` may be infinite.
    pub fn cast_ray(&self, origin: Vec3, direction: Vec3, max_distance: f32, filter: CastFilter) -> Option<Hit> {
        limits::vector("origin", origin).and(filter.check()).ok()?;
        let (ray, reach) = (Ray::new(origin, direction.try_normalize()?), reach(max_distance).ok()?);
        let hits = self.query_colliders(
            filter,
            |scene| scene.cast_ray_and_get_normal(&ray, reach, true),
            |seen, other| other.cast_ray_and_get_normal(seen, &ray, reach, true),
        );
        let (handle, hit) = hits.min_by(|a, b| a.1.time_of_impact.total_cmp(&b.1.time_of_impact))?;
        self.hit(handle, hit.time_of_impact, ray.point_at(hit.time_of_impact), hit.normal)
    }

    /// The first collider that `shape` meets when it moves from `start` along `direction` without turning.
    pub fn cast_shape(
        &self,
        shape: &Shape,
        start: &Transform,
        direction: Vec3,
        max_distance: f32,
        filter: CastFilter,
    ) -> Result<Option<Hit>> {
        filter.check()?;
        let ((shape, pose), direction) = (probe(shape, start)?, limits::direction("direction", direction)?);
        let options = ShapeCastOptions::with_max_time_of_impact(reach(max_distance)?);
        let refined = |hit, place: &Pose, other: &dyn geometry::Shape| {
            let sharp = refine_hit(hit, (&pose, &*shape), direction, (place, other));
            sharp.filter(|it| (0.0..=max_distance).contains(&it.time_of_impact)).unwrap_or(hit)
        };
        let hits = self.query_colliders(
            filter,
            |scene| {
                let (handle, hit) = scene.cast_shape(&pose, direction, &*shape, options)?;
                let collider = &self.rapier.colliders[handle];
                Some((handle, refined(hit, collider.position(), collider.shape())))
            },
            |seen, other| {
                let hit = query::cast_shapes(seen, Vec3::ZERO, other, &pose, direction, &*shape, options);
                Some(refined(hit.ok()??.transform1_by(seen), seen, other))
            },
        );
        let hit = hits.min_by(|a, b| a.1.time_of_impact.total_cmp(&b.1.time_of_impact));
        Ok(hit.and_then(|(handle, hit)| self.hit(handle, hit.time_of_impact, hit.witness1, hit.normal1)))
    }

    /// What `shape` overlaps at `place`: each [`Hit::entity`] once, in order of id.
    pub fn overlaps(&self, shape: &Shape, place: &Transform, filter: CastFilter) -> Result<Vec<Entity>> {
        filter.check()?;
        let (shape, pose) = probe(shape, place)?;
        let hits = self.query_colliders(
            filter,
            |scene| scene.intersect_shape(pose, &*shape).map(|(handle, _)| (handle, ())).collect::<Vec<_>>(),
            |seen, other| query::intersection_test(seen, other, &pose, &*shape).ok()?.intersecting.then_some(()),
        );
        let colliders = hits.filter_map(|(handle, ())| self.bound_collider(handle));
        let mut entities: Vec<_> = colliders.map(|(entity, state)| state.owner(entity)).collect();
        entities.sort_unstable();
        entities.dedup();
        Ok(entities)
    }

    /// Runs `of_scene` on the colliders that are in place, and `of_one` on each that the shooter sees elsewhere.
    fn query_colliders<T, I: IntoIterator<Item = (ColliderHandle, T)>>(
        &self,
        filter: CastFilter,
        of_scene: impl FnOnce(QueryPipeline<'_>) -> I,
        of_one: impl Fn(&Pose, &dyn geometry::Shape) -> Option<T>,
    ) -> impl Iterator<Item = (ColliderHandle, T)> {
        let accepts = |handle, collider: &geometry::Collider| {
            (filter.sensors || !collider.is_sensor())
                && collider.collision_groups().memberships.bits() & filter.layers != 0
                && self.bound_collider(handle).is_some_and(|(entity, state)| {
                    let moves = || {
                        state.body.and_then(|body| self.bodies.get(body)).is_some_and(|it| it.motion != Motion::Fixed)
                    };
                    filter.without.iter().take(filter.skipped).all(|&it| it != entity && Some(it) != state.body)
                        && (filter.movers || !moves())
                })
        };
        let displaced = filter.shooter.map(|shooter| self.displaced(shooter)).unwrap_or_default();
        let in_place = |handle: ColliderHandle, collider: &geometry::Collider| {
            accepts(handle, collider)
                && displaced.binary_search_by_key(&handle.into_raw_parts(), |it| it.0.into_raw_parts()).is_err()
        };
        let here = of_scene(self.rapier.query_pipeline_with_filter(QueryFilter::default().predicate(&in_place)));
        let elsewhere = displaced.iter().filter_map(|(handle, seen)| {
            let collider = self.rapier.colliders.get(*handle).filter(|collider| accepts(*handle, collider))?;
            Some((*handle, of_one(seen, collider.shape())?))
        });
        here.into_iter().chain(elsewhere.collect::<Vec<_>>())
    }

    fn hit(&self, handle: ColliderHandle, distance: f32, point: Vec3, normal: Vec3) -> Option<Hit> {
        let (collider, state) = self.bound_collider(handle)?;
        Some(Hit { entity: state.owner(collider), collider, distance, point, normal })
    }
}

type Placed<'a> = (&'a Pose, &'a dyn geometry::Shape);

/// Corrects rapier's hit, whose error grows with the size of the obstacle, to 5 cm for a wall of 600 m.
fn refine_hit(
    mut hit: ShapeCastHit,
    (start, shape): Placed<'_>,
    direction: Vec3,
    (place, obstacle): Placed<'_>,
) -> Option<ShapeCastHit> {
    const LARGE: f32 = 5.0;
    const GREATEST_ERROR: f32 = 0.5;
    const EXACT: f32 = 1e-4;
    let is_large = obstacle.compute_local_aabb().half_extents().max_element() > LARGE;
    if !is_large || hit.time_of_impact == 0.0 || shape.as_trimesh().is_some() {
        return None;
    }
    let probe = Convex::new(shape, Pose::from_parts(Vec3::ZERO, start.rotation))?;
    let bounds = probe.bounds().loosened(GREATEST_ERROR);
    let reach = bounds.mins.abs().max(bounds.maxs.abs()).length();
    for _ in 0..4 {
        let (origin, mut touches) = (start.translation + direction * hit.time_of_impact, Vec::new());
        let place = Pose::from_parts(place.translation - origin, place.rotation);
        Convex::split(obstacle, place, &bounds, &mut |piece| touches.extend(piece.touch(&probe, reach)));
        let ahead = touches.into_iter().filter(|touch| touch.normal.dot(direction) < -1e-3);
        let touch = ahead.min_by(|a, b| a.gap.total_cmp(&b.gap))?;
        if touch.gap.abs() < EXACT {
            return Some(ShapeCastHit { witness1: origin + touch.point, normal1: touch.normal, ..hit });
        }
        hit.time_of_impact -= touch.gap / touch.normal.dot(direction);
    }
    None
}

fn reach(max_distance: f32) -> Result<f32> {
    limits::within("max_distance", max_distance, 0.0, f32::INFINITY)?;
    // The cap is longer than the whole range of positions.
    Ok(max_distance.min(10.0 * limits::LARGEST))
}

fn probe(shape: &Shape, place: &Transform) -> Result<(SharedShape, Pose)> {
    let place = limits::transform(place)?;
    shape.check()?;
    Ok((shape.build(place.scale)?, pose_of(&place)))
}
