//! Players who push bodies about in a walled square, and how much their predictions are corrected.

use anyhow::{Result, bail};
use glam::{Quat, Vec3};
use rand_core::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::{SECOND, TICK};

const HALF_WIDTH: f32 = 12.0;
const TOP_SPEED: f32 = 8.0;
const ACCELERATION: f32 = 25.0;

/// A player changes keys 2.4 times a second.
const TICKS_A_KEY: u32 = 25;
const TICKS_A_TARGET: u32 = 150;

const WARM_UP: u32 = 4 * SECOND;
const TICKS_A_RUN: u32 = 30 * SECOND;
/// How long the bodies may take to come to rest afterwards.
const PATIENCE: u32 = 60 * SECOND;

#[derive(Clone, Copy)]
pub enum Shape {
    Cuboid {
        half_extents: Vec3,
    },
    Ball {
        radius: f32,
    },
    /// Upright, and unable to turn. The height includes the caps.
    Capsule {
        height: f32,
        radius: f32,
    },
}

/// Where two touch, the lower friction and the higher restitution count.
#[derive(Clone, Copy)]
pub struct Body {
    pub position: Vec3,
    pub shape: Shape,
    pub density: f32,
    pub friction: f32,
    pub restitution: f32,
    /// Both linear and angular.
    pub damping: f32,
}

impl Body {
    fn new(position: Vec3, shape: Shape) -> Self {
        Self { position, shape, density: 0.5, friction: 0.5, restitution: 0.0, damping: 0.0 }
    }

    pub fn player(seat: usize) -> Self {
        let position = Vec3::new(4.0 * seat as f32 - 2.0, 1.0, 9.0);
        Self { density: 1.0, friction: 0.0, ..Self::new(position, Shape::Capsule { height: 2.0, radius: 0.5 }) }
    }

