//! The water of one 3D world.

use std::rc::Rc;

use glam::Vec3A;
use godot::classes::Engine;
use godot::prelude::*;
use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use setpiece_physics::Jet;
use setpiece_waterfall_3d::{BodyId, CollisionWorld, EmitterId, FIXED_DT, FlowNetwork, MAX_DT, SavedPool, Wetness};
use slotmap::SecondaryMap;

use super::drawing::Drawing;
use super::ground::GroundSources;
use super::lakes;
use super::pools::Afloat;
use super::root::WaterfallRoot3D;
use super::scene::{self, Scene};
use crate::util::nodes::Handle;
use crate::util::units::to_vec3a;
use crate::waterfall::forces::Load;
use crate::waterfall::gravity::Gravity;
use crate::waterfall::lakes::LakeTracker;
use crate::waterfall::losses;
use crate::waterfall::root::{Warning, Warnings};
use crate::waterfall::roots::Roots;
use crate::waterfall::saved_water::SavedWater;
use crate::waterfall::solver::{self, Simulation, TickEvents};
use crate::world::World;
use crate::world::colliders::Space3D;
use crate::world::waters::Waters;

/// A root that has moved or turned less than this is left where it was.
const MIN_MOVE: f32 = 5e-4;
/// In metres. Roots that all go further at once, with a collider, have been moved by a shift of the origin.
const MIN_SHIFT: f32 = 3.0;
/// In metres. Colliders are loaded at most this far round the water that a script adds.
const MAX_ADDED_RADIUS: f32 = 64.0;
pub const MAX_ROOTS: usize = 1024;

type Root = Handle<WaterfallRoot3D>;
pub type Solver = solver::Solver<Simulation3D>;

pub struct Simulation3D {
    pub scene: Scene,
    roots: Roots<WaterfallRoot3D>,
    /// Where each root was when it was last read.
    transforms: SecondaryMap<EmitterId, Transform3D>,
    /// The roots that there is no room for.
    pub waiting: IndexSet<Root>,
    pub warnings: Warnings,
    pub water: FlowNetwork,
    afloat: Afloat,
    ground: GroundSources,
    pub lakes: LakeTracker,
    drawing: Drawing,
    gravity: Gravity,
    /// The length of the last tick, or zero if the water stood still in it.
    last_dt: f64,
    /// The revisions of the water when colliders were last loaded for it, and last forgotten.
    loaded_at: Option<u64>,
    retained_at: u64,
    /// Whether a ground source has to be asked again for all the water.
    has_new_ground: bool,
}

impl Simulation for Simulation3D {
    type Colliders = CollisionWorld;
    type Root = WaterfallRoot3D;

    fn new(world: &Rc<World>, node: &Gd<Node>) -> Self {
        let scenario = node.get_viewport().and_then(|viewport| viewport.find_world_3d()).map(|it| it.get_scenario());
        let waters = Waters::of(world);
        Self {
            gravity: Gravity::new(world, Vec3A::NEG_Y * 9.8),
            warnings: Warnings::new(world.id),
            afloat: Afloat::new(&waters, holder_under),
            ground: GroundSources::default(),
            scene: Scene::new(&waters),
            roots: Roots::new(),
            transforms: SecondaryMap::new(),
            waiting: IndexSet::new(),
            water: FlowNetwork::default(),
            lakes: LakeTracker::new(waters),
            loaded_at: None,
            retained_at: 0,
            has_new_ground: false,
            drawing: Drawing::new(scenario.unwrap_or(Rid::Invalid)),
            last_dt: 0.0,
        }
    }

    fn scene(&mut self) -> &mut Scene {
        &mut self.scene
    }

    fn warnings(&mut self) -> &mut Warnings {
        &mut self.warnings
    }

    fn read_roots(&mut self, stale_roots: Vec<Root>) -> Vec<Root> {
        stale_roots.into_iter().for_each(|root| self.read_root(root));
        self.roots.cold.clone()
    }

    fn prewarm(&mut self) {
        self.read_surroundings();
        let Self { scene: Scene { colliders, members }, water, roots, ground, .. } = self;
        let mut emitters = Vec::new();
        for entry in roots.take_cold() {
            emitters.push(entry.id);
            let restored = |saved: &SavedWater<_, SavedPool>| -> Vec<_> {
                let pools = saved.pools(&entry.node.clone().upcast());
                pools.map(|(pool, motion)| pool.transformed(motion.as_daffine3())).collect()
            };
            let saved = entry.node.bind().saved_water.as_ref().map(restored);
            if let Some(pools) = saved {
                scene::load(
                    &scene::with_margins(pools.iter().map(|pool| pool.bounds), 0.0),
                    members,
                    ground,
                    colliders,
                );
                water.restore(entry.id, &pools, colliders);
            }
        }
        water.prewarm(&emitters, colliders, |areas, colliders| {
            scene::load(&scene::with_margins(areas.into_iter(), 1.0), members, ground, colliders);
        });
        lakes::stir(&mut self.lakes, water, f64::INFINITY);
    }

