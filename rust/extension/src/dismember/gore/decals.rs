//! Draws a piece's wounds, and the stains round its cuts.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::{GeometryInstance3D, Mesh, MeshInstance3D, RenderingServer, ShaderMaterial, SkinReference, Tween};
use godot::prelude::*;
use setpiece_dismember::{Anatomy, BonePoint, BoundMesh, CutFace, MeshSurface, SkinnedMesh, Wound, stain};

use super::look::Look;
use crate::dismember::overrides;
use crate::dismember::ticks::Subscription;
use crate::util::convert::ToEngine;
use crate::util::nodes::{self, Handle};
use crate::util::shaders;
use crate::world::schedule::Stage;

const MAX_STAINS: usize = 6;

type Upload<'a> = Box<dyn Fn(&MeshSurface) -> Gd<Mesh> + 'a>;

/// One of a piece's meshes.
pub struct Skin<'a> {
    pub node: Handle<MeshInstance3D>,
    pub geometry: &'a Arc<SkinnedMesh>,
    pub bound: BoundMesh<'a>,
    pub is_prop: bool,
    /// Makes a mesh that has its blend shapes.
    pub upload: Upload<'a>,
}

#[derive(Default)]
pub struct Decals {
    wounds: Vec<(Wound, Layers)>,
    stains: Vec<Stain>,
    /// That of the wounds, with the look that it was made for.
    material: Option<(Look, Gd<ShaderMaterial>)>,
}

struct Stain {
    face: CutFace,
    material: Option<StainMaterial>,
    /// `None` once it has faded.
    layers: Rc<RefCell<Option<Layers>>>,
}

/// With the tween that ages it.
struct StainMaterial(Gd<ShaderMaterial>, Option<Gd<Tween>>);

/// One decal on each mesh, with the geometry that it was made for.
#[derive(Default)]
struct Layers(Vec<(Handle<MeshInstance3D>, Arc<SkinnedMesh>, Option<DecalNode>)>);

/// It is no MeshInstance3D, so that neither the game's code nor ours takes it for a part of the body.
struct DecalNode {
    node: Handle<GeometryInstance3D>,
    /// The server's handles last only as long as these do.
    _resources: (Gd<Mesh>, Option<Gd<SkinReference>>),
    _follows_blend_shapes: Option<Subscription>,
}

impl Decals {
    /// It is drawn at the next [`Self::update`].
    pub fn add_stain(&mut self, face: CutFace) {
        self.stains.drain(..self.stains.len().saturating_sub(MAX_STAINS - 1));
        self.stains.push(Stain { face, material: None, layers: Rc::new(RefCell::new(Some(Layers::default()))) });
    }

    pub fn remove_stains(&mut self, is_closed: impl Fn(BonePoint) -> bool) {
        self.stains.retain(|stain| !is_closed(stain.face.cut.location));
    }

    pub fn is_empty(&self) -> bool {
        self.wounds.is_empty() && self.stains.is_empty()
    }

    /// Makes what is new, and makes again what lies on a mesh that has changed. The skins are in the tree.
    pub fn update(
        &mut self,
        wounds: &[Wound],
        skins: &[Skin],
        (anatomy, look): (&Anatomy, &Look),
        skeleton: &mut Gd<Node>,
    ) {
        if look.is_censored() || self.material.as_ref().is_some_and(|(old, _)| old != look) {
            self.wounds.clear();
            self.material = None;
        }
        self.wounds.retain(|(wound, _)| wounds.contains(wound));
        for wound in wounds.iter().filter(|_| !look.is_censored()) {
            let index = self.wounds.iter().position(|(known, _)| known == wound).unwrap_or_else(|| {
                self.wounds.push((*wound, Layers::default()));
                self.wounds.len() - 1
            });
            let (_, material) = self.material.get_or_insert_with(|| (look.clone(), wound_material(look)));
            let own = skins.iter().filter(|skin| skin.is_prop == wound.is_on_prop);
            self.wounds[index].1.update(own, material, |bound| wound.decal(bound, anatomy));
        }
        self.stains.retain(|stain| stain.layers.borrow().is_some() && look.shown_liquid().is_some());
        for Stain { face, material, layers } in &mut self.stains {
            let material = material.get_or_insert_with(|| stain_material(look, layers, skeleton));
            if let Some(layers) = layers.borrow_mut().as_mut() {
                layers.update(skins.iter(), &material.0, |bound| stain(face, bound, anatomy));
            }
        }
    }
}

