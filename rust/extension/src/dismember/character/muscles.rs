//! When a character has bodies and how strong they are: falling, and losing its balance.

use std::collections::BTreeMap;

use glam::{Affine3A, Mat3};
use godot::prelude::*;
use setpiece_dismember::piece::BoneAddress;
use setpiece_dismember::{Limb, STANDING_STRENGTH, SpatialVelocity, Stagger, rotation_of};

use super::{Character, UPDATES_TO_WATCH, when_free};
use crate::dismember::body_phase::BodyPhase;
use crate::dismember::level;
use crate::dismember::limb::SeveredLimb;
use crate::dismember::physics::{LevelAnchor, Ragdoll};
use crate::dismember::shear::ShearedSkins;
use crate::util::nodes::{self, Handle};

/// How long it takes to get up, unless a script says.
pub const GET_UP_SECONDS: f32 = 2.0;

/// What the node's properties say of the muscles.
#[derive(Clone, Copy, PartialEq)]
pub struct MuscleSettings {
    pub strength: f32,
    /// Counts the times that the strength has been set, to whatever value.
    pub assignments: u32,
    pub always_powered: bool,
}

impl Default for MuscleSettings {
    fn default() -> Self {
        Self { strength: 1.0, assignments: 0, always_powered: false }
    }
}

/// What scripts have asked of the muscles.
#[derive(Default)]
pub struct Tone {
    /// The fraction of the body's strength that a bone has, with those below it.
    fractions: BTreeMap<usize, f32>,
    /// From `ragdoll` until `recover`: the count of assignments at the time. It has no strength until the next.
    felled_at: Option<u32>,
    /// The settings that the bodies were last brought in line with. `None` if they have to be anyway.
    applied: Option<MuscleSettings>,
    /// How many legs it is known to lack, or to be unable to stand on.
    lost_legs: usize,
}

impl Character {
    /// Whether it is down.
    pub fn is_limp(&self) -> bool {
        self.modifier().is_some_and(|modifier| modifier.bind().ragdoll().is_some_and(|it| !it.muscles.is_standing()))
    }

    /// Has it go limp, until it is told to get up.
    pub fn fall(&mut self, seconds: f32) -> Result<(), String> {
        self.tone.felled_at = Some(self.config.muscles.assignments);
        self.update_bodies(seconds).inspect_err(|_| self.tone.felled_at = None)
    }

    /// Ends its fall. Outside the tree it is up at once.
    pub fn recover(&mut self, seconds: f32) {
        self.regain_strength();
        self.get_up(seconds);
    }

    /// Gives it the strength to stand.
    pub(super) fn regain_strength(&mut self) {
        if self.config.muscles.strength < STANDING_STRENGTH {
            self.config.muscles.strength = 1.0;
        }
        (self.tone.felled_at, self.tone.applied) = (None, None);
    }

    pub fn set_strength_from(&mut self, name: &str, fraction: f32) -> Result<(), String> {
        let bone = self.own_bone(name)?;
        let anatomy = self.piece.anatomy();
        if anatomy.is_in_limb(self.piece.root_bone(), bone) {
            return Err(format!("The whole body hangs from '{name}'. Set `muscle_strength` instead."));
        }
        self.tone.fractions.retain(|&other, _| !anatomy.is_in_limb(other, bone));
        self.tone.fractions.insert(bone, fraction);
        self.reapply_muscles();
        self.check_legs_later();
        Ok(())
    }

    /// The fraction of the body's strength that a bone has.
    pub fn strength_at(&self, name: &str) -> Result<f32, String> {
        Ok(self.fraction_of(self.own_bone(name)?))
    }

    /// Brings its bodies in line with its settings, if those have changed.
    pub fn follow_muscles(&mut self) {
        let settings = self.config.muscles;
        if self.tone.applied == Some(settings) {
            return;
        }
        // A character that is only animated need not wait for its anatomy.
        if !self.needs_bodies() && self.modifier.is_none() {
            self.tone.applied = Some(settings);
        } else if self.is_in_tree() {
            _ = self.update_bodies(0.0);
        }
    }

