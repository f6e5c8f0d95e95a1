//! What the frames of a recording hold. Each starts with a byte that gives its kind.

use serde::{Deserialize, Serialize};

use crate::net::remote::RpcPayload;
use crate::net::server::journal::{Event, Inputs};
use crate::net::transport::{MAX_PEERS, Peer};
use crate::net::varint;
use crate::net::wire::Word;
use crate::net::wire::control::{self, Manifest, check_name};
use crate::scene::Source;

const START: u8 = 0;
const JOINED: u8 = 1;
const LEFT: u8 = 2;
const SENT: u8 = 3;
const SCENE: u8 = 4;
const TICK: u8 = 5;
const CLOSED: u8 = 6;
const HASH: u8 = 7;
const END: u8 = 8;
const CHANGES: u8 = 9;
const ENTERED: u8 = 10;
const DROPPED: u8 = 11;
const RETURNED: u8 = 12;
const RELOAD: u8 = 13;

/// Far more than any input has.
const MAX_INPUT_WORDS: usize = 1024;

#[derive(Serialize, Deserialize)]
pub(super) struct Start {
    pub manifest: Manifest,
    pub seed: u64,
    #[serde(default)]
    pub secret: u64,
    pub sources: Vec<Source>,
}

pub(super) enum Record {
    /// The first record of a file, which appears only once.
    Start(Start),
    Event(Event),
    /// An [`Event::Scene`] whose text has not been parsed yet.
    Scene(Vec<Source>),
    /// The same for an [`Event::Reload`].
    Reload(Vec<Source>),
    /// The world's state hash after the records so far.
    Hash(u64),
    /// The last record, unless the file is cut short.
    End,
    /// What the next event has led to, as [`Change`](super::changes::Change)s.
    Changes(Vec<u8>),
    /// The next event has led to this scene.
    Entered(Vec<Source>),
}

/// A tick holds only the inputs that have changed, each word as its difference from the last.
#[derive(Default)]
pub(super) struct Codec {
    inputs: Inputs,
}

impl Codec {
    pub fn encode(&mut self, record: &Record) -> Vec<u8> {
        let from_peer = |kind, peer: &Peer, rest: &[u8]| {
            let mut out = vec![kind];
            varint::write(&mut out, *peer as u64);
            [&out, rest].concat()
        };
        match record {
            Record::Start(start) => [vec![START], control::encode(start)].concat(),
            Record::Event(Event::Joined { peer, name }) => from_peer(JOINED, peer, name.as_bytes()),
            Record::Event(Event::Left { peer }) => from_peer(LEFT, peer, &[]),
            Record::Event(Event::Dropped { peer }) => from_peer(DROPPED, peer, &[]),
            Record::Event(Event::Returned { peer, from }) => {
                let mut out = from_peer(RETURNED, peer, &[]);
                varint::write(&mut out, *from as u64);
                out
            }
            Record::Event(Event::Sent { peer, rpc_payload }) => from_peer(SENT, peer, &rpc_payload.to_bytes()),
            Record::Event(Event::Scene(scene)) => self.encode(&Record::Scene(scene.sources())),
            Record::Event(Event::Reload(scene)) => self.encode(&Record::Reload(scene.sources())),
            Record::Event(Event::Tick(inputs)) => self.encode_tick(inputs),
            Record::Event(Event::Closed) => vec![CLOSED],
            Record::Scene(sources) => [vec![SCENE], control::encode(sources)].concat(),
            Record::Reload(sources) => [vec![RELOAD], control::encode(sources)].concat(),
            Record::Hash(hash) => [&[HASH][..], &hash.to_le_bytes()].concat(),
            Record::End => vec![END],
            Record::Changes(changes) => [&[CHANGES][..], changes].concat(),
            Record::Entered(sources) => [vec![ENTERED], control::encode(sources)].concat(),
        }
    }

    fn encode_tick(&mut self, inputs: &Inputs) -> Vec<u8> {
        let mut out = vec![TICK];
        for peer in 0..inputs.0.len().max(self.inputs.0.len()) {
            let (last, input) = (self.inputs.get(peer), inputs.get(peer));
            if input != last {
                varint::write(&mut out, peer as u64);
                out.push(input.is_some().into());
                if let Some(words) = input {
                    varint::write_words(&mut out, &combine(words, last, Word::wrapping_sub));
                }
                self.inputs.set(peer, input);
            }
        }
        out
    }

    pub fn decode(&mut self, bytes: &[u8]) -> Option<Record> {
        let (&kind, mut rest) = bytes.split_first()?;
        Some(match kind {
            START => Record::Start(control::decode(rest)?),
            JOINED => {
                let (peer, name) = (read_peer(&mut rest)?, str::from_utf8(rest).ok()?);
                check_name(name).ok()?;
                Record::Event(Event::Joined { peer, name: name.to_owned() })
            }
            LEFT => Record::Event(Event::Left { peer: read_peer(&mut rest)? }),
            DROPPED => Record::Event(Event::Dropped { peer: read_peer(&mut rest)? }),
            RETURNED => Record::Event(Event::Returned { peer: read_peer(&mut rest)?, from: read_peer(&mut rest)? }),
            SENT => {
                Record::Event(Event::Sent { peer: read_peer(&mut rest)?, rpc_payload: RpcPayload::from_bytes(rest)? })
            }
            SCENE => Record::Scene(control::decode(rest)?),
            RELOAD => Record::Reload(control::decode(rest)?),
            TICK => Record::Event(Event::Tick(self.decode_tick(rest)?)),
            CLOSED => Record::Event(Event::Closed),
            HASH => Record::Hash(u64::from_le_bytes(rest.try_into().ok()?)),
            END => Record::End,
            CHANGES => Record::Changes(rest.to_vec()),
            ENTERED => Record::Entered(control::decode(rest)?),
            _ => return None,
        })
    }

    fn decode_tick(&mut self, mut rest: &[u8]) -> Option<Inputs> {
        while !rest.is_empty() {
            let peer = read_peer(&mut rest)?;
            let changes = match rest.split_off_first()? {
                0 => None,
                _ => Some(varint::read_words(&mut rest, MAX_INPUT_WORDS)?),
            };
            let words = changes.map(|changes| combine(&changes, self.inputs.get(peer), Word::wrapping_add));
            self.inputs.set(peer, words.as_deref());
        }
        Some(self.inputs.clone())
    }
}

/// Applies `operation` to each of `words` and the word at the same index of `last`, or 0 if there is none.
fn combine(words: &[Word], last: Option<&[Word]>, operation: fn(Word, Word) -> Word) -> Vec<Word> {
    let last = last.unwrap_or_default().iter().chain(std::iter::repeat(&0));
    words.iter().zip(last).map(|(&word, &last)| operation(word, last)).collect()
}

fn read_peer(from: &mut &[u8]) -> Option<Peer> {
    usize::try_from(varint::read(from)?).ok().filter(|&peer| peer < MAX_PEERS)
}
