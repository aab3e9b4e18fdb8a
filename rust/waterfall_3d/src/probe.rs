//! Measures the open space over a lattice of columns by casts: floors, ceilings, and the passages between neighbours.

use glam::DVec3;
use smallvec::SmallVec;

use crate::collision::{CollisionBody, CollisionWorld, RayHit, WorldQuery};
use crate::{Aabb, BodyId};

/// In cells. Ground that drops by more than this over one cell, 50°, is a brink.
pub const MAX_STEP: f64 = 1.2;
/// In cells. Level casts run this far above a floor, so a lower ridge is no sill.
pub const CLEARANCE: f64 = 0.08;
/// In metres. A ceiling that is higher is not looked for.
pub const MAX_HEADROOM: f64 = 30.0;
/// A surface whose normal points up or down less than this is a wall.
const WALL_NORMAL_Y: f64 = 0.3;
/// In cells: where the ways through a face are tried, beside its middle.
const SIDE_PATHS: [f64; 4] = [-0.4, -0.2, 0.2, 0.4];
const BISECTIONS: usize = 6;
/// However deep the water is, a face is tried at about so many heights.
const MAX_CLIMBS: f64 = 24.0;

/// The open space of a column, from a floor to the next ceiling.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub floor: f64,
    pub ceiling: f64,
    pub body: BodyId,
}

/// An opening from one column's span toward the next column.
#[derive(Clone, Copy, Debug)]
pub struct Passage {
    pub sill: f64,
    pub lintel: f64,
    /// How much of the face's width is open.
    pub share: f64,
    /// `None` if the ground drops away there.
    pub target: Option<Span>,
}

/// What stops water at the floor of a span.
#[derive(Clone, Copy, Debug)]
pub struct Wall {
    /// From the middle of the column, in cells.
    pub distance: f64,
    /// How much that distance grows for each cell to the side, toward `step × y`.
    pub tilt: f64,
    pub top: f64,
    pub body: BodyId,
}

/// One side of a span.
#[derive(Default)]
pub struct Scan {
    /// From the lowest up.
    pub passages: SmallVec<[Passage; 2]>,
    pub wall: Option<Wall>,
}

/// Casts against what holds water back.
pub struct Probe<'a> {
    pub view: WorldQuery<'a>,
    /// The width of a cell.
    pub size: f64,
    pub solids: Solids,
    /// A floor that every column has, with no body.
    pub bottom: Option<f64>,
}

/// Which bodies a [`Probe`] meets. Those that wade hold no water back.
#[derive(Clone, Copy)]
pub enum Solids {
    /// All but the rigid bodies that are smaller than a cell.
    Large,
    /// All, and this one even if it wades.
    With(BodyId),
    /// No rigid body.
    Level,
}

impl<'a> Probe<'a> {
    /// For casts within `bounds`, or anywhere.
    pub fn new(world: &'a CollisionWorld, bounds: Option<Aabb>, mask: u32, size: f64, solids: Solids) -> Self {
        let view = bounds.map_or_else(|| world.view_all(mask), |bounds| world.view(bounds, mask));
        Self { view, size, solids, bottom: None }
    }

    fn is_solid(&self, id: BodyId, body: &CollisionBody) -> bool {
        let surface = body.surface;
        match self.solids {
            Solids::Large => !surface.wades && (!surface.is_pushed || body.extent() > self.size),
            Solids::With(holder) => !surface.wades || id == holder,
            Solids::Level => surface.is_fixed(),
        }
    }

    pub fn cast(&self, from: DVec3, to: DVec3) -> Option<RayHit> {
        self.view.cast(from, to, |id, body| self.is_solid(id, body))
    }

    pub fn is_in_solid(&self, point: DVec3) -> bool {
        self.view.body_containing(point, |id, body| self.is_solid(id, body)).is_some()
    }

    /// The span that a point is in, if its floor is at most `depth` below it.
    pub fn span_at(&self, point: DVec3, depth: f64) -> Option<Span> {
        let (floor, body) = match self.cast(point, point.with_y(self.bottom.unwrap_or(point.y - depth))) {
            Some(hit) => (hit.point.y, hit.body),
            None => (self.bottom?, BodyId::default()),
        };
        Some(Span { floor, ceiling: self.ceiling_over(point), body })
    }

    pub fn ceiling_over(&self, point: DVec3) -> f64 {
        self.cast(point, point + DVec3::Y * MAX_HEADROOM).map_or(f64::INFINITY, |hit| hit.point.y)
    }

    /// The span of the next column, if there is only gentle terrain, which has no walls and no ceilings.
    pub fn step_over_terrain(&self, foot: DVec3, step: DVec3) -> Option<Span> {
        let rise = DVec3::Y * MAX_STEP * self.size;
        let hit = self.cast(foot + step + rise, foot + step - rise)?;
        Some(Span { floor: hit.point.y, ceiling: f64::INFINITY, body: hit.body })
    }

