//! Works out a character's limbs from its mesh. Nothing here depends on names, axes or units.

use std::iter::successors;

use glam::{Affine3A, Vec3};

use crate::{Binding, Cloud, SkinnedMesh};

/// A skeleton as it was imported.
#[derive(Clone, Debug, PartialEq)]
pub struct Rig {
    pub names: Vec<String>,
    pub parents: Vec<Option<usize>>,
    /// The rest pose, in model space.
    pub rest: Vec<Affine3A>,
}

/// One bone at rest, in model space.
#[derive(Clone, Debug, Default)]
pub struct Bone {
    /// The bone that it leaves with. For an IK foot this is the shin, not its parent in the rig.
    pub parent: Option<usize>,
    pub joint: Vec3,
    /// The unit vector from its joint toward the end of the limb.
    pub axis: Vec3,
    pub length: f32,
    /// The vertices that it moves most, in its own space.
    pub(crate) flesh: Cloud,
    pub(crate) volume: f32,
    /// Of its own flesh and all that leaves with it.
    pub(crate) limb_volume: f32,
    /// Whether any vertex leaves with it.
    pub(crate) carries_flesh: bool,
}

impl Bone {
    /// Whether it moves any vertex more than the other bones do.
    pub fn has_flesh(&self) -> bool {
        !self.flesh.is_empty()
    }
}

#[derive(Debug)]
pub struct Anatomy {
    pub rig: Rig,
    pub bones: Vec<Bone>,
    /// Every bone, each after its [`Bone::parent`].
    pub order: Vec<usize>,
}

