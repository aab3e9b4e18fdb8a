use godot::classes::INode3D;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;

use super::system::{Mounting, Setting, boat_of};
use crate::util::report::{self, SetUp};
use crate::util::setters::{apply, godot_api_with_setters};
use crate::util::units::to_vector3;

/// Pushes the [RigidBody3D] that it is under along its own -z, while it is in water, and leaves a wash.
///
/// Turn the node to steer with it, as with an outboard motor.
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct WaterPropeller {
    /// From -1, full astern, to 1, full ahead. More counts as that.
    #[export(range = (-1.0, 1.0, 0.01))]
    #[var(set)]
    throttle: f32,

    /// Its force at full throttle. A ship has about 0.3 N for each of its kilograms, and a speedboat 5.
    #[export(range = (0.0, 100000.0, 1.0, or_greater, exp, suffix = "N"))]
    #[var(set)]
    #[init(val = 1000.0)]
    max_thrust: f32,

    /// It loses its thrust as a disc of this radius leaves the water. It also sets the width of the wash.
    #[export(range = (0.01, 3.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 0.2)]
    radius: f32,

    mounting: Option<Mounting>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for WaterPropeller {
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
impl WaterPropeller {
    setters! {
        set_throttle(throttle: f32; throttle.is_finite()) => publish;
        set_max_thrust(max_thrust: f32, 0.0..=1e10) => publish;
        set_radius(radius: f32, 0.001..=100.0) => publish;
    }

    /// The force that it gave its boat in the last physics tick, in newtons and global axes. It is zero when dry.
    #[func]
    fn get_force(&self) -> Vector3 {
        self.mounting.as_ref().map_or(Vector3::ZERO, |mounting| to_vector3(mounting.part.force.get()))
    }

    fn setting(&self) -> Setting {
        Setting::Propeller { thrust: self.throttle.clamp(-1.0, 1.0) * self.max_thrust, radius: self.radius }
    }

    fn publish(&self) {
        self.mounting.iter().for_each(|mounting| mounting.part.setting.set(self.setting()));
    }
}

impl SetUp for WaterPropeller {
    fn faults(&self) -> Vec<String> {
        let fault = "It is under no RigidBody3D, so it drives nothing. Put it under the boat.";
        boat_of(&self.base()).is_none().then(|| fault.into()).into_iter().collect()
    }
}
