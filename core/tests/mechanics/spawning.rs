//! What predicted code spawns and despawns, and what the server spawns in awkward orders.

use graftwork::net::{ClientId, Game, Lab, Owner, Player, Predicted, ServerOnly};
use graftwork::physics::Velocity;
use graftwork::prelude::*;
use graftwork::render::Mesh;

use crate::support::*;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls {
    /// At a wall so many metres away.
    fire: u8,
    smash: bool,
}

#[derive(Component, Replicate, Clone)]
struct Bolt {
    shooter: Entity,
    wall: f32,
}

#[derive(Component, Replicate, Clone, Debug, PartialEq)]
struct Tally(u32);

#[derive(Component, Authoring, Replicate, Clone)]
struct Vase;

/// Only the server knows of it.
#[derive(Component, Clone)]
struct Unbreakable;

#[derive(Component, Replicate, Clone, Debug, PartialEq)]
#[component(on_add = Self::meet)]
struct Partner {
    other: Entity,
    #[replicate(skip)]
    was_there: bool,
}

impl Partner {
    fn meet(&mut self, cx: &mut Context) {
        self.was_there = cx.has::<Self>(self.other);
    }
}

#[system(stage = Predict)]
fn fire(shooters: Query<(Entity, &Controls)>, mut commands: Commands) {
    for (shooter, controls) in shooters.iter().filter(|(_, controls)| controls.fire > 0) {
        let bolt = commands.spawn_prefab("bolt");
        commands.insert(bolt, Bolt { shooter, wall: controls.fire.into() });
    }
}

#[system(stage = Predict)]
fn fly(mut bolts: Query<(Entity, &Bolt, &mut Transform)>, mut tallies: Query<&mut Tally>, mut commands: Commands) {
    for (entity, bolt, at) in bolts.iter_mut() {
        at.position.x += 1.0;
        if at.position.x >= bolt.wall {
            tallies.get_mut(bolt.shooter).into_iter().for_each(|tally| tally.0 += 1);
            commands.despawn(entity);
        }
    }
}

#[system(stage = Predict)]
fn smash(players: Query<&Controls>, vases: Query<Entity, (With<Vase>, Without<Unbreakable>)>, mut commands: Commands) {
    if players.iter().any(|controls| controls.smash) {
        vases.iter().for_each(|vase| commands.despawn(vase));
    }
}

fn gallery() -> Game {
    let trail = r#"children: [(components: { "Transform": (position: (0, 1, 0)), "Mesh": Ball(radius: 0.1) })]"#;
    let prefabs = format!(
        r#"(name: "bolt", components: {{ "Transform": (position: (0, 5, 0)) }}, {trail}),
        (name: "vase", components: {{ "Transform": (position: (3, 0, 0)), "Vase": (), "Predicted": (), "Mesh": Ball(radius: 1) }}, {trail}),
        (name: "marble", components: {{ "Transform": (), "RigidBody": (), "Velocity": (), "Collider": (shape: Ball(radius: 0.2)) }}),"#
    );
    game::<Controls>(module_path!(), yard(&prefabs, ""), |_| ()).named_scene("next", yard(&prefabs, ""))
}

fn start() -> (Lab, ClientId, Entity) {
    let (mut lab, client, ann) = with_ann(&gallery(), lossy());
    server(&mut lab).insert(ann, Tally(0)).unwrap();
    lab.run(30).unwrap();
    (lab, client, ann)
}

fn tap(lab: &mut Lab, client: ClientId, controls: Controls) {
    steer(lab, client, controls);
    lab.run(1).unwrap();
    steer(lab, client, Controls::default());
}

fn bolts(lab: &Lab, client: ClientId) -> Vec<Entity> {
    lab.client(client).world().view_filtered::<Entity, With<Bolt>>().iter().collect()
}

#[test]
fn a_bolt_that_ends_before_or_as_the_server_confirms_it_counts_once_and_is_not_seen_again() {
    let (mut lab, client, ann) = start();
    for wall in 1..=24 {
        tap(&mut lab, client, Controls { fire: wall, smash: false });
        let mut seen_for = 0;
        for _ in 0..50 {
            seen_for += bolts(&lab, client).len();
            lab.run(1).unwrap();
        }
        assert!(seen_for.abs_diff(usize::from(wall) - 1) <= 1, "seen for {seen_for} ticks on {wall} m");
        assert_eq!(seen(&lab, client, ann), Some(Tally(wall.into())));
    }
    assert_same(&lab, [client]);
}

#[test]
fn rollbacks_before_a_bolt_is_confirmed_neither_move_it_nor_part_it_from_its_child() {
    let (mut lab, client, ann) = start();
    tap(&mut lab, client, Controls { fire: 200, smash: false });
    let (bolt, rollbacks) = (bolts(&lab, client)[0], stats(&lab, client).rollbacks);
    let (trail, mut last) = (lab.client(client).world().children(bolt).to_vec(), 0.0);
    for tick in 0..60 {
        server(&mut lab).insert(ann, Tally(tick)).unwrap();
        lab.run(1).unwrap();
        let (x, world) = (place(lab.client(client), bolt).x, lab.client(client).world());
        assert!(
            (0.0..=2.0).contains(&(x - last)) && world.children(bolt) == trail && trail.len() == 1,
            "{last} to {x}"
        );
        last = x;
    }
    assert!(stats(&lab, client).rollbacks > rollbacks + 10);
    assert_eq!(lab.client(client).world().view::<&Mesh>().iter().count(), 2);
}

