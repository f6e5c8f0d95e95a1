//! A client's play in one scene: snapshots in, ticks, inputs out.

use std::time::Duration;

use crate::app::App;
use crate::ecs::{Entity, World};
use crate::net::Stats;
use crate::net::game::{Game, Think};
use crate::net::input::InputType;
use crate::net::predict::Predictor;
use crate::net::remote::Inbox;
use crate::net::replicate::catalog::catalog;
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

/// Input delay shortens prediction by at most this many ticks, or on a good link the client would be behind its
/// snapshots.
const MOST_TICKS_SAVED: u64 = 2;

/// The weight of the latest snapshot in the moving averages of round trip and loss.
const ROUND_TRIP_SHARE: f64 = 0.1;
const LOSS_SHARE: f32 = 0.01;

pub(super) struct SceneSession {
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
    /// The age of the latest echoed timestamp at the start of this frame, and the tick at which it reached the server.
    echo: Option<(f64, u64)>,
    last_sent: f64,
    /// The lag that the client reports: how far the remote entities that it draws are behind its input, in `LAG_STEPS`.
    lag: Word,
    /// The server time that the last frame showed, which is what the player has aimed at.
    last_shown: Option<f64>,
    words: Vec<Word>,
    packet: BitWriter,
}

/// What a session needs from its client to play one frame.
pub(super) struct FrameContext<'a> {
    pub app: &'a mut App,
    pub inbox: &'a mut Inbox,
    pub bot: Option<&'a Think>,
    /// The client's own steady time, and how much of it this frame adds. Both are in ticks.
    pub now: f64,
    pub elapsed: f64,
    /// Counts the ticks that run.
    pub ticks: &'a mut u64,
}

impl SceneSession {
    pub fn new(world: &mut World, game: &Game, input: InputType, level: Level, mirror: Mirror) -> Self {
        Self {
            predictor: Predictor::new(world, &mirror, input, level.seed),
            level,
            mirror,
            input,
            input_delay: game.input_delay.into(),
            snapshots: SnapshotReceiver::default(),
            playback: PlaybackClock::default(),
            inputs: InputSender::default(),
            clock: InputClock::default(),
            first_snapshot: None,
            echo: None,
            last_sent: 0.0,
            lag: 0,
            last_shown: None,
            words: Vec::new(),
            packet: BitWriter::default(),
        }
    }

    pub fn take_snapshot(&mut self, packet: &[u8], now: f64, inbox: &mut Inbox, stats: &mut Stats) -> Option<()> {
        let (mut from, previous) = (BitReader::new(packet), self.snapshots.tick());
        let receipt = Receipt::read(&mut from)?;
        let tick = self.snapshots.read(&mut from)?;
        inbox.push_copies(packet.get(from.position().div_ceil(8)..).unwrap_or_default());
        self.playback.observe(now, tick);
        self.inputs.acknowledge(receipt.newest);
        if let Some(echo) = receipt.echo {
            self.echo = Some((self.clock.observe(now, echo), echo.1));
        }
        let lost = self.first_snapshot.map_or(0, |_| (tick - previous) / SNAPSHOT_INTERVAL - 1).min(1000) as i32;
        let arrived = (100.0 - stats.loss_percent) * (1.0 - LOSS_SHARE).powi(lost);
        stats.loss_percent = (100.0 - arrived) * (1.0 - LOSS_SHARE);
        // RPC payloads from before the first snapshot were never sent to this client, so it must not wait for them.
        self.mirror.delivered_tick = self.mirror.delivered_tick.max(*self.first_snapshot.get_or_insert(tick) - 1);
        Some(())
    }

    /// Call it after taking the snapshots of a `frame`. Their arrival times are unknown, except that the latest came
    /// within one snapshot interval of the frame's end.
    pub fn measure_round_trip(&mut self, frame: Duration, tick_length: Duration, stats: &mut Stats) {
        let Some((age, arrived)) = self.echo.take() else { return };
        let (frame, held) = (frame.div_duration_f64(tick_length), self.snapshots.tick().saturating_sub(arrived));
        let ticks = (age + frame - frame.min(SNAPSHOT_INTERVAL as f64) / 2.0 - held as f64).max(0.0);
        let share = if stats.round_trip.is_zero() { 1.0 } else { ROUND_TRIP_SHARE };
        stats.round_trip = stats.round_trip.mul_f64(1.0 - share) + tick_length.mul_f64(ticks * share);
    }

    /// Takes a message of the stream of large values.
    pub fn take_large(&mut self, message: &[u8], traffic: &mut Traffic) -> Result<()> {
        self.mirror.large.receive(message, |ty, bytes| traffic.add_received(catalog()[ty].name.short(), 8 * bytes))
    }

