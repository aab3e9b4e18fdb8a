//! The water of one style.

use glam::Vec3;
use godot::prelude::*;
use setpiece_shaders::{SPRITES_PER_SPLASH, VECTORS_PER_RIBBON, VECTORS_PER_SPLASH};
use setpiece_waterfall::Look;
use setpiece_waterfall_3d::DRAW_LAYERS;

use super::instance::Strips;
use super::pages::PatchTextures;
use super::pass::Pass;
use super::surface::Surface;
use crate::util::convert::ToEngine;
use crate::util::nodes::Handle;
use crate::waterfall::style::WaterfallStyle;
use crate::world::surfaces::light_volume::LightVolume;

pub type Style = Option<Gd<WaterfallStyle>>;

/// A strand stays within this distance of its middle. The box round the water grows in steps of the same size.
const MARGIN: f32 = 2.0;
const NOWHERE: [Vec3; 2] = [Vec3::INFINITY, Vec3::NEG_INFINITY];

const _: () = assert!(setpiece_waterfall_3d::TIME_SLICES == 4, "the shaders hold a number for each slice in a vec4");

pub struct Batch {
    style: Style,
    pub ribbons: Pass<VECTORS_PER_RIBBON>,
    pub splashes: Pass<VECTORS_PER_SPLASH>,
    pub surface: Surface,
    /// The corners of a box round each layer's water, and round the surface.
    extents: [[Vec3; 2]; DRAW_LAYERS + 1],
    /// Round the water of the last upload.
    bounds: Option<Aabb>,
    placed: Option<Aabb>,
    light: LightVolume,
    shown: Option<Look>,
    has_depth: bool,
}

impl Batch {
    pub fn new(style: Style, scenario: Rid, pages: &PatchTextures, clock: f64, phases: Vector4) -> Self {
        let mut batch = Self {
            style,
            ribbons: Pass::new("3d_ribbon", &Strips { count: 1, steps: 2 }, scenario, 0),
            splashes: Pass::new("3d_splash", &Strips { count: SPRITES_PER_SPLASH, steps: 1 }, scenario, 1),
            surface: Surface::new(scenario, pages),
            extents: [NOWHERE; DRAW_LAYERS + 1],
            bounds: None,
            placed: None,
            light: LightVolume::default(),
            shown: None,
            has_depth: true,
        };
        batch.follow_style();
        batch.set_clock(clock, phases);
        batch
    }

    pub fn clear(&mut self, layer: usize) {
        self.ribbons.layers.records(layer).clear();
        self.splashes.layers.records(layer).clear();
        self.extents[layer] = NOWHERE;
    }

    pub fn clear_surface(&mut self) {
        self.surface.patches.records.clear();
        self.extents[DRAW_LAYERS] = NOWHERE;
    }

    /// The layer after the last is the surface.
    pub fn cover(&mut self, layer: usize, corners: [Vec3; 2]) {
        self.extents[layer] = join(self.extents[layer], corners);
    }

    pub fn set_clock(&mut self, clock: f64, phases: Vector4) {
        self.ribbons.set_clock(clock, phases);
        self.splashes.set_clock(clock, phases);
        self.surface.set_clock(clock);
    }

    pub fn follow_style(&mut self) {
        let look = self.style.as_ref().map_or(Look::NATURAL, |style| style.bind().look());
        let before = self.shown.replace(look);
        if before != Some(look) {
            self.ribbons.set_look(&look, before.as_ref());
            self.splashes.set_look(&look, before.as_ref());
            self.surface.set_look(&look);
        }
    }

    pub fn set_has_depth(&mut self, has_depth: bool) {
        if std::mem::replace(&mut self.has_depth, has_depth) != has_depth {
            self.splashes.set_has_depth(has_depth);
        }
    }

    pub fn upload(&mut self, layers: &[usize]) {
        self.ribbons.upload(layers);
        self.splashes.upload(layers);
    }

    pub fn find_bounds(&mut self) {
        let [min, max] = self.extents.into_iter().fold(NOWHERE, join);
        let [min, max] = [(min / MARGIN).floor() - 1.0, (max / MARGIN).ceil() + 1.0].map(|corner| corner * MARGIN);
        self.bounds = Some(Aabb::new(min.to_engine(), (max - min).to_engine())).filter(|bounds| bounds.is_finite());
    }

    /// Gives the draw calls their box, and the baked light in it. `root` is any node of the world.
    pub fn place(&mut self, root: Handle<Node3D>) {
        let Some(bounds) = self.bounds else { return };
        if self.placed.replace(bounds) != Some(bounds) {
            self.ribbons.instance.set_bounds(bounds);
            self.splashes.instance.set_bounds(bounds);
            self.surface.instance.set_bounds(bounds);
        }
        let passes = [&self.ribbons.material, &self.splashes.material].map(|material| material.get_rid());
        self.light.draw(root, || bounds, passes.into_iter().chain(self.surface.rids()));
    }
}

fn join(one: [Vec3; 2], other: [Vec3; 2]) -> [Vec3; 2] {
    [one[0].min(other[0]), one[1].max(other[1])]
}
