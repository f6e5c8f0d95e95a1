//! The numbers that physics accepts. Rapier takes any, and then panics, drops a body through the floor or
//! leaves it hanging.

use std::fmt::Display;

use glam::{Quat, Vec3};

use crate::spatial::Transform;
use crate::{Error, ErrorKind, Result};

/// The least size, scale or mass.
pub(super) const SMALLEST: f32 = 1e-4;
/// The greatest magnitude of any number. Products of a few of these still fit an `f32`.
pub(super) const LARGEST: f32 = 1e7;

pub(super) fn invalid(message: impl Display) -> Error {
    Error::new(ErrorKind::Invalid, message)
}

pub(super) fn within(name: &str, value: f32, least: f32, most: f32) -> Result<()> {
    if (least..=most).contains(&value) {
        return Ok(());
    }
    Err(invalid(format_args!("`{name}` is {value:?}; it must be from {least} to {most}")))
}

pub(super) fn positive(name: &str, value: f32) -> Result<()> {
    within(name, value, SMALLEST, LARGEST)
}

pub(super) fn not_negative(name: &str, value: f32) -> Result<()> {
    within(name, value, 0.0, LARGEST)
}

pub(super) fn bounded(name: &str, value: f32) -> Result<()> {
    within(name, value, -LARGEST, LARGEST)
}

#[inline]
pub(super) fn each_within(name: &str, value: Vec3, least: f32, most: f32) -> Result<()> {
    if (value.cmpge(Vec3::splat(least)) & value.cmple(Vec3::splat(most))).all() {
        return Ok(());
    }
    let Vec3 { x, y, z } = value;
    Err(invalid(format_args!("`{name}` is ({x:?}, {y:?}, {z:?}); each number must be from {least} to {most}")))
}

#[inline]
pub(super) fn vector(name: &str, value: Vec3) -> Result<()> {
    each_within(name, value, -LARGEST, LARGEST)
}

/// Checks a direction, and returns it normalised.
pub(super) fn direction(name: &str, value: Vec3) -> Result<Vec3> {
    vector(name, value)?;
    value.try_normalize().ok_or_else(|| invalid(format_args!("`{name}` is zero; it must point somewhere")))
}

/// Checks a rotation, and returns it normalised. One that already is comes back bit for bit.
pub(super) fn rotation(name: &str, value: Quat) -> Result<Quat> {
    let length_squared = value.length_squared();
    if !length_squared.is_normal() {
        return Err(invalid(format_args!("`{name}` is {value}; it must be finite and not zero")));
    }
    Ok(if (length_squared - 1.0).abs() < 1e-5 { value } else { value.normalize() })
}

/// Checks a transform, and returns it with its rotation normalised.
pub(super) fn transform(value: &Transform) -> Result<Transform> {
    vector("position", value.position)?;
    vector("scale", value.scale)?;
    each_within("scale", value.scale.abs(), SMALLEST, LARGEST)?;
    Ok(Transform { rotation: rotation("rotation", value.rotation)?, ..*value })
}
