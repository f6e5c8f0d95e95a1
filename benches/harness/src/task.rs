//! The data and the arithmetic of the workloads, shared so that contestants differ only in their library.

pub use crate::scale::{count, types};

/// How many entities a workload usually acts on.
pub const ENTITIES: usize = 100_000;
/// The entities that get a message in `message_bystanders`.
pub const RECEIVERS: usize = 1000;
/// The entities that `rollback` predicts.
pub const PREDICTED: usize = 100;
/// How many of them its tick spawns, and how many it despawns.
pub const CHURN: usize = 2;
/// Entities that the despawning workloads spawn besides and leave alive, for the checksum.
pub const SURVIVORS: usize = 100;
/// The tables of the fragmented workloads.
pub const FEW_TABLES: usize = 26;
/// The tables of `iterate_many_tables`: every combination of twelve tags.
pub const MANY_TABLES: usize = 4096;
/// Everyone's health at the start.
pub const FULL_HEALTH: i32 = 1_000_000;
/// What `iterate_base` adds to each position.
pub const NUDGE: Vector = [1.0, 2.0, 3.0];

/// The twelve bytes of a position or a velocity.
pub type Vector = [f32; 3];

/// Where entity `index` starts.
#[inline]
pub fn position(index: usize) -> Vector {
    [index as i32 as f32, 1.0, 2.0]
}

/// The velocity of entity `index`.
#[inline]
pub fn velocity(index: usize) -> Vector {
    [1.0, (index & 7) as i32 as f32, -1.0]
}

/// What the message to entity `index` subtracts.
#[inline]
pub fn damage(index: usize) -> i32 {
    (index & 7) as i32 + 1
}

/// Adds `step` to `position`.
#[inline]
pub fn advance(position: &mut Vector, step: &Vector) {
    position[0] += step[0];
    position[1] += step[1];
    position[2] += step[2];
}

/// [`advance`], made as slow as a path search or a skeleton's pose.
#[inline]
pub fn advance_heavily(position: &mut Vector, step: &Vector) {
    for _ in 0..32 {
        advance(position, step);
        *position = position.map(|axis| axis.abs().sqrt());
    }
}

/// What a lookup takes from the position that it found.
#[inline]
pub fn probe(position: &Vector) -> u64 {
    position[0].to_bits().into()
}

/// The items in a random order, the same for every contestant.
pub fn shuffled<T: Copy>(items: &[T]) -> Vec<T> {
    let mut items = items.to_vec();
    fastrand::Rng::with_seed(1).shuffle(&mut items);
    items
}

/// Evaluates `$insert` with `$tag` bound to a value of the caller's `Tag0` to `Tag11`, for each bit of `$table`.
#[macro_export]
macro_rules! for_each_tag {
    ($table:expr, |$tag:ident| $insert:expr) => {
        $crate::for_each_tag!(@ $table, $tag, $insert,
            0 Tag0 1 Tag1 2 Tag2 3 Tag3 4 Tag4 5 Tag5 6 Tag6 7 Tag7 8 Tag8 9 Tag9 10 Tag10 11 Tag11)
    };
    (@ $table:expr, $tag:ident, $insert:expr, $($bit:literal $name:ident)*) => {
        $(if $table & (1 << $bit) != 0 {
            let $tag = $name;
            $insert;
        })*
    };
}

