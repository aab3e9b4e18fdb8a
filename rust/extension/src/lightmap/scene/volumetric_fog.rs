//! Lets volumetric fog die away before a blend switches it off.
//!
//! Godot mixes each frame's fog with the last, so it lags behind its density. And in the first frame without it, Godot
//! draws the sky white, as far as `volumetric_fog_sky_affect` allows.

use godot::classes::Engine;
use godot::prelude::*;

use super::copies::ResourceCopy;

const SWITCH: &str = "volumetric_fog_enabled";
/// At the default reprojection amount of 0.9, these leave 0.1% of the fog.
const FRAMES: i32 = 64;

#[derive(Default)]
pub struct VolumetricFadeOut {
    /// The last frame that was drawn with the fog on in the blend, until the fade has ended.
    last_frame: Option<i32>,
}

impl VolumetricFadeOut {
    /// For an environment's copy, before each frame is drawn.
    pub fn apply(&mut self, environment: &mut ResourceCopy) {
        let given = environment.values().iter().rfind(|value| value.names[0] == SWITCH);
        let frame = Engine::singleton().get_frames_drawn();
        let is_on = given.map(|given| given.value.booleanize());
        let age = self.last_frame.map(|last| frame.wrapping_sub(last));
        match (is_on, age) {
            (Some(false), Some(age @ ..=FRAMES)) => {
                let strength = if age < FRAMES { "volumetric_fog_density" } else { "volumetric_fog_sky_affect" };
                environment.copy.set(SWITCH, &(age < FRAMES).to_variant());
                environment.copy.set(strength, &0.0.to_variant());
                return;
            }
            (_, Some(2..)) => environment.show(environment.values().to_vec()),
            _ => {}
        }
        self.last_frame = (is_on == Some(true)).then_some(frame);
    }
}
