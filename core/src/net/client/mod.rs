//! A client: datagrams and time go in, and datagrams come out.

mod passenger;
mod session;

use std::hash::Hasher;
use std::net::SocketAddr;
use std::time::Duration;

use self::passenger::Passenger;
use self::session::{Frame, Session};
use super::game::{Game, tick_length};
use super::input::InputType;
use super::predict::Record;
use super::remote::{self, Inbox, Parcel};
use super::replicate::mirror::Mirror;
use super::scenes::{self, Level};
use super::traffic::Traffic;
use super::transport::{ClientEndpoint, Closed, Outbox, SILENCE, Stats, Token};
use super::wire::Word;
use super::wire::control::{self, ToClient, ToServer, Welcome, check_name, printable};
use crate::app::App;
use crate::ecs::{Entity, Side};
use crate::registry::Digest;
use crate::{Error, ErrorKind, Result};

/// How long it plays on after a farewell, so that the game gets the messages and the state that came before.
const LAST_MOMENTS: Duration = Duration::from_millis(200);

pub(crate) struct Client {
    pub app: App,
    pub name: String,
    /// How long the server may take to answer at all.
    pub patience: Duration,
    /// The real time since it last received, which may be handed to several updates.
    pub frame: Duration,
    game: Game,
    is_bot: bool,
    input: InputType,
    endpoint: ClientEndpoint,
    /// There once the server has let it make the scene.
    session: Option<Session>,
    /// In place of a session, for one that has no world of its own.
    passenger: Option<Passenger>,
    inbox: Inbox,
    /// The server's reason for parting, and the age at which it came.
    farewell: Option<(String, Duration)>,
    /// Why it is over: an error unless one side said goodbye after play had begun.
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
            patience: SILENCE,
            frame: Duration::ZERO,
            game: game.clone(),
            is_bot,
            input,
            endpoint,
            session: None,
            passenger: None,
            farewell: None,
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

