//! The node that holds a level's blood, for as long as there is any.

use std::cell::RefCell;
use std::rc::Weak;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::{Engine, Skeleton3D};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use setpiece_dismember::blood::{Bleeding, Blood};
use setpiece_dismember::rigid;

use super::blood_meshes::BloodMeshes;
use super::surroundings::Level;
use crate::dismember::ticks::Subscription;
use crate::util::connections::Connections;
use crate::util::convert::ToGlam;
use crate::util::lock::Lock;
use crate::util::nodes::{self, Handle};
use crate::world::World;
use crate::world::schedule::{Stage, Time};

/// The most openings that bleed at once in a level. The oldest stop.
const MAX_SOURCES: usize = 24;

thread_local! {
    static NODES: RefCell<Vec<Handle<BloodNode>>> = RefCell::default();
}

/// Where blood comes out of a piece.
#[derive(Clone)]
pub struct Opening {
    pub skeleton: Handle<Skeleton3D>,
    pub bone: i32,
    /// The bone in the skeleton's space, as it is drawn now.
    pub pose: Affine3A,
    /// In the bone's space, with +Y pointing out.
    pub frame: Affine3A,
    pub is_gore: bool,
    /// It bleeds only while something holds this.
    pub is_open: Weak<()>,
}

struct Source {
    opening: Opening,
    bleeding: Bleeding,
    /// A skeleton has its modified pose only while it updates.
    pose: Arc<Lock<Affine3A>>,
    _each_update: Connections,
}

#[derive(GodotClass)]
#[class(init, internal, rename = SetpieceBlood, base = Node3D)]
struct BloodNode {
    blood: Blood,
    sources: Vec<Source>,
    /// The colours that count as gore.
    gore: Vec<Vec3>,
    /// Where each thing that has splats on it was.
    surfaces: FxHashMap<i64, Affine3A>,
    meshes: Option<BloodMeshes>,
    is_drawn: bool,
    _ticks: Option<Subscription>,
    base: Base<Node3D>,
}

fn all() -> Vec<Gd<BloodNode>> {
    NODES.with_borrow_mut(|nodes| {
        nodes.retain(|node| node.get().is_some_and(|node| !node.is_queued_for_deletion()));
        nodes.iter().filter_map(|node| node.get()).collect()
    })
}

/// Has an opening bleed into a level, which has to be free to take a child.
pub fn bleed(level: &mut Gd<Node>, opening: Opening, bleeding: Bleeding) {
    let Some(skeleton) = opening.skeleton.get() else { return };
    let (pose, mut each_update) = (Arc::new(Lock::new(opening.pose)), Connections::default());
    let (shared, handle, bone) = (Arc::clone(&pose), opening.skeleton, opening.bone);
    each_update.add_sync(&skeleton, "skeleton_updated", move || {
        if let Some(skeleton) = handle.get().filter(|skeleton| bone < skeleton.get_bone_count()) {
            *shared.lock() = skeleton.get_bone_global_pose(bone).to_glam();
        }
    });
    let known = all().into_iter().find(|node| node.get_parent().as_ref() == Some(level));
    let mut node = known.clone().unwrap_or_else(BloodNode::start);
    let mut fields = node.bind_mut();
    if opening.is_gore && !fields.gore.contains(&bleeding.liquid.color) {
        fields.gore.push(bleeding.liquid.color);
    }
    if fields.sources.len() == MAX_SOURCES {
        fields.sources.remove(0);
    }
    fields.sources.push(Source { opening, bleeding, pose, _each_update: each_update });
    drop(fields);
    if known.is_none() {
        nodes::add_internal(level, &node);
    }
}

/// Removes the blood of all levels, and with `is_all` their oil too.
pub fn clear_blood(is_all: bool) {
    for mut node in all() {
        let BloodNode { blood, sources, gore, is_drawn, .. } = &mut *node.bind_mut();
        sources.retain(|source| !is_all && !source.opening.is_gore);
        blood.remove(|color| is_all || gore.contains(&color));
        *is_drawn = false;
    }
}

