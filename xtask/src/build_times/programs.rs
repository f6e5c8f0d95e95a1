//! One program, written for each framework.

/// What both print.
pub const PRINTS: &str = "29970000";

/// Of ten, eight are components, one is a resource and one a message. Both frameworks spell them alike.
pub fn types(count: usize) -> String {
    let item = |number: usize| {
        let kind = ["Resource", "Message"].get(number % 10).unwrap_or(&"Component");
        format!("#[derive({kind})]\npub struct Type{number} {{ pub speed: f32, pub count: u32, pub is_on: bool }}\n")
    };
    (0..count).map(item).collect()
}

pub const GRAFTWORK: &str = "use graftwork::prelude::*;

#[derive(Component)]
struct Position(u64);

#[derive(Component)]
struct Speed(u64);

#[derive(Resource)]
struct Total(u64);

#[system]
fn advance(mut movers: Query<(&mut Position, &Speed)>) {
    for (position, speed) in movers.iter_mut() {
        position.0 += speed.0;
    }
}

#[system(after = advance)]
fn sum(positions: Query<&Position>, mut total: ResMut<Total>) {
    total.0 = positions.iter().map(|position| position.0).sum();
}

fn main() {
    let mut app = App::new();
    app.discover(module_path!());
    app.world_mut().insert_resource(Total(0));
    for speed in 0..1000 {
        app.world_mut().spawn((Position(0), Speed(speed)));
    }
    for _ in 0..60 {
        app.tick().unwrap();
    }
    println!(\"{}\", app.world().resource::<Total>().unwrap().0);
}
";

pub const BEVY: &str = "use bevy_ecs::prelude::*;

#[derive(Component)]
struct Position(u64);

#[derive(Component)]
struct Speed(u64);

#[derive(Resource)]
struct Total(u64);

fn advance(mut movers: Query<(&mut Position, &Speed)>) {
    for (mut position, speed) in movers.iter_mut() {
        position.0 += speed.0;
    }
}

fn sum(positions: Query<&Position>, mut total: ResMut<Total>) {
    total.0 = positions.iter().map(|position| position.0).sum();
}

fn main() {
    let (mut world, mut schedule) = (World::new(), Schedule::default());
    schedule.add_systems((advance, sum.after(advance)));
    world.insert_resource(Total(0));
    for speed in 0..1000 {
        world.spawn((Position(0), Speed(speed)));
    }
    for _ in 0..60 {
        schedule.run(&mut world);
    }
    println!(\"{}\", world.resource::<Total>().0);
}
";
