//! Finds the ground under a ragdoll, and says so when it has fallen through because its mask leaves that out.

use godot::classes::{PhysicsRayQueryParameters3D, PhysicsServer3D, RigidBody3D};
use godot::prelude::*;

use super::obstacles::is_fixed;
use super::parts::BodySettings;
use crate::util::convert::field;
use crate::util::report;

/// A ragdoll that falls this many metres below where it started has missed the ground.
pub const LOST_DEPTH: f32 = 30.0;
/// The most loose bodies that a ray to the ground passes.
const MAX_SKIPPED: usize = 12;

/// The floor straight below `body` that it would land on, and the point on it. For a physics tick.
pub fn below(body: &Gd<RigidBody3D>, excluded: Array<Rid>) -> Option<(Option<Gd<Node3D>>, Vector3)> {
    let center = body.get_transform() * body.get_center_of_mass();
    let mut ray = PhysicsRayQueryParameters3D::create(center, center + Vector3::DOWN * LOST_DEPTH)?;
    ray.set_collision_mask(body.get_collision_mask());
    let hit = first_met(body, ray, excluded, is_fixed)?;
    Some((field(&hit, "collider"), field(&hit, "position")))
}

/// What a ray first meets that the test accepts.
pub fn first_met(
    node: &Node3D,
    mut ray: Gd<PhysicsRayQueryParameters3D>,
    mut excluded: Array<Rid>,
    is_met: impl Fn(Gd<Object>) -> bool,
) -> Option<VarDictionary> {
    let mut space = node.get_world_3d()?.get_direct_space_state()?;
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
