//! Transforms, authoring, scenes, prefabs and saves, through the public API.

mod convert;
mod faults;
mod files;
mod forms;
mod hierarchy;
mod hygiene;
mod limits;
mod listing;
#[path = "../common/memory.rs"]
mod memory;
mod prefabs;
mod properties;
mod ron_crate;
mod rotations;
mod saves;
mod spawners;
mod unsaved;

use graftwork::prelude::*;
use graftwork::scene::SceneInstance;

/// Opens onto another place.
#[derive(Component, Authoring, Clone, Debug, PartialEq)]
struct Door {
    /// Where it goes.
    leads_to: Entity,
    #[authoring(default = 1.0)]
    delay: f32,
}

#[derive(Component, Authoring, Clone, Copy, Debug, PartialEq)]
struct Points(u32);

#[hybrid_component]
trait Placed {}

#[hybrid_component]
#[derive(Authoring, Clone, Debug, PartialEq)]
struct Node {
    height: f32,
    anchor: Option<Entity>,
}

#[hybrid_component]
impl Placed for Node {}

#[hybrid_component]
#[derive(Authoring, Clone, Debug, PartialEq)]
struct Body {
    #[base]
    node: Node,
    mass: f32,
}

#[hybrid_component]
#[derive(Authoring, Clone, Debug, PartialEq)]
struct Lens;

#[hybrid_component]
impl Placed for Lens {}

/// A RON scene of these fields, which start on line 1.
fn scene(fields: &str) -> graftwork::Result<Scene> {
    Scene::from_ron(&format!("(version: 1, {fields})"))
}

#[track_caller]
fn spawn(fields: &str) -> (World, SceneInstance) {
    let mut world = World::new();
    let level = scene(fields).unwrap().spawn(&mut world).unwrap();
    (world, level)
}

#[track_caller]
fn faults(fields: &str) -> String {
    scene(fields).unwrap_err().to_string()
}

#[track_caller]
fn assert_near(found: Vec3, expected: [f32; 3]) {
    assert!(found.abs_diff_eq(expected.into(), 1e-4), "{found} is not {expected:?}");
}
