//! Water that is not the waterfalls' own, in which they end.

use glam::{DVec2, DVec3, IVec2};

use crate::basin::{Basin, Exit, Lattice, Verdict};
use crate::collision::CollisionWorld;
use crate::outlet::Outlet;
use crate::probe::{Probe, Solids};
use crate::{Aabb, BoundingVolume, SKIN};

/// The most cells along a side of a lake's basin, and their least size.
const MAX_CELLS_ACROSS: f64 = 40.0;
const MIN_CELL_SIZE: f64 = 0.1;
/// How far outside a rim a wall counts as being on it.
const RIM_DEPTH: f64 = 0.6;
/// Walls may stand this much higher than the water ever does, and still be run over.
const MAX_RISE: f64 = 1.0;
/// Ground that holds less than this share of a lake's depth is no basin. The lake's own sides hold its water then.
const MIN_BASIN_DEPTH: f64 = 0.1;
const MAX_DROP: f64 = 20.0;

/// Standing water of any shape, which takes the falls and streams that reach it.
pub trait Lake {
    /// The box round its water.
    fn bounds(&self) -> Aabb;

    /// The height of its surface, if the point is within its sides and over its floor.
    fn surface_over(&self, point: DVec3) -> Option<f64>;
}

/// The top of a lake that fills.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rim {
    /// The middle of the surface when it is full.
    pub center: DVec3,
    /// Its own x axis, level and of unit length.
    pub heading: DVec3,
    /// Its extent along `heading`, and across that.
    pub size: DVec2,
    /// From its floor to its top.
    pub depth: f64,
    /// The point and the level direction in which it is to spill, in place of those that are found.
    pub spillway: Option<(DVec3, DVec3)>,
}

/// What the ground makes of a lake that fills.
pub(crate) struct LakeBed {
    pub basin: Basin,
    /// The level that it rises to.
    pub limit: f64,
    pub outlet: Option<Outlet>,
}

impl Rim {
    pub(crate) fn bounds(&self) -> Aabb {
        let half = (self.heading.abs() * self.size.x + self.heading.cross(DVec3::Y).abs() * self.size.y) / 2.0;
        Aabb::new(self.center - half - DVec3::Y * self.depth, self.center + half).loosened(2.0 * RIM_DEPTH)
    }

    /// Measures the ground within it, and finds the lowest way out.
    pub(crate) fn measure(&self, world: &CollisionWorld, mask: u32) -> LakeBed {
        let counts = (self.size / MIN_CELL_SIZE).floor().clamp(DVec2::ONE, DVec2::splat(MAX_CELLS_ACROSS));
        let (cell, top) = (self.size / counts, self.center.y);
        let steps = [self.heading * cell.x, self.heading.cross(DVec3::Y) * cell.y];
        let corner =
            Lattice { origin: self.center - (steps[0] * (counts.x - 1.0) + steps[1] * (counts.y - 1.0)) / 2.0, steps };
        let near = self.bounds().add_half_extents(DVec3::new(cell.max_element(), MAX_DROP, cell.max_element()));
        let mut probe = Probe::new(world, Some(near), mask, cell.min_element(), Solids::Level);
        probe.bottom = Some(top - self.depth);

        let seed = self.lowest_column(&probe, &corner, counts.as_ivec2());
        let lattice = Lattice { origin: corner.point(seed, top), steps };
        let is_within =
            |column: IVec2| (column + seed).cmpge(IVec2::ZERO).all() && (column + seed).cmplt(counts.as_ivec2()).all();
        let first = probe.span_at(lattice.origin - DVec3::Y * 1e-3, 0.0).expect("the probe has a bottom");
        let judge = |column, _: &_, _| if is_within(column) { Verdict::Enter } else { Verdict::Pass };
        let mut basin = Basin::flood(&probe, lattice, (first, top + MAX_RISE), judge).expect("it does not give up");
        basin.find_walls(&probe, top, is_within);

        let (view, widest) = (&probe.view, self.size.min_element());
        if let Some((point, outward)) = self.spillway {
            let outward = if self.is_inward(point, outward) { -outward } else { outward };
            return LakeBed { basin, limit: top, outlet: Some(Outlet::in_gap(view, point, outward, widest)) };
        }
        let Some(pass) = lowest_pass(&basin.exits, &probe, top) else {
            return LakeBed { basin, limit: top, outlet: None };
        };
        let is_held = pass.descends && pass.level > basin.bottom().y + MIN_BASIN_DEPTH * self.depth;
        let limit = if is_held { pass.level.min(top) } else { top };
        let point = (pass.exit.point + pass.exit.step / 2.0).with_y(limit.max(pass.level));
        LakeBed { basin, limit, outlet: Some(Outlet::in_gap(view, point, pass.exit.step.normalize(), widest)) }
    }

