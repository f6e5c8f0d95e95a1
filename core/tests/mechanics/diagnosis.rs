//! A user can ask in what a client differs from the server, and why it rolls back.

use graftwork::net::{ClientId, Lab, Rollbacks};
use graftwork::physics::{Collider, Velocity};
use graftwork::prelude::*;

use crate::support::*;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls(bool);

#[derive(Component, Authoring, Replicate, Clone)]
struct Ammo(u8);

/// Its author forgot `Replicate`.
#[derive(Component, Authoring, Clone)]
struct Lock {
    is_open: bool,
    key: Entity,
}

#[derive(Resource, Replicate, Clone)]
struct Weather(u8);

fn start() -> (Lab, ClientId, Entity) {
    let door = r#"(name: "door", components: {
        "Transform": (position: (9, 0, 0)), "Ammo": 1, "Lock": (is_open: false, key: "key"), "Collider": (shape: Ball(radius: 1)),
    }), (name: "key"),"#;
    with_ann(&game::<Controls>(module_path!(), yard("", door), |_| ()), link())
}

#[test]
fn each_difference_is_named_with_its_entity_and_type() {
    let (mut lab, client, _) = start();
    assert_same(&lab, [client]);
    let (door, key) = (named(lab.server(), "door"), named(lab.server(), "key"));
    let (copy, key_copy) = (lab.on_client(client, door).unwrap(), lab.on_client(client, key).unwrap());
    let world = server(&mut lab);
    world.get_mut::<Lock>(door).unwrap().is_open = true;
    world.insert(door, (Ammo(2), Transform::IDENTITY)).and(world.remove::<Collider>(door)).unwrap();
    world.set_parent(key, door).unwrap();
    world.insert_resource(Weather(1));
    let new = world.spawn(Ammo(3));
    let said: Vec<_> = lab.differences(client).iter().map(ToString::to_string).collect();
    let mut expected = vec![
        format!("the `Transform` of entity {door} (\"door\") differs"),
        format!("the `Ammo` of entity {door} (\"door\") differs"),
        format!("the `Collider` of entity {door} (\"door\") is only on the client"),
        format!("the `Lock` of entity {door} (\"door\") differs; it does not derive `Replicate`"),
        format!("the `Parent` of entity {key} (\"key\") is missing on the client"),
        format!("entity {new} is missing on the client"),
        "the resource `Weather` is missing on the client".to_owned(),
    ];
    expected.sort_by_key(|it| said.iter().position(|other| other == it));
    assert_eq!(said, expected);

    server(&mut lab).insert(door, Transform::from_xyz(9.0, 0.0, 0.0)).unwrap();
    lab.run(60).unwrap();
    let left: Vec<_> = lab.differences(client).iter().map(|it| (it.entity, it.what, it.is_replicated)).collect();
    assert_eq!(left, [(Some(door), "Lock", false)]);
    server(&mut lab).despawn(door).unwrap();
    let gone: Vec<_> = lab.differences(client).iter().map(ToString::to_string).collect();
    let extra = |copy, name| format!("the client's entity {copy} ({name:?}) is not on the server");
    assert!(
        gone.len() == 2 && gone.contains(&extra(copy, "door")) && gone.contains(&extra(key_copy, "key")),
        "{gone:?}"
    );
}

#[test]
fn a_rollback_is_put_down_to_the_type_that_differed() {
    let (mut lab, client, ann) = start();
    type Change = fn(&mut World, Entity);
    let changes: [(&str, Change); 3] = [
        ("Ammo", |world, ann| world.insert(ann, (Ammo(5), Velocity::linear(Vec3::Y))).unwrap()),
        ("motion", |world, ann| world.insert(ann, Velocity::linear(Vec3::Y)).unwrap()),
        ("Collider", |world, ann| world.get_mut::<Collider>(ann).unwrap().restitution = 0.1),
    ];
    for (cause, change) in changes {
        let before = stats(&lab, client).rollbacks;
        change(server(&mut lab), ann);
        lab.run(90).unwrap();
        let (rollbacks, now) =
            (lab.client(client).world().resource::<Rollbacks>().unwrap(), stats(&lab, client).rollbacks);
        assert_eq!(rollbacks.latest().nth((now - before - 1) as usize), Some(cause));
        assert_eq!(rollbacks.counts().map(|(_, count)| count).sum::<u64>(), now);
    }
}
