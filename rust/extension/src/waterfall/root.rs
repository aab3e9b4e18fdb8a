use std::rc::Rc;

use godot::classes::{INode2D, ProjectSettings};
use godot::prelude::*;
use setpiece_waterfall::Source;

use super::batch::Layer;
use super::solver::Solver;
use super::style::WaterfallStyle;
use crate::convert::{ToEngine, ToGlam};
use crate::nodes::{self, Handle};
use crate::report::{self, SetUp};

/// A source of water that falls, runs along what it lands on, and spills on.
///
/// Water runs along colliders that have a [WaterCatcher]. Any other collider ends a fall, with foam.
#[derive(GodotClass)]
#[class(tool, init, base = Node2D)]
pub struct WaterfallRoot {
    /// Whether water flows.
    #[export]
    #[init(val = true)]
    emitting: bool,

    /// The water that leaves each second, in px²/s. It sets how thick the water is downstream.
    #[export(range = (0.0, 20000.0, 1.0, or_greater, suffix = "px²/s"))]
    #[var(set)]
    #[init(val = 2400.0)]
    flow: f32,

    /// The width of the first fall.
    #[export(range = (1.0, 256.0, 0.1, or_greater, suffix = "px"))]
    #[var(set)]
    #[init(val = 28.0)]
    width: f32,

    /// The water's velocity as it leaves, in px/s. It turns with the node.
    #[export]
    #[var(set)]
    initial_velocity: Vector2,

    /// The speed of water along a surface, and so off its edge.
    #[export(range = (1.0, 1000.0, 1.0, or_greater, suffix = "px/s"))]
    #[var(set)]
    #[init(val = 90.0)]
    run_speed: f32,

    /// How far a fall drops before it fades out, if it lands on nothing.
    #[export(range = (1.0, 10000.0, 1.0, or_greater, suffix = "px"))]
    #[var(set)]
    #[init(val = 3000.0)]
    reach: f32,

    /// The physics layers that stop the water.
    #[export(flags_2d_physics)]
    #[init(val = 1)]
    collision_mask: u32,

    /// Whether water runs along every body, as if each had a [WaterCatcher].
    #[export]
    catch_all: bool,

    /// How the water looks. With none, it is blue.
    #[export]
    style: Option<Gd<WaterfallStyle>>,

    gravity: f32,
    solver: Option<Rc<Solver>>,
    base: Base<Node2D>,
}

#[godot_api]
impl INode2D for WaterfallRoot {
    fn enter_tree(&mut self) {
        let gravity = ProjectSettings::singleton().get_setting("physics/2d/default_gravity").try_to::<f32>();
        // A game with no gravity of its own still wants its water to fall.
        self.gravity = gravity.ok().filter(|gravity| *gravity > 0.0).unwrap_or(980.0);
        let solver = Solver::of(&self.base());
        solver.add_root(Handle::new(&self.to_gd()));
        self.solver = Some(solver);
    }

    fn exit_tree(&mut self) {
        if let Some(solver) = self.solver.take() {
            solver.remove_root(Handle::new(&self.to_gd()));
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.configuration_warnings()
    }
}

#[godot_api]
impl WaterfallRoot {
    /// Every stretch of free fall downstream, this root's own first. Each has [code]from[/code] and
    /// [code]to[/code] (global), [code]flow[/code], [code]source[/code] (the collider that it leaves, or null) and
    /// [code]collider[/code] (what it lands on, or null).
    #[func]
    fn get_falls(&self) -> Array<VarDictionary> {
        let Some(solver) = &self.solver else { return Array::new() };
        solver.with_route(Handle::new(&self.to_gd()), |route, colliders| {
            let describe = |fall: &setpiece_waterfall::Fall| {
                let node = |id: Option<_>| id.and_then(|id| colliders.node(id)).to_variant();
                vdict! {
                    "from" => fall.path.origin.to_engine(),
                    "to" => fall.path.position(fall.duration).to_engine(),
                    "flow" => fall.flow,
                    "source" => &node(fall.source),
                    "collider" => &node(fall.collider),
                }
            };
            route.falls.iter().map(describe).collect()
        })
    }

    /// The velocity of this root's water at a global point, in px/s. Zero where it is dry.
    #[func]
    fn get_flow_at(&self, point: Vector2) -> Vector2 {
        let Some(solver) = &self.solver else { return Vector2::ZERO };
        solver.with_route(Handle::new(&self.to_gd()), |route, _| route.velocity_at(point.to_glam()).to_engine())
    }

    #[func]
    fn set_flow(&mut self, flow: f32) {
        report::set_in_range(&self.to_gd(), "flow", &mut self.flow, flow, 0.0..=1e7);
    }

    #[func]
    fn set_width(&mut self, width: f32) {
        report::set_in_range(&self.to_gd(), "width", &mut self.width, width, 0.0..=1e5);
    }

    #[func]
    fn set_run_speed(&mut self, speed: f32) {
        report::set_in_range(&self.to_gd(), "run_speed", &mut self.run_speed, speed, 1.0..=1e5);
    }

    #[func]
    fn set_reach(&mut self, reach: f32) {
        report::set_in_range(&self.to_gd(), "reach", &mut self.reach, reach, 1.0..=1e6);
    }

    #[func]
    fn set_initial_velocity(&mut self, velocity: Vector2) {
        if report::require_finite(&self.base(), "initial_velocity", velocity.is_finite()) {
            self.initial_velocity = velocity;
        }
    }

    pub(super) fn source(&self) -> Source {
        let transform = self.base().get_global_transform().to_glam();
        let velocity = self.initial_velocity.to_glam();
        Source {
            position: transform.translation,
            velocity: transform.transform_vector2(velocity).normalize_or_zero() * velocity.length(),
            flow: if self.emitting { self.flow } else { 0.0 },
            width: self.width,
            mask: self.collision_mask,
            catch_all: self.catch_all,
            gravity: self.gravity,
            run_speed: self.run_speed,
            reach: self.reach,
        }
    }

    /// Where and how its water is drawn; `None` while it is hidden.
    pub(super) fn layer(&self) -> Option<Layer> {
        let node = self.base();
        let mut z_index = node.get_z_index();
        let mut item = node.clone().upcast::<godot::classes::CanvasItem>();
        while item.is_z_relative()
            && let Some(parent) = nodes::parent(&item)
        {
            item = parent;
            z_index += item.get_z_index();
        }
        node.is_visible_in_tree().then(|| Layer { canvas: node.get_canvas(), z_index, style: self.style.clone() })
    }
}

impl SetUp for WaterfallRoot {
    fn faults(&self) -> Vec<String> {
        let fault = "`collision_mask` is empty, so the water lands on nothing. Tick the layers of your level.";
        (self.collision_mask == 0).then(|| fault.to_owned()).into_iter().collect()
    }
}
