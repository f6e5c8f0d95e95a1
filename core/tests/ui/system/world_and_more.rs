use graftwork::prelude::*;

#[system]
fn fall(_: &mut World, _: Res<Time>) {}

#[system]
fn rise(_: &mut Context) {}

fn main() {}
