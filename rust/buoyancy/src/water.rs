use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::clip::HalfSpace;

/// An upright box of water, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Water {
    /// The middle of its surface.
    pub center: DVec3,
    /// Its own x axis, as a unit vector in the world's x and z.
    pub heading: DVec2,
    pub size: DVec3,
    pub density: f64,
    pub current: DVec3,
}

impl Water {
    pub fn contains(&self, point: DVec3) -> bool {
        self.reaches(point, 0.0)
    }

    /// Whether the two share any volume. Waters that only touch do not.
    pub fn overlaps(&self, other: &Self) -> bool {
        const TOUCHING: f64 = 1e-4;
        let offset = (other.center - self.center).xz();
        let overlap_along = |axis: DVec2| self.half_width(axis) + other.half_width(axis) - offset.dot(axis).abs();
        let shared_depth = self.center.y.min(other.center.y) - self.bottom().max(other.bottom());
        let axes = [self.heading, self.heading.perp(), other.heading, other.heading.perp()];
        shared_depth > TOUCHING && axes.into_iter().all(|axis| overlap_along(axis) > TOUCHING)
    }

    /// False only if a ball at `point` is surely dry.
    pub(crate) fn reaches(&self, point: DVec3, radius: f64) -> bool {
        (self.bottom() - radius..=self.center.y + radius).contains(&point.y)
            && self.walls(point).iter().all(|wall| wall.offset >= -radius)
    }

    pub(crate) fn bottom(&self) -> f64 {
        self.center.y - self.size.y
    }

    /// Its four sides, measured from `origin`.
    pub(crate) fn walls(&self, origin: DVec3) -> [HalfSpace; 4] {
        [self.heading, -self.heading, self.heading.perp(), -self.heading.perp()].map(|axis| HalfSpace {
            normal: DVec3::new(axis.x, 0.0, axis.y),
            offset: axis.dot((self.center - origin).xz()) + self.half_width(axis),
        })
    }

    fn half_width(&self, axis: DVec2) -> f64 {
        0.5 * (self.size.x * self.heading.dot(axis).abs() + self.size.z * self.heading.perp().dot(axis).abs())
    }
}
