//! Works out how a model stands, from its animator's tracks.

use glam::Affine3A;

use super::animator::MAX_TRACKS;
use super::{ModelAnimator, model_of};
use crate::asset::gltf::{Figure, Node, Pose};
use crate::ecs::{Entity, World};

/// The animator that moves the model of `entity`: its own or its parent's.
pub(in crate::render) fn animator_of(world: &World, entity: Entity) -> Option<&ModelAnimator> {
    world.get_optional(entity).or_else(|| {
        let parent = world.parent(entity)?;
        world.get_optional(parent).filter(|_| model_of(world, parent).is_some_and(|(it, _)| it == entity))
    })
}

/// Marks the descendants of the nodes that are marked.
pub(in crate::render) fn mark_descendants(nodes: &[Node], marks: &mut [bool]) {
    for (index, node) in nodes.iter().enumerate() {
        marks[index] |= node.parent.is_some_and(|parent| marks[parent]);
    }
}

/// The latest pose, and the memory in which it was worked out.
#[derive(Default)]
pub(in crate::render) struct Poser {
    pub pose: Pose,
    /// Each node's place in the model.
    pub places: Vec<Affine3A>,
    clips: [Pose; 2],
    is_moved: Vec<bool>,
}

impl Poser {
    /// Poses the model of `entity` as it is at the tick `now`.
    pub fn pose(&mut self, world: &World, entity: Entity, figure: &Figure, now: f64) {
        let (nodes, tick_rate, mut is_first) = (figure.nodes(), world.dt().recip().round(), true);
        self.pose.rest(nodes);
        for track in animator_of(world, entity).iter().flat_map(|it| it.tracks.iter().take(MAX_TRACKS)) {
            let Some((names, share)) = track.playback.mix() else { continue };
            let bone = track.playback.bone.as_ref().map(|bone| figure.node(bone, "bone")).transpose();
            let ([Ok(from), Ok(to)], Ok(bone)) = (names.map(|name| figure.clip(name)), bone) else { continue };
            // The first clip does not fade in from the rest pose, which is usually a T.
            let is_whole = std::mem::take(&mut is_first) && track.layer() == 0 && !track.is_fading();
            let (weight, phase) = (if is_whole { 1.0 } else { track.weight_at(now, tick_rate) }, track.phase_at(now));
            for (pose, clip) in self.clips.iter_mut().zip([from, to]).take(if share > 0.0 { 2 } else { 1 }) {
                // What a layer's clip does not move goes on as beneath it.
                if track.layer() == 0 {
                    pose.rest(nodes)
                } else {
                    pose.copy(&self.pose)
                }
                clip.apply(phase * clip.seconds, pose);
            }
            let [mixed, second] = &mut self.clips;
            if share > 0.0 {
                mixed.blend(second, share, nodes, |_| true);
            }
            if weight == 1.0 && bone.is_none() {
                std::mem::swap(&mut self.pose, mixed);
            } else {
                self.is_moved.clear();
                self.is_moved.extend((0..nodes.len()).map(|index| bone.is_none_or(|bone| bone == index)));
                mark_descendants(nodes, &mut self.is_moved);
                self.pose.blend(mixed, weight, nodes, |index| self.is_moved[index]);
            }
        }
        self.pose.place(nodes, &mut self.places);
    }
}
