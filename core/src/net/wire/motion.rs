//! An entity's pose and velocity. They are most of what a snapshot holds, so they have a code of their own.

use super::bits::{BitReader, BitWriter};
use super::pacing::LAST_BAND;
use super::{KEPT_STATES, SNAPSHOT_INTERVAL, Word};

/// How many values [`Detail::series`] has.
pub(super) const SERIES: usize = 3 + LAST_BAND as usize;

/// Steps in a metre, in a component of a quaternion, and in a metre or a radian a second.
pub(in crate::net) const POSITION_STEPS: f32 = 4096.0;
pub(in crate::net) const ROTATION_STEPS: f32 = 32768.0;
pub(in crate::net) const VELOCITY_STEPS: f32 = 1024.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::net) struct Pose {
    pub position: [Word; 3],
    /// Which component of the quaternion is left out, and the other three.
    pub omitted: u8,
    pub rotation: [Word; 3],
}

/// What only a client that predicts a body needs.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::net) struct Momentum {
    pub linear: [Word; 3],
    pub angular: [Word; 3],
    /// For how many restarts of physics the body has hardly moved.
    pub calm: u8,
}

/// How closely a client follows an entity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::net) enum UpdateTier {
    /// Sent in some snapshots, to 1/128 m.
    Slow,
    /// Sent in every snapshot, to 1/512 m.
    #[default]
    Frequent,
    /// Sent in every snapshot, with all that it takes to predict it.
    Exact,
    /// Not sent at all. Only the server knows this tier: to the client the slot is empty.
    Hidden,
}

/// The form of one record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::net) struct Detail {
    pub level: UpdateTier,
    /// Whether the pose has all its bits, as that of anything exact or at rest does.
    pub is_whole: bool,
}

impl Default for Detail {
    fn default() -> Self {
        Self { level: UpdateTier::Frequent, is_whole: true }
    }
}

impl Detail {
    pub const EXACT: Self = Self { level: UpdateTier::Exact, is_whole: true };

    /// How many low bits a position and a rotation lose.
    fn shifts(self) -> (u32, u32) {
        match self {
            Self { is_whole: true, .. } => (0, 0),
            Self { level: UpdateTier::Slow, .. } => (5, 7),
            Self { .. } => (3, 5),
        }
    }

    /// Whether a record whose base is `age` snapshots old takes only its words from that. The server does not keep the
    /// poses of what moves for as long as the slowest bands take.
    #[inline]
    pub(super) fn outlives(self, age: u64) -> bool {
        self.level == UpdateTier::Slow && age >= KEPT_STATES as u64
    }

    /// Records are in one series if they have the same tier and band. The ages of their bases are then alike.
    #[inline]
    pub(super) fn series(self, band: u8) -> usize {
        if self.level == UpdateTier::Slow { 2 + usize::from(band) } else { self.level as usize - 1 }
    }

    pub(super) fn write(self, out: &mut BitWriter) {
        match self {
            Self { level: UpdateTier::Exact, .. } | Self { is_whole: false, .. } => out.fixed(self.level as u64, 2),
            Self { level, .. } => out.fixed(3 | (level as u64) << 2, 3),
        }
    }

    pub(super) fn read(from: &mut BitReader<'_>) -> Option<Self> {
        let pace = |is_frequent| if is_frequent { UpdateTier::Frequent } else { UpdateTier::Slow };
        Some(match from.fixed(2)? {
            2 => Self::EXACT,
            3 => Self { level: pace(from.flag()?), is_whole: true },
            code => Self { level: pace(code == 1), is_whole: false },
        })
    }
}

#[inline]
fn coarsen(values: [Word; 3], shift: u32) -> [Word; 3] {
    values.map(|value| value.wrapping_add(1 << shift >> 1) >> shift)
}

#[inline]
fn zip(a: [Word; 3], b: [Word; 3], combine: impl Fn(Word, Word) -> Word) -> [Word; 3] {
    [combine(a[0], b[0]), combine(a[1], b[1]), combine(a[2], b[2])]
}

impl Pose {
    /// What a client has after a record of this form.
    #[inline]
    pub(super) fn as_sent(&self, detail: Detail) -> Self {
        let (position, rotation) = detail.shifts();
        let round = |values, shift| coarsen(values, shift).map(|value| value << shift);
        Self { position: round(self.position, position), rotation: round(self.rotation, rotation), ..*self }
    }

    /// Extrapolates the pose by `age` snapshots, over which its velocity went evenly from `from` to `to`. It assumes 60
    /// ticks a second; at another rate it is only a worse guess.
    pub(super) fn carried(&self, [from, to]: [&Momentum; 2], age: u64) -> Self {
        const HALF_STEP_RATIO: Word = (POSITION_STEPS / VELOCITY_STEPS) as Word / 2;
        let ticks = if age <= 16 { (age * SNAPSHOT_INTERVAL) as Word } else { 0 };
        let way = zip(from.linear, to.linear, |a, b| a.wrapping_add(b).wrapping_mul(ticks * HALF_STEP_RATIO) / 60);
        Self { position: zip(self.position, way, Word::wrapping_add), ..*self }
    }

    #[inline]
    pub(super) fn write(&self, out: &mut BitWriter, base: &Self, detail: Detail) {
        let change = |new, old, shift| zip(coarsen(new, shift), coarsen(old, shift), Word::wrapping_sub);
        let (position, rotation) = detail.shifts();
        out.triple(change(self.position, base.position, position));
        let turn = change(self.rotation, base.rotation, rotation);
        if turn == [0; 3] && self.omitted == base.omitted {
            return out.flag(false);
        }
        out.fixed(1 | u64::from(self.omitted) << 1, 3);
        out.triple(turn);
    }

    pub(super) fn read(from: &mut BitReader<'_>, base: &Self, detail: Detail) -> Option<Self> {
        let changed = |old, change, shift| zip(coarsen(old, shift), change, |a: Word, b| a.wrapping_add(b) << shift);
        let (position_shift, rotation_shift) = detail.shifts();
        let position = changed(base.position, from.triple()?, position_shift);
        let (omitted, turn) =
            if from.flag()? { (from.fixed(2)? as u8, from.triple()?) } else { (base.omitted, [0; 3]) };
        Some(Self { position, omitted, rotation: changed(base.rotation, turn, rotation_shift) })
    }

    pub(super) fn metres_to(&self, other: &Self) -> f32 {
        let squares = zip(self.position, other.position, Word::wrapping_sub).map(|steps| (steps as f32).powi(2));
        squares.iter().sum::<f32>().sqrt() / POSITION_STEPS
    }
}

impl Momentum {
    pub(super) fn write(&self, out: &mut BitWriter, base: &Self) {
        out.triple(zip(self.linear, base.linear, Word::wrapping_sub));
        out.triple(zip(self.angular, base.angular, Word::wrapping_sub));
        out.unsigned(self.calm.into());
    }

    pub(super) fn read(from: &mut BitReader<'_>, base: &Self) -> Option<Self> {
        let linear = zip(base.linear, from.triple()?, Word::wrapping_add);
        let angular = zip(base.angular, from.triple()?, Word::wrapping_add);
        Some(Self { linear, angular, calm: from.unsigned()?.try_into().ok()? })
    }
}
