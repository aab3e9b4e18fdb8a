//! Water that lies or runs on the ground: a shallow-water grid, in tiles that exist only where it is wet.
//!
//! A cell is one span of a column, from a floor to a ceiling. Where spans overlap, they are in different layers. Most
//! sides of a cell are ordinary faces, which the [`kernel`] steps. The others are [`link`]s: brinks, weirs, openings
//! under water, and steps from one layer to another.

mod cell;
mod contacts;
mod covers;
mod displace;
mod exchange;
mod explore;
mod froth;
mod handover;
mod hollows;
mod inputs;
mod kernel;
mod link;
mod patches;
mod pour;
mod prewarm;
mod resample;
mod rest;
mod sample;
mod shape;
mod sleep;
mod step;
mod tile;
mod tiles;

use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use rustc_hash::FxHashMap;
use slotmap::new_key_type;

use cell::key_of;
pub use cell::{CellId, Outline, TileId, Way};
pub use handover::{Handover, Sheet};
use inputs::{Changes, Displacers, Inlet};
pub use inputs::{Displacer, Landing};
pub use kernel::SIDE;
use kernel::{COURANT, Constants};
pub use link::{Outflow, Outlet as FieldOutlet};
pub use pour::Column;
pub use prewarm::Prewarm;
pub use resample::REBUILDING_WAIT;
pub use shape::FieldShape;
use tile::{Feeder, Tile};
use tiles::Tiles;

use crate::{Aabb, BodyId, BoundingVolume, EmitterId, FlowSettings, JetImpact};

/// The most cells that the water of one world may cover.
pub const MAX_CELLS: usize = 1 << 20;
/// The shortest step, in seconds. Water that would need a shorter one is slowed.
const MIN_DT: f32 = 1.0 / 240.0;
/// Manning's n of a natural stream, which water of the usual `run_speed` has.
const NATURAL_ROUGHNESS: f64 = 0.035;
const USUAL_RUN_SPEED: f64 = 1.5;
/// In cells. The lattice is off by this much, so that no column lies in the face of a wall at round coordinates.
const SKEW: DVec3 = DVec3::new(0.0037, 0.0, 0.0023);
/// In metres. Colliders are loaded for the water in squares of this size.
const BLOCK_SIZE: f64 = 32.0;

new_key_type! {
    /// Tells a field from the others.
    pub struct FieldId;
}

/// What all the water of one field has in common.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rules {
    /// The width of a cell.
    pub size: f64,
    pub mask: u32,
    pub catch_all: bool,
    pub density: f64,
    pub run_speed: f64,
}

pub struct Field {
    pub rules: Rules,
    /// The corner of the column (0, 0), at the height that its levels count from.
    origin: DVec3,
    constants: Constants,
    tiles: Tiles,
    /// The tiles that step, in order.
    awake: Vec<TileId>,
    /// The sleeping tiles that water leaves by a link or a drain.
    draining: Vec<TileId>,
    /// The seconds that it has been stepped.
    time: f64,
    /// When it was last decided which tiles may sleep.
    judged_at: f64,
    /// The next tile to be looked after, and the share of a tile that is due.
    round: (TileId, f64),
    inlets: Vec<Inlet>,
    displacers: Displacers,
    changes: Changes,
    /// The tiles that have been changed from outside, and those whose covers are out of date.
    edited: Vec<TileId>,
    uncovered: Vec<TileId>,
    /// What has left it since this was last taken.
    pub outflow: Outflow,
    /// How many more tiles it may make.
    pub spare_tiles: usize,
    /// Each body that its water touches, with the flow onto it in m³/s.
    pub touches: FxHashMap<BodyId, f64>,
    pub jets: Vec<JetImpact>,
    /// It changes with the water.
    pub revision: u64,
    /// It changes with the cells and their links.
    shape_revision: u64,
    /// The shape's revision and the time when the cells' spill levels were worked out.
    spills_found: Option<(u64, f64)>,
    /// Boxes round its tiles, by block, and whether they have grown since that was last asked.
    blocks: FxHashMap<IVec2, Aabb>,
    pub has_new_blocks: bool,
    /// Whether tiles have come, gone, moved or changed their feeders since it was last drawn.
    pub has_new_layout: bool,
    /// Whether it has been drawn since its last step, and so is likely to be after the next.
    is_drawn: bool,
    pub freed_patches: Vec<u32>,
    /// How many passes have been made over a tile.
    pub work: u64,
}

/// A field that floating bodies read from their own threads, between its steps.
#[derive(Clone)]
pub struct SharedField(Arc<RwLock<Field>>);

