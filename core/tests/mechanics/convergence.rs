//! The server against its clients: whatever it changes, and whatever is lost, each client ends equal to it.
//!
//! The seeds are fixed. `PROPTEST_CASES` sets how many are played.

use std::collections::BTreeMap;
use std::fmt::Debug;

use graftwork::net::{
    ClientId, Connection, Game, InGroups, Lab, Mine, Owner, Player, Predicted, ServerOnly, VisibleTo,
};
use graftwork::physics::{BodyKind, CharacterController, Collider, Joint, Physics, RigidBody, Sensor, Velocity};
use graftwork::prelude::*;
use graftwork::render::{Color, Material, Mesh};
use graftwork::scene::Name;

use crate::support::*;

#[derive(Component, Input, Clone, Debug, Default, PartialEq)]
struct Controls(i8);

#[derive(Component, Authoring, Replicate, Clone, Debug, PartialEq)]
pub struct Health(u32);

#[derive(Component, Replicate, Clone, Debug, PartialEq)]
#[component(sparse)]
pub struct Cargo(Vec<u64>);

#[derive(Component, Replicate, Clone, Debug, PartialEq)]
pub struct Aim(pub Entity);

#[derive(Component, Replicate, Clone, Debug, PartialEq)]
pub struct Secret(#[replicate(owner_only)] Vec<u64>);

#[derive(Resource, Replicate, Clone, Debug, PartialEq)]
pub struct Standings(BTreeMap<u8, u64>);

#[derive(Message, Clone)]
#[message(net = to_client)]
pub struct Poke;

/// Predicted code, so that clients have something to get wrong.
#[system(stage = Predict)]
fn tire(mut movers: Query<(&Controls, &mut Health), With<Player>>) {
    movers.for_each(|(controls, health)| health.0 = health.0.wrapping_add_signed(controls.0.into()));
}

const LEVEL: &str = r#"(version: 1, prefabs: [
    (name: "player", components: { "Transform": (), "Health": 100, "Mesh": Ball(radius: 1) }),
    (name: "cart", components: {
        "Transform": (), "Health": 7, "Material": (), "Collider": (shape: Ball(radius: 0.2)),
        "RigidBody": (linear_damping: 20, angular_damping: 20), "Velocity": (),
    }, children: [
        (name: "wheel", components: { "Transform": (position: (1, 0, 0)), "Mesh": Ball(radius: 1) }),
        (name: "lamp", components: { "Transform": (position: (0, 1, 0)), "Collider": (shape: Ball(radius: 0.1)), "Sensor": () }),
    ]),
], entities: [
    (name: "first", prefab: "cart", components: { "Transform": (position: (3, 0, 0)) }),
    (name: "second", prefab: "cart", components: { "Transform": (position: (30, 0, 0)) }),
    (name: "rock", components: { "Transform": (position: (0, 0, 6)), "Collider": (shape: Ball(radius: 0.2)), "Health": 1 }),
])"#;

pub fn game() -> Game {
    let setup = |app: &mut App| _ = app.add_module(Physics::with_gravity(Vec3::ZERO)).discover(module_path!());
    Game::new("everything", setup).scene(Scene::from_ron(LEVEL).unwrap()).player::<Controls>("player")
}

pub fn things(world: &World) -> Vec<Entity> {
    let mut things: Vec<_> = world.view_filtered::<Entity, With<Transform>>().iter().collect();
    things.sort();
    things
}

fn noise(random: &Random) -> Vec<u64> {
    let count = [0, 3, 30, 300][random.below(4)];
    (0..count).map(|it: u64| (it + random.below(2) as u64).wrapping_mul(0x5851_f42d_4c95_7f2d)).collect()
}

fn somewhere(random: &Random) -> Transform {
    let reach = [8.0, 60.0][random.below(2)];
    let position = Vec3::from_array([(); 3].map(|()| random.below(1000) as f32 / 1000.0 * reach));
    Transform { position, rotation: Quat::from_rotation_y(random.below(6) as f32), ..Transform::IDENTITY }
}

