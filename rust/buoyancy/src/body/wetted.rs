//! Sums what all the waters do to all the parts of a hull.

use glam::{Mat3A, Vec3A};
use setpiece_water::{WaterBody, WaterId};
use smallvec::SmallVec;

use super::BuoyantBody;
use super::immersion::SubmergedPart;
use crate::spatial::{SpatialMatrix, SpatialVector};

/// A part of a hull that is smaller than this fraction of it is rounding error.
const NOISE: f32 = 1e-7;

/// The wet part of a hull, in the body's axes and about its centre of mass.
#[derive(Clone, Debug, Default)]
pub(super) struct WettedHull {
    pub volume: f32,
    /// The volume times its centre's arm.
    pub moment: Vec3A,
    /// The mass of the displaced water.
    pub mass: f32,
    pub buoyancy: SpatialVector,
    pub area: f32,
    /// The wet faces' areas times the water's density, each against motion along its normal.
    pub faces: SpatialMatrix,
    /// The area at the waterline times the water's density, against motion across the surface.
    pub waterplane: SpatialMatrix,
    pub waterplane_area: f32,
    /// The rigid motion that is most like the water's over the coming tick.
    pub flow: SpatialVector,
    /// The depth of the lowest point; negative when dry.
    pub deepest: f32,
    /// The water's velocity there, and the surface's normal.
    pub nearest: Option<(Vec3A, Vec3A)>,
    /// The ids of the waters that it displaces.
    pub waters: SmallVec<[WaterId; 8]>,
}

impl WettedHull {
    pub fn measure(buoyant: &BuoyantBody, waters: &[WaterBody], raised: f32, dt: f32) -> Self {
        let to_body = buoyant.state.pose.matrix3.transpose();
        let mut wetted = Self { deepest: f32::MIN, ..Self::default() };
        // The faces' force on a hull at rest, less that of the first flow, and how many flows there are.
        let (mut excess, mut count) = (SpatialVector::default(), 0);
        buoyant.immerse(waters, raised, |SubmergedPart { water, part, flow, level, cut, .. }| {
            let velocity = to_body * (flow.velocity + flow.acceleration * (dt / 2.0));
            if cut.deepest > wetted.deepest {
                (wetted.deepest, wetted.nearest) = (cut.deepest, Some((velocity, level.up)));
            }
            // A seam between waters leaves a sliver.
            let least = if buoyant.waters.len() > 1 { 100.0 * NOISE } else { NOISE };
            if cut.volume <= least * buoyant.hull.volume() {
                return;
            }
            let lift =
                to_body * (flow.acceleration - buoyant.state.gravity) * (water.density * buoyant.tuning.buoyancy);
            wetted.volume += cut.volume;
            wetted.moment += cut.moment;
            wetted.mass += cut.volume * water.density;
            wetted.buoyancy += SpatialVector { linear: lift * cut.volume, angular: cut.moment.cross(lift) };
            wetted.area += cut.area;
            wetted.faces.add_scaled(&cut.faces, water.density);
            if cut.waterplane.area > 0.0 {
                wetted.waterplane.add_scaled(&cut.waterplane.resistance(level), water.density);
                wetted.waterplane_area += cut.waterplane.area;
            }
            if !wetted.waters.contains(&water.id) {
                wetted.waters.push(water.id);
            }

            let spin = to_body * flow.spin;
            let motion = SpatialVector { linear: velocity - spin.cross(part.center - level.origin), angular: spin };
            if count == 0 {
                wetted.flow = motion;
            } else {
                let slip = motion - wetted.flow;
                excess += (cut.faces.apply(slip) + Self::regularization(cut.area, buoyant).apply(slip)) * water.density;
            }
            count += 1;
        });
        if excess != SpatialVector::default() && wetted.area > 0.0 {
            let regularization = Self::regularization(wetted.area * wetted.density(), buoyant);
            let (give, turn) = (regularization.linear.x_axis.x.recip(), regularization.angular.x_axis.x.recip());
            let left = wetted.faces.solve_implicit(give, &(Mat3A::IDENTITY * turn), excess);
            wetted.flow += SpatialVector { linear: left.linear * give, angular: left.angular * turn };
        }
        wetted
    }

    pub fn density(&self) -> f32 {
        self.mass / self.volume
    }

    /// From the centre of mass to the centre of buoyancy; zero when dry.
    pub fn arm(&self) -> Vec3A {
        if self.volume > 0.0 { self.moment / self.volume } else { Vec3A::ZERO }
    }

    /// Decides the mean flow in the directions that no face resists.
    fn regularization(area: f32, buoyant: &BuoyantBody) -> SpatialMatrix {
        SpatialMatrix::isotropic(1e-3 * area, 1e-4 * area * buoyant.hull.radius().powi(2))
    }
}
