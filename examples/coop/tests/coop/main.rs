//! The co-op game, played over a simulated network.

#[path = "../../assets/make_robot.rs"]
#[expect(dead_code, reason = "its `main` is for the command line")]
mod make_robot;
mod pilot;
mod playing;
mod rules;

use graftwork::net::{Lab, Link, Mine};
use graftwork::prelude::*;

const SECOND: u64 = 60;

fn lab(link: Link) -> Lab {
    Lab::new(&coop::game().unwrap().bot(pilot::think), link).unwrap()
}

fn bad_link() -> Link {
    Link::default().rtt_ms(150).jitter_ms(15).loss_percent(5.0).seed(1)
}

fn all<C: Component>(app: &App) -> Vec<Entity> {
    app.world().view_filtered::<Entity, With<C>>().iter().collect()
}

fn mine(app: &App) -> Entity {
    all::<Mine>(app)[0]
}

fn position(app: &App, entity: Entity) -> Vec3 {
    app.world().get::<Transform>(entity).unwrap().position
}

#[test]
fn the_robot_s_files_are_what_the_generator_writes() {
    for (path, bytes) in make_robot::files() {
        let is_same = std::fs::read(&path).unwrap() == bytes;
        assert!(is_same, "{path} is out of date: run `cargo run -p coop --example make_robot`");
    }
}
