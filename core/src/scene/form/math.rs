//! The file forms of vectors and rotations.

use glam::{DQuat, Quat, Vec2, Vec3, Vec4};

use super::{Authoring, Input, Output, Shape, codec};
use crate::scene::faults::Read;
use crate::scene::text::Provenance;

/// How far a quaternion's length may be from 1. It allows for components that are rounded to one decimal.
const LENGTH_TOLERANCE: f64 = 0.1;

const AXES: [&[&str]; 4] = [&["x"], &["y"], &["z"], &["w"]];

/// `(1, 2, 3)` or `(x: 1, y: 2, z: 3)`.
#[inline(always)]
fn read_vector<const N: usize>(input: Input<'_>, shape: fn() -> Shape) -> Read<[f32; N]> {
    input.node().short_floats().map_or_else(|| read_any_vector(input, shape), Ok)
}

fn read_any_vector<const N: usize>(input: Input<'_>, shape: fn() -> Shape) -> Read<[f32; N]> {
    let Some(mut items) = input.node().items() else { return read_axes(input, shape) };
    let (mut vector, mut outcome) = ([0.0; N], Ok(()));
    for axis in &mut vector {
        let item = items.next().ok_or_else(|| input.mismatch(shape))?;
        outcome = f32::read_form(input.inner(item)).map(|value| *axis = value).and(outcome);
    }
    if items.next().is_some() { Err(input.mismatch(shape)) } else { outcome.map(|()| vector) }
}

/// An axis that is left out keeps the value that the prefab gives it.
fn read_axes<const N: usize>(input: Input<'_>, shape: fn() -> Shape) -> Read<[f32; N]> {
    let inherited =
        input.under.split_first().map(|(&top, under)| read_any_vector::<N>(Input { top, under, ..input }, shape));
    let axes: [_; N] = Input { under: &[], ..input }.record(shape, |fields| {
        Ok(std::array::from_fn(|axis| match inherited {
            Some(vector) => fields.optional(AXES[axis], codec())?.map_or_else(|| Ok(vector?[axis]), Ok),
            None => fields.required(AXES[axis], codec()),
        }))
    })?;
    let mut vector = [0.0; N];
    for (axis, value) in vector.iter_mut().zip(axes) {
        *axis = value?;
    }
    Ok(vector)
}

fn write_vector(axes: &[f32], output: &mut Output<'_>) {
    output.tuple(|output| axes.iter().for_each(|axis| output.part(codec(), axis)));
}

macro_rules! vectors {
    ($($vector:ident $axes:literal)*) => {$(
        impl Authoring for $vector {
            #[inline]
            fn read_form(input: Input<'_>) -> Read<Self> {
                read_vector(input, Self::form_shape).map(Self::from_array)
            }

            fn write_form(&self, output: &mut Output<'_>) {
                write_vector(&self.to_array(), output);
            }

            fn form_shape() -> Shape {
                Shape::Vector(&AXES[..$axes])
            }
        }
    )*};
}
vectors!(Vec2 2 Vec3 3 Vec4 4);

/// Three numbers are degrees, four are a quaternion.
impl Authoring for Quat {
    fn read_form(input: Input<'_>) -> Read<Self> {
        let node = input.node();
        if let Some(degrees) = node.short_floats() {
            return Ok(from_degrees(degrees));
        }
        let input = Input { under: &[], ..input };
        if node.items().map_or_else(|| node.keys().count(), Iterator::count) != 4 {
            return read_vector(input, Self::form_shape).map(from_degrees);
        }
        let written = Self::from_array(read_vector(input, Self::form_shape)?);
        let precise = written.as_dquat();
        let (is_near, provenance) = ((precise.length() - 1.0).abs() <= LENGTH_TOLERANCE, node.document.provenance);
        // The quaternion is not normalised here, so that a save gives back the same bits.
        if (precise.length_squared() - 1.0).abs() < 2e-4 || is_near && provenance == Provenance::Saved {
            return Ok(written);
        }
        if precise.length_squared() == 0.0 {
            return Err(input.refused("four zeros are no quaternion; write three zeros for no rotation"));
        }
        if !is_near && provenance == Provenance::Typed {
            return Err(input.refused(format_args!(
                "four numbers are a quaternion, whose length must be 1 and not {:.2}; for degrees write three numbers, \
                 and decimals with a point, like `{}`",
                precise.length(),
                node.format().pick("(0, 22.5, 0)", "[0, 22.5, 0]"),
            )));
        }
        Ok(precise.normalize().as_quat())
    }

    fn write_form(&self, output: &mut Output<'_>) {
        write_vector(&self.to_array(), output);
    }

    fn form_shape() -> Shape {
        Shape::Rotation
    }
}

/// Turns about Z, then X, then Y. `libm` and doubles give the same bits on every platform and with every feature.
fn from_degrees(degrees: [f32; 3]) -> Quat {
    let half = |angle: f32| if angle == 0.0 { (0.0, 1.0) } else { libm::sincos(f64::from(angle).to_radians() / 2.0) };
    let [x, y, z] = degrees.map(half);
    let turn = DQuat::from_xyzw(0.0, y.0, 0.0, y.1) * DQuat::from_xyzw(x.0, 0.0, 0.0, x.1);
    (turn * DQuat::from_xyzw(0.0, 0.0, z.0, z.1)).as_quat()
}
