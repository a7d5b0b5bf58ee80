//! What moves the vertices of a glTF scene: morph targets, and then linear blend skinning or the transform of a node.

use std::path::PathBuf;

use nalgebra::{Matrix4, UnitQuaternion, Vector4};

use super::Clip;
use crate::Vec3;

#[derive(Default)]
pub(crate) struct Rig {
    pub(super) nodes: Vec<Node>,
    /// The nodes, each after its parent.
    pub(super) order: Vec<usize>,
    /// For each skin, the node and the inverse bind matrix of each joint.
    pub(super) skins: Vec<Vec<(usize, Matrix4<f64>)>>,
    pub(super) parts: Vec<Part>,
    pub clips: Vec<Clip>,
    /// The files that it was read from, and a checksum of them.
    pub files: Vec<PathBuf>,
    pub checksum: u32,
}

pub(super) struct Node {
    pub parent: Option<usize>,
    /// Its transform, if that is fixed.
    pub matrix: Option<Matrix4<f64>>,
    pub pose: Pose,
}

/// All that an animation can change about a node.
#[derive(Clone)]
pub(super) struct Pose {
    pub translation: Vec3,
    pub rotation: UnitQuaternion<f64>,
    pub scale: Vec3,
    /// Those of its morph targets. Any that are missing are zero.
    pub weights: Vec<f64>,
}

/// The vertices of one primitive.
pub(super) struct Part {
    pub node: usize,
    pub skin: Option<usize>,
    pub base: Vec<Vec3>,
    /// The moves of the vertices for each morph target, which may have none.
    pub targets: Vec<Vec<Vec3>>,
    /// A vertex, a joint of the skin, and its weight.
    pub influences: Vec<(usize, usize, f64)>,
}

/// The number of a clip, a time in it in s, and the share of the way from rest to its pose then.
type Moment = (usize, f64, f64);

/// The turn at a `share` of the shorter way between two.
pub(super) fn slerp(
    from: UnitQuaternion<f64>,
    to: UnitQuaternion<f64>,
    share: f64,
) -> UnitQuaternion<f64> {
    from.try_slerp(&to, share, f64::EPSILON).unwrap_or(to)
}

impl Rig {
    /// The position of every vertex at a `moment`, or at rest.
    pub fn positions(&self, moment: Option<Moment>) -> Vec<Vec3> {
        let poses = self.poses(moment);
        let (transforms, mut all) = (self.transforms(&poses), Vec::new());
        let bound = |joints: &Vec<(usize, Matrix4<f64>)>| {
            Vec::from_iter(joints.iter().map(|(node, inverse)| transforms[*node] * inverse))
        };
        let skins = Vec::from_iter(self.skins.iter().map(bound));
        for part in &self.parts {
            let mut morphed = part.base.clone();
            for (moves, &weight) in
                part.targets.iter().zip(&poses[part.node].weights).filter(|it| *it.1 != 0.0)
            {
                morphed.iter_mut().zip(moves).for_each(|(position, way)| *position += weight * way);
            }
            // The fourth coordinate sums the weights, which files round.
            let (mut sums, joints) =
                (vec![Vector4::zeros(); morphed.len()], part.skin.map_or(&[][..], |it| &skins[it]));
            for &(vertex, joint, weight) in &part.influences {
                sums[vertex] += weight * (joints[joint] * morphed[vertex].push(1.0));
            }
            all.extend(sums.into_iter().zip(morphed).map(|(sum, own)| match sum.w {
                0.0 => (transforms[part.node] * own.push(1.0)).xyz(),
                total => sum.xyz() / total,
            }));
        }
        all
    }

    pub(super) fn poses(&self, moment: Option<Moment>) -> Vec<Pose> {
        let mut poses = Vec::from_iter(self.nodes.iter().map(|node| node.pose.clone()));
        let Some((clip, time, share)) = moment else { return poses };
        self.clips[clip].apply(time, &mut poses);
        for (pose, Node { pose: rest, .. }) in
            poses.iter_mut().zip(&self.nodes).filter(|_| share < 1.0)
        {
            pose.translation = rest.translation.lerp(&pose.translation, share);
            pose.rotation = slerp(rest.rotation, pose.rotation, share);
            pose.scale = rest.scale.lerp(&pose.scale, share);
            for (at, weight) in pose.weights.iter_mut().enumerate() {
                *weight += (1.0 - share) * (rest.weights.get(at).unwrap_or(&0.0) - *weight);
            }
        }
        poses
    }

    /// From each node to the scene, in these `poses`.
    pub(super) fn transforms(&self, poses: &[Pose]) -> Vec<Matrix4<f64>> {
        let mut transforms = vec![Matrix4::identity(); self.nodes.len()];
        for &index in &self.order {
            let (node, Pose { translation, rotation, scale, .. }) =
                (&self.nodes[index], &poses[index]);
            let posed = || {
                rotation
                    .to_homogeneous()
                    .prepend_nonuniform_scaling(scale)
                    .append_translation(translation)
            };
            let own = node.matrix.unwrap_or_else(posed);
            transforms[index] = node.parent.map_or(own, |parent| transforms[parent] * own);
        }
        transforms
    }
}
