//! One input as several pieces. They are parted by a mark and not counted, so that a mutation spoils only one.

pub const MARK: &[u8] = b"\n--\n";

/// Each piece's first byte, which says what it is, and the rest.
pub fn pieces(input: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    let mut rest = Some(input);
    let next = move || {
        let bytes = rest?;
        let end = bytes.windows(MARK.len()).position(|window| window == MARK);
        rest = end.map(|end| &bytes[end + MARK.len()..]);
        Some(&bytes[..end.unwrap_or(bytes.len())])
    };
    std::iter::from_fn(next).filter_map(|piece| piece.split_first().map(|(&kind, rest)| (kind, rest)))
}

pub fn join(pieces: impl IntoIterator<Item = (u8, Vec<u8>)>) -> Vec<u8> {
    pieces.into_iter().flat_map(|(kind, bytes)| [&[kind], &bytes[..], MARK].concat()).collect()
}

/// Numbers as the reliable lane and recordings have them: zigzagged, in seven bits a byte.
pub fn pack(words: &[i64]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for mut number in words.iter().map(|word| ((word << 1) ^ (word >> 63)).cast_unsigned()) {
        while number >= 0x80 {
            bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        bytes.push(number as u8);
    }
    bytes
}

pub fn unpack(bytes: &[u8]) -> Vec<i64> {
    let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |number, byte| number << 7 | u64::from(byte & 0x7f));
    let numbers = bytes.split_inclusive(|&byte| byte < 0x80).map(number);
    numbers.map(|number| (number >> 1).cast_signed() ^ -(number & 1).cast_signed()).collect()
}

/// The mark, and packed words at which arithmetic goes wrong, as integers and as the bits of floats.
pub fn words() -> impl Iterator<Item = Vec<u8>> {
    let integers = [i64::MIN, i64::MAX, i32::MIN.into(), u32::MAX.into(), 4096, 1 << 20, (1 << 20) + 3, 1 << 35];
    let floats = [f32::NAN, f32::INFINITY, f32::MAX, f32::MIN_POSITIVE, -1.0, 9e6].map(|it| it.to_bits().into());
    let all = integers.into_iter().chain(floats).chain([f64::NAN.to_bits().cast_signed()]);
    all.map(|word| pack(&[word])).chain([MARK.to_vec()])
}
