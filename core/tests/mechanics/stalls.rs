//! A system that a second match stops says so.

use graftwork::net::{Mine, Owner};
use graftwork::prelude::*;

use crate::support::*;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls;

#[system(side = Client)]
fn follow(_: Single<&Transform, With<Mine>>) {}

#[test]
fn a_single_with_two_matches_names_its_system_and_both_and_one_with_none_does_not() {
    let (mut lab, client, ann) = with_ann(&game::<Controls>(module_path!(), yard("", ""), |_| ()), link());
    assert_eq!(lab.client(client).stalls().count(), 0);
    let owner = *lab.server().world().get::<Owner>(ann).unwrap();
    let turret = server(&mut lab).spawn((Transform::IDENTITY, owner));
    lab.run(30).unwrap();
    let stalls: Vec<_> = lab.client(client).stalls().map(ToString::to_string).collect();
    let [first, second] = [ann, turret].map(|it| lab.on_client(client, it).unwrap());
    assert_eq!(
        stalls,
        [format!(
            "the system `mechanics::stalls::follow` waits, as its `Single` matches the entities {first}, {second}"
        )]
    );
    [ann, turret].into_iter().for_each(|it| server(&mut lab).despawn(it).unwrap());
    lab.run(30).unwrap();
    assert_eq!(lab.client(client).stalls().count(), 0);
}
