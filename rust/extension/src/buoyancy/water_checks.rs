//! What a 2D and a 3D volume share: their checks.

use std::fmt::Display;

use glam::Vec3A;
use godot::prelude::*;
use setpiece_buoyancy::{Flow, Water};

use super::wave_set::WaveSet;
use crate::report;

const LARGEST: f32 = 1e9;

/// Reports a size that cannot be used.
pub fn accepts_size(node: &Node, lengths: &[f32], size: impl Display, old: impl Display) -> bool {
    let is_usable = lengths.iter().all(|length| (0.0..=LARGEST).contains(length));
    if !is_usable {
        report::error(node, format_args!("`size` cannot be {size}, so it stays {old}. Give lengths of 0 or more."));
    }
    is_usable
}

/// For a point that is nowhere, or too far out for the waves' sines, the water at the origin.
pub fn flow_at(water: &Water, point: Vec3A) -> Flow {
    let flow = point.abs().cmplt(Vec3A::splat(LARGEST)).all().then(|| water.flow_at(point));
    flow.filter(|flow| (flow.velocity * flow.height).is_finite()).unwrap_or_else(|| water.flow_at(Vec3A::ZERO))
}

/// `own` are further faults, each with whether it holds.
pub fn water_faults(
    is_flat: bool,
    density: f32,
    mask: u32,
    waves: Option<&Gd<WaveSet>>,
    own: &[(bool, &str)],
) -> Vec<String> {
    let faults = [
        (is_flat, "Its `size` or its scale has a length of 0, so there is no water. Make it larger."),
        (density == 0.0, "`density` is 0, so nothing floats. Set it back to its default."),
        (mask == 0, "`collision_mask` is empty, so nothing floats. Tick the layers of your bodies."),
        (
            waves.is_some_and(|waves| waves.bind().has_too_many()),
            "`waves` lists more than 32, so the rest are not used. Remove some.",
        ),
    ];
    own.iter().chain(&faults).filter(|fault| fault.0).map(|fault| fault.1.to_owned()).collect()
}
