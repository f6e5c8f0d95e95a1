//! A game with a value of each kind that is written or sent. It is not the demo, whose changes would renumber the
//! types in the kept inputs.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use graftwork::asset::Assets;
use graftwork::net::{Game, ReceivedFrom, SendTo};
use graftwork::physics::{Physics, Velocity};
use graftwork::prelude::*;
use graftwork::scene::Prefab;

pub const YARD: &str = include_str!("../scenes/yard.ron");

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls {
    #[input(range = -1.0..=1.0, step = 0.25)]
    push: Vec2,
    jump: bool,
    target: Option<Entity>,
}

#[derive(Component, Authoring, Replicate, Clone, Debug)]
struct Purse {
    #[replicate(owner_only)]
    coins: u32,
    #[replicate(step = 0.01, interpolate)]
    #[authoring(default)]
    weight: f32,
}

#[listener]
impl Purse {
    #[on]
    fn tipped(&mut self, tip: &Tip) {
        self.coins = self.coins.wrapping_add(tip.coins.into());
        self.weight += 0.5;
    }
}

#[derive(Replicate, Clone, Debug)]
enum Mood {
    Calm,
    Counting(u64, i8),
    Saying { text: String, to: Entity },
}

#[derive(Component, Replicate, Clone, Debug)]
struct Note {
    moods: Vec<Option<Mood>>,
    letters: [char; 2],
    exact: f64,
    #[replicate(step = 0.001, interpolate)]
    turn: Quat,
}

#[hybrid_component]
#[derive(Authoring, Clone, Debug)]
struct Switch {
    opens: Entity,
    delay: f32,
    spare: Option<Prefab>,
}

#[hybrid_component]
#[derive(Authoring, Clone, Debug)]
struct Alarm {
    #[base]
    switch: Switch,
    volume: u8,
}

#[derive(Authoring, Clone, Debug)]
enum Figure {
    Point,
    Ball(f32),
    Line(Vec2, Vec2),
    Box { size: Vec3 },
    Around(Entity),
    Group(Vec<Figure>),
}

#[derive(Component, Authoring, Clone, Debug)]
struct Sundry {
    figures: Vec<Figure>,
    label: String,
    seed: u64,
    corners: [(i8, bool); 2],
    damage: HashMap<Entity, f64>,
    levels: BTreeMap<u8, String>,
    // These two are read through serde.
    pause: Option<Duration>,
    outcome: Result<char, Vec<(u8, f32)>>,
}

#[derive(Message, Authoring, Clone)]
#[message(net = to_server)]
struct Tip {
    #[message(range = 1..=3)]
    coins: u8,
}

#[derive(Message, Clone)]
#[message(net = to_client)]
struct Thanks {
    giver: Option<Entity>,
    text: String,
}

#[system(stage = Predict)]
fn steer(mut players: Query<(&Controls, &mut Velocity)>) {
    for (controls, velocity) in players.iter_mut() {
        velocity.linear += Vec3::new(controls.push.x, f32::from(controls.jump), controls.push.y);
    }
}

/// Sends back whatever a client has sent.
#[system(side = Server)]
fn answer(letters: Query<(Entity, &ReceivedFrom)>, mut mail: Mailbox, mut commands: Commands) {
    for tip in mail.read::<Tip>() {
        mail.send(None, To::All, Thanks { giver: tip.sender(), text: "thanks".to_owned() });
    }
    for (letter, from) in letters.iter() {
        commands.insert(letter, SendTo(from.0));
    }
}

pub fn setup(app: &mut App) {
    // No such folder, so that no input leads to a file.
    let assets = Assets::new("no folder").with_file("square.glb", crate::models::square());
    app.world_mut().insert_resource(assets);
    app.add_module(Physics::default()).discover(module_path!());
}

pub fn game() -> Game {
    thread_local!(static SCENE: Scene = Scene::from_ron(YARD).unwrap());
    Game::new("subject", setup)
        .scene(SCENE.with(Scene::clone))
        .player::<Controls>("player")
        .accept_from_clients::<Note>()
        .accept_from_clients::<Sundry>()
        .bot(|world, me| {
            let choice = world.random().below(8);
            Controls { push: Vec2::X * (choice / 4) as f32, jump: choice == 0, target: (choice == 1).then_some(me) }
        })
}

fn note(to: Entity) -> Note {
    let saying = Mood::Saying { text: "hello".to_owned(), to };
    let moods = vec![Some(Mood::Calm), None, Some(Mood::Counting(7, -1)), Some(saying)];
    Note { moods, letters: ['a', 'é'], exact: 0.1, turn: Quat::from_rotation_y(1.0) }
}

/// Has a client's world send one of each thing that it may.
pub fn speak_up(world: &mut World) {
    let me = world.view::<(Entity, &Controls)>().iter().next().expect("it plays").0;
    world.send(None, To::Entity(me), Tip { coins: 2 });
    world.spawn((note(me), SendTo::SERVER));
    let sundry = Sundry {
        figures: vec![Figure::Group(vec![Figure::Around(me), Figure::Box { size: Vec3::ONE }])],
        label: "label".to_owned(),
        seed: 1,
        corners: [(1, true); 2],
        damage: [(me, 0.5)].into(),
        levels: [(1, String::new())].into(),
        pause: Some(Duration::ZERO),
        outcome: Err(vec![(1, 2.0)]),
    };
    world.spawn((sundry, SendTo::SERVER));
}

/// Has a server's world spawn a prefab, and a child of that by hand.
pub fn add_things(world: &mut World) {
    let cart = world.spawn_prefab("cart").unwrap();
    let note = world.spawn((note(cart), Transform::IDENTITY));
    world.set_parent(note, cart).unwrap();
}
