//! Players in saves. A saved player's body waits, empty and unseen, until somebody of that name joins.

use super::input::InputType;
use super::replicate::ids::NetIds;
use super::replicate::words::{Reader, Writer};
use super::wire::Word;
use super::{Connection, Joined, Left, Mine, Owner, Player, ReceivedFrom, SceneChanged, SendTo, ServerOnly};
use crate::ecs::{Entity, Side, World};
use crate::registry::ComponentType;
use crate::scene::{Loading, ModuleState};
use crate::{Authoring, Component, Resource, Result};

graftwork_macros::authoring_for! {
    /// Keeps the entity off clients.
    struct ServerOnly;
}

/// Leaves out of saves what lasts only as long as a connection.
pub(super) fn install(world: &mut World, input: Option<InputType>) {
    use ComponentType as Type;
    for ty in [Type::of::<Connection>(), Type::of::<ReceivedFrom>(), Type::of::<SendTo>()] {
        world.skip_save_of(ty, true);
    }
    for ty in
        [Type::of::<Player>(), Type::of::<Owner>(), Type::of::<Mine>()].into_iter().chain(input.map(|it| it.component))
    {
        world.skip_save_of(ty, false);
    }
    input.into_iter().for_each(|input| world.insert_resource(GameInput(input)));
    world.skip_save::<Joined>();
    world.skip_save::<Left>();
    world.skip_save::<SceneChanged>();
}

#[derive(Resource)]
#[resource(outside)]
struct GameInput(InputType);

fn input_of(world: &World) -> Option<InputType> {
    Some(world.optional_resource::<GameInput>()?.0)
}

#[derive(Authoring, Default)]
#[authoring(default)]
struct Roster {
    players: Vec<SavedPlayer>,
    /// The entities that have the game's input and are no player's body, with the input's words unless a client owns
    /// them.
    inputs: Vec<(Entity, Option<Vec<Word>>)>,
}

#[derive(Authoring, Clone)]
struct SavedPlayer {
    name: String,
    body: Entity,
    /// False for a body without the input, such as that of a player who sits in a vehicle.
    is_steered: bool,
    /// What else had the player's connection as its [`Owner`].
    #[authoring(default)]
    owned: Vec<Entity>,
}

/// On the body of a player who has not come back yet.
#[derive(Component)]
#[component(outside)]
struct Awaited(SavedPlayer);

crate::module_state!(Roster);

impl ModuleState for Roster {
    const NAME: &'static str = "players";

    fn of(world: &World) -> Option<Self> {
        let (input, mut owned) = (input_of(world), std::collections::BTreeMap::<_, Vec<_>>::new());
        for (entity, owner) in world.view::<(Entity, &Owner)>().iter().filter(|(it, _)| !world.has::<Player>(*it)) {
            owned.entry(owner.0).or_default().push(entity);
        }
        let present = world.view::<(Entity, &Player, &Owner)>().into_iter().map(|(body, player, owner)| SavedPlayer {
            name: player.name().to_owned(),
            body,
            is_steered: input.is_some_and(|input| (input.has)(world, body)),
            owned: owned.remove(&owner.0).unwrap_or_default(),
        });
        let mut players: Vec<_> = present.chain(world.view::<&Awaited>().into_iter().map(|it| it.0.clone())).collect();
        players.sort_by_key(|player| player.body);
        let inputs: Vec<_> = input.iter().flat_map(|input| other_inputs(world, input)).collect();
        (players.len() + inputs.len() > 0).then_some(Self { players, inputs })
    }

    fn restore(self, world: &mut World) {
        // A client learns of players and inputs from snapshots.
        if world.side() == Side::Client {
            return;
        }
        self.players.into_iter().for_each(|player| _ = world.insert(player.body, Awaited(player)));
        let Some(input) = input_of(world) else { return };
        for (entity, words) in self.inputs {
            let words = words.as_deref().map(|words| Reader::new(words, NetIds::NONE));
            _ = (input.insert)(world, entity).and_then(|()| (input.set)(world, entity, words));
        }
    }
}

fn other_inputs(world: &World, input: &InputType) -> impl Iterator<Item = (Entity, Option<Vec<Word>>)> {
    let is_body = |entity| world.has::<Player>(entity) && world.has::<Owner>(entity);
    world.entities().filter(move |&entity| (input.has)(world, entity) && !is_body(entity)).map(|entity| {
        let mut words = Vec::new();
        (input.write)(world, Some(entity), &mut Writer::new(&mut words, NetIds::NONE, true));
        (entity, (!world.has::<Owner>(entity)).then_some(words))
    })
}

/// Prepares a save to become the level of a server or a client, and withholds the saved players' bodies.
pub(super) fn prepare(loading: &mut Loading, world: &mut World) {
    let bodies: Vec<_> =
        loading.module::<Roster>().iter().flat_map(|it| &it.players).map(|player| player.body).collect();
    loading.withhold(&bodies);
    if world.side() == Side::Server {
        loading.clear(world);
    }
}

/// Gives a connection the body that waits for its name, if one does.
pub(super) fn resume_player(world: &mut World, connection: Entity, input: InputType) -> Result<Option<Entity>> {
    let name = world.get::<Connection>(connection)?.name.clone();
    let waiting = world.view::<(Entity, &Awaited)>().into_iter().filter(|(_, it)| it.0.name == name);
    let Some(body) = waiting.map(|(body, _)| body).min() else { return Ok(None) };
    let Awaited(SavedPlayer { owned, is_steered, .. }) = world.take(body)?;
    world.release_withheld(body, |world| {
        world.get_mut::<Connection>(connection)?.player = body;
        world.insert(body, (Player { name }, Owner(connection)))?;
        if is_steered { (input.insert)(world, body) } else { Ok(()) }
    })?;
    for entity in owned.into_iter().filter(|&it| world.contains(it) && !world.has::<Owner>(it)).collect::<Vec<_>>() {
        world.insert(entity, Owner(connection))?;
    }
    Ok(Some(body))
}
