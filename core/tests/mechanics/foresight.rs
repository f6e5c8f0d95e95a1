//! A lone player's client foresees each event in the tick in which the server has it, whatever rollbacks come between.
//!
//! Corrections hide a wrong replay in the end, so these tests look at every tick, and at a diary that nothing corrects.

use std::collections::BTreeSet;
use std::ops::Range;

use graftwork::net::Link;
use graftwork::physics::{Collider, Contact, RigidBody, Sensor, Trigger, TriggerEvents, TriggerState, Velocity};
use graftwork::prelude::*;

use crate::support::*;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls {
    act: bool,
}

#[derive(Resource, Clone, Default)]
struct Diary(Vec<(u64, String)>);

fn write(cx: &mut Context, event: impl ToString) {
    let tick = cx.resource::<Time>().unwrap().tick();
    cx.resource_mut::<Diary>().unwrap().0.push((tick, event.to_string()));
}

/// The server counts in every tick, so every snapshot causes a rollback.
#[derive(Component, Replicate, Clone)]
struct Mage {
    noise: u32,
}

#[system(side = Server)]
fn disturb(mut mages: Query<&mut Mage>) {
    mages.for_each(|mage| mage.noise += 1);
}

#[derive(Message, Clone)]
enum Spell {
    Cast(u32),
    Echo,
    Late,
    Whisper,
}

#[derive(Message, Clone)]
struct Hum;

#[derive(Component, Clone)]
#[component(on_add = Self::added, on_remove = Self::removed)]
struct Aura;

impl Aura {
    fn added(&mut self, cx: &mut Context) {
        write(cx, "aura on");
    }

    fn removed(&mut self, cx: &mut Context) {
        write(cx, "aura off");
    }
}

#[listener]
impl Aura {
    #[start]
    fn start(&mut self, cx: &mut Context) {
        write(cx, "aura starts");
    }

    #[on(Hum)]
    fn hum(&mut self, cx: &mut Context) {
        write(cx, "aura hums");
    }
}

#[derive(Component, Replicate, Clone)]
struct Orb(u32);

#[derive(Resource, Clone)]
struct Storm(u32);

#[derive(Clone, Debug)]
struct Chant(u32);

#[behaviour]
impl Chant {
    fn start(&mut self, cx: &mut Context) {
        write(cx, "chant starts");
    }

    fn update(&mut self) -> Status {
        self.0 -= 1;
        Status::done_if(self.0 == 0)
    }

    fn finish(&mut self, cx: &mut Context) {
        write(cx, "chant ends");
    }

    fn cancel(&mut self, cx: &mut Context) {
        write(cx, "chant breaks");
    }
}

#[listener]
impl Mage {
    #[on]
    fn spell(&mut self, spell: &Spell, cx: &mut Context) -> graftwork::Result<()> {
        let me = cx.entity();
        match *spell {
            Spell::Echo => write(cx, "echo"),
            Spell::Late => write(cx, "late"),
            Spell::Whisper => write(cx, "whisper"),
            Spell::Cast(count) => {
                cx.send(To::Me, Spell::Echo);
                cx.send_after(2 + count % 9, To::Me, Spell::Late);
                if count % 3 == 2 {
                    cx.commands().remove::<Aura>(me);
                    cx.commands().do_now(me, Chant(4));
                    cx.unsubscribe::<Mage, Hum>(me)?;
                } else {
                    cx.commands().insert(me, Aura);
                    cx.commands().do_later(me, Chant(11));
                    cx.subscribe::<Mage, Hum>(me)?;
                }
                cx.commands().insert_resource(Storm(5));
            }
        }
        Ok(())
    }

    #[on(Hum, manual)]
    fn hum(&mut self, cx: &mut Context) {
        write(cx, "mage hums");
    }

    #[on]
    fn trigger(&mut self, trigger: &Trigger, cx: &mut Context) {
        if trigger.state != TriggerState::Stay {
            write(cx, format!("trigger {:?}", trigger.state));
        }
    }

    #[on]
    fn contact(&mut self, contact: &Contact, cx: &mut Context) {
        write(cx, format!("contact {:?}", contact.state));
    }
}

#[listener]
impl Orb {
    #[start]
    fn start(&mut self, cx: &mut Context) {
        write(cx, "orb starts");
    }
}

/// It lies asleep until the mage comes near, and hops at every fifth spell.
#[derive(Component, Replicate, Clone)]
struct Stone;

#[listener]
impl Stone {
    #[on]
    fn contact(&mut self, contact: &Contact, cx: &mut Context) {
        write(cx, format!("stone {:?}", contact.state));
    }
}

