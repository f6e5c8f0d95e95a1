//! `"Behaviours": (queue: […])`: an entity's queue in a file.

use std::any::{Any, TypeId};

use graftwork_macros::Component;

use super::choices::write_behaviour;
use crate::animation::Animator;
use crate::behaviour::{Action, AnyBehaviour};
use crate::ecs::{Context, Entity, Side, World};
use crate::registry::{ComponentType, PoolType};
use crate::scene::Authoring;
use crate::scene::catalog::catalog;
use crate::scene::form::{Output, codec};
use crate::scene::layout::ComponentSource;
use crate::scene::reading::Site;
use crate::scene::saves::Rules;
use crate::{Error, ErrorKind, Result};

/// What the entity does once its scene has spawned.
///
/// As a component it lasts only until then.
#[derive(Component, Authoring, Clone)]
#[component(sparse, on_add = Self::added)]
pub(in crate::scene) struct Behaviours {
    /// In the order in which they run.
    #[authoring(default)]
    pub queue: Vec<Action>,
    /// Whether they wait to be resumed.
    #[authoring(default)]
    pub paused: bool,
}

impl Behaviours {
    fn added(&mut self, cx: &mut Context) {
        let actor = cx.entity();
        cx.commands()
            .run(move |world| world.take::<Self>(actor).map_or(Ok(()), |behaviours| behaviours.give(world, actor)));
    }

    pub fn give(self, world: &mut World, actor: Entity) -> Result<()> {
        // The actor is paused until all are queued, so that a first behaviour that fails clears the others too.
        world.pause_behaviours(actor)?;
        let queued = self.queue.into_iter().enumerate().map(|(position, action)| match position {
            0 if action.progress.is_active() => world.take_up(actor, action),
            _ => world.do_later(actor, action),
        });
        let queued = Error::all(queued.filter_map(Result::err));
        if self.paused { queued } else { queued.and(world.resume_behaviours(actor)) }
    }
}

/// Writes the entity's queue among its components.
pub(crate) fn write(world: &World, entity: Entity, output: &mut Output<'_>) -> Result<()> {
    let is_needed = world.is_busy(entity) || world.is_paused(entity);
    let Some(entry) = is_needed.then(|| catalog().of_type(TypeId::of::<Behaviours>())).flatten() else { return Ok(()) };
    output.quoted_key(&entry.key).record(|output| {
        output.key("queue").list(|output| {
            world.visit_behaviours(entity, |behaviour, progress| {
                if is_saved(world, behaviour) {
                    write_behaviour(behaviour, progress, output.item());
                }
            });
        });
        output.field("paused", codec(), &world.is_paused(entity));
    });
    output.refusal(|| format!("the behaviours of {entity}"))
}

/// Whether a save holds this behaviour. A client-side one without a file form is left out; any other without one is
/// refused as it is written.
pub(crate) fn is_saved(world: &World, behaviour: &dyn AnyBehaviour) -> bool {
    let type_id = (behaviour as &dyn Any).type_id();
    !Rules::skips(world, type_id)
        && (behaviour.facts().side != Some(Side::Client) || catalog().of_type(type_id).is_some())
}

/// Reports each behaviour that the entity at `slot`, which has `types`, would refuse.
pub(crate) fn check(site: Site<'_>, slot: u32, types: &[&'static ComponentType]) {
    let Some((source, Behaviours { queue, .. })) = written(site, slot) else { return };
    let animator = written::<Animator>(site, slot).map(|(_, animator)| animator);
    // In a saved queue only the running behaviour is checked. The rest were accepted once, and the entity may have what
    // they need by their turn.
    let checked = if queue.first().is_some_and(|first| first.progress.is_active()) { 1 } else { queue.len() };
    for action in &queue[..checked] {
        if let Err(error) = accept(&*action.behaviour, types, animator.as_ref()) {
            site.faults.report(site.frame.content.files.node(source.key), error.kind(), || error.to_string());
        }
    }
}

fn written<'a, T: Authoring>(site: Site<'a>, slot: u32) -> Option<(&'a ComponentSource, T)> {
    let layout = site.frame.layout;
    let mut sources = layout.components(slot).map(|source| &layout.sources[source as usize]);
    let source = sources.find(|source| source.entry.type_id == TypeId::of::<T>())?;
    Some((source, site.read(source, T::read_form).ok()?))
}

fn accept(behaviour: &dyn AnyBehaviour, types: &[&'static ComponentType], animator: Option<&Animator>) -> Result<()> {
    let (name, facts) = (behaviour.name(), behaviour.facts());
    let has = |pool: &&PoolType| types.iter().any(|ty| ty.is_in(pool));
    let animators = facts.animation.map(|animation| animation.player.pools()).unwrap_or_default();
    let needs = animators.first().filter(|_| !animators.iter().any(has)).copied().into_iter().chain(behaviour.needs()?);
    if let Some(pool) = needs.into_iter().find(|pool| !has(pool)) {
        let message = format!("`{name}` needs a `{pool}`; add one to this entity's `components`");
        return Err(Error::new(ErrorKind::Missing, message));
    }
    // A model's clips are in its file, which a scene does not read.
    if let Some((animation, animator)) = facts.animation.zip(animator).filter(|_| !animators[1..].iter().any(has)) {
        animator.find(animation.clip).map_err(|error| error.context(format_args!("`{name}`")))?;
    }
    facts.parts().try_for_each(|part| accept(&*part.behaviour, types, animator))
}
