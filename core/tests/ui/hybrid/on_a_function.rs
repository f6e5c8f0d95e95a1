use graftwork::prelude::*;

#[hybrid_component]
fn height() -> f32 {
    0.0
}

fn main() {
    height();
}
