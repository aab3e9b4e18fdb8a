use std::rc::Rc;

use godot::classes::{CollisionObject2D, INode2D, TileMapLayer};
use godot::prelude::*;

use super::colliders::Catch;
use super::shapes;
use super::solver::Solver;
use crate::nodes::{self, Handle};
use crate::report::{self, SetUp};

/// Makes the water of a [WaterfallRoot] run along its parent, a [CollisionObject2D], and spill from its ends.
#[derive(GodotClass)]
#[class(tool, init, base = Node2D)]
pub struct WaterCatcher {
    /// When false, water that lands on the parent ends there, even with [member WaterfallRoot.catch_all].
    #[export]
    #[var(set)]
    #[init(val = true)]
    enabled: bool,

    /// The share of landing water that the parent soaks up.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    absorption: f32,

    /// The solver of its world and its parent, while it is in the tree under a collider.
    place: Option<(Rc<Solver>, Handle<CollisionObject2D>)>,
    base: Base<Node2D>,
}

#[godot_api]
impl INode2D for WaterCatcher {
    fn enter_tree(&mut self) {
        let parent = nodes::parent(&self.base());
        self.place = parent.map(|parent| (Solver::of(&self.to_gd()), Handle::new(&parent)));
        self.publish();
    }

    fn ready(&mut self) {
        report::log_set_up(&self.to_gd());
    }

    fn exit_tree(&mut self) {
        if let Some((solver, parent)) = self.place.take() {
            solver.set_catch(parent, Handle::new(&self.to_gd()), None);
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.configuration_warnings()
    }
}

#[godot_api]
impl WaterCatcher {
    /// Water has begun to land on the parent.
    #[signal]
    fn wetted();

    /// The last water has left the parent.
    #[signal]
    fn dried();

    /// Whether any water lands on the parent.
    #[func]
    fn is_wet(&self) -> bool {
        self.get_inflow() > 0.0
    }

    /// The flow that lands on the parent, from all roots and before absorption, in px²/s.
    #[func]
    fn get_inflow(&self) -> f32 {
        self.place.as_ref().map_or(0.0, |(solver, parent)| solver.inflow(*parent))
    }

    #[func]
    fn set_enabled(&mut self, enabled: bool) {
        self.enabled = enabled;
        self.publish();
    }

    #[func]
    fn set_absorption(&mut self, absorption: f32) {
        report::set_in_range(&self.to_gd(), "absorption", &mut self.absorption, absorption, 0.0..=1.0);
        self.publish();
    }

    fn publish(&self) {
        if let Some((solver, parent)) = &self.place {
            let catch = Catch { enabled: self.enabled, absorption: self.absorption };
            solver.set_catch(*parent, Handle::new(&self.to_gd()), Some(catch));
        }
    }
}

impl SetUp for WaterCatcher {
    fn faults(&self) -> Vec<String> {
        let fault = match nodes::parent::<CollisionObject2D>(&self.base()) {
            Some(parent) if shapes::read(&parent).is_empty() => {
                "Its parent has no shape to catch water with. Give the parent a CollisionShape2D or a CollisionPolygon2D."
            }
            Some(_) => return Vec::new(),
            None if nodes::parent::<TileMapLayer>(&self.base()).is_some() => {
                "Water does not land on a TileMapLayer. Trace the tiles with a StaticBody2D and put this node under that."
            }
            None => {
                "Its parent is no CollisionObject2D, so it catches nothing. Put it under a body, such as a StaticBody2D."
            }
        };
        vec![fault.to_owned()]
    }
}
