//! One blended atlas, of light or of shadow, and the states' textures that go into it.

use std::sync::Arc;

use glam::{UVec2, Vec3};
use godot::classes::image::Format;
use godot::classes::rendering_device::{DataFormat, TextureType, TextureUsageBits};
use godot::classes::{
    Image, RdTextureFormat, RdTextureView, RenderingServer, Texture2DArray, Texture2DArrayRd, TextureLayered,
};
use godot::prelude::*;
use setpiece_lightmap::{AtlasContent, AtlasLayout, AtlasRole, AtlasTarget, Contribution, Scheduler};

use super::device::GpuDevice;
use super::render_thread::{on_render_thread, rendering_device};
use crate::lightmap::budget::Budget;

/// A blended atlas, and all that is needed to fill it.
pub struct AtlasMixer {
    device: GpuDevice,
    target: Arc<AtlasTarget<Rid>>,
    scheduler: Scheduler,
    /// The one that is shown comes first.
    atlases: Vec<WritableAtlas>,
}

/// A texture array that the device can write to.
struct WritableAtlas {
    texture: Gd<TextureLayered>,
}

impl AtlasMixer {
    /// The caller keeps the `textures` alive, which are numbered as in the scheduler's table.
    pub async fn new(
        device: GpuDevice,
        layout: &AtlasLayout,
        scheduler: Scheduler,
        textures: Vec<Rid>,
        budget: &Budget,
    ) -> Option<Self> {
        let (content, size) = (scheduler.table().content(), layout.size);
        let layers = layout.slices * content.layers_per_slice();
        let (mut atlases, mut rids) = (Vec::new(), [Rid::Invalid; 3]);
        for (role, rid) in [AtlasRole::Shown, AtlasRole::Cache, AtlasRole::Scratch].into_iter().zip(&mut rids) {
            if scheduler.needs(role) {
                // Compatibility uploads a blank image.
                budget
                    .spend(if device.has_compute { 0 } else { size.element_product() as usize * layers as usize / 500 })
                    .await;
                atlases.push(WritableAtlas::new(content, size, layers)?);
                *rid = atlases.last()?.texture.get_rid();
            }
        }
        let [shown, cache, scratch] = rids;
        let target = Arc::new(AtlasTarget { content, size, shown, cache, scratch, textures });
        let mixer = Self { device, target, scheduler, atlases };
        let first = mixer.scheduler.first_run()?;
        budget.spend(size_of_val(&first.job.table[..]) / 500).await;
        device.upload(shown, first);
        Some(mixer)
    }

    pub fn textures(&self) -> Array<Gd<TextureLayered>> {
        array![&self.atlases[0].texture]
    }

    /// `patched` has the weights of the terms that are in patches.
    pub fn mix(&mut self, contributions: &[Contribution], patched: &[Vec3]) {
        let mut weights = if self.target.content == AtlasContent::Shadowmask { Vec::new() } else { patched.to_vec() };
        self.scheduler.table().add_whole_weights(contributions, &mut weights);
        let runs = self.scheduler.update(&weights);
        if !runs.is_empty() {
            self.device.fill(Arc::clone(&self.target), runs);
        }
    }
}

impl Drop for AtlasMixer {
    fn drop(&mut self) {
        self.device.forget(self.target.shown);
    }
}

impl WritableAtlas {
    fn new(content: AtlasContent, size: UVec2, layers: u32) -> Option<Self> {
        let (image_format, data_format) = match content {
            AtlasContent::Shadowmask => (Format::RGBA8, DataFormat::R8G8B8A8_UNORM),
            _ => (Format::RGBAH, DataFormat::R16G16B16A16_SFLOAT),
        };
        let Some(mut device) = rendering_device() else {
            let blank = Image::create_empty(size.x as i32, size.y as i32, false, image_format)?;
            let mut texture = Texture2DArray::new_gd();
            texture.create_from_images(&vec![blank; layers as usize].into_iter().collect());
            return Some(Self { texture: texture.upcast() });
        };
        let mut format = RdTextureFormat::new_gd();
        format.set_texture_type(TextureType::TYPE_2D_ARRAY);
        format.set_format(data_format);
        format.set_width(size.x);
        format.set_height(size.y);
        // The RenderingServer refuses an array of one layer.
        format.set_array_layers(layers.max(2));
        format.set_usage_bits(
            TextureUsageBits::SAMPLING_BIT
                | TextureUsageBits::STORAGE_BIT
                | TextureUsageBits::CAN_COPY_FROM_BIT
                | TextureUsageBits::CAN_COPY_TO_BIT,
        );
        let image = Some(device.texture_create(&format, &RdTextureView::new_gd())).filter(Rid::is_valid)?;
        // No cell covers the space between charts, which MSAA may read at the edge of a triangle.
        on_render_thread(move || {
            rendering_device()
                .iter_mut()
                .for_each(|device| _ = device.texture_clear(image, Color::BLACK, 0, 1, 0, layers.max(2)));
        });
        let mut texture = Texture2DArrayRd::new_gd();
        texture.set_texture_rd_rid(image);
        // That is finished on the render thread.
        RenderingServer::singleton().force_sync();
        Some(Self { texture: texture.upcast() })
    }
}

impl Drop for WritableAtlas {
    fn drop(&mut self) {
        if let Ok(mut texture) = self.texture.clone().try_cast::<Texture2DArrayRd>() {
            let image = texture.get_texture_rd_rid();
            texture.set_texture_rd_rid(Rid::Invalid);
            on_render_thread(move || {
                rendering_device().iter_mut().for_each(|device| device.free_rid(image));
            });
        }
    }
}
