use graftwork::ErrorKind;
use graftwork::prelude::*;
use graftwork::scene::FromPrefab;

use crate::{Body, Door, Lens, Node, Placed, Points, assert_near, faults, scene, spawn};

const GATES: &str = r#"
    prefabs: [
        (name: "wall", children: [(name: "left", prefab: "gate"), (name: "right", prefab: "gate")]),
        (name: "gate", components: { "Door": (leads_to: "switch", delay: 3), "Transform": (scale: (2, 2, 2)) }, children: [
            (name: "switch", components: { "Door": (leads_to: "gate"), "Points": 1 }),
            (name: "sign", components: { "Door": (leads_to: "hall") }),
        ]),
    ],
    entities: [
        (name: "first", components: { "Door": (leads_to: "west/switch") }),
        (name: "west", prefab: "gate"),
        (name: "east", prefab: "gate", components: { "Door": (delay: 5) }, overrides: { "switch": { "Door": (leads_to: "switch") } }),
        (name: "north", prefab: "wall", overrides: { "left/switch": { "Points": 9 } }),
        (name: "switch"),
        (name: "hall", components: { "Door": (leads_to: "first") }),
    ]"#;

fn target(world: &World, door: graftwork::Result<Entity>) -> Entity {
    world.get::<Door>(door.unwrap()).unwrap().leads_to
}

#[test]
fn names_resolve_forwards_and_backwards_in_the_instance_and_then_outwards() {
    let (world, level) = spawn(GATES);
    for (door, leads_to) in [
        ("first", "west/switch"),
        ("hall", "first"),
        ("west", "west/switch"),
        ("west/switch", "west"),
        ("west/sign", "hall"),
        ("east", "east/switch"),
        ("north/right", "north/right/switch"),
        ("north/right/sign", "hall"),
    ] {
        assert_eq!(target(&world, level.entity(door)), level.entity(leads_to).unwrap(), "{door}");
    }
    assert_eq!(world.len(), 16);
}

#[test]
fn an_override_changes_only_the_fields_that_it_names_with_the_names_of_its_own_place() {
    let (world, level) = spawn(GATES);
    let at = |path| level.entity(path).unwrap();
    assert_eq!(world.get::<Door>(at("east")).unwrap(), &Door { leads_to: at("east/switch"), delay: 5.0 });
    assert_eq!(world.get::<Door>(at("west")).unwrap().delay, 3.0);
    assert_eq!(target(&world, level.entity("east/switch")), at("switch"));
    let points = ["north/left/switch", "north/right/switch"].map(|path| world.get::<Points>(at(path)).unwrap().0);
    assert_eq!(points, [9, 1]);
}

#[test]
fn a_scene_spawned_twice_refers_to_its_own_copies_in_the_same_order() {
    let (gates, mut world) = (scene(GATES).unwrap(), World::new());
    let [one, two] = [(); 2].map(|()| gates.spawn(&mut world).unwrap());
    assert_eq!(target(&world, two.entity("west/sign")), two.entity("hall").unwrap());
    assert_eq!(
        (one.entities()[2], two.entities()[2]),
        (one.entity("west/switch").unwrap(), two.entity("west/switch").unwrap())
    );
    one.despawn(&mut world);
    assert!(world.len() == 16 && two.entities().iter().all(|&entity| world.contains(entity)));
}

#[test]
fn dots_name_the_entity_itself_and_its_parent() {
    let (world, level) = spawn(
        r#"entities: [(components: { "Door": (leads_to: ".") }, children: [(components: { "Door": (leads_to: "..") })])]"#,
    );
    let &[parent, child] = level.entities() else { panic!("two entities") };
    assert_eq!([parent, child].map(|door| target(&world, Ok(door))), [parent, parent]);
}

#[derive(Component, Authoring)]
#[component(on_add = Self::added)]
struct Watcher {
    watches: Entity,
    #[authoring(skip)]
    seen: Vec<u32>,
}

impl Watcher {
    fn added(&mut self, cx: &mut Context) {
        self.seen.push(cx.get::<Points>(self.watches).unwrap().0);
    }
}

#[test]
fn hooks_see_a_later_entity_complete() {
    let (world, level) =
        spawn(r#"entities: [(components: { "Watcher": (watches: "b") }), (name: "b", components: { "Points": 4 })]"#);
    assert_eq!(world.get::<Watcher>(level.entities()[0]).unwrap().seen, [4]);
}

#[derive(Authoring, Debug, PartialEq)]
enum Drive {
    Wheels {
        count: u8,
        size: f32,
    },
    Tracks {
        #[authoring(default)]
        size: f32,
    },
}

#[derive(Component, Authoring, Debug, PartialEq)]
struct Vehicle {
    drive: Option<Drive>,
    cargo: Vec<u8>,
    at: Vec3,
}

#[test]
fn nested_fields_merge_while_lists_and_other_variants_replace() {
    let (world, level) = spawn(
        r#"prefabs: [
            (name: "truck", prefab: "car", components: { "Vehicle": (drive: Wheels(count: 6), at: (y: 9)) }),
            (name: "car", components: { "Vehicle": (drive: Some(Wheels(count: 4, size: 1)), cargo: [1, 2], at: (1, 2, 3)) }),
        ], entities: [
            (prefab: "truck", components: { "Vehicle": (cargo: [3]) }),
            (prefab: "truck", components: { "Vehicle": (drive: Tracks) }),
            (prefab: "truck", components: { "Vehicle": (drive: None) }),
        ]"#,
    );
    let [truck, tank, wreck] = [0, 1, 2].map(|index| world.get::<Vehicle>(level.entities()[index]).unwrap());
    let drive = Some(Drive::Wheels { count: 6, size: 1.0 });
    assert_eq!(truck, &Vehicle { drive, cargo: vec![3], at: Vec3::new(1.0, 9.0, 3.0) });
    assert_eq!((&tank.drive, &wreck.drive), (&Some(Drive::Tracks { size: 0.0 }), &None));
}

