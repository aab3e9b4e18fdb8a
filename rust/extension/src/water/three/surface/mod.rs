//! Draws a 3D water. The shaders do the work: this chooses the meshes and keeps the uniforms up to date.

mod mesh_kind;
mod meshes;
mod probe_spot;
mod view;

use std::rc::Rc;

use glam::{DVec2, Vec2, Vec3A, Vec3Swizzles};
use godot::classes::geometry_instance_3d::GiMode;
use godot::classes::{Material, MeshInstance3D, RenderingServer, ShaderMaterial, VisibleOnScreenNotifier3D};
use godot::prelude::*;
use setpiece_water::{FoamOffset, MIN_JUMP, PlungeJet, Plunges, SurfaceMesh, Waves};

use mesh_kind::{SurfaceMeshKind, local_bounds};
pub use view::{SurfaceView3D, WaterLook};

use crate::util::connections::Connections;
use crate::util::convert::{self, ToEngine};
use crate::util::nodes::{self, Handle};
use crate::util::probe_light;
use crate::util::shaders::{self, pack, set_uniform};
use crate::util::units::{to_vec3a, to_vector3};
use crate::water::material_instance::{MaterialInstance, uniform_names};
use crate::water::wave_uniforms;
use crate::world::surfaces::holds::{HoldUniforms, VisibleHold};
use crate::world::surfaces::{Environments, SURFACE_PRIORITY, Textures};
use setpiece_buoyancy::{Splash, SplashDecals};
use setpiece_shaders::{MAX_HOLDS, MAX_SPRAYS, VECTORS_PER_DECAL, VECTORS_PER_SPRAY};

/// After every surface and pool, which its depth would hide.
const VISIBILITY_PRIORITY: i32 = -98;
const DROPS_PER_SPRAY: usize = 400;

/// All that changes seldom.
#[derive(PartialEq)]
struct SurfaceSettings3D {
    mesh_kind: SurfaceMeshKind,
    look: WaterLook,
    material: Rid,
    priority: i32,
    bounds: Aabb,
    size: Vec3A,
    sinking: Vector3,
    probe_spot: Option<Vector3>,
    brink: Option<Vector3>,
}

pub struct SurfaceRenderer3D {
    top: Handle<MeshInstance3D>,
    /// The view from under water, the water in boats, and the spray.
    haze: Handle<MeshInstance3D>,
    bilges: Handle<MeshInstance3D>,
    spray: Handle<MeshInstance3D>,
    notifier: Handle<VisibleOnScreenNotifier3D>,
    _connections: Connections,
    own_material: Gd<ShaderMaterial>,
    material_instance: MaterialInstance,
    haze_material: Gd<ShaderMaterial>,
    visibility_material: Gd<ShaderMaterial>,
    spray_material: Gd<ShaderMaterial>,
    textures: Rc<Textures>,
    settings: Option<SurfaceSettings3D>,
    /// The last material of the user's, and whether its shader can place a grid.
    foreign: Option<(Rid, bool)>,
    environments: Environments,
    holds: HoldUniforms,
    decals: SplashDecals,
    /// Whether the shaders may still have any, and where the water was when they were told.
    has_decals: bool,
    position: Vector3,
    foam: FoamOffset,
    /// The level of flat water, once the shaders have been told that it is flat.
    flat_at: Option<f32>,
    /// Those that the surface's shader has been told of.
    plunges: Vec<PlungeJet>,
}

impl SurfaceRenderer3D {
    /// Also returns the node to add under the water. It calls `on_sight` when it comes into sight.
    pub fn new(on_sight: impl Fn() + 'static) -> (Self, Gd<Node3D>) {
        let mut root = Node3D::new_alloc();
        let [top, mut haze, mut bilges, mut spray] = [(); 4].map(|()| {
            let mut part = nodes::effect_mesh();
            part.set_visible(false);
            root.add_child(&part);
            part
        });
        let [own_material, mut haze_material, visibility_material, spray_material] =
            ["water_surface", "water_haze", "water_visibility", "water_spray"].map(shaders::material);
        haze_material.set_render_priority(SURFACE_PRIORITY - 1);
        haze_material.set_next_pass(&visibility_material);
        haze.set_mesh(&meshes::upload(SurfaceMesh::cards([Vec2::ZERO])));
        haze.set_material_override(&haze_material);
        bilges.set_mesh(&meshes::upload(SurfaceMesh::bilges(MAX_HOLDS)));
        spray.set_material_override(&spray_material);
        let [top, haze, bilges, spray] = [top, haze, bilges, spray].map(|part| Handle::new(&part));
        let (notifier, mut connections) = (VisibleOnScreenNotifier3D::new_alloc(), Connections::default());
        connections.add(&notifier, "screen_entered", on_sight);
        root.add_child(&notifier);
        let surface = Self {
            notifier: Handle::new(&notifier),
            _connections: connections,
            top,
            haze,
            bilges,
            spray,
            own_material,
            material_instance: MaterialInstance::default(),
            haze_material,
            visibility_material,
            spray_material,
            textures: Textures::shared(),
            settings: None,
            foreign: None,
            environments: Environments::default(),
            holds: HoldUniforms::default(),
            decals: SplashDecals::default(),
            has_decals: true,
            position: Vector3::ZERO,
            foam: FoamOffset::default(),
            flat_at: None,
            plunges: Vec::new(),
        };
        (surface, root)
    }

