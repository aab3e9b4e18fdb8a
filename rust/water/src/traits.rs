//! The two things that a body of water is made of.

use std::any::Any;
use std::fmt::Debug;

use dyn_clone::DynClone;
use glam::Vec3A;
use parry3d_f64::bounding_volume::Aabb;

use crate::sample::{BoundaryPlanes, Disturbance, SampleExtent, WaterSample};

/// Where a body of water lies, and how it flows there.
pub trait WaterShape: Any + Debug + DynClone + Send + Sync {
    /// A box that holds all of it.
    fn aabb(&self) -> Aabb;

    /// The water at a point. It appends at least those boundaries that the point is beyond or within `radius` of.
    fn sample(&self, point: Vec3A, radius: f32, boundaries: &mut BoundaryPlanes) -> WaterSample;

    /// Whether it has no volume, or numbers that are not finite.
    fn is_empty(&self) -> bool;

    /// Whether its surface is one plane, so that one sample serves a whole hull.
    fn is_planar(&self) -> bool;

    /// Its rank where waters of one density overlap. The lowest counts.
    fn overlap_rank(&self) -> f32;

    /// Whether it flows as `other` does, and lies within `tolerance` metres of it.
    fn is_close_to(&self, other: &dyn WaterShape, tolerance: f32) -> bool;

    /// Whether it may have water within `radius` of a point in its box.
    fn is_near(&self, _center: Vec3A, _radius: f32) -> bool {
        true
    }

    /// Whether its last change may have reached within `radius` of a point.
    fn is_changed_near(&self, _center: Vec3A, _radius: f32) -> bool {
        true
    }

    /// Whether [`Self::step`] would change it.
    fn is_moving(&self) -> bool {
        false
    }

    /// Advances it by `dt` seconds.
    fn step(&mut self, _dt: f32) {}

    /// Pushes its surface.
    fn disturb(&mut self, _disturbance: &Disturbance) {}
}

/// A motion that is added to that of a [`WaterShape`].
pub trait WaterLayer: Any + Debug + Send + Sync {
    /// Adds its height, slope and motion to a sample at `point`.
    fn add_to(&self, sample: &mut WaterSample, point: Vec3A, extent: SampleExtent);

    /// Whether it is a steady flow that leaves the surface as it is. Such layers are added first.
    fn is_current(&self) -> bool {
        false
    }

    /// Whether it now moves the surface.
    fn is_moving(&self) -> bool;

    /// The most that it now raises the surface.
    fn max_height(&self) -> f32;

    /// Advances it by `dt` seconds. It may `disturb` the body that it belongs to.
    fn step(&mut self, dt: f32, disturb: &mut dyn FnMut(Disturbance));

    /// Pushes its surface.
    fn disturb(&mut self, _disturbance: &Disturbance) {}

    /// Tells it the box of the shape, at first and whenever that is set.
    fn fit(&mut self, _aabb: &Aabb) {}
}

dyn_clone::clone_trait_object!(WaterShape);

impl dyn WaterShape {
    /// The shape as an `S`, if it is one.
    pub fn downcast_ref<S: WaterShape>(&self) -> Option<&S> {
        (self as &dyn Any).downcast_ref()
    }
}
