//! A component's fields as text, for tools.

use super::{Entity, World};
use crate::registry::{ComponentType, Digest};

impl World {
    /// The `Debug` text of each field of the entity's `ty` that has one; for an enum, after its variant's number.
    pub(crate) fn transcribe(&self, entity: Entity, ty: &'static ComponentType) -> Vec<String> {
        Digest::transcribe(|digest| self.digest_instance(entity, ty, digest))
    }
}