    /// `flow` carries its foam away.
    pub fn splash(&mut self, splash: &Splash, flow: Vec3A, seconds: f64) {
        self.decals.add(splash, flow, seconds);
    }

    /// Returns whether it is in sight.
    pub fn draw(&mut self, view: &SurfaceView3D, holds: Vec<VisibleHold>) -> bool {
        let material =
            self.material_instance.renew(view.material).unwrap_or_else(|| self.own_material.clone().upcast());
        let targets = self.targets(material.get_rid());
        let places_grid = view.material.is_none_or(|material| self.can_place_grid(material));
        self.arrange(view, &material, places_grid);

        self.draw_splashes(view, targets[0]);
        let has_bilges = view.shows_surface && self.draw_surface(view, holds, targets);
        if let Some(mut bilges) = self.bilges.get() {
            bilges.set_visible(has_bilges && places_grid);
        }
        self.notifier.get().is_some_and(|notifier| notifier.is_on_screen())
    }

    fn draw_splashes(&mut self, view: &SurfaceView3D, surface: Rid) {
        let moved = view.transform.origin - std::mem::replace(&mut self.position, view.transform.origin);
        if !view.shows_splashes {
            self.decals = SplashDecals::default();
        } else if self.has_decals && moved.length() > MIN_JUMP {
            self.decals.translate(to_vec3a(moved));
        }
        let uniforms = self.decals.update(view.seconds);
        let had_decals = std::mem::replace(&mut self.has_decals, !uniforms.decals.is_empty());
        let Some(mut spray) = (had_decals || self.has_decals).then(|| self.spray.get()).flatten() else { return };
        set_uniform(surface, "mark_count", (uniforms.decals.len() / VECTORS_PER_DECAL) as i32);
        set_uniform(surface, "marks", pack(uniforms.decals));
        spray.set_visible(!uniforms.sprays.is_empty());
        if !uniforms.sprays.is_empty() && spray.get_mesh().is_none() {
            let drops = |spray| (0..DROPS_PER_SPRAY).map(move |drop| Vec2::new(spray as f32, drop as f32));
            spray.set_mesh(&meshes::upload(SurfaceMesh::cards((0..MAX_SPRAYS).flat_map(drops))));
        }
        set_uniform(self.spray_material.get_rid(), "spray_count", (uniforms.sprays.len() / VECTORS_PER_SPRAY) as i32);
        set_uniform(self.spray_material.get_rid(), "sprays", pack(uniforms.sprays));
    }

    /// The materials that draw the water itself.
    fn targets(&self, surface: Rid) -> [Rid; 3] {
        [surface, self.haze_material.get_rid(), self.visibility_material.get_rid()]
    }

    /// Returns whether any boat has water in it.
    fn draw_surface(&mut self, view: &SurfaceView3D, holds: Vec<VisibleHold>, targets: [Rid; 3]) -> bool {
        // Its parts hang under a node of their own.
        if let Some(volume) = self.top.get().and_then(|top| top.get_parent_node_3d()?.get_parent_node_3d()) {
            self.environments.draw(&volume, &targets);
        }
        let (waves, level) = (view.waves, view.transform.origin.y);
        let was_flat_at = std::mem::replace(&mut self.flat_at, waves.is_none().then_some(level));
        if waves.is_some() || was_flat_at != self.flat_at {
            targets.into_iter().for_each(|material| wave_uniforms::set(material, waves, level));
        }
        let speed = view.river().map_or(0.0, |river| river.speed);
        let origin = waves.map_or(DVec2::ZERO, Waves::origin).extend(0.0);
        let (carried, time) = self.foam.advance(view.seconds, view.current.xz().extend(speed), origin);
        let motion = Vector4::from_array(carried.extend(time).into());
        targets.into_iter().for_each(|material| set_uniform(material, "water_motion", motion));
        let plunges = view.water.layer::<Plunges>().map_or(&[][..], |plunges| &plunges.jets);
        if self.plunges != plunges {
            self.plunges = plunges.to_vec();
            let jets = plunges.iter().map(|jet| jet.point.xz().extend(jet.radius).extend(jet.momentum_flux));
            set_uniform(targets[0], "plunge_count", plunges.len() as i32);
            set_uniform(targets[0], "plunges", pack(jets));
        }
        let camera = || self.top.get()?.get_viewport()?.get_camera_3d();
        let eye = || camera().map_or(Vec3A::ZERO, |camera| to_vec3a(camera.get_global_position()));
        self.holds.draw(holds, eye, &[targets[0], targets[1], targets[2], self.spray_material.get_rid()])
    }

