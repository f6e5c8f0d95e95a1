//! The players: keys walk, the mouse aims and fires.

use graftwork::net::Mine;
use graftwork::physics::Velocity;
use graftwork::prelude::*;
use graftwork::render::{Camera, Key, Keyboard, Mouse, MouseButton};

use crate::bolts::Gun;
use crate::health::{Health, Mortal};

const RELOAD_TICKS: u8 = 15;

/// What a player wants on one tick.
#[derive(Component, Input, Clone, Copy, Debug, Default, PartialEq)]
pub struct Controls {
    /// The way to walk, along X and Z.
    #[input(range = -1.0..=1.0, step = 0.125)]
    pub walk: Vec2,
    /// The way to face, along X and Z; zero keeps it.
    #[input(range = -1.0..=1.0, step = 0.005)]
    pub aim: Vec2,
    /// Whether the trigger is held.
    pub fire: bool,
}

/// The ticks until the next shot. It is replicated, so that the server can correct a client that has it wrong.
#[derive(Component, Authoring, Replicate, Clone, Debug, PartialEq)]
struct Reloading(u8);

/// A player's robot.
#[hybrid_component]
#[derive(Authoring, Clone, Debug)]
pub struct Hero {
    /// In m/s.
    speed: f32,
    /// Where it is rebuilt.
    base: Vec3,
}

#[listener(side = Server)]
impl Hero {
    #[start]
    fn stand_apart(&mut self, place: &mut Transform, cx: &Context) {
        place.position = self.base + Vec3::X * cx.random().range(-3.0..3.0);
    }
}

#[hybrid_component]
impl Mortal for Hero {
    fn die(&mut self, cx: &mut Context) -> graftwork::Result<()> {
        let me = cx.entity();
        cx.get_mut::<Transform>(me)?.position = self.base;
        cx.get_mut::<Health>(me)?.heal(u8::MAX);
        Ok(())
    }
}

#[system(stage = Input)]
fn read_devices(
    keys: Res<Keyboard>,
    mouse: Res<Mouse>,
    camera: Res<Camera>,
    mut me: Single<(&mut Controls, &Transform), With<Mine>>,
) {
    let (controls, place) = &mut *me;
    controls.walk.x = keys.axis(&[Key::A, Key::Left], &[Key::D, Key::Right]).into();
    controls.walk.y = keys.axis(&[Key::W, Key::Up], &[Key::S, Key::Down]).into();
    controls.fire = mouse.held(MouseButton::Left);
    if let Some(pointed_at) = mouse.ray(&camera).and_then(|ray| ray.at_height(place.position.y)) {
        let way = pointed_at - place.position;
        controls.aim = Vec2::new(way.x, way.z).normalize_or_zero();
    }
}

/// Clients predict this, so a step and a shot show in the tick of the key press.
#[system(stage = Predict)]
fn act(
    mut heroes: Query<(&Hero, &Controls, &mut Transform, &mut Velocity, &Gun, &mut Reloading)>,
    mut commands: Commands,
) {
    for (hero, controls, place, velocity, gun, reloading) in heroes.iter_mut() {
        let walk = controls.walk.clamp_length_max(1.0) * hero.speed;
        velocity.linear = Vec3::new(walk.x, velocity.linear.y, walk.y);
        *place = place.looking_at(place.position + Vec3::new(controls.aim.x, 0.0, controls.aim.y), Vec3::Y);
        reloading.0 = reloading.0.saturating_sub(1);
        if controls.fire && reloading.0 == 0 {
            reloading.0 = RELOAD_TICKS;
            gun.fire(*place, &mut commands);
        }
    }
}
