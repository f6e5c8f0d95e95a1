//! The levels as scenes, on rapier.

use anyhow::{Context as _, Result};
use course::physics::{Body, Level, Match, Script, Shape, Subject};
use graftwork::net::{ClientId, Game, Lab, Player, Stats, WatchId};
use graftwork::physics::{Physics, Velocity};
use graftwork::prelude::*;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls {
    #[input(range = -1..=1)]
    x: i8,
    #[input(range = -1..=1)]
    z: i8,
}

/// A loose body's place in its level's list.
#[derive(Component, Authoring, Clone)]
struct Prop(u32);

/// On a client, what steers its player.
#[derive(Resource, Clone)]
struct Pilot(Option<Script>);

#[system(stage = Predict)]
fn steer(mut players: Query<(&Controls, &mut Velocity)>) {
    for (controls, velocity) in players.iter_mut() {
        velocity.linear = course::physics::steer(velocity.linear, [controls.x, controls.z]);
    }
}

fn setup(app: &mut App) {
    app.add_module(Physics::default()).add_system(steer);
    app.world_mut().insert_resource(Pilot(None));
}

fn think(world: &mut World, me: Entity) -> Controls {
    let Some(mut script) = world.resource_mut::<Pilot>().ok().and_then(|pilot| pilot.0.take()) else {
        return Controls::default();
    };
    let [x, z] = script.keys(position(world, me).unwrap_or_default(), |number| position(world, prop(world, number)?));
    world.insert_resource(Pilot(Some(script)));
    Controls { x, z }
}

fn position(world: &World, entity: Entity) -> Option<Vec3> {
    Some(world.get::<Transform>(entity).ok()?.position)
}

fn prop(world: &World, number: usize) -> Option<Entity> {
    world.view::<(Entity, &Prop)>().into_iter().find(|(_, prop)| prop.0 as usize == number).map(|(entity, _)| entity)
}

/// The components of a fixed body, in a scene's syntax.
fn collider(Body { position, shape, density, friction, restitution, .. }: Body) -> String {
    let tuple = <(f32, f32, f32)>::from;
    let shape = match shape {
        Shape::Cuboid { half_extents } => format!("Cuboid(half_extents: {:?})", tuple(half_extents)),
        Shape::Ball { radius } => format!("Ball(radius: {radius})"),
        Shape::Capsule { height, radius } => format!("Capsule(height: {height}, radius: {radius})"),
    };
    format!(
        r#""Transform": (position: {:?}),
           "Collider": (shape: {shape}, density: {density}, friction: {friction}, restitution: {restitution}),"#,
        tuple(position)
    )
}

fn scene(level: Level, predicts_all: bool) -> Result<Scene> {
    let loose = |body @ Body { shape, damping, .. }: Body| {
        let locked = if matches!(shape, Shape::Capsule { .. }) { "RotationX, RotationY, RotationZ" } else { "" };
        format!(
            r#"{} {} "Velocity": (),
               "RigidBody": (kind: Dynamic, linear_damping: {damping}, angular_damping: {damping}, locked: [{locked}]),"#,
            collider(body),
            if predicts_all { r#""PredictedBy": Everyone,"# } else { "" },
        )
    };
    let props = level.props().into_iter().enumerate().map(|(number, it)| format!(r#"{} "Prop": {number}"#, loose(it)));
    let entities: String =
        Body::room().map(collider).into_iter().chain(props).map(|it| format!("(components: {{ {it} }}),")).collect();
    let player = loose(Body::player(0));
    let text =
        format!(r#"(version: 1, prefabs: [(name: "player", components: {{ {player} }})], entities: [{entities}])"#);
    Ok(Scene::from_ron(&text)?)
}

pub struct Run {
    lab: Lab,
    /// Each client, with its player on the server.
    seats: Vec<(ClientId, Entity)>,
    watches: Vec<(Subject, WatchId)>,
}

impl Run {
    /// With `predicts_all`, each client predicts every body, as lightyear's does. Otherwise Graftwork chooses.
    pub fn new(level: Level, seed: u64, predicts_all: bool) -> Result<Self> {
        let game = Game::new("bodies", setup).scene(scene(level, predicts_all)?).player::<Controls>("player");
        let mut lab = Lab::new(&game.bot(think), crate::link(seed))?;
        let mut seats = Vec::new();
        // The first seat is at the prefab's own place, so it is taken last.
        for seat in (0..level.players()).rev() {
            let name = format!("seat-{seat}");
            let client = lab.join_bot(&name)?;
            let world = lab.server_mut().world_mut();
            let found = world.view::<(Entity, &Player)>().into_iter().find(|(_, player)| player.name() == name);
            let player = found.context("a client has joined without a player")?.0;
            world.get_mut::<Transform>(player)?.position = Body::player(seat).position;
            seats.insert(0, (client, player));
        }
        Ok(Self { lab, seats, watches: Vec::new() })
    }

    fn entity(&self, subject: Subject) -> Option<Entity> {
        match subject {
            Subject::Player(seat) => Some(self.seats[seat].1),
            Subject::Prop(number) => prop(self.lab.server().world(), number),
        }
    }

    fn first_client(&self) -> ClientId {
        self.seats[0].0
    }
}

impl Match for Run {
    fn tick(&mut self) -> Result<()> {
        Ok(self.lab.run(1)?)
    }

    fn set_script(&mut self, seat: usize, script: Option<Script>) {
        self.lab.client_mut(self.seats[seat].0).world_mut().insert_resource(Pilot(script));
    }

    fn watch(&mut self, subject: Subject) -> Result<()> {
        let entity = self.entity(subject).context("the server lacks the body")?;
        self.watches.push((subject, self.lab.watch(self.first_client(), entity)?));
        Ok(())
    }

    fn corrections(&self, subject: Subject) -> Vec<f32> {
        let watches = self.watches.iter().filter(|(watched, _)| *watched == subject);
        watches.flat_map(|&(_, watch)| self.lab.accuracy(watch).corrections()).copied().collect()
    }

    fn rollbacks(&self) -> [u64; 2] {
        let stats = self.lab.client(self.first_client()).world().resource::<Stats>().expect("a client has stats");
        [stats.rollbacks, stats.ticks_replayed]
    }

    fn on_server(&self, subject: Subject) -> Option<Vec3> {
        position(self.lab.server().world(), self.entity(subject)?)
    }

    fn on_client(&self, subject: Subject) -> Option<Vec3> {
        let client = self.first_client();
        position(self.lab.client(client).world(), self.lab.on_client(client, self.entity(subject)?)?)
    }
}
