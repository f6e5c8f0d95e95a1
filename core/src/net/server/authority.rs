//! A server's game, without any networking. Whatever changes its world goes through [`Authority::apply`], so a replay
//! runs the same code as a live server.

use super::journal::{Event, Inputs};
use super::recording::Journal;
use super::secret::{self, Secret};
use super::view_time::{ClientView, Spots};
use super::visibility_filter::VisibilityFilter;
use super::{offer, saved_level};
use crate::app::App;
use crate::ecs::{Actors, Entity, Side, With, World, at_or_default};
use crate::message::To;
use crate::net::bodies::ViewTime;
use crate::net::game::Game;
use crate::net::input::InputType;
use crate::net::players::{Connection, Joined, Left, Owner, Player};
use crate::net::remote::effects::Listeners;
use crate::net::remote::{self, Admission, Audience, Outgoing, RpcPayload};
use crate::net::replicate::capture::Capture;
use crate::net::replicate::large::Offers;
use crate::net::replicate::words::Reader;
use crate::net::scenes::{Level, NextScene};
use crate::net::transport::Peer;
use crate::net::wire::inputs::ViewReport;
use crate::net::wire::interest::Interest;
use crate::net::wire::{SNAPSHOT_INTERVAL, Word};
use crate::net::{ReceivedFrom, bodies};
use crate::scene::{FromPrefab, Scene};
use crate::{Error, Result};

/// A player's place in the game.
struct Seat {
    connection: Entity,
    name: String,
    view: ClientView,
}

pub(in crate::net) struct Authority {
    pub app: App,
    pub game: Game,
    pub input: InputType,
    pub level: Level,
    pub secret: u64,
    pub capture: Capture,
    /// How many ticks have run.
    pub tick: u64,
    /// The peers whose inputs the last tick refused.
    pub refused_inputs: Vec<Peer>,
    /// What the last event left to be sent.
    pub rpc_payloads: Vec<(Audience, RpcPayload)>,
    /// `Some` while the game is being recorded.
    pub journal: Option<Journal>,
    /// By peer, the changes of input that are still to come. Only snapshots hold them, never the world.
    pub upcoming: Vec<Vec<Word>>,
    /// The seats, by peer.
    seats: Vec<Option<Seat>>,
    player_prefab: String,
    arrived: Vec<(Peer, RpcPayload)>,
    /// The payloads that wait for the next snapshot, which gives new entities their ids.
    unsent: Vec<Outgoing>,
    steered: Vec<(Entity, Owner)>,
    reports: Vec<(Entity, Peer, ViewReport)>,
    view_times: Vec<(Entity, ViewTime)>,
    listeners: Listeners,
    visibility_filter: VisibilityFilter,
    /// The connections that have left. They are despawned after the tick that delivers their `Left`.
    leaving: Vec<Entity>,
}

impl Authority {
    pub fn new(game: &Game, seed: u64, secret: u64) -> Result<Self> {
        let (player_prefab, input) = game.checked_player()?;
        let mut app = game.app(Side::Server, seed);
        app.world_mut().insert_resource(Secret(secret));
        let (level, capture) = saved_level::enter(game, app.world_mut(), game.first_scene()?, (0, seed), None, input)?;
        Ok(Self {
            app,
            game: game.clone(),
            input,
            level,
            secret,
            capture,
            tick: 0,
            refused_inputs: Vec::new(),
            rpc_payloads: Vec::new(),
            journal: None,
            upcoming: Vec::new(),
            seats: Vec::new(),
            player_prefab: player_prefab.to_owned(),
            arrived: Vec::new(),
            unsent: Vec::new(),
            steered: Vec::new(),
            reports: Vec::new(),
            view_times: Vec::new(),
            listeners: Listeners::default(),
            visibility_filter: VisibilityFilter::default(),
            leaving: Vec::new(),
        })
    }

    /// Applies and journals an event. The game can go on after an error, and a failed join or scene change changes
    /// nothing.
    pub fn apply(&mut self, event: &Event) -> Result<()> {
        let applied = self.react(event);
        self.journal.iter_mut().for_each(|journal| journal.note_event(event));
        applied
    }

    fn react(&mut self, event: &Event) -> Result<()> {
        match event {
            Event::Joined { peer, name } => return self.seat(*peer, name),
            Event::Left { peer } => self.unseat(*peer),
            Event::Dropped { peer } => self.set_presence(*peer, true),
            Event::Returned { peer, from } => self.reseat(*from, *peer),
            Event::Sent { peer, rpc_payload } => self.arrived.push((*peer, rpc_payload.clone())),
            Event::Scene(scene) => return self.change_scene(scene),
            Event::Reload(scene) => return self.reload(scene),
            Event::Tick(_) if self.app.world().is_silent() => return self.show_tick(),
            Event::Tick(inputs) => return self.run_tick(inputs),
            Event::Closed => return self.capture_world(true),
        }
        Ok(())
    }

