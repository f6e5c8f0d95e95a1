//! From the keys to a moving capsule.

use graftwork::net::Mine;
use graftwork::physics::{Physics, Velocity};
use graftwork::prelude::*;
use graftwork::render::{Key, Keyboard};

/// All that a client tells the server, once a tick.
#[derive(Component, Input, Clone, Default, PartialEq)]
pub struct Controls {
    /// The direction on the ground, as X and Z.
    #[input(range = -1.0..=1.0, step = 0.125)]
    pub walk: Vec2,
    /// Whether to jump.
    pub jump: bool,
}

/// How a player moves. `Authoring` lets the scene give the numbers.
#[hybrid_component]
#[derive(Authoring, Clone, Debug)]
pub struct Walker {
    /// Along the ground, in metres a second.
    pub speed: f32,
    /// Upwards, as a jump starts.
    pub jump_speed: f32,
}

#[listener(side = Server)]
impl Walker {
    #[start]
    fn find_room(&mut self, transform: &mut Transform, cx: &mut Context) {
        transform.position.x += cx.random().range(-8.0..8.0);
    }
}

#[system(stage = Input)]
fn read_keys(keys: Res<Keyboard>, mut controls: Single<&mut Controls, With<Mine>>) {
    controls.walk.x = keys.axis(&[Key::A, Key::Left], &[Key::D, Key::Right]).into();
    controls.walk.y = keys.axis(&[Key::W, Key::Up], &[Key::S, Key::Down]).into();
    controls.jump = keys.held(Key::Space);
}

/// Runs on the server, and ahead of it on a client, so that a key acts at once.
#[system(stage = Predict)]
fn walk(physics: Res<Physics>, mut players: Query<(Entity, &Controls, &Walker, &mut Velocity)>) {
    for (entity, controls, walker, velocity) in players.iter_mut() {
        let wanted = controls.walk.clamp_length_max(1.0) * walker.speed;
        velocity.linear = velocity.linear.lerp(Vec3::new(wanted.x, velocity.linear.y, wanted.y), 0.2);
        if controls.jump && physics.is_grounded(entity) {
            velocity.linear.y = walker.jump_speed;
        }
    }
}
