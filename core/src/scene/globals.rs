//! What a scene holds besides entities: resources, and in a save the state of the random numbers.

use super::catalog::{Entry, Section, catalog};
use super::faults::Faults;
use super::files::{Sections, report_repeated, table};
use super::form::{Probe, SerdeFallback};
use super::lookup::LayoutFrame;
use super::reading::Site;
use super::roles::Insertion;
use super::text::Node;
use crate::ErrorKind;
use crate::ecs::Random;

/// Reads the resources and the random state, to be put into the world once nothing can fail.
pub(crate) fn read(frame: &LayoutFrame<'_>, faults: &Faults) -> Vec<Insertion> {
    let sections = Sections::of(&frame.content.files.documents[0], faults);
    let site = Site { frame, faults, slot: None, partial: false };
    let mut insertions = Vec::new();
    let mut listed: Vec<(&Entry, Node<'_>)> = Vec::new();
    for key in sections.resources.into_iter().flat_map(|resources| table(resources, "resources", faults)) {
        let name = key.name().unwrap_or_default();
        let found = catalog().find(name, Section::Resources).and_then(|entry| Some((entry, entry.resource.as_ref()?)));
        let Some((entry, role)) = found else {
            faults.report(key, ErrorKind::Missing, || catalog().explain(name, Section::Resources));
            continue;
        };
        match listed.iter().find(|(other, _)| other.type_id == entry.type_id) {
            Some(&(_, first)) => report_repeated(key, first, faults),
            None => listed.push((entry, key)),
        }
        insertions.extend(site.read_alone(key.next(), entry.name(), role.read));
    }
    if let Some(Ok(random)) =
        sections.random.map(|node| site.read_alone(node, "random", |input| Probe::<Random>::codec().read(input)))
    {
        insertions.push(Box::new(move |world| world.set_random(random)));
    }
    insertions
}
