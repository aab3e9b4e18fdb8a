use std::ops::RangeInclusive;

use glam::{Affine2, Vec2};

use crate::{Bounds, Trajectory};

const EDGES_PER_CHUNK: usize = 16;

/// One closed loop of a collider's boundary, in the collider's space. Edge `i` starts at point `i`.
pub(crate) struct Outline {
    points: Vec<Vec2>,
    /// Bounds of runs of edges, so that a cast passes over most of a long outline.
    chunks: Vec<Bounds>,
}

impl Outline {
    pub fn new(points: Vec<Vec2>) -> Self {
        let chunk = |first: usize| {
            let last = (first + EDGES_PER_CHUNK).min(points.len());
            Bounds::around((first..=last).map(|index| points[index % points.len()])).grown(0.01)
        };
        Self { chunks: (0..points.len()).step_by(EDGES_PER_CHUNK).map(chunk).collect(), points }
    }

    pub fn bounds(&self) -> Bounds {
        self.chunks.iter().copied().fold(Bounds::default(), Bounds::union)
    }

    /// The time and the edge at which `path`, in the collider's space, first enters.
    pub fn cast(&self, path: &Trajectory, times: RangeInclusive<f32>) -> Option<(f32, usize)> {
        let reach = path.bounds(*times.start(), *times.end());
        let count = self.points.len();
        (self.chunks.iter().enumerate())
            .filter(|(_, chunk)| chunk.touches(reach))
            .flat_map(|(chunk, _)| chunk * EDGES_PER_CHUNK..((chunk + 1) * EDGES_PER_CHUNK).min(count))
            .filter_map(|edge| Some((path.enters_edge(self.points[edge], self.points[(edge + 1) % count])?, edge)))
            .filter(|(time, _)| times.contains(time))
            .min_by(|a, b| a.0.total_cmp(&b.0))
    }
}

/// A way along the upper side of an outline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Way {
    Left,
    Right,
}

impl Way {
    pub fn of(x: f32) -> Self {
        if x < 0.0 { Self::Left } else { Self::Right }
    }

    pub fn sign(self) -> f32 {
        if self == Self::Left { -1.0 } else { 1.0 }
    }

    pub fn opposite(self) -> Self {
        Self::of(-self.sign())
    }
}

/// One edge of an outline as it lies in the world, passed in one direction.
#[derive(Clone, Copy)]
pub(crate) struct Edge<'a> {
    outline: &'a Outline,
    transform: Affine2,
    pub index: usize,
    pub way: Way,
    pub from: Vec2,
    pub to: Vec2,
}

impl<'a> Edge<'a> {
    pub fn new(outline: &'a Outline, transform: Affine2, index: usize, way: Way) -> Self {
        let point = |index: usize| transform.transform_point2(outline.points[index % outline.points.len()]);
        let mut edge = Self { outline, transform, index, way, from: point(index), to: point(index + 1) };
        if !edge.follows_winding() {
            (edge.from, edge.to) = (edge.to, edge.from);
        }
        edge
    }

    /// A mirror turns the winding round.
    fn follows_winding(&self) -> bool {
        (self.way == Way::Right) == (self.transform.matrix2.determinant() > 0.0)
    }

    pub fn next(&self) -> Self {
        let count = self.outline.points.len();
        let step = if self.follows_winding() { 1 } else { count - 1 };
        Self::new(self.outline, self.transform, (self.index + step) % count, self.way)
    }

    pub fn facing(&self, way: Way) -> Self {
        Self::new(self.outline, self.transform, self.index, way)
    }

    pub fn direction(&self) -> Vec2 {
        (self.to - self.from).normalize_or_zero()
    }

    pub fn outward(&self) -> Vec2 {
        -self.way.sign() * self.direction().perp()
    }

    /// Whether water can lie on it: it is no wall and no overhang.
    pub fn faces_up(&self) -> bool {
        self.outward().y < -1e-3
    }

    /// The sine of its slope, positive where it leads down.
    pub fn descent(&self) -> f32 {
        self.direction().y
    }
}
