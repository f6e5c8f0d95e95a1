//! Who gets each event: the settings page, the screens, the tools or the game.

use crate::Result;
use crate::ecs::World;
use crate::input::{Control, Event, Key};
use crate::render::{Menu, Mouse, Settings, TextEntry};
use crate::tools::{Tools, WindowHost};
use crate::ui::Gui;

#[derive(Default)]
pub(crate) struct Router {
    pub gui: Gui,
    pub tools: Tools,
    /// Whether the player has taken the pointer back, with Esc or by leaving the window. A click gives it again.
    has_left: bool,
    /// Whether the key that ends the open [`TextEntry`] is on its way there, so that later keys are the game's.
    has_ended_line: bool,
}

impl Router {
    /// Whether a screen has all of the input.
    fn is_modal(&self, host: &mut dyn WindowHost) -> bool {
        host.has_screen()
            || self.gui.has_taken_input()
            || host.app().world().resource().is_ok_and(|it: &Menu| it.page.is_some())
    }

    /// `scale` turns the mouse's pixels into egui's points.
    pub fn route(&mut self, events: &[Event], scale: f32, host: &mut dyn WindowHost) -> Result<()> {
        self.has_ended_line &= has_entry(host.app().world());
        events.iter().try_for_each(|event| self.route_one(event, scale, host))?;
        let (is_modal, has_screen) = (self.is_modal(host), host.has_screen());
        let world = host.app().world_mut();
        if is_modal || self.is_typing(world) {
            Event::LoseFocus.deliver(world)?;
        }
        // Closing a screen goes back to the game, but leaving the window does not.
        self.has_left &= !is_modal;
        world.resource_mut::<Mouse>()?.is_freed = self.has_left || is_modal || self.tools.is_open();
        world.resource_mut::<Menu>().map(|menu| menu.has_screen = has_screen)
    }

    fn is_typing(&self, world: &World) -> bool {
        !self.has_ended_line && (self.gui.is_typing() || has_entry(world))
    }

    fn route_one(&mut self, event: &Event, scale: f32, host: &mut dyn WindowHost) -> Result<()> {
        let (is_modal, world) = (self.is_modal(host), host.app().world_mut());
        if let Event::Press(control) = *event {
            let is_heard = world.resource_scope(|world, settings: &mut Settings| {
                settings.input.prefers_pad = control.is_pad();
                world.resource_mut().is_ok_and(|menu: &mut Menu| menu.settings_page.hear(control, &mut settings.input))
            });
            if is_heard? {
                return Ok(());
            }
        }
        let (is_typing, mouse) = (self.is_typing(world), world.resource::<Mouse>()?);
        let is_click = matches!(event, Event::Press(Control::Mouse(_)));
        let is_for_gui = match event {
            _ if is_modal => true,
            _ if is_click || matches!(event, Event::Scroll(_)) => !mouse.is_captured() && self.gui.is_under_pointer(),
            Event::Turn(_) => false,
            _ => is_typing,
        };
        // The click that gives the pointer back to the game is no shot.
        let is_return = is_click && !is_for_gui && std::mem::take(&mut self.has_left) && mouse.is_wanted();
        self.has_left |= *event == Event::LoseFocus || (event.is_press_of(Key::Escape) && !is_for_gui);
        self.has_ended_line |=
            !is_modal && has_entry(world) && (event.is_press_of(Key::Enter) || event.is_press_of(Key::Escape));
        // A click beside a text field takes its focus.
        if is_for_gui || event.is_for_all() || (is_click && is_typing) {
            self.gui.send(event, scale);
        }
        let is_taken = is_for_gui || is_return || host.open_menu(event) || self.tools.intercept(event, host);
        if !is_taken || event.is_for_all() { event.deliver(host.app().world_mut()) } else { Ok(()) }
    }
}

fn has_entry(world: &World) -> bool {
    world.resource().is_ok_and(TextEntry::is_open)
}

#[cfg(test)]
mod tests;
