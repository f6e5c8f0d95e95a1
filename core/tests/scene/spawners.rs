use graftwork::prelude::*;
use graftwork::scene::Spawner;

use crate::{Door, Points, faults, scene, spawn};

fn field(seed: u64) -> String {
    format!(
        r#"prefabs: [(name: "coin", components: {{ "Points": 1, "Door": (leads_to: "field") }})],
        entities: [(components: {{ "Transform": (position: (100, 0, 0)) }}, children: [(name: "field", components: {{
            "Transform": (rotation: (0, 90, 0)),
            "Spawner": (prefab: "coin", count: 1000, half_extents: (10, 0, 1), seed: {seed}),
        }})])]"#
    )
}

fn coins(world: &World) -> Vec<Transform> {
    world.view_filtered::<&Transform, With<Points>>().iter().copied().collect()
}

#[test]
fn copies_fill_the_oriented_box_at_every_rotation_and_the_spawner_goes() {
    for seed in [0, 1, u64::MAX] {
        let (world, level) = spawn(&field(seed));
        let coins = coins(&world);
        assert_eq!((coins.len(), level.entities().len()), (1000, 1002));
        let reach = coins.iter().map(|coin| (coin.position - Vec3::X * 100.0).abs()).fold(Vec3::ZERO, Vec3::max);
        assert!(reach.cmple(Vec3::new(1.0001, 0.0, 10.0001)).all() && reach.x > 0.95 && reach.z > 9.5, "{reach}");
        let lean = coins.iter().map(|coin| coin.rotation * Vec3::Y).sum::<Vec3>() / 1000.0;
        assert!(lean.length() < 0.1 && coins.iter().all(|coin| coin.rotation.is_normalized()), "{lean}");
        let spawner = level.entity("field").unwrap();
        assert!(!world.has::<Spawner>(spawner));
        assert!(world.view::<&Door>().iter().all(|door| door.leads_to == spawner));
    }
}

#[test]
fn a_seed_gives_the_same_bits_everywhere_and_another_seed_does_not() {
    let last = |seed| {
        let (world, level) = spawn(&field(seed));
        *world.get::<Transform>(level.entities()[1001]).unwrap()
    };
    assert_eq!(last(0).position.to_array(), [99.163284, 0.0, -0.5963938]);
    assert_eq!(last(0).rotation.to_array(), [-0.48532036, 0.15064001, -0.81258774, -0.28543457]);
    assert_ne!(last(0), last(1));
}

#[test]
fn user_code_adjusts_each_copy() {
    let mut world = World::new();
    world.adjust_copies(|world, copy| {
        assert_eq!(world.get::<Door>(copy.entity)?.leads_to, copy.spawner);
        world.insert(copy.entity, Points(copy.index as u32))
    });
    scene(&field(0)).unwrap().spawn(&mut world).unwrap();
    assert_eq!(world.view::<&Points>().iter().map(|points| points.0).sum::<u32>(), 499_500);
}

#[test]
fn an_adjuster_that_fails_undoes_the_spawn() {
    let mut world = World::new();
    world.adjust_copies(|_, copy| if copy.index < 500 { Ok(()) } else { Err(graftwork::Error::other("enough")) });
    assert_eq!(scene(&field(0)).unwrap().spawn(&mut world).unwrap_err().to_string(), "enough");
    assert_eq!(world.len(), 0);
}

#[test]
fn a_spawner_added_in_code_runs_at_once_and_places_as_a_scenes_does() {
    let (mut world, level) = spawn(&field(3));
    let pose = world.world_transform(level.entity("field").unwrap()).unwrap();
    let spawner = world.spawn((pose, Spawner::new("coin", 1000, Vec3::new(10.0, 0.0, 1.0)).with_seed(3)));
    let coins = coins(&world);
    assert!(coins[..1000] == coins[1000..] && !world.has::<Spawner>(spawner));
    world.spawn(Spawner::new("coin", u64::MAX, Vec3::ONE));
    assert!(world.take_errors().unwrap_err().to_string().contains("limit of 1000000 entities"));
}

#[test]
fn a_spawner_of_its_own_prefab_is_a_cycle() {
    let found = faults(
        r#"prefabs: [(name: "cell", components: { "Spawner": (prefab: "cell", count: 2, half_extents: (1, 1, 1)) })]"#,
    );
    assert!(found.starts_with("<ron>:1:53: `Spawner`: prefab cycle: `cell` -> `cell`;"), "{found}");
}