#[system(stage = Predict)]
fn cast(
    time: Res<Time>,
    mages: Query<(Entity, &Controls, &Transform), With<Mage>>,
    mut bodies: Query<&mut Velocity>,
    mut casts: Local<u32>,
    mut commands: Commands,
) {
    for (me, controls, at) in mages.iter() {
        if time.tick().is_multiple_of(2) {
            commands.send(me, To::Me, Hum);
        }
        if controls.act {
            *casts += 1;
            commands.send(me, To::Me, Spell::Cast(*casts));
            commands.send(me, To::Me, Spell::Whisper);
            commands.spawn((Orb(2 + *casts % 7), Transform::from_position(at.position), Collider::ball(0.3), Sensor));
            if casts.is_multiple_of(5) {
                bodies.for_each(|velocity| velocity.linear.y += 1.0);
            }
        }
    }
}

#[system(stage = Predict)]
fn fade(mut orbs: Query<(Entity, &mut Orb)>, mut commands: Commands) {
    for (entity, orb) in orbs.iter_mut() {
        orb.0 -= 1;
        if orb.0 == 0 {
            commands.despawn(entity);
        }
    }
}

#[system(stage = Predict)]
fn rage(time: Res<Time>, mut storm: Option<ResMut<Storm>>, mut diary: ResMut<Diary>, mut commands: Commands) {
    let Some(Storm(left)) = storm.as_deref_mut() else { return };
    *left -= 1;
    if *left == 0 {
        diary.0.push((time.tick(), "calm".into()));
        commands.run(|world| Ok(_ = world.remove_resource::<Storm>()));
    }
}

#[system(stage = Predict)]
fn observe(
    time: Res<Time>,
    mail: Mailbox,
    events: Query<&TriggerEvents, With<Mage>>,
    aura: Option<Single<Entity, Added<Aura>>>,
    mut diary: ResMut<Diary>,
) {
    let counts = [
        ("letter", mail.read::<Spell>().len()),
        ("entered", events.iter().flat_map(TriggerEvents::entered).count()),
        ("exited", events.iter().flat_map(TriggerEvents::exited).count()),
        ("new aura", usize::from(aura.is_some())),
    ];
    diary.0.extend(counts.iter().filter(|it| it.1 > 0).map(|(event, count)| (time.tick(), format!("{event} {count}"))));
}

fn diary(app: &App, ticks: Range<u64>) -> Vec<(u64, String)> {
    let mut events: Vec<_> = log::<Diary>(app).0.iter().filter(|it| ticks.contains(&it.0)).cloned().collect();
    events.sort();
    events
}

fn play(link: Link, pause: u64) {
    let game = game::<Controls>(module_path!(), yard("", ""), |app| app.world_mut().insert_resource(Diary::default()));
    let (mut lab, client, mage) = with_ann(&game, link);
    let body = (RigidBody::dynamic(), Velocity::ZERO, Collider::cuboid(Vec3::splat(0.5)));
    server(&mut lab).spawn((Stone, Transform::from_xyz(30.0, 0.5, 0.0), body));
    lab.run(90).unwrap();
    server(&mut lab).insert(mage, (Mage { noise: 0 }, Transform::from_xyz(27.0, 1.0, 0.0))).unwrap();
    lab.run(60).unwrap();
    let (start, mut foreseen) = (tick(lab.client(client)), Vec::new());
    for step in 0..240 {
        steer(&mut lab, client, Controls { act: step % pause == 1 && step < 180 });
        lab.run(1).unwrap();
        let ticks = start..tick(lab.client(client));
        foreseen.push((diary(lab.client(client), ticks.clone()), ticks));
    }
    lab.run(30).unwrap();
    let kinds: BTreeSet<_> = diary(lab.server(), start..u64::MAX).into_iter().map(|(_, event)| event).collect();
    assert!(kinds.len() >= 23, "{kinds:?}");
    for (events, ticks) in foreseen {
        let truth = diary(lab.server(), ticks.clone());
        let wrong: Vec<_> = events.iter().filter(|it| !truth.contains(it)).collect();
        let missed: Vec<_> = truth.iter().filter(|it| !events.contains(it)).collect();
        assert!(events == truth, "before tick {}: wrong {wrong:?}, missed {missed:?}", ticks.end);
    }
}

#[test]
fn with_presses_far_apart() {
    play(link(), 17);
}

#[test]
fn with_several_presses_in_each_replay() {
    play(link().rtt_ms(250), 7);
}