/// Removes the blood on a body that has changed its shape.
pub fn clear_blood_on(body: InstanceId) {
    for mut node in all() {
        let mut node = node.bind_mut();
        node.blood.move_surface(body.to_i64(), None);
        node.is_drawn = false;
    }
}

impl BloodNode {
    fn start() -> Gd<Self> {
        let mut node = Self::new_alloc();
        node.set_name("Blood");
        node.set_as_top_level(true);
        node.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
        let (handle, meshes) = (Handle::new(&node), BloodMeshes::new(&mut node.clone().upcast()));
        let run = move |stage, time| {
            let Some(mut node) = handle.get().filter(|node| node.is_inside_tree()) else { return };
            match stage {
                Stage::Draw => node.bind_mut().draw(),
                _ if node.can_process() => _ = node.bind_mut().step(time),
                _ => {}
            }
        };
        node.bind_mut().meshes = Some(meshes);
        node.bind_mut()._ticks = Subscription::new(&[Stage::Advance, Stage::Draw], run);
        NODES.with_borrow_mut(|nodes| nodes.push(handle));
        node
    }

    fn step(&mut self, time: Time) -> Option<()> {
        let (dt, world) = (Some(time.dt as f32).filter(|&dt| dt > 0.0)?, World::of(&self.to_gd())?);
        self.follow_surfaces();
        let mut level = Level::new(self.base().get_world_3d()?.get_direct_space_state()?, world.get());
        self.sources.retain_mut(|Source { opening, bleeding, pose, .. }| {
            let skeleton =
                opening.skeleton.get().filter(|it| it.is_inside_tree() && opening.is_open.strong_count() > 0);
            skeleton.is_some_and(|skeleton| {
                let frame = skeleton.get_global_transform().to_glam() * *pose.lock() * opening.frame;
                let place = [frame.translation, frame.y_axis.normalize_or(glam::Vec3A::Y)].map(Vec3::from);
                frame.is_finite() && skeleton.is_visible_in_tree() && bleeding.step(dt, place, &mut self.blood, &level)
            })
        });
        self.blood.step(dt, world.gravity().into(), &mut level);
        self.follow_surfaces();
        // Old splats change slowly.
        let is_still = self.sources.is_empty() && self.blood.drops.is_empty() && self.blood.clouds.is_empty();
        self.is_drawn &= is_still && !time.index.is_multiple_of(4);
        if self.sources.is_empty() && self.blood.is_empty() {
            self.base_mut().queue_free();
        }
        Some(())
    }

    /// Takes splats along with what they lie on, and removes those whose surface is gone.
    fn follow_surfaces(&mut self) {
        let mut ids: Vec<i64> = self.blood.splats().iter().map(|splat| splat.surface).collect();
        ids.sort_unstable();
        ids.dedup();
        self.surfaces.retain(|id, _| ids.binary_search(id).is_ok());
        for (id, instance) in ids.into_iter().filter_map(|id| Some((id, InstanceId::try_from_i64(id)?))) {
            let node = Gd::<Node3D>::try_from_instance_id(instance).ok().filter(|node| node.is_inside_tree());
            let now = node.map(|node| node.get_global_transform().to_glam()).filter(Affine3A::is_finite).map(rigid);
            let before = now.and_then(|now| self.surfaces.insert(id, now));
            if now.is_none() || (before.is_some() && before != now) {
                self.blood.move_surface(id, now.zip(before).map(|(now, before)| now * before.inverse()));
                self.is_drawn = false;
            }
        }
    }

    fn draw(&mut self) {
        if self.base().get_transform() != Transform3D::IDENTITY {
            self.base_mut().set_identity();
        }
        let step = if self.base().can_process() { self.base().get_physics_process_delta_time() } else { 0.0 };
        self.follow_surfaces();
        if let Some(meshes) = self.meshes.as_mut().filter(|_| !self.is_drawn || !self.blood.drops.is_empty()) {
            meshes.draw(&self.blood, ((Engine::singleton().get_physics_interpolation_fraction() - 1.0) * step) as f32);
            self.is_drawn = true;
        }
    }
}
