//! The shape of a hollow in which water stands level: a bucket's, or that of a lake that fills.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, DVec3, IVec2};
use rustc_hash::FxHashMap;

use crate::field::{Outline, Way};
use crate::probe::{Passage, Probe, Span};
use crate::{Aabb, AabbExt};

/// Heights that differ by less, in metres, are level.
const LEVEL: f64 = 0.002;
/// In cells. A cell reaches at most this far, to a wall.
const MAX_EXTENT: f64 = 1.25;

/// Columns in rows.
#[derive(Clone, Copy)]
pub struct Lattice {
    /// The middle of the column (0, 0).
    pub origin: DVec3,
    /// From one column to the next, along each axis. They are level, and the second is the first × y.
    pub steps: [DVec3; 2],
}

#[derive(Clone, Copy)]
pub struct BasinCell {
    pub column: IVec2,
    pub span: Span,
    pub outline: Outline,
}

/// A way out of a basin.
#[derive(Clone, Copy)]
pub struct Exit {
    /// The middle of the last column, at the height of its sill.
    pub point: DVec3,
    /// To the next one.
    pub step: DVec3,
    /// The level that water needs to get there and over it.
    pub level: f64,
}

/// What a flood does at a passage.
pub enum Verdict {
    Enter,
    /// Notes an exit, and goes on.
    Pass,
    /// Notes an exit, and ends there.
    Stop,
    /// Gives up.
    TooLarge,
}

pub struct Basin {
    pub lattice: Lattice,
    /// From the lowest floor up.
    pub cells: Vec<BasinCell>,
    pub exits: Vec<Exit>,
    by_column: FxHashMap<IVec2, usize>,
}

impl Lattice {
    pub fn point(&self, column: IVec2, height: f64) -> DVec3 {
        (self.origin + self.steps[0] * f64::from(column.x) + self.steps[1] * f64::from(column.y)).with_y(height)
    }

    pub fn step(&self, way: Way) -> DVec3 {
        self.steps[way.axis()] * f64::from(way.sign())
    }

    /// A point's place, in columns.
    pub fn place(&self, point: DVec3) -> DVec2 {
        DVec2::from(self.steps.map(|step| (point - self.origin).dot(step) / step.length_squared()))
    }
}

impl Basin {
    /// Floods from a span of the column (0, 0) up to `top`, the lowest passage first. `judge` is given the column that
    /// each leads to, and the level so far. `None` if it gives up.
    pub fn flood(
        probe: &Probe,
        lattice: Lattice,
        (first, top): (Span, f64),
        mut judge: impl FnMut(IVec2, &Passage, f64) -> Verdict,
    ) -> Option<Self> {
        let cell = |column, span| BasinCell { column, span, outline: Outline::default() };
        let mut basin =
            Self { lattice, cells: vec![cell(IVec2::ZERO, first)], exits: Vec::new(), by_column: Default::default() };
        basin.by_column.insert(IVec2::ZERO, 0);
        // Each is a side of a cell, with its passage, or with none if it has to be scanned.
        let mut sides: Vec<(usize, Way, f64, Option<Passage>)> = Way::ALL.map(|way| (0, way, first.floor, None)).into();
        let key = |height: f64, column: IVec2, side: usize| {
            Reverse(((height / LEVEL).round() as i64, Reverse(column.length_squared()), side))
        };
        let mut frontier: BinaryHeap<_> = (0..4).map(|side| key(first.floor, IVec2::ZERO, side)).collect();
        let (mut level, mut held) = (first.floor, 1);
        while let Some(Reverse((.., side))) = frontier.pop() {
            let (from, way, height, passage) = sides[side];
            let (own, step) = (basin.cells[from], lattice.step(way));
            let column = own.column + way.offset();
            if basin.by_column.contains_key(&column) {
                continue;
            }
            let foot = lattice.point(own.column, own.span.floor);
            let Some(passage) = passage else {
                let reach = (height + probe.size.max(height - foot.y)).min(top);
                let found = probe.scan(foot, own.span.ceiling, step, reach, top - foot.y).passages.first().copied();
                if found.is_some() || reach < top.min(own.span.ceiling) {
                    let height = found.map_or(reach, |passage| passage.sill);
                    sides[side] = (from, way, height, found);
                    frontier.push(key(height, column, side));
                }
                continue;
            };
            if height > level + LEVEL {
                (level, held) = (height, basin.cells.len());
            }
            let exit = Exit { point: foot.with_y(height), step, level };
            match (judge(column, &passage, level), passage.target) {
                (Verdict::TooLarge, _) => return None,
                (Verdict::Enter, Some(span)) => {
                    basin.by_column.insert(column, basin.cells.len());
                    for way in Way::ALL {
                        frontier.push(key(span.floor, column + way.offset(), sides.len()));
                        sides.push((basin.cells.len(), way, span.floor, None));
                    }
                    basin.cells.push(cell(column, span));
                }
                (Verdict::Pass, _) => basin.exits.push(exit),
                _ => {
                    basin.exits.push(exit);
                    // What was entered after the last rim is outside it.
                    basin.cells.truncate(held);
                    break;
                }
            }
        }
        basin.cells.sort_by(|one, other| one.span.floor.total_cmp(&other.span.floor));
        basin.by_column = basin.cells.iter().enumerate().map(|(index, cell)| (cell.column, index)).collect();
        Some(basin)
    }

