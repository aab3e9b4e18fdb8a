//! Measures the part of a hull that is under water.
//!
//! Each wet face stands for the column of water between it and the surface: plus where the face
//! looks down, minus where it looks up. Cuts along the surface or a wall hold no column, so
//! they need no caps.

use std::f64::consts::PI;
use std::ops::Add;

use glam::{DAffine3, DVec3};

use crate::clip::{HalfSpace, area_vector, fan};
use crate::solid::Sphere;
use crate::spatial::Resistance;
use crate::{Hull, Triangle, Water};

/// The wet part of a hull. Arms are from the centre of mass, in world axes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Wetting {
    pub volume: f64,
    /// The volume times its centre's arm.
    pub(crate) moment: DVec3,
    /// The mass of the displaced water.
    pub displaced_mass: f64,
    /// The displaced water's momentum, were it still flowing there.
    pub(crate) momentum: DVec3,
    pub(crate) area: f64,
    /// The wet faces' areas, each against motion along its normal.
    pub(crate) faces: Resistance,
    /// The area at the waterline, against vertical motion.
    pub(crate) waterplane: Resistance,
}

/// Room for clipping, kept between calls so that measuring allocates nothing.
type Polygons = [Vec<DVec3>; 2];

thread_local! {
    static POLYGONS: std::cell::RefCell<Polygons> = std::cell::RefCell::default();
}

impl Wetting {
    /// `pose` takes the hull to world space, without scale. `center_of_mass` is in world space.
    pub fn measure(hull: &Hull, pose: DAffine3, center_of_mass: DVec3, water: &Water) -> Self {
        if !water.reaches(pose.translation, hull.radius()) {
            return Self::default();
        }
        let pose = DAffine3 { translation: pose.translation - center_of_mass, ..pose };
        let mut planes = [HalfSpace { normal: DVec3::Y, offset: water.center.y - center_of_mass.y }; 5];
        let mut count = 1;
        for wall in
            water.walls(center_of_mass).into_iter().filter(|wall| wall.distance(pose.translation) > -hull.radius())
        {
            planes[count] = wall;
            count += 1;
        }
        let mut wetting = Self::below(hull, pose, &planes[..count]);

        planes[0].offset = water.bottom() - center_of_mass.y;
        if planes[0].distance(pose.translation) < hull.radius() {
            let beneath = Self::below(hull, pose, &planes[..count]);
            wetting.volume -= beneath.volume;
            wetting.moment -= beneath.moment;
            wetting.area -= beneath.area;
            wetting.faces = wetting.faces + beneath.faces * -1.0;
        }
        if wetting.volume <= 1e-9 * hull.volume() {
            return Self::default();
        }
        wetting.displaced_mass = wetting.volume * water.density;
        wetting.momentum = water.current * wetting.displaced_mass;
        wetting
    }

    /// From the centre of mass to the centre of buoyancy; zero when dry.
    pub fn arm(&self) -> DVec3 {
        if self.volume > 0.0 { self.moment / self.volume } else { DVec3::ZERO }
    }

    /// The part inside `planes`, of which the first is the level and the others are walls.
    fn below(hull: &Hull, pose: DAffine3, planes: &[HalfSpace]) -> Self {
        let mut wetting = Self::default();
        let level = planes[0].offset;
        POLYGONS.with_borrow_mut(|[polygon, clipped]| {
            for part in &hull.parts {
                let sphere =
                    part.sphere.map(|sphere| Sphere { center: pose.transform_point3(sphere.center), ..sphere });
                let clears_walls =
                    |ball: &Sphere| planes[1..].iter().all(|wall| wall.distance(ball.center) <= -ball.radius);
                if let Some(sphere) = sphere.filter(clears_walls) {
                    wetting.add_sphere(sphere, level);
                    continue;
                }
                for triangle in &part.surface {
                    let corners = triangle.map(|point| pose.transform_point3(point));
                    if corners.iter().all(|corner| corner.y > level) {
                        continue;
                    }
                    if planes.len() == 1 && corners.iter().all(|corner| corner.y <= level) {
                        wetting.add_face(corners, level);
                        continue;
                    }
                    polygon.clear();
                    polygon.extend(corners);
                    for plane in planes {
                        plane.clip(polygon, clipped);
                        std::mem::swap(polygon, clipped);
                    }
                    fan(polygon).for_each(|face| wetting.add_face(face, level));
                }
            }
        });
        wetting
    }

    fn add_face(&mut self, face: Triangle, level: f64) {
        let (normal, area) = area_vector(face).normalize_and_length();
        self.area += area;
        // A third of the area that it shows from below.
        let share = -normal.y * area / 3.0;
        // The midpoints of the edges integrate any quadratic exactly.
        let midpoints = [face[0] + face[1], face[1] + face[2], face[2] + face[0]].map(|sum| sum * 0.5);
        self.faces.add_points(midpoints, normal, area);
        for point in midpoints {
            let column = (level - point.y) * share;
            self.volume += column;
            self.moment += point.with_y((level + point.y) / 2.0) * column;
            self.waterplane.add_vertical(point, share);
        }
    }

    fn add_sphere(&mut self, Sphere { center, radius }: Sphere, level: f64) {
        let draft = (level - center.y + radius).clamp(0.0, 2.0 * radius);
        let volume = PI * draft * draft * (radius - draft / 3.0);
        let drop = 0.75 * (2.0 * radius - draft).powi(2) / (3.0 * radius - draft);
        let area = 2.0 * PI * radius * draft;
        self.volume += volume;
        self.moment += (center - DVec3::Y * drop) * volume;
        self.area += area;
        // Every normal passes through the centre; this is the mean of their squared y over the wet cap.
        let rim = 1.0 - draft / radius;
        let vertical = (1.0 + rim + rim * rim) / 3.0;
        for (axis, share) in
            [(DVec3::Y, vertical), (DVec3::X, (1.0 - vertical) / 2.0), (DVec3::Z, (1.0 - vertical) / 2.0)]
        {
            self.faces.add_points([center], axis, area * share);
        }
        self.waterplane.add_vertical(center, PI * draft * (2.0 * radius - draft));
    }
}

impl Add for Wetting {
    type Output = Self;

    /// The parts in two waters that do not overlap.
    fn add(self, other: Self) -> Self {
        Self {
            volume: self.volume + other.volume,
            moment: self.moment + other.moment,
            displaced_mass: self.displaced_mass + other.displaced_mass,
            momentum: self.momentum + other.momentum,
            area: self.area + other.area,
            faces: self.faces + other.faces,
            waterplane: self.waterplane + other.waterplane,
        }
    }
}
