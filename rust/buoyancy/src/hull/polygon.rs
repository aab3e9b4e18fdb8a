//! Convex polygons, and the planes that split them.

use glam::DVec3;
use smallvec::SmallVec;

use super::surface::area_vector;
use crate::Triangle;

/// Convex and flat, and counter-clockwise when seen from outside.
pub(super) type Polygon = SmallVec<[DVec3; 8]>;

#[derive(Clone, Copy)]
pub(super) struct Plane {
    /// A unit vector, which points to the front.
    pub normal: DVec3,
    pub offset: f64,
}

/// A flat part of a surface.
#[derive(Clone)]
pub(super) struct Facet {
    pub polygon: Polygon,
    pub plane: Plane,
}

/// The parts of a polygon on the two sides of a plane.
pub(super) struct Halves {
    pub back: Polygon,
    pub front: Polygon,
}

impl Plane {
    /// `None` if the triangle has no area.
    pub fn of(triangle: Triangle) -> Option<Self> {
        let normal = area_vector(triangle).try_normalize()?;
        Some(Self { normal, offset: normal.dot(triangle[0]) })
    }

    /// Negative behind it.
    pub fn distance(&self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.offset
    }

    /// The least and the greatest distance of the points.
    pub fn distances(&self, points: &[DVec3]) -> (f64, f64) {
        let (mut least, mut greatest) = (f64::MAX, f64::MIN);
        for &point in points {
            let distance = self.distance(point);
            least = if distance < least { distance } else { least };
            greatest = if distance > greatest { distance } else { greatest };
        }
        (least, greatest)
    }

    /// `None` unless the polygon reaches farther than `epsilon` to both sides.
    pub fn split(&self, polygon: &[DVec3], epsilon: f64) -> Option<Halves> {
        let (least, greatest) = self.distances(polygon);
        if least >= -epsilon || greatest <= epsilon {
            return None;
        }
        let mut halves = Halves { back: Polygon::new(), front: Polygon::new() };
        let mut previous = polygon[polygon.len() - 1];
        let mut from = self.distance(previous);
        for &point in polygon {
            let to = self.distance(point);
            if from * to < 0.0 && from.abs() > epsilon && to.abs() > epsilon {
                let crossing = previous.lerp(point, from / (from - to));
                halves.back.push(crossing);
                halves.front.push(crossing);
            }
            if to <= epsilon {
                halves.back.push(point);
            }
            if to >= -epsilon {
                halves.front.push(point);
            }
            previous = point;
            from = to;
        }
        Some(halves)
    }
}

impl Facet {
    /// Adds the triangle if it is the next of this facet's fan, and leaves the facet flat and convex.
    fn try_extend(&mut self, [apex, joint, corner]: Triangle) -> bool {
        let (polygon, normal) = (&self.polygon, self.plane.normal);
        let turns_left = |triangle: Triangle| area_vector(triangle).dot(normal) > 0.0;
        let fits = apex == polygon[0]
            && joint == polygon[polygon.len() - 1]
            && self.plane.distance(corner).abs() < 1e-12 * corner.distance(apex)
            && turns_left([apex, joint, corner])
            && turns_left([polygon[polygon.len() - 2], joint, corner])
            && turns_left([corner, apex, polygon[1]]);
        if fits {
            self.polygon.push(corner);
        }
        fits
    }
}

/// Joins the triangles of each flat fan, and leaves out those with no area.
pub(super) fn facets_of(triangles: &[Triangle]) -> Vec<Facet> {
    let mut facets: Vec<Facet> = Vec::new();
    for &triangle in triangles {
        if !facets.last_mut().is_some_and(|facet| facet.try_extend(triangle)) {
            facets.extend(Plane::of(triangle).map(|plane| Facet { polygon: Polygon::from_slice(&triangle), plane }));
        }
    }
    facets
}

/// Whether it is narrower than about `width`.
pub(super) fn is_sliver(polygon: &[DVec3], width: f64) -> bool {
    let (mut doubled_area, mut length_squared) = (DVec3::ZERO, 0.0_f64);
    let mut previous = DVec3::ZERO;
    for &point in &polygon[1..] {
        let spoke = point - polygon[0];
        doubled_area += previous.cross(spoke);
        length_squared = length_squared.max(spoke.length_squared());
        previous = spoke;
    }
    doubled_area.length_squared() <= width * width * length_squared
}
