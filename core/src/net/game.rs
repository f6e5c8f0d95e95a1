//! The description of a game, from which servers and clients are made.

use std::rc::Rc;
use std::time::Duration;

use super::input::{Input, InputType, set_if_changed};
use super::remote::{self, effects, rpc};
use super::replicate::catalog::{self, layouts};
use super::replicate::removals;
use super::scenes::Level;
use super::server::MAX_PLAYERS;
use super::transport::Stats;
use super::visibility::Rule;
use super::wire::control::Manifest;
use crate::app::App;
use crate::ecs::{Component, Entity, Side, World};
use crate::registry::ComponentType;
use crate::scene::Scene;
use crate::{Error, ErrorKind, Result};

pub(super) type Think = dyn Fn(&mut World, Entity) -> Result<()>;
type Score = dyn Fn(&World, Entity) -> i64;

/// A game: its systems, its scene, and what a player is. `run` plays it, and a [`Lab`](super::Lab) tests it.
#[derive(Clone)]
#[must_use]
pub struct Game {
    pub(crate) name: String,
    setup: Rc<dyn Fn(&mut App)>,
    scene: Option<Scene>,
    named_scenes: Vec<(String, Scene)>,
    acceptable: Vec<&'static ComponentType>,
    /// The players' prefab and input.
    player: Option<(String, InputType)>,
    pub(crate) bot: Option<Rc<Think>>,
    pub(crate) score: Option<Rc<Score>>,
    pub(super) input_delay: u8,
    pub(crate) reconnect_within: Duration,
    pub(super) rules: Vec<Rule>,
    pub(crate) max_players: Option<usize>,
}

opaque_debug!([] Game);

impl Game {
    /// A game without the defaults of the higher layers, which `Game::new` adds.
    pub(crate) fn bare(name: String, setup: impl Fn(&mut App) + 'static) -> Self {
        Self {
            name,
            setup: Rc::new(setup),
            scene: None,
            named_scenes: Vec::new(),
            acceptable: Vec::new(),
            player: None,
            bot: None,
            score: None,
            input_delay: 0,
            reconnect_within: Duration::ZERO,
            rules: Vec::new(),
            max_players: None,
        }
    }

    /// The level. Each side spawns it for itself, after `setup`, so only what changes has to be sent.
    pub fn scene(self, scene: Scene) -> Self {
        Self { scene: Some(scene), ..self }
    }

    /// A scene to which the server can change by `name`, with [`World::change_scene`]. It is never sent.
    pub fn named_scene(mut self, name: impl Into<String>, scene: Scene) -> Self {
        let name = name.into();
        self.named_scenes.retain(|(other, _)| *other != name);
        self.named_scenes.push((name, scene));
        self
    }

    /// Lets clients send the server a `T`, on an entity with [`SendTo`](super::SendTo). A client can send any values,
    /// so check them. Types derived from `T` need a call of their own.
    pub fn accept_from_clients<T: Component>(mut self) -> Self {
        self.acceptable.push(ComponentType::of::<T>());
        self
    }

    /// The scene's prefab that is spawned for each player, and the input that steers it.
    pub fn player<I: Input>(self, prefab: impl Into<String>) -> Self {
        Self { player: Some((prefab.into(), InputType::of::<I>())), ..self }
    }

    /// The most players at once, bots included: from 1 to 1,000. Whoever comes after them is told that the server is
    /// full, in a [`Lab`](super::Lab) too. `--max-players` can only lower it.
    pub fn max_players(self, count: usize) -> Self {
        Self { max_players: Some(count.clamp(1, MAX_PLAYERS)), ..self }
    }

    /// How a bot plays. It is a client like any other: each tick, `think` is given that client's world and its
    /// player's entity, and returns the input.
    pub fn bot<I: Input>(self, think: impl Fn(&mut World, Entity) -> I + 'static) -> Self {
        let think = move |world: &mut World, me| {
            let input = think(world, me);
            set_if_changed(world, me, input)
        };
        Self { bot: Some(Rc::new(think)), ..self }
    }

    /// Has each input take effect this many ticks after it is given, 8 at most. Players feel the delay, but are
    /// corrected less where they push one another: by about half with 2.
    pub fn input_delay(self, ticks: u8) -> Self {
        Self { input_delay: ticks.min(8), ..self }
    }

    /// Keeps the seat, the connection and the body of a player who drops for this long, from when the server notices. A
    /// player who rejoins by then, with the same name on the same computer or with the same token, gets them back.
    pub fn reconnect_within(self, time: Duration) -> Self {
        Self { reconnect_within: time, ..self }
    }

    /// Sends an entity that has a `T`, and its descendants, only to the clients for which `rule` is true. The server
    /// calls it for each snapshot, with the client's player (which between two lives is not alive) and the entity.
    ///
    /// Several rules must all hold, as must a [`VisibleTo`](super::VisibleTo). An owner is always sent what it owns.
    pub fn visible_if<T: Component>(mut self, rule: impl Fn(&World, Entity, Entity) -> bool + 'static) -> Self {
        self.rules.push(Rule::of::<T>(rule));
        self
    }

