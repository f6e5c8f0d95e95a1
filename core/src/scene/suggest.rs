//! What a misspelt name was meant to be.

use super::text::quoted;

/// How many names a search for a suggestion goes through, where a file decides how many there are.
pub(crate) const COMPARED: usize = 2000;

/// Longer names are not compared, which bounds the cost.
const LONGEST: usize = 64;

/// The candidate that is a plausible slip away from `written`. Of equals, the first.
pub(crate) fn closest<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let written = folded(written)?;
    let scored =
        candidates.into_iter().filter_map(|candidate| Some((score(&written, &folded(candidate)?)?, candidate)));
    scored.min_by_key(|&(score, _)| score).map(|(_, candidate)| candidate)
}

/// "did you mean `x`?", or else the choices. `plural` says what they are.
pub(crate) fn advice<'a>(written: &str, plural: &str, candidates: impl Iterator<Item = &'a str> + Clone) -> String {
    const LISTED: usize = 16;
    if let Some(meant) = closest(written, candidates.clone()) {
        return format!("did you mean {}?", quoted(meant));
    }
    let listed: Vec<_> = candidates.clone().take(LISTED).map(quoted).collect();
    match candidates.count() {
        0 => format!("there are no {plural}"),
        count if count > LISTED => format!("the {plural} are {} and {} more", listed.join(", "), count - LISTED),
        _ => format!("the {plural} are {}", listed.join(", ")),
    }
}

/// Without the differences between `Half Extents`, `halfExtents` and `half_extents`.
fn folded(name: &str) -> Option<Vec<char>> {
    let letters = name.chars().filter(|c| !matches!(c, '_' | '-' | ' ')).flat_map(char::to_lowercase);
    (name.len() <= LONGEST).then(|| letters.collect())
}

fn score(written: &[char], candidate: &[char]) -> Option<usize> {
    let (shorter, longer) = (written.len().min(candidate.len()), written.len().max(candidate.len()));
    let allowed = longer / 3;
    let edits = (longer - shorter <= allowed).then(|| edits(written, candidate)).filter(|&edits| edits <= allowed);
    // An abbreviation, such as `pos`, ranks after every slip.
    edits.or((shorter >= 3 && written[..shorter] == candidate[..shorter]).then_some(LONGEST + longer - shorter))
}

/// Insertions, deletions, replacements and swaps of neighbours.
fn edits(a: &[char], b: &[char]) -> usize {
    let mut rows: [Vec<usize>; 3] = std::array::from_fn(|_| (0..=b.len()).collect());
    for i in 1..=a.len() {
        rows.rotate_left(1);
        let [before, above, row] = &mut rows;
        row[0] = i;
        for j in 1..=b.len() {
            row[j] = (above[j - 1] + usize::from(a[i - 1] != b[j - 1])).min(above[j] + 1).min(row[j - 1] + 1);
            if i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1] {
                row[j] = row[j].min(before[j - 2] + 1);
            }
        }
    }
    rows[2][b.len()]
}

#[cfg(test)]
mod tests {
    use super::closest;

    #[test]
    fn slips_other_cases_and_abbreviations_are_recognised_and_strangers_are_not() {
        let meant = |written| closest(written, ["delay", "position", "half_extents", "x"]);
        assert_eq!(meant("dealy"), Some("delay"));
        assert_eq!(meant("HalfExtents"), Some("half_extents"));
        assert_eq!(meant("pos"), Some("position"));
        assert_eq!((meant("y"), meant("colour"), meant("")), (None, None, None));
    }
}
