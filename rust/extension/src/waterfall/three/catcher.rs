use godot::classes::notify::Node3DNotification;
use godot::classes::{ClassDb, CollisionObject3D, CsgShape3D, GridMap, INode3D};
use godot::prelude::*;
use setpiece_waterfall_3d::{CollisionWorld, Wetness, is_usable_transform};

use super::ground;
use super::simulation::Simulation3D;
use crate::util::convert::precise_transform;
use crate::util::nodes;
use crate::util::report::{self, SetUp};
use crate::util::setters::{apply, godot_api_with_setters};
use crate::waterfall::catchers::{self, Catch};
use crate::waterfall::registration::CatcherRegistration;
use crate::waterfall::scene::Mirror;
use crate::world::shapes::Geometry3D;

/// Makes the water of a [WaterfallRoot3D] run over its parent, fill its hollows and spill from its edges.
///
/// The parent is a [CollisionObject3D], a [GridMap], or the topmost [CSGShape3D] with collision.
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct WaterCatcher3D {
    /// When false, water that lands on the parent ends there, even with [member WaterfallRoot3D.catch_all].
    #[export]
    #[var(set)]
    #[init(val = true)]
    enabled: bool,

    /// The share of arriving water that the parent soaks up.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    absorption: f32,

    /// Whether the parent's hollows fill. When false, water that runs into one ends there.
    #[export]
    #[var(set)]
    #[init(val = true)]
    pooling: bool,

    registration: Option<CatcherRegistration<Simulation3D>>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for WaterCatcher3D {
    fn enter_tree(&mut self) {
        self.registration = CatcherRegistration::new(self.to_gd().upcast());
        self.publish();
    }

    fn ready(&mut self) {
        report::log_set_up(&self.to_gd());
    }

    fn exit_tree(&mut self) {
        self.registration = None;
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        // If it is registered it is in the tree already, so its viewport has been given another world.
        if what == Node3DNotification::ENTER_WORLD && self.registration.is_some() {
            self.exit_tree();
            self.enter_tree();
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.configuration_warnings()
    }
}

#[apply(godot_api_with_setters)]
impl WaterCatcher3D {
    setters! {
        set_pooling(pooling: bool) => publish;
        set_enabled(enabled: bool) => publish;
        set_absorption(absorption: f32, 0.0..=1.0) => publish;
    }

    /// Water has reached the parent.
    #[signal]
    fn wetted();

    /// The last water has left the parent.
    #[signal]
    fn dried();

    /// Whether water lands on the parent, runs over it or stands against it, or did within the last 0.2 s.
    #[func]
    fn is_wet(&self) -> bool {
        self.wetness().is_some()
    }

    /// The flow that lands or runs onto the parent, from all roots and before absorption, in m³/s.
    #[func]
    fn get_inflow(&self) -> f64 {
        self.wetness().map_or(0.0, |wetness| wetness.inflow)
    }

    /// The water on the parent that would stay in its hollows if no more came, in m³.
    #[func]
    fn get_stored_volume(&self) -> f64 {
        let registration = self.registration.as_ref().filter(|_| self.enabled && !ground::is_asking());
        registration.map_or(0.0, |it| it.solver.gather().stored_on(it.parent))
    }

    fn wetness(&self) -> Option<Wetness> {
        let registration = self.registration.as_ref().filter(|_| self.enabled && !ground::is_asking())?;
        registration.solver.gather().wetness(registration.parent)
    }

    fn catch(&self) -> Catch {
        Catch { enabled: self.enabled, absorption: self.absorption, pooling: self.pooling }
    }

    fn publish(&self) {
        if let Some(registration) = &self.registration {
            registration.publish(self.catch());
        }
    }
}

impl SetUp for WaterCatcher3D {
    fn faults(&self) -> Vec<String> {
        let Some(parent) = nodes::parent::<Node3D>(&self.base()).filter(is_collider) else {
            return vec![
                "Its parent is no collider, so it catches nothing. Put it under a body, a CSG shape or a GridMap."
                    .into(),
            ];
        };
        let is_flat = !is_usable_transform(&precise_transform(nodes::transform_3d(&parent)));
        let collides = |shape: Geometry3D| CollisionWorld::prepare(&shape).is_some();
        let fault = match_class! { parent,
            csg @ CsgShape3D => if nodes::parent::<CsgShape3D>(&csg).is_some() {
                Some("Its parent is a part of another CSG shape, which has the collision. Put it under the topmost one.")
            } else {
                (!csg.is_using_collision()).then_some("Its parent does not collide. Turn on the parent's `use_collision`.")
            },
            map @ GridMap => (!has_colliding_cell(&map)).then_some("Its parent has no cell that collides. Give the MeshLibrary's items shapes, and paint some."),
            object @ CollisionObject3D => {
                let has_shape = Geometry3D::of_node(&object).into_iter().any(|(shape, _)| shape.is_mesh() || collides(shape));
                (!has_shape && !catchers::has_server_shapes(object.upcast())).then_some("Its parent has no shape to catch water with. Give the parent a CollisionShape3D that has a size and is no ray.")
            },
            _ => None,
        };
        let flat = "Its parent is scaled to nothing, so it catches nothing. Give the parent a scale that is not zero.";
        fault
            .or(is_flat.then_some(flat))
            .into_iter()
            .chain(self.registration.as_ref().and_then(|it| it.overruled_fault(self.catch())))
            .map(str::to_owned)
            .collect()
    }
}

/// A plug-in's node, such as a terrain, may make bodies on the physics server.
fn is_collider(node: &Gd<Node3D>) -> bool {
    let api = ClassDb::singleton().class_get_api_type(&StringName::from(&node.get_class()));
    api == godot::classes::class_db::ApiType::EXTENSION && !node.get_class().begins_with("Water")
        || ["CollisionObject3D", "CSGShape3D", "GridMap"].into_iter().any(|class| node.is_class(class))
}

fn has_colliding_cell(map: &Gd<GridMap>) -> bool {
    map.get_mesh_library().is_some_and(|library| {
        let collides =
            |&item: &i32| !library.get_item_shapes(item).is_empty() && !map.get_used_cells_by_item(item).is_empty();
        library.get_item_list().as_slice().iter().any(collides)
    })
}