    /// The same, whether they have changed or not.
    pub(super) fn reapply_muscles(&mut self) {
        self.tone.applied = None;
        self.follow_muscles();
    }

    fn own_bone(&self, name: &str) -> Result<usize, String> {
        let address = self.piece.find(name)?;
        Ok(self.piece.anatomy().owner(self.piece.driver(&address.path, address.bone)))
    }

    fn is_down(&self) -> bool {
        self.tone.felled_at.is_some() || self.config.muscles.strength < STANDING_STRENGTH
    }

    fn needs_bodies(&self) -> bool {
        let MuscleSettings { strength, always_powered, .. } = self.config.muscles;
        let is_weak = |(&bone, &fraction): (&usize, &f32)| {
            fraction < 1.0 && !self.piece.is_gone(&BoneAddress { path: Vec::new(), bone })
        };
        self.is_down() || always_powered || strength < 1.0 || self.tone.fractions.iter().any(is_weak)
    }

    fn fraction_of(&self, bone: usize) -> f32 {
        self.piece.anatomy().lineage(bone).find_map(|above| self.tone.fractions.get(&above).copied()).unwrap_or(1.0)
    }

    /// Each bone's strength. That of the root holds the body up.
    fn strengths(&self) -> Vec<f32> {
        let MuscleSettings { strength, assignments, .. } = self.config.muscles;
        let whole = if self.tone.felled_at == Some(assignments) { 0.0 } else { strength };
        let mut strengths: Vec<f32> = (0..self.piece.pose.len()).map(|bone| whole * self.fraction_of(bone)).collect();
        strengths[self.piece.root_bone()] = if self.is_down() { 0.0 } else { whole };
        strengths
    }

    /// New bodies blend out of the animation over `seconds`.
    fn update_bodies(&mut self, seconds: f32) -> Result<(), String> {
        self.tone.applied = Some(self.config.muscles);
        let (strengths, is_needed) = (self.strengths(), self.needs_bodies());
        if !self.is_down() && self.is_limp() {
            self.get_up(GET_UP_SECONDS);
            return Ok(());
        }
        let mut has_bodies = false;
        if let Some(mut modifier) = self.modifier()
            && let Some(phase) = &mut modifier.bind_mut().phase
        {
            match phase.simulation_mut() {
                Some(simulation) if simulation.ragdoll.suits(&strengths) => {
                    simulation.ragdoll.set_strengths(&strengths);
                    simulation.set_needed(is_needed);
                    return Ok(());
                }
                Some(_) => has_bodies = true,
                None if !self.is_down() => return Ok(()),
                None => {}
            }
        }
        if is_needed || has_bodies {
            self.read_scene();
            self.piece.check_pose()?;
            self.make_bodies(seconds);
        }
        Ok(())
    }

    /// For after a cut or a graft. Outside the tree, no bodies can be made.
    pub(super) fn remake_bodies(&mut self) {
        self.tone.applied = None;
        let Some(mut modifier) = self.modifier().filter(|modifier| modifier.bind().ragdoll().is_some()) else { return };
        if self.is_in_tree() {
            self.make_bodies(0.0);
        } else if self.is_limp() {
            self.recover(0.0);
        } else {
            Self::end_phase(&mut modifier);
        }
    }

    /// Has it lie limp and still in a pose in world space.
    pub fn lie(&mut self, pose: Vec<Affine3A>) {
        self.read_scene();
        self.tone.felled_at = Some(self.config.muscles.assignments);
        self.tone.applied = Some(self.config.muscles);
        self.piece.pose = pose;
        self.piece.pose_grafts();
        self.start_bodies(&vec![SpatialVelocity::default(); self.piece.pose.len()], true, 0.0);
        self.drawn_pose = None;
    }

