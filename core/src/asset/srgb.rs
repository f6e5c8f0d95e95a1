//! Between the bytes in which colours are written, and the linear values in which light adds up.

#[cfg(feature = "render")]
pub(crate) fn decode(byte: u8) -> f32 {
    static TABLE: std::sync::LazyLock<[f32; 256]> = std::sync::LazyLock::new(|| {
        std::array::from_fn(|byte| match byte as f32 / 255.0 {
            value @ ..0.040_45 => value / 12.92,
            value => ((value + 0.055) / 1.055).powf(2.4),
        })
    });
    TABLE[usize::from(byte)]
}

pub(crate) fn encode(linear: f32) -> u8 {
    // With libm, so that a level's text is the same on every system.
    let value = if linear < 0.003_130_8 { linear * 12.92 } else { 1.055 * libm::powf(linear, 1.0 / 2.4) - 0.055 };
    (value * 255.0).round() as u8
}
