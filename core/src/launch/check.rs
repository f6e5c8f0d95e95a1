//! The `check` command: a scene's faults, and those of the files that it names.

use std::collections::BTreeMap;
use std::path::Path;

use super::report;
use crate::ecs::World;
use crate::net::Game;
use crate::{Error, ErrorKind, Result};

/// The most entities that the scene and one copy of each of its prefabs may have together.
const MAX_ENTITIES: usize = 3_000_000;

/// Loads the scene as a server would, so that what only spawning can find is found too.
pub(super) fn run(game: Game, file: &Path) -> Result<()> {
    let scene = game.load_scene(file)?;
    let mut app = game.scene(scene.clone()).check_scene().map_err(|error| error.context(file.display()))?;
    let world = app.world_mut();
    for prefab in scene.prefab_names() {
        // A prefab that leaves fields to its users cannot be spawned alone, and is checked through those users.
        _ = world.spawn_prefab(prefab);
        if world.len() > MAX_ENTITIES {
            let message = format!("its prefabs make too many entities to check; the limit is {MAX_ENTITIES}");
            return Err(Error::new(ErrorKind::Limit, message).context(file.display()));
        }
    }
    scene.blame_texts(faulty_files(world))?;
    report::print(&format!("{}: no faults\n", file.display()))
}

/// The fault of each file, clip and bone that an entity names, by its name.
fn faulty_files(world: &World) -> BTreeMap<String, Error> {
    #[cfg_attr(not(feature = "physics"), expect(unused_mut))]
    let mut faults = crate::render::models::check::faults(world);
    #[cfg(feature = "physics")]
    for collider in world.view::<&crate::physics::Collider>() {
        if let crate::physics::Shape::Model { path, .. } = &collider.shape {
            faults.extend(crate::asset::Assets::of(world).model(path).err().map(|fault| (path.to_string(), fault)));
        }
    }
    faults
}