impl SharedField {
    pub fn new(rules: Rules, gravity: f64) -> Self {
        Self(Arc::new(RwLock::new(Field::new(rules, gravity))))
    }

    pub fn read(&self) -> RwLockReadGuard<'_, Field> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn write(&self) -> RwLockWriteGuard<'_, Field> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Rules {
    pub fn new(size: f64, settings: &FlowSettings) -> Self {
        let FlowSettings { mask, catch_all, density, run_speed, .. } = *settings;
        Self { size, mask, catch_all, density, run_speed }
    }

    fn constants(&self, gravity: f64) -> Constants {
        let (size, gravity) = (self.size as f32, gravity as f32);
        Constants {
            dt: MIN_DT,
            size,
            gravity,
            roughness: (NATURAL_ROUGHNESS * USUAL_RUN_SPEED / self.run_speed) as f32,
            dry_depth: (size / 128.0).min(0.004),
            max_depth: (COURANT * size / MIN_DT).powi(2) / gravity,
        }
    }
}

impl Field {
    fn new(rules: Rules, gravity: f64) -> Self {
        Self {
            rules,
            origin: SKEW * rules.size,
            constants: rules.constants(gravity),
            tiles: Tiles::default(),
            awake: Vec::new(),
            draining: Vec::new(),
            time: 0.0,
            judged_at: 0.0,
            round: (0, 0.0),
            inlets: Vec::new(),
            displacers: Default::default(),
            changes: Default::default(),
            edited: Vec::new(),
            uncovered: Vec::new(),
            outflow: Outflow::default(),
            spare_tiles: 0,
            touches: FxHashMap::default(),
            jets: Vec::new(),
            revision: 0,
            shape_revision: 0,
            spills_found: None,
            blocks: FxHashMap::default(),
            has_new_blocks: false,
            has_new_layout: false,
            is_drawn: false,
            freed_patches: Vec::new(),
            work: 0,
        }
    }

    /// Gives its water other rules, with the same size of cell, or another gravity.
    pub fn set_rules(&mut self, rules: Rules, gravity: f64) {
        if (self.rules, self.constants.gravity) != (rules, gravity as f32) {
            (self.rules, self.constants) = (rules, rules.constants(gravity));
            self.disturb(self.bounds());
        }
    }

    /// Moves it, for a shift of the origin.
    pub fn translate(&mut self, offset: DVec3) {
        self.origin += offset;
        self.changes.translate(offset);
        self.jets.iter_mut().for_each(|jet| jet.point += offset);
        self.blocks.values_mut().for_each(|block| *block = block.translated(offset));
        (self.has_new_layout, self.has_new_blocks) = (true, true);
        self.revision += 1;
    }

    pub fn tile_count(&self) -> usize {
        self.tiles.all.len() - self.tiles.free.len()
    }

    /// How many of its cells are wet and stepped.
    pub fn moving_cells(&self) -> usize {
        self.awake.iter().map(|&id| self.tiles[id].summary.wet_cells as usize).sum()
    }

    pub fn is_asleep(&self) -> bool {
        self.awake.is_empty()
    }

    /// All its water, in m³.
    pub fn volume(&self) -> f64 {
        let in_inlets: f64 = self.inlets.iter().map(Inlet::volume).sum();
        (self.tiles.iter().map(|(_, tile)| tile.all_water(self.time)).sum::<f64>() + in_inlets) * self.cell_area()
    }

    /// Boxes round all that its water's course depends on.
    pub fn areas(&self) -> impl Iterator<Item = Aabb> {
        self.blocks.values().copied()
    }

    pub fn bounds(&self) -> Aabb {
        self.areas().fold(Aabb::new_invalid(), |bounds, block| bounds.merged(&block))
    }

    fn cell_area(&self) -> f64 {
        self.rules.size * self.rules.size
    }

    /// Shallower water is only a damp patch.
    fn wet_depth(&self) -> f32 {
        2.0 * self.constants.dry_depth
    }

    /// A point's x and z, in cells.
    #[inline]
    fn lattice_point(&self, point: DVec3) -> DVec2 {
        (point - self.origin).xz() / self.rules.size
    }

    /// The column that a place on the lattice is in.
    #[inline]
    fn column_at(place: DVec2) -> IVec2 {
        // `floor` is a call to the C library on the oldest processors, and so on all.
        let towards_zero = place.clamp(DVec2::splat(-1e9), DVec2::splat(1e9)).as_ivec2();
        towards_zero - IVec2::from(towards_zero.as_dvec2().cmpgt(place))
    }

