//! Works the propellers and rudders of one world, after the tick's scripts have set them.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use glam::{Affine3A, Vec3A};
use godot::classes::RigidBody3D;
use godot::prelude::*;
use indexmap::IndexMap;
use setpiece_buoyancy::{Blade, Propeller, Wash};
use setpiece_physics::{BodyState, Wrench};
use smallvec::SmallVec;

use crate::util::convert::{ToGlam, unscaled};
use crate::util::monitor::Effect;
use crate::util::nodes::{self, Handle};
use crate::world::World;
use crate::world::bodies::BodyHandle;
use crate::world::schedule::{Stage, System, Time};
use crate::world::waters::{WaterAtPart, Waters};

/// What a node asks for.
#[derive(Clone, Copy)]
pub enum Setting {
    Propeller { thrust: f32, radius: f32 },
    Rudder { angle: f32, area: f32 },
}

/// What a node shares with its world's drives.
pub struct Part {
    node: Handle<Node3D>,
    pub setting: Cell<Setting>,
    /// What it gave its boat in the last tick.
    pub force: Cell<Vec3A>,
}

/// A node's part, which is on a boat while the node is in a running game.
pub struct Mounting {
    pub part: Rc<Part>,
    boat: Option<(Rc<Drives>, Handle<Node>)>,
}

struct Drives {
    waters: Rc<Waters>,
    boats: RefCell<IndexMap<Handle<Node>, Rc<Boat>>>,
}

struct Boat {
    node: Handle<Node3D>,
    body: BodyHandle,
    parts: RefCell<Vec<Rc<Part>>>,
}

/// The body that a node drives.
pub fn boat_of(node: &Node) -> Option<Gd<RigidBody3D>> {
    nodes::ancestors(node).find_map(|node| node.try_cast().ok())
}

impl Mounting {
    /// Puts the node on the boat that it is now under.
    pub fn new(node: &Gd<Node3D>, setting: Setting) -> Self {
        let part = Rc::new(Part { node: Handle::new(node), setting: setting.into(), force: Cell::default() });
        let mount = || {
            let (body, world) = (boat_of(node)?.upcast::<Node>(), World::of(node)?);
            let drives = world.system(|| Drives { waters: Waters::of(&world), boats: RefCell::default() });
            let boat = Boat {
                node: Handle::new(&boat_of(node)?).upcast(),
                body: BodyHandle::new(&body)?,
                parts: RefCell::default(),
            };
            drives
                .boats
                .borrow_mut()
                .entry(Handle::new(&body))
                .or_insert(Rc::new(boat))
                .parts
                .borrow_mut()
                .push(Rc::clone(&part));
            Some((drives, Handle::new(&body)))
        };
        Self { boat: (!nodes::in_editor()).then(mount).flatten(), part }
    }
}

impl Drop for Mounting {
    fn drop(&mut self) {
        let Some((drives, body)) = &self.boat else { return };
        let mut boats = drives.boats.borrow_mut();
        if let Some(boat) = boats.get(body) {
            boat.parts.borrow_mut().retain(|part| !Rc::ptr_eq(part, &self.part));
            if boat.parts.borrow().is_empty() {
                boats.shift_remove(body);
            }
        }
    }
}

impl Drives {
    /// A `height_source` may free anything meanwhile.
    fn drive(&self, boat: &Boat, dt: f32) {
        let parts: SmallVec<[Rc<Part>; 4]> = boat.parts.borrow().iter().cloned().collect();
        parts.iter().for_each(|part| part.force.set(Vec3A::ZERO));
        let is_running =
            |part: &Rc<Part>| matches!(part.setting.get(), Setting::Propeller { thrust, .. } if thrust != 0.0);
        let Some(pose) = boat.body.pose().filter(|pose| !pose.is_sleeping || parts.iter().any(is_running)) else {
            return;
        };
        let mut state = BodyState { pose: pose.pose, ..BodyState::default() };
        let is_dynamic = boat.body.read(&mut state);
        let water_at =
            |point, radius| self.waters.at_part((boat.body.node, pose.layers), point, radius, state.velocity_at(point));
        // By way of the body, since physics learns of a teleport later than the nodes do.
        let Some(to_pose) = transform_of(boat.node).map(|shown| pose.pose * shown.inverse()) else { return };
        let placed = || parts.iter().filter_map(|part| Some((part, to_pose * transform_of(part.node)?)));

        let (mut wrench, mut washes) = (Wrench::default(), SmallVec::<[Wash; 4]>::new());
        let mut give = |part: &Part, force: Vec3A, point: Vec3A| {
            part.force.set(force);
            wrench += state.force_at(force, point);
        };
        for (part, Affine3A { matrix3: axes, translation: center }) in placed().filter(|(part, _)| is_running(part)) {
            if let Setting::Propeller { thrust, radius } = part.setting.get()
                && let Some(water) = water_at(center, radius)
            {
                let wash = Propeller { center, thrust: -axes.z_axis * thrust, radius }.wash(water.local);
                give(part, wash.source.thrust, center);
                whiten(&water, boat.body.node.key(), &wash);
                washes.push(wash);
            }
        }
        for (part, Affine3A { matrix3: axes, translation: center }) in placed() {
            if let Setting::Rudder { angle, area } = part.setting.get()
                && area > 0.0
                && let Some(water) = water_at(center, area.sqrt())
            {
                let normal = axes * Vec3A::new(angle.cos(), 0.0, angle.sin());
                let lever = state.arm(center).cross(normal);
                let inverse_mass = state.inverse_mass + lever.dot(state.inverse_inertia * lever);
                give(part, Blade { center, normal, area }.force(water.local, &washes, inverse_mass, dt), center);
            }
        }
        if is_dynamic && wrench != Wrench::default() && (wrench.force + wrench.torque).is_finite() {
            boat.body.apply(wrench);
        }
    }
}

impl System for Drives {
    fn effect(&self) -> Effect {
        Effect::Buoyancy
    }

    fn run(self: Rc<Self>, stage: Stage, time: Time) {
        if stage == Stage::Gather && time.steps_physics && time.dt > 0.0 {
            let boats: Vec<Rc<Boat>> = self.boats.borrow().values().cloned().collect();
            boats.iter().for_each(|boat| self.drive(boat, time.dt as f32));
        }
    }
}

/// `None` for a node that is gone, cannot process, or has no scale.
fn transform_of(node: Handle<Node3D>) -> Option<Affine3A> {
    let node = node.get().filter(|node| node.is_inside_tree() && node.can_process())?;
    Some(unscaled(node.get_global_transform().to_glam())).filter(Affine3A::is_finite)
}

/// The jet comes up behind the propeller, and widens. From deep down it does not.
fn whiten(water: &WaterAtPart, boat: u64, Wash { source, velocity }: &Wash) {
    let (aft, speed) = velocity.normalize_and_length();
    let strength = (2.0 * source.thrust.length() / (water.local.density * source.radius * source.radius)).sqrt() / 5.0;
    let amount = strength.min(1.3) * (2.0 - water.local.depth / (4.0 * source.radius + 0.5)).clamp(0.0, 1.0);
    if amount > 0.05 && speed > 0.0 {
        water.owner.edit_wakes(&mut |wakes| {
            for step in [1.0_f32, 2.0, 3.0, 4.0] {
                let (reach, radius) = (step * source.radius * speed.min(3.0), source.radius * (1.5 + 0.45 * step));
                wakes.whiten(boat, source.center + aft * reach, radius, amount * (1.15 - 0.15 * step));
            }
        });
    }
}
