use glam::Affine3A;
use godot::classes::notify::Node3DNotification;
use godot::classes::{INode3D, Mesh, MeshInstance3D, PhysicsBody3D};
use godot::meta::ClassId;
use godot::meta::conv::ByValue;
use godot::meta::shape::{ClassHeritage, GodotShape};
use godot::prelude::*;
use setpiece_buoyancy::{BuoyantBody, Tuning};

use super::debug;
use crate::buoyancy::floater::{FloaterHandle, FloaterNode, FloaterSettings, PASSENGER_MASS};
use crate::buoyancy::hull::build::{HullBuild, HullWatch, forget_hulls_of};
use crate::buoyancy::hull::shapes::HullShapes;
use crate::buoyancy::hull::three as shapes;
use crate::buoyancy::registration::FloaterRegistration;
use crate::buoyancy::warnings;
use crate::util::connections::Connections;
use crate::util::convert::{ToGlam, unscaled};
use crate::util::nodes::{self, Handle};
use crate::util::report::{self, SetUp};
use crate::util::setters::{apply, godot_api_with_setters};
use crate::util::units::to_vector3;
use setpiece_buoyancy::DebugDraw;
use setpiece_buoyancy::EquilibriumPreview;

const FRESH_WATER: f32 = 1000.0;
const BODY_CLASSES: [&str; 4] = ["RigidBody3D", "PhysicalBone3D", "CharacterBody3D", "AnimatableBody3D"];

/// Gives the signals' parameter the class of that name, which buoyancy does not import.
#[derive(Clone, Debug)]
pub struct WaterVolume(Option<Gd<Node3D>>);

impl GodotConvert for WaterVolume {
    type Via = Option<Gd<Node3D>>;

    fn godot_shape() -> GodotShape {
        let class_id = ClassId::new_dynamic("WaterVolume");
        GodotShape::Class { class_id, heritage: ClassHeritage::Node, is_nullable: true }
    }
}

impl ToGodot for WaterVolume {
    type Pass = ByValue;

    fn to_godot(&self) -> Self::Via {
        self.0.clone()
    }
}

impl FromGodot for WaterVolume {
    fn try_from_godot(node: Self::Via) -> Result<Self, ConvertError> {
        Ok(Self(node))
    }
}