/// Declares the unit structs `Tag0` to `Tag11`, each with the given attribute.
#[macro_export]
macro_rules! declare_tags {
    (#[$attribute:meta]) => {
        $crate::declare_tags!(@ $attribute, Tag0 Tag1 Tag2 Tag3 Tag4 Tag5 Tag6 Tag7 Tag8 Tag9 Tag10 Tag11);
    };
    (@ $attribute:meta, $($name:ident)*) => {
        $(#[$attribute] struct $name;)*
    };
}

/// Calls `$register::<N>($world)` for each of the round's further [`types`].
#[macro_export]
macro_rules! for_each_type {
    ($register:ident, $world:expr) => {{
        let world = $world;
        if $crate::task::types() == 1000 {
            $crate::for_each_type!(@ $register, world, 0, [more more]);
        } else if $crate::task::types() == 10 {
            $crate::for_each_type!(@ $register, world, 0, []);
        }
    }};
    (@ $register:ident, $world:ident, $number:expr, $levels:tt) => {
        $crate::for_each_type!(@@ $register, $world, $number, $levels, 0 1 2 3 4 5 6 7 8 9)
    };
    (@@ $register:ident, $world:ident, $number:expr, [], $($digit:literal)*) => {
        $($register::<{ $number * 10 + $digit }>($world);)*
    };
    (@@ $register:ident, $world:ident, $number:expr, [more], $($digit:literal)*) => {
        $($crate::for_each_type!(@ $register, $world, $number * 10 + $digit, []);)*
    };
    (@@ $register:ident, $world:ident, $number:expr, [more more], $($digit:literal)*) => {
        $($crate::for_each_type!(@ $register, $world, $number * 10 + $digit, [more]);)*
    };
}

/// A checksum of values in any order.
pub fn checksum<T: Digest>(values: impl IntoIterator<Item = T>) -> u64 {
    values.into_iter().fold(0, |sum, value| sum.wrapping_add(value.digest()))
}

/// A value that can go into a [`checksum`].
pub trait Digest {
    /// A hash of the value.
    fn digest(&self) -> u64;
}

impl Digest for u64 {
    fn digest(&self) -> u64 {
        fastrand::Rng::with_seed(*self).u64(..)
    }
}

impl Digest for i32 {
    fn digest(&self) -> u64 {
        u64::from(self.cast_unsigned()).digest()
    }
}

impl Digest for Vector {
    fn digest(&self) -> u64 {
        self.iter().fold(0, |hash: u64, axis| (hash ^ u64::from(axis.to_bits())).digest())
    }
}

impl<A: Digest, B: Digest> Digest for (A, B) {
    fn digest(&self) -> u64 {
        (self.0.digest().digest() ^ self.1.digest()).digest()
    }
}

/// Which of four types entity `index` has: random, so that no branch predictor learns it.
pub fn kind(index: usize) -> usize {
    (index as u64).digest() as usize % 4
}

/// The twelve bytes of a shape.
pub type Size = [u32; 3];

/// The size of shape `index`.
pub fn size(index: usize) -> Size {
    [index as u32 % 100, 3, 5]
}

/// The body of the trait method, for each [`kind`] of shape.
#[inline]
pub fn area<const KIND: usize>(&[a, b, c]: &Size) -> u32 {
    match KIND {
        0 => a * a,
        1 => a * b,
        2 => a * b / 2,
        _ => (a + c) * b / 2,
    }
}

/// The state of a behaviour.
#[derive(Clone, Copy)]
pub struct Motion {
    speed: f32,
    ticks_left: u32,
}

impl Motion {
    /// The body of `update`, for each [`kind`] of behaviour: walk, jump, strafe, wait. True once it is done.
    #[inline]
    pub fn update<const KIND: usize>(&mut self, position: &mut Vector) -> bool {
        match KIND {
            0 => position[0] += self.speed,
            1 => {
                position[1] += self.speed;
                self.speed -= 0.25;
            }
            2 => position[2] -= self.speed,
            _ => {}
        }
        self.ticks_left -= 1;
        self.ticks_left == 0
    }
}

/// The kinds and states of the two behaviours queued on actor `index`. One actor in 64 moves on to its second
/// each tick, and that one outlasts the round.
pub fn plan(index: usize) -> [(usize, Motion); 2] {
    let first_ticks = ((index as u64).digest() >> 32) as u32 % 64 + 1;
    [
        (kind(index), Motion { speed: 2.0, ticks_left: first_ticks }),
        (kind(index + ENTITIES), Motion { speed: 3.0, ticks_left: 1000 }),
    ]
}
