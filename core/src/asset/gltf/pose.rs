//! How a model's nodes stand at one moment.

use glam::{Affine3A, Quat, Vec4};

use super::Node;
use crate::spatial::Transform;

#[derive(Debug, Default)]
pub(crate) struct Pose {
    /// Each node's place in its parent.
    pub locals: Vec<Transform>,
    /// The weights of all nodes' morph targets.
    pub weights: Vec<f32>,
}

impl Pose {
    /// Makes it the pose in which no clip plays.
    pub fn rest(&mut self, nodes: &[Node]) {
        self.locals.clear();
        self.locals.extend(nodes.iter().map(|node| node.rest));
        self.weights.clear();
        self.weights.extend(nodes.iter().flat_map(|node| &node.weights));
    }

    pub fn copy(&mut self, other: &Self) {
        self.locals.clone_from(&other.locals);
        self.weights.clone_from(&other.weights);
    }

    /// Moves the nodes that `is_moved` picks a `share` of the way to `other`.
    pub fn blend(&mut self, other: &Self, share: f32, nodes: &[Node], is_moved: impl Fn(usize) -> bool) {
        for (index, node) in nodes.iter().enumerate().filter(|&(index, _)| is_moved(index)) {
            let (own, to) = (&mut self.locals[index], &other.locals[index]);
            if own != to {
                own.position = own.position.lerp(to.position, share);
                own.rotation = slerp(own.rotation, to.rotation, share);
                own.scale = own.scale.lerp(to.scale, share);
            }
            for weight in node.first_weight..node.first_weight + node.weights.len() {
                self.weights[weight] += (other.weights[weight] - self.weights[weight]) * share;
            }
        }
    }

    /// Fills `places` with each node's place in the model.
    pub fn place(&self, nodes: &[Node], places: &mut Vec<Affine3A>) {
        places.clear();
        for (node, local) in nodes.iter().zip(&self.locals) {
            let local = match node.given_matrix {
                Some(matrix) if *local == node.rest => Affine3A::from_mat4(matrix),
                _ => Affine3A::from_scale_rotation_translation(local.scale, local.rotation, local.position),
            };
            places.push(node.parent.map_or(local, |parent| places[parent] * local));
        }
    }
}

/// Turns the shorter way round. Over the small angles between most keys, a straight line is as good and much faster.
pub(super) fn slerp(from: Quat, to: Quat, share: f32) -> Quat {
    let (from, to) = (Vec4::from(from), Vec4::from(to));
    let (cosine, to) = (from.dot(to).abs(), to * from.dot(to).signum());
    let [of_from, of_to] = match cosine {
        ..0.99 => [1.0 - share, share].map(|share| libm::sinf(share * libm::acosf(cosine))),
        _ => [1.0 - share, share],
    };
    Quat::from_vec4((from * of_from + to * of_to).normalize_or(Vec4::W))
}