/// Inserts, changes in place, removes, or removes and adds again.
fn put<T: Component>(world: &mut World, entity: Entity, random: &Random, value: T) {
    match (random.below(4), world.has::<T>(entity)) {
        (0, true) => world.remove::<T>(entity).unwrap(),
        (1, true) => *world.get_mut::<T>(entity).unwrap() = value,
        (2, true) => world.remove::<T>(entity).and(world.insert(entity, value)).unwrap(),
        _ => world.insert(entity, value).unwrap(),
    }
}

pub fn change_something(world: &mut World, random: &Random) {
    let things = things(world);
    let [entity, other] = [(); 2].map(|()| things[random.below(things.len())]);
    let (size, number) = (0.1 + random.below(3) as f32 / 10.0, random.below(200) as u8);
    let holds_a_player = things
        .iter()
        .filter(|&&it| world.has::<Player>(it))
        .any(|&player| std::iter::successors(Some(player), |&it| world.parent(it)).any(|it| it == entity));
    match random.below(24) {
        0 if things.len() < 30 => _ = world.spawn(somewhere(random)),
        1 if things.len() < 30 => _ = world.spawn_prefab_at("cart", somewhere(random)).unwrap(),
        2 if !holds_a_player => world.despawn(entity).unwrap(),
        3 => _ = world.set_parent(entity, other),
        4 => world.clear_parent(entity).unwrap(),
        5 => world.insert(entity, somewhere(random)).unwrap(),
        6 | 7 => {
            let mut body = RigidBody::dynamic().with_damping(20.0, 20.0).with_mass(1.0 + f32::from(number));
            body.kind = [BodyKind::Dynamic, BodyKind::Kinematic, BodyKind::Fixed][random.below(3)];
            _ = world.remove::<CharacterController>(entity);
            put(world, entity, random, body);
            _ = world.get_mut::<Velocity>(entity).map(|velocity| *velocity = Velocity::ZERO);
        }
        8 => put(world, entity, random, Collider::ball(size).with_friction(size)),
        9 => put(world, entity, random, Sensor),
        10 if world.get_optional::<RigidBody>(entity).is_some_and(|body| body.kind == BodyKind::Kinematic) => {
            put(world, entity, random, CharacterController::default().with_step_height(size));
        }
        11 => put(world, entity, random, Joint::rope(other, 1000.0 + f32::from(number))),
        12 => put(world, entity, random, Mesh::Ball { radius: size }),
        13 => put(world, entity, random, Material::new(Color::rgb(number, 0, 0))),
        14 => put(world, entity, random, Health(number.into())),
        15 => put(world, entity, random, Cargo(noise(random))),
        16 => put(world, entity, random, Aim(other)),
        17 => put(world, entity, random, Secret(noise(random))),
        18 => {
            let connections: Vec<_> = world.view_filtered::<Entity, With<Connection>>().iter().collect();
            put(world, entity, random, Owner(connections[random.below(connections.len())]));
        }
        19 => put(world, entity, random, Controls(0)),
        20 if random.below(4) == 0 => _ = world.remove_resource::<Standings>(),
        20 => world.insert_resource(Standings((0..=u8::MAX).zip(noise(random)).collect())),
        21 => match random.below(4) {
            0 => put(world, entity, random, Predicted),
            1 => put(world, entity, random, Name::new(&number.to_string())),
            2 => put(world, entity, random, Velocity::ZERO),
            _ => put(world, entity, random, ServerOnly),
        },
        22 => world.send(None, To::Entity(entity), Poke),
        _ => _ = world.remove::<ServerOnly>(entity),
    }
}

/// Compares by the public API alone, so that it does not share a fault with what it checks.
struct Pair<'a> {
    lab: &'a Lab,
    client: ClientId,
    entity: Entity,
    context: String,
}

impl Pair<'_> {
    fn copy_of(&self, entity: Entity) -> Option<Entity> {
        self.lab.on_client(self.client, entity)
    }

    fn own(&self) -> (&World, Entity) {
        (
            self.lab.client(self.client).world(),
            self.copy_of(self.entity).unwrap_or_else(|| panic!("{} is missing", self.context)),
        )
    }

    fn same<T: Component + Clone + Debug + PartialEq>(&self) {
        let truth = self.lab.server().world().get_optional::<T>(self.entity).cloned();
        assert_eq!(seen::<T>(self.lab, self.client, self.entity), truth, "{}", self.context);
    }

    /// For a component that names an entity.
    fn same_target<T: Component>(&self, target: fn(&T) -> Entity) {
        let ((own, copy), world) = (self.own(), self.lab.server().world());
        let truth = world.get_optional::<T>(self.entity).map(|it| self.copy_of(target(it)));
        assert_eq!(
            own.get_optional::<T>(copy).map(|it| Some(target(it)).filter(|&it| own.contains(it))),
            truth,
            "{}",
            self.context
        );
    }
}

