//! One body in water, from tick to tick.

mod bilge;
mod external_heights;
mod flooding;
mod immersion;
mod planing;
mod region;
mod response;
mod step;
mod wetted;

use std::sync::Arc;

use glam::{Affine3A, Mat3A, Vec2, Vec3A};
use setpiece_water::WaterId;
use smallvec::SmallVec;

use bilge::Bilge;
pub use flooding::Flooding;

use crate::{Hull, SpatialVector};

/// A rigid body at the start of a tick, in world axes.
#[derive(Clone, Copy, Debug, Default)]
pub struct RigidBodyState {
    /// From its own space to the world's, with no scale.
    pub pose: Affine3A,
    /// Its centre of mass, in its own space.
    pub center_of_mass: Vec3A,
    /// Its velocity, about its centre of mass.
    pub velocity: SpatialVector,
    /// The inverse of its inertia tensor, which is zero on a locked axis.
    pub inverse_inertia: Mat3A,
    /// The acceleration that gravity gives it.
    pub gravity: Vec3A,
    /// One over its mass.
    pub inverse_mass: f32,
    /// The engine's damping, in 1/s. In water it is made to act against the current, not the ground.
    pub linear_damping: f32,
}

/// What a step found, in world axes.
#[derive(Clone, Debug, Default)]
pub struct BuoyancyResult {
    /// The force and torque to apply in this tick. Always finite.
    pub wrench: SpatialVector,
    /// The part of it that is buoyancy.
    pub buoyancy: Vec3A,
    /// The centre of the submerged volume.
    pub center_of_buoyancy: Vec3A,
    /// The water's motion around the body.
    pub flow: SpatialVector,
    /// What contacts, joints and scripts steadily add to its velocity each tick.
    pub external_delta_v: Vec3A,
    /// The submerged volume, less the water in its holds.
    pub displaced_volume: f32,
    /// The depth of its lowest point; 0 when dry.
    pub depth: f32,
    /// The area in which the surface cuts it.
    pub waterplane_area: f32,
    /// The lift of planing, over the buoyancy.
    pub planing: f32,
    /// The ids of the waters that it is in.
    pub waters: SmallVec<[WaterId; 8]>,
}

/// Factors on what water does to one body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tuning {
    /// On its buoyancy.
    pub buoyancy: f32,
    /// On its drag, its friction and the lift of its faces.
    pub drag: f32,
}

impl Default for Tuning {
    fn default() -> Self {
        Self { buoyancy: 1.0, drag: 1.0 }
    }
}

/// A mass that stands on a body, and that the physics engine does not know of.
#[derive(Clone, Copy, Debug)]
pub struct Load {
    /// In kilograms.
    pub mass: f32,
    /// Where it stands, in the world.
    pub point: Vec3A,
}

/// A rigid body with a hull, and what it has to remember between steps.
#[derive(Debug, Default)]
pub struct BuoyantBody {
    /// The body as the physics engine has it, which the caller sets before each step.
    pub state: RigidBodyState,
    /// Indices of the waters that it may touch in this tick. Where they overlap, the first counts.
    pub waters: SmallVec<[u32; 4]>,
    /// Tells it from other bodies, so that it does not feel its own wake, nor a dry space that it carries.
    pub id: u64,
    /// Factors on its forces.
    pub tuning: Tuning,
    /// What stands on it in this tick.
    pub loads: Vec<Load>,
    /// Whether another body's wake reaches it, so that it has to be felt in blocks.
    pub is_in_a_wake: bool,
    /// When true, no water comes into its holds or leaves them.
    pub is_watertight: bool,
    /// Whether [`Self::step_all`] steps it.
    pub is_active: bool,
    /// Whether the engine stepped the body once since [`Self::put_to_sleep`], with no wrench.
    pub has_missed_a_wrench: bool,
    /// What its last step found.
    pub result: BuoyancyResult,
    hull: Arc<Hull>,
    previous: Option<PreviousStep>,
    bilges: Vec<Bilge>,
    height_samples: Vec<HeightSample>,
}

