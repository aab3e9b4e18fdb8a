//! Feeds `water_dry.gdshaderinc`.

use glam::{Vec3A, Vec4};
use godot::prelude::*;
use setpiece_shaders::DRY_VECTORS;
use setpiece_water::DrySpace;

use crate::util::shaders::{pack, set_uniform};

#[derive(Default)]
pub struct DryUniforms {
    drawn: Vec<Vec4>,
}

impl DryUniforms {
    /// Of too many, those nearest the `eye` are drawn.
    pub fn draw(&mut self, mut spaces: Vec<DrySpace>, eye: impl FnOnce() -> Vec3A, materials: &[Rid]) {
        let length = |space: &DrySpace| 2 + space.planes.len();
        if spaces.iter().map(length).sum::<usize>() > DRY_VECTORS {
            let eye = eye();
            let gap = |space: &DrySpace| space.center.distance(eye) - space.radius;
            spaces.sort_by(|one, other| gap(one).total_cmp(&gap(other)));
        }
        let mut vectors = Vec::new();
        for space in &spaces {
            if vectors.len() + length(space) <= DRY_VECTORS {
                vectors.extend([space.center.extend(space.radius), Vec4::splat(space.planes.len() as f32)]);
                vectors.extend(space.planes.iter().map(|plane| plane.normal.extend(plane.offset)));
            }
        }
        if vectors != self.drawn {
            for &material in materials {
                set_uniform(material, "dry_vector_count", vectors.len() as i32);
                set_uniform(material, "dry_vectors", pack(vectors.iter().copied()));
            }
            self.drawn = vectors;
        }
    }
}
