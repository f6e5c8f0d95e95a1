//! Predicted code and code that runs once write the same values, by every path, between rollbacks that change some of
//! the predicted writes. The result must be that of a world that has run the final writes once each, in order.

use graftwork::__private::prediction::Timeline;
use graftwork::ecs::{Filter, Predicted};
use graftwork::prelude::*;
use graftwork::registry::ComponentType;
use proptest::prelude::*;
use proptest::sample::select;

/// Each list is on the heap, so that the sanitizer sees a value that is dropped twice or used after.
#[derive(Component, Resource, Clone, Default)]
struct Book {
    predicted: Vec<u32>,
    once: Vec<u32>,
    both: Shown,
    hidden: Hidden,
}

#[derive(Clone, Debug, Default)]
struct Shown(Vec<u32>);

#[derive(Clone, Default)]
struct Hidden(Vec<u32>);

/// These two are inserted and removed.
#[derive(Component, Resource, Clone)]
struct Note(Vec<u32>);

#[derive(Component, Clone)]
#[component(sparse)]
struct Slip(Vec<u32>);

/// Only prediction inserts and removes these two, and a replay may do so in other ticks.
#[derive(Component, Resource, Clone)]
struct Flag(u32);

#[derive(Component, Clone)]
#[component(sparse)]
struct Pennant(u32);

#[derive(Component)]
#[component(outside)]
struct Stamp(String);

#[derive(Component, Clone)]
struct OfServer;

#[derive(Component, Clone)]
struct Scribe;

#[notification]
trait Writes {}

#[notification]
impl Writes for Scribe {}

#[derive(Clone, Copy, Debug)]
enum Path {
    GetMut,
    GetAnyMut,
    QueryOne,
    Query,
    Context,
    Resource,
    ResourceScope,
    ContextResource,
    Insert,
    Append,
    Remove,
    Toggle,
    Wave,
    Watch,
    Despawn,
}

#[derive(Clone, Copy, Debug)]
pub struct Write {
    path: Path,
    target: usize,
    kind: u8,
    value: u32,
}

#[derive(Clone, Debug)]
pub struct Tick {
    predicted: Vec<Write>,
    once: Vec<Write>,
    /// How many snapshots a rollback after this tick skips, and how it changes the writes that it replays.
    rollback: Option<(u64, u32)>,
}

impl Tick {
    pub fn any() -> impl Strategy<Value = Self> {
        use Path::*;
        let mut paths = vec![GetMut, GetAnyMut, QueryOne, Query, Context, Resource, ResourceScope, ContextResource];
        paths.extend([
            Insert, Insert, Append, Append, Remove, Remove, Toggle, Toggle, Toggle, Wave, Watch, Watch, Despawn,
        ]);
        let write = (select(paths), 0..TARGETS, 0..3_u8, 0..1000_u32);
        let writes = prop::collection::vec(
            write.prop_map(|(path, target, kind, value)| Write { path, target, kind, value }),
            0..5,
        );
        let rollback = prop::option::weighted(0.4, (0..3_u64, 0..1000_u32));
        (writes.clone(), writes, rollback).prop_map(|(predicted, once, rollback)| Self { predicted, once, rollback })
    }
}

/// Two that are predicted, one of the server's that is not, and two of the client's own.
const TARGETS: usize = 5;

fn start() -> (World, [Entity; TARGETS]) {
    let mut world = World::new();
    world.insert_resource(Book::default());
    world.spawn((Scribe, Predicted));
    let entities: [_; TARGETS] = std::array::from_fn(|n| world.spawn((Book::default(), Stamp(n.to_string()))));
    entities[..2].iter().for_each(|&it| world.insert(it, Predicted).unwrap());
    entities[..3].iter().for_each(|&it| world.insert(it, OfServer).unwrap());
    (world, entities)
}

/// Notes which entities pass the filter.
fn watch<F: Filter + 'static>(world: &mut World, entities: [Entity; TARGETS]) {
    let query = world.query_filtered::<Entity, F>();
    let seen = query.iter().map(|seen| 1 << entities.iter().position(|&it| it == seen).unwrap()).sum();
    world.resource_mut::<Book>().unwrap().predicted.push(seen);
}

