//! Measures of triangles, and an index that finds them by place.

use glam::DVec3;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use crate::Triangle;

/// Along the outward normal, and as long as the triangle's area.
pub(super) fn area_vector([a, b, c]: Triangle) -> DVec3 {
    0.5 * (b - a).cross(c - a)
}

pub(super) fn area(surface: &[Triangle]) -> f64 {
    surface.iter().map(|&triangle| area_vector(triangle).length()).sum()
}

/// The volume inside a closed surface; negative if it is inside out.
pub(super) fn enclosed_volume(surface: &[Triangle]) -> f64 {
    let apex = surface.first().map_or(DVec3::ZERO, |triangle| triangle[0]);
    surface.iter().map(|&triangle| area_vector(triangle).dot(triangle[0] - apex) / 3.0).sum()
}

pub(super) fn reversed([a, b, c]: Triangle) -> Triangle {
    [a, c, b]
}

pub(super) fn centroid(points: &[DVec3]) -> DVec3 {
    points.iter().sum::<DVec3>() / points.len() as f64
}

pub(super) fn bounds(points: &[DVec3]) -> (DVec3, DVec3) {
    points.iter().fold((DVec3::MAX, DVec3::MIN), |(min, max), &point| (min.min(point), max.max(point)))
}

/// The triangles of a convex polygon.
pub(super) fn fan(polygon: &[DVec3]) -> impl Iterator<Item = Triangle> {
    polygon.windows(2).skip(1).map(|edge| [polygon[0], edge[0], edge[1]])
}

/// Empty if the points are flat.
pub(super) fn convex_hull(points: &[DVec3]) -> Vec<Triangle> {
    let is_usable = points.len() > 3 && points.iter().all(|point| point.is_finite());
    let hull = is_usable.then(|| parry3d_f64::transformation::try_convex_hull(points).ok());
    let (corners, faces) = hull.flatten().unwrap_or_default();
    faces.iter().map(|face| face.map(|index| corners[index as usize])).collect()
}

pub(super) struct Indexed {
    pub triangles: Vec<Triangle>,
    pub min: DVec3,
    pub max: DVec3,
    tree: RTree<GeomWithData<Rectangle<[f64; 3]>, usize>>,
}

/// Where a ray passes through a triangle.
#[derive(Clone, Copy)]
pub(super) struct Crossing {
    pub triangle: usize,
    pub distance: f64,
    /// Whether the ray goes from the triangle's back to its front.
    pub leaves: bool,
}

impl Indexed {
    pub fn new(triangles: Vec<Triangle>) -> Self {
        let boxes = triangles.iter().map(|triangle| bounds(triangle)).enumerate();
        let leaves =
            boxes.map(|(index, (min, max))| GeomWithData::new(Rectangle::from_corners(min.into(), max.into()), index));
        let (min, max) = bounds(triangles.as_flattened());
        Self { tree: RTree::bulk_load(leaves.collect()), triangles, min, max }
    }

    /// The triangles whose bounds touch those of the points.
    pub fn near(&self, points: &[DVec3], margin: f64) -> impl Iterator<Item = usize> + use<'_> {
        let (min, max) = bounds(points);
        let envelope = AABB::from_corners((min - margin).into(), (max + margin).into());
        self.tree.locate_in_envelope_intersecting(envelope).map(|leaf| leaf.data)
    }

    /// In no order. Distances are in lengths of `direction`.
    pub fn crossings(&self, from: DVec3, direction: DVec3) -> impl Iterator<Item = Crossing> {
        let size = self.min.distance(self.max).min(1e12);
        // Models are built on round numbers, so that a ray from such a point would run along their edges.
        let from = from + DVec3::new(1.732_051, 2.236_067, 3.316_624) * 1e-9 * size;
        let to = from + direction.normalize() * (size + from.distance(self.min).min(1e12));
        self.near(&[from, to], 0.0).filter_map(move |triangle| {
            let [a, b, c] = self.triangles[triangle].map(|corner| corner - from);
            let sides = DVec3::new(direction.dot(a.cross(b)), direction.dot(b.cross(c)), direction.dot(c.cross(a)));
            let distance = a.dot(b.cross(c)) / sides.element_sum();
            let leaves = sides.min_element() > 0.0;
            ((leaves || sides.max_element() < 0.0) && distance > 0.0).then_some(Crossing { triangle, distance, leaves })
        })
    }

    /// For a closed surface.
    pub fn encloses(&self, point: DVec3) -> bool {
        let winding =
            || self.crossings(point, DVec3::Y).map(|crossing| if crossing.leaves { 1 } else { -1 }).sum::<i32>();
        point.cmpge(self.min).all() && point.cmple(self.max).all() && winding() > 0
    }
}
