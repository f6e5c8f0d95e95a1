//! The send tag: an entity that is moved to the other side, with all its components.

use std::any::Any;
use std::sync::LazyLock;

use super::rpc_payload::{Audience, Content, Outgoing, check_size};
use super::{count_dropped, exchange};
use crate::ecs::{Component, Entity, Predicted, Side, World};
use crate::net::players::Connection;
use crate::net::replicate::ids::NetIds;
use crate::net::replicate::registration::Probe;
use crate::net::replicate::words::{Reader, Writer};
use crate::net::replicate::{EXACT, Replicate, ServerOnly};
use crate::registry::ComponentType;
use crate::scene::{FromPrefab, JsonForm};
use crate::spatial::Transform;
use crate::{Error, ErrorKind, Result};

/// Sends each of its entity's other components once, to this connection, and despawns the entity.
///
/// A component travels in binary if it derives `Replicate`, and else as JSON if it derives `Authoring`. If one does
/// neither, or the connection is unknown, the tick gives an error, nothing is sent, and only the tag is removed.
#[derive(crate::Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct SendTo(pub Entity);

impl SendTo {
    /// On a client: its one connection.
    pub const SERVER: Self = Self(never_alive(2));
    /// On a server: every client that is playing.
    pub const ALL: Self = Self(never_alive(3));
}

/// An id with the index of [`Entity::PLACEHOLDER`], which no entity gets.
const fn never_alive(generation: u64) -> Entity {
    Entity::from_bits(generation << 32 | Entity::PLACEHOLDER.index() as u64).expect("the generation is not 0")
}

/// On an entity that came by [`SendTo`]: the connection that it came from, so that `SendTo(from.0)` answers.
///
/// Despawn the entity, or remove this, when you have dealt with it: only so many are held for each connection.
#[derive(crate::Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct ReceivedFrom(pub Entity);

/// How many received entities a world on `side` holds for one connection.
pub(super) fn most_held(side: Side) -> usize {
    if side == Side::Server { 256 } else { 4096 }
}

