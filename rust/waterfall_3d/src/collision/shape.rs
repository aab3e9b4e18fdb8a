//! Collision shapes, and where a segment first meets one.

use std::sync::Arc;

use glam::{DVec3, Vec3, Vec3Swizzles};
use parry3d_f64::transformation::try_convex_hull;

use super::heightfield::HeightField;
use super::ray::{RayIntersection, cast_ball, cast_cuboid, cast_disc, cast_planes};
use super::trimesh::TriMesh;
use crate::{Aabb, AabbExt, BoundingVolume};

/// How far an endless plane reaches.
const PLANE_REACH: f64 = 1e5;

/// A collision shape. Clones share the geometry, and are equal only to each other.
#[derive(Clone)]
pub struct Shape(Arc<(ShapeKind, Aabb)>);

enum ShapeKind {
    /// The planes round it, each as an outward normal and its distance from the origin.
    Convex(Vec<(DVec3, f64)>),
    Cuboid(DVec3),
    /// Along y. The ends are flat, or half balls beyond `half_height`.
    Round {
        radius: f64,
        half_height: f64,
        has_flat_ends: bool,
    },
    TriMesh(TriMesh),
    HeightField(HeightField),
}

impl PartialEq for Shape {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Shape {
    fn new(kind: ShapeKind, bounds: Aabb) -> Option<Self> {
        let size = bounds.maxs - bounds.mins;
        let has_area = size.is_finite() && size.cmpgt(DVec3::ZERO).bitmask().count_ones() >= 2;
        (has_area && !bounds.is_empty()).then(|| Self(Arc::new((kind, bounds))))
    }

    /// A box centred on the origin. Like the other constructors, it gives `None` for a shape that has no area.
    pub fn cuboid(size: DVec3) -> Option<Self> {
        Self::new(ShapeKind::Cuboid(size / 2.0), Aabb::from_half_extents(DVec3::ZERO, size / 2.0))
    }

    /// An upright capsule. `height` includes the ends, so a ball is a capsule of no height.
    pub fn capsule(radius: f64, height: f64) -> Option<Self> {
        let half_height = (height / 2.0 - radius).max(0.0);
        let bounds = Aabb::from_half_extents(DVec3::ZERO, DVec3::new(radius, half_height + radius, radius));
        Self::new(ShapeKind::Round { radius, half_height, has_flat_ends: false }, bounds)
    }

    /// An upright cylinder centred on the origin.
    pub fn cylinder(radius: f64, height: f64) -> Option<Self> {
        let bounds = Aabb::from_half_extents(DVec3::ZERO, DVec3::new(radius, height / 2.0, radius));
        Self::new(ShapeKind::Round { radius, half_height: height / 2.0, has_flat_ends: true }, bounds)
    }

    /// All that is behind a plane.
    pub fn halfspace(normal: DVec3, distance: f64) -> Option<Self> {
        let unit = normal.try_normalize().filter(|_| distance.is_finite())?;
        let mut bounds = Aabb::from_half_extents(DVec3::ZERO, DVec3::splat(PLANE_REACH));
        if unit == DVec3::Y {
            bounds.maxs.y = distance / normal.length();
        }
        Self::new(ShapeKind::Convex(vec![(unit, distance / normal.length())]), bounds)
    }

    /// The convex hull of some points.
    pub fn convex_hull(points: &[DVec3]) -> Option<Self> {
        let is_usable = points.len() >= 3 && points.iter().all(|point| point.is_finite());
        let (corners, faces) = is_usable.then(|| try_convex_hull(points).ok())??;
        let triangles = || faces.iter().map(|face| face.map(|corner| corners[corner as usize]));
        let bounds = Aabb::enclosing(corners.iter().copied());
        let middle = corners.iter().sum::<DVec3>() / corners.len() as f64;
        let plane = |[a, b, c]: [DVec3; 3]| {
            let normal = (b - a).cross(c - a).try_normalize()?;
            let normal = normal * normal.dot(a - middle).signum();
            Some((normal, normal.dot(a)))
        };
        let mut planes: Vec<_> = triangles().filter_map(plane).collect();
        if planes.iter().all(|(normal, distance)| distance - normal.dot(middle) < 1e-6) {
            return Self::trimesh(triangles().map(|triangle| triangle.map(|corner| corner.as_vec3())).collect());
        }
        planes.dedup_by(|one, other| one.0.dot(other.0) > 1.0 - 1e-12);
        Self::new(ShapeKind::Convex(planes), bounds)
    }

