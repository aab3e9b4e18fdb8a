use std::f64::consts::{FRAC_PI_2, PI, TAU};

use glam::{DAffine3, DVec2, DVec3};

use crate::clip::enclosed_volume;
use crate::{Triangle, mending};

/// Facets round the axis of a curved solid.
const SIDES: u8 = 24;

/// One closed shape. Curved ones are faceted, and then scaled to their true volume.
#[derive(Clone, Debug, Default)]
pub struct Solid {
    pub(crate) surface: Vec<Triangle>,
    pub(crate) is_convex: bool,
    /// Set on a true sphere, which has closed forms.
    pub(crate) sphere: Option<Sphere>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sphere {
    pub center: DVec3,
    pub radius: f64,
}

impl Solid {
    pub fn cuboid(size: DVec3) -> Self {
        let corner =
            |bits: u8| size * (DVec3::new((bits & 1).into(), (bits >> 1 & 1).into(), (bits >> 2).into()) - 0.5);
        let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        Self::from_convex_surface(faces.iter().flat_map(|&[a, b, c, d]| [[a, b, c].map(corner), [a, c, d].map(corner)]))
    }

    pub fn sphere(radius: f64) -> Self {
        Self { sphere: Some(Sphere { center: DVec3::ZERO, radius }), ..Self::capsule(radius, 2.0 * radius) }
    }

    /// Along y; `height` includes the round ends.
    pub fn capsule(radius: f64, height: f64) -> Self {
        const RINGS: u8 = 5;
        let shaft = (height - 2.0 * radius).max(0.0);
        let top = (0..=RINGS).map(|ring| {
            radius * DVec2::from_angle(FRAC_PI_2 * f64::from(ring) / f64::from(RINGS)) + DVec2::Y * shaft / 2.0
        });
        let profile: Vec<DVec2> = top.clone().rev().map(|point| point.with_y(-point.y)).chain(top).collect();
        Self::turned(&profile, PI * radius * radius * (shaft + 4.0 / 3.0 * radius))
    }

    /// Along y.
    pub fn cylinder(radius: f64, height: f64) -> Self {
        let profile = [(0.0, -0.5), (radius, -0.5), (radius, 0.5), (0.0, 0.5)].map(|(x, y)| DVec2::new(x, y * height));
        Self::turned(&profile, PI * radius * radius * height)
    }

    /// The convex hull of the points; empty if they are flat.
    pub fn convex(points: &[DVec3]) -> Self {
        let hull = (points.iter().all(|point| point.is_finite()))
            .then(|| parry3d_f64::transformation::try_convex_hull(points).ok());
        let (corners, faces) = hull.flatten().unwrap_or_default();
        Self::from_convex_surface(faces.iter().map(|face| face.map(|index| corners[index as usize])))
    }

    /// Any triangles: split vertices are joined, faces turned outward and holes closed.
    pub fn mesh(triangles: &[Triangle]) -> Self {
        Self { surface: mending::closed_surface(triangles), ..Self::default() }
    }

    pub fn transformed(mut self, transform: DAffine3) -> Self {
        let determinant = transform.matrix3.determinant();
        for triangle in &mut self.surface {
            *triangle = triangle.map(|point| transform.transform_point3(point));
            if determinant < 0.0 {
                triangle.swap(1, 2);
            }
        }
        let scale = determinant.abs().cbrt();
        let rotation = transform.matrix3 / scale;
        let keeps_shape = (rotation * rotation.transpose()).abs_diff_eq(glam::DMat3::IDENTITY, 1e-4);
        self.sphere = (self.sphere.filter(|_| keeps_shape))
            .map(|sphere| Sphere { center: transform.transform_point3(sphere.center), radius: sphere.radius * scale });
        self
    }

    fn from_convex_surface(surface: impl Iterator<Item = Triangle>) -> Self {
        Self { surface: surface.collect(), is_convex: true, sphere: None }
    }

    /// Turns a profile of (radius, height) points, from the bottom up, about y.
    fn turned(profile: &[DVec2], true_volume: f64) -> Self {
        let point = |ring: DVec2, side: u8| {
            let (sin, cos) = (TAU * f64::from(side % SIDES) / f64::from(SIDES)).sin_cos();
            DVec3::new(ring.x * sin, ring.y, ring.x * cos)
        };
        let facets = profile.windows(2).flat_map(|rings| {
            (0..SIDES).flat_map(move |side| {
                let [a, b] = [side, side + 1].map(|side| point(rings[0], side));
                let [d, c] = [side, side + 1].map(|side| point(rings[1], side));
                [[a, b, c], [a, c, d]]
            })
        });
        let solid = Self::from_convex_surface(facets);
        let widening = (true_volume / enclosed_volume(&solid.surface)).sqrt();
        solid.transformed(DAffine3::from_scale(DVec3::new(widening, 1.0, widening)))
    }
}