    /// Looks from `foot`, the floor of a span, toward the column at `foot + step`, up to the height `top`. Ground that
    /// is more than `max_drop` below a sill is not looked for.
    pub fn scan(&self, foot: DVec3, ceiling: f64, step: DVec3, top: f64, max_drop: f64) -> Scan {
        let clearance = (CLEARANCE * self.size).min((ceiling - foot.y) / 2.0);
        let top = top.max(foot.y + clearance).min(ceiling - clearance / 4.0);
        let stride = (0.75 * self.size).max((top - foot.y) / MAX_CLIMBS);
        let is_open = |height: f64| self.is_open(foot.with_y(height), step);
        let mut scan = Scan::default();
        let (mut height, mut shut) = (foot.y + clearance, None);
        loop {
            if !is_open(height) {
                if height >= top {
                    break;
                }
                shut = Some(height);
                height = (height + stride).min(top);
                continue;
            }
            let mut target = self.span_at(foot.with_y(height) + step, height - shut.unwrap_or(foot.y) + max_drop);
            let floors = target.map_or(foot.y, |target| target.floor.max(foot.y));
            let sill = match shut {
                Some(shut) if floors + clearance < shut || !is_open(floors + clearance) => {
                    bisect(shut, height, is_open)
                }
                _ => floors,
            };
            target.take_if(|target| self.bottom.is_none() && target.floor < sill - max_drop);
            let roof = target.map_or(ceiling, |target| target.ceiling.min(ceiling));
            let lintel = self.lintel(height, roof.min(top) - clearance / 4.0, stride, is_open).unwrap_or(roof);
            let share =
                self.share(foot.with_y(height.min(lintel).max(sill.midpoint(lintel.min(sill + self.size)))), step);
            scan.passages.push(Passage { sill, lintel, share, target });
            (height, shut) = (height.max(lintel) + clearance, Some(lintel));
            if height >= top {
                break;
            }
        }
        let wall_top = scan.passages.first().map_or(f64::INFINITY, |passage| passage.sill);
        if wall_top > foot.y + clearance {
            scan.wall = self.wall(foot + DVec3::Y * clearance, step, wall_top);
        }
        scan
    }

    fn wall(&self, from: DVec3, step: DVec3, top: f64) -> Option<Wall> {
        let hit = self.cast(from, from + step).filter(|hit| hit.normal.y.abs() < WALL_NORMAL_Y)?;
        let tilt = -hit.normal.dot(step.cross(DVec3::Y)) / hit.normal.dot(step).min(-1e-9);
        Some(Wall { distance: hit.time_of_impact, tilt, top, body: hit.body })
    }

    /// Where a passage that is open at `open` ends, if that is below `top`.
    fn lintel(&self, mut open: f64, top: f64, stride: f64, is_open: impl Fn(f64) -> bool) -> Option<f64> {
        let mut stride = stride;
        while open < top {
            let next = (open + stride).min(top);
            if !is_open(next) {
                return Some(bisect(next, open, is_open));
            }
            (open, stride) = (next, stride.max(2.0 * self.size));
        }
        None
    }

    fn is_open(&self, from: DVec3, step: DVec3) -> bool {
        self.cast(from, from + step).is_none_or(|hit| {
            hit.normal.y.abs() < WALL_NORMAL_Y && SIDE_PATHS.iter().any(|side| self.is_path_open(from, step, *side))
        })
    }

    /// A path joins the middles of both columns, so it cannot run beside a wall that parts them.
    fn is_path_open(&self, from: DVec3, step: DVec3, side: f64) -> bool {
        let bend = from + step / 2.0 + step.cross(DVec3::Y) * side;
        self.cast(from, bend).is_none() && self.cast(bend, from + step).is_none()
    }

    fn share(&self, from: DVec3, step: DVec3) -> f64 {
        let meets_wall = |side: f64| {
            let start = from + step.cross(DVec3::Y) * side;
            self.cast(start, start + step).is_some_and(|hit| hit.normal.y.abs() < WALL_NORMAL_Y)
        };
        if ![-0.4, 0.0, 0.4].into_iter().any(meets_wall) {
            return 1.0;
        }
        let sides = SIDE_PATHS.iter().filter(|side| self.is_path_open(from, step, **side)).count();
        (sides + usize::from(self.cast(from, from + step).is_none())).max(1) as f64 / (SIDE_PATHS.len() + 1) as f64
    }

    /// How far along `step` the ground ends that has its top at `sill`, in cells, and the way that its edge faces.
    pub fn lip(&self, sill: DVec3, step: DVec3) -> (f64, DVec3) {
        let (rise, ahead) = (DVec3::Y * CLEARANCE * self.size, step.normalize());
        let is_beyond = |along: f64| {
            let above = sill + step * along + rise;
            self.cast(above, above - 2.0 * rise - DVec3::Y * MAX_STEP * self.size * along).is_none()
        };
        // A slope that leads to the edge is not the edge.
        match self.cast(sill + step - rise, sill - rise).filter(|hit| hit.normal.y < MAX_STEP.hypot(1.0).recip()) {
            Some(hit) => (1.0 - hit.time_of_impact, hit.normal.with_y(0.0).normalize_or(ahead)),
            None => (bisect(0.0, 1.0, is_beyond), ahead),
        }
    }
}

/// The value between `fails` and `holds` from which on the test holds.
fn bisect(mut fails: f64, mut holds: f64, test: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..BISECTIONS {
        let middle = fails.midpoint(holds);
        if test(middle) { holds = middle } else { fails = middle }
    }
    holds
}