#[test]
fn what_prediction_wrongly_despawns_comes_back_with_its_look_and_its_children() {
    let (mut lab, client, _) = start();
    let vase = server(&mut lab).spawn_prefab("vase").unwrap();
    server(&mut lab).insert(vase, Unbreakable).unwrap();
    lab.run(30).unwrap();
    let copy = lab.on_client(client, vase).unwrap();
    tap(&mut lab, client, Controls { fire: 0, smash: true });
    assert_eq!(lab.on_client(client, vase), None);
    lab.run(40).unwrap();
    assert_eq!((lab.on_client(client, vase), seen(&lab, client, vase)), (Some(copy), Some(Mesh::Ball { radius: 1.0 })));
    assert_eq!(drawn(&lab, client, lab.server().world().children(vase)[0]), Vec3::new(3.0, 1.0, 0.0));
    assert_same(&lab, [client]);
}

#[test]
fn what_is_spawned_parented_owned_and_moved_in_one_tick_is_first_drawn_in_its_place_and_size() {
    let (mut lab, client, ann) = start();
    let world = server(&mut lab);
    let thing = world.spawn_prefab("bolt").unwrap();
    let shelf = world.spawn(Transform::from_xyz(8.0, 2.0, 0.0).with_scale(Vec3::splat(3.0)));
    world.set_parent(thing, shelf).unwrap();
    world
        .insert(
            thing,
            (*world.get::<Owner>(ann).unwrap(), Transform::from_xyz(1.0, 0.0, 0.0).with_scale(Vec3::splat(0.5))),
        )
        .unwrap();
    let truth = world.world_transform(thing).unwrap();
    let look = |lab: &Lab, client| {
        lab.on_client(client, thing).map(|it| lab.client(client).world().drawn_transform(it).unwrap())
    };
    let looks: Vec<_> = (0..60).filter_map(|_| lab.run(1).map(|()| look(&lab, client)).unwrap()).collect();
    assert!(looks.len() > 30 && looks.iter().all(|it| *it == truth), "{looks:?}");
    let late = lab.join("late").unwrap();
    lab.run(10).unwrap();
    assert_eq!(look(&lab, late), Some(truth));
}

#[test]
fn a_pooled_entity_comes_back_with_its_new_values_however_soon() {
    let (mut lab, client, _) = start();
    let food = server(&mut lab).spawn_prefab("vase").unwrap();
    for ticks in 0..8 {
        server(&mut lab).insert(food, ServerOnly).unwrap();
        lab.run(ticks.into()).unwrap();
        server(&mut lab).remove::<ServerOnly>(food).unwrap();
        server(&mut lab).insert(food, (Tally(ticks), Transform::from_xyz(ticks as f32 * 10.0, 0.0, 0.0))).unwrap();
        lab.run(40).unwrap();
        assert_eq!(seen(&lab, client, food), Some(Tally(ticks)));
        assert_same(&lab, [client]);
    }
}

#[test]
fn sixty_marbles_that_all_predict_end_where_the_server_has_them() {
    let (mut lab, client, _) = start();
    for number in 0..60_u8 {
        let at = Transform::from_xyz(2.0 + f32::from(number % 10), 1.0 + f32::from(number % 7), f32::from(number / 10));
        let marble = server(&mut lab).spawn_prefab_at("marble", at).unwrap();
        server(&mut lab).insert(marble, (Predicted, Velocity::linear(Vec3::Y))).unwrap();
        lab.run(1).unwrap();
    }
    lab.run(240).unwrap();
    assert_same(&lab, [client]);
}

#[test]
fn two_that_name_each_other_find_each_other_in_their_hooks_early_and_late() {
    let (mut lab, client, _) = start();
    let pair = [(); 2].map(|()| server(&mut lab).spawn(()));
    for [own, other] in [pair, [pair[1], pair[0]]] {
        server(&mut lab).insert(own, Partner { other, was_there: false }).unwrap();
    }
    let late = join_at(&mut lab, "late", 9.0);
    for client in [client, late] {
        let partner = |other| Some(Partner { other: lab.on_client(client, other).unwrap(), was_there: true });
        assert_eq!(pair.map(|it| seen(&lab, client, it)), [partner(pair[1]), partner(pair[0])]);
    }
}

#[test]
fn what_outlasts_a_scene_can_name_a_player_of_the_next() {
    let (mut lab, client, ann) = start();
    let profile = server(&mut lab).spawn((Tally(7), Partner { other: ann, was_there: false }));
    lab.run(30).unwrap();
    server(&mut lab).change_scene("next").unwrap();
    lab.run(1).unwrap();
    let avatar = player(lab.server(), "ann");
    server(&mut lab).get_mut::<Partner>(profile).unwrap().other = avatar;
    lab.run(90).unwrap();
    let (Some(Partner { other, .. }), world) = (seen(&lab, client, profile), lab.client(client).world()) else {
        panic!()
    };
    assert!(avatar != ann && world.has::<Player>(other) && world.view::<&Tally>().iter().eq([&Tally(7)]));
}
