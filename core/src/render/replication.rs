//! Lets a server's meshes, materials, lights and clips reach its clients.

use super::{Color, HiddenNodes, Invisible, Light, LightKind, Material, Mesh, ModelAnimator, OnBone, Pattern};
use crate::net::generated::Registration;
use crate::net::{ReplicatedType, replicate_as, replicate_fields};

replicate_fields! {
    struct Color { r, g, b, a }
    struct Material { color, pattern, flow, glow, casts_shadow }
    struct Light { kind, color, intensity, range }
    struct Invisible {}
}

replicate_as! {
    HiddenNodes: Vec<String>, |nodes| nodes.0, |names| Some(Self(names));
    OnBone: String, |bone| bone.0, |name| Some(Self(name));
}

replicate_fields! {
    enum Mesh {
        0: Cuboid { half_extents },
        1: Ball { radius },
        2: Capsule { height, radius },
        3: Cylinder { height, radius },
        4: Model { path },
    }
    enum Pattern {
        0: Plain {},
        1: Checker { size, contrast },
        2: Stripes { size, contrast },
        3: Texture { path, size },
    }
    enum LightKind { 0: Point {}, 1: Spot { inner_degrees, outer_degrees }, 2: Sun {} }
}

macro_rules! looks {
    ($($ty:ty),*) => {$(
        inventory::submit! { Registration(|| [Some(ReplicatedType::of_look::<$ty>()), None]) }
    )*};
}

looks!(Mesh, Material, Light, ModelAnimator, HiddenNodes, OnBone, Invisible);
