use std::rc::Rc;

use godot::classes::notify::Node3DNotification;
use godot::classes::{INode3D, PhysicsBody3D, Shape3D};
use godot::prelude::*;
use setpiece_water::DrySpace;

use super::dry_zones::DryZones;
use crate::util::connections::Connections;
use crate::util::nodes::{self, Handle};
use crate::util::report::{self, SetUp};
use crate::world::World;
use crate::world::shapes::Geometry3D;

/// Keeps the water of every [WaterVolume] out of a shape: a cave, a dry dock or the inside of a submarine.
///
/// No water is drawn in it, and none acts on a body in it. A body that it is under floats as it would without it.
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct WaterDryZone {
    /// A box, a sphere, a capsule, a cylinder or a convex shape. For any other form, use several zones that overlap.
    #[export]
    #[var(set)]
    shape: Option<Gd<Shape3D>>,

    /// When false, the water comes in at once.
    #[export]
    #[var(set)]
    #[init(val = true)]
    enabled: bool,

    zones: Option<Rc<DryZones>>,
    shape_edits: Connections,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for WaterDryZone {
    fn enter_tree(&mut self) {
        self.exit_tree();
        self.zones = World::of(&self.to_gd()).map(|world| DryZones::of(&world));
        self.publish();
    }

    fn ready(&mut self) {
        report::log_set_up(&self.to_gd());
    }

    fn exit_tree(&mut self) {
        if let Some(zones) = self.zones.take() {
            zones.set(Handle::new(&self.to_gd()).upcast(), None);
        }
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        // If it is in a world already, its viewport has been given another world.
        if what == Node3DNotification::ENTER_WORLD && self.zones.is_some() {
            self.enter_tree();
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.configuration_warnings()
    }
}

#[godot_api]
impl WaterDryZone {
    #[func]
    fn set_shape(&mut self, shape: Option<Gd<Shape3D>>) {
        self.shape_edits = Connections::default();
        if let Some(shape) = &shape {
            let this = Handle::new(&self.to_gd());
            self.shape_edits.add(shape, "changed", move || this.get().iter().for_each(|this| this.bind().publish()));
        }
        self.shape = shape;
        self.publish();
        self.base_mut().update_configuration_warnings();
        report::log_set_up_again(&self.to_gd());
    }

    #[func]
    fn set_enabled(&mut self, enabled: bool) {
        self.enabled = enabled;
        self.publish();
    }

    /// In the node's own space.
    fn space(&self) -> Option<DrySpace> {
        let space = DrySpace::hull_of(&Geometry3D::of_resource(self.shape.clone()?)?.corners()?)?;
        let body = nodes::ancestors(&self.base()).find(|node| node.clone().try_cast::<PhysicsBody3D>().is_ok());
        Some(DrySpace { carrier: body.map_or(0, |body| Handle::new(&body).key()), ..space })
    }

    fn publish(&self) {
        if let Some(zones) = &self.zones {
            zones.set(Handle::new(&self.to_gd()).upcast(), self.enabled.then(|| self.space()).flatten());
        }
    }
}

impl SetUp for WaterDryZone {
    fn faults(&self) -> Vec<String> {
        let fault = match &self.shape {
            None => "It has no `shape`, so it keeps no water out. Give it one.",
            Some(_) if self.space().is_none() => {
                "Its `shape` is concave or has no volume, so it keeps no water out. Use a box, a sphere, a capsule, \
                 a cylinder or a convex shape, and several zones for other forms."
            }
            Some(_) => return Vec::new(),
        };
        vec![fault.into()]
    }
}
