//! The distance between two convex shapes, as exact beside a huge floor as beside a small one.

use glam::{Quat, Vec3};
use rapier3d::math::Pose;
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::query::details::contact_support_map_support_map;
use rapier3d::parry::query::{Ray, RayCast, RayIntersection};
use rapier3d::parry::shape::{Cuboid, Segment, Shape, SupportMap, Triangle, TypedShape};

/// A face is taken for the nearest feature if it is within this of the distance that was found, in metres.
const FACE_TOLERANCE: f32 = 5e-4;

#[derive(Clone, Copy)]
pub(super) struct Convex<'a> {
    core: Core<'a>,
    /// How far the surface lies outside the core. Distances between cores stay accurate as surfaces meet.
    radius: f32,
    pub pose: Pose,
}

#[derive(Clone, Copy)]
enum Core<'a> {
    /// The centre line of a capsule, or the centre of a ball.
    Spine(Segment, &'a dyn Shape),
    Cuboid(Cuboid),
    Triangle(Triangle),
    /// The hull of a mesh.
    Hull(&'a [Vec3]),
    Other(&'a dyn SupportMap, &'a dyn Shape),
}

/// Where an obstacle is nearest to a shape.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    /// The distance between them, which is negative if they overlap.
    pub gap: f32,
    /// Points out of the obstacle, all of which lies behind `point` in this direction.
    pub normal: Vec3,
    pub point: Vec3,
}

impl SupportMap for Core<'_> {
    fn local_support_point(&self, direction: Vec3) -> Vec3 {
        match self {
            Self::Spine(segment, _) => segment.local_support_point(direction),
            Self::Cuboid(cuboid) => cuboid.local_support_point(direction),
            Self::Triangle(triangle) => triangle.local_support_point(direction),
            Self::Hull(points) => {
                let farthest = points.iter().max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)));
                farthest.copied().unwrap_or_default()
            }
            Self::Other(shape, _) => shape.local_support_point(direction),
        }
    }
}

impl<'a> Convex<'a> {
    /// A mesh counts as its hull.
    pub fn new(shape: &'a dyn Shape, pose: Pose) -> Option<Self> {
        let (core, radius) = match shape.as_typed_shape() {
            TypedShape::Ball(ball) => (Core::Spine(Segment::new(Vec3::ZERO, Vec3::ZERO), shape), ball.radius),
            TypedShape::Capsule(capsule) => (Core::Spine(capsule.segment, shape), capsule.radius),
            TypedShape::Cuboid(cuboid) => (Core::Cuboid(*cuboid), 0.0),
            TypedShape::TriMesh(mesh) => (Core::Hull(mesh.vertices()), 0.0),
            _ => (Core::Other(shape.as_support_map()?, shape), 0.0),
        };
        Some(Self { core, radius, pose })
    }

    /// Passes on the convex parts of `shape` that may reach into `bounds`.
    pub fn split(shape: &'a dyn Shape, pose: Pose, bounds: &Aabb, found: &mut impl FnMut(Self)) {
        let local = bounds.transform_by(&pose.inverse());
        let triangle = |triangle| Self { core: Core::Triangle(triangle), radius: 0.0, pose };
        let cuboid = |half, centre, rotation| Self {
            core: Core::Cuboid(Cuboid::new(half)),
            radius: 0.0,
            pose: pose * Pose::from_parts(centre, rotation),
        };
        match shape.as_typed_shape() {
            TypedShape::TriMesh(mesh) => {
                mesh.bvh().intersect_aabb(&local).for_each(|index| found(triangle(mesh.triangle(index))));
            }
            // No component makes the next four, but a game may give them to rapier itself.
            TypedShape::HeightField(field) => {
                field.map_elements_in_local_aabb(&local, &mut |_, part| found(triangle(*part)));
            }
            TypedShape::Compound(compound) => {
                for (place, part) in compound.bvh().intersect_aabb(&local).map(|it| &compound.shapes()[it as usize]) {
                    Self::split(&**part, pose * place, bounds, found);
                }
            }
            TypedShape::Voxels(voxels) => {
                let filled = voxels.voxels_intersecting_local_aabb(&local).filter(|voxel| !voxel.state.is_empty());
                filled.for_each(|voxel| found(cuboid(voxels.voxel_size() / 2.0, voxel.center, Quat::IDENTITY)));
            }
            TypedShape::HalfSpace(space) => {
                let half = local.half_extents().length();
                let centre = local.center().reject_from_normalized(space.normal) - space.normal * half;
                found(cuboid(Vec3::splat(half), centre, Quat::from_rotation_arc(Vec3::Y, space.normal)));
            }
            _ => Self::new(shape, pose).into_iter().for_each(found),
        }
    }

