//! Two players who push one ball, and so cannot know each other's next keys.

use std::cell::Cell;

use capsules::controls::Controls;
use graftwork::Result;
use graftwork::net::Lab;
use graftwork::prelude::*;

use crate::fields::{SECOND, field, keys_along, link, named, player, position, seat, tick};
use crate::table::Target::AtLeast;
use crate::table::{Table, percent};

const SEEDS: u64 = 10;
const TICKS_A_KEY: u64 = 25;

const BALL: &str = r#"(name: "ball", prefab: "loose", components: {
    "Transform": (position: (0, 1.27, -3)),
    "RigidBody": (mass: 0.4, linear_damping: 0.2, angular_damping: 0.4),
    "Collider": (shape: Ball(radius: 1.27), restitution: 0.7),
})"#;

/// Heads for the ball, but changes its keys exactly 2.4 times a second.
fn chaser() -> impl Fn(&mut World, Entity) -> Controls {
    let held = [Cell::new(Controls::default()), Cell::default()];
    move |world, me| {
        let seat = seat(world, me);
        let held = &held[usize::from(seat)];
        if (tick(world) + 11 * u64::from(seat)).is_multiple_of(TICKS_A_KEY) {
            held.set(other_keys(world, me, held.get()));
        }
        held.get()
    }
}

fn other_keys(world: &World, me: Entity, held: Controls) -> Controls {
    let way = (position(world, named(world, "ball")) - position(world, me)).with_y(0.0).normalize_or(Vec3::X);
    let turn = if Random::new(tick(world)).below(2) == 0 { 0.79 } else { -0.79 };
    let keys = [0.0, turn, -turn].map(|angle| keys_along(Quat::from_rotation_y(angle) * way, 0.38));
    keys.into_iter().find(|keys| *keys != held).unwrap_or_default()
}

pub fn measure(table: &mut Table) -> Result<()> {
    for input_delay in [0, 2] {
        let (mut own, mut balls, mut touching) = (Vec::new(), Vec::new(), Vec::new());
        for seed in 1..=SEEDS {
            let mut lab = Lab::new(&field(15.0, BALL, |_| {})?.bot(chaser()).input_delay(input_delay), link(seed))?;
            let (client, _) = (lab.join_bot("first")?, lab.join_bot("second")?);
            lab.run(SECOND)?;
            let (ball, players) = (named(lab.server().world(), "ball"), ["first", "second"].map(|it| player(&lab, it)));
            let watches = [lab.watch(client, players[0])?, lab.watch(client, ball)?];
            for _ in 0..60 * SECOND {
                lab.run(1)?;
                let away =
                    |player| position(lab.server().world(), player).distance(position(lab.server().world(), ball));
                touching.push(away(players[0]).min(away(players[1])));
            }
            own.extend_from_slice(lab.accuracy(watches[0]).corrections());
            balls.extend_from_slice(lab.accuracy(watches[1]).corrections());
        }
        let case = if input_delay == 0 { "two players, one ball" } else { "the same with two ticks of input delay" };
        for (what, corrections) in [("own capsule", &own), ("ball", &balls)] {
            for (centimetres, least) in [(5.0, 98.0), (10.0, 99.0)] {
                let share = percent(corrections, |metres| 100.0 * metres < centimetres);
                table.row(
                    format_args!("{case}: {what} corrected by under {centimetres} cm"),
                    share,
                    "%",
                    AtLeast(least),
                );
            }
        }
        table.remark(
            "in those ticks",
            format_args!("a player is within 20 cm of the ball in {:.0}%", percent(&touching, |it| it < 2.0)),
        );
    }
    Ok(())
}
