use godot::classes::INode3D;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;

use super::system::{Mounting, Setting, boat_of};
use crate::util::report::{self, SetUp};
use crate::util::setters::{apply, godot_api_with_setters};
use crate::util::units::to_vector3;

/// A blade in its own y and z that steers the [RigidBody3D] that it is under, while water flows past it.
///
/// Behind a [WaterPropeller] it steers a boat that is not yet moving. With no angle, it is a keel or a fin.
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct WaterRudder {
    /// At the stern, a positive angle turns the bow to the left. It has the most force at about 35°.
    #[export(range = (-90.0, 90.0, 0.1, radians_as_degrees))]
    #[var(set)]
    angle: f32,

    /// The area of one side. A fiftieth of the boat's length times its draft is usual, and more turns it faster.
    #[export(range = (0.0, 20.0, 0.001, or_greater, exp, suffix = "m²"))]
    #[var(set)]
    #[init(val = 0.15)]
    area: f32,

    mounting: Option<Mounting>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for WaterRudder {
    fn enter_tree(&mut self) {
        self.mounting = Some(Mounting::new(&self.to_gd().upcast(), self.setting()));
    }

    fn ready(&mut self) {
        report::log_set_up(&self.to_gd());
    }

    fn exit_tree(&mut self) {
        self.mounting = None;
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        // If it is in a world already, its viewport has been given another world.
        if what == Node3DNotification::ENTER_WORLD && self.mounting.is_some() {
            self.enter_tree();
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.configuration_warnings()
    }
}

#[apply(godot_api_with_setters)]
impl WaterRudder {
    setters! {
        set_angle(angle: f32, -3.2..=3.2) => publish;
        set_area(area: f32, 0.0..=1e4) => publish;
    }

    /// The force that it gave its boat in the last physics tick, in newtons and global axes. It is zero when dry.
    #[func]
    fn get_force(&self) -> Vector3 {
        self.mounting.as_ref().map_or(Vector3::ZERO, |mounting| to_vector3(mounting.part.force.get()))
    }

    fn setting(&self) -> Setting {
        Setting::Rudder { angle: self.angle, area: self.area }
    }

    fn publish(&self) {
        self.mounting.iter().for_each(|mounting| mounting.part.setting.set(self.setting()));
    }
}

impl SetUp for WaterRudder {
    fn faults(&self) -> Vec<String> {
        let fault = "It is under no RigidBody3D, so it steers nothing. Put it under the boat.";
        boat_of(&self.base()).is_none().then(|| fault.into()).into_iter().collect()
    }
}