    /// The floor and four walls, which are fixed.
    pub fn room() -> [Self; 5] {
        [Vec3::NEG_Y, Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z].map(|side| {
            let distance = if side == Vec3::NEG_Y { 1.0 } else { HALF_WIDTH + 1.0 };
            Self::new(side * distance, Shape::Cuboid { half_extents: (Vec3::ONE - side.abs()) * 30.0 + side.abs() })
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    /// One player and nothing to push. A correct setup is never corrected here.
    Floor,
    /// One player, and sixteen piles of one or two crates.
    Crates,
    /// Two players and one ball.
    Ball,
}

impl Level {
    pub fn players(self) -> usize {
        if self == Self::Ball { 2 } else { 1 }
    }

    /// The loose bodies.
    pub fn props(self) -> Vec<Body> {
        let pile = |number: u8| {
            let [x, z] = [number % 4, number / 4].map(|place| 4.0 * f32::from(place) - 6.0);
            let shape = Shape::Cuboid { half_extents: Vec3::splat(0.5) };
            (0..=number % 2).map(move |layer| Body::new(Vec3::new(x, 0.5 + f32::from(layer), z), shape))
        };
        let ball = Body::new(Vec3::Y, Shape::Ball { radius: 1.0 });
        match self {
            Self::Floor => Vec::new(),
            Self::Crates => (0..16).flat_map(pile).collect(),
            Self::Ball => vec![Body { density: 0.1, restitution: 0.7, damping: 0.3, ..ball }],
        }
    }

    fn seeds(self) -> u64 {
        match self {
            Self::Floor => 2,
            Self::Crates => 5,
            Self::Ball => 12,
        }
    }

    /// A player whose centre is this near to a prop's counts as pushing it.
    fn reach(self) -> f32 {
        if self == Self::Ball { 1.7 } else { 1.3 }
    }
}

/// The keys along X and Z, each -1, 0 or 1.
pub type Keys = [i8; 2];

/// A player's velocity after one tick with these keys.
pub fn steer(velocity: Vec3, [x, z]: Keys) -> Vec3 {
    let wanted = Vec3::new(x.into(), 0.0, z.into()).normalize_or_zero() * TOP_SPEED;
    velocity.move_towards(wanted.with_y(velocity.y), ACCELERATION * TICK.as_secs_f32())
}

/// Runs at one prop after another, as its own client sees them. The engines' worlds drift apart, so a fixed list of keys
/// would soon miss the props; the ticks at which the keys change and the order of the targets are fixed.
#[derive(Clone)]
pub struct Script {
    random: Pcg64Mcg,
    props: usize,
    tick: u32,
    target: usize,
    held: Keys,
}

impl Script {
    fn new(level: Level, seed: u64, seat: usize) -> Self {
        let random = Pcg64Mcg::seed_from_u64(seed << 8 | seat as u64);
        Self { random, props: level.props().len(), tick: 11 * seat as u32, target: 0, held: [0; 2] }
    }

    /// The keys for the next tick. Where `prop` finds none, the player runs about the middle of the room.
    pub fn keys(&mut self, me: Vec3, prop: impl Fn(usize) -> Option<Vec3>) -> Keys {
        if self.tick.is_multiple_of(TICKS_A_TARGET) {
            self.target = self.random.next_u32() as usize % self.props.max(1);
        }
        if self.tick.is_multiple_of(TICKS_A_KEY) {
            let way = (prop(self.target).unwrap_or_default() - me).with_y(0.0).normalize_or(Vec3::X);
            let turn = std::f32::consts::FRAC_PI_4 * if self.random.next_u32().is_multiple_of(2) { 1.0 } else { -1.0 };
            let key = |part: f32| if part.abs() > 0.38 { part.signum() as i8 } else { 0 };
            let choices = [0.0, turn, -turn].map(|angle| Quat::from_rotation_y(angle) * way);
            let mut choices = choices.into_iter().map(|way| [key(way.x), key(way.z)]);
            self.held = choices.find(|keys| *keys != self.held).unwrap_or_default();
        }
        self.tick += 1;
        self.held
    }
}

/// A body that both sides have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    Player(usize),
    Prop(usize),
}

/// A server with a level, and a client for each player. All that is measured is the first client's.
pub trait Match {
    /// Runs every client and then the server for one tick.
    fn tick(&mut self) -> Result<()>;
    /// Gives a player's keys to a script, or releases them.
    fn set_script(&mut self, seat: usize, script: Option<Script>);
    /// Starts to record the body's corrections.
    fn watch(&mut self, subject: Subject) -> Result<()>;
    /// For each tick in which the body was predicted, the metres by which rollbacks had just moved it.
    fn corrections(&self, subject: Subject) -> Vec<f32>;
    /// The rollbacks and the ticks that they replayed, since the start.
    fn rollbacks(&self) -> [u64; 2];
    fn on_server(&self, subject: Subject) -> Option<Vec3>;
    fn on_client(&self, subject: Subject) -> Option<Vec3>;
}

/// What all seeds of a level measured together.
#[derive(Default)]
pub struct Figures {
    pub ticks: u32,
    /// The ticks in which a player was at a prop, which shows that the contestants played alike.
    pub ticks_pushing: u32,
    pub rollbacks: u64,
    pub ticks_replayed: u64,
    /// For each seed, the corrections of the client's own player, and of the ball if there is one.
    pub own: Vec<Vec<f32>>,
    pub ball: Vec<Vec<f32>>,
}

/// Plays the matches that `start` makes from each seed. Fails unless the client agrees with the server afterwards.
pub fn measure<M: Match>(level: Level, start: impl Fn(u64) -> Result<M>) -> Result<Figures> {
    let players: Vec<_> = (0..level.players()).map(Subject::Player).collect();
    let props: Vec<_> = (0..level.props().len()).map(Subject::Prop).collect();
    let (own, ball) = (players[0], (level == Level::Ball).then_some(Subject::Prop(0)));
    let mut figures = Figures::default();
    for seed in 1..=level.seeds() {
        let mut game = start(seed)?;
        (0..WARM_UP).try_for_each(|_| game.tick())?;
        ball.into_iter().chain([own]).try_for_each(|subject| game.watch(subject))?;
        (0..players.len()).for_each(|seat| game.set_script(seat, Some(Script::new(level, seed, seat))));
        let before = game.rollbacks();
        for _ in 0..TICKS_A_RUN {
            game.tick()?;
            let is_at = |&player: &Subject, &prop: &Subject| {
                game.on_server(player).zip(game.on_server(prop)).is_some_and(|(a, b)| a.distance(b) < level.reach())
            };
            figures.ticks += 1;
            figures.ticks_pushing += u32::from(players.iter().any(|player| props.iter().any(|it| is_at(player, it))));
        }
        figures.rollbacks += game.rollbacks()[0] - before[0];
        figures.ticks_replayed += game.rollbacks()[1] - before[1];
        figures.own.push(game.corrections(own));
        figures.ball.extend(ball.map(|ball| game.corrections(ball)));

        (0..players.len()).for_each(|seat| game.set_script(seat, None));
        settle(&mut game, &[&players[..], &props[..]].concat())?;
    }
    Ok(figures)
}

fn settle(game: &mut impl Match, subjects: &[Subject]) -> Result<()> {
    const TOLERANCE: f32 = 0.05;
    for _ in 0..PATIENCE {
        game.tick()?;
        let agrees =
            |&it: &Subject| game.on_client(it).zip(game.on_server(it)).is_some_and(|(a, b)| a.distance(b) < TOLERANCE);
        if subjects.iter().all(agrees) {
            return Ok(());
        }
    }
    bail!("the client still differs from the server {} s after the last key", PATIENCE / SECOND)
}
