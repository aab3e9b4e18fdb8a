//! Follows water along one outline, one way, until it leaves or is stopped.

use glam::Vec2;

use crate::level::Hit;
use crate::outline::{Edge, Way};
use crate::{Level, Trajectory};

/// The sine of 2°. Water spreads both ways over anything flatter.
pub(crate) const FLAT: f32 = 0.035;
/// Water clears a step this low, as between bodies that were placed side by side by hand.
const STEP: Vec2 = Vec2::new(0.0, -0.5);
/// How far from a wall water falls, so that it does not land on the wall.
pub(crate) const CLEARANCE: f32 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum End {
    /// It falls from here, in this direction.
    Spills { from: Vec2, direction: Vec2 },
    /// It meets a wall or rising ground.
    Dammed,
}

pub(crate) struct Run {
    pub way: Way,
    /// From where the water lands to the end.
    pub points: Vec<Vec2>,
    pub last_edge: usize,
    pub end: End,
}

impl Run {
    pub fn follow(level: &Level, mask: u32, landing: Hit, start: Vec2, mut edge: Edge) -> Self {
        let mut points = vec![start];
        // The water's path is one unbroken line from where it landed, so it cannot slip into a solid.
        let (mut on_surface, mut above) = (start, start);
        // This ends: a closed loop cannot face up all the way round.
        let end = loop {
            let ahead = Trajectory::line(above, edge.to + STEP + Vec2::X * edge.way.sign() * CLEARANCE);
            if let Some(obstacle) = level.cast(&ahead, 0.0..=1.0, mask, Some(landing)) {
                points.push(on_surface.lerp(edge.to, obstacle.time));
                let short_of_it = ahead.position((obstacle.time - CLEARANCE / ahead.velocity.length()).max(0.0));
                break match carries_on(&level.edge(obstacle, edge.way)) {
                    true => End::Spills { from: short_of_it, direction: edge.direction() },
                    false => End::Dammed,
                };
            }
            (on_surface, above) = (edge.to, ahead.position(1.0));
            points.push(on_surface);
            let next = edge.next();
            if !carries_on(&next) {
                break end_at_corner(&edge, &next, above);
            }
            edge = next;
        };
        Self { way: edge.way, points, last_edge: edge.index, end }
    }
}

fn carries_on(edge: &Edge) -> bool {
    edge.faces_up() && edge.descent() > -FLAT
}

fn end_at_corner(edge: &Edge, next: &Edge, from: Vec2) -> End {
    /// The cosine of 15°. A gentler corner is part of a curve, whose facets must not steer the fall.
    const CURVED: f32 = 0.966;
    let turns_outward = next.direction().dot(edge.outward()) > 1e-4;
    if turns_outward || next.faces_up() {
        return End::Dammed;
    }
    let is_curve = edge.direction().dot(next.direction()) > CURVED;
    End::Spills { from, direction: if is_curve { Vec2::Y } else { edge.direction() } }
}
