//! The water of a field at a point.

use glam::{DVec3, IVec2, Vec2, Vec3Swizzles};

use super::Field;
use super::cell::{CellId, Way, key_of};
use super::tile::Tile;
use crate::{Aabb, BodyId, BoundingVolume, EmitterId};

/// In cells. A point this far under a cell's floor may still be on the ground, which slopes.
const FLOOR_TOLERANCE: f32 = 0.6;

/// In m/s: how fast the surface runs out from under a fall where its foam falls by 1 in a cell.
const BOIL_SPEED: f32 = 1.5;

/// The water over or under a point.
#[derive(Clone, Copy, Debug)]
pub struct FieldSample {
    pub cell: CellId,
    pub surface: f64,
    /// The height of the ground, or of the other water that it runs out on.
    pub floor: f64,
    /// The rise of the surface for each metre along x and z.
    pub slope: Vec2,
    pub velocity: Vec2,
    /// The current along the surface that runs out from under a fall, and back below it.
    pub boil: Vec2,
}

impl Field {
    /// The cell whose span a point is in, wet or dry.
    #[inline]
    pub(super) fn find(&self, point: DVec3) -> Option<CellId> {
        self.locate(point).map(|(id, _)| id)
    }

    /// The same, with the point's offset from the middle of that cell, in cells.
    #[inline]
    fn locate(&self, point: DVec3) -> Option<(CellId, Vec2)> {
        let (at, height) = (self.lattice_point(point), self.height(point.y));
        if !at.abs().cmplt(glam::DVec2::splat(1e9)).all() || point.y.is_nan() {
            return None;
        }
        let own = Self::column_at(at);
        let offset = (at - own.as_dvec2()).as_vec2() - 0.5;
        let lowest = height + FLOOR_TOLERANCE * self.constants.size;
        // A cell by a wall reaches into the next column.
        let toward = offset.signum().as_ivec2();
        [IVec2::ZERO, toward.with_y(0), toward.with_x(0), toward].into_iter().find_map(|step| {
            let offset = offset - step.as_vec2();
            let spans =
                self.tiles.spans(own + step).filter(|(_, cell)| cell.ground <= lowest && height <= cell.ceiling);
            // A ceiling is not always known, so of two floors under the point, the higher counts.
            let rank = |ground: f32| if ground <= height { ground } else { f32::MIN };
            let (id, cell) = spans.max_by(|one, other| rank(one.1.ground).total_cmp(&rank(other.1.ground)))?;
            cell.outline.contains(offset).then_some((id, offset))
        })
    }

