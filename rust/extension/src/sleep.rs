//! When bodies try to go to sleep. Neighbours wake each other, so they all have to try in the same tick.

use godot::classes::Engine;
use godot::prelude::*;

/// In seconds.
const SHORTEST_BEAT: f32 = 0.5;

/// Whether this tick starts a `beat`, which is a whole number of the shortest. Beats thus fall on those that divide them.
pub fn is_on_beat(beat: f32, tick: f32) -> bool {
    let ticks = ((SHORTEST_BEAT / tick).round() * (beat / SHORTEST_BEAT)) as u64;
    Engine::singleton().get_physics_frames().is_multiple_of(ticks.max(1))
}
