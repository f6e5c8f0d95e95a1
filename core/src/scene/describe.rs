//! One component's value as text, for tools to show and to edit.

use super::catalog::catalog;
use super::excerpt::Excerpt;
use super::form::Output;
use super::instance::Name;
use super::roles::ComponentRole;
use super::text::Format;
use crate::ecs::{Entity, World};
use crate::registry::ComponentType;
use crate::{Error, ErrorKind, Result};

fn role_of(ty: &ComponentType) -> Result<&'static ComponentRole> {
    let role = catalog().of_type(ty.type_id()).and_then(|entry| entry.component.as_ref());
    role.ok_or_else(|| Error::new(ErrorKind::Missing, format!("`{ty}` does not derive `Authoring`")))
}

impl World {
    /// The entity's `ty` as a scene would write it; `None` unless it derives `Authoring`.
    pub(crate) fn describe(&self, entity: Entity, ty: &'static ComponentType) -> Option<String> {
        let name_of = |other| self.get::<Name>(other).map_or("(unnamed)", Name::as_str);
        let mut output = Output::new(Format::Ron, &name_of);
        (role_of(ty).ok()?.write)(self.get_any(entity, ty).ok()?, &mut output);
        Some(output.into_text())
    }

    /// The same in a form that [`edit`](Self::edit) reads back.
    pub(crate) fn excerpt(&self, entity: Entity, ty: &'static ComponentType) -> Result<Excerpt> {
        let (role, value) = (role_of(ty)?, self.get_any(entity, ty)?);
        Excerpt::write(Format::Ron, ty.name().short(), |output| (role.write)(value, output))
    }

    /// Replaces the entity's `ty` as loading a save would, unless the text has a fault.
    pub(crate) fn edit(&mut self, entity: Entity, ty: &'static ComponentType, text: Excerpt) -> Result<()> {
        let (role, name) = (role_of(ty)?, ty.name().short());
        self.get_any(entity, ty)?;
        text.clone().read(Format::Ron, name, |input| (role.read)(input, None))?;
        text.read(Format::Ron, name, |input| (role.read)(input, Some((self, entity))))
    }
}
