//! What is hidden from a client leaves no trace there, and comes back whole.

use graftwork::net::{ClientId, Connection, Game, InGroups, Lab, Owner, Player, SendTo, VisibleTo};
use graftwork::physics::{CastFilter, Physics, Velocity};
use graftwork::prelude::*;

use crate::support::*;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls(i8);

#[system(stage = Predict)]
fn walk(mut walkers: Query<(&Controls, &mut Velocity)>) {
    walkers.for_each(|(controls, velocity)| velocity.linear.x = controls.0.into());
}

#[derive(Component, Authoring, Replicate, Clone, Debug, PartialEq)]
struct Loot(Vec<u64>);

/// Each side has it from the scene.
#[derive(Component, Authoring, Clone, Debug, PartialEq)]
struct Opens(Entity);

#[derive(Component, Replicate, Clone, Debug, PartialEq)]
struct Quarry(Entity);

#[derive(Message, Clone)]
struct Creak;

#[derive(Message, Clone)]
#[message(net = to_client)]
struct Told(Option<Entity>);

#[derive(Resource, Default)]
#[resource(outside)]
struct Heard(Vec<String>);

#[listener]
impl Loot {
    #[on(Creak, effect)]
    fn creak(&self, mut heard: ResMut<Heard>) {
        heard.0.push("creak".into());
    }
}

#[system(side = Client)]
fn listen(mail: Mailbox, things: Query<Entity>, mut heard: ResMut<Heard>) {
    heard.0.extend(mail.read::<Told>().map(|told| format!("told of {:?}", told.0.map(|it| things.contains(it)))));
}

fn dungeon() -> Game {
    let prefabs = r#"(name: "chest", components: { "Transform": (position: (0, 1, 60)), "Loot": [], "VisibleTo": (within: 20) },
        children: [(name: "lid", components: { "Transform": (position: (0, 1, 0)) })]),"#;
    let entities = r#"
        (name: "door", components: { "Transform": (position: (9, 0, 60)), "VisibleTo": (within: 20), "Opens": "lever", "Loot": [1] }),
        (name: "lever", components: { "Transform": (), "Opens": "door" }),
        (components: { "Transform": (position: (0, 1, -10)), "Collider": (shape: Cuboid(half_extents: (3, 3, 0.2))) }),"#;
    game::<Controls>(module_path!(), yard(prefabs, entities), |app| app.world_mut().insert_resource(Heard::default()))
}

fn noise(seed: u64) -> Vec<u64> {
    let random = Random::new(seed);
    (0..300).map(|_| random.u64()).collect()
}

fn put(lab: &mut Lab, body: Entity, z: f32) {
    server(lab).insert(body, Transform::from_xyz(0.0, 1.0, z)).unwrap();
    lab.run(90).unwrap();
}

/// The bytes that Ann has had after each tick, while things out of her sight are busy or not.
fn bytes_while(is_busy: bool) -> Vec<u64> {
    let (mut lab, client, _) = with_ann(&dungeon(), link());
    let door = named(lab.server(), "door");
    let bytes = (0..240).map(|tick| {
        let world = server(&mut lab);
        if is_busy && tick % 7 == 0 {
            let chest = world.spawn_prefab("chest").unwrap();
            world.insert(chest, Loot(noise(tick))).unwrap();
            world.insert(door, (Transform::from_xyz(tick as f32, 0.0, 60.0), Loot(noise(tick)))).unwrap();
            for entity in [chest, door] {
                world.send(None, To::Entity(entity), Creak);
                world.send(entity, To::All, Creak);
                world.send(None, To::Entity(entity), Told(None));
                world.send(None, To::All, Told(Some(entity)));
                world.spawn((Quarry(entity), SendTo::ALL));
            }
        } else if is_busy && (tick % 14 == 1 || tick % 35 == 20) {
            let chest = world.view::<(Entity, &Loot)>().iter().map(|it| it.0).filter(|&it| it != door).max();
            chest.into_iter().for_each(|chest| world.despawn(chest).unwrap());
        }
        lab.run(1).unwrap();
        stats(&lab, client).bytes_received
    });
    bytes.collect()
}

#[test]
fn what_hidden_things_do_changes_no_datagram() {
    assert_eq!(bytes_while(true), bytes_while(false));
}

#[test]
fn what_comes_back_into_view_is_whole_and_what_names_it_works_again() {
    let (mut lab, client, ann) = with_ann(&dungeon(), lossy());
    let (door, lever) = (named(lab.server(), "door"), named(lab.server(), "lever"));
    let chest = server(&mut lab).spawn_prefab("chest").unwrap();
    let lid = lab.server().world().children(chest)[0];
    server(&mut lab).insert(lever, Quarry(chest)).unwrap();
    server(&mut lab).insert(ann, Quarry(chest)).unwrap();
    for round in 0..3 {
        [door, chest].into_iter().for_each(|it| server(&mut lab).insert(it, Loot(noise(round))).unwrap());
        put(&mut lab, ann, 0.0);
        assert_eq!([door, chest, lid].map(|it| lab.on_client(client, it)), [None; 3]);
        let rollbacks = stats(&lab, client).rollbacks;
        lab.run(60).unwrap();
        assert_eq!(stats(&lab, client).rollbacks, rollbacks);
        assert_same(&lab, [client]);
        put(&mut lab, ann, 55.0);
        let [own_door, own_lever, own_chest] = [door, lever, chest].map(|it| lab.on_client(client, it).unwrap());
        assert_eq!(
            [door, chest].map(|it| seen(&lab, client, it)),
            [Some(Loot(noise(round))), Some(Loot(noise(round)))]
        );
        assert_eq!([door, lever].map(|it| seen(&lab, client, it)), [Some(Opens(own_lever)), Some(Opens(own_door))]);
        assert_eq!([lever, ann].map(|it| seen(&lab, client, it)), [Some(Quarry(own_chest)), Some(Quarry(own_chest))]);
        assert_eq!(drawn(&lab, client, lid), Vec3::new(0.0, 2.0, 60.0));
        assert_same(&lab, [client]);
    }
}

