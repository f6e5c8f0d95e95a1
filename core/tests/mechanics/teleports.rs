//! A teleport is drawn once, even if corrections at its edge have prediction go through it and back.

use graftwork::physics::Velocity;
use graftwork::prelude::*;

use crate::support::*;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls(i8);

const EDGE: f32 = 8.0;

#[system(stage = Predict)]
fn walk(mut walkers: Query<(&Controls, &mut Velocity, &mut Transform)>) {
    for (controls, velocity, at) in walkers.iter_mut() {
        velocity.linear.x = controls.0.into();
        if at.position.x > EDGE && at.position.z < 50.0 {
            at.position.z += 100.0;
        }
    }
}

/// Ann walks through while the server shoves her to and fro by so many metres. For each tick: whether she is beyond on
/// her client, as she is drawn, and on the server.
fn crossing(shove: f32, seed: u64) -> [Vec<bool>; 3] {
    let (mut lab, client, ann) = with_ann(&game::<Controls>(module_path!(), yard("", ""), |_| {}), link().seed(seed));
    steer(&mut lab, client, Controls(4));
    let mut sides = [const { Vec::new() }; 3];
    for tick in seed..seed + 180 {
        if tick % 6 == 0 {
            server(&mut lab).get_mut::<Transform>(ann).unwrap().position.x +=
                if tick % 12 == 0 { shove } else { -shove };
        }
        lab.run(1).unwrap();
        let places = [
            seen::<Transform>(&lab, client, ann).unwrap().position,
            drawn(&lab, client, ann),
            place(lab.server(), ann),
        ];
        sides.iter_mut().zip(places).for_each(|(sides, place)| sides.push(place.z > 50.0));
    }
    sides
}

fn jumps(sides: &[bool]) -> usize {
    sides.windows(2).filter(|pair| pair[0] != pair[1]).count()
}

#[test]
fn one_who_is_jostled_at_a_teleport_is_drawn_going_through_once() {
    let counts: Vec<_> = (0..4).map(|seed| crossing(0.9, seed).map(|sides| jumps(&sides))).collect();
    assert!(counts.iter().all(|[_, drawn, truly]| [*drawn, *truly] == [1, 1]), "{counts:?}");
    assert!(counts.iter().any(|[predicted, ..]| *predicted > 1), "prediction never wavered: {counts:?}");
}

#[test]
fn one_who_is_left_alone_is_drawn_beyond_it_at_once() {
    let [predicted, drawn, truly] = crossing(0.0, 0);
    assert!(predicted == drawn && jumps(&drawn) == 1 && drawn != truly);
}
