use glam::{Affine2, Vec2};
use slotmap::{SlotMap, new_key_type};

use crate::course::{Course, Node, Spout, Way};
use crate::level::{Ground, Solids, Surroundings, WORLD};
use crate::{BodyId, Bounds, Surface};

new_key_type! {
    pub struct SourceId;
}

/// The settings of a source, and so of the water downstream. Where several meet, the strongest one's hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Source {
    /// The water leaves from this body's origin.
    pub body: BodyId,
    /// It turns with the body.
    pub velocity: Vec2,
    /// px²/s.
    pub flow: f32,
    pub width: f32,
    pub mask: u32,
    pub catch_all: bool,
    /// Downward, and above zero.
    pub gravity: f32,
    /// The speed of water on a flat, above zero.
    pub run_speed: f32,
    /// How far water falls or runs in one stretch before it counts as gone.
    pub reach: f32,
    /// kg/px².
    pub density: f32,
}

pub(crate) type Springs = SlotMap<SourceId, Spring>;

/// A source at work.
pub(crate) struct Spring {
    pub source: Source,
    pub link: Option<Node>,
    pub blocked_by: Option<BodyId>,
    pub surroundings: Surroundings,
}

/// Whether a source there is finite and within the world, so that it can give water.
pub fn is_usable_origin(transform: Affine2) -> bool {
    transform.is_finite() && WORLD.holds(Bounds::at(transform.translation).grown(2.0))
}

impl Source {
    pub(crate) fn is_caught_by(&self, surface: Surface) -> bool {
        surface.catches.unwrap_or(self.catch_all)
    }

    pub(crate) fn falling(&self) -> Solids {
        Solids { mask: self.mask, resting_on: None }
    }

    pub(crate) fn resting_on(&self, body: BodyId) -> Solids {
        Solids { mask: self.mask, resting_on: Some(body) }
    }
}

impl Spring {
    pub fn new(source: Source) -> Self {
        Self { source, link: None, blocked_by: None, surroundings: Surroundings::default() }
    }

    /// Where its water starts, unless it is off or inside a solid.
    pub fn course(&mut self, ground: &mut Ground) -> Option<Course> {
        let source = &self.source;
        let transform = ground.level.bodies.get(source.body)?.transform;
        let place = Bounds::at(transform.translation).grown(2.0);
        self.blocked_by = None;
        if source.flow <= 0.0 || source.width <= 0.0 || !is_usable_origin(transform) {
            return None;
        }
        let solids = source.resting_on(source.body);
        ground.look(&mut self.surroundings, place, solids);
        let view = self.surroundings.view(ground.level, solids);
        // A source that was snapped onto a wall or a ceiling starts just beside it.
        let around = |point: Vec2| [0.2, -0.2].into_iter().find_map(|step| view.body_around(point + step));
        let mut tries =
            [Vec2::ZERO, Vec2::Y, Vec2::X, -Vec2::X, -Vec2::Y].into_iter().map(|step| place.center() + step);
        let Some(origin) = tries.find(|point| around(*point).is_none()) else {
            self.blocked_by = around(place.center());
            return None;
        };
        let velocity = transform.transform_vector2(source.velocity).normalize_or_zero() * source.velocity.length();
        Some(Course { body: source.body, way: Way::Spill(Spout { origin, velocity, side: 0.0, wanders: false }) })
    }
}
