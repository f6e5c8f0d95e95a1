//! Large worlds: what stands still, a late joiner, and a thousand players.

use std::time::Duration;

use capsules::controls::Controls;
use graftwork::__private::net::rig;
use graftwork::Result;
use graftwork::net::{ClientId, Lab, Player, Stats};
use graftwork::physics::{RigidBody, Velocity};
use graftwork::prelude::*;

use crate::cost::{Bare, timed};
use crate::fields::{SECOND, field, link, placed, player, position, tick, with_wanderers};
use crate::table::Table;
use crate::table::Target::AtMost;

/// Points 2 m apart, in a square around the origin. With a `clearing`, none is within so many metres of either axis.
fn lattice(count: usize, clearing: f32) -> impl Iterator<Item = Vec3> {
    let side = count.isqrt().next_multiple_of(2) + 2;
    let metres = move |step: usize| {
        let centred = 2.0 * step as f32 + 1.0 - side as f32;
        centred + clearing.copysign(centred)
    };
    (0..count).map(move |it| Vec3::new(metres(it % side), 0.0, metres(it / side)))
}

fn crates(count: usize, clearing: f32, height: f32) -> String {
    let random = Random::new(1);
    let shifted = |point: Vec3| point + Vec3::new(random.range(-0.2..0.2), height, random.range(-0.2..0.2));
    lattice(count, clearing).map(|point| placed("crate", shifted(point))).collect()
}

