//! A convex space that water is kept out of.

use glam::{Affine3A, Vec3, Vec3A};

use crate::sample::HalfSpace;

/// A cave, a dry dock or the inside of a submarine.
#[derive(Clone, Debug, PartialEq)]
pub struct DrySpace {
    /// The middle of a sphere about it.
    pub center: Vec3A,
    /// That sphere's radius.
    pub radius: f32,
    /// Its faces, with `center` as their origin.
    pub planes: Vec<HalfSpace>,
    /// The body that it is a part of, and that still floats as it would without it. 0 for none.
    pub carrier: u64,
}

impl DrySpace {
    /// The most faces that it has. A shape of more is wrapped in this many.
    pub const MAX_PLANES: usize = 48;

    /// The convex hull of some points. `None` if they have no volume.
    pub fn hull_of(points: &[Vec3]) -> Option<Self> {
        let crate::GroundShape::Triangles(triangles) = crate::GroundShape::convex(points)? else { return None };
        let center = points.iter().copied().reduce(Vec3::min)?.midpoint(points.iter().copied().reduce(Vec3::max)?);
        let mut normals: Vec<Vec3> =
            triangles.iter().filter_map(|&[a, b, c]| (b - a).cross(c - a).try_normalize()).collect();
        // Each next face is the one that is least like those that are kept.
        let mut kept = vec![normals.pop()?];
        while kept.len() < Self::MAX_PLANES {
            let likeness = |normal: &Vec3| kept.iter().map(|other| other.dot(*normal)).fold(-1.0, f32::max);
            let next = normals.iter().copied().min_by(|one, other| likeness(one).total_cmp(&likeness(other)));
            let Some(next) = next.filter(|next| likeness(next) < 0.999_99) else { break };
            kept.push(next);
        }
        let reach = |normal: Vec3| points.iter().map(|point| normal.dot(point - center)).fold(0.0, f32::max);
        let planes: Vec<_> = kept.into_iter().map(|it| HalfSpace { normal: it.into(), offset: reach(it) }).collect();
        let radius = 1.1 * points.iter().map(|point| point.distance(center)).fold(0.0, f32::max);
        let has_volume = planes.len() > 3 && planes.iter().all(|plane| plane.offset.is_finite());
        has_volume.then_some(Self { center: center.into(), radius, planes, carrier: 0 })
    }

    /// The same space, moved, turned and scaled. `None` if that leaves it no volume.
    pub fn transform_by(&self, transform: Affine3A) -> Option<Self> {
        let for_normals =
            Some(transform.matrix3.inverse().transpose()).filter(|it| it.is_finite() && transform.is_finite())?;
        let plane = |plane: &HalfSpace| {
            let (normal, length) = (for_normals * plane.normal).normalize_and_length();
            HalfSpace { normal, offset: plane.offset / length }
        };
        let scale = (0..3).map(|axis| transform.matrix3.col(axis).length()).fold(0.0, f32::max);
        Some(Self {
            center: transform.transform_point3a(self.center),
            radius: self.radius * scale,
            planes: self.planes.iter().map(plane).collect(),
            carrier: self.carrier,
        })
    }

    /// Whether it may come within `radius` of a point. With 0, whether the point is in it.
    #[inline]
    pub fn is_near(&self, point: Vec3A, radius: f32) -> bool {
        let offset = point - self.center;
        offset.length_squared() <= (self.radius + radius).powi(2)
            && self.planes.iter().all(|plane| plane.distance(offset) <= radius)
    }
}
