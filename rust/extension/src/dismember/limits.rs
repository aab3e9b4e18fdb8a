//! Refuses a character that is too large, before any of its meshes is read.

use godot::classes::Skeleton3D;
use godot::prelude::*;

use super::rig;
use crate::util::meshes;

pub const NO_MESH: &str =
    "Its skeleton moves no mesh. Give it a skinned MeshInstance3D, or meshes on BoneAttachment3D nodes.";

const MAX_BONES: i32 = 2048;
pub const MAX_TRIANGLES: usize = 2_000_000;

pub fn check(skeleton: &Gd<Skeleton3D>) -> Result<(), String> {
    let bones = skeleton.get_bone_count();
    if bones > MAX_BONES {
        return Err(format!("Its skeleton has {bones} bones, so it cannot be cut. Use one with at most {MAX_BONES}."));
    }
    let meshes = rig::moved_meshes(skeleton).filter_map(|node| node.get_mesh());
    match meshes.map(|mesh| meshes::count_triangles(&mesh)).sum() {
        ..=MAX_TRIANGLES => Ok(()),
        count => Err(format!("Its meshes have {count} triangles, so it cannot be cut. Keep them to {MAX_TRIANGLES}.")),
    }
}