#[test]
fn a_message_for_the_client_arrives_without_what_is_hidden_and_one_for_a_newcomer_waits_for_it() {
    let (mut lab, client, ann) = with_ann(&dungeon(), lossy());
    let (door, Owner(connection)) = (named(lab.server(), "door"), *lab.server().world().get(ann).unwrap());
    server(&mut lab).send(door, To::Entity(connection), Told(Some(door)));
    server(&mut lab).send(door, To::Entity(ann), Told(Some(door)));
    lab.run(60).unwrap();
    server(&mut lab).send(None, To::Entity(door), Creak);
    server(&mut lab).send(None, To::All, Told(Some(door)));
    put(&mut lab, ann, 55.0);
    let mut heard = log::<Heard>(lab.client(client)).0.clone();
    heard.sort();
    assert_eq!(heard, ["creak", "told of Some(false)", "told of Some(false)", "told of Some(true)"]);
}

#[test]
fn groups_and_owners_decide_who_has_it() {
    let mut lab = Lab::new(&dungeon(), lossy()).unwrap();
    let clients = [("ann", 2.0), ("bob", 4.0), ("cat", 6.0)].map(|(name, z)| join_at(&mut lab, name, z));
    let [ann, bob, cat] = ["ann", "bob", "cat"].map(|name| player(lab.server(), name));
    let [of_bob, of_cat] = [bob, cat].map(|it| *lab.server().world().get::<Owner>(it).unwrap());
    server(&mut lab).insert(ann, InGroups(vec![1])).unwrap();
    server(&mut lab).insert(of_bob.0, InGroups(vec![2, 1])).unwrap();
    let rules = [
        VisibleTo::group(1),
        VisibleTo::group(2),
        VisibleTo::OWNER,
        VisibleTo { group: Some(1), ..VisibleTo::within(3.0) },
    ];
    let things = rules.map(|rule| server(&mut lab).spawn((Transform::IDENTITY, rule)));
    server(&mut lab).insert(things[2], of_cat).unwrap();
    lab.run(60).unwrap();
    let who = |lab: &Lab, thing| clients.map(|client: ClientId| u8::from(lab.on_client(client, thing).is_some()));
    assert_eq!(things.map(|thing| who(&lab, thing)), [[1, 1, 0], [0, 1, 0], [0, 0, 1], [1, 0, 0]]);
    server(&mut lab).remove::<InGroups>(of_bob.0).unwrap();
    server(&mut lab).remove::<VisibleTo>(things[2]).unwrap();
    lab.run(60).unwrap();
    assert_eq!(things.map(|thing| who(&lab, thing)), [[1, 0, 0], [0, 0, 0], [1, 1, 1], [1, 0, 0]]);
    assert!(lab.server().world().has::<Connection>(of_bob.0));
    assert_same(&lab, clients);
}

#[test]
fn a_rule_hides_a_player_behind_a_wall() {
    let game = dungeon().visible_if::<Player>(|world, me, other| {
        let [from, to] = [me, other].map(|it| world.world_transform(it).unwrap().position);
        let hit = world.resource::<Physics>().unwrap().cast_ray(
            from,
            to - from,
            f32::INFINITY,
            CastFilter::default().without(me),
        );
        hit.is_none_or(|hit| hit.entity == other)
    });
    let mut lab = Lab::new(&game, lossy()).unwrap();
    let (bob, ann) = (join_at(&mut lab, "bob", -12.0), join_at(&mut lab, "ann", -8.5));
    let body = player(lab.server(), "bob");
    assert_eq!((lab.on_client(ann, body), lab.on_client(bob, body).is_some()), (None, true));
    steer(&mut lab, bob, Controls(6));
    let xs: Vec<_> = (0..150)
        .filter_map(|_| lab.run(1).map(|()| lab.on_client(ann, body).map(|_| drawn(&lab, ann, body).x)).unwrap())
        .collect();
    assert!((6.0..8.5).contains(&xs[0]) && xs.is_sorted(), "{xs:?}");
}

#[test]
fn what_comes_off_a_hidden_prefab_is_seen_and_has_no_twin_when_the_rest_is() {
    let (mut lab, client, ann) = with_ann(&dungeon(), lossy());
    let chest = server(&mut lab).spawn_prefab("chest").unwrap();
    let lid = lab.server().world().children(chest)[0];
    lab.run(30).unwrap();
    assert_eq!(lab.on_client(client, lid), None);
    server(&mut lab).clear_parent(lid).unwrap();
    for (z, sees_chest) in [(0.0, false), (55.0, true), (0.0, false)] {
        put(&mut lab, ann, z);
        assert_eq!([chest, lid].map(|it| lab.on_client(client, it).is_some()), [sees_chest, true]);
        assert_same(&lab, [client]);
    }
}
