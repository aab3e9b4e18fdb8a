//! A floater, as the solver sees it.

use godot::obj::{Bounds, bounds};
use godot::prelude::*;

use super::hull::shapes::HullShapes;
use crate::util::nodes::Handle;
use setpiece_buoyancy::{DebugDraw, Tuning};

/// In kilograms.
pub const PASSENGER_MASS: f32 = 75.0;

/// What a floater asks for.
#[derive(Clone, Copy)]
pub struct FloaterSettings {
    pub enabled: bool,
    /// The mass for each unit of volume; 0 keeps the body's own.
    pub density: f32,
    pub can_swamp: bool,
    pub debug_draw: bool,
    pub tuning: Tuning,
    /// That of a character on it which has none of its own.
    pub passenger_mass: f32,
}

impl Default for FloaterSettings {
    fn default() -> Self {
        Self {
            enabled: true,
            density: 0.0,
            can_swamp: true,
            debug_draw: false,
            tuning: Tuning::default(),
            passenger_mass: PASSENGER_MASS,
        }
    }
}

pub trait FloaterNode: Inherits<Node> + Bounds<Declarer = bounds::DeclUser> {
    /// `None` if it is under no body.
    fn read(&self) -> Option<(FloaterSettings, HullShapes)>;
    fn draw_debug(&self, drawing: &DebugDraw);
}

/// Refers to a floater of either dimension.
#[derive(Clone, Copy)]
pub struct FloaterHandle {
    pub node: Handle<Node>,
    pub read: fn(Gd<Node>) -> Option<(FloaterSettings, HullShapes)>,
    pub draw_debug: fn(Gd<Node>, &DebugDraw),
}

impl FloaterHandle {
    pub fn new<T: FloaterNode>(floater: &Gd<T>) -> Self {
        Self {
            node: Handle::new(floater).upcast(),
            read: |node| node.cast::<T>().bind().read(),
            draw_debug: |node, drawing| node.cast::<T>().bind().draw_debug(drawing),
        }
    }
}
