//! The patterns of fine ripples and of foam, which all waters share.

use std::rc::Rc;

use godot::classes::fast_noise_lite::{CellularReturnType, FractalType, NoiseType};
use godot::classes::{FastNoiseLite, NoiseTexture2D};
use godot::prelude::*;

use crate::util::shaders::set_uniform;
use crate::util::shared::Shared;

const SIZE: i32 = 256;

thread_local! {
    static TEXTURES: Shared<(), Textures> = Shared::default();
}

pub struct Textures {
    ripples: Gd<NoiseTexture2D>,
    cells: Gd<NoiseTexture2D>,
}

impl Textures {
    pub fn shared() -> Rc<Self> {
        TEXTURES.with(|textures| textures.get_or_make((), || Rc::new(Self::new())))
    }

    fn new() -> Self {
        let mut swell = FastNoiseLite::new_gd();
        swell.set_frequency(0.022);
        swell.set_fractal_octaves(3);
        let mut ripples = texture(&swell);
        ripples.set_as_normal_map(true);
        ripples.set_bump_strength(6.0);

        let mut bubbles = FastNoiseLite::new_gd();
        bubbles.set_noise_type(NoiseType::CELLULAR);
        bubbles.set_cellular_return_type(CellularReturnType::DISTANCE);
        bubbles.set_fractal_type(FractalType::NONE);
        bubbles.set_frequency(0.04);
        Self { ripples, cells: texture(&bubbles) }
    }

    pub fn give_to(&self, material: Rid) {
        set_uniform(material, "water_ripples", self.ripples.get_rid());
        set_uniform(material, "water_cells", self.cells.get_rid());
    }
}

fn texture(noise: &Gd<FastNoiseLite>) -> Gd<NoiseTexture2D> {
    let mut texture = NoiseTexture2D::new_gd();
    texture.set_width(SIZE);
    texture.set_height(SIZE);
    texture.set_seamless(true);
    texture.set_noise(noise);
    texture
}
