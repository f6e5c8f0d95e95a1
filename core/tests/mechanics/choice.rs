//! A prefab says who predicts it.

use graftwork::net::{Lab, Owner, Predicted, PredictedBy, SendPriority};
use graftwork::physics::Velocity;
use graftwork::prelude::*;

use crate::support::*;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls(i8);

#[system(stage = Predict)]
fn walk(mut walkers: Query<(&Controls, &mut Velocity)>) {
    walkers.for_each(|(controls, velocity)| velocity.linear.x = controls.0.into());
}

#[derive(Component, Replicate, Clone)]
struct Drifting;

#[system(side = Server)]
fn drift(mut things: Query<&mut Transform, With<Drifting>>) {
    things.for_each(|it| it.position.y += 0.01);
}

#[test]
fn its_owner_those_near_everyone_or_nobody() {
    let choices = ["Owner", "Near", "Everyone", "Nobody"];
    let prefab = |choice| {
        format!(
            r#"(name: "{choice}", components: {{ "Transform": (position: (3, 5, 0)), "PredictedBy": {choice} }},
        children: [(components: {{ "Transform": () }})]),"#
        )
    };
    let door = r#"(name: "door", components: { "Transform": (), "PredictedBy": Everyone }),"#;
    let mut lab =
        Lab::new(&game::<Controls>(module_path!(), yard(&choices.map(prefab).concat(), door), |_| ()), lossy())
            .unwrap();
    let clients = [("near", 5.0), ("far", 50.0), ("owner", -90.0)].map(|(name, z)| join_at(&mut lab, name, z));
    let owner = *lab.server().world().get::<Owner>(player(lab.server(), "owner")).unwrap();
    let things = choices.map(|name| server(&mut lab).spawn_prefab(name).unwrap());
    things.iter().for_each(|&thing| server(&mut lab).insert(thing, owner).unwrap());
    lab.run(60).unwrap();
    let predicts = |lab: &Lab, thing| clients.map(|client| seen::<Predicted>(lab, client, thing).is_some());
    let wanted = [[false, false, true], [true, false, true], [true; 3], [false; 3]];
    assert_eq!(things.map(|thing| predicts(&lab, thing)), wanted);
    assert_eq!(things.map(|thing| predicts(&lab, lab.server().world().children(thing)[0])), wanted);
    assert_eq!(predicts(&lab, named(lab.server(), "door")), [true; 3]);
    server(&mut lab).insert(things[2], PredictedBy::Nobody).unwrap();
    lab.run(60).unwrap();
    assert_eq!(predicts(&lab, things[2]), [false; 3]);
    assert_same(&lab, clients);
}

#[test]
fn a_player_whom_nobody_predicts_is_still_steered_a_round_trip_late() {
    let (mut lab, client, ann) = with_ann(&game::<Controls>(module_path!(), yard("", ""), |_| ()), link());
    server(&mut lab).insert(ann, PredictedBy::Nobody).unwrap();
    lab.run(60).unwrap();
    steer(&mut lab, client, Controls(6));
    lab.run(9).unwrap();
    assert_eq!(drawn(&lab, client, ann).x, 0.0);
    lab.run(51).unwrap();
    assert!((3.5..5.0).contains(&drawn(&lab, client, ann).x), "{}", drawn(&lab, client, ann));
}

#[test]
fn something_far_with_a_priority_is_in_every_snapshot() {
    let (mut lab, client, _) = with_ann(&game::<Controls>(module_path!(), yard("", ""), |_| ()), link());
    (0..40).for_each(|it| _ = server(&mut lab).spawn((Transform::from_xyz(20.0 + it as f32, 0.0, 0.0), Drifting)));
    let [plain, flag] = [(); 2].map(|()| server(&mut lab).spawn((Transform::from_xyz(200.0, 0.0, 0.0), Drifting)));
    server(&mut lab).insert(flag, SendPriority(20.0)).unwrap();
    lab.run(180).unwrap();
    assert_eq!([plain, flag].map(|it| lab.times_sent(client, it)), [20, 60]);
}
