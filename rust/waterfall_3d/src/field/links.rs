//! The ways by which water leaves a cell that are not ordinary faces. Each leads one way only.

use glam::{DVec3, Vec2, Vec3Swizzles};
use smallvec::SmallVec;

use super::Field;
use super::kernel::{Constants, MAX_OUTFLOW};
use super::tile::{CellId, Tile, TileId, Way};
use crate::stream::{Nozzle, Sink, StreamId};
use crate::{BodyId, EmitterId, FIXED_DT, SKIN};

/// Of a broad weir: (2/3)^1.5.
const WEIR_COEFFICIENT: f32 = 0.5443;
/// Of a sharp-edged hole.
const ORIFICE_COEFFICIENT: f32 = 0.6;
/// The share of its velocity head that water loses in a link that is not a hole.
const MINOR_LOSS: f32 = 0.05;
/// In cells. Water falls freely over a brink when the water below is at least this far down.
pub const MIN_FALL: f32 = 1.2;

/// Where a link leads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Cell(CellId),
    /// Over a brink, with no cell known below it.
    Air,
    /// Onto a body that soaks it all up.
    Soaked,
    /// Onto a body that does not catch it.
    Gone,
    /// To where the world has no cells left for it.
    NoCells,
    /// Nowhere, until its cell is scanned again.
    Shut,
}

#[derive(Clone, Copy)]
pub struct Link {
    pub index: usize,
    pub way: Way,
    pub sill: f32,
    pub lintel: f32,
    pub share: f32,
    pub target: Target,
    /// Whether its cell is far below the sill.
    pub is_brink: bool,
    /// Whether it is an ordinary face while it is drowned and has a free surface, and whether that is so now.
    pub is_face: bool,
    pub is_in_kernel: bool,
    /// Whether its cell is the next of the same layer, and whether one surface goes on over both.
    pub is_beside: bool,
    pub is_joined: bool,
    /// How far from the middle of the cell the ground ends, in cells.
    pub lip: f32,
    /// The way that this edge faces.
    pub outward: Vec2,
    /// The body that it leads onto, if that is another, and the share of the water that this does not soak up.
    pub onto: Option<BodyId>,
    pub kept: f32,
    pub speed: f32,
    /// In m²/s over a whole face.
    pub flow: f32,
}

/// A cell from which other water, or the end of its reach, takes a share each second.
#[derive(Clone, Copy)]
pub struct Drain {
    pub index: usize,
    pub rate: f32,
    pub outlet: Outlet,
    /// Since it was last handed on.
    pub taken: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outlet {
    Water(Sink),
    Reach,
    /// A hollow of a body that does not pool.
    Hollow,
}

/// The water that has gone over one brink, and how it last did.
pub struct Spill {
    index: usize,
    way: Way,
    pub volume: f64,
    /// From the middle of the cell at the origin's height, in metres.
    offset: glam::Vec3,
    sill: f32,
    velocity: Vec2,
    outward: Vec2,
    width: f32,
}

/// The m³ that have left a field other than by falls and into other water.
#[derive(Default)]
pub struct Outflow {
    pub absorbed: f64,
    pub gone: f64,
    /// The part of `gone` that the world had no cells for, and an emitter of it.
    pub without_cells: Option<(EmitterId, f64)>,
}

/// Water that a field hands on.
pub struct Handover {
    pub outlet: Outlet,
    pub emitter: EmitterId,
    pub volume: f64,
    pub point: DVec3,
    pub velocity: DVec3,
    /// The ground under it, unless the water is a film on a flat.
    pub bed: Option<BodyId>,
}

/// The falls that leave one tile.
pub struct Sheet {
    pub tile: TileId,
    pub stream: Option<StreamId>,
    pub feeders: SmallVec<[EmitterId; 2]>,
    pub nozzles: Vec<Option<Nozzle>>,
}

impl Link {
    pub fn new(index: usize, way: Way, sill: f32, lintel: f32, share: f32) -> Self {
        Self {
            index,
            way,
            sill,
            lintel,
            share,
            target: Target::Air,
            is_brink: false,
            is_face: false,
            is_in_kernel: false,
            is_beside: false,
            is_joined: false,
            lip: 0.5,
            outward: way.offset().as_vec2(),
            onto: None,
            kept: 1.0,
            speed: 0.0,
            flow: 0.0,
        }
    }

    pub fn cell(&self) -> Option<CellId> {
        if let Target::Cell(cell) = self.target { Some(cell) } else { None }
    }