/// `revision` is `None` for code that runs once.
fn perform(world: &mut World, entities: [Entity; TARGETS], write: Write, revision: Option<u32>) {
    let (Write { path, target, kind, value }, entity) = (write, entities[write.target]);
    let edit = move |book: &mut Book| match (kind, revision) {
        (0, Some(revision)) if (value + revision).is_multiple_of(3) => {}
        (0, Some(revision)) => book.predicted.push(value + revision),
        (0, None) => book.once.push(value),
        (1, _) => book.both.0.push(value),
        _ => book.hidden.0.push(value),
    };
    // A replay sees an unpredicted entity as it is now, so there prediction must not depend on what it finds.
    let is_present = if kind == 0 { world.has::<Note>(entity) } else { world.has::<Slip>(entity) };
    if matches!(path, Path::Append | Path::Remove) && revision.is_some() && target >= 2 && kind < 2 && !is_present {
        perform(world, entities, Write { path: Path::Insert, ..write }, revision);
    }
    match (path, kind) {
        (Path::GetMut, _) => _ = world.get_mut(entity).map(edit),
        (Path::GetAnyMut, _) => {
            _ = world.get_any_mut(entity, ComponentType::of::<Book>()).map(|it| it.downcast_mut().map(edit));
        }
        (Path::QueryOne, _) => _ = world.query_one::<&mut Book>(entity).map(edit),
        (Path::Query, _) if revision.is_none() => world.query::<&mut Book>().for_each(edit),
        (Path::Query, _) => world.query_filtered::<&mut Book, With<Predicted>>().for_each(edit),
        (Path::Context, _) => _ = world.notify_with::<dyn Writes>(|_, cx| _ = cx.get_mut(entity).map(edit)),
        (Path::Resource, _) => edit(world.resource_mut().unwrap()),
        (Path::ResourceScope, _) => world.resource_scope(|_, book| edit(book)).unwrap(),
        (Path::ContextResource, _) => _ = world.notify_with::<dyn Writes>(|_, cx| edit(cx.resource_mut().unwrap())),
        (Path::Insert, 0) => _ = world.insert(entity, Note(vec![value])),
        (Path::Insert, 1) => _ = world.insert(entity, Slip(vec![value])),
        (Path::Insert, _) => world.insert_resource(Note(vec![value])),
        (Path::Append, 0) => _ = world.get_mut::<Note>(entity).map(|it| it.0.push(value)),
        (Path::Append, 1) => _ = world.get_mut::<Slip>(entity).map(|it| it.0.push(value)),
        (Path::Append, _) => _ = world.resource_mut::<Note>().map(|it| it.0.push(value)),
        (Path::Remove, 0) => _ = world.remove::<Note>(entity),
        (Path::Remove, 1) => _ = world.take::<Slip>(entity),
        (Path::Remove, _) => _ = world.remove_resource::<Note>(),
        (Path::Toggle | Path::Wave | Path::Watch, _) if revision.is_none_or(|it| (value + it).is_multiple_of(3)) => {}
        (Path::Wave, 0) => _ = world.insert(entity, Flag(value)),
        (Path::Wave, _) => _ = world.get_mut::<Flag>(entity).map(|flag| flag.0 += 1),
        (Path::Watch, 0) => watch::<Added<Flag>>(world, entities),
        (Path::Watch, 1) => watch::<Changed<Flag>>(world, entities),
        (Path::Watch, _) => watch::<Or<(Added<Pennant>, Changed<Flag>)>>(world, entities),
        (Path::Toggle, 0) => {
            _ = world.take::<Flag>(entity).map_or_else(|_| world.insert(entity, Flag(value)), |_| Ok(()))
        }
        (Path::Toggle, 1) => {
            _ = world.take::<Pennant>(entity).map_or_else(|_| world.insert(entity, Pennant(value)), |_| Ok(()))
        }
        (Path::Toggle, _) if world.resource::<Flag>().is_ok() => _ = world.remove_resource::<Flag>(),
        (Path::Toggle, _) => world.insert_resource(Flag(value)),
        (Path::Despawn, _) if revision.is_some() && target != 2 && value < 300 => _ = world.despawn(entity),
        (Path::Despawn, _) => {}
    }
}

fn state(world: &World, entities: [Entity; TARGETS]) -> Vec<String> {
    let show = |book: Option<&Book>, note: Option<&Note>| {
        format!("{:?} {:?}", book.map(|it| [&it.predicted, &it.once, &it.both.0, &it.hidden.0]), note.map(|it| &it.0))
    };
    let of_entity = |entity| {
        let rest =
            (world.get_optional::<Slip>(entity).map(|it| &it.0), world.get_optional::<Stamp>(entity).map(|it| &it.0));
        let flags =
            (world.get_optional::<Flag>(entity).map(|it| it.0), world.get_optional::<Pennant>(entity).map(|it| it.0));
        format!("{} {rest:?} {flags:?}", show(world.get_optional(entity), world.get_optional(entity)))
    };
    let resources = [
        show(world.resource().ok(), world.resource().ok()),
        format!("{:?}", world.resource::<Flag>().ok().map(|it| it.0)),
    ];
    entities.map(of_entity).into_iter().chain(resources).collect()
}

pub fn play(ticks: &[Tick]) {
    let (mut world, entities) = start();
    let mut timeline = Timeline::new(&mut world, |world, entity| world.has::<OfServer>(entity));
    let (mut revisions, mut confirmed) = (vec![0; ticks.len()], 0);
    let predict = |world: &mut World, tick: u64, revisions: &[u32]| {
        let index = tick as usize - 1;
        ticks[index].predicted.iter().for_each(|&write| perform(world, entities, write, Some(revisions[index])));
    };
    for (present, Tick { once, rollback, .. }) in (1..).zip(ticks) {
        timeline.predict(&mut world, present, |world| predict(world, present, &revisions));
        once.iter().for_each(|&write| perform(&mut world, entities, write, None));
        if let Some((skipped, revision)) = *rollback {
            confirmed = (confirmed + 3 * skipped).min(present / 3 * 3);
            revisions[confirmed as usize..present as usize].fill(revision);
            timeline.roll_back(&mut world, [confirmed, present], |world, tick| predict(world, tick, &revisions));
        }

        let (mut plain, _) = start();
        for (tick, Tick { once, .. }) in (1..=present).zip(ticks) {
            predict(&mut plain, tick, &revisions);
            once.iter().for_each(|&write| perform(&mut plain, entities, write, None));
        }
        assert_eq!(state(&world, entities), state(&plain, entities), "at tick {present}");
        world.take_errors().unwrap();
    }
}
