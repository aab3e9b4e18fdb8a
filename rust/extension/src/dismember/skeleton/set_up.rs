use super::{DismemberableSkeleton, NO_SKELETON};
use crate::dismember::{limits, rig};
use crate::util::convert::ToGlam;
use crate::util::nodes;
use crate::util::report::SetUp;

impl SetUp for DismemberableSkeleton {
    fn faults(&self) -> Vec<String> {
        let Some(skeleton) = self.find_skeleton() else { return vec![NO_SKELETON.into()] };
        let mut faults = Vec::from_iter(limits::check(&skeleton).err());
        let mut has_mesh = false;
        for mesh in rig::moved_meshes(&skeleton) {
            has_mesh = true;
            let offset = nodes::transform_3d(&skeleton).affine_inverse() * nodes::transform_3d(&mesh);
            if rig::is_skinned_to(&mesh, &skeleton)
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
        faults.extend(self.override_faults(&skeleton));
        if !self.kept_bone.is_empty() {
            faults.extend(rig::bone_named_in("kept_bone", &self.kept_bone.to_string(), &skeleton).err());
        }
        let health = self.health();
        for bone in health.limbs.keys() {
            if let Err(fault) = rig::bone_named_in("limb_health", bone, &skeleton) {
                faults.push(fault);
            } else if let Some(Err(error)) = health.entry(bone) {
                faults.push(error.into());
            }
        }
        faults.extend((!has_mesh).then(|| limits::NO_MESH.into()));
        faults
    }
}
