//! Types that are written in a scene file, with references and a prefab.

use graftwork::prelude::*;

#[derive(Component, Authoring)] // generates the file form and its conversion; names become entities
struct Door {
    leads_to: Entity,
    #[authoring(default = 1.0)]
    delay: f32,
}

#[derive(Authoring)]
#[authoring(convert)] // exists only in files; it becomes whatever `convert` adds
struct Revolving {
    turns_per_second: f32,
}

impl Convert for Revolving {
    fn convert(self, cx: &mut Converter) -> graftwork::Result<()> {
        // cx also has the world pose, and prefabs
        let me = cx.entity();
        cx.insert(Door { leads_to: me, delay: 1.0 / self.turns_per_second })
    }
}

const LEVEL: &str = r#"(
    version: 1,
    prefabs: [(name: "slow door", components: { "Door": (leads_to: "hall", delay: 3.0) })],
    entities: [
        (name: "hall", components: { "Transform": (position: (0.0, 0.0, 5.0)) }, children: [
            (name: "front", prefab: "slow door"),
        ]),
        (name: "back", components: { "Door": (leads_to: "front") }),
        (components: { "Revolving": (turns_per_second: 0.5) }),
    ],
)"#;

fn main() -> graftwork::Result<()> {
    let mut world = World::new();
    let level = Scene::from_ron(LEVEL)?.spawn(&mut world)?; // also Scene::load(path): RON or JSON
    let back = world.get::<Door>(level.entity("back")?)?;
    assert_eq!((back.leads_to, back.delay), (level.entity("front")?, 1.0));
    Ok(())
}
