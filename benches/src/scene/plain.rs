//! The level as plain structs: no checks, no names resolved, no world.
#![expect(dead_code, reason = "parsing the fields is the work")]

use harness::Meter;
use harness::task::{ENTITIES, Vector, checksum};
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

#[derive(Deserialize)]
struct Level {
    version: u32,
    entities: Vec<Entity>,
}

#[derive(Deserialize)]
struct Entity {
    name: String,
    components: Components,
    #[serde(default)]
    children: Vec<Entity>,
}

#[derive(Default)]
struct Components {
    transform: Transform,
    armour: Armour,
    escort: Option<Escort>,
}

#[derive(Deserialize, Default)]
struct Transform {
    position: Vector,
    rotation: Vector,
}

#[derive(Deserialize, Default)]
struct Armour {
    points: i32,
    regrowth: f32,
}

#[derive(Deserialize)]
struct Escort {
    of: String,
}

/// By hand, because `ron` reads `{…}` only as a map. It is what the derive does for a struct.
impl<'de> Deserialize<'de> for Components {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Components {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("components")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(name) = map.next_key::<&str>()? {
            match name {
                "Transform" => self.transform = map.next_value()?,
                "Armour" => self.armour = map.next_value()?,
                "Escort" => self.escort = Some(map.next_value()?),
                _ => return Err(A::Error::custom("unknown component")),
            }
        }
        Ok(self)
    }
}

pub fn parse<const IS_JSON: bool>(meter: &mut Meter) -> u64 {
    let text = super::level::text(ENTITIES, IS_JSON);
    let level: Level =
        meter.time(|| if IS_JSON { serde_json::from_str(&text).unwrap() } else { ron::from_str(&text).unwrap() });
    let all = level.entities.iter().flat_map(|entity| entity.children.iter().chain([entity]));
    checksum(all.map(|entity| (entity.components.transform.position, entity.components.armour.points)))
}