/// Returns how many entities' places were compared.
fn assert_equal(lab: &Lab, (client, name): (ClientId, &str), at_rest: &[Entity], context: &str) -> usize {
    let world = lab.server().world();
    let sent: Vec<_> = things(world).into_iter().filter(|&it| !world.has::<ServerOnly>(it)).collect();
    let (own, copies): (_, Vec<_>) =
        (lab.client(client).world(), sent.iter().map(|&it| lab.on_client(client, it)).collect());
    let strays = things(own).into_iter().filter(|&it| !copies.contains(&Some(it)));
    let strays: Vec<_> =
        strays.map(|it| (it, own.parent(it), own.get_optional::<Name>(it), own.types_of(it))).collect();
    assert!(strays.is_empty(), "{context}, {name} has more: {strays:?} {:?}", lab.differences(client));
    for &entity in &sent {
        let pair = Pair { lab, client, entity, context: format!("{context}, {name}, entity {entity}") };
        let ((own, copy), context) = (pair.own(), &pair.context);
        pair.same::<RigidBody>();
        pair.same::<Collider>();
        pair.same::<Sensor>();
        pair.same::<CharacterController>();
        pair.same::<Mesh>();
        pair.same::<Material>();
        pair.same::<Name>();
        pair.same::<Health>();
        pair.same::<Cargo>();
        pair.same_target::<Aim>(|aim| aim.0);
        pair.same_target::<Joint>(|joint| joint.other);
        let owner = world.get_optional::<Owner>(entity).and_then(|owner| world.get_optional::<Connection>(owner.0));
        let is_mine = owner.is_some_and(|connection| connection.name() == name);
        let secret =
            world.get_optional::<Secret>(entity).map(|it| if is_mine { it.clone() } else { Secret(Vec::new()) });
        assert_eq!((own.has::<Mine>(copy), own.get_optional::<Secret>(copy)), (is_mine, secret.as_ref()), "{context}");
        assert_eq!(own.has::<Velocity>(copy), world.has::<Velocity>(entity), "{context}");
        assert!(
            own.has::<Controls>(copy) == world.has::<Controls>(entity) || !is_mine && !own.has::<Controls>(copy),
            "{context}"
        );
        let parent = std::iter::successors(world.parent(entity), |&it| world.parent(it)).find(|it| sent.contains(it));
        assert_eq!(own.parent(copy), parent.and_then(|it| pair.copy_of(it)), "{context}");
        let gap = drawn(lab, client, entity).distance(place(lab.server(), entity));
        assert!(gap < 0.03 || !at_rest.contains(&entity), "{context} is drawn {gap} m off");
    }
    assert_eq!(lab.client(client).world().resource::<Standings>().ok(), world.resource().ok(), "{context}, {name}");
    let mut differences = lab.differences(client);
    differences.retain(|it| it.what != "Transform" || it.entity.is_some_and(|entity| at_rest.contains(&entity)));
    assert_eq!(differences, [], "{context}, {name}");
    sent.iter().filter(|it| at_rest.contains(it)).count()
}

/// Physics may object to a joint that has no two bodies. Nothing else may go wrong.
pub fn run(lab: &mut Lab, ticks: u64) {
    for error in (0..ticks).filter_map(|_| lab.run(1).err()) {
        assert!(error.to_string().lines().all(|line| line.contains("the joint of")), "{error}");
    }
}

fn hide_something(world: &mut World, random: &Random) {
    let (things, group) = (things(world), random.below(2) as u32);
    let connections: Vec<_> = world.view_filtered::<Entity, With<Connection>>().iter().collect();
    match random.below(3) {
        0 => put(world, connections[random.below(connections.len())], random, InGroups(vec![group])),
        _ => put(world, things[random.below(things.len())], random, VisibleTo::group(group)),
    }
}

