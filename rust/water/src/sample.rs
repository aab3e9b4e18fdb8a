//! What is asked of water at a point, and what it answers.

use arrayvec::ArrayVec;
use glam::{Vec2, Vec3A};

/// The side of a plane on which `normal · point <= offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HalfSpace {
    /// A unit vector, which points out.
    pub normal: Vec3A,
    /// How far the plane is from the origin, along the normal.
    pub offset: f32,
}

/// The sides and the floor of some water near a point, with that point as their origin.
pub type BoundaryPlanes = ArrayVec<HalfSpace, 5>;

/// The motion of the water at a point, and the surface above or below it.
#[derive(Clone, Copy, Debug, Default)]
pub struct WaterSample {
    /// The y of the surface.
    pub height: f32,
    /// The surface's rise per metre along x and z.
    pub slope: Vec2,
    /// The water's velocity, in m/s.
    pub velocity: Vec3A,
    /// The water's acceleration, in m/s².
    pub acceleration: Vec3A,
    /// The angular velocity at which the surface tips, in rad/s.
    pub spin: Vec3A,
}

/// The size of the region that a sample stands for. The default is a point.
#[derive(Clone, Copy, Debug, Default)]
pub struct SampleExtent {
    /// The distance beyond which a boundary may be left out.
    pub radius: f32,
    /// The radius of the disc over which the surface is averaged.
    pub footprint: f32,
    /// Half the region's height.
    pub half_height: f32,
    /// The body that asks, whose own wake is left out. 0 for none.
    pub observer: u64,
}

/// A push on the surface, as by a stone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Disturbance {
    /// Its middle.
    pub position: Vec3A,
    /// The distance within which the surface goes down. Beyond that it rises, so that no water is lost.
    pub radius: f32,
    /// The downward speed that the middle gains, in m/s.
    pub speed: f32,
}

impl HalfSpace {
    /// The signed distance of a point from the plane, which is negative inside.
    #[inline]
    pub fn distance(&self, point: Vec3A) -> f32 {
        self.normal.dot(point) - self.offset
    }
}

impl WaterSample {
    /// The surface's unit normal.
    #[inline]
    pub fn normal(&self) -> Vec3A {
        Vec3A::new(-self.slope.x, 1.0, -self.slope.y).normalize()
    }
}

impl SampleExtent {
    /// The mean depth of the region's wet part, when its middle is at `depth`.
    pub fn wet_depth(self, depth: f32) -> f32 {
        depth.max(depth.midpoint(self.half_height)).max(0.0)
    }
}
