//! Finds the properties that a bound component lacks, without making any object.

use std::any::TypeId;
use std::collections::HashMap;

use super::reading::Site;
use super::text::quoted;
use crate::ErrorKind;
use crate::binding::missing_properties;
use crate::registry::ComponentType;

/// Each main component, with the properties that it lacks.
type Lacks = Vec<(&'static str, Vec<&'static str>)>;

/// Remembers the answer for each list of types, of which a scene has few.
#[derive(Default)]
pub(crate) struct Properties {
    known: HashMap<Vec<usize>, Lacks>,
    /// The list that was asked about last, and whether it lacked nothing. Neighbours tend to be alike.
    latest: (Vec<usize>, bool),
}

impl Properties {
    /// Reports what the entity at `slot`, which has `types`, lacks.
    pub fn check(&mut self, site: Site<'_>, slot: u32, types: &[&'static ComponentType]) {
        let (key, complete) = &mut self.latest;
        if *complete && types.iter().map(|ty| ty.index()).eq(key.iter().copied()) {
            return;
        }
        key.clear();
        key.extend(types.iter().map(|ty| ty.index()));
        let lacks = match self.known.get(key) {
            Some(lacks) => lacks,
            None => {
                let has = |wanted: TypeId| types.iter().any(|ty| ty.pools().any(|pool| pool.type_id() == wanted));
                self.known.entry(key.clone()).or_insert(missing_properties(&has))
            }
        };
        *complete = lacks.is_empty();
        if !*complete {
            report(site, slot, lacks);
        }
    }
}

#[cold]
fn report(site: Site<'_>, slot: u32, lacks: &Lacks) {
    let (files, layout) = (&site.frame.content.files, site.frame.layout);
    site.faults.report(files.node(layout.slot(slot).node), ErrorKind::Missing, || {
        let entity = layout.name(slot, files).map_or_else(|| "this entity".to_owned(), quoted);
        let each =
            lacks.iter().map(|(main, missing)| format!("`{}`, which its `{main}` needs", missing.join("` and `")));
        format!("{entity} lacks {}; add what is missing to its `components`", each.collect::<Vec<_>>().join(", and "))
    });
}
