//! What a volume hands to its renderer.

use glam::Vec3A;
use godot::classes::Material;
use godot::prelude::*;
use setpiece_water::{River, Tank, Wakes, WaterBody, WaterLayer, Waves};

#[derive(Clone, Copy, PartialEq)]
pub struct WaterLook {
    pub shallow: Color,
    pub deep: Color,
    pub clarity: f32,
}

/// A water as it is to be drawn in this frame.
pub struct SurfaceView3D<'a> {
    pub water: &'a WaterBody,
    /// Its waves at `seconds`, which may lie between two ticks.
    pub waves: Option<&'a Waves>,
    /// Its current, without the motion of the node.
    pub current: Vec3A,
    /// The transform of its surface, which is `sinking` from the node in its own space.
    pub transform: Transform3D,
    pub sinking: Vector3,
    pub seconds: f64,
    pub look: WaterLook,
    pub material: Option<&'a Gd<Material>>,
    /// The materials of other meshes that follow its waves.
    pub followers: &'a [Rid],
    /// Whether other water goes on where it ends.
    pub is_tile: bool,
    pub is_low_quality: bool,
    pub shows_surface: bool,
    pub shows_splashes: bool,
    /// Where a river goes on as a fall.
    pub brink: Option<Vector3>,
}

impl SurfaceView3D<'_> {
    pub fn river(&self) -> Option<&River> {
        self.water.shape().downcast_ref()
    }

    /// A tank's size, or a river's width and depth.
    pub fn size(&self) -> Vec3A {
        match self.river() {
            Some(river) => river.course.cross_section().extend(0.0).into(),
            None => self.water.shape().downcast_ref::<Tank>().map_or(Vec3A::ZERO, |tank| tank.size),
        }
    }

    /// A height that no crest reaches. It goes in steps, so that a rising sea seldom changes it.
    pub fn headroom(&self) -> f32 {
        (self.waves.map_or(0.0, Waves::max_height) + self.water.layer().map_or(0.0, Wakes::headroom) + 0.5).ceil()
    }

    /// The global box of its surface at rest, or of all of a river.
    pub fn surface_aabb(&self) -> Aabb {
        let aabb = self.aabb();
        match self.river() {
            Some(_) => aabb,
            None => Aabb::new(Vector3 { y: self.transform.origin.y, ..aabb.position }, Vector3 { y: 0.0, ..aabb.size }),
        }
    }

    /// The global box of the water at rest.
    pub fn aabb(&self) -> Aabb {
        let aabb = self.water.shape().aabb();
        let [position, size] = [aabb.mins, aabb.extents()].map(|it| Vector3::from_array(it.as_vec3().to_array()));
        Aabb::new(position, size)
    }
}
