//! Draws a 3D water. The shaders do the work: this chooses the meshes and keeps the uniforms up to date.

mod dry_uniforms;
mod mesh_kind;
mod probe_spot;
mod spindrift;
mod view;

use std::cell::LazyCell;
use std::rc::Rc;

use glam::{DVec2, Vec2, Vec3A, Vec3Swizzles, Vec4};
use godot::classes::geometry_instance_3d::GiMode;
use godot::classes::{Material, Mesh, MeshInstance3D, RenderingServer, ShaderMaterial, VisibleOnScreenNotifier3D};
use godot::prelude::*;
use setpiece_water::{DrySpace, FoamOffset, MIN_JUMP, PlungeJet, Plunges, SeaState, SurfaceMesh, Waves};

use dry_uniforms::DryUniforms;
use mesh_kind::{SurfaceMeshKind, local_bounds};
use spindrift::Spindrift;
pub use view::{SurfaceView3D, WaterLook};

use crate::util::connections::Connections;
use crate::util::convert::{self, ToEngine};
use crate::util::nodes::{self, Handle};
use crate::util::shaders::{self, pack, set_uniform};
use crate::util::units::{to_vec3a, to_vector3};
use crate::water::material_instance::{MaterialInstance, uniform_names};
use crate::water::wave_uniforms::WaveTextures;
use crate::world::surfaces::holds::{HoldUniforms, VisibleHold};
use crate::world::surfaces::light_volume::LightVolume;
use crate::world::surfaces::{Environments, SURFACE_PRIORITY, SprayRenderer, Textures, meshes};
use setpiece_buoyancy::{Splash, Sprays};
use setpiece_shaders::MAX_HOLDS;

/// After every surface and pool, which its depth would hide.
const VISIBILITY_PRIORITY: i32 = -98;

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
    is_tile: bool,
    headroom: f32,
}

/// What the shader of a surface's material can do.
#[derive(Clone, Copy, Default)]
struct ShaderFeatures {
    places_grid: bool,
    reads_light_volume: bool,
}