/// Makes its parent, a [RigidBody3D] or a [PhysicalBone3D], float in any [WaterVolume] and in the pools of a
/// [WaterfallRoot3D].
///
/// The force is the weight of the water that the body's shapes displace. Under a [CharacterBody3D] it only
/// measures: add [method get_acceleration] to the velocity. An [AnimatableBody3D] with one leaves a wake.
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct Floater {
    /// When false, water leaves the body alone, even with [member WaterVolume.auto_float].
    #[export]
    #[var(set)]
    #[init(val = true)]
    enabled: bool,

    /// The shape that displaces water, in place of the body's collision shapes. It lies where a
    /// [MeshInstance3D] under the body shows it, moved by this node's own transform.
    #[export]
    #[var(set)]
    hull_mesh: Option<Gd<Mesh>>,

    /// When above 0, the body's mass is this times [method get_volume] while the game runs. Wood is about 500, and an
    /// open boat, with the air in it, about 150.
    #[export(range = (0.0, 12000.0, 0.1, or_greater, suffix = "kg/m³"))]
    #[var(set)]
    density: f32,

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

    /// What a [CharacterBody3D] that stands on this body weighs, unless its script has a `mass`.
    #[export(range = (0.0, 500.0, 0.1, or_greater, suffix = "kg"))]
    #[var(set)]
    #[init(val = PASSENGER_MASS)]
    passenger_mass: f32,

    /// Draws the wet hull, the weight (red), the buoyancy (green) and the water's other forces (yellow) in the game.
    #[export]
    #[var(set)]
    debug_draw: bool,

    /// How full of water an open boat is, from 0 to 1. Lower it to bail. It is kept while the body is out of the tree.
    #[var(get, set, usage_flags = [NONE])]
    flooding: PhantomVar<f32>,

    registration: FloaterRegistration,
    hull_watch: HullWatch,
    debug_view: Option<Handle<MeshInstance3D>>,
    mesh_edits: Connections,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for Floater {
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

    fn on_notification(&mut self, what: Node3DNotification) {
        // If it is in a world already, its viewport has been given another world.
        if what == Node3DNotification::ENTER_WORLD && self.registration.is_in_world() {
            self.enter_tree();
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.configuration_warnings()
    }
}

#[apply(godot_api_with_setters)]
impl Floater {
    setters! {
        set_density(density: f32, 0.0..=1e6) => announce_change;
        set_buoyancy_scale(buoyancy_scale: f32, 0.0..=100.0) => announce_change;
        set_drag_scale(drag_scale: f32, 0.0..=100.0) => announce_change;
        set_passenger_mass(passenger_mass: f32, 0.0..=1e6) => announce_change;
        set_can_swamp(can_swamp: bool) => announce_change;
    }

    /// The body has begun to displace [param water].
    #[signal]
    fn entered_water(water: WaterVolume);

    /// The body has left [param water], which is null if it was freed.
    #[signal]
    fn exited_water(water: WaterVolume);

    /// The body has begun to displace the water of any [WaterfallRoot3D]: a river, a lake or what a bucket holds.
    #[signal]
    fn entered_root_water();

    /// The body has left all such water.
    #[signal]
    fn exited_root_water();

    /// An open boat has filled, so that it no longer keeps the water out.
    #[signal]
    fn swamped();

    /// The volume of the whole hull, in m³. An open boat's reaches up to its gunwale. If a large hull is still being
    /// built in the background, this waits for it.
    #[func]
    fn get_volume(&self) -> f32 {
        self.registration
            .volume()
            .unwrap_or_else(|| self.body().map_or(0.0, |body| HullBuild::of(&self.shapes(&body)).wait().volume()))
    }

    /// The water that it displaced at the last physics tick, in m³.
    #[func]
    fn get_submerged_volume(&self) -> f32 {
        self.registration.ask(|buoyant| buoyant.result.displaced_volume)
    }

    /// The global centre of the volume under water. When dry, this node's position.
    #[func]
    fn get_center_of_buoyancy(&self) -> Vector3 {
        self.registration.center_of_buoyancy().map_or_else(|| nodes::transform_3d(&self.base()).origin, to_vector3)
    }

    /// How far the hull's lowest point is under the surface, in metres; 0 when dry.
    #[func]
    fn get_depth(&self) -> f32 {
        self.registration.ask(|buoyant| buoyant.result.depth)
    }

    /// What the water does to the body's velocity, in m/s² and without gravity: buoyancy, drag and current.
    #[func]
    fn get_acceleration(&self) -> Vector3 {
        to_vector3(self.registration.acceleration())
    }

    /// True from [signal entered_water] or [signal entered_root_water] until it has left all water.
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
        self.registration.set_flooding(&self.to_gd().upcast(), share, FRESH_WATER);
    }

    #[func]
    fn set_enabled(&mut self, enabled: bool) {
        self.enabled = enabled;
        self.registration.set_enabled(enabled);
        self.announce_change();
    }

    #[func]
    fn set_hull_mesh(&mut self, mesh: Option<Gd<Mesh>>) {
        self.mesh_edits = Connections::default();
        if let Some(mesh) = &mesh {
            let id = mesh.instance_id();
            self.mesh_edits.add(mesh, "changed", move || forget_hulls_of(id));
        }
        self.hull_mesh = mesh;
        report::log_set_up_again(&self.to_gd());
        self.announce_change();
    }

    #[func]
    fn set_debug_draw(&mut self, is_drawn: bool) {
        self.debug_draw = is_drawn;
        self.announce_change();
        if let Some(view) = nodes::keep_helper(&mut self.debug_view, is_drawn, debug::new_view) {
            nodes::add_internal(&mut self.base_mut(), &view);
        }
    }

    fn announce_change(&mut self) {
        if !self.registration.mark_stale() {
            self.base_mut().update_configuration_warnings();
        }
    }

    fn body(&self) -> Option<Gd<PhysicsBody3D>> {
        nodes::parent::<PhysicsBody3D>(&self.base())
            .filter(|body| BODY_CLASSES.iter().any(|class| body.is_class(*class)))
    }

    /// How it will lie in water of that density, or else in fresh water. `None` until its hull is built.
    pub fn equilibrium(&self, water: Option<f32>) -> Option<EquilibriumPreview> {
        let (body, water) = (self.body()?, water.unwrap_or(FRESH_WATER));
        let pose = Some(unscaled(nodes::transform_3d(&body).to_glam())).filter(Affine3A::is_finite)?;
        let build = self.hull_watch.finished(&self.shapes(&body))?;
        EquilibriumPreview::new(
            build.current(),
            pose,
            self.density,
            body.get("mass").try_to().ok(),
            (water, self.buoyancy_scale),
        )
    }

    fn shapes(&self, body: &Gd<PhysicsBody3D>) -> HullShapes {
        match &self.hull_mesh {
            Some(mesh) => shapes::of_mesh(mesh, body, self.base().get_transform()),
            None => shapes::of_body(body),
        }
    }
}

impl FloaterNode for Floater {
    fn read(&self) -> Option<(FloaterSettings, HullShapes)> {
        let Self { enabled, density, can_swamp, debug_draw, passenger_mass, .. } = *self;
        let tuning = Tuning { buoyancy: self.buoyancy_scale, drag: self.drag_scale };
        Some((
            FloaterSettings { enabled, density, can_swamp, debug_draw, tuning, passenger_mass },
            self.shapes(&self.body()?),
        ))
    }

    fn draw_debug(&self, drawing: &DebugDraw) {
        self.debug_view.and_then(Handle::get).inspect(|view| debug::draw(view, drawing));
    }
}

impl SetUp for Floater {
    fn faults(&self) -> Vec<String> {
        let Some(body) = self.body() else {
            return vec![
                "Its parent is no RigidBody3D, PhysicalBone3D or CharacterBody3D, so nothing floats. Put it under one."
                    .into(),
            ];
        };
        if nodes::children::<Self>(&body).first().is_some_and(|first| *first != self.to_gd()) {
            return vec!["Its body already has a Floater, so this one does nothing. Remove it.".into()];
        }
        let Some(build) = self.hull_watch.finished(&self.shapes(&body)) else {
            self.hull_watch.check_later(&self.to_gd());
            return Vec::new();
        };
        if let Some(refusal) = build.refusal(if self.hull_mesh.is_some() { "`hull_mesh`" } else { "Its concave shape" })
        {
            return vec![refusal];
        }
        let volume = build.current().volume();
        let shapes_volume =
            self.hull_mesh.as_ref().map_or(0.0, |_| HullBuild::of(&shapes::of_body(&body)).current().volume());
        if volume > 0.0 && shapes_volume > 0.0 && (volume / shapes_volume).log10().abs() > 3.0 {
            vec![format!(
                "`hull_mesh` holds {volume:.2e} m³ and the collision shapes {shapes_volume:.2e} m³, so its scale seems lost. \
                 Use the very mesh that a MeshInstance3D under the body shows, or scale this node."
            )]
        } else if volume > 0.0 && warnings::lacks_inertia(&body.clone().upcast()) {
            vec![warnings::NO_INERTIA.into()]
        } else if volume > 0.0 {
            warnings::body_fault(&body.upcast(), self.density, volume, FRESH_WATER, "kg/m³").into_iter().collect()
        } else if self.hull_mesh.is_some() {
            vec!["`hull_mesh` encloses no volume, so nothing floats. Use a mesh that is not flat or empty.".into()]
        } else {
            vec![
                "Its body has no shape with a volume, so nothing floats. Add a CollisionShape3D, or set `hull_mesh`."
                    .into(),
            ]
        }
    }
}
