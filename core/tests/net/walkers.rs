//! The small game that these tests play, and ways to look into it.

use graftwork::net::{ClientId, Game, Lab, Link, Mine, Player, Stats};
use graftwork::prelude::*;
use graftwork::scene::Name;

#[derive(Component, Input, Clone, Debug, Default, PartialEq)]
pub struct Controls {
    #[input(range = -1..=1)]
    pub x: i8,
    pub throttle: f32,
}

#[derive(Component, Authoring, Replicate, Clone, Debug, PartialEq)]
pub struct Health(pub i32);

/// Not replicated: a client has it from the scene or the prefab.
#[derive(Component, Authoring, Clone, Debug, PartialEq)]
pub struct Paint(pub String);

pub const SPEED: f32 = 6.0;

pub const LEVEL: &str = r#"(
    version: 1,
    prefabs: [
        (name: "player", components: { "Transform": (), "Health": 100 }),
        (name: "cart", components: { "Transform": (), "Paint": "red" }, children: [
            (name: "wheel", components: { "Transform": (position: (1, 0, 0)), "Paint": "black" }),
            (name: "lamp", components: { "Transform": (position: (0, 1, 0)), "Paint": "yellow" }),
        ]),
    ],
    entities: [
        (name: "crate", components: { "Transform": (position: (1, 2, 3)), "Health": 5, "Paint": "brown" }),
        (name: "coin", components: { "Paint": "gold" }),
    ],
)"#;

#[system(stage = Predict)]
fn walk(time: Res<Time>, mut walkers: Query<(&Controls, &mut Transform)>) {
    for (controls, transform) in walkers.iter_mut() {
        transform.position.x += f32::from(controls.x) * SPEED * time.dt();
    }
}

pub fn game_with(level: &str, more: impl Fn(&mut App) + 'static) -> Game {
    let setup = move |app: &mut App| {
        app.discover(module_path!());
        more(app);
    };
    Game::new("walkers", setup).scene(Scene::from_ron(level).unwrap()).player::<Controls>("player")
}

pub fn game() -> Game {
    game_with(LEVEL, |_| {})
}

pub fn bad_link() -> Link {
    Link::default().rtt_ms(150).jitter_ms(15).loss_percent(5.0).duplicate_percent(2.0).seed(1)
}

/// A lab with one client in it.
pub fn lab(game: &Game, link: Link) -> (Lab, ClientId) {
    let mut lab = Lab::new(game, link).unwrap();
    let client = lab.join("first").unwrap();
    (lab, client)
}

/// Long enough for a change to reach a client over the bad link.
pub fn settle(lab: &mut Lab) {
    lab.run(60).unwrap();
}

pub fn stats(lab: &Lab, client: ClientId) -> Stats {
    *lab.client(client).world().resource::<Stats>().unwrap()
}

pub fn mine(app: &App) -> Entity {
    app.world().view::<(Entity, &Mine, &Player)>().iter().next().expect("the client has a player").0
}

pub fn steer(lab: &mut Lab, client: ClientId, controls: Controls) {
    let me = mine(lab.client(client));
    *lab.client_mut(client).world_mut().get_mut::<Controls>(me).unwrap() = controls;
}

pub fn towards(x: i8) -> Controls {
    Controls { x, throttle: 0.0 }
}

pub fn player(app: &App, name: &str) -> Entity {
    app.world()
        .view::<(Entity, &Player)>()
        .iter()
        .find(|(_, player)| player.name() == name)
        .expect("a player of that name")
        .0
}

pub fn player_names(app: &App) -> Vec<String> {
    let mut names: Vec<_> = app.world().view::<&Player>().iter().map(|player| player.name().to_owned()).collect();
    names.sort();
    names
}

pub fn named(app: &App, name: &str) -> Option<Entity> {
    app.world().view::<(Entity, &Name)>().iter().find(|(_, it)| it.as_str() == name).map(|(entity, _)| entity)
}

pub fn position(app: &App, entity: Entity) -> Vec3 {
    app.world().get::<Transform>(entity).unwrap().position
}

/// Every `T` in the world.
pub fn all<T: Component + Clone>(app: &App) -> Vec<T> {
    app.world().view::<&T>().iter().cloned().collect()
}
