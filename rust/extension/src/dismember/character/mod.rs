//! The piece that is the user's own skeleton, and how it follows the scene.

mod aiming;
mod cutting;
mod getting_up;
mod muscles;
mod reactions;

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use glam::Affine3A;
use godot::classes::{PhysicsBody3D, Skeleton3D};
use godot::prelude::*;
use setpiece_dismember::piece::{BoneAddress, Damage, Extents};

use muscles::Tone;
pub use muscles::{GET_UP_SECONDS, MuscleSettings};

use super::claims::{self, Claim};
use super::gore::Look;
use super::history::PoseHistory;
use super::modifier::ReactionModifier;
use super::physics::{BodySettings, PhysicalBones};
use super::piece::{self, Piece};
use super::pose_watcher::PoseWatcher;
use super::shear::ShearedSkins;
use super::{overrides, rig};
use crate::util::connections::Connections;
use crate::util::convert::ToGlam;
use crate::util::monitor::{self, Effect};
use crate::util::nodes::{self, Handle};
use crate::util::probe_light::ProbeLit;

/// After a `pick`, the modified pose is kept for so many updates, as another is likely.
const UPDATES_TO_WATCH: u32 = 120;

pub const NOT_IN_TREE: &str = "The character is not in the scene tree. Add it first.";

pub type Slot = RefCell<Option<Character>>;

/// What the node's properties say of the body.
#[derive(Clone, Copy, Default)]
pub struct CharacterSettings {
    pub mass: f32,
    pub spring_frequency: f32,
    pub muscles: MuscleSettings,
    pub falls_over: bool,
    pub layer: u32,
    pub mask: u32,
    pub density_in_water: Option<f32>,
    /// The bone whose side of a cut stays the character.
    pub kept_bone: Option<usize>,
    /// The node itself.
    pub source: Option<Handle<Node>>,
}

pub struct Character {
    pub piece: Piece,
    pub config: CharacterSettings,
    pub damage: Damage,
    tone: Tone,
    /// `None` once its meshes have changed.
    extents: Option<Rc<Extents>>,
    slot: Weak<Slot>,
    pub history: Rc<PoseHistory>,
    physical_bones: PhysicalBones,
    modifier: Option<Handle<ReactionModifier>>,
    /// The pose as last drawn, in the skeleton's space. The engine undoes modifiers right after
    /// drawing, so only while it updates can that be read.
    drawn_pose: Option<Vec<Affine3A>>,
    /// Where the skeleton was then. A ragdoll stays behind when that moves.
    drawn_at: Affine3A,
    /// Only while there are grafts, or `updates_to_watch` lasts: a whole character has no work of its own in a frame.
    each_update: Option<PoseWatcher>,
    updates_to_watch: u32,
    /// Only while it has cuts or wounds, which a mesh that is put on has to get too.
    on_new_child: Option<Connections>,
    _claim: Rc<Claim>,
    /// The whole character, so that its grafts and limbs match it.
    _probe_lit: Vec<ProbeLit>,
}

/// Calls `action` unless the character is in the middle of an operation, which then catches up itself.
fn when_free(slot: &Weak<Slot>, action: impl FnOnce(&mut Character)) {
    let _timed = monitor::time(Effect::Dismemberment);
    if let Some(slot) = slot.upgrade()
        && let Ok(Some(character)) = slot.try_borrow_mut().as_deref_mut()
    {
        action(character);
    }
}

impl Character {
    pub fn new(skeleton: &Gd<Skeleton3D>, look: Look, slot: Weak<Slot>) -> Result<Self, String> {
        overrides::make_whole(skeleton);
        let piece = piece::read(skeleton, look)?;
        let elsewhere = piece.view.meshes.mesh_nodes().filter(|mesh| !skeleton.is_ancestor_of(mesh)).map(Gd::upcast);
        Ok(Self {
            _probe_lit: elsewhere.chain([skeleton.clone().upcast()]).map(|node| ProbeLit::new(&node)).collect(),
            history: PoseHistory::new(piece.view.skeleton, Rc::clone(&piece.view.anatomy)),
            piece,
            config: CharacterSettings::default(),
            damage: Damage::default(),
            tone: Tone::default(),
            extents: None,
            slot,
            physical_bones: PhysicalBones::default(),
            modifier: None,
            drawn_pose: None,
            drawn_at: Affine3A::IDENTITY,
            each_update: None,
            updates_to_watch: 0,
            on_new_child: None,
            _claim: claims::claim(skeleton),
        })
    }

