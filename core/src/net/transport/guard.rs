//! Keeps from renet the packets on which it panics or hoards memory.

use std::ops::RangeInclusive;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// The kinds of renet packet that we send.
#[derive(Debug, PartialEq)]
pub(super) enum RenetPacket {
    Messages { sequence: u64 },
    Acks { newest: RangeInclusive<u64> },
}

/// What this packet is, if renet can be given it.
///
/// Renet trusts the indices in slices, so none are let in: `Channels` cuts long messages itself. Nor are empty
/// messages, which it stores without counting them against its memory limit.
pub(super) fn classify(packet: &[u8]) -> Option<RenetPacket> {
    let (kind, mut rest) = packet.split_first()?;
    match kind {
        0 => {
            let sequence = varint(&mut rest)?;
            let &[_channel, high, low] = rest.split_off(..3)? else { return None };
            for _ in 0..u16::from_be_bytes([high, low]) {
                let _id = varint(&mut rest)?;
                let len = varint(&mut rest).filter(|&len| len > 0)?;
                rest.split_off(..usize::try_from(len).ok()?)?;
            }
            Some(RenetPacket::Messages { sequence })
        }
        4 => {
            let (_sequence, last, before) = (varint(&mut rest)?, varint(&mut rest)?, varint(&mut rest)?);
            Some(RenetPacket::Acks { newest: last.checked_sub(before)?..=last })
        }
        _ => None,
    }
}

/// A QUIC variable-length integer: its top two bits give its length.
fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let first = *bytes.split_off_first()?;
    let rest = bytes.split_off(..(1 << (first >> 6)) - 1)?;
    Some(rest.iter().fold(u64::from(first & 0x3f), |value, &byte| value << 8 | u64::from(byte)))
}

/// The last line of defence, for panics that the checks above do not know of.
pub(super) fn contain<T>(read: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(read)).ok()
}
