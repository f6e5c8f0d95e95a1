use graftwork::prelude::*;

#[derive(Component)]
#[component(sparse = true, outside, outside, name = Stunned, on_add)]
struct Stunned;

#[derive(Component)]
#[component(clone)]
struct Burning {
    #[component(sparse)]
    ticks: u32,
}

fn main() {}
