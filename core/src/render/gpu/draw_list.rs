//! What one frame draws, joined into as few instanced draw calls as its order allows.

use std::ops::Range;
use std::sync::Arc;

use super::drawing::Part;
use super::programs::Features;
use crate::asset::Image;

/// The most instances in a frame, and the most texels of joints, morph weights and lights. These keep a scene that a
/// server sends from exhausting memory.
pub(super) const MAX_INSTANCES: usize = 1 << 20;
pub(super) const MAX_TEXELS: usize = 4 << 20;

/// The bit of an item's `views` for the camera. Each cascade of shadows has one of the next.
pub(super) const CAMERA: u8 = 1;

/// One copy of a part, as the vertex shader gets it.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(super) struct Instance {
    pub rows: [[f32; 4]; 3],
    /// Linear.
    pub paint: [f32; 4],
    /// The glow and the pattern's contrast. Then for a model the texels at which its joints and its morph weights start,
    /// and for a shape the metres at which its pattern does.
    pub finish: [f32; 4],
    /// The pattern's cells to a metre, 1 for stripes, how far it has drifted, and -1 if it is upside down.
    pub cells: [f32; 4],
    /// Of a shape: half its size, and half the length of a capsule's straight part.
    pub size: [f32; 4],
}

/// What the instances of a draw call have in common.
#[derive(Clone, Copy)]
pub(super) struct Style<'a> {
    pub part: &'a Part,
    /// Takes the place of the part's base colour map.
    pub image: Option<&'a Arc<Image>>,
    pub features: Features,
}

impl Style<'_> {
    fn key(&self) -> (u32, Features, usize) {
        (self.part.number, self.features, self.image.map_or(0, |image| Arc::as_ptr(image).addr()))
    }
}

struct Item<'a> {
    /// Lower goes first, whatever the style.
    rank: u32,
    style: Style<'a>,
    views: u8,
    instance: u32,
}

pub(super) struct DrawCall<'a> {
    pub style: Style<'a>,
    pub instances: Range<usize>,
}

/// The lists that a frame fills, which are kept for their memory.
#[derive(Default)]
pub(super) struct Storage {
    gathered: Vec<Instance>,
    /// In the order of the draw calls.
    pub instances: Vec<Instance>,
    /// What the shaders look up by number.
    pub texels: Vec<[f32; 4]>,
}

pub(super) struct DrawList<'a, 's> {
    items: Vec<Item<'a>>,
    pub storage: &'s mut Storage,
    pub has_overflowed: bool,
}

impl<'a, 's> DrawList<'a, 's> {
    pub fn new(storage: &'s mut Storage) -> Self {
        let items = Vec::with_capacity(storage.gathered.len());
        storage.gathered.clear();
        storage.instances.clear();
        storage.texels.clear();
        Self { items, storage, has_overflowed: false }
    }

    #[inline]
    pub fn add(&mut self, rank: u32, style: Style<'a>, views: u8, instance: Instance) {
        if self.items.len() == MAX_INSTANCES {
            self.has_overflowed = true;
            return;
        }
        self.items.push(Item { rank, style, views, instance: self.storage.gathered.len() as u32 });
        self.storage.gathered.push(instance);
    }

    /// Adds texels, and returns the number of the first; or `None` if they do not fit.
    pub fn add_texels(&mut self, texels: impl Iterator<Item = [f32; 4]>) -> Option<f32> {
        let start = self.storage.texels.len();
        self.storage.texels.extend(texels.take(MAX_TEXELS + 1 - start));
        if self.storage.texels.len() > MAX_TEXELS {
            self.storage.texels.truncate(start);
            self.has_overflowed = true;
            return None;
        }
        Some(start as f32)
    }

    /// The draw calls of the camera, and then of each of `cascades`.
    pub fn calls(&mut self, cascades: usize) -> Vec<Vec<DrawCall<'a>>> {
        self.items.sort_unstable_by_key(|item| (item.rank, item.style.key(), item.instance));
        let Storage { gathered, instances, .. } = &mut *self.storage;
        let calls_of = |view: usize| {
            let mut calls = Vec::<DrawCall<'a>>::new();
            for item in self.items.iter().filter(|item| item.views & CAMERA << view != 0) {
                let mut style = item.style;
                if view > 0 {
                    style.features = style.features.of_shadow();
                }
                match calls.last_mut() {
                    Some(last) if last.style.key() == style.key() => last.instances.end += 1,
                    _ => calls.push(DrawCall { style, instances: instances.len()..instances.len() + 1 }),
                }
                instances.push(gathered[item.instance as usize]);
            }
            calls
        };
        (0..=cascades).map(calls_of).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::super::drawing::placeholder;
    use super::super::shapes::Shape;
    use super::*;

    #[test]
    fn copies_share_a_draw_call_unless_their_order_counts_and_none_is_lost() {
        let (part, image, mut storage) = (Part::of_shape(Shape::cube()), placeholder(), Storage::default());
        for (is_ordered, expected) in [(false, 2), (true, 5000)] {
            let mut list = DrawList::new(&mut storage);
            for number in 0..5000 {
                let style = Style { part: &part, image: (number % 2 == 1).then_some(&image), features: part.features };
                let instance = Instance { paint: [number as f32; 4], ..Instance::default() };
                list.add(if is_ordered { number } else { 0 }, style, CAMERA | u8::from(number < 10) << 1, instance);
            }
            let calls = list.calls(1);
            let counts = calls.iter().map(|calls| calls.iter().map(|it| it.instances.len()).sum::<usize>());
            assert_eq!((calls[0].len(), counts.collect::<Vec<_>>()), (expected, vec![5000, 10]));
            for call in &calls[0] {
                let is_odd = |it: &Instance| it.paint[0] % 2.0 == 1.0;
                assert!(
                    storage.instances[call.instances.clone()].iter().all(|it| is_odd(it) == call.style.image.is_some())
                );
            }
        }
    }

    #[test]
    fn a_frame_holds_a_million_instances_at_most() {
        let (part, mut storage) = (Part::of_shape(Shape::cube()), Storage::default());
        crate::memory::within_mib(400, || {
            let (mut list, style) =
                (DrawList::new(&mut storage), Style { part: &part, image: None, features: part.features });
            (0..MAX_INSTANCES).for_each(|_| list.add(0, style, CAMERA, Instance::default()));
            assert!(!list.has_overflowed && list.add_texels(std::iter::repeat_n([0.0; 4], 9)) == Some(0.0));
            list.add(0, style, CAMERA, Instance::default());
            assert!(std::mem::take(&mut list.has_overflowed) && list.items.len() == MAX_INSTANCES);
            assert!(list.add_texels(std::iter::repeat([0.0; 4])).is_none() && list.has_overflowed);
        });
    }
}