    /// A player's score, for the scoreboard. It is asked on clients too, so it should read replicated components.
    pub fn score(self, score: impl Fn(&World, Entity) -> i64 + 'static) -> Self {
        Self { score: Some(Rc::new(score)), ..self }
    }

    /// `wanted`, or as many players as the game allows if that is fewer.
    pub(crate) fn seats(&self, wanted: usize) -> usize {
        self.max_players.map_or(wanted, |most| most.min(wanted))
    }

    /// Runs `prepare` on each app before the game's own setup.
    pub(crate) fn before_setup(self, prepare: fn(&mut App)) -> Self {
        let setup = Rc::clone(&self.setup);
        let setup = move |app: &mut App| {
            prepare(app);
            setup(app);
        };
        Self { setup: Rc::new(setup), ..self }
    }

    /// The players' prefab and input, if the scene has that prefab.
    pub(super) fn checked_player(&self) -> Result<(&str, InputType)> {
        let missing = |message| Error::new(ErrorKind::Missing, message);
        let Some((prefab, input)) = &self.player else {
            return Err(missing("the game does not say what a player is: call `Game::player`".to_owned()));
        };
        if !self.scene.as_ref().is_some_and(|scene| scene.has_prefab(prefab)) {
            return Err(missing(format!("the scene has no prefab `{prefab}`, from which players are made")));
        }
        Ok((prefab, *input))
    }

    /// An app with this scene and a player in it, if a server could start so.
    pub(crate) fn check_scene(&self) -> Result<App> {
        let (prefab, _) = self.checked_player()?;
        let mut app = self.app(Side::Server, 0);
        Level::enter(app.world_mut(), self.first_scene()?, (0, 0), None, |_, _| ())?;
        app.world_mut().spawn_prefab(prefab)?;
        Ok(app)
    }

    /// Reads a scene whose levels are among this game's assets.
    pub(crate) fn load_scene(&self, file: &std::path::Path) -> Result<Scene> {
        Scene::load_from(file, &|| crate::asset::Assets::of(self.app(Side::Server, 0).world()).clone())
    }

    pub(super) fn app(&self, side: Side, seed: u64) -> App {
        let mut app = App::with_side(side);
        app.world_mut().set_seed(seed);
        app.world_mut().insert_resource(Stats::default());
        self.player.iter().for_each(|(_, input)| app.world_mut().set_input(input.component.pool()));
        remote::install(app.world_mut(), &self.acceptable);
        removals::install(app.world_mut());
        super::saves::install(app.world_mut(), self.player.as_ref().map(|(_, input)| *input));
        if side == Side::Client {
            app.world_mut().insert_resource(super::Traffic::default());
            app.world_mut().insert_resource(super::Rollbacks::default());
        } else {
            super::players::install(app.world_mut());
            self.player.iter().for_each(|(_, input)| (input.release_when_disowned)(app.world_mut()));
        }
        (self.setup)(&mut app);
        app
    }

    pub(crate) fn first_scene(&self) -> Result<&Scene> {
        self.scene.as_ref().ok_or_else(|| Error::new(ErrorKind::Missing, "the game has no scene: call `Game::scene`"))
    }

    /// Every scene of the game, with the starting scene first.
    pub(super) fn scenes(&self) -> impl Iterator<Item = &Scene> {
        self.scene.iter().chain(self.named_scenes.iter().map(|(_, scene)| scene))
    }

    pub(super) fn scene_named(&self, name: &str) -> Result<&Scene> {
        let found = self.named_scenes.iter().find(|(other, _)| other == name).map(|(_, scene)| scene);
        let message = || format!("no scene is named `{}`; `Game::named_scene` names one", name.escape_debug());
        found.ok_or_else(|| Error::new(ErrorKind::Missing, message()))
    }

    pub(super) fn name_of(&self, scene: &Scene) -> Option<&str> {
        self.named_scenes.iter().find(|(_, other)| other.hash() == scene.hash()).map(|(name, _)| name.as_str())
    }

    pub(super) fn manifest(&self, app: &App, input: InputType) -> Manifest {
        let types = layouts(catalog::derived()).chain(rpc::layouts());
        let types = types.chain([(input.component.name().path(), input.layout)]).collect();
        let mut manifest = Manifest::new(&self.name, tick_length(app), types, self.scenes().map(Scene::hash).collect());
        manifest.state_types =
            layouts(catalog::built_ins()).chain(layouts(catalog::resources())).chain(effects::layouts()).collect();
        manifest
    }
}

pub(super) fn tick_length(app: &App) -> Duration {
    Duration::from_secs(1) / (app.world().dt().recip().round() as u32).max(1)
}
