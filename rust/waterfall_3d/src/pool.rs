//! The level water that a body which can move holds, as a bucket does.

use glam::{DVec3, IVec2, Vec3Swizzles};
use setpiece_shaders::PATCH_SIDE;
use slotmap::new_key_type;

use crate::basin::{Basin, Lattice, Verdict};
use crate::collision::{Change, CollisionWorld};
use crate::field::Way;
use crate::outlet::Outlet;
use crate::patch::{Patch, PatchStore, pack_flow, pack_outline};
use crate::probe::{Probe, Solids};
use crate::{Aabb, BodyId, BoundingVolume, FIXED_DT, SKIN, is_usable_transform};

const MIN_CELL_SIZE: f64 = 0.04;
const MAX_CELL_SIZE: f64 = 8.0;
/// The most cells across a basin. That of a body that moves is found anew in each step.
const MAX_CELLS_ACROSS: i32 = PATCH_SIDE as i32;
const MAX_MOVING_CELLS_ACROSS: i32 = 10;
/// Ground that is this far below the water, beyond a rim, is somewhere else to run to.
const DROP: f64 = 0.1;
/// Streams find their way anew when its level has changed by this much.
const MIN_RISE: f64 = 0.005;
/// Of a broad weir, in m³/s for each metre of width at a head of one metre.
const WEIR_COEFFICIENT: f64 = 1.7;
/// Of a sharp-edged hole, in m³/s for each m² at a head of one metre: 0.6 √(2g).
const HOLE_COEFFICIENT: f64 = 2.66;
/// Pools whose levels are as close as this have met.
const MEETING_GAP: f64 = 0.03;
const MAX_OUTLET_WIDTH: f64 = 4.0;

new_key_type! {
    pub struct PoolId;
}

pub struct Pool {
    pub holder: BodyId,
    pub volume: f64,
    /// The m³ that floating bodies take up in it.
    pub displaced: f64,
    pub hollow: Hollow,
    pub level: f64,
    /// The level that streams go by.
    pub known_level: f64,
    pub is_disturbed: bool,
    /// For how many steps it has been empty.
    pub empty_steps: u32,
    /// Where it is drawn from, and whether it has changed since.
    pub patch: Option<u32>,
    pub needs_redraw: bool,
    mask: u32,
    /// How far above its bottom it reaches over rims into other hollows.
    joined_height: f64,
}

/// A pool's basin, as it was last found.
pub struct Hollow {
    pub basin: Basin,
    pub outlet: Option<Outlet>,
    /// The level at which it runs over.
    pub spill: f64,
    capacity: f64,
    bounds: Aabb,
    /// A little above its bottom, in the holder's space.
    seed: DVec3,
}

impl Hollow {
    /// `None` if the holder is gone, or holds no water there.
    fn find(
        world: &CollisionWorld,
        (holder, seed): (BodyId, DVec3),
        mask: u32,
        joined: f64,
        mut size: f64,
    ) -> Option<Self> {
        let body = world.bodies.get(holder).filter(|body| body.surface.pools && body.surface.catches != Some(false))?;
        let seed = is_usable_transform(&body.transform).then(|| body.transform.transform_point3(seed))?;
        // Along the holder's most level axis, so that the lattice fits a tank however that is turned.
        let axes = [0, 2, 1].map(|axis| body.transform.matrix3.col(axis).normalize_or_zero());
        let axis =
            axes.into_iter().reduce(|best, axis| if axis.y.abs() < best.y.abs() - 0.01 { axis } else { best })?;
        let heading = axis.with_y(0.0).normalize_or(DVec3::X);
        let max_across = if body.motion.is_some() { MAX_MOVING_CELLS_ACROSS } else { MAX_CELLS_ACROSS };
        let top = body.bounds.maxs.y + SKIN;
        loop {
            let near = Aabb::from_half_extents(seed, DVec3::splat(size * f64::from(max_across + 2)));
            let probe = Probe::new(world, Some(near.merged(&body.bounds)), mask, size, Solids::With(holder));
            let first = probe.span_at(seed, 2.0 * SKIN + size)?;
            let lattice = Lattice { origin: seed, steps: [heading * size, heading.cross(DVec3::Y) * size] };
            let mut window = [IVec2::ZERO; 2];
            let basin = Basin::flood(&probe, lattice, (first, top.max(seed.y + size)), |column, passage, level| {
                let stays = passage.target.is_some_and(|span| {
                    let is_ground = span.body != holder && world.bodies[span.body].is_ground();
                    !is_ground && (span.floor > level - DROP.max(0.5 * size) || level < first.floor + joined)
                });
                if !stays {
                    return Verdict::Stop;
                }
                window = [window[0].min(column), window[1].max(column)];
                if (window[1] - window[0]).max_element() < max_across { Verdict::Enter } else { Verdict::TooLarge }
            });
            match basin {
                Some(basin) => return Some(Self::of(basin, &probe, body.transform.inverse(), top)),
                None if size < MAX_CELL_SIZE => size *= 1.5,
                None => return None,
            }
        }
    }

