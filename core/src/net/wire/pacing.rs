//! How often one client is sent what is not in every snapshot: less often with distance, once much is moving.
//!
//! A slow entity is in a *band*. Band 0 is sent in every third snapshot, and each further band half as often. All clients
//! that have an entity in one band get it in the same rounds, its *turns*, so that its record is encoded once.

use glam::Vec3;

use super::history::Placement;

pub(super) const FASTEST_PACE: u64 = 3;
pub(super) const LAST_BAND: u8 = 5;
pub(super) const SLOWEST_PACE: u64 = pace_of(LAST_BAND);

/// Distances are counted in *rings*: the binary logarithm of their square. From one ring to the next the area doubles
/// and the rate halves, so that each costs the same. Band 0 reaches at least to 16 m.
const RING_16_M: u8 = 8;
const RING_64_M: u8 = 12;
const RINGS: usize = 32;

/// Within 64 m nothing is in a slower band than this, however much moves.
const SLOWEST_NEAR_BAND: u8 = 2;

/// What has no place, or is sent to a client that has none, counts as being this many metres away.
const UNKNOWN_METRES: f32 = 60.0;

/// How many slow records a snapshot should have. A body that turns counts twice, and players beyond 64 m are not worth
/// a full snapshot.
const BODY_RECORDS: f32 = 112.0;
const NEAR_PLAYER_RECORDS: f32 = 80.0;
const FAR_PLAYER_RECORDS: f32 = 18.0;

/// The bands widen only if the records then take this share of their budget, so that they do not flicker.
const WIDENING_SHARE: f32 = 0.85;

/// How many snapshots pass from one record to the next.
pub(in crate::net) const fn pace_of(band: u8) -> u64 {
    FASTEST_PACE << band
}

/// The slowest band for which this round is the slot's turn. It is then that of all faster bands too.
pub(super) fn slowest_turn(slot: usize, round: u64) -> Option<u8> {
    let phase = slot as u64 + round;
    phase.is_multiple_of(FASTEST_PACE).then(|| (phase / FASTEST_PACE).trailing_zeros().min(LAST_BAND.into()) as u8)
}

/// The part of a [`Placement`] that distances depend on.
#[derive(Clone, Copy)]
pub(in crate::net) struct Spot {
    position: Option<Vec3>,
    radius: f32,
    /// The inverse of its send priority.
    scale: f32,
    is_player: bool,
}

impl Spot {
    #[inline]
    pub fn of(&Placement { position, radius, priority, is_steered, .. }: &Placement) -> Self {
        Self { position, radius, scale: (1.0 + priority).recip(), is_player: is_steered }
    }

    /// The distance to its bounding sphere, shortened by its priority.
    #[inline]
    pub fn distance(&self, focus: Option<Vec3>) -> Option<f32> {
        Some((focus?.distance(self.position?) - self.radius).max(0.0) * self.scale)
    }

    #[inline]
    fn ring(&self, focus: Option<Vec3>) -> u8 {
        let metres = self.distance(focus).unwrap_or(UNKNOWN_METRES * self.scale);
        let exponent = ((metres * metres).to_bits() >> (f32::MANTISSA_DIGITS - 1)) as u8;
        exponent.saturating_sub(f32::MAX_EXP as u8 - 1).min(RINGS as u8 - 1)
    }
}

/// One client's bands.
#[derive(Clone, Copy)]
pub(in crate::net) struct Pacing {
    pub focus: Option<Vec3>,
    /// Within this distance things are frequent. It is infinite unless so much moves that some of it is slow.
    pub radius: f32,
    /// The first ring that is not in band 0, for bodies and for players.
    edges: [u8; 2],
}

impl Default for Pacing {
    fn default() -> Self {
        Self { focus: None, radius: f32::INFINITY, edges: [RINGS as u8; 2] }
    }
}

#[inline]
fn band_in(ring: u8, edge: u8) -> u8 {
    let slowest = SLOWEST_NEAR_BAND + (ring + 1).saturating_sub(RING_64_M);
    (ring + 1).saturating_sub(edge).min(slowest).min(LAST_BAND)
}

impl Pacing {
    #[inline]
    pub fn band(&self, spot: &Spot) -> u8 {
        band_in(spot.ring(self.focus), self.edges[usize::from(spot.is_player)])
    }

    #[inline]
    pub fn is_within_radius(&self, spot: &Spot) -> bool {
        spot.distance(self.focus).unwrap_or(0.0) <= self.radius
    }

    /// Makes the bands as wide as the budgets allow with these `movers`.
    pub(super) fn fit(&mut self, movers: &[(Spot, bool)]) {
        let mut counts = [[0_u32; RINGS]; 2];
        for (spot, has_turned) in
            movers.iter().filter(|(spot, _)| spot.distance(self.focus).is_none_or(|it| it > self.radius))
        {
            counts[usize::from(spot.is_player)][usize::from(spot.ring(self.focus))] +=
                1 + u32::from(*has_turned && !spot.is_player);
        }
        let budgets = [[BODY_RECORDS; 2], [NEAR_PLAYER_RECORDS, FAR_PLAYER_RECORDS]];
        for ((edge, counts), budgets) in self.edges.iter_mut().zip(counts).zip(budgets) {
            let fits = |&wider: &u8| {
                let records = (0..).zip(counts).map(|(ring, count)| count << (LAST_BAND - band_in(ring, wider)));
                let share = if wider > *edge { WIDENING_SHARE } else { 1.0 };
                records.sum::<u32>() as f32 <= budgets[usize::from(wider > RING_64_M)] * share * SLOWEST_PACE as f32
            };
            *edge = (RING_16_M..=RINGS as u8).rev().find(fits).unwrap_or(RING_16_M);
        }
    }
}
