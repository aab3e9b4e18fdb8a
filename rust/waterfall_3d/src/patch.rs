//! What there is to draw of the water on the ground and in pools: squares of cells, which one fixed mesh covers.
//!
//! Each number is one RGBA8 texel. `water_patches.gdshaderinc` reads them.

use glam::{DVec3, IVec2, Vec2, Vec4};
use setpiece_shaders::{MAX_DRAWN_SPEED, MAX_FOAM, PATCH_SIDE, VECTORS_PER_PATCH};

use crate::Aabb;
use crate::field::Outline;

/// A number for each cell of a patch, by rows.
pub type PatchPlane = [u32; PATCH_SIDE * PATCH_SIDE];
/// The bits of each cell's level; and its velocity, its foam and which of its sides are open, a byte each.
pub type PatchWater = [PatchPlane; 2];
/// The bits of each cell's floor; how far it reaches on each side; and how those sides are turned.
pub type PatchShape = [PatchPlane; 3];

/// Where a patch lies.
#[derive(Clone, Copy, Debug)]
pub struct Patch {
    /// Its place in the [`PatchStore`].
    pub slot: u32,
    /// The middle of its first cell, at the height that its levels count from.
    pub corner: DVec3,
    /// From one cell of a row to the next, along x and z.
    pub step: Vec2,
    /// The depth of a damp patch.
    pub dry_depth: f32,
    /// The slots of the patches at [`Self::AROUND`].
    pub neighbours: [Option<u32>; 8],
    /// A box round it.
    pub bounds: Aabb,
}

/// Keeps the patches' numbers.
pub trait PatchStore {
    /// The water of a patch, to be written whole.
    fn water(&mut self, slot: u32) -> &mut PatchWater;
    /// Its shape, to be written whole.
    fn shape(&mut self, slot: u32) -> &mut PatchShape;
}

/// Hands out the slots of a [`PatchStore`].
#[derive(Default)]
pub(crate) struct PatchSlots {
    pub free: Vec<u32>,
    count: u32,
}

impl PatchSlots {
    pub fn take(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            self.count += 1;
            self.count - 1
        })
    }
}

impl Patch {
    /// The offsets of a patch's neighbours.
    pub const AROUND: [IVec2; 8] = {
        const fn at(x: i32, z: i32) -> IVec2 {
            IVec2::new(x, z)
        }
        [at(-1, -1), at(0, -1), at(1, -1), at(-1, 0), at(1, 0), at(-1, 1), at(0, 1), at(1, 1)]
    };

    /// Its record for the shader.
    pub fn pack(&self) -> [Vec4; VECTORS_PER_PATCH] {
        let [a, b, c, d, e, f, g, h] = self.neighbours.map(|slot| slot.map_or(-1.0, |slot| slot as f32));
        [
            self.corner.as_vec3().extend(self.slot as f32),
            Vec4::new(self.step.x, self.step.y, self.dry_depth, 0.0),
            Vec4::new(a, b, c, d),
            Vec4::new(e, f, g, h),
        ]
    }
}

/// A number from 0 to 255, rounded. The sum leaves it in the low bits, in one instruction on any processor.
#[inline(always)]
fn byte(value: f32) -> u32 {
    let low = if value > 0.0 { value } else { 0.0 };
    ((if low < 255.0 { low } else { 255.0 }) + 8_388_608.0).to_bits() & 255
}

/// Velocity and foam are kept as their square roots, so that small values have fine steps.
#[inline(always)]
pub(crate) fn pack_flow([u, v]: [f32; 2], foam: f32, joined: u32) -> u32 {
    let speed = |speed: f32| byte(128.0 + ((speed.abs() * (1.0 / MAX_DRAWN_SPEED)).sqrt() * 127.0).copysign(speed));
    speed(u) | speed(v) << 8 | byte((foam * (1.0 / MAX_FOAM)).sqrt() * 255.0) << 16 | joined << 24
}

/// The lowest bit of the extents tells whether the cell's floor is the surface of other water.
pub(crate) fn pack_outline(outline: &Outline, is_covered: bool) -> [u32; 2] {
    let bytes = |values: [f32; 4]| u32::from_le_bytes(values.map(|value| byte(value) as u8));
    [
        bytes(outline.extents.map(|it| it * 200.0)) & !1 | u32::from(is_covered),
        bytes(outline.tilts.map(|it| 128.0 + it * 60.0)),
    ]
}
