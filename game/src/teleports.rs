//! Teleports come in pairs. A body leaves one as it entered the other, turned by the angle between them.

use graftwork::physics::{BodyKind, Physics, RigidBody, TriggerEvents, Velocity};
use graftwork::prelude::*;

use crate::portals::SolidBody;

/// One of a pair. Put it beside a `Collider` and a `Sensor`.
#[derive(Component, Authoring, Replicate, Clone, Debug, PartialEq)]
pub struct Teleport {
    /// The other.
    pub exit: Entity,
    /// How many bodies it has sent there.
    #[authoring(default)]
    pub transfers: u32,
}

/// Sent to the teleport that a body has gone through.
#[derive(Message, Authoring, Clone, Debug)]
struct Transferred;

/// No client predicts a teleport itself, so the server alone counts.
#[listener]
impl Teleport {
    #[on(Transferred)]
    fn count(&mut self) {
        self.transfers = self.transfers.wrapping_add(1);
    }
}

/// On a body that is still in the teleport that it came out of, which therefore leaves it alone.
#[derive(Component, Authoring, Replicate, Clone, Copy, Debug, PartialEq)]
pub struct Arrived(pub Entity);

#[system(stage = End)]
fn send_through(
    mut bodies: Query<(Entity, &TriggerEvents, Option<&mut Arrived>), SolidBody>,
    teleports: Query<&Teleport>,
    mut commands: Commands,
) {
    for (body, triggers, arrived) in bodies.iter_mut() {
        let came_out_of = arrived.map(|arrived| arrived.0);
        if came_out_of.is_some_and(|exit| triggers.inside().any(|sensor| sensor == exit)) {
            continue;
        }
        if let Some((entry, exit)) = triggers.inside().find_map(|entry| Some((entry, teleports.get(entry).ok()?.exit)))
        {
            commands.run(move |world| transfer(world, body, entry, exit));
            commands.insert(body, Arrived(exit));
            commands.send(body, To::Entity(entry), Transferred);
        } else if came_out_of.is_some() {
            commands.remove::<Arrived>(body);
        }
    }
}

/// All three may have parents, so this works with their places in the world.
fn transfer(world: &mut World, body: Entity, entry: Entity, exit: Entity) -> graftwork::Result<()> {
    let (entry, exit) = (world.world_transform(entry)?, world.world_transform(exit)?);
    let turn = exit.rotation * entry.rotation.inverse();

    let mut place = world.world_transform(body)?;
    place.position = exit.position + turn * (place.position - entry.position);
    place.rotation = (turn * place.rotation).normalize();

    let written = world.get_optional::<Velocity>(body).copied();
    let Velocity { linear, angular } = written.or(world.resource::<Physics>()?.velocity(body)).unwrap_or_default();
    world.insert(body, Velocity { linear: turn * linear, angular: turn * angular })?;
    put(world, body, place)
}

/// Takes a body to a place in the world, past whatever lies between.
pub(crate) fn put(world: &mut World, body: Entity, place: Transform) -> graftwork::Result<()> {
    world.set_world_transform(body, place)?;
    // A kinematic body would sweep there, and push aside all in its way. One that is made anew does not.
    let kinematic = world.get_optional::<RigidBody>(body).filter(|settings| settings.kind == BodyKind::Kinematic);
    kinematic.copied().map_or(Ok(()), |settings| world.insert(body, settings))
}
