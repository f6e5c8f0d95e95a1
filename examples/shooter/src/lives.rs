//! Wounds, death and respawning. The server alone decides these.

use graftwork::net::Player;
use graftwork::physics::Collider;
use graftwork::prelude::*;
use graftwork::render::{Burst, Color, Material, Particles};

use crate::buggy::get_out;
use crate::grenades::Pouch;
use crate::layers;
use crate::rounds::Match;
use crate::teams::{Record, Team};

pub const FULL_HEALTH: u8 = 100;
const DEAD_TICKS: u32 = 180;

#[derive(Component, Authoring, Replicate, Clone, Debug, PartialEq)]
pub struct Health(pub u8);

/// Sent to whatever is hit.
#[derive(Message, Clone)]
pub struct Hurt {
    pub by: Entity,
    pub amount: u8,
}

/// Puts a soldier at his base, as new.
#[derive(Message, Clone)]
pub struct Spawn;

/// The same for one who is still dead: a new round may have come first.
#[derive(Message, Clone)]
struct Respawn;

/// It holds names, since a message to everyone would not reach those from whom one of its entities is hidden.
#[derive(Message, Clone)]
#[message(net = to_client)]
pub struct Killed {
    pub killer: String,
    pub victim: String,
    pub team: Team,
}

impl Health {
    pub fn is_alive(&self) -> bool {
        self.0 > 0
    }
}

#[listener]
impl Health {
    #[on(side = Server)]
    fn wound(&mut self, hurt: &Hurt, team: &Team, mut state: ResMut<Match>, cx: &mut Context) -> graftwork::Result<()> {
        let (me, is_enemy) = (cx.entity(), cx.get::<Team>(hurt.by).is_ok_and(|other| other != team));
        if !self.is_alive() || !is_enemy || !state.is_playing() {
            return Ok(());
        }
        self.0 = self.0.saturating_sub(hurt.amount);
        if !self.is_alive() {
            cx.get_mut::<Record>(me)?.deaths += 1;
            cx.get_mut::<Record>(hurt.by)?.kills += 1;
            let [killer, victim] = [hurt.by, me].map(|it| cx.get::<Player>(it).map(|it| it.name().to_owned()));
            let team = *cx.get::<Team>(hurt.by)?;
            state.kills[team as usize] += 1;
            cx.commands().send(None, To::All, Killed { killer: killer?, victim: victim?, team });
            cx.send_after(DEAD_TICKS, To::Me, Respawn);
            cx.commands().run(move |world| embody(world, me, false));
        }
        Ok(())
    }

    #[on(Hurt, effect)]
    fn bleed(&self, mut particles: ResMut<Particles>, cx: &mut Context) -> graftwork::Result<()> {
        particles.burst(Burst::new(cx.world_transform(cx.entity())?.position, Color::rgb(255, 220, 120)));
        Ok(())
    }

    #[on(Respawn, side = Server)]
    fn respawn(&mut self, cx: &mut Context) {
        if !self.is_alive() {
            cx.send(To::Me, Spawn);
        }
    }

    #[on(Spawn, side = Server)]
    fn spawn(&mut self, team: &Team, pouch: &mut Pouch, cx: &mut Context) {
        (self.0, *pouch) = (FULL_HEALTH, Pouch::FULL);
        let (me, place) = (cx.entity(), Transform::from_xyz(team.base(), 1.0, cx.random().range(-10.0..10.0)));
        cx.commands().run(move |world| embody(world, me, true).and_then(|()| world.insert(me, place)));
    }
}

/// The dead are ghosts, whom nothing but the level touches.
fn embody(world: &mut World, soldier: Entity, is_alive: bool) -> graftwork::Result<()> {
    get_out(world, soldier)?;
    let color = world.get::<Team>(soldier)?.color();
    world.get_mut::<Material>(soldier)?.color = if is_alive { color } else { color.with_alpha(150) };
    let collider = world.get_mut::<Collider>(soldier)?;
    (collider.layers, collider.collides_with) =
        if is_alive { (layers::TARGETS, layers::LEVEL | layers::TARGETS) } else { (layers::GHOSTS, layers::LEVEL) };
    Ok(())
}
