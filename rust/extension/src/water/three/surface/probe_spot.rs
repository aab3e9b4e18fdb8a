//! Where a material of the user's own, which reads no light volume, takes the light of a blend's probes. Godot reads
//! them once for a mesh, in the middle of its box.

use godot::prelude::*;

use super::view::SurfaceView3D;
use crate::util::nodes::Handle;
use crate::util::probe_light;
use crate::world::surfaces::light_volume::AIR;

/// The middle of the largest part of the air over a water that has probes, in the water's own space.
pub fn find(view: &SurfaceView3D, surface: Handle<Node3D>) -> Option<Vector3> {
    let aabb = view.aabb();
    let level = if view.river().is_some() { aabb.end().y } else { view.transform.origin.y };
    let air = Aabb::new(Vector3 { y: level, ..aabb.position }, Vector3 { y: AIR, ..aabb.size });
    let parts = probe_light::probes_beside(surface).into_iter().filter_map(|bake| bake.global_bounds().intersect(air));
    let spot = view.transform.affine_inverse() * parts.max_by(|a, b| a.volume().total_cmp(&b.volume()))?.center();
    spot.is_finite().then_some(spot)
}

/// The least box about `bounds` whose middle is `spot`.
pub fn centered_on(spot: Vector3, bounds: Aabb) -> Aabb {
    let reach = (spot - bounds.position).coord_max(bounds.end() - spot);
    Aabb::new(spot - reach, 2.0 * reach)
}