/// Returns how many entities are hidden from it for their own sake.
fn assert_blind(lab: &Lab, (client, name): (ClientId, &str), context: &str) -> usize {
    let world = lab.server().world();
    let (me, connection) = world.view::<(Entity, &Connection)>().into_iter().find(|it| it.1.name() == name).unwrap();
    let groups = world.get_optional::<InGroups>(me).map_or(&[][..], |it| &it.0);
    let lineage = |entity| std::iter::successors(Some(entity), |&it| world.parent(it));
    let mut hidden = things(world);
    hidden.retain(|&entity| {
        world.get_optional::<VisibleTo>(entity).is_some_and(|it| !groups.contains(&it.group.unwrap()))
            && lineage(entity).find_map(|it| world.get_optional(it)) != Some(&Owner(me))
            && lineage(connection.player()).all(|it| it != entity)
    });
    for entity in things(world).into_iter().filter(|&it| lineage(it).any(|it| hidden.contains(&it))) {
        assert_eq!(lab.on_client(client, entity), None, "{context}, {name}, entity {entity}");
    }
    hidden.len()
}

#[test]
fn whatever_the_server_changes_each_client_ends_equal_to_it() {
    play(false);
}

#[test]
fn whatever_is_hidden_meanwhile_is_absent_and_returns_whole() {
    assert!(play(true) > 20);
}

/// Returns how often an entity was found hidden.
fn play(hides: bool) -> usize {
    let seeds = std::env::var("PROPTEST_CASES").map_or(4, |cases| cases.parse().unwrap());
    let (mut compared, mut hidden) = (0, 0);
    for seed in 0..seeds {
        let mut lab = Lab::new(&game(), link().loss_percent(10.0).duplicate_percent(2.0).seed(seed)).unwrap();
        graftwork::__private::net::rig::audit_capture(&mut lab);
        let (random, mut clients) = (Random::new(seed), vec![(lab.join("ann").unwrap(), "ann")]);
        for (round, late) in ["bob", "cat", "dan"].into_iter().enumerate() {
            for _ in 0..60 {
                (0..random.below(5)).for_each(|_| change_something(server(&mut lab), &random));
                if hides {
                    hide_something(server(&mut lab), &random);
                }
                steer(&mut lab, clients[random.below(clients.len())].0, Controls(random.below(3) as i8));
                run(&mut lab, random.below(4) as u64);
            }
            for _ in 0..2 {
                clients.iter().for_each(|&(client, _)| steer(&mut lab, client, Controls(0)));
                run(&mut lab, 45);
            }
            let context = format!("seed {seed}, round {round}");
            hidden += clients.iter().map(|&client| assert_blind(&lab, client, &context)).sum::<usize>();
            things(lab.server().world()).into_iter().for_each(|it| _ = server(&mut lab).remove::<VisibleTo>(it));
            // A joint with no two bodies would be an error in the middle of joining.
            let joints: Vec<_> =
                lab.server().world().view::<(Entity, &Joint)>().iter().map(|(entity, it)| (entity, *it)).collect();
            joints.iter().for_each(|(entity, _)| server(&mut lab).remove::<Joint>(*entity).unwrap());
            run(&mut lab, 45);
            clients.push((lab.join(late).unwrap(), late));
            joints.into_iter().for_each(|(entity, joint)| server(&mut lab).insert(entity, joint).unwrap());
            run(&mut lab, 180);
            let places = |lab: &Lab| {
                let world = lab.server().world();
                let place = |it| (it, [world.world_transform(it).unwrap(), *world.get(it).unwrap()]);
                things(world).into_iter().map(place).collect::<Vec<_>>()
            };
            let before = places(&lab);
            run(&mut lab, 90);
            let at_rest: Vec<_> = places(&lab).into_iter().filter(|it| before.contains(it)).map(|(it, _)| it).collect();
            compared += clients.iter().map(|&client| assert_equal(&lab, client, &at_rest, &context)).sum::<usize>();
        }
    }
    assert!(compared as u64 > 50 * seeds, "only {compared} places were compared");
    hidden
}
