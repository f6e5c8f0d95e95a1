use graftwork::prelude::*;

#[derive(Resource)]
#[resource(skip)]
struct Window;

#[derive(Resource)]
struct Title<'a>(&'a str);

fn main() {}
