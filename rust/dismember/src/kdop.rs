use glam::{Affine3A, Mat3, Vec3, vec3};
use parry3d_f64::transformation::try_convex_hull;

/// The axes, face diagonals and space diagonals of a cube.
const DIRECTIONS: [Vec3; 13] = [
    Vec3::X,
    Vec3::Y,
    Vec3::Z,
    vec3(1.0, 1.0, 0.0),
    vec3(1.0, -1.0, 0.0),
    vec3(1.0, 0.0, 1.0),
    vec3(1.0, 0.0, -1.0),
    vec3(0.0, 1.0, 1.0),
    vec3(0.0, 1.0, -1.0),
    vec3(1.0, 1.0, 1.0),
    vec3(1.0, 1.0, -1.0),
    vec3(1.0, -1.0, 1.0),
    vec3(1.0, -1.0, -1.0),
];

/// A 26-DOP: it stands for any number of points by their outermost ones in 26 directions.
#[derive(Clone, Debug)]
pub struct Kdop {
    /// The lowest and the highest point along each direction, with its height.
    extremes: [[(f32, Vec3); 2]; 13],
}

impl Default for Kdop {
    fn default() -> Self {
        Self { extremes: [[(f32::INFINITY, Vec3::ZERO), (f32::NEG_INFINITY, Vec3::ZERO)]; 13] }
    }
}

impl Kdop {
    /// Widens it to hold a point. One that is not finite is passed over.
    pub fn add(&mut self, point: Vec3) {
        if point.is_finite() {
            self.widen(DIRECTIONS.map(|direction| [(direction.dot(point), point); 2]));
        }
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.widen(other.extremes);
    }

    fn widen(&mut self, candidates: [[(f32, Vec3); 2]; 13]) {
        for ([lowest, highest], [low, high]) in self.extremes.iter_mut().zip(candidates) {
            if low.0 < lowest.0 {
                *lowest = low;
            }
            if high.0 > highest.0 {
                *highest = high;
            }
        }
    }

    /// Its outermost points. Some come more than once.
    pub fn points(&self) -> impl Iterator<Item = Vec3> + Clone {
        self.extremes.as_flattened().iter().filter(|extreme| extreme.0.is_finite()).map(|(_, point)| *point)
    }

    /// Its outermost points, in another space.
    pub fn transformed_points(&self, transform: Affine3A) -> impl Iterator<Item = Vec3> + Clone {
        self.points().map(move |point| transform.transform_point3(point))
    }

    /// Whether it holds no point.
    pub fn is_empty(&self) -> bool {
        !self.extremes[0][0].0.is_finite()
    }

    /// The centre and the size of its box; zero if it is empty.
    pub fn center_and_size(&self) -> (Vec3, Vec3) {
        let [min, max] = [0, 1].map(|end| Vec3::from_array([0, 1, 2].map(|axis| self.extremes[axis][end].1[axis])));
        (min.midpoint(max), max - min)
    }

    /// Roughly how far outside it the point lies; 0 inside.
    pub(crate) fn distance_to(&self, point: Vec3) -> f32 {
        let gaps = self.extremes.iter().zip(DIRECTIONS).map(|([lowest, highest], direction)| {
            (lowest.0 - direction.dot(point)).max(direction.dot(point) - highest.0) / direction.length()
        });
        gaps.fold(0.0, f32::max)
    }

    /// Whether the two come within `distance` of each other. It errs toward true.
    pub(crate) fn intersects_loosened(&self, distance: f32, other: &Self) -> bool {
        (self.extremes.iter().zip(&other.extremes).zip(DIRECTIONS))
            .all(|((a, b), direction)| (a[0].0 - b[1].0).max(b[0].0 - a[1].0) < distance * direction.length())
    }

    /// Roughly how far apart the two are. It is negative if they overlap.
    pub(crate) fn gap_to(&self, other: &Self) -> f32 {
        let gaps = (self.extremes.iter().zip(&other.extremes).zip(DIRECTIONS))
            .map(|((a, b), direction)| (a[0].0 - b[1].0).max(b[0].0 - a[1].0) / direction.length());
        gaps.fold(f32::MIN, f32::max)
    }

