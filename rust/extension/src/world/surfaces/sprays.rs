//! Draws the spray of splashes and bows.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use glam::{Vec2, Vec3A};
use godot::classes::{MeshInstance3D, ShaderMaterial};
use godot::prelude::*;
use setpiece_buoyancy::{Splash, Sprays};
use setpiece_shaders::{MAX_SPRAYS, VECTORS_PER_SPRAY};
use setpiece_water::SurfaceMesh;

use super::light_volume::LightVolume;
use super::{Textures, meshes};
use crate::util::monitor::Effect;
use crate::util::nodes::{self, Handle};
use crate::util::shaders::{self, pack, set_uniform};
use crate::util::units::to_vector3;
use crate::world::schedule::{Stage, System, Time};

const DROPS_PER_SPRAY: usize = 256;

pub struct SprayRenderer {
    pub node: Handle<MeshInstance3D>,
    pub material: Gd<ShaderMaterial>,
    pub sprays: Sprays,
    is_shown: bool,
}

impl SprayRenderer {
    /// Also returns its node, which the caller adds, and gives its bounds.
    pub fn new() -> (Self, Gd<MeshInstance3D>) {
        let (mut node, material) = (nodes::effect_mesh(), shaders::material("water_spray"));
        node.set_visible(false);
        node.set_material_override(&material);
        (Self { node: Handle::new(&node), material, sprays: Sprays::default(), is_shown: false }, node)
    }

    pub fn draw(&mut self, seconds: f64, textures: &Textures) {
        let vectors = self.sprays.update(seconds);
        let was_shown = std::mem::replace(&mut self.is_shown, !vectors.is_empty());
        let Some(mut node) = (was_shown || self.is_shown).then(|| self.node.get()).flatten() else { return };
        node.set_visible(self.is_shown);
        if node.get_mesh().is_none() {
            let drops = |spray| (0..DROPS_PER_SPRAY).map(move |drop| Vec2::new(spray as f32, drop as f32));
            node.set_mesh(&meshes::upload(SurfaceMesh::cards((0..MAX_SPRAYS).flat_map(drops))));
            textures.give_sea_to(self.material.get_rid());
        }
        set_uniform(self.material.get_rid(), "spray_count", (vectors.len() / VECTORS_PER_SPRAY) as i32);
        set_uniform(self.material.get_rid(), "sprays", pack(vectors));
    }
}

/// The spray over a world's water that has no volume to draw it: that of its waterfalls.
#[derive(Default)]
pub struct LooseSprays {
    renderer: RefCell<Option<(SprayRenderer, Rc<Textures>)>>,
    light: RefCell<LightVolume>,
    seconds: Cell<f64>,
}

impl LooseSprays {
    /// They are drawn under `root`, if they have no other node.
    pub fn add(&self, root: Handle<Node>, splash: &Splash, flow: Vec3A) {
        let is_in_tree = |(renderer, _): &(SprayRenderer, _)| renderer.node.get().is_some_and(|it| it.is_inside_tree());
        if !self.renderer.borrow().as_ref().is_some_and(is_in_tree) {
            let (renderer, mut node) = SprayRenderer::new();
            node.set_as_top_level(true);
            let old = self.renderer.replace(Some((renderer, Textures::shared())));
            old.and_then(|(old, _)| old.node.get()).into_iter().for_each(nodes::discard);
            nodes::add_internal_or_free(root, node.upcast());
        }
        if let Some((renderer, _)) = &mut *self.renderer.borrow_mut()
            && let Some(mut node) = renderer.node.get()
        {
            renderer.sprays.add(splash, flow, self.seconds.get());
            let around = Aabb::new(to_vector3(splash.position), Vector3::ZERO).grow(Sprays::MAX_HEIGHT);
            let bounds = if renderer.is_shown { node.get_custom_aabb().merge(around) } else { around };
            node.set_custom_aabb(bounds);
        }
    }
}

impl System for LooseSprays {
    fn effect(&self) -> Effect {
        Effect::Buoyancy
    }

    fn run(self: Rc<Self>, stage: Stage, time: Time) {
        match stage {
            Stage::Animate if !time.is_paused => self.seconds.update(|seconds| seconds + time.dt),
            Stage::Draw => {
                let Some((renderer, textures)) = &mut *self.renderer.borrow_mut() else { return };
                renderer.draw(self.seconds.get(), textures);
                if renderer.is_shown {
                    let splashes = || renderer.node.get().map(|node| node.get_custom_aabb()).unwrap_or_default();
                    self.light.borrow_mut().draw(renderer.node.upcast(), splashes, [renderer.material.get_rid()]);
                }
            }
            _ => {}
        }
    }
}

impl Drop for LooseSprays {
    fn drop(&mut self) {
        self.renderer
            .take()
            .and_then(|(renderer, _)| renderer.node.get())
            .into_iter()
            .for_each(|mut node| node.queue_free());
    }
}
