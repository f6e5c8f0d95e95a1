//! Processor time, beside rapier's bare step on the same scene. The two take turns, so they share every disturbance.

use std::time::{Duration, Instant};

use graftwork::Result;
use graftwork::net::{ClientId, Lab};
use graftwork::physics::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle};
use graftwork::prelude::*;

use crate::fields::{SECOND, field_with_setup, link, stats, walls, wander, with_wanderers};
use crate::table::Table;
use crate::table::Target::AtMost;

/// The same capsules with the same keys, in rapier alone and with its default settings.
pub struct Bare {
    world: PhysicsWorld,
    capsules: Vec<RigidBodyHandle>,
    reach: f32,
    tick: u64,
}

impl Bare {
    pub fn new(half_width: f32, players: u16) -> Self {
        let mut world = PhysicsWorld::new();
        for (centre, half) in walls(half_width) {
            world.insert_collider(ColliderBuilder::cuboid(half.x, half.y, half.z).translation(centre), None);
        }
        let add = |seat| {
            let body = RigidBodyBuilder::dynamic()
                .lock_rotations()
                .translation(Vec3::Y + capsules::seats::Seat(seat).offset());
            world.insert(body, ColliderBuilder::capsule_y(0.5, 0.5).friction(0.0)).0
        };
        Self { capsules: (0..players).map(add).collect(), world, reach: half_width - 2.0, tick: 0 }
    }

    pub fn place(&mut self, capsule: usize, position: Vec3) {
        self.world.bodies[self.capsules[capsule]].set_translation(position, true);
    }

    /// Times the step alone.
    pub fn step(&mut self) -> Duration {
        self.tick += 1;
        for (seat, capsule) in (0..).zip(&self.capsules) {
            let body = &mut self.world.bodies[*capsule];
            let wanted = wander(self.reach, seat, self.tick, body.translation()).direction() * 12.0;
            body.set_linvel(body.linvel().move_towards(wanted.with_y(body.linvel().y), 0.45), true);
        }
        timed(|| self.world.step()).0
    }
}

pub fn timed<T>(work: impl FnOnce() -> T) -> (Duration, T) {
    let start = Instant::now();
    let result = work();
    (start.elapsed(), result)
}

fn warmed_up(half_width: f32, players: u16, setup: fn(&mut App)) -> Result<(Lab, Vec<ClientId>, Bare)> {
    let mut lab = Lab::new(&with_wanderers(field_with_setup(half_width, "", setup)?, half_width - 2.0), link(1))?;
    let (clients, mut bare) = (lab.join_bots(players.into())?, Bare::new(half_width, players));
    lab.run(3 * SECOND)?;
    (0..3 * SECOND).for_each(|_| _ = bare.step());
    Ok((lab, clients, bare))
}

/// A client with no physics predicts nothing. That makes a crowd quick, and is all the same to the server.
fn on_the_server_only(app: &mut App) {
    if app.world().side() == Side::Server {
        capsules::setup(app);
    }
}

pub fn server_tick(table: &mut Table) -> Result<()> {
    const TICKS: u32 = 240;
    let (mut lab, _, mut bare) = warmed_up(50.0, 256, on_the_server_only)?;
    let (mut ours, mut theirs) = (Duration::ZERO, Duration::ZERO);
    for _ in 0..TICKS {
        lab.step_clients()?;
        theirs += bare.step();
        let (time, result) = timed(|| lab.step_server());
        ours += result.map(|()| time)?;
    }
    table.row("the server's mean tick with 256 clients, in bare steps", ours.div_duration_f64(theirs), "", AtMost(4.0));
    table.remark("- in time", format_args!("{:.2?} against {:.2?}", ours / TICKS, theirs / TICKS));
    Ok(())
}

/// An upper bound: all that the clients do, their first ticks and their packets too, is charged to the rollbacks.
pub fn rollback(table: &mut Table) -> Result<()> {
    const TICKS: u32 = 300;
    let (mut lab, clients, mut bare) = warmed_up(20.0, 64, capsules::setup)?;
    let totals = |lab: &Lab| {
        clients
            .iter()
            .map(|&it| stats(lab, it))
            .fold((0, 0), |sum, it| (sum.0 + it.ticks_replayed, sum.1 + it.rollbacks))
    };
    let (mut ours, mut theirs, before) = (Duration::ZERO, Duration::ZERO, totals(&lab));
    for _ in 0..TICKS {
        let (time, result) = timed(|| lab.step_clients());
        ours += result.map(|()| time)?;
        // The second is timed, as a replay's steps find the caches warm too.
        theirs += [bare.step(), bare.step()][1];
        lab.step_server()?;
    }
    let (replayed, rollbacks) = (totals(&lab).0 - before.0, totals(&lab).1 - before.1);
    let (ours, theirs) = (ours * 12 / replayed as u32, theirs * 12 / TICKS);
    table.row(
        "a 12-tick rollback among 64 players on 40 m by 40 m, in 12 bare steps",
        ours.div_duration_f64(theirs),
        "",
        AtMost(2.0),
    );
    table.remark(
        "- in time",
        format_args!(
            "{ours:.2?} against {theirs:.2?}; the mean rollback has {:.1} ticks",
            replayed as f64 / rollbacks as f64
        ),
    );
    Ok(())
}
