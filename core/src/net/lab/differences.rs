//! Compares a client's world with the server's, value by value, and not by what the server believes it has sent.

use std::collections::HashSet;
use std::fmt;

use super::{ClientId, Lab, address_of};
use crate::ecs::{Entity, Predicted, World};
use crate::net::input::InputType;
use crate::net::players::{Mine, Owner};
use crate::net::replicate::ServerOnly;
use crate::net::replicate::capture::{has_something_to_send, sent_frame};
use crate::net::replicate::catalog::{ReplicatedType, components, resources, transform_part};
use crate::net::replicate::ids::{NULL_REFERENCE, NetIds};
use crate::net::replicate::words::{Writer, agree};
use crate::net::wire::Word;
use crate::net::{InGroups, SendPriority, VisibleTo};
use crate::registry::ComponentType;
use crate::scene::{FromPrefab, JsonForm, Name};
use crate::spatial::Transform;

/// A few times what sending rounds away: in metres, and in the components of a quaternion.
const TOLERANCE: f32 = 1e-3;

/// One thing in which a client's world is not the server's.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The server's entity. `None` for a resource, and for an entity that only the client has.
    pub entity: Option<Entity>,
    /// The name of the component or the resource; `entity` if one side lacks the whole entity.
    pub what: &'static str,
    /// False for a component that does not derive `Replicate`, so that each side keeps a value of its own.
    pub is_replicated: bool,
    description: String,
}

/// Writes a sentence, as `Debug` does too, so that a failed assertion is readable.
impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.description)
    }
}

impl fmt::Debug for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.description)
    }
}

/// An entity in the server's world or in a client's.
#[derive(Clone, Copy)]
struct EntityInWorld<'a> {
    world: &'a World,
    ids: &'a NetIds,
    entity: Entity,
}

impl EntityInWorld<'_> {
    /// The entity's value of type `ty` as words, and the positions of the words that are rounded.
    fn words(self, ty: &ReplicatedType, is_mine: bool) -> Option<(Vec<Word>, Vec<u32>)> {
        let (mut words, mut rounded) = (Vec::new(), Vec::new());
        let out = &mut Writer::new(&mut words, self.ids, is_mine).noting(&mut rounded);
        (ty.encode)(self.world, self.entity, out).then_some((words, rounded))
    }

    /// The component as JSON, with each entity in it replaced by its network reference.
    fn text(self, form: JsonForm) -> Option<String> {
        let (_, entities) = form.write(self.world, self.entity).ok()?;
        let labels: Vec<_> = entities.iter().map(|&entity| self.ids.reference(entity).to_string()).collect();
        form.write_labelled(self.world, self.entity, &entities, &labels).ok()
    }

    fn label(self) -> String {
        let name = self.world.get_optional::<Name>(self.entity).map(|name| format!(" ({:?})", name.as_str()));
        format!("entity {}{}", self.entity, name.unwrap_or_default())
    }
}

/// Describes how the two values differ, or returns `None` if they are alike.
fn verdict<T>(server: Option<T>, client: Option<T>, are_alike: impl Fn(&T, &T) -> bool) -> Option<&'static str> {
    match (server, client) {
        (None, None) => None,
        (Some(_), None) => Some("is missing on the client"),
        (None, Some(_)) => Some("is only on the client"),
        (Some(server), Some(client)) => (!are_alike(&server, &client)).then_some("differs"),
    }
}

