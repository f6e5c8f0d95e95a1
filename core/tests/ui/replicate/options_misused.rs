use graftwork::prelude::*;

#[derive(Component, Replicate)]
#[replicate(interpolate)]
struct Turret {
    #[replicate(precision = 0.1)]
    angle: f32,
    #[replicate(step = 0.0)]
    pitch: f32,
    #[replicate(skip, owner_only)]
    heat: f32,
}

#[derive(Replicate)]
enum Mood {
    Angry(#[replicate(interpolate)] f32),
}

fn main() {}
