//! A client: datagrams and time go in, and datagrams come out.

use std::hash::Hasher;
use std::net::SocketAddr;
use std::time::Duration;

use super::game::{Game, tick_length};
use super::input::InputType;
use super::players::Mine;
use super::remote::{self, Inbox, Parcel};
use super::replicate::mirror::Mirror;
use super::replicate::words::Writer;
use super::scenes::{self, Level};
use super::transport::{ClientEndpoint, Closed, Outbox, SILENCE, Stats};
use super::wire::Word;
use super::wire::bits::{BitReader, BitWriter};
use super::wire::clock::{InputClock, PlaybackClock};
use super::wire::control::{self, ToClient, ToServer, Welcome, check_name, printable};
use super::wire::inputs::{InputSender, MAX_INPUT_WORDS, Receipt};
use super::wire::receiver::SnapshotReceiver;
use crate::app::App;
use crate::ecs::{Entity, Side};
use crate::registry::Digest;
use crate::{Error, ErrorKind, Result};

pub(crate) struct Client {
    pub app: App,
    pub name: String,
    /// How long the server may take to answer at all.
    pub patience: Duration,
    game: Game,
    is_bot: bool,
    input: InputType,
    endpoint: ClientEndpoint,
    /// There once the server has let it make the scene.
    session: Option<Session>,
    inbox: Inbox,
    /// Why it is over: an error unless one side said goodbye after play had begun.
    ending: Option<Result<()>>,
    age: Duration,
    tick_length: Duration,
    ticks: u64,
}

/// All that belongs to one scene.
struct Session {
    level: Level,
    has_ticked: bool,
    mirror: Mirror,
    snapshots: SnapshotReceiver,
    playback: PlaybackClock,
    inputs: InputSender,
    clock: InputClock,
    first_snapshot: Option<u64>,
    last_sent: f64,
    words: Vec<Word>,
    packet: BitWriter,
}

