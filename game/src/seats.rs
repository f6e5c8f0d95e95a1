//! Each player gets a seat, which gives it a place to start and a colour.

use graftwork::net::Player;
use graftwork::prelude::*;
use graftwork::render::{Color, Material};

/// Red and blue are left to the portals.
const COLORS: [Color; 8] = [
    Color::rgb(255, 160, 60),
    Color::rgb(195, 145, 255),
    Color::rgb(50, 220, 210),
    Color::rgb(255, 130, 200),
    Color::rgb(245, 245, 245),
    Color::rgb(200, 235, 70),
    Color::rgb(160, 210, 255),
    Color::rgb(225, 190, 150),
];

/// A number that no other player has. `Replicate` sends it to the clients.
#[derive(Component, Authoring, Replicate, Clone, Copy, Debug, PartialEq)]
#[component(on_add = Self::dress)]
pub struct Seat(pub u16);

impl Seat {
    /// The colour of this player's capsule and name.
    pub fn color(self) -> Color {
        COLORS[usize::from(self.0) % COLORS.len()]
    }

    /// From the prefab's place to this seat. Seats wind outwards like a sunflower's seeds, so any number stay apart.
    pub fn offset(self) -> Vec3 {
        const GOLDEN_ANGLE: f32 = 2.399_963;
        Quat::from_rotation_y(f32::from(self.0) * GOLDEN_ANGLE) * Vec3::Z * 1.5 * (f32::from(self.0) + 1.0).sqrt()
    }

    /// Hooks run on both sides, so only the seat's number has to travel.
    fn dress(&mut self, cx: &mut Context) {
        if let Ok(material) = cx.get_mut::<Material>(cx.entity()) {
            material.color = self.color();
        }
    }
}

type Unseated = (With<Player>, Without<Seat>);

/// `Begin` comes before the physics, which therefore never sees a newcomer at the prefab's own place.
#[system(stage = Begin, side = Server)]
fn seat_newcomers(
    mut newcomers: Query<(Entity, &mut Transform), Unseated>,
    seats: Query<&Seat>,
    mut commands: Commands,
) {
    let free = (0..=u16::MAX).map(Seat).filter(|seat| seats.iter().all(|taken| taken != seat));
    for ((player, transform), seat) in newcomers.iter_mut().zip(free) {
        transform.position += seat.offset();
        commands.insert(player, seat);
    }
}
