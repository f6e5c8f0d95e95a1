//! The bytes of a recording: a heading, and then frames whose checks tell a truncated file from a damaged one.
//!
//! | bytes | meaning |
//! |---|---|
//! | `GRAFTREC`, then 4 | the version, lowest byte first, as are all numbers here |
//! | 4, then 2 | a frame's length, and a check of that |
//! | the length, then 4 | a record, and a check of that |

use std::hash::Hasher;
use std::io::Read;

use crate::registry::Digest;
use crate::{Error, ErrorKind, Result};

const MAGIC: &[u8; 8] = b"GRAFTREC";

/// Raised whenever the meaning of any byte changes.
const VERSION: u32 = 2;

const MAX_RECORD_BYTES: usize = 64 << 20;

pub(super) fn heading() -> Vec<u8> {
    [&MAGIC[..], &VERSION.to_le_bytes()].concat()
}

/// Whether `file` starts as a recording does, as far as it goes.
pub(crate) fn is_recording(file: &mut impl Read) -> Result<bool> {
    let mut start = Vec::new();
    take(file, MAGIC.len(), &mut start)?;
    Ok(MAGIC.starts_with(&start))
}

/// Reads the heading, and returns the version. A file that ends within it passes, and then has no frame.
pub(super) fn check_heading(file: &mut impl Read) -> Result<u32> {
    if !is_recording(file)? {
        return Err(Error::new(ErrorKind::Invalid, "this is not a recording; `--record FILE` makes one"));
    }
    let mut version = Vec::new();
    take(file, size_of::<u32>(), &mut version)?;
    match version.try_into().map(u32::from_le_bytes) {
        Ok(version @ 1..=VERSION) => Ok(version),
        Err(_) => Ok(VERSION),
        Ok(other) => Err(Error::new(
            ErrorKind::Invalid,
            format!("this recording has version {other} of the format, and this program reads up to version {VERSION}"),
        )),
    }
}

pub(super) fn check<const N: usize>(bytes: &[u8]) -> [u8; N] {
    let mut digest = Digest::default();
    digest.write(bytes);
    let folded = (digest.finish() ^ digest.finish() >> 32).to_le_bytes();
    std::array::from_fn(|index| folded[index])
}

pub(super) fn write(out: &mut Vec<u8>, record: &[u8]) -> Result<()> {
    if record.len() > MAX_RECORD_BYTES {
        let message = format!("a recording holds scenes and values of up to {} MiB", MAX_RECORD_BYTES >> 20);
        return Err(Error::new(ErrorKind::Limit, message));
    }
    let length = (record.len() as u32).to_le_bytes();
    [&length, &check::<2>(&length)[..], record, &check::<4>(record)].iter().for_each(|it| out.extend_from_slice(it));
    Ok(())
}

pub(super) enum Frame<'a> {
    Record(&'a [u8]),
    Cut,
    Damaged,
}

/// Reads the next frame. It allocates no more than the file has bytes, whatever length the frame claims.
pub(super) fn read<'a>(file: &mut impl Read, buffer: &'a mut Vec<u8>) -> Result<Frame<'a>> {
    take(file, 6, buffer)?;
    let &[a, b, c, d, e, f] = &buffer[..] else { return Ok(Frame::Cut) };
    let length = u32::from_le_bytes([a, b, c, d]) as usize;
    if check(&[a, b, c, d]) != [e, f] || length > MAX_RECORD_BYTES {
        return Ok(Frame::Damaged);
    }
    take(file, length + 4, buffer)?;
    Ok(match buffer.split_last_chunk::<4>().filter(|(record, _)| record.len() == length) {
        Some((record, sum)) if check(record) == *sum => Frame::Record(record),
        Some(_) => Frame::Damaged,
        None => Frame::Cut,
    })
}

/// Replaces the buffer's contents with the next `count` bytes, or as many as there are.
fn take(file: &mut impl Read, count: usize, buffer: &mut Vec<u8>) -> Result<()> {
    buffer.clear();
    file.take(count as u64).read_to_end(buffer)?;
    Ok(())
}
