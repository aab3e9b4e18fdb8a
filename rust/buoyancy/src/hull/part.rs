use glam::{Vec3A, Vec3Swizzles};
use setpiece_water::{HalfSpace, SampleExtent};

use super::dimensions::{Dimensions, faces};
use super::solid::{FINE_SIDES, facets};
use super::surface::area;
use crate::submersion::{Face, Panels, RoundSolid, Submersion, SurfacePlane, ball_submersion, bounds, split};

/// Drag needs fewer facets than volume does.
const COARSE_SIDES: u8 = 12;
const MAX_BLOCKS: f32 = 24.0;

/// A closed part of a hull, which meets the water's surface as one plane.
#[derive(Clone, Debug)]
pub(crate) struct HullPart {
    pub center: Vec3A,
    /// No point of it lies farther from its centre.
    pub radius: f32,
    /// The radius of the patch of water that it feels.
    pub footprint: f32,
    pub faces: Vec<Face>,
    size: Vec3A,
    shape: PartShape,
}

#[derive(Clone, Debug)]
enum PartShape {
    Faceted(Panels),
    Ball(f32),
    /// With coarse facets for its drag.
    Round(Box<RoundSolid>, Panels),
}

impl HullPart {
    pub fn faceted(faces: Vec<Face>, dimensions: Dimensions) -> Self {
        let (min, max) = bounds(&faces);
        let (center, size) = (min.midpoint(max), max - min);
        let footprint = match dimensions {
            Dimensions::Two => size.xy().max_element() / 2.0,
            Dimensions::Three => ((size.length_squared() - size.min_element().powi(2)) / 6.0).sqrt(),
        };
        let radius = faces.iter().flat_map(|face| face.corners).map(|point| point.distance(center)).fold(0.0, f32::max);
        Self { center, radius, footprint, size, shape: PartShape::Faceted(Panels::new(&faces)), faces }
    }

    pub fn round(round: RoundSolid, dimensions: Dimensions) -> Self {
        let (fine, coarse) = (facets(&round, FINE_SIDES), facets(&round, COARSE_SIDES));
        let shape = round.ball_radius().map(|radius| PartShape::Ball(radius as f32)).unwrap_or_else(|| {
            let mut panels = Panels::new(&faces(&coarse, dimensions));
            panels.stretch_skin((area(&fine) / area(&coarse)) as f32);
            PartShape::Round(Box::new(round), panels)
        });
        let faceted = Self::faceted(faces(&fine, dimensions), dimensions);
        Self { shape, radius: faceted.radius * 1.01, center: round.transform.translation.as_vec3a(), ..faceted }
    }

    #[inline]
    pub fn submersion(&self, level: &SurfacePlane) -> Submersion {
        match &self.shape {
            PartShape::Faceted(panels) => panels.submersion(level),
            PartShape::Ball(radius) => ball_submersion(self.center, *radius, level),
            PartShape::Round(round, panels) => {
                let Submersion { area, faces, .. } = panels.submersion(level);
                Submersion { area, faces, ..round.submersion(level) }
            }
        }
    }

    pub fn extent(&self, up: Vec3A, observer: u64) -> SampleExtent {
        SampleExtent {
            radius: self.radius,
            footprint: self.footprint,
            half_height: 0.5 * (self.size * up).length(),
            observer,
        }
    }

    /// How far it reaches along a unit vector.
    pub fn support(&self, direction: Vec3A) -> f32 {
        match &self.shape {
            PartShape::Faceted(panels) => panels.support(direction),
            PartShape::Ball(radius) => self.center.dot(direction) + radius,
            PartShape::Round(round, _) => round.support(direction.as_dvec3()) as f32,
        }
    }

    /// As [`Self::support`], but quicker for thousands of faces, and then a little short.
    pub fn rough_support(&self, direction: Vec3A) -> f32 {
        match &self.shape {
            PartShape::Faceted(panels) => panels.rough_support(direction),
            _ => self.support(direction),
        }
    }

    /// Splits it into blocks that are `side` long, or longer if there would be too many.
    pub fn split_into_blocks(&self, side: f32, dimensions: Dimensions) -> Vec<Self> {
        let size = if dimensions == Dimensions::Two { self.size.with_z(0.0) } else { self.size };
        let counts_at = |step: i32| (size / (side * 1.1_f32.powi(step)) - 0.01).ceil().max(Vec3A::ONE);
        let counts =
            (0..100).map(counts_at).find(|counts| counts.element_product() <= MAX_BLOCKS).unwrap_or(Vec3A::ONE);
        let mut blocks = match &self.shape {
            // A round body that is not long is cheaper and truer in one piece.
            PartShape::Ball(_) | PartShape::Round(..) if counts.max_element() < 3.0 * counts.min_element() => {
                return vec![self.clone()];
            }
            PartShape::Round(round, _) => vec![faces(&facets(round, 16), dimensions)],
            _ => vec![self.faces.clone()],
        };
        for (axis, count) in counts.to_array().map(|count| count as u8).into_iter().enumerate() {
            let normal = Vec3A::AXES[axis];
            for mut rest in std::mem::take(&mut blocks) {
                for step in 1..count {
                    let offset = (self.center + self.size * (f32::from(step) / f32::from(count) - 0.5)).dot(normal);
                    let mut block = Vec::new();
                    split(&std::mem::take(&mut rest), &HalfSpace { normal, offset }, &mut block, &mut rest);
                    blocks.push(block);
                }
                blocks.push(rest);
            }
        }
        blocks.retain(|block| !block.is_empty());
        blocks.into_iter().map(|block| Self::faceted(block, dimensions)).collect()
    }
}
