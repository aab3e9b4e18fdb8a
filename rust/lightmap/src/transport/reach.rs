//! The space that a lamp lights, within which an edit makes its bake out of date.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;

use super::level::{LightKind, Source};
use super::links::{directions, sites_along};
use super::sites::sphere_direction;
use super::solve::{Estimate, Transport};
use super::tracer::FIXED;

/// The side of the cells that have one box each, in metres. Open air counts as reached for as far.
const CELL: f32 = 3.0;
/// The boxes are grown by so much, in metres.
const MARGIN: f32 = 0.04;
const RAYS_PER_LIGHT: usize = 256;

#[derive(Default)]
struct Boxes(BTreeMap<[i32; 3], [Vec3; 2]>);

impl Boxes {
    fn cover(&mut self, from: Vec3, to: Vec3) {
        let steps = (4.0 * from.distance(to) / CELL).ceil().clamp(1.0, 64.0);
        for [a, b] in (0..steps as u32).map(|step| [step, step + 1].map(|step| from.lerp(to, step as f32 / steps))) {
            let [min, max] = self.0.entry((a / CELL).floor().as_ivec3().into()).or_insert([a, a]);
            (*min, *max) = (min.min(a).min(b), max.max(a).max(b));
        }
    }
}

impl Transport {
    /// The corners of boxes round the surfaces that a state lights in any of its `estimates`, and round the air between.
    pub fn reach(&self, source: &Source, estimates: &[Estimate]) -> Vec<[Vec3; 2]> {
        let first_hit = |from: Vec3, way: Vec3, length: f32, own: u32| {
            let mut first = None;
            self.tracer.trace(from, way, length, own, |_, distance, _| first = first.or(Some(distance)));
            first
        };
        let mut boxes = Boxes::default();
        let lit: BTreeSet<u32> = estimates.iter().flat_map(Estimate::visible_sites).collect();
        for surfel in self.sites.surfels.iter().filter(|surfel| lit.contains(&surfel.site)) {
            let (way, own) =
                (directions(surfel).next().unwrap_or_default(), self.sites.sites[surfel.site as usize].part);
            let mut ends_in_light = false;
            sites_along((&self.tracer, &self.sites), (surfel.point, way, own), |site, _, _| {
                ends_in_light |= lit.contains(&site)
            });
            let length =
                first_hit(surfel.point, way, f32::MAX, own).map_or(CELL, |hit| if ends_in_light { hit } else { 0.0 });
            boxes.cover(surfel.point, surfel.point + way * length);
        }
        for light in &source.lights {
            let (from, LightKind::Point { range, .. }) = (light.place.translation.into(), &light.kind) else {
                continue;
            };
            let ways = (0..RAYS_PER_LIGHT)
                .map(sphere_direction)
                .filter(|way| light.seen_from(light.place, from + *way * 0.5 * range).2 > 0.0);
            ways.for_each(|way| boxes.cover(from, from + way * first_hit(from, way, *range, FIXED).unwrap_or(*range)));
        }
        boxes.0.into_values().map(|[min, max]| [min - MARGIN, max + MARGIN]).collect()
    }
}
