//! Mixed messages: four types in random order, each to a random entity.
//!
//! The types commute, so a library that keeps no order across types reaches the same checksum.

use crate::task::{Size, Vector};

/// How many entities `message_mixed` usually has, and how many messages each pass sends.
pub const ENTITIES: usize = 10_000;
/// The combinations of tags that its entities are spread over.
pub const TABLES: usize = 8;
/// The length of a tick, which Graftwork's handlers ask their context for.
pub const DT: f32 = 1.0 / 60.0;

/// The type of a message, and what its handler reaches.
#[derive(Clone, Copy)]
pub enum Kind {
    /// A plain component.
    Damage,
    /// The same, with the tick's length and the sender. One in eight answers the sender with a `Damage`.
    Heal,
    /// A base.
    Push,
    /// A trait, if the receiver has it.
    Grow,
}

/// One message to send. The entities are given by their indices.
#[derive(Clone, Copy)]
pub struct Mail {
    /// Its type.
    pub kind: Kind,
    /// From 1 to 8.
    pub amount: i16,
    /// Who gets it.
    pub receiver: u32,
}

/// The messages of each pass. Each pass has others, so that no branch predictor learns them.
pub struct Passes {
    all: Vec<Mail>,
    each: usize,
    next: usize,
}

impl Passes {
    /// Enough passes for a round, with `each` messages among so many `entities`.
    pub fn new(each: usize, entities: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(2);
        let mail = |_| Mail {
            kind: [Kind::Damage, Kind::Heal, Kind::Push, Kind::Grow][random.usize(..4)],
            amount: random.i16(1..=8),
            receiver: random.u32(..entities as u32),
        };
        Self { all: (0..each * (crate::meter::passes() + 1)).map(mail).collect(), each, next: 0 }
    }

    /// The messages of the next pass.
    pub fn take(&mut self) -> &[Mail] {
        self.next += self.each;
        &self.all[self.next - self.each..self.next]
    }
}

/// Handles a `Heal`, and says whether its sender is answered.
#[inline]
pub fn heal(health: &mut i32, amount: i32, dt: f32) -> bool {
    *health += amount + (dt * 120.0) as i32;
    amount == 8
}

/// Handles a `Push`.
#[inline]
pub fn push(position: &mut Vector, amount: i32) {
    position[0] += amount as f32;
}

/// Handles a `Grow`, for each [`kind`](crate::task::kind) of shape.
#[inline]
pub fn grow<const KIND: usize>(size: &mut Size, amount: i32) {
    size[KIND % 3] += amount as u32 + KIND as u32 / 3;
}
