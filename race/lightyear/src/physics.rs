//! The levels on avian, set up as in lightyear's `avian_3d` example: each client predicts every body at full precision,
//! and is sent the other players' inputs.

use anyhow::{Context, Result, ensure};
use avian3d::prelude::*;
use bevy::ecs::entity::MapEntities;
use bevy::prelude::*;
use course::SEND_INTERVAL;
use course::physics::{Body, Keys, Level, Match, Script, Shape, Subject};
use lightyear::avian3d::plugin::LightyearAvianPlugin;
use lightyear::prelude::client::input::InputSystems;
use lightyear::prelude::input::InputConfig;
use lightyear::prelude::input::native::{ActionState, InputMarker, InputPlugin};
use lightyear::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Network;

#[derive(Clone, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
struct Controls(Keys);

impl MapEntities for Controls {
    fn map_entities<M: EntityMapper>(&mut self, _: &mut M) {}
}

/// Tells a client which body to give an entity.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Role {
    Player(usize),
    Prop(usize),
}

impl From<Subject> for Role {
    fn from(subject: Subject) -> Self {
        match subject {
            Subject::Player(seat) => Self::Player(seat),
            Subject::Prop(number) => Self::Prop(number),
        }
    }
}

fn position(body: Body) -> Position {
    Position(body.position.to_array().into())
}

fn collider(body: Body) -> impl Bundle {
    let collider = match body.shape {
        Shape::Cuboid { half_extents: half } => Collider::cuboid(2.0 * half.x, 2.0 * half.y, 2.0 * half.z),
        Shape::Ball { radius } => Collider::sphere(radius),
        Shape::Capsule { height, radius } => Collider::capsule(radius, height - 2.0 * radius),
    };
    (
        collider,
        ColliderDensity(body.density),
        Friction::new(body.friction).with_combine_rule(CoefficientCombine::Min),
        Restitution::new(body.restitution).with_combine_rule(CoefficientCombine::Max),
    )
}

fn loose(body: Body) -> impl Bundle {
    let locked = if matches!(body.shape, Shape::Capsule { .. }) { LockedAxes::ROTATION_LOCKED } else { default() };
    (RigidBody::Dynamic, collider(body), locked, LinearDamping(body.damping), AngularDamping(body.damping))
}

fn shared(app: &mut App, rollback_resources: bool) {
    app.add_plugins(InputPlugin::<Controls> { config: InputConfig { rebroadcast_inputs: true, ..default() } });
    app.component::<Role>().replicate();
    // Lightyear takes over the first two plugins' work. Its example turns off sleeping, which upsets rollbacks.
    let physics = PhysicsPlugins::default()
        .build()
        .disable::<PhysicsTransformPlugin>()
        .disable::<PhysicsInterpolationPlugin>()
        .disable::<IslandPlugin>()
        .disable::<IslandSleepingPlugin>();
    app.add_plugins((TransformPlugin, LightyearAvianPlugin { rollback_resources, ..default() }, physics));
    app.add_systems(FixedUpdate, steer).add_systems(Startup, |mut commands: Commands| {
        for wall in Body::room() {
            commands.spawn((RigidBody::Static, position(wall), collider(wall)));
        }
    });
}

fn steer(mut players: Query<(&ActionState<Controls>, &mut LinearVelocity)>) {
    for (ActionState(Controls(keys)), mut velocity) in &mut players {
        velocity.0 = course::physics::steer(velocity.to_array().into(), *keys).to_array().into();
    }
}

fn client(app: &mut App, level: Level) {
    let props = level.props();
    let add_bodies = move |arrivals: Query<(Entity, &Role), Added<Predicted>>, mut commands: Commands| {
        for (entity, role) in &arrivals {
            commands.entity(entity).insert(loose(match *role {
                Role::Player(seat) => Body::player(seat),
                Role::Prop(number) => props[number],
            }));
        }
    };
    let take_control = |controlled: On<Add, Controlled>, mut commands: Commands| {
        commands
            .entity(controlled.entity)
            .insert((InputMarker::<Controls>::default(), ActionState(Controls::default())));
    };
    app.init_resource::<Pilot>()
        .init_resource::<Watches>()
        .add_observer(take_control)
        .add_systems(Update, add_bodies)
        .add_systems(FixedPreUpdate, think.in_set(InputSystems::WriteClientInputs).run_if(not(is_in_rollback)))
        .add_systems(FixedLast, (note_tick.run_if(not(is_in_rollback)), note_replayed_tick.run_if(is_in_rollback)))
        .add_systems(PreUpdate, note_rollback.after(RollbackSystems::EndRollback));
}

/// On a client, what steers its player.
#[derive(Resource, Default)]
struct Pilot(Option<Script>);

fn think(
    mut pilot: ResMut<Pilot>,
    me: Single<(&Position, &mut ActionState<Controls>), With<InputMarker<Controls>>>,
    bodies: Query<(&Role, &Position)>,
) {
    let (here, mut action) = me.into_inner();
    let prop = |number| bodies.iter().find(|(role, _)| **role == Role::Prop(number)).map(|it| it.1.to_array().into());
    action.0.0 = pilot.0.as_mut().map(|script| script.keys(here.to_array().into(), prop)).unwrap_or_default();
}