#[test]
fn a_derived_component_takes_its_bases_fields_and_replaces_that_base_in_a_variant() {
    let (world, level) = spawn(
        r#"prefabs: [
            (name: "node", components: { "Node": (height: 2, anchor: "lens") }),
            (name: "body", prefab: "node", components: { "Body": (mass: 5) }),
        ], entities: [
            (name: "body", prefab: "body", components: { "Node": (height: 3) }),
            (prefab: "node"),
            (name: "lens", prefab: "body", without: ["Node"], components: { "Lens": () }),
        ]"#,
    );
    let (body, lens) = (level.entity("body").unwrap(), level.entity("lens").unwrap());
    assert_eq!(world.get::<Body>(body).unwrap(), &Body { node: Node { height: 3.0, anchor: Some(lens) }, mass: 5.0 });
    assert!(world.has::<Lens>(lens));
    let counts = (
        world.view::<&dyn Placed>().iter().count(),
        world.view::<&Node>().iter().count(),
        world.view::<&Body>().iter().count(),
    );
    assert_eq!(counts, (3, 2, 1));
}

#[hybrid_component]
#[derive(Authoring)]
struct Fuel(u32);

#[hybrid_component]
#[derive(Authoring)]
struct Rocket {
    #[base]
    fuel: Fuel,
    stages: u8,
}

#[hybrid_component]
#[derive(Authoring)]
struct Booster(#[base] Rocket);

#[test]
fn a_base_without_named_fields_stands_under_its_fields_name() {
    let (world, level) = spawn(
        r#"prefabs: [(name: "tank", components: { "Fuel": 40 })], entities: [
            (prefab: "tank", components: { "Booster": (stages: 2) }),
            (prefab: "tank", components: { "Rocket": (stages: 3, fuel: 60) }),
        ]"#,
    );
    let rockets = [0, 1].map(|index| world.get::<Rocket>(level.entities()[index]).unwrap());
    assert_eq!(rockets.map(|rocket| (rocket.fuel.0, rocket.stages)), [(40, 2), (60, 3)]);
}

#[test]
fn a_prefab_spawned_at_run_time_has_its_own_children_and_its_scenes_names() {
    let (mut world, level) = spawn(GATES);
    let gate = world.spawn_prefab_at("gate", Transform::from_xyz(1.0, 2.0, 3.0)).unwrap();
    let instance = world.get::<FromPrefab>(gate).unwrap();
    assert_eq!((instance.name(), &instance.entities()[1..]), ("gate", world.children(gate)));
    assert_eq!(target(&world, Ok(gate)), instance.entity("switch").unwrap());
    assert_eq!(target(&world, instance.entity("sign")), level.entity("hall").unwrap());
    let transform = world.get::<Transform>(gate).unwrap();
    assert_near(transform.position, [1.0, 2.0, 3.0]);
    assert_near(transform.scale, [2.0; 3]);
}

#[test]
fn a_command_spawns_a_prefab_into_the_entity_that_it_returned() {
    let (mut world, _) = spawn(GATES);
    let gate = world.commands().spawn_prefab("gate");
    world.commands().insert(gate, Points(7));
    let missing = world.commands().spawn_prefab("gaet");
    world.flush();
    assert_eq!((world.children(gate).len(), world.get::<Points>(gate).unwrap().0), (2, 7));
    assert_eq!(world.take_errors().unwrap_err().to_string(), "unknown prefab `gaet`; did you mean `gate`?");
    assert!(!world.contains(missing));
}

#[test]
fn a_prefab_may_leave_fields_to_its_users_and_then_cannot_be_spawned_alone() {
    let prefabs = r#"prefabs: [(name: "door", components: { "Points": 1 }, children: [(name: "leaf", components: { "Door": () })])]"#;
    assert!(faults(prefabs).contains("`Door` lacks `leads_to`"));
    let (mut world, _) = spawn(&format!(
        r#"{prefabs}, entities: [(prefab: "door", overrides: {{ "leaf": {{ "Door": (leads_to: ".") }} }})]"#
    ));
    assert_eq!(world.spawn_prefab("door").unwrap_err().kind(), ErrorKind::Missing);
    assert_eq!((world.len(), world.view::<&Points>().iter().count()), (2, 1));
}

#[test]
fn the_latest_scene_with_a_prefab_decides_and_a_checkpoint_rewinds_that() {
    let coin = |points| scene(&format!(r#"prefabs: [(name: "coin", components: {{ "Points": {points} }})]"#)).unwrap();
    let worth =
        |world: &mut World| world.spawn_prefab("coin").and_then(|coin| world.get::<Points>(coin).copied()).unwrap();
    let mut world = World::new();
    coin(1).spawn(&mut world).unwrap();
    let checkpoint = world.checkpoint().unwrap();
    coin(2).spawn(&mut world).unwrap();
    assert_eq!(worth(&mut world), Points(2));
    world.restore(&checkpoint).unwrap();
    assert_eq!(worth(&mut world), Points(1));
}
