//! A rim's shape by the angle round its middle, so that two rims can be matched point for point.

use std::f32::consts::TAU;

use glam::{Affine3A, Quat, Vec2, Vec3};

use crate::cutting::RimVertex;
use crate::{Influences, Rim};

/// How much an edge's length adds to the angle that it spans, so that no two corners have the same.
const LENGTH_WEIGHT: f32 = 1e-3;

#[derive(Debug)]
pub(super) struct Outline {
    pub center: Vec3,
    /// From its own axes, where z is its normal.
    pub rotation: Quat,
    /// In the order of the rim's edges, which is that of rising angle.
    pub corners: Vec<Corner>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Corner {
    /// From 0 to a full turn. Where the rim doubles back it goes on rising, and so is not the true one.
    pub angle: f32,
    /// Its position and normal are in the outline's axes.
    pub vertex: RimVertex,
}

/// A point on an edge of an [`Outline`], in the outline's axes.
pub(super) struct OutlinePoint {
    pub position: Vec3,
    /// The skin's.
    pub normal: Vec3,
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
        let place = |vertex: &RimVertex| RimVertex {
            position: rotation.inverse() * (transform.transform_point3(vertex.position) - center),
            normal: rotation.inverse() * transform.transform_vector3(vertex.normal).normalize_or_zero(),
            ..*vertex
        };
        let mut vertices: Vec<_> = rim.outline.iter().map(place).collect();
        if edges(&vertices).map(|[from, to]| from.perp_dot(to)).sum::<f32>() < 0.0 {
            vertices.reverse();
        }
        let mut corners: Vec<_> = rising_angles(&vertices)
            .into_iter()
            .zip(vertices)
            .map(|(angle, vertex)| Corner { angle, vertex })
            .collect();
        corners.sort_by(|a, b| a.angle.total_cmp(&b.angle));
        let is_sound = corners.len() > 2 && corners.iter().all(|corner| corner.angle.is_finite());
        is_sound.then_some(Self { center, rotation, corners })
    }

    /// The number of the last corner that is not past an angle.
    pub fn corner_before(&self, angle: f32) -> usize {
        let (angle, count) = (angle.rem_euclid(TAU), self.corners.len());
        (self.corners.partition_point(|corner| corner.angle <= angle) + count - 1) % count
    }

    /// Where the ray from its middle at an angle meets it.
    pub fn at(&self, angle: f32) -> OutlinePoint {
        let first = self.corner_before(angle);
        let [from, to] = [first, first + 1].map(|index| self.corners[index % self.corners.len()]);
        let [before, after] =
            [from, to].map(|end| (end.angle - angle).sin().abs() * end.vertex.position.truncate().length());
        let (fraction, [from, to]) =
            (if before > 0.0 { before / (before + after) } else { 0.0 }, [from.vertex, to.vertex]);
        OutlinePoint {
            position: from.position.lerp(to.position, fraction),
            normal: from.normal.lerp(to.normal, fraction).normalize_or_zero(),
            ends: [from.weights, to.weights],
            fraction,
        }
    }

    /// From its own axes to the space that it is in.
    pub fn place(&self, position: Vec3) -> Vec3 {
        self.center + self.rotation * position
    }
}

fn edges(ring: &[RimVertex]) -> impl Iterator<Item = [Vec2; 2]> + Clone {
    ring.iter().zip(ring.iter().cycle().skip(1)).map(|(from, to)| [from, to].map(|end| end.position.truncate()))
}

/// Angles that rise once round an anticlockwise ring, and lie as near to its vertices' true ones as they can.
fn rising_angles(ring: &[RimVertex]) -> Vec<f32> {
    let perimeter: f32 = edges(ring).map(|[from, to]| from.distance(to)).sum();
    let steps = edges(ring).map(|[from, to]| {
        from.perp_dot(to).atan2(from.dot(to)).max(0.0) + LENGTH_WEIGHT * from.distance(to) / perimeter
    });
    let scale = TAU / steps.clone().sum::<f32>();
    let angles: Vec<f32> = steps.scan(0.0, |sum, step| Some(std::mem::replace(sum, *sum + scale * step))).collect();
    let errors = ring.iter().zip(&angles).map(|(it, &angle)| Vec2::from_angle(-angle).rotate(it.position.truncate()));
    let start = errors.sum::<Vec2>().to_angle();
    angles.into_iter().map(|angle| (start + angle + TAU) % TAU).collect()
}
