//! One component's value as text, for tools.

use super::catalog::catalog;
use super::form::Output;
use super::instance::Name;
use super::text::Format;
use crate::ecs::{Entity, World};
use crate::registry::ComponentType;

impl World {
    /// The entity's `ty` as a scene would write it; `None` unless it derives `Authoring`.
    pub(crate) fn describe(&self, entity: Entity, ty: &'static ComponentType) -> Option<String> {
        let role = catalog().of_type(ty.type_id())?.component.as_ref()?;
        let name_of = |other| self.get::<Name>(other).map_or("(unnamed)", Name::as_str);
        let mut output = Output::new(Format::Ron, &name_of);
        (role.write)(self.get_any(entity, ty).ok()?, &mut output);
        Some(output.into_text())
    }
}
