//! Recordings. The framing is written here from the manual, so that changed records pass their checks.

use std::sync::LazyLock;

use graftwork::__private::net::rig;

use crate::game::{self, game};
use crate::{NUMBERS, Subject, script, words_of};

/// Recordings of either version.
pub const REPLAY: Subject = Subject { run, seeds, words: || script::words().chain(words_of(NUMBERS)).collect() };

/// An input's first byte says what the rest is: a file, its records, or its records after an honest first one.
const FILE: u8 = 0;
const RECORDS: u8 = 1;
const LATER_RECORDS: u8 = 2;

/// With this bit, records are given the heading of version 1.
const OLD: u8 = 0x80;

const HEADING: usize = 12;
const SCENE: u8 = 4;
const HASH: u8 = 7;
const ENTERED: u8 = 10;

const MOST_RECORDS: usize = 100;

static HONEST: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let file = tempfile::NamedTempFile::new().unwrap();
    let recorded = rig::record(&game(), file.reopen().unwrap(), |lab| {
        let bots = lab.join_bots(2)?;
        lab.run(6)?;
        game::speak_up(lab.client_mut(bots[0]).world_mut());
        lab.run(4)?;
        lab.leave(bots[1]);
        lab.run(3)
    });
    recorded.unwrap();
    std::fs::read(file.path()).unwrap()
});

/// Each one's kind and bytes.
fn honest_records() -> impl Iterator<Item = (u8, &'static [u8])> {
    let mut rest = &HONEST[HEADING..];
    std::iter::from_fn(move || {
        let length = u32::from_le_bytes(*rest.first_chunk()?) as usize;
        let frame = rest.split_off(..6 + length + 4)?;
        Some((frame[6], &frame[7..6 + length]))
    })
}

fn check(bytes: &[u8]) -> [u8; 8] {
    let hash =
        bytes.iter().fold(0xcbf2_9ce4_8422_2325_u64, |hash, &it| (hash ^ u64::from(it)).wrapping_mul(0x100_0000_01b3));
    (hash ^ hash >> 32).to_le_bytes()
}

fn frame((kind, bytes): (u8, &[u8])) -> Vec<u8> {
    let (length, record) = ((1 + bytes.len() as u32).to_le_bytes(), [&[kind], bytes].concat());
    [&length, &check(&length)[..2], &record, &check(&record)[..4]].concat()
}

fn run(input: &[u8]) -> bool {
    let Some((form, rest)) = input.split_first() else { return false };
    let file = if form % 3 == FILE {
        rest.to_vec()
    } else {
        let start = honest_records().take((form % 3 == LATER_RECORDS).into());
        let frames = start.map(frame).chain(script::pieces(rest).take(MOST_RECORDS).map(frame));
        let heading = if form & OLD == 0 { &HONEST[..HEADING] } else { b"GRAFTREC\x01\0\0\0" };
        heading.iter().copied().chain(frames.flatten()).collect()
    };
    rig::replay(&game(), file).is_ok_and(|ticks| ticks > 0)
}

fn seeds() -> Vec<Vec<u8>> {
    let mut records: Vec<_> = honest_records().map(|(kind, bytes)| (kind, bytes.to_vec())).collect();
    let whole = script::join(records.clone());
    // A hash would end the check of each changed replay.
    records.retain(|(kind, _)| *kind != HASH);
    let start: serde_json::Value = serde_json::from_slice(&records.remove(0).1).unwrap();
    let later = script::join(records.clone());
    records.insert(records.len() / 2, (SCENE, start["sources"].to_string().into()));
    records.insert(records.len() - 1, (ENTERED, start["sources"].to_string().into()));
    let seeds =
        [(FILE, HONEST.clone()), (RECORDS, whole), (LATER_RECORDS, later), (LATER_RECORDS, script::join(records))];
    seeds.map(|(form, rest)| [vec![form], rest].concat()).into()
}
