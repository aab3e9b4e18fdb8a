use std::rc::Rc;

use glam::{DVec2, Vec3Swizzles};
use godot::classes::geometry_instance_3d::{GiMode, ShadowCastingSetting};
use godot::classes::{INode3D, Material, MeshInstance3D, PlaneMesh};
use godot::prelude::*;
use setpiece_buoyancy::Water;

use super::solver::{Solver, Volume};
use crate::convert::{ToEngine, ToGlam};
use crate::nodes::{self, Handle};
use crate::report::{self, SetUp};
use crate::shaders;

/// A box of water, whose surface is centred on the node. It floats bodies that have a [Floater].
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct WaterVolume {
    /// Its width, depth and length, in metres.
    #[export]
    #[var(set)]
    #[init(val = Vector3::new(20.0, 5.0, 20.0))]
    size: Vector3,

    /// 1000 is fresh water, 1025 the sea.
    #[export(range = (0.0, 14000.0, 0.1, or_greater, suffix = "kg/m³"))]
    #[var(set)]
    #[init(val = 1000.0)]
    density: f32,

    /// The water's velocity, in m/s and global axes.
    #[export]
    #[var(set)]
    current: Vector3,

    /// Whether it floats every [RigidBody3D], as if each had a [Floater].
    #[export]
    auto_float: bool,

    /// The physics layers of the bodies that it acts on.
    #[export(flags_3d_physics)]
    #[init(val = 1)]
    collision_mask: u32,

    /// Whether the surface is drawn.
    #[export]
    #[var(set)]
    #[init(val = true)]
    show_surface: bool,

    /// The surface's material. With none, it is clear, rippling water.
    #[export]
    #[var(set)]
    surface_material: Option<Gd<Material>>,

    surface: Option<Handle<MeshInstance3D>>,
    solver: Option<Rc<Solver>>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for WaterVolume {
    fn enter_tree(&mut self) {
        self.solver = Solver::of(&self.to_gd());
        if let Some(solver) = &self.solver {
            solver.add_volume(Handle::new(&self.to_gd()));
        }
    }

    fn ready(&mut self) {
        report::log_set_up(&self.to_gd());
        if self.surface.is_none() {
            let mut surface = MeshInstance3D::new_alloc();
            surface.set_cast_shadows_setting(ShadowCastingSetting::OFF);
            surface.set_gi_mode(GiMode::DISABLED);
            self.surface = Some(Handle::new(&surface));
            let mut plane = PlaneMesh::new_gd();
            plane.set_material(&shaders::material("water_surface"));
            surface.set_mesh(&plane);
            self.update_surface();
            nodes::add_internal(&mut self.base_mut(), &surface);
        }
    }

    fn exit_tree(&mut self) {
        if let Some(solver) = self.solver.take() {
            solver.remove_volume(Handle::new(&self.to_gd()));
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.configuration_warnings()
    }
}

#[godot_api]
impl WaterVolume {
    /// The global height of the surface above or below a global position.
    #[func]
    fn get_surface_height(&self, position: Vector3) -> f32 {
        let _ = position;
        self.water().center.y as f32
    }

    /// The surface's normal above or below a global position.
    #[func]
    fn get_surface_normal(&self, position: Vector3) -> Vector3 {
        let _ = position;
        Vector3::UP
    }

    /// The water's velocity at a global position; zero outside it.
    #[func]
    fn get_velocity_at(&self, position: Vector3) -> Vector3 {
        if self.contains_point(position) { self.current } else { Vector3::ZERO }
    }

    /// Whether a global position is in the water.
    #[func]
    fn contains_point(&self, position: Vector3) -> bool {
        self.water().contains(position.to_glam().as_dvec3())
    }

    #[func]
    fn set_size(&mut self, size: Vector3) {
        if size.is_finite() && size.to_glam().min_element() >= 0.0 {
            self.size = size;
            self.update_surface();
        } else {
            report::error(
                &self.base(),
                format_args!("`size` cannot be {size}, so it stays {}. Give lengths of 0 or more.", self.size),
            );
        }
    }

    #[func]
    fn set_density(&mut self, density: f32) {
        report::set_in_range(&self.to_gd(), "density", &mut self.density, density, 0.0..=1e6);
    }

    #[func]
    fn set_current(&mut self, current: Vector3) {
        if report::require_finite(&self.base(), "current", current.is_finite()) {
            self.current = current;
            self.update_surface();
        }
    }

    #[func]
    fn set_show_surface(&mut self, show: bool) {
        self.show_surface = show;
        self.update_surface();
    }

    #[func]
    fn set_surface_material(&mut self, material: Option<Gd<Material>>) {
        self.surface_material = material;
        self.update_surface();
    }

    fn update_surface(&self) {
        let Some(mut surface) = self.surface.and_then(Handle::get) else { return };
        surface.set_visible(self.show_surface);
        surface.set_material_override(self.surface_material.as_ref());
        let Some(mut plane) = surface.get_mesh().and_then(|mesh| mesh.try_cast::<PlaneMesh>().ok()) else { return };
        let size = self.size.to_glam().xz().to_engine();
        if plane.get_size() != size {
            plane.set_size(size);
        }
        if let Some(mut material) = plane.get_material() {
            material.set("shader_parameter/current", &self.current.to_glam().xz().to_engine().to_variant());
        }
    }

    fn world_transform(&self) -> glam::Affine3A {
        let node = self.base();
        if node.is_inside_tree() { node.get_global_transform() } else { node.get_transform() }.to_glam()
    }

    fn water(&self) -> Water {
        let transform = self.world_transform().as_daffine3();
        let axes = transform.matrix3;
        Water {
            center: transform.translation,
            heading: axes.x_axis.xz().normalize_or(DVec2::X),
            size: self.size.to_glam().as_dvec3()
                * glam::dvec3(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length()),
            density: self.density.into(),
            current: self.current.to_glam().as_dvec3(),
        }
    }

    pub(super) fn settings(&self) -> Volume {
        Volume {
            node: Handle::new(&self.to_gd()),
            water: self.water(),
            mask: self.collision_mask,
            auto_float: self.auto_float,
        }
    }
}

impl SetUp for WaterVolume {
    fn faults(&self) -> Vec<String> {
        let is_tilted = self.world_transform().matrix3.y_axis.normalize_or_zero().y < 0.9999;
        let faults = [
            (is_tilted, "It is tilted, but bodies will float as if it were level. Turn it about y only."),
            (self.collision_mask == 0, "`collision_mask` is empty, so nothing floats. Tick the layers of your bodies."),
        ];
        faults.into_iter().filter(|fault| fault.0).map(|fault| fault.1.to_owned()).collect()
    }
}
