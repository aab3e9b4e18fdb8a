//! The direct light of omni, spot and directional lights, by the formulas of Godot's shaders.

use std::f32::consts::PI;

use glam::Vec3;
use godot::classes::directional_light_3d::SkyMode;
use godot::classes::light_3d::Param;
use godot::classes::{
    CameraAttributes, CameraAttributesPhysical, DirectionalLight3D, Light3D, ProjectSettings, SpotLight3D, World3D,
};
use godot::prelude::*;

use super::shadows::{Housing, Shadows, Target};
use crate::util::convert::to_linear;
use crate::util::drawn;
use crate::util::nodes::{self, Handle};

/// The mean over a ball of the cosine between its normal and a light.
const MEAN_COSINE: f32 = 0.25;
/// In metres. A lamp that moves or grows by less than this after a frame's first query is still found.
const MARGIN: f32 = 1.0;
/// In metres, the length of a ray toward a sun.
const SUN_DISTANCE: f32 = 4000.0;

/// The lights of a world in one frame. Only where they reach is kept: the rest is read when it is asked for.
pub struct Lights {
    all: Vec<NearbyLight>,
    /// The camera's exposure, if the project has physical light units.
    exposure: Option<f32>,
}

struct NearbyLight {
    node: Handle<Light3D>,
    kind: LightKind,
    position: Vector3,
    reach: f32,
    housing: Housing,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LightKind {
    Omni,
    Spot,
    Directional,
}

impl LightKind {
    pub fn of(light: &Gd<Light3D>) -> Self {
        match_class! { light.clone(),
            _ @ DirectionalLight3D => Self::Directional,
            _ @ SpotLight3D => Self::Spot,
            _ => Self::Omni,
        }
    }
}

impl Lights {
    pub fn new(world: &Gd<World3D>, lights: impl Iterator<Item = (Handle<Light3D>, LightKind)>) -> Self {
        let read = |(node, kind): (Handle<Light3D>, LightKind)| {
            let light = node.get()?;
            let reach =
                if kind == LightKind::Directional { f32::INFINITY } else { light.get_param(Param::RANGE) + MARGIN };
            Some(NearbyLight { node, kind, position: light.get_global_position(), reach, housing: Housing::default() })
        };
        let units = ProjectSettings::singleton().get_setting("rendering/lights_and_shadows/use_physical_light_units");
        let exposure = units.booleanize().then(|| drawn::attributes(world, None).map_or(1.0, physical_exposure));
        Self { all: lights.filter_map(read).collect(), exposure }
    }

    /// What they add to the mean colour of a white ball.
    pub fn light_at(&self, position: Vector3, shadows: &mut Shadows) -> Vec3 {
        let near = self.all.iter().filter(|it| it.position.distance_squared_to(position) <= it.reach * it.reach);
        near.filter_map(|it| self.light_of(it, position, shadows)).sum::<Vec3>() * MEAN_COSINE
    }

    fn light_of(&self, nearby: &NearbyLight, position: Vector3, shadows: &mut Shadows) -> Option<Vec3> {
        let light = nearby.node.get().filter(|light| shines(light, nearby.kind))?;
        let transform = light.get_global_transform();
        let back = transform.basis.col_c().normalized_or_zero();
        let (source, attenuation) = match nearby.kind {
            LightKind::Directional => (position + back * SUN_DISTANCE, 1.0),
            LightKind::Omni => (transform.origin, by_distance(&light, transform.origin - position)),
            LightKind::Spot => {
                let way = transform.origin - position;
                (transform.origin, by_distance(&light, way) * by_angle(&light, way.normalized_or_zero().dot(back)))
            }
        };
        let color =
            Some(self.color_of(&light, nearby.kind) * attenuation).filter(|it| it.is_finite() && *it != Vec3::ZERO)?;
        let housing = (nearby.kind != LightKind::Directional).then_some(&nearby.housing);
        shadows.reaches(Target { node: nearby.node.id(), probe: 0 }, source, housing).then_some(color)
    }

    /// What a white surface that faces it shows, before attenuation.
    fn color_of(&self, light: &Light3D, kind: LightKind) -> Vec3 {
        let color = to_linear(light.get_color())
            * light.get_param(Param::ENERGY)
            * if light.is_negative() { -1.0 } else { 1.0 };
        let Some(exposure) = self.exposure else { return color };
        let solid_angle = match kind {
            LightKind::Omni => 4.0 * PI,
            LightKind::Spot => PI,
            LightKind::Directional => 1.0,
        };
        color * to_linear(light.get_correlated_color()) * light.get_param(Param::INTENSITY) * exposure
            / (PI * solid_angle)
    }
}

/// Whether it lights a mesh on the first render layer.
fn shines(light: &Gd<Light3D>, kind: LightKind) -> bool {
    let is_sky_only = || light.clone().cast::<DirectionalLight3D>().get_sky_mode() == SkyMode::SKY_ONLY;
    light.is_inside_tree()
        && light.is_visible_in_tree()
        && light.get_cull_mask() & 1 != 0
        && (!light.is_editor_only() || nodes::in_editor())
        && !(kind == LightKind::Directional && is_sky_only())
}

fn by_distance(light: &Light3D, way: Vector3) -> f32 {
    let distance = way.length();
    let window = (1.0 - (distance / light.get_param(Param::RANGE).max(1e-3)).powi(4)).max(0.0);
    window * window * distance.max(1e-4).powf(-light.get_param(Param::ATTENUATION))
}

/// `cosine` is that of the angle from the spot's axis.
fn by_angle(light: &Light3D, cosine: f32) -> f32 {
    let edge = light.get_param(Param::SPOT_ANGLE).to_radians().cos();
    let rim = ((1.0 - cosine.max(edge)) / (1.0 - edge)).max(1e-4);
    1.0 - rim.powf(light.get_param(Param::SPOT_ATTENUATION).recip())
}

/// What the renderer multiplies physical light by.
fn physical_exposure(attributes: Gd<CameraAttributes>) -> f32 {
    let sensitivity = attributes.get_exposure_sensitivity();
    attributes.get_exposure_multiplier()
        * match attributes.try_cast::<CameraAttributesPhysical>() {
            Ok(lens) => sensitivity / (120.0 * lens.get_aperture().powi(2) * lens.get_shutter_speed()),
            Err(_) => sensitivity / 3_072_007.0,
        }
}
