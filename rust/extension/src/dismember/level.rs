//! Finds the node that a limb is added to, so that it outlasts its character's scene and goes with the level.
//!
//! Nothing marks a node as a level, and a character may be wrapped in any nodes, so a level is known by what it holds.

use glam::Vec3;
use godot::classes::{CollisionShape3D, CsgShape3D, PhysicsBody3D, Skeleton3D, StaticBody3D, Viewport};
use godot::prelude::*;

use super::{claims, rig, shapes};
use crate::util::convert::ToGlam;
use crate::util::nodes;
use crate::world::shapes::Geometry3D;

/// A scene with more nodes than this is a level, not a character.
pub const MAX_CHARACTER_NODES: usize = 400;
/// A static collider that is wider than this many characters is scenery, and no hit box or pedestal.
const MIN_SCENERY_SIZE: f32 = 2.0;
const GROUND_CLASSES: [&str; 3] = ["GridMap", "CSGShape3D", "Terrain3D"];
const SCENERY_CLASSES: [&str; 4] = ["GridMap", "WorldEnvironment", "DirectionalLight3D", "Terrain3D"];

/// The nearest ancestor that is a level, else the outermost one. `size` is the character's, in metres.
pub fn around(skeleton: &Gd<Skeleton3D>, size: f32) -> Gd<Node> {
    let current_scene = skeleton.get_tree().get_current_scene();
    let model = rig::model_root(skeleton);
    let body = nodes::ancestors(skeleton).find(|node| node.clone().try_cast::<PhysicsBody3D>().is_ok());
    let mut branch = body.clone().unwrap_or_else(|| skeleton.clone().upcast());
    while let Some(node) = branch.get_parent().filter(|_| current_scene.as_ref() != Some(&branch)) {
        if node.clone().try_cast::<Viewport>().is_ok() {
            // A scene that gets this far has no scenery, so it is the character's own.
            let is_character = branch == model
                || body.as_ref() == Some(&branch)
                || branch.is_class("Skeleton3D")
                || nodes::lineage(skeleton).any(|inner| inner.get_owner().as_ref() == Some(&branch));
            // A script wraps a model that it has loaded, but one that it builds goes straight into its level.
            let is_wrapper = || skeleton.get_owner().is_some() && others(&node, &branch).any(|it| is_scenery(it, size));
            return if is_character || is_wrapper() { node } else { branch };
        }
        if is_level(&node, &branch, &model, size) {
            return node;
        }
        branch = node;
    }
    branch
}

/// A fixed collider of the level that is no part of the character.
pub fn any_ground(level: &Gd<Node>, skeleton: &Gd<Skeleton3D>) -> Option<Gd<Node3D>> {
    let branch = nodes::lineage(skeleton).find(|node| node.get_parent().as_ref() == Some(level))?;
    let is_ground =
        |node: &Gd<Node>| node.get_class() == "StaticBody3D" || GROUND_CLASSES.iter().any(|&it| node.is_class(it));
    others(level, &branch).find(is_ground)?.try_cast().ok()
}

/// `branch` is its child that holds the character.
fn is_level(node: &Gd<Node>, branch: &Gd<Node>, model: &Gd<Node>, size: f32) -> bool {
    // One scene may have several characters, such as a horse and its rider.
    let is_scene = model == node
        || model.is_ancestor_of(node)
        || !node.get_scene_file_path().is_empty()
        || branch.get_owner().as_ref() == Some(node);
    // Its script may be about to build the scenery.
    if !is_scene && !node.is_node_ready() {
        return true;
    }

    let mut others = others(node, branch).enumerate();
    others.any(|(count, other)| {
        count + 1 == MAX_CHARACTER_NODES || (!is_scene && claims::is_character(&other)) || is_scenery(other, size)
    })
}

/// The first nodes below `node`, but for what is in `branch` or on a skeleton.
fn others(node: &Gd<Node>, branch: &Gd<Node>) -> impl Iterator<Item = Gd<Node>> {
    let is_entered = move |other: &Gd<Node>| other != branch && other.clone().try_cast::<Skeleton3D>().is_err();
    nodes::walk(node, is_entered).filter(move |other| other != branch).take(MAX_CHARACTER_NODES)
}

fn is_scenery(node: Gd<Node>, size: f32) -> bool {
    let is_wide =
        |extent: Vec3, scale: Vector3| (extent * scale.to_glam()).abs().max_element() > MIN_SCENERY_SIZE * size;
    let class = node.get_class();
    match_class! { node,
        node @ CollisionShape3D => {
            nodes::parent::<StaticBody3D>(&node).is_some() && is_wide(extent_of(&node), node.get_global_basis().get_scale())
        },
        node @ CsgShape3D => node.is_using_collision() && is_wide(node.get_aabb().size.to_glam(), node.get_scale()),
        _ => SCENERY_CLASSES.iter().any(|name| class == *name),
    }
}

/// The size of a shape's box. That of a height map or a world boundary counts as endless.
fn extent_of(node: &Gd<CollisionShape3D>) -> Vec3 {
    match node.get_shape().and_then(Geometry3D::of_resource) {
        Some(Geometry3D::HeightField { .. } | Geometry3D::HalfSpace(_)) => Vec3::MAX,
        geometry => geometry
            .and_then(shapes::support_of)
            .map_or(Vec3::ZERO, |shape| Vec3::from(Vec3::AXES.map(|axis| shape.support(axis) + shape.support(-axis)))),
    }
}
