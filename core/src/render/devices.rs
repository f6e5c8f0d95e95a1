//! Shows each tick and each frame the devices, and the actions that they work.

use super::ViewAngles;
use super::camera::is_local;
use crate::Result;
use crate::ecs::{Side, World};
use crate::input::generated::Reading;
use crate::input::{ActionTypes, Gamepad, Keyboard, Mouse, Reader};
use crate::settings::Settings;

pub(super) fn install(world: &mut World) {
    ActionTypes::all().iter().for_each(|ty| (ty.provide)(world));
}

pub(super) fn begin(world: &mut World, reader: Reader) -> Result<()> {
    world.resource_mut::<Keyboard>()?.begin(reader);
    world.resource_mut::<Mouse>()?.begin(reader);
    let dead_zone = world.resource::<Settings>()?.dead_zone;
    let gamepad = world.resource_mut::<Gamepad>()?;
    gamepad.begin(reader);
    gamepad.dead_zone = dead_zone;
    Ok(())
}

/// A server has no player of its own, and gets its inputs from the clients.
pub(super) fn read_actions(world: &mut World, reader: Reader) -> Result<()> {
    let types = if world.side() == Side::Server { &[] } else { ActionTypes::all() };
    types.iter().try_for_each(|ty| {
        (ty.update_state)(world, read)?;
        ty.fill_components.filter(|_| reader == Reader::Tick).map_or(Ok(()), |fill| fill(world, read, is_local))
    })
}

fn read(world: &World) -> Result<Reading<'_>> {
    let (&ViewAngles { yaw, pitch, .. }, map) = (world.resource()?, &world.resource::<Settings>()?.input);
    Ok(Reading { keyboard: world.resource()?, mouse: world.resource()?, gamepad: world.resource()?, map, yaw, pitch })
}
