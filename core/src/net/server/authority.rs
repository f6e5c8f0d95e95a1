//! A server's game with no network in sight. Whatever changes its world goes through [`Authority::apply`], so a
//! replay runs the very code that a live server does.

use super::journal::{Event, Inputs};
use super::offer;
use super::sight::View;
use crate::app::App;
use crate::ecs::{Entity, Side, World, at_or_default};
use crate::message::To;
use crate::net::game::Game;
use crate::net::input::InputType;
use crate::net::players::{Connection, Joined, Left, Owner, Player};
use crate::net::remote::{self, Admission, Audience, Outgoing, Parcel};
use crate::net::replicate::capture::Capture;
use crate::net::replicate::words::Reader;
use crate::net::scenes::{Level, NextScene};
use crate::net::transport::Peer;
use crate::net::wire::interest::Interest;
use crate::net::wire::{SNAPSHOT_INTERVAL, Word};
use crate::net::{ReceivedFrom, bodies, predict};
use crate::scene::Scene;
use crate::{Error, Result};

/// One who plays.
struct Seat {
    connection: Entity,
    name: String,
    view: View,
}

pub(in crate::net) struct Authority {
    pub app: App,
    pub game: Game,
    pub input: InputType,
    pub level: Level,
    pub capture: Capture,
    /// How many ticks have run.
    pub tick: u64,
    /// The peers whose inputs the last tick refused.
    pub refused_inputs: Vec<Peer>,
    /// What the last event left to be sent.
    pub parcels: Vec<(Audience, Parcel)>,
    /// The events since it was last emptied, if anybody records them.
    pub journal: Option<Vec<Event>>,
    /// By peer, the changes of input that are still to come. Only snapshots hold them, never the world.
    pub upcoming: Vec<Vec<Word>>,
    /// By peer.
    seats: Vec<Option<Seat>>,
    player_prefab: String,
    arrived: Vec<(Peer, Parcel)>,
    /// These wait for the next snapshot, which gives new entities their ids.
    unsent: Vec<Outgoing>,
    steered: Vec<(Entity, Owner)>,
    lags: Vec<(Entity, Peer, Word)>,
}

impl Authority {
    pub fn new(game: &Game, seed: u64) -> Result<Self> {
        let (player_prefab, input) = game.checked_player()?;
        let mut app = game.app(Side::Server, seed);
        let (level, capture) = enter(app.world_mut(), game.first_scene()?, (0, seed), None, input)?;
        Ok(Self {
            app,
            game: game.clone(),
            input,
            level,
            capture,
            tick: 0,
            refused_inputs: Vec::new(),
            parcels: Vec::new(),
            journal: None,
            upcoming: Vec::new(),
            seats: Vec::new(),
            player_prefab: player_prefab.to_owned(),
            arrived: Vec::new(),
            unsent: Vec::new(),
            steered: Vec::new(),
            lags: Vec::new(),
        })
    }

    /// The game can go on after an error. One from a join or from a scene has changed nothing.
    pub fn apply(&mut self, event: &Event) -> Result<()> {
        if let Some(journal) = &mut self.journal {
            journal.push(event.clone());
        }
        match event {
            Event::Joined { peer, name } => return self.seat(*peer, name),
            Event::Left { peer } => self.unseat(*peer),
            Event::Sent { peer, parcel } => self.arrived.push((*peer, parcel.clone())),
            Event::Scene(scene) => return self.change_scene(scene),
            Event::Tick(inputs) => return self.run_tick(inputs),
            Event::Closed => return self.capture_world(),
        }
        Ok(())
    }

    pub fn connection(&self, peer: Peer) -> Option<Entity> {
        Some(self.seats.get(peer)?.as_ref()?.connection)
    }

    pub fn interest(&self, peer: Peer) -> Option<&Interest> {
        Some(&self.seats.get(peer)?.as_ref()?.view.interest)
    }

