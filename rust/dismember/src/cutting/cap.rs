//! Closes the rings that a cut leaves. A cap's edge is the skin's own vertices, with their weights
//! and blend shapes, so it stays closed however the skin moves.

use glam::{Affine3A, Mat2, Mat3, Vec2, Vec3};

use super::rings::{RimPoint, Ring};
use crate::{Influences, MeshSurface, PackedAttribute};

/// Lays a texture on a ring so that the ring about fills the circle that fits the unit square.
#[derive(Clone, Copy)]
pub(super) struct CapUvProjection {
    center: Vec3,
    /// Its columns are the directions of u, of v, and out of the flesh.
    frame: Mat3,
    /// From lengths along u and v to the unit circle.
    fit: Mat2,
}

impl CapUvProjection {
    fn new(ring: &Ring) -> Self {
        let edges = || ring.edges().map(|[from, to]| (from.midpoint(to), from.distance(to)));
        let perimeter: f32 = edges().map(|(_, length)| length).sum();
        let center = edges().map(|(middle, length)| middle * length / perimeter).sum::<Vec3>();
        let center = if center.is_finite() { center } else { ring.0[0].at_rest };
        let normal = (ring.area() / (perimeter * perimeter)).normalize_or(Vec3::Y);
        let across = normal.any_orthonormal_vector();
        let frame = Mat3::from_cols(across, across.cross(normal), normal);
        let spread: Mat2 = edges()
            .map(|(middle, length)| {
                let offset = (frame.transpose() * (middle - center)).truncate() / perimeter;
                Mat2::from_cols(offset * offset.x, offset * offset.y) * (length / perimeter)
            })
            .sum();
        // A multiple of the spread's square root, whose inverse makes an oval round.
        let root = spread + Mat2::IDENTITY * (spread.determinant().max(0.0).sqrt() + 1e-6);
        let mut projection = Self { center, frame, fit: root.inverse() };
        projection.fit /= projection.radius_of(ring);
        projection
    }

    fn flat(&self, point: Vec3) -> Vec2 {
        self.fit * (self.frame.transpose() * (point - self.center)).truncate()
    }

    fn radius_of(&self, ring: &Ring) -> f32 {
        ring.0.iter().map(|point| self.flat(point.at_rest).length()).fold(f32::MIN_POSITIVE, f32::max)
    }
}

/// The projection of each ring of each mesh. Rings that lie in each other, as a sleeve's and an arm's do,
/// share the outer one's: their caps then show the same pixels, and cannot flicker.
pub(super) struct CapUvProjections(Vec<Vec<CapUvProjection>>);

impl CapUvProjections {
    pub fn new(rings: &[Vec<Ring>]) -> Self {
        let mut projections: Vec<Vec<CapUvProjection>> =
            rings.iter().map(|rings| rings.iter().map(CapUvProjection::new).collect()).collect();
        let mut by_size: Vec<(f32, usize, usize)> = (rings.iter().enumerate())
            .flat_map(|(mesh, rings)| rings.iter().enumerate().map(move |(n, ring)| (ring.area().length(), mesh, n)))
            .collect();
        by_size.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut outer: Vec<(f32, CapUvProjection)> = Vec::new();
        for (area, mesh, index) in by_size {
            let own = projections[mesh][index];
            let surrounds = |(area, projection): &&(f32, CapUvProjection)| {
                let is_level = (own.center - projection.center).dot(projection.frame.z_axis).abs() < 0.3 * area.sqrt();
                is_level
                    && own.frame.z_axis.dot(projection.frame.z_axis) > 0.7
                    && projection.flat(own.center).length() < 1.0
            };
            match outer.iter().find(surrounds) {
                Some((_, projection)) => projections[mesh][index] = *projection,
                None => outer.push((area, own)),
            }
        }
        Self(projections)
    }

    pub fn of_mesh(&self, mesh: usize) -> &[CapUvProjection] {
        &self.0[mesh]
    }
}

