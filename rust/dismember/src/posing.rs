//! Poses, changed along the body's own bone tree, so that a foot on an IK control stays on its leg.

use glam::{Affine3A, Quat, Vec3, Vec3A};

use crate::{Anatomy, Rig, rotation_of};

/// Moves a bone of a pose, with all that hangs from it.
pub(crate) fn move_limb(anatomy: &Anatomy, pose: &mut [Affine3A], root: usize, motion: Affine3A) {
    pose[root] = motion * pose[root];
    anatomy.bones[root].children.iter().for_each(|&child| move_limb(anatomy, pose, child, motion));
}

/// How one bone differs between two poses, in its parent's space.
pub struct LocalChange {
    /// The bone.
    pub bone: usize,
    /// The rotation to apply to it.
    pub rotation: Quat,
    /// Its new position.
    pub position: Vec3,
}

/// What takes a rig from one pose to another and leaves its scales alone. Bones that stay as they are have no entry.
pub fn local_changes(rig: &Rig, old: &[Affine3A], new: &[Affine3A]) -> impl Iterator<Item = LocalChange> {
    rig.parents.iter().enumerate().filter_map(move |(bone, parent)| {
        if old[bone] == new[bone] && parent.is_none_or(|parent| old[parent] == new[parent]) {
            return None;
        }
        let [from, to] = [old, new].map(|pose| parent.map_or(pose[bone], |parent| pose[parent].inverse() * pose[bone]));
        let rotation = rotation_of(to) * rotation_of(from).inverse();
        (from.is_finite() && to.is_finite()).then_some(LocalChange { bone, rotation, position: to.translation.into() })
    })
}

/// The pose nearest to `new` that [`local_changes`] can reach from `old`. Its joints are where those of `new` are.
pub fn nearest_unsheared(rig: &Rig, old: &[Affine3A], new: &[Affine3A]) -> Vec<Affine3A> {
    let mut order: Vec<usize> = (0..new.len()).collect();
    order.sort_by_cached_key(|&bone| std::iter::successors(Some(bone), |&below| rig.parents[below]).count());
    let mut held = new.to_vec();
    for bone in order {
        let [before, parent] = [old, &held].map(|pose| rig.parents[bone].map_or(Affine3A::IDENTITY, |it| pose[it]));
        let (from, to) = (before.inverse() * old[bone], parent.inverse() * new[bone]);
        let matrix3 = glam::Mat3A::from_quat(rotation_of(to) * rotation_of(from).inverse()) * from.matrix3;
        held[bone] = Some(parent * Affine3A { matrix3, ..to }).filter(Affine3A::is_finite).unwrap_or(new[bone]);
    }
    held
}

/// The pose `fraction` of the way from one to another. Joints turn, and bones keep their lengths.
pub fn blend(anatomy: &Anatomy, from: &[Affine3A], to: &[Affine3A], fraction: f32) -> Vec<Affine3A> {
    let mut blended = to.to_vec();
    for &bone in &anatomy.order {
        let parent = if anatomy.bones[bone].is_root { None } else { anatomy.bones[bone].parent };
        let parent_in = |pose: &[Affine3A]| parent.map_or(Affine3A::IDENTITY, |parent| pose[parent]);
        let [start, end] = [from, to].map(|pose| parent_in(pose).inverse() * pose[bone]);
        let rotation = Quat::IDENTITY.slerp(rotation_of(start) * rotation_of(end).inverse(), 1.0 - fraction);
        let local = Affine3A {
            matrix3: glam::Mat3A::from_quat(rotation) * end.matrix3,
            translation: start.translation.lerp(end.translation, fraction),
        };
        blended[bone] = Some(parent_in(&blended) * local).filter(Affine3A::is_finite).unwrap_or(to[bone]);
    }
    blended
}

/// Moves a whole pose.
pub(crate) fn translate(pose: &mut [Affine3A], offset: Vec3) {
    pose.iter_mut().for_each(|bone| bone.translation += Vec3A::from(offset));
}
