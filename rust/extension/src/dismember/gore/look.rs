//! What a character is made of, and the switch for gore in the whole game.

use std::sync::atomic::{AtomicBool, Ordering};

use godot::classes::{Material, ProjectSettings, Shader, ShaderMaterial};
use godot::prelude::*;
use setpiece_dismember::blood::Liquid;

use crate::util::shaders;

const SETTING: &str = "setpiece/dismemberment/gore";

static IS_ENABLED: AtomicBool = AtomicBool::new(true);

/// For when the library is loaded.
pub fn register_setting() {
    let mut settings = ProjectSettings::singleton();
    if !settings.has_setting(SETTING) {
        settings.set_setting(SETTING, &true.to_variant());
    }
    settings.set_initial_value(SETTING, &true.to_variant());
    settings.set_as_basic(SETTING, true);
    set_gore_enabled(settings.get_setting_with_override(SETTING).booleanize());
}

pub fn is_gore_enabled() -> bool {
    IS_ENABLED.load(Ordering::Relaxed)
}

pub fn set_gore_enabled(is_enabled: bool) {
    IS_ENABLED.store(is_enabled, Ordering::Relaxed);
}

/// What a piece shows where it is cut or wounded. A graft keeps its donor's.
#[derive(Clone, PartialEq)]
pub struct Look {
    pub cap_material: Gd<Material>,
    /// False for a machine, which is no gore.
    pub is_flesh: bool,
    pub liquid: Option<Liquid>,
}

impl Look {
    /// Flesh that does not bleed.
    pub fn dry(cap_material: Gd<Material>) -> Self {
        Self { cap_material, is_flesh: true, liquid: None }
    }

    /// Whether the game has turned it off.
    pub fn is_censored(&self) -> bool {
        self.is_flesh && !is_gore_enabled()
    }

    pub fn shown_cap(&self) -> Gd<Material> {
        let plain = self.is_censored().then(|| shaders::load_own("effects/plain_cap.tres")).flatten();
        plain.unwrap_or_else(|| self.cap_material.clone())
    }

    pub fn shown_liquid(&self) -> Option<Liquid> {
        self.liquid.filter(|_| !self.is_censored())
    }

    /// The cap's material if it has the addon's shader, which draws in front of the caps of clothes.
    pub fn stock_cap(&self) -> Option<Gd<ShaderMaterial>> {
        let material = self.shown_cap().try_cast::<ShaderMaterial>().ok()?;
        (material.get_shader() == shaders::load_own::<Shader>("shaders/limb_cap.gdshader")).then_some(material)
    }
}
