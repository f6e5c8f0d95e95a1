//! The hierarchy that the tests share: `Node: Placed`, `Body` based on `Node`, and `Lens: Placed`.

use graftwork::prelude::*;

pub use crate::common::*;

#[hybrid_component]
pub trait Placed {
    fn height(&self) -> f32;

    fn lift(&mut self, by: f32);

    fn kind(&self) -> &'static str;

    fn describe(&self) -> String {
        format!("{} at {}", self.kind(), self.height())
    }
}

#[hybrid_component]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    pub y: f32,
}

#[hybrid_component]
impl Placed for Node {
    fn height(&self) -> f32 {
        self.y
    }

    fn lift(&mut self, by: f32) {
        self.y += by;
    }

    fn kind(&self) -> &'static str {
        "node"
    }
}

#[hybrid_component]
#[derive(Clone, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Body {
    pub mass: f64,
    #[base]
    pub node: Node,
}

#[hybrid_component]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lens(pub f32);

#[hybrid_component]
impl Placed for Lens {
    fn height(&self) -> f32 {
        self.0
    }

    fn lift(&mut self, by: f32) {
        self.0 += by;
    }

    fn kind(&self) -> &'static str {
        "lens"
    }
}

#[derive(Component, Clone, Debug, PartialEq)]
pub struct Wind(pub f32);

pub fn body(y: f32) -> Body {
    Body { mass: 2.0, node: Node { y } }
}

/// One body, one node and one lens, at heights 1, 2 and 3.
pub fn trio(world: &mut World) -> [Entity; 3] {
    [world.spawn(body(1.0)), world.spawn(Node { y: 2.0 }), world.spawn(Lens(3.0))]
}
