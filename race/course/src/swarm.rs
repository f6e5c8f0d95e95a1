//! A thousand entities that never stop moving, replicated to every client.

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use glam::Vec3;
use rand_core::SeedableRng;
use rand_pcg::Pcg64Mcg;

use crate::{SECOND, TICK, signed_fraction};

pub const ENTITIES: usize = 1000;
pub const SEED: u64 = 1;

/// The precision of a position on the wire.
pub const STEPS_A_METRE: f32 = 128.0;

/// The entities stay in a box of these half extents, in which a peer's varint holds a coordinate in two bytes.
const BOUNDS: Vec3 = Vec3::new(50.0, 5.0, 50.0);
const METRES_A_SECOND: f32 = 5.0;

const WARM_UP: u32 = 3 * SECOND;
const LAPS: usize = 7;
/// How long the entities may take to arrive, or to settle.
const PATIENCE: u32 = 20 * SECOND;

/// Each entity's first position and velocity.
pub fn starts() -> impl Iterator<Item = (Vec3, Vec3)> {
    let mut random = Pcg64Mcg::seed_from_u64(SEED);
    let mut vector = move || Vec3::from([(); 3].map(|()| signed_fraction(&mut random) as f32));
    (0..ENTITIES).map(move |_| (vector() * BOUNDS, vector().normalize() * METRES_A_SECOND))
}

/// Moves an entity by one tick. It bounces off the sides of the box.
#[inline]
pub fn drift(position: &mut Vec3, velocity: &mut Vec3) {
    *position += *velocity * TICK.as_secs_f32();
    *velocity = Vec3::select(position.abs().cmpgt(BOUNDS), velocity.copysign(-*position), *velocity);
}

/// Totals over all clients since the start.
#[derive(Clone, Copy, Default)]
pub struct Totals {
    /// The server's processor time in the game and in replication.
    pub time: Duration,
    /// Its time below that, in packets, compression and encryption, where that can be measured.
    pub transport_time: Option<Duration>,
    /// Whole UDP payloads, lost ones included.
    pub bytes_down: u64,
    pub bytes_up: u64,
    /// The positions of entities that reached a client.
    pub updates: f64,
}

/// A server with the entities of [`starts`], and its clients.
pub trait Swarm {
    /// Runs every client and then the server for one tick.
    fn tick(&mut self) -> Result<()>;
    /// Stops the entities.
    fn halt(&mut self);
    fn totals(&self) -> Totals;
    /// Where the server has an entity, by its place in [`starts`].
    fn on_server(&self, entity: usize) -> Option<Vec3>;
    /// Where a client shows it.
    fn on_client(&self, client: usize, entity: usize) -> Option<Vec3>;
}

/// What a run measured. Times are the server's, for one tick; rates are one client's, for one second.
#[derive(Clone, Copy)]
pub struct Figures {
    pub micros: f64,
    pub transport_micros: Option<f64>,
    pub bytes_down: f64,
    pub bytes_up: f64,
    pub updates: f64,
    /// The mean distance from where a client shows an entity to where the server has it at that moment.
    pub metres_behind: f64,
}

