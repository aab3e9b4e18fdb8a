//! The dips inland that a sea's box also covers. A river fills them and runs on, since they do not lead to the sea.

use std::collections::BinaryHeap;

use glam::{DVec3, IVec2, Vec3Swizzles};
use rustc_hash::FxHashSet;

use crate::collision::CollisionWorld;
use crate::{Aabb, AabbExt, BoundingVolume, Lake};

/// In metres. A narrower lake is no sea, and all its water counts.
const MIN_SEA_WIDTH: f64 = 100.0;
/// A lagoon is measured in cells of a square metre. Water that has more of them, or reaches further, is the sea.
const MAX_CELLS: usize = 1500;
const MAX_REACH: i32 = 48;
/// The most of a sea's box that a lagoon takes up.
const MAX_SHARE: f64 = 0.02;
/// In metres. One place is tested in each square of this size.
const SPACING: f64 = 4.0;
/// In metres under the surface. Shallower water joins nothing.
const MIN_DEPTH: f64 = 0.01;

const SIDES: [IVec2; 4] = [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y];

#[derive(Default)]
pub struct Lagoons {
    found: Vec<Lagoon>,
    /// The squares in which water has arrived, and the places of those that have not been tested yet.
    squares: FxHashSet<IVec2>,
    arrivals: Vec<DVec3>,
}

struct Lagoon {
    /// The middle of its first cell, just under the surface.
    origin: DVec3,
    /// Its cells, with those of its shore.
    cells: FxHashSet<IVec2>,
    bounds: Aabb,
    is_disturbed: bool,
}

impl Lagoons {
    pub fn contains(&self, point: DVec3) -> bool {
        self.found.iter().any(|lagoon| lagoon.cells.contains(&(point - lagoon.origin).xz().round().as_ivec2()))
    }

    /// Notes that water has come to the lake at a point.
    pub fn note_arrival(&mut self, point: DVec3, lake: &Aabb) {
        if lake.extents().xz().min_element() >= MIN_SEA_WIDTH && self.squares.insert(square_of(point)) {
            self.arrivals.push(point);
        }
    }

    /// For when the ground or the surface has changed within a box.
    pub fn disturb(&mut self, bounds: &Aabb) {
        let near = bounds.loosened(MAX_REACH.into());
        let (low, high) = (square_of(near.mins), square_of(near.maxs));
        // Under a tide, the arrivals would else pile up.
        if self.arrivals.is_empty() {
            self.squares.retain(|square| square.cmplt(low).any() || square.cmpgt(high).any());
        }
        self.found.iter_mut().for_each(|lagoon| lagoon.is_disturbed |= lagoon.bounds.intersects(bounds));
    }

    pub fn translate(&mut self, offset: DVec3) {
        (self.squares, self.arrivals) = Default::default();
        for lagoon in &mut self.found {
            (lagoon.origin, lagoon.bounds) = (lagoon.origin + offset, lagoon.bounds.translated(offset));
        }
    }

    /// Tests one lagoon that is disturbed, and one arrival. Returns the box in which the lake has changed by that.
    pub fn update(&mut self, lake: &dyn Lake, world: &CollisionWorld, mask: u32) -> Option<Aabb> {
        let mut changed = Aabb::new_invalid();
        let disturbed = self.found.iter().position(|lagoon| lagoon.is_disturbed).map(|index| self.found.remove(index));
        let arrival = self.arrivals.pop().map(|point| (point, None));
        for (point, old) in disturbed.map(|old| (old.origin, Some(old))).into_iter().chain(arrival) {
            let new = (!self.contains(point)).then(|| Lagoon::flood(point, lake, world, mask)).flatten();
            if old.as_ref().map(|old| &old.cells) != new.as_ref().map(|new| &new.cells) {
                old.iter().chain(&new).for_each(|lagoon| changed.merge(&lagoon.bounds));
            }
            self.found.extend(new);
        }
        (!changed.is_empty()).then_some(changed)
    }
}

impl Lagoon {
    /// Follows the surface from a point. `None` if the ground does not enclose it.
    fn flood(point: DVec3, lake: &dyn Lake, world: &CollisionWorld, mask: u32) -> Option<Self> {
        let level = lake.surface_over(point)?;
        let origin = point.with_y(level - MIN_DEPTH);
        let place = |cell: IVec2| origin + cell.as_dvec2().extend(0.0).xzy();
        let view =
            world.view(Aabb::from_half_extents(origin, DVec3::new(1.0, 0.01, 1.0) * f64::from(MAX_REACH + 1)), mask);
        let max_cells = MAX_CELLS.min((MAX_SHARE * lake.bounds().extents().xz().element_product()) as usize);
        // The farthest cell is taken first, so that the open sea is soon known.
        let (mut wet, mut due) = (FxHashSet::from_iter([IVec2::ZERO]), BinaryHeap::from([(0, [0, 0])]));
        while let Some((distance, cell)) = due.pop() {
            let cell = IVec2::from(cell);
            let is_level = lake.surface_over(place(cell)).is_some_and(|surface| (surface - level).abs() < MIN_DEPTH);
            if !is_level || distance >= MAX_REACH * MAX_REACH || wet.len() > max_cells {
                return None;
            }
            for next in SIDES.map(|side| cell + side) {
                if !wet.contains(&next) && view.cast(place(cell), place(next), |_, it| it.surface.is_fixed()).is_none()
                {
                    wet.insert(next);
                    due.push((next.length_squared(), next.to_array()));
                }
            }
        }
        let around = |cell: IVec2| (0..9).map(move |index| cell + IVec2::new(index % 3, index / 3) - 1);
        let cells: FxHashSet<IVec2> = wet.into_iter().flat_map(around).collect();
        let bounds = Aabb::enclosing(cells.iter().map(|cell| place(*cell))).loosened(1.0);
        let bounds = Aabb::new(bounds.mins.with_y(lake.bounds().mins.y), bounds.maxs);
        Some(Self { origin, cells, bounds, is_disturbed: false })
    }
}

fn square_of(point: DVec3) -> IVec2 {
    (point.xz() / SPACING).floor().as_ivec2()
}