    pub fn moved(&self, offset: Vec3) -> Self {
        Self { pose: Pose::from_parts(self.pose.translation + offset, self.pose.rotation), ..*self }
    }

    /// The greatest dot product of the unit vector `direction` with any point of the shape.
    pub fn extent(&self, direction: Vec3) -> f32 {
        self.core.support_point(&self.pose, direction).dot(direction) + self.radius
    }

    pub fn bounds(&self) -> Aabb {
        let along = |sign: f32| Vec3::from_array(Vec3::AXES.map(|axis| sign * self.extent(sign * axis)));
        Aabb::new(along(-1.0), along(1.0))
    }

    pub fn cast_ray(&self, ray: &Ray, reach: f32) -> Option<RayIntersection> {
        match &self.core {
            Core::Spine(_, shape) | Core::Other(_, shape) => {
                shape.cast_ray_and_get_normal(&self.pose, ray, reach, true)
            }
            Core::Cuboid(cuboid) => cuboid.cast_ray_and_get_normal(&self.pose, ray, reach, true),
            Core::Triangle(triangle) => triangle.cast_ray_and_get_normal(&self.pose, ray, reach, true),
            Core::Hull(_) => None,
        }
    }

    /// Finds where this obstacle is nearest to `shape`, no point of which is further than `reach` from its origin.
    /// Returns `None` if both are flat and overlap so that no direction separates them.
    pub fn touch(&self, shape: &Self, reach: f32) -> Option<Touch> {
        let seen = self.pose.inv_mul(&shape.pose);
        // Rounding errors grow with the size of a shape, so only the nearest part of a floor or a wall is tested. A
        // deep overlap is tested against the whole, since the part's cut sides are not real surfaces.
        if let Core::Cuboid(Cuboid { half_extents }) = self.core {
            let half = half_extents.min(Vec3::splat(2.0 * reach));
            let centre = seen.translation.clamp(half - half_extents, half_extents - half);
            let part = Self {
                core: Core::Cuboid(Cuboid::new(half)),
                pose: self.pose * Pose::from_translation(centre),
                ..*self
            };
            let touch = part.touch_seen(shape, &Pose::from_parts(seen.translation - centre, seen.rotation));
            if touch.is_some_and(|touch| touch.gap > -reach / 2.0) {
                return touch;
            }
        }
        self.touch_seen(shape, &seen)
    }

    fn touch_seen(&self, shape: &Self, seen: &Pose) -> Option<Touch> {
        let contact = contact_support_map_support_map(seen, &self.core, &shape.core, f32::MAX)?;
        // The iterative search is approximate. On a face there is an exact answer, which keeps level ground level.
        let face = self.face_towards(contact.normal1);
        let over_face = (shape.core.support_point(seen, -face) - self.core.local_support_point(face)).dot(face);
        let is_on_face = over_face >= contact.dist - FACE_TOLERANCE && !matches!(self.core, Core::Spine(..));
        let (distance, normal) = if is_on_face { (over_face, face) } else { (contact.dist, contact.normal1) };
        let touch = Touch {
            gap: distance - self.radius - shape.radius,
            normal: self.pose.rotation * normal,
            point: self.pose * (contact.point1 + normal * self.radius),
        };
        (touch.gap.is_finite() && touch.point.is_finite() && touch.normal.is_normalized()).then_some(touch)
    }

    fn face_towards(&self, direction: Vec3) -> Vec3 {
        let face = match self.core {
            Core::Triangle(triangle) => triangle.normal().unwrap_or(direction),
            _ => Vec3::AXES[direction.abs().max_position()],
        };
        if face.dot(direction) < 0.0 { -face } else { face }
    }
}
