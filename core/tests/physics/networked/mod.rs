//! Physics that must be the same in an app that stands alone, on a server and in prediction.

mod crowds;
mod extremes;
mod mechanics;
mod moving_target;
mod offline_against_server;
mod platforms;
mod predicted_characters;
mod pushed_character;
mod stairs;
mod steps;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use graftwork::net::{Game, Lab, Link, Player};
use graftwork::physics::Physics;
use graftwork::prelude::*;

use crate::yard::{Host, Yard};

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Idle(bool);

pub enum Either {
    Alone(Box<App>),
    Server(Box<Lab>),
}

impl Host for Either {
    fn app(&self) -> &App {
        match self {
            Self::Alone(app) => app,
            Self::Server(lab) => lab.server(),
        }
    }

    fn app_mut(&mut self) -> &mut App {
        match self {
            Self::Alone(app) => app,
            Self::Server(lab) => lab.server_mut(),
        }
    }

    fn tick(&mut self) -> graftwork::Result<()> {
        match self {
            Self::Alone(app) => app.tick(),
            Self::Server(lab) => lab.run(1),
        }
    }
}

fn alone() -> Yard<Either> {
    Yard(Either::Alone(Box::new(Yard::with(Physics::default()).0)))
}

fn on_a_server() -> Yard<Either> {
    let scene = Scene::from_ron(r#"(version: 1, prefabs: [(name: "player", components: { "Transform": () })])"#);
    let game = Game::new("yard", |app| _ = app.add_module(Physics::default()));
    let lab = Lab::new(&game.scene(scene.unwrap()).player::<Idle>("player"), Link::default());
    Yard(Either::Server(Box::new(lab.unwrap())))
}

/// Runs a test in an empty yard with gravity: in an app that stands alone, and then on a server.
fn on_both(test: impl Fn(&mut Yard<Either>)) {
    for (place, mut yard) in [("in an app that stands alone", alone()), ("on a server", on_a_server())] {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| test(&mut yard))) {
            eprintln!("that was {place}");
            resume_unwind(panic);
        }
    }
}

fn link() -> Link {
    Link::default().rtt_ms(150).jitter_ms(15).seed(1)
}

fn player(app: &App, name: &str) -> Entity {
    app.world().view::<(Entity, &Player)>().iter().find(|(_, it)| it.name() == name).expect("no such player").0
}

fn place(app: &App, entity: Entity) -> Vec3 {
    app.world().world_transform(entity).unwrap().position
}
