use std::cell::RefCell;
use std::rc::Rc;

use glam::Affine3A;
use godot::classes::{Engine, ISkeletonModifier3D, Skeleton3D, SkeletonModifier3D};
use godot::prelude::*;
use setpiece_dismember::{Anatomy, Stagger};

use super::body_phase::{BodyPhase, BodyState, Moment};
use super::physics::{Footing, Ragdoll, WatchedPose};
use super::rig;
use super::sleeping_pose::{PoseChanges, SleepingPose};
use super::ticks::Subscription;
use crate::util::background::BackgroundTask;
use crate::util::convert::ToGlam;
use crate::util::monitor::{self, Effect};
use crate::util::nodes::Handle;
use crate::world::schedule::{Stage, Time};

/// A sleeping ragdoll is looked at in full once in so many ticks.
const TICKS_BETWEEN_CHECKS: u64 = 16;

/// Lays a ragdoll and the stagger from hits over a skeleton's pose, after its animation and its other
/// modifiers. It frees itself when neither is left.
#[derive(GodotClass)]
#[class(init, internal, rename = SetpiecePuppet, base = SkeletonModifier3D)]
pub struct ReactionModifier {
    pub anatomy: Option<Rc<BackgroundTask<Anatomy>>>,
    pub stagger: Stagger,
    pub footing: Footing,
    pub phase: Option<BodyPhase>,
    /// The DismemberableSkeleton.
    pub source: Option<Handle<Node>>,
    /// The time of this frame, in seconds.
    clock: f64,
    changes: Option<PoseChanges>,
    /// While its ragdoll sleeps, it has no work until one of these moves: the first body, the level or the skeleton.
    triggers: Rc<RefCell<Vec<WatchedPose>>>,
    _ticks: Option<Subscription>,
    base: Base<SkeletonModifier3D>,
}

impl ReactionModifier {
    pub fn start(skeleton: &Gd<Skeleton3D>) -> Gd<Self> {
        let mut modifier = Self::new_alloc();
        let handle = Handle::new(&modifier);
        let triggers = Rc::clone(&modifier.bind().triggers);
        let run = move |stage, time: Time| {
            let is_due = time.dt == 0.0
                || time.index % TICKS_BETWEEN_CHECKS == handle.id().to_i64() as u64 % 1009 % TICKS_BETWEEN_CHECKS;
            let is_idle = match triggers.borrow().as_slice() {
                [] => false,
                _ if stage == Stage::Animate => true,
                all => !is_due && all.iter().all(|node| node.changed().is_none()),
            };
            if !is_idle {
                triggers.take();
                Self::run(handle, stage, time);
            }
        };
        modifier.bind_mut().changes = Some(PoseChanges::new(skeleton));
        modifier.bind_mut()._ticks = Subscription::new(&[Stage::Advance, Stage::Apply, Stage::Animate], run);
        modifier
    }

    /// For before it is used: goes along with any origin shift, and has the next tick look at the ragdoll.
    pub fn catch_up(&mut self) {
        self.triggers.take();
        self.phase.iter_mut().for_each(BodyPhase::follow_level);
    }

    /// Has the next update set the bones, even those of a sleeping ragdoll.
    pub fn redraw(&self) {
        self.changes.iter().for_each(PoseChanges::mark);
    }

    pub fn ragdoll(&self) -> Option<&Ragdoll> {
        Some(&self.phase.as_ref()?.simulation()?.ragdoll)
    }

    pub fn ragdoll_mut(&mut self) -> Option<&mut Ragdoll> {
        Some(&mut self.phase.as_mut()?.simulation_mut()?.ragdoll)
    }

    /// The pose in world space that it would get up from. `None` if it is on its feet.
    pub fn lying_pose(&self) -> Option<Vec<Affine3A>> {
        match &self.phase.as_ref()?.state {
            BodyState::Simulated(it) => (!it.ragdoll.muscles.is_standing()).then(|| it.ragdoll.pose.at(1.0)),
            BodyState::Rising(_) => None,
        }
    }

    /// Changes the skeleton's pose to the one that its skins show.
    pub fn add_shear(&self, pose: &mut [Affine3A]) {
        if let Some(skins) = self.phase.as_ref().and_then(|phase| phase.skins.as_ref()) {
            pose.iter_mut().zip(&skins.corrections).for_each(|(bone, correction)| *bone *= *correction);
        }
    }

