//! The textures that hold the patches' numbers, in pages, so that only what has changed is uploaded.

use godot::classes::image::Format;
use godot::classes::{Image, Texture2DArray};
use godot::prelude::*;
use setpiece_shaders::{PATCH_SIDE, PATCHES_PER_PAGE};
use setpiece_waterfall_3d::{PatchShape, PatchStore, PatchWater};

const CELLS: usize = PATCH_SIDE * PATCH_SIDE;

pub struct PatchTextures {
    pub water: Pages<2>,
    pub shape: Pages<3>,
}

/// A layer for each page, and in that `PLANES` rows for each patch.
pub struct Pages<const PLANES: usize> {
    pub texture: Gd<Texture2DArray>,
    /// Each with whether it has been written since the last upload.
    pages: Vec<(PackedByteArray, bool)>,
    uploaded: usize,
}

impl PatchTextures {
    pub fn new() -> Self {
        Self { water: Pages::new(), shape: Pages::new() }
    }

    pub fn upload(&mut self) {
        self.water.upload();
        self.shape.upload();
    }
}

impl PatchStore for PatchTextures {
    fn water(&mut self, slot: u32) -> &mut PatchWater {
        self.water.patch(slot as usize)
    }

    fn shape(&mut self, slot: u32) -> &mut PatchShape {
        self.shape.patch(slot as usize)
    }
}

impl<const PLANES: usize> Pages<PLANES> {
    fn new() -> Self {
        Self { texture: Texture2DArray::new_gd(), pages: Vec::new(), uploaded: 0 }
    }

    fn patch(&mut self, slot: usize) -> &mut [[u32; CELLS]; PLANES] {
        let page = slot / PATCHES_PER_PAGE;
        if page >= self.pages.len() {
            let empty = || (PackedByteArray::from(vec![0; PATCHES_PER_PAGE * PLANES * CELLS * 4]), false);
            // The engine's arrays need two layers.
            self.pages.resize_with((page + 1).next_power_of_two().max(2), empty);
        }
        let (bytes, is_written) = &mut self.pages[page];
        *is_written = true;
        let planes = bytemuck::cast_slice_mut::<u8, u32>(bytes.as_mut_slice()).as_chunks_mut().0;
        &mut planes.as_chunks_mut().0[slot % PATCHES_PER_PAGE]
    }

    fn upload(&mut self) {
        let image = |bytes: &PackedByteArray| {
            Image::create_from_data(CELLS as i32, (PATCHES_PER_PAGE * PLANES) as i32, false, Format::RGBA8, bytes)
        };
        let has_grown = std::mem::replace(&mut self.uploaded, self.pages.len()) != self.pages.len();
        if has_grown {
            self.texture.create_from_images(&self.pages.iter().filter_map(|(bytes, _)| image(bytes)).collect());
        }
        for (layer, (bytes, is_written)) in self.pages.iter_mut().enumerate() {
            if std::mem::take(is_written) && !has_grown {
                self.texture.update_layer(image(bytes).as_ref(), layer as i32);
            }
        }
    }
}
