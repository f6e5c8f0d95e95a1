//! A round lasts until the collectibles or the time run out. After a break, the next begins.

use graftwork::net::Player;
use graftwork::prelude::*;

use crate::collectibles::Collectible;
use crate::score::Score;
use crate::spots::Spot;

/// Sent to everything when a round ends.
#[derive(Message, Authoring, Clone, Debug)]
pub struct Finish;

/// Sent to everything when the break ends. Each mechanic resets itself.
#[derive(Message, Authoring, Clone, Debug)]
pub struct Restart;

/// The rules of a match. A scene has at most one; with none, play never ends.
#[derive(Component, Authoring, Clone, Debug, PartialEq)]
pub struct Round {
    /// The longest that a round lasts.
    pub seconds: u32,
    /// How long the winner is shown.
    pub break_seconds: u32,
}

/// How the match stands, beside its [`Round`].
///
/// It holds the tick at which it ends, and not the time left. So it is sent once, and each client runs its own clock.
#[derive(Component, Authoring, Replicate, Clone, Debug, PartialEq)]
pub enum Phase {
    /// A round is on.
    Playing {
        /// When the time runs out.
        until: u64,
    },
    /// Between two rounds.
    Break {
        /// When the next begins.
        until: u64,
        /// `None` after a draw, or if nobody scored.
        winner: Option<Winner>,
    },
}

/// Who won. The name is kept, in case the player leaves.
#[derive(Authoring, Replicate, Clone, Debug, PartialEq)]
pub struct Winner {
    /// The player's entity.
    pub player: Entity,
    /// The player's name.
    pub name: String,
}

impl Phase {
    /// Whether the round is over.
    pub fn is_break(&self) -> bool {
        matches!(self, Self::Break { .. })
    }

    /// The whole seconds until this phase ends, rounded up.
    pub fn seconds_left(&self, time: &Time) -> u64 {
        let (Self::Playing { until } | Self::Break { until, .. }) = self;
        until.saturating_sub(time.tick()).div_ceil(ticks_in(1, time))
    }
}

fn ticks_in(seconds: u32, time: &Time) -> u64 {
    u64::from(seconds) * u64::from(time.tick_rate())
}

#[system(side = Server)]
fn begin(time: Res<Time>, round: Single<(Entity, &Round, Option<&Phase>)>, mut commands: Commands) {
    let (entity, round, phase) = *round;
    if phase.is_none_or(|phase| matches!(phase, Phase::Break { until, .. } if time.tick() >= *until)) {
        commands.insert(entity, Phase::Playing { until: time.tick() + ticks_in(round.seconds, &time) });
    }
}

/// It runs after the delivery, so the last collectible's points are in.
#[system(side = Server, before = begin)]
fn end(
    time: Res<Time>,
    mut round: Single<(&Round, &mut Phase)>,
    spots: Query<&Spot>,
    collectibles: Query<&Collectible>,
    players: Query<(Entity, &Player, &Score)>,
    mut commands: Commands,
) {
    let (round, phase) = &mut *round;
    let all_taken = collectibles.is_empty() && !spots.is_empty();
    if matches!(phase, Phase::Playing { until } if all_taken || time.tick() >= *until) {
        let best = players.iter().map(|(.., score)| score.0).max().filter(|&best| best > 0);
        let leaders: Vec<_> = players.iter().filter(|(.., score)| Some(score.0) == best).collect();
        let winner = match leaders[..] {
            [(player, name, _)] => Some(Winner { player, name: name.name().to_owned() }),
            _ => None,
        };
        **phase = Phase::Break { until: time.tick() + ticks_in(round.break_seconds.max(1), &time), winner };
        commands.send(None, To::All, Finish);
    }
}

/// A client knows the tick in advance, so it predicts the restart like any other move.
#[system(stage = Predict)]
fn restart(time: Res<Time>, phase: Single<&Phase>, mut commands: Commands) {
    if matches!(*phase, Phase::Break { until, .. } if time.tick() == *until) {
        commands.send(None, To::All, Restart);
    }
}
