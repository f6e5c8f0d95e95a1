//! What the two Bevy contestants share: a headless app on the race's clock, and the swarm's components.

use std::sync::Once;

use bevy::log::{Level, LogPlugin};
use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use bevy::time::TimeUpdateStrategy;
use bevy_replicon::client::confirm_history::EntityReplicated;
use bevy_replicon::shared::server_entity_map::ServerEntityMap;
use course::swarm::{self, STEPS_A_METRE};
use serde::{Deserialize, Serialize};

/// An app whose every update takes one tick.
pub fn app() -> App {
    // A peer reports a wrong setup only in its log, which is global.
    static LOG: Once = Once::new();
    LOG.call_once(|| _ = App::new().add_plugins(LogPlugin { level: Level::WARN, ..default() }));

    let mut app = App::new();
    app.add_plugins((MinimalPlugins, StatesPlugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(course::TICK))
        .insert_resource(Time::<Fixed>::from_duration(course::TICK));
    app
}

/// Does what `App::run` does before the first update.
pub fn finish(mut app: App) -> App {
    app.finish();
    app.cleanup();
    app
}

/// A client's entity for the server's.
pub fn on_client(client: &App, entity: Entity) -> Option<Entity> {
    client.world().resource::<ServerEntityMap>().to_client().get(&entity).copied()
}

/// Where one of the swarm is. Both peers send it as a [`Quantised`].
#[derive(Component, Clone, Debug, PartialEq)]
pub struct Place(pub course::Vec3);

#[derive(Serialize, Deserialize)]
pub struct Quantised([i16; 3]);

impl From<Place> for Quantised {
    fn from(place: Place) -> Self {
        Self((place.0 * STEPS_A_METRE).round().to_array().map(|steps| steps as i16))
    }
}

impl From<Quantised> for Place {
    fn from(steps: Quantised) -> Self {
        Self(course::Vec3::from(steps.0.map(f32::from)) / STEPS_A_METRE)
    }
}

/// A velocity, which only the server has.
#[derive(Component)]
struct Drift(course::Vec3);

#[derive(Resource)]
struct Halted;

fn drift(mut drifters: Query<(&mut Place, &mut Drift)>) {
    for (mut place, mut velocity) in &mut drifters {
        swarm::drift(&mut place.0, &mut velocity.0);
    }
}

/// Spawns the swarm on a server, each entity with the peer's `markers`, and sets it moving.
pub fn spawn_swarm<B: Bundle>(server: &mut App, markers: impl Fn() -> B) -> Vec<Entity> {
    let world = server.add_systems(FixedUpdate, drift.run_if(not(resource_exists::<Halted>))).world_mut();
    swarm::starts()
        .map(|(position, velocity)| world.spawn((Place(position), Drift(velocity), markers())).id())
        .collect()
}

pub fn halt_swarm(server: &mut App) {
    server.insert_resource(Halted);
}

pub fn place(app: &App, entity: Entity) -> Option<course::Vec3> {
    Some(app.world().get::<Place>(entity)?.0)
}

/// How many updates of entities a client has applied.
#[derive(Resource, Default)]
pub struct Updates(pub u64);

/// A client's plugin that keeps [`Updates`].
pub fn count_updates(client: &mut App) {
    let count = |mut applied: MessageReader<EntityReplicated>, mut updates: ResMut<Updates>| {
        updates.0 += applied.read().count() as u64;
    };
    client.init_resource::<Updates>().add_systems(Update, count);
}
