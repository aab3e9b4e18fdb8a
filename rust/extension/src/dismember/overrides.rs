//! What a cut changes on the user's nodes, and how to undo it.
//!
//! The former values are kept in metadata, which `duplicate` and `PackedScene.pack` carry along. A copy of a cut
//! character can thus be made whole, in any process.

use godot::classes::{BoneAttachment3D, Mesh, MeshInstance3D, PhysicalBone3D, Skeleton3D};
use godot::prelude::*;

use super::rig;
use crate::util::nodes;

/// A dictionary of former values, by property. This and the other keys end in their format's version.
const FORMER_VALUES: &str = "_setpiece_former_values_1";
/// On a cut mesh: the mesh that it was cut from.
const WHOLE_MESH: &str = "_setpiece_whole_mesh_1";
/// On the internal nodes that a character is given.
const HELPER: &str = "_setpiece_helper_1";

/// Sets properties until [`revert`]. It does nothing to a node that has overrides.
pub fn apply(node: &mut Node, values: &[(&str, Variant)]) {
    if !node.has_meta(FORMER_VALUES) {
        let mut former = VarDictionary::new();
        values.iter().for_each(|(property, _)| former.set(*property, &node.get(*property)));
        node.set_meta(FORMER_VALUES, &former.to_variant());
        values.iter().for_each(|(property, value)| node.set(*property, value));
    }
}

/// What a property was, if it is overridden.
pub fn former(node: &Node, property: &str) -> Option<Variant> {
    meta::<VarDictionary>(node, FORMER_VALUES)?.get(property)
}

pub fn revert(node: &mut Node) {
    if let Some(former) = meta::<VarDictionary>(node, FORMER_VALUES) {
        node.remove_meta(FORMER_VALUES);
        former.iter_shared().for_each(|(property, value)| node.set(&property.to_string(), &value));
    }
}

/// Keeps the values that it has now.
pub fn forget(node: &mut Node) {
    node.remove_meta(FORMER_VALUES);
}

pub fn set_whole_mesh(cut: &mut Gd<Mesh>, whole: &Gd<Mesh>) {
    cut.set_meta(WHOLE_MESH, &whole.to_variant());
}

/// Undoes what a cut has done to the node that this one was copied from.
pub fn show_whole_mesh(node: &mut Gd<MeshInstance3D>) {
    if let Some(whole) = node.get_mesh().and_then(|mesh| meta::<Gd<Mesh>>(&mesh, WHOLE_MESH)) {
        node.set_mesh(&whole);
    }
    revert(node);
}

/// Adds an internal node. Godot 4.4 duplicates those too, as plain children.
pub fn add_helper<T: Inherits<Node>>(parent: &mut Node, helper: &Gd<T>) {
    helper.clone().upcast::<Node>().set_meta(HELPER, &true.to_variant());
    nodes::add_internal(parent, helper);
}

pub fn is_helper(node: &Node) -> bool {
    node.has_meta(HELPER)
}

/// Undoes the cuts that a skeleton was copied with. It must have no character yet.
pub fn make_whole(skeleton: &Gd<Skeleton3D>) {
    let is_on_skeleton = |node: &Node| {
        let carrier = nodes::ancestors(node).find_map(|above| match above.try_cast::<BoneAttachment3D>() {
            Ok(attachment) => Some(rig::followed_by(&attachment)),
            Err(above) => above.try_cast::<Skeleton3D>().ok().map(Some),
        });
        carrier.flatten().as_ref() == Some(skeleton)
    };
    let is_own_mesh =
        |node: &Gd<MeshInstance3D>| rig::skeleton_of(node).map_or(is_on_skeleton(node), |it| it == *skeleton);
    for node in nodes::walk(&rig::model_root(skeleton), |node| !is_helper(node)) {
        if is_helper(&node) {
            node.try_cast::<Node3D>().into_iter().for_each(nodes::discard);
            continue;
        }
        match_class! { node,
            mut node @ MeshInstance3D => {
                if is_own_mesh(&node) {
                    show_whole_mesh(&mut node);
                }
            },
            mut node @ BoneAttachment3D => if rig::followed_by(&node).as_ref() == Some(skeleton) {
                revert(&mut node);
            },
            mut node @ PhysicalBone3D => if is_on_skeleton(&node) {
                revert(&mut node);
            },
            _ => {}
        }
    }
}

fn meta<T: FromGodot>(object: &Object, key: &str) -> Option<T> {
    object.has_meta(key).then(|| object.get_meta(key).try_to().ok())?
}
