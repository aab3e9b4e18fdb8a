//! Tells the shaders of each camera's fog and tone mapping, which they must take out of the screen's colours.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::classes::environment::{FogMode, ToneMapper};
use godot::classes::{
    Camera3D, CameraAttributes, CameraAttributesPhysical, CameraAttributesPractical, Environment, RenderingServer,
    World3D,
};
use godot::prelude::*;
use godot::sys::GdextBuild;
use setpiece_shaders::{MAX_CAMERAS, VECTORS_PER_CAMERA, VECTORS_PER_SUN};

use super::suns::Suns;
use crate::util::cameras;
use crate::util::convert::{self, ToEngine};
use crate::util::drawn;
use crate::util::report;
use crate::util::shaders::set_uniform;
use crate::util::shared::Shared;

/// The `far` of a new camera, and of the editor's.
const USUAL_FAR: f32 = 4000.0;

thread_local! {
    static WORLDS: Shared<InstanceId, WorldUniforms> = Shared::default();
}

/// The members of the shaders' `Camera`.
type CameraSettings = [Vector4; VECTORS_PER_CAMERA - 1];

#[derive(Clone, Default, PartialEq)]
struct EnvironmentUniforms {
    cameras: Vec<Vector4>,
    suns: Vec<Vector4>,
    has_depth: bool,
}

/// All waters of a world share it.
#[derive(Default)]
struct WorldUniforms {
    uniforms: RefCell<EnvironmentUniforms>,
    /// How many times it has been made.
    count: Cell<u64>,
    suns: RefCell<Option<Suns>>,
}

#[derive(Default)]
pub struct Environments {
    shared: Option<Rc<WorldUniforms>>,
    count: u64,
    drawn: Option<EnvironmentUniforms>,
}

impl Environments {
    pub fn redraw(&mut self) {
        self.drawn = None;
    }

    /// `node` is the water's own.
    pub fn draw(&mut self, node: &Node3D, materials: &[Rid]) {
        let Some(world) = node.get_world_3d() else { return };
        let shared = WORLDS.with(|worlds| worlds.get_or_make(world.instance_id(), Rc::default));
        // The first water to come back to a survey makes it anew, so that happens once in a frame.
        let is_new = self.shared.replace(Rc::clone(&shared)).is_none_or(|old| !Rc::ptr_eq(&old, &shared));
        if is_new || self.count == shared.count.get() {
            shared.renew(node, &world);
        }
        self.count = shared.count.get();
        let uniforms = shared.uniforms.borrow();
        if self.drawn.as_ref() == Some(&uniforms) {
            return;
        }
        for &material in materials {
            set_uniform(material, "camera_count", (uniforms.cameras.len() / VECTORS_PER_CAMERA) as i32);
            set_uniform(material, "cameras", PackedArray::from(uniforms.cameras.as_slice()));
            set_uniform(material, "sun_count", (uniforms.suns.len() / VECTORS_PER_SUN) as i32);
            set_uniform(material, "suns", PackedArray::from(uniforms.suns.as_slice()));
            set_uniform(material, "has_depth", uniforms.has_depth);
        }
        self.drawn = Some(uniforms.clone());
    }
}

impl WorldUniforms {
    fn renew(&self, node: &Node3D, world: &Gd<World3D>) {
        let seen = |camera: &Gd<Camera3D>| (camera.get_camera_transform().origin, settings(world, Some(camera)));
        let mut views: Vec<(Vector3, CameraSettings)> = cameras::watching(node).iter().map(seen).collect();
        // Cameras that agree need not be told apart.
        if views.iter().all(|(_, settings)| *settings == views[0].1) {
            views = vec![(Vector3::ZERO, views.first().map_or_else(|| settings(world, None), |view| view.1))];
        }
        if views.len() > MAX_CAMERAS {
            views.truncate(MAX_CAMERAS);
            let message = format!(
                "more than {MAX_CAMERAS} cameras see it, and their fog or tone mapping differs, so some show it with \
                 another's. Use fewer cameras, or give them one environment."
            );
            report::warning_once(node, "cameras", &message);
        }
        let mut suns = self.suns.borrow_mut();
        let suns = suns.get_or_insert_with(|| Suns::new(&node.get_tree()));
        let pack = |&(eye, settings): &(Vector3, CameraSettings)| std::iter::once(extend(eye, 0.0)).chain(settings);
        self.uniforms.replace(EnvironmentUniforms {
            cameras: views.iter().flat_map(pack).collect(),
            suns: suns.packed(world),
            has_depth: cameras::have_depth_texture(node),
        });
        self.count.set(self.count.get() + 1);
    }
}

