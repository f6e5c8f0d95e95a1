use graftwork::prelude::*;

#[derive(Component, Replicate)]
struct Turret {
    #[replicate(step = 0.5)]
    shells: u8,
    #[replicate(interpolate)]
    armed: bool,
    #[replicate(owner_only)]
    target: Entity,
}

fn main() {}
