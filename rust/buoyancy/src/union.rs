//! Trims convex solids against each other, so that what they share counts once.

use glam::DVec3;

use crate::Triangle;
use crate::clip::{HalfSpace, area_vector, fan};

/// The half-spaces whose intersection is a convex solid.
pub(crate) fn half_spaces(surface: &[Triangle], tolerance: f64) -> Vec<HalfSpace> {
    let mut planes: Vec<HalfSpace> = Vec::new();
    for &triangle in surface {
        let normal = area_vector(triangle).normalize();
        if !planes.iter().any(|plane| plane.normal.dot(normal) > 0.0 && lies_on(plane, &triangle, tolerance)) {
            planes.push(HalfSpace { normal, offset: normal.dot(triangle[0]) });
        }
    }
    planes
}

fn lies_on(plane: &HalfSpace, polygon: &[DVec3], tolerance: f64) -> bool {
    polygon.iter().all(|&point| plane.distance(point).abs() <= tolerance)
}

/// The parts of `surface` outside the convex solid `other`, or `None` if that is all of it.
///
/// Where the two solids share a face, only one may keep it: `keeps_shared_faces` says which.
pub(crate) fn subtract(
    surface: &[Triangle],
    other: &[HalfSpace],
    keeps_shared_faces: bool,
    tolerance: f64,
) -> Option<Vec<Triangle>> {
    let (mut kept, mut trimmed) = (Vec::new(), false);
    for &triangle in surface {
        match outside_parts(triangle, other, keeps_shared_faces, tolerance) {
            Some(parts) => {
                trimmed = true;
                kept.extend(parts);
            }
            None => kept.push(triangle),
        }
    }
    trimmed.then_some(kept)
}

fn outside_parts(
    triangle: Triangle,
    other: &[HalfSpace],
    keeps_shared_faces: bool,
    tolerance: f64,
) -> Option<Vec<Triangle>> {
    let (mut inside, mut clipped, mut parts) = (triangle.to_vec(), Vec::new(), Vec::new());
    for plane in other {
        if lies_on(plane, &triangle, tolerance) {
            // Faces that press against each other are inside the union, and both go.
            if keeps_shared_faces && plane.normal.dot(area_vector(triangle)) > 0.0 {
                return None;
            }
        } else if inside.iter().all(|&point| plane.distance(point) >= -tolerance) {
            return None;
        } else if inside.iter().any(|&point| plane.distance(point) > tolerance) {
            plane.opposite().clip(&inside, &mut clipped);
            parts.extend(fan(&clipped).filter(|&part| area_vector(part).length() > tolerance * tolerance));
            plane.clip(&inside, &mut clipped);
            std::mem::swap(&mut inside, &mut clipped);
        }
    }
    Some(parts)
}
