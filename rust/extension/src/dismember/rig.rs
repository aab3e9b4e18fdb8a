//! Reads skeletons, and makes and poses those of limbs.

use glam::Affine3A;
use godot::classes::Skeleton3D;
use godot::classes::node::PhysicsInterpolationMode;
use godot::prelude::*;
use setpiece_dismember::Rig;

use crate::convert::{ToEngine, ToGlam};

pub fn read(skeleton: &Gd<Skeleton3D>) -> Rig {
    // An importer's root holds the model upright, whatever the nodes between do to axes and units.
    let root = skeleton.get_owner().and_then(|owner| owner.try_cast::<Node3D>().ok());
    let to_model =
        root.map(|root| root.get_global_transform().to_glam().inverse() * skeleton.get_global_transform().to_glam());
    let to_model = to_model.filter(Affine3A::is_finite).unwrap_or(skeleton.get_transform().to_glam());
    let bones = || 0..skeleton.get_bone_count();
    Rig {
        names: bones().map(|bone| skeleton.get_bone_name(bone).to_string()).collect(),
        parents: bones().map(|bone| skeleton.get_bone_parent(bone).try_into().ok()).collect(),
        rest: bones().map(|bone| to_model * skeleton.get_bone_global_rest(bone).to_glam()).collect(),
    }
}

/// In the skeleton's own space.
pub fn read_pose(skeleton: &Gd<Skeleton3D>) -> Vec<Affine3A> {
    (0..skeleton.get_bone_count()).map(|bone| skeleton.get_bone_global_pose(bone).to_glam()).collect()
}

/// A skeleton with all of the rig's bones, so that its skins fit, but flat: each is posed directly.
pub fn flat_copy(rig: &Rig) -> Gd<Skeleton3D> {
    let mut skeleton = Skeleton3D::new_alloc();
    skeleton.set_name("Skeleton3D");
    skeleton.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
    for (name, rest) in rig.names.iter().zip(&rig.rest) {
        let bone = skeleton.add_bone(name);
        skeleton.set_bone_rest(bone, rest.to_engine());
    }
    skeleton
}

pub fn write_pose(skeleton: &mut Gd<Skeleton3D>, pose: impl Iterator<Item = Affine3A>) {
    for (bone, transform) in (0..).zip(pose).filter(|(_, transform)| transform.is_finite()) {
        // An animation hides a bone by scaling it to nothing, which leaves it no rotation.
        if transform.matrix3.determinant() == 0.0 {
            skeleton.set_bone_pose_scale(bone, Vector3::ZERO);
        } else {
            let (scale, rotation, _) = transform.to_scale_rotation_translation();
            skeleton.set_bone_pose_scale(bone, scale.to_engine());
            skeleton.set_bone_pose_rotation(bone, rotation.normalize().to_engine());
        }
        skeleton.set_bone_pose_position(bone, glam::Vec3::from(transform.translation).to_engine());
    }
}
