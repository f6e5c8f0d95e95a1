//! Keeps from renet and renetcode the packets on which they panic or hoard memory.

use std::panic::{AssertUnwindSafe, catch_unwind};

use renetcode::NETCODE_MAX_PACKET_BYTES;

const TAG_BYTES: usize = 16;

// Kinds of datagram, in the low half of the first byte. The high half is the length of the sequence number.
pub(super) const REQUEST: u8 = 0;
pub(super) const RESPONSE: u8 = 3;
pub(super) const KEEP_ALIVE: u8 = 4;
pub(super) const PAYLOAD: u8 = 5;

/// Whether renetcode can be given this datagram. It reads the sequence number before it authenticates anything.
pub(super) fn is_sound_datagram(datagram: &[u8]) -> bool {
    let Some(prefix) = datagram.first() else { return false };
    // Over 8 bytes overrun its buffer, and 8 can overflow its replay window. No connection lives to need them.
    let sequence_bytes = usize::from(prefix >> 4);
    sequence_bytes < 8 && (1 + sequence_bytes + TAG_BYTES..=NETCODE_MAX_PACKET_BYTES).contains(&datagram.len())
}

/// Renetcode's kind of a datagram, if it can be given it.
pub(super) fn kind(datagram: &[u8]) -> Option<u8> {
    is_sound_datagram(datagram).then(|| datagram[0] & 0xf)
}

/// The kinds of renet packet that we send.
#[derive(Debug, PartialEq)]
pub(super) enum RenetPacket {
    Messages,
    Acks,
}

/// What this packet is, if renet can be given it.
///
/// Renet trusts the indices in slices, so none are let in: `Lanes` cuts long messages itself. Nor are empty
/// messages, which it stores without counting them against its memory limit.
pub(super) fn classify(packet: &[u8]) -> Option<RenetPacket> {
    let (kind, mut rest) = packet.split_first()?;
    match kind {
        0 => {
            let _sequence = varint(&mut rest)?;
            let &[_channel, high, low] = rest.split_off(..3)? else { return None };
            for _ in 0..u16::from_be_bytes([high, low]) {
                let _id = varint(&mut rest)?;
                let len = varint(&mut rest).filter(|&len| len > 0)?;
                rest.split_off(..usize::try_from(len).ok()?)?;
            }
            Some(RenetPacket::Messages)
        }
        4 => Some(RenetPacket::Acks),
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
pub(super) fn contain<T>(process: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(process)).ok()
}
