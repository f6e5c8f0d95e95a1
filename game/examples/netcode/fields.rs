//! The link, the levels and the ways of running that the cases share.

use capsules::controls::Controls;
use capsules::seats::Seat;
use graftwork::Result;
use graftwork::net::{ClientId, Game, Lab, Link, Player, Stats};
use graftwork::prelude::*;
use graftwork::scene::Name;

pub const SECOND: u64 = 60;

pub fn link(seed: u64) -> Link {
    Link::default().rtt_ms(150).jitter_ms(15).loss_percent(5.0).seed(seed)
}

/// A walled square with the arena's prefabs, and nothing in it but `entities`.
pub fn field(half_width: f32, entities: &str, more: fn(&mut App)) -> Result<Game> {
    field_with_setup(half_width, entities, move |app| {
        capsules::setup(app);
        more(app);
    })
}

pub fn field_with_setup(half_width: f32, entities: &str, setup: impl Fn(&mut App) + 'static) -> Result<Game> {
    let (prefabs, _) = capsules::ARENA.split_once("entities: [").expect("the arena has entities");
    let fixed = |(position, half): (Vec3, Vec3)| {
        let (position, half) = (<(f32, f32, f32)>::from(position), <(f32, f32, f32)>::from(half));
        format!(
            r#"(components: {{ "Transform": (position: {position:?}), "Collider": (shape: Cuboid(half_extents: {half:?})) }}),"#
        )
    };
    let scene = format!("{prefabs} entities: [{} {entities}])", walls(half_width).map(fixed).concat());
    Ok(Game::new("field", setup).scene(Scene::from_ron(&scene)?).player::<Controls>("player"))
}

/// The floor and four walls, as centres and half extents.
pub fn walls(half_width: f32) -> [(Vec3, Vec3); 5] {
    let reach = half_width.max(100.0);
    let wall = |side: Vec3| (side * (half_width + 1.0), (Vec3::ONE - side.abs()) * reach + side.abs());
    [(Vec3::NEG_Y, Vec3::new(reach, 1.0, reach)), wall(Vec3::X), wall(Vec3::NEG_X), wall(Vec3::Z), wall(Vec3::NEG_Z)]
}

pub fn placed(prefab: &str, Vec3 { x, y, z }: Vec3) -> String {
    format!(r#"(prefab: "{prefab}", components: {{ "Transform": (position: ({x}, {y}, {z})) }}),"#)
}

/// The keys that lead along `way`, leaving out what is shorter than `slack`.
pub fn keys_along(way: Vec3, slack: f32) -> Controls {
    let key = |metres: f32| if metres.abs() > slack { metres.signum() as i8 } else { 0 };
    Controls { right: key(way.x), forward: key(-way.z), jump: false }
}

/// Runs for a random point of the field, and for a new one every second and a half.
pub fn wander(half_width: f32, seat: u16, tick: u64, from: Vec3) -> Controls {
    let random = Random::new(u64::from(seat) << 32 | ((tick + 7 * u64::from(seat)) / 90));
    let [x, z] = [(); 2].map(|()| random.range(-half_width..half_width));
    keys_along(Vec3::new(x, 0.0, z) - from, 1.0)
}

pub fn with_wanderers(game: Game, half_width: f32) -> Game {
    game.bot(move |world: &mut World, me| wander(half_width, seat(world, me), tick(world), position(world, me)))
}

pub fn seat(world: &World, player: Entity) -> u16 {
    world.get::<Seat>(player).map_or(0, |seat| seat.0)
}

pub fn tick(world: &World) -> u64 {
    world.resource::<Time>().map_or(0, Time::tick)
}

pub fn position(world: &World, entity: Entity) -> Vec3 {
    world.world_transform(entity).unwrap_or_default().position
}

pub fn named(world: &World, name: &str) -> Entity {
    let found = world.view::<(Entity, &Name)>().into_iter().find(|(_, it)| it.as_str() == name);
    found.expect("the scene has an entity of that name").0
}

/// On the server.
pub fn player(lab: &Lab, name: &str) -> Entity {
    let found = lab.server().world().view::<(Entity, &Player)>().into_iter().find(|(_, player)| player.name() == name);
    found.expect("it has joined").0
}

pub fn stats(lab: &Lab, client: ClientId) -> Stats {
    *lab.client(client).world().resource::<Stats>().expect("a client has stats")
}
