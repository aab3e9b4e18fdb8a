//! A flat, fast hull rides on the water that it drives down, and the flow leaves its transom dry.

use glam::Vec3A;

use super::wetted::WettedHull;
use crate::spatial::SpatialVector;

/// Planing sets in between these Froude numbers, by the cube root of the volume that the body's weight displaces.
const FROUDE: [f32; 2] = [1.2, 3.0];
/// It ends between these ratios of the area that faces the flow to the waterplane's. A ball has 0.67.
const BLUNTNESS: [f32; 2] = [0.3, 0.6];
/// On the waterplane's area: about Savitsky's for a trim of 3° and a wetted length of two beams.
const LIFT_COEFFICIENT: f32 = 0.026;
/// The lift leans back by that trim.
const DRAG_PER_LIFT: f32 = 0.05;
/// In weights. More would throw a boat off each wave.
const MAX_LIFT: f32 = 2.0;
/// In radians. The stern sits in the trough of the hull's own wave, so the water that it lies in slopes by this much.
const SQUAT: f32 = 0.06;
/// The side that dips lifts more. That adds this fraction of the root of the waterplane's area to the metacentric height.
const RIGHTING: f32 = 0.3;

/// How a hull planes in one tick, in the body's axes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Planing {
    /// From 0 for a hull that only displaces water to 1 for one whose transom is dry.
    pub share: f32,
    /// The level unit vector along which it runs.
    pub heading: Vec3A,
    /// The lift over the buoyancy. It grows with the submerged volume as that does, so the hull is as stable as at rest.
    pub gain: f32,
}

impl Planing {
    /// `slip` is the body's velocity through the water, and `gravity` its acceleration.
    #[inline]
    pub fn of(wetted: &WettedHull, slip: Vec3A, gravity: Vec3A, inverse_mass: f32) -> Self {
        let (down, weight) = gravity.normalize_and_length();
        let (heading, speed) = slip.reject_from_normalized(down).normalize_and_length();
        // Most bodies are too slow, whatever they weigh.
        if speed < 1.0 || wetted.waterplane_area <= 0.0 || weight == 0.0 {
            return Self::default();
        }
        let ramp = |[from, to]: [f32; 2], x: f32| ((x - from) / (to - from)).clamp(0.0, 1.0);
        let at_rest = (inverse_mass * wetted.density()).recip();
        let bluntness = heading.dot(wetted.faces.linear * heading) / (wetted.density() * wetted.waterplane_area);
        let share = ramp(FROUDE, speed / (weight * at_rest.cbrt()).sqrt()) * (1.0 - ramp(BLUNTNESS, bluntness));
        let gain = share * 0.5 * LIFT_COEFFICIENT * speed * speed * wetted.waterplane_area / (weight * at_rest);
        Self { share, heading, gain: gain.min(MAX_LIFT * at_rest / wetted.volume) }
    }

    /// The lift, the drag that comes with it, and the torques that raise the bow and right the hull.
    pub fn wrench(&self, wetted: &WettedHull, gravity: f32) -> SpatialVector {
        let lift = wetted.buoyancy.linear * self.gain;
        let (up, plane) = (lift.normalize_or_zero(), &wetted.waterplane);
        let axis = self.heading.cross(up);
        // The waterplane's second moment about its own middle, times the density.
        let moment = axis.dot(plane.angular * axis)
            - up.dot(plane.coupling * axis).powi(2) / up.dot(plane.linear * up).max(1e-9);
        let mut wrench = SpatialVector::at(wetted.arm(), lift - self.heading * (DRAG_PER_LIFT * lift.length()));
        wrench.angular += axis * (moment * gravity * (1.0 + self.gain) * SQUAT * self.share);
        let (upright, weight) =
            (Vec3A::AXES[up.abs().max_position()] * up.signum(), lift.length() + wetted.buoyancy.linear.length());
        let righting = RIGHTING * wetted.waterplane_area.sqrt() * weight * self.share;
        wrench.angular += upright.cross(up).project_onto_normalized(self.heading) * righting;
        wrench
    }
}
