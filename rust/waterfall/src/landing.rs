//! Decides which ways water goes from where it lands.

use glam::Vec2;

use crate::outline::{Edge, Way};
use crate::run::FLAT;

/// A share of landing water, and where on the outline it sets out.
pub(crate) struct Branch<'a> {
    pub start: Vec2,
    pub edge: Edge<'a>,
    pub share: f32,
}

/// The two ways from `point` on an edge that faces up. Their shares add up to 1; one may be 0.
/// `is_clear` says whether the straight way between two points is free of other colliders.
pub(crate) fn branches(
    edge: Edge,
    point: Vec2,
    velocity: Vec2,
    width: f32,
    is_clear: impl Fn(Vec2, Vec2) -> bool,
) -> [Branch; 2] {
    let downhill = if edge.descent() >= 0.0 { edge } else { edge.facing(edge.way.opposite()) };
    let uphill = downhill.facing(downhill.way.opposite());
    let split = |start, first, share, second| {
        [Branch { start, edge: first, share }, Branch { start, edge: second, share: 1.0 - share }]
    };

    // Water that only steps over to a neighbour keeps its way.
    let onward = edge.facing(Way::of(velocity.x));
    if velocity.x.abs() > velocity.y && onward.descent() > -FLAT {
        return split(point, onward, 1.0, onward.facing(onward.way.opposite()));
    }
    if let Some(near_side) = climb_to_crest(uphill, point, width / 2.0, is_clear) {
        // Each side gets the part of the fall's width that lies over it.
        let share = 0.5 + (point.x - near_side.to.x).abs() / width;
        return split(near_side.to, near_side.facing(downhill.way), share, near_side.next());
    }
    split(point, downhill, (0.5 + 0.5 * downhill.descent() / FLAT).min(1.0), uphill)
}

/// The last rising edge before a crest that lies less than `reach` to the side of `start`.
fn climb_to_crest(mut edge: Edge, start: Vec2, reach: f32, is_clear: impl Fn(Vec2, Vec2) -> bool) -> Option<Edge> {
    let mut at = start;
    while (edge.to.x - start.x).abs() < reach && is_clear(at, edge.to) {
        let next = edge.next();
        if !next.faces_up() {
            return None;
        }
        if next.descent() > 1e-4 {
            return Some(edge);
        }
        (at, edge) = (edge.to, next);
    }
    None
}
