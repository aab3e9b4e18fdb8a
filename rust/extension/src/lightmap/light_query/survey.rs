//! Keeps track of the lights and blenders in the tree, from the first query on, and reads each world's once in a frame.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::{Rc, Weak};

use glam::Vec3;
use godot::classes::{DisplayServer, Engine, Light3D, World3D};
use godot::prelude::*;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::ambient::AmbientLight;
use super::lights::{LightKind, Lights};
use super::shadows::{DeferredShadows, Queries, Shadows, Sighting};
use crate::lightmap::bake::{PROBES, Patches};
use crate::lightmap::blender::LightmapBlender;
use crate::util::connections::Connections;
use crate::util::nodes::{self, Handle};
use crate::util::probe_light::PlacedProbes;
use crate::util::report;
use crate::util::shared::while_alive;
use crate::world::physics_thread;

thread_local! {
    static WORLDS: RefCell<Vec<Rc<TrackedWorld>>> = RefCell::default();
}

struct TrackedWorld {
    world: Handle<World3D>,
    members: Rc<RefCell<Members>>,
    queries: Queries,
    has_physics_thread: bool,
    deferred: DeferredShadows,
    _connections: Connections,
}

/// The nodes of a world that its light depends on.
#[derive(Default)]
struct Members {
    lights: IndexMap<Handle<Light3D>, LightKind, FxBuildHasher>,
    /// Each with whether its bakes have been checked for probes.
    blenders: IndexMap<Handle<LightmapBlender>, Cell<bool>, FxBuildHasher>,
    /// It holds until the frame ends or a member comes or goes.
    survey: Option<Rc<Survey>>,
}

/// A world's light in one frame.
pub struct Survey {
    /// Any node of the world.
    pub node: Handle<Node>,
    pub lights: Lights,
    world: Weak<TrackedWorld>,
    /// The numbers of the frame and of the physics tick, and whether that is running.
    frame: (u64, u64, bool),
    ambient: OnceCell<AmbientLight>,
}

/// Before the engine shuts down.
pub fn end_surveys() {
    WORLDS.take();
}

impl Survey {
    /// `node` is a blender in `world`.
    pub fn of(node: &Gd<Node>, world: &Gd<World3D>) -> Rc<Self> {
        let tracked = WORLDS.with_borrow_mut(|worlds| {
            worlds.iter().find(|it| it.world == Handle::new(world)).cloned().unwrap_or_else(|| {
                worlds.retain(|it| it.world.get().is_some());
                worlds.push(TrackedWorld::new(&node.get_tree(), world));
                Rc::clone(&worlds[worlds.len() - 1])
            })
        });
        tracked.survey(Handle::new(node), world)
    }

    pub fn shadows_at(&self, blender: &Node, position: Vector3, mask: u32) -> Shadows {
        let Some(world) = self.world.upgrade() else { return Shadows::known(Vec::new()) };
        if world.has_physics_thread && !self.frame.2 {
            let message = "`get_light_at` was called outside a physics tick while physics has its own thread, so its shadows \
                are those from the tick after the last call near that place. Call it from `_physics_process`.";
            report::warning_once(blender, "physics thread", message);
            return world.deferred.ask(position, mask);
        }
        world.cast(position, mask)
    }

    pub fn ambient_light(&self, bakes: &[PlacedProbes]) -> Vec3 {
        let read = || {
            let tracked = self.world.upgrade()?;
            let members = tracked.members.borrow();
            let blenders: Vec<_> = members.blenders.keys().filter_map(|blender| blender.get()).collect();
            Some(AmbientLight::read(&blenders))
        };
        self.ambient.get_or_init(|| read().unwrap_or_default()).light(bakes)
    }
}

impl TrackedWorld {
    fn new(tree: &Gd<SceneTree>, world: &Gd<World3D>) -> Rc<Self> {
        let (members, world) = (Rc::new(RefCell::new(Members::default())), Handle::new(world));
        let all = tree.get_root().into_iter().flat_map(|root| nodes::descendants::<Node>(&root));
        all.for_each(|node| members.borrow_mut().add(node, world));
        let mut connections = Connections::default();
        let [joined, left] = [(); 2].map(|()| Rc::clone(&members));
        connections.add_for_nodes(tree, "node_added", move |node| joined.borrow_mut().add(node, world));
        connections.add_for_nodes(tree, "node_removed", move |node| left.borrow_mut().remove(node));
        let has_physics_thread = physics_thread::is_used("3d");
        Rc::new_cyclic(|this| {
            if has_physics_thread {
                connections.add(tree, "physics_frame", while_alive(this, Self::cast_deferred));
            }
            let (queries, deferred) = Default::default();
            Self { world, members, queries, has_physics_thread, deferred, _connections: connections }
        })
    }