    /// Whether the line between two points comes within about `margin` of it.
    pub(crate) fn intersects_segment(&self, [from, to]: [Vec3; 2], margin: f32) -> bool {
        let (mut entry, mut exit) = (0.0_f32, 1.0_f32);
        for ([lowest, highest], direction) in self.extremes.iter().zip(DIRECTIONS) {
            let (start, rise) = (direction.dot(from), direction.dot(to - from));
            let rise = if rise == 0.0 { 1e-30 } else { rise };
            let [a, b] = [lowest.0 - margin, highest.0 + margin].map(|height| (height - start) / rise);
            entry = entry.max(a.min(b));
            exit = exit.min(a.max(b));
        }
        entry <= exit
    }

    pub(crate) fn hull(&self) -> ConvexPart {
        ConvexPart::from_points(self.points(), self.center_and_size().0)
    }
}

impl Extend<Vec3> for Kdop {
    fn extend<T: IntoIterator<Item = Vec3>>(&mut self, points: T) {
        points.into_iter().for_each(|point| self.add(point));
    }
}

impl FromIterator<Vec3> for Kdop {
    fn from_iter<T: IntoIterator<Item = Vec3>>(points: T) -> Self {
        let mut kdop = Self::default();
        kdop.extend(points);
        kdop
    }
}

/// The convex hull of some points, as a body of even density.
#[derive(Clone, Debug, Default)]
pub struct ConvexPart {
    /// The hull's vertices.
    pub corners: Vec<Vec3>,
    /// Its volume, which is 0 if it is flat.
    pub volume: f32,
    /// Its centroid.
    pub center: Vec3,
    /// The mean of `r rᵀ` over it, with `r` from its centre.
    pub covariance: Mat3,
}

impl ConvexPart {
    /// The corners of a core that every collision shape has. Jolt refuses a sliver.
    pub fn core_round(center: Vec3) -> impl Iterator<Item = Vec3> {
        /// In metres.
        const RADIUS: f32 = 0.002;
        Vec3::AXES.into_iter().flat_map(move |axis| [center + RADIUS * axis, center - RADIUS * axis])
    }

    /// The hull of some points, of which `middle` is any one in their midst.
    pub(crate) fn from_points(points: impl Iterator<Item = Vec3>, middle: Vec3) -> Self {
        let mut offsets = Vec::new();
        for offset in points.map(|point| (point - middle).as_dvec3().to_array().into()) {
            if !offsets.contains(&offset) {
                offsets.push(offset);
            }
        }
        let (corners, faces) = try_convex_hull(&offsets).unwrap_or_default();
        let corners: Vec<Vec3> = corners.iter().map(|corner| corner.to_array().map(|x| x as f32).into()).collect();
        let (mut volume, mut first, mut second) = (0.0, Vec3::ZERO, Mat3::ZERO);
        for [a, b, c] in faces.iter().map(|face| face.map(|corner| corners[corner as usize])) {
            let pyramid = a.dot(b.cross(c)) / 6.0;
            volume += pyramid;
            first += (a + b + c) * pyramid / 4.0;
            second += [a, b, c, a + b + c].map(|corner| outer(corner, corner)).iter().sum::<Mat3>() * (pyramid / 20.0);
        }
        let corners = corners.iter().map(|corner| corner + middle).collect();
        if !volume.is_normal() {
            return Self { corners, volume: 0.0, center: middle, covariance: Mat3::ZERO };
        }
        let center = first / volume;
        Self {
            corners,
            volume: volume.abs(),
            center: middle + center,
            covariance: second / volume - outer(center, center),
        }
    }
}

/// `a bᵀ`.
pub(crate) fn outer(a: Vec3, b: Vec3) -> Mat3 {
    Mat3::from_cols(a * b.x, a * b.y, a * b.z)
}