    pub fn connection(&self, peer: Peer) -> Option<Entity> {
        Some(self.seats.get(peer)?.as_ref()?.connection)
    }

    pub fn interest(&self, peer: Peer) -> Option<&Interest> {
        Some(&self.seats.get(peer)?.as_ref()?.view.interest)
    }

    pub fn offers_to(&mut self, peer: Peer) -> (&mut Offers, Option<&Interest>) {
        (&mut self.capture.offers, self.seats.get(peer).and_then(|seat| Some(&seat.as_ref()?.view.interest)))
    }

    fn run_tick(&mut self, inputs: &Inputs) -> Result<()> {
        self.tick += 1;
        bodies::prepare(self.app.world_mut());
        find_bodies(self.app.world_mut(), &self.input);
        let steered = self.apply_inputs(inputs);
        self.admit_payloads();
        let ticked = self.tick_app();
        self.leaving.drain(..).for_each(|connection| despawn_belongings(self.app.world_mut(), connection));
        find_bodies(self.app.world_mut(), &self.input);
        self.collect_outgoing(Vec::new());
        let changed = match NextScene::take(self.app.world_mut()) {
            Some(NextScene::Named(name)) => self.game.scene_named(&name).cloned().and_then(|it| self.change_scene(&it)),
            Some(NextScene::Given(scene)) => self.change_scene(&scene),
            None => Ok(()),
        };
        let captured = if self.tick.is_multiple_of(SNAPSHOT_INTERVAL) { self.capture_world(false) } else { Ok(()) };
        let reported = self.app.world_mut().take_errors();
        Error::all([steered, ticked, changed, captured, reported].into_iter().filter_map(Result::err))
    }

    /// Runs a tick of a world that a recording drives, in which none of the game's code runs.
    fn show_tick(&mut self) -> Result<()> {
        self.tick += 1;
        self.app.time().tick = self.tick;
        self.app.world_mut().drop_mail();
        let captured = if self.tick.is_multiple_of(SNAPSHOT_INTERVAL) { self.capture_world(false) } else { Ok(()) };
        self.app.world_mut().take_errors().and(captured)
    }

