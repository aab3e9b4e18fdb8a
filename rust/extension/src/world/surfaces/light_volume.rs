//! Feeds `light_volume.gdshaderinc`: the blended probes over one water, as a small 3D texture.

use std::rc::{Rc, Weak};
use std::sync::Arc;

use glam::Vec3;
use godot::classes::image::Format;
use godot::classes::{Image, ImageTexture3D};
use godot::prelude::*;
use setpiece_lightmap::{LightProbes, LightVolumeLayout, LightVolumeTexels, PROBE_FADE};
use smallvec::SmallVec;

use crate::util::background::BackgroundTask;
use crate::util::blended_probes::BlendedProbes;
use crate::util::convert::{ToEngine, ToGlam};
use crate::util::nodes::Handle;
use crate::util::probe_light::{self, PlacedProbes};
use crate::util::shaders::set_uniform;

/// In metres. Water takes the light of the air so far over it, since probes under it may lie in the ground.
pub const AIR: f32 = 0.5;
/// A layout is waited for once it has taken so many frames.
const MAX_DELAY: u32 = 2;

/// Does nothing while no blend has probes near the water.
#[derive(Default)]
pub struct LightVolume {
    shown: Option<Volume>,
    /// The old volume is shown until this is ready.
    pending: Option<PendingLayout>,
    /// The materials that have the uniforms of `shown`.
    materials: SmallVec<[Rid; 4]>,
}

/// What a layout is made from.
struct Coverage {
    /// The global box of the air over the water, as far as any bake reaches.
    area: Aabb,
    bakes: Vec<(Weak<BlendedProbes>, Transform3D)>,
}

struct PendingLayout {
    coverage: Coverage,
    task: BackgroundTask<LightVolumeLayout>,
    frames: u32,
}

struct Volume {
    coverage: Coverage,
    layout: BackgroundTask<LightVolumeLayout>,
    texels: LightVolumeTexels,
    /// For each bake, the revision that was last read, and the luminance under its open sky.
    revisions: Vec<usize>,
    skies: Vec<f32>,
    texture: Gd<ImageTexture3D>,
}

impl LightVolume {
    /// For each frame. `node` is any in the water's world, and `water` gives its global box.
    pub fn draw(
        &mut self,
        node: Handle<Node3D>,
        water: impl FnOnce() -> Aabb,
        materials: impl IntoIterator<Item = Rid>,
    ) {
        // An old texture lives until the materials have let go of it.
        let replaced = match bakes_over(node, water) {
            Some((area, bakes)) => self.lay_out(area, &bakes).map(|volume| self.shown.replace(volume)),
            None => {
                self.pending = None;
                self.shown.take().map(Some)
            }
        };
        let new_sky = self.shown.as_mut().and_then(|volume| {
            let sky = volume.sky();
            volume.update();
            Some(volume.sky()).filter(|new| *new != sky)
        });
        let told = std::mem::replace(&mut self.materials, materials.into_iter().collect());
        for &material in &self.materials {
            if replaced.is_some() || !told.contains(&material) {
                self.shown.as_ref().map_or_else(|| take_from(material), |volume| volume.give_to(material));
            } else if let Some(sky) = new_sky {
                set_uniform(material, "light_volume_sky", sky);
            }
        }
    }

    /// Starts a layout if the one that is shown will not do. Returns a new volume once that is ready.
    fn lay_out(&mut self, area: Aabb, bakes: &[PlacedProbes]) -> Option<Volume> {
        if self.pending.is_none() && !self.shown.as_ref().is_some_and(|shown| shown.coverage.serves(area, bakes)) {
            self.pending = Some(PendingLayout::new(area, bakes));
        }
        self.pending.take_if(PendingLayout::advance).map(Volume::new)
    }
}

/// The bakes that reach the air over a water, and the box of the part that they reach.
fn bakes_over(node: Handle<Node3D>, water: impl FnOnce() -> Aabb) -> Option<(Aabb, Vec<PlacedProbes>)> {
    let mut bakes = probe_light::probes_beside(node);
    if bakes.is_empty() {
        return None;
    }
    // In steps, so that water that rises or drifts is seldom laid out anew.
    let (water, step) = (water(), Vector3::new(2.0, 0.5, 2.0));
    let (min, max) = ((water.position / step).floor() * step, ((water.end() / step).floor() + Vector3::ONE) * step);
    let air = Aabb::new(min + Vector3::UP * AIR, max - min);
    let part =
        |bake: &PlacedProbes| bake.global_bounds().grow(PROBE_FADE).intersect(air).filter(|part| part.is_finite());
    bakes.retain(|bake| air.is_finite() && part(bake).is_some());
    Some((bakes.iter().filter_map(part).reduce(Aabb::merge)?, bakes))
}

