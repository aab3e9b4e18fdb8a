//! Reads and writes the EXR files of bakes, and has the editor import them.

use glam::UVec2;
use godot::classes::image::Format;
use godot::classes::resource_loader::CacheMode;
use godot::classes::{
    ConfigFile, DirAccess, EditorInterface, FileAccess, Image, ProjectSettings, ResourceLoader, TextureLayered,
};
use godot::global::Error;
use godot::prelude::*;
use setpiece_lightmap::Atlas;

const COMPRESSION: &str = "compress/mode";
/// Godot's own choice for a lightmap.
const VRAM_COMPRESSED: i64 = 2;
const VRAM_UNCOMPRESSED: i64 = 3;

/// The texels that some textures were imported from, one after the other. `None` if a file is lost or has another size.
pub fn read(textures: &[Gd<TextureLayered>], is_directional: bool) -> Option<Atlas> {
    let mut atlas = Atlas { is_directional, ..Atlas::default() };
    for texture in textures {
        atlas.size = UVec2::new(texture.get_width() as u32, texture.get_height() as u32);
        let file = Some(texture.get_path()).filter(|file| FileAccess::file_exists(file))?;
        let image = Image::load_from_file(&ProjectSettings::singleton().globalize_path(&file));
        let mut image = image.filter(|image| {
            image.get_size() == Vector2i::new(texture.get_width(), texture.get_height() * texture.get_layers())
        })?;
        image.convert(Format::RGBH);
        atlas.texels.extend(
            image.get_data().as_slice().as_chunks::<6>().0.iter().map(|bytes| bytemuck::cast::<_, [u16; 3]>(*bytes)),
        );
    }
    Some(atlas)
}

/// Writes an atlas and its import settings. A new file is compressed as `model` is.
pub fn write(atlas: &Atlas, path: &str, model: Option<&str>) -> Option<()> {
    let rows = (atlas.texels.len() / atlas.size.x as usize) as i32;
    let bytes = PackedByteArray::from(bytemuck::cast_slice::<_, u8>(&atlas.texels));
    let image = Image::create_from_data(atlas.size.x as i32, rows, false, Format::RGBH, &bytes)?;
    let mode_of = |path: &str| {
        Some(settings(path))
            .filter(|file| file.has_section_key("params", COMPRESSION))?
            .get_value("params", COMPRESSION)
            .try_to()
            .ok()
    };
    let mode = mode_of(path).or_else(|| mode_of(model?)).unwrap_or(VRAM_COMPRESSED);
    write_settings(path, mode, rows / atlas.size.y as i32)?;
    (image.save_exr(path) == Error::OK).then_some(())
}

/// Has a file that is about to be baked imported with no compression, which takes long.
pub fn skip_compression(path: &str) {
    write_settings(path, VRAM_UNCOMPRESSED, 1);
}

fn settings(path: &str) -> Gd<ConfigFile> {
    let mut file = ConfigFile::new_gd();
    file.load(&format!("{path}.import"));
    file
}

fn write_settings(path: &str, mode: i64, layers: i32) -> Option<()> {
    let mut file = settings(path);
    file.set_value("remap", "importer", &"2d_array_texture".to_variant());
    file.set_value("remap", "type", &"CompressedTexture2DArray".to_variant());
    file.set_value("params", "mipmaps/generate", &false.to_variant());
    for (key, value) in [
        (COMPRESSION, mode),
        ("compress/channel_pack", 1),
        ("slices/horizontal", 1),
        ("slices/vertical", layers.into()),
    ] {
        file.set_value("params", key, &value.to_variant());
    }
    (file.save(&format!("{path}.import")) == Error::OK).then_some(())
}

/// Imports files that were written.
pub fn import(paths: &[String]) {
    if let Some(mut files) = EditorInterface::singleton().get_resource_filesystem().filter(|_| !paths.is_empty()) {
        paths.iter().for_each(|path| files.update_file(path));
        files.reimport_files(&paths.iter().map(GString::from).collect());
    }
}

pub fn load(path: &str) -> Option<Gd<TextureLayered>> {
    ResourceLoader::singleton().load_ex(path).cache_mode(CacheMode::REPLACE).done()?.try_cast().ok()
}

/// Deletes a file that a bake made, with its import settings.
pub fn remove(path: &str) {
    if DirAccess::remove_absolute(path) == Error::OK {
        EditorInterface::singleton().get_resource_filesystem().iter_mut().for_each(|files| files.update_file(path));
    }
    DirAccess::remove_absolute(&format!("{path}.import"));
}
