//! Works out how large a scene will be without expanding it, and finds prefabs that contain themselves.

use super::faults::Faults;
use super::files::Files;
use super::limits::{DEPTH, ENTITIES, EXPANDED_BYTES};
use super::outline::{Outline, too_deep};
use super::text::Node;
use crate::ErrorKind;

/// The entities and bytes of text that something amounts to once it is expanded.
#[derive(Clone, Copy, Default)]
pub(crate) struct Size {
    pub entities: u64,
    pub bytes: u64,
}

impl Size {
    pub const ENTITY: Self = Self { entities: 1, bytes: 0 };

    #[must_use]
    pub fn plus(self, other: Self) -> Self {
        Self { entities: self.entities.saturating_add(other.entities), bytes: self.bytes.saturating_add(other.bytes) }
    }

    #[must_use]
    pub fn times(self, copies: u64) -> Self {
        Self { entities: self.entities.saturating_mul(copies), bytes: self.bytes.saturating_mul(copies) }
    }

    /// Describes the excess, if this size is more than `times` the limits.
    pub fn excess(self, times: u64) -> Option<String> {
        let (entities, bytes) = (ENTITIES * times, EXPANDED_BYTES * times);
        if self.entities > entities {
            Some(format!("more than the limit of {entities} entities; use fewer copies, or several scenes"))
        } else {
            (self.bytes > bytes)
                .then(|| format!("more than the limit of {} MiB of components; use fewer copies", bytes >> 20))
        }
    }
}

/// A size with its depths: of children, and of prefabs within prefabs.
#[derive(Clone, Copy, Default)]
struct Extent {
    size: Size,
    levels: u32,
    prefabs: u32,
}

/// The sizes of a scene's entities and of each of its prefabs.
pub(crate) struct Sizes {
    pub scene: Size,
    pub prefabs: Vec<Size>,
}

struct Measure<'a> {
    files: &'a Files,
    faults: &'a Faults,
    outline: &'a mut Outline,
    known: Vec<Option<Extent>>,
    /// The prefabs being measured, outermost first.
    open: Vec<u32>,
    refused: bool,
}

/// Cuts each cycle out of `outline`, so that the rest can still be checked. `None` if a limit is passed.
pub(crate) fn measure(outline: &mut Outline, files: &Files, faults: &Faults) -> Option<Sizes> {
    let known = vec![None; outline.prefabs.all.len()];
    let mut measure = Measure { files, faults, outline, known, open: Vec::new(), refused: false };
    let mut scene = Size::default();
    let mut root = measure.outline.entities.start;
    while root < measure.outline.entities.end && !measure.refused {
        scene = scene.plus(measure.entity(root, 1).size);
        measure.limit(root, scene.excess(1), "the scene expands to");
        root = measure.outline.written[root as usize].end;
    }
    // Each prefab is expanded alone too, to be checked and to be spawned at run time.
    let (mut prefabs, mut together) = (Vec::new(), Size::default());
    for prefab in 0..measure.known.len() {
        let (size, written) = (measure.prefab(prefab as u32, 1).size, measure.outline.prefabs.all[prefab].written);
        together = together.plus(size);
        measure.limit(written, size.excess(1), "this prefab expands to");
        measure.limit(written, together.excess(2), "the prefabs together expand to");
        prefabs.push(size);
    }
    (!measure.refused).then_some(Sizes { scene, prefabs })
}

impl<'a> Measure<'a> {
    fn node(&self, written: u32) -> Node<'a> {
        self.files.node(self.outline.written[written as usize].node)
    }

    /// Reports that a limit is passed. Only the first such fault is reported, since the others follow from it.
    fn refuse(&mut self, written: u32, message: impl FnOnce() -> String) {
        if !std::mem::replace(&mut self.refused, true) {
            self.faults.report(self.node(written), ErrorKind::Limit, message);
        }
    }

    fn limit(&mut self, written: u32, excess: Option<String>, subject: &str) {
        if let Some(excess) = excess {
            self.refuse(written, || format!("{subject} {excess}"));
        }
    }

    fn prefab(&mut self, prefab: u32, level: u32) -> Extent {
        if let Some(extent) = self.known[prefab as usize] {
            return extent;
        }
        self.open.push(prefab);
        let extent = self.entity(self.outline.prefabs.all[prefab as usize].written, level);
        self.open.pop();
        *self.known[prefab as usize].insert(Extent { prefabs: extent.prefabs + 1, ..extent })
    }

    fn entity(&mut self, index: u32, level: u32) -> Extent {
        let (written, node) = (self.outline.written[index as usize], self.node(index));
        let mut extent = Extent { size: Size::ENTITY, levels: 1, prefabs: 0 };
        if level > DEPTH || self.open.len() > DEPTH as usize {
            self.refuse(index, too_deep);
            return extent;
        }
        match written.prefab {
            Some((name, prefab)) if self.open.contains(&prefab) => {
                self.cut(index, node.document.node(name.get()), prefab)
            }
            Some((_, prefab)) => extent = self.prefab(prefab, level),
            None => {}
        }
        // Outside prefabs nothing is copied, and the limit on a file's size is enough.
        let values = [written.name, written.components, written.overrides, written.without];
        let values = values.into_iter().flatten().filter(|_| !self.open.is_empty());
        let bytes = values.map(|value| node.document.node(value.get()).extent() as u64).sum();
        extent.size = extent.size.plus(Size { entities: 0, bytes });
        let mut child = index + 1;
        while child < written.end {
            let inner = self.entity(child, level + 1);
            let (levels, prefabs) = (extent.levels.max(inner.levels + 1), extent.prefabs.max(inner.prefabs));
            extent = Extent { size: extent.size.plus(inner.size), levels, prefabs };
            child = self.outline.written[child as usize].end;
        }
        if level + extent.levels - 1 > DEPTH || extent.prefabs + self.open.len() as u32 > DEPTH {
            self.refuse(index, too_deep);
        }
        extent
    }

    fn cut(&mut self, index: u32, name: Node<'_>, prefab: u32) {
        self.faults.report(name, ErrorKind::Conflict, || {
            self.outline.prefabs.cycle(self.open.iter().skip_while(|&&open| open != prefab).chain([&prefab]))
        });
        let written = &mut self.outline.written[index as usize];
        (written.prefab, written.broken) = (None, true);
        let owner = self.open.last().map(|&owner| &mut self.outline.prefabs.all[owner as usize]);
        if let Some(owner) = owner.filter(|owner| owner.written == index) {
            owner.base = None;
        }
    }
}
