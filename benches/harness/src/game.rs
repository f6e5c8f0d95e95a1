//! The rules of `game_tick`. A tick runs the behaviours, delivers the last tick's messages, runs ten systems
//! and takes a checkpoint.

use std::ops::Range;

use crate::mail::Passes;
use crate::task::{self, FULL_HEALTH, Motion, Vector, checksum, count};

/// How many entities the game usually has.
pub const ENTITIES: usize = 10_000;
/// The ticks that a new projectile lasts.
pub const LIFETIME: i32 = 10;
/// What each tick's broadcast subtracts.
pub const QUAKE: i32 = 2;

/// Entities with a position, a velocity, a mass, health and a cooldown.
pub fn creature_count() -> usize {
    count() - projectile_count()
}

/// The creatures that run a behaviour.
pub fn actors() -> Range<usize> {
    0..count() / 5
}

/// The creatures that have a shape, read through a trait.
pub fn shaped() -> Range<usize> {
    count() / 5..count() / 5 * 2
}

/// Entities with a position, a velocity and a lifetime.
pub fn projectile_count() -> usize {
    volley() * LIFETIME as usize
}

/// How many projectiles each tick spawns, and how many expire.
#[inline]
pub fn volley() -> usize {
    count() / 100
}

/// The ticks left to one of the first projectiles.
pub fn lifetime(index: usize) -> i32 {
    (index / volley()) as i32 + 1
}

/// The mass of creature `index`.
pub fn mass(index: usize) -> f32 {
    (index % 5 + 1) as f32
}

/// The kind and state of the behaviour of actor `index`, which outlasts the round.
pub fn behaviour(index: usize) -> (usize, Motion) {
    task::plan(index)[1]
}

/// The directed messages of each tick, one for every ten entities, among the creatures.
pub fn mail() -> Passes {
    Passes::new(count() / 10, creature_count())
}

/// Pulls a creature down.
#[inline]
pub fn fall(velocity: &mut Vector, mass: f32) {
    velocity[1] -= mass * 0.25;
}

/// Slows whatever moves.
#[inline]
pub fn drag(velocity: &mut Vector) {
    *velocity = velocity.map(|axis| axis * 0.99);
}

/// Turns back what has sunk below the floor.
#[inline]
pub fn bounce(position: &Vector, velocity: &mut Vector) {
    if position[1] < 0.0 {
        velocity[1] = velocity[1].abs();
    }
}

/// Heals a point.
#[inline]
pub fn regenerate(health: &mut i32) {
    *health = FULL_HEALTH.min(*health + 1);
}

/// Counts down, and starts again.
#[inline]
pub fn cool_down(ticks: &mut i32) {
    *ticks = if *ticks == 0 { 20 } else { *ticks - 1 };
}

/// Ages a projectile; true if that ends it.
#[inline]
pub fn expires(ticks: &mut i32) -> bool {
    *ticks -= 1;
    *ticks == 0
}

/// The checksum of the last checkpoint, from that of each column in it.
pub struct Outcome {
    /// Of every entity.
    pub positions: u64,
    /// Of every entity.
    pub velocities: u64,
    /// Of the creatures.
    pub healths: u64,
    /// Of the creatures.
    pub cooldowns: u64,
    /// Of the projectiles.
    pub lifetimes: u64,
    /// The areas of all shapes, summed over all ticks.
    pub score: u64,
}

impl Outcome {
    /// All of it in one number.
    pub fn checksum(self) -> u64 {
        let Self { positions, velocities, healths, cooldowns, lifetimes, score } = self;
        checksum([positions, velocities, healths, cooldowns, lifetimes, score].into_iter().zip(0_i32..))
    }
}
