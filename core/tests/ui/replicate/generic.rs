use graftwork::prelude::*;

#[derive(Replicate)]
struct Pair<T>(T, T);

#[derive(Component, Replicate)]
struct Eyes(Pair<f32>);

fn main() {}