    /// Has the cells at its edge reach to the walls, as those stand half-way up to `level`.
    pub fn find_walls(&mut self, probe: &Probe, level: f64, is_within: impl Fn(IVec2) -> bool) {
        for index in 0..self.cells.len() {
            let BasinCell { column, span, .. } = self.cells[index];
            let from = self.lattice.point(column, span.floor.midpoint(level.min(span.ceiling)));
            for way in Way::ALL.into_iter().filter(|_| span.floor < level) {
                if self.cell(column + way.offset()).is_some_and(|next| next.span.floor < level - LEVEL) {
                    continue;
                }
                let hit = probe.cast(from, from + self.lattice.step(way) * MAX_EXTENT);
                let extent = hit.map_or(0.5, |hit| hit.time_of_impact * MAX_EXTENT) as f32;
                self.cells[index].outline.extents[way.slot()] =
                    if is_within(column + way.offset()) { extent } else { extent.min(0.5) };
            }
        }
    }

    pub fn cell(&self, column: IVec2) -> Option<&BasinCell> {
        Some(&self.cells[*self.by_column.get(&column)?])
    }

    pub fn translate(&mut self, offset: DVec3) {
        self.lattice.origin += offset;
        self.exits.iter_mut().for_each(|exit| (exit.point, exit.level) = (exit.point + offset, exit.level + offset.y));
        for BasinCell { span, .. } in &mut self.cells {
            (span.floor, span.ceiling) = (span.floor + offset.y, span.ceiling + offset.y);
        }
    }

    fn area(&self, cell: &BasinCell) -> f64 {
        f64::from(cell.outline.width(0) * cell.outline.width(1))
            * self.lattice.steps[0].length()
            * self.lattice.steps[1].length()
    }

    /// Its lowest point.
    pub fn bottom(&self) -> DVec3 {
        self.lattice.point(self.cells[0].column, self.cells[0].span.floor)
    }

    pub fn bounds(&self, level: f64) -> Aabb {
        let floors = Aabb::enclosing(self.cells.iter().map(|cell| self.lattice.point(cell.column, cell.span.floor)));
        let margin = (self.lattice.steps[0].abs() + self.lattice.steps[1].abs()) * MAX_EXTENT;
        Aabb::new(floors.mins - margin, (floors.maxs + margin).with_y(level.max(floors.mins.y)))
    }

    pub fn volume_at(&self, level: f64) -> f64 {
        self.cells.iter().map(|cell| self.area(cell) * (level - cell.span.floor).max(0.0)).sum()
    }

    /// The level of that much water.
    pub fn level_of(&self, mut volume: f64) -> f64 {
        let (mut level, mut area) = (self.cells[0].span.floor, 0.0);
        for cell in &self.cells {
            let layer = area * (cell.span.floor - level);
            if layer > volume {
                break;
            }
            (volume, level, area) = (volume - layer, cell.span.floor, area + self.area(cell));
        }
        level + volume / area.max(1e-6)
    }

    /// The centre of the water up to `level`.
    pub fn center_at(&self, level: f64) -> DVec3 {
        let moment = |cell: &BasinCell| {
            let ([west, east, south, north], floor) = (cell.outline.extents.map(f64::from), cell.span.floor);
            let shift = (self.lattice.steps[0] * (east - west) + self.lattice.steps[1] * (north - south)) / 2.0;
            (self.lattice.point(cell.column, floor.midpoint(level)) + shift)
                * self.area(cell)
                * (level - floor).max(0.0)
        };
        let center = self.cells.iter().map(moment).sum::<DVec3>() / self.volume_at(level);
        if center.is_finite() { center } else { self.bottom() }
    }

    /// The floor under a point that is within its sides, and not below that floor.
    pub fn floor_under(&self, point: DVec3) -> Option<f64> {
        let place = self.lattice.place(point).clamp_length_max(1e6);
        let tolerance = 0.02 + 0.3 * self.lattice.steps[0].length();
        [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].into_iter().find_map(|corner| {
            let cell = self.cell(place.floor().as_ivec2() + corner)?;
            let is_within = cell.outline.contains((place - cell.column.as_dvec2()).as_vec2());
            (is_within && (cell.span.floor - tolerance..cell.span.ceiling).contains(&point.y))
                .then_some(cell.span.floor)
        })
    }
}
