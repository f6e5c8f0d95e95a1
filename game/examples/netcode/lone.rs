//! One player, who has only its own inputs to predict.

use capsules::controls::Controls;
use capsules::paint::Paint;
use graftwork::Result;
use graftwork::net::{Game, Lab};
use graftwork::physics::{RigidBody, Velocity};
use graftwork::prelude::*;
use graftwork::render::{Key, Keyboard};

use crate::fields::{SECOND, field, keys_along, link, named, player, position, stats, tick};
use crate::table::Target::{AtLeast, AtMost};
use crate::table::{Table, percent};

const SEEDS: u64 = 20;
const SECONDS: u64 = 60;
const TICKS_A_LEG: u64 = 200;

pub fn key_press(table: &mut Table) -> Result<()> {
    let mut lab = Lab::new(&field(20.0, "", |_| {})?, link(1))?;
    let client = lab.join("first")?;
    lab.run(3 * SECOND)?;
    let me = lab.on_client(client, player(&lab, "first")).expect("it has arrived");
    let (start, pressed) = (position(lab.client(client).world(), me), tick(lab.client(client).world()) + 1);
    lab.client_mut(client).world_mut().resource_mut::<Keyboard>()?.press(Key::D);
    while position(lab.client(client).world(), me).x <= start.x && tick(lab.client(client).world()) < pressed + SECOND {
        lab.run(1)?;
    }
    table.row("key press to own movement", (tick(lab.client(client).world()) - pressed) as f64, " ticks", AtMost(0.0));
    Ok(())
}

/// The default arena, with a bot that visits everything which is hard to predict.
pub fn game(seed: u64) -> Result<Game> {
    Ok(capsules::game()?.bot(move |world: &mut World, me| tour(world, me, seed)))
}

fn tour(world: &World, me: Entity, seed: u64) -> Controls {
    let (now, here) = (tick(world), position(world, me));
    let at = |name| position(world, named(world, name));
    let crates = Vec3::new(-10.0, 0.0, -6.0);
    let stops = [
        crates,
        at("red tunnel"),
        at("red portal"),
        at("ball"),
        at("corner south"),
        at("right beam"),
        at("platform"),
        at("platform"),
        at("left beam"),
    ];
    let stop = (now / TICKS_A_LEG + seed) as usize % stops.len();
    let way = (stops[stop] - here).with_y(0.0);
    if stops[stop] == at("platform") {
        let is_on_it = here.y > 1.9 && way.length() < 1.5;
        return if is_on_it {
            Controls::default()
        } else {
            Controls { jump: here.y < 1.9 && way.length() < 6.0, ..keys_along(way, 0.8) }
        };
    }
    Controls { jump: Random::new(seed << 32 | now).below(90) == 0, ..keys_along(way, 0.3) }
}

/// What the runs did, so that a figure is not mistaken for that of a player who met nothing.
#[derive(Default)]
struct Doings {
    jumps: u32,
    teleports: u32,
    recolours: u32,
    ticks_riding: u32,
    ticks_pushing: u32,
    ticks_with_the_pair_moving: u32,
}

impl Doings {
    fn watch_a_tick(&mut self, lab: &mut Lab, me: Entity) -> Result<()> {
        let state = |world: &World| -> Result<_> {
            Ok((
                position(world, me),
                world.get::<Velocity>(me)?.linear.y,
                world.get::<Paint>(me).ok().and_then(|it| it.sample),
            ))
        };
        let before = state(lab.server().world())?;
        lab.run(1)?;
        let world = lab.server().world();
        let (here, rise, color) = state(world)?;
        let moves = |entity| world.get::<Velocity>(entity).is_ok_and(|it| it.linear.length() > 0.2);
        let is_pushed = |it: Entity| it != me && moves(it) && position(world, it).distance(here) < 2.0;
        self.jumps += u32::from(rise > before.1 + 6.0 && rise > 6.0);
        self.teleports += u32::from(here.distance(before.0) > 3.0);
        self.recolours += u32::from(color != before.2);
        self.ticks_riding += u32::from(
            rise.abs() < 0.1
                && here.distance(position(world, named(world, "platform")) + Vec3::Y * 1.5) < 2.0
                && here.y > 1.9,
        );
        self.ticks_pushing += u32::from(world.view_filtered::<Entity, With<RigidBody>>().iter().any(is_pushed));
        self.ticks_with_the_pair_moving += u32::from(moves(named(world, "right beam")));
        Ok(())
    }
}

pub fn in_the_lab(table: &mut Table) -> Result<()> {
    let (mut corrections, mut errors, mut doings, mut rollbacks) = (Vec::new(), Vec::new(), Doings::default(), 0);
    for seed in 1..=SEEDS {
        let mut lab = Lab::new(&game(seed)?, link(seed))?;
        // It joins a match that is under way.
        lab.run(SECOND + seed)?;
        let client = lab.join_bot("lone")?;
        let me = player(&lab, "lone");
        let watch = lab.watch(client, me)?;
        (0..SECONDS * SECOND).try_for_each(|_| doings.watch_a_tick(&mut lab, me))?;
        corrections.extend_from_slice(lab.accuracy(watch).corrections());
        errors.extend_from_slice(lab.accuracy(watch).errors());
        rollbacks += stats(&lab, client).rollbacks;
    }
    table.row("a lone player: ticks corrected by over 1 cm", percent(&corrections, |it| it > 0.01), "%", AtMost(0.01));
    table.row("a lone player: first predictions within 1 cm", percent(&errors, |it| it <= 0.01), "%", AtLeast(99.9));
    let Doings { jumps, teleports, recolours, ticks_riding, ticks_pushing, ticks_with_the_pair_moving } = doings;
    table.remark(
        format_args!("in those {} ticks", corrections.len()),
        format_args!(
            "{jumps} jumps, {teleports} teleports, {recolours} recolours, {ticks_riding} ticks riding, {ticks_pushing} \
             pushing, {ticks_with_the_pair_moving} with the jointed pair moving, {rollbacks} rollbacks"
        ),
    );
    Ok(())
}
