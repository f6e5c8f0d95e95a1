//! Keeps rapier's joints as their components say.

use rapier3d::dynamics::{GenericJoint, ImpulseJointHandle, RigidBodyHandle};
use rapier3d::math::Pose;

use super::module::{fault, first_failure, user_data};
use super::{Physics, limits};
use crate::ecs::{Entity, World};
use crate::{Error, ErrorKind, Result};

#[derive(Clone, Default)]
pub(super) struct JointState {
    /// The other entity and the joint, as they last were valid.
    settings: Option<(Entity, GenericJoint)>,
    inserted: Option<(ImpulseJointHandle, JointLink)>,
    /// Whether the failure to find its two bodies has been reported.
    unlinked: bool,
}

/// A joint as rapier takes it.
#[derive(Clone, Copy, PartialEq)]
struct JointLink {
    bodies: [RigidBodyHandle; 2],
    joint: GenericJoint,
}

impl JointState {
    pub fn configure(&mut self, other: Entity, joint: GenericJoint) {
        (self.settings, self.unlinked) = (Some((other, joint)), false);
    }

    pub fn handle(&self) -> Option<ImpulseJointHandle> {
        self.inserted.as_ref().map(|(handle, _)| *handle)
    }
}

impl Physics {
    /// Notes that `entity` has moved, since a joint on a child of a body is anchored where that child stands.
    pub(super) fn note_joint_moved(&mut self, entity: Entity) {
        self.backlog.joints |= self.joints.contains(entity) && !self.bodies.contains(entity);
    }

    /// Whether a running motor is attached to the body. However slowly that turns, the body must not sleep.
    pub(super) fn is_driven(&self, body: RigidBodyHandle) -> bool {
        self.rapier.impulse_joints.attached_joints(body).any(|(.., joint)| is_running(&joint.data))
    }

    pub(super) fn keep_motors_awake(&mut self) {
        let links = self.joints.iter().filter_map(|(_, state)| Some(&state.inserted.as_ref()?.1));
        for handle in links.filter(|link| is_running(&link.joint)).flat_map(|link| link.bodies) {
            if self.rapier.bodies.get(handle).is_some_and(|body| body.is_dynamic()) {
                self.rapier.wake_up(handle, true);
            }
        }
    }

    /// Takes every joint out of rapier. The next sync inserts them again.
    pub(super) fn withdraw_joints(&mut self) {
        for (handle, _) in self.joints.iter_mut().filter_map(|(_, state)| state.inserted.take()) {
            self.rapier.remove_impulse_joint(handle);
        }
        self.backlog.joints = true;
    }

    pub(super) fn sync_joints(&mut self, world: &mut World) {
        self.sync_joints_by(world, &|_| 0);
    }

    pub(super) fn sync_joints_by(&mut self, world: &mut World, rank: &dyn Fn(Entity) -> u32) {
        if !std::mem::take(&mut self.backlog.joints) {
            return;
        }
        let mut entities: Vec<_> = self.joints.iter().map(|(entity, _)| entity).collect();
        entities.sort_unstable_by_key(|&entity| (rank(entity), entity));
        for entity in entities {
            if let Err(error) = self.sync_joint(world, entity) {
                world.report(fault("joint", entity, error));
            }
        }
    }

    fn sync_joint(&mut self, world: &World, entity: Entity) -> Result<()> {
        let wanted = match self.joints.get(entity).and_then(|state| state.settings) {
            Some((other, joint)) if world.contains(other) => self.link(world, [other, entity], joint).map(Some),
            _ => Ok(None),
        };
        let Some(state) = self.joints.get_mut(entity) else { return Ok(()) };
        let link = wanted.clone().unwrap_or_default();
        if state.inserted.map(|(_, link)| link) != link {
            if let Some(handle) = state.handle() {
                self.rapier.remove_impulse_joint(handle);
            }
            state.inserted =
                link.map(|link| (self.rapier.insert_impulse_joint(link.bodies[0], link.bodies[1], link.joint), link));
        }
        let outcome = first_failure(&mut state.unlinked, wanted).map(drop);
        for body in link.iter().flat_map(|link| link.bodies) {
            if self.rapier.bodies[body].is_dynamic() {
                self.keep_contacts_fresh(body);
            }
        }
        outcome
    }

    fn link(&self, world: &World, [other, own]: [Entity; 2], mut joint: GenericJoint) -> Result<JointLink> {
        let bodies =
            [self.hold(world, other, &mut joint.local_frame1)?, self.hold(world, own, &mut joint.local_frame2)?];
        if bodies[0] == bodies[1] {
            return Err(limits::invalid(format_args!("`other` is {other}, which is part of the same body")));
        }
        joint.user_data = user_data(own);
        Ok(JointLink { bodies, joint })
    }

    /// Finds the body that `entity` is part of, and moves `frame` from the entity's space to that body's.
    fn hold(&self, world: &World, entity: Entity, frame: &mut Pose) -> Result<RigidBodyHandle> {
        let mount = self.mount(world, entity);
        let offset = limits::transform(&mount.offset)?;
        *frame = Pose::from_parts(offset.transform_point(frame.translation), offset.rotation * frame.rotation);
        let handle = mount.body.and_then(|body| self.body_handle(body));
        handle.filter(|handle| self.rapier.bodies.contains(*handle)).ok_or_else(|| {
            let message =
                format!("entity {entity} is not part of a body; give it a `RigidBody`, which may be a fixed one");
            Error::new(ErrorKind::Missing, message)
        })
    }
}

fn is_running(joint: &GenericJoint) -> bool {
    joint.motors.iter().any(|motor| motor.target_vel != 0.0 && motor.max_force > 0.0)
}
