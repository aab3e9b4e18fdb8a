use glam::{Affine3A, Quat};
use godot::classes::notify::CanvasItemNotification;
use godot::classes::{INode2D, PhysicsBody2D};
use godot::prelude::*;
use setpiece_buoyancy::{BuoyantBody, Tuning};

use super::debug;
use crate::buoyancy::floater::{FloaterHandle, FloaterNode, FloaterSettings};
use crate::buoyancy::hull::build::{HullBuild, HullWatch};
use crate::buoyancy::hull::shapes::HullShapes;
use crate::buoyancy::hull::two as shapes;
use crate::buoyancy::registration::FloaterRegistration;
use crate::buoyancy::warnings;
use crate::util::nodes::{self, Handle};
use crate::util::report::{self, SetUp};
use crate::util::setters::{apply, godot_api_with_setters};
use crate::util::units::{PIXELS, WATER_DENSITY, solver_density, to_pixels, to_solver};
use setpiece_buoyancy::DebugDraw;
use setpiece_buoyancy::EquilibriumPreview;

/// Makes its parent, a [RigidBody2D], float in any [WaterVolume2D] and in the pools of a [WaterfallRoot].
///
/// Under a [CharacterBody2D] it only measures: add [method get_acceleration] to the velocity.
#[derive(GodotClass)]
#[class(tool, init, base = Node2D)]
pub struct Floater2D {
    /// When false, water leaves the body alone, even with [member WaterVolume2D.auto_float].
    #[export]
    #[var(set)]
    #[init(val = true)]
    enabled: bool,

    /// The outline that displaces water, in this node's space, in place of the body's collision shapes.
    #[export]
    #[var(set)]
    hull_polygon: PackedVector2Array,

    /// When above 0, the body's mass is this times its area while the game runs. Water has 5 by default.
    #[export(range = (0.0, 60.0, 0.01, or_greater, suffix = "kg/m²"))]
    #[var(set)]
    density: f32,

    /// The scale at which [member density] is meant.
    #[export(range = (1.0, 1000.0, 1.0, or_greater, suffix = "px/m"))]
    #[var(set)]
    #[init(val = PIXELS)]
    pixels_per_meter: f32,

    /// Multiplies the water's lift on this body. At 0 it sinks as a stone does, and still has its drag.
    #[export(range = (0.0, 4.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 1.0)]
    buoyancy_scale: f32,

    /// Multiplies the water's drag on this body, and so how firmly a current takes it along.
    #[export(range = (0.0, 4.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 1.0)]
    drag_scale: f32,

    /// Whether an open boat takes in the water that comes over its gunwale.
    #[export]
    #[var(set)]
    #[init(val = true)]
    can_swamp: bool,

    /// Draws the wet hull, the weight (red), the buoyancy (green) and the water's other forces (yellow) in the game.
    #[export]
    #[var(set)]
    debug_draw: bool,

    /// How full of water an open boat is, from 0 to 1. Lower it to bail. It is kept while the body is out of the tree.
    #[var(get, set, usage_flags = [NONE])]
    flooding: PhantomVar<f32>,

    registration: FloaterRegistration,
    hull_watch: HullWatch,
    debug_view: Option<Handle<Node2D>>,
    base: Base<Node2D>,
}

#[godot_api]
impl INode2D for Floater2D {
    fn enter_tree(&mut self) {
        let (floater, body) = (FloaterHandle::new(&self.to_gd()), self.body().map(Gd::upcast));
        self.registration.enter(floater, body, self.enabled);
    }

    fn ready(&mut self) {
        report::log_set_up(&self.to_gd());
    }

    fn exit_tree(&mut self) {
        self.registration.exit();
    }

    fn on_notification(&mut self, what: CanvasItemNotification) {
        if what == CanvasItemNotification::WORLD_2D_CHANGED {
            self.enter_tree();
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.configuration_warnings()
    }
}

#[apply(godot_api_with_setters)]
impl Floater2D {
    setters! {
        set_density(density: f32, 0.0..=1e6) => announce_change;
        set_pixels_per_meter(pixels_per_meter: f32, 0.01..=1e5) => announce_change;
        set_buoyancy_scale(buoyancy_scale: f32, 0.0..=100.0) => announce_change;
        set_drag_scale(drag_scale: f32, 0.0..=100.0) => announce_change;
        set_can_swamp(can_swamp: bool) => announce_change;
    }

    /// The body has begun to displace [param water]: a [WaterVolume2D], or the [WaterfallRoot] that fills a pool.
    #[signal]
    fn entered_water(water: Gd<Node2D>);

    /// The body has left [param water], which is null if it was freed.
    #[signal]
    fn exited_water(water: Option<Gd<Node2D>>);

    /// An open boat has filled, so that it no longer keeps the water out.
    #[signal]
    fn swamped();

    /// The area of the whole hull, in px². An open boat's reaches up to its gunwale. If a large hull is still being
    /// built in the background, this waits for it.
    #[func]
    fn get_volume(&self) -> f32 {
        let unregistered = || self.body().map_or(0.0, |body| HullBuild::of(&self.shapes(&body)).wait().volume());
        self.registration.volume().unwrap_or_else(unregistered) * PIXELS * PIXELS
    }

    /// The water that it displaced at the last physics tick, in px².
    #[func]
    fn get_submerged_volume(&self) -> f32 {
        self.registration.ask(|buoyant| buoyant.result.displaced_volume) * PIXELS * PIXELS
    }

    /// The global centre of the area under water. When dry, this node's position.
    #[func]
    fn get_center_of_buoyancy(&self) -> Vector2 {
        self.registration.center_of_buoyancy().map_or_else(|| nodes::transform_2d(&self.base()).origin, to_pixels)
    }

