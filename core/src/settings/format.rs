//! Settings as text.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{DEAD_ZONES, SENSITIVITIES, Settings};
use crate::audio::Volumes;
use crate::input::{Controls, InputMap};
use crate::{Error, ErrorKind, Result};

const VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(rename = "Settings")]
struct Header {
    version: u32,
}

#[derive(Deserialize, Serialize)]
#[serde(rename = "Settings", default, deny_unknown_fields)]
struct Form {
    version: u32,
    name: String,
    full_screen: bool,
    sensitivity: f32,
    invert_y: bool,
    dead_zone: f32,
    volumes: Volumes,
    controls: BTreeMap<String, Vec<String>>,
}

impl Default for Form {
    fn default() -> Self {
        Self::of(&Settings::default())
    }
}

impl Form {
    /// A number that the game has put out of its range is brought back, so that the file opens again.
    fn of(settings: &Settings) -> Self {
        let Settings { ref name, full_screen, sensitivity, invert_y, dead_zone, volumes, ref input } = *settings;
        let names = |controls: &Controls| controls.iter().map(ToString::to_string).collect();
        let nearest = |number: f32, range: RangeInclusive<f32>| number.max(*range.start()).min(*range.end());
        let [master, effects, music, voices] = volumes.all().map(|volume| nearest(volume, 0.0..=1.0));
        Self {
            version: VERSION,
            name: name.clone(),
            full_screen,
            sensitivity: nearest(sensitivity, SENSITIVITIES),
            invert_y,
            dead_zone: nearest(dead_zone, DEAD_ZONES),
            volumes: Volumes { master, effects, music, voices },
            controls: input.chosen.iter().map(|(id, controls)| (id.clone(), names(controls))).collect(),
        }
    }
}

impl Settings {
    /// Reads the text of a settings file. What it leaves out has its default.
    ///
    /// # Errors
    /// If it is damaged, or from a later version of Graftwork.
    pub fn from_ron(text: &str) -> Result<Self> {
        let Header { version } = ron::from_str(text).map_err(invalid)?;
        if version != VERSION {
            return Err(invalid(format_args!("it has version {version}, and this build reads version {VERSION}")));
        }
        let Form { name, full_screen, sensitivity, invert_y, dead_zone, volumes, controls, .. } =
            ron::from_str(text).map_err(invalid)?;
        within("sensitivity", sensitivity, SENSITIVITIES)?;
        within("dead_zone", dead_zone, DEAD_ZONES)?;
        volumes.all().into_iter().try_for_each(|volume| within("volumes", volume, 0.0..=1.0))?;
        let mut input = InputMap::default();
        for (id, names) in controls {
            let controls = names.iter().map(|name| name.parse()).collect::<Result<_>>();
            input.chosen.insert(id.clone(), controls.map_err(|error| error.context(crate::suggest::quoted(&id)))?);
        }
        Ok(Self { name, full_screen, sensitivity, invert_y, dead_zone, volumes, input })
    }

    /// The text of a settings file.
    pub fn to_ron(&self) -> String {
        let layout = ron::ser::PrettyConfig::new().compact_arrays(true).new_line("\n");
        ron::ser::to_string_pretty(&Form::of(self), layout).expect("all of it can be written") + "\n"
    }
}

fn within(name: &str, number: f32, range: RangeInclusive<f32>) -> Result<()> {
    if range.contains(&number) {
        return Ok(());
    }
    Err(invalid(format_args!("`{name}` has {number}, which is not from {} to {}", range.start(), range.end())))
}

fn invalid(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Invalid, message)
}
