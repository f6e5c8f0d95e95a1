//! What physics tells entities.

use std::ops::Deref;

use glam::Vec3;

use super::triggers::Triggers;
use crate::ecs::{Entity, World};
use crate::message::To;
use crate::{Authoring, Component, Message, Result};

/// Sent to both entities while a [`Sensor`](super::Sensor) overlaps a collider, in the tick that moved them.
///
/// One of the two must be part of a dynamic or kinematic body. Every `Enter` is followed by one `Exit`.
#[derive(Message, Authoring, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trigger {
    /// The other of the two: a sensor's own entity, or a solid collider's body. In an `Exit` it may be despawned.
    pub other: Entity,
    /// How far the overlap has come.
    pub state: TriggerState,
}

/// How far the overlap of a [`Trigger`] has come.
#[derive(Authoring, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TriggerState {
    /// It began in this tick.
    Enter,
    /// It goes on.
    Stay,
    /// It is over.
    Exit,
}

/// This tick's [`Trigger`]s of an entity, for systems; it derefs to a slice of them.
///
/// Physics adds it to each sensor, and to whatever meets one.
#[derive(Component, Authoring, Clone, Debug, Default, PartialEq, Eq)]
#[component(skip_clone)]
pub struct TriggerEvents(Vec<Trigger>);

impl TriggerEvents {
    /// Those that came in this tick.
    pub fn entered(&self) -> impl Iterator<Item = Entity> {
        self.others(|state| state == TriggerState::Enter)
    }

    /// Those that overlap it now, whether new or not.
    pub fn inside(&self) -> impl Iterator<Item = Entity> {
        self.others(|state| state != TriggerState::Exit)
    }

    /// Those that left in this tick.
    pub fn exited(&self) -> impl Iterator<Item = Entity> {
        self.others(|state| state == TriggerState::Exit)
    }

    fn others(&self, wanted: fn(TriggerState) -> bool) -> impl Iterator<Item = Entity> {
        self.0.iter().filter(move |trigger| wanted(trigger.state)).map(|trigger| trigger.other)
    }
}

impl Deref for TriggerEvents {
    type Target = [Trigger];

    fn deref(&self) -> &[Trigger] {
        &self.0
    }
}

impl<'a> IntoIterator for &'a TriggerEvents {
    type Item = &'a Trigger;
    type IntoIter = std::slice::Iter<'a, Trigger>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

/// Sent to both entities when two solids begin or cease to touch. One of the two must be a dynamic body.
#[derive(Message, Authoring, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// The other body, or the other collider if it has no body. In an `End` it may be despawned.
    pub other: Entity,
    /// Whether they met or parted.
    pub state: ContactState,
    /// Where they met, in the world. Like the fields below, it is zero in an `End`.
    pub point: Vec3,
    /// The direction in which the receiver is pushed.
    pub normal: Vec3,
    /// How fast they were closing along the normal, in metres a second.
    pub speed: f32,
}

/// Whether the solids of a [`Contact`] met or parted.
#[derive(Authoring, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ContactState {
    /// They met.
    Begin,
    /// They parted, or one is gone.
    End,
}

/// Sends this tick's triggers and lists them. Lists are added by command: the module is out of the world now,
/// and a hook may want it.
pub(super) fn publish_triggers(triggers: &mut Triggers, world: &mut World) {
    for entity in triggers.listed.drain(..) {
        if let Some(list) = list_of(world, entity) {
            list.clear();
        }
    }
    for sensor in triggers.new_sensors.drain(..) {
        world.commands().run(move |world| list_anew(world, sensor, None));
    }
    for (pair, state) in triggers.events.drain(..) {
        for (receiver, other) in pair.both_ways() {
            if !world.contains(receiver) {
                continue;
            }
            let trigger = Trigger { other, state };
            world.send(other, To::Entity(receiver), trigger);
            triggers.listed.push(receiver);
            match list_of(world, receiver) {
                Some(list) => list.push(trigger),
                None => world.commands().run(move |world| list_anew(world, receiver, Some(trigger))),
            }
        }
    }
}

fn list_of(world: &mut World, entity: Entity) -> Option<&mut Vec<Trigger>> {
    let list = world.has::<TriggerEvents>(entity).then(|| world.get_mut::<TriggerEvents>(entity))?;
    Some(&mut list.ok()?.0)
}

fn list_anew(world: &mut World, entity: Entity, trigger: Option<Trigger>) -> Result<()> {
    if let Some(list) = list_of(world, entity) {
        list.extend(trigger);
    } else if world.contains(entity) {
        world.insert(entity, TriggerEvents(trigger.into_iter().collect()))?;
    }
    Ok(())
}
