//! A piece's bodies from tick to tick, and the pose that they give it.

mod momentum;
mod power;
mod support;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use glam::{Affine3A, Vec3};
use godot::classes::physics_server_3d::BodyState;
use godot::classes::{Engine, PhysicsServer3D, RigidBody3D};
use godot::prelude::*;
use setpiece_dismember::{Foothold, LONG_STEP, Muscles, RagdollPose, SpatialVelocity, Sweep, SweepStart};
use setpiece_physics::RestTest;

use super::anchor::{LevelAnchor, OriginShift};
use super::ground::{self, LOST_DEPTH};
use super::joints::RagdollJoint;
use super::obstacles::Obstacles;
use super::parts::{BodySettings, RagdollNodes};
use super::time_stop::{self, TimeStopGuard};

use crate::dismember::piece::Piece;
use crate::util::connections::Connections;
use crate::util::convert::{ToEngine, ToGlam};
use crate::util::nodes::Handle;
use crate::util::shared::while_alive;
use crate::world::bodies::sleep;
use crate::world::schedule::Time;
use crate::world::waters::{FloatRequest, Wetness};

/// Joints would whip the other bodies after a longer jump of one that is carried, in metres.
const MAX_PULL: f32 = 0.25;
/// Bodies that are faster, in m/s, were pushed in this tick, although their nodes still sleep.
const MAX_SLEEPING_SPEED: f32 = 0.01;
/// New joints and limits wake their bodies for up to so many ticks, at less than this speed in m/s.
const START_TICKS: u8 = 4;
const MAX_START_SPEED: f32 = 0.5;

pub struct Ragdoll {
    /// The first is at the cut, or is the trunk.
    bodies: Vec<Handle<RigidBody3D>>,
    joints: Vec<RagdollJoint>,
    presence: Rc<Presence>,
    /// No part of it gets farther from the first body.
    pub reach: f32,
    /// With physics on its own thread, bodies are in the space only after the tick in which they entered it.
    entry_tick: u64,
    pub pose: RagdollPose,
    pub muscles: Muscles,
    /// What each body's velocity would be after the step, if only the muscles and gravity acted.
    expected_velocities: Vec<Vec3>,
    /// For how many steps a joint has been open.
    open_steps: u32,
    pub settings: BodySettings,
    sweep: Sweep,
    /// The height under which it has fallen out of the level, until it has.
    lost_below: Option<f32>,
    needs_ground: bool,
    foothold: Option<Foothold>,
    /// Where the first body was when that was looked for.
    surveyed: Option<Vec3>,
    rest: RestTest,
    /// Whether the engine has them all asleep where they were last read.
    is_asleep: bool,
    /// For so many more ticks it is put back to sleep, unless it is pushed.
    held_asleep: u8,
    time_stop: TimeStopGuard,
    _on_exit: Connections,
}

/// What ends when the bodies leave the tree.
#[derive(Default)]
struct Presence {
    is_joined: Cell<bool>,
    floating: RefCell<FloatRequest>,
}

impl Presence {
    fn end(&self) {
        self.is_joined.set(false);
        self.floating.take();
    }
}

impl Ragdoll {
    /// Makes bodies under `parent` for the piece as it is posed. `velocities` has each bone's.
    pub fn new(
        piece: &Piece,
        settings: BodySettings,
        velocities: &[SpatialVelocity],
        start: SweepStart,
        parent: &mut Gd<Node3D>,
    ) -> Self {
        Self::powered(piece, settings, velocities, start, &vec![0.0; piece.pose.len()], parent)
    }