/// `at_rest` has each bind's transform from the mesh to model space.
pub(super) fn close(rings: &[Ring], projections: &[CapUvProjection], at_rest: &[Affine3A], cap: &mut MeshSurface) {
    for (ring, projection) in rings.iter().zip(projections) {
        let centroid = centroid_of(ring, cap.format().weights);
        let outline: Vec<Vec2> = ring.0.iter().map(|point| projection.flat(point.at_rest)).collect();
        let (first, count) = (cap.vertex_count(), outline.len());
        let is_fan = is_star_shaped(&outline, projection.flat(centroid.at_rest));
        let faces =
            if is_fan { (0..count).map(|n| [(n + 1) % count, n, count]).collect() } else { clip_ears(&outline) };
        let triangles = faces.iter().map(|face: &[usize; 3]| face.map(|corner| first + corner as u32)).collect();
        for point in ring.0.iter().chain(is_fan.then_some(&centroid)) {
            let to_model = Mat3::from(point.influences.basis(at_rest));
            let normal = to_model.transpose() * projection.frame.z_axis * to_model.determinant().signum();
            let frame = [
                PackedAttribute::normal(normal),
                PackedAttribute::tangent(to_model.transpose() * projection.frame.x_axis, 1.0),
            ];
            let uv = 0.5 + 0.5 * projection.flat(point.at_rest);
            let uv = if uv.is_finite() { uv.clamp(Vec2::ZERO, Vec2::ONE) } else { Vec2::splat(0.5) };
            cap.added.push(&point.shape, &frame, &uv.to_array().map(f32::to_bits), point.influences);
        }
        cap.add_meshlet(0, triangles, centroid.shell);
    }
}

/// The ring's mean, by length.
fn centroid_of(ring: &Ring, weights: usize) -> RimPoint {
    let lengths: Vec<f32> = ring.edges().map(|[from, to]| from.distance(to).max(1e-20)).collect();
    let perimeter: f32 = lengths.iter().sum();
    let count = lengths.len();
    let fractions = (0..count).map(|n| (&ring.0[n], lengths[n].midpoint(lengths[(n + count - 1) % count]) / perimeter));
    RimPoint {
        shape: (0..ring.0[0].shape.len())
            .map(|morph| fractions.clone().map(|(point, fraction)| point.shape[morph] * fraction).sum())
            .collect(),
        normal: Vec3::ZERO,
        influences: Influences::new(
            fractions.clone().flat_map(|(point, fraction)| point.influences.scaled(fraction)),
            weights,
        ),
        at_rest: fractions.map(|(point, fraction)| point.at_rest * fraction).sum(),
        shell: ring.0[0].shell,
    }
}

/// Whether a fan round `centroid` stays inside the outline. A fan suits a bent ring best.
fn is_star_shaped(outline: &[Vec2], centroid: Vec2) -> bool {
    let areas = wedges(outline, centroid);
    areas.clone().map(f32::abs).sum::<f32>() <= 1.02 * areas.sum::<f32>().abs()
}

fn wedges(outline: &[Vec2], centroid: Vec2) -> impl Iterator<Item = f32> + Clone {
    outline.iter().zip(outline.iter().cycle().skip(1)).map(move |(from, to)| (from - centroid).perp_dot(to - centroid))
}

/// Unlike a library's, this keeps every point and ends on any outline, even one that crosses
/// itself, so that the cap meets each edge of the skin.
fn clip_ears(outline: &[Vec2]) -> Vec<[usize; 3]> {
    let winding = wedges(outline, outline[0]).sum::<f32>().signum();
    let rotation = |a: usize, b: usize, c: usize| winding * (outline[b] - outline[a]).perp_dot(outline[c] - outline[a]);
    let mut left: Vec<usize> = (0..outline.len()).collect();
    let (mut faces, mut index, mut tried) = (Vec::new(), 0, 0);
    while left.len() > 2 {
        index %= left.len();
        let [a, b, c] = [left.len() - 1, 0, 1].map(|step| left[(index + step) % left.len()]);
        let is_inside =
            |&other: &usize| rotation(a, b, other) > 0.0 && rotation(b, c, other) > 0.0 && rotation(c, a, other) >= 0.0;
        let is_ear = rotation(a, b, c) > 0.0 && !left.iter().filter(|&&other| other != a && other != c).any(is_inside);
        tried += 1;
        if is_ear || tried > left.len().min(256) {
            faces.push([c, b, a]);
            left.remove(index);
            tried = 0;
        }
        index += 1;
    }
    faces
}
