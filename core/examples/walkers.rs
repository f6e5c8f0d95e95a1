//! A whole networked game, played in the Lab.

use graftwork::net::{Game, Lab, Link, Mine};
use graftwork::prelude::*;

#[derive(Component, Input, Clone, Default, PartialEq)] // one value a tick, on the entity that a player steers
struct Controls {
    #[input(range = -1..=1)]
    x: i8,
}

#[hybrid_component]
#[derive(Authoring, Replicate, Clone, PartialEq)]
struct Pawn {
    #[replicate(step = 0.001, interpolate)]
    x: f32,
    speed: f32,
} // also: owner_only, skip

#[derive(Message, Clone)]
#[message(net = to_server)] // an RPC (or to_client); on arrival its sender is the connection's entity
struct Wave {
    times: u8,
}

#[system(stage = Input)] // on clients; with a window, it would read Res<Keyboard> and Res<Mouse>
fn steer(mut controls: Single<&mut Controls, With<Mine>>) {
    controls.x = 1;
}

#[system(stage = Predict)] // on the server; on a client, unasked, only for what it predicts
fn walk(time: Res<Time>, mut pawns: Query<(&Controls, &mut Pawn)>) {
    for (controls, pawn) in pawns.iter_mut() {
        pawn.x += f32::from(controls.x) * pawn.speed * time.dt();
    }
}

fn setup(app: &mut App) {
    app.discover(module_path!());
}

const LEVEL: &str = r#"(version: 1, prefabs: [(name: "player", components: { "Pawn": (x: 0, speed: 2) })])"#;

fn main() -> graftwork::Result<()> {
    let game = Game::new("walkers", setup).scene(Scene::from_ron(LEVEL)?).player::<Controls>("player");
    // A binary now calls game.run(), which brings the command line, the sockets and the window. A test:
    let mut lab = Lab::new(&game, Link::default().rtt_ms(150).loss_percent(5.0).seed(1))?;
    let client = lab.join("first")?;
    lab.run(300)?; // ticks
    let x = |app: &App| app.world().view::<&Pawn>().iter().map(|pawn| pawn.x).sum::<f32>();
    assert!(x(lab.client(client)) > x(lab.server()) && x(lab.server()) > 5.0); // the client is ahead
    Ok(())
}
