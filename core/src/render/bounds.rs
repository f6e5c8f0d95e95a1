//! Checks of the numbers that scene files give to this floor's types.

use std::fmt::Display;

use crate::{Error, ErrorKind, Result};

pub(super) fn positive(field: &str, value: f32) -> Result<()> {
    require(value > 0.0, field, value, "more than 0")
}

pub(super) fn at_least(field: &str, value: f32, least: f32) -> Result<()> {
    require(value >= least, field, value, format_args!("at least {least}"))
}

pub(super) fn fraction(field: &str, value: f32) -> Result<()> {
    require((0.0..=1.0).contains(&value), field, value, "from 0 to 1")
}

fn require(holds: bool, field: &str, value: f32, wanted: impl Display) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::new(ErrorKind::Invalid, format!("`{field}` is {value}; make it {wanted}"))) }
}
