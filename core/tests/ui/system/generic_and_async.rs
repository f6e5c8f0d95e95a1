use graftwork::prelude::*;

#[system]
fn count<T: Component>(_: Query<&T>) {}

#[system]
async fn load() {}

fn main() {}
