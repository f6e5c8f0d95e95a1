//! One's own player among bots in the arena, as `capsules simulate` plays it.

use graftwork::Result;
use graftwork::net::{Lab, Mine, Player, Stats};
use graftwork::prelude::*;

use crate::fields::{SECOND, link};
use crate::table::Table;
use crate::table::Target::AtMost;

const TICKS: u64 = 60 * SECOND;
/// A longer move in one tick, in metres, is a teleport.
const LONGEST_MOVE: f32 = 6.0;

pub fn measure(table: &mut Table) -> Result<()> {
    for (bots, most) in [(16, 1.5), (40, 2.5)] {
        let mut lab = Lab::new(&capsules::game()?, link(1))?;
        let clients = lab.join_bots(bots)?;
        let bodies: Vec<_> = lab.server().world().view_filtered::<Entity, With<Player>>().iter().collect();
        let mut teleports = [(); 3].map(|()| Teleports::default());
        for _ in 0..TICKS {
            lab.run(1)?;
            let own = || clients.iter().map(|&client| lab.client(client).world());
            let me = |world: &World| world.view_filtered::<Entity, (With<Mine>, With<Player>)>().iter().next();
            teleports[0].follow(bodies.iter().map(|&body| lab.server().world().world_transform(body).ok()));
            teleports[1].follow(own().map(|world| world.world_transform(me(world)?).ok()));
            teleports[2].follow(own().map(|world| world.drawn_transform(me(world)?)));
        }
        let (mut corrections, mut longest) = (0, 0.0_f32);
        for client in clients {
            let stats = lab.client(client).world().resource::<Stats>()?;
            (corrections, longest) = (corrections + stats.corrections_over_1cm, longest.max(stats.max_correction_m));
        }
        let share = 100.0 * corrections as f64 / (bots as u64 * TICKS) as f64;
        table.row(format_args!("among {bots} bots: ticks corrected by over 1 cm"), share, "%", AtMost(most));
        table.remark("- the longest correction", format_args!("{longest:.1} m"));
        let [truly, predicted, drawn] = teleports.map(|it| it.count);
        table.remark("- teleports", format_args!("{truly} on the server, {predicted} in prediction, {drawn} drawn"));
    }
    Ok(())
}

#[derive(Default)]
struct Teleports {
    places: Vec<Option<Vec3>>,
    count: usize,
}

impl Teleports {
    /// Takes the same players in each tick.
    fn follow(&mut self, now: impl Iterator<Item = Option<Transform>>) {
        let before = std::mem::replace(&mut self.places, now.map(|it| Some(it?.position)).collect());
        let moves = before.iter().zip(&self.places).filter_map(|(from, to)| Some((*from)?.distance((*to)?)));
        self.count += moves.filter(|&metres| metres > LONGEST_MOVE).count();
    }
}