pub fn extend(vector: Vector3, w: f32) -> Vector4 {
    Vector4::new(vector.x, vector.y, vector.z, w)
}

fn settings(world: &Gd<World3D>, camera: Option<&Gd<Camera3D>>) -> CameraSettings {
    let method = RenderingServer::singleton().get_current_rendering_method();
    let is_compatibility = method == "gl_compatibility";
    let attributes = drawn::attributes(world, camera);
    let blurs = f32::from(!is_compatibility && attributes.is_some_and(has_depth_of_field));
    let Some(environment) = drawn::environment(world, camera) else {
        return [
            Vector4::ZERO,
            Vector4::ZERO,
            Vector4::ZERO,
            Vector4::new(0.0, 1.0, 1.0, 1.0),
            Vector4::new(0.0, blurs, 0.0, 0.0),
        ];
    };
    let [color, by_depth, mut extras] = fog(&environment, camera.map_or(USUAL_FAR, |camera| camera.get_far()));
    // Compatibility has no aerial perspective.
    extras.w *= f32::from(!is_compatibility);
    let is_volumetric = method == "forward_plus" && environment.is_volumetric_fog_enabled();
    let mapping = if is_compatibility { tone_mapping(&environment, camera) } else { Vector4::ZERO };
    [color, by_depth, extras, mapping, Vector4::new(f32::from(is_volumetric), blurs, 0.0, 0.0)]
}

fn has_depth_of_field(attributes: Gd<CameraAttributes>) -> bool {
    match attributes.try_cast::<CameraAttributesPractical>() {
        Ok(practical) => practical.is_dof_blur_far_enabled() || practical.is_dof_blur_near_enabled(),
        Err(other) => other.try_cast::<CameraAttributesPhysical>().is_ok(),
    }
}

fn fog(environment: &Environment, far: f32) -> [Vector4; 3] {
    if !environment.is_fog_enabled() {
        return [Vector4::ZERO; 3];
    }
    let light = convert::to_linear(environment.get_fog_light_color()) * environment.get_fog_light_energy();
    let end = Some(environment.get_fog_depth_end()).filter(|&end| end > 0.0).unwrap_or(far);
    let begin = environment.get_fog_depth_begin().min(end - 0.001);
    let is_by_depth = environment.get_fog_mode() == FogMode::DEPTH;
    let height_density = Some(environment.get_fog_height_density()).filter(|density| density.abs() >= 1e-4);
    [
        extend(light.to_engine(), environment.get_fog_density()),
        Vector4::new(begin, end, environment.get_fog_depth_curve(), f32::from(is_by_depth)),
        Vector4::new(
            environment.get_fog_height(),
            height_density.unwrap_or(0.0),
            environment.get_fog_sun_scatter(),
            environment.get_fog_aerial_perspective(),
        ),
    ]
}

/// What Compatibility has done to the screen texture. It maps tones afterwards if it has any later pass.
fn tone_mapping(environment: &Environment, camera: Option<&Gd<Camera3D>>) -> Vector4 {
    let viewport = camera.and_then(|camera| camera.get_viewport());
    let is_put_off = environment.is_glow_enabled()
        || environment.is_adjustment_enabled()
        || (environment.is_ssao_enabled() && GdextBuild::since_api("4.6"))
        || viewport.is_some_and(|viewport| (viewport.get_scaling_3d_scale() - 1.0).abs() > 1e-4);
    let mapper = if is_put_off { ToneMapper::LINEAR } else { environment.get_tonemapper() };
    // AgX has these two from Godot 4.6 on, and their defaults are close to its curve before that.
    let agx = |name: &str, default: f32| environment.get(name).try_to().unwrap_or(default);
    let (white, contrast) = match mapper {
        ToneMapper::AGX => (agx("tonemap_agx_white", 16.29).max(2.0), agx("tonemap_agx_contrast", 1.25)),
        _ if GdextBuild::since_api("4.6") => (environment.get_tonemap_white().max(1.0), 1.0),
        _ => (environment.get_tonemap_white().max(0.01), 1.0),
    };
    Vector4::new(mapper.ord() as f32, environment.get_tonemap_exposure(), white, contrast)
}
