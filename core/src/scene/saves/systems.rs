//! What systems remember: their `Local`s, and which changes their queries have yet to see.
//!
//! A system goes by its function's path. One that the save does not name starts afresh.

use std::any::Any;
use std::collections::HashMap;
use std::rc::Rc;

use super::order::types_by_path;
use super::rules::{Rules, Treatment, treatment};
use crate::app::Memories;
use crate::ecs::{Entity, ResourceId, World};
use crate::scene::excerpt::Excerpt;
use crate::scene::faults::Read;
use crate::scene::form::{Input, Output, Probe};
use crate::scene::roles::Insertion;
use crate::scene::text::Format;
use crate::{Authoring, Error, ErrorKind, Result};

/// The file form of a `Local` of this type, if the type has one.
#[doc(hidden)]
#[macro_export]
macro_rules! __local_form_of {
    ($type:ty) => {{
        #[allow(unused_imports)]
        use $crate::__private::authoring::fallbacks::*;
        $crate::__private::authoring::Probe::<$type>::local()
    }};
}

/// How a `Local` is written and read. Both functions take its `ResourceId`.
struct LocalForm {
    write: fn(&World, &dyn Any, &mut Output<'_>),
    read: fn(Input<'_>, &dyn Any) -> Read<Insertion>,
}

impl<T: crate::scene::Authoring> Probe<T> {
    /// The form of a `Local<T>`.
    pub fn local() -> Option<Rc<dyn Any>> {
        fn typed<T: 'static>(id: &dyn Any) -> ResourceId<T> {
            *id.downcast_ref().expect("listed with the form of its type")
        }
        Some(Rc::new(LocalForm {
            write: |world, id, output| {
                world.private_value(typed::<T>(id)).into_iter().for_each(|it| it.write_form(output))
            },
            read: |input, id| {
                let (value, id) = (T::read_form(input)?, typed::<T>(id));
                Ok(Box::new(move |world| world.set_private_value(id, value)))
            },
        }))
    }
}

/// A system's name, and a count that tells apart several `Local`s or queries under that name.
type Key = (String, usize);

type UnseenChange = (Entity, usize, usize);

/// The saved state of systems. A change tick is stored as its rank among the distinct ticks at which queries last ran.
#[derive(Authoring, Default)]
#[authoring(default)]
pub(super) struct Systems {
    locals: Vec<(Key, Excerpt)>,
    /// When each query with `Added` or `Changed` last ran. One that never has is not listed.
    last_runs: Vec<(Key, usize)>,
    /// By component path: the instances that some query has yet to see, and when each was added and changed.
    news: Vec<(String, Vec<UnseenChange>)>,
}

fn keys(names: impl Iterator<Item = &'static str>) -> impl Iterator<Item = Key> {
    let mut counts = HashMap::new();
    names.map(move |name| (name.to_owned(), *counts.entry(name).and_modify(|count| *count += 1).or_insert(0)))
}

impl Systems {
    pub fn of(world: &World, entities: &[Entity], refusals: &mut Vec<Error>) -> Self {
        let mut systems = Self::default();
        if let Some(memories) = Memories::of(world) {
            systems.add_locals(world, memories, refusals);
            systems.add_unseen_changes(world, memories, entities);
        }
        systems
    }

    fn add_locals(&mut self, world: &World, memories: &Memories, refusals: &mut Vec<Error>) {
        for (local, key) in memories.locals.iter().zip(keys(memories.locals.iter().map(|it| it.system))) {
            if !(local.has_value)(world, &*local.id)
                || Rules::skips(world, local.type_id)
                || local.system.starts_with("graftwork::")
            {
                continue;
            }
            let written = match local.form.as_ref().and_then(|form| form.downcast_ref::<LocalForm>()) {
                Some(form) => Excerpt::write(Format::Ron, local.type_name, |it| (form.write)(world, &*local.id, it)),
                None => {
                    let advice =
                        "derive `Authoring` for it and give the system `#[system]`, or call `World::skip_save` for it";
                    Err(Error::new(ErrorKind::Invalid, format!("`{}` has no file form; {advice}", local.type_name)))
                }
            };
            match written {
                Ok(value) => self.locals.push((key, value)),
                Err(error) => refusals.push(error.context(format_args!("a `Local` of the system `{}`", local.system))),
            }
        }
    }

    fn add_unseen_changes(&mut self, world: &World, memories: &Memories, entities: &[Entity]) {
        let last_runs = memories.watchers.iter().map(|&(_, plan)| world.last_run(plan).map_or(0, |time| time.get()));
        let last_runs: Vec<_> =
            keys(memories.watchers.iter().map(|it| it.0)).zip(last_runs).filter(|it| it.1 > 0).collect();
        let mut times: Vec<_> = last_runs.iter().map(|(_, time)| *time).collect();
        times.sort_unstable();
        times.dedup();
        let rank = |time| times.partition_point(|&earlier| earlier < time);
        self.last_runs = last_runs.into_iter().map(|(key, time)| (key, rank(time))).collect();
        let mut news = std::collections::BTreeMap::<_, Vec<_>>::new();
        for &entity in entities {
            for ty in world.types_of(entity).unwrap_or_default() {
                if let Some((added, changed)) =
                    world.change_ticks_of(entity, ty).filter(|(_, changed)| rank(*changed) > 0)
                    && matches!(treatment(world, ty), Treatment::Write(..))
                {
                    news.entry(ty.name().stored()).or_default().push((entity, rank(added), rank(changed)));
                }
            }
        }
        self.news = news.into_iter().collect();
    }

    /// Reads the `Local`s of the systems that `world` has, to be set once nothing can fail.
    pub fn read_locals(&mut self, world: &World) -> Result<Vec<Insertion>> {
        let Some(memories) = Memories::of(world) else { return Ok(Vec::new()) };
        let mut saved: HashMap<_, _> = self.locals.drain(..).collect();
        let listed = memories.locals.iter().zip(keys(memories.locals.iter().map(|it| it.system)));
        let read = listed.filter_map(|(local, key)| {
            let (value, form) = (saved.remove(&key)?, local.form.as_ref()?.downcast_ref::<LocalForm>()?);
            let read = value.read(Format::Ron, local.type_name, |input| (form.read)(input, &*local.id));
            Some(
                read.map_err(|error| error.context(format_args!("the saved `Local` of the system `{}`", local.system))),
            )
        });
        read.collect()
    }

    /// Makes the `loaded` components old to the queries that had seen them. To all others they are new.
    pub fn restore_unseen_changes(self, world: &World, loaded: &[Entity]) {
        let Some(memories) = Memories::of(world) else { return };
        let (start, last_rank) = (world.advance_clock(), self.last_runs.len());
        let time = |rank: usize| start + rank.min(last_rank) as u64;
        (0..last_rank).for_each(|_| _ = world.advance_clock());
        let last_runs: HashMap<_, _> = self.last_runs.into_iter().collect();
        for (&(_, plan), key) in memories.watchers.iter().zip(keys(memories.watchers.iter().map(|it| it.0))) {
            if let Some((last_run, &rank)) = world.last_run(plan).zip(last_runs.get(&key)) {
                last_run.set(time(rank));
            }
        }
        let (types, loaded) = (types_by_path(), loaded.iter().collect::<std::collections::HashSet<_>>());
        for (ty, instances) in self.news.into_iter().filter_map(|(path, it)| Some((*types.get(&path)?, it))) {
            for (entity, added, changed) in instances.into_iter().filter(|(entity, ..)| loaded.contains(entity)) {
                world.set_change_ticks(entity, ty, (time(added.min(changed)), time(changed)));
            }
        }
    }
}