/// One body's corrections. Positions are read at the end of a tick, since between ticks they hold the smoothed picture.
struct Watch {
    subject: Subject,
    entity: Entity,
    /// The predicted position of the present tick.
    present: Option<Vec3>,
    /// The position after the latest tick of a rollback that is under way.
    replayed: Option<Vec3>,
    /// The metres by which rollbacks have moved it since the last tick.
    corrected: f32,
    corrections: Vec<f32>,
}

#[derive(Resource, Default)]
struct Watches(Vec<Watch>);

fn note_tick(mut watches: ResMut<Watches>, positions: Query<&Position>) {
    for watch in &mut watches.0 {
        watch.present = positions.get(watch.entity).ok().map(|it| it.0);
        watch.corrections.push(std::mem::take(&mut watch.corrected));
    }
}

fn note_replayed_tick(mut watches: ResMut<Watches>, positions: Query<&Position>) {
    for watch in &mut watches.0 {
        watch.replayed = positions.get(watch.entity).ok().map(|it| it.0);
    }
}

fn note_rollback(mut watches: ResMut<Watches>) {
    for watch in &mut watches.0 {
        if let Some(after) = watch.replayed.take() {
            watch.corrected += watch.present.replace(after).map_or(0.0, |before| before.distance(after));
        }
    }
}

pub struct Run {
    network: Network,
    /// On the server.
    bodies: Vec<(Subject, Entity)>,
}

impl Run {
    /// With `rollback_resources`, a rollback also rewinds avian's contacts and other caches.
    pub fn new(level: Level, seed: u64, rollback_resources: bool) -> Result<Self> {
        let mut network = Network::new(level.players(), SEND_INTERVAL, seed, |app| shared(app, rollback_resources))?;
        network.seats.iter_mut().for_each(|seat| client(&mut seat.app, level));
        while !network.seats.iter().all(|seat| network.server.world().get::<Connected>(seat.on_server).is_some()) {
            ensure!(network.now.as_secs() < 10, "the clients did not connect");
            network.tick();
        }

        let replicated = |subject: Subject, body: Body| {
            let targets = (Replicate::to_clients(NetworkTarget::All), PredictionTarget::to_clients(NetworkTarget::All));
            (Role::from(subject), position(body), loose(body), targets)
        };
        let (world, mut bodies) = (network.server.world_mut(), Vec::new());
        for (number, prop) in level.props().into_iter().enumerate() {
            bodies.push((Subject::Prop(number), world.spawn(replicated(Subject::Prop(number), prop)).id()));
        }
        for (number, seat) in network.seats.iter().enumerate() {
            let subject = Subject::Player(number);
            let control =
                (ControlledBy { owner: seat.on_server, lifetime: default() }, ActionState(Controls::default()));
            bodies.push((subject, world.spawn((replicated(subject, Body::player(number)), control)).id()));
        }
        Ok(Self { network, bodies })
    }

    fn entity(&self, subject: Subject) -> Option<Entity> {
        self.bodies.iter().find(|(it, _)| *it == subject).map(|&(_, entity)| entity)
    }

    fn entity_on_client(&self, subject: Subject) -> Option<Entity> {
        race_bevy::on_client(self.first_client(), self.entity(subject)?)
    }

    fn first_client(&self) -> &App {
        &self.network.seats[0].app
    }
}

impl Match for Run {
    fn tick(&mut self) -> Result<()> {
        self.network.tick();
        Ok(())
    }

    fn set_script(&mut self, seat: usize, script: Option<Script>) {
        self.network.seats[seat].app.insert_resource(Pilot(script));
    }

    fn watch(&mut self, subject: Subject) -> Result<()> {
        let entity = self.entity_on_client(subject).context("the client lacks the body")?;
        let world = self.network.seats[0].app.world_mut();
        ensure!(world.get::<Predicted>(entity).is_some(), "the client does not predict the body");
        let watch = Watch { subject, entity, present: None, replayed: None, corrected: 0.0, corrections: Vec::new() };
        world.resource_mut::<Watches>().0.push(watch);
        Ok(())
    }

    fn corrections(&self, subject: Subject) -> Vec<f32> {
        let watches = self.first_client().world().resource::<Watches>().0.iter();
        watches.filter(|watch| watch.subject == subject).flat_map(|watch| &watch.corrections).copied().collect()
    }

    fn rollbacks(&self) -> [u64; 2] {
        let metrics = self.first_client().world().resource::<PredictionMetrics>();
        [metrics.rollbacks.into(), metrics.rollback_ticks.into()]
    }

    fn on_server(&self, subject: Subject) -> Option<course::Vec3> {
        Some(self.network.server.world().get::<Position>(self.entity(subject)?)?.to_array().into())
    }

    fn on_client(&self, subject: Subject) -> Option<course::Vec3> {
        Some(self.first_client().world().get::<Position>(self.entity_on_client(subject)?)?.to_array().into())
    }
}
