//! Lets the colliders that are made of one model share its shape.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use glam::Vec3;
use rapier3d::geometry::{self, SharedShape};

use super::Shape;
use crate::asset::{AssetPath, Assets};
use crate::{Error, Result};

/// A model, whether it is used as a hull, and the bits of its scale.
type Key = (AssetPath, bool, [u32; 3]);

#[derive(Clone, Default)]
pub(super) struct ModelShapes {
    /// Shared, so that a checkpoint does not copy it.
    built: Arc<HashMap<Key, Weak<dyn geometry::Shape>>>,
    generation: Option<u64>,
}

impl ModelShapes {
    /// Rapier's form of `shape`. A model that cannot be used is reported, and a cube stands in for it.
    pub fn build(
        &mut self,
        shape: &Shape,
        scale: Vec3,
        assets: &Assets,
        report: impl FnOnce(Error),
    ) -> Result<SharedShape> {
        let Shape::Model { path, convex } = shape else { return shape.build(scale) };
        let key = (path.clone(), *convex, scale.to_array().map(f32::to_bits));
        if let Some(shared) = self.built.get(&key).and_then(Weak::upgrade) {
            return Ok(SharedShape(shared));
        }
        let loaded = shape.loaded_or_placeholder(assets, report);
        let (made, built) = (loaded.build(scale)?, Arc::make_mut(&mut self.built));
        if built.len() == built.capacity() {
            built.retain(|_, shape| shape.strong_count() > 0);
        }
        // Each collider that gets the cube must report it.
        built.extend((!matches!(loaded, Shape::Cuboid { .. })).then(|| (key, Arc::downgrade(&made.0))));
        Ok(made)
    }

    /// Forgets all shapes if the files have changed since the last call, and returns whether they have.
    pub fn renew(&mut self, assets: &Assets) -> bool {
        let has_changed = self.generation.replace(assets.generation()).is_some_and(|last| last != assets.generation());
        if has_changed {
            self.built = Arc::default();
        }
        has_changed
    }
}