/// Fails unless every client holds every entity throughout, and in the right place once they have stopped.
///
/// `interval` is the ticks between the server's updates. Each lap holds a whole number of them.
pub fn measure(swarm: &mut dyn Swarm, clients: usize, interval: u32) -> Result<Figures> {
    run_until(swarm, "arrive", |swarm| errors(swarm, clients).is_ok())?;
    (0..WARM_UP).try_for_each(|_| swarm.tick())?;

    let lap = SECOND.next_multiple_of(interval);
    let (mut totals, mut behind) = (vec![swarm.totals()], Vec::new());
    for number in 0..LAPS as u32 {
        for tick in 0..lap {
            swarm.tick()?;
            // Each lap is sampled at another phase of the server's updates.
            if tick == number * interval / LAPS as u32 {
                behind.extend(errors(swarm, clients)?.iter().map(|error| f64::from(error.length())));
            }
        }
        totals.push(swarm.totals());
    }

    swarm.halt();
    let is_right = |error: &Vec3| error.abs().max_element() <= 0.51 / STEPS_A_METRE;
    run_until(swarm, "settle", |swarm| errors(swarm, clients).is_ok_and(|errors| errors.iter().all(is_right)))?;

    let median_micros = |time: fn(&Totals) -> Option<Duration>| {
        let laps = totals.windows(2).map(|ends| Some(time(&ends[1])? - time(&ends[0])?));
        let mut laps = laps.collect::<Option<Vec<_>>>()?;
        laps.sort();
        Some(laps[LAPS / 2].as_secs_f64() * 1e6 / f64::from(lap))
    };
    let client_seconds = (clients * LAPS) as f64 * f64::from(lap) / f64::from(SECOND);
    let rate = |count: fn(&Totals) -> f64| (count(&totals[LAPS]) - count(&totals[0])) / client_seconds;
    ensure!(rate(|it| it.updates) > 0.0, "no updates were counted");
    Ok(Figures {
        micros: median_micros(|it| Some(it.time)).expect("every lap has a time"),
        transport_micros: median_micros(|it| it.transport_time),
        bytes_down: rate(|it| it.bytes_down as f64),
        bytes_up: rate(|it| it.bytes_up as f64),
        updates: rate(|it| it.updates),
        metres_behind: behind.iter().sum::<f64>() / behind.len() as f64,
    })
}

fn run_until(swarm: &mut dyn Swarm, verb: &str, is_done: impl Fn(&dyn Swarm) -> bool) -> Result<()> {
    const TICKS_A_CHECK: u32 = 10;
    for _ in 0..PATIENCE / TICKS_A_CHECK {
        (0..TICKS_A_CHECK).try_for_each(|_| swarm.tick())?;
        if is_done(swarm) {
            return Ok(());
        }
    }
    bail!("the entities did not {verb} on every client within {} s", PATIENCE / SECOND)
}

/// The way from the server's position to the client's, for each client and entity.
fn errors(swarm: &dyn Swarm, clients: usize) -> Result<Vec<Vec3>> {
    let error = |client, entity| match swarm.on_client(client, entity).zip(swarm.on_server(entity)) {
        Some((shown, actual)) => Ok(shown - actual),
        None => bail!("client {client} lacks entity {entity}"),
    };
    (0..clients).flat_map(|client| (0..ENTITIES).map(move |entity| error(client, entity))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Its second client shows the last entity where it is told to.
    struct Mock {
        last: Option<Vec3>,
        totals: Totals,
    }

    impl Swarm for Mock {
        fn tick(&mut self) -> Result<()> {
            self.totals.time += Duration::from_micros(7);
            self.totals.updates += 10.0;
            Ok(())
        }

        fn halt(&mut self) {}

        fn totals(&self) -> Totals {
            self.totals
        }

        fn on_server(&self, _: usize) -> Option<Vec3> {
            Some(Vec3::ZERO)
        }

        fn on_client(&self, client: usize, entity: usize) -> Option<Vec3> {
            if (client, entity) == (1, ENTITIES - 1) { self.last } else { Some(Vec3::ZERO) }
        }
    }

    fn run(last: Option<Vec3>) -> Result<Figures> {
        measure(&mut Mock { last, totals: Totals::default() }, 2, 7)
    }

    #[test]
    fn figures_are_for_one_tick_and_one_client() {
        let figures = run(Some(Vec3::ZERO)).unwrap();
        assert!((figures.micros - 7.0).abs() < 1e-6 && (figures.updates - 300.0).abs() < 1e-6);
    }

    #[test]
    fn a_missing_or_misplaced_entity_fails_the_run() {
        assert!(run(None).is_err());
        assert!(run(Some(Vec3::X / STEPS_A_METRE)).is_err());
    }
}
