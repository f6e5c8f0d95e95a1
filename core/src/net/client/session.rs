//! A client's play in one scene: snapshots in, ticks, inputs out.

use std::time::Duration;

use crate::app::App;
use crate::ecs::{Entity, With, World};
use crate::net::Stats;
use crate::net::game::{Game, Think};
use crate::net::input::InputType;
use crate::net::players::Mine;
use crate::net::predict::Predictor;
use crate::net::remote::Inbox;
use crate::net::replicate::mirror::Mirror;
use crate::net::replicate::words::Writer;
use crate::net::scenes::Level;
use crate::net::traffic::Traffic;
use crate::net::wire::bits::{BitReader, BitWriter};
use crate::net::wire::clock::{InputClock, PlaybackClock};
use crate::net::wire::inputs::{InputSender, LAG_STEPS, MAX_INPUT_WORDS, Receipt};
use crate::net::wire::receiver::SnapshotReceiver;
use crate::net::wire::{SNAPSHOT_INTERVAL, Word};
use crate::{Error, ErrorKind, Result};

/// Input delay shortens prediction by no more than this, or on a good link the client would be behind its snapshots.
const MOST_TICKS_SAVED: u64 = 2;

/// How much of the round trip and of the loss that are shown comes from the latest snapshot.
const ROUND_TRIP_SHARE: f64 = 0.1;
const LOSS_SHARE: f32 = 0.01;

pub(super) struct Session {
    pub level: Level,
    pub mirror: Mirror,
    pub predictor: Predictor,
    input: InputType,
    input_delay: u64,
    snapshots: SnapshotReceiver,
    playback: PlaybackClock,
    inputs: InputSender,
    clock: InputClock,
    first_snapshot: Option<u64>,
    /// How old the latest stamp that came back was as this frame began, and the tick at which the server had it.
    echo: Option<(f64, u64)>,
    last_sent: f64,
    /// How far behind its input the client says that it shows the others.
    lag: Word,
    words: Vec<Word>,
    packet: BitWriter,
}

/// What one frame is played with.
pub(super) struct Frame<'a> {
    pub app: &'a mut App,
    pub inbox: &'a mut Inbox,
    pub bot: Option<&'a Think>,
    /// The client's own steady time, and how much of it this frame adds. Both are in ticks.
    pub now: f64,
    pub elapsed: f64,
    /// Counts the ticks that run.
    pub ticks: &'a mut u64,
}

impl Session {
    pub fn new(world: &mut World, game: &Game, input: InputType, level: Level, mirror: Mirror) -> Self {
        let (snapshots, playback, inputs, clock, first_snapshot, last_sent, lag, words, packet) = Default::default();
        let (predictor, input_delay) = (Predictor::new(world, &mirror, input, level.seed), game.input_delay.into());
        Self {
            level,
            mirror,
            predictor,
            input,
            input_delay,
            snapshots,
            playback,
            inputs,
            clock,
            first_snapshot,
            echo: None,
            last_sent,
            lag,
            words,
            packet,
        }
    }

    pub fn take_snapshot(&mut self, packet: &[u8], now: f64, stats: &mut Stats) -> Option<()> {
        let (mut from, previous) = (BitReader::new(packet), self.snapshots.tick());
        let receipt = Receipt::read(&mut from)?;
        let tick = self.snapshots.read(&mut from)?;
        self.playback.observe(now, tick);
        self.inputs.acknowledge(receipt.newest);
        if let Some(echo) = receipt.echo {
            self.echo = Some((self.clock.observe(now, echo), echo.1));
        }
        let lost = self.first_snapshot.map_or(0, |_| (tick - previous) / SNAPSHOT_INTERVAL - 1).min(1000) as i32;
        let arrived = (100.0 - stats.loss_percent) * (1.0 - LOSS_SHARE).powi(lost);
        stats.loss_percent = (100.0 - arrived) * (1.0 - LOSS_SHARE);
        self.first_snapshot.get_or_insert(tick);
        Some(())
    }

    /// Call it once the snapshots of a `frame` have been taken. Nobody knows when in the frame they came, except that
    /// the latest did so within one interval of its end.
    pub fn measure_round_trip(&mut self, frame: Duration, tick_length: Duration, stats: &mut Stats) {
        let Some((age, arrived)) = self.echo.take() else { return };
        let (frame, held) = (frame.div_duration_f64(tick_length), self.snapshots.tick().saturating_sub(arrived));
        let ticks = (age + frame - frame.min(SNAPSHOT_INTERVAL as f64) / 2.0 - held as f64).max(0.0);
        let share = if stats.round_trip.is_zero() { 1.0 } else { ROUND_TRIP_SHARE };
        stats.round_trip = stats.round_trip.mul_f64(1.0 - share) + tick_length.mul_f64(ticks * share);
    }

