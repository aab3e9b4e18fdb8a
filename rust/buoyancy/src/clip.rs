use glam::DVec3;

use crate::Triangle;

/// The points with `normal · point <= offset` are inside.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HalfSpace {
    pub normal: DVec3,
    pub offset: f64,
}

impl HalfSpace {
    pub fn distance(&self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.offset
    }

    pub fn opposite(&self) -> Self {
        Self { normal: -self.normal, offset: -self.offset }
    }

    /// Writes the inside part of a convex polygon to `inside`, in the same winding.
    pub fn clip(&self, polygon: &[DVec3], inside: &mut Vec<DVec3>) {
        inside.clear();
        let Some(mut previous) = polygon.last().copied() else { return };
        for &point in polygon {
            let (from, to) = (self.distance(previous), self.distance(point));
            if (from <= 0.0) != (to <= 0.0) {
                inside.push(previous.lerp(point, from / (from - to)));
            }
            if to <= 0.0 {
                inside.push(point);
            }
            previous = point;
        }
    }
}

/// The triangles of a convex polygon.
pub(crate) fn fan(polygon: &[DVec3]) -> impl Iterator<Item = Triangle> {
    polygon.windows(2).skip(1).map(|edge| [polygon[0], edge[0], edge[1]])
}

/// Along the outward normal, and as long as the triangle's area.
pub(crate) fn area_vector([a, b, c]: Triangle) -> DVec3 {
    0.5 * (b - a).cross(c - a)
}

/// The volume inside a closed surface; negative if it is inside out.
pub(crate) fn enclosed_volume(surface: &[Triangle]) -> f64 {
    let apex = surface.first().map_or(DVec3::ZERO, |triangle| triangle[0]);
    surface.iter().map(|&triangle| area_vector(triangle).dot(triangle[0] - apex) / 3.0).sum()
}
