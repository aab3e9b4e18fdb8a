//! Feeds `waves.gdshaderinc`, and the shore's and the wakes' files that it includes.

use std::rc::Rc;
use std::sync::Arc;

use glam::Vec2;
use godot::classes::image::Format;
use godot::classes::{Image, ImageTexture, Texture2DArray};
use godot::prelude::*;
use setpiece_water::{ShoreMap, WakeAtlas, Wakes, Waves};

use crate::util::convert::ToEngine;
use crate::util::shaders::{pack, set_uniform};
use crate::util::shared::Shared;

thread_local! {
    /// By the address of the map, which each holds.
    static SHORES: Shared<usize, ShoreTexture> = Shared::default();
}

struct ShoreTexture {
    map: Arc<ShoreMap>,
    texture: Gd<Texture2DArray>,
}

/// The textures of one water's shore and wakes.
#[derive(Default)]
pub struct WaveTextures {
    shore: Option<Rc<ShoreTexture>>,
    atlas: WakeAtlas,
    wakes: Option<Gd<ImageTexture>>,
    wake_revision: u64,
}

/// The waves of the open sea, which are all that 2D water has.
pub fn set(material: Rid, waves: Option<&Waves>, level: f32) {
    let terms = pack(waves.into_iter().flat_map(Waves::terms));
    set_uniform(material, "wave_count", terms.len() as i32);
    set_uniform(material, "wave_terms", terms);
    set_uniform(material, "wave_choppiness", waves.map_or(0.0, Waves::choppiness));
    set_uniform(material, "water_level", level);
}

impl WaveTextures {
    /// For each frame, before [`Self::give_to`].
    pub fn update(&mut self, waves: Option<&Waves>, wakes: Option<&Wakes>, eye: impl FnOnce() -> Vec2) {
        let shore = |map: &Arc<ShoreMap>| {
            SHORES.with(|all| all.get_or_make(Arc::as_ptr(map).addr(), || Rc::new(ShoreTexture::new(map))))
        };
        self.shore = waves.and_then(Waves::shore_terms).map(|terms| shore(terms.map));
        let Some(wakes) = wakes.filter(|wakes| !wakes.is_calm()) else {
            self.atlas = WakeAtlas::default();
            self.wakes = None;
            return;
        };
        if std::mem::replace(&mut self.wake_revision, wakes.revision()) == wakes.revision() && self.wakes.is_some() {
            self.atlas.origin = wakes.origin();
            return;
        }
        self.atlas.fill(wakes, eye());
        let (bytes, height) = (PackedByteArray::from(self.atlas.bytes()), self.atlas.height() as i32);
        let Some(image) = Image::create_from_data(WakeAtlas::WIDTH as i32, height, false, Format::RGH, &bytes) else {
            return;
        };
        match &mut self.wakes {
            Some(texture) if texture.get_height() == height => texture.update(&image),
            Some(texture) => texture.set_image(&image),
            None => self.wakes = ImageTexture::create_from_image(&image),
        }
    }

    pub fn has_wakes(&self) -> bool {
        self.wakes.is_some()
    }

    pub fn give_to(&self, material: Rid, waves: Option<&Waves>, level: f32) {
        set(material, waves, level);
        let terms = waves.and_then(Waves::shore_terms).zip(self.shore.as_ref());
        set_uniform(material, "has_shore", terms.is_some());
        if let Some((terms, shore)) = terms {
            let (origin, cell) = shore.map.placement();
            set_uniform(material, "shore_map", shore.texture.get_rid());
            set_uniform(material, "shore_placement", Vector4::new(origin.x, origin.y, cell, terms.rise));
            set_uniform(material, "shore_families", pack(terms.families));
            set_uniform(material, "shore_weights", pack(terms.weights));
        }
        set_uniform(material, "wake_level_count", self.atlas.cells.len() as i32);
        if let Some(texture) = &self.wakes {
            set_uniform(material, "wake_atlas", texture.get_rid());
            set_uniform(material, "wake_origin", self.atlas.origin.to_engine());
            set_uniform(material, "wake_cells", PackedFloat32Array::from(self.atlas.cells.as_slice()));
        }
    }
}

impl ShoreTexture {
    fn new(map: &Arc<ShoreMap>) -> Self {
        let image = |texels: Vec<u16>| {
            let bytes = PackedByteArray::from(bytemuck::cast_slice::<u16, u8>(&texels));
            Image::create_from_data(map.size().x, map.size().y, false, Format::RGBAH, &bytes)
        };
        let mut texture = Texture2DArray::new_gd();
        _ = texture.create_from_images(&map.half_float_layers().filter_map(image).collect::<Array<_>>());
        Self { map: Arc::clone(map), texture }
    }
}
