//! Packs rectangles into the slices of an atlas, on shelves.

use std::cmp::Reverse;

use glam::{UVec2, UVec3};

/// Slices grow no taller than this, which every GPU takes, unless one rectangle does.
const TALLEST_SLICE: u32 = 4096;

pub struct Packing {
    pub size: UVec2,
    pub slices: u32,
    /// For each rectangle, its corner and its slice.
    pub places: Vec<UVec3>,
}

/// Makes the slices as low as it can while about `slices` of them hold everything.
pub fn pack(sizes: &[UVec2], width: u32, slices: u32) -> Packing {
    let least = sizes.iter().fold(UVec2::new(width, 1), |least, size| least.max(*size));
    let mut order: Vec<usize> = (0..sizes.len()).collect();
    order.sort_by_key(|&index| Reverse(sizes[index].y));
    let mut size = least;
    loop {
        let packing = fill_shelves(sizes, &order, size);
        if packing.slices <= slices || size.y >= TALLEST_SLICE {
            return packing;
        }
        size.y = (size.y + size.y.div_ceil(32)).min(TALLEST_SLICE);
    }
}

fn fill_shelves(sizes: &[UVec2], tallest_first: &[usize], size: UVec2) -> Packing {
    let mut places = vec![UVec3::ZERO; sizes.len()];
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
        places[index] = shelves[shelf];
        shelves[shelf].x += wanted.x;
    }
    Packing { size, slices: filled.len() as u32, places }
}
