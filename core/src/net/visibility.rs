//! Which client is sent which entity.

use std::rc::Rc;

use super::players::{Connection, Owner};
use crate::ecs::{Component, Entity, With, World};
use crate::{Authoring, Component};

/// An entity that has come into range leaves it only at this much of the distance, so that nothing flickers.
const SLACK: f32 = 1.1;

/// On the server, hides an entity and its descendants from the clients that fail one of its conditions. Nothing of what
/// is hidden is sent. Its [`Owner`] always sees it.
///
/// ```
/// use graftwork::net::VisibleTo;
///
/// let whisper = VisibleTo { group: Some(2), ..VisibleTo::within(15.0) };
/// ```
#[derive(Component, Authoring, Clone, Copy, Debug, Default, PartialEq)]
#[authoring(default)]
pub struct VisibleTo {
    /// Shows it only to clients whose player is within this many metres. It is hidden again at a tenth more.
    pub within: Option<f32>,
    /// Shows it only to clients whose [`InGroups`] has this group, such as a team or a room.
    pub group: Option<u32>,
    /// Shows it only to its owner.
    pub owner_only: bool,
}

impl VisibleTo {
    /// Visible only to its owner.
    pub const OWNER: Self = Self { within: None, group: None, owner_only: true };

    /// Visible to the clients whose player is within this many metres.
    pub const fn within(metres: f32) -> Self {
        Self { within: Some(metres), group: None, owner_only: false }
    }

    /// Visible to the clients whose [`InGroups`] has this group.
    pub const fn group(group: u32) -> Self {
        Self { within: None, group: Some(group), owner_only: false }
    }
}

/// On the server, on a [`Connection`] or on its player: the teams and rooms whose entities that client is sent.
#[derive(Component, Authoring, Clone, Debug, Default, PartialEq, Eq)]
pub struct InGroups(pub Vec<u32>);

/// On the server: the entity is sent as often and as exactly as if it were this many times nearer to each player.
#[derive(Component, Authoring, Clone, Copy, Debug, PartialEq)]
pub struct SendPriority(pub f32);

type Test = dyn Fn(&World, Entity, Entity) -> bool;

/// A rule that [`Game::visible_if`](super::Game::visible_if) has added.
#[derive(Clone)]
pub(super) struct Rule {
    has: fn(&World, Entity) -> bool,
    list: fn(&World, &mut Vec<Entity>),
    test: Rc<Test>,
}

impl Rule {
    pub fn of<T: Component>(test: impl Fn(&World, Entity, Entity) -> bool + 'static) -> Self {
        let list = |world: &World, out: &mut Vec<Entity>| out.extend(world.view_filtered::<Entity, With<T>>());
        Self { has: |world, entity| world.has::<T>(entity), list, test: Rc::new(test) }
    }
}

/// The entities that have visibility conditions of their own.
pub(super) fn guarded(world: &World, rules: &[Rule]) -> Vec<Entity> {
    let mut entities: Vec<_> = world.view_filtered::<Entity, With<VisibleTo>>().iter().collect();
    rules.iter().for_each(|rule| (rule.list)(world, &mut entities));
    entities.sort_unstable();
    entities.dedup();
    entities
}

/// One client, as the rules see it.
pub(super) struct Viewpoint<'a> {
    world: &'a World,
    rules: &'a [Rule],
    connection: Entity,
    player: Entity,
}

impl<'a> Viewpoint<'a> {
    pub fn new(world: &'a World, rules: &'a [Rule], connection: Entity) -> Self {
        let player = world.get_optional::<Connection>(connection).map_or(Entity::PLACEHOLDER, Connection::player);
        Self { world, rules, connection, player }
    }

    /// Whether the client passes the entity's own conditions. Those of its ancestors are not checked.
    pub fn may_see(&self, entity: Entity, was_seen: bool) -> bool {
        let Self { world, rules, connection, player } = *self;
        let mut lineage = std::iter::successors(Some(entity), |&it| world.parent(it));
        let mut seats = std::iter::successors(Some(player), |&it| world.parent(it));
        // A client always sees what it owns, and its player's ancestors: a player in a vehicle cannot be sent without
        // it.
        if lineage.find_map(|it| world.get_optional::<Owner>(it)) == Some(&Owner(connection))
            || seats.any(|it| it == entity)
        {
            return true;
        }
        let VisibleTo { within, group, owner_only } = world.get_optional(entity).copied().unwrap_or_default();
        let is_member = |group| {
            [connection, player]
                .iter()
                .any(|&it| world.get_optional::<InGroups>(it).is_some_and(|it| it.0.contains(&group)))
        };
        let is_near = |metres: f32| {
            let [here, there] = [player, entity].map(|it| world.world_transform(it).ok().map(|it| it.position));
            here.zip(there)
                .is_some_and(|(here, there)| here.distance(there) <= metres * if was_seen { SLACK } else { 1.0 })
        };
        !owner_only
            && group.is_none_or(is_member)
            && within.is_none_or(is_near)
            && rules.iter().all(|rule| !(rule.has)(world, entity) || (rule.test)(world, player, entity))
    }
}
