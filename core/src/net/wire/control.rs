//! The handshake. It is rare, and has to be understood across versions, so it travels as JSON.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::scene::Source;

/// Raised whenever the meaning of any packet changes.
const PROTOCOL_VERSION: u32 = 1;

/// The most characters in a player's name.
const MAX_NAME_CHARS: usize = 32;

#[derive(Serialize, Deserialize)]
pub(in crate::net) enum ToServer {
    Hello(Manifest),
    /// The answer to the first welcome.
    Play {
        name: String,
    },
    /// The answer to each later one.
    Ready,
}

#[derive(Serialize, Deserialize)]
pub(in crate::net) enum ToClient {
    /// The client makes this scene and answers. Snapshots are the answer to that.
    Welcome(Welcome),
    Refused {
        reason: String,
    },
    /// The last message to one who has been playing. Like a refusal, it is answered with a goodbye.
    Farewell {
        reason: String,
    },
}

#[derive(Serialize, Deserialize)]
pub(in crate::net) struct Welcome {
    /// How many scenes the server has played before this one.
    pub number: u64,
    pub seed: u64,
    pub hash: u64,
    /// Empty if the client has the scene.
    pub sources: Vec<Source>,
}

pub(in crate::net) fn encode(message: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(message).expect("handshake messages hold only text and numbers")
}

pub(in crate::net) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    serde_json::from_slice(bytes).ok()
}

/// Everything on which both sides must agree.
#[derive(Clone, Serialize, Deserialize)]
pub(in crate::net) struct Manifest {
    protocol: u32,
    game: String,
    tick_nanos: u64,
    /// The name and layout of each type that travels.
    types: Vec<(String, u64)>,
    /// The hashes of the scenes that it has, the one that it starts with first.
    #[serde(default)]
    pub scenes: Vec<u64>,
}

impl Manifest {
    pub fn new(game: &str, tick: std::time::Duration, types: Vec<(String, u64)>, scenes: Vec<u64>) -> Self {
        Self { protocol: PROTOCOL_VERSION, game: game.to_owned(), tick_nanos: tick.as_nanos() as u64, types, scenes }
    }

    /// Why a server with this manifest cannot play with `client`, in words for the client's user.
    pub fn objection(&self, client: &Self) -> Option<String> {
        if self.protocol != client.protocol {
            Some(format!("other version: the server speaks protocol {}, the client {}", self.protocol, client.protocol))
        } else if self.game != client.game {
            Some(format!("other game: the server runs `{}`", self.game))
        } else if self.tick_nanos != client.tick_nanos {
            Some("other version: the tick rates differ".to_owned())
        } else if let Some(difference) = self.first_difference(client, ["the server", "the client"]) {
            Some(format!("other version: {difference}"))
        } else {
            let is_known = client.scenes.first().is_some_and(|scene| self.scenes.contains(scene));
            (!is_known).then(|| "other scene: join with the server's scene file".to_owned())
        }
    }

    /// How this build differs from the one that made a recording. The protocol plays no part in that.
    pub fn difference_from_recorded(&self, recorded: &Self) -> Option<String> {
        if self.game != recorded.game {
            Some(format!("it is of the game `{}`", printable(&recorded.game)))
        } else if self.tick_nanos != recorded.tick_nanos {
            Some("the tick rates differ".to_owned())
        } else {
            self.first_difference(recorded, ["this build", "the recording"])
        }
    }

    fn first_difference(&self, client: &Self, [we, they]: [&str; 2]) -> Option<String> {
        let index =
            (0..self.types.len().max(client.types.len())).find(|&i| self.types.get(i) != client.types.get(i))?;
        let known_to_client = |name: &String| client.types.iter().any(|theirs| theirs.0 == *name);
        Some(match (self.types.get(index), client.types.get(index)) {
            (Some(ours), Some(theirs)) if ours.0 == theirs.0 => format!("the fields of `{}` differ", ours.0),
            (Some(ours), _) if !known_to_client(&ours.0) => format!("{they} lacks `{}`", ours.0),
            (ours, theirs) => format!("{we} lacks `{}`", printable(&theirs.or(ours)?.0)),
        })
    }
}

/// Checks a player's name, which ends up in logs and on other players' screens.
pub(crate) fn check_name(name: &str) -> Result<(), String> {
    if name.trim().is_empty() || name.chars().count() > MAX_NAME_CHARS {
        Err(format!("a name has 1 to {MAX_NAME_CHARS} characters"))
    } else if name.chars().any(disturbs_text) {
        Err("a name has no control characters".to_owned())
    } else {
        Ok(())
    }
}

/// A peer's text, made short and safe for one line of a terminal.
pub(crate) fn printable(text: &str) -> String {
    text.chars().take(200).map(|c| if disturbs_text(c) { char::REPLACEMENT_CHARACTER } else { c }).collect()
}

/// Control characters, line separators and the marks that reverse what follows them.
fn disturbs_text(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