    /// The same with muscles. `strengths` has each bone's.
    pub fn powered(
        piece: &Piece,
        settings: BodySettings,
        velocities: &[SpatialVelocity],
        start: SweepStart,
        strengths: &[f32],
        parent: &mut Gd<Node3D>,
    ) -> Self {
        let RagdollNodes { plan, pose, bodies, joints, cores, masses } =
            RagdollNodes::new(piece, settings, velocities, strengths, parent);

        let presence = Rc::<Presence>::default();
        let mut on_exit = Connections::default();
        on_exit.add(&bodies[0], "tree_exiting", while_alive(&Rc::downgrade(&presence), |presence| presence.end()));
        let mut ragdoll = Self {
            bodies: bodies.iter().map(Handle::new).collect(),
            joints,
            presence,
            reach: plan.reach(),
            entry_tick: 0,
            lost_below: Some(pose.transforms[0].translation.y - LOST_DEPTH),
            muscles: Muscles::new(
                pose.links.iter().map(|link| link.strength(strengths)).collect(),
                masses,
                plan.reach(),
            ),
            expected_velocities: Vec::new(),
            open_steps: 0,
            pose,
            settings,
            sweep: Sweep::new(&plan, &cores, start),
            needs_ground: true,
            foothold: None,
            surveyed: None,
            rest: RestTest::default(),
            is_asleep: false,
            held_asleep: 0,
            time_stop: TimeStopGuard::default(),
            _on_exit: on_exit,
        };
        let anatomy = piece.anatomy();
        ragdoll.leave_to_animation(|bone| {
            anatomy.plan.legs.iter().any(|leg| anatomy.is_in_limb(bone, leg.end.or(leg.hinge).unwrap_or(leg.root)))
        });
        ragdoll.update_limits();
        ragdoll.join();
        ragdoll
    }

    /// Makes the joints and asks to be floated, if the bodies have entered the tree. A joint that the engine restores
    /// by itself has its limits round whichever pose it then finds.
    pub fn join(&mut self) {
        if !self.presence.is_joined.get() && self.bodies().all(|body| body.is_inside_tree()) {
            self.presence.is_joined.set(true);
            let bodies: Vec<_> = self.bodies().collect();
            if let Some(owner) = bodies.first().and_then(|first| self.settings.owner(first)) {
                let density = self.settings.density_in_water;
                self.presence.floating.replace(FloatRequest::new(Handle::new(&owner), &bodies, density, self.reach));
            }
            let sleeps_on = self.is_undisturbed();
            self.joints.iter_mut().for_each(|joint| joint.make(&self.bodies));
            if sleeps_on {
                self.sleep_on();
            }
            self.time_stop.update(time_stop::is_time_stopped(), &self.bodies);
            self.entry_tick = Engine::singleton().get_physics_frames();
            self.needs_ground = true;
            self.is_asleep = false;
        }
    }

    pub fn bodies(&self) -> impl Iterator<Item = Gd<RigidBody3D>> + Clone {
        self.bodies.iter().filter_map(|body| body.get())
    }

    /// The transform of the body at the cut.
    pub fn transform(&self) -> Affine3A {
        self.pose.transforms[0]
    }

    /// Whether it sleeps, with nothing left to do.
    pub fn is_asleep(&self) -> bool {
        self.is_asleep && !self.needs_ground
    }

    /// For the start of a tick: catches up with the bodies, and brings back any that went through a floor or a wall.
    /// Returns whether any has moved.
    pub fn follow_step(&mut self, time: Time, anchor: &mut LevelAnchor) -> bool {
        self.join();
        if self.needs_ground && time.index != self.entry_tick {
            self.find_ground(anchor);
        }
        // Jointed bodies wake together, so the first and one more, in turn, tell for all.
        let is_still = |index: usize| {
            self.bodies[index]
                .get()
                .and_then(|body| transform_of(&body))
                .is_none_or(|now| now == self.pose.transforms[index])
        };
        if self.is_asleep && is_still(0) && is_still(time.index as usize % self.bodies.len()) {
            return false;
        }
        self.is_asleep = false;
        self.pose.begin_step();
        self.pose.is_long_step = time.dt as f32 > LONG_STEP;
        let bodies = self.read_transforms();
        self.muscles.measure(&self.pose);
        if self.pose.update_limits(&self.muscles, time.dt as f32) {
            self.update_limits();
        }
        if time.dt > 0.0 && time.index != self.entry_tick && self.sweep.is_due(&self.pose.transforms) {
            // What is carried or stands goes wherever it is taken.
            if self.muscles.is_standing() || bodies.iter().flatten().any(|body| body.is_freeze_enabled()) {
                self.sweep.restart(&self.pose.transforms);
            } else if let Some(mut obstacles) = bodies.into_iter().collect::<Option<_>>().and_then(Obstacles::new) {
                self.sweep.run(&mut self.pose.transforms, &mut obstacles, time.dt as f32);
            }
        }
        if self.muscles.is_standing() {
            self.lost_below = None;
        }
        if self.lost_below.take_if(|height| self.pose.transforms[0].translation.y < *height).is_some()
            && let Some(body) = self.bodies().next().filter(|body| body.is_inside_tree())
        {
            ground::report_ground_outside_mask(&body, &self.settings);
        }
        if time.dt > 0.0 {
            self.stop_divergence();
            self.settle(time);
        }
        self.pose.has_moved()
    }

