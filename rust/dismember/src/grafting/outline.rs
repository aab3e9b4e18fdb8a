//! A rim's shape by the angle round its middle, so that two rims can be matched point for point.

use glam::{Affine3A, Quat, Vec2, Vec3};

use crate::{Influences, Rim};

#[derive(Debug)]
pub(super) struct Outline {
    pub center: Vec3,
    /// From its own axes, where z is its normal.
    pub rotation: Quat,
    /// Each vertex's angle, its place in those axes and its weights, by rising angle.
    points: Vec<(f32, Vec3, Influences)>,
}

/// A point on an edge of an [`Outline`].
pub(super) struct OutlinePoint {
    /// In the outline's axes.
    pub position: Vec3,
    ends: [Influences; 2],
    fraction: f32,
}

impl OutlinePoint {
    /// Each bone that moves it, with its weight. Some come twice.
    pub fn weights(&self) -> impl Iterator<Item = (usize, f32)> {
        self.ends[0].scaled(1.0 - self.fraction).chain(self.ends[1].scaled(self.fraction))
    }
}

impl Outline {
    /// `transform` takes the rim to the space that the outline is in. `None` if the cut went through no skin.
    pub fn new(rim: &Rim, transform: Affine3A, rotation: Quat) -> Option<Self> {
        let center = transform.transform_point3(rim.center);
        let place = |&(position, weights): &(Vec3, Influences)| {
            let position = rotation.inverse() * (transform.transform_point3(position) - center);
            (position.truncate().to_angle(), position, weights)
        };
        let mut points: Vec<_> = rim.outline.iter().map(place).collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        (points.len() > 2 && points.iter().all(|point| point.1.is_finite())).then_some(Self {
            center,
            rotation,
            points,
        })
    }

    /// Its vertices, in its own axes.
    pub fn corners(&self) -> impl Iterator<Item = Vec3> {
        self.points.iter().map(|point| point.1)
    }

    /// The same with each vertex moved along its ray.
    pub fn with_corners(&self, moved: impl Fn(Vec3) -> Vec3) -> Self {
        let points = self.points.iter().map(|&(angle, position, weights)| (angle, moved(position), weights));
        Self { points: points.collect(), ..*self }
    }

    /// Where a ray from its middle meets it.
    pub fn toward(&self, direction: Vec2) -> OutlinePoint {
        let (angle, count) = (direction.to_angle(), self.points.len());
        let next = self.points.partition_point(|point| point.0 < angle);
        let [(_, from, first), (_, to, second)] = [next + count - 1, next].map(|index| self.points[index % count]);
        let [before, after] = [from, to].map(|end| end.truncate().perp_dot(direction).abs());
        let fraction = if before + after > 0.0 { before / (before + after) } else { 0.0 };
        OutlinePoint { position: from.lerp(to, fraction), ends: [first, second], fraction }
    }

    /// From its own axes to the space that it is in.
    pub fn place(&self, position: Vec3) -> Vec3 {
        self.center + self.rotation * position
    }
}
