//! The description of a game, from which servers and clients are made.

use std::rc::Rc;
use std::time::Duration;

use super::input::{Input, InputType, set_if_changed};
use super::replicate::catalog;
use super::transport::Stats;
use super::wire::control::Manifest;
use crate::app::App;
use crate::ecs::{Entity, Side, World};
use crate::scene::Scene;
use crate::{Error, ErrorKind, Result};

type Think = dyn Fn(&mut World, Entity) -> Result<()>;
type Score = dyn Fn(&World, Entity) -> i64;

/// A game: its systems, its scene, and what a player is. `run` plays it, and a [`Lab`](super::Lab) tests it.
#[derive(Clone)]
#[must_use]
pub struct Game {
    pub(crate) name: String,
    setup: Rc<dyn Fn(&mut App)>,
    scene: Option<Scene>,
    /// The players' prefab and input.
    player: Option<(String, InputType)>,
    pub(crate) bot: Option<Rc<Think>>,
    pub(crate) score: Option<Rc<Score>>,
}

impl Game {
    /// `setup` adds systems, modules and resources. It is called for the server's app and for each client's.
    pub fn new(name: impl Into<String>, setup: impl Fn(&mut App) + 'static) -> Self {
        Self { name: name.into(), setup: Rc::new(setup), scene: None, player: None, bot: None, score: None }
    }

    /// The level. Each side spawns it for itself, after `setup`, so only what changes has to be sent.
    pub fn scene(self, scene: Scene) -> Self {
        Self { scene: Some(scene), ..self }
    }

    /// The scene's prefab that is spawned for each player, and the input that steers it.
    pub fn player<I: Input>(self, prefab: impl Into<String>) -> Self {
        Self { player: Some((prefab.into(), InputType::of::<I>())), ..self }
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

    /// A player's score, for the scoreboard. It is asked on clients too, so it should read replicated components.
    pub fn score(self, score: impl Fn(&World, Entity) -> i64 + 'static) -> Self {
        Self { score: Some(Rc::new(score)), ..self }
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

    /// Whether a server could start with this scene, and spawn a player in it.
    pub(crate) fn check_scene(&self) -> Result<()> {
        let (prefab, _) = self.checked_player()?;
        let mut app = self.app(Side::Server, 0);
        self.spawn_scene(app.world_mut(), 0, |_, _| ())?;
        app.world_mut().spawn_prefab(prefab).map(drop)
    }

    pub(super) fn app(&self, side: Side, seed: u64) -> App {
        let mut app = App::with_side(side);
        app.world_mut().set_seed(seed);
        app.world_mut().insert_resource(Stats::default());
        (self.setup)(&mut app);
        app
    }

    /// Spawns the scene, and calls `untouched` with its entities before any hook can make the two sides differ.
    pub(super) fn spawn_scene<T>(
        &self,
        world: &mut World,
        seed: u64,
        untouched: impl FnOnce(&World, &[Entity]) -> T,
    ) -> Result<T> {
        world.set_seed(seed);
        world.postpone_hooks(|world| {
            let instance = self.scene.as_ref().map(|scene| scene.spawn(world)).transpose()?;
            Ok(untouched(world, instance.as_ref().map_or(&[], |instance| instance.entities())))
        })
    }

    pub(super) fn manifest(&self, app: &App, input: InputType) -> Manifest {
        let types = catalog::layouts().chain([(input.component.name().path(), input.layout)]).collect();
        Manifest::new(&self.name, tick_length(app), types, self.scene.as_ref().map_or(0, Scene::hash))
    }
}

pub(super) fn tick_length(app: &App) -> Duration {
    Duration::from_secs(1) / (app.world().dt().recip().round() as u32).max(1)
}
