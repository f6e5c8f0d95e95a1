//! A client: datagrams and time go in, and datagrams come out.

mod lightweight_bot;
mod session;

use std::hash::Hasher;
use std::net::SocketAddr;
use std::time::Duration;

use self::lightweight_bot::LightweightBot;
use self::session::{FrameContext, SceneSession};
use super::game::{Game, tick_length};
use super::input::InputType;
use super::models;
use super::predict::PredictionLog;
use super::remote::{self, Inbox, Outgoing, RpcPayload};
use super::replicate::ids::NetIds;
use super::replicate::large::LargeReceiver;
use super::replicate::mirror::Mirror;
use super::scenes::{self, Level};
use super::traffic::Traffic;
use super::transport::{ClientEndpoint, Closed, Outbox, SILENCE, Stats, Token};
use super::wire::control::{self, ToClient, ToServer, Welcome, check_name, printable};
use super::wire::{Word, backlog};
use crate::app::App;
use crate::ecs::{Entity, Side};
use crate::platform::random_bytes;
use crate::registry::Digest;
use crate::{Error, ErrorKind, Result};

/// How long a client plays on after a graceful disconnect, so that the game gets the messages and state sent before it.
const DISCONNECT_GRACE: Duration = Duration::from_millis(200);

pub(crate) struct Client {
    pub app: App,
    pub name: String,
    /// Random, unless it is set before the first update.
    pub credential: control::Credential,
    /// How long the server may take to answer at all.
    pub patience: Duration,
    /// The real time since it last received, which may be handed to several updates.
    pub frame: Duration,
    game: Game,
    is_bot: bool,
    input: InputType,
    endpoint: ClientEndpoint,
    /// `None` until the server has welcomed the client to a scene.
    session: Option<SceneSession>,
    /// Takes the place of `session` in a client that has no world of its own.
    lightweight_bot: Option<LightweightBot>,
    inbox: Inbox,
    /// The server's reason for disconnecting, and the client's `age` when it arrived.
    disconnection: Option<(String, Duration)>,
    /// How the connection ended: an error, unless one side said goodbye after play had begun.
    ending: Option<Result<()>>,
    age: Duration,
    tick_length: Duration,
    ticks: u64,
}

impl Client {
    /// Starts to connect. With a token, it plays under the name in that.
    pub fn new(game: &Game, server: SocketAddr, name: &str, is_bot: bool, token: Option<&Token>) -> Result<Self> {
        let name = token.map_or(name, |token| &token.name);
        check_name(name).map_err(|reason| Error::new(ErrorKind::Invalid, reason))?;
        if is_bot && game.bot.is_none() {
            return Err(Error::new(ErrorKind::Missing, "this game has no bots: `Game::bot` gives it some"));
        }
        let (_, input) = game.checked_player()?;
        let app = game.app(Side::Client, 0);
        let mut endpoint = ClientEndpoint::new(server, token)?;
        endpoint.send_message(&control::encode(&ToServer::Hello(game.manifest(&app, input))));
        Ok(Self {
            name: name.to_owned(),
            credential: random_bytes(),
            patience: SILENCE,
            frame: Duration::ZERO,
            game: game.clone(),
            is_bot,
            input,
            endpoint,
            session: None,
            lightweight_bot: None,
            disconnection: None,
            inbox: Inbox::default(),
            ending: None,
            age: Duration::ZERO,
            tick_length: tick_length(&app),
            ticks: 0,
            app,
        })
    }

    /// Whether the app has begun to tick, in a world that shows the server's.
    pub fn has_started(&self) -> bool {
        self.ticks > 0
    }

    pub fn ending(&self) -> Option<&Result<()>> {
        self.ending.as_ref()
    }

    /// The server's reason for disconnecting this client, if it gave one.
    pub fn disconnection(&self) -> Option<&str> {
        self.disconnection.as_ref().map(|(reason, _)| reason.as_str())
    }

    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    pub fn tick_length(&self) -> Duration {
        self.tick_length
    }

    /// How long it has been, or was, connected.
    pub fn age(&self) -> Duration {
        self.age
    }

    pub fn stats(&self) -> Stats {
        self.endpoint.stats
    }

    pub fn outbox(&mut self) -> &mut Outbox {
        &mut self.endpoint.outbox
    }

    /// Whether a server has accepted its request, and so is the one to talk to.
    pub fn has_found_server(&self) -> bool {
        self.endpoint.has_keys()
    }

    /// Whether this client mirrors the server's world, which a lightweight bot does not.
    pub fn has_world(&self) -> bool {
        self.lightweight_bot.is_none()
    }

    /// Stops playing. It says goodbye once the server has all that the game has sent, so it still needs its updates.
    pub fn leave(&mut self) {
        if self.ending.is_none() {
            if self.session.is_some() {
                let last = remote::take_last_outgoing(self.app.world_mut());
                self.send_payloads(last);
            }
            self.endpoint.leave();
            self.stop(Ok(()));
        }
    }