    fn arrange(&mut self, view: &SurfaceView3D, material: &Gd<Material>, places_grid: bool) {
        let size = view.size();
        let mesh_kind = SurfaceMeshKind::of(view, places_grid);
        let (bounds, probe_spot) = (local_bounds(view), probe_spot::find(view, self.top.upcast()));
        let settings = SurfaceSettings3D {
            mesh_kind,
            look: view.look,
            material: material.get_rid(),
            priority: material.get_render_priority(),
            bounds,
            size,
            sinking: view.sinking,
            probe_spot,
            brink: view.brink,
        };
        if self.settings.as_ref() == Some(&settings) {
            return;
        }
        let parts = [self.top, self.haze, self.bilges, self.spray].map(Handle::get);
        let [Some(mut top), Some(mut haze), Some(mut bilges), Some(mut spray)] = parts else { return };
        if self.settings.as_ref().is_none_or(|old| old.mesh_kind != settings.mesh_kind) {
            top.set_mesh(settings.mesh_kind.mesh().as_ref());
            top.set_visible(settings.mesh_kind != SurfaceMeshKind::Nothing);
        }
        if self
            .settings
            .as_ref()
            .is_none_or(|old| (old.material, old.priority) != (settings.material, settings.priority))
        {
            if places_grid {
                self.set_priorities(&settings);
            }
            top.set_material_override(material);
            bilges.set_material_override(material);
            self.flat_at = None;
            self.holds = HoldUniforms::default();
            self.plunges.clear();
            self.has_decals = true;
            self.environments.redraw();
        }
        haze.set_visible(
            matches!(settings.mesh_kind, SurfaceMeshKind::Sheet { .. } | SurfaceMeshKind::Grid { .. }) && places_grid,
        );
        let bounds = probe_spot.map_or(bounds, |spot| probe_light::centered_on(spot, bounds));
        [&mut top, &mut haze, &mut bilges].into_iter().for_each(|part| part.set_custom_aabb(bounds));
        spray.set_custom_aabb(bounds.grow(SplashDecals::MAX_SPRAY_HEIGHT));
        if let Some(mut notifier) = self.notifier.get() {
            notifier.set_aabb(
                Aabb { position: bounds.position + view.sinking, ..bounds }.grow(SplashDecals::MAX_SPRAY_HEIGHT),
            );
        }
        let gi_mode = if probe_spot.is_some() { GiMode::DYNAMIC } else { GiMode::DISABLED };
        [top, haze, bilges, spray].iter_mut().for_each(|part| {
            part.set_gi_mode(gi_mode);
            part.set_position(view.sinking);
        });
        for target in self.targets(settings.material) {
            let WaterLook { shallow, deep, clarity } = view.look;
            let linear = |color: Color| convert::to_linear(color).to_engine();
            set_uniform(target, "water_shallow", linear(shallow));
            set_uniform(target, "water_deep", linear(deep));
            set_uniform(target, "water_clarity", clarity);
            set_uniform(target, "water_size", to_vector3(size));
            self.textures.give_to(target);
        }
        set_uniform(settings.material, "river_brink", view.brink.unwrap_or(Vector3::ONE * 1e9));
        self.settings = Some(settings);
    }

    /// A priority that the user has chosen is kept. It is set in the rendering server alone, as the uniforms are.
    fn set_priorities(&mut self, settings: &SurfaceSettings3D) {
        let priority = if settings.priority == 0 { SURFACE_PRIORITY } else { settings.priority };
        RenderingServer::singleton().material_set_render_priority(settings.material, priority);
        let later = (priority + 1).clamp(VISIBILITY_PRIORITY, Material::RENDER_PRIORITY_MAX);
        self.visibility_material.set_render_priority(later);
    }

    fn can_place_grid(&mut self, material: &Gd<Material>) -> bool {
        let Some(shader) =
            material.clone().try_cast::<ShaderMaterial>().ok().and_then(|material| material.get_shader())
        else {
            return false;
        };
        self.foreign.take_if(|(known, _)| *known != shader.get_rid() || nodes::in_editor());
        let look_inside = || (shader.get_rid(), uniform_names(&shader).contains(&"water_size".into()));
        self.foreign.get_or_insert_with(look_inside).1
    }
}