    /// Takes the states of resting entities that snapshots have had no room for.
    pub fn take_backlog(&mut self, message: &[u8], traffic: Option<&mut Traffic>) -> Result<()> {
        traffic.into_iter().for_each(|traffic| traffic.add_received("entities", 8 * message.len()));
        let cause = "the server sent entities that make no sense, or more than the 256 MiB that a client holds";
        self.snapshots.read_backlog(message).ok_or_else(|| Error::new(ErrorKind::Invalid, cause))
    }

    pub fn count_snapshot(&self, traffic: &mut Traffic) {
        traffic.add_snapshot(&self.snapshots);
    }

    /// Shows the server's world, runs the ticks that are due, and returns the packet to send, if one is.
    pub fn play(&mut self, mut frame: FrameContext<'_>) -> (Option<&[u8]>, Result<()>) {
        let FrameContext { now, elapsed, .. } = frame;
        let Some(shown) = self.playback.advance(now, elapsed) else { return (None, Ok(())) };
        // Ticks wait until the world is the server's.
        let showing = self.first_snapshot.is_some_and(|first| first as f64 <= shown);
        let due = if showing { self.clock.advance(now, elapsed) } else { 0..0 };
        let is_playing = self.predictor.present() > 0 || !due.is_empty();
        if is_playing {
            self.predictor.reconcile(frame.app, &mut self.mirror, &mut self.snapshots);
        }
        frame.app.time().interpolated = Some(shown);
        self.mirror.play(frame.app.world_mut(), &mut self.snapshots, shown);
        self.inputs.leads = self.predictor.leads(&self.mirror);
        self.predictor.keep_remote_players_in_place(frame.app.world_mut(), &self.mirror);
        let seen = self.last_shown.replace(shown).filter(|_| frame.bot.is_none()).unwrap_or(shown);
        // Acknowledgements and the clock's timestamps must be sent even before any tick runs.
        let send = !due.is_empty() || (!is_playing && now - self.last_sent >= 0.99);
        let saved = self.input_delay.min(MOST_TICKS_SAVED);
        let result = Error::all(due.filter_map(|tick| self.tick(&mut frame, tick.saturating_sub(saved), seen).err()));
        let blend = self.clock.fraction();
        frame.app.time().blend = blend;
        self.predictor.show(frame.app.world_mut(), &self.mirror, blend, elapsed as f32);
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

    /// Predicts the server's tick `number`.
    fn tick(
        &mut self,
        FrameContext { app, inbox, bot, ticks, .. }: &mut FrameContext<'_>,
        number: u64,
        shown: f64,
    ) -> Result<()> {
        app.start()?;
        if !self.predictor.reach(app, &mut self.mirror, number) {
            return Ok(());
        }
        **ticks += 1;
        inbox.admit(app.world_mut(), &mut self.mirror, &self.predictor, self.level.number);
        app.begin_tick()?;
        let world = app.world_mut();
        let me = self.predictor.steered(world).next();
        let thought = me.zip(*bot).map_or(Ok(()), |(me, think)| think(world, me));
        let recorded = self.record_input(world, me, number + self.input_delay, shown);
        self.predictor.advance(app, &mut self.mirror);
        let ended = app.end_tick();
        self.mirror.despawn_delivered(app.world_mut());
        Error::all([thought, recorded, ended].into_iter().filter_map(Result::err))
    }

    fn record_input(&mut self, world: &World, me: Option<Entity>, tick: u64, shown: f64) -> Result<()> {
        self.words.clear();
        (self.input.write)(world, me, &mut Writer::new(&mut self.words, &self.mirror.ids, true));
        if self.words.len() > MAX_INPUT_WORDS {
            let name = self.input.component.name();
            let message = format!("`{name}` holds over {MAX_INPUT_WORDS} values, the limit for an input");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        self.predictor.set_input(tick, &self.words);
        // The lag jitters from frame to frame. Small changes are ignored, because a repeated input costs almost no
        // bits.
        let lag = ((tick as f64 - shown) * LAG_STEPS) as Word;
        self.lag = if lag.abs_diff(self.lag) > 1 { lag } else { self.lag };
        self.words.push(self.lag);
        self.inputs.push(tick, &self.words);
        Ok(())
    }

    /// Moves what prediction has counted into `stats`.
    pub fn count_rollbacks(&mut self, stats: &mut Stats) {
        let log = &mut self.predictor.log;
        stats.rollbacks += std::mem::take(&mut log.rollbacks);
        stats.ticks_replayed += std::mem::take(&mut log.ticks_replayed);
        for metres in log.own_corrections.drain(..) {
            stats.corrections_over_1cm += u64::from(metres > 0.01);
            stats.max_correction_m = stats.max_correction_m.max(metres);
        }
    }

    /// Leaves the world as the last snapshot has it.
    pub fn stop(&mut self, app: &mut App) {
        self.mirror.delivered_tick = u64::MAX;
        self.mirror.despawn_delivered(app.world_mut());
        self.predictor.stop(app, &mut self.mirror, &mut self.snapshots);
        self.mirror.play(app.world_mut(), &mut self.snapshots, f64::INFINITY);
    }
}