    pub fn count_snapshot(&self, traffic: &mut Traffic) {
        traffic.add_snapshot(&self.snapshots);
    }

    /// Shows the server's world, runs the ticks that are due, and returns the packet to send, if one is.
    pub fn play(&mut self, mut frame: Frame<'_>) -> (Option<&[u8]>, Result<()>) {
        let Frame { now, elapsed, .. } = frame;
        let Some(shown) = self.playback.advance(now, elapsed) else { return (None, Ok(())) };
        // Ticks wait until the world is the server's.
        let showing = self.first_snapshot.is_some_and(|first| first as f64 <= shown);
        let due = if showing { self.clock.advance(now, elapsed) } else { 0..0 };
        let is_playing = self.predictor.present() > 0 || !due.is_empty();
        if is_playing {
            self.predictor.reconcile(frame.app, &mut self.mirror, &mut self.snapshots);
        }
        self.mirror.play(frame.app.world_mut(), &mut self.snapshots, shown);
        // Acknowledgements and the clock's stamps must flow even while no tick does.
        let send = !due.is_empty() || (!is_playing && now - self.last_sent >= 0.99);
        let saved = self.input_delay.min(MOST_TICKS_SAVED);
        let result = Error::all(due.filter_map(|tick| self.tick(&mut frame, tick.saturating_sub(saved), shown).err()));
        let blend = self.clock.fraction();
        frame.app.time().blend = blend;
        self.predictor.show(frame.app.world_mut(), blend, elapsed as f32);
        if !send {
            return (None, result);
        }
        self.last_sent = now;
        let bits = self.inputs.write(InputClock::stamp(now), self.snapshots.ack(), &mut self.packet);
        if let Ok(traffic) = frame.app.world_mut().resource_mut::<Traffic>() {
            traffic.add_sent(self.input.component.name().short(), bits);
        }
        (Some(self.packet.bytes()), result)
    }

    /// Runs the server's tick `number` ahead of it.
    fn tick(&mut self, Frame { app, inbox, bot, ticks, .. }: &mut Frame<'_>, number: u64, shown: f64) -> Result<()> {
        app.start()?;
        if !self.predictor.reach(app, &self.mirror, number) {
            return Ok(());
        }
        **ticks += 1;
        inbox.admit(app.world_mut(), &self.mirror.ids, self.level.number);
        app.begin_tick()?;
        let world = app.world_mut();
        let me = world.view_filtered::<Entity, With<Mine>>().iter().find(|&me| (self.input.has)(world, me));
        let thought = me.zip(*bot).map_or(Ok(()), |(me, think)| think(world, me));
        let recorded = self.record_input(world, me, number + self.input_delay, shown);
        self.predictor.advance(app, &mut self.mirror);
        Error::all([thought, recorded, app.end_tick()].into_iter().filter_map(Result::err))
    }

    fn record_input(&mut self, world: &World, me: Option<Entity>, tick: u64, shown: f64) -> Result<()> {
        self.words.clear();
        (self.input.write)(world, me, &mut Writer::new(&mut self.words, &self.mirror.ids, true));
        if self.words.len() > MAX_INPUT_WORDS {
            let name = self.input.component.name();
            let message = format!("`{name}` holds over {MAX_INPUT_WORDS} values, the limit for an input");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        self.predictor.plan(tick, &self.words);
        // It wavers with the frames, and an input that repeats costs next to nothing.
        let lag = ((tick as f64 - shown) * LAG_STEPS) as Word;
        self.lag = if lag.abs_diff(self.lag) > 1 { lag } else { self.lag };
        self.words.push(self.lag);
        self.inputs.push(tick, &self.words);
        Ok(())
    }

    /// Moves what prediction has counted into `stats`.
    pub fn count_rollbacks(&mut self, stats: &mut Stats) {
        let record = &mut self.predictor.record;
        stats.rollbacks += std::mem::take(&mut record.rollbacks);
        stats.ticks_replayed += std::mem::take(&mut record.ticks_replayed);
        for metres in record.own_corrections.drain(..) {
            stats.corrections_over_1cm += u64::from(metres > 0.01);
            stats.max_correction_m = stats.max_correction_m.max(metres);
        }
    }

    /// Leaves the world as the last snapshot has it.
    pub fn stop(&mut self, app: &mut App) {
        self.predictor.stop(app, &mut self.mirror, &mut self.snapshots);
        self.mirror.play(app.world_mut(), &mut self.snapshots, f64::INFINITY);
    }
}
