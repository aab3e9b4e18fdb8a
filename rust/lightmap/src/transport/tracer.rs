//! Casts rays through a level with its moving parts in all their places at once.

use std::ops::Range;

use glam::{Affine3A, Vec3};
use parry3d_f64::bounding_volume::Aabb;
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy};
use parry3d_f64::query::Ray;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::level::Level;

/// The part that nothing moves.
pub const FIXED: u32 = 0;
/// How far off a surface a ray starts, in metres.
pub const BIAS: f32 = 0.004;
/// A ray ends after so many surfaces that it may pass.
const MAX_HITS: usize = 16;

/// The parts that stop a ray while any of them is present.
pub type Blockers = SmallVec<[u32; 2]>;

/// A surface in one of its places.
pub struct Instance {
    pub surface: usize,
    pub part: u32,
    pub triangles: Range<usize>,
}

pub struct Triangle {
    pub corners: [Vec3; 3],
    /// Out of its front.
    pub normal: Vec3,
    pub instance: u32,
}

pub struct Tracer {
    pub level: Level,
    /// A node, and the switch that puts it in this place. The first stands for all that is fixed.
    pub parts: Vec<(usize, Option<usize>)>,
    pub instances: Vec<Instance>,
    pub triangles: Vec<Triangle>,
    /// Which parts are there with every switch off.
    at_rest: Vec<bool>,
    tree: Bvh,
}

impl Triangle {
    pub fn area(&self) -> f32 {
        let [a, b, c] = self.corners;
        0.5 * (b - a).cross(c - a).length()
    }

    /// By the method of Möller and Trumbore, with a little slack so that no ray slips between two triangles.
    fn distance(&self, from: Vec3, way: Vec3) -> Option<f32> {
        let [a, b, c] = self.corners;
        let (across, turned) = (way.cross(c - a), (from - a).cross(b - a));
        let [u, v, distance] =
            [(from - a).dot(across), way.dot(turned), (c - a).dot(turned)].map(|part| part / (b - a).dot(across));
        (u >= -1e-5 && v >= -1e-5 && u + v <= 1.0 + 1e-5).then_some(distance)
    }
}

impl Tracer {
    pub fn new(level: Level) -> Self {
        let mut parts = vec![(usize::MAX, None)];
        let mut places: FxHashMap<usize, Vec<(u32, Option<Affine3A>)>> = FxHashMap::default();
        for (switch, (node, place)) in (level.switches.iter().enumerate())
            .flat_map(|(index, switch)| switch.moves.iter().map(move |each| (index, *each)))
        {
            let mut add = |switch, place| {
                parts.push((node, switch));
                (parts.len() as u32 - 1, place)
            };
            let known = places.entry(node).or_insert_with(|| vec![add(None, level.places[node])]);
            known.push(add(Some(switch), place));
        }
        let (mut instances, mut triangles) = (Vec::new(), Vec::new());
        for (index, surface) in level.surfaces.iter().enumerate() {
            let fixed = [(FIXED, level.places[surface.node])];
            for &(part, place) in places.get(&surface.node).map_or(&fixed[..], Vec::as_slice) {
                let Some(place) = place.filter(Affine3A::is_finite) else { continue };
                let (first, side) = (triangles.len(), place.matrix3.determinant().signum());
                triangles.extend(surface.triangles.iter().map(|corners| {
                    let corners = corners.map(|corner| {
                        Some(place.transform_point3(corner)).filter(|corner| corner.is_finite()).unwrap_or_default()
                    });
                    let normal = (corners[2] - corners[0]).cross(corners[1] - corners[0]).normalize_or_zero() * side;
                    Triangle { corners, normal, instance: instances.len() as u32 }
                }));
                instances.push(Instance { surface: index, part, triangles: first..triangles.len() });
            }
        }
        let bounds = |triangle: &Triangle| {
            let [a, b, c] = triangle.corners;
            Aabb::new((a.min(b).min(c) - 1e-4).as_dvec3(), (a.max(b).max(c) + 1e-4).as_dvec3())
        };
        let tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &triangles.iter().map(bounds).collect::<Vec<_>>());
        let at_rest = parts.iter().map(|(_, switch)| switch.is_none()).collect();
        Self { level, parts, instances, triangles, at_rest, tree }
    }

    /// Which parts are there while the switches in `on` are.
    pub fn present(&self, on: &[usize]) -> Vec<bool> {
        self.parts
            .iter()
            .map(|(node, switch)| self.level.moved(*node, on).map(|(switch, _)| switch) == *switch)
            .collect()
    }

    pub fn instance_of(&self, triangle: &Triangle) -> &Instance {
        &self.instances[triangle.instance as usize]
    }

    /// Hands `visit` each triangle that a ray may meet, with the distance and what may stop it sooner. A ray that starts
    /// on the part `own` passes that node's other places. Returns what may stop it, if it can get to its end.
    pub fn trace(
        &self,
        from: Vec3,
        way: Vec3,
        length: f32,
        own: u32,
        mut visit: impl FnMut(&Triangle, f32, &Blockers),
    ) -> Option<Blockers> {
        let (ray, mut start, mut blockers) = (Ray::new(from.as_dvec3(), way.as_dvec3()), 0.0, Blockers::new());
        for _ in 0..MAX_HITS {
            let distance = |index: u32, best: f64| {
                let triangle = &self.triangles[index as usize];
                let part = self.instance_of(triangle).part;
                let is_elsewhere = part != own && self.parts[part as usize].0 == self.parts[own as usize].0;
                let distance = triangle
                    .distance(from, way)
                    .filter(|distance| *distance > start && !is_elsewhere && !blockers.contains(&part));
                distance.map(f64::from).filter(|distance| *distance < best)
            };
            let Some((index, distance)) = self.tree.cast_ray(&ray, length.into(), distance) else {
                return Some(blockers);
            };
            let triangle = &self.triangles[index as usize];
            visit(triangle, distance as f32, &blockers);
            let instance = self.instance_of(triangle);
            match (self.level.surfaces[instance.surface].is_transparent, instance.part) {
                (true, _) => start = distance as f32,
                (false, FIXED) => return None,
                (false, part) => blockers.push(part),
            }
        }
        Some(blockers)
    }

    /// Whether nothing lies between two points while every switch is off.
    pub fn sees(&self, from: Vec3, to: Vec3, own: u32) -> bool {
        let (way, length) = (to - from).normalize_and_length();
        let blockers = self.trace(from, way, length, own, |_, _, _| {});
        blockers.is_some_and(|parts| parts.iter().all(|part| !self.at_rest[*part as usize] && *part != own))
    }
}
