//! Draws the water: at most three draw calls for all roots that share a style.

mod batch;
mod instance;
mod layers;
mod packing;
mod pages;
mod pass;
mod surface;

use godot::prelude::*;
use setpiece_shaders::PATTERN_PERIOD;
use setpiece_waterfall::Batches;
use setpiece_waterfall_3d::{CollisionWorld, DRAW_LAYERS, FlowNetwork};

use batch::{Batch, Style};
use packing::Packer;
use pages::PatchTextures;
use surface::Diver;

use super::pools::Afloat;
use crate::util::cameras;
use crate::util::nodes::Handle;
use crate::util::units::to_vec3a;

/// In metres. A camera that is this near over a surface may have its near plane in the water.
const LENS_SIZE: f64 = 0.3;

pub struct Drawing {
    scenario: Rid,
    pub batches: Batches<Style, Batch>,
    pages: PatchTextures,
    /// Seconds of unpaused time, which scroll the water.
    clock: f64,
    phases: Vector4,
}

impl Drawing {
    pub fn new(scenario: Rid) -> Self {
        Self { scenario, batches: Batches::default(), pages: PatchTextures::new(), clock: 0.0, phases: Vector4::ONE }
    }

    pub fn advance_clock(&mut self, dt: f64, phases: [f64; 4]) {
        self.clock = (self.clock + dt) % PATTERN_PERIOD;
        self.phases = Vector4::from_array(phases.map(|phase| phase as f32));
        self.batches.all.iter_mut().for_each(|batch| batch.set_clock(self.clock, self.phases));
    }

    /// `root` is any node of the world.
    pub fn draw(
        &mut self,
        water: &mut FlowNetwork,
        colliders: &CollisionWorld,
        root: Option<Handle<Node3D>>,
        afloat: &Afloat,
    ) {
        let has_new_styles =
            self.batches.sort(|style| Batch::new(style.clone(), self.scenario, &self.pages, self.clock, self.phases));
        self.batches.all.iter_mut().for_each(Batch::follow_style);
        let has_depth = root.and_then(Handle::get).is_none_or(|root| cameras::have_depth_texture(&root));
        self.batches.all.iter_mut().for_each(|batch| batch.set_has_depth(has_depth));
        let is_changed = water.take_changed_layers();
        let layers: Vec<usize> = (0..DRAW_LAYERS).filter(|&layer| is_changed[layer] || has_new_styles).collect();
        if !layers.is_empty() && !self.batches.all.is_empty() {
            for &layer in &layers {
                self.batches.all.iter_mut().for_each(|batch| batch.clear(layer));
                water.draw(layer, colliders, &mut Packer { batches: &mut self.batches, layer, batch: None });
            }
            self.batches.all.iter_mut().for_each(|batch| batch.upload(&layers));
        }
        let has_new_patches = water.draw_patches(colliders, &mut self.pages) || has_new_styles;
        self.pages.upload();
        if has_new_patches {
            self.list_patches(water, colliders);
        }
        if has_new_patches || !layers.is_empty() {
            self.batches.all.iter_mut().for_each(Batch::find_bounds);
        }
        if let Some((root, node)) = root.and_then(|root| Some((root, root.get()?))) {
            self.batches.all.iter_mut().for_each(|batch| batch.place(root));
            self.draw_surfaces(water, &node, afloat);
        }
    }

    /// A patch has the style of the first root of its water that is shown.
    fn list_patches(&mut self, water: &FlowNetwork, colliders: &CollisionWorld) {
        self.batches.all.iter_mut().for_each(Batch::clear_surface);
        water.visit_patches(colliders, |patch, feeders| {
            if let Some(index) = feeders.filter_map(|feeder| self.batches.index_of(feeder)).next() {
                let batch = &mut self.batches.all[index];
                batch.surface.patches.records.push(patch.pack());
                batch.cover(DRAW_LAYERS, [patch.bounds.mins, patch.bounds.maxs].map(|corner| corner.as_vec3()));
            }
        });
        for batch in &mut self.batches.all {
            batch.surface.upload();
            batch.surface.set_clock(self.clock);
        }
    }

    /// Tells the surfaces of the cameras and the boats.
    fn draw_surfaces(&mut self, water: &FlowNetwork, root: &Gd<Node3D>, afloat: &Afloat) {
        if self.batches.all.iter().all(|batch| batch.surface.instance.count() == 0) {
            return self.batches.all.iter_mut().for_each(|batch| batch.surface.set_diver(None));
        }
        let eyes: Vec<Vector3> =
            cameras::watching(root).iter().map(|camera| camera.get_camera_transform().origin).collect();
        let diver = eyes.iter().find_map(|&position| {
            let found = water
                .sound(to_vec3a(position).as_dvec3())
                .filter(|it| f64::from(position.y) < it.surface + LENS_SIZE)?;
            Some((self.batches.index_of(found.emitter)?, Diver { position, surface: found.surface as f32 }))
        });
        let eye = to_vec3a(eyes.first().copied().unwrap_or_default());
        for (index, batch) in self.batches.all.iter_mut().enumerate() {
            let diver = diver.filter(|(batch, _)| *batch == index).map(|(_, diver)| diver);
            batch.surface.draw(root, afloat.visible_holds(root), eye, diver);
        }
    }
}