pub struct SurfaceRenderer3D {
    top: Handle<MeshInstance3D>,
    /// Its last grid, which other waters may share.
    grid: Option<Rc<Gd<Mesh>>>,
    /// Whether it has ever had wakes. It then keeps the mesh that shows them, if that is a river's.
    has_had_wakes: bool,
    /// The view into the water from within and from the side, and the water in boats.
    haze: Handle<MeshInstance3D>,
    bilges: Handle<MeshInstance3D>,
    spray: SprayRenderer,
    spindrift: Spindrift,
    notifier: Handle<VisibleOnScreenNotifier3D>,
    _connections: Connections,
    /// For high and for low quality.
    own_materials: [LazyCell<Gd<ShaderMaterial>>; 2],
    material_instance: MaterialInstance,
    haze_material: Gd<ShaderMaterial>,
    visibility_material: Gd<ShaderMaterial>,
    wave_textures: WaveTextures,
    textures: Rc<Textures>,
    settings: Option<SurfaceSettings3D>,
    /// The shader of the last material of the user's.
    foreign: Option<(Rid, ShaderFeatures)>,
    light: LightVolume,
    environments: Environments,
    holds: HoldUniforms,
    dry: DryUniforms,
    /// Where the water was in the last frame.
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
        let [top, mut haze, mut bilges, crests] = [(); 4].map(|()| {
            let mut part = nodes::effect_mesh();
            part.set_visible(false);
            root.add_child(&part);
            part
        });
        let [mut haze_material, visibility_material] = ["water_haze", "water_visibility"].map(shaders::material);
        haze_material.set_render_priority(SURFACE_PRIORITY - 1);
        haze_material.set_next_pass(&visibility_material);
        haze.set_mesh(&meshes::upload(SurfaceMesh::cards((0..5_u8).map(|card| Vec2::new(card.into(), 0.0)))));
        haze.set_material_override(&haze_material);
        bilges.set_mesh(&meshes::upload(SurfaceMesh::bilges(MAX_HOLDS)));
        let (spray, spray_node) = SprayRenderer::new();
        root.add_child(&spray_node);
        let [top, haze, bilges, crests] = [top, haze, bilges, crests].map(|part| Handle::new(&part));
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
            spindrift: Spindrift::new(crests),
            grid: None,
            has_had_wakes: false,
            own_materials: [
                LazyCell::new(|| shaders::material("water_surface")),
                LazyCell::new(|| shaders::material("water_surface_low")),
            ],
            material_instance: MaterialInstance::default(),
            haze_material,
            visibility_material,
            wave_textures: WaveTextures::default(),
            textures: Textures::shared(),
            settings: None,
            foreign: None,
            light: LightVolume::default(),
            environments: Environments::default(),
            holds: HoldUniforms::default(),
            dry: DryUniforms::default(),
            position: Vector3::ZERO,
            foam: FoamOffset::default(),
            flat_at: None,
            plunges: Vec::new(),
        };
        (surface, root)
    }

    /// `flow` carries its spray along.
    pub fn splash(&mut self, splash: &Splash, flow: Vec3A, seconds: f64) {
        self.spray.sprays.add(splash, flow, seconds);
    }

    /// Returns whether it is in sight.
    pub fn draw(&mut self, view: &SurfaceView3D, holds: Vec<VisibleHold>, dry_spaces: Vec<DrySpace>) -> bool {
        let own = &self.own_materials[usize::from(view.is_low_quality)];
        let material = self.material_instance.renew(view.material).unwrap_or_else(|| (**own).clone().upcast());
        let targets = self.targets(material.get_rid());
        let built_in = ShaderFeatures { places_grid: true, reads_light_volume: true };
        let features = view.material.map_or(built_in, |material| self.features_of(material));
        let top = self.top;
        self.wave_textures.update(view.waves, view.water.layer(), || eye_of(top).xz());
        for &follower in view.followers {
            self.wave_textures.give_to(follower, view.waves, view.transform.origin.y);
        }
        self.arrange(view, &material, features);

        let moved = view.transform.origin - std::mem::replace(&mut self.position, view.transform.origin);
        if moved.length() > MIN_JUMP {
            self.spray.sprays.translate(to_vec3a(moved));
        }
        self.spray.draw(view.seconds, &self.textures);
        if !view.shows_surface {
            self.spindrift.show(view, &SeaState::default(), &self.textures);
        }
        let has_bilges = view.shows_surface && self.draw_surface(view, (holds, dry_spaces), targets);
        if let Some(mut bilges) = self.bilges.get() {
            bilges.set_visible(has_bilges && features.places_grid);
        }
        let lit = [targets[0], targets[1], self.spray.material.get_rid()].into_iter().chain(self.spindrift.material());
        self.light.draw(top.upcast(), || view.surface_aabb(), lit);
        self.notifier.get().is_some_and(|notifier| notifier.is_on_screen())
    }

    /// The materials that draw the water itself.
    fn targets(&self, surface: Rid) -> [Rid; 3] {
        [surface, self.haze_material.get_rid(), self.visibility_material.get_rid()]
    }

    /// Returns whether any boat has water in it.
    fn draw_surface(
        &mut self,
        view: &SurfaceView3D,
        (holds, dry_spaces): (Vec<VisibleHold>, Vec<DrySpace>),
        targets: [Rid; 3],
    ) -> bool {
        // Its parts hang under a node of their own.
        if let Some(volume) = self.top.get().and_then(|top| top.get_parent_node_3d()?.get_parent_node_3d()) {
            self.environments.draw(&volume, &targets);
        }
        let (waves, level) = (view.waves, view.transform.origin.y);
        let sea = waves.map(Waves::sea_state).unwrap_or_default();
        let spindrift = self.spindrift.show(view, &sea, &self.textures);
        let all = || targets.into_iter().chain(spindrift);
        let speed = view.river().map_or(0.0, |river| river.speed);
        let origin = waves.map_or(DVec2::ZERO, Waves::origin).extend(0.0);
        let (carried, time) = self.foam.advance(view.seconds, view.current.xz().extend(speed), origin);
        let is_flat = waves.is_none() && !self.wave_textures.has_wakes();
        if std::mem::replace(&mut self.flat_at, is_flat.then_some(level)) != self.flat_at || !is_flat {
            all().for_each(|material| self.wave_textures.give_to(material, waves, level));
            let octaves = sea.octaves(view.seconds, self.foam.carried().truncate() + origin.truncate());
            std::iter::once(targets[0]).chain(spindrift).for_each(|material| set_sea_state(material, &sea, &octaves));
            set_uniform(targets[0], "shows_wake_foam", view.shows_splashes);
        }
        let motion = Vector4::from_array(carried.extend(time).into());
        all().for_each(|material| set_uniform(material, "water_motion", motion));
        let plunges = view.water.layer::<Plunges>().map_or(&[][..], |plunges| &plunges.jets);
        if self.plunges != plunges {
            self.plunges = plunges.to_vec();
            let jets = plunges.iter().map(|jet| jet.point.xz().extend(jet.radius).extend(jet.momentum_flux));
            set_uniform(targets[0], "plunge_count", plunges.len() as i32);
            set_uniform(targets[0], "plunges", pack(jets));
        }
        let top = self.top;
        self.dry.draw(dry_spaces, || eye_of(top), &targets);
        self.holds.draw(holds, || eye_of(top), &[targets[0], targets[1], targets[2], self.spray.material.get_rid()])
    }

    fn arrange(&mut self, view: &SurfaceView3D, material: &Gd<Material>, features: ShaderFeatures) {
        let (size, places_grid) = (view.size(), features.places_grid);
        self.has_had_wakes = self.wave_textures.has_wakes() || (self.has_had_wakes && view.river().is_some());
        let mesh_kind = SurfaceMeshKind::of(view, places_grid, self.has_had_wakes);
        let bounds = local_bounds(view);
        let probe_spot = if features.reads_light_volume { None } else { probe_spot::find(view, self.top.upcast()) };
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
            is_tile: view.is_tile,
            headroom: view.headroom(),
        };
        if self.settings.as_ref() == Some(&settings) {
            return;
        }
        let parts = [self.top, self.haze, self.bilges, self.spray.node, self.spindrift.node].map(Handle::get);
        let [Some(mut top), Some(mut haze), Some(mut bilges), Some(mut spray), Some(mut crests)] = parts else {
            return;
        };
        if self.settings.as_ref().is_none_or(|old| old.mesh_kind != settings.mesh_kind) {
            let mesh = settings.mesh_kind.mesh();
            top.set_mesh(mesh.as_deref());
            // Calm water goes back to a sheet, and keeps its grid for the next splash.
            if matches!(settings.mesh_kind, SurfaceMeshKind::Grid { .. }) {
                self.grid = mesh;
            }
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
            self.dry = DryUniforms::default();
            self.environments.redraw();
        }
        haze.set_visible(
            matches!(settings.mesh_kind, SurfaceMeshKind::Sheet { .. } | SurfaceMeshKind::Grid { .. }) && places_grid,
        );
        let bounds = probe_spot.map_or(bounds, |spot| probe_spot::centered_on(spot, bounds));
        [&mut top, &mut haze, &mut bilges].into_iter().for_each(|part| part.set_custom_aabb(bounds));
        [&mut spray, &mut crests].into_iter().for_each(|part| part.set_custom_aabb(bounds.grow(Sprays::MAX_HEIGHT)));
        if let Some(mut notifier) = self.notifier.get() {
            notifier.set_aabb(Aabb { position: bounds.position + view.sinking, ..bounds }.grow(Sprays::MAX_HEIGHT));
        }
        let gi_mode = if probe_spot.is_some() { GiMode::DYNAMIC } else { GiMode::DISABLED };
        [&mut top, &mut bilges].into_iter().for_each(|part| part.set_gi_mode(gi_mode));
        [top, haze, bilges, spray, crests].iter_mut().for_each(|part| part.set_position(view.sinking));
        for target in self.targets(settings.material) {
            let WaterLook { shallow, deep, clarity } = view.look;
            let linear = |color: Color| convert::to_linear(color).to_engine();
            set_uniform(target, "water_shallow", linear(shallow));
            set_uniform(target, "water_deep", linear(deep));
            set_uniform(target, "water_clarity", clarity);
            set_uniform(target, "water_size", to_vector3(size));
            set_uniform(target, "is_tile", view.is_tile);
            self.textures.give_to(target);
        }
        self.textures.give_sea_to(settings.material);
        set_uniform(self.haze_material.get_rid(), "water_headroom", settings.headroom);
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

    fn features_of(&mut self, material: &Gd<Material>) -> ShaderFeatures {
        let Some(shader) =
            material.clone().try_cast::<ShaderMaterial>().ok().and_then(|material| material.get_shader())
        else {
            return ShaderFeatures::default();
        };
        self.foreign.take_if(|(known, _)| *known != shader.get_rid() || nodes::in_editor());
        let look_inside = || {
            let names = uniform_names(&shader);
            let [places_grid, reads_light_volume] =
                ["water_size", "light_volume"].map(|name| names.contains(&name.into()));
            (shader.get_rid(), ShaderFeatures { places_grid, reads_light_volume })
        };
        self.foreign.get_or_insert_with(look_inside).1
    }
}

/// Where the camera is that a part is seen by.
fn eye_of(part: Handle<MeshInstance3D>) -> Vec3A {
    let camera = part.get().and_then(|part| part.get_viewport()?.get_camera_3d());
    camera.map_or(Vec3A::ZERO, |camera| to_vec3a(camera.get_global_position()))
}

/// Feeds `water_sea.gdshaderinc`.
fn set_sea_state(material: Rid, sea: &SeaState, octaves: &[Vec4]) {
    set_uniform(material, "sea_octaves", pack(octaves.iter().copied()));
    set_uniform(
        material,
        "sea_wind",
        Vector4::new(sea.direction.x, sea.direction.y, sea.wind_speed, sea.whitecap_cover()),
    );
    set_uniform(
        material,
        "sea_state",
        Vector4::new(sea.deviation, sea.mean_square_slope, sea.fine_slope(), sea.breaking_length),
    );
    set_uniform(material, "sea_breaking", pack(sea.breaking.iter().copied()));
}
