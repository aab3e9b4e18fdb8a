//! Finds the ground round the water, a cell ahead of it, and makes and drops tiles.

use glam::{DVec3, IVec2, Vec3Swizzles};

use super::cell::{Cell, CellId, Outline, TileId, Way, index_of, indices, key_of};
use super::kernel::{HighEdges, LowEdges};
use super::link::{Link, Target};
use super::tile::{Tile, Upload, WallContact};
use super::{Field, SIDE};
use crate::collision::CollisionWorld;
use crate::probe::{CLEARANCE, MAX_HEADROOM, MAX_STEP, Passage, Probe, Scan, Solids, Span};
use crate::{Aabb, BodyId};

/// In cells. The sides of a cell are known at least this far above its water.
const SCAN_MARGIN: f32 = super::link::MIN_FALL + 0.1;
/// In cells. A lower wall is a step in the floor, and does not bound a cell's area.
const MIN_WALL: f64 = 0.75;
/// In metres over a floor. Water that rises higher finds no way out.
const MAX_SCAN: f32 = 200.0;
/// An opening that is lower than this share of the room on either side may throttle the flow.
const NARROWING: f32 = 0.7;
const MAX_LAYERS: u8 = 32;

impl Field {
    pub(super) fn probe<'a>(&self, world: &'a CollisionWorld, bounds: Option<Aabb>) -> Probe<'a> {
        Probe::new(world, bounds, self.rules.mask, self.rules.size, Solids::Large)
    }

    /// The share of the water that comes onto a body which goes on, and whether the rest is soaked up or gone.
    pub(super) fn kept_by(&self, body: BodyId, world: &CollisionWorld) -> (f32, bool) {
        match world.bodies.get(body).map(|body| body.surface) {
            Some(surface) if surface.catches.unwrap_or(self.rules.catch_all) => (1.0 - surface.absorption, true),
            _ => (0.0, false),
        }
    }

    /// Scans the cells of a tile whose water has outgrown what is known of their sides.
    pub(super) fn explore(&mut self, tile: TileId, world: &CollisionWorld) {
        for index in indices() {
            let state = &self.tiles[tile].state;
            if state.level[index] > state.explore_at[index] && state.depth[index] > 0.5 * self.constants.dry_depth {
                self.explore_cell(CellId { tile, index }, state.level[index], world);
            }
        }
    }

    /// Scans a cell for water at `level`, and the dry cells beside it, over which the waterline is drawn.
    pub(super) fn explore_cell(&mut self, id: CellId, level: f32, world: &CollisionWorld) {
        self.scan(id, level, world);
        for way in Way::ALL {
            if let Some(next) = self.tiles.through(id, way)
                && self.tiles.cell(next).is_some_and(|cell| cell.scanned_to.is_none())
            {
                self.scan(next, f32::MIN, world);
                self.tiles[next.tile].state.explore_at[next.index] = f32::MIN;
            }
        }
    }

    /// Has a cell's sides known for water at `level`.
    pub(super) fn scan(&mut self, id: CellId, level: f32, world: &CollisionWorld) {
        let Some(&cell) = self.tiles.cell(id) else { return };
        let size = self.constants.size;
        let needed = level.max(cell.ground) + SCAN_MARGIN * size;
        let mut top = cell.scanned_to.unwrap_or(f32::MIN);
        if top <= needed {
            top = (needed + (0.5 * size).max(0.5 * (needed - cell.ground))).min(cell.ground + MAX_SCAN);
            let is_complete = self.scan_sides(id, &cell, top, world);
            if is_complete || top >= cell.ceiling.min(cell.ground + MAX_SCAN) {
                top = f32::MAX;
            }
        }
        let tile = &mut self.tiles[id.tile];
        tile.slot(id.index).iter_mut().for_each(|cell| cell.scanned_to = Some(top));
        tile.state.explore_at[id.index] = top - SCAN_MARGIN * size;
    }

    /// Returns whether there is nothing more to find above `top`.
    fn scan_sides(&mut self, id: CellId, cell: &Cell, top: f32, world: &CollisionWorld) -> bool {
        let (size, foot) = (self.rules.size, self.point_of(id, cell.ground));
        let (top_y, ceiling) = (self.origin.y + f64::from(top), self.origin.y + f64::from(cell.ceiling));
        let margin = DVec3::new(1.01, MAX_STEP + 0.01, 1.01) * size;
        let probe = self.probe(world, Some(Aabb::new(foot - margin, foot.with_y(top_y + MAX_HEADROOM) + margin)));
        let is_terrain = probe.view.is_terrain();
        let tile = &mut self.tiles[id.tile];
        let old_links: Vec<Link> = tile.links.extract_if(.., |link| link.index == id.index).collect();
        tile.walls.retain(|wall| wall.index != id.index);
        let (mut outline, mut is_complete) = (Outline::default(), is_terrain);
        for way in Way::ALL {
            let step = self.step_toward(way);
            if is_terrain && cell.shares[way.slot()] > 0.0 {
                continue;
            }
            let scan = match is_terrain.then(|| probe.step_over_terrain(foot, step)).flatten() {
                Some(span) => {
                    let sill = span.floor.max(foot.y);
                    let passage = Passage { sill, lintel: f64::INFINITY, share: 1.0, target: Some(span) };
                    Scan { passages: [passage].into_iter().collect(), wall: None }
                }
                None => {
                    is_complete = false;
                    probe.scan(foot, ceiling, step, top_y, MAX_STEP * size)
                }
            };
            if let Some(wall) = scan.wall {
                if wall.top - foot.y > MIN_WALL * size {
                    outline.extents[way.slot()] = wall.distance as f32;
                    outline.tilts[way.slot()] = wall.tilt.clamp(-2.0, 2.0) as f32;
                }
                if wall.body != cell.body {
                    let contact = WallContact { index: id.index, way, top: self.height(wall.top), body: wall.body };
                    self.tiles[id.tile].walls.push(contact);
                }
            }
            for mut passage in scan.passages {
                passage.target.take_if(|span| span.body != cell.body && self.is_vessel(span, foot.y, world));
                let Some(mut link) = self.connect(id, cell, way, &passage, world) else { continue };
                if passage.target.is_none() {
                    let (lip, outward) = probe.lip(foot.with_y(passage.sill), step);
                    (link.lip, link.outward) = (lip as f32, outward.xz().as_vec2());
                    if scan.wall.is_none() && link.sill == cell.ground {
                        let ahead = way.offset().as_vec2();
                        outline.extents[way.slot()] = link.lip;
                        outline.tilts[way.slot()] = (-link.outward.dot(ahead.perp()) / link.facing()).clamp(-2.0, 2.0);
                    }
                }
                if let Some(old) = old_links.iter().find(|old| old.way == way && (old.sill - link.sill).abs() < 0.05) {
                    (link.speed, link.flow) = (old.speed, old.flow);
                }
                self.tiles[id.tile].links.push(link);
            }
        }
        self.set_outline(id, outline);
        self.cover_height(id.tile, top.min(cell.ceiling));
        self.note_reshaped(id.tile);
        is_complete
    }

    /// Whether water that comes to a span from a floor at `height` is poured onto a body that moves, such as a wheel or a
    /// bucket. It then goes on as parcels, which weigh on that body. One that lies in the bed is a part of the bed.
    fn is_vessel(&self, span: &Span, height: f64, world: &CollisionWorld) -> bool {
        let (size, Some(body)) = (self.rules.size, world.bodies.get(span.body)) else { return false };
        let is_lower = span.floor < height - CLEARANCE * size;
        let hangs_below = body.bounds.mins.y < height - (2.0 * size).max(0.3 * body.extent());
        (body.surface.is_pushed && (is_lower || hangs_below)) || (body.surface.is_animated && is_lower)
    }

    /// Opens an ordinary face, or else returns the link that a passage needs.
    fn connect(
        &mut self,
        id: CellId,
        cell: &Cell,
        way: Way,
        passage: &Passage,
        world: &CollisionWorld,
    ) -> Option<Link> {
        let (size, column) = (self.constants.size, self.tiles[id.tile].column(id.index) + way.offset());
        let sill = if (self.height(passage.sill) - cell.ground).abs() < 1e-4 {
            cell.ground
        } else {
            self.height(passage.sill)
        };
        let mut link = Link::new(id.index, way, sill, self.height(passage.lintel), passage.share as f32);
        let next = match passage.target {
            Some(span) => {
                let (kept, is_soaked) = self.kept_by(span.body, world);
                link.onto = (span.body != cell.body).then_some(span.body);
                if kept == 0.0 {
                    return Some(Link { target: if is_soaked { Target::Soaked } else { Target::Gone }, ..link });
                }
                let Some(next) = self.cell_for(column, &span, Some(id)) else {
                    return Some(Link { target: Target::NoCells, ..link });
                };
                next
            }
            None => {
                let height = sill + CLEARANCE as f32 * size;
                let mut spans = self.tiles.spans(column);
                let Some((next, _)) = spans.find(|(_, other)| (other.ground..other.ceiling).contains(&height)) else {
                    return Some(link);
                };
                next
            }
        };
        let other = *self.tiles.cell(next)?;
        link.target = Target::Cell(next);
        link.is_brink = passage.target.is_none();
        link.onto = (other.body != cell.body).then_some(other.body);
        link.kept = link.onto.map_or(1.0, |body| self.kept_by(body, world).0);
        let is_plain = link.onto.is_none() || (link.kept == 1.0 && self.kept_by(cell.body, world).0 == 1.0);
        let floors = cell.ground.max(other.ground);
        link.is_beside = self.tiles.beside(id, way) == Some(next);
        link.is_face = is_plain && link.is_beside && sill <= floors + 2.0 * CLEARANCE as f32 * size;

        // A brink that was found first had nothing below it.
        let (near, back) = (|link: &&mut Link| (link.sill - sill).abs() < size, way.opposite());
        let facing = self.tiles[next.tile].links.iter_mut().filter(|it| (it.index, it.way) == (next.index, back));
        if let Some(brink) = facing.filter(near).find(|it| it.target == Target::Air) {
            *brink = Link {
                target: Target::Cell(id),
                is_brink: true,
                is_face: link.is_face,
                is_beside: link.is_beside,
                ..*brink
            };
        }

        let room = (cell.ceiling - cell.ground).max(other.ceiling - other.ground);
        let is_narrow = link.lintel < f32::MAX && link.lintel - sill < NARROWING * room;
        let is_steep = (cell.ground - other.ground).abs() > MAX_STEP as f32 * size;
        if !link.is_face || link.is_brink || is_narrow || is_steep || link.onto.is_some() {
            return Some(link);
        }
        for (end, side) in [(id, way), (next, back)] {
            self.tiles[end.tile].slot(end.index).iter_mut().for_each(|cell| cell.shares[side.slot()] = link.share);
        }
        self.open_face(id, way, link.share);
        None
    }

    /// Sets the open share of a face, which is narrowed by the walls along it.
    pub(super) fn open_face(&mut self, id: CellId, way: Way, share: f32) {
        let Some(next) = self.tiles.beside(id, way) else { return };
        let across = |id| self.tiles.cell(id).map_or(0.0, |cell| cell.outline.width(1 - way.axis()).clamp(0.25, 1.5));
        let width = share * across(id).min(across(next));
        for (end, side) in [(id, way), (next, way.opposite())] {
            let tile = &mut self.tiles[end.tile];
            tile.state.width[way.axis()][side.face(end.index)] = width;
            tile.upload = Upload::Unpacked;
        }
    }

    fn set_outline(&mut self, id: CellId, outline: Outline) {
        let tile = &mut self.tiles[id.tile];
        let Some(cell) = tile.slot(id.index).as_mut().filter(|cell| cell.outline != outline) else { return };
        cell.outline = outline;
        let shares = cell.shares;
        tile.state.inverse_area[id.index] = outline.area().recip();
        tile.state.refresh(id.index, &self.constants);
        for way in Way::ALL.into_iter().filter(|way| shares[way.slot()] > 0.0) {
            self.open_face(id, way, shares[way.slot()]);
        }
    }

    /// The cell of a span, which is made if need be: in the layer of the cell that water comes `from`, if that has room.
    pub(super) fn cell_for(&mut self, column: IVec2, span: &Span, from: Option<CellId>) -> Option<CellId> {
        if self.tile_count() == 0 {
            self.origin.y = span.floor;
        }
        let (ground, tolerance) = (self.height(span.floor), 0.3 * self.constants.size);
        if let Some((id, _)) = self.tiles.spans(column).find(|(_, cell)| (cell.ground - ground).abs() < tolerance) {
            return Some(id);
        }
        let (key, index) = (key_of(column), index_of(column));
        let mut layers = from.map(|from| self.tiles[from.tile].layer).into_iter().chain(0..MAX_LAYERS);
        let is_free =
            |layer: &u8| self.tiles.in_layer(key, *layer).is_none_or(|id| self.tiles[id].cell(index).is_none());
        let layer = layers.find(is_free)?;
        let id = CellId { tile: self.tiles.in_layer(key, layer).or_else(|| self.add_tile(key, layer))?, index };
        let spill = from.and_then(|from| self.tiles.cell(from)).map_or(f32::MIN, |cell| cell.spill);
        let outline = Outline::default();
        *self.tiles[id.tile].slot(index) = Some(Cell {
            ground,
            ceiling: f32::MAX,
            body: span.body,
            outline,
            shares: [0.0; 4],
            scanned_to: None,
            spill,
        });
        self.set_span(id, span);
        if let Some(from) = from.filter(|_| self.tiles[id.tile].feeders.is_empty()) {
            self.pass_feeders(from.tile, id.tile);
        }
        Some(id)
    }

    /// Gives a cell a floor and a ceiling. Its sides have to be found anew.
    pub(super) fn set_span(&mut self, id: CellId, span: &Span) {
        let (ground, ceiling) = (self.height(span.floor), self.height(span.ceiling));
        let tile = &mut self.tiles[id.tile];
        let Some(cell) = tile.slot(id.index) else { return };
        let old_ground = std::mem::replace(&mut cell.ground, ground);
        (cell.ceiling, cell.body, cell.scanned_to) = (ceiling, span.body, None);
        if !tile.floors.contains(&span.body) {
            tile.floors.push(span.body);
        }
        let is_covered = tile.drains.iter().any(|drain| drain.index == id.index);
        let state = &mut tile.state;
        if !is_covered || old_ground != ground {
            state.floor[id.index] = ground;
        }
        state.room[id.index] = (ceiling - state.floor[id.index]).max(1e-3);
        state.explore_at[id.index] = f32::MIN;
        state.refresh(id.index, &self.constants);
        self.cover_height(id.tile, ground);
        self.note_stale_covers(id.tile);
        self.note_reshaped(id.tile);
    }

    pub(super) fn note_reshaped(&mut self, id: TileId) {
        self.shape_revision += 1;
        let tile = &mut self.tiles[id];
        (tile.has_new_shape, tile.upload) = (true, Upload::Unpacked);
        self.note_edited(id);
    }

    fn add_tile(&mut self, key: IVec2, layer: u8) -> Option<TileId> {
        self.spare_tiles = self.spare_tiles.checked_sub(1)?;
        let tiles = &mut self.tiles;
        let id = tiles.free.pop().unwrap_or_else(|| {
            tiles.all.push(None);
            tiles.low_edges.push(LowEdges::default());
            tiles.high_edges.push(HighEdges::default());
            tiles.all.len() - 1
        });
        let mut tile = Tile::new(key, layer);
        for way in Way::ALL {
            tile.neighbours[way.slot()] = tiles.in_layer(key + way.offset(), layer);
            if let Some(other) = tile.neighbours[way.slot()] {
                tiles[other].neighbours[way.opposite().slot()] = Some(id);
            }
        }
        tiles.all[id] = Some(tile);
        tiles.by_key.entry(key).or_default().push(id);
        self.has_new_layout = true;
        self.wake(id);
        Some(id)
    }

    /// Drops a tile. Its water is gone.
    pub(super) fn remove_tile(&mut self, id: TileId) {
        let key = self.tiles[id].key;
        let around = self.tiles.around(key);
        around.iter().for_each(|&other| self.wake(other));
        let cells: Vec<usize> = self.tiles[id].cells().map(|(index, _)| index).collect();
        let has_layers = around.iter().any(|&other| self.tiles[other].layer != self.tiles[id].layer);
        for index in cells {
            let local = self.tiles[id].column(index) - key * SIDE as i32;
            if has_layers || local.min_element() == 0 || local.max_element() == SIDE as i32 - 1 {
                self.disconnect(CellId { tile: id, index });
            }
        }
        let on_its_way: f64 =
            self.inlets.extract_if(.., |inlet| inlet.cell.tile == id).map(|inlet| inlet.volume()).sum();
        self.outflow.gone += (self.tiles[id].all_water(self.time) + on_its_way) * self.cell_area();
        for list in [&mut self.awake, &mut self.edited, &mut self.uncovered] {
            list.retain(|other| *other != id);
        }
        let tiles = &mut self.tiles;
        let Some(tile) = tiles.all[id].take() else { return };
        for way in Way::ALL {
            if let Some(other) = tile.neighbours[way.slot()] {
                tiles[other].neighbours[way.opposite().slot()] = None;
            }
        }
        (tiles.low_edges[id], tiles.high_edges[id]) = Default::default();
        tiles.free.push(id);
        if let Some(layers) = tiles.by_key.get_mut(&key) {
            layers.retain(|other| *other != id);
            if layers.is_empty() {
                tiles.by_key.remove(&key);
            }
        }
        self.freed_patches.extend(tile.patch);
        self.has_new_layout = true;
        self.shape_revision += 1;
    }

    /// Shuts a cell's faces and the links into it. It and the cells beside it have to be scanned again.
    pub(super) fn disconnect(&mut self, id: CellId) {
        let column = self.tiles[id.tile].column(id.index);
        for way in Way::ALL {
            self.open_face(id, way, 0.0);
            let own_layer = self.tiles.beside(id, way);
            let others: Vec<CellId> = self.tiles.spans(column + way.offset()).map(|(other, _)| other).collect();
            for other in others {
                let tile = &mut self.tiles[other.tile];
                for link in tile.links.iter_mut().filter(|link| link.target == Target::Cell(id)) {
                    link.target = Target::Shut;
                }
                tile.state.explore_at[other.index] = f32::MIN;
                if let Some(cell) = tile.slot(other.index) {
                    cell.scanned_to = None;
                    cell.shares[way.opposite().slot()] *= f32::from(own_layer != Some(other));
                }
            }
        }
        self.tiles[id.tile].slot(id.index).iter_mut().for_each(|cell| cell.shares = [0.0; 4]);
    }
}