impl Coverage {
    /// A waterfall's box changes often, so one that is somewhat too large will do.
    fn serves(&self, area: Aabb, bakes: &[PlacedProbes]) -> bool {
        let is_known = |bake: &PlacedProbes| {
            self.bakes.iter().any(|(known, at)| known.as_ptr() == Rc::as_ptr(&bake.light) && *at == bake.transform)
        };
        let fits = self.area.grow(1e-3).encloses(area) && self.area.volume() <= 3.0 * area.volume();
        fits && bakes.len() == self.bakes.len() && bakes.iter().all(is_known)
    }
}

impl PendingLayout {
    fn new(area: Aabb, bakes: &[PlacedProbes]) -> Self {
        let bounds: Vec<_> = bakes.iter().map(|bake| bake.light.placed_at(bake.transform)).collect();
        let probes: Vec<Arc<LightProbes>> = bakes.iter().map(|bake| Arc::clone(&bake.light.probes)).collect();
        let task = BackgroundTask::new(move || {
            let probes: Vec<&LightProbes> = probes.iter().map(Arc::as_ref).collect();
            LightVolumeLayout::new(area.position.to_glam(), area.end().to_glam(), &bounds, &probes)
        });
        let bakes = bakes.iter().map(|bake| (Rc::downgrade(&bake.light), bake.transform)).collect();
        Self { coverage: Coverage { area, bakes }, task, frames: 0 }
    }

    /// Counts a frame. Returns whether the layout is to be taken now.
    fn advance(&mut self) -> bool {
        self.frames += 1;
        self.frames > MAX_DELAY || self.task.poll().is_some()
    }
}

impl Volume {
    fn new(PendingLayout { coverage, task: layout, .. }: PendingLayout) -> Self {
        let count = coverage.bakes.len();
        Self {
            coverage,
            texels: LightVolumeTexels::new(&layout),
            layout,
            revisions: vec![0; count],
            skies: vec![0.0; count],
            texture: ImageTexture3D::new_gd(),
        }
    }

    fn sky(&self) -> f32 {
        self.skies.iter().copied().fold(0.0, f32::max)
    }

    /// Reads the probes that have changed.
    fn update(&mut self) {
        struct Change {
            light: Rc<BlendedProbes>,
            within: Option<Aabb>,
            up: Vec3,
        }
        let change = |((bake, transform), known): (&(Weak<BlendedProbes>, Transform3D), &mut usize)| {
            let light = bake.upgrade().filter(|light| light.revision() != *known)?;
            let within = light.changed_since(std::mem::replace(known, light.revision()));
            Some(Change {
                light,
                within,
                up: (transform.basis.transposed() * Vector3::UP).to_glam().normalize_or(Vec3::Y),
            })
        };
        let changes: Vec<Option<Change>> = self.coverage.bakes.iter().zip(&mut self.revisions).map(change).collect();
        if self.has_texture() && changes.iter().all(Option::is_none) {
            return;
        }
        for (sky, change) in self.skies.iter_mut().zip(&changes) {
            if let Some(Change { light, up, .. }) = change {
                *sky =
                    light.under_open_sky(|probe| light.irradiance(probe, *up)).dot(Vec3::new(0.2126, 0.7152, 0.0722));
            }
        }
        let summed = self.texels.update(&self.layout, |probe| {
            let Change { light, within, up } = changes[probe.bake].as_ref()?;
            let point = light.probes.points[probe.index].to_engine();
            within.is_none_or(|within| within.contains_point(point)).then(|| light.irradiance(probe.index, *up))
        });
        if summed > 0 {
            self.upload();
        }
    }

    fn has_texture(&self) -> bool {
        self.texture.get_depth() > 1
    }

    fn upload(&mut self) {
        let size = self.layout.size.as_ivec3();
        let layers = self.texels.bits().chunks((4 * size.x * size.z) as usize);
        let image = |layer| {
            let bytes = PackedByteArray::from(bytemuck::cast_slice::<u16, u8>(layer));
            Image::create_from_data(size.x, size.z, false, Format::RGBAH, &bytes)
        };
        let images: Array<Gd<Image>> = layers.filter_map(image).collect();
        if self.has_texture() {
            self.texture.update(&images);
        } else {
            self.texture.create(Format::RGBAH, size.x, size.z, size.y, false, &images);
        }
    }

    fn give_to(&self, material: Rid) {
        let LightVolumeLayout { origin, cell, size, .. } = *self.layout;
        set_uniform(material, "has_light_volume", true);
        set_uniform(material, "light_volume", self.texture.get_rid());
        set_uniform(material, "light_volume_origin", (origin - 0.5 * cell - Vec3::Y * AIR).to_engine());
        set_uniform(material, "light_volume_scale", (cell * size.as_vec3()).recip().to_engine());
        set_uniform(material, "light_volume_sky", self.sky());
    }
}

fn take_from(material: Rid) {
    set_uniform(material, "has_light_volume", false);
    set_uniform(material, "light_volume", Variant::nil());
}
