//! What a wake meets: the water's sides, the land and the current. Places are measured from the wakes' origin.

use std::sync::Arc;

use glam::{IVec2, Vec2, Vec3A, Vec3Swizzles};

use super::tile::{HALO, ROW, SIDE, Walls};
use crate::ground::{Lattice, Shoreline};
use crate::sample::BoundaryPlanes;
use crate::shapes::river::River;
use crate::shapes::tank::Tank;
use crate::traits::WaterShape;

/// A beach takes waves in within so many cells of its waterline.
const BEACH_WIDTH: i32 = 5;

/// All that shapes the wakes of one water, beside what stirs them.
#[derive(Clone, Debug, Default)]
pub struct Surroundings {
    /// In m/s².
    pub gravity: f32,
    /// The velocity of all the water past its own sides, along x and z.
    pub current: Vec2,
    /// The river that it is, whose flow adds to the current.
    pub river: Option<River>,
    /// The tank whose sides reflect.
    pub tank: Option<Tank>,
    /// Where the land meets it, in the world.
    pub shoreline: Option<Arc<Shoreline>>,
    /// The middle of the water's box, which the wakes fill in themselves. They move with water that is moved.
    pub origin: Vec2,
    /// Half the size of that box, which they fill in too.
    pub half_size: Vec2,
}

impl Surroundings {
    pub(super) fn flows(&self) -> bool {
        self.current != Vec2::ZERO || self.river.as_ref().is_some_and(|river| river.speed != 0.0)
    }

    pub(super) fn current_at(&self, place: Vec2) -> Vec2 {
        let point = Vec3A::from((place + self.origin).extend(0.0).xzy());
        let of_river = |river: &River| river.sample(point, 0.0, &mut BoundaryPlanes::new()).velocity.xz();
        self.current + self.river.as_ref().map_or(Vec2::ZERO, of_river)
    }

    pub(super) fn has_water_in(&self, key: IVec2, cell: f32) -> bool {
        let side = SIDE as f32 * cell;
        ((key.as_vec2() + 0.5) * side).abs().cmplt(self.half_size + side / 2.0 + cell).all()
    }

    /// Whether other walls stand in it than in `other`.
    pub(super) fn has_other_walls_than(&self, other: &Self) -> bool {
        let outline = |it: &Self| it.tank.map(|tank| (tank.heading, tank.size.xz()));
        outline(self) != outline(other)
            || self.shoreline.as_ref().map(Arc::as_ptr) != other.shoreline.as_ref().map(Arc::as_ptr)
    }

    /// `None` for a tile of open water.
    pub(super) fn walls(&self, key: IVec2, cell: f32) -> Option<Box<Walls>> {
        // With a margin, so that two tiles agree on the nodes that both have.
        let margin = HALO + BEACH_WIDTH;
        let size = IVec2::splat(ROW as i32 + 2 * BEACH_WIDTH);
        let lattice = Lattice { origin: self.origin + (key * SIDE - margin).as_vec2() * cell, cell, size };
        let barriers = self.shoreline.as_ref().and_then(|shoreline| shoreline.barriers(&lattice));
        let is_outside = |node: IVec2| {
            let place = (key * SIDE + node).as_vec2() * cell;
            let along = |tank: Tank| Vec2::new(tank.heading.dot(place), tank.heading.perp_dot(place)).abs();
            self.tank.is_some_and(|tank| along(tank).cmpgt(tank.size.xz() / 2.0 + cell / 2.0).any())
        };
        let corners = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|corner| corner * ROW as i32 - HALO);
        if barriers.is_none() && !corners.into_iter().any(is_outside) {
            return None;
        }
        let mut absorption = vec![0.0_f32; lattice.len()];
        let beaches =
            lattice.nodes().filter(|&node| barriers.as_ref().is_some_and(|it| it[lattice.index(node)].is_beach));
        for beach in beaches {
            let reach = -BEACH_WIDTH..=BEACH_WIDTH;
            for offset in reach.clone().flat_map(|z| reach.clone().map(move |x| IVec2::new(x, z))) {
                if let Some(at) = lattice.checked_index(beach + offset) {
                    absorption[at] = absorption[at].max(1.0 - offset.as_vec2().length() / BEACH_WIDTH as f32);
                }
            }
        }
        let is_barred = |node: IVec2| barriers.as_ref().is_some_and(|it| it[lattice.index(node + margin)].is_solid);
        Some(Walls::new(|node| is_barred(node) || is_outside(node), |node| absorption[lattice.index(node + margin)]))
    }
}
