//! The surface of the water on the ground and in pools, of one style, and the view from under it.

use std::rc::Rc;

use glam::{Vec2, Vec3, Vec3A};
use godot::classes::ShaderMaterial;
use godot::prelude::*;
use setpiece_shaders::{PATCH_SIDE, VECTORS_PER_PATCH};
use setpiece_waterfall::Look;

use super::instance::{Instance, Strips};
use super::pages::PatchTextures;
use crate::util::convert::{self, ToEngine};
use crate::util::shaders::{self, set_uniform};
use crate::waterfall::records::RecordTexture;
use crate::world::surfaces::holds::{HoldUniforms, VisibleHold};
use crate::world::surfaces::{Environments, SURFACE_PRIORITY, Textures};

/// How far one sees, in metres, in water whose colour has no alpha at all.
const MAX_CLARITY: f32 = 9.0;
/// The size of the box of water that a diver is taken to be in.
const HAZE_SIZE: Vector3 = Vector3::new(200.0, 200.0, 200.0);

/// A camera that is in the water, or nearly.
#[derive(Clone, Copy, PartialEq)]
pub struct Diver {
    pub position: Vector3,
    pub surface: f32,
}

pub struct Surface {
    pub patches: RecordTexture<VECTORS_PER_PATCH>,
    pub instance: Instance,
    haze: Instance,
    materials: [Gd<ShaderMaterial>; 2],
    _textures: Rc<Textures>,
    environments: Environments,
    holds: HoldUniforms,
    diver: Option<Diver>,
}

impl Surface {
    pub fn new(scenario: Rid, pages: &PatchTextures) -> Self {
        let [mut surface, mut haze] = ["water_ground", "water_haze"].map(shaders::material);
        surface.set_render_priority(SURFACE_PRIORITY + 1);
        haze.set_render_priority(SURFACE_PRIORITY - 1);
        let (patches, textures) = (RecordTexture::new(), Textures::shared());
        [&surface, &haze].iter().for_each(|material| textures.give_to(material.get_rid()));
        set_uniform(haze.get_rid(), "water_size", HAZE_SIZE);
        surface.set_shader_parameter("patch_water", &pages.water.texture.to_variant());
        surface.set_shader_parameter("patch_shapes", &pages.shape.texture.to_variant());
        surface.set_shader_parameter("patches", &patches.texture.to_variant());
        let cells = Strips { count: (PATCH_SIDE * PATCH_SIDE) as i32, steps: 1 };
        let (instance, card) =
            (Instance::new(&cells, scenario), Instance::new(&Strips { count: 1, steps: 1 }, scenario));
        instance.set_material(&surface);
        card.set_material(&haze);
        let (environments, holds) = Default::default();
        Self {
            patches,
            instance,
            haze: card,
            materials: [surface, haze],
            _textures: textures,
            environments,
            holds,
            diver: None,
        }
    }

    pub fn rids(&self) -> [Rid; 2] {
        self.materials.each_ref().map(|material| material.get_rid())
    }

    pub fn set_look(&mut self, look: &Look) {
        let linear = |color: glam::Vec4| convert::to_linear(color.to_engine());
        let (body, deep) = (linear(look.color), linear(look.deep_color));
        for material in self.rids() {
            set_uniform(material, "water_shallow", (body * 0.85 / body.max_element().max(1e-3)).to_engine());
            set_uniform(material, "water_deep", (deep * (0.35 + 0.65 * look.color.w.powi(4))).to_engine());
            set_uniform(material, "water_clarity", MAX_CLARITY * (1.0 - look.color.w.clamp(0.0, 1.0)) + 1e-3);
        }
        let colors: [_; setpiece_shaders::STYLE_COLORS] =
            [look.color, look.highlight_color, look.foam_color, look.outline_color];
        let colors = colors.map(|color| linear(color).extend(color.w));
        set_uniform(self.rids()[0], "style_colors", shaders::pack(colors));
        set_uniform(
            self.rids()[0],
            "style_surface",
            Vector4::new(look.softness, look.crust, look.pixel_size, look.foam),
        );
        set_uniform(self.rids()[0], "style_glows", look.unshaded);
    }

    pub fn set_clock(&mut self, clock: f64) {
        if self.instance.count() > 0 {
            let motion = Vector4::new(0.0, 0.0, 0.0, clock as f32);
            self.rids().into_iter().for_each(|material| set_uniform(material, "water_motion", motion));
        }
    }

    pub fn upload(&mut self) {
        self.patches.upload();
        self.instance.set_count(self.patches.records.count());
    }

    /// For each frame in which it has water. `root` is any node of the world.
    pub fn draw(&mut self, root: &Gd<Node3D>, holds: Vec<VisibleHold>, eye: Vec3A, diver: Option<Diver>) {
        let rids = self.rids();
        self.environments.draw(root, &rids);
        self.holds.draw(holds, || eye, &rids);
        self.set_diver(diver);
    }

    pub fn set_diver(&mut self, diver: Option<Diver>) {
        if std::mem::replace(&mut self.diver, diver) == diver {
            return;
        }
        let [surface, haze] = self.rids();
        self.haze.set_count(diver.is_some().into());
        let Diver { position, surface: level } = diver.unwrap_or(Diver { position: Vector3::ONE * 1e30, surface: 0.0 });
        set_uniform(surface, "diver", Vector4::new(position.x, position.y, position.z, level));
        if diver.is_some() {
            set_uniform(haze, "water_level", level);
            self.haze.set_position(Vector3 { y: level, ..position });
            self.haze.set_bounds(Aabb::new(
                Vec3::new(-1.0, position.y - level - 1.0, -1.0).to_engine(),
                Vec2::splat(2.0).extend(2.0).to_engine(),
            ));
        }
    }
}