    /// Whether it still describes `skeleton`.
    pub fn fits(&self, skeleton: &Gd<Skeleton3D>) -> bool {
        self.piece.view.skeleton == Handle::new(skeleton) && self.piece.pose.len() == skeleton.get_bone_count() as usize
    }

    fn skeleton(&self) -> Option<Gd<Skeleton3D>> {
        self.piece.view.skeleton.get().filter(|skeleton| skeleton.is_inside_tree() && self.fits(skeleton))
    }

    pub fn is_in_tree(&self) -> bool {
        self.skeleton().is_some()
    }

    /// For a skeleton that has new children, or is back in the tree.
    fn catch_up(&mut self) {
        self.rescan();
        if !self.piece.grafts.is_empty() {
            self.update_pose(false);
        }
        self.read_physical_bones();
        self.fit_physical_bones();
        piece::follow_gore(&mut self.piece);
    }

    /// Catches up with the meshes that the scene has now.
    pub fn rescan(&mut self) {
        if let Some(skeleton) = self.skeleton()
            && self.piece.view.meshes.scan(&skeleton, &skeleton)
        {
            if self.piece.region.is_whole() {
                self.piece.view.anatomy = self.piece.view.meshes.anatomy(self.piece.anatomy().rig.clone());
            }
            self.piece.replay_cuts();
            self.extents = None;
            self.show_decals_later();
        }
    }

    /// Catches up with the pose. Where there are modifiers, that of the last frame will do unless `is_exact`.
    pub fn update_pose(&mut self, is_exact: bool) {
        let Some(mut skeleton) = self.skeleton() else { return };
        let pose = if rig::modifiers(&skeleton).into_iter().any(rig::sets_bones) {
            let pose = match self.drawn_pose.take() {
                Some(pose) if !is_exact && !self.has_left_its_ragdoll(&skeleton) => pose,
                _ => {
                    if let Some(modifier) = self.modifier() {
                        modifier.bind().redraw();
                    }
                    rig::read_modified_pose(&mut skeleton)
                }
            };
            self.updates_to_watch = UPDATES_TO_WATCH;
            self.drawn_pose.insert(pose).clone()
        } else {
            rig::read_pose(&skeleton)
        };
        self.take_pose(pose);
    }

    fn has_left_its_ragdoll(&self, skeleton: &Gd<Skeleton3D>) -> bool {
        let is_down =
            |modifier: Gd<ReactionModifier>| modifier.bind().phase.as_ref().is_some_and(|it| !it.is_standing());
        self.modifier.and_then(Handle::get).is_some_and(is_down)
            && skeleton.get_global_transform().to_glam() != self.drawn_at
    }

    fn take_pose(&mut self, mut pose: Vec<Affine3A>) {
        let Some(skeleton) = self.skeleton() else { return };
        if pose.len() != self.piece.pose.len() {
            return;
        }
        self.modifier.and_then(Handle::get).inspect(|modifier| modifier.bind().add_shear(&mut pose));
        let to_world = skeleton.get_global_transform().to_glam();
        self.drawn_at = to_world;
        self.piece.pose = pose.into_iter().map(|bone| to_world * bone).collect();
        self.show_grafts(to_world);
        self.watch_if_needed(&skeleton);
    }

    fn fit_physical_bones(&self) {
        self.physical_bones.fit(|bone| self.piece.is_gone(&BoneAddress { path: Vec::new(), bone }));
    }

    fn watch_if_needed(&mut self, skeleton: &Gd<Skeleton3D>) {
        if self.updates_to_watch == 0 && self.piece.grafts.is_empty() {
            self.each_update = None;
            self.drawn_pose = None;
        } else if self.each_update.is_none() {
            let slot = self.slot.clone();
            self.each_update =
                Some(PoseWatcher::new(skeleton, move |pose| when_free(&slot, |this| this.on_update(pose))));
        }
    }

