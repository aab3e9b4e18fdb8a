//! Water that runs along a line.

use std::sync::Arc;

use glam::{Vec2, Vec3A, Vec3Swizzles};
use parry3d_f64::bounding_volume::Aabb;
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy, BvhNode};

use crate::sample::{BoundaryPlanes, HalfSpace, WaterSample};
use crate::traits::WaterShape;

/// Water that runs along a course at one speed.
#[derive(Clone, Debug)]
pub struct River {
    /// Where it runs.
    pub course: Arc<RiverCourse>,
    /// Its speed from the first point toward the last, in m/s.
    pub speed: f32,
}

/// A channel of even width and depth along a polyline, which is the middle of its surface.
#[derive(Debug)]
pub struct RiverCourse {
    points: Vec<Vec3A>,
    /// The unit direction at each point.
    tangents: Vec<Vec3A>,
    /// Its segments seen from above, each by the index of its first point.
    segments: Bvh,
    width: f32,
    depth: f32,
    is_ring: bool,
    aabb: Aabb,
}

impl RiverCourse {
    /// A course through the points, or `None` if they have no length seen from above. It is a ring if it ends where it
    /// starts.
    pub fn new(mut points: Vec<Vec3A>, width: f32, depth: f32) -> Option<Self> {
        points.retain(|point| point.abs().cmplt(Vec3A::splat(1e9)).all());
        points.dedup_by(|a, b| a.xz().distance(b.xz()) < 1e-3);
        let last = points.len().checked_sub(1).filter(|&last| last > 0)?;
        let is_ring = points[0].distance(points[last]) < 1e-3;
        let heading = |segment: usize| (points[segment + 1] - points[segment]).normalize();
        let tangent = |index: usize| {
            let before = index.checked_sub(1).unwrap_or(if is_ring { last - 1 } else { 0 });
            let after = match index < last {
                true => index,
                false if is_ring => 0,
                false => last - 1,
            };
            (heading(before) + heading(after)).normalize_or(heading(after))
        };
        let from_above = |ends: &[Vec3A]| Aabb::from_points(ends.iter().map(|end| end.with_y(0.0).as_dvec3()));
        // The tree is built by the boxes' volumes, so they get a height.
        let leaves = points.windows(2).map(|ends| from_above(ends).add_half_extents(glam::DVec3::splat(1e-3)));
        let mut aabb = Aabb::from_points(points.iter().map(|point| point.as_dvec3()))
            .add_half_extents((Vec3A::new(width, 0.0, width) / 2.0).as_dvec3());
        aabb.mins.y -= f64::from(depth);
        Some(Self {
            tangents: (0..=last).map(tangent).collect(),
            segments: Bvh::from_iter(BvhBuildStrategy::Binned, leaves.enumerate()),
            points,
            width,
            depth,
            is_ring,
            aabb,
        })
    }

    /// Each point of its line, and the unit direction there.
    pub fn points(&self) -> impl Iterator<Item = (Vec3A, Vec3A)> {
        self.points.iter().copied().zip(self.tangents.iter().copied())
    }

    /// Its width and its depth.
    pub fn cross_section(&self) -> Vec2 {
        Vec2::new(self.width, self.depth)
    }

    /// How far along a segment its nearest point to `point` is, seen from above, from 0 to 1.
    fn fraction_along(&self, index: usize, point: Vec3A) -> f32 {
        let segment = (self.points[index + 1] - self.points[index]).xz();
        ((point - self.points[index]).xz().dot(segment) / segment.length_squared()).clamp(0.0, 1.0)
    }

    fn nearest_segment(&self, point: Vec3A) -> usize {
        let precise = point.xz().as_dvec2();
        let to_box = |node: &BvhNode, _| precise.max(node.mins().xz()).min(node.maxs().xz()).distance_squared(precise);
        let to_segment = |leaf: u32, _| {
            let index = leaf as usize;
            let offset = (self.points[index + 1] - self.points[index]) * self.fraction_along(index, point);
            Some(f64::from((point - self.points[index] - offset).xz().length_squared()))
        };
        self.segments.find_best(f64::MAX, to_box, to_segment).map_or(0, |(leaf, _)| leaf as usize)
    }
}

impl River {
    /// The end that its water leaves by, and the direction in which it does. A ring and still water have none.
    pub fn mouth(&self) -> Option<(Vec3A, Vec3A)> {
        let end = if self.speed > 0.0 { self.course.points.len() - 1 } else { 0 };
        let mouth = (self.course.points[end], self.course.tangents[end] * self.speed.signum());
        (self.speed != 0.0 && !self.course.is_ring).then_some(mouth)
    }
}

impl WaterShape for River {
    fn aabb(&self) -> Aabb {
        self.course.aabb
    }

    fn sample(&self, point: Vec3A, _radius: f32, boundaries: &mut BoundaryPlanes) -> WaterSample {
        let RiverCourse { ref points, ref tangents, width, depth, is_ring, .. } = *self.course;
        let index = self.course.nearest_segment(point);
        let fraction = self.course.fraction_along(index, point);
        let segment = points[index + 1] - points[index];
        let offset = point - (points[index] + segment * fraction);
        let tangent = tangents[index].lerp(tangents[index + 1], fraction).normalize_or(segment.normalize());
        let ahead = tangent.with_y(0.0).normalize_or(Vec3A::X);
        let slope = ahead.xz() * tangent.y / tangent.xz().length().max(0.1);

        let last = points.len() - 1;
        let is_past_an_end = !is_ring && ((index == 0 && fraction == 0.0) || (index + 1 == last && fraction == 1.0));
        // Outside a sharp bend the bank is an arc about the corner.
        let aside = match is_past_an_end || offset.xz().length() < 0.25 * width {
            true => ahead.cross(Vec3A::Y),
            false => offset.with_y(0.0).normalize(),
        };
        for normal in [aside, -aside] {
            boundaries.push(HalfSpace { normal, offset: width / 2.0 - normal.dot(offset) });
        }
        boundaries.push(HalfSpace { normal: Vec3A::NEG_Y, offset: offset.y + depth });
        for (end, side) in [(0, -1.0), (last, 1.0)] {
            let normal = tangents[end].with_y(0.0).normalize_or_zero() * side;
            let is_near = (point - points[end]).xz().length() < width && normal.dot(ahead) * side > 0.0;
            if !is_ring && (is_near || index == end.min(last - 1)) {
                boundaries.push(HalfSpace { normal, offset: normal.dot(points[end] - point) });
            }
        }
        // The pressure that turns the water in a bend turns what floats in it too.
        let bend = ((tangents[index + 1] - tangents[index]) / segment.length()).with_y(0.0);
        let acceleration = bend * self.speed * self.speed / (1.0 - bend.dot(offset)).max(0.2);
        let velocity = tangent * self.speed;
        WaterSample { height: point.y - offset.y, slope, velocity, acceleration, ..WaterSample::default() }
    }

    fn is_empty(&self) -> bool {
        let section = self.course.cross_section();
        !(section.is_finite() && section.min_element() > 0.0)
    }

    fn is_planar(&self) -> bool {
        false
    }

    /// The lowest, so that a river keeps its current in a lake.
    fn overlap_rank(&self) -> f32 {
        0.0
    }

    fn is_close_to(&self, other: &dyn WaterShape, _tolerance: f32) -> bool {
        let is_same = |other: &Self| Arc::ptr_eq(&self.course, &other.course) && self.speed == other.speed;
        other.downcast_ref().is_some_and(is_same)
    }
}