    /// A triangle mesh. Both sides of each triangle stop water, so neither their winding nor holes matter. It reads the
    /// triangles once; they are indexed later, a small cluster at a time, as casts come near them.
    pub fn trimesh(triangles: Vec<[Vec3; 3]>) -> Option<Self> {
        let mesh = TriMesh::new(triangles);
        let bounds = mesh.bounds();
        Self::new(ShapeKind::TriMesh(mesh), bounds)
    }

    /// Rows of `width` heights, one unit apart and centred on the origin. One that is not finite makes a hole.
    pub fn heightfield(width: usize, heights: Vec<f32>) -> Option<Self> {
        let terrain = HeightField::new(width, heights)?;
        let bounds = terrain.bounds();
        Self::new(ShapeKind::HeightField(terrain), bounds)
    }

    /// Tells it from other shapes.
    pub(super) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub(super) fn is_heightfield(&self) -> bool {
        matches!(self.0.0, ShapeKind::HeightField(_))
    }

    /// A box round where two height fields of one size differ.
    pub(super) fn difference(&self, other: &Self) -> Option<Aabb> {
        let (ShapeKind::HeightField(old), ShapeKind::HeightField(new)) = (&self.0.0, &other.0.0) else { return None };
        let [mins, maxs] = old.difference(new)?;
        let heights = self.bounds().merged(&other.bounds());
        Some(Aabb::new(DVec3::new(mins.x, heights.mins.y, mins.y), DVec3::new(maxs.x, heights.maxs.y, maxs.y)))
    }

    pub(super) fn bounds(&self) -> Aabb {
        self.0.1
    }

    /// A segment that starts inside a solid leaves it freely.
    pub(super) fn cast(&self, from: DVec3, step: DVec3) -> Option<RayIntersection> {
        match &self.0.0 {
            ShapeKind::Convex(planes) => cast_planes(planes.iter().copied(), from, step),
            ShapeKind::Cuboid(half) => cast_cuboid(*half, from, step),
            ShapeKind::Round { .. } if self.contains_local_point(from) => None,
            &ShapeKind::Round { radius, half_height, has_flat_ends } => {
                let end = |side: f64| match has_flat_ends {
                    true => cast_disc(radius, side, half_height, from, step),
                    false => cast_ball(radius, from - DVec3::Y * side * half_height, step),
                };
                let tube = cast_ball(radius, from.with_y(0.0), step.with_y(0.0))
                    .filter(|hit| (from.y + hit.time_of_impact * step.y).abs() <= half_height);
                [tube, end(1.0), end(-1.0)]
                    .into_iter()
                    .flatten()
                    .min_by(|one, other| one.time_of_impact.total_cmp(&other.time_of_impact))
            }
            ShapeKind::TriMesh(mesh) => mesh.cast(from, step),
            ShapeKind::HeightField(terrain) => terrain.cast(from, step),
        }
    }

    /// Meshes and terrains have no inside.
    pub(super) fn contains_local_point(&self, point: DVec3) -> bool {
        match &self.0.0 {
            ShapeKind::Convex(planes) => planes.iter().all(|(normal, distance)| normal.dot(point) < *distance),
            ShapeKind::Cuboid(half) => point.abs().cmplt(*half).all(),
            &ShapeKind::Round { radius, half_height, has_flat_ends: true } => {
                point.y.abs() < half_height && point.xz().length_squared() < radius * radius
            }
            &ShapeKind::Round { radius, half_height, .. } => {
                point.with_y((point.y.abs() - half_height).max(0.0)).length_squared() < radius * radius
            }
            ShapeKind::TriMesh(_) | ShapeKind::HeightField(_) => false,
        }
    }
}
