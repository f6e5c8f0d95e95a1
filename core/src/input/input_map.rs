//! Which controls work each action, and what to call them.

use std::collections::{BTreeMap, HashMap};

use smallvec::SmallVec;

use super::actions::Direction;
use super::{Control, InputAction, Key};
use crate::{Error, ErrorKind, Result};

pub(crate) type Controls = SmallVec<[Control; 8]>;

/// The controls that the player has chosen in place of the game's own. It is a part of the
/// [`Settings`](crate::render::Settings).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct InputMap {
    /// By each direction's id. Those that this build does not know are kept for one that does.
    pub(crate) chosen: BTreeMap<String, Controls>,
    /// Whether the gamepad was used more recently than the keys and the mouse.
    pub(crate) prefers_pad: bool,
    /// What the player's layout has on the keys, where that is known.
    pub(crate) key_caps: HashMap<Key, char>,
}

impl InputMap {
    /// All that works `action`, in any of its directions.
    pub fn controls(&self, action: InputAction) -> Vec<Control> {
        action.directions.iter().flat_map(|direction| self.of(direction)).collect()
    }

    /// Has `controls` work `action`, and no others.
    ///
    /// # Errors
    /// If it has several [directions](InputAction::directions); rebind each of those.
    pub fn rebind(
        &mut self,
        action: InputAction,
        controls: impl IntoIterator<Item = impl Into<Control>>,
    ) -> Result<()> {
        let [direction] = action.directions else {
            let message = format!("\"{}\" has several directions; rebind each of its `directions()`", action.label);
            return Err(Error::new(ErrorKind::Invalid, message));
        };
        let controls: Controls = controls.into_iter().map(Into::into).collect();
        if controls == direction.default_controls() {
            self.chosen.remove(direction.id);
        } else {
            self.chosen.insert(direction.id.to_owned(), controls);
        }
        Ok(())
    }

    /// Goes back to the game's own controls.
    pub fn reset(&mut self) {
        self.chosen.clear();
    }

    /// What to tell the player to press, on the device that they used last: "Space", "ZQSD" or "L stick".
    pub fn prompt(&self, action: InputAction) -> String {
        let labels = action.directions.iter().map(|direction| {
            let best = self.of(direction).into_iter().min_by_key(|control| control.is_pad() != self.prefers_pad);
            best.map_or_else(|| "(none)".to_owned(), |control| self.label(control))
        });
        let labels: Vec<_> = labels.collect();
        let without_arrow = |label: &str| label.trim_end_matches([' ', '←', '→', '↑', '↓']).to_owned();
        match &labels[..] {
            [only] => only.clone(),
            [_, _, _, _] if labels.iter().all(|label| label.chars().count() == 1) => labels.concat(),
            [first, rest @ ..]
                if first.len() > 3 && rest.iter().all(|it| without_arrow(it) == without_arrow(first)) =>
            {
                without_arrow(first)
            }
            _ => labels.join(" / "),
        }
    }

    /// What the player calls `control`. A key is named as their layout has it.
    pub fn label(&self, control: Control) -> String {
        match control {
            Control::Key(key) => self.key_caps.get(&key).map_or_else(|| key.label(), char::to_string),
            Control::Mouse(button) => format!("{button:?} mouse"),
            Control::Pad(pad) => pad.label().to_owned(),
        }
    }

    pub(super) fn of(&self, direction: &Direction) -> Controls {
        self.chosen.get(direction.id).cloned().unwrap_or_else(|| direction.default_controls())
    }
}
