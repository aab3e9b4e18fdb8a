//! Packs rectangles into the slices of an atlas, on shelves.

use std::cmp::Reverse;

use glam::{UVec2, UVec3};

/// Slices grow no taller than this, which every GPU takes, unless one rectangle does.
const MAX_SLICE_HEIGHT: u32 = 4096;

pub struct ShelfPacking {
    pub size: UVec2,
    pub slices: u32,
    /// For each rectangle, its corner and its slice.
    pub positions: Vec<UVec3>,
}

/// Makes the slices as low as it can while about `slices` of them hold everything.
pub fn pack(sizes: &[UVec2], width: u32, slices: u32) -> ShelfPacking {
    let min_size = sizes.iter().fold(UVec2::new(width, 1), |min_size, size| min_size.max(*size));
    let order = tallest_first(sizes);
    let mut size = min_size;
    loop {
        let packing = fill_shelves(sizes, &order, size);
        if packing.slices <= slices || size.y >= MAX_SLICE_HEIGHT {
            return packing;
        }
        size.y = (size.y + size.y.div_ceil(32)).min(MAX_SLICE_HEIGHT);
    }
}

/// Packs into a few square slices. Their side is a power of two from `min_side`, or Godot's importer
/// would scale them.
pub fn pack_in_squares(sizes: &[UVec2], min_side: u32) -> ShelfPacking {
    const MAX_SLICES: u32 = 32;
    let (order, area) = (tallest_first(sizes), sizes.iter().map(|size| size.element_product()).sum::<u32>());
    let mut side = (area / MAX_SLICES).isqrt().max(min_side).next_power_of_two();
    loop {
        let packing = fill_shelves(sizes, &order, UVec2::splat(side));
        if packing.slices <= MAX_SLICES {
            return packing;
        }
        side *= 2;
    }
}

fn tallest_first(sizes: &[UVec2]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..sizes.len()).collect();
    order.sort_by_key(|&index| Reverse((sizes[index].y, sizes[index].x)));
    order
}

fn fill_shelves(sizes: &[UVec2], tallest_first: &[usize], size: UVec2) -> ShelfPacking {
    let mut positions = vec![UVec3::ZERO; sizes.len()];
    // Where the next rectangle goes on each shelf, and how much of each slice has shelves.
    let (mut shelves, mut filled): (Vec<UVec3>, Vec<u32>) = Default::default();
    for &index in tallest_first {
        let wanted = sizes[index];
        let shelf = shelves.iter().position(|shelf| shelf.x + wanted.x <= size.x).unwrap_or_else(|| {
            let slice = filled.iter().position(|height| height + wanted.y <= size.y).unwrap_or(filled.len());
            filled.resize(filled.len().max(slice + 1), 0);
            shelves.push(UVec3::new(0, filled[slice], slice as u32));
            filled[slice] += wanted.y;
            shelves.len() - 1
        });
        positions[index] = shelves[shelf];
        shelves[shelf].x += wanted.x;
    }
    ShelfPacking { size, slices: filled.len() as u32, positions }
}
