//! How parents place bodies and colliders.

use rapier3d::math::Pose;

use super::{Physics, limits};
use crate::Resource;
use crate::ecs::{Changed, Entity, Or, QueryState, With, World};
use crate::spatial::{Children, Parent, Transform};

type MovedTree = Or<(Changed<Parent>, (Changed<Transform>, With<Children>))>;

/// Finds the entities whose descendants have moved with them.
#[derive(Resource)]
#[resource(outside)]
struct TreeWatch(QueryState<Entity, MovedTree>);

pub(super) fn install(world: &mut World) {
    match QueryState::new(world) {
        Ok(state) => world.insert_resource(TreeWatch(state)),
        Err(error) => world.report(error),
    }
    world.on_remove::<Parent>(|_, cx| {
        let orphan = cx.entity();
        if let Ok(physics) = cx.resource_mut::<Physics>() {
            physics.backlog.trees.push(orphan);
        }
    });
}

/// Where an entity stands in relation to the body that it is part of.
pub(super) struct Mount {
    /// `None` stands for the world.
    pub body: Option<Entity>,
    /// In the body's unscaled space, so the scale is the entity's scale in the world.
    pub offset: Transform,
}

impl Physics {
    pub(super) fn note_moved_trees(&mut self, world: &mut World) {
        let trees = &mut self.backlog.trees;
        let noted = world.resource_scope::<TreeWatch, _>(|world, watch| {
            watch.0.query(world).map(|moved| trees.extend(moved.iter()))
        });
        if let Err(error) = noted.flatten() {
            world.report(error);
        }
    }

    pub(super) fn expand_trees(&mut self, world: &World) {
        self.backlog.walked.clear();
        while let Some(entity) = self.backlog.trees.pop() {
            // A despawned entity would displace, in `walked`, the entity that has its index now.
            if self.backlog.walked.contains(entity) || !world.contains(entity) {
                continue;
            }
            self.backlog.walked.insert(entity, ());
            if self.bodies.contains(entity) || self.colliders.contains(entity) {
                self.backlog.entities.push(entity);
            }
            self.note_joint_moved(entity);
            self.backlog.trees.extend_from_slice(world.children(entity));
        }
    }

    /// Finds the entity's body and offset. The offset uses local transforms alone, so it stays the same, bit for bit,
    /// while the body moves.
    pub(super) fn mount(&self, world: &World, entity: Entity) -> Mount {
        let mut offset = Transform::IDENTITY;
        for node in lineage(world, entity) {
            if let Some(body) = self.bodies.get(node).filter(|body| body.handle.is_some()) {
                return Mount { body: Some(node), offset: Transform::IDENTITY.with_scale(body.scale) * offset };
            }
            offset = local_transform(world, node) * offset;
        }
        Mount { body: None, offset }
    }

    /// Writes back the bodies that have a parent. A binding cannot: it sees one entity, and the parent may have moved.
    pub(super) fn read_nested_bodies(&mut self, world: &mut World) {
        if std::mem::take(&mut self.backlog.nested) {
            let nested = self.bodies.iter().filter(|(_, body)| body.is_nested());
            self.nested.clear();
            self.nested.extend(nested.map(|(entity, _)| (lineage(world, entity).count(), entity)));
            self.nested.sort_unstable();
        }
        for &(_, entity) in &self.nested {
            let Some(state) = self.bodies.get_mut(entity) else { continue };
            let Some(body) = state.handle.and_then(|handle| self.rapier.bodies.get(handle)) else { continue };
            let Some(frame) = parent_frame(world, entity).filter(|frame| limits::transform(frame).is_ok()) else {
                continue;
            };
            let placed = transform_of(body.position(), state.scale);
            state.local = Transform { scale: state.local.scale, ..placed.relative_to(&frame) };
            state.frame = Some(frame);
            if world.get::<Transform>(entity).is_ok_and(|shown| *shown != state.local)
                && let Ok(shown) = world.get_mut::<Transform>(entity)
            {
                *shown = state.local;
                // A binding misses a write that puts back the value which it last applied.
                self.backlog.entities.push(entity);
            }
        }
    }
}

/// The entity, then its ancestors.
fn lineage(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    std::iter::successors(Some(entity), |node| world.parent(*node))
}

fn local_transform(world: &World, entity: Entity) -> Transform {
    if world.has::<Transform>(entity) {
        world.get::<Transform>(entity).copied().unwrap_or_default()
    } else {
        Transform::IDENTITY
    }
}

/// The world transform of the entity's parent.
pub(super) fn parent_frame(world: &World, entity: Entity) -> Option<Transform> {
    lineage(world, entity).skip(1).map(|node| local_transform(world, node)).reduce(|below, above| above * below)
}

pub(super) fn pose_of(transform: &Transform) -> Pose {
    Pose::from_parts(transform.position, transform.rotation)
}

#[inline]
pub(super) fn transform_of(pose: &Pose, scale: glam::Vec3) -> Transform {
    Transform { position: pose.translation, rotation: pose.rotation, scale }
}
