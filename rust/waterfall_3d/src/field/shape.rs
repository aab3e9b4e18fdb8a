//! A field as a body of water that things float in.

use std::sync::Arc;

use glam::{Vec3A, Vec3Swizzles};
use setpiece_water::{BoundaryPlanes, HalfSpace, WaterSample, WaterShape};

use super::SharedField;
use super::tile::Tile;
use crate::{Aabb, AabbExt};

/// The steepest slope of the surface that a hull feels.
const MAX_SLOPE: f32 = 0.5;

/// The shape of a field's water. It always has the water as it is now.
#[derive(Clone)]
pub struct FieldShape {
    field: SharedField,
    aabb: Aabb,
    revision: u64,
}

impl std::fmt::Debug for FieldShape {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "the field in {:?}", self.aabb)
    }
}

impl SharedField {
    pub fn shape(&self) -> FieldShape {
        let field = self.read();
        FieldShape { field: self.clone(), aabb: field.bounds(), revision: field.revision }
    }
}

impl WaterShape for FieldShape {
    fn aabb(&self) -> Aabb {
        self.aabb
    }

    fn sample(&self, point: Vec3A, radius: f32, boundaries: &mut BoundaryPlanes) -> WaterSample {
        let field = self.field.read();
        let Some(sample) = field.sample_felt(point.as_dvec3()) else {
            boundaries.push(HalfSpace { normal: Vec3A::Y, offset: -2.0 * radius - 1e4 });
            return WaterSample { height: point.y - 1e4, ..WaterSample::default() };
        };
        let slope = sample.slope.clamp_length_max(MAX_SLOPE);
        WaterSample {
            height: sample.surface as f32,
            slope,
            velocity: sample.flow().as_vec3a() + Vec3A::from(sample.boil.extend(0.0).xzy()),
            acceleration: (-field.constants.gravity * slope).extend(0.0).xzy().into(),
            spin: Vec3A::ZERO,
        }
    }

    fn is_empty(&self) -> bool {
        self.aabb.is_empty()
    }

    fn is_planar(&self) -> bool {
        false
    }

    /// The lowest, so that a river keeps its current where it runs out over a lake.
    fn overlap_rank(&self) -> f32 {
        0.0
    }

    fn is_close_to(&self, other: &dyn WaterShape, _tolerance: f32) -> bool {
        other.downcast_ref::<Self>().is_some_and(|other| {
            Arc::ptr_eq(&self.field.0, &other.field.0) && (self.revision, self.aabb) == (other.revision, other.aabb)
        })
    }

    fn is_near(&self, center: Vec3A, radius: f32) -> bool {
        self.field.read().any_tile_near(center.as_dvec3(), radius.into(), |tile| tile.summary.wet_cells > 0.0)
    }

    fn is_changed_near(&self, center: Vec3A, radius: f32) -> bool {
        let field = self.field.read();
        let is_near = |test: fn(&Tile) -> bool| field.any_tile_near(center.as_dvec3(), radius.into(), test);
        is_near(|tile| tile.rest.is_awake) || !is_near(|_| true)
    }
}
