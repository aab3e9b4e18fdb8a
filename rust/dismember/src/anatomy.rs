//! A character's bones as its flesh joins them.

use std::iter::successors;

use glam::{Affine3A, Quat, Vec3};

use crate::cutting::{JointCuts, Tissues};
use crate::kdop::ConvexPart;
use crate::{Binding, BodyPlan, Hints, Kdop, SkinnedMesh};

/// A skeleton as it was imported.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rig {
    /// Each bone's name.
    pub names: Vec<String>,
    /// Each bone's parent in the skeleton.
    pub parents: Vec<Option<usize>>,
    /// The rest pose, in model space.
    pub rest: Vec<Affine3A>,
    /// For each bone, some of the local rotations that its animations give it. It may be empty.
    pub motion: Vec<Vec<Quat>>,
    /// What the user says of it.
    pub hints: Hints,
}

impl Rig {
    /// The index of the bone that has a name.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|own| own == name)
    }
}

/// A mesh on a skeleton: skin, clothes, or a rigid part with a single bind.
#[derive(Clone, Copy)]
pub struct BoundMesh<'a> {
    /// The mesh.
    pub mesh: &'a SkinnedMesh,
    /// How the skeleton's bones move it.
    pub binding: &'a Binding,
}

/// A point on the axis of a bone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BonePoint {
    /// The bone.
    pub bone: usize,
    /// How far down it: 0 at its joint, and 1 at its far end.
    pub along: f32,
}

/// One bone at rest, in model space.
#[derive(Clone, Debug, Default)]
pub struct Bone {
    /// The bone that it leaves with. For an IK foot this is the shin, not its parent in the rig.
    pub parent: Option<usize>,
    pub(crate) children: Vec<usize>,
    /// Whether it moves a part of its parent's own length, as a twist bone does.
    pub is_helper: bool,
    /// Whether the whole character hangs from it.
    pub is_root: bool,
    /// The point that it rotates about.
    pub joint: Vec3,
    /// The unit vector from its joint toward the end of the limb.
    pub axis: Vec3,
    /// The distance from its joint to its far end.
    pub length: f32,
    /// How far down its parent it branches off.
    pub(crate) branch_at: f32,
    /// The vertices that it or its helpers move most.
    pub(crate) flesh: Kdop,
    /// The convex hull of its flesh.
    pub hull: ConvexPart,
    /// The volume of its own flesh and of all that leaves with it.
    pub limb_volume: f32,
    /// Whether any vertex leaves with it.
    pub(crate) carries_flesh: bool,
    /// The greatest weight that it or a bone below it has on any vertex.
    pub(crate) max_weight: f32,
    /// Whether a skin covers it or a bone above it.
    pub(crate) is_under_skin: bool,
}

impl Bone {
    /// Whether it moves any vertex more than the other bones do.
    pub fn has_flesh(&self) -> bool {
        !self.flesh.is_empty()
    }

    pub(crate) fn end(&self) -> Vec3 {
        self.joint + self.axis * self.length
    }
}

/// A character's bones as its flesh joins them, which may differ from how its rig does.
#[derive(Debug)]
pub struct Anatomy {
    /// The skeleton that it was read from.
    pub rig: Rig,
    /// Each of the rig's bones.
    pub bones: Vec<Bone>,
    /// Every bone, each after its [`Bone::parent`].
    pub order: Vec<usize>,
    /// The whole character's volume, in model space.
    pub volume: f32,
    /// The diagonal of the whole character's box, in model space.
    pub size: f32,
    /// Which way it faces, and what its limbs and joints are.
    pub plan: BodyPlan,
    pub(crate) joint_cuts: JointCuts,
    pub(crate) tissues: Tissues,
}

impl Anatomy {
    /// Whether a rigid mesh on `bone` is a thing that it holds or wears. Where no skin is above it,
    /// as on a robot, it is the body itself.
    pub fn carries_props(&self, bone: usize) -> bool {
        self.bones[bone].is_under_skin
    }

    /// The bone, then each that it hangs from.
    pub fn lineage(&self, bone: usize) -> impl Iterator<Item = usize> + Clone {
        successors(Some(bone), |&bone| self.bones[bone].parent)
    }