    /// The water that a point is in, or straight above. It is interpolated between the wet cells round the point.
    #[inline]
    pub fn sample(&self, point: DVec3) -> Option<FieldSample> {
        let (id, offset) = self.locate(point)?;
        let ways = [Way(u8::from(offset.x > 0.0)), Way(2 + u8::from(offset.y > 0.0))];
        let [beside, ahead] = ways.map(|way| self.tiles.through(id, way));
        let across =
            beside.and_then(|it| self.tiles.through(it, ways[1])).or_else(|| self.tiles.through(ahead?, ways[0]));
        let [x, z] = offset.abs().min(Vec2::ONE).to_array();
        let corners =
            [(Some(id), (1.0 - x) * (1.0 - z)), (beside, x * (1.0 - z)), (ahead, (1.0 - x) * z), (across, x * z)];
        let (mut weights, mut wet_weights, mut floor, mut surface, mut velocity) = (0.0, 0.0, 0.0, 0.0, Vec2::ZERO);
        let (mut surfaces, mut wet_floor, mut boils) = ([None; 4], 0.0, [None; 4]);
        for (corner, (cell, weight)) in corners.into_iter().enumerate() {
            let Some(CellId { tile, index }) = cell else { continue };
            let (tile, weight) = (&self.tiles[tile], weight + 1e-6);
            weights += weight;
            floor += weight * tile.state.floor[index];
            if tile.state.level[index] - tile.state.floor[index] > self.wet_depth() {
                surfaces[corner] = Some(tile.surface(index));
                boils[corner] = Some((tile.state.foam[index] - 0.8).max(0.0));
                wet_weights += weight;
                wet_floor += weight * tile.state.floor[index];
                surface += weight * tile.surface(index);
                velocity += weight * tile.velocity(index);
            }
        }
        let (floor, surface) = (floor / weights, surface / wet_weights);
        // Toward dry ground that is lower, the water thins out. Toward a bank it stays level.
        let surface = surface
            .min(floor + (surface * wet_weights - wet_floor) / weights + (floor - wet_floor / wet_weights).max(0.0));
        if wet_weights == 0.0 || surface - floor <= self.constants.dry_depth {
            return None;
        }
        // The change of a value over one cell, along x and z.
        let gradient = |values: [Option<f32>; 4]| {
            let along = |pairs: [(usize, usize, f32); 2]| {
                let known = pairs
                    .into_iter()
                    .filter_map(|(from, to, weight)| Some((values[to]? - values[from]?, weight + 1e-6)));
                let (sum, weights) =
                    known.fold((0.0, 1e-9), |(sum, weights), (rise, weight)| (sum + rise * weight, weights + weight));
                sum / weights
            };
            Vec2::new(
                along([(0, 1, 1.0 - z), (2, 3, z)]) * ways[0].sign(),
                along([(0, 2, 1.0 - x), (1, 3, x)]) * ways[1].sign(),
            )
        };
        Some(FieldSample {
            cell: id,
            surface: self.origin.y + f64::from(surface),
            floor: self.origin.y + f64::from(floor),
            slope: gradient(surfaces) / self.constants.size,
            boil: -BOIL_SPEED * gradient(boils),
            velocity: velocity / wet_weights,
        })
    }

    /// The water that a body with this box stands in.
    pub fn sample_round(&self, bounds: &Aabb) -> Option<FieldSample> {
        self.sample(bounds.center()).filter(|sample| sample.surface > bounds.mins.y)
    }

    /// The body under a sample.
    pub fn bed(&self, sample: &FieldSample) -> Option<BodyId> {
        Some(self.tiles.cell(sample.cell)?.body)
    }

    /// Whether some of a sample's water is from this emitter.
    pub fn is_from(&self, sample: &FieldSample, emitter: EmitterId) -> bool {
        self.tiles[sample.cell.tile].is_fed_by(emitter)
    }

    /// The first emitter whose water came to a sample.
    pub fn feeder(&self, sample: &FieldSample) -> Option<EmitterId> {
        Some(self.tiles[sample.cell.tile].feeders.first()?.emitter)
    }

    pub fn has_cells_in(&self, bounds: &Aabb) -> bool {
        self.areas().any(|block| block.intersects(bounds))
            && self.tiles_near(bounds).into_iter().any(|id| self.tile_bounds(&self.tiles[id]).intersects(bounds))
    }

    /// Whether any tile within `radius` of a point passes a test.
    #[inline]
    pub(super) fn any_tile_near(&self, point: DVec3, radius: f64, test: impl Fn(&Tile) -> bool) -> bool {
        let reach = DVec3::splat(radius.min(64.0 * self.rules.size));
        let key = |point: DVec3| key_of(Self::column_at(self.lattice_point(point)));
        let (low, high, height) = (key(point - reach), key(point + reach), self.height(point.y));
        let is_near = |tile: &Tile| {
            (tile.heights[0] - radius as f32..=tile.heights[1] + radius as f32).contains(&height) && test(tile)
        };
        let mut keys = (low.y..=high.y).flat_map(|z| (low.x..=high.x).map(move |x| IVec2::new(x, z)));
        keys.any(|key| self.tiles.at(key).iter().any(|&id| is_near(&self.tiles[id])))
    }
}

impl FieldSample {
    /// Its velocity in space, along the surface.
    pub fn flow(&self) -> DVec3 {
        self.velocity.extend(self.velocity.dot(self.slope.clamp_length_max(1.0))).xzy().as_dvec3()
    }
}
