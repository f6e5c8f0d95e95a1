//! The reliable channel takes a round trip to recover from a loss, and an effect that late is out of step with what is
//! drawn. So the spare room in a snapshot carries copies of the effects that go with it.
//!
//! They start at the next whole byte after the snapshot: the first copy's number among the client's effects, then each
//! copy as its length and its bytes.

use std::rc::Rc;

use crate::net::varint;
use crate::net::wire::SNAPSHOT_BYTES;
use crate::net::wire::bits::BitWriter;

/// The copies of effects that wait for one client's next snapshot.
#[derive(Default)]
pub(in crate::net) struct EffectCopies {
    first: u64,
    payloads: Vec<Rc<[u8]>>,
}

impl EffectCopies {
    pub fn add(&mut self, number: u64, payload: &Rc<[u8]>) {
        self.first = number - self.payloads.len() as u64;
        self.payloads.push(Rc::clone(payload));
    }

    /// Appends as many copies as fit, and drops the rest.
    pub fn append_to(&mut self, snapshot: &mut BitWriter) {
        if self.payloads.is_empty() {
            return;
        }
        let (mut bytes, mut fitting) = (Vec::new(), 0);
        varint::write(&mut bytes, self.first);
        for payload in self.payloads.drain(..) {
            varint::write(&mut bytes, payload.len() as u64);
            bytes.extend_from_slice(&payload);
            if snapshot.bytes().len() + bytes.len() > SNAPSHOT_BYTES {
                break;
            }
            fitting = bytes.len();
        }
        (snapshot.position()..8 * snapshot.bytes().len()).for_each(|_| snapshot.flag(false));
        bytes[..fitting].iter().for_each(|&byte| snapshot.fixed(byte.into(), 8));
    }

    /// Reads each RPC payload, with its number, from the bytes that follow a snapshot.
    pub fn read(mut bytes: &[u8]) -> impl Iterator<Item = (u64, &[u8])> {
        let mut number = varint::read(&mut bytes).unwrap_or(0);
        std::iter::from_fn(move || {
            let length: usize = varint::read(&mut bytes)?.try_into().ok()?;
            let next = number.checked_add(1)?;
            Some((std::mem::replace(&mut number, next), bytes.split_off(..length)?))
        })
    }
}