    /// For the end of a tick, when scripts may have brought the bodies back into the tree.
    pub fn prepare_step(&mut self, time: Time) {
        self.join();
        self.joints.iter_mut().for_each(|joint| joint.set_step(time.dt as f32));
        self.time_stop.update(time.dt == 0.0, &self.bodies);
    }

    /// Puts the bodies to sleep once they are at rest. That must come before the tick's buoyancy, since Godot Physics
    /// keeps a force on a sleeping body until it wakes.
    fn settle(&mut self, time: Time) {
        let bodies = self.bodies.iter().filter_map(|body| body.get());
        let wetness = self.presence.floating.borrow().update(self.pose.transforms[0].translation);
        self.held_asleep = self.held_asleep.saturating_sub(1);
        if self.held_asleep > 0 && speed(bodies.clone()) < MAX_START_SPEED {
            sleep::set_group_asleep(bodies);
        } else if self.muscles.has_work() {
            self.rest.reset();
        } else if bodies.clone().all(|body| body.is_sleeping()) {
            self.is_asleep = !self.pose.has_moved();
            self.needs_ground |= self.is_asleep;
            self.rest.reset();
        } else if wetness == Wetness::InMovingWater {
            self.rest.reset();
        } else if self
            .rest
            .update(&self.pose.transforms, wetness != Wetness::Dry, time.tick(), || speed(bodies.clone()))
            && bodies.clone().all(|body| !body.is_freeze_enabled())
        {
            sleep::set_group_asleep(bodies);
            self.presence.floating.borrow().put_to_sleep();
        }
    }

    /// As [`BodySettings::density_in_water`].
    pub fn set_density_in_water(&mut self, density: Option<f32>) {
        if std::mem::replace(&mut self.settings.density_in_water, density) != density {
            self.presence.floating.borrow().set_density(density);
        }
    }

    /// Moves the bodies along with their surroundings, so that nothing changes between the two.
    pub fn shift(&mut self, OriginShift { transform: shift, keeps_support }: OriginShift) {
        let sleeps_on = keeps_support && self.is_undisturbed();
        self.move_bodies(shift);
        if sleeps_on {
            self.sleep_on();
        }
        self.pose.shift(shift);
        self.sweep.shift(shift);
        self.foothold.iter_mut().for_each(|it| it.point = shift.transform_point3(it.point));
        let origin = self.transform().translation;
        let rise = origin.y - shift.inverse().transform_point3a(origin).y;
        self.lost_below = self.lost_below.map(|height| height + rise);
    }

    /// Moves all the bodies together, so that the one at the cut is at `transform`.
    pub fn teleport(&mut self, transform: Affine3A) {
        self.move_bodies(transform * self.transform().inverse());
        self.read_transforms();
        self.sweep.restart(&self.pose.transforms);
        self.needs_ground = true;
    }

