//! Lays a ring flat.

use glam::{Mat2, Mat3, Vec2, Vec3};

use super::rings::Ring;

/// Lays a texture on a ring so that the ring about fills the circle that fits the unit square.
#[derive(Clone, Copy)]
pub(super) struct CapUvProjection {
    pub center: Vec3,
    /// Its columns are the directions of u, of v, and out of the flesh.
    pub frame: Mat3,
    /// From lengths along u and v to the unit circle.
    fit: Mat2,
    pub area: f32,
    pub perimeter: f32,
}

impl CapUvProjection {
    pub fn new(ring: &Ring) -> Self {
        let edges = || ring.edges().map(|[from, to]| (from.midpoint(to), from.distance(to)));
        let perimeter: f32 = edges().map(|(_, length)| length).sum();
        let center = edges().map(|(middle, length)| middle * length / perimeter).sum::<Vec3>();
        let center = if center.is_finite() { center } else { ring.0[0].at_rest };
        let area = ring.area();
        let normal = (area / (perimeter * perimeter)).normalize_or(Vec3::Y);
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
        let mut projection = Self { center, frame, fit: root.inverse(), area: area.length(), perimeter };
        let radii = ring.0.iter().map(|point| projection.on_circle(point.at_rest).length());
        projection.fit /= radii.fold(f32::MIN_POSITIVE, f32::max);
        projection
    }

    /// A point's lengths along u and v.
    pub fn flat(&self, point: Vec3) -> Vec2 {
        (self.frame.transpose() * (point - self.center)).truncate()
    }

    pub fn on_circle(&self, point: Vec3) -> Vec2 {
        self.fit * self.flat(point)
    }

    pub fn outline(&self, ring: &Ring) -> Vec<Vec2> {
        ring.0.iter().map(|point| self.flat(point.at_rest)).collect()
    }

    /// Whether another ring lies about in its plane and its circle, and faces the same way or with `sign` -1 the other.
    pub fn surrounds(&self, other: &Self, sign: f32) -> bool {
        (other.center - self.center).dot(self.frame.z_axis).abs() < 0.3 * self.area.sqrt()
            && sign * other.frame.z_axis.dot(self.frame.z_axis) > 0.7
            && self.on_circle(other.center).length() < 1.0
    }
}