impl Client {
    /// Starts to connect. `calendar` is the time since 1970.
    pub fn new(game: &Game, server: SocketAddr, name: &str, is_bot: bool, calendar: Duration) -> Result<Self> {
        check_name(name).map_err(|reason| Error::new(ErrorKind::Invalid, reason))?;
        if is_bot && game.bot.is_none() {
            return Err(Error::new(ErrorKind::Missing, "this game has no bots: `Game::bot` gives it some"));
        }
        let (_, input) = game.checked_player()?;
        let app = game.app(Side::Client, 0);
        let mut endpoint = ClientEndpoint::new(calendar, server)?;
        endpoint.send_message(&control::encode(&ToServer::Hello(game.manifest(&app, input))));
        Ok(Self {
            name: name.to_owned(),
            patience: SILENCE,
            game: game.clone(),
            is_bot,
            input,
            endpoint,
            session: None,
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
        if let Some(packet) = self.endpoint.receive(datagram)
            && self.session.as_mut().and_then(|session| session.take_snapshot(packet, now)).is_none()
        {
            self.endpoint.stats.dropped_datagrams += 1;
        }
    }

    /// Shows the server's world and runs the ticks that are due. After an error the client can go on.
    pub fn update(&mut self, elapsed: Duration) -> Result<()> {
        if self.ending.is_some() {
            return Ok(());
        }
        self.age += elapsed;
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
            if Parcel::is_marked(&message) {
                self.endpoint.stats.dropped_messages += u64::from(!self.inbox.push(&message));
                continue;
            }
            match control::decode(&message) {
                Some(ToClient::Welcome(welcome)) => {
                    // One an update, so that no server can keep a client making scenes.
                    return self.enter(welcome).map_err(|error| error.context("cannot make the server's scene"));
                }
                Some(ToClient::Refused { reason }) => {
                    return Err(Error::new(ErrorKind::Invalid, format!("refused: {}", printable(&reason))));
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
        let (level, mirror) = Level::enter(world, &scene, (number, seed), old, |_, it| Mirror::new(it, self.input))?;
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
        self.session = Some(Session::new(level, mirror));
        self.endpoint.next_scene();
        self.endpoint.send_message(&control::encode(&answer));
        Ok(())
    }

    fn play(&mut self, elapsed: f64) -> Result<()> {
        let now = self.now();
        let Some(session) = self.session.as_mut().filter(|_| self.ending.is_none()) else { return Ok(()) };
        let Some(shown) = session.playback.advance(now, elapsed) else { return Ok(()) };
        session.mirror.play(self.app.world_mut(), &mut session.snapshots, shown);
        // Ticks wait until the world has the player in it.
        let showing = session.first_snapshot.is_some_and(|first| first as f64 <= shown);
        let due = if showing { session.clock.advance(now, elapsed) } else { 0..0 };
        // Acknowledgements and the clock's stamps must flow even while no tick does.
        let send = !due.is_empty() || (!session.has_ticked && now - session.last_sent >= 0.99);
        let result = Error::all(due.filter_map(|tick| self.tick(tick).err()));
        if let Some(session) = self.session.as_mut().filter(|_| send) {
            session.last_sent = now;
            session.inputs.write(InputClock::stamp(now), session.snapshots.ack(), &mut session.packet);
            self.endpoint.send_packet(session.packet.bytes());
        }
        result
    }

    /// Runs one tick, and keeps the input that it leaves as that of the server's tick `number`.
    fn tick(&mut self, number: u64) -> Result<()> {
        self.ticks += 1;
        if let Some(session) = &mut self.session {
            session.has_ticked = true;
            self.inbox.admit(self.app.world_mut(), &session.mirror.ids, session.level.number);
        }
        let ticked = self.app.tick();
        self.send_parcels();
        let world = self.app.world_mut();
        let me = world.view::<(Entity, &Mine)>().iter().map(|(me, _)| me).find(|&me| (self.input.has)(world, me));
        let thought = match (me, &self.game.bot) {
            (Some(me), Some(think)) if self.is_bot => think(world, me),
            _ => Ok(()),
        };
        let recorded = self.session.as_mut().map_or(Ok(()), |session| {
            session.words.clear();
            (self.input.write)(world, me, &mut Writer::new(&mut session.words, &session.mirror.ids, true));
            if session.words.len() > MAX_INPUT_WORDS {
                let name = self.input.component.name();
                return Err(Error::new(
                    ErrorKind::Limit,
                    format!("`{name}` holds over {MAX_INPUT_WORDS} values, the limit for an input"),
                ));
            }
            session.inputs.push(number, &session.words);
            Ok(())
        });
        Error::all([ticked, thought, recorded].into_iter().filter_map(Result::err))
    }

    fn send_parcels(&mut self) {
        let Some(session) = &self.session else { return };
        for outgoing in remote::take_outgoing(self.app.world_mut()) {
            self.endpoint.send_message(&outgoing.seal(&session.mirror.ids, session.level.number).to_bytes());
        }
    }

    fn find_ending(&self) -> Option<Result<()>> {
        let limit = if self.endpoint.is_connecting() { self.patience } else { 2 * SILENCE };
        let cause = match self.endpoint.closed() {
            None if self.has_started() || self.age < limit => return None,
            Some(Closed::ByUs) => return Some(Ok(())),
            Some(Closed::ByServer) if self.has_started() => return Some(Ok(())),
            Some(Closed::ByServer) => "the server closed the connection",
            Some(Closed::Full) => return Some(Err(Error::new(ErrorKind::Invalid, "refused: the server is full"))),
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
            session.mirror.play(self.app.world_mut(), &mut session.snapshots, f64::INFINITY);
        }
    }
}

impl Session {
    fn new(level: Level, mirror: Mirror) -> Self {
        Self {
            level,
            has_ticked: false,
            mirror,
            snapshots: SnapshotReceiver::default(),
            playback: PlaybackClock::default(),
            inputs: InputSender::default(),
            clock: InputClock::default(),
            first_snapshot: None,
            last_sent: 0.0,
            words: Vec::new(),
            packet: BitWriter::default(),
        }
    }

    fn take_snapshot(&mut self, packet: &[u8], now: f64) -> Option<()> {
        let mut from = BitReader::new(packet);
        let receipt = Receipt::read(&mut from)?;
        let tick = self.snapshots.read(&mut from)?;
        self.first_snapshot.get_or_insert(tick);
        self.playback.observe(now, tick);
        self.inputs.acknowledge(receipt.newest);
        if let Some(echo) = receipt.echo {
            self.clock.observe(now, echo);
        }
        Some(())
    }
}
