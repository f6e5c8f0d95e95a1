//! Names in messages, and what a misspelt one was meant to be.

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

/// `text` as a message shows it: in backticks, on one line, and cut if it is long.
pub(crate) fn quoted(text: &str) -> String {
    const SHOWN: usize = 60;
    let mut shown = String::from('`');
    for character in text.chars().take(SHOWN) {
        match character {
            '"' | '\'' | '\\' => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    shown + if text.chars().nth(SHOWN).is_some() { "…`" } else { "`" }
}

/// Without the differences between `Half Extents`, `halfExtents` and `half_extents`.
fn folded(name: &str) -> Option<String> {
    let letters = name.chars().filter(|c| !matches!(c, '_' | '-' | ' ')).flat_map(char::to_lowercase);
    (name.len() <= LONGEST).then(|| letters.collect())
}

fn score(written: &str, candidate: &str) -> Option<usize> {
    let [a, b] = [written, candidate].map(|name| name.chars().count());
    let (shorter, longer) = (a.min(b), a.max(b));
    let allowed = longer / 3;
    let edits = (longer - shorter <= allowed).then(|| strsim::osa_distance(written, candidate));
    let is_abbreviation = shorter >= 3 && (candidate.starts_with(written) || written.starts_with(candidate));
    // An abbreviation, such as `pos`, ranks after every slip.
    edits.filter(|&edits| edits <= allowed).or(is_abbreviation.then_some(LONGEST + longer - shorter))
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