    /// Takes the body at the cut out of the simulation and to `target`, or with `None` gives it back.
    pub fn pin(&mut self, target: Option<Affine3A>) {
        let Some(mut first) = self.bodies[0].get() else { return };
        if first.is_freeze_enabled() != target.is_some() {
            first.set_freeze_enabled(target.is_some());
        }
        match target {
            Some(to) if to.translation.distance(self.transform().translation) > MAX_PULL => self.teleport(to),
            Some(to) if to.abs_diff_eq(self.transform(), 1e-5) => return,
            Some(to) => {
                first.set_transform(to.to_engine());
                self.pose.transforms[0] = to;
            }
            None => {}
        }
        self.wake();
    }

    pub fn mass(&self) -> f32 {
        self.bodies().map(|body| body.get_mass()).sum()
    }

    pub fn center_of_mass(&self) -> Vec3 {
        let moments =
            self.bodies().map(|body| (body.get_transform() * body.get_center_of_mass()).to_glam() * body.get_mass());
        moments.sum::<Vec3>() / self.mass().max(f32::MIN_POSITIVE)
    }

    /// Its bodies stop colliding now, and go at the end of the frame.
    pub fn discard(&self) {
        self.presence.floating.take();
        self.joints.iter().for_each(RagdollJoint::free);
        for mut body in self.bodies() {
            body.set_collision_layer(0);
            body.set_collision_mask(0);
            // Its name is then free for the body that follows it.
            let name = body.instance_id().to_string();
            body.set_name(&name);
            body.queue_free();
        }
    }

    fn move_bodies(&mut self, shift: Affine3A) {
        self.muscles.forget_aim();
        for mut body in self.bodies() {
            let moved = (shift * body.get_transform().to_glam()).to_engine().orthonormalized();
            // A kinematic body would travel there in the next step, and pull at its joints.
            if body.is_freeze_enabled() && body.is_inside_tree() {
                body.set_freeze_enabled(false);
                body.set_transform(moved);
                body.force_update_transform();
                body.set_freeze_enabled(true);
            }
            body.set_transform(moved);
            body.reset_physics_interpolation();
        }
        self.wake();
    }

    /// Whether they all sleep in the tree, and none has been pushed in this tick.
    fn is_undisturbed(&self) -> bool {
        self.bodies().all(|body| body.is_sleeping() && body.is_inside_tree())
            && speed(self.bodies()) < MAX_SLEEPING_SPEED
    }

    /// For sleeping bodies that were just moved. Awake, they would twitch until the engine had found their contacts again.
    fn sleep_on(&self) {
        self.bodies().filter(|body| body.is_inside_tree()).for_each(|mut body| body.force_update_transform());
        sleep::set_group_asleep(self.bodies());
    }

    /// For one that was saved asleep, and would otherwise settle anew.
    pub fn start_asleep(&mut self) {
        self.held_asleep = START_TICKS;
    }

    fn wake(&mut self) {
        self.bodies().for_each(|body| sleep::set(&body, false));
        self.is_asleep = false;
    }

    /// Returns the bodies too, since looking one up costs as much as reading it.
    fn read_transforms(&mut self) -> Vec<Option<Gd<RigidBody3D>>> {
        let bodies: Vec<_> = self.bodies.iter().map(|body| body.get()).collect();
        for (known, body) in self.pose.transforms.iter_mut().zip(&bodies) {
            *known = body.as_ref().and_then(transform_of).unwrap_or(*known);
        }
        bodies
    }
}

fn transform_of(body: &Gd<RigidBody3D>) -> Option<Affine3A> {
    Some(body.get_transform().to_glam()).filter(Affine3A::is_finite)
}

/// The speed of the bodies' centre of mass. It asks the physics server, which knows of an impulse given in this tick.
fn speed(bodies: impl Iterator<Item = Gd<RigidBody3D>>) -> f32 {
    let (momentum, mass) = bodies.fold((Vector3::ZERO, 0.0), |(momentum, mass), body| {
        let velocity = PhysicsServer3D::singleton().body_get_state(body.get_rid(), BodyState::LINEAR_VELOCITY);
        (momentum + velocity.try_to::<Vector3>().unwrap_or_default() * body.get_mass(), mass + body.get_mass())
    });
    momentum.length() / mass
}
