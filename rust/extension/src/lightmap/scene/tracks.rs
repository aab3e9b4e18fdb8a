//! Fades the values that the states give for lights, emission, the environment and the rest.

use std::cell::RefCell;

use glam::Vec3;
use godot::prelude::*;
use setpiece_lightmap::{Contribution, sum_light};

use super::color_correction::ColorCorrectionMix;
use super::keys::{Key, Keys};
use super::property::{PropertyRef, PropertySlot};
use crate::util::convert::from_linear;

/// One property's values in the states that give it.
pub enum PropertyTrack {
    Light(LightTrack),
    Mean(MeanTrack),
    /// An effect is on while any part of it shows. The keys are 0 and 1.
    Switch {
        setting: PropertyRef,
        keys: Keys,
    },
}

/// Light adds, and takes the states' tints.
pub struct LightTrack {
    pub strength: PropertyRef,
    pub color: Option<PropertyRef>,
    pub switch: Option<PropertyRef>,
    /// States, each with a linear colour and a strength.
    pub lights: Vec<(usize, (Vec3, f32))>,
}

/// Anything but light is averaged.
pub struct MeanTrack {
    pub setting: PropertyRef,
    pub keys: Keys,
    /// A node's own value. A resource keeps its own, so that is read when it is needed.
    pub own: Variant,
    /// Whether null is a value of it, as it is of a texture.
    pub may_be_null: bool,
    pub fade: Option<Box<EffectFade>>,
    /// For the colour correction, which has a mix of its textures during a fade.
    pub color_correction: Option<Box<RefCell<Option<ColorCorrectionMix>>>>,
}

/// What holds for a property of an effect, such as fog, that is on in some states only.
pub struct EffectFade {
    pub switch: Keys,
    /// The values while the effect shows. States in which it is off have the neutral value, or no say.
    pub keys: Keys,
    /// The fog's mode, for its density. Godot draws one mode at a time, so the density is 0 where that changes.
    pub modes: Option<Keys>,
}

impl PropertyTrack {
    pub fn settings(&self) -> impl Iterator<Item = &PropertyRef> {
        match self {
            Self::Light(track) => [Some(&track.strength), track.color.as_ref(), track.switch.as_ref()],
            Self::Mean(MeanTrack { setting, .. }) | Self::Switch { setting, .. } => [Some(setting), None, None],
        }
        .into_iter()
        .flatten()
    }

    /// The states that it depends on, some more than once.
    pub fn states(&self) -> Vec<usize> {
        match self {
            Self::Light(track) => track.lights.iter().map(|(state, _)| *state).collect(),
            Self::Switch { keys, .. } => keys.states().collect(),
            Self::Mean(track) => {
                let of_fade = track.fade.iter().flat_map(|fade| [&fade.switch].into_iter().chain(&fade.modes));
                of_fade.chain([&track.keys]).flat_map(Keys::states).collect()
            }
        }
    }

    pub fn show(&self, contributions: &[Contribution], mut show: impl FnMut(&PropertyRef, Variant)) {
        match self {
            Self::Light(track) => track.show(contributions, show),
            Self::Switch { setting, keys } => {
                if let Some(share) = blend_given(keys, contributions) {
                    show(setting, share.booleanize().to_variant());
                }
            }
            Self::Mean(track) => {
                if let Some(value) = track.blend(contributions) {
                    show(&track.setting, value);
                }
            }
        }
    }
}

impl LightTrack {
    fn show(&self, contributions: &[Contribution], mut show: impl FnMut(&PropertyRef, Variant)) {
        let (sum, energy) = sum_light(self.lights.iter().map(|&(state, light)| (light, contributions[state].light())));
        show(&self.strength, energy.to_variant());
        if let Some(color) = &self.color
            && energy != 0.0
        {
            // Rounding would otherwise change the colour of a lamp that is only dimmed.
            let is_same = |(_, (color, _)): &&(usize, (Vec3, f32))| color.abs_diff_eq(sum, 1e-6);
            let exact = self.lights.iter().find(is_same).map_or(sum, |(_, (color, _))| *color);
            show(color, from_linear(exact).to_variant());
        }
        // A dark light would still draw shadows, and a switched material would compile a shader.
        if let Some(switch) = &self.switch {
            show(switch, (energy != 0.0 || switch.owner.slot != PropertySlot::Node).to_variant());
        }
    }
}

impl MeanTrack {
    fn blend(&self, contributions: &[Contribution]) -> Option<Variant> {
        let mut own =
            if self.setting.owner.slot == PropertySlot::Node { self.own.clone() } else { self.setting.read() };
        if own.is_nil() && !self.may_be_null {
            own = self.setting.default_value();
        }
        let own = (self.may_be_null || !own.is_nil()).then_some(&own);
        // While an effect is off, its properties have the states' own values, for a capture to find.
        let fade = self.fade.as_ref().filter(|fade| fade.is_on(contributions));
        let faded = fade.and_then(|fade| fade.blend(contributions, own));
        let keys = fade.filter(|_| faded.is_some()).map_or(&self.keys, |fade| &fade.keys);
        let mixed = self.color_correction.as_ref().and_then(|mix| mix_textures(mix, keys.shares(contributions, own)));
        mixed.or(faded).or_else(|| self.keys.blend(contributions, |_, key| key.or_own(own)))
    }
}

/// `None` unless more than one texture has a share.
fn mix_textures(mix: &RefCell<Option<ColorCorrectionMix>>, shares: Vec<(&Variant, f32)>) -> Option<Variant> {
    let (textures, shares): (Vec<Variant>, Vec<f32>) =
        shares.into_iter().filter(|(_, share)| *share > 0.0).map(|(texture, share)| (texture.clone(), share)).unzip();
    let mut mix = mix.borrow_mut();
    mix.take_if(|mix| !mix.is_of(&textures));
    (textures.len() > 1).then(|| mix.get_or_insert_with(|| ColorCorrectionMix::new(textures)).show(&shares))?
}

impl EffectFade {
    fn is_on(&self, contributions: &[Contribution]) -> bool {
        blend_given(&self.switch, contributions).is_some_and(|share| share.booleanize())
    }

    fn blend(&self, contributions: &[Contribution], own: Option<&Variant>) -> Option<Variant> {
        let Some((modes, shown_mode)) =
            self.modes.as_ref().and_then(|modes| Some((modes, blend_given(modes, contributions)?)))
        else {
            return self.keys.blend(contributions, |_, key| key.or_own(own));
        };
        let has_other_mode = |state| matches!(modes.of_state(state), Some(Key::Value(mode)) if *mode != shown_mode);
        let zero = 0.0.to_variant();
        let density = self
            .keys
            .blend(contributions, |state, key| if has_other_mode(state) { Some(&zero) } else { key.or_own(own) });
        let (_, share) = modes.shares(contributions, None).into_iter().find(|(mode, _)| **mode == shown_mode)?;
        Some((density?.try_to::<f32>().ok()? * (2.0 - 1.0 / share).max(0.0)).to_variant())
    }
}

/// The blend of keys that all have values.
fn blend_given(keys: &Keys, contributions: &[Contribution]) -> Option<Variant> {
    keys.blend(contributions, |_, key| key.or_own(None))
}
