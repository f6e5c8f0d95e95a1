//! The spelling of words, numbers and escapes.

use std::borrow::Cow;
use std::str::FromStr;

use super::TokenKind;

/// The word that starts at `offset`; empty if none does.
#[inline]
pub(super) fn word(text: &str, offset: usize) -> &str {
    let rest = &text[offset..];
    let ascii = rest.bytes().position(|byte| !byte.is_ascii_alphanumeric() && byte != b'_').unwrap_or(rest.len());
    if rest.as_bytes().get(ascii).is_none_or(u8::is_ascii) {
        return &rest[..ascii];
    }
    &rest[..rest.find(|c| !continues_word(c)).unwrap_or(rest.len())]
}

fn continues_word(character: char) -> bool {
    character.is_alphanumeric() || unicode_ident::is_xid_continue(character)
}

/// Like [`word`], but after RON's `r#` it may also hold `.`, `+` and `-`.
#[inline]
pub(super) fn identifier(text: &str, offset: usize) -> &str {
    if !text.as_bytes()[..offset].ends_with(b"r#") {
        return word(text, offset);
    }
    let rest = &text[offset..];
    &rest[..rest.find(|c| !continues_word(c) && !matches!(c, '.' | '+' | '-')).unwrap_or(rest.len())]
}

/// Everything at `offset` that could be part of a number, so that `1.5m` is one fault.
pub(super) fn number(text: &str, offset: usize) -> &str {
    let rest = &text[offset..];
    &rest[..rest.bytes().position(|byte| !continues_number(byte)).unwrap_or(rest.len())]
}

#[inline]
fn continues_number(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'+' | b'-')
}

/// The place of the first quote, backslash or control character, eight bytes at a time. `None` near the end.
#[inline(always)]
pub(super) fn plain_text(bytes: &[u8]) -> Option<usize> {
    const EACH: u64 = u64::MAX / 255;
    let below = |word: u64, limit: u8| word.wrapping_sub(EACH * u64::from(limit)) & !word & (EACH * 0x80);
    bytes.as_chunks().0.iter().enumerate().find_map(|(index, &chunk)| {
        let word = u64::from_le_bytes(chunk);
        let equal = |byte: u8| below(word ^ (EACH * u64::from(byte)), 1);
        let stops = equal(b'"') | equal(b'\\') | below(word, b' ');
        (stops != 0).then(|| index * 8 + stops.trailing_zeros() as usize / 8)
    })
}

pub(super) fn names_non_finite(word: &str) -> bool {
    let word = without_suffix(word, &FLOAT_SUFFIXES);
    ["inf", "infinity", "nan"].iter().any(|name| word.eq_ignore_ascii_case(name))
}

/// The token and length of a number such as `12` or `-0.25`, if plain arithmetic gives its exact value.
#[inline(always)]
pub(super) fn short_number(bytes: &[u8]) -> Option<(TokenKind, u32, usize)> {
    const POWERS: [f64; 16] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    let negative = bytes.first() == Some(&b'-');
    let (mut at, mut mantissa) = (usize::from(negative), 0u64);
    let mut digits = |at: &mut usize| {
        let start = *at;
        while let Some(digit @ b'0'..=b'9') = bytes.get(*at) {
            mantissa = mantissa.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
            *at += 1;
        }
        *at - start
    };
    let whole = digits(&mut at);
    let point = bytes.get(at) == Some(&b'.');
    at += usize::from(point);
    let decimals = digits(&mut at);
    if whole == 0 || whole + decimals > 15 || bytes.get(at).is_some_and(|&byte| continues_number(byte)) {
        return None;
    }
    if !point && whole <= 9 && (mantissa != 0 || !negative) {
        let value = mantissa as i32;
        return Some((TokenKind::Whole, if negative { -value } else { value } as u32, at));
    }
    let value = mantissa as i64 as f64 / POWERS[decimals];
    // Rounding a second time is only wrong for a double that lies halfway between two floats.
    let halfway = value.to_bits() & 0x1fff_ffff == 0x1000_0000;
    (!halfway).then(|| (TokenKind::Decimal, (value as f32).to_bits() | u32::from(negative) << 31, at))
}

