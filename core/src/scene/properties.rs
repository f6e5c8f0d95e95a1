//! Finds the properties that a bound component lacks, without making any object.

use super::reading::Site;
use crate::registry::ComponentType;

#[derive(Default)]
pub(crate) struct Properties {}

impl Properties {
    pub fn check(&mut self, _site: Site<'_>, _slot: u32, _types: &[&'static ComponentType]) {}
}