    fn remove_root(&mut self, root: Root) -> Option<Root> {
        self.waiting.swap_remove(&root);
        let id = self.roots.remove(root)?;
        self.water.remove_emitter(id, &mut self.scene.colliders);
        self.ground.set(root.upcast(), &Callable::invalid(), &mut self.scene.colliders);
        self.drawing.batches.set_key(id, None);
        self.waiting.pop()
    }

    fn roots(&self) -> impl Iterator<Item = Gd<WaterfallRoot3D>> {
        self.roots.nodes()
    }

    fn follow_origin(&mut self) {
        let mut moves =
            self.roots.entries.values().map(|it| it.node.get_global_position() - self.transforms[it.id].origin);
        let Some(offset) = moves.next().filter(|offset| (MIN_SHIFT..1e7).contains(&offset.length())) else { return };
        let Scene { colliders, members } = &mut self.scene;
        if moves.all(|other| other.distance_to(offset) < 0.05) && members.tracker.has_shifted_by(to_vec3a(offset)) {
            self.water.translate(to_vec3a(offset).as_dvec3(), colliders);
            self.transforms.values_mut().for_each(|transform| transform.origin += offset);
            self.ground.forget(colliders);
            scene::load(&scene::with_margins(self.water.areas(), 1.0), members, &mut self.ground, colliders);
        }
    }

    fn gather(&mut self) {
        self.read_surroundings();
        let rows = |transform: Transform3D| transform.basis.rows.into_iter().chain([transform.origin]);
        let moved = self.roots.entries.iter().filter(|(_, entry)| {
            let mut pairs = rows(entry.node.get_global_transform()).zip(rows(self.transforms[entry.id]));
            !pairs.all(|(now, before)| now.distance_to(before) < MIN_MOVE)
        });
        moved.map(|(root, _)| *root).collect::<Vec<_>>().into_iter().for_each(|root| self.read_root(root));
        let (tracker, revision) = (&mut self.scene.members.tracker, self.water.revision());
        if tracker.is_evicting() && std::mem::replace(&mut self.retained_at, revision) != revision {
            let areas = scene::with_margins(self.water.areas(), steps_in(self.last_dt));
            tracker.retain(areas.iter().copied());
            self.ground.retain(&areas, &mut self.scene.colliders);
            self.loaded_at = None;
        }
    }

    fn solve(&mut self, dt: f64) {
        self.last_dt = dt;
        let Self { scene: Scene { colliders, members }, water, warnings, ground, .. } = self;
        if dt > 0.0 {
            if std::mem::take(&mut self.has_new_ground) {
                ground.load(&scene::with_margins(water.areas(), 1.0), colliders);
            }
            if self.loaded_at.replace(water.revision()) != Some(water.revision()) {
                scene::load(&scene::with_margins(water.awake_areas(), steps_in(dt)), members, ground, colliders);
                if scene::load_ground(members, colliders, water) {
                    water.look_for_misses_again();
                }
            }
            self.afloat.displace(water, dt);
            water.step(colliders, dt);
        }
        if dt > 1.001 * MAX_DT {
            let message = format!(
                "A physics tick covers {dt:.2} s, but water takes at most {MAX_DT:.2} s of it, so it runs slow. \
                 Lower `Engine.time_scale`, or raise `Engine.physics_ticks_per_second`."
            );
            warnings.raise(Warning::new("time", message));
        }
        lakes::stir(&mut self.lakes, water, dt);
        let root_of = |id| Some(self.roots.entries.iter().find(|(_, entry)| entry.id == id)?.0.upcast());
        self.afloat.update(water, colliders, root_of);
    }

    fn loads(&self) -> (FxHashMap<BodyId, Load>, Vec3A) {
        let mut loads: FxHashMap<BodyId, Load> = FxHashMap::default();
        for jet in self.water.jet_impacts() {
            let [point, velocity, normal] = [jet.point, jet.velocity, jet.normal].map(|it| it.as_vec3a());
            let jet_on_body = Jet { point, velocity, mass_flow: jet.mass_flow as f32, normal: Some(normal) };
            loads.entry(jet.body).or_default().jets.push(jet_on_body);
        }
        for (body, wetness) in self.water.loads() {
            let (load, transform) =
                (loads.entry(body).or_default(), self.scene.members.transform(body).unwrap_or_default());
            load.mass = wetness.mass as f32;
            load.center = transform.transform_point3a((wetness.moment / wetness.mass).as_vec3a());
        }
        (loads, Vec3A::NEG_Y * self.gravity.strength)
    }

    fn take_events(&mut self) -> TickEvents<Self> {
        let Self { scene, water, roots, warnings, .. } = self;
        if let Some(found) = water.take_losses() {
            losses::update_warnings(warnings, found, &roots.limits(), &scene.members);
        }
        let toggled = water.take_toggled();
        let is_under = |id| self.lakes.submerging(to_vec3a(self.transforms[id].origin)).is_some();
        TickEvents {
            signals: scene.members.take_signals(toggled, |body| water.wetness(body).is_some()),
            started: roots.take_started(self.last_dt),
            reblocked: roots.take_reburied(|entry| [water.blocker(entry.id).is_some(), is_under(entry.id)]),
        }
    }

