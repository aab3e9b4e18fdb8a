//! The patterns of fine ripples and of foam, which all waters share.

use std::cell::LazyCell;
use std::rc::Rc;
use std::sync::LazyLock;

use godot::classes::fast_noise_lite::{CellularReturnType, FractalType, NoiseType};
use godot::classes::image::Format;
use godot::classes::{FastNoiseLite, Image, NoiseTexture2D, Texture2DArray};
use godot::prelude::*;
use setpiece_shaders::PATTERN_SIDE;
use setpiece_water::patterns;

use crate::util::shaders::set_uniform;
use crate::util::shared::Shared;

const SIZE: i32 = 256;

thread_local! {
    static TEXTURES: Shared<(), Textures> = Shared::default();
}

pub struct Textures {
    ripples: Gd<NoiseTexture2D>,
    cells: Gd<NoiseTexture2D>,
    /// The wavelets and the foam of a volume, which are made when one is first drawn.
    sea: LazyCell<Gd<Texture2DArray>>,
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
        Self { ripples, cells: texture(&bubbles), sea: LazyCell::new(sea_patterns) }
    }

    pub fn give_to(&self, material: Rid) {
        set_uniform(material, "water_ripples", self.ripples.get_rid());
        set_uniform(material, "water_cells", self.cells.get_rid());
    }

    pub fn give_sea_to(&self, material: Rid) {
        set_uniform(material, "sea_patterns", self.sea.get_rid());
    }
}

fn sea_patterns() -> Gd<Texture2DArray> {
    /// Levels come and go, and the patterns take some milliseconds.
    static LAYERS: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| [patterns::wavelets(), patterns::foam()]);
    let image = |bytes: &Vec<u8>| {
        let side = PATTERN_SIDE as i32;
        let mut image = Image::create_from_data(side, side, false, Format::RGBA8, &bytes.as_slice().into())?;
        _ = image.generate_mipmaps();
        Some(image)
    };
    let mut texture = Texture2DArray::new_gd();
    _ = texture.create_from_images(&LAYERS.iter().filter_map(image).collect::<Array<_>>());
    texture
}

fn texture(noise: &Gd<FastNoiseLite>) -> Gd<NoiseTexture2D> {
    let mut texture = NoiseTexture2D::new_gd();
    texture.set_width(SIZE);
    texture.set_height(SIZE);
    texture.set_seamless(true);
    texture.set_noise(noise);
    texture
}
