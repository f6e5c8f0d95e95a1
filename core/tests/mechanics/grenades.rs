//! What predicted code throws flies evenly on every screen, and explodes once.

use graftwork::net::{ClientId, Lab};
use graftwork::physics::Velocity;
use graftwork::prelude::*;

use crate::support::*;

const SPEED: f32 = 14.0;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls {
    /// The length of the fuse, in ticks.
    throw: u8,
    is_body: bool,
}

#[derive(Component, Replicate, Clone)]
struct Fuse(u8);

#[derive(Message, Clone)]
struct Explode;

/// How far each explosion was from the thrower.
#[derive(Resource, Default)]
#[resource(outside)]
struct Bangs(Vec<f32>);

#[system(stage = Predict)]
fn throw(throwers: Query<(&Controls, &Transform)>, mut commands: Commands) {
    for (controls, at) in throwers.iter().filter(|(controls, _)| controls.throw > 0) {
        let start = Transform::from_position(at.position + Vec3::X);
        let grenade = commands.spawn_prefab_at(if controls.is_body { "grenade" } else { "spark" }, start);
        commands.insert(grenade, Fuse(controls.throw));
    }
}

#[system(stage = Predict)]
fn burn(time: Res<Time>, mut fuses: Query<(Entity, &mut Fuse, &mut Transform, Option<&Velocity>)>, mut mail: Mailbox) {
    for (grenade, fuse, at, velocity) in fuses.iter_mut() {
        if velocity.is_none() {
            at.position.x += SPEED * time.dt();
        }
        fuse.0 -= 1;
        if fuse.0 == 0 {
            mail.send(grenade, To::Me, Explode);
        }
    }
}

#[listener]
impl Fuse {
    #[on(Explode, effect)]
    fn bang(&self, at: &Transform, mut bangs: ResMut<Bangs>) {
        bangs.0.push(at.position.x);
    }

    #[on(Explode)]
    fn vanish(&self, cx: &mut Context) {
        cx.commands().despawn(cx.entity());
    }
}

/// Bob throws along X. Ann stands beside its path, Cat beside Bob, and Dan far off.
fn start(rtt_ms: u32) -> (Lab, Vec<ClientId>) {
    let prefabs = r#"(name: "spark", components: { "Transform": () }), (name: "grenade", components: {
        "Transform": (), "RigidBody": (gravity_scale: 0), "Velocity": (linear: (14, 0, 0)), "Collider": (shape: Ball(radius: 0.1)),
    }),"#;
    let game =
        game::<Controls>(module_path!(), yard(prefabs, ""), |app| app.world_mut().insert_resource(Bangs::default()));
    let (mut lab, mut clients) = (Lab::new(&game, link_of(rtt_ms)).unwrap(), Vec::new());
    for (name, x, z) in [("ann", 12.0, 1.5), ("cat", 0.0, 1.5), ("dan", 0.0, 50.0), ("bob", 0.0, 0.0)] {
        clients.push(lab.join(name).unwrap());
        let body = player(lab.server(), name);
        server(&mut lab).insert(body, Transform::from_xyz(x, 1.0, z)).unwrap();
    }
    lab.run(120).unwrap();
    (lab, clients)
}

fn toss(lab: &mut Lab, bob: ClientId, throw: u8, is_body: bool) {
    steer(lab, bob, Controls { throw, is_body });
    lab.run(1).unwrap();
    steer(lab, bob, Controls::default());
}

#[test]
fn a_grenade_flies_evenly_and_explodes_once_where_it_ends() {
    for (rtt_ms, is_body) in [(50, true), (150, true), (150, false), (250, true)] {
        let (mut lab, clients) = start(rtt_ms);
        toss(&mut lab, clients[3], 120, is_body);
        let mut paths = vec![Vec::new(); clients.len()];
        for _ in 0..200 {
            lab.run(1).unwrap();
            for (&client, path) in clients.iter().zip(&mut paths) {
                let world = lab.client(client).world();
                path.extend(
                    world
                        .view_filtered::<Entity, With<Fuse>>()
                        .iter()
                        .map(|it| (it, world.drawn_transform(it).unwrap().position.x)),
                );
            }
        }
        for (&client, path) in clients.iter().zip(&paths) {
            let context = format!("{client:?}, {rtt_ms} ms, a body: {is_body}");
            assert!(
                (110..=126).contains(&path.len()) && path.iter().all(|it| it.0 == path[0].0),
                "{context}: {path:?}"
            );
            // Playback may stall for a lost snapshot, so speeds are over a tenth of a second.
            let speeds: Vec<_> = path[..path.len() - 3].windows(7).map(|it| (it[6].1 - it[0].1) * 10.0).collect();
            assert!(speeds.iter().all(|speed| (0.75..1.25).contains(&(speed / SPEED))), "{context}: {speeds:?}");
            let Bangs(bangs) = log(lab.client(client));
            assert!(bangs.len() == 1 && (bangs[0] - 29.0).abs() < 0.7, "{context}: {bangs:?}");
        }
    }
}

#[test]
fn however_short_its_life_it_explodes_once_for_everyone() {
    let (mut lab, clients) = start(150);
    for fuse in (1..=12).chain([20, 30]) {
        toss(&mut lab, clients[3], fuse, fuse % 2 == 0);
        lab.run(12).unwrap();
    }
    lab.run(120).unwrap();
    assert_eq!(clients.iter().map(|&client| log::<Bangs>(lab.client(client)).0.len()).collect::<Vec<_>>(), [14; 4]);
    assert_same(&lab, clients);
}
