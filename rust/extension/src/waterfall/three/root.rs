use std::rc::Rc;

use glam::{DAffine3, DVec3};
use godot::classes::INode3D;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use setpiece_waterfall_3d::{
    BodyId, EmitterId, EmitterSettings, FallReport, FlowNetwork, FlowSettings, Limits, MAX_SPEED, SavedPool,
    is_usable_transform,
};

use super::ground;
use super::scene::Scene;
use super::simulation::{MAX_ROOTS, Solver};
use crate::util::convert::{ToEngine, precise_transform, precise_vector};
use crate::util::nodes::{self, Handle};
use crate::util::report::{self, SetUp};
use crate::util::setters::{apply, godot_api_with_setters};
use crate::util::units::to_vec3a;
use crate::waterfall::root::Warning;
use crate::waterfall::saved_water::SavedWater;
use crate::waterfall::style::WaterfallStyle;
use crate::waterfall::{lakes, root};
use crate::world::colliders::Space3D;

const DEFAULT_REACH: f32 = 60.0;
const MIN_CELL_SIZE: f32 = 1.0 / 32.0;
const MAX_CELL_SIZE: f32 = 16.0;

/// A spring. Its water falls, runs over the ground as a river, fills hollows and spills on.
///
/// The sheet lies along the node's x axis. Water runs over colliders that have a [WaterCatcher3D], and ends in a
/// [WaterVolume]. Any other collider ends a fall, with foam.
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct WaterfallRoot3D {
    /// Whether water flows. What has already left carries on.
    #[export]
    #[var(set)]
    #[init(val = true)]
    emitting: bool,

    /// The water that leaves each second. It sets how solid the water looks, and how hard it pushes.
    #[export(range = (0.0, 5.0, 0.001, or_greater, suffix = "m³/s"))]
    #[var(set)]
    #[init(val = 0.1)]
    flow: f32,

    /// The width of the sheet as it leaves.
    #[export(range = (0.01, 20.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 1.0)]
    width: f32,

    /// The water's velocity as it leaves, in m/s. It turns with the node.
    #[export]
    #[var(set, hint = NONE, hint_string = "suffix:m/s")]
    #[init(val = Vector3::FORWARD)]
    initial_velocity: Vector3,

    /// How freely the water runs: the speed of a thin film. At 1.5 a river runs as in a natural bed, and at 0.3 it creeps.
    #[export_group(name = "Course")]
    #[export(range = (0.05, 10.0, 0.01, or_greater, suffix = "m/s"))]
    #[var(set)]
    #[init(val = 1.5)]
    run_speed: f32,

    /// How far water falls without landing, or runs without falling, before it is gone.
    #[export(range = (0.1, 200.0, 0.1, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = DEFAULT_REACH)]
    reach: f32,

    /// How many paths are followed across the sheet. With more, the water parts around smaller things, and costs more.
    #[export(range = (1.0, 64.0))]
    #[var(set)]
    #[init(val = 12)]
    strands: i64,

    /// The width of a cell of the water on the ground, rounded to a power of two. At 0 it follows [member flow] and
    /// [member width]. Half the size shows more, and costs four to eight times as much.
    #[export(range = (0.0, 4.0, 0.03125, suffix = "m"))]
    #[var(set)]
    cell_size: f32,

    /// The physics layers that stop the water.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = 1)]
    collision_mask: i64,

    /// Whether water runs over every body, as if each had a [WaterCatcher3D].
    #[export]
    #[var(set)]
    catch_all: bool,

    /// Whether the water is already flowing, with its hollows full, when the root enters the tree.
    #[export]
    #[init(val = true)]
    prewarm: bool,

    /// How the water looks. With none, it is clear, and white where it tumbles.
    #[export_group(name = "Look")]
    #[export]
    #[var(set)]
    style: Option<Gd<WaterfallStyle>>,

    /// With which the water pushes rigid bodies. At 0 it pushes nothing.
    #[export_group(name = "Weight")]
    #[export(range = (0.0, 3000.0, 1.0, or_greater, suffix = "kg/m³"))]
    #[var(set)]
    #[init(val = 1000.0)]
    density: f32,

    /// Gives ground that has no collision near the water, such as a terrain plug-in's. It takes a [PackedVector3Array] of
    /// global positions, and returns a [PackedFloat32Array] of global heights, with NAN for a hole. Set it again
    /// when that ground has changed.
    #[var(set, usage_flags = [NONE])]
    #[init(val = Callable::invalid())]
    ground_source: Callable,
    /// Whether that has been set since the solver last read it.
    has_new_ground: std::cell::Cell<bool>,

    /// Its standing water, from when it last left the tree.
    pub(super) saved_water: Option<SavedWater<Space3D, SavedPool>>,
    solver: Option<Rc<Solver>>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for WaterfallRoot3D {
    fn enter_tree(&mut self) {
        self.solver = Solver::of(&self.to_gd().upcast());
        self.has_new_ground.set(true);
        self.publish();
    }

    fn exit_tree(&mut self) {
        if let Some(solver) = self.solver.take() {
            let this = Handle::new(&self.to_gd());
            self.saved_water = solver.simulation().save_water(this).or(self.saved_water.take());
            solver.remove_root(this);
        }
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::VISIBILITY_CHANGED => self.publish(),
            // With a solver it is in the tree already, so its viewport has been given another world.
            Node3DNotification::ENTER_WORLD if self.solver.is_some() => {
                self.exit_tree();
                self.enter_tree();
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.configuration_warnings()
    }
}

#[apply(godot_api_with_setters)]
impl WaterfallRoot3D {
    setters! {
        set_initial_velocity(initial_velocity: Vector3; initial_velocity.is_finite()) => publish;
        set_emitting(emitting: bool) => publish;
        set_flow(flow: f32, 0.0..=1e4) => publish;
        set_width(width: f32, 0.001..=1e3) => publish;
        set_run_speed(run_speed: f32, 0.05..=25.0) => publish;
        set_reach(reach: f32, 0.1..=1e4) => publish;
        set_strands(strands: i64, 1..=64) => publish;
        set_density(density: f32, 0.0..=1e5) => publish;
        set_collision_mask(collision_mask: i64) => publish;
        set_catch_all(catch_all: bool) => publish;
        set_style(style: Option<Gd<WaterfallStyle>>) => publish;
    }

    #[func]
    fn set_cell_size(&mut self, cell_size: f32) {
        report::set_in_range(&self.to_gd(), "cell_size", &mut self.cell_size, cell_size, 0.0..=MAX_CELL_SIZE);
        self.publish();
    }

    #[func]
    fn set_ground_source(&mut self, source: Callable) {
        self.ground_source = source;
        self.has_new_ground.set(true);
        self.publish();
    }

    /// The depth of the water that stands or runs at a global position or under it, from any root. It is 0 where that
    /// is dry. In a house, it is the water on the position's own floor.
    #[func]
    fn get_water_depth(&self, position: Vector3) -> f64 {
        self.query(|water, _, _| water.sound(precise_vector(position))).map_or(0.0, |water| water.depth)
    }

    /// The global height of that water's surface, or NAN where it is dry.
    #[func]
    fn get_surface_height(&self, position: Vector3) -> f64 {
        self.query(|water, _, _| water.sound(precise_vector(position))).map_or(f64::NAN, |water| water.surface)
    }

    /// Adds so many m³ of this root's water on the ground under a global position. A negative [param volume] takes
    /// water from there. Returns the m³ that were moved, with the same sign.
    #[func]
    fn add_water(&self, position: Vector3, volume: f64) -> f64 {
        let is_finite = report::require_finite(&self.base(), "position", position.is_finite())
            && report::require_finite(&self.base(), "volume", volume.is_finite());
        let solver = self.usable_solver().filter(|_| is_finite);
        solver.map_or(0.0, |solver| solver.gather().add_water(Handle::new(&self.to_gd()), to_vec3a(position), volume))
    }

    /// How many cells of this world's water are wet and awake, which is what a tick pays for.
    #[func]
    fn get_moving_cell_count(&self) -> i64 {
        self.query(|water, _, _| water.moving_cells() as i64)
    }

    /// Every stretch of free fall downstream, this root's own first. Each has [code]from[/code] and
    /// [code]to[/code] (global, in its middle), [code]flow[/code], [code]source[/code] (the collider that it leaves,
    /// or null) and [code]collider[/code] (the collider or the [WaterVolume] that it lands on, or null).
    #[func]
    fn get_falls(&self) -> Array<VarDictionary> {
        let describe = |fall: &FallReport, scene: &Scene| {
            let node = |body: Option<BodyId>, lake: Option<u64>| {
                body.and_then(|body| scene.members.node(body)).or_else(|| lakes::node(lake?)).to_variant()
            };
            vdict! {
                "from" => fall.from.to_engine(),
                "to" => fall.to.to_engine(),
                "flow" => fall.flow,
                "source" => &node(fall.source, fall.source_lake),
                "collider" => &node(fall.target, fall.target_lake),
            }
        };
        self.query(|water, id, scene| water.falls_of(id).iter().map(|fall| describe(fall, scene)).collect())
    }

    /// The velocity of this root's water at a global point. Zero where it is dry, and in a still pool.
    #[func]
    fn get_flow_at(&self, point: Vector3) -> Vector3 {
        self.query(|water, id, _| water.sample(id, precise_vector(point))).unwrap_or_default().to_engine()
    }

    /// Whether this root's water is at a global point, moving or not.
    #[func]
    fn has_water_at(&self, point: Vector3) -> bool {
        self.query(|water, id, _| water.sample(id, precise_vector(point)).is_some())
    }

    /// Where the water of all roots in this world has gone, in m³. [code]emitted[/code] is the sum of
    /// [code]stored[/code], [code]in_flight[/code], [code]absorbed[/code] and [code]gone[/code].
    #[func]
    fn get_water_balance(&self) -> VarDictionary {
        root::describe_balance(self.query(|water, _, _| water.balance()))
    }

    /// How many rays the water of all roots in this world has cast. It stops growing once that water is steady.
    #[func]
    fn get_cast_count(&self) -> i64 {
        self.query(|_, _, scene| scene.colliders.casts() as i64)
    }

    fn publish(&self) {
        if let Some(solver) = &self.solver {
            solver.touch_root(Handle::new(&self.to_gd()));
        }
    }

    fn usable_solver(&self) -> Option<&Rc<Solver>> {
        if ground::is_asking() {
            let message =
                "It was asked about its water from inside a `ground_source`, and gave no answer. Ask it elsewhere.";
            report::warning_once(&self.base(), "asking", message);
        }
        self.solver.as_ref().filter(|_| !ground::is_asking())
    }

    /// Its ground source, if that has been set since the last call.
    pub(super) fn take_new_ground(&self) -> Option<&Callable> {
        self.has_new_ground.take().then_some(&self.ground_source)
    }

    fn query<R: Default>(&self, query: impl FnOnce(&FlowNetwork, EmitterId, &Scene) -> R) -> R {
        self.usable_solver()
            .and_then(|solver| solver.gather().query(Handle::new(&self.to_gd()), query))
            .unwrap_or_default()
    }

    /// A root with no usable place gives no water.
    pub(super) fn emitter(&self, transform: Transform3D, gravity: f64) -> EmitterSettings {
        let transform = Some(precise_transform(transform)).filter(is_usable_transform);
        let (flows, transform) = (self.emitting && transform.is_some(), transform.unwrap_or_default());
        let axes = [0, 1, 2].map(|axis| transform.matrix3.col(axis).normalize_or(DVec3::AXES[axis]));
        let velocity = precise_vector(self.initial_velocity).clamp_length_max(MAX_SPEED);
        EmitterSettings {
            origin: transform.translation,
            span: axes[0] * f64::from(self.width),
            velocity: axes[0] * velocity.x + axes[1] * velocity.y + axes[2] * velocity.z,
            flow: if flows { self.flow.into() } else { 0.0 },
            settings: FlowSettings {
                strands: self.strands as usize,
                mask: self.collision_mask as u32,
                catch_all: self.catch_all,
                gravity,
                run_speed: self.run_speed.into(),
                reach: self.reach.into(),
                density: self.density.into(),
                cell_size: if self.cell_size > 0.0 { self.cell_size.max(MIN_CELL_SIZE).into() } else { 0.0 },
            },
        }
    }

    pub(super) fn limits(&self) -> Limits {
        Limits { mask: self.collision_mask as u32, reach: self.reach, default_reach: DEFAULT_REACH, unit: "m" }
    }

    pub(super) fn ignored_values(&self, transform: Transform3D) -> Vec<Warning> {
        let mut warnings = Vec::from_iter(Warning::too_fast(self.initial_velocity.length(), MAX_SPEED as f32, "m/s"));
        let is_too_far = !is_usable_transform(&DAffine3::from_translation(precise_vector(transform.origin)));
        warnings.extend(is_too_far.then(Warning::too_far));
        // With children, the scale may be meant for them.
        let scaled =
            Warning::scaled(self.base().get_scale().to_array(), transform.basis.to_cols().map(Vector3::length));
        warnings.extend(scaled.filter(|_| nodes::children::<Node3D>(&self.base()).is_empty()));
        warnings
    }

    /// Whether its water is there at once.
    pub(super) fn starts_flowing(&self) -> bool {
        self.prewarm || self.saved_water.is_some()
    }

    pub(super) fn style(&self) -> Option<Gd<WaterfallStyle>> {
        self.style.clone()
    }
}

impl SetUp for WaterfallRoot3D {
    fn faults(&self) -> Vec<String> {
        if self.solver.as_ref().is_some_and(|solver| solver.gather().waiting.contains(&Handle::new(&self.to_gd()))) {
            return vec![format!(
                "Its world has {MAX_ROOTS} roots already, so it gives no water. Remove distant ones."
            )];
        }
        let blocker = self.query(|water, id, scene| scene.members.node(water.blocker(id)?));
        let is_flat = self.base().is_inside_tree()
            && !is_usable_transform(&DAffine3::from_mat3(
                precise_transform(self.base().get_global_transform()).matrix3,
            ));
        let flat =
            is_flat.then(|| "It is scaled to nothing, so no water comes out. Give it a scale that is not zero.".into());
        let position = || to_vec3a(self.base().get_global_position());
        let volume = self.solver.as_ref().and_then(|solver| solver.gather().lakes.submerging(position()));
        let shared = root::faults(self.collision_mask as u32, blocker, volume);
        let this = Handle::new(&self.to_gd());
        let warnings =
            self.solver.iter().flat_map(|solver| root::configuration_warnings(&solver.gather().warnings, this.id()));
        shared.into_iter().chain(flat).chain(warnings).collect()
    }
}
