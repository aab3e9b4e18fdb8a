use std::rc::Rc;

use godot::classes::{INode3D, Mesh, PhysicalBone3D, PhysicsBody3D, RigidBody3D};
use godot::prelude::*;

use super::shapes::HullShapes;
use super::solver::Solver;
use super::volume::WaterVolume;
use crate::convert::{ToEngine, ToGlam};
use crate::nodes::{self, Handle};
use crate::report::{self, SetUp};

/// Under this density, in kg/m³, a body rides on top of the water, which is seldom meant.
const SUSPICIOUSLY_LIGHT: f64 = 20.0;

/// Makes its parent, a [RigidBody3D] or a [PhysicalBone3D], float in any [WaterVolume].
///
/// The force is the weight of the water that the body's shapes displace.
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct Floater {
    /// When false, water leaves the body alone, even with [member WaterVolume.auto_float].
    #[export]
    #[var(set)]
    #[init(val = true)]
    pub(super) enabled: bool,

    /// The shape that displaces water, in place of the body's collision shapes. It lies where a
    /// [MeshInstance3D] under the body shows it, or, if this node is moved or scaled, at this node.
    #[export]
    #[var(set)]
    hull_mesh: Option<Gd<Mesh>>,

    /// When above 0, the body's mass is this times its volume while the game runs. Wood is about 500.
    #[export(range = (0.0, 12000.0, 0.1, or_greater, suffix = "kg/m³"))]
    #[var(set)]
    pub(super) density: f32,

    /// The solver of its world and its body, while it is in a running game under one.
    place: Option<(Rc<Solver>, Handle<PhysicsBody3D>)>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for Floater {
    fn enter_tree(&mut self) {
        self.place = self.body().and_then(|body| Some((Solver::of(&self.to_gd())?, Handle::new(&body))));
        if let Some((solver, body)) = &self.place {
            solver.add_floater(*body, Handle::new(&self.to_gd()));
        }
    }

    fn ready(&mut self) {
        report::log_set_up(&self.to_gd());
    }

    fn exit_tree(&mut self) {
        if let Some((solver, body)) = self.place.take() {
            solver.remove_floater(body, Handle::new(&self.to_gd()));
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.configuration_warnings()
    }
}

#[godot_api]
impl Floater {
    /// The body has begun to displace [param water].
    #[signal]
    fn entered_water(water: Gd<WaterVolume>);

    /// The body has left [param water], which is null if it was freed.
    #[signal]
    fn exited_water(water: Option<Gd<WaterVolume>>);

    /// The volume of the whole hull, in m³.
    #[func]
    fn get_volume(&self) -> f64 {
        match &self.place {
            Some((solver, body)) => solver.hull_volume(*body),
            None => self.body().map_or(0.0, |body| self.shapes(&body).build().volume()),
        }
    }

    /// The volume under water at the last physics tick, in m³.
    #[func]
    fn get_submerged_volume(&self) -> f64 {
        self.place.as_ref().and_then(|(solver, body)| solver.submerged(*body)).map_or(0.0, |(volume, _)| volume)
    }

    /// The global centre of the volume under water. When dry, this node's position.
    #[func]
    fn get_center_of_buoyancy(&self) -> Vector3 {
        match self.place.as_ref().and_then(|(solver, body)| solver.submerged(*body)) {
            Some((_, center)) => center.as_vec3().to_engine(),
            None if self.base().is_inside_tree() => self.base().get_global_position(),
            None => self.base().get_position(),
        }
    }

    #[func]
    fn set_enabled(&mut self, enabled: bool) {
        self.enabled = enabled;
        self.announce_change();
    }

    #[func]
    fn set_hull_mesh(&mut self, mesh: Option<Gd<Mesh>>) {
        self.hull_mesh = mesh;
        self.announce_change();
    }

    #[func]
    fn set_density(&mut self, density: f32) {
        report::set_in_range(&self.to_gd(), "density", &mut self.density, density, 0.0..=1e6);
        self.announce_change();
    }

    fn announce_change(&mut self) {
        match &self.place {
            Some((solver, body)) => solver.mark_stale(*body),
            None => self.base_mut().update_configuration_warnings(),
        }
    }

    fn body(&self) -> Option<Gd<PhysicsBody3D>> {
        let node = self.base();
        let rigid = nodes::parent::<RigidBody3D>(&node).map(Gd::upcast);
        rigid.or_else(|| nodes::parent::<PhysicalBone3D>(&node).map(Gd::upcast))
    }

    pub(super) fn shapes(&self, body: &Gd<PhysicsBody3D>) -> HullShapes {
        match &self.hull_mesh {
            Some(mesh) => HullShapes::of_mesh(mesh, body, self.base().get_transform()),
            None => HullShapes::of_body(body),
        }
    }
}

impl SetUp for Floater {
    fn faults(&self) -> Vec<String> {
        let Some(body) = self.body() else {
            return vec!["Its parent is no RigidBody3D or PhysicalBone3D, so nothing floats. Put it under one.".into()];
        };
        if nodes::children::<Self>(&body).first().is_some_and(|first| *first != self.to_gd()) {
            return vec!["Its body already has a Floater, so this one does nothing. Remove it.".into()];
        }
        if body.is_inside_tree() && !body.get_global_basis().get_scale().to_glam().abs_diff_eq(glam::Vec3::ONE, 1e-3) {
            return vec!["Its body is scaled, which Godot's physics does not support. Scale the shapes and meshes under it instead.".into()];
        }
        let volume = self.get_volume();
        let density = body.get("mass").try_to::<f64>().unwrap_or(1.0) / volume;
        if volume == 0.0 && self.hull_mesh.is_some() {
            vec!["`hull_mesh` encloses no volume, so nothing floats. Use a mesh that is not flat or empty.".into()]
        } else if volume == 0.0 {
            vec![
                "Its body has no shape with a volume, so nothing floats. Add a CollisionShape3D, or set `hull_mesh`."
                    .into(),
            ]
        } else if self.density == 0.0 && density < SUSPICIOUSLY_LIGHT {
            vec![format!(
                "Its body weighs only {density:.1} kg/m³ and will ride on top of the water. Set `density`: wood is about 500."
            )]
        } else {
            Vec::new()
        }
    }
}
