//! Continuous collision where rapier has none: it never sweeps a triangle mesh, nor one bullet against another.
//!
//! Such a body is swept here, before the step. If it would hit something, rapier is told to look for its contacts all
//! along that step. It does not always do so, since those contacts also deflect a body that would just have missed.
//!
//! Nor does rapier sweep a body against what it already touches, so a thin one can spin through a wall. Such a body is
//! moved back after the step.

use glam::Vec3;
use rapier3d::dynamics::{self, RigidBodyHandle};
use rapier3d::geometry::{Aabb, Collider, Ray};
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier3d::parry::query::{self, ShapeCastOptions};
use rapier3d::pipeline::QueryFilter;

use super::limits::LARGEST;
use super::module::entity_in;
use super::{BodyKind, Physics, RigidBody};
use crate::ecs::Entity;

impl Physics {
    pub(super) fn note_unswept(&mut self, entity: Entity, handle: RigidBodyHandle, settings: &RigidBody) {
        if settings.kind == BodyKind::Dynamic && (settings.bullet || self.solids_of(handle).any(is_mesh)) {
            self.unswept.insert(entity, ());
        } else if self.unswept.remove(entity).is_some()
            && let Some(body) = self.rapier.bodies.get_mut(handle)
        {
            body.set_soft_ccd_prediction(0.0);
        }
    }

    pub(super) fn look_ahead(&mut self) {
        if self.unswept.is_empty() {
            return;
        }
        self.index_changed_colliders();
        let bodies: Vec<_> = self.unswept.iter().filter_map(|(entity, ())| self.body_handle(entity)).collect();
        let bodies: Vec<_> = bodies.into_iter().filter(|body| self.rapier.bodies.contains(*body)).collect();
        let endangered = self.find_endangered(&bodies);
        let rapier = &mut *self.rapier;
        for (handle, is_endangered) in bodies.into_iter().zip(endangered) {
            let reach = if is_endangered { LARGEST } else { 0.0 };
            if rapier.bodies[handle].soft_ccd_prediction() != reach {
                rapier.bodies[handle].set_soft_ccd_prediction(reach);
            }
            // The boxes in rapier's tree cover only where the body is now, so they are extended along its path.
            for &collider in rapier.bodies[handle].colliders().iter().filter(|_| is_endangered) {
                let parameters = &rapier.integration_parameters;
                let bounds = rapier.colliders[collider].compute_broad_phase_aabb(parameters, &rapier.bodies);
                rapier.broad_phase.set_aabb(parameters, collider, bounds);
            }
        }
    }

    /// For each of `bodies`, whether it is about to hit something that rapier would let it pass through.
    fn find_endangered(&self, bodies: &[RigidBodyHandle]) -> Vec<bool> {
        let solids = |(index, body): (usize, &RigidBodyHandle)| {
            self.solids_of(*body).filter(|collider| collider.is_enabled()).map(move |it| (index, self.sweep(it)))
        };
        let sweeps: Vec<_> = bodies.iter().enumerate().flat_map(solids).collect();
        let tree = Bvh::from_iter(BvhBuildStrategy::Binned, sweeps.iter().map(|(_, it)| it.bounds()).enumerate());
        let mut endangered = vec![false; bodies.len()];
        for (index, sweep) in sweeps.iter().filter(|(_, sweep)| sweep.is_fast()) {
            let bounds = sweep.bounds();
            for (other_index, other) in tree.intersect_aabb(&bounds).map(|leaf| &sweeps[leaf as usize]) {
                if sweep.hits(other) {
                    (endangered[*index], endangered[*other_index]) = (true, true);
                }
            }
            if is_mesh(sweep.collider) {
                let leaves = self.rapier.query_pipeline().bvh.intersect_aabb(&bounds);
                let mut others = leaves.filter_map(|leaf| self.rapier.colliders.get_unknown_gen(leaf));
                endangered[*index] |= others.any(|(other, _)| sweep.hits(&self.sweep(other)));
            }
        }
        endangered
    }

