//! Finds where a hull keeps water out though nothing of it is there, as inside a rowing boat.

use disjoint::DisjointSet;
use glam::DVec3;
use rustc_hash::FxHashMap;

use super::Dimensions;
use super::surface::{Indexed, area_vector, centroid, convex_hull, reversed};
use crate::Triangle;

/// Of a denser surface, only so many faces are looked at.
const MOST_FACES: usize = 4000;

/// The convex hull of each hollow that has a floor and walls all round. `sheets` are faces with two outsides.
pub(super) fn hollows(
    surface: &[Triangle],
    sheets: &[Triangle],
    dimensions: Dimensions,
    tolerance: f64,
) -> Vec<Vec<Triangle>> {
    let walls = Indexed::new([surface, sheets].concat());
    let sideways = match dimensions {
        Dimensions::Two => &[DVec3::X, DVec3::NEG_X][..],
        Dimensions::Three => &[DVec3::X, DVec3::NEG_X, DVec3::Z, DVec3::NEG_Z],
    };
    let hit = |from: DVec3, direction: DVec3| {
        walls
            .crossings(from, direction)
            .min_by(|a, b| a.distance.total_cmp(&b.distance))
            .map(|crossing| crossing.triangle)
    };
    // The floor and the walls that are seen from a point.
    let view = |from: DVec3| -> Vec<usize> {
        let Some(floor) = hit(from, DVec3::NEG_Y) else { return Vec::new() };
        sideways.iter().filter_map(|&direction| hit(from, direction)).chain([floor]).collect()
    };
    let walled = sideways.len() + 1;
    // From a high bow one looks out over the stern.
    let nearly_walled = if dimensions == Dimensions::Three { walled - 1 } else { walled };

    let backs = sheets.iter().enumerate().map(|(index, &sheet)| (surface.len() + index, reversed(sheet)));
    let faces = walls.triangles.iter().copied().enumerate().chain(backs);
    let mut groups = DisjointSet::with_len(walls.triangles.len());
    let (mut corners, mut floors) = (Vec::new(), Vec::new());
    for (index, face) in faces.step_by(walls.triangles.len() / MOST_FACES + 1) {
        let (center, lift) = (centroid(&face), area_vector(face).normalize_or_zero() * 4.0 * tolerance);
        let seen = view(center + lift);
        if seen.len() == walled {
            floors.push(index);
            seen.into_iter().for_each(|other| _ = groups.join(index, other));
        }
        for corner in face {
            let seen = view(corner.lerp(center, 0.01) + lift);
            corners.extend(seen.last().filter(|_| seen.len() >= nearly_walled).map(|&floor| (floor, corner)));
        }
    }
    // Faces that share a corner are of one hollow.
    let mut owners = FxHashMap::default();
    for &(floor, corner) in &corners {
        groups.join(floor, *owners.entry(corner.to_array().map(f64::to_bits)).or_insert(floor));
    }
    let mut found: Vec<usize> = floors.into_iter().map(|floor| groups.root_of(floor)).collect();
    found.sort_unstable();
    found.dedup();
    let points_of = |group: usize| {
        corners.iter().filter(|(floor, _)| groups.root_of(*floor) == group).map(|corner| corner.1).collect::<Vec<_>>()
    };
    let outlines = found.into_iter().map(|group| convex_hull(&points_of(group)));
    outlines.filter(|outline| has_floor(outline, &walls)).collect()
}

/// The hole of a life ring has walls all round too.
fn has_floor(outline: &[Triangle], walls: &Indexed) -> bool {
    const STEPS: u8 = 8;
    let outline = Indexed::new(outline.to_vec());
    let steps = || (0..STEPS).map(|step| (f64::from(step) + 0.5) / f64::from(STEPS));
    let points = steps().flat_map(|x| steps().map(move |z| DVec3::new(x, 0.5, z)));
    let inside =
        points.map(|share| outline.min + share * (outline.max - outline.min)).filter(|&point| outline.encloses(point));
    let (floored, open): (Vec<_>, Vec<_>) =
        inside.partition(|&point| walls.crossings(point, DVec3::NEG_Y).next().is_some());
    floored.len() > 5 * open.len()
}

/// Whether the sheets deck the opening over. `depth` is that of the hull under it.
pub(super) fn is_decked(lid: &[Triangle], sheets: &[Triangle], depth: f64) -> bool {
    let deck = Indexed::new(sheets.to_vec());
    let is_covered = |part: &&Triangle| {
        deck.crossings(centroid(*part) + DVec3::Y * 0.3 * depth, DVec3::NEG_Y)
            .any(|crossing| crossing.distance < 0.7 * depth)
    };
    let plan = |part: &Triangle| area_vector(*part).y;
    lid.iter().filter(is_covered).map(plan).sum::<f64>() > 0.9 * lid.iter().map(plan).sum::<f64>()
}
