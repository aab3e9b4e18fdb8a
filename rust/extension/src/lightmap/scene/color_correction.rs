//! Fades between an environment's colour correction textures, through one that holds their mix.

use glam::UVec3;
use godot::classes::image::Format;
use godot::classes::{Image, ImageTexture, ImageTexture3D, Texture2D, Texture3D};
use godot::prelude::*;
use setpiece_lightmap::{ColorTable, ColorTableMixer};

/// Some textures, which are read at the start of a fade.
pub struct ColorCorrectionMix {
    sources: Vec<Variant>,
    /// `None` if they cannot be read, as with no renderer.
    mixer: Option<ColorTableMixer>,
    texture: Variant,
}

impl ColorCorrectionMix {
    /// A null among them stands for no correction.
    pub fn new(sources: Vec<Variant>) -> Self {
        let table = |source: &Variant| if source.is_nil() { Some(None) } else { read(source).map(Some) };
        let tables: Option<Vec<_>> = sources.iter().map(table).collect();
        Self { mixer: tables.map(|tables| ColorTableMixer::new(&tables)), sources, texture: Variant::nil() }
    }

    pub fn is_of(&self, sources: &[Variant]) -> bool {
        self.sources == sources
    }

    /// The texture, with a share of each source.
    pub fn show(&mut self, shares: &[f32]) -> Option<Variant> {
        let mixer = self.mixer.as_mut()?;
        if let Some(texels) = mixer.mix(shares) {
            let [width, height, depth] = mixer.size().as_ivec3().to_array();
            let image = |slice: &[u8]| Image::create_from_data(width, height, false, Format::RGBA8, &slice.into());
            let slices: Array<Gd<Image>> = texels.chunks(texels.len() / depth as usize).filter_map(image).collect();
            if let Ok(mut cube) = self.texture.try_to::<Gd<ImageTexture3D>>() {
                cube.update(&slices);
            } else if let Ok(mut curves) = self.texture.try_to::<Gd<ImageTexture>>() {
                curves.update(&slices.get(0)?);
            } else if depth == 1 {
                self.texture = ImageTexture::create_from_image(&slices.get(0)?).to_variant();
            } else {
                let mut cube = ImageTexture3D::new_gd();
                _ = cube.create(Format::RGBA8, width, height, depth, false, &slices);
                self.texture = cube.to_variant();
            }
        }
        Some(self.texture.clone())
    }
}

fn read(texture: &Variant) -> Option<ColorTable> {
    if let Ok(curves) = texture.try_to::<Gd<Texture2D>>() {
        let image = curves.get_image()?;
        return ColorTable::curves(texels_of(&image)?.get(..image.get_width() as usize)?.to_vec());
    }
    let cube = texture.try_to::<Gd<Texture3D>>().ok()?;
    let size = UVec3::from([cube.get_width(), cube.get_height(), cube.get_depth()].map(|side| side as u32));
    let slices: Option<Vec<_>> =
        cube.get_data().iter_shared().take(size.z as usize).map(|slice| texels_of(&slice)).collect();
    ColorTable::cube(size, slices?.concat())
}

fn texels_of(image: &Gd<Image>) -> Option<Vec<[u8; 4]>> {
    let mut image = image.duplicate_resource();
    if image.is_empty() || image.is_compressed() && image.decompress() != godot::global::Error::OK {
        return None;
    }
    image.clear_mipmaps();
    image.convert(Format::RGBA8);
    Some(image.get_data().as_slice().as_chunks().0.to_vec())
}
