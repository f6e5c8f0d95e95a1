//! The level that the scene workloads load.

use std::fmt::Write;

use graftwork::prelude::*;
use harness::task::checksum;

/// The level repeats after this many entities, but for the names.
pub const PERIOD: usize = 10_000;

#[derive(Component, Authoring)]
struct Armour {
    points: i32,
    #[authoring(default)]
    regrowth: f32,
}

#[derive(Component, Authoring)]
struct Escort {
    of: Entity,
}

/// Named entities with a transform and armour. One in four is a child, and one in four refers to a distant entity.
pub fn text(entities: usize, json: bool) -> String {
    let mut text = String::from(if json { "{\"version\": 1, \"entities\": [\n" } else { "(version: 1, entities: [\n" });
    let (q, [open, close], [left, right]) =
        if json { ("\"", ['{', '}'], ['[', ']']) } else { ("", ['(', ')'], ['(', ')']) };
    for index in 0..entities {
        let n = index % PERIOD;
        let (x, y, z, yaw) = ((n % 100) as f32 * 1.25, (n % 7) as f32 * 0.1, (n / 100) as f32 * -0.75, n % 360);
        let mut line = format!(
            "{open}{q}name{q}: \"crate {index}\", {q}components{q}: {{\
             \"Transform\": {open}{q}position{q}: {left}{x:.2}, {y:.2}, {z:.2}{right}, {q}rotation{q}: {left}0.0, {yaw}.0, 0.0{right}{close}, \
             \"Armour\": {open}{q}points{q}: {n}, {q}regrowth{q}: 0.5{close}"
        );
        if index % 4 == 0 {
            write!(line, ", \"Escort\": {open}{q}of{q}: \"crate {}\"{close}", (index * 7919 + 1) % entities).unwrap();
        }
        match index % 4 {
            2 => write!(text, "{line}}}, {q}children{q}: ["),
            3 => writeln!(text, "{line}}}{close}]{close}{}", if index + 1 < entities { "," } else { "" }),
            _ => writeln!(text, "{line}}}{close},"),
        }
        .unwrap();
    }
    text + if json { "]}" } else { "])" }
}

/// Reads, checks and spawns.
pub fn load(text: &str, json: bool) -> (World, graftwork::scene::SceneInstance) {
    let mut world = World::new();
    let scene = if json { Scene::from_json(text) } else { Scene::from_ron(text) };
    let instance = scene.unwrap().spawn(&mut world).unwrap();
    (world, instance)
}

pub fn world_checksum(world: &World) -> u64 {
    checksum(
        world
            .view::<(&Transform, &Armour)>()
            .iter()
            .map(|(transform, armour)| (transform.position.to_array(), armour.points)),
    )
}
