use graftwork::prelude::*;

#[system(after = clim)]
fn fall() {}

#[system]
fn climb() {}

fn main() {}