    /// The middle of a column, at a height over the origin.
    fn point(&self, column: IVec2, height: f32) -> DVec3 {
        let middle = (column.as_dvec2() + 0.5) * self.rules.size;
        self.origin + DVec3::new(middle.x, height.into(), middle.y)
    }

    fn point_of(&self, id: CellId, height: f32) -> DVec3 {
        self.point(self.tiles[id.tile].column(id.index), height)
    }

    fn height(&self, y: f64) -> f32 {
        ((y - self.origin.y) as f32).min(f32::MAX)
    }

    fn step_toward(&self, way: Way) -> DVec3 {
        (way.offset().as_dvec2() * self.rules.size).extend(0.0).xzy()
    }

    fn tile_bounds(&self, tile: &Tile) -> Aabb {
        let first = tile.key * SIDE as i32;
        Aabb::new(self.point(first, tile.heights[0]), self.point(first + (SIDE as i32 - 1), tile.heights[1]))
            .loosened(self.rules.size)
    }

    /// The tiles whose columns a box comes near.
    fn tiles_near(&self, bounds: &Aabb) -> Vec<TileId> {
        let corner = |point: DVec3, margin: f64| key_of(Self::column_at(self.lattice_point(point) + margin));
        let (low, high) = (corner(bounds.mins, -2.0), corner(bounds.maxs, 2.0));
        if (high - low + 1).as_dvec2().element_product() > self.tile_count() as f64 {
            let is_near = |tile: &Tile| tile.key.cmpge(low).all() && tile.key.cmple(high).all();
            return self.tiles.iter().filter(|(_, tile)| is_near(tile)).map(|(id, _)| id).collect();
        }
        let keys = (low.y..=high.y).flat_map(|z| (low.x..=high.x).map(move |x| IVec2::new(x, z)));
        keys.flat_map(|key| self.tiles.at(key)).copied().collect()
    }

    /// Makes a tile's box and its block's reach to a height.
    fn cover_height(&mut self, id: TileId, height: f32) {
        let tile = &mut self.tiles[id];
        if (tile.heights[0]..=tile.heights[1]).contains(&height) {
            return;
        }
        let size = self.constants.size;
        tile.heights = [tile.heights[0].min(height - size), tile.heights[1].max(height + size)];
        self.add_to_block(id);
    }

    fn add_to_block(&mut self, id: TileId) {
        let tile = &self.tiles[id];
        let key = (tile.key.as_dvec2() * SIDE as f64 * self.rules.size / BLOCK_SIZE).floor().as_ivec2();
        let bounds = self.tile_bounds(tile);
        let block = self.blocks.entry(key).or_insert(Aabb::new_invalid());
        if !block.contains(&bounds.loosened(1.0 + 2.0 * self.rules.size)) {
            *block = block.merged(&bounds.loosened(2.0 + 3.0 * self.rules.size));
            self.has_new_blocks = true;
            self.has_new_layout = true;
        }
    }

    /// Notes that an emitter's water is in a tile. Of two places where it landed, the nearer counts.
    fn feed(&mut self, id: TileId, feeder: Feeder) {
        let tile = &mut self.tiles[id];
        let middle = (tile.key.as_dvec2() + 0.5) * SIDE as f64 * self.rules.size;
        match tile.feeders.iter_mut().find(|known| known.emitter == feeder.emitter) {
            Some(known) if feeder.anchor.distance(middle) < known.anchor.distance(middle) - self.rules.size => {
                known.anchor = feeder.anchor;
            }
            Some(_) => return,
            None => {
                tile.feeders.push(feeder);
                self.has_new_layout = true;
            }
        }
        self.note_stale_covers(id);
        self.wake(id);
    }

    fn pass_feeders(&mut self, from: TileId, to: TileId) {
        for index in 0..self.tiles[from].feeders.len() {
            self.feed(to, self.tiles[from].feeders[index]);
        }
    }

    /// For when an emitter's `reach` has been set.
    pub fn set_reach(&mut self, emitter: EmitterId, reach: f64) {
        for id in self.tiles.ids() {
            if let Some(feeder) = self.tiles[id].feeders.iter_mut().find(|feeder| feeder.emitter == emitter) {
                feeder.reach = reach;
                self.note_stale_covers(id);
            }
        }
    }

    pub fn any_feeder(&self) -> Option<EmitterId> {
        self.tiles.iter().find_map(|(_, tile)| Some(tile.feeders.first()?.emitter))
    }

    /// Whether any of its water is from an emitter that `test` accepts.
    pub fn is_fed_by(&self, test: impl Fn(EmitterId) -> bool) -> bool {
        self.tiles.iter().any(|(_, tile)| tile.feeders.iter().any(|feeder| test(feeder.emitter)))
    }
}
