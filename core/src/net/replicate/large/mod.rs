//! Values that are too large for a snapshot. A state names the version, and the words follow on the reliable channel.
//!
//! They travel as one stream of records, cut into messages that start with [`MARK`]:
//!
//! | bytes | meaning |
//! |---|---|
//! | length | of the rest of the record |
//! | slot, type, generation, version | whose value it is, and the tick at which it became so |
//! | 0 or 1 | whether the base is the authored value, or the version that came before |
//! | the rest | a [`patch`](crate::net::wire::patch) |
//!
//! Version 0 is the authored value, and is never sent. A client that is slow to take them skips versions.

mod receiver;
mod sender;

use std::rc::Rc;

pub(in crate::net) use receiver::LargeReceiver;
pub(in crate::net) use sender::{LargeSender, Offers};

use crate::net::wire::Word;

/// No other reliable message starts with this byte.
const MARK: u8 = 0xfe;

/// One version of a large value.
#[derive(Clone)]
pub(in crate::net) struct VersionedValue {
    pub version: u64,
    pub words: Rc<[Word]>,
}

/// Identifies a large value by its slot and its type's catalog index.
type ValueKey = (usize, usize);
