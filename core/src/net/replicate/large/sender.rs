//! The server's half: brings one client's large values up to date, as fast as its connection takes them.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::{MARK, ValueKey, VersionedValue};
use crate::net::varint;
use crate::net::wire::bits::BitWriter;
use crate::net::wire::history::Viewer;
use crate::net::wire::{Word, patch};

/// The longest message. RPCs share the channel, and are sent between these messages.
const MESSAGE_BYTES: usize = 8000;

/// One large value, as it is now.
struct Offer {
    generation: u32,
    /// The tick at which the value became large. Versions with another `since` cannot be a base for this one.
    since: u64,
    authored: Option<Rc<[Word]>>,
    public: VersionedValue,
    owner: Option<(Viewer, VersionedValue)>,
}

/// The addresses of a base and of the words that are made from it.
type PatchKey = [*const Word; 2];

type BaseAndPatch = (Option<Rc<[Word]>>, Rc<[u8]>);

/// The large values of one round.
#[derive(Default)]
pub(in crate::net) struct Offers {
    round: u64,
    all: BTreeMap<ValueKey, Offer>,
    /// Most clients need the same patches. Each keeps its base alive, so that the address stays that base's.
    patches: HashMap<PatchKey, BaseAndPatch>,
}

impl Offers {
    pub fn begin_round(&mut self) {
        self.round += 1;
        self.all.clear();
        self.patches.clear();
    }

    pub fn add(
        &mut self,
        key: ValueKey,
        (generation, since): (u32, u64),
        authored: Option<&Rc<[Word]>>,
        public: &VersionedValue,
        owner: &Option<(Viewer, VersionedValue)>,
    ) {
        let (authored, public, owner) = (authored.cloned(), public.clone(), owner.clone());
        self.all.insert(key, Offer { generation, since, authored, public, owner });
    }
}

#[derive(Default)]
pub(in crate::net) struct LargeSender {
    /// The latest version of each value that has been queued for the client, with its offer's `since`.
    sent: HashMap<ValueKey, (u64, VersionedValue)>,
    /// The queued records, and how many of their bytes have been sent.
    stream: Vec<u8>,
    taken: usize,
    /// The search for what is due goes on from here, so that a value which always changes starves no other.
    next: ValueKey,
    /// The latest round of which nothing is left to send.
    done_with: u64,
}

impl LargeSender {
    /// The next message for the reliable channel, if any is due.
    pub fn next_message(
        &mut self,
        offers: &mut Offers,
        viewer: Viewer,
        is_hidden: impl Fn(usize) -> bool,
    ) -> Option<Vec<u8>> {
        if self.taken == self.stream.len() && self.done_with != offers.round {
            (self.stream, self.taken) = (Vec::new(), 0);
            self.fill(offers, viewer, is_hidden);
        }
        let piece = &self.stream[self.taken..self.stream.len().min(self.taken + MESSAGE_BYTES)];
        self.taken += piece.len();
        (!piece.is_empty()).then(|| [&[MARK], piece].concat())
    }

    fn fill(&mut self, Offers { round, all, patches }: &mut Offers, viewer: Viewer, is_hidden: impl Fn(usize) -> bool) {
        self.sent.retain(|key, (since, _)| all.get(key).is_some_and(|offer| offer.since == *since));
        for (&key, offer) in all.range(self.next..).chain(all.range(..self.next)).filter(|(key, _)| !is_hidden(key.0)) {
            let own = offer.owner.as_ref().filter(|(owner, _)| *owner == viewer).map(|(_, versioned)| versioned);
            let versioned = own.unwrap_or(&offer.public);
            if self.sent.get(&key).map_or(0, |(_, sent)| sent.version) == versioned.version {
                continue;
            } else if self.stream.len() >= MESSAGE_BYTES {
                self.next = key;
                return;
            }
            let last = self.sent.insert(key, (offer.since, versioned.clone())).map(|(_, last)| last.words);
            let mut head = Vec::new();
            let numbers =
                [key.0 as u64, key.1 as u64, offer.generation.into(), versioned.version, last.is_some().into()];
            numbers.into_iter().for_each(|number| varint::write(&mut head, number));
            let base = last.or_else(|| offer.authored.clone());
            let patch_key = [base.as_deref().map_or(std::ptr::null(), <[Word]>::as_ptr), versioned.words.as_ptr()];
            let (_, patch) = patches.entry(patch_key).or_insert_with(|| {
                let mut out = BitWriter::default();
                patch::write(&mut out, base.as_deref().unwrap_or_default(), &versioned.words);
                (base, out.bytes().into())
            });
            varint::write(&mut self.stream, (head.len() + patch.len()) as u64);
            self.stream.extend(head.iter().chain(&**patch));
        }
        self.done_with = *round;
    }
}
