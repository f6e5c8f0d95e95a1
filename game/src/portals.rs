//! Portals change the [`Paint`] of the bodies that pass through them.

use graftwork::physics::{RigidBody, Sensor, TriggerEvents};
use graftwork::prelude::*;

use crate::paint::Paint;

/// What both kinds of portal are. Put one of them beside a `Collider` and a `Sensor`.
#[hybrid_component]
#[derive(Authoring, Clone, Debug, PartialEq)]
pub struct Portal {
    /// The entity whose material a body gets as it enters.
    pub sample: Entity,
}

/// Its paint stays on. Through its base it is a [`Portal`] to every query.
#[hybrid_component]
#[derive(Authoring, Clone, Debug, PartialEq)]
pub struct PersistentPortal {
    #[base]
    portal: Portal,
}

/// Its paint lasts while the body is inside. A scene writes the base's `sample` beside `restores`.
#[hybrid_component]
#[derive(Authoring, Clone, Debug, PartialEq)]
pub struct TemporaryPortal {
    #[base]
    portal: Portal,
    /// The entity whose material a body leaves with. Without it, that is the one that the body spawned with.
    pub restores: Option<Entity>,
}

/// What portals and teleports act on.
pub type SolidBody = (With<RigidBody>, Without<Sensor>);

/// `End` comes right after the physics, and is predicted. This compares where a body is with where its `Paint` says
/// that it was, rather than listen for entries and exits. So whatever the server corrects, the rest follows.
#[system(stage = End)]
fn repaint(
    mut bodies: Query<(Entity, &TriggerEvents, Option<&mut Paint>), SolidBody>,
    portals: Query<&Portal>,
    temporary: Query<&TemporaryPortal>,
    mut commands: Commands,
) {
    for (body, triggers, paint) in bodies.iter_mut() {
        let mut first_coat = Paint::default();
        let paint = paint.unwrap_or(&mut first_coat);

        while let Some(place) = paint.inside.iter().position(|&was| triggers.inside().all(|now| now != was)) {
            if let Ok(left) = temporary.get(paint.inside.remove(place)) {
                let latest = paint.inside.iter().rev().find_map(|&portal| temporary.get(portal).ok());
                paint.sample = latest.map(|latest| latest.sample).or(left.restores);
            }
        }
        for entered in triggers.inside() {
            if let (Ok(portal), false) = (portals.get(entered), paint.inside.contains(&entered)) {
                paint.inside.push(entered);
                paint.sample = Some(portal.sample);
            }
        }

        if first_coat.sample.is_some() {
            commands.insert(body, first_coat);
        }
    }
}