/// What the last tick left, in world axes.
#[derive(Clone, Copy, Debug, Default)]
struct PreviousStep {
    position: Vec3A,
    /// The velocity that gravity and the wrench should have led to.
    expected: SpatialVector,
    /// The change of velocity that it got from outside, and the one that was reckoned with for the next tick.
    delta_v: SpatialVector,
    predicted_delta_v: SpatialVector,
    /// The velocity of the added mass through the water, and twice its kinetic energy.
    added_mass_velocity: SpatialVector,
    added_mass_energy: f32,
    /// The added mass as a fraction of all that moves.
    added_mass_fraction: f32,
}

/// The surface over one block of a hull, as it was given from outside.
#[derive(Clone, Copy, Debug)]
struct HeightSample {
    water: WaterId,
    position: Vec2,
    height: f32,
    slope: Vec2,
    rise: f32,
}

impl RigidBodyState {
    /// Its centre of mass, in the world.
    pub fn position(&self) -> Vec3A {
        self.pose.transform_point3a(self.center_of_mass)
    }

    /// The change of velocity that an impulse makes.
    pub fn delta_v_from(&self, impulse: SpatialVector) -> SpatialVector {
        SpatialVector { linear: impulse.linear * self.inverse_mass, angular: self.inverse_inertia * impulse.angular }
    }
}

impl BuoyantBody {
    /// What displaces water.
    pub fn hull(&self) -> &Arc<Hull> {
        &self.hull
    }

    /// The middle of its hull, in the world.
    #[inline]
    pub fn center(&self) -> Vec3A {
        self.state.pose.transform_point3a(self.hull.center())
    }

    /// The point straight under its middle, a little over its lowest point.
    pub fn foot(&self) -> Vec3A {
        let (pose, center) = (&self.state.pose, self.center());
        center.with_y(pose.translation.y - self.hull.support(pose.matrix3.transpose() * Vec3A::NEG_Y)).lerp(center, 0.1)
    }

    /// From the middle of a rectangle round it, seen from above, to two of its sides.
    pub fn footprint(&self) -> [Vec2; 2] {
        let to_world = self.state.pose.matrix3;
        let lengths =
            [0, 1, 2].map(|axis| to_world.col(axis).with_y(0.0).length() * self.hull.width(Vec3A::AXES[axis]));
        let longest = (0..3).max_by(|&one, &other| lengths[one].total_cmp(&lengths[other])).unwrap_or_default();
        let along = to_world.col(longest).with_y(0.0).normalize_or(Vec3A::X);
        [along, along.cross(Vec3A::Y)]
            .map(|way| Vec2::new(way.x, way.z) * self.hull.width(to_world.transpose() * way) / 2.0)
    }

    /// Gives it another hull. Its holds keep as much of their water as fits.
    pub fn set_hull(&mut self, hull: Arc<Hull>) {
        self.bilges.resize(hull.holds().len(), Bilge::default());
        self.bilges.iter_mut().zip(hull.holds()).for_each(|(bilge, hold)| bilge.volume = bilge.volume.min(hold.volume));
        self.height_samples.clear();
        self.hull = hull;
    }

    /// Tells it that the body was brought to rest, and gets no wrench until its next step.
    pub fn put_to_sleep(&mut self) {
        if let Some(previous) = &mut self.previous {
            let held = SpatialVector::default() - previous.predicted_delta_v;
            previous.expected = held;
            previous.added_mass_velocity = SpatialVector::default();
        }
    }

    /// Tells it that the last wrench was not applied.
    pub fn reset_history(&mut self) {
        self.previous = None;
    }

    /// Whether it and the water about it were so still in its last step, of `dt` seconds, that it may sleep.
    #[inline]
    pub fn is_calm(&self, is_surface_moving: bool, dt: f32) -> bool {
        /// About 5 mm/s for a crate.
        const CALM_FROUDE: f32 = 0.0015;
        let BuoyancyResult { flow, external_delta_v, waterplane_area, .. } = self.result;
        let (gravity, radius) = (self.state.gravity, self.hull.radius());
        let speed = |motion: SpatialVector| motion.linear.length() + motion.angular.length() * radius;
        // Cargo would wake a raft at once.
        let is_loaded = || external_delta_v.dot(gravity) > 1e-3 * gravity.length_squared() * dt;
        !(is_surface_moving && waterplane_area > 0.0)
            && speed(self.state.velocity) + speed(flow) < CALM_FROUDE * (gravity.length() * radius).sqrt()
            && !is_loaded()
            && self.loads.is_empty()
    }
}
