//! Keeps the drawn water out of open boats.

use std::sync::Arc;

use glam::{Affine3A, Vec3A};
use godot::classes::image::Format;
use godot::classes::{Image, ImageTexture};
use godot::prelude::*;
pub use setpiece_buoyancy::VisibleHold;
use setpiece_buoyancy::{BuoyantBody, Hold, Hull};
use setpiece_shaders::MAX_HOLDS;
use setpiece_water::WaterId;

use crate::util::convert::ToGlam;
use crate::util::nodes::Handle;
use crate::util::report;
use crate::util::shaders::{pack, set_uniform};
use crate::world::waters::Buoyancy;

#[derive(Default)]
pub struct HoldUniforms {
    /// Those whose radii are in the texture, from its top.
    in_texture: Vec<(Arc<Hull>, usize)>,
    texture: Option<Gd<ImageTexture>>,
    is_drawn_empty: bool,
}

impl HoldUniforms {
    /// Returns whether any has water in it. Of too many, those nearest the `eye` are drawn.
    pub fn draw(&mut self, mut seen: Vec<VisibleHold>, eye: impl FnOnce() -> Vec3A, materials: &[Rid]) -> bool {
        if std::mem::replace(&mut self.is_drawn_empty, seen.is_empty()) && seen.is_empty() {
            return false;
        }
        if seen.len() > MAX_HOLDS {
            VisibleHold::keep_nearest(&mut seen, eye(), MAX_HOLDS);
        }
        if seen.iter().any(|hold| self.row_of(hold).is_none()) {
            self.fill_texture(&seen);
            let texture = self.texture.as_ref().map_or(Rid::Invalid, |texture| texture.get_rid());
            materials.iter().for_each(|&material| set_uniform(material, "hold_radii", texture));
        }
        let packed = pack(seen.iter().flat_map(|hold| hold.uniforms(self.row_of(hold).unwrap_or_default())));
        for &material in materials {
            set_uniform(material, "hold_count", seen.len() as i32);
            set_uniform(material, "holds", packed.clone());
        }
        seen.iter().any(|hold| hold.level.is_some())
    }

    fn row_of(&self, hold: &VisibleHold) -> Option<usize> {
        self.in_texture.iter().position(|(hull, index)| Arc::ptr_eq(hull, &hold.hull) && *index == hold.index)
    }

    fn fill_texture(&mut self, seen: &[VisibleHold]) {
        self.in_texture = seen.iter().map(|hold| (Arc::clone(&hold.hull), hold.index)).collect();
        let mut radii: Vec<f32> = seen.iter().flat_map(|hold| &hold.hull.holds()[hold.index].radii).copied().collect();
        radii.resize(Hold::SPOKES * Hold::LAYERS * MAX_HOLDS, 0.0);
        let bytes = PackedByteArray::from(bytemuck::cast_slice::<f32, u8>(&radii));
        let image =
            Image::create_from_data(Hold::SPOKES as i32, (Hold::LAYERS * MAX_HOLDS) as i32, false, Format::RF, &bytes);
        self.texture = image.and_then(|mut image| {
            // Phones cannot filter full floats.
            image.convert(Format::RH);
            ImageTexture::create_from_image(&image)
        });
    }
}

/// Where a 3D boat is drawn in this frame.
pub fn drawn_pose(boat: Handle<Node>, buoyant: &BuoyantBody) -> Affine3A {
    let drawn = boat.get().map(|boat| boat.cast::<Node3D>().get_global_transform_interpolated());
    drawn.map_or(buoyant.state.pose, |drawn| drawn.orthonormalized().to_glam())
}

/// The holds that are in this water. `pose_of` tells where a boat is drawn in this frame.
pub fn visible_holds(
    node: &Node,
    (solver, water): (Option<&dyn Buoyancy>, WaterId),
    pose_of: impl Fn(Handle<Node>, &BuoyantBody) -> Affine3A,
) -> Vec<VisibleHold> {
    let mut seen = Vec::new();
    let Some(solver) = solver else { return seen };
    solver.for_boats(water, &mut |boat, buoyant| seen.extend(buoyant.visible_holds(pose_of(boat, buoyant))));
    if seen.len() > MAX_HOLDS {
        let message = format_args!(
            "{} open boats are in it, and water is drawn inside all but the {MAX_HOLDS} nearest the camera. \
             They float as they should. Give the others a deck, or a `hull_mesh` that is closed.",
            seen.len()
        );
        report::warning_once(node, "holds", message);
    }
    seen
}