fn without_separators(digits: &str) -> Cow<'_, str> {
    if digits.contains('_') { digits.replace('_', "").into() } else { digits.into() }
}

const FLOAT_SUFFIXES: [&str; 2] = ["f32", "f64"];
const INTEGER_SUFFIXES: [&str; 10] = ["i8", "i16", "i32", "i64", "i128", "u8", "u16", "u32", "u64", "u128"];

fn without_suffix<'a>(digits: &'a str, suffixes: &[&str]) -> &'a str {
    suffixes.iter().find_map(|suffix| digits.strip_suffix(suffix)).unwrap_or(digits)
}

/// Whether a number that is written with no point and no exponent is negative, and its magnitude.
fn sign_and_magnitude(digits: &str) -> Option<(bool, u128)> {
    let digits = without_separators(without_suffix(digits, &INTEGER_SUFFIXES));
    let body = digits.strip_prefix(['-', '+']).unwrap_or(&digits);
    let radix = [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().find_map(|(p, r)| Some((body.strip_prefix(p)?, r)));
    let (body, radix) = radix.unwrap_or((body, 10));
    let magnitude = u128::from_str_radix(body, radix).ok().filter(|_| !body.starts_with('+'))?;
    Some((digits.starts_with('-'), magnitude))
}

fn decimal<F: FromStr>(digits: &str) -> Option<F> {
    without_separators(without_suffix(digits, &FLOAT_SUFFIXES)).parse().ok()
}

pub(super) fn integer(digits: &str) -> Option<i128> {
    match sign_and_magnitude(digits) {
        Some((true, magnitude)) => 0_i128.checked_sub_unsigned(magnitude),
        Some((false, magnitude)) => magnitude.try_into().ok(),
        None => {
            // Beyond 2^53 a float no longer says which whole number was meant.
            let value = decimal::<f64>(digits)?;
            (value.fract() == 0.0 && value.abs() < 9_007_199_254_740_992.0).then_some(value as i128)
        }
    }
}

pub(super) fn float<F: FromStr>(digits: &str) -> Option<F> {
    decimal(digits).or_else(|| {
        let (is_negative, magnitude) = sign_and_magnitude(digits)?;
        format!("{}{magnitude}", if is_negative { "-" } else { "" }).parse().ok()
    })
}

/// The character that the escapes `\xc3\xa9` spell in UTF-8, and their length. `after` follows the first backslash.
fn escaped_bytes(after: &str) -> Option<(char, usize)> {
    let mut bytes = Vec::new();
    (0..4).find_map(|index| {
        let escape = after.get(4 * index..4 * index + 3).filter(|_| index == 0 || after[..4 * index].ends_with('\\'));
        let digits = escape.and_then(|escape| escape.strip_prefix('x')).filter(|digits| !digits.starts_with('+'));
        // A malformed escape becomes 0xff, which is never valid UTF-8.
        bytes.push(digits.and_then(|digits| u8::from_str_radix(digits, 16).ok()).unwrap_or(0xff));
        Some((str::from_utf8(&bytes).ok()?.chars().next()?, 4 * index + 3))
    })
}

/// The character and the length of the escape that follows a backslash, as RON or JSON writes it.
pub(super) fn escape(after: &str) -> Option<(char, usize)> {
    let hex = |digits: &str| u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'));
    let simple = match after.as_bytes().first()? {
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        b'0' => '\0',
        byte @ (b'"' | b'\'' | b'\\' | b'/') => char::from(*byte),
        b'x' => return escaped_bytes(after),
        b'u' if after[1..].starts_with('{') => {
            let end = after.bytes().take(9).position(|byte| byte == b'}')?;
            return Some((char::from_u32(hex(&after[2..end])?)?, end + 1));
        }
        b'u' => {
            let high = hex(after.get(1..5)?)?;
            if let Some(character) = char::from_u32(high) {
                return Some((character, 5));
            }
            let low = hex(after.get(5..11)?.strip_prefix("\\u")?)?;
            return Some((char::decode_utf16([high as u16, low as u16]).next()?.ok()?, 11));
        }
        _ => return None,
    };
    Some((simple, 1))
}
