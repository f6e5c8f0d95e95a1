//! On a client an effect can occur twice: when it is predicted, and when the server sends it. Only the first runs.

use std::any::TypeId;
use std::collections::{HashSet, VecDeque};

use super::effects;
use crate::Resource;
use crate::ecs::{Entity, Predicted, World};
use crate::message::{EffectCall, MessageId, To};
use crate::net::input::{InputType, is_remote_player};
use crate::net::replicate::ids::is_sent;

/// By how many ticks the server's effect may precede and follow its prediction. An input can be late, but not early.
const EARLY: u64 = 6;
const LATE: u64 = 32;

/// The tolerance in both directions for messages that the client sends outside prediction, which have no exact tick.
const UNTIMED: u64 = 60;

/// For how many ticks an effect waits for its duplicate, and the most effects that wait at once.
const KEPT_TICKS: u64 = 240;
const MOST_KEPT: usize = 4096;

/// An effect that has run.
struct PlayedEffect {
    what: (usize, MessageId),
    /// The listener, the sender, and the entities in the message.
    entities: Vec<Entity>,
    tick: u64,
    is_from_server: bool,
}

/// What a client needs to match its predicted effects with the server's.
#[derive(Resource)]
#[resource(outside)]
struct EffectMatcher {
    input: InputType,
    unmatched: VecDeque<PlayedEffect>,
    /// The tick of the server's message that is being delivered.
    tick: u64,
    /// The types of message that code outside prediction has sent.
    local: HashSet<TypeId>,
    /// What other players have spawned in the tick that is being predicted.
    guesses: Vec<Entity>,
}

/// Resets the matching of effects, for a new scene.
pub(in crate::net) fn install(world: &mut World, input: InputType) {
    world.insert_resource(EffectMatcher {
        input,
        unmatched: VecDeque::new(),
        tick: 0,
        local: HashSet::new(),
        guesses: Vec::new(),
    });
    world.before_each_effect(is_due);
}

/// Call it before each new tick, with the message types that the client's own code has sent since the last tick.
pub(in crate::net) fn begin_tick(world: &mut World, types: impl Iterator<Item = TypeId>) {
    if let Ok(state) = world.resource_mut::<EffectMatcher>() {
        state.local.extend(types);
    }
}

pub(in crate::net) fn note_remote_spawns(world: &mut World, guesses: Vec<Entity>) {
    if let Ok(state) = world.resource_mut::<EffectMatcher>() {
        state.guesses = guesses;
    }
}

/// Runs `deliver` for a message that the server delivered at `tick`.
pub(super) fn as_of(world: &mut World, tick: u64, deliver: impl FnOnce(&mut World)) {
    world.resource_mut::<EffectMatcher>().into_iter().for_each(|state| state.tick = tick);
    let was_predicting = world.set_predicting(true);
    deliver(world);
    world.set_predicting(was_predicting);
}

fn is_due(world: &mut World, EffectCall { handler, listener, envelope, key, is_from_server }: EffectCall<'_>) -> bool {
    let (Some((_, ty)), Ok(state)) = (effects::find(envelope), world.resource::<EffectMatcher>()) else {
        return world.is_first_time(key);
    };
    let is_local = state.local.contains(&envelope.content().type_id());
    let mut entities = vec![listener, envelope.sender().unwrap_or(Entity::PLACEHOLDER)];
    entities.extend(ty.entities_in(envelope));
    if !is_from_server {
        // A remote player's predicted action is only a guess, so its effect waits for the server.
        let is_own = envelope.sender().is_some_and(|it| is_remote_player(world, &state.input, it) == Some(false));
        let is_guess = !is_own
            && entities
                .iter()
                .any(|&it| state.guesses.contains(&it) || is_remote_player(world, &state.input, it) == Some(true));
        // But the server never sends an effect for an entity that only this client has.
        let is_unsent = |it| !is_sent(world, it) && !world.has::<Predicted>(it);
        let is_untold = is_local || matches!(envelope.receiver(), To::Entity(receiver) if is_unsent(receiver));
        if is_guess && !is_untold || !world.is_first_time(key) {
            return false;
        }
    }
    let tick = if is_from_server { state.tick } else { world.predicted_tick() };
    let played = PlayedEffect { what: (handler, envelope.id()), entities, tick, is_from_server };
    // The server's effects may overtake each other, so one of the same tick goes before the oldest.
    let duplicates =
        state.unmatched.iter().enumerate().filter(|(_, it)| are_duplicates(world, [it, &played], is_local));
    let duplicate = duplicates.min_by_key(|(_, other)| other.tick != tick).map(|(position, _)| position);
    let now = world.predicted_tick();
    let Ok(EffectMatcher { unmatched, .. }) = world.resource_mut() else { return true };
    match duplicate {
        Some(duplicate) => _ = unmatched.remove(duplicate),
        // No rollback goes back to a tick that old, so no predicted duplicate will come.
        None if is_from_server && !is_local && tick.saturating_add(KEPT_TICKS / 2) < now => {}
        None => unmatched.push_back(played),
    }
    while unmatched.len() > MOST_KEPT || unmatched.front().is_some_and(|old| old.tick.abs_diff(now) > KEPT_TICKS) {
        unmatched.pop_front();
    }
    duplicate.is_none()
}

fn are_duplicates(world: &World, [earlier, later]: [&PlayedEffect; 2], is_local: bool) -> bool {
    if earlier.what != later.what || earlier.is_from_server == later.is_from_server {
        return false;
    }
    let [own, sent] = if later.is_from_server { [earlier, later] } else { [later, earlier] };
    let [early, late] = match later.is_from_server {
        _ if is_local => [UNTIMED; 2],
        true => [EARLY, LATE],
        // An effect that the server has already sent can only be predicted in a replay of about the same tick.
        false => [0, EARLY],
    };
    // An entity that prediction spawned and despawned may never have been matched to the server's.
    let is_same = |(own, sent): (&Entity, &Entity)| own == sent || !world.contains(*own);
    (own.tick.saturating_sub(early)..=own.tick.saturating_add(late)).contains(&sent.tick)
        && own.entities.len() == sent.entities.len()
        && own.entities.iter().zip(&sent.entities).all(is_same)
}
