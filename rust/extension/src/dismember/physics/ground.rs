//! Finds the ground under a ragdoll, and says so when it has fallen through because its mask leaves that out.

use glam::Vec3;
use godot::classes::{PhysicsRayQueryParameters3D, PhysicsServer3D, RigidBody3D};
use godot::prelude::*;

use super::marker::PART;
use super::obstacles::is_fixed;
use super::parts::BodySettings;
use crate::util::convert::{ToEngine, ToGlam, field};
use crate::util::report;

/// A ragdoll that falls this many metres below where it started has missed the ground.
pub const LOST_DEPTH: f32 = 30.0;
/// The ground is looked for so far below it, in metres.
const MAX_ALTITUDE: f32 = 4000.0;
/// The most loose bodies that a ray to the ground passes.
const MAX_SKIPPED: usize = 24;

/// The collider and the point of the first thing under `from` that `body` collides with and the test accepts. For a
/// physics tick.
pub fn below(
    body: &Gd<RigidBody3D>,
    from: Vec3,
    is_met: impl Fn(Gd<Object>) -> bool,
) -> Option<(Option<Gd<Node3D>>, Vec3)> {
    let mut ray = PhysicsRayQueryParameters3D::create(from.to_engine(), (from - Vec3::Y * MAX_ALTITUDE).to_engine())?;
    ray.set_collision_mask(body.get_collision_mask());
    let hit = first_met(body, ray, is_met)?;
    Some((field(&hit, "collider"), field::<Vector3>(&hit, "position").to_glam()))
}

/// Whether the character that has `node` can get up on a collider: the level, or a loose body but for flesh and its own.
pub fn is_support(collider: Gd<Object>, node: &Gd<impl Inherits<Node>>) -> bool {
    match collider.try_cast::<RigidBody3D>() {
        Ok(body) => !body.has_meta(PART) && !body.is_ancestor_of(node),
        Err(collider) => is_fixed(collider),
    }
}

/// What a ray first meets that the test accepts.
pub fn first_met(
    node: &Node3D,
    mut ray: Gd<PhysicsRayQueryParameters3D>,
    is_met: impl Fn(Gd<Object>) -> bool,
) -> Option<VarDictionary> {
    let mut space = node.get_world_3d()?.get_direct_space_state()?;
    let mut excluded = Array::new();
    for _ in 0..MAX_SKIPPED {
        ray.set_exclude(&excluded);
        let hit = space.intersect_ray(&ray);
        if is_met(field::<Option<Gd<Object>>>(&hit, "collider")?) {
            return Some(hit);
        }
        excluded.push(hit.get("rid")?.try_to::<Rid>().ok()?);
    }
    None
}

/// Looks for ground straight above `body`, up to about the height at which it started. For a physics tick.
pub fn report_ground_outside_mask(body: &Gd<RigidBody3D>, settings: &BodySettings) -> Option<()> {
    let (position, mask) = (body.get_global_position(), body.get_collision_mask());
    let mut ray = PhysicsRayQueryParameters3D::create(position + Vector3::UP * (LOST_DEPTH + 2.0), position)?;
    ray.set_collision_mask(!mask);
    let hit = body.get_world_3d()?.get_direct_space_state()?.intersect_ray(&ray);
    let ground = field::<Option<Gd<Node>>>(&hit, "collider").filter(|ground| is_fixed(ground.clone().upcast()))?;
    let layers = PhysicsServer3D::singleton().body_get_collision_layer(hit.get("rid")?.try_to().ok()?);
    if layers & mask == 0 {
        let message = format_args!(
            "A limb or its ragdoll fell through '{}': that is on {}, and `limb_collision_mask` has {}. \
             Give them a layer in common.",
            ground.get_path(),
            report::layers(layers),
            report::layers(mask),
        );
        settings.warn(body, "ground layers", message);
    }
    Some(())
}
