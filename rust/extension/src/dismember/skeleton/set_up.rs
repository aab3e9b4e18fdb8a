use godot::classes::MeshInstance3D;

use super::{DismemberableSkeleton, NO_MESH, NO_SKELETON};
use crate::convert::ToGlam;
use crate::dismember::{health, rig};
use crate::nodes;
use crate::report::SetUp;

impl SetUp for DismemberableSkeleton {
    fn faults(&self) -> Vec<String> {
        let Some(skeleton) = self.find_skeleton() else { return vec![NO_SKELETON.into()] };
        let mut faults = Vec::new();
        let mut has_mesh = false;
        for mesh in
            nodes::walk(&rig::model_root(&skeleton), |_| true).filter_map(|node| node.try_cast::<MeshInstance3D>().ok())
        {
            let is_skinned = mesh.get_node_or_null(&mesh.get_skeleton_path()) == Some(skeleton.clone().upcast());
            has_mesh |= is_skinned || skeleton.is_ancestor_of(&mesh);
            let offset = nodes::place_3d(&skeleton).affine_inverse() * nodes::place_3d(&mesh);
            if is_skinned
                && mesh.get_skin().is_some()
                && offset.is_finite()
                && !offset.to_glam().abs_diff_eq(glam::Affine3A::IDENTITY, 0.01)
            {
                faults.push(format!(
                    "The skinned mesh '{}' does not lie where its skeleton does, so limbs would jump. Reset its transform, and move the skeleton.",
                    mesh.get_name()
                ));
            }
        }
        for (bone, health) in self.limb_health.iter_shared() {
            if skeleton.find_bone(&bone.to_string()) < 0 || health::number(&health).is_none_or(|health| health <= 0.0) {
                faults.push(format!(
                    "`limb_health` has {health} for '{bone}'. Give a bone of the skeleton, and a number above 0."
                ));
            }
        }
        faults.extend((!has_mesh).then(|| NO_MESH.into()));
        faults
    }
}
