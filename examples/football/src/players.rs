//! Running and dashing.

use graftwork::net::Mine;
use graftwork::physics::Velocity;
use graftwork::prelude::*;
use graftwork::render::{Key, Keyboard};

/// What a player sends each tick.
#[derive(Component, Input, Clone, Default, PartialEq)]
pub struct Controls {
    #[input(range = -1.0..=1.0, step = 0.125)]
    pub run: Vec2,
    pub dash: bool,
}

/// A player's abilities, which power-ups change.
#[derive(Component, Authoring, Replicate, Clone, Debug)]
pub struct Footballer {
    pub speed: f32,
    pub dashes: u8,
}

#[system(stage = Input)]
fn read_keys(keys: Res<Keyboard>, mut controls: Single<&mut Controls, With<Mine>>) {
    controls.run.x = keys.axis(&[Key::A, Key::Left], &[Key::D, Key::Right]).into();
    controls.run.y = keys.axis(&[Key::W, Key::Up], &[Key::S, Key::Down]).into();
    controls.dash = keys.pressed(Key::Space);
}

#[system(stage = Predict)]
fn run(mut players: Query<(Entity, &Controls, &mut Footballer, &mut Velocity)>, mut commands: Commands) {
    for (entity, controls, footballer, velocity) in players.iter_mut() {
        let direction = Vec3::new(controls.run.x, 0.0, controls.run.y).normalize_or_zero();
        velocity.linear = velocity.linear.lerp(direction * footballer.speed, 0.2).with_y(velocity.linear.y);
        if controls.dash && footballer.dashes > 0 && direction != Vec3::ZERO && !commands.is_busy(entity) {
            footballer.dashes -= 1;
            commands.do_later(entity, Dash { velocity: direction * 20.0, seconds: 0.25 });
        }
    }
}

/// `Authoring` lets the server send it, and so correct a client that predicted it wrongly.
#[derive(Authoring, Clone, Debug)]
struct Dash {
    velocity: Vec3,
    seconds: f32,
}

#[behaviour]
impl Dash {
    fn update(&mut self, velocity: &mut Velocity, cx: &mut Context) -> Status {
        velocity.linear = self.velocity;
        self.seconds -= cx.dt();
        Status::done_if(self.seconds <= 0.0)
    }
}