    fn run(handle: Handle<Self>, stage: Stage, time: Time) -> Option<()> {
        let mut this = handle.get().filter(|this| this.is_inside_tree())?;
        let can_process = this.can_process();
        if stage == Stage::Animate {
            return can_process.then(|| this.bind_mut().animate(time.dt as f32));
        }
        let skeleton = this.get_skeleton().filter(|_| can_process);
        if let Some(skeleton) = skeleton.as_ref().filter(|_| stage == Stage::Advance) {
            this.bind_mut().look_round(skeleton);
        }
        // Making joints runs the game's handlers of `node_added`, so the node is not borrowed meanwhile.
        let mut phase = this.bind_mut().phase.take()?;
        phase.tick(stage, time, skeleton);
        let mut this = handle.get()?;
        let mut this = this.bind_mut();
        if stage == Stage::Apply
            && time.dt > 0.0
            && let Some(first) = phase.sleeping_ragdoll().and_then(|it| it.bodies().next())
        {
            this.triggers.replace(phase.anchor.triggers().cloned().chain(WatchedPose::new(&first.upcast())).collect());
        }
        if let Some(mut newer) = this.phase.replace(phase) {
            newer.discard_bodies();
        }
        Some(())
    }

    fn look_round(&mut self, skeleton: &Gd<Skeleton3D>) {
        if let Some(balance) = &mut self.stagger.balance {
            self.footing.restrain(skeleton, balance);
        }
        if let (Some(BodyPhase { state: BodyState::Rising(rise), .. }), Some(anatomy)) =
            (&mut self.phase, &self.anatomy)
        {
            let to_world = skeleton.get_global_transform().to_glam() * rise.to_standing.inverse();
            rise.get_up.survey(anatomy, to_world, |ray| self.footing.cast(skeleton, ray));
        }
    }

    fn animate(&mut self, dt: f32) {
        self.clock += f64::from(dt);
        self.stagger.advance(dt);
        if let Some(mut phase) = self.phase.take_if(|phase| phase.advance(dt)) {
            phase.discard_bodies();
        }
        if self.phase.is_none() && !self.stagger.is_moving() {
            self.base_mut().queue_free();
        }
    }

    fn modify(&mut self, skeleton: &mut Gd<Skeleton3D>, own: InstanceId) {
        let animated = rig::read_pose(skeleton);
        let Some(anatomy) = self.anatomy.as_deref().filter(|it| it.bones.len() == animated.len()) else { return };
        let is_interpolated = self.base().is_physics_interpolated_and_enabled();
        let mut pose = animated.clone();
        let Some(phase) = &mut self.phase else {
            self.stagger.apply(anatomy, &mut pose);
            return rig::change_pose(skeleton, &anatomy.rig, &animated, &pose);
        };
        let fraction = if is_interpolated { Engine::singleton().get_physics_interpolation_fraction() } else { 1.0 };
        let moment = Moment { time: self.clock, fraction: fraction as f32 };
        phase.apply(anatomy, &self.stagger, &mut pose, skeleton.get_global_transform().to_glam(), moment);
        if let Some(skins) = &mut phase.skins {
            skins.take_shear(&anatomy.rig, &animated, &mut pose);
        }
        rig::change_pose(skeleton, &anatomy.rig, &animated, &pose);
        if phase.sleeping_ragdoll().is_some() {
            phase.sleeping_pose = Some(SleepingPose::read(skeleton, own));
        }
    }
}

#[godot_api]
impl ISkeletonModifier3D for ReactionModifier {
    /// In a threaded process group this runs on a worker. So it writes only to its skeleton and to itself.
    fn process_modification(&mut self) {
        let _timed = monitor::time(Effect::Dismemberment);
        let Some(mut skeleton) = self.base().get_skeleton() else { return };
        let own = self.base().instance_id();
        let sleeping = self.phase.as_mut().and_then(|phase| phase.sleeping_pose.as_mut()).zip(self.changes.as_ref());
        if !sleeping.is_some_and(|(pose, changes)| pose.keep(&mut skeleton, own, changes)) {
            self.modify(&mut skeleton, own);
        }
    }
}
