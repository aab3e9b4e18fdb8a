//! Where one source's water goes.

mod tracer;

use glam::Vec2;

use crate::{Bounds, ColliderId, Level, Trajectory};

/// A route stops growing here, so that no level can make it take long.
pub const MOST_FALLS: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Source {
    pub position: Vec2,
    pub velocity: Vec2,
    /// px²/s.
    pub flow: f32,
    pub width: f32,
    pub mask: u32,
    pub catch_all: bool,
    /// Downward, and above zero.
    pub gravity: f32,
    /// The speed of water on a surface.
    pub run_speed: f32,
    /// How far a fall drops before it counts as gone.
    pub reach: f32,
}

/// One stretch of free fall.
#[derive(Clone, Copy, Debug)]
pub struct Fall {
    pub path: Trajectory,
    pub duration: f32,
    pub flow: f32,
    pub width: f32,
    /// 1 if it spills to the right, -1 to the left, 0 if it leaves no surface.
    pub side: f32,
    pub source: Option<ColliderId>,
    pub collider: Option<ColliderId>,
    /// The normal of what it lands on; zero if it lands on nothing.
    pub normal: Vec2,
}

#[derive(Clone, Copy, Debug)]
pub struct StreamPoint {
    pub position: Vec2,
    /// The flow from here to the next point.
    pub flow: f32,
}

/// One wet stretch of an outline, in the direction of flow. Falls that land on it add to its flow.
#[derive(Clone, Debug)]
pub struct Stream {
    pub collider: ColliderId,
    /// 1 if it runs to the right, -1 to the left.
    pub side: f32,
    pub points: Vec<StreamPoint>,
    /// Whether it ends at a wall or in a hollow, and not in a fall.
    pub dammed: bool,
}

#[derive(Default)]
pub struct Route {
    /// The source's own first, then from the top down.
    pub falls: Vec<Fall>,
    pub streams: Vec<Stream>,
    /// The flow that each landing brings to a catcher, before absorption.
    pub inflows: Vec<(ColliderId, f32)>,
    /// The flow that ends at walls and in hollows.
    pub dammed_flow: f32,
    /// A change to the level outside these cannot change the route.
    pub bounds: Bounds,
    pub run_speed: f32,
}

/// How thick `flow` is drawn. A square root keeps a trickle visible and a torrent in proportion.
pub fn film_thickness(flow: f32) -> f32 {
    0.28 * flow.sqrt()
}

impl Route {
    /// Follows the source's water to its ends. A source with no flow, or a setting that is not
    /// finite, gives an empty route.
    pub fn trace(level: &Level, source: &Source) -> Self {
        let is_positive = |value: f32| value > 0.0 && value < 1e9;
        let is_near = |vector: Vec2| vector.length() < 1e9;
        if [source.flow, source.width, source.gravity, source.run_speed, source.reach].into_iter().all(is_positive)
            && is_near(source.position)
            && is_near(source.velocity)
        {
            tracer::trace(level, source)
        } else {
            Self::default()
        }
    }

    /// The water's velocity at `point`, or zero where it is dry.
    pub fn velocity_at(&self, point: Vec2) -> Vec2 {
        let in_stream = self.streams.iter().flat_map(|stream| stream.points.windows(2)).find_map(|pair| {
            let (from, span) = (pair[0].position, pair[1].position - pair[0].position);
            let nearest = from + span * ((point - from).dot(span) / span.length_squared()).clamp(0.0, 1.0);
            (nearest.distance(point) <= film_thickness(pair[0].flow)).then(|| span.normalize() * self.run_speed)
        });
        let in_fall = || {
            self.falls.iter().find_map(|fall| {
                let time = fall.path.nearest_time(point, fall.duration);
                (fall.path.position(time).distance(point) <= fall.width / 2.0).then(|| fall.path.velocity_at(time))
            })
        };
        in_stream.or_else(in_fall).unwrap_or(Vec2::ZERO)
    }
}
