use graftwork::prelude::*;

fn is_running(_: Res<Time>) {}

#[system(run_if = is_running)]
fn fall() {}

fn main() {}