    /// Gives it new bodies in the pose that it has.
    fn make_bodies(&mut self, seconds: f32) {
        // A pose that is already off the animation would jump back to it.
        self.start_bodies(&self.velocities(), self.is_limp(), if self.modifier().is_some() { 0.0 } else { seconds });
    }

    fn start_bodies(&mut self, velocities: &[SpatialVelocity], was_limp: bool, seconds: f32) {
        let (Some(mut modifier), Some(skeleton)) = (self.modifier_or_new(), self.skeleton()) else { return };
        let before = modifier.bind().ragdoll().filter(|it| it.muscles.is_standing()).map(Ragdoll::bone_strengths);
        Self::end_phase(&mut modifier);
        if self.piece.region.is_empty() {
            return;
        }
        let (others, strengths) = (self.bodies(), self.strengths());
        let start = self.piece.sweep_start(self.piece.root_bone());
        let parent = &mut modifier.clone().upcast();
        let mut ragdoll = Ragdoll::powered(&self.piece, self.body_settings(), velocities, start, &strengths, parent);
        if let Some(before) = before {
            ragdoll.set_strengths(&before);
            ragdoll.set_strengths(&strengths);
        }
        if !was_limp && !self.piece.legs().is_empty() {
            let (hips, plan) = (self.piece.model_to_world(self.piece.root_bone()), &self.piece.anatomy().plan);
            let [up, forward] = [plan.up(), plan.forward()].map(|axis| hips.transform_vector3(axis));
            let axes = rotation_of(Affine3A::from_mat3(Mat3::from_cols(up.cross(forward), up, forward)));
            ragdoll.muscles.start_tone(&ragdoll.pose, axes);
        }
        for mut body in ragdoll.bodies() {
            others.iter().for_each(|other| body.add_collision_exception_with(other));
        }
        SeveredLimb::exclude_from_fresh_limbs(&ragdoll.bodies().map(Gd::upcast).collect::<Vec<_>>(), &self.piece);
        let size = self.piece.size();
        let anchor = LevelAnchor::new(Handle::new(&modifier).upcast(), &level::around(&skeleton, size), size);
        let mut phase = BodyPhase::new(ragdoll, ShearedSkins::new(&skeleton), anchor, seconds);
        phase.simulation_mut().into_iter().for_each(|simulation| simulation.set_needed(self.needs_bodies()));
        let mut modifier = modifier.bind_mut();
        if self.is_down() {
            modifier.stagger = Stagger::default();
        }
        modifier.phase = Some(phase);
        drop(modifier);
        // A game soon asks where it lies.
        self.updates_to_watch = UPDATES_TO_WATCH;
        self.watch_if_needed(&skeleton);
    }

    /// Falls if it is set to. The caller emits `lost_balance`.
    pub(super) fn lose_balance(&mut self) {
        if self.config.falls_over {
            _ = self.fall(0.0);
        }
    }

    /// At the end of the frame, so that a leg that is swapped for another is not missed.
    pub(super) fn check_legs_later(&self) {
        let (Some(source), slot) = (self.config.source.and_then(Handle::get), self.slot.clone()) else { return };
        nodes::later(&source, move |mut source| {
            let mut has_lost = false;
            when_free(&slot, |this| {
                has_lost = this.note_legs() && this.is_in_tree() && !this.is_down();
                if has_lost {
                    this.lose_balance();
                }
            });
            if has_lost {
                source.emit_signal("lost_balance", &[]);
            }
        });
    }

    /// Returns whether it has fewer legs to stand on than when it last looked.
    pub fn note_legs(&mut self) -> bool {
        let lost = self.piece.anatomy().plan.legs.len() - self.sound_legs().len();
        std::mem::replace(&mut self.tone.lost_legs, lost) < lost
    }

    /// The legs that it has and can stand on.
    pub(super) fn sound_legs(&self) -> Vec<Limb> {
        let mut legs = self.piece.legs();
        legs.retain(|leg| self.fraction_of(leg.hinge.unwrap_or(leg.root)) >= STANDING_STRENGTH);
        legs
    }
}
