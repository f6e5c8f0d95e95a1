//! What a run prints at its end.

use std::io::{self, Write};

use serde::Serialize;

use crate::Result;
use crate::ecs::{Entity, World};
use crate::net::{Client, Game, Player, Replay, Server, printable};

#[derive(Serialize)]
pub(super) struct Report {
    ticks: u64,
    players: Vec<PlayerScore>,
    clients: Vec<Traffic>,
    #[serde(skip_serializing_if = "Option::is_none")]
    state_hash: Option<String>,
    /// Of a replay: the last tick at which the inputs gave the recorded world.
    #[serde(skip_serializing_if = "Option::is_none")]
    same_until_tick: Option<u64>,
}

#[derive(Serialize)]
struct PlayerScore {
    name: String,
    score: i64,
    position: [f32; 3],
}

#[derive(Serialize)]
struct Traffic {
    name: String,
    down_bytes_per_second: f64,
    up_bytes_per_second: f64,
    rollbacks: u64,
    corrections_over_1cm: u64,
    max_correction_m: f32,
}

impl Report {
    /// Reports from the server's world if this process has one, and otherwise from a client's.
    pub fn of<'a>(game: &Game, server: Option<&Server>, clients: impl Iterator<Item = &'a Client> + Clone) -> Self {
        // The client that played longest is used, since one that was disconnected early has an old scoreboard.
        let client = clients.clone().filter(|client| client.has_world()).max_by_key(|client| client.age());
        let app = server.map(Server::app).or(client.map(|client| &client.app));
        Self {
            ticks: server.map(Server::ticks).or(client.map(Client::ticks)).unwrap_or(0),
            players: app.map(|app| player_scores(game, app.world())).unwrap_or_default(),
            clients: clients.map(traffic).collect(),
            state_hash: server.map(|server| format!("{:016x}", server.app().world().state_hash())),
            same_until_tick: None,
        }
    }

    pub fn of_replay(game: &Game, replay: &Replay, server: &Server) -> Self {
        let (server, hash) = replay.outcome(server);
        let state_hash = hash.map(|hash| format!("{hash:016x}"));
        Self { state_hash, same_until_tick: replay.matched_at(), ..Self::of(game, Some(server), [].into_iter()) }
    }

    pub fn print(&self, as_json: bool) -> Result<()> {
        print(&if as_json { self.json() } else { self.scoreboard() })
    }

    pub fn json(&self) -> String {
        serde_json::to_string(self).expect("a report holds only text and numbers") + "\n"
    }

    fn scoreboard(&self) -> String {
        let rows = self.players.iter().map(|player| format!("{:>7}  {}\n", player.score, printable(&player.name)));
        format!("{:>7}  player\n{}", "score", rows.collect::<String>())
    }
}

/// Lists the players, with the highest score first.
fn player_scores(game: &Game, world: &World) -> Vec<PlayerScore> {
    let player_score = |(entity, player): (Entity, &Player)| PlayerScore {
        name: player.name().to_owned(),
        score: game.score.as_ref().map_or(0, |score| score(world, entity)),
        position: world.world_transform(entity).unwrap_or_default().position.to_array(),
    };
    let mut players: Vec<_> = world.view::<(Entity, &Player)>().iter().map(player_score).collect();
    players.sort_by(|a, b| b.score.cmp(&a.score).then_with(|| a.name.cmp(&b.name)));
    players
}

fn traffic(client: &Client) -> Traffic {
    let per_second =
        |bytes: u64| if client.age().is_zero() { 0.0 } else { (bytes as f64 / client.age().as_secs_f64()).round() };
    Traffic {
        name: client.name.clone(),
        down_bytes_per_second: per_second(client.stats().bytes_received),
        up_bytes_per_second: per_second(client.stats().bytes_sent),
        rollbacks: client.stats().rollbacks,
        corrections_over_1cm: client.stats().corrections_over_1cm,
        max_correction_m: client.stats().max_correction_m,
    }
}

/// Writes to stdout. A reader that has gone, as `head` does, is no error.
pub(super) fn print(text: &str) -> Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
