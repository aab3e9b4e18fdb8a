//! Feeds `waves.gdshaderinc`.

use godot::prelude::*;
use setpiece_water::Waves;

use crate::util::shaders::{pack, set_uniform};

pub fn set(material: Rid, waves: Option<&Waves>, level: f32) {
    let terms = pack(waves.into_iter().flat_map(Waves::terms));
    set_uniform(material, "wave_count", terms.len() as i32);
    set_uniform(material, "wave_terms", terms);
    set_uniform(material, "wave_choppiness", waves.map_or(0.0, Waves::choppiness));
    set_uniform(material, "water_level", level);
}
