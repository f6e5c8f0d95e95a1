//! A seeded model test of rollback. Random inputs spawn, reshape and despawn entities that own memory, while the
//! server overrules the client at random. The server's world is the model.

use std::cell::Cell;

use graftwork::net::{Lab, Predicted};
use graftwork::prelude::*;

use crate::walkers::*;

thread_local! {
    static ALIVE: Cell<i64> = const { Cell::new(0) };
}

/// Makes a leak or a double drop show.
#[derive(Debug, PartialEq)]
struct Counted;

impl Default for Counted {
    fn default() -> Self {
        ALIVE.set(ALIVE.get() + 1);
        Self
    }
}

impl Clone for Counted {
    fn clone(&self) -> Self {
        ALIVE.set(ALIVE.get() + 1);
        Self
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        ALIVE.set(ALIVE.get() - 1);
    }
}

#[derive(Component, Replicate, Clone, Debug, Default, PartialEq)]
struct Bead {
    born: u64,
    marks: Vec<u8>,
    #[replicate(skip)]
    counted: Counted,
}

#[derive(Component, Replicate, Clone, Debug, Default, PartialEq)]
#[component(sparse)]
struct Label {
    text: String,
    #[replicate(skip)]
    counted: Counted,
}

#[system(stage = Predict)]
fn juggle(
    time: Res<Time>,
    jugglers: Query<(&Controls, &Health)>,
    mut beads: Query<(Entity, &mut Bead)>,
    mut commands: Commands,
) {
    for (controls, health) in jugglers.iter().filter(|(controls, _)| controls.throttle > 0.0) {
        let random = Random::new(controls.throttle as u64 + health.0 as u64);
        let mut beads: Vec<_> = beads.iter_mut().collect();
        beads.sort_by_key(|(_, bead)| bead.born);
        let (action, count) = (random.below(6), beads.len());
        match (action, beads.get_mut(random.below(count.max(1)))) {
            (0 | 1, _) | (_, None) if count < 12 => {
                _ = commands.spawn((Bead { born: time.tick(), ..Bead::default() }, Predicted))
            }
            (2, Some((_, bead))) => bead.marks.push(random.below(200) as u8),
            (3, Some((entity, _))) => {
                commands.insert(*entity, Label { text: "ab".repeat(random.below(20)), ..Label::default() })
            }
            (4, Some((entity, _))) => {
                let entity = *entity;
                commands
                    .run(move |world| if world.has::<Label>(entity) { world.remove::<Label>(entity) } else { Ok(()) });
            }
            (_, bead) => bead.into_iter().for_each(|(entity, _)| commands.despawn(*entity)),
        }
    }
}

fn beads(app: &App) -> Vec<(Bead, Option<Label>)> {
    let view = app.world().view::<(&Bead, Option<&Label>)>();
    let mut beads: Vec<_> = view.iter().map(|(bead, label)| (bead.clone(), label.cloned())).collect();
    beads.sort_by_key(|(bead, _)| bead.born);
    beads
}

#[test]
fn after_any_mispredictions_the_client_has_the_server_s_entities_and_every_value_is_dropped_once() {
    for seed in 0..12 {
        let mut lab =
            Lab::new(&game_with(LEVEL, |app| _ = app.discover(module_path!())), bad_link().seed(seed)).unwrap();
        let (client, random) = (lab.join("juggler").unwrap(), Random::new(seed));
        let juggler = player(lab.server(), "juggler");
        for _ in 0..4 {
            for _ in 0..120 {
                let throttle = if random.below(3) == 0 { random.below(10_000) as f32 } else { 0.0 };
                steer(&mut lab, client, Controls { x: 0, throttle });
                lab.server_mut().world_mut().get_mut::<Health>(juggler).unwrap().0 += i32::from(random.below(25) == 0);
                lab.run(1).unwrap();
            }
            steer(&mut lab, client, Controls::default());
            settle(&mut lab);
            assert_eq!(beads(lab.client(client)), beads(lab.server()), "seed {seed}");
        }
        assert!(stats(&lab, client).rollbacks > 10 && ALIVE.get() > 0, "seed {seed}");
        drop(lab);
        assert_eq!(ALIVE.get(), 0, "seed {seed}");
    }
}