impl Anatomy {
    pub fn new<'a>(rig: Rig, meshes: impl IntoIterator<Item = (&'a SkinnedMesh, &'a Binding)>) -> Self {
        let bones = (Cloud::per_bone(meshes, &rig.rest, |bone| bone).into_iter().zip(&rig.rest).zip(&rig.parents))
            .map(|((flesh, rest), &parent)| Bone {
                parent,
                joint: rest.translation.into(),
                volume: flesh.volume() * rest.matrix3.determinant().abs(),
                flesh,
                ..Bone::default()
            })
            .collect();
        let mut anatomy = Self { order: (0..rig.rest.len()).collect(), rig, bones };
        anatomy.adopt_loose_ends();
        let depths: Vec<usize> = anatomy.order.iter().map(|&bone| anatomy.lineage(bone).count()).collect();
        anatomy.order.sort_by_key(|&bone| depths[bone]);
        anatomy.sum_up_limbs();
        for index in 0..anatomy.order.len() {
            let bone = anatomy.order[index];
            (anatomy.bones[bone].axis, anatomy.bones[bone].length) = anatomy.axis_and_length(bone);
        }
        anatomy
    }

    /// Roughly that of the whole character, in model space.
    pub fn volume(&self) -> f32 {
        self.bones.iter().map(|bone| bone.volume).sum()
    }

    /// The bone, then each that it hangs from.
    pub fn lineage(&self, bone: usize) -> impl Iterator<Item = usize> {
        successors(Some(bone), |&bone| self.bones[bone].parent)
    }

    /// Whether `bone` is `root` or leaves with it.
    pub fn is_in_limb(&self, bone: usize, root: usize) -> bool {
        self.lineage(bone).any(|ancestor| ancestor == root)
    }

    /// How far down `bone` a point in model space lies: 0 at its joint, 1 at its end.
    pub fn along(&self, bone: usize, point: Vec3) -> f32 {
        let bone = &self.bones[bone];
        (point - bone.joint).dot(bone.axis) / bone.length
    }

    pub fn point_along(&self, bone: usize, along: f32) -> Vec3 {
        let bone = &self.bones[bone];
        bone.joint + bone.axis * bone.length * along
    }

    /// A ball that holds the posed character with room to spare, as its centre and radius.
    pub fn bounding_ball(&self, pose: &[Affine3A]) -> (Vec3, f32) {
        let points = self.bones.iter().zip(pose).flat_map(|(bone, &pose)| bone.flesh.points(pose));
        let (min, max) = points.fold((Vec3::MAX, Vec3::MIN), |(min, max), point| (min.min(point), max.max(point)));
        (min.midpoint(max), 0.75 * min.distance(max))
    }

    pub(crate) fn fleshed_children(&self, parent: usize) -> impl Iterator<Item = usize> {
        (0..self.bones.len())
            .filter(move |&bone| self.bones[bone].parent == Some(parent) && self.bones[bone].carries_flesh)
    }

    pub(crate) fn rest_points(&self, bone: usize) -> impl Iterator<Item = Vec3> + Clone {
        self.bones[bone].flesh.points(self.rig.rest[bone])
    }

    /// Rigs exported with their IK controls hang hands and feet on the root. A small branch that
    /// starts at the tip of a larger one belongs to that tip.
    fn adopt_loose_ends(&mut self) {
        let fleshed: Vec<usize> = (0..self.bones.len()).filter(|&bone| self.bones[bone].has_flesh()).collect();
        let fleshed_in =
            |anatomy: &Self, root: usize| fleshed.iter().filter(|&&bone| anatomy.is_in_limb(bone, root)).count();
        for &bone in &fleshed {
            let hangs_on_flesh = |ancestor: usize| self.bones[ancestor].parent.is_some() && fleshed.contains(&ancestor);
            if self.lineage(bone).skip(1).any(hangs_on_flesh) || 4 * fleshed_in(self, bone) > fleshed.len() {
                continue;
            }
            let distance = |other: &usize| {
                self.rest_points(*other).map(|p| p.distance(self.bones[bone].joint)).fold(f32::MAX, f32::min)
            };
            let others = fleshed.iter().copied().filter(|&other| !self.is_in_limb(other, bone));
            let is_tip_of_a_limb =
                |&other: &usize| fleshed_in(self, other) == 1 && self.lineage(other).skip(1).any(hangs_on_flesh);
            if let Some(tip) = others.min_by(|a, b| distance(a).total_cmp(&distance(b))).filter(is_tip_of_a_limb) {
                self.bones[bone].parent = Some(tip);
            }
        }
    }

    fn sum_up_limbs(&mut self) {
        for &index in self.order.iter().rev() {
            let bone = &mut self.bones[index];
            bone.limb_volume += bone.volume;
            bone.carries_flesh |= bone.has_flesh();
            let (volume, carries_flesh) = (bone.limb_volume, bone.carries_flesh);
            if let Some(parent) = bone.parent {
                self.bones[parent].limb_volume += volume;
                self.bones[parent].carries_flesh |= carries_flesh;
            }
        }
    }

    /// A bone points at its children, or failing that through its own flesh.
    fn axis_and_length(&self, index: usize) -> (Vec3, f32) {
        let bone = &self.bones[index];
        let offsets = self.rest_points(index).map(|point| point - bone.joint);
        let reach = offsets.clone().map(Vec3::length).fold(0.0, f32::max);
        let children = self.fleshed_children(index).map(|child| &self.bones[child]);
        let (sum, weight) = children.fold((Vec3::ZERO, 0.0), |(sum, weight), child| {
            let share = child.limb_volume.max(1e-20);
            (sum + (child.joint - bone.joint) * share, weight + share)
        });
        let to_children = sum / weight;
        if to_children.length() > 0.3 * reach {
            return to_children.normalize_and_length();
        }
        let to_flesh = self.rig.rest[index].transform_vector3(bone.flesh.center_and_size().0);
        let inherited = bone.parent.map_or(Vec3::Y, |parent| self.bones[parent].axis);
        let axis = if to_flesh.length() > 0.1 * reach { to_flesh.normalize() } else { inherited };
        (axis, offsets.map(|offset| offset.dot(axis)).fold(1e-9, f32::max))
    }
}
