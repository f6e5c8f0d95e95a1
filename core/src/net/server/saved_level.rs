//! The level that a server's game began with. Its saves carry it, and clients are sent that and never the save, so
//! they learn no more of a loaded game than a late joiner did of the saved one.

use crate::ecs::{Entity, Side, World};
use crate::net::game::Game;
use crate::net::input::InputType;
use crate::net::replicate::capture::Capture;
use crate::net::scenes::Level;
use crate::scene::{ModuleState, Scene, Source};
use crate::{Authoring, Error, ErrorKind, Resource, Result};

#[derive(Authoring, Clone)]
struct SavedLevel {
    sources: Vec<Source>,
    seed: u64,
    /// What has become of each entity that the level made.
    entities: Vec<Entity>,
}

#[derive(Resource)]
#[resource(outside)]
struct CurrentLevel(SavedLevel);

crate::module_state!(SavedLevel);

impl ModuleState for SavedLevel {
    const NAME: &'static str = "level";

    fn of(world: &World) -> Option<Self> {
        Some(world.optional_resource::<CurrentLevel>()?.0.clone())
    }

    fn restore(self, world: &mut World) {
        world.insert_resource(CurrentLevel(self));
    }
}

const CONTEXT: &str = "the level that the saved game began with";

/// What clients make while the server plays `scene`.
pub(super) fn scene_for_clients(scene: &Scene) -> Result<Scene> {
    scene.module_state::<SavedLevel>().map_or_else(|| Ok(scene.clone()), |level| read(level.sources))
}

fn read(sources: Vec<Source>) -> Result<Scene> {
    Scene::from_sources(sources).map_err(|error| error.context(CONTEXT))
}

/// Makes `scene` the level of a server's world. After an error nothing has changed.
pub(super) fn enter(
    game: &Game,
    world: &mut World,
    scene: &Scene,
    (number, seed): (u64, u64),
    old: Option<&Level>,
    input: InputType,
) -> Result<(Level, Capture)> {
    let old = old.map(|old| (old, &[][..]));
    let start = |world: &World, entities: &[Entity]| (Capture::new(world, entities, input), entities.to_vec());
    let Some(SavedLevel { sources, seed, entities: saved }) = scene.module_state() else {
        let (level, (capture, entities)) = Level::enter(world, scene, (number, seed), old, start)?;
        SavedLevel { sources: scene.sources(), seed, entities }.restore(world);
        return Ok((level, capture));
    };
    // Snapshots are differences from what clients make, so that is made here too, in an app of its own.
    let (shared, mut app) = (read(sources)?, game.app(Side::Server, seed));
    let made = Level::enter(app.world_mut(), &shared, (number, seed), None, start);
    let (_, (mut capture, entities)) = made.map_err(|error| error.context(CONTEXT))?;
    if entities.len() != saved.len() {
        let message = format!("{CONTEXT} made {} entities then, and makes {} now", saved.len(), entities.len());
        return Err(Error::new(ErrorKind::Invalid, message));
    }
    let (level, ()) = Level::enter(world, scene, (number, seed), old, |_, _| ())?;
    capture.move_to(world, &world.resource::<CurrentLevel>()?.0.entities);
    Ok((Level { shared, ..level }, capture))
}