    /// The share of its face's width that an edge at a slant has. The faces beside it have the rest.
    pub fn facing(&self) -> f32 {
        self.outward.dot(self.way.offset().as_vec2()).max(0.1)
    }

    /// The velocity of the water that comes to it.
    pub fn approach(&self, tile: &Tile) -> Vec2 {
        let along = |axis: usize| {
            let faces = [0, 1].map(|side| Way(2 * axis as u8 + side).face(self.index));
            let open = faces.iter().filter(|face| tile.state.width[axis][**face] > 0.0).count();
            faces.iter().map(|face| tile.state.velocity[axis][*face]).sum::<f32>() / open.max(1) as f32
        };
        Vec2::new(along(0), along(1))
    }

    /// Works out its speed and its flow. `tailwater` is the level beyond it.
    fn step(&mut self, tile: &Tile, tailwater: f32, constants: &Constants) {
        let Constants { dt, size, gravity, dry_depth, .. } = *constants;
        let (state, index) = (&tile.state, self.index);
        let sill = self.sill.max(state.floor[index]);
        let (over, gap) = (state.level[index] - sill - dry_depth, self.lintel - sill);
        if over <= 0.0 || gap <= 0.0 {
            (self.speed, self.flow) = (0.0, 0.0);
            return;
        }
        let oncoming = self.approach(tile).dot(self.outward);
        let approach = oncoming.max(0.0);
        let section = over.min(gap);
        let is_orifice = over > gap && gap < 0.7 * state.depth[index];
        let energy = over + (approach * approach / gravity).min(over) / 2.0;
        // Water that is faster than its waves does not feel the brink.
        let over_weir = (WEIR_COEFFICIENT * energy * (gravity * energy).sqrt()).max(over * approach);
        let contraction = if is_orifice { ORIFICE_COEFFICIENT } else { 1.0 };
        let free = over_weir.min(contraction * gap * (2.0 * gravity * (energy - section / 2.0)).sqrt()) / section;
        self.speed = match tailwater > sill {
            true => {
                let loss = if is_orifice { ORIFICE_COEFFICIENT.powi(-2) } else { MINOR_LOSS } / 2.0;
                let lag = if oncoming < 0.0 { oncoming - self.speed } else { (oncoming - self.speed).max(0.0) };
                let carried = (dt / size * oncoming.abs()).min(1.0) * lag;
                let pushed = self.speed + carried + dt / size * gravity * (state.head[index] - tailwater);
                (pushed / (1.0 + dt / size * loss * self.speed)).clamp(0.0, free)
            }
            false => free,
        };
        let width = tile.cell(index).map_or(1.0, |cell| cell.outline.width(1 - self.way.axis()));
        let supply = MAX_OUTFLOW * state.volume[index].max(0.0) * size / dt;
        self.flow = (self.speed * section.min(constants.max_depth) * self.share * width * self.facing()).min(supply);
    }
}

impl Field {
    /// Between the two halves of a step: moves the water that the kernel does not.
    pub(super) fn exchange(&mut self) {
        let has_exits = |id: &&TileId| !self.tiles[**id].links.is_empty() || !self.tiles[**id].drains.is_empty();
        let ids: SmallVec<[TileId; 64]> = self.awake.iter().chain(&self.draining).filter(has_exits).copied().collect();
        for id in ids {
            let mut links = std::mem::take(&mut self.tiles[id].links);
            links.iter_mut().for_each(|link| self.step_link(id, link));
            self.tiles[id].links = links;
            for drain in 0..self.tiles[id].drains.len() {
                let tile = &mut self.tiles[id];
                let drain = &mut tile.drains[drain];
                let (index, share) = (drain.index, (drain.rate * self.constants.dt).min(0.2));
                let taken = tile.state.volume[index].max(0.0) * share;
                drain.taken += f64::from(taken);
                self.give(id, index, -taken);
            }
        }
    }

