//! Draws a level's blood, in one call for each of drops, splats and clouds.

use glam::{Affine3A, Quat, Vec3, Vec4};
use godot::classes::geometry_instance_3d::{GiMode, ShadowCastingSetting};
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::{Mesh, MultiMesh, MultiMeshInstance3D, QuadMesh, SphereMesh};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use setpiece_dismember::blood::{Blood, CLOUD_SECONDS, Cloud, Drop, MAX_CLOUDS, MAX_DROPS, MAX_SPLATS, Splat};

use crate::util::{nodes, shaders};

/// The floats of one instance: its transform, its colour and its custom data.
const FLOATS: usize = 20;
/// A jet breaks into drops where two lie farther apart than so many of their radii.
const MAX_JET_GAP: f32 = 14.0;
/// A jet has broken up after so many seconds in the air.
const BREAKUP_SECONDS: f32 = 0.4;
/// A lone drop is drawn as long as its path in so many seconds.
const STREAK_SECONDS: f32 = 0.004;

type Instance = (Affine3A, Vec4, Vec4);

pub(super) struct BloodMeshes([Gd<MultiMesh>; 3]);

impl BloodMeshes {
    pub fn new(parent: &mut Gd<Node>) -> Self {
        let mut sphere = SphereMesh::new_gd();
        sphere.set_radius(1.0);
        sphere.set_height(2.0);
        sphere.set_radial_segments(8);
        sphere.set_rings(4);
        let mut quad = QuadMesh::new_gd();
        quad.set_size(Vector2::splat(2.0));
        let kinds: [(&str, Gd<Mesh>, usize); 3] = [
            ("blood_drop", sphere.upcast(), MAX_DROPS),
            ("blood_splat", quad.clone().upcast(), MAX_SPLATS),
            ("blood_cloud", quad.upcast(), MAX_CLOUDS),
        ];
        Self(kinds.map(|(name, mesh, count)| {
            let mut instances = MultiMesh::new_gd();
            instances.set_transform_format(TransformFormat::TRANSFORM_3D);
            instances.set_use_colors(true);
            instances.set_use_custom_data(true);
            instances.set_mesh(&mesh);
            instances.set_instance_count(count as i32);
            instances.set_visible_instance_count(0);
            let mut node = MultiMeshInstance3D::new_alloc();
            node.set_name(name);
            node.set_multimesh(&instances);
            node.set_material_override(&shaders::material(name));
            node.set_cast_shadows_setting(ShadowCastingSetting::OFF);
            node.set_gi_mode(GiMode::DYNAMIC);
            nodes::add_internal(parent, &node);
            instances
        }))
    }

    /// `ahead` is the seconds since the last step.
    pub fn draw(&mut self, blood: &Blood, ahead: f32) {
        let [drops, splats, clouds] = &mut self.0;
        let in_jets: FxHashMap<(u32, u32), &Drop> =
            blood.drops.iter().filter_map(|drop| Some((drop.jet?, drop))).collect();
        let next = |drop: &Drop| drop.jet.and_then(|(jet, index)| in_jets.get(&(jet, index + 1)).copied());
        upload(drops, blood.drops.iter().map(|drop| capsule(drop, next(drop), ahead)), 8.0 * MAX_JET_GAP);
        upload(splats, blood.splats().iter().map(splat), 8.0);
        upload(clouds, blood.clouds.iter().map(cloud), 1.5);
    }
}

/// From a drop to the next of its jet, or a short streak.
fn capsule(drop: &Drop, next: Option<&Drop>, ahead: f32) -> Instance {
    let place = |drop: &Drop| drop.position + drop.velocity * ahead;
    // Every third drop or so swells, and the thread between them thins until it parts.
    let radius_of = |drop: &Drop| {
        let swell = drop.jet.map_or(0.0, |(_, index)| (2.3 * index as f32).sin());
        drop.radius * (1.0 + (0.75 * swell - 0.3) * (drop.age / BREAKUP_SECONDS).min(1.0).sqrt().min(0.85))
    };
    let radius = if drop.jet.is_some() { radius_of(drop) } else { drop.radius };
    let holds = |next: &&Drop| {
        let thinnest = (radius / drop.radius).min(radius_of(next) / next.radius);
        thinnest > drop.age / BREAKUP_SECONDS * 0.7 && place(next).distance(place(drop)) < MAX_JET_GAP * drop.radius
    };
    let streak = (-drop.velocity * STREAK_SECONDS).clamp_length_max(3.0 * radius);
    let (span, end_radius) =
        next.filter(holds).map_or((streak, 0.6 * radius), |it| (place(it) - place(drop), radius_of(it)));
    let rotation = Quat::from_rotation_arc(Vec3::Y, span.normalize_or(Vec3::Y));
    let transform = Affine3A::from_scale_rotation_translation(Vec3::splat(radius), rotation, place(drop));
    (transform, drop.liquid.color.extend(1.0), Vec4::new(span.length(), end_radius, 0.0, 0.0) / radius)
}

fn splat(splat: &Splat) -> Instance {
    let Splat { radius, liquid, time_left, age, .. } = *splat;
    let run = if splat.is_on_wall {
        6.0 * (1.0 - (-age / 3.0).exp()) * (radius / 0.03).min(1.0) * (0.05 / radius).min(1.0)
    } else {
        0.0
    };
    let dryness = (2.0 * (1.0 - time_left / liquid.seconds) - 0.3).clamp(0.0, 1.0).min(age / 10.0);
    let opacity = (time_left / (0.2 * liquid.seconds.min(age + time_left))).min(1.0);
    let scale = Affine3A::from_scale(Vec3::new(1.0, splat.stretch, 1.0) * radius);
    (splat.frame * scale, liquid.color.extend(opacity), Vec4::new(splat.seed, radius, run, dryness))
}

fn cloud(cloud: &Cloud) -> Instance {
    let fraction = cloud.age / CLOUD_SECONDS;
    let scale = Affine3A::from_scale(Vec3::splat(cloud.radius * (0.2 + 1.1 * fraction.sqrt())));
    (
        Affine3A::from_translation(cloud.position) * scale,
        cloud.color.extend(1.0),
        Vec4::new(cloud.seed, fraction, 0.0, 0.0),
    )
}

/// The shader draws no instance farther from its origin than `reach` times its scale.
fn upload(mesh: &mut Gd<MultiMesh>, instances: impl ExactSizeIterator<Item = Instance>, reach: f32) {
    let count = instances.len() as i32;
    if count > 0 {
        let mut buffer = vec![0.0; mesh.get_instance_count() as usize * FLOATS];
        let (mut min, mut max) = (glam::Vec3A::MAX, glam::Vec3A::MIN);
        for (floats, (transform, color, custom)) in buffer.chunks_mut(FLOATS).zip(instances) {
            let rows = glam::Mat4::from(transform).transpose();
            floats.copy_from_slice(bytemuck::cast_slice(&[rows.x_axis, rows.y_axis, rows.z_axis, color, custom]));
            let margin = reach * transform.y_axis.length();
            (min, max) = (min.min(transform.translation - margin), max.max(transform.translation + margin));
        }
        mesh.set_custom_aabb(Aabb::new(Vector3::from_array(min.into()), Vector3::from_array((max - min).into())));
        mesh.set_buffer(&buffer.into());
    }
    if mesh.get_visible_instance_count() != count {
        mesh.set_visible_instance_count(count);
    }
}
