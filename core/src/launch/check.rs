//! The `check` command: a scene's faults, and those of the files that it names.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use super::report;
use crate::asset::{AssetPath, Assets};
use crate::ecs::World;
use crate::net::Game;
use crate::render::{Material, Mesh, Pattern};
use crate::scene::Scene;
use crate::{Error, ErrorKind, Result};

/// In the scene and one copy of each of its prefabs.
const MAX_ENTITIES: usize = 3_000_000;

/// Loads the scene as a server would, so that what only spawning can find is found too.
pub(super) fn run(game: Game, file: &Path) -> Result<()> {
    let scene = Scene::load(file)?;
    let mut app = game.scene(scene.clone()).check_scene().map_err(|error| error.context(file.display()))?;
    let world = app.world_mut();
    for prefab in scene.prefab_names() {
        // One that leaves fields to its users cannot be spawned, and is checked through them.
        _ = world.spawn_prefab(prefab);
        if world.len() > MAX_ENTITIES {
            let message = format!("its prefabs make too many entities to check; the limit is {MAX_ENTITIES}");
            return Err(Error::new(ErrorKind::Limit, message).context(file.display()));
        }
    }
    scene.blame_texts(faulty_files(world))?;
    report::print(&format!("{}: no faults\n", file.display()))
}

/// The fault of each file that an entity names, by its path.
fn faulty_files(world: &World) -> BTreeMap<String, Error> {
    let (assets, mut faults) = (Assets::of(world), BTreeMap::new());
    let mut note = |path: &AssetPath, checked: Result<()>| {
        faults.extend(checked.err().map(|fault| (path.as_str().to_owned(), fault)));
    };
    #[cfg(feature = "physics")]
    for collider in world.view::<&crate::physics::Collider>() {
        if let crate::physics::Shape::Model { path, .. } = &collider.shape {
            note(path, assets.model(path).map(drop));
        }
    }
    // Each once, since what a model embeds is decoded anew for each check.
    let mut seen = HashSet::new();
    for mesh in world.view::<&Mesh>() {
        if let Mesh::Model { path } = mesh
            && seen.insert(path)
        {
            note(path, assets.check_drawn_model(path));
        }
    }
    for material in world.view::<&Material>() {
        if let Pattern::Texture { path, .. } = &material.pattern {
            note(path, assets.check_texture(path));
        }
    }
    faults
}