    fn step_link(&mut self, id: TileId, link: &mut Link) {
        let (own, size) = (CellId { tile: id, index: link.index }, self.constants.size);
        let tile = &self.tiles[id];
        let level = tile.state.level[link.index];
        let beyond = link.cell().map(|next| (&self.tiles[next.tile].state, next.index));
        let tailwater = beyond.map_or(f32::MIN, |(state, index)| state.level[index]);
        let is_sliding = level.min(tailwater) > link.sill - MIN_FALL * size;
        link.is_joined =
            link.is_beside && is_sliding && (link.sill + self.wet_depth()..link.lintel).contains(&level.max(tailwater));
        if let Some((state, index)) = beyond.filter(|_| link.is_face) {
            let face = link.way.face(link.index);
            let was_open = tile.state.width[link.way.axis()][face] > 0.0;
            let is_gentle =
                (state.floor[index] - tile.state.floor[link.index]).abs() <= crate::probe::MAX_STEP as f32 * size;
            let is_drowned = level.min(tailwater) > link.sill + if was_open { -0.2 } else { 0.1 } * size;
            link.is_in_kernel =
                (is_gentle || is_drowned) && level.max(tailwater) < link.lintel + f32::from(was_open) * 0.1 * size;
            let along =
                [&tile.state.velocity, &tile.state.flux].map(|planes| planes[link.way.axis()][face] * link.way.sign());
            if link.is_in_kernel != was_open && tile.rest.is_awake {
                self.open_face(own, link.way, if link.is_in_kernel { link.share } else { 0.0 });
            }
            if was_open {
                [link.speed, link.flow] = along.map(|value| value.max(0.0));
                return;
            }
        }
        if link.target == Target::Shut {
            return;
        }
        let tile = &self.tiles[id];
        let pressure = link.cell().map_or(f32::MIN, |next| self.tiles[next.tile].state.head[next.index]);
        link.step(tile, pressure, &self.constants);
        if link.flow == 0.0 {
            return;
        }
        let volume = link.flow * self.constants.dt / size;
        let velocity = link.approach(tile).reject_from_normalized(link.outward) + link.outward * link.speed;
        let (foam, emitter) = (tile.state.foam[link.index], tile.feeders.first().map(|feeder| feeder.emitter));
        self.give(id, link.index, -volume);
        let cubic_metres = f64::from(volume) * self.cell_area();
        match link.target {
            Target::Cell(next) if !link.is_brink || tailwater > link.sill - MIN_FALL * size => {
                self.outflow.absorbed += cubic_metres * f64::from(1.0 - link.kept);
                let plunge = ((level - tailwater) / size).clamp(0.0, 1.0);
                self.inject(next, volume * link.kept, velocity, foam.max(plunge));
                self.wake_soon(next.tile);
                // The kernel moves no water through a shut face, but takes momentum from it.
                for (end, way) in [(own, link.way), (next, link.way.opposite())] {
                    let (tile, face) = (&mut self.tiles[end.tile], way.face(end.index));
                    if tile.rest.is_awake && tile.state.width[way.axis()][face] == 0.0 {
                        tile.state.velocity[way.axis()][face] += link.way.sign() * link.speed * link.share;
                    }
                }
            }
            Target::Cell(_) | Target::Air => self.spill(id, link, volume, velocity),
            Target::Soaked => self.outflow.absorbed += cubic_metres,
            Target::Gone | Target::Shut => self.outflow.gone += cubic_metres,
            Target::NoCells => {
                self.outflow.gone += cubic_metres;
                self.outflow.without_cells.get_or_insert((emitter.unwrap_or_default(), 0.0)).1 += cubic_metres;
            }
        }
    }

    /// Has a sleeping tile checked after each step, since water comes to it other than over its sides.
    pub(super) fn wake_soon(&mut self, id: TileId) {
        if !self.tiles[id].rest.is_awake && !self.draining.contains(&id) {
            self.draining.push(id);
        }
    }

    fn spill(&mut self, id: TileId, link: &Link, volume: f32, mut velocity: Vec2) {
        let Constants { size, gravity, .. } = self.constants;
        let (tile, outward) = (&mut self.tiles[id], link.way.offset().as_vec2());
        let section = tile.surface(link.index).min(link.lintel) - link.sill;
        // Over a brink, water is at least as fast as its waves. Out of a hole, it is faster than its mean speed.
        let jet = (2.0 * gravity * (tile.state.level[link.index] - link.lintel).max(0.0)).sqrt();
        let critical = (gravity * link.flow / (link.share * link.facing())).cbrt();
        velocity += link.outward * (critical.max(jet) - link.speed).max(0.0);
        let start = outward * link.lip * size + link.outward * SKIN as f32 / 4.0;
        let offset = start.extend(link.sill + (0.8 * section).max(section.min(SKIN as f32 / 2.0))).xzy();
        let known = tile.spills.iter().position(|spill| (spill.index, spill.way) == (link.index, link.way));
        let before = known.map_or(0.0, |lane| tile.spills[lane].volume);
        let (index, way, width) = (link.index, link.way, link.share * size * link.facing().max(0.75));
        let spill = Spill {
            index,
            way,
            volume: before + f64::from(volume),
            offset,
            sill: link.sill,
            velocity,
            outward: link.outward,
            width,
        };
        match known {
            Some(lane) => tile.spills[lane] = spill,
            None => tile.spills.push(spill),
        }
    }