    /// Runs the app's tick. The stages that clients predict draw the same random numbers here as on the clients.
    fn tick_app(&mut self) -> Result<()> {
        secret::reseed(self.app.world_mut());
        self.app.begin_tick()?;
        self.app.world_mut().begin_acting(Actors::new(self.level.seed, self.tick, &self.capture.spawns.keys));
        self.app.simulate_to_delivery();
        // The delivery may despawn what its messages mention.
        remote::exchange_messages_early(self.app.world_mut());
        let effects = self.listeners.collect(self.app.world(), self.tick);
        self.collect_outgoing(effects);
        self.app.deliver();
        self.capture.note_predicted_spawns(self.app.world_mut().end_acting(), self.tick);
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
            let (words, report) = peer.and_then(|peer| ViewReport::split(inputs.get(peer)?)).unzip();
            if !(self.input.set)(world, entity, words.map(|words| Reader::new(words, &self.capture.ids)))? {
                self.refused_inputs.extend(peer);
            }
            self.reports.extend(peer.map(|peer| (entity, peer, report.unwrap_or_default())));
        }
        let view_time = |(entity, peer, report): (_, Peer, _)| {
            Some((entity, self.seats.get(peer)?.as_ref()?.view.view_time(world, &self.capture, self.tick, &report)))
        };
        self.view_times.extend(self.reports.drain(..).filter_map(view_time));
        bodies::set_view_times(world, self.view_times.drain(..));
        Ok(())
    }

    fn admit_payloads(&mut self) {
        let mut admission = Admission::new(self.app.world_mut(), &self.capture.ids, self.level.number);
        for (peer, rpc_payload) in self.arrived.drain(..) {
            if let Some(Some(seat)) = self.seats.get(peer) {
                admission.admit(&rpc_payload, seat.connection);
            }
        }
    }

    fn collect_outgoing(&mut self, effects: Vec<Outgoing>) {
        remote::collect_tagged(self.app.world_mut());
        remote::take_outgoing(self.app.world_mut()).into_iter().chain(effects).for_each(|it| self.queue_outgoing(it));
    }

    /// Queues `outgoing` to be sent with the next snapshot.
    pub fn queue_outgoing(&mut self, mut outgoing: Outgoing) {
        outgoing.name_entities(&self.capture.ids);
        for entity in outgoing.entities().filter(|_| outgoing.audience == Audience::All) {
            if self.capture.note_mention(self.app.world(), entity) {
                let connections = self.seats.iter().flatten().map(|seat| seat.connection);
                self.visibility_filter.note_unslotted(self.app.world(), &self.game.rules, entity, connections);
            }
        }
        self.unsent.push(outgoing);
    }

    /// Updates the capture for a snapshot. It does so even with no players, because a replay may have spectators.
    fn capture_world(&mut self, is_last: bool) -> Result<()> {
        let enlisted = self.capture.enlist(self.app.world_mut(), self.tick);
        self.seal_payloads();
        self.visibility_filter.begin_round(self.app.world(), &self.game.rules, &mut self.capture);
        self.capture.release_departed();
        let world = self.app.world_mut();
        if !world.is_silent() {
            bodies::restart(world, &self.capture.ids, self.tick);
        }
        // Physics drops its references to the views' lists, so that the views can reuse them without copying.
        bodies::set_view_times(world, std::iter::empty());
        self.capture.note_changes(world);
        let upcoming = |connection| {
            let peer = world.get_optional::<Connection>(connection).map(|connection| connection.peer);
            peer.and_then(|peer| self.upcoming.get(peer)).map_or(&[][..], |words| words)
        };
        let captured = self.capture.update(world, self.tick, &upcoming);
        self.journal.iter_mut().for_each(|journal| journal.note_snapshot(world, &self.capture, is_last));
        let spots = Spots::default();
        for Seat { connection, view, .. } in self.seats.iter_mut().flatten() {
            self.visibility_filter.apply(world, &self.game.rules, &self.capture, *connection, &mut view.interest);
            view.update(*connection, &self.capture, &spots, self.tick);
        }
        Error::all([enlisted, captured].into_iter().filter_map(Result::err))
    }

    fn seal_payloads(&mut self) {
        for mut outgoing in self.unsent.drain(..) {
            if !outgoing.is_to_stranger(&self.capture.ids) {
                if let Some(journal) = self.journal.as_mut().filter(|_| outgoing.audience == Audience::All) {
                    journal.note_payload(&mut outgoing, &self.capture.ids);
                }
                let (audience, mut rpc_payload) =
                    (outgoing.audience, outgoing.seal(&self.capture.ids, self.level.number));
                rpc_payload.tick = self.tick;
                self.rpc_payloads.push((audience, rpc_payload));
            } else if !outgoing.is_effect() {
                remote::count_dropped(self.app.world_mut());
            }
        }
    }

    fn reload(&mut self, scene: &Scene) -> Result<()> {
        let [old, new] = [self.level.instance.scene(), scene].map(|scene| scene.prefab_hash(&self.player_prefab));
        let (world, mut kept) = (self.app.world_mut(), Vec::new());
        // A change of scene despawns whatever is marked as coming from a prefab.
        for seat in self.seats.iter().flatten().filter(|_| old == new && !scene.is_save()) {
            let Some(player) = world.get_optional::<Connection>(seat.connection).map(Connection::player) else {
                continue;
            };
            if world.get_optional::<FromPrefab>(player).is_some_and(|it| it.name() == self.player_prefab) {
                kept.push((player, world.take::<FromPrefab>(player)?));
            }
        }
        let changed = self.change_scene_keeping(scene, &kept.iter().map(|it| it.0).collect::<Vec<_>>());
        kept.into_iter().for_each(|(player, mark)| _ = self.app.world_mut().insert(player, mark));
        changed
    }

    fn change_scene(&mut self, scene: &Scene) -> Result<()> {
        self.change_scene_keeping(scene, &[])
    }

    /// Spawns a player for each connection, except where one of the `kept` has outlived the old scene.
    fn change_scene_keeping(&mut self, scene: &Scene, kept: &[Entity]) -> Result<()> {
        let failed = |error: Error| error.context("cannot change the scene");
        offer::check(self, scene).map_err(failed)?;
        self.game.clone().scene(scene.clone()).check_scene().map_err(failed)?;
        let (world, next) = (self.app.world_mut(), (self.level.number + 1, self.level.seed.wrapping_add(1)));
        let entered =
            saved_level::enter(&self.game, world, scene, next, Some(&self.level), self.input).map_err(failed)?;
        self.seal_payloads();
        self.journal.iter_mut().for_each(|journal| journal.note_scene(scene));
        (self.level, self.capture) = entered;
        self.seats.iter_mut().flatten().for_each(|seat| seat.view = ClientView::new(seat.connection, &self.capture));
        self.level.announce(self.app.world_mut(), &self.game);
        let connections: Vec<_> = self.seats.iter().flatten().map(|seat| seat.connection).collect();
        for connection in connections {
            // The game may have just sent that client away.
            let world = self.app.world();
            let is_kept = |it: &Connection| kept.contains(&it.player) && world.contains(it.player);
            if world.get_optional::<Connection>(connection).is_some_and(|it| !is_kept(it)) {
                self.spawn_player(connection).map(drop).unwrap_or_else(|error| self.app.world().report(error));
            }
        }
        Ok(())
    }

    fn seat(&mut self, peer: Peer, name: &str) -> Result<()> {
        let connection =
            Connection { peer, name: name.to_owned(), player: Entity::PLACEHOLDER, kicked: None, is_away: false };
        let connection = self.app.world_mut().spawn(connection);
        let player = self.spawn_player(connection)?;
        self.app.world_mut().send(None, To::All, Joined { connection, player });
        *at_or_default(&mut self.seats, peer) =
            Some(Seat { connection, name: name.to_owned(), view: ClientView::new(connection, &self.capture) });
        Ok(())
    }

    /// Hooks and `#[start]` wait until the player has its name, owner and input. An error despawns the connection.
    fn spawn_player(&mut self, connection: Entity) -> Result<Entity> {
        if let Some(returning) = crate::net::saves::resume_player(self.app.world_mut(), connection, self.input)? {
            return Ok(returning);
        }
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

    fn set_presence(&mut self, peer: Peer, is_away: bool) {
        if let Some(Ok(connection)) = self.connection(peer).map(|it| self.app.world_mut().get_mut::<Connection>(it)) {
            (connection.peer, connection.is_away) = (peer, is_away);
        }
    }

    fn reseat(&mut self, from: Peer, peer: Peer) {
        if let Some(seat) = self.seats.get_mut(from).and_then(Option::take) {
            self.arrived.iter_mut().filter(|(sender, _)| *sender == from).for_each(|(sender, _)| *sender = peer);
            let view = ClientView::new(seat.connection, &self.capture);
            *at_or_default(&mut self.seats, peer) = Some(Seat { view, ..seat });
            self.set_presence(peer, false);
        }
    }

    fn unseat(&mut self, peer: Peer) {
        if let Some(Seat { connection, name, .. }) = self.seats.get_mut(peer).and_then(Option::take) {
            // Otherwise the next client to get this peer number would be taken for the sender of these payloads.
            self.arrived.retain(|(from, _)| *from != peer);
            let world = self.app.world_mut();
            world.get_mut::<Connection>(connection).into_iter().for_each(|it| it.peer = Peer::MAX);
            let mut bodies = world.view_filtered::<(Entity, &Owner), With<Player>>().into_iter();
            let body = bodies.find(|(_, owner)| owner.0 == connection).map_or(Entity::PLACEHOLDER, |it| it.0);
            let player = world.get_optional::<Connection>(connection).map_or(body, Connection::player);
            world.send(None, To::All, Left { connection, player, name });
            self.leaving.push(connection);
        }
    }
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

/// Finds a body for each connection whose last one is no longer its player.
fn find_bodies(world: &mut World, input: &InputType) {
    let rank = |world: &World, connection, body| {
        let is_owned = world.get_optional::<Owner>(body) == Some(&Owner(connection));
        (is_owned && world.has::<Player>(body), is_owned && (input.has)(world, body))
    };
    let connections = world.view::<(Entity, &Connection)>().into_iter().map(|(entity, it)| (entity, it.player));
    let mut lost: Vec<_> = connections.filter(|&(connection, body)| !rank(world, connection, body).0).collect();
    if lost.is_empty() {
        return;
    }
    lost.sort_unstable();
    for (entity, &Owner(connection)) in world.view::<(Entity, &Owner)>() {
        if let Ok(found) = lost.binary_search_by_key(&connection, |it| it.0)
            && rank(world, connection, entity) > rank(world, connection, lost[found].1)
        {
            lost[found].1 = entity;
        }
    }
    for (connection, body) in lost {
        if world.get::<Connection>(connection).is_ok_and(|it| it.player != body) {
            world.get_mut::<Connection>(connection).into_iter().for_each(|it| it.player = body);
        }
    }
}
