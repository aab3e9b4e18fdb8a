//! Blood, sparks or the user's own scene at each side of a fresh cut.

use std::cell::Cell;
use std::rc::Rc;

use glam::{Affine3A, Quat, Vec3};
use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::{PackedScene, Skeleton3D};
use godot::prelude::*;
use setpiece_dismember::{Anatomy, BonePoint, CutFace};

use super::overrides;

use crate::util::connections::Connections;
use crate::util::convert::ToEngine;
use crate::util::nodes::{self, Handle};
use crate::util::report;
use crate::util::shared::while_alive;

/// A scene is shown at its own size on a cut of this radius, in metres.
const PLAIN_RADIUS: f32 = 0.06;

#[derive(Clone, Copy, PartialEq)]
pub enum CutEffect {
    None,
    Blood,
    Sparks,
    Oil,
}

impl CutEffect {
    pub fn is_flesh(self) -> bool {
        matches!(self, Self::None | Self::Blood)
    }

    pub fn scene(self) -> Option<Gd<PackedScene>> {
        let name = match self {
            Self::None => return None,
            Self::Blood => "blood",
            Self::Sparks | Self::Oil => "sparks",
        };
        crate::util::shaders::load_own(&format!("effects/{name}.tscn"))
    }
}

#[derive(Clone)]
pub struct EffectSettings {
    pub scene: Gd<PackedScene>,
    pub seconds: f32,
    /// Whether the scene is left out while gore is off.
    pub is_gore: bool,
}

/// An effect on a piece. It ends early if this is dropped.
pub struct EffectInstance {
    pub location: BonePoint,
    running: Rc<Cell<Option<Running>>>,
}

/// A node that follows a bone. It is no BoneAttachment3D, since release exports log an error when one is freed.
struct Running {
    node: Handle<Node3D>,
    _each_update: Connections,
}

impl EffectInstance {
    /// It appears at the end of the frame, so a limb that is grafted at once never bleeds.
    /// `scale` is from the piece's model space to the world.
    pub fn start(
        settings: &EffectSettings,
        skeleton: Gd<Skeleton3D>,
        anatomy: &Anatomy,
        scale: f32,
        face: &CutFace,
    ) -> Self {
        let location = face.cut.location;
        let rotation = Quat::from_rotation_arc(Vec3::Y, face.outward());
        let radius = face.rim.radius.unwrap_or(0.025 * anatomy.size);
        let size = (radius * scale / PLAIN_RADIUS).sqrt() / scale;
        let frame = Affine3A::from_scale_rotation_translation(Vec3::splat(size), rotation, face.rim.center);
        let on_bone = anatomy.rig.rest[location.bone].inverse() * frame;

        let effect = Self { location, running: Rc::default() };
        let (slot, settings) = (Rc::downgrade(&effect.running), settings.clone());
        if !on_bone.inverse().is_finite() {
            return effect;
        }
        nodes::later(&skeleton, move |mut skeleton| {
            let Some(slot) = slot.upgrade().filter(|_| skeleton.is_inside_tree()) else { return };
            let Some(mut scene) = settings.scene.instantiate() else { return };
            // Packed as an instance whose nodes were given another owner, it would get them twice.
            scene.set_scene_file_path("");
            if scene.is_class("CanvasItem") {
                report::resource_error(
                    &settings.scene,
                    "It is a `cut_scene`, but its root is 2D. Give it a Node3D root.",
                );
                return scene.free();
            }
            let mut frame = Node3D::new_alloc();
            frame.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
            slot.set(Some(Running::new(&frame, &skeleton, location.bone as i32, on_bone.to_engine())));
            overrides::add_helper(&mut skeleton, &frame);
            let stop = while_alive(&Rc::downgrade(&slot), |slot| slot.set(None));
            let end = Callable::from_fn("end", move |_| stop());
            if let Some(mut ending) = frame.create_tween().and_then(|mut tween| tween.tween_callback(&end)) {
                ending.set_delay(settings.seconds.into());
            }
            frame.add_child(&scene);
            // The editor saves one-shot particles as not emitting.
            let is_particles = |node: &Gd<Node>| node.is_class("GPUParticles3D") || node.is_class("CPUParticles3D");
            nodes::walk(&frame, |_| true)
                .filter(is_particles)
                .for_each(|mut particles| _ = particles.call("restart", &[]));
        });
        effect
    }
}

impl Running {
    fn new(node: &Gd<Node3D>, skeleton: &Gd<Skeleton3D>, bone: i32, on_bone: Transform3D) -> Self {
        let (node, bones, mut each_update) = (Handle::new(node), Handle::new(skeleton), Connections::default());
        let follow = move || {
            if let (Some(mut node), Some(bones)) = (node.get(), bones.get().filter(|it| bone < it.get_bone_count())) {
                node.set_transform(bones.get_bone_global_pose(bone) * on_bone);
            }
        };
        follow();
        each_update.add_sync(skeleton, "skeleton_updated", follow);
        Self { node, _each_update: each_update }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(node) = self.node.get() {
            nodes::discard(node);
        }
    }
}
