//! Impulses and gravity move a client's player as they do the server's, in every tick and through every rollback.

use graftwork::__private::net::rig::{self, ReplayRig};
use graftwork::net::{ClientId, Game, Lab};
use graftwork::physics::{CharacterController, Physics, RigidBody};
use graftwork::prelude::*;

use crate::support::*;

const MOON: Vec3 = Vec3::new(0.0, -1.6, 0.0);

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls {
    act: bool,
}

/// The server counts in every tick, so every snapshot causes a rollback.
#[derive(Component, Replicate, Clone)]
struct Jumper(u32);

#[derive(Resource, Clone)]
struct Act(fn(&mut Physics, Entity));

/// Where the player was in each tick. Nothing corrects it.
#[derive(Resource, Clone, Default)]
struct Path(Vec<(u64, Vec3)>);

#[derive(Message, Clone)]
struct Pressed;

/// A handler runs after the step, so what it does waits for the next tick.
#[listener]
impl Jumper {
    #[on(Pressed)]
    fn pressed(&mut self, act: Res<Act>, mut physics: ResMut<Physics>, cx: &mut Context) {
        (act.0)(&mut physics, cx.entity());
    }
}

#[system(side = Server)]
fn disturb(mut jumpers: Query<&mut Jumper>) {
    jumpers.for_each(|jumper| jumper.0 += 1);
}

#[system(stage = Predict)]
fn press(time: Res<Time>, players: Query<(Entity, &Controls, &Transform)>, mut path: ResMut<Path>, mut mail: Mailbox) {
    for (me, controls, at) in players.iter() {
        path.0.push((time.tick(), at.position));
        if controls.act {
            mail.send(me, To::Me, Pressed);
        }
    }
}

fn game_of(act: fn(&mut Physics, Entity)) -> Game {
    game::<Controls>(module_path!(), yard("", ""), move |app| {
        app.world_mut().insert_resource(Act(act));
        app.world_mut().insert_resource(Path::default());
    })
}

/// Presses in each of a snapshot's three ticks. Every place that the client foresees must be the server's.
fn assert_foreseen(lab: &mut Lab, client: ClientId, me: Entity) {
    server(lab).insert(me, Jumper(0)).unwrap();
    lab.run(40).unwrap();
    let mut foreseen = Vec::new();
    for step in 0..110 {
        steer(lab, client, Controls { act: step % 23 == 1 });
        lab.run(1).unwrap();
        foreseen.extend(log::<Path>(lab.client(client)).0.iter().rev().take(15).copied());
    }
    lab.run(30).unwrap();
    let Path(truth) = log(lab.server());
    assert!(foreseen.iter().any(|(_, place)| place.y > 1.03), "it never left the ground");
    for (tick, place) in foreseen {
        let (_, expected) = truth.iter().find(|it| it.0 == tick).unwrap();
        assert!(place.distance(*expected) < 0.002, "tick {tick}: {place} for {expected}");
    }
}

fn throw(physics: &mut Physics, me: Entity) {
    physics.apply_impulse(me, Vec3::new(0.0, 2.0, 16.0));
}

fn gravity(app: &App) -> Vec3 {
    log::<Physics>(app).gravity()
}

#[test]
fn an_impulse_that_waits_for_the_step_throws_a_character_once() {
    let (mut lab, client, me) = with_ann(&game_of(throw), link());
    server(&mut lab).insert(me, (RigidBody::kinematic(), CharacterController::default())).unwrap();
    assert_foreseen(&mut lab, client, me);
}

#[test]
fn gravity_that_predicted_code_turns_round_rewinds() {
    let game = game_of(|physics, _| physics.set_gravity(-physics.gravity()).unwrap());
    let (mut lab, client, me) = with_ann(&game, link());
    assert_foreseen(&mut lab, client, me);
}

#[test]
fn gravity_that_the_server_sets_reaches_clients_and_late_joiners() {
    let (mut lab, ann, me) = with_ann(&game_of(throw), link());
    server(&mut lab).resource_mut::<Physics>().unwrap().set_gravity(MOON).unwrap();
    assert_foreseen(&mut lab, ann, me);
    let bob = join_at(&mut lab, "bob", -20.0);
    assert_eq!([gravity(lab.client(ann)), gravity(lab.client(bob))], [MOON; 2]);
}

#[test]
fn gravity_that_only_the_server_starts_with_reaches_clients() {
    let game = game::<Controls>(module_path!(), yard("", ""), |app| {
        let start = |mut physics: ResMut<Physics>| physics.set_gravity(MOON);
        app.add_system(System::new(start).stage(Stage::Startup).side(Side::Server));
        app.world_mut().insert_resource(Path::default());
    });
    let (lab, client, _) = with_ann(&game, lossy());
    assert_eq!(gravity(lab.client(client)), MOON);
}

#[test]
fn a_recording_plays_through_a_change_of_gravity() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let play = |lab: &mut Lab| {
        lab.join("ann")?;
        server(lab).resource_mut::<Physics>()?.set_gravity(MOON)?;
        lab.run(30)
    };
    rig::record(&game_of(throw), file.reopen().unwrap(), play).unwrap();
    let mut rig = ReplayRig::new(&game_of(throw), std::fs::read(file).unwrap()).unwrap();
    let watcher = rig.add_watcher().unwrap();
    while rig.step().unwrap() {}
    assert_eq!(gravity(rig.lab.client(watcher)), MOON);
}