    /// Where the ground lies lowest. Where the lake's top is buried, none is found under it.
    fn lowest_column(&self, probe: &Probe, lattice: &Lattice, counts: IVec2) -> IVec2 {
        let columns = (0..counts.y).step_by(3).flat_map(|z| (0..counts.x).step_by(3).map(move |x| IVec2::new(x, z)));
        let floors = columns.chain([counts / 2]).filter_map(|column| {
            let top = lattice.point(column, self.center.y - 1e-3);
            let hit = probe.cast(top, top - DVec3::Y * (self.depth + MAX_RISE)).filter(|_| !probe.is_in_solid(top))?;
            let floor = hit.point.y.max(self.center.y - self.depth);
            Some(((floor / SKIN) as i64, (column - counts / 2).length_squared(), column.to_array()))
        });
        floors.min().map_or(counts / 2, |(.., column)| column.into())
    }

    /// Whether a point on or by the rim has the lake ahead of it and none behind.
    fn is_inward(&self, point: DVec3, way: DVec3) -> bool {
        let is_within = |point: DVec3| {
            let offset = point - self.center;
            let along = DVec2::new(offset.dot(self.heading), offset.dot(self.heading.cross(DVec3::Y)));
            along.abs().cmplt(self.size / 2.0).all()
        };
        let reach = way * RIM_DEPTH.min(self.size.min_element() / 2.0);
        is_within(point + reach) && !is_within(point - reach)
    }
}

/// A way out over the side of a lake.
#[derive(Clone, Copy)]
struct Pass {
    exit: Exit,
    /// The level that it needs, with the walls just outside.
    level: f64,
    /// The height of the ground outside, and whether that leads away.
    ground: f64,
    descends: bool,
}

/// The lowest pass. Of those that are as low, the middle one of those over the lowest ground.
fn lowest_pass(exits: &[Exit], probe: &Probe, top: f64) -> Option<Pass> {
    let pass = |&exit: &Exit| {
        let step = exit.step + exit.step.normalize() * RIM_DEPTH;
        let eye = exit.point + DVec3::Y * 1e-3;
        let scan = probe.scan(eye, probe.ceiling_over(eye), step, top + MAX_RISE, MAX_DROP);
        let level = scan.passages.first()?.sill.max(exit.level);
        let ground_at = |along: f64| {
            let above = (exit.point + step * along).with_y(level + (along - 1.0) * step.length() + SKIN);
            probe.cast(above, above - DVec3::Y * MAX_DROP).map_or(level - MAX_DROP, |hit| hit.point.y)
        };
        let ground = ground_at(1.0);
        Some(Pass { exit, level, ground, descends: ground < level - SKIN || ground_at(1.5) < level + SKIN / 2.0 })
    };
    let mut passes: Vec<Pass> = exits.iter().filter_map(pass).collect();
    let has_way_down = passes.iter().any(|pass| pass.descends);
    passes.retain(|pass| pass.descends || !has_way_down);
    for height in [|pass: &Pass| pass.level, |pass: &Pass| pass.ground] {
        let lowest = passes.iter().map(height).fold(f64::MAX, f64::min);
        passes.retain(|pass| height(pass) < lowest + SKIN);
    }
    let step = passes.first()?.exit.step;
    passes.retain(|pass| pass.exit.step == step);
    let middle = passes.iter().map(|pass| pass.exit.point).sum::<DVec3>() / passes.len() as f64;
    passes
        .into_iter()
        .min_by(|one, other| one.exit.point.distance(middle).total_cmp(&other.exit.point.distance(middle)))
}