/// Four players wander in a clearing, among pillars and sleeping crates. Returns the mean tick of the server and of a
/// client.
fn still_ticks(pillars: usize, sleepers: usize) -> Result<[Duration; 2]> {
    const PLAYERS: u32 = 4;
    const TICKS: u32 = 600;
    let pillar = |Vec3 { x, z, .. }| {
        let (x, shape) = (x + 1.0, "Cuboid(half_extents: (0.2, 1, 0.2))");
        format!(r#"(components: {{ "Transform": (position: ({x}, 1, {})), "Collider": (shape: {shape}) }}),"#, z + 1.0)
    };
    let entities = lattice(pillars, 24.0).map(pillar).collect::<String>() + &crates(sleepers, 24.0, 0.5);
    let mut lab = Lab::new(&with_wanderers(field(300.0, &entities, |_| {})?, 10.0), link(1))?;
    lab.run(5 * SECOND)?;
    lab.join_bots(PLAYERS as usize)?;
    lab.run(5 * SECOND)?;
    let [mut server, mut clients] = [Duration::ZERO; 2];
    for _ in 0..TICKS {
        let ((client_time, played), (server_time, served)) =
            (timed(|| lab.step_clients()), timed(|| lab.step_server()));
        played.and(served)?;
        (server, clients) = (server + server_time, clients + client_time);
    }
    Ok([server / TICKS, clients / TICKS / PLAYERS])
}

pub fn still(table: &mut Table) -> Result<()> {
    let (small, large) = (still_ticks(1000, 200)?, still_ticks(50_000, 10_000)?);
    for ((side, small), large) in ["the server's", "a client's"].into_iter().zip(small).zip(large) {
        let case = format_args!("50 times the scenery and sleeping crates: {side} tick grows by");
        table.row(case, large.div_duration_f64(small), " times", AtMost(5.0));
        table.remark("- in time", format_args!("{large:.2?} against {small:.2?}"));
    }
    Ok(())
}

/// The seconds from a client's first tick until `is_right` holds for all of the server's `entities`.
fn seconds_until(
    lab: &mut Lab,
    client: ClientId,
    mut entities: Vec<Entity>,
    is_right: impl Fn([(&World, Entity); 2]) -> bool,
) -> Result<f64> {
    let mut ticks = 0;
    while ticks < 60 * SECOND {
        let (server, world) = (lab.server().world(), lab.client(client).world());
        entities.retain(|&it| !lab.on_client(client, it).is_some_and(|copy| is_right([(server, it), (world, copy)])));
        if entities.is_empty() {
            break;
        }
        ticks += lab.run(1).map(|()| 1)?;
    }
    Ok(ticks as f64 / SECOND as f64)
}

/// 200 bytes that do not compress.
#[derive(Component, Replicate, Clone, PartialEq)]
struct Ledger(Vec<u64>);

pub fn late_joiner(table: &mut Table) -> Result<()> {
    let [mut joining, mut near, mut all, mut ledgers] = [0.0_f64; 4];
    for seed in 1..=3 {
        let game = field(300.0, &crates(10_000, 2.0, 1.5), |_| {})?.bot(|_: &mut World, _| Controls::default());
        let mut lab = Lab::new(&game, link(seed))?;
        lab.run(3 * SECOND)?;
        let (before, client) = (tick(lab.server().world()), lab.join_bot("late")?);
        joining = joining.max((tick(lab.server().world()) - before) as f64 / SECOND as f64);
        let (world, me) = (lab.server().world(), player(&lab, "late"));
        let crates: Vec<_> = world.view_filtered::<Entity, (With<RigidBody>, Without<Player>)>().iter().collect();
        let is_near = |&entity: &Entity| position(world, entity).distance(position(world, me)) <= 30.0;
        let (within, beyond) = crates.into_iter().partition(is_near);
        let is_in_place = |[a, b]: [(&World, Entity); 2]| position(a.0, a.1).distance(position(b.0, b.1)) < 0.01;
        let first = seconds_until(&mut lab, client, within, is_in_place)?;
        (near, all) = (near.max(first), all.max(first + seconds_until(&mut lab, client, beyond, is_in_place)?));

        let (mut lab, random) = (Lab::new(&field(50.0, "", |_| {})?, link(seed))?, Random::new(seed));
        let spawn = |_| lab.server_mut().world_mut().spawn(Ledger((0..25).map(|_| random.u64()).collect()));
        let entities = (0..1000).map(spawn).collect();
        lab.run(SECOND)?;
        let client = lab.join("late")?;
        let is_equal = |[a, b]: [(&World, Entity); 2]| a.0.get::<Ledger>(a.1).ok() == b.0.get(b.1).ok();
        ledgers = ledgers.max(seconds_until(&mut lab, client, entities, is_equal)?);
    }
    table.row("a late joiner among 10,000 settled crates: all within 30 m are right", near, " s", AtMost(1.0));
    table.remark("- all of them", format_args!("{all:.2} s"));
    table.remark("- from dialling to its first tick, where those times start", format_args!("{joining:.2} s"));
    table.row("a late joiner has 200 kB of state in 1,000 entities", ledgers, " s", AtMost(5.0));
    Ok(())
}

pub fn thousand(table: &mut Table) -> Result<()> {
    const PLAYERS: u16 = 1000;
    const TICKS: u32 = 600;
    let mut lab = Lab::new(&with_wanderers(field(500.0, "", |_| {})?, 498.0), link(1))?;
    let mut bare = Bare::new(500.0, PLAYERS);
    lab.join_bots(1)?;
    rig::join_lightweight_bots(&mut lab, usize::from(PLAYERS) - 1)?;
    // Each starts at a random place, and the first round of the slowest band passes.
    let players: Vec<_> = lab.server().world().view_filtered::<Entity, With<Player>>().iter().collect();
    let random = Random::new(1);
    for (index, player) in players.into_iter().enumerate() {
        let place = Vec3::new(random.range(-495.0..495.0), 1.0, random.range(-495.0..495.0));
        lab.server_mut().world_mut().get_mut::<Transform>(player)?.position = place;
        bare.place(index, place);
    }
    lab.run(10 * SECOND)?;
    (0..SECOND).for_each(|_| _ = bare.step());
    let sent = |lab: &Lab| lab.server().world().resource::<Stats>().map(|stats| stats.bytes_sent);
    let (mut ours, mut theirs, before) = (Duration::ZERO, Duration::ZERO, sent(&lab)?);
    for _ in 0..TICKS {
        lab.step_clients()?;
        theirs += bare.step();
        let (time, result) = timed(|| lab.step_server());
        ours += result.map(|()| time)?;
    }
    let case = "1,000 moving players on a square kilometre: the server's mean tick, in bare steps";
    table.row(case, ours.div_duration_f64(theirs), "", AtMost(3.0));
    table.remark("- in time", format_args!("{:.2?} against {:.2?}", ours / TICKS, theirs / TICKS));
    let world = lab.server().world();
    let moving = world.view::<(&Player, &Velocity)>().iter().filter(|(_, it)| it.linear.length() > 1.0).count();
    table.remark("- moving at the end", moving);
    let seconds = f64::from(TICKS) / SECOND as f64;
    table.row("- down", (sent(&lab)? - before) as f64 / f64::from(PLAYERS) / seconds / 1000.0, " kB/s", AtMost(6.0));
    Ok(())
}
