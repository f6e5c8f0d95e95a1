//! The [`Bell`] actions.

use graftwork::prelude::*;
use graftwork::render::{Key, Pad};

/// What a player can do. A system reads it as `Res<ActionState<Bell>>`, and the settings page rebinds it.
#[derive(Actions, Debug, Clone, Default, PartialEq)]
pub struct Bell {
    /// True once for each press.
    #[action(pressed = [Key::F, Pad::North])]
    pub interact: bool,
}

#[cfg(test)]
mod tests {
    use graftwork::render::{self, ActionState, Keyboard};

    use super::*;

    #[test]
    fn a_press_counts_for_one_tick() -> graftwork::Result<()> {
        let mut app = App::new();
        render::install(&mut app);
        app.world_mut().resource_mut::<Keyboard>()?.press(Key::F);
        for expected in [true, false] {
            app.tick()?;
            assert_eq!(app.world().resource::<ActionState<Bell>>()?.interact, expected);
        }
        Ok(())
    }
}
