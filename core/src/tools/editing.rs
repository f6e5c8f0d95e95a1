//! A component's value while it is being typed.

use egui::{Id, Key, Label, Modifiers, RichText, TextEdit, Ui};

use crate::ecs::{Entity, World};
use crate::registry::ComponentType;
use crate::scene::Excerpt;
use crate::ui::theme::{ALARM, regular};

pub(super) struct Edit {
    ty: &'static ComponentType,
    /// `None` if it cannot be edited.
    value: Option<Excerpt>,
    fault: Option<String>,
}

impl Edit {
    pub fn new(world: &World, entity: Entity, ty: &'static ComponentType, read_only: Option<&str>) -> Self {
        let value =
            read_only.map_or_else(|| world.excerpt(entity, ty).map_err(|it| it.to_string()), |why| Err(why.to_owned()));
        Self { ty, fault: value.as_ref().err().cloned(), value: value.ok() }
    }

    pub fn is_of(&self, ty: &ComponentType) -> bool {
        self.ty.type_id() == ty.type_id()
    }

    /// Returns whether it stays open.
    pub fn show(&mut self, ui: &mut Ui, world: &mut World, entity: Entity) -> bool {
        let [is_done, is_dropped] = [Key::Enter, Key::Escape].map(|key| ui.input(|input| input.key_pressed(key)));
        if let Some(value) = &mut self.value {
            let id = Id::new("edited value");
            ui.memory_mut(|memory| memory.request_focus(id));
            let field = TextEdit::multiline(&mut value.text).id(id).font(regular(11.0)).desired_rows(1);
            let field = field.return_key(egui::KeyboardShortcut::new(Modifiers::SHIFT, Key::Enter));
            ui.add(field.desired_width(f32::INFINITY));
            ui.weak("Enter applies it, and Esc does not");
            if is_done {
                self.fault = world.edit(entity, self.ty, value.clone()).err().map(|fault| fault.to_string());
            }
        }
        let fault =
            self.fault.as_ref().map(|it| Label::new(RichText::new(it).color(ALARM)).sense(egui::Sense::click()));
        let is_dismissed = fault.is_some_and(|fault| ui.add(fault.wrap()).clicked());
        !(is_dropped || is_dismissed || (is_done && self.fault.is_none()))
    }
}