/// How a component that derives `Replicate` is written and read.
#[derive(Clone, Copy)]
pub struct BinaryForm {
    component: &'static ComponentType,
    take: fn(&mut World, Entity) -> Result<Box<dyn Any>>,
    write: fn(&dyn Any, &mut Writer<'_>),
    read: fn(&mut Reader<'_>, &mut World, Entity) -> Option<()>,
}

impl BinaryForm {
    fn of<T: Replicate + Component>() -> Self {
        Self {
            component: ComponentType::of::<T>(),
            take: |world, entity| Ok(Box::new(world.take::<T>(entity)?)),
            write: |value, out| value.downcast_ref::<T>().expect("found by its type").to_words(out, EXACT),
            read: |from, world, entity| world.insert(entity, T::from_words(from, EXACT)?).ok(),
        }
    }
}

/// What `#[derive(Replicate)]` submits. It gives `None` for a type that is only ever a field.
pub struct BinaryEntry(pub fn() -> Option<BinaryForm>);

inventory::collect!(BinaryEntry);

/// Wins the method call on a [`Probe`] if its type is a component.
pub trait BinaryProbe {
    /// The type's form.
    fn binary_form(&self) -> Option<BinaryForm>;
}

impl<T: Replicate + Component> BinaryProbe for Probe<T> {
    fn binary_form(&self) -> Option<BinaryForm> {
        Some(BinaryForm::of::<T>())
    }
}

/// The fallback for other types. Method lookup tries it second, because it takes one more reference.
pub trait NoBinaryProbe {
    /// No form.
    fn binary_form(&self) -> Option<BinaryForm> {
        None
    }
}

impl<T> NoBinaryProbe for &Probe<T> {}

#[derive(Clone, Copy)]
enum Form {
    Binary(BinaryForm),
    Json(JsonForm),
}

/// A component type that can travel.
pub(super) struct Portable {
    name: String,
    component: &'static ComponentType,
    form: Form,
}

/// The component types that can travel, sorted by name. Where a type has both forms, only the binary one is here.
static PORTABLE: LazyLock<Vec<Portable>> = LazyLock::new(|| {
    let binary =
        inventory::iter::<BinaryEntry>().filter_map(|entry| (entry.0)()).chain([BinaryForm::of::<Transform>()]);
    let forms = binary.map(|form| (form.component, Form::Binary(form)));
    let forms = forms.chain(JsonForm::all().map(|form| (form.component(), Form::Json(form))));
    let mut all: Vec<_> =
        forms.map(|(component, form)| Portable { name: component.name().path(), component, form }).collect();
    all.sort_by(|a, b| (&a.name, a.component.name()).cmp(&(&b.name, b.component.name())));
    all.dedup_by(|later, first| later.name == first.name);
    all
});

fn by_name(name: &str) -> Option<&'static Portable> {
    PORTABLE.binary_search_by(|portable| portable.name.as_str().cmp(name)).ok().map(|index| &PORTABLE[index])
}

fn portable(component: &'static ComponentType) -> Result<&'static Portable> {
    let advice = match by_name(&component.name().path()) {
        Some(found) if found.component == component => return Ok(found),
        Some(_) => "another type has its name; rename one",
        None => "derive `Replicate` or `Authoring` for it, or remove it first",
    };
    Err(Error::new(ErrorKind::Invalid, format!("`{}` cannot be serialised; {advice}", component.name())))
}

/// One component of an entity that has left.
pub(super) enum TaggedComponent {
    Binary(&'static str, BinaryForm, Box<dyn Any>),
    Json(&'static str, String, Vec<Entity>),
}

impl TaggedComponent {
    pub fn write(&self, out: &mut Writer<'_>) {
        let (Self::Binary(name, ..) | Self::Json(name, ..)) = self;
        (*name).to_owned().to_words(out, EXACT);
        match self {
            Self::Binary(_, form, value) => (form.write)(&**value, out),
            Self::Json(_, text, entities) => {
                text.to_words(out, EXACT);
                entities.to_words(out, EXACT);
            }
        }
    }
}

/// Takes every tagged entity out of the world.
pub(super) fn take(world: &mut World) -> Vec<Outgoing> {
    let tagged: Vec<_> = world.view::<(Entity, &SendTo)>().iter().map(|(entity, to)| (entity, *to)).collect();
    let outgoing = tagged.into_iter().filter_map(|(entity, to)| {
        // The hooks of an entity that was taken earlier may have despawned this one.
        world.remove::<SendTo>(entity).ok()?;
        let outgoing = pack(world, entity, to).map_err(|error| {
            world.report(error.context(format_args!("cannot send entity {entity}")));
            count_dropped(world);
        });
        // A replay spawns the same entity again.
        outgoing.ok().filter(|_| world.is_first_time(entity.to_bits()))
    });
    outgoing.collect()
}

fn audience(world: &World, to: SendTo) -> Result<Audience> {
    let advice = match world.side() {
        Side::Server if to == SendTo::ALL => return Ok(Audience::All),
        Side::Server if world.has::<Connection>(to.0) => return Ok(Audience::Connection(to.0)),
        Side::Server => "name an entity with a `Connection`, or write `SendTo::ALL`",
        _ if to == SendTo::SERVER => return Ok(Audience::All),
        _ => "a client writes `SendTo::SERVER`",
    };
    Err(Error::new(ErrorKind::Missing, format!("unknown connection; {advice}")))
}

/// Whether a component only describes its entity's role in this world, and so is not sent.
fn stays_behind(component: &ComponentType) -> bool {
    use ComponentType as Type;
    [Type::of::<ReceivedFrom>(), Type::of::<ServerOnly>(), Type::of::<Predicted>(), Type::of::<FromPrefab>()]
        .contains(&component)
}

fn pack(world: &mut World, entity: Entity, to: SendTo) -> Result<Outgoing> {
    let audience = audience(world, to)?;
    let types = world.types_of(entity)?.into_iter().filter(|ty| !stays_behind(ty));
    let types = types.map(portable).collect::<Result<Vec<_>>>()?;
    if let Some(refused) = types.iter().find(|ty| world.side() == Side::Client && !is_acceptable(world, ty)) {
        let name = refused.component.name();
        let message = format!("the server does not take `{name}`; call `Game::accept_from_clients::<{name}>`");
        return Err(Error::new(ErrorKind::Invalid, message));
    }
    // Everything that can fail comes before the first component is taken.
    let (mut parts, mut words, nobody) = (Vec::new(), vec![Content::ENTITY], NetIds::default());
    for ty in &types {
        let out = &mut Writer::new(&mut words, &nobody, true);
        match ty.form {
            Form::Binary(form) => {
                ty.name.to_words(out, EXACT);
                (form.write)(world.get_any(entity, ty.component)?, out);
            }
            Form::Json(form) => {
                let part = form
                    .write(world, entity)
                    .map(|(text, entities)| TaggedComponent::Json(&ty.name, text, entities))?;
                part.write(out);
                parts.push(part);
            }
        }
    }
    check_size(words.len())?;
    for ty in types {
        if let Form::Binary(form) = ty.form {
            parts.push(TaggedComponent::Binary(&ty.name, form, (form.take)(world, entity)?));
        }
    }
    world.despawn_for_good(entity)?;
    Outgoing::new(audience, None, |out| {
        out.word(Content::ENTITY);
        parts.iter().for_each(|part: &TaggedComponent| part.write(out));
    })
}

fn is_acceptable(world: &mut World, ty: &Portable) -> bool {
    exchange(world).acceptable.contains(&ty.component)
}

/// Spawns the entity that the words describe, whole or not at all.
pub(super) fn read(from: &mut Reader<'_>, world: &mut World, connection: Entity) -> Option<()> {
    world.postpone_hooks(|world| {
        let entity = world.spawn(ReceivedFrom(connection));
        let filled = fill(from, world, entity);
        if filled.is_none() {
            _ = world.despawn(entity);
        }
        filled
    })
}

fn fill(from: &mut Reader<'_>, world: &mut World, entity: Entity) -> Option<()> {
    let is_server = world.side() == Side::Server;
    while !from.rest().is_empty() {
        let ty = by_name(&String::from_words(from, EXACT)?).filter(|ty| !is_server || is_acceptable(world, ty))?;
        match ty.form {
            Form::Binary(form) => (form.read)(from, world, entity)?,
            Form::Json(form) => {
                let (text, entities) = (String::from_words(from, EXACT)?, Vec::from_words(from, EXACT)?);
                form.read(text, &entities, world, entity).ok()?;
            }
        }
    }
    // What one client sent reaches the others only if the game says so.
    if is_server { world.insert(entity, ServerOnly).ok() } else { Some(()) }
}
