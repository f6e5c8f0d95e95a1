//! A body can wear another entity's material. Only which entity that is travels, never the material.

use graftwork::prelude::*;
use graftwork::render::Material;

use crate::round::Restart;

/// What [portals](crate::portals) have done to a body. It gets this from the first that it meets.
#[derive(Component, Replicate, Clone, Debug, Default, PartialEq)]
#[component(on_add = Self::keep_own, on_remove = Self::wear_own)]
pub struct Paint {
    /// The entity whose material it shows; `None` for its own.
    pub sample: Option<Entity>,
    /// The portals that it is in, the latest last.
    pub inside: Vec<Entity>,
    #[replicate(skip)]
    own: Material,
}

#[listener]
impl Paint {
    #[on(Restart)]
    fn wash_off(&mut self, cx: &mut Context) {
        cx.commands().remove::<Self>(cx.entity());
    }

    fn keep_own(&mut self, cx: &mut Context) {
        self.own = cx.get::<Material>(cx.entity()).cloned().unwrap_or_default();
    }

    fn wear_own(&mut self, cx: &mut Context) {
        if let Ok(material) = cx.get_mut::<Material>(cx.entity()) {
            material.clone_from(&self.own);
        }
    }
}

/// `Draw` systems run once a frame, on clients that have a window.
#[system(stage = Draw)]
fn show(mut bodies: Query<(&Paint, &mut Material)>, samples: Query<&Material, Without<Paint>>) {
    for (paint, material) in bodies.iter_mut() {
        material.clone_from(paint.sample.and_then(|sample| samples.get(sample).ok()).unwrap_or(&paint.own));
    }
}
