//! Sums what all the waters do to all the pieces of a hull.

use glam::{Mat3A, Vec3A};
use smallvec::SmallVec;

use super::Float;
use super::immersion::Dip;
use crate::Water;
use crate::spatial::{Resistance, Spatial};

/// A part of a hull that is smaller than this share of it is rounding error.
const NOISE: f32 = 1e-7;

/// The wet part of a hull, in the body's axes and about its centre of mass.
#[derive(Clone, Debug, Default)]
pub(super) struct Wetting {
    pub volume: f32,
    /// The volume times its centre's arm.
    pub moment: Vec3A,
    /// Of the displaced water.
    pub mass: f32,
    pub buoyancy: Spatial,
    pub area: f32,
    /// The wet faces' areas times the water's density, each against motion along its normal.
    pub faces: Resistance,
    /// The area at the waterline times the water's density, against motion across the surface.
    pub waterplane: Resistance,
    pub waterplane_area: f32,
    /// The rigid motion that is most like the water's over the coming tick.
    pub flow: Spatial,
    /// The depth of the lowest point; negative when dry.
    pub deepest: f32,
    /// The water's velocity there, and the surface's normal.
    pub nearest: Option<(Vec3A, Vec3A)>,
    /// The keys of the waters that it displaces.
    pub waters: SmallVec<[u64; 8]>,
}

impl Wetting {
    pub fn measure(float: &Float, waters: &[Water], raised: f32, seconds: f32) -> Self {
        let to_body = float.body.pose.matrix3.transpose();
        let mut wetting = Self { deepest: f32::MIN, ..Self::default() };
        // The faces' force on a hull at rest, less that of the first flow, and how many flows there are.
        let (mut excess, mut count) = (Spatial::default(), 0);
        float.immerse(waters, raised, |Dip { water, piece, flow, level, cut, .. }| {
            let velocity = to_body * (flow.velocity + flow.acceleration * (seconds / 2.0));
            if cut.deepest > wetting.deepest {
                (wetting.deepest, wetting.nearest) = (cut.deepest, Some((velocity, level.up)));
            }
            // A seam between waters leaves a sliver.
            let least = if float.waters.len() > 1 { 100.0 * NOISE } else { NOISE };
            if cut.volume <= least * float.hull.volume() {
                return;
            }
            let lift = to_body * (flow.acceleration - float.body.gravity) * water.density;
            wetting.volume += cut.volume;
            wetting.moment += cut.moment;
            wetting.mass += cut.volume * water.density;
            wetting.buoyancy += Spatial { linear: lift * cut.volume, angular: cut.moment.cross(lift) };
            wetting.area += cut.area;
            wetting.faces.add_scaled(&cut.faces, water.density);
            if cut.waterplane.area > 0.0 {
                wetting.waterplane.add_scaled(&cut.waterplane.resistance(level), water.density);
                wetting.waterplane_area += cut.waterplane.area;
            }
            if !wetting.waters.contains(&water.key) {
                wetting.waters.push(water.key);
            }

            let spin = to_body * flow.spin;
            let motion = Spatial { linear: velocity - spin.cross(piece.center - level.origin), angular: spin };
            if count == 0 {
                wetting.flow = motion;
            } else {
                let slip = motion - wetting.flow;
                excess += (cut.faces.apply(slip) + Self::glue(cut.area, float).apply(slip)) * water.density;
            }
            count += 1;
        });
        if excess != Spatial::default() && wetting.area > 0.0 {
            let glue = Self::glue(wetting.area * wetting.density(), float);
            let (give, turn) = (glue.linear.x_axis.x.recip(), glue.angular.x_axis.x.recip());
            let left = wetting.faces.relieve(give, &(Mat3A::IDENTITY * turn), excess);
            wetting.flow += Spatial { linear: left.linear * give, angular: left.angular * turn };
        }
        wetting
    }

    pub fn density(&self) -> f32 {
        self.mass / self.volume
    }

    /// From the centre of mass to the centre of buoyancy; zero when dry.
    pub fn arm(&self) -> Vec3A {
        if self.volume > 0.0 { self.moment / self.volume } else { Vec3A::ZERO }
    }

    /// Decides the mean flow in the directions that no face resists.
    fn glue(area: f32, float: &Float) -> Resistance {
        Resistance::even(1e-3 * area, 1e-4 * area * float.hull.radius().powi(2))
    }
}