    /// Why the server has parted with it, if it said.
    pub fn farewell(&self) -> Option<&str> {
        self.farewell.as_ref().map(|(reason, _)| reason.as_str())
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

    pub fn leave(&mut self) {
        self.end(Ok(()));
    }

    /// Takes a datagram from the server's address.
    pub fn receive(&mut self, datagram: &mut [u8]) {
        let now = self.now();
        let Some(packet) = self.endpoint.receive(datagram) else { return };
        let stats = &mut self.endpoint.stats;
        if let Some(passenger) = &mut self.passenger {
            return stats.dropped_datagrams += u64::from(passenger.take_snapshot(packet, now).is_none());
        }
        match self.session.as_mut().and_then(|it| it.take_snapshot(packet, now, stats).map(|()| it)) {
            Some(session) => _ = self.app.world_mut().resource_mut().map(|traffic| session.count_snapshot(traffic)),
            None => stats.dropped_datagrams += 1,
        }
    }

    pub(super) fn record(&mut self) -> Option<&mut Record> {
        Some(&mut self.session.as_mut()?.predictor.record)
    }

    /// Its own entity for one of the server's references.
    pub(super) fn resolve(&self, reference: Word) -> Option<Entity> {
        self.session.as_ref()?.mirror.ids.resolve(reference).filter(|&entity| self.app.world().contains(entity))
    }

    /// Shows the server's world and runs the ticks that are due. After an error the client can go on.
    pub fn update(&mut self, elapsed: Duration) -> Result<()> {
        if self.ending.is_some() {
            return Ok(());
        }
        self.age += elapsed;
        if let Some(session) = &mut self.session {
            session.measure_round_trip(self.frame, self.tick_length, &mut self.endpoint.stats);
        }
        if let Err(error) = self.read_messages() {
            self.end(Err(error));
        }
        let played = self.play(elapsed.div_duration_f64(self.tick_length));
        self.endpoint.update(elapsed);
        if let Some(ending) = self.find_ending() {
            self.end(ending);
        }
        self.endpoint.stats.dropped_messages += remote::take_dropped(self.app.world_mut());
        if let Ok(stats) = self.app.world_mut().resource_mut::<Stats>() {
            *stats = self.endpoint.stats;
        }
        played
    }

    /// Its own steady time, in ticks.
    fn now(&self) -> f64 {
        self.age.div_duration_f64(self.tick_length)
    }

    fn read_messages(&mut self) -> Result<()> {
        while let Some(message) = self.endpoint.next_message() {
            if Parcel::is_marked(&message) && self.passenger.is_some() {
                continue;
            } else if Parcel::is_marked(&message) {
                match self.inbox.push(&message).zip(self.app.world_mut().resource_mut::<Traffic>().ok()) {
                    Some((label, traffic)) => traffic.add_received(label, 8 * message.len()),
                    None => self.endpoint.stats.dropped_messages += 1,
                }
                continue;
            }
            match control::decode(&message) {
                Some(ToClient::Welcome(welcome)) if self.passenger.is_some() => self.board(welcome.number),
                Some(ToClient::Welcome(welcome)) => {
                    // One an update, so that no server can keep a client making scenes.
                    return self.enter(welcome).map_err(|error| error.context("cannot make the server's scene"));
                }
                Some(ToClient::Farewell { reason }) if self.has_started() => {
                    self.farewell.get_or_insert((printable(&reason), self.age));
                }
                Some(ToClient::Refused { reason } | ToClient::Farewell { reason }) => {
                    return Err(refused(printable(&reason)));
                }
                _ => self.endpoint.stats.dropped_datagrams += 1,
            }
        }
        Ok(())
    }

    /// The one place where a session is made: for the first scene, and anew for each that replaces it.
    fn enter(&mut self, Welcome { number, seed, hash, sources }: Welcome) -> Result<()> {
        let (scene, world) = (scenes::find(&self.game, hash, sources)?, self.app.world_mut());
        let mirrored = self.session.as_ref().map(|old| (&old.level, scenes::from_server(world, &old.mirror.ids)));
        let old = mirrored.as_ref().map(|(level, entities)| (*level, &entities[..]));
        let (level, mirror) =
            Level::enter(world, &scene, (number, seed), old, |world, it| Mirror::new(world, it, self.input))?;
        // Bots that drew the same random numbers would move as one.
        let mut own_seed = Digest::default();
        own_seed.write(self.name.as_bytes());
        world.set_seed(seed ^ own_seed.finish());
        let answer = if self.session.is_some() {
            level.announce(world, &self.game);
            ToServer::Ready
        } else {
            ToServer::Play { name: self.name.clone() }
        };
        self.session = Some(Session::new(world, &self.game, self.input, level, mirror));
        self.endpoint.next_scene();
        self.endpoint.send_message(&control::encode(&answer));
        Ok(())
    }

    fn play(&mut self, elapsed: f64) -> Result<()> {
        let now = self.now();
        let Some(session) = self.session.as_mut().filter(|_| self.ending.is_none()) else { return Ok(()) };
        let bot = self.game.bot.as_deref().filter(|_| self.is_bot);
        let frame = Frame { app: &mut self.app, inbox: &mut self.inbox, bot, now, elapsed, ticks: &mut self.ticks };
        let (packet, result) = session.play(frame);
        packet.into_iter().for_each(|packet| self.endpoint.send_packet(packet));
        session.count_rollbacks(&mut self.endpoint.stats);
        for outgoing in remote::take_outgoing(self.app.world_mut()) {
            let parcel = outgoing.seal(&session.mirror.ids, session.level.number);
            let bytes = parcel.to_bytes();
            _ = self.app.world_mut().resource_mut::<Traffic>().map(|it| it.add_sent(parcel.label(), 8 * bytes.len()));
            self.endpoint.send_message(&bytes);
        }
        result
    }

    fn find_ending(&self) -> Option<Result<()>> {
        if let Some((_, since)) = self.farewell {
            return (self.age - since >= LAST_MOMENTS).then_some(Ok(()));
        }
        let limit = if self.endpoint.is_connecting() { self.patience } else { 2 * SILENCE };
        let cause = match self.endpoint.closed() {
            None if self.has_started() || self.age < limit => return None,
            Some(Closed::ByUs) => return Some(Ok(())),
            Some(Closed::ByServer) if self.has_started() => return Some(Ok(())),
            Some(Closed::ByServer) => "the server closed the connection",
            Some(Closed::Refused(refusal)) => return Some(Err(refused(refusal))),
            Some(Closed::Broken) => "the server broke the protocol",
            Some(Closed::Silent) if self.has_started() => "the server has stopped answering",
            Some(Closed::Silent) | None => "the server does not answer",
        };
        Some(Err(Error::new(ErrorKind::Io, cause)))
    }

    /// Says goodbye, and leaves the world as the last snapshot has it.
    fn end(&mut self, ending: Result<()>) {
        self.ending.get_or_insert(ending);
        self.endpoint.disconnect();
        if let Some(session) = &mut self.session {
            session.stop(&mut self.app);
        }
    }
}

fn refused(reason: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Invalid, format!("refused: {reason}"))
}