    fn of(mut basin: Basin, probe: &Probe, to_holder: glam::DAffine3, top: f64) -> Self {
        let exit = basin.exits.first().copied();
        let ceilings = || basin.cells.iter().map(|cell| cell.span.ceiling).fold(f64::MIN, f64::max).min(top);
        let spill = exit.map_or_else(ceilings, |exit| exit.level);
        basin.find_walls(probe, spill, |_| true);
        let outlet = exit.map(|exit| {
            let lip = exit.point + exit.step * probe.lip(exit.point, exit.step).0;
            Outlet::in_gap(&probe.view, lip - DVec3::Y * SKIN / 2.0, exit.step.normalize(), MAX_OUTLET_WIDTH)
        });
        let seed = to_holder.transform_point3(basin.bottom() + DVec3::Y * SKIN / 2.0);
        Self { outlet, spill, capacity: basin.volume_at(spill), bounds: basin.bounds(spill), seed, basin }
    }

    fn cell_size(&self) -> f64 {
        self.basin.lattice.steps[0].length()
    }
}

impl Pool {
    pub fn new(world: &CollisionWorld, holder: BodyId, point: DVec3, mask: u32) -> Option<Self> {
        let seed = world.bodies.get(holder)?.transform.inverse().transform_point3(point);
        let hollow = Hollow::find(world, (holder, seed), mask, 0.0, MIN_CELL_SIZE)?;
        let bottom = hollow.basin.bottom().y;
        Some(Self {
            holder,
            volume: 0.0,
            displaced: 0.0,
            hollow,
            level: bottom,
            known_level: bottom,
            is_disturbed: false,
            empty_steps: 0,
            patch: None,
            needs_redraw: true,
            mask,
            joined_height: 0.0,
        })
    }

    pub fn translate(&mut self, offset: DVec3) {
        let hollow = &mut self.hollow;
        hollow.basin.translate(offset);
        hollow.bounds = hollow.bounds.translated(offset);
        hollow.outlet.iter_mut().for_each(|outlet| outlet.point += offset);
        [&mut self.level, &mut self.known_level, &mut hollow.spill].into_iter().for_each(|height| *height += offset.y);
    }

    pub fn room(&self) -> f64 {
        (self.hollow.capacity - self.displaced - self.volume).max(0.0)
    }

    /// Whether it was full before this much came.
    pub fn is_full_without(&self, inflow: f64) -> bool {
        self.volume - inflow >= 0.999 * self.hollow.capacity
    }

    pub fn bounds(&self) -> Aabb {
        self.hollow.bounds.loosened(2.0 * SKIN)
    }

    pub fn holds(&self, point: DVec3) -> bool {
        point.y <= self.known_level && self.hollow.basin.floor_under(point).is_some()
    }

    /// Whether water that stalls at the point would run into it.
    pub fn gathers(&self, point: DVec3) -> bool {
        point.distance(self.hollow.basin.bottom()) < 0.15
            || (point.y < self.hollow.spill + 3.0 * SKIN && self.hollow.basin.floor_under(point).is_some())
    }

    pub fn disturb(&mut self, change: &Change) {
        let matters = change.layers & self.mask != 0 && change.wader.is_none_or(|wader| wader == self.holder);
        self.is_disturbed |= matters && change.bounds.intersects(&self.hollow.bounds.loosened(self.hollow.cell_size()));
    }

    /// Whether this one runs over into `other`, which has risen as high; or `other` has risen over this one's bottom.
    pub fn has_met(&self, other: &Self) -> bool {
        let is_level = self.room() == 0.0 && other.volume > 0.0 && other.level > self.hollow.spill - MEETING_GAP;
        let beyond = self.hollow.outlet.map(|outlet| outlet.point + outlet.outward * self.hollow.cell_size());
        let runs_into_it = beyond.is_some_and(|beyond| other.hollow.basin.floor_under(beyond).is_some());
        (is_level && runs_into_it) || other.holds(self.hollow.basin.bottom() + DVec3::Y * 1e-3)
    }

    /// Returns false if no one basin can be found for both.
    pub fn take_in(&mut self, other: &Self, world: &CollisionWorld) -> bool {
        let bottom = other.hollow.basin.bottom() + DVec3::Y * SKIN;
        if self.hollow.basin.floor_under(bottom).is_none() {
            let joined = other.hollow.spill + MEETING_GAP - self.hollow.basin.bottom().y;
            let found =
                Hollow::find(world, (self.holder, self.hollow.seed), self.mask, joined, self.hollow.cell_size());
            let Some(hollow) =
                found.filter(|it| it.basin.floor_under(bottom).is_some() && it.spill > self.level - MEETING_GAP)
            else {
                return false;
            };
            self.joined_height = other.hollow.spill + MEETING_GAP - hollow.basin.bottom().y;
            self.hollow = hollow;
        }
        self.volume += other.volume;
        self.needs_redraw = true;
        true
    }