    fn run_tick(&mut self, inputs: &Inputs) -> Result<()> {
        self.tick += 1;
        bodies::prepare(self.app.world_mut());
        let steered = self.apply_inputs(inputs);
        self.admit_parcels();
        let ticked = self.tick_app();
        self.collect_outgoing();
        let changed = match NextScene::take(self.app.world_mut()) {
            Some(NextScene::Named(name)) => self.game.scene_named(&name).cloned().and_then(|it| self.change_scene(&it)),
            Some(NextScene::Given(scene)) => self.change_scene(&scene),
            None => Ok(()),
        };
        let captured = if self.tick.is_multiple_of(SNAPSHOT_INTERVAL) { self.capture_world() } else { Ok(()) };
        let reported = self.app.world_mut().take_errors();
        Error::all([steered, ticked, changed, captured, reported].into_iter().filter_map(Result::err))
    }

    /// The stages that clients predict draw the random numbers that they do.
    fn tick_app(&mut self) -> Result<()> {
        self.app.begin_tick()?;
        let own = self.app.world().random().clone();
        self.app.world_mut().set_random(predict::random_of(self.level.seed, self.tick));
        self.app.simulate();
        self.app.world_mut().set_random(own);
        self.app.end_tick()
    }

    /// An input names no entity: it goes to whatever its connection owns, so nobody can steer another's.
    fn apply_inputs(&mut self, inputs: &Inputs) -> Result<()> {
        let world = self.app.world_mut();
        self.refused_inputs.clear();
        self.steered.clear();
        self.steered.extend(world.view::<(Entity, &Owner)>().iter().map(|(entity, owner)| (entity, *owner)));
        self.steered.retain(|&(entity, _)| (self.input.has)(world, entity));
        for &(entity, owner) in &self.steered {
            let peer = world.get_optional::<Connection>(owner.0).map(|connection| connection.peer);
            let (lag, words) = peer.and_then(|peer| inputs.get(peer)?.split_last()).unzip();
            if !(self.input.set)(world, entity, words.map(|words| Reader::new(words, &self.capture.ids)))? {
                self.refused_inputs.extend(peer);
            }
            self.lags.extend(peer.map(|peer| (entity, peer, lag.copied().unwrap_or(0))));
        }
        let dt = world.dt();
        let sight = |(entity, peer, lag): (_, Peer, _)| {
            Some((entity, self.seats.get(peer)?.as_ref()?.view.sight(self.tick, lag, dt)))
        };
        bodies::set_sights(world, self.lags.drain(..).filter_map(sight));
        Ok(())
    }

    fn admit_parcels(&mut self) {
        let mut admission = Admission::new(self.app.world_mut(), &self.capture.ids, self.level.number);
        for (peer, parcel) in self.arrived.drain(..) {
            if let Some(Some(seat)) = self.seats.get(peer) {
                admission.admit(&parcel, seat.connection);
            }
        }
    }

    fn collect_outgoing(&mut self) {
        remote::collect_tagged(self.app.world_mut());
        for mut outgoing in remote::take_outgoing(self.app.world_mut()) {
            outgoing.name_entities(&self.capture.ids);
            self.unsent.push(outgoing);
        }
    }

    /// Brings the capture up to date for a snapshot. It does so even for nobody, as a replay may have a watcher.
    fn capture_world(&mut self) -> Result<()> {
        let world = self.app.world_mut();
        let enlisted = self.capture.enlist(world);
        bodies::restart(world, &self.capture.ids, self.tick);
        // The views can then reuse their lists.
        bodies::set_sights(world, std::iter::empty());
        let upcoming = |connection| {
            let peer = world.get_optional::<Connection>(connection).map(|connection| connection.peer);
            peer.and_then(|peer| self.upcoming.get(peer)).map_or(&[][..], |words| words)
        };
        let captured = self.capture.update(world, &upcoming);
        self.seats.iter_mut().flatten().for_each(|seat| seat.view.update(&self.capture));
        self.seal_parcels();
        Error::all([enlisted, captured].into_iter().filter_map(Result::err))
    }

