//! Range checks for the numbers that scene files give to the types of this module.

use std::fmt::Display;

use crate::{Error, ErrorKind, Result};

pub(super) fn positive(field: &str, value: f32) -> Result<()> {
    require(value > 0.0, field, value, "more than 0")
}

pub(super) fn at_least(field: &str, value: f32, least: f32) -> Result<()> {
    require(value >= least, field, value, format_args!("at least {least}"))
}

pub(super) fn fraction(field: &str, value: f32) -> Result<()> {
    within(field, value, 1.0)
}

pub(super) fn within(field: &str, value: f32, most: f32) -> Result<()> {
    require((0.0..=most).contains(&value), field, value, format_args!("from 0 to {most}"))
}

fn require(holds: bool, field: &str, value: f32, wanted: impl Display) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::new(ErrorKind::Invalid, format!("`{field}` is {value}; make it {wanted}"))) }
}