    fn advance_clock(&mut self, dt: f64) {
        let since_tick = Engine::singleton().get_physics_interpolation_fraction() * self.last_dt;
        self.drawing.advance_clock(dt, self.water.phases(since_tick));
    }

    fn draw(&mut self) {
        let root = self.roots.nodes().next().map(|root| Handle::new(&root).upcast());
        self.drawing.draw(&mut self.water, &self.scene.colliders, root, &self.afloat);
    }
}

impl Simulation3D {
    pub fn query<R>(&self, root: Root, query: impl FnOnce(&FlowNetwork, EmitterId, &Scene) -> R) -> Option<R> {
        Some(query(&self.water, self.roots.emitter(root)?, &self.scene))
    }

    pub fn wetness(&self, node: Handle<Node>) -> Option<Wetness> {
        self.scene.members.bodies_of(node).find_map(|body| self.water.wetness(body)).copied()
    }

    pub fn stored_on(&self, node: Handle<Node>) -> f64 {
        self.scene.members.bodies_of(node).fold(0.0, |sum, body| sum + self.water.stored_on(body))
    }

    /// A negative volume takes water. Returns what was moved.
    pub fn add_water(&mut self, root: Root, point: Vec3A, volume: f64) -> f64 {
        let Some(entry) = self.roots.entries.get(&root).filter(|_| volume != 0.0) else { return 0.0 };
        let Scene { colliders, members } = &mut self.scene;
        self.loaded_at = None;
        if volume < 0.0 {
            return -self.water.take_water(point.as_dvec3(), -volume, colliders);
        }
        let (foot, radius) =
            (point - Vec3A::Y * entry.limits.reach, (2.0 * volume.sqrt() as f32).min(MAX_ADDED_RADIUS) + 2.0);
        if members.tracker.can_search() {
            members.tracker.watch_first_hits([(point, foot, entry.limits.mask)].into_iter());
        }
        scene::load(&[[point - radius, point + radius]], members, &mut self.ground, colliders);
        self.water.add_water(entry.id, point.as_dvec3(), volume, colliders)
    }

    /// `None` if the root has had no water here.
    pub fn save_water(&self, root: Root) -> Option<SavedWater<Space3D, SavedPool>> {
        let pools = self.water.save_pools(self.roots.emitter_to_save(root)?);
        Some(SavedWater::new(pools, |pool| pool.holder, &self.scene.members, &root.get()?.upcast()))
    }

    /// Reads the gravity and the lakes.
    fn read_surroundings(&mut self) {
        if let Some(strength) = self.gravity.update(&mut self.warnings) {
            self.water.set_gravity(strength.into());
            self.loaded_at = None;
        }
        self.lakes.update(&mut (&mut self.water, &mut self.scene.colliders));
    }

    /// Adds or updates a root that is in the tree.
    fn read_root(&mut self, root: Root) {
        let Some(node) = root.get() else { return };
        if self.roots.entries.len() >= MAX_ROOTS && self.roots.emitter(root).is_none() {
            return self.roots.starting.extend(self.waiting.insert(root).then_some((root, 0.0)));
        }
        let (transform, settings) = (node.get_global_transform(), node.bind());
        let emitter = settings.emitter(transform, self.gravity.strength.into());
        let id = self.roots.emitter(root).unwrap_or_else(|| {
            self.roots.cold.extend(settings.starts_flowing().then_some(root));
            // Its faults are known once its water has had its first step.
            self.roots.starting.push((root, 1.5 * FIXED_DT));
            self.water.add_emitter(emitter)
        });
        self.roots.set(&node, id, settings.limits());
        self.transforms.insert(id, transform);
        self.water.set_emitter(id, emitter);
        if let Some(source) = settings.take_new_ground() {
            self.ground.set(root.upcast(), source, &mut self.scene.colliders);
            self.has_new_ground = true;
        }
        self.warnings.set_ignored(root.id(), settings.ignored_values(transform));
        self.drawing.batches.set_key(id, node.is_visible_in_tree().then(|| settings.style()));
        self.loaded_at = None;
    }
}

/// See [`crate::waterfall::pools::HolderUnder`].
fn holder_under(world: InstanceId, pool: u64, points: [Vec3A; 2]) -> Option<Option<InstanceId>> {
    let solver = Solver::existing(world)?;
    let simulation = solver.simulation();
    let holder = points.into_iter().find_map(|point| simulation.water.holder_under(pool, point.as_dvec3()))?;
    Some(simulation.scene.members.member(holder).map(|holder| holder.id()))
}

/// How many fixed steps a tick of `dt` seconds may take.
fn steps_in(dt: f64) -> f64 {
    (dt.min(MAX_DT) / FIXED_DT).ceil().max(1.0)
}
