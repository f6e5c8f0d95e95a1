//! Ghost contacts: rapier takes an edge that something round is passing for a plane. A ball would hop at each seam in
//! a floor, and a character would kick away what it steps off, however heavy.

use glam::Vec3;
use rapier3d::dynamics::{RigidBody, RigidBodyType};
use rapier3d::geometry::{Collider, Segment, Shape, SolverFlags};
use rapier3d::math::Pose;
use rapier3d::parry::query;
use rapier3d::pipeline::{ContactModificationContext, ModifiableContacts, PairFilterContext, PhysicsHooks};

/// A fast ball rolls slightly sunk into its floor. An edge that would enter it by less, in metres, only grazes it.
const GRAZE: f32 = 0.01;
/// A contact plane that is off by less than this, in metres, is close enough to its collider.
const HARMLESS: f32 = 0.001;

/// Rapier's hooks for a step of length `dt`.
pub(super) struct Hooks {
    pub dt: f32,
}

impl PhysicsHooks for Hooks {
    /// Accepts every pair. Only the restart of a networked app refuses pairs, with hooks of its own.
    fn filter_contact_pair(&self, _: &PairFilterContext<'_>) -> Option<SolverFlags> {
        Some(SolverFlags::default())
    }

    fn modify_solver_contacts(&self, context: &mut ContactModificationContext<'_>) {
        let ModifiableContacts::Rigid(manifold) = &mut context.contacts else { return };
        let [first, second] = [context.collider1, context.collider2].map(|handle| &context.colliders[handle]);
        let body = |collider: &Collider| context.bodies.get(collider.parent()?);
        let (moved, other, towards) = match [first, second].map(|it| body(it).is_some_and(|body| body.is_dynamic())) {
            [true, false] => (first, second, *manifold.normal),
            [false, true] => (second, first, -*manifold.normal),
            _ => return,
        };
        let Some(gap) = manifold.solver_contacts.iter().map(|contact| contact.dist).reduce(f32::min) else { return };
        let candidate = GhostCandidate { moved, other, bodies: [body(moved), body(other)], towards, gap, dt: self.dt };
        if candidate.is_passed_by_character() || manifold.solver_contacts.len() == 1 && candidate.is_passed_by_ball() {
            manifold.solver_contacts.clear();
        }
    }
}

/// Whether the hooks must see the contacts of this shape.
pub(super) fn is_round(shape: &dyn Shape) -> bool {
    shape.as_ball().is_some() || shape.as_capsule().is_some() || shape.as_cylinder().is_some()
}

/// A contact that may be a ghost: `moved` belongs to a dynamic body, and `other` is fixed or kinematic.
struct GhostCandidate<'a> {
    moved: &'a Collider,
    other: &'a Collider,
    bodies: [Option<&'a RigidBody>; 2],
    /// The contact's normal, from `moved` to `other`.
    towards: Vec3,
    gap: f32,
    dt: f32,
}

impl GhostCandidate<'_> {
    /// Whether `other` is a character that ends the step behind the contact's plane, but clear of `moved`.
    fn is_passed_by_character(&self) -> bool {
        let [Some(pushed), Some(character)] = self.bodies else { return false };
        if character.body_type() != RigidBodyType::KinematicPositionBased || !is_round(self.other.shape()) {
            return false;
        }
        let mut end = *character.next_position() * self.other.position_wrt_parent().copied().unwrap_or(Pose::IDENTITY);
        end.translation -= pushed.velocity_at_point(self.other.translation()) * self.dt;
        let closing = (self.other.translation() - end.translation).dot(self.towards);
        let distance = || query::distance(&end, self.other.shape(), self.moved.position(), self.moved.shape());
        closing > self.gap.max(0.0) + HARMLESS && distance().is_ok_and(|nearest| nearest.distance > HARMLESS)
    }

    /// Whether `moved` is a ball whose path crosses the contact's plane, but only grazes `other`.
    fn is_passed_by_ball(&self) -> bool {
        let (Some(ball), centre) = (self.moved.shape().as_ball(), self.moved.translation()) else { return false };
        let [own, other] = self.bodies.map(|body| body.map_or(Vec3::ZERO, |body| body.velocity_at_point(centre)));
        let way = (own - other) * self.dt;
        let closing = way.dot(self.towards);
        if closing < HARMLESS {
            return false;
        }
        let (start, path) = (Pose::from_translation(centre), Segment::new(Vec3::ZERO, way));
        query::distance(&start, &path, self.other.position(), self.other.shape()).is_ok_and(|nearest| {
            let depth = ball.radius - nearest.distance;
            depth < GRAZE.min(ball.radius / 10.0) && closing - self.gap > depth + HARMLESS
        })
    }
}
