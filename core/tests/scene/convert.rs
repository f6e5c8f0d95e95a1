use std::cell::Cell;

use graftwork::prelude::*;
use graftwork::scene::Prefab;

use crate::{Door, Lens, Points, assert_near, faults, scene, spawn};

#[derive(Authoring)]
#[authoring(convert)]
struct Porch {
    lamp: Prefab,
}

impl Convert for Porch {
    fn convert(self, cx: &mut Converter) -> graftwork::Result<()> {
        let lamp = cx.spawn_prefab_at(&self.lamp, cx.world_transform())?;
        cx.spawn_child(Door { leads_to: cx.find("house")?, delay: 0.0 })?;
        cx.insert(Door { leads_to: lamp, delay: 2.0 })?;
        cx.insert(Lens)
    }
}

const HOUSE: &str = r#"prefabs: [(name: "lamp", components: { "Points": 5 })], entities: [
    (name: "house", components: { "Transform": (position: (10, 0, 0), rotation: (0, 90, 0)) }, children: [
        (name: "porch", components: { "Porch": (lamp: "lamp"), "Transform": (position: (0, 0, 2)) }),
    ]),
]"#;

#[test]
fn a_converter_has_the_world_pose_the_names_and_the_prefabs() {
    let (world, level) = spawn(HOUSE);
    let &[house, porch, lamp, step] = level.entities() else { panic!("four entities") };
    assert_eq!(world.get::<Door>(porch).unwrap().leads_to, lamp);
    assert_eq!((world.parent(step), world.get::<Door>(step).unwrap().leads_to), (Some(porch), house));
    assert_near(world.get::<Transform>(lamp).unwrap().position, [12.0, 0.0, 0.0]);
    assert_eq!(world.get::<Points>(lamp).unwrap().0, 5);
}

#[test]
fn a_conflict_that_a_converter_causes_is_found_by_the_load() {
    let expected = "<ron>:3:60: `Porch`: it adds `Lens`, which shares the pool `Placed` with `Node`; remove one";
    assert_eq!(faults(&HOUSE.replace(r#"{ "Porch""#, r#"{ "Node": (height: 1), "Porch""#)), expected);
}

thread_local! {
    static FAILS: Cell<bool> = const { Cell::new(false) };
}

#[derive(Authoring)]
#[authoring(convert)]
struct Fickle;

impl Convert for Fickle {
    fn convert(self, _: &mut Converter) -> graftwork::Result<()> {
        if FAILS.get() { Err(graftwork::Error::other("not today")) } else { Ok(()) }
    }
}

#[derive(Resource, Authoring)]
struct HookRuns(u32);

#[test]
fn a_spawn_that_fails_halfway_leaves_nothing_and_runs_no_hook() {
    let level = scene(
        r#"resources: { "HookRuns": 50 }, prefabs: [(name: "late")],
        entities: [(components: { "Points": 1 }, children: [()]), (components: { "Fickle": () })]"#,
    );
    let mut world = World::new();
    let bystander = world.spawn(Points(0));
    world.insert_resource(HookRuns(0));
    world.on_add::<Points>(|_, cx| cx.resource_mut::<HookRuns>().unwrap().0 += 1);
    world.on_remove::<Points>(|_, cx| cx.resource_mut::<HookRuns>().unwrap().0 += 1);
    FAILS.set(true);
    assert_eq!(level.unwrap().spawn(&mut world).unwrap_err().to_string(), "<ron>:2:82: `Fickle`: not today");
    assert_eq!((world.entities().collect::<Vec<_>>(), world.resource::<HookRuns>().unwrap().0), (vec![bystander], 0));
    assert!(world.spawn_prefab("late").is_err() && world.take_errors().is_ok());
}