    /// Whether `bone` is `root` or leaves with it.
    pub fn is_in_limb(&self, bone: usize, root: usize) -> bool {
        self.lineage(bone).any(|ancestor| ancestor == root)
    }

    /// Whether one of two bones leaves with the other.
    pub(crate) fn are_in_line(&self, a: usize, b: usize) -> bool {
        self.is_in_limb(a, b) || self.is_in_limb(b, a)
    }

    /// The bone itself, or the one that it is a helper of.
    pub fn owner(&self, bone: usize) -> usize {
        match self.bones[bone] {
            Bone { is_helper: true, parent: Some(owner), .. } => owner,
            _ => bone,
        }
    }

    /// The point of `bone`, or of its owner, that lies level with a point in model space.
    pub fn bone_point(&self, bone: usize, point: Vec3) -> BonePoint {
        let bone = self.owner(bone);
        let Bone { joint, axis, length, .. } = self.bones[bone];
        let along = (point - joint).dot(axis) / length;
        BonePoint { bone, along: if along > 0.0 { along.min(1.0) } else { 0.0 } }
    }

    /// Where a point of a bone lies in model space.
    pub fn position_of(&self, location: BonePoint) -> Vec3 {
        self.bones[location.bone].joint.lerp(self.bones[location.bone].end(), location.along)
    }

    /// The lowest bone that the whole character hangs from, or else the one that carries the most.
    pub fn trunk(&self) -> usize {
        let rank = |&bone: &usize| (self.bones[bone].is_root, self.bones[bone].limb_volume);
        let highest = |a: &usize, b: &usize| rank(a).partial_cmp(&rank(b)).unwrap_or(std::cmp::Ordering::Equal);
        self.order.iter().copied().max_by(highest).unwrap_or(0)
    }

    /// The transform from model space to the pose's space, for what `bone` carries.
    pub fn skinning_matrix(&self, pose: &[Affine3A], bone: usize) -> Affine3A {
        pose[bone] * self.rig.rest[bone].inverse()
    }

    pub(crate) fn fleshed_children(&self, parent: usize) -> impl Iterator<Item = usize> + Clone {
        self.bones[parent].children.iter().copied().filter(|&bone| self.bones[bone].carries_flesh)
    }

    pub(crate) fn main_child(&self, parent: usize) -> Option<usize> {
        self.fleshed_children(parent).max_by(|&a, &b| self.bones[a].limb_volume.total_cmp(&self.bones[b].limb_volume))
    }

    /// The bone and all that leave with it, each after its parent.
    pub(crate) fn limb(&self, root: usize) -> impl Iterator<Item = usize> {
        self.order.iter().copied().filter(move |&bone| self.is_in_limb(bone, root))
    }

    /// How far the flesh of some bones reaches along a direction, at rest.
    pub(crate) fn extent(&self, bones: impl Iterator<Item = usize>, direction: Vec3) -> f32 {
        let points = bones.flat_map(|bone| self.bones[bone].flesh.points());
        points.map(|point| point.dot(direction)).fold(f32::MIN, f32::max)
    }

    /// Brings what follows from the bones' parents up to date.
    pub(crate) fn update_hierarchy(&mut self) {
        let mut order: Vec<usize> = (0..self.bones.len()).collect();
        order.sort_by_cached_key(|&bone| self.lineage(bone).count());
        let mut fleshed: Vec<usize> = self.bones.iter().map(|bone| bone.has_flesh().into()).collect();
        let all_fleshed: usize = fleshed.iter().sum();
        for bone in &mut self.bones {
            bone.children.clear();
            bone.limb_volume = bone.hull.volume;
        }
        for &index in order.iter().rev() {
            let bone = &mut self.bones[index];
            bone.carries_flesh = fleshed[index] > 0;
            bone.is_root = bone.carries_flesh && fleshed[index] == all_fleshed;
            let (volume, max_weight) = (bone.limb_volume, bone.max_weight);
            if let Some(parent) = bone.parent {
                fleshed[parent] += fleshed[index];
                let parent = &mut self.bones[parent];
                parent.children.insert(0, index);
                parent.limb_volume += volume;
                parent.max_weight = parent.max_weight.max(max_weight);
            }
        }
        self.order = order;
    }
}