fn wound_material(look: &Look) -> Gd<ShaderMaterial> {
    let mut material = shaders::material("limb_wound");
    let inside = look.stock_cap().map(|cap| cap.get_shader_parameter("flesh_color")).filter(|color| !color.is_nil());
    inside.inspect(|color| material.set_shader_parameter("inside_color", color));
    let liquid = look.liquid.map_or(glam::Vec4::ZERO, |liquid| liquid.color.extend(1.0));
    material.set_shader_parameter("liquid", &Vector4::from_array(liquid.into()).to_variant());
    material.set_shader_parameter("metallic", &f32::from(!look.is_flesh).to_variant());
    material.set_render_priority(1);
    material
}

/// It ages with `skeleton`, and ends the layers when it has faded.
fn stain_material(look: &Look, layers: &Rc<RefCell<Option<Layers>>>, skeleton: &mut Gd<Node>) -> StainMaterial {
    let mut material = shaders::material("limb_stain");
    let Some(liquid) = look.liquid else { return StainMaterial(material, None) };
    material.set_shader_parameter("liquid", &liquid.color.to_engine().to_variant());
    material.set_shader_parameter("seconds", &liquid.seconds.to_variant());
    let (layers, handle) = (Rc::downgrade(layers), Handle::new(&material));
    let set_age = Callable::from_fn("age", move |arguments| {
        let age = arguments[0].to::<f32>();
        handle.get().into_iter().for_each(|mut material| material.set_shader_parameter("age", &age.to_variant()));
        layers.upgrade().filter(|_| age >= liquid.seconds).inspect(|layers| _ = layers.take());
    });
    let mut tween = skeleton.create_tween();
    if let Some(tween) = &mut tween {
        tween.tween_method(&set_age, &0.0.to_variant(), &liquid.seconds.to_variant(), liquid.seconds.into());
    }
    StainMaterial(material, tween)
}

impl Drop for StainMaterial {
    fn drop(&mut self) {
        self.1.iter_mut().for_each(|tween| tween.kill());
    }
}

impl Layers {
    fn update<'a>(
        &mut self,
        skins: impl Iterator<Item = &'a Skin<'a>> + Clone,
        material: &Gd<ShaderMaterial>,
        build: impl Fn(BoundMesh) -> Option<MeshSurface>,
    ) {
        self.0.retain(|(node, geometry, _)| {
            skins.clone().any(|it| it.node == *node && Arc::ptr_eq(it.geometry, geometry))
        });
        for skin in skins {
            if self.0.iter().all(|layer| layer.0 != skin.node) {
                let decal = build(skin.bound).and_then(|surface| DecalNode::new(skin, &surface, material));
                self.0.push((skin.node, Arc::clone(skin.geometry), decal));
            }
        }
    }
}

impl DecalNode {
    fn new(skin: &Skin, surface: &MeshSurface, material: &Gd<ShaderMaterial>) -> Option<Self> {
        let (mut parent, mesh) = (skin.node.get()?, (skin.upload)(surface));
        let mut node = GeometryInstance3D::new_alloc();
        node.set_base(mesh.get_rid());
        node.set_material_override(material);
        node.set_cast_shadows_setting(ShadowCastingSetting::OFF);
        node.set_layer_mask(parent.get_layer_mask());
        node.set_gi_mode(parent.get_gi_mode());
        let reference = parent.get_skin_reference();
        if let Some(reference) = &reference {
            RenderingServer::singleton().instance_attach_skeleton(node.get_instance(), reference.get_skeleton());
        }
        overrides::add_helper(&mut parent, &node);
        let (own, parent, count) = (Handle::new(&node), skin.node, surface.format().blend_shapes as i32);
        let follow = move |_, _| {
            if let (Some(node), Some(parent)) = (own.get(), parent.get()) {
                for shape in 0..count.min(parent.get_blend_shape_count()) {
                    let weight = parent.get_blend_shape_value(shape);
                    RenderingServer::singleton().instance_set_blend_shape_weight(node.get_instance(), shape, weight);
                }
            }
        };
        Some(Self {
            node: own,
            _resources: (mesh, reference),
            _follows_blend_shapes: (count > 0).then(|| Subscription::new(&[Stage::Draw], follow)).flatten(),
        })
    }
}

impl Drop for DecalNode {
    fn drop(&mut self) {
        self.node.get().into_iter().for_each(nodes::discard);
    }
}