    /// How far the hull's lowest point is under the surface, in pixels; 0 when dry.
    #[func]
    fn get_depth(&self) -> f32 {
        self.registration.ask(|buoyant| buoyant.result.depth) * PIXELS
    }

    /// What the water does to the body's velocity, in px/s² and without gravity: buoyancy, drag and current.
    #[func]
    fn get_acceleration(&self) -> Vector2 {
        to_pixels(self.registration.acceleration())
    }

    /// True from [signal entered_water] until it has left all water.
    #[func]
    fn is_in_water(&self) -> bool {
        self.registration.is_in_water()
    }

    /// True from [signal swamped] until the boat is bailed or lifted out.
    #[func]
    fn is_swamped(&self) -> bool {
        self.registration.ask(BuoyantBody::is_swamped)
    }

    #[func]
    fn get_flooding(&self) -> f32 {
        self.registration.flooding()
    }

    #[func]
    fn set_flooding(&self, share: f32) {
        self.registration.set_flooding(
            &self.to_gd().upcast(),
            share,
            solver_density(WATER_DENSITY, self.pixels_per_meter),
        );
    }

    #[func]
    fn set_enabled(&mut self, enabled: bool) {
        self.enabled = enabled;
        self.registration.set_enabled(enabled);
        self.announce_change();
    }

    #[func]
    fn set_hull_polygon(&mut self, polygon: PackedVector2Array) {
        if report::require_finite(
            &self.base(),
            "hull_polygon",
            polygon.as_slice().iter().all(|point| point.is_finite()),
        ) {
            self.hull_polygon = polygon;
            report::log_set_up_again(&self.to_gd());
            self.announce_change();
        }
    }

    #[func]
    fn set_debug_draw(&mut self, is_drawn: bool) {
        self.debug_draw = is_drawn;
        self.announce_change();
        if let Some(view) = nodes::keep_helper(&mut self.debug_view, is_drawn, debug::new_view) {
            nodes::add_internal(&mut self.base_mut(), &view);
        }
    }

    /// How it will lie in water of that density, in the solver's units, or else of the default.
    /// `None` until its hull is built.
    pub fn equilibrium(&self, water: Option<f32>) -> Option<EquilibriumPreview> {
        let (body, unit) = (self.body()?, solver_density(1.0, self.pixels_per_meter));
        let water = water.unwrap_or(WATER_DENSITY * unit);
        let transform = nodes::transform_2d(&body);
        let pose = Affine3A::from_rotation_translation(
            Quat::from_rotation_z(-transform.rotation()),
            to_solver(transform.origin).into(),
        );
        let (build, mass) = (self.hull_watch.finished(&self.shapes(&body))?, body.get("mass").try_to().ok());
        Some(
            EquilibriumPreview::new(build.current(), pose, self.density * unit, mass, (water, self.buoyancy_scale))?
                .in_pixels(PIXELS, unit),
        )
    }

    fn announce_change(&mut self) {
        if !self.registration.mark_stale() {
            self.base_mut().update_configuration_warnings();
        }
    }

    fn body(&self) -> Option<Gd<PhysicsBody2D>> {
        nodes::parent::<PhysicsBody2D>(&self.base())
            .filter(|body| body.is_class("RigidBody2D") || body.is_class("CharacterBody2D"))
    }

    fn shapes(&self, body: &Gd<PhysicsBody2D>) -> HullShapes {
        match self.hull_polygon.is_empty() {
            true => shapes::of_body(body),
            false => shapes::of_polygon(&self.hull_polygon, body, self.base().get_transform()),
        }
    }
}

impl FloaterNode for Floater2D {
    fn read(&self) -> Option<(FloaterSettings, HullShapes)> {
        let Self { enabled, can_swamp, debug_draw, .. } = *self;
        let tuning = Tuning { buoyancy: self.buoyancy_scale, drag: self.drag_scale };
        let density = solver_density(self.density, self.pixels_per_meter);
        Some((
            FloaterSettings { enabled, density, can_swamp, debug_draw, tuning, passenger_mass: 0.0 },
            self.shapes(&self.body()?),
        ))
    }

    fn draw_debug(&self, drawing: &DebugDraw) {
        self.debug_view.and_then(Handle::get).inspect(|view| debug::draw(view, drawing));
    }
}

impl SetUp for Floater2D {
    fn faults(&self) -> Vec<String> {
        let Some(body) = self.body() else {
            return vec![
                "Its parent is no RigidBody2D or CharacterBody2D, so nothing floats. Put it under one.".into(),
            ];
        };
        if nodes::children::<Self>(&body).first().is_some_and(|first| *first != self.to_gd()) {
            return vec!["Its body already has a Floater2D, so this one does nothing. Remove it.".into()];
        }
        let Some(build) = self.hull_watch.finished(&self.shapes(&body)) else {
            self.hull_watch.check_later(&self.to_gd());
            return Vec::new();
        };
        let area = build.current().volume() * (PIXELS / self.pixels_per_meter).powi(2);
        if area > 0.0 {
            warnings::body_fault(&body.upcast(), self.density, area, WATER_DENSITY, "kg/m²").into_iter().collect()
        } else if self.hull_polygon.is_empty() {
            vec![
                "Its body has no shape with an area, so nothing floats. Add a CollisionShape2D, or set `hull_polygon`."
                    .into(),
            ]
        } else {
            vec!["`hull_polygon` is flat or crosses itself, so nothing floats. Give it a simple outline.".into()]
        }
    }
}
