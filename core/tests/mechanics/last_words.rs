//! A message that is sent to an entity before it is despawned, or as it is spawned, must reach its copies.

use graftwork::net::{ClientId, Game, Lab};
use graftwork::physics::Physics;
use graftwork::prelude::*;

use crate::support::*;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls(bool);

#[derive(Message, Clone)]
#[message(net = to_client)]
struct Boom;

#[derive(Component, Authoring, Replicate, Clone)]
struct Barrel;

#[derive(Resource, Clone, Default)]
#[resource(outside)]
struct Booms(u32);

#[listener(side = Client)]
impl Barrel {
    #[on(Boom)]
    fn show(&mut self, mut booms: ResMut<Booms>) {
        booms.0 += 1;
    }
}

const LEVEL: &str = r#"(version: 1, prefabs: [
    (name: "player", components: { "Transform": () }),
    (name: "still", components: { "Transform": (position: (3, 0, 0)), "Barrel": () }),
    (name: "loose", prefab: "still", components: {
        "RigidBody": (gravity_scale: 0), "Collider": (shape: Ball(radius: 0.5)),
    }),
])"#;

/// Of 100 barrels that are told to explode at one age and despawned at another, in ticks, how many a client hears.
fn heard(prefab: &str, loss: f64, told_at: u64, despawned_at: u64) -> u32 {
    let setup = |app: &mut App| app.add_module(Physics::default()).world_mut().insert_resource(Booms(0));
    let game = Game::new("barrels", setup).scene(Scene::from_ron(LEVEL).unwrap()).player::<Controls>("player");
    let mut lab = Lab::new(&game, link().loss_percent(loss)).unwrap();
    let client = lab.join("ann").unwrap();
    lab.run(60).unwrap();
    for _ in 0..100 {
        let barrel = lab.server_mut().world_mut().spawn_prefab(prefab).unwrap();
        lab.run(told_at).unwrap();
        lab.server_mut().world_mut().send(None, To::Entity(barrel), Boom);
        lab.run(despawned_at - told_at).unwrap();
        lab.server_mut().world_mut().despawn(barrel).unwrap();
        lab.run(1 + u64::from(despawned_at % 3 == 2)).unwrap();
    }
    lab.run(240).unwrap();
    lab.client(client).world().resource::<Booms>().unwrap().0
}

#[test]
fn a_message_in_the_tick_of_the_spawn_arrives() {
    assert_eq!([heard("still", 0.0, 0, 60), heard("still", 5.0, 0, 60), heard("loose", 5.0, 0, 60)], [100; 3]);
}

#[test]
fn a_message_a_tick_before_the_despawn_arrives() {
    assert_eq!(heard("still", 0.0, 30, 31), 100);
}

#[test]
fn a_message_a_tick_before_the_despawn_arrives_over_a_lossy_link() {
    assert_eq!(heard("still", 5.0, 30, 31), 100);
}

#[test]
fn a_message_a_tick_before_the_despawn_of_a_predicted_body_arrives() {
    assert_eq!(heard("loose", 0.0, 30, 31), 100);
}

#[test]
fn a_message_to_something_that_lives_for_a_tick_or_two_arrives() {
    assert_eq!([heard("still", 5.0, 0, 1), heard("loose", 5.0, 1, 2), heard("loose", 20.0, 0, 4)], [100; 3]);
}

#[derive(Component, Authoring, Clone)]
#[component(on_remove = Self::vanish)]
struct Trap(u8);

#[derive(Resource, Default)]
#[resource(outside)]
struct Events(Vec<&'static str>);

#[listener(side = Client)]
impl Trap {
    #[on(Boom)]
    fn show(&mut self, mut events: ResMut<Events>) {
        events.0.push("boom");
    }
}

impl Trap {
    fn vanish(&mut self, cx: &mut Context) {
        cx.resource_mut::<Events>().unwrap().0.push("gone");
    }
}

#[system(stage = Predict)]
fn defuse(players: Query<&Controls>, traps: Query<Entity, With<Trap>>, mut commands: Commands) {
    for trap in traps.iter().filter(|_| players.iter().any(|controls| controls.0)) {
        commands.despawn(trap);
    }
}

/// The scene's trap has its listener from the scene alone, so only that very entity can hear.
fn field(seed: u64, more: &str) -> (Lab, ClientId, Entity) {
    let level = yard("", &format!(r#"(name: "trap", components: {{ "Transform": (), "Trap": 0, {more} }}),"#));
    let game = game::<Controls>(module_path!(), level, |app| app.world_mut().insert_resource(Events::default()));
    let (lab, client, _) = with_ann(&game, link().loss_percent(20.0).seed(seed));
    let trap = named(lab.server(), "trap");
    (lab, client, trap)
}

fn events(lab: &Lab, client: ClientId) -> &[&'static str] {
    &lab.client(client).world().resource::<Events>().unwrap().0
}

#[test]
fn the_message_comes_before_the_remove_hook_and_a_late_joiner_gets_neither() {
    for (seed, more) in (0..12).zip(["", r#""Predicted": (),"#].into_iter().cycle()) {
        let (mut lab, client, trap) = field(seed, more);
        server(&mut lab).send(None, To::Entity(trap), Boom);
        lab.run(seed % 3).unwrap();
        server(&mut lab).despawn(trap).unwrap();
        let late = join_at(&mut lab, "late", 5.0);
        assert_eq!((events(&lab, client), events(&lab, late)), (&["boom", "gone"][..], &["gone"][..]), "seed {seed}");
        assert_same(&lab, [client, late]);
    }
}

#[test]
fn a_message_reaches_what_prediction_has_already_despawned_without_bringing_it_back_into_view() {
    let (mut lab, client, trap) = field(0, r#""Predicted": (),"#);
    lab.set_link(client, link()).unwrap();
    lab.run(120).unwrap();
    steer(&mut lab, client, Controls(true));
    lab.run(2).unwrap();
    server(&mut lab).send(None, To::Entity(trap), Boom);
    for _ in 0..90 {
        lab.run(1).unwrap();
        assert!(lab.client(client).world().view::<&Trap>().is_empty());
    }
    assert_eq!(events(&lab, client), ["gone", "boom"]);
}