    fn seal_parcels(&mut self) {
        let sealed = self.unsent.drain(..).map(|it| (it.audience, it.seal(&self.capture.ids, self.level.number)));
        self.parcels.extend(sealed);
    }

    fn change_scene(&mut self, scene: &Scene) -> Result<()> {
        let failed = |error: Error| error.context("cannot change the scene");
        offer::check_size(&self.game, scene).map_err(failed)?;
        self.game.clone().scene(scene.clone()).check_scene().map_err(failed)?;
        let (world, next) = (self.app.world_mut(), (self.level.number + 1, self.level.seed.wrapping_add(1)));
        let entered = enter(world, scene, next, Some(&self.level), self.input).map_err(failed)?;
        self.seal_parcels();
        (self.level, self.capture) = entered;
        self.seats.iter_mut().flatten().for_each(|seat| seat.view = View::new(seat.connection, &self.capture));
        self.level.announce(self.app.world_mut(), &self.game);
        let connections: Vec<_> = self.seats.iter().flatten().map(|seat| seat.connection).collect();
        for connection in connections {
            // The game may have just sent that client away.
            if self.app.world().contains(connection) {
                self.spawn_player(connection).map(drop).unwrap_or_else(|error| self.app.world().report(error));
            }
        }
        Ok(())
    }

    fn seat(&mut self, peer: Peer, name: &str) -> Result<()> {
        let connection = Connection { peer, name: name.to_owned(), player: Entity::PLACEHOLDER, kicked: None };
        let connection = self.app.world_mut().spawn(connection);
        let player = self.spawn_player(connection)?;
        self.app.world_mut().send(None, To::All, Joined { connection, player });
        *at_or_default(&mut self.seats, peer) =
            Some(Seat { connection, name: name.to_owned(), view: View::new(connection, &self.capture) });
        Ok(())
    }

    /// Hooks and `#[start]` wait until the player has its name, its owner and its input. An error costs the connection.
    fn spawn_player(&mut self, connection: Entity) -> Result<Entity> {
        let spawned = self.app.world_mut().postpone_hooks(|world| {
            let name = world.get::<Connection>(connection)?.name.clone();
            let player = world.spawn_prefab(&self.player_prefab)?;
            world.get_mut::<Connection>(connection)?.player = player;
            world.insert(player, (Player { name }, Owner(connection)))?;
            (self.input.insert)(world, player).map(|()| player)
        });
        spawned.map_err(|error| {
            despawn_belongings(self.app.world_mut(), connection);
            error.context("spawning a player")
        })
    }

    fn unseat(&mut self, peer: Peer) {
        if let Some(Seat { connection, name, .. }) = self.seats.get_mut(peer).and_then(Option::take) {
            // The next to get this peer's place must not be taken for their sender.
            self.arrived.retain(|(from, _)| *from != peer);
            despawn_belongings(self.app.world_mut(), connection);
            self.app.world_mut().send(None, To::All, Left { connection, name });
        }
    }
}

/// The one place where a capture is made.
fn enter(
    world: &mut World,
    scene: &Scene,
    number_and_seed: (u64, u64),
    old: Option<&Level>,
    input: InputType,
) -> Result<(Level, Capture)> {
    let old = old.map(|old| (old, &[][..]));
    Level::enter(world, scene, number_and_seed, old, |world, entities| Capture::new(world, entities, input))
}

/// Despawns a connection, its players and what it sent. Whatever else it owned is the game's to deal with.
fn despawn_belongings(world: &mut World, connection: Entity) {
    let players = world.view::<(Entity, &Owner, &Player)>().into_iter().map(|(entity, owner, _)| (entity, owner.0));
    let received = world.view::<(Entity, &ReceivedFrom)>().into_iter().map(|(entity, from)| (entity, from.0));
    let owned: Vec<_> = players.chain(received).filter(|(_, of)| *of == connection).map(|(entity, _)| entity).collect();
    for entity in owned.into_iter().chain([connection]) {
        world.commands().despawn_if_alive(entity);
    }
    world.flush();
}
