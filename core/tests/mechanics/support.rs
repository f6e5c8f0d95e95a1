//! What these tests share: a link, a level, and ways to look into a lab.

use graftwork::net::{ClientId, Game, Input, Lab, Link, Mine, Player, Stats, Traffic};
use graftwork::physics::Physics;
use graftwork::prelude::*;
use graftwork::scene::Name;

pub fn link() -> Link {
    Link::default().rtt_ms(150).jitter_ms(15).seed(1)
}

pub fn lossy() -> Link {
    link().loss_percent(5.0)
}

/// A floor and an upright capsule for each player, beside these prefabs and entities.
pub fn yard(prefabs: &str, entities: &str) -> Scene {
    let level = format!(
        r#"(version: 1, prefabs: [{prefabs} (name: "player", components: {{
            "Transform": (position: (0, 1, 0)), "RigidBody": (mass: 2, locked: [RotationX, RotationY, RotationZ]),
            "Velocity": (), "Collider": (shape: Capsule(height: 2, radius: 0.5), friction: 0),
            "Mesh": Capsule(height: 2, radius: 0.5), "Material": (),
        }})], entities: [{entities}
            (components: {{ "Transform": (position: (0, -1, 0)), "Collider": (shape: Cuboid(half_extents: (300, 1, 300))) }}),
        ])"#
    );
    Scene::from_ron(&level).unwrap()
}

/// With physics, and the systems of `module`.
pub fn game<I: Input>(module: &'static str, scene: Scene, more: impl Fn(&mut App) + 'static) -> Game {
    let setup = move |app: &mut App| more(app.add_module(Physics::default()).discover(module));
    Game::new("mechanics", setup).scene(scene).player::<I>("player")
}

/// A lab in which Ann has joined and come to rest.
pub fn with_ann(game: &Game, link: Link) -> (Lab, ClientId, Entity) {
    let mut lab = Lab::new(game, link).unwrap();
    let client = lab.join("ann").unwrap();
    lab.run(90).unwrap();
    let ann = player(lab.server(), "ann");
    (lab, client, ann)
}

/// Joins, and stands `z` metres from where players start.
pub fn join_at(lab: &mut Lab, name: &str, z: f32) -> ClientId {
    let client = lab.join(name).unwrap();
    let body = player(lab.server(), name);
    server(lab).insert(body, Transform::from_xyz(0.0, 1.0, z)).unwrap();
    lab.run(90).unwrap();
    client
}

pub fn server(lab: &mut Lab) -> &mut World {
    lab.server_mut().world_mut()
}

pub fn named(app: &App, name: &str) -> Entity {
    app.world().view::<(Entity, &Name)>().iter().find(|(_, it)| it.as_str() == name).expect("no such name").0
}

pub fn player(app: &App, name: &str) -> Entity {
    app.world().view::<(Entity, &Player)>().iter().find(|(_, it)| it.name() == name).expect("no such player").0
}

pub fn place(app: &App, entity: Entity) -> Vec3 {
    app.world().world_transform(entity).unwrap().position
}

/// Where `client` draws the server's `entity`.
pub fn drawn(lab: &Lab, client: ClientId, entity: Entity) -> Vec3 {
    let copy = lab.on_client(client, entity).expect("the client lacks it");
    lab.client(client).world().drawn_transform(copy).unwrap().position
}

/// What `client` has on its copy of the server's `entity`.
pub fn seen<T: Component + Clone>(lab: &Lab, client: ClientId, entity: Entity) -> Option<T> {
    lab.client(client).world().get_optional::<T>(lab.on_client(client, entity)?).cloned()
}

pub fn steer<I: Input>(lab: &mut Lab, client: ClientId, wanted: I) {
    let world = lab.client_mut(client).world_mut();
    let steered: Vec<_> = world.view_filtered::<Entity, (With<Mine>, With<I>)>().iter().collect();
    steered.into_iter().for_each(|entity| *world.get_mut::<I>(entity).unwrap() = wanted.clone());
}

pub fn worst(metres: &[f32]) -> f32 {
    assert!(!metres.is_empty(), "nothing was measured");
    metres.iter().copied().fold(0.0, f32::max)
}

pub fn stats(lab: &Lab, client: ClientId) -> Stats {
    *lab.client(client).world().resource::<Stats>().unwrap()
}

/// The bytes that `client` has received for the type of this name.
pub fn bytes_for(lab: &Lab, client: ClientId, name: &str) -> u64 {
    let mut received = lab.client(client).world().resource::<Traffic>().unwrap().received();
    received.find(|(own, _)| *own == name).map_or(0, |(_, bytes)| bytes)
}

#[track_caller]
pub fn assert_same(lab: &Lab, clients: impl IntoIterator<Item = ClientId>) {
    clients.into_iter().for_each(|client| assert_eq!(lab.differences(client), [], "{client:?}"));
}

pub fn link_of(rtt_ms: u32) -> Link {
    lossy().rtt_ms(rtt_ms)
}

/// A resource that the setup has inserted on this side.
pub fn log<R: 'static>(app: &App) -> &R {
    app.world().resource().unwrap()
}

pub fn tick(app: &App) -> u64 {
    app.world().resource::<Time>().unwrap().tick()
}