    fn watch_for_new_meshes(&mut self, skeleton: &Gd<Skeleton3D>) {
        if self.piece.region.is_whole() && self.piece.wounds.is_empty() {
            self.on_new_child = None;
        } else if self.on_new_child.is_none() {
            let (slot, handle) = (self.slot.clone(), Handle::new(skeleton));
            let is_due = Rc::new(Cell::new(false));
            // Its mesh and skin may be set only after it was added.
            let rescan_later = move || {
                if let Some(skeleton) = handle.get()
                    && !is_due.replace(true)
                {
                    let (slot, is_due) = (slot.clone(), Rc::clone(&is_due));
                    nodes::later(&skeleton, move |_| {
                        is_due.set(false);
                        when_free(&slot, Self::catch_up);
                    });
                }
            };
            self.on_new_child.insert(Connections::default()).add(skeleton, "child_entered_tree", rescan_later);
        }
    }

    fn on_update(&mut self, pose: Vec<Affine3A>) {
        self.updates_to_watch = self.updates_to_watch.saturating_sub(1);
        self.drawn_pose = Some(pose.clone());
        self.take_pose(pose);
    }

    /// Runs a change to its cuts or grafts on the character as the scene has it now, and brings the rest in line.
    pub fn change<R, E>(&mut self, change: impl FnOnce(&mut Self) -> Result<R, E>) -> Result<R, E> {
        self.read_scene();
        // A limb is to copy the meshes' own skins.
        self.set_sheared_skins(|| None);
        let skeleton = self.skeleton();
        let result = change(self).inspect_err(|_| self.set_sheared_skins(|| ShearedSkins::new(&skeleton?)))?;
        self.damage.forget_severed(&self.piece);
        self.fit_physical_bones();
        if let Some(skeleton) = self.skeleton() {
            self.show_grafts(skeleton.get_global_transform().to_glam());
        }
        if let Some(skeleton) = self.piece.view.skeleton.get() {
            self.watch_if_needed(&skeleton);
            self.watch_for_new_meshes(&skeleton);
        }
        self.extents = None;
        self.show_decals_later();
        self.remake_bodies();
        self.check_legs_later();
        Ok(result)
    }

    /// Catches up with the meshes, the exact pose and the physical bones.
    fn read_scene(&mut self) {
        self.rescan();
        self.update_pose(true);
        self.read_physical_bones();
    }

    /// Takes its bodies away, or ends its getting up. That changes the scene, so the modifier is not borrowed meanwhile.
    fn end_phase(modifier: &mut Gd<ReactionModifier>) {
        let phase = modifier.bind_mut().phase.take();
        phase.into_iter().for_each(|mut phase| phase.discard_bodies());
    }

    fn set_sheared_skins(&self, make: impl FnOnce() -> Option<ShearedSkins>) {
        if let Some(mut modifier) = self.modifier()
            && let Some(phase) = &mut modifier.bind_mut().phase
        {
            phase.skins = make();
        }
    }

    pub fn read_physical_bones(&mut self) {
        if let Some(skeleton) = self.skeleton() {
            self.piece.view.authored_bodies = self.physical_bones.read(&skeleton, &self.piece.pose);
        }
    }

    /// Makes it whole, and ends its swings and its ragdoll.
    pub fn restore(&mut self) {
        if let Some(mut modifier) = self.modifier() {
            Self::end_phase(&mut modifier);
            modifier.set_active(false);
            modifier.queue_free();
        }
        self.piece.restore();
        piece::show_decals(&mut self.piece);
        self.extents = None;
        self.fit_physical_bones();
        self.damage.0.clear();
        self.tone = Tone::default();
        self.regain_strength();
        self.drawn_pose = None;
    }

    /// The physics body that the character is in.
    fn body(&self) -> Option<Gd<PhysicsBody3D>> {
        nodes::ancestors(&*self.skeleton()?).find_map(|node| node.try_cast().ok())
    }

    /// Its body, and those on its bones.
    fn bodies(&self) -> Vec<Gd<PhysicsBody3D>> {
        let on_bones =
            self.skeleton().map(|skeleton| nodes::descendants::<PhysicsBody3D>(&skeleton)).unwrap_or_default();
        self.body().into_iter().chain(on_bones).filter(|body| !body.is_queued_for_deletion()).collect()
    }

    fn body_settings(&self) -> BodySettings {
        let density = self.config.mass / self.piece.whole_volume();
        BodySettings {
            layer: self.config.layer,
            mask: self.config.mask,
            density: if density.is_normal() { density } else { 1000.0 },
            density_in_water: self.config.density_in_water,
            source: self.config.source,
        }
    }
}