fn compare_words([server, client]: [EntityInWorld<'_>; 2], ty: &ReplicatedType, is_mine: bool) -> Option<&'static str> {
    verdict(server.words(ty, is_mine), client.words(ty, is_mine), |(sent, _), (own, rounded)| agree(own, rounded, sent))
}

impl Lab {
    /// Everything in which `client` differs from the server: entities, parents, owners, replicated components and
    /// resources, and the other components that derive `Authoring`. What is hidden from it must not be there.
    ///
    /// A client is behind or ahead of whatever changes, so let the game come to rest first.
    pub fn differences(&self, client: ClientId) -> Vec<Difference> {
        let (world, seat) = (self.server().world(), &self.seat(client).client);
        let (mut ids, mut hidden) = (self.server.ids().clone(), HashSet::new());
        hidden.extend(self.server.hidden_from(address_of(client.0)).filter_map(|slot| ids.release(slot)));
        let server = EntityInWorld { world, ids: &ids, entity: Entity::PLACEHOLDER };
        let copy = EntityInWorld { world: seat.app.world(), ids: seat.ids().unwrap_or(NetIds::NONE), ..server };
        let owner = self.server.connection_at(address_of(client.0)).map(Owner);
        let (mut found, mut matched) = (Vec::new(), HashSet::new());
        let is_sent = |&entity: &Entity| {
            !world.has::<ServerOnly>(entity)
                && !hidden.contains(&entity)
                && (server.ids.slot(entity).is_some() || has_something_to_send(world, entity))
        };
        for entity in world.entities().filter(is_sent) {
            let server = EntityInWorld { entity, ..server };
            let mut add = |what, is_replicated, verdict: &str| {
                let advice = if is_replicated { "" } else { "; it does not derive `Replicate`" };
                let subject = if what == "entity" { String::new() } else { format!("the `{what}` of ") };
                let description = format!("{subject}{} {verdict}{advice}", server.label());
                found.push(Difference { entity: Some(entity), what, is_replicated, description });
            };
            match self.on_client(client, entity) {
                Some(own) => {
                    matched.insert(own);
                    let is_mine = owner.is_some() && world.get_optional::<Owner>(entity) == owner.as_ref();
                    compare_entity([server, EntityInWorld { entity: own, ..copy }], is_mine, seat.input(), &mut add);
                }
                None => add("entity", true, "is missing on the client"),
            }
        }
        let prefabs = copy.world.view::<(Entity, &FromPrefab)>().into_iter().filter(|it| copy.ids.slot(it.0).is_some());
        let members: HashSet<_> = prefabs.flat_map(|(_, prefab)| prefab.entities()).collect();
        let is_the_server_s = |it: Entity| {
            copy.ids.slot(it).is_some()
                || members.contains(&it)
                || copy.world.has::<Predicted>(it) && has_something_to_send(copy.world, it)
        };
        for entity in copy.world.entities().filter(|it| is_the_server_s(*it) && !matched.contains(it)) {
            let description = format!("the client's {} is not on the server", EntityInWorld { entity, ..copy }.label());
            found.push(Difference { entity: None, what: "entity", is_replicated: true, description });
        }
        for (_, ty) in resources() {
            found.extend(compare_words([server, copy], ty, false).map(|verdict| {
                let description = format!("the resource `{}` {verdict}", ty.name);
                Difference { entity: None, what: ty.name.short(), is_replicated: true, description }
            }));
        }
        found
    }
}

fn compare_entity(
    sides @ [server, client]: [EntityInWorld<'_>; 2],
    is_mine: bool,
    input: &InputType,
    add: &mut dyn FnMut(&'static str, bool, &str),
) {
    let mut note =
        |what, is_replicated, verdict: Option<&str>| verdict.into_iter().for_each(|it| add(what, is_replicated, it));
    let (parent, lifted) = sent_frame(server.world, server.ids, server.entity);
    let own_parent = client.world.parent(client.entity).map(|parent| client.ids.reference(parent));
    let parent = parent.map(|parent| server.ids.reference(parent));
    note("Parent", true, verdict(parent, own_parent.filter(|&it| it != NULL_REFERENCE), |a, b| a == b));
    note(
        "Mine",
        true,
        verdict(is_mine.then_some(()), client.world.get_optional::<Mine>(client.entity).map(drop), |_, _| true),
    );
    let [has_input, own_input] = sides.map(|side| (input.has)(side.world, side.entity));
    if has_input != own_input && (is_mine || own_input) {
        note(
            input.component.name().short(),
            true,
            verdict(has_input.then_some(()), own_input.then_some(()), |_, _| true),
        );
    }
    let [transform, own] = sides.map(|side| side.world.get_optional::<Transform>(side.entity).copied());
    let is_near = |a: &Transform, b: &Transform| {
        let is_turned_alike =
            [b.rotation, -b.rotation].iter().any(|it| it.abs_diff_eq(a.rotation.normalize(), TOLERANCE));
        a.position.abs_diff_eq(b.position, TOLERANCE) && a.scale.abs_diff_eq(b.scale, TOLERANCE) && is_turned_alike
    };
    note("Transform", true, verdict(lifted.or(transform), own, is_near));
    for (_, ty) in
        components().filter(|(index, ty)| *index != transform_part().0 && !ty.is_carried(server.world, server.entity))
    {
        note(ty.name.short(), true, compare_words(sides, ty, is_mine));
    }
    let is_known = |it: &'static ComponentType| {
        [
            ComponentType::of::<Predicted>(),
            ComponentType::of::<VisibleTo>(),
            ComponentType::of::<InGroups>(),
            ComponentType::of::<SendPriority>(),
            #[cfg(feature = "physics")]
            ComponentType::of::<crate::physics::TriggerEvents>(),
            input.component,
        ]
        .contains(&it)
            || components().any(|(_, ty)| ty.component == Some(it))
    };
    for form in JsonForm::all().filter(|form| !is_known(form.component())) {
        note(form.component().name().short(), false, verdict(server.text(form), client.text(form), |a, b| a == b));
    }
}
