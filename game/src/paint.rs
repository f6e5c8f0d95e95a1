//! A body can wear another entity's material. Only which entity that is travels, never the material.

use graftwork::prelude::*;
use graftwork::render::{Material, draw_world};

use crate::round::Restart;

/// What [portals](crate::portals) have done to a body. It gets this from the first that it meets.
#[derive(Component, Authoring, Replicate, Clone, Debug, Default, PartialEq)]
pub struct Paint {
    /// The entity whose material it shows; `None` for its own.
    pub sample: Option<Entity>,
    /// The portals that it is in, the latest last.
    pub inside: Vec<Entity>,
}

#[listener]
impl Paint {
    #[on(Restart)]
    fn wash_off(&mut self, cx: &mut Context) {
        cx.commands().remove::<Self>(cx.entity());
    }
}

/// The material that a body had before its first paint. Only drawing touches either, so no rollback mixes them up.
#[derive(Component, Clone, Debug)]
#[component(outside)]
struct Unpainted(Material);

type Looks<'w> = (Entity, &'w mut Material, Option<&'w Paint>, Option<&'w Unpainted>);
type Painted = Or<(With<Paint>, With<Unpainted>)>;

/// `Draw` systems run once a frame, on clients that have a window.
#[system(stage = Draw, before = draw_world)]
fn show(
    mut bodies: Query<Looks, Painted>,
    samples: Query<&Material, (Without<Paint>, Without<Unpainted>)>,
    mut commands: Commands,
) {
    for (body, material, paint, own) in bodies.iter_mut() {
        if own.is_none() {
            commands.insert(body, Unpainted(material.clone()));
        }
        if let Some(worn) = paint.and_then(|paint| samples.get(paint.sample?).ok()).or(own.map(|own| &own.0)) {
            material.clone_from(worn);
        }
    }
}
