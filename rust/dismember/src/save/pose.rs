//! How a corpse or a loose limb lies.

use glam::{Affine3A, Mat3A};
use serde::{Deserialize, Serialize};

use super::SaveError;
use super::cuts::find;
use crate::{Anatomy, scale_of};

/// The farthest that anything may lie from the world's origin, in metres.
const MAX_DISTANCE: f32 = 1e7;

/// For some bones, the transform from model space to the world. The first is the root's. Another bone has its parent's,
/// or the root's.
#[derive(Debug, Serialize, Deserialize)]
pub struct SavedPose(Vec<(String, [f32; 12])>);

impl SavedPose {
    /// Only the bones that are `used` come back as they were.
    pub fn new(anatomy: &Anatomy, pose: &[Affine3A], root: usize, used: impl Fn(usize) -> bool) -> Self {
        let mut held = vec![anatomy.skinning_matrix(pose, root); pose.len()];
        let mut listed = vec![root];
        for &bone in anatomy.order.iter().filter(|&&bone| bone != root) {
            let (own, inherited) =
                (anatomy.skinning_matrix(pose, bone), held[anatomy.bones[bone].parent.unwrap_or(root)]);
            let differs = used(bone) && own.is_finite() && !own.abs_diff_eq(inherited, 1e-4 * scale_of(inherited));
            held[bone] = if differs { own } else { inherited };
            listed.extend(differs.then_some(bone));
        }
        Self(listed.into_iter().map(|bone| (anatomy.rig.names[bone].clone(), held[bone].to_cols_array())).collect())
    }

    /// Each bone's transform in the world. The error is for a pose that is torn apart, absurdly large or far away.
    pub fn read(&self, anatomy: &Anatomy) -> Result<Vec<Affine3A>, SaveError> {
        let mut listed = vec![None; anatomy.bones.len()];
        for (name, numbers) in &self.0 {
            listed[find(name, anatomy)?] = Some(Affine3A::from_cols_array(numbers));
        }
        let (name, first) = self.0.first().ok_or(SaveError::BadPose)?;
        let (first, joint) = (Affine3A::from_cols_array(first), anatomy.bones[find(name, anatomy)?].joint);
        let (scale, origin) = (scale_of(first), first.transform_point3(joint));
        let longest_axis = |basis: Mat3A| basis.x_axis.length().max(basis.y_axis.length()).max(basis.z_axis.length());
        let mut held = vec![first; listed.len()];
        for &bone in &anatomy.order {
            held[bone] = listed[bone].or(anatomy.bones[bone].parent.map(|parent| held[parent])).unwrap_or(first);
            let distance = held[bone].transform_point3(anatomy.bones[bone].joint).distance(origin);
            let reach = 20.0 * scale * (anatomy.size + anatomy.bones[bone].joint.distance(joint));
            if !(held[bone].is_finite() && longest_axis(held[bone].matrix3) < 20.0 * scale && distance < reach) {
                return Err(SaveError::BadPose);
            }
        }
        let is_sound = (1e-3..1e3).contains(&(scale * anatomy.size)) && origin.length() < MAX_DISTANCE;
        if is_sound {
            Ok(held.into_iter().zip(&anatomy.rig.rest).map(|(own, &rest)| own * rest).collect())
        } else {
            Err(SaveError::BadPose)
        }
    }
}
