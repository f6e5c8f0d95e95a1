//! No size of state holds up its entity, and a change costs about what it changes.

use graftwork::net::{ClientId, Lab, Owner};
use graftwork::physics::{Collider, Velocity};
use graftwork::prelude::*;

use crate::support::*;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls {
    x: i8,
    loot: bool,
}

#[derive(Replicate, Authoring, Clone, Debug, PartialEq)]
struct Item {
    name: String,
    serial: u64,
}

#[derive(Component, Authoring, Replicate, Clone, Debug, Default, PartialEq)]
struct Chest(Vec<Item>);

#[derive(Component, Replicate, Clone, Debug, PartialEq)]
struct Diary(#[replicate(owner_only)] Vec<Item>);

#[system(stage = Predict)]
fn play(mut players: Query<(&Controls, &mut Velocity)>, mut looters: Query<(&Controls, &mut Chest)>) {
    players.for_each(|(controls, velocity)| velocity.linear.x = f32::from(controls.x));
    for (_, chest) in looters.iter_mut().filter(|(controls, _)| controls.loot) {
        chest.0.insert(7, item(chest.0.len() as u64));
    }
}

/// 16 bytes that do not compress.
fn item(number: u64) -> Item {
    let serial = (number + 1).wrapping_mul(0x5851_f42d_4c95_7f2d);
    Item { name: format!("{:08x}", serial >> 32), serial }
}

fn items(count: u64) -> Vec<Item> {
    (0..count).map(item).collect()
}

fn start(entities: &str) -> (Lab, [ClientId; 2], Entity) {
    let (mut lab, client, ann) = with_ann(&game::<Controls>(module_path!(), yard("", entities), |_| ()), lossy());
    let far = join_at(&mut lab, "far", 40.0);
    (lab, [client, far], ann)
}

#[test]
fn sixty_four_kilobytes_arrive_while_their_entity_moves() {
    let (mut lab, [client, far], ann) = start("");
    steer(&mut lab, client, Controls { x: 5, loot: false });
    lab.run(60).unwrap();
    server(&mut lab).insert(ann, Chest(items(4096))).unwrap();
    let watch = lab.watch(client, ann).unwrap();
    for _ in 0..12 {
        let from = drawn(&lab, far, ann).x;
        lab.run(10).unwrap();
        assert!((0.5..1.2).contains(&(drawn(&lab, far, ann).x - from)));
    }
    assert!(worst(lab.accuracy(watch).errors()) < 0.01);
    assert!([client, far].iter().all(|&it| seen(&lab, it, ann) == Some(Chest(items(4096)))));
}

#[test]
fn a_changed_element_costs_about_that_element() {
    let edits: [fn(&mut Vec<Item>); 5] = [
        |items| items[3].serial += 1,
        |items| items[2].name = "a much longer name".to_owned(),
        |items| items.insert(0, item(1 << 20)),
        |items| _ = items.remove(items.len() / 2),
        |items| items.rotate_left(1),
    ];
    for count in [12, 200, 4096] {
        let (mut lab, clients, ann) = start("");
        server(&mut lab).insert(ann, Chest(items(count))).unwrap();
        lab.run(120).unwrap();
        for (number, edit) in edits.into_iter().enumerate() {
            let before = clients.map(|it| (bytes_for(&lab, it, "Chest"), lab.times_sent(it, ann)));
            edit(&mut server(&mut lab).get_mut::<Chest>(ann).unwrap().0);
            lab.run(60).unwrap();
            for (client, (bytes, sends)) in clients.into_iter().zip(before) {
                // A snapshot repeats it until it is acknowledged.
                let each = (bytes_for(&lab, client, "Chest") - bytes)
                    / if count > 12 { 1 } else { lab.times_sent(client, ann) - sends };
                assert!(each <= 75, "edit {number} of {count} items took {each} bytes");
                assert!(seen(&lab, client, ann).as_ref() == lab.server().world().get_optional::<Chest>(ann));
            }
        }
    }
}

#[test]
fn looting_into_a_large_chest_is_predicted() {
    let (mut lab, clients @ [client, _], ann) = start("");
    lab.set_link(client, link()).unwrap();
    server(&mut lab).insert(ann, Chest(items(1000))).unwrap();
    lab.run(240).unwrap();
    let before = stats(&lab, client).rollbacks;
    for tick in 1..=100 {
        steer(&mut lab, client, Controls { x: 0, loot: tick <= 40 });
        lab.run(1).unwrap();
        assert_eq!(seen::<Chest>(&lab, client, ann).unwrap().0.len(), 1000 + tick.min(40));
    }
    assert_eq!(stats(&lab, client).rollbacks, before);
    assert_same(&lab, clients);
}

#[test]
fn a_large_secret_reaches_only_whoever_owns_it_now() {
    let (mut lab, clients, ann) = start("");
    let book = server(&mut lab).spawn(Diary(items(500)));
    for (owner, pages) in [(ann, [500, 0]), (player(lab.server(), "far"), [0, 500])] {
        let owner = *lab.server().world().get::<Owner>(owner).unwrap();
        server(&mut lab).insert(book, owner).unwrap();
        lab.run(120).unwrap();
        assert_eq!(clients.map(|it| seen::<Diary>(&lab, it, book).unwrap().0.len()), pages);
        assert!(pages[1] > 0 || bytes_for(&lab, clients[1], "Diary") < 100);
    }
}

#[test]
fn what_is_large_in_the_scene_is_not_sent_again_for_a_change() {
    let written: Vec<_> = items(500).iter().map(|it| format!("(name: {:?}, serial: {})", it.name, it.serial)).collect();
    let points: Vec<_> = (0..500).map(|it| format!("({}, {}, {})", it % 7, it % 11, it as f32 / 97.0)).collect();
    let (mut lab, [client, _], _) = start(&format!(
        r#"(name: "rock", components: {{
            "Transform": (position: (50, 0, 0)), "Chest": [{}], "Collider": (shape: ConvexHull(points: [{}])),
        }}),"#,
        written.join(","),
        points.join(",")
    ));
    let rock = named(lab.server(), "rock");
    server(&mut lab).get_mut::<Collider>(rock).unwrap().friction = 0.1;
    server(&mut lab).get_mut::<Chest>(rock).unwrap().0.remove(9);
    let late = join_at(&mut lab, "late", 20.0);
    for client in [client, late] {
        let bytes = ["Chest", "Collider"].map(|it| bytes_for(&lab, client, it));
        assert!(bytes.iter().all(|bytes| (1..100).contains(bytes)), "{bytes:?}");
    }
    assert_same(&lab, [client, late]);
}

