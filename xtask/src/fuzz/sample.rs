//! Chooses the few inputs of a corpus that are worth keeping as tests.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::target::Target;

/// Files with any other name were put there by hand, and stay.
const PREFIX: &str = "sample-";

const MOST_BYTES: usize = 24_000;
const MOST_INPUTS: usize = 24;
/// What running any input costs, in bytes.
const OVERHEAD: usize = 500;

struct Input<'a> {
    path: &'a str,
    bytes: usize,
    edges: Vec<u32>,
}

pub fn renew(target: &Target) -> Result<()> {
    // Only a set cover reports all that each input covers. It is slow, so a plain merge thins the corpus first.
    merge(target, "-merge=1", "thinned", &[Path::new("corpus"), Path::new("seeds"), &target.kept])?;
    let report = fs::read_to_string(merge(target, "-set_cover_merge=1", "cover", &[Path::new("thinned")])?)?;
    let inputs = read(&report).context("cannot read libFuzzer's report of the merge")?;
    let chosen: Vec<_> = choose(inputs).iter().map(|it| fs::read(target.work.join(it))).collect::<Result<_, _>>()?;
    for file in fs::read_dir(&target.kept)? {
        let file = file?;
        if file.file_name().to_string_lossy().starts_with(PREFIX) {
            fs::remove_file(file.path())?;
        }
    }
    (1..)
        .zip(chosen)
        .try_for_each(|(rank, bytes)| Ok(fs::write(target.kept.join(format!("{PREFIX}{rank:02}")), bytes)?))
}

/// Makes the folder `into` anew, and returns the file of libFuzzer's report.
fn merge(target: &Target, kind: &str, into: &str, from: &[&Path]) -> Result<PathBuf> {
    let (merged, report) = (target.work.join(into), target.work.join("merge-report"));
    _ = (fs::remove_dir_all(&merged), fs::remove_file(&report));
    fs::create_dir(&merged)?;
    let mut merge = target.command();
    merge.args([kind, "-use_counters=0", "-merge_control_file=merge-report", into]).args(from);
    let (has_passed, _) = target.run(&mut merge)?;
    ensure!(has_passed, "the merge failed; see {}", target.log().display());
    Ok(report)
}

/// Two counts, the inputs' paths, and then the lines of each input. One that failed has no `FT` line.
fn read(report: &str) -> Option<Vec<Input<'_>>> {
    let mut lines = report.lines();
    let count = lines.next()?.parse().ok()?;
    let paths: Vec<_> = lines.by_ref().skip(1).take(count).collect();
    let (mut inputs, mut bytes) = (Vec::new(), 0);
    for line in lines {
        let mut words = line.split(' ');
        match (words.next()?, words.next()?.parse::<usize>().ok()?) {
            ("STARTED", _) => bytes = words.next()?.parse().ok()?,
            ("FT", index) => {
                let edges = words.map(|word| word.parse().ok()).collect::<Option<_>>()?;
                inputs.push(Input { path: paths.get(index)?, bytes, edges });
            }
            _ => {}
        }
    }
    Some(inputs)
}

/// Again and again, the one that adds the most edges for its size.
fn choose(mut inputs: Vec<Input<'_>>) -> Vec<&str> {
    let (mut chosen, mut room) = (Vec::new(), MOST_BYTES);
    while chosen.len() < MOST_INPUTS {
        inputs.retain(|input| input.bytes <= room && !input.edges.is_empty());
        let Some(best) = inputs.iter().max_by_key(|it| it.edges.len() * MOST_BYTES / (it.bytes + OVERHEAD)) else {
            break;
        };
        let covered: HashSet<_> = best.edges.iter().copied().collect();
        chosen.push(best.path);
        room -= best.bytes;
        inputs.iter_mut().for_each(|input| input.edges.retain(|edge| !covered.contains(edge)));
    }
    chosen
}

#[test]
fn what_fails_is_too_large_or_adds_nothing_is_left_out() {
    let report = "5\n0\nsmall\nfails\nwide\nhuge\nother\nSTARTED 0 5\nFT 0 1\nCOV 0 7\nSTARTED 1 6\n\
        STARTED 2 9\nFT 2 1 2 3\nCOV 2\nSTARTED 3 90000\nFT 3 1 2 3 4 5\nCOV 3\nSTARTED 4 9\nFT 4 3 4\nCOV 4\n";
    assert_eq!(choose(read(report).unwrap()), ["wide", "other"]);
}
