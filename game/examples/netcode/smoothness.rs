//! What a player would see at once: stutter, and a stack that falls.

use std::time::Duration;

use graftwork::Result;
use graftwork::net::Lab;
use graftwork::physics::RigidBody;
use graftwork::prelude::*;

use crate::fields::{SECOND, field, link, placed, position};
use crate::table::Target::{AtLeast, AtMost};
use crate::table::{Table, percent};

/// Of so many, some are in every snapshot and the rest in every third.
const DRONES: usize = 40;

#[derive(Component)]
struct Drone;

#[system(side = Server)]
fn fly(time: Res<Time>, mut drones: Query<&mut Transform, With<Drone>>) {
    drones.iter_mut().for_each(|place| place.position.x += 5.0 * time.dt());
}

pub fn interpolation(table: &mut Table) -> Result<()> {
    let mut steps = Vec::new();
    for seed in 1..=5 {
        let mut lab = Lab::new(&field(20.0, "", |app| _ = app.discover(module_path!()))?, link(seed))?;
        let client = lab.join("first")?;
        let spawn = |row| (Transform::from_position(Vec3::new(-150.0, 5.0, row as f32)), Drone);
        let drones: Vec<_> = (0..DRONES).map(|row| lab.server_mut().world_mut().spawn(spawn(row))).collect();
        lab.run(2 * SECOND)?;
        let drawn = |lab: &Lab| -> Vec<f32> {
            let on_client = drones.iter().map(|&drone| lab.on_client(client, drone).expect("it has arrived"));
            on_client
                .map(|drone| lab.client(client).world().drawn_transform(drone).expect("it has a place").position.x)
                .collect()
        };
        for _ in 0..60 * 144 {
            let before = drawn(&lab);
            lab.run_frame(Duration::from_secs(1) / 144)?;
            steps.extend(drawn(&lab).into_iter().zip(before).map(|(now, before)| now - before));
        }
    }
    let backwards = steps.iter().filter(|&&step| step < 0.0).count();
    table.row("interpolated at 144 frames a second: steps backwards", backwards as f64, "", AtMost(0.0));
    table.row(
        "interpolated at 144 frames a second: frames stalled",
        percent(&steps, |step| step == 0.0),
        "%",
        AtMost(1.0),
    );
    Ok(())
}

pub fn stack(table: &mut Table) -> Result<()> {
    let place = |level: u8| Vec3::new(4.0 + 0.02 * f32::from(level % 3), 0.76 + 1.52 * f32::from(level), 0.0);
    let crates: String = (0..10).map(|level| placed("crate", place(level))).collect();
    let mut lab = Lab::new(&field(20.0, &crates, |_| {})?, link(1))?;
    let client = lab.join("first")?;
    lab.run(60 * SECOND)?;
    let standing = |app: &App| {
        let bodies = app.world().view_filtered::<Entity, With<RigidBody>>();
        let is_there = |level: &u8| bodies.iter().any(|it| position(app.world(), it).distance(place(*level)) < 0.4);
        (0..10).filter(is_there).count()
    };
    let least = standing(lab.server()).min(standing(lab.client(client)));
    table.row("a stack of ten crates: in place after a minute, on both sides", least as f64, "", AtLeast(10.0));
    Ok(())
}
