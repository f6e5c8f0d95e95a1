//! A save's `state`: all of a world that is neither a component nor a resource.

use super::mail::Mail;
use super::order::Order;
use super::placing;
use super::systems::Systems;
use crate::app::Time;
use crate::ecs::{Entity, World};
use crate::scene::FromPrefab;
use crate::{Authoring, Error};

#[derive(Authoring, Default)]
#[authoring(default)]
pub(super) struct State {
    /// `None` before `Startup` has run.
    pub tick: Option<u64>,
    pub instances: Vec<Instance>,
    pub mail: Mail,
    pub systems: Systems,
    pub order: Order,
}

/// A [`FromPrefab`].
#[derive(Authoring)]
pub(super) struct Instance {
    pub root: Entity,
    pub prefab: String,
    pub entities: Vec<Entity>,
}

impl State {
    /// Adds to `refusals` each type that would be lost.
    pub fn of(world: &World, entities: &[Entity], refusals: &mut Vec<Error>) -> Self {
        let instance = |&root: &Entity| {
            let from = placing::components(world, root).find_map(|(_, value)| value.downcast_ref::<FromPrefab>())?;
            Some(Instance { root, prefab: from.name().to_owned(), entities: from.entities().to_vec() })
        };
        Self {
            tick: Time::to_save(world),
            instances: entities.iter().filter_map(instance).collect(),
            mail: Mail::of(world, refusals),
            systems: Systems::of(world, entities, refusals),
            order: Order::of(world, entities),
        }
    }
}
