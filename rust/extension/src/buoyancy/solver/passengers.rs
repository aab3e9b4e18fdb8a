//! Characters on and beside boats. The engine takes a character for a body of endless mass that weighs nothing.
//!
//! So it is given a weight here. For the physics step alone it is also made an exception to the boat, which then does
//! not feel it, while its own `move_and_slide` still meets the boat.

use std::cell::RefCell;
use std::rc::Rc;

use godot::classes::{
    CharacterBody3D, PhysicsBody3D, PhysicsServer3D, PhysicsTestMotionParameters3D, PhysicsTestMotionResult3D,
};
use godot::prelude::*;
use setpiece_buoyancy::Load;

use super::bodies::TrackedBodies;
use crate::util::connections::Connections;
use crate::util::nodes::{self, Handle};
use crate::util::units::to_vec3a;
use crate::world::World;
use crate::world::waters::Waters;

/// In metres: how far a character may reach from its origin, and how far over the water a deck may be.
const REACH: f32 = 3.0;
const MAX_FREEBOARD: f32 = 50.0;
/// In metres. The floor is looked for this far under a character that stands.
const FLOOR_PROBE: f32 = 0.2;

pub struct Passengers {
    characters: Rc<RefCell<Vec<Handle<CharacterBody3D>>>>,
    /// The exceptions that have been added for this step, each as a character and a boat.
    exceptions: Vec<(Handle<CharacterBody3D>, Rid)>,
    /// Those that were near each other in the last tick. A character that is teleported sweeps through its boat.
    last_pairs: Vec<(Handle<CharacterBody3D>, Handle<PhysicsBody3D>)>,
    /// The bodies that have been given a load.
    loaded: Vec<Handle<Node>>,
    _connections: Connections,
}

impl Passengers {
    pub fn new(tree: &Gd<SceneTree>) -> Self {
        let found = tree.get_root().into_iter().flat_map(|root| nodes::descendants::<CharacterBody3D>(&root));
        let characters = Rc::new(RefCell::new(found.map(|it| Handle::new(&it)).collect::<Vec<_>>()));
        let (mut connections, list) = (Connections::default(), Rc::clone(&characters));
        connections.add_for_nodes(tree, "node_added", move |character: Gd<CharacterBody3D>| {
            let (mut list, handle) = (list.borrow_mut(), Handle::new(&character));
            if !list.contains(&handle) {
                list.push(handle);
            }
        });
        Self {
            characters,
            exceptions: Vec::new(),
            last_pairs: Vec::new(),
            loaded: Vec::new(),
            _connections: connections,
        }
    }

    /// After the tick's scripts.
    pub fn board(&mut self, bodies: &mut TrackedBodies, waters: &Waters) {
        self.loaded.drain(..).for_each(|body| _ = bodies.visit(body, |_, buoyant| buoyant.loads.clear()));
        self.characters.borrow_mut().retain(|it| it.get().is_some_and(|it| it.is_inside_tree()));
        let characters: Vec<_> = self.characters.borrow().iter().filter_map(|it| it.get()).collect();
        let mut pairs = Vec::new();
        for mut character in characters {
            let position = to_vec3a(character.get_global_position());
            if waters.lock().near(position, MAX_FREEBOARD).is_empty()
                || World::id_of(&character) != Some(waters.world.id)
            {
                continue;
            }
            let mut floor = None;
            for (tracked, buoyant) in bodies.tracked.values_mut().zip(&mut bodies.buoyants) {
                let is_near = buoyant.center().distance_squared(position) < (buoyant.hull().radius() + REACH).powi(2);
                if !is_near || !tracked.takes_passengers() {
                    continue;
                }
                let Some(boat) = tracked.node().get().and_then(|node| node.try_cast::<PhysicsBody3D>().ok()) else {
                    continue;
                };
                if boat.get_collision_mask() & character.get_collision_layer() == 0
                    || has_exception(&mut character, &boat)
                {
                    continue;
                }
                let own_mass =
                    character.get("mass").try_to_relaxed::<f32>().ok().filter(|mass| (0.0..1e9).contains(mass));
                let mass = own_mass.unwrap_or(tracked.settings.passenger_mass);
                let foothold =
                    floor.get_or_insert_with(|| floor_of(&character)).filter(|(body, _)| *body == boat.get_rid());
                if let Some((_, point)) = foothold.filter(|_| mass > 0.0) {
                    buoyant.loads.push(Load { mass, point: to_vec3a(point) });
                    tracked.wake();
                    self.loaded.push(tracked.node());
                }
                // What is lighter than the character is pushed aside, as on land.
                if foothold.is_some() || mass * buoyant.state.inverse_mass < 1.0 {
                    pairs.push((Handle::new(&character), Handle::new(&boat)));
                }
            }
        }
        let parted = self.last_pairs.iter().filter(|pair| !pairs.contains(pair));
        let parted = parted
            .filter(|(it, boat)| it.get().zip(boat.get()).is_some_and(|(mut it, boat)| !has_exception(&mut it, &boat)));
        for (character, boat) in pairs.iter().chain(parted).filter_map(|(it, boat)| it.get().zip(boat.get())) {
            PhysicsServer3D::singleton().body_add_collision_exception(character.get_rid(), boat.get_rid());
            self.exceptions.push((Handle::new(&character), boat.get_rid()));
        }
        self.last_pairs = pairs;
    }

    /// After the physics step, before any script.
    pub fn end_step(&mut self) {
        for (character, boat) in self.exceptions.drain(..) {
            if let Some(character) = character.get() {
                PhysicsServer3D::singleton().body_remove_collision_exception(character.get_rid(), boat);
            }
        }
    }
}

impl Drop for Passengers {
    fn drop(&mut self) {
        self.end_step();
    }
}

/// Whether the user has one, which must stay.
fn has_exception(character: &mut Gd<CharacterBody3D>, boat: &Gd<PhysicsBody3D>) -> bool {
    let exceptions = character.call("get_collision_exceptions", &[]);
    exceptions.call("has", &[boat.to_variant()]).booleanize()
}

/// The body that a character stands on, and where.
fn floor_of(character: &Gd<CharacterBody3D>) -> Option<(Rid, Vector3)> {
    if !character.is_on_floor() {
        return None;
    }
    let (mut motion, result) = (PhysicsTestMotionParameters3D::new_gd(), PhysicsTestMotionResult3D::new_gd());
    motion.set_from(character.get_global_transform());
    motion.set_motion(-character.get_up_direction() * FLOOR_PROBE);
    motion.set_recovery_as_collision_enabled(true);
    motion.set_collide_separation_ray_enabled(true);
    motion.set_max_collisions(4);
    PhysicsServer3D::singleton().body_test_motion_ex(character.get_rid(), &motion).result(&result).done();
    let uprightness =
        |&hit: &i32| result.get_collision_normal_ex().collision_index(hit).done().dot(character.get_up_direction());
    let hit = (0..result.get_collision_count()).max_by(|one, other| uprightness(one).total_cmp(&uprightness(other)))?;
    // Its weight is under its middle, wherever its shape touches.
    let height = result.get_collision_point_ex().collision_index(hit).done().y;
    Some((
        result.get_collider_rid_ex().collision_index(hit).done(),
        Vector3 { y: height, ..character.get_global_position() },
    ))
}