#[test]
fn a_generated_terrain_arrives_and_is_walked_on() {
    const SIDE: u32 = 100;
    let (mut lab, [client, _], ann) = start("");
    let vertex =
        |it: u32| Vec3::new((it % SIDE) as f32 - 50.0, 5.0 + (it as f32).sin() * 0.01, (it / SIDE) as f32 - 50.0);
    let corners = (0..SIDE * (SIDE - 1)).filter(|it| it % SIDE < SIDE - 1);
    let triangles: Vec<_> =
        corners.flat_map(|it| [[it, it + SIDE, it + 1], [it + 1, it + SIDE, it + SIDE + 1]]).collect();
    let terrain = Collider::mesh((0..SIDE * SIDE).map(vertex).collect::<Vec<_>>(), triangles);
    server(&mut lab).spawn((Transform::IDENTITY, terrain));
    server(&mut lab).insert(ann, Transform::from_xyz(0.0, 6.1, 0.0)).unwrap();
    lab.run(300).unwrap();
    let watch = lab.watch(client, ann).unwrap();
    steer(&mut lab, client, Controls { x: 2, loot: false });
    lab.run(60).unwrap();
    assert!(place(lab.server(), ann).y > 5.9 && worst(lab.accuracy(watch).errors()) < 0.01);
}