    fn survey(self: &Rc<Self>, node: Handle<Node>, world: &Gd<World3D>) -> Rc<Survey> {
        let engine = Engine::singleton();
        let frame = (engine.get_process_frames(), engine.get_physics_frames(), engine.is_in_physics_frame());
        let mut members = self.members.borrow_mut();
        if let Some(survey) = members.survey.as_ref().filter(|survey| survey.frame == frame) {
            return Rc::clone(survey);
        }
        for (blender, is_checked) in members.blenders.iter().filter(|(_, is_checked)| !is_checked.get()) {
            is_checked.set(blender.get().is_none_or(|blender| check_probes(&blender)));
        }
        let lights = Lights::new(world, members.lights.iter().map(|(light, kind)| (*light, *kind)));
        let survey = Survey { node, lights, world: Rc::downgrade(self), frame, ambient: OnceCell::new() };
        Rc::clone(members.survey.insert(Rc::new(survey)))
    }

    fn cast(&self, position: Vector3, mask: u32) -> Shadows {
        let space = self.world.get().and_then(|world| world.get_direct_space_state());
        space.map_or_else(|| Shadows::known(Vec::new()), |space| Shadows::cast(space, &self.queries, position, mask))
    }

    fn cast_deferred(self: &Rc<Self>) {
        let asked = self.deferred.asked.take();
        let blender = self.members.borrow().blenders.keys().next().copied();
        let Some((blender, world)) = blender.zip(self.world.get()).filter(|_| !asked.is_empty()) else { return };
        physics_thread::wait_for_handover();
        let survey = self.survey(blender.upcast(), &world);
        let look = |(position, mask)| {
            let mut shadows = self.cast(position, mask);
            super::light_in(&survey, position, &mut shadows);
            Sighting { position, mask, reached: shadows.reached }
        };
        self.deferred.remember(asked.into_iter().map(look).collect());
    }
}

impl Members {
    fn add(&mut self, node: Gd<Node>, world: Handle<World3D>) {
        let is_here = |node: &Node| {
            node.get_viewport().and_then(|it| it.find_world_3d()).is_some_and(|it| it.instance_id() == world.id())
        };
        match_class! { node,
            light @ Light3D => if is_here(&light) {
                self.lights.insert(Handle::new(&light), LightKind::of(&light));
                self.survey = None;
            },
            blender @ LightmapBlender => if is_here(blender.upcast_ref()) {
                self.blenders.insert(Handle::new(&blender), Cell::new(false));
                self.survey = None;
            },
            _ => {},
        }
    }

    fn remove(&mut self, node: Gd<Node>) {
        match_class! { node,
            light @ Light3D => { self.lights.swap_remove(&Handle::new(&light)); },
            blender @ LightmapBlender => { self.blenders.shift_remove(&Handle::new(&blender)); },
            _ => return,
        }
        self.survey = None;
    }
}

/// Warns of bakes whose probes the headless renderer has dropped. Returns whether there were states to check.
fn check_probes(blender: &Gd<LightmapBlender>) -> bool {
    let states = blender.bind().state_settings();
    let lacking = states
        .iter()
        .filter(|state| state.light_data.as_ref().is_some_and(|it| !it.has_meta(PROBES) && !Patches::are_all_of(it)));
    let names: Vec<String> = lacking.map(|state| state.key()).collect();
    if !names.is_empty() && DisplayServer::singleton().get_name() == "headless" {
        let message = format_args!(
            "The bake of {} is from Setpiece 0.1.0 or made by hand, and a headless Godot cannot read its light probes, so \
             `get_light_at` lacks its bounced light. Bake again with the blender.",
            report::listed(names)
        );
        report::warning_once(blender.upcast_ref(), "headless probes", message);
    }
    !states.is_empty()
}