    /// After a step: moves back each fast body of which a convex part has its centre in or beyond something fixed.
    pub(super) fn return_tunnellers(&mut self) {
        let fast = self.rapier.islands.active_bodies().filter(|body| self.rapier.bodies[*body].is_ccd_active());
        let crossings: Vec<_> = fast.filter_map(|body| Some((body, self.find_crossing(body)?))).collect();
        for &(handle, (back, normal)) in &crossings {
            let body = &mut self.rapier.bodies[handle];
            body.set_translation(body.translation() + back, true);
            body.set_linvel(body.linvel() - normal * body.linvel().dot(normal).min(0.0), true);
            entity_in(body.user_data).into_iter().for_each(|entity| self.triggers.recheck_body(entity));
        }
        if !crossings.is_empty() {
            self.index_changed_colliders();
        }
    }

    /// If the body has tunnelled, returns the move that takes it back and the normal of what it crossed.
    fn find_crossing(&self, handle: RigidBodyHandle) -> Option<(Vec3, Vec3)> {
        let body = Some(&self.rapier.bodies[handle]).filter(|body| body.is_dynamic() && body.is_enabled())?;
        let start = self.bodies.get(entity_in(body.user_data)?)?.start;
        self.solids_of(handle).filter(|collider| !is_mesh(collider)).find_map(|collider| {
            let centre = collider.position_wrt_parent()? * collider.shape().compute_local_bounding_sphere().center;
            let (from, to) = (start * centre, body.position() * centre);
            // A joint lets its two bodies overlap.
            let is_apart = |_, other: &Collider| {
                other.parent().is_none_or(|it| self.rapier.impulse_joints.joints_between(handle, it).next().is_none())
            };
            let filter = QueryFilter::only_fixed().exclude_sensors().groups(collider.collision_groups());
            let scene = self.rapier.query_pipeline_with_filter(filter.predicate(&is_apart));
            let ray = Ray::new(from, (to - from).try_normalize()?);
            let (_, hit) = scene.cast_ray_and_get_normal(&ray, from.distance(to), true)?;
            let normal = if hit.normal.dot(ray.dir) < 0.0 { hit.normal } else { -hit.normal };
            // The collider is moved wholly out, or it would hang in a wall that has no thickness.
            let deepest = collider.shape().as_support_map()?.support_point(collider.position(), -normal);
            let clear = ray.point_at(hit.time_of_impact) + normal * (to - deepest).dot(normal);
            (hit.time_of_impact > 0.0).then_some((clear - to, normal))
        })
    }

    fn sweep<'a>(&self, collider: &'a Collider) -> Sweep<'a> {
        let dt = self.rapier.integration_parameters.dt;
        let motion = |body: &dynamics::RigidBody| {
            let ball = collider.shape().compute_bounding_sphere(collider.position());
            let arm = ball.center.distance(body.center_of_mass()) + ball.radius;
            (body.linvel() * dt, (body.angvel().length() * dt).min(2.0) * arm)
        };
        let body = collider.parent().and_then(|body| self.rapier.bodies.get(body));
        let (way, swing) = body.filter(|body| !body.is_fixed()).map(motion).unwrap_or_default();
        Sweep { collider, way, swing }
    }
}

fn is_mesh(collider: &Collider) -> bool {
    collider.shape().as_trimesh().is_some()
}

/// A collider's motion in the coming step.
struct Sweep<'a> {
    collider: &'a Collider,
    way: Vec3,
    /// The furthest that its spin takes any point off that way.
    swing: f32,
}

impl Sweep<'_> {
    /// Rapier finds contacts this far ahead in any case, in metres.
    const NEAR: f32 = 0.02;

    fn is_fast(&self) -> bool {
        self.way.length() + self.swing > Self::NEAR
    }

    fn bounds(&self) -> Aabb {
        let start = self.collider.compute_aabb();
        start.merged(&start.translated(self.way)).loosened(self.swing + Self::NEAR)
    }

    fn hits(&self, other: &Self) -> bool {
        let (a, b) = (self.collider, other.collider);
        let meet = a.parent() != b.parent() && !b.is_sensor() && a.collision_groups().test(b.collision_groups());
        let options = ShapeCastOptions {
            target_distance: self.swing + other.swing + Self::NEAR,
            compute_impact_geometry_on_penetration: false,
            ..ShapeCastOptions::with_max_time_of_impact(1.0)
        };
        let cast =
            || query::cast_shapes(a.position(), self.way, a.shape(), b.position(), other.way, b.shape(), options);
        meet && !matches!(cast(), Ok(None))
    }
}
