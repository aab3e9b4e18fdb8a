//! Tells how lit a place is, from the probes, the lights and physics rays. It needs no renderer.

mod ambient;
mod lights;
mod shadows;
mod survey;

use glam::{Vec3, Vec4};
use godot::prelude::*;
use setpiece_lightmap::weigh_bakes;

use shadows::{Shadows, Target};
use survey::Survey;
pub use survey::end_surveys;

use super::blender::LightmapBlender;
use crate::util::convert::{ToEngine, ToGlam};
use crate::util::probe_light::{self, PlacedProbes};
use crate::util::report;

/// In metres. A place so near a bake's box, as on its floor, still takes some of its light.
const FADE: f32 = 0.5;
/// Where the probes round a place are all hidden, so many of the nearest are tried.
const NEAREST_PROBES: usize = 16;

#[godot_api(secondary)]
impl LightmapBlender {
    /// How lit a global position is: the mean linear colour of a small white matte ball there. It is the blended probes'
    /// light, or the ambient light outside them, plus that of every visible [Light3D] that no collider on
    /// [member shadow_collision_mask] hides. Any blender of a world answers for all of it, on a headless server too.
    #[func(gd_self)]
    fn get_light_at(this: Gd<Self>, position: Vector3) -> Color {
        match light_at(&this, position) {
            Ok(light) => light.max(Vec3::ZERO).extend(1.0).to_engine(),
            Err(fault) => {
                report::error(this.upcast_ref(), format_args!("`get_light_at` {fault}"));
                Color::BLACK
            }
        }
    }
}

fn light_at(blender: &Gd<LightmapBlender>, position: Vector3) -> Result<Vec3, &'static str> {
    if !godot::init::is_main_thread() {
        return Err("was called on another thread, so it gives black. Call it on the main thread.");
    }
    if !position.is_finite() {
        return Err("got a position that is NaN or infinite, so it gives black. Give finite numbers.");
    }
    let node = blender.clone().upcast::<Node>();
    let world = node.get_viewport().and_then(|viewport| viewport.find_world_3d());
    let world =
        world.ok_or("was called outside the scene tree, so it gives black. Add the blender to the level first.")?;
    let survey = Survey::of(&node, &world);
    let mask = blender.bind().shadow_collision_mask as u32;
    let shadows = &mut survey.shadows_at(&node, position, mask);
    Ok(light_in(&survey, position, shadows))
}

fn light_in(survey: &Survey, position: Vector3, shadows: &mut Shadows) -> Vec3 {
    let bakes = probe_light::probes_beside(survey.node);
    let bounds: Vec<_> = bakes.iter().map(|bake| bake.light.placed_at(bake.transform)).collect();
    let mut weights = Vec::new();
    weigh_bakes(&bounds, position.to_glam(), FADE, &mut weights);
    let baked = weights.iter().map(|it| it.weight * probe_light_at(&bakes[it.bake], it.point, shadows)).sum::<Vec3>();
    let outside = 1.0 - weights.iter().map(|it| it.weight).sum::<f32>();
    let ambient = if outside > 1e-4 { outside * survey.ambient_light(&bakes) } else { Vec3::ZERO };
    baked + ambient + survey.lights.light_at(position, shadows)
}

/// Probes know of no walls, so those behind one are left out. `point` is in the LightmapGI's space.
fn probe_light_at(PlacedProbes { light, transform }: &PlacedProbes, point: Vec3, shadows: &mut Shadows) -> Vec3 {
    let corners = light.probes.corners_near(point, light.bounds.center().to_glam());
    let mut is_reached = |probe: usize| {
        let target = Target { node: light.lightmap.id(), probe };
        shadows.reaches(target, *transform * light.probes.points[probe].to_engine(), None)
    };
    let corners = || corners.into_iter().flatten().filter(|(_, weight)| *weight > 0.0);
    let reached = corners().filter(|(probe, _)| is_reached(*probe));
    let sum: Vec4 = reached.map(|(probe, weight)| light.mean_irradiance(probe).extend(1.0) * weight).sum();
    if sum.w > 0.0 {
        return sum.truncate() / sum.w;
    }
    let mut nearest: Vec<usize> = (0..light.probes.points.len()).collect();
    nearest.sort_by_cached_key(|probe| light.probes.points[*probe].distance_squared(point).to_bits());
    // With none in sight the place is shut in, and the darkest is most like it.
    let darkest = || corners().map(|(probe, _)| light.mean_irradiance(probe)).reduce(Vec3::min).unwrap_or_default();
    let seen = nearest.into_iter().take(NEAREST_PROBES).find(|probe| is_reached(*probe));
    seen.map_or_else(darkest, |probe| light.mean_irradiance(probe))
}
