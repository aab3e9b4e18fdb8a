//! Trims closed surfaces against each other, so that what they share counts once.

use glam::DVec3;

use super::surface::{Indexed, area_vector, bounds, centroid, fan};
use crate::Triangle;

/// Leaves in `surface` what lies outside `other`, and returns the rest.
///
/// Where the two share a face, only one may keep it: `keeps_shared_faces` says which. Faces that press against each
/// other are inside the union, and both go.
pub(super) fn trim(
    surface: &mut Vec<Triangle>,
    other: &Indexed,
    keeps_shared_faces: bool,
    tolerance: f64,
) -> Vec<Triangle> {
    let (min, max) = bounds(surface.as_flattened());
    let mut removed = Vec::new();
    if (min - tolerance).cmpgt(other.max).any() || (max + tolerance).cmplt(other.min).any() {
        return removed;
    }
    for triangle in std::mem::take(surface) {
        let step = area_vector(triangle).normalize_or_zero() * 2.0 * tolerance;
        let is_inside = |polygon: &Vec<DVec3>| {
            let center = centroid(polygon);
            other.encloses(center + step) || (!keeps_shared_faces && other.encloses(center - step))
        };
        let (inside, outside): (Vec<_>, Vec<_>) =
            fragments(triangle, other, tolerance).into_iter().partition(is_inside);
        if inside.is_empty() {
            surface.push(triangle);
        } else if outside.is_empty() {
            removed.push(triangle);
        } else {
            surface.extend(outside.iter().flat_map(|polygon| fan(polygon)));
            removed.extend(inside.iter().flat_map(|polygon| fan(polygon)));
        }
    }
    removed
}

/// Convex parts of the triangle, none of which `other` passes through.
fn fragments(triangle: Triangle, other: &Indexed, tolerance: f64) -> Vec<Vec<DVec3>> {
    let normal = area_vector(triangle).normalize_or_zero();
    let mut polygons = vec![triangle.to_vec()];
    for blade in other.near(&triangle, tolerance).map(|index| other.triangles[index]) {
        let blade_normal = area_vector(blade).normalize_or_zero();
        let line = normal.cross(blade_normal).normalize_or_zero();
        let [_, _, trace] = divide(&blade, normal, triangle[0], tolerance);
        let (start, end) = span(&trace, line);
        for index in 0..if start < end { polygons.len() } else { 0 } {
            let [behind, before, seam] = divide(&polygons[index], blade_normal, blade[0], tolerance);
            let (from, to) = span(&seam, line);
            if behind.len().min(before.len()) > seam.len() && from.max(start) + tolerance < to.min(end) {
                polygons[index] = behind;
                polygons.push(before);
            }
        }
    }
    polygons
}

/// The parts of a convex polygon behind and before a plane, and its points in the plane.
fn divide(polygon: &[DVec3], normal: DVec3, on_plane: DVec3, tolerance: f64) -> [Vec<DVec3>; 3] {
    let distance = |point: DVec3| Some(normal.dot(point - on_plane)).filter(|d| d.abs() > tolerance).unwrap_or(0.0);
    let mut parts: [Vec<DVec3>; 3] = Default::default();
    let mut previous = polygon[polygon.len() - 1];
    for &point in polygon {
        let (from, to) = (distance(previous), distance(point));
        if from * to < 0.0 {
            parts.iter_mut().for_each(|part| part.push(previous.lerp(point, from / (from - to))));
        }
        match to == 0.0 {
            true => parts.iter_mut().for_each(|part| part.push(point)),
            false => parts[usize::from(to > 0.0)].push(point),
        }
        previous = point;
    }
    parts
}

fn span(points: &[DVec3], line: DVec3) -> (f64, f64) {
    points.iter().map(|point| point.dot(line)).fold((f64::MAX, f64::MIN), |(min, max), at| (min.min(at), max.max(at)))
}
