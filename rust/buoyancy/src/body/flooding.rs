//! Lets water into a boat's holds, and out.

use glam::Vec3A;
use setpiece_water::{BoundaryPlanes, SampleExtent, WaterBody};

use super::BuoyantBody;
use crate::submersion::SurfacePlane;

/// The water in a boat's holds, apart from the boat.
#[derive(Clone, Debug)]
pub struct Flooding {
    fraction: f32,
    density: f32,
    /// Empty if all holds are alike.
    holds: Vec<HoldFlooding>,
}

#[derive(Clone, Copy, Debug)]
struct HoldFlooding {
    fraction: f32,
    is_swamped: bool,
}

impl Flooding {
    /// Every hold filled to that fraction, with water of that density.
    pub fn uniform(fraction: f32, density: f32) -> Self {
        Self { fraction, density, holds: Vec::new() }
    }

    /// The fraction of all the holds that is full.
    pub fn fraction(&self) -> f32 {
        self.fraction
    }
}

impl BuoyantBody {
    /// The water in its holds, or `None` if they are dry.
    pub fn save_flooding(&self) -> Option<Flooding> {
        let density = self.bilges.iter().find(|bilge| bilge.volume > 0.0)?.density;
        let holds = self.bilges.iter().zip(self.hull.holds());
        let holds = holds
            .map(|(bilge, hold)| HoldFlooding { fraction: bilge.volume / hold.volume, is_swamped: bilge.is_swamped });
        Some(Flooding { fraction: self.flooding(), density, holds: holds.collect() })
    }

    /// Puts that water in its holds. If it has another number of them, each gets the same fraction.
    pub fn restore_flooding(&mut self, flooding: &Flooding) {
        self.set_flooding(flooding.fraction, flooding.density);
        if flooding.holds.len() == self.bilges.len() {
            for ((bilge, hold), saved) in self.bilges.iter_mut().zip(self.hull.holds()).zip(&flooding.holds) {
                bilge.volume = saved.fraction * hold.volume;
                bilge.is_swamped = saved.is_swamped;
            }
        }
    }

    /// The water in its holds, in m³.
    pub fn flooded_volume(&self) -> f32 {
        self.bilges.iter().fold(0.0, |sum, bilge| sum + bilge.volume)
    }

    /// The fraction of its holds that is full of water.
    pub fn flooding(&self) -> f32 {
        self.flooded_volume() / self.hull.holds().iter().map(|hold| hold.volume).sum::<f32>().max(f32::MIN_POSITIVE)
    }

    /// Fills each hold to that fraction. `density` is that of the water, if the holds have had none yet.
    pub fn set_flooding(&mut self, fraction: f32, density: f32) {
        for (bilge, hold) in self.bilges.iter_mut().zip(self.hull.holds()) {
            bilge.volume = fraction * hold.volume;
            bilge.is_swamped &= fraction > 0.3;
            bilge.density = if bilge.density > 0.0 { bilge.density } else { density };
        }
    }

    /// Whether the water in a hold has joined the water outside.
    pub fn is_swamped(&self) -> bool {
        self.bilges.iter().any(|bilge| bilge.is_swamped)
    }

    /// The index of each hold that keeps the water out, with the height of its own water, if any, over the
    /// centre of mass.
    pub fn dry_holds(&self) -> impl Iterator<Item = (usize, Option<f32>)> {
        let dry = self.bilges.iter().enumerate().filter(|(_, bilge)| !bilge.is_swamped);
        dry.map(|(hold, bilge)| (hold, (bilge.volume > 0.0).then_some(bilge.height)))
    }

    pub(super) fn flood(&mut self, waters: &[WaterBody], dt: f32) {
        for (index, hold) in self.hull.holds().iter().enumerate() {
            let body = &self.state;
            let upright =
                SurfacePlane { origin: body.center_of_mass, up: body.pose.matrix3.transpose() * Vec3A::Y, height: 0.0 };
            let mut bilge = self.bilges[index];
            let opening = if self.is_watertight { 0.0 } else { dt };
            bilge.step(hold, upright, body.gravity.length(), opening, |sill| self.water_over(sill, waters));
            self.bilges[index] = bilge;
        }
    }

    /// The depth of a point of the hull, and the density of the water there.
    fn water_over(&self, local_point: Vec3A, waters: &[WaterBody]) -> (f32, f32) {
        let point = self.state.pose.transform_point3a(local_point);
        let depth_in = |water: &WaterBody| {
            let mut boundaries = BoundaryPlanes::new();
            let mut flow = water.sample_region(
                point,
                SampleExtent { observer: self.id, ..SampleExtent::default() },
                &mut boundaries,
            );
            if water.has_external_heights {
                let blocks = self.hull.blocks().iter().map(|block| block.center).enumerate();
                let (block, center) = blocks
                    .min_by(|a, b| a.1.distance_squared(local_point).total_cmp(&b.1.distance_squared(local_point)))?;
                self.apply_external_height(water.id, block, point, &mut flow);
                let offset = point - self.state.pose.transform_point3a(center);
                flow.height += flow.slope.x * offset.x + flow.slope.y * offset.z;
            }
            (boundaries.iter().all(|boundary| boundary.offset >= 0.0) && !water.is_kept_from(point, self.id))
                .then_some((flow.height - point.y, water.density))
        };
        let depths = self.waters.iter().filter_map(|&index| depth_in(&waters[index as usize]));
        depths.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((0.0, 0.0))
    }
}