    /// Whether it has left, and its last messages may yet arrive.
    pub fn is_delivering(&self) -> bool {
        self.endpoint.is_delivering()
    }

    /// Leaves at once, without waiting for its last messages to be acknowledged.
    pub fn hang_up(&mut self) {
        self.leave();
        self.endpoint.disconnect();
    }

    /// Takes a datagram from the server's address.
    pub fn receive(&mut self, datagram: &mut [u8]) {
        let now = self.now();
        let Some(packet) = self.endpoint.receive(datagram).filter(|_| self.ending.is_none()) else { return };
        let stats = &mut self.endpoint.stats;
        if let Some(lightweight_bot) = &mut self.lightweight_bot {
            return stats.dropped_datagrams += u64::from(lightweight_bot.take_snapshot(packet, now).is_none());
        }
        match self.session.as_mut().and_then(|it| it.take_snapshot(packet, now, &mut self.inbox, stats).map(|()| it)) {
            Some(session) => _ = self.app.world_mut().resource_mut().map(|traffic| session.count_snapshot(traffic)),
            None => stats.dropped_datagrams += 1,
        }
    }

    pub(super) fn prediction_log(&mut self) -> Option<&mut PredictionLog> {
        Some(&mut self.session.as_mut()?.predictor.log)
    }

    pub(super) fn input(&self) -> &InputType {
        &self.input
    }

    pub(super) fn ids(&self) -> Option<&NetIds> {
        Some(&self.session.as_ref()?.mirror.ids)
    }

    /// The client's entity for one of the server's references.
    pub(super) fn resolve(&self, reference: Word) -> Option<Entity> {
        self.session.as_ref()?.mirror.ids.resolve(reference).filter(|&entity| self.app.world().contains(entity))
    }

    /// Shows the server's world and runs the ticks that are due. After an error the client can go on.
    pub fn update(&mut self, elapsed: Duration) -> Result<()> {
        if self.ending.is_some() {
            self.endpoint.update(elapsed);
            return Ok(());
        }
        self.age += elapsed;
        if let Some(session) = &mut self.session {
            session.measure_round_trip(self.frame, self.tick_length, &mut self.endpoint.stats);
        }
        let played = match self.read_messages() {
            Ok(()) => {
                let played = self.play(elapsed.div_duration_f64(self.tick_length));
                self.endpoint.update(elapsed);
                played.and(self.find_ending().map_or(Ok(()), |ending| self.end(ending)))
            }
            Err(error) => self.end(Err(error)),
        };
        self.endpoint.stats.dropped_messages += remote::take_dropped(self.app.world_mut());
        if let Ok(stats) = self.app.world_mut().resource_mut::<Stats>() {
            *stats = self.endpoint.stats;
        }
        played
    }

    /// The client's own steady time, in ticks.
    fn now(&self) -> f64 {
        self.age.div_duration_f64(self.tick_length)
    }

    fn read_messages(&mut self) -> Result<()> {
        while let Some(message) = self.endpoint.next_message() {
            if LargeReceiver::is_marked(&message) {
                let traffic = self.app.world_mut().resource_mut().ok();
                self.session.iter_mut().zip(traffic).try_for_each(|(it, traffic)| it.take_large(&message, traffic))?;
                continue;
            } else if backlog::is_marked(&message) {
                let world = self.app.world_mut();
                self.session.iter_mut().try_for_each(|it| it.take_backlog(&message, world.resource_mut().ok()))?;
                continue;
            } else if RpcPayload::is_marked(&message) && self.lightweight_bot.is_some() {
                continue;
            } else if RpcPayload::is_marked(&message) {
                match self.inbox.push(&message).zip(self.app.world_mut().resource_mut::<Traffic>().ok()) {
                    Some((label, traffic)) => traffic.add_received(label, 8 * message.len()),
                    None => self.endpoint.stats.dropped_messages += 1,
                }
                continue;
            }
            match control::decode_from_server(&message) {
                Some(ToClient::Welcome(welcome)) if self.lightweight_bot.is_some() => {
                    self.answer_welcome_as_bot(welcome.number)
                }
                Some(ToClient::Welcome(welcome)) => {
                    self.compare_models(&welcome.models)?;
                    // Enter at most one scene per update, so that no server can keep a client busy building scenes.
                    return self.enter(welcome).map_err(|error| error.context("cannot make the server's scene"));
                }
                Some(ToClient::Models(_)) if self.lightweight_bot.is_some() => {}
                Some(ToClient::Models(models)) => self.compare_models(&models)?,
                Some(ToClient::Disconnect { reason }) if self.has_started() => {
                    self.disconnection.get_or_insert((printable(&reason), self.age));
                }
                Some(ToClient::Refused { reason } | ToClient::Disconnect { reason }) => {
                    return Err(refused(printable(&reason)));
                }
                _ => self.endpoint.stats.dropped_datagrams += 1,
            }
        }
        Ok(())
    }