    /// The water that has gone over brinks since the last call, which was a step of the streams ago.
    pub fn take_sheets(&mut self) -> Vec<Sheet> {
        let spills = |id: &&TileId| !self.tiles[**id].spills.is_empty();
        let ids: Vec<TileId> = self.awake.iter().chain(&self.draining).filter(spills).copied().collect();
        ids.into_iter().map(|id| self.take_sheet(id)).collect()
    }

    fn take_sheet(&mut self, id: TileId) -> Sheet {
        let tile = &self.tiles[id];
        let nozzle = |spill: &Spill| {
            let velocity = spill.velocity.as_dvec2().extend(0.0).xzy();
            let (heading, outward) = (velocity.normalize_or_zero(), spill.outward.as_dvec2().extend(0.0).xzy());
            let position = self.point(tile.column(spill.index), 0.0) + spill.offset.as_dvec3();
            let side = (heading + 0.5 * outward).normalize_or(outward).cross(DVec3::Y);
            Some(Nozzle {
                position,
                velocity,
                side,
                width: f64::from(spill.width),
                across: (position - self.origin).dot(outward.cross(DVec3::Y)),
                flow: spill.volume * self.cell_area() / FIXED_DT,
                froth: tile.state.foam[spill.index].into(),
                body: tile.cell(spill.index).map(|cell| cell.body),
                brink: self.origin.y + f64::from(spill.sill) - 0.3 * self.rules.size,
            })
            .filter(|nozzle| nozzle.flow > 0.0)
        };
        let nozzles: Vec<_> = tile.spills.iter().map(nozzle).collect();
        let feeders = tile.feeders.iter().map(|feeder| feeder.emitter).collect();
        let tile = &mut self.tiles[id];
        tile.spills.iter_mut().for_each(|spill| spill.volume = 0.0);
        let stream = tile.stream;
        // A brink keeps its lane for as long as any of them flows.
        if nozzles.iter().all(Option::is_none) {
            tile.spills.clear();
            tile.stream = None;
        }
        Sheet { tile: id, stream, feeders, nozzles }
    }

    pub fn set_stream(&mut self, tile: TileId, stream: StreamId) {
        self.tiles[tile].stream = Some(stream);
    }

    /// What the drains have taken since the last call.
    pub fn take_drained(&mut self) -> Vec<Handover> {
        let mut handovers: Vec<Handover> = Vec::new();
        let drains = |id: &&TileId| !self.tiles[**id].drains.is_empty();
        for id in self.awake.iter().chain(&self.draining).filter(drains).copied().collect::<Vec<_>>() {
            self.hand_over(id, &mut handovers);
        }
        handovers
    }

    fn hand_over(&mut self, id: TileId, handovers: &mut Vec<Handover>) {
        let first = handovers.len();
        let tile = &self.tiles[id];
        let emitter = tile.feeders.first().map(|feeder| feeder.emitter).unwrap_or_default();
        for &Drain { index, outlet, taken, .. } in tile.drains.iter().filter(|drain| drain.taken > 0.0) {
            let volume = taken * self.cell_area();
            // Another field takes the water cell by cell.
            let is_whole = !matches!(outlet, Outlet::Water(Sink::Field(_)));
            if let Some(known) = handovers[first..].iter_mut().find(|known| is_whole && known.outlet == outlet) {
                known.volume += volume;
                continue;
            }
            let is_flat = tile.heights[1] - tile.heights[0] < 4.5 * self.constants.size;
            let bed = tile
                .cell(index)
                .map(|cell| cell.body)
                .filter(|_| !is_flat || tile.summary.volume > 0.1 * tile.summary.wet_cells);
            let point = self.point(tile.column(index), tile.state.floor[index]);
            let velocity = tile.velocity(index).as_dvec2().extend(0.0).xzy();
            handovers.push(Handover { outlet, emitter, volume, point, velocity, bed });
        }
        self.tiles[id].drains.iter_mut().for_each(|drain| drain.taken = 0.0);
    }
}
