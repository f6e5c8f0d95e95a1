//! Whole UDP payloads, and how often each thing is in them.

use std::collections::{BTreeMap, BTreeSet};

use capsules::home::Home;
use capsules::round::Phase;
use graftwork::Result;
use graftwork::net::{ClientId, Game, Lab, Player};
use graftwork::physics::{RigidBody, Velocity};
use graftwork::prelude::*;

use crate::fields::{SECOND, field, link, placed, player, position, stats, tick, with_wanderers};
use crate::table::Table;
use crate::table::Target::{AtLeast, AtMost};

const TICKS_A_SNAPSHOT: u64 = 3;

/// Freshness is followed for this many of the clients.
const FOLLOWED: usize = 8;

pub fn spread_out(table: &mut Table) -> Result<()> {
    measure(table, "64 players spread out", &with_wanderers(field(50.0, "", |_| {})?, 48.0), 64, [5, 10], 6.0)
}

/// From the first crowd in the middle, into the next round.
pub fn arena(table: &mut Table) -> Result<()> {
    measure(table, "64 bots in the arena", &capsules::game()?.bot(capsules::bots::race), 64, [0, 30], 8.0)
}

/// Throws each crate up once a second, so that none ever rests.
#[system(stage = Predict)]
fn toss(time: Res<Time>, mut crates: Query<(&Home, &mut Velocity), Without<Player>>) {
    for (Home(home), velocity) in crates.iter_mut() {
        let number = (home.position.x * 7.0 + home.position.z * 131.0).abs() as u64;
        if (time.tick() + number).is_multiple_of(SECOND) {
            let random = Random::new(time.tick() << 16 | number);
            let [a, b] = [(); 2].map(|()| Vec3::from_array([(); 3].map(|()| random.range(-2.0..2.0))));
            *velocity = Velocity { linear: a.with_y(4.0), angular: b };
        }
    }
}

pub fn among_bodies(table: &mut Table) -> Result<()> {
    let place = |number: u8| Vec3::new(f32::from(number % 20) * 3.0 - 28.5, 3.0, f32::from(number / 20) * 6.0 - 27.0);
    let crates: String = (0..200).map(|number| placed("crate", place(number))).collect();
    let game = with_wanderers(field(30.0, &crates, |app| _ = app.discover(module_path!()))?, 28.0);
    measure(table, "16 players and 200 tumbling crates", &game, 16, [3, 10], 20.0)
}

pub fn at_rest(table: &mut Table) -> Result<()> {
    let crates: String = (0..200_u8)
        .map(|it| placed("crate", Vec3::new(f32::from(it % 20) * 2.0 - 20.0, 1.0, f32::from(it / 20) * 2.0 + 9.0)))
        .collect();
    let mut lab = Lab::new(
        &field(50.0, &crates, |_| {})?.bot(|_: &mut World, _| capsules::controls::Controls::default()),
        link(1),
    )?;
    let clients = lab.join_bots(16)?;
    lab.run(5 * SECOND)?;
    let [down, _] = rates(&mut lab, &clients, 10, |lab| lab.run(SECOND))?;
    table.row("down, 16 players and 200 crates at rest", down, " kB/s", AtMost(1.5));
    Ok(())
}

fn measure(
    table: &mut Table,
    case: &str,
    game: &Game,
    players: usize,
    [warm_up, seconds]: [u64; 2],
    most: f64,
) -> Result<()> {
    let mut lab = Lab::new(game, link(1))?;
    let clients = lab.join_bots(players)?;
    lab.run(warm_up * SECOND)?;
    let followed: Vec<_> =
        (1..).zip(&clients).take(FOLLOWED).map(|(number, &it)| (it, player(&lab, &format!("bot-{number}")))).collect();
    let mut fewest = [u64::MAX; 2];
    let mut breaks = BTreeSet::new();
    let [down, up] = rates(&mut lab, &clients, seconds, |lab| {
        let end_of_break = |phase: &Phase| if let Phase::Break { until, .. } = phase { Some(*until) } else { None };
        breaks.extend(lab.server().world().view::<&Phase>().iter().filter_map(end_of_break));
        follow_a_second(lab, &followed, &mut fewest)
    })?;
    let restarts = breaks.range(..tick(lab.server().world())).count();
    let case = if restarts > 0 { format!("{case} (round restarts: {restarts})") } else { case.to_owned() };
    table.row(format_args!("down, {case}"), down, " kB/s", AtMost(most));
    table.row("- up", up, " kB/s", AtMost(4.0));
    table.row("- the 16 nearest moving things, in their worst second", fewest[0] as f64, " sends", AtLeast(15.0));
    table.row("- every moving player, in its worst second", fewest[1] as f64, " sends", AtLeast(5.0));
    Ok(())
}

/// Down and up, in kB/s. Down is the mean of what the server sent, lost or not; up is the most that a client sent.
fn rates(
    lab: &mut Lab,
    clients: &[ClientId],
    seconds: u64,
    mut second: impl FnMut(&mut Lab) -> Result<()>,
) -> Result<[f64; 2]> {
    let down = |lab: &Lab| lab.server().world().resource::<graftwork::net::Stats>().map(|stats| stats.bytes_sent);
    let up = |lab: &Lab| clients.iter().map(|&client| stats(lab, client).bytes_sent).collect::<Vec<_>>();
    let before = (down(lab)?, up(lab));
    (0..seconds).try_for_each(|_| second(lab))?;
    let most_up = up(lab).into_iter().zip(before.1).map(|(now, before)| now - before).max().unwrap_or(0);
    Ok([(down(lab)? - before.0) / clients.len() as u64, most_up].map(|bytes| bytes as f64 / 1000.0 / seconds as f64))
}

/// Lowers `fewest` to the sends of what was among a client's 16 nearest all second, and of a player that moved all second.
fn follow_a_second(lab: &mut Lab, followed: &[(ClientId, Entity)], fewest: &mut [u64; 2]) -> Result<()> {
    let places = |lab: &Lab| -> BTreeMap<Entity, Vec3> {
        let world = lab.server().world();
        world.view_filtered::<Entity, With<RigidBody>>().iter().map(|body| (body, position(world, body))).collect()
    };
    let all = |lab: &Lab, client| {
        places(lab).into_keys().map(|body| (body, lab.times_sent(client, body))).collect::<BTreeMap<_, _>>()
    };
    let mut kept: Vec<_> = followed.iter().map(|&(client, _)| [all(lab, client), all(lab, client)]).collect();
    for _ in 0..SECOND / TICKS_A_SNAPSHOT {
        let before = places(lab);
        lab.run(TICKS_A_SNAPSHOT)?;
        let now = places(lab);
        let mut moving: Vec<_> =
            now.keys().filter(|it| before.get(it).is_some_and(|was| was.distance(now[it]) > 0.002)).copied().collect();
        for ((_, me), [near, players]) in followed.iter().zip(&mut kept) {
            moving.sort_by(|a, b| now[a].distance(now[me]).total_cmp(&now[b].distance(now[me])));
            near.retain(|body, _| moving.iter().take(16).any(|it| it == body));
            players.retain(|body, _| lab.server().world().has::<Player>(*body) && moving.contains(body));
        }
    }
    for (&(client, _), groups) in followed.iter().zip(kept) {
        for (group, fewest) in groups.into_iter().zip(&mut *fewest) {
            *fewest =
                group.into_iter().map(|(body, before)| lab.times_sent(client, body) - before).fold(*fewest, u64::min);
        }
    }
    Ok(())
}