    fn compare_models(&self, theirs: &models::Digests) -> Result<()> {
        let compared = models::compare(self.app.world(), theirs);
        compared.map_err(|error| refused(format_args!("other level: {}", printable(&error.to_string()))))
    }

    /// The one place where a session is made: for the first scene, and anew for each that replaces it.
    fn enter(&mut self, Welcome { number, seed, lead, hash, sources, .. }: Welcome) -> Result<()> {
        let (scene, world) = (scenes::find(&self.game, hash, sources)?, self.app.world_mut());
        let mirrored = self.session.as_ref().map(|old| (&old.level, scenes::from_server(world, &old.mirror.ids)));
        let old = mirrored.as_ref().map(|(level, entities)| (*level, &entities[..]));
        let (level, mirror) =
            Level::enter(world, &scene, (number, seed), old, |world, it| Mirror::new(world, it, self.input))?;
        crate::app::Time::of(world).lead = lead;
        // Bots that drew the same random numbers would move as one.
        let mut own_seed = Digest::default();
        own_seed.write(self.name.as_bytes());
        world.set_seed(seed ^ own_seed.finish());
        let answer = if self.session.is_some() {
            level.announce(world, &self.game);
            ToServer::Ready
        } else {
            ToServer::Play { name: self.name.clone(), credential: self.credential }
        };
        self.session = Some(SceneSession::new(world, &self.game, self.input, level, mirror));
        self.endpoint.next_scene();
        self.endpoint.send_message(&control::encode(&answer));
        Ok(())
    }

    fn play(&mut self, elapsed: f64) -> Result<()> {
        let now = self.now();
        let Some(session) = self.session.as_mut().filter(|_| self.ending.is_none()) else { return Ok(()) };
        let bot = self.game.bot.as_deref().filter(|_| self.is_bot);
        let frame =
            FrameContext { app: &mut self.app, inbox: &mut self.inbox, bot, now, elapsed, ticks: &mut self.ticks };
        let (packet, result) = session.play(frame);
        packet.into_iter().for_each(|packet| self.endpoint.send_packet(packet));
        session.count_rollbacks(&mut self.endpoint.stats);
        let outgoing = remote::take_outgoing(self.app.world_mut());
        self.send_payloads(outgoing);
        result
    }

    fn send_payloads(&mut self, outgoing: Vec<Outgoing>) {
        let Some(session) = &self.session else { return };
        for outgoing in outgoing {
            let rpc_payload = outgoing.seal(&session.mirror.ids, session.level.number);
            let bytes = rpc_payload.to_bytes();
            _ = self
                .app
                .world_mut()
                .resource_mut::<Traffic>()
                .map(|it| it.add_sent(rpc_payload.label(), 8 * bytes.len()));
            if !self.endpoint.send_message(&bytes) {
                let message =
                    format!("cannot send `{}`: 2 MiB wait to be sent already, which is the limit", rpc_payload.label());
                self.app.world().report(Error::new(ErrorKind::Limit, message));
            }
        }
    }

    fn find_ending(&self) -> Option<Result<()>> {
        if let Some((_, since)) = self.disconnection {
            return (self.age - since >= DISCONNECT_GRACE).then_some(Ok(()));
        }
        let limit = if self.endpoint.is_connecting() { self.patience } else { 2 * SILENCE };
        // A slow link may take any time over a large scene, as long as more of it comes.
        let waited = if self.endpoint.is_connecting() { self.age } else { self.endpoint.since_download() };
        let cause = match self.endpoint.closed() {
            None if self.has_started() || waited < limit => return None,
            Some(Closed::ByUs) => return Some(Ok(())),
            // No `Disconnect` message came first, so earlier messages may be missing.
            Some(Closed::ByServer) => "the server closed the connection",
            Some(Closed::Refused(refusal)) => return Some(Err(refused(refusal))),
            Some(Closed::Broken) => "the server broke the protocol",
            Some(Closed::Silent) if self.has_started() => "the server has stopped answering",
            Some(Closed::Silent) | None => "the server does not answer",
        };
        Some(Err(Error::new(ErrorKind::Io, cause)))
    }

    /// Says goodbye, and runs one more tick if received messages still wait for delivery. Returns that tick's error.
    fn end(&mut self, ending: Result<()>) -> Result<()> {
        self.endpoint.disconnect();
        self.stop(ending);
        let Some(session) = self.session.as_mut().filter(|_| self.inbox.stop_waiting()) else { return Ok(()) };
        let ticked = self.app.start().and_then(|()| {
            self.inbox.admit(self.app.world_mut(), &mut session.mirror, &session.predictor, session.level.number);
            self.app.tick()
        });
        session.stop(&mut self.app);
        ticked
    }

    /// Leaves the world as the last snapshot has it.
    fn stop(&mut self, ending: Result<()>) {
        self.ending.get_or_insert(ending);
        if let Some(session) = &mut self.session {
            session.stop(&mut self.app);
        }
    }
}

fn refused(reason: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Invalid, format!("refused: {reason}"))
}
