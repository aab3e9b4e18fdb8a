//! Draws the water of all roots that share a look, in three draw calls.

use glam::{Vec2, Vec4};
use godot::prelude::*;
use setpiece_waterfall::{Bounds, Fall, Route, Stream, film_thickness};

use super::instances::{Instance, Instances};
use super::style::WaterfallStyle;

/// The shaders' patterns repeat after this many seconds, which keeps their clock precise.
const CLOCK_PERIOD: f64 = 1000.0;
/// Steps along a fall's arc.
const FALL_STEPS: u16 = 24;

/// What roots must have in common to be drawn together.
#[derive(Clone, PartialEq)]
pub struct Layer {
    pub canvas: Rid,
    pub z_index: i32,
    pub style: Option<Gd<WaterfallStyle>>,
}

pub struct Batch {
    pub layer: Layer,
    style: Gd<WaterfallStyle>,
    shown_colors: Option<[(&'static str, Color); 3]>,
    route_count: usize,
    streams: Instances,
    falls: Instances,
    foam: Instances,
}

impl Batch {
    pub fn new(layer: Layer) -> Self {
        Self {
            streams: Instances::new("waterfall_stream", 1, &layer, 0),
            falls: Instances::new("waterfall_fall", FALL_STEPS, &layer, 1),
            foam: Instances::new("waterfall_foam", 1, &layer, 2),
            style: layer.style.clone().unwrap_or_else(WaterfallStyle::new_gd),
            shown_colors: None,
            route_count: 0,
            layer,
        }
    }

    pub fn route_count(&self) -> usize {
        self.route_count
    }

    pub fn fill<'a>(&mut self, routes: impl Iterator<Item = &'a Route>) {
        let (mut streams, mut falls, mut foam) = (Vec::new(), Vec::new(), Vec::new());
        let mut bounds = Bounds::default();
        self.route_count = 0;
        for route in routes {
            self.route_count += 1;
            // Spray reaches a few widths past the water.
            let widest = route.falls.iter().map(|fall| fall.width).fold(0.0, f32::max);
            bounds = bounds.union(route.bounds.grown(4.0 * widest + 32.0));
            falls.extend(route.falls.iter().map(fall_instance));
            foam.extend(route.falls.iter().filter_map(landing_foam));
            for stream in &route.streams {
                add_stream(stream, route.run_speed, &mut streams);
                foam.extend(dam_foam(stream));
            }
        }
        self.streams.show(&streams, bounds);
        self.falls.show(&falls, bounds);
        self.foam.show(&foam, bounds);
    }

    pub fn animate(&mut self, clock: f64) {
        let colors = self.style.bind().colors();
        let changed_colors = if self.shown_colors.replace(colors) == Some(colors) { &[][..] } else { &colors };
        for instances in [&mut self.streams, &mut self.falls, &mut self.foam] {
            instances.set_uniform("clock", clock % CLOCK_PERIOD);
            changed_colors.iter().for_each(|(name, color)| instances.set_uniform(name, *color));
        }
    }
}

fn pair(first: Vec2, second: Vec2) -> Vec4 {
    Vec4::new(first.x, first.y, second.x, second.y)
}

fn fall_instance(fall: &Fall) -> Instance {
    [
        pair(fall.path.origin, fall.path.velocity),
        Vec4::new(fall.path.acceleration.y, fall.duration, fall.width, fall.side),
        pair(fall.normal, Vec2::ZERO),
    ]
}

fn landing_foam(fall: &Fall) -> Option<Instance> {
    /// Water that lands at this speed foams fully. A step between two bodies makes none.
    const FULL_SPLASH_SPEED: f32 = 350.0;
    let impact = -fall.path.velocity_at(fall.duration).dot(fall.normal);
    let strength = (impact / FULL_SPLASH_SPEED).min(1.0) * (fall.duration * 8.0).min(1.0);
    (strength > 0.1).then(|| foam_instance(fall.path.position(fall.duration), fall.normal, fall.width, strength))
}

fn dam_foam(stream: &Stream) -> Option<Instance> {
    let end = stream.points.last().filter(|_| stream.dammed)?;
    Some(foam_instance(end.position, Vec2::NEG_Y, film_thickness(end.flow), 0.5))
}

fn foam_instance(position: Vec2, normal: Vec2, width: f32, strength: f32) -> Instance {
    [pair(position, normal), Vec4::new(width, strength, 0.0, 0.0), Vec4::ZERO]
}

/// One instance per edge, mitred to its neighbours.
fn add_stream(stream: &Stream, speed: f32, instances: &mut Vec<Instance>) {
    let points = &stream.points;
    let Some(last) = points.len().checked_sub(1) else { return };
    let up =
        |edge: usize| -stream.side * (points[edge + 1].position - points[edge].position).normalize_or_zero().perp();
    let top = |index: usize| {
        let (before, after) = (up(index.saturating_sub(1)), up(index.min(last - 1)));
        (before + after) / (1.0 + before.dot(after)).max(0.5)
    };
    let length = |edge: usize| points[edge].position.distance(points[edge + 1].position);
    let total: f32 = (0..last).map(length).sum();
    // Distances count back from the end, where the fall's own pattern starts.
    let mut to_end = total;
    for edge in 0..last {
        let thickness = film_thickness(points[edge].flow);
        instances.push([
            pair(points[edge].position, points[edge + 1].position),
            pair(top(edge) * thickness, top(edge + 1) * thickness),
            Vec4::new(to_end, total, thickness, speed),
        ]);
        to_end -= length(edge);
    }
}
