//! The handshake. It is rare, and has to be understood across versions, so it travels as JSON.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::scene::Source;

/// Raised whenever the meaning of any packet changes.
const PROTOCOL_VERSION: u32 = 3;

/// The first byte of a zlib stream, with which no JSON and no other reliable message starts.
const COMPRESSED: u8 = 0x78;

/// The most that a compressed message holds: a scene's text, and as much again for the paths of its models.
const MAX_INFLATED_BYTES: usize = 2 << 20;

/// The most characters in a player's name.
const MAX_NAME_CHARS: usize = 32;

/// A secret of a client's, by which a server knows it again.
pub(crate) type Credential = [u8; 32];

#[derive(Serialize, Deserialize)]
pub(in crate::net) enum ToServer {
    Hello(Manifest),
    /// The answer to the first welcome.
    Play {
        name: String,
        #[serde(default)]
        credential: Credential,
    },
    /// The answer to each later welcome.
    Ready,
}

#[derive(Serialize, Deserialize)]
pub(in crate::net) enum ToClient {
    /// The client builds this scene and answers, after which the server sends snapshots.
    Welcome(Welcome),
    /// More of a welcome's `models`, for colliders that have been added since.
    Models(BTreeMap<String, u64>),
    Refused {
        reason: String,
    },
    /// The last message to a client that has been playing. Like a refusal, it is answered with a goodbye.
    Disconnect {
        reason: String,
    },
}

#[derive(Serialize, Deserialize)]
pub(in crate::net) struct Welcome {
    /// How many scenes the server has played before this one.
    pub number: u64,
    pub seed: u64,
    /// By how many ticks the game's count is ahead of the server's own, after loading a save.
    #[serde(default)]
    pub lead: u64,
    pub hash: u64,
    /// Empty if the client has the scene.
    pub sources: Vec<Source>,
    /// A digest of each model that a collider is made of, by its path.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub models: BTreeMap<String, u64>,
}

pub(in crate::net) fn encode(message: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(message).expect("handshake messages hold only text and numbers")
}

pub(in crate::net) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    serde_json::from_slice(bytes).ok()
}

/// A server's encoded message in fewer bytes. `None` if it is more than a client takes.
pub(in crate::net) fn compress(encoded: &[u8]) -> Option<Vec<u8>> {
    const LEVEL: u8 = 6;
    (encoded.len() <= MAX_INFLATED_BYTES).then(|| miniz_oxide::deflate::compress_to_vec_zlib(encoded, LEVEL))
}

/// Takes a message that is compressed, or one that is not.
pub(in crate::net) fn decode_from_server(bytes: &[u8]) -> Option<ToClient> {
    if bytes.first() != Some(&COMPRESSED) {
        return decode(bytes);
    }
    decode(&miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(bytes, MAX_INFLATED_BYTES).ok()?)
}

/// Everything on which both sides must agree.
#[derive(Clone, Serialize, Deserialize)]
pub(in crate::net) struct Manifest {
    protocol: u32,
    game: String,
    tick_nanos: u64,
    /// The name and layout of each type that travels.
    types: Vec<(String, u64)>,
    /// The names and layouts of built-in components and of resources. Only snapshots hold those, so no recording
    /// depends on them.
    #[serde(default)]
    pub state_types: Vec<(String, u64)>,
    /// The hashes of the scenes that this side has, with its starting scene first.
    #[serde(default)]
    pub scenes: Vec<u64>,
}

impl Manifest {
    pub fn new(game: &str, tick: std::time::Duration, types: Vec<(String, u64)>, scenes: Vec<u64>) -> Self {
        let (game, tick_nanos) = (game.to_owned(), tick.as_nanos() as u64);
        Self { protocol: PROTOCOL_VERSION, game, tick_nanos, types, state_types: Vec::new(), scenes }
    }

    /// Why a server with this manifest cannot play with `client`, in words for the client's user.
    pub fn objection(&self, client: &Self) -> Option<String> {
        if self.protocol != client.protocol {
            Some(format!("other version: the server speaks protocol {}, the client {}", self.protocol, client.protocol))
        } else if self.game != client.game {
            Some(format!("other game: the server runs `{}`", self.game))
        } else if self.tick_nanos != client.tick_nanos {
            Some("other version: the tick rates differ".to_owned())
        } else if let Some(difference) = [[&self.types, &client.types], [&self.state_types, &client.state_types]]
            .into_iter()
            .find_map(|types| first_difference(types, ["the server", "the client"]))
        {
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
            // A later release may replicate more of its own types.
            let mut lists = [self.types.clone(), recorded.types.clone()];
            lists.iter_mut().for_each(|types| types.retain(|(path, _)| !path.starts_with("graftwork::")));
            first_difference(lists.each_ref(), ["this build", "the recording"])
        }
    }
}

fn first_difference([ours, theirs]: [&Vec<(String, u64)>; 2], [we, they]: [&str; 2]) -> Option<String> {
    let index = (0..ours.len().max(theirs.len())).find(|&index| ours.get(index) != theirs.get(index))?;
    let is_known_to_them = |name: &String| theirs.iter().any(|theirs| theirs.0 == *name);
    Some(match (ours.get(index), theirs.get(index)) {
        (Some(ours), Some(theirs)) if ours.0 == theirs.0 => format!("the fields of `{}` differ", ours.0),
        (Some(ours), _) if !is_known_to_them(&ours.0) => format!("{they} lacks `{}`", ours.0),
        (ours, theirs) => format!("{we} lacks `{}`", printable(&theirs.or(ours)?.0)),
    })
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
