//! A character that has bodies, or is getting up from where they lay.

use glam::Affine3A;
use godot::classes::Skeleton3D;
use godot::prelude::*;
use setpiece_dismember::{Anatomy, GetUp, Stagger, blend, rigid, smoothstep};

use super::physics::{LevelAnchor, Ragdoll};
use super::shear::ShearedSkins;
use super::sleeping_pose::SleepingPose;
use crate::util::convert::ToGlam;
use crate::world::schedule::{Stage, Time};

/// Bodies that are no longer needed stay for so many seconds at full strength, to come to the animation's pose.
const SETTLING_TIME: f32 = 0.25;

pub struct BodyPhase {
    pub state: BodyState,
    pub anchor: LevelAnchor,
    /// On a character with an uneven scale.
    pub skins: Option<ShearedSkins>,
    pub sleeping_pose: Option<SleepingPose>,
}

pub enum BodyState {
    Simulated(Box<Simulation>),
    Rising(Box<Rise>),
}

pub struct Simulation {
    pub ragdoll: Ragdoll,
    /// The seconds that it has left, if it is only waiting for its strength to come back.
    pub time_left: Option<f32>,
    /// How much of it shows in place of the animation, from 0 to 1.
    weight: f32,
    /// The weight's change in a second.
    rate: f32,
}

pub struct Rise {
    pub get_up: GetUp,
    /// From the skeleton's space to that in which its rest pose stands.
    pub to_standing: Affine3A,
    /// Called when its time is up.
    pub on_up: Option<Box<dyn FnOnce()>>,
}

/// When a pose is drawn.
#[derive(Clone, Copy)]
pub struct Moment {
    /// The frame's time, in seconds.
    pub time: f64,
    /// How far through the physics step it is.
    pub fraction: f32,
}

impl BodyPhase {
    /// It blends out of the animation over `seconds`.
    pub fn new(ragdoll: Ragdoll, skins: Option<ShearedSkins>, anchor: LevelAnchor, seconds: f32) -> Self {
        let (weight, rate) = (if seconds == 0.0 { 1.0 } else { 0.0 }, 1.0 / seconds.max(1e-6));
        let state = BodyState::Simulated(Box::new(Simulation { ragdoll, time_left: None, weight, rate }));
        Self { state, anchor, skins, sleeping_pose: None }
    }

    pub fn simulation(&self) -> Option<&Simulation> {
        if let BodyState::Simulated(simulation) = &self.state { Some(simulation) } else { None }
    }

    pub fn simulation_mut(&mut self) -> Option<&mut Simulation> {
        if let BodyState::Simulated(simulation) = &mut self.state { Some(simulation) } else { None }
    }

    pub fn is_rising(&self) -> bool {
        self.simulation().is_none()
    }

    pub fn is_standing(&self) -> bool {
        self.simulation().is_some_and(|it| it.ragdoll.muscles.is_standing())
    }

    /// Its ragdoll, if that sleeps and nothing of the animation shows.
    pub fn sleeping_ragdoll(&self) -> Option<&Ragdoll> {
        self.simulation().filter(|it| it.weight == 1.0 && it.ragdoll.is_asleep()).map(|it| &it.ragdoll)
    }

    /// Takes its bodies away, if it has any.
    pub fn discard_bodies(&mut self) {
        if let Some(simulation) = self.simulation_mut() {
            simulation.ragdoll.discard();
        }
        self.sleeping_pose = None;
    }

    /// Goes along with the level, if that has moved.
    pub fn follow_level(&mut self) {
        let Some(shift) = self.anchor.take_shift() else { return };
        self.sleeping_pose = None;
        match &mut self.state {
            BodyState::Simulated(simulation) => simulation.ragdoll.shift(shift),
            BodyState::Rising(rise) => rise.get_up.shift(shift.transform),
        }
    }

    pub fn tick(&mut self, stage: Stage, time: Time, skeleton: Option<Gd<Skeleton3D>>) {
        self.follow_level();
        let BodyState::Simulated(simulation) = &mut self.state else { return };
        let ragdoll = &mut simulation.ragdoll;
        match (stage, skeleton) {
            (_, None) => ragdoll.pose.begin_step(),
            (Stage::Advance, _) => {
                ragdoll.follow_step(time, &mut self.anchor);
                ragdoll.track_foothold();
            }
            (_, Some(skeleton)) => {
                ragdoll.prepare_step(time);
                if ragdoll.muscles.has_work() && time.steps_physics && skeleton.is_instance_valid() {
                    ragdoll.drive(rigid(skeleton.get_global_transform().to_glam()), time.dt as f32);
                }
            }
        }
        if !ragdoll.is_asleep() {
            self.sleeping_pose = None;
        }
    }

    /// Moves on by a frame. Returns whether it is over.
    pub fn advance(&mut self, dt: f32) -> bool {
        match &mut self.state {
            BodyState::Simulated(simulation) => {
                simulation.weight = (simulation.weight + simulation.rate * dt).min(1.0);
                let is_strong = simulation.ragdoll.muscles.is_at_full_strength();
                simulation.time_left = simulation.time_left.map(|left| if is_strong { left - dt } else { left });
                simulation.time_left.is_some_and(|left| left < 0.0)
            }
            BodyState::Rising(rise) => {
                rise.get_up.advance(dt);
                rise.on_up.take_if(|_| rise.get_up.is_up()).into_iter().for_each(|on_up| on_up());
                rise.get_up.is_over()
            }
        }
    }

    /// Lays itself and the stagger over a pose in the space of a skeleton that is at `to_world`.
    pub fn apply(
        &mut self,
        anatomy: &Anatomy,
        stagger: &Stagger,
        pose: &mut Vec<Affine3A>,
        to_world: Affine3A,
        moment: Moment,
    ) {
        let from_world = to_world.inverse() * self.anchor.shift().unwrap_or_default();
        let moved = |pose: &[Affine3A], by: Affine3A| pose.iter().map(|&bone| by * bone).collect::<Vec<_>>();
        match &mut self.state {
            BodyState::Rising(rise) => {
                let risen = rise.get_up.over(anatomy, &moved(pose, rise.to_standing), rise.to_standing * from_world);
                *pose = moved(&risen, rise.to_standing.inverse());
                stagger.apply(anatomy, pose);
            }
            BodyState::Simulated(simulation) => {
                let Ragdoll { muscles, pose: bodies, .. } = &mut simulation.ragdoll;
                let mut simulated = if muscles.is_active() {
                    stagger.apply(anatomy, pose);
                    let animated = moved(pose, from_world.inverse());
                    muscles.follow(&bodies.links, &animated, rigid(from_world.inverse()), moment.time);
                    bodies.powered_at(moment.fraction, muscles, &animated)
                } else {
                    bodies.at(moment.fraction)
                };
                simulated.iter_mut().for_each(|bone| *bone = from_world * *bone);
                *pose = match simulation.weight < 1.0 {
                    true => blend(anatomy, &simulated, pose, 1.0 - smoothstep(simulation.weight)),
                    false => simulated,
                };
            }
        }
    }
}

impl Simulation {
    /// Says whether its bodies are still needed. If not, they go once they follow the animation again.
    pub fn set_needed(&mut self, is_needed: bool) {
        self.time_left = (!is_needed).then_some(SETTLING_TIME);
    }
}
