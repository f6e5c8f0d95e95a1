//! What a client keeps on moving things stays right as they are spawned, and enter and leave prediction.

use graftwork::ecs::Predicted;
use graftwork::net::{Game, Lab};
use graftwork::physics::{CastFilter, Collider, Physics, Velocity};
use graftwork::prelude::*;

use crate::support::*;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls {
    x: i8,
    throw: bool,
}

#[derive(Component, Authoring, Clone, Default)]
#[authoring(default)]
struct Trail {
    simulated: u32,
    drawn: u32,
}

#[derive(Component, Clone, PartialEq)]
enum Fuse {
    Lit(u32),
    Out,
}

#[derive(Component, Clone)]
struct Ghost;

#[system(stage = Predict)]
fn steer_and_throw(
    mut players: Query<(&Controls, &mut Velocity)>,
    ghosts: Query<Entity, With<Ghost>>,
    mut commands: Commands,
) {
    for (controls, velocity) in players.iter_mut() {
        velocity.linear.x = controls.x.into();
        if controls.throw {
            commands.spawn_prefab_at("ball", Transform::from_xyz(0.0, 30.0, 4.0));
            ghosts.iter().for_each(|ghost| commands.despawn(ghost));
        }
    }
}

#[system(stage = Predict)]
fn simulate(mut trails: Query<&mut Trail>) {
    trails.for_each(|trail| trail.simulated += 1);
}

#[system(side = Client)]
fn draw(mut trails: Query<(Entity, &mut Trail, Option<&mut Fuse>)>, mut commands: Commands) {
    for (entity, trail, fuse) in trails.iter_mut() {
        trail.drawn += 1;
        match fuse {
            None => commands.insert(entity, Fuse::Lit(30)),
            Some(fuse @ Fuse::Lit(0)) => *fuse = Fuse::Out,
            Some(Fuse::Lit(left)) => *left -= 1,
            Some(Fuse::Out) => {}
        }
    }
}

fn field(entities: &str) -> Game {
    let ball = r#"(name: "ball", components: {
        "Transform": (), "RigidBody": (), "Collider": (shape: Ball(radius: 0.3)), "Trail": (),
    }),"#;
    game::<Controls>(module_path!(), yard(ball, entities), |_| ())
}

#[test]
fn a_predicted_spawn_counts_each_tick_once_in_both_timelines() {
    let (mut lab, client, ann) = with_ann(&field(""), lossy());
    steer(&mut lab, client, Controls { x: 0, throw: true });
    let thrown_at = tick(lab.client(client));
    for nudge in 0..60_u8 {
        lab.run(1).unwrap();
        steer(&mut lab, client, Controls::default());
        server(&mut lab).get_mut::<Transform>(ann).unwrap().position.z = f32::from(nudge) / 100.0;
        let (age, world) = ((tick(lab.client(client)) - thrown_at) as u32, lab.client(client).world());
        let balls: Vec<_> = world.view::<(&Trail, &Fuse)>().into_iter().collect();
        let [(trail, fuse)] = balls[..] else { panic!("{} balls at {age}", balls.len()) };
        assert_eq!([trail.simulated, trail.drawn], [age; 2]);
        assert!(*fuse == 31_u32.checked_sub(age).map_or(Fuse::Out, Fuse::Lit), "at {age}");
    }
}

#[test]
fn a_body_that_is_predicted_on_and_off_counts_each_tick_once() {
    let game = field(r#"(name: "ball", prefab: "ball", components: { "Transform": (position: (16, 0.3, 3)) }),"#);
    let (mut lab, client, ann) = with_ann(&game, lossy());
    let ball = named(lab.server(), "ball");
    let lead = |lab: &Lab| i64::from(seen::<Trail>(lab, client, ball).unwrap().drawn) - tick(lab.client(client)) as i64;
    let (first, mut states) = (lead(&lab), Vec::new());
    for step in 0..600_u16 {
        steer(&mut lab, client, Controls { x: if step / 150 % 2 == 0 { 6 } else { -6 }, throw: false });
        server(&mut lab).get_mut::<Transform>(ann).unwrap().position.z = f32::from(step % 10) / 100.0;
        lab.run(1).unwrap();
        assert_eq!(lead(&lab), first, "at step {step}");
        states.push(seen::<Predicted>(&lab, client, ball).is_some());
    }
    states.dedup();
    assert_eq!(states, [false, true, false, true, false]);
}

#[test]
fn a_clients_own_collider_that_prediction_despawns_is_gone_for_casts_through_rollbacks() {
    let (mut lab, client, ann) = with_ann(&field(""), link());
    let ghost = (Ghost, Transform::from_xyz(0.0, 1.0, -5.0), Collider::ball(1.0));
    let ghost = lab.client_mut(client).world_mut().spawn(ghost);
    for step in 0..60_u8 {
        steer(&mut lab, client, Controls { x: 0, throw: step == 20 });
        server(&mut lab).get_mut::<Transform>(ann).unwrap().position.z = f32::from(step) / 100.0;
        lab.run(1).unwrap();
        let physics = log::<Physics>(lab.client(client));
        let hit = physics.cast_ray(Vec3::new(0.0, 1.0, -2.0), Vec3::NEG_Z, 9.0, CastFilter::default());
        assert_eq!(hit.map(|hit| hit.entity), (step < 20).then_some(ghost), "at step {step}");
    }
}