    /// Finds its basin anew. Returns false if its holder is gone, or no longer holds water.
    pub fn measure_again(&mut self, world: &CollisionWorld) -> bool {
        (self.is_disturbed, self.needs_redraw) = (false, true);
        let size = self.hollow.cell_size() / if self.hollow.basin.cells.len() < 20 { 1.5 } else { 1.0 };
        let place = (self.holder, self.hollow.seed);
        let found = Hollow::find(world, place, self.mask, self.joined_height, size.max(MIN_CELL_SIZE));
        found.map(|hollow| self.hollow = hollow).is_some()
    }

    /// What runs over in a step in which `inflow` has come. Its volume includes that.
    pub fn excess(&self, inflow: f64) -> f64 {
        let excess = (self.volume + self.displaced - self.hollow.capacity).clamp(0.0, self.volume);
        let Some(outlet) = self.hollow.outlet.filter(|_| excess > inflow * (1.0 + 1e-6)) else { return excess };
        let head = (self.hollow.basin.level_of(self.volume + self.displaced) - self.hollow.spill).clamp(SKIN, 1.0);
        let flow = (WEIR_COEFFICIENT * head).min(HOLE_COEFFICIENT * outlet.height) * head.sqrt();
        excess.min(inflow + outlet.width.max(0.2) * flow * FIXED_DT)
    }

    /// Works out its level. Returns whether that has changed.
    pub fn settle(&mut self, is_overflowing: bool) -> bool {
        let level = self.hollow.basin.level_of(self.volume + self.displaced).min(self.hollow.spill);
        self.empty_steps = if self.volume > 1e-9 || is_overflowing { 0 } else { self.empty_steps + 1 };
        let has_changed = (level - std::mem::replace(&mut self.level, level)).abs() > 1e-6;
        self.needs_redraw |= has_changed;
        has_changed
    }

    /// Returns whether streams have to be told of its level.
    pub fn announce(&mut self) -> bool {
        let change = (self.level - self.known_level).abs();
        let is_first_water = self.known_level < self.hollow.basin.bottom().y + MIN_RISE;
        let is_news = change > MIN_RISE || (change > 1e-6 && (is_first_water || self.room() == 0.0));
        self.known_level = if is_news { self.level } else { self.known_level };
        is_news
    }

    fn first_column(&self) -> IVec2 {
        self.hollow.basin.cells.iter().fold(IVec2::MAX, |first, cell| first.min(cell.column))
    }

    /// Writes its patch. `inlet` is where water enters it, with that flow.
    pub fn draw(&self, slot: u32, (inlet, flow): (DVec3, f64), store: &mut impl PatchStore) {
        let (basin, first) = (&self.hollow.basin, self.first_column());
        let bottom = basin.bottom().y;
        let place = |column: IVec2| ((column.y - first.y) * MAX_CELLS_ACROSS + column.x - first.x) as usize;
        let shape = store.shape(slot);
        shape[0].fill(f32::MAX.to_bits());
        for cell in &basin.cells {
            shape[0][place(cell.column)] = ((cell.span.floor - bottom) as f32).to_bits();
            [shape[1][place(cell.column)], shape[2][place(cell.column)]] = pack_outline(&cell.outline, false);
        }
        let (water, radius) = (store.water(slot), 0.03 + flow.cbrt());
        for cell in &basin.cells {
            let is_joined = |way: Way| basin.cell(cell.column + way.offset()).is_some();
            let joined = Way::ALL.into_iter().map(|way| u32::from(is_joined(way)) << way.0).sum();
            let offset = (basin.lattice.point(cell.column, 0.0) - inlet).xz();
            let stir = (-offset.length() / radius).exp() * (flow * 200.0).min(1.0);
            let velocity = (offset.normalize_or_zero() * stir * 0.6).as_vec2();
            water[0][place(cell.column)] = ((self.level.max(cell.span.floor) - bottom) as f32).to_bits();
            water[1][place(cell.column)] = pack_flow(velocity.to_array(), stir as f32, joined);
        }
    }

    /// Where its patch lies, carried along by the holder since its basin was found.
    pub fn patch(&self, world: &CollisionWorld) -> Option<Patch> {
        let basin = &self.hollow.basin;
        let carried = world.bodies.get(self.holder)?.transform.transform_point3(self.hollow.seed)
            - (basin.bottom() + DVec3::Y * SKIN / 2.0);
        Some(Patch {
            slot: self.patch?,
            corner: basin.lattice.point(self.first_column(), basin.bottom().y) + carried,
            step: basin.lattice.steps[0].xz().as_vec2(),
            dry_depth: 0.0,
            neighbours: [None; 8],
            bounds: self.bounds().translated(carried),
        })
    }
}
