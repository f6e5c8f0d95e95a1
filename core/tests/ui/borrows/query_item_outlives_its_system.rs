use graftwork::prelude::*;

#[derive(Component)]
struct Health(i32);

#[system]
fn keep(healths: Query<&'static Health>, mut kept: ResMut<Vec<&'static Health>>) {
    kept.extend(healths);
}

fn main() {}
