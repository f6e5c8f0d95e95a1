//! Gamepads, through gilrs.

/// What a gamepad has done.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    /// A button is down by a share from 0 to 1. They are numbered as in the W3C's standard layout.
    Button(u8, f32),
    /// An axis is somewhere from -1 to 1: the left stick's right and down, and then the right stick's.
    Axis(u8, f32),
    /// It is gone.
    Unplugged,
}

/// All gamepads, those that are plugged in later too. A build without gilrs has none.
pub struct Pads {
    #[cfg(gilrs)]
    gilrs: gilrs::Gilrs,
}

#[cfg(not(gilrs))]
impl Pads {
    /// Starts to listen.
    pub fn open() -> Result<Self, String> {
        Ok(Self {})
    }

    /// The next change, and the number of its gamepad.
    pub fn poll(&mut self) -> Option<(usize, Change)> {
        None
    }
}

#[cfg(gilrs)]
mod real {
    use gilrs::ev::filter::axis_dpad_to_button;
    use gilrs::{Axis, Button, EventType, Filter, GilrsBuilder};

    use super::{Change, Pads};

    const BUTTONS: [Button; 16] = {
        use Button::*;
        [
            South,
            East,
            West,
            North,
            LeftTrigger,
            RightTrigger,
            LeftTrigger2,
            RightTrigger2,
            Select,
            Start,
            LeftThumb,
            RightThumb,
            DPadUp,
            DPadDown,
            DPadLeft,
            DPadRight,
        ]
    };

    impl Pads {
        /// Starts to listen.
        pub fn open() -> Result<Self, String> {
            // Its own dead zone would add to the one that the player sets.
            let built = GilrsBuilder::new().with_default_filters(false).with_force_feedback(false).build();
            built.map(|gilrs| Self { gilrs }).map_err(|error| error.to_string())
        }

        /// The next change, and the number of its gamepad.
        pub fn poll(&mut self) -> Option<(usize, Change)> {
            loop {
                let event = self.gilrs.next_event().filter_ev(&axis_dpad_to_button, &mut self.gilrs)?;
                let change = match event.event {
                    EventType::ButtonChanged(button, share, _) => of_button(button, share),
                    EventType::AxisChanged(axis, place, _) => of_axis(axis, place),
                    EventType::Disconnected => Some(Change::Unplugged),
                    _ => None,
                };
                if let Some(change) = change {
                    return Some((event.id.into(), change));
                }
            }
        }
    }

    fn of_button(button: Button, share: f32) -> Option<Change> {
        BUTTONS.iter().position(|it| *it == button).map(|number| Change::Button(number as u8, share))
    }

    fn of_axis(axis: Axis, place: f32) -> Option<Change> {
        match axis {
            Axis::LeftStickX => Some(Change::Axis(0, place)),
            Axis::LeftStickY => Some(Change::Axis(1, -place)),
            Axis::RightStickX => Some(Change::Axis(2, place)),
            Axis::RightStickY => Some(Change::Axis(3, -place)),
            _ => None,
        }
    }

    #[test]
    fn controls_are_numbered_as_the_standard_layout_has_them() {
        let buttons = [Button::South, Button::RightTrigger2, Button::Start, Button::DPadRight, Button::Mode];
        let numbers = [Some(0), Some(7), Some(9), Some(15), None];
        assert_eq!(buttons.map(|it| of_button(it, 1.0)), numbers.map(|it| it.map(|it| Change::Button(it, 1.0))));
        assert_eq!(of_axis(Axis::RightStickY, 0.5), Some(Change::Axis(3, -0.5)), "up is negative");
    }
}
