//! Steps the tiles that are awake.

use setpiece_water::WorkerPool;

use super::cell::TileId;
use super::froth::step_foam;
use super::kernel::{COURANT, FIELD_DT, HighEdges, LowEdges, step_cells, step_faces};
use super::patches::pack_water;
use super::tile::{Tile, Upload};
use super::tiles::Tiles;
use super::{Field, MIN_DT};
use crate::collision::CollisionWorld;

/// Waking the threads takes about as long as stepping a quarter as many tiles.
const MIN_TILES_FOR_THREADS: usize = 96;
const TILES_PER_JOB: usize = 12;

impl Field {
    /// Moves its water on by [`FIELD_DT`], in as many steps as the fastest water needs.
    pub fn step(&mut self, world: &CollisionWorld, workers: &mut WorkerPool) {
        self.resample(FIELD_DT, world);
        let fastest = self.awake.iter().map(|&id| self.tiles[id].summary.signal_speed).fold(0.0, f32::max);
        let longest = (COURANT * self.constants.size / fastest).max(MIN_DT);
        let steps = (FIELD_DT as f32 / longest - 0.01).ceil().max(1.0) as u32;
        self.constants.dt = FIELD_DT as f32 / steps as f32;
        self.revision += u64::from(!self.awake.is_empty());
        for step in 1..=steps {
            self.step_once(FIELD_DT / f64::from(steps), step == steps, world, workers);
        }
        self.is_drawn = false;
        self.update_sleep();
        self.make_round(FIELD_DT);
    }

    fn step_once(&mut self, dt: f64, is_last: bool, world: &CollisionWorld, workers: &mut WorkerPool) {
        let (constants, packs) = (self.constants, is_last && self.is_drawn);
        let Tiles { all, low_edges, high_edges, .. } = &mut self.tiles;
        for id in self.edited.drain(..) {
            if let Some(tile) = &mut all[id] {
                tile.is_edited = false;
                tile.state.publish_cells(&mut high_edges[id]);
            }
        }
        let per_job = if self.awake.len() < MIN_TILES_FOR_THREADS { usize::MAX } else { TILES_PER_JOB };
        let nothing = HighEdges::default();
        workers.for_each(&mut select(all, low_edges, &self.awake), per_job, |(tile, edges)| {
            let behind = [0, 2].map(|side| tile.neighbours[side].map_or(&nothing, |id| &high_edges[id]));
            step_faces(&mut tile.state, behind, edges, &constants);
        });

        self.pour_inlets(dt);
        self.exchange();

        let Tiles { all, low_edges, high_edges, .. } = &mut self.tiles;
        let nothing = LowEdges::default();
        workers.for_each(&mut select(all, high_edges, &self.awake), per_job, |(tile, edges)| {
            let ahead = [1, 3].map(|side| tile.neighbours[side].map_or(&nothing, |id| &low_edges[id]));
            let growth = tile.rest.take_growth(tile.summary.volume, constants.dt);
            tile.stepped = step_cells(&mut tile.state, ahead, growth, &constants);
            if is_last {
                tile.summary = step_foam(&mut tile.state, &constants);
            }
            tile.state.publish_cells(edges);
            // This is cheapest here, while the tile is in the cache.
            if packs {
                pack_water(&tile.state, &mut tile.packed);
            }
            tile.upload = if packs { Upload::Packed } else { Upload::Unpacked };
            tile.may_be_damp = true;
        });

        let (start, stepped) = (self.time, self.awake.clone());
        self.time += dt;
        self.work += stepped.len() as u64 * if is_last { 3 } else { 2 };
        stepped.iter().for_each(|&id| self.pass_flows(id, start));
        for id in stepped {
            if self.tiles[id].stepped.needs_exploring {
                self.explore(id, world);
            }
        }
        for id in self.draining.clone() {
            self.wake_if_owed(id);
        }
    }

    /// Notes that a tile's cells were changed between steps, so that its neighbours have to be told.
    pub(super) fn note_edited(&mut self, id: TileId) {
        if !std::mem::replace(&mut self.tiles[id].is_edited, true) {
            self.edited.push(id);
        }
    }
}

/// The tiles with these ids, which are in order, each with its edges.
fn select<'a, E>(
    tiles: &'a mut [Option<Box<Tile>>],
    edges: &'a mut [E],
    ids: &[TileId],
) -> Vec<(&'a mut Tile, &'a mut E)> {
    let (mut rest, mut next) = ((tiles.iter_mut(), edges.iter_mut()), 0);
    let mut take = |id: TileId| {
        let skipped = id - std::mem::replace(&mut next, id + 1);
        Some((rest.0.nth(skipped)?.as_deref_mut()?, rest.1.nth(skipped)?))
    };
    let mut selected = Vec::with_capacity(ids.len());
    selected.extend(ids.iter().filter_map(|&id| take(id)));
    selected
}
