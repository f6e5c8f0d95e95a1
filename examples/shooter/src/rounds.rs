//! The lobby, in which all say that they are ready; the round; and the break that shows who won it.

use graftwork::net::{Connection, Player};
use graftwork::prelude::*;

use crate::lives::Spawn;
use crate::teams::{Record, Team};

pub const KILLS_TO_WIN: u16 = 10;
const ROUND_SECONDS: u64 = 180;
const BREAK_SECONDS: u64 = 6;

/// Every client has it, although it lacks the enemies that it cannot see.
#[derive(Resource, Replicate, Clone, Debug, Default, PartialEq)]
pub struct Match {
    pub phase: Phase,
    /// By team. A player's kills stay in when he leaves.
    pub kills: [u16; 2],
    pub roster: Vec<(String, Team, Record)>,
}

#[derive(Replicate, Clone, Copy, Debug, Default, PartialEq)]
pub enum Phase {
    #[default]
    Lobby,
    Playing {
        until: u64,
    },
    Over {
        until: u64,
        winner: Option<Team>,
    },
}

/// From a client in the lobby.
#[derive(Message, Clone)]
#[message(net = to_server)]
pub struct Ready(pub bool);

impl Match {
    pub fn is_playing(&self) -> bool {
        matches!(self.phase, Phase::Playing { .. })
    }
}

#[system(side = Server)]
fn note_ready(mail: Mailbox, connections: Query<&Connection>, mut records: Query<&mut Record>) {
    for ready in mail.read::<Ready>() {
        let player = ready.sender().and_then(|sender| connections.get(sender).ok()).map(Connection::player);
        if let Some(Ok(record)) = player.map(|player| records.get_mut(player)) {
            record.is_ready = ready.0;
        }
    }
}

#[system(side = Server)]
fn referee(
    time: Res<Time>,
    mut state: ResMut<Match>,
    mut players: Query<(&Player, &Team, &mut Record)>,
    mut mail: Mailbox,
) {
    let (now, [red, blue]) = (time.tick(), state.kills);
    let after = |seconds: u64| now + seconds * u64::from(time.tick_rate());
    match state.phase {
        Phase::Lobby if players.iter().count() > 1 && players.iter().all(|(.., record)| record.is_ready) => {
            (state.phase, state.kills) = (Phase::Playing { until: after(ROUND_SECONDS) }, [0; 2]);
            players.for_each(|(.., record)| *record = Record::default());
            mail.send(None, To::All, Spawn);
        }
        Phase::Playing { until } if now >= until || red.max(blue) >= KILLS_TO_WIN => {
            let winner = (red != blue).then_some(if red > blue { Team::Red } else { Team::Blue });
            state.phase = Phase::Over { until: after(BREAK_SECONDS), winner };
        }
        Phase::Over { until, .. } if now >= until => state.phase = Phase::Lobby,
        _ => {}
    }
    state.roster = players.iter().map(|(player, team, record)| (player.name().to_owned(), *team, *record)).collect();
    state.roster.sort_by(|a, b| (a.1 as u8, b.2.kills, &a.0).cmp(&(b.1 as u8, a.2.kills, &b.0)));
}
