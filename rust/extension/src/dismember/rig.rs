//! Reads and poses skeletons, and makes those of limbs.

use std::cell::Cell;
use std::rc::Rc;

use glam::{Affine3A, Vec3};
use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::notify::Skeleton3DNotification;
use godot::classes::{
    BoneAttachment3D, Engine, MeshInstance3D, PhysicalBoneSimulator3D, Skeleton3D, SkeletonModifier3D,
};
use godot::prelude::*;
use setpiece_dismember::piece::unknown_bone;
use setpiece_dismember::{LocalChange, Rig, local_changes, rotation_of};

use crate::util::connections::Connections;
use crate::util::convert::{ToEngine, ToGlam};
use crate::util::nodes::{self, Handle};

/// The node that holds the skeleton and its meshes.
pub fn model_root(skeleton: &Gd<Skeleton3D>) -> Gd<Node> {
    skeleton.get_owner().or_else(|| skeleton.get_parent()).unwrap_or_else(|| skeleton.clone().upcast())
}

/// The node that a path leads to from `node`. Outside the tree, an absolute path leads nowhere.
pub fn node_at(node: &Node, path: &NodePath) -> Option<Gd<Node>> {
    (node.is_inside_tree() || !path.is_absolute()).then(|| node.get_node_or_null(path))?
}

fn skeleton_at(node: &Node, path: &NodePath) -> Option<Gd<Skeleton3D>> {
    node_at(node, path)?.try_cast().ok()
}

pub fn skeleton_of(mesh: &Gd<MeshInstance3D>) -> Option<Gd<Skeleton3D>> {
    skeleton_at(mesh, &mesh.get_skeleton_path())
}

pub fn is_skinned_to(mesh: &Gd<MeshInstance3D>, skeleton: &Gd<Skeleton3D>) -> bool {
    skeleton_of(mesh).as_ref() == Some(skeleton)
}

/// The skeleton that an attachment follows, as its child or from elsewhere.
pub fn followed_by(attachment: &Gd<BoneAttachment3D>) -> Option<Gd<Skeleton3D>> {
    match attachment.get_use_external_skeleton() {
        true => skeleton_at(attachment, &attachment.get_external_skeleton()),
        false => nodes::parent(attachment),
    }
}

/// The game's tree, for a node that may be outside it.
pub fn scene_tree() -> Option<Gd<SceneTree>> {
    Engine::singleton().get_main_loop()?.try_cast().ok()
}

/// The model's meshes that are skinned to it, or below it.
pub fn moved_meshes(skeleton: &Gd<Skeleton3D>) -> impl Iterator<Item = Gd<MeshInstance3D>> {
    let meshes = nodes::descendants(&model_root(skeleton)).into_iter();
    meshes.filter(|mesh| is_skinned_to(mesh, skeleton) || skeleton.is_ancestor_of(mesh))
}

/// An importer's root holds the model upright, whatever the nodes between do to axes and units.
pub fn to_model(skeleton: &Gd<Skeleton3D>) -> Affine3A {
    let to_model = nodes::transform_to(&skeleton.clone().upcast(), &model_root(skeleton)).map(ToGlam::to_glam);
    to_model.filter(|to_model| to_model.inverse().is_finite()).unwrap_or_default()
}

/// The bone that a property names, or the set-up fault if there is none.
pub fn bone_named_in(property: &str, name: &str, skeleton: &Gd<Skeleton3D>) -> Result<usize, String> {
    usize::try_from(skeleton.find_bone(name)).map_err(|_| {
        let names = (0..skeleton.get_bone_count()).map(|index| skeleton.get_bone_name(index).to_string());
        format!("`{property}` has a wrong name. {}", unknown_bone(name, names.collect()))
    })
}

pub fn read(skeleton: &Gd<Skeleton3D>) -> Rig {
    let to_model = to_model(skeleton);
    let bones = || 0..skeleton.get_bone_count();
    Rig {
        names: bones().map(|bone| skeleton.get_bone_name(bone).to_string()).collect(),
        parents: bones().map(|bone| skeleton.get_bone_parent(bone).try_into().ok()).collect(),
        rest: bones().map(|bone| to_model * skeleton.get_bone_global_rest(bone).to_glam()).collect(),
        ..Rig::default()
    }
}

/// In the skeleton's own space. Except while it updates, that is the pose before its modifiers.
pub fn read_pose(skeleton: &Gd<Skeleton3D>) -> Vec<Affine3A> {
    (0..skeleton.get_bone_count()).map(|bone| skeleton.get_bone_global_pose(bone).to_glam()).collect()
}

pub fn modifiers(skeleton: &Gd<Skeleton3D>) -> Vec<Gd<SkeletonModifier3D>> {
    let children = skeleton.get_children_ex().include_internal(true).done();
    children.iter_shared().filter_map(|child| child.try_cast().ok()).collect()
}

/// Whether a modifier is at work. Every skeleton has a simulator that is active and idle.
pub fn sets_bones(modifier: Gd<SkeletonModifier3D>) -> bool {
    match modifier.try_cast::<PhysicalBoneSimulator3D>() {
        Ok(simulator) => simulator.is_simulating_physics(),
        Err(other) => other.is_active(),
    }
}

/// The pose after its modifiers, for which it is made to update, with no time passing.
pub fn read_modified_pose(skeleton: &mut Gd<Skeleton3D>) -> Vec<Affine3A> {
    let (pose, handle) = (Rc::<Cell<Option<Vec<Affine3A>>>>::default(), Handle::new(skeleton));
    let (caught, mut connection) = (Rc::clone(&pose), Connections::default());
    connection.add(skeleton, "skeleton_updated", move || caught.set(handle.get().as_ref().map(read_pose)));
    // Before Godot 4.5, every update runs the modifiers.
    if skeleton.has_method("advance") {
        skeleton.call("advance", &[0.0.to_variant()]);
    }
    skeleton.notify(Skeleton3DNotification::UPDATE_SKELETON);
    pose.take().unwrap_or_else(|| handle.get().as_ref().map(read_pose).unwrap_or_default())
}

/// Moves and turns the bones that differ between the skeleton's pose and a new one.
pub fn change_pose(skeleton: &mut Gd<Skeleton3D>, rig: &Rig, old: &[Affine3A], new: &[Affine3A]) {
    for LocalChange { bone, rotation, position } in local_changes(rig, old, new) {
        let rotation = rotation * skeleton.get_bone_pose_rotation(bone as i32).to_glam();
        skeleton.set_bone_pose_rotation(bone as i32, rotation.normalize().to_engine());
        skeleton.set_bone_pose_position(bone as i32, position.to_engine());
    }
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

pub fn set_flat_pose(skeleton: &mut Gd<Skeleton3D>, bone: usize, transform: Affine3A) {
    // An animation hides a bone by scaling it to nothing, which leaves it no rotation.
    let rotation = rotation_of(transform);
    let unrotated = glam::Mat3A::from_quat(rotation.inverse()) * transform.matrix3;
    skeleton.set_bone_pose_scale(bone as i32, Vector3::new(unrotated.x_axis.x, unrotated.y_axis.y, unrotated.z_axis.z));
    skeleton.set_bone_pose_rotation(bone as i32, rotation.to_engine());
    skeleton.set_bone_pose_position(bone as i32, Vec3::from(transform.translation).to_engine());
}

pub fn attachment(rig: &Rig, bone: usize) -> Gd<BoneAttachment3D> {
    let mut attachment = BoneAttachment3D::new_alloc();
    // Named first: on a skeleton it would read the pose, which outside the tree then sticks.
    attachment.set_bone_name(&rig.names[bone]);
    attachment
}
