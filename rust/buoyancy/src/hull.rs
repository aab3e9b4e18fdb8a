use glam::DVec3;

use crate::clip::{area_vector, enclosed_volume};
use crate::{Solid, union};

/// All that a body displaces, in the body's space.
#[derive(Clone, Debug, Default)]
pub struct Hull {
    /// Their surfaces together are closed, though one that was trimmed is not.
    pub(crate) parts: Vec<Solid>,
    radius: f64,
    volume: f64,
}

impl Hull {
    /// Solids that are flat or not finite are left out. Convex ones that overlap count once.
    pub fn new(mut solids: Vec<Solid>) -> Self {
        solids.retain_mut(|solid| {
            let (min, max) = bounds(solid);
            let size = min.distance(max);
            let is_finite = solid.surface.iter().flatten().all(|point| point.is_finite());
            solid.surface.retain(|&triangle| area_vector(triangle).length() > 1e-12 * size * size);
            is_finite && enclosed_volume(&solid.surface) > 1e-7 * size.powi(3)
        });
        let radius =
            solids.iter().flat_map(|solid| solid.surface.iter().flatten()).map(|p| p.length()).fold(0.0, f64::max);
        let parts = trimmed(&solids, 1e-6 * radius);
        let surface: Vec<_> = parts.iter().flat_map(|part| &part.surface).copied().collect();
        // The margin covers a true sphere's bulge between its facets' corners.
        Self { volume: enclosed_volume(&surface), parts, radius: radius * 1.05 }
    }

    /// No point of it lies farther from the body's origin.
    pub fn radius(&self) -> f64 {
        self.radius
    }

    pub fn volume(&self) -> f64 {
        self.volume
    }
}

fn bounds(solid: &Solid) -> (DVec3, DVec3) {
    solid.surface.iter().flatten().fold((DVec3::MAX, DVec3::MIN), |(min, max), &p| (min.min(p), max.max(p)))
}

fn trimmed(solids: &[Solid], tolerance: f64) -> Vec<Solid> {
    let boxes: Vec<_> = solids.iter().map(bounds).collect();
    let mut parts = solids.to_vec();
    for (cutter, solid) in solids.iter().enumerate().filter(|(_, solid)| solid.is_convex) {
        let planes = std::cell::LazyCell::new(|| union::half_spaces(&solid.surface, tolerance));
        let (min, max) = (boxes[cutter].0 - tolerance, boxes[cutter].1 + tolerance);
        for (index, part) in parts.iter_mut().enumerate().filter(|(index, part)| *index != cutter && part.is_convex) {
            let is_near = boxes[index].0.cmple(max).all() && min.cmple(boxes[index].1).all();
            if is_near && let Some(surface) = union::subtract(&part.surface, &planes, index < cutter, tolerance) {
                (part.surface, part.sphere) = (surface, None);
            }
        }
    }
    parts
}
