//! The order of a physics tick and of a frame, for all effects. It all runs on the main thread.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use godot::classes::Engine;
use godot::prelude::*;
use setpiece_physics::Tick;
use smallvec::SmallVec;

use super::physics_thread;
use crate::util::connections::Connections;
use crate::util::monitor::{self, Effect};
use crate::util::nodes::{self, Handle};
use crate::util::shared::{Shared, while_alive};

thread_local! {
    static SCHEDULES: Shared<InstanceId, Schedule> = Shared::default();
}

/// In the order in which they run. Each stage is finished for all systems before the next begins.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Stage {
    /// Before the tick's scripts: moves clocks on, and catches up with the last physics step.
    Advance,
    /// After the tick's scripts: reads the scene into plain structs.
    Gather,
    /// Steps the maths.
    Solve,
    /// Writes forces, mass and sleep, for the physics step that follows.
    Apply,
    /// Runs the user's handlers, with nothing borrowed.
    Signal,
    /// Before a frame's scripts: moves the shaders' clocks on.
    Animate,
    /// At the last moment of a frame that is drawn, when scripts, animations and tweens have moved everything.
    Draw,
}

const AFTER_SCRIPTS: [Stage; 4] = [Stage::Gather, Stage::Solve, Stage::Apply, Stage::Signal];

/// The time of a stage.
#[derive(Clone, Copy)]
pub struct Time {
    /// The length of the tick or the frame, in seconds. It is 0 at a time scale of 0.
    pub dt: f64,
    /// The number of the physics tick.
    pub index: u64,
    pub is_paused: bool,
    /// Whether a physics step follows. In a pause and in the editor none does, and forces would pile up.
    pub steps_physics: bool,
}

impl Time {
    pub fn tick(self) -> Tick {
        Tick { index: self.index, dt: self.dt as f32 }
    }
}

/// An effect's solver for one world.
pub trait System: 'static {
    /// Whose monitor counts its time. Within a stage, systems run in the order of their effects.
    fn effect(&self) -> Effect;

    fn run(self: Rc<Self>, stage: Stage, time: Time);
}

pub(super) struct Schedule {
    tree: Handle<SceneTree>,
    systems: RefCell<Vec<(Effect, Weak<dyn System>)>>,
    _connections: Connections,
}

impl Schedule {
    pub fn of(tree: &Gd<SceneTree>) -> Rc<Self> {
        let make = |this: &Weak<Self>| {
            let run = |stages: &'static [Stage]| while_alive(this, move |schedule| schedule.run(stages));
            let (advance, rest) = (run(&[Stage::Advance]), run(&AFTER_SCRIPTS));
            let rest = Callable::from_fn("setpiece_tick", move |_| rest());
            let mut connections = Connections::default();
            connections.add(tree, "physics_frame", move || {
                physics_thread::wait_for_handover();
                advance();
                rest.call_deferred(&[]);
            });
            connections.add(tree, "process_frame", run(&[Stage::Animate]));
            connections.add_before_drawing(run(&[Stage::Draw]));
            Self { tree: Handle::new(tree), systems: RefCell::default(), _connections: connections }
        };
        SCHEDULES.with(|schedules| schedules.get_or_make(tree.instance_id(), || Rc::new_cyclic(make)))
    }

    pub fn add(&self, system: Weak<dyn System>, effect: Effect) {
        let mut systems = self.systems.borrow_mut();
        systems.retain(|(_, system)| system.strong_count() > 0);
        systems.push((effect, system));
        systems.sort_by_key(|(effect, _)| *effect as u8);
    }

    fn run(&self, stages: &[Stage]) {
        let Some(time) = self.time(stages[0]) else { return };
        // A handler may add a system, which starts with the next run, or drop one.
        let systems: SmallVec<[_; 8]> = self.systems.borrow().iter().cloned().collect();
        for &stage in stages {
            for (effect, system) in &systems {
                if let Some(system) = system.upgrade() {
                    let _timed = monitor::time(*effect);
                    system.run(stage, time);
                }
            }
        }
    }

    fn time(&self, stage: Stage) -> Option<Time> {
        let tree = self.tree.get()?;
        let (root, is_paused) = (tree.get_root()?, tree.is_paused());
        let is_frame = matches!(stage, Stage::Animate | Stage::Draw);
        Some(Time {
            dt: if is_frame { root.get_process_delta_time() } else { root.get_physics_process_delta_time() },
            index: Engine::singleton().get_physics_frames(),
            is_paused,
            steps_physics: !is_paused && !nodes::in_editor(),
        })
    }
}
