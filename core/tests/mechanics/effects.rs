//! An effect is shown once on every client, when its moment is drawn; its owner's comes at once.

use graftwork::net::{ClientId, Game, Lab, Link};
use graftwork::physics::{Collider, Sensor, Trigger, TriggerState, Velocity};
use graftwork::prelude::*;

use crate::support::*;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls {
    fire: bool,
    go: i8,
}

#[derive(Component, Replicate, Clone, Default)]
struct Gun {
    cooling: u8,
}

#[derive(Message, Clone)]
struct Fired {
    from: Vec3,
}

#[derive(Message, Clone)]
enum Noise {
    Horn(u8),
    Step,
}

/// Each effect with the client's tick, and a number that it was told or worked out.
#[derive(Resource, Default)]
#[resource(outside)]
struct Shown(Vec<(&'static str, u64, f32)>);

fn show(cx: &mut Context, what: &'static str, number: f32) {
    let tick = cx.resource::<Time>().unwrap().tick();
    cx.resource_mut::<Shown>().unwrap().0.push((what, tick, number));
}

#[system(stage = Predict)]
fn fire(mut guns: Query<(Entity, &Controls, &Transform, &mut Velocity, &mut Gun)>, mut mail: Mailbox) {
    for (me, controls, at, velocity, gun) in guns.iter_mut() {
        velocity.linear.x = controls.go.into();
        gun.cooling = gun.cooling.saturating_sub(1);
        if controls.fire && gun.cooling == 0 {
            gun.cooling = 6;
            mail.send(me, To::Me, Fired { from: at.position });
        }
    }
}

#[listener]
impl Gun {
    #[on(effect)]
    fn flash(&self, fired: &Fired, at: &Transform, cx: &mut Context) {
        show(cx, "flash", at.position.x - fired.from.x);
    }

    #[on(Noise::Step, effect)]
    fn step(&self, cx: &mut Context) {
        show(cx, "step", 0.0);
    }
}

#[derive(Resource, Clone)]
struct Speaker;

#[listener]
impl Speaker {
    #[on(Noise::Horn(pitch), effect)]
    fn horn(&self, pitch: &u8, cx: &mut Context) {
        show(cx, "horn", (*pitch).into());
    }
}

#[derive(Component, Replicate, Clone)]
struct Bell;

#[listener]
impl Bell {
    #[on(effect)]
    fn ring(&self, trigger: &Trigger, cx: &mut Context) {
        if trigger.state == TriggerState::Enter {
            show(cx, "ring", 0.0);
        }
    }
}

/// For a message that both sides send outside prediction.
#[derive(Resource, Clone)]
struct Marching;

#[system]
fn march(marching: Option<Res<Marching>>, time: Res<Time>, guns: Query<Entity, With<Gun>>, mut mail: Mailbox) {
    if marching.is_some() && time.tick().is_multiple_of(30) && (600..900).contains(&time.tick()) {
        guns.iter().for_each(|gun| mail.send(None, To::Entity(gun), Noise::Step));
    }
}

fn range() -> Game {
    game::<Controls>(module_path!(), yard("", ""), |app| {
        app.world_mut().insert_resource(Shown::default());
        app.world_mut().insert_resource(Speaker);
    })
}

/// Bob has a gun, and Ann stands so many metres from his path.
fn start(metres: f32, link: Link) -> (Lab, [ClientId; 2]) {
    let mut lab = Lab::new(&range(), link).unwrap();
    let ann = join_at(&mut lab, "ann", metres);
    let bob = lab.join("bob").unwrap();
    let body = player(lab.server(), "bob");
    server(&mut lab).insert(body, Gun::default()).unwrap();
    lab.run(120).unwrap();
    (lab, [ann, bob])
}

fn shown(lab: &Lab, client: ClientId, what: &str) -> Vec<(u64, f32)> {
    log::<Shown>(lab.client(client)).0.iter().filter(|it| it.0 == what).map(|it| (it.1, it.2)).collect()
}

#[test]
fn twenty_shots_flash_twenty_times_for_everyone_and_at_once_for_the_shooter() {
    for (metres, rtt_ms) in [(1.5, 150), (5.0, 50), (5.0, 250), (12.0, 150), (80.0, 150)] {
        let (mut lab, [ann, bob]) = start(metres, link_of(rtt_ms));
        let mut pressed = Vec::new();
        for _ in 0..10 {
            // Two shots a burst, so that a guess that he goes on firing is wrong.
            pressed.push(tick(lab.client(bob)));
            steer(&mut lab, bob, Controls { fire: true, go: 0 });
            lab.run(9).unwrap();
            steer(&mut lab, bob, Controls::default());
            lab.run(16).unwrap();
        }
        lab.run(90).unwrap();
        let own = shown(&lab, bob, "flash");
        assert_eq!((shown(&lab, ann, "flash").len(), own.len()), (20, 20), "{metres} m, {rtt_ms} ms");
        assert!(own.iter().step_by(2).map(|it| it.0).eq(pressed), "{own:?}");
    }
}

#[test]
fn a_flash_comes_when_its_shooter_is_drawn_where_he_fired() {
    for (metres, rtt_ms) in [(8.0, 50), (8.0, 150), (80.0, 250)] {
        let (mut lab, [ann, bob]) = start(metres, link_of(rtt_ms));
        steer(&mut lab, bob, Controls { fire: true, go: 6 });
        lab.run(600).unwrap();
        // At 10 cm a tick, and the shot comes before that tick's move.
        let mut ticks_off: Vec<_> = shown(&lab, ann, "flash").iter().map(|it| (it.1 * 10.0 - 1.0).abs()).collect();
        ticks_off.sort_by(f32::total_cmp);
        let (usual, latest) = (ticks_off[ticks_off.len() * 95 / 100], worst(&ticks_off));
        assert!(ticks_off.len() > 90 && usual <= 2.0 && latest <= 12.0, "{metres} m, {rtt_ms} ms: {ticks_off:?}");
    }
}

#[test]
fn what_only_the_server_sends_is_shown_by_an_entity_or_a_resource() {
    let (mut lab, clients) = start(30.0, lossy());
    let body = player(lab.server(), "bob");
    for pitch in 0..5 {
        server(&mut lab).send(None, To::All, Noise::Horn(pitch));
        server(&mut lab).send_after(7, None, To::Entity(body), Noise::Step);
        lab.run(2).unwrap();
    }
    lab.run(90).unwrap();
    for client in clients {
        assert!(shown(&lab, client, "horn").iter().map(|it| it.1).eq([0.0, 1.0, 2.0, 3.0, 4.0]));
        assert_eq!(shown(&lab, client, "step").len(), 5);
    }
    assert!(log::<Shown>(lab.server()).0.is_empty());
}

#[test]
fn what_both_sides_send_or_only_a_client_does_is_shown_once() {
    let (mut lab, clients @ [ann, _]) = start(1.5, lossy());
    server(&mut lab).insert_resource(Marching);
    clients.iter().for_each(|&client| lab.client_mut(client).world_mut().insert_resource(Marching));
    lab.run(1000 - tick(lab.server())).unwrap();
    assert_eq!(clients.map(|client| shown(&lab, client, "step").len()), [10, 10]);
    let copy = player(lab.client(ann), "bob");
    lab.client_mut(ann).world_mut().send(None, To::Entity(copy), Noise::Step);
    lab.run(60).unwrap();
    assert_eq!(clients.map(|client| shown(&lab, client, "step").len()), [11, 10]);
}

#[test]
fn a_trigger_rings_once_for_the_walker_and_for_onlookers_near_and_far() {
    for metres in [2.0, 40.0] {
        let (mut lab, clients @ [_, bob]) = start(metres, lossy());
        server(&mut lab).spawn((Transform::from_xyz(2.0, 1.0, 0.0), Collider::ball(0.3), Sensor, Bell));
        lab.run(60).unwrap();
        steer(&mut lab, bob, Controls { fire: false, go: 4 });
        lab.run(150).unwrap();
        assert_eq!(clients.map(|client| shown(&lab, client, "ring").len()), [1, 1], "{metres} m");
    }
}
