//! The skin round a joint, shell by shell, and the lines in which planes cross it. Positions are about the joint.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec2, Vec3};

use crate::CutSide;
use crate::mesh::Shell;

/// Where a plane runs out of the bones that it may part, the rim follows their weights, and is ragged. That counts
/// this many times its length.
const RAGGED_COST: f32 = 2.0;
/// A line goes round a bone if it is in this many of 32 sectors. Long hair leaves more of them free.
const MIN_SECTORS: u32 = 28;

/// A point of the skin.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub position: Vec3,
    /// As [`CutClassifier::margins`](super::classifier::CutClassifier::margins) gives them.
    pub margins: Vec2,
}

/// The line across a triangle on which a value, given for each corner, is zero.
pub(super) fn contour(corners: &[Corner; 3], values: [f32; 3]) -> Option<[Corner; 2]> {
    let is_over = values.map(|value| value > 0.0);
    let lone = (0..3).find(|&n| is_over[n] != is_over[(n + 1) % 3] && is_over[n] != is_over[(n + 2) % 3])?;
    Some([(lone + 1) % 3, (lone + 2) % 3].map(|other| {
        let fraction = values[lone] / (values[lone] - values[other]);
        Corner {
            position: corners[lone].position.lerp(corners[other].position, fraction),
            margins: corners[lone].margins.lerp(corners[other].margins, fraction),
        }
    }))
}

pub(super) fn area([a, b, c]: [Vec3; 3]) -> f32 {
    (b - a).cross(c - a).length() / 2.0
}

/// How far round an axis some lines go.
pub(super) struct Sectors {
    to_axis: Quat,
    /// A bit for each sector that they pass.
    passed: u32,
    length: f32,
    /// Their distance from the axis, summed by length.
    moment: f32,
}

impl Sectors {
    pub fn about(axis: Vec3) -> Self {
        Self { to_axis: Quat::from_rotation_arc(axis, Vec3::Z), passed: 0, length: 0.0, moment: 0.0 }
    }

    pub fn add(&mut self, line: [Vec3; 2]) {
        let [from, to] = line.map(|end| (self.to_axis * end).truncate());
        let (start, turn) = (from.to_angle(), from.perp_dot(to).atan2(from.dot(to)));
        let [first, last] = [turn.min(0.0), turn.max(0.0)].map(|turn| ((start + turn + TAU) * 16.0 / PI) as u32);
        self.passed |= (first..=last).fold(0, |bits, sector| bits | 1 << (sector % 32));
        self.length += from.distance(to);
        self.moment += from.distance(to) * from.midpoint(to).length();
    }

    pub fn is_round(&self) -> bool {
        self.passed.count_ones() >= MIN_SECTORS
    }

    /// Their mean distance from the axis.
    pub fn radius(&self) -> f32 {
        self.moment / self.length
    }
}

/// The triangles of one shell that a cut at a joint may pass through.
pub(super) struct Layer {
    pub shell: Shell,
    /// The side that it goes to in one piece, unless nothing else is there to be cut.
    pub whole_side: Option<CutSide>,
    /// Whether it has a hole.
    is_open: bool,
    triangles: Vec<[Corner; 3]>,
    /// Where the flesh that a plane may part ends: toward the body, and toward the end of the limb.
    borders: [Vec<[Vec3; 2]>; 2],
    /// Where the skin itself ends, on the body and on the limb.
    hems: [Vec<[Vec3; 2]>; 2],
    /// The middle and the area of each triangle that the weights give to the limb.
    pub patches: Vec<(Vec3, f32)>,
}

impl Layer {
    pub fn new(shell: Shell, whole_side: Option<CutSide>) -> Self {
        Self {
            shell,
            whole_side,
            is_open: false,
            triangles: Vec::new(),
            borders: [Vec::new(), Vec::new()],
            hems: [Vec::new(), Vec::new()],
            patches: Vec::new(),
        }
    }

    pub fn add(&mut self, corners: [Corner; 3], is_on_limb: bool) {
        for (end, border) in self.borders.iter_mut().enumerate().filter(|_| self.whole_side.is_none()) {
            border.extend(contour(&corners, corners.map(|it| it.margins[end])).map(|line| line.map(|it| it.position)));
        }
        if corners.iter().any(|it| it.margins.x > 0.0) && corners.iter().any(|it| it.margins.y <= 0.0) {
            let positions = corners.map(|corner| corner.position);
            self.patches.extend(is_on_limb.then(|| (positions.iter().sum::<Vec3>() / 3.0, area(positions))));
            self.triangles.push(corners);
        }
    }

    /// An edge where the skin ends costs as a border does, or a plane would slip out through the end of a sleeve.
    pub fn add_hem(&mut self, ends: [Corner; 2], side: CutSide) {
        self.is_open = true;
        if self.whole_side.is_none() && parted_fraction(ends) > 0.0 {
            self.hems[side as usize].push(ends.map(|end| end.position));
        }
    }

    /// Whether it lies all round the axis, as a collar does and an eye does not.
    pub fn surrounds(&self, axis: Vec3) -> bool {
        let mut sectors = Sectors::about(axis);
        self.triangles.iter().any(|[a, b, c]| {
            [[a, b], [b, c]].into_iter().for_each(|edge| sectors.add(edge.map(|end| end.position)));
            sectors.is_round()
        })
    }

    /// Whether it is closed and the axis runs through it, as through a ball and not through a collar.
    pub fn is_solid(&self, axis: Vec3) -> bool {
        self.piercings(axis).next().is_some()
    }

    /// Whether it is solid at a distance along the axis.
    pub fn encloses(&self, axis: Vec3, offset: f32) -> bool {
        let nearest = self.piercings(axis).min_by(|a, b| (a.0 - offset).abs().total_cmp(&(b.0 - offset).abs()));
        nearest.is_some_and(|(distance, is_exit)| is_exit == (distance > offset))
    }

    /// Each distance at which the axis passes through it, with whether it comes out there. An open shell has none.
    fn piercings(&self, axis: Vec3) -> impl Iterator<Item = (f32, bool)> {
        self.triangles.iter().filter(|_| !self.is_open).filter_map(move |corners| {
            let [a, b, c] = corners.map(|corner| corner.position);
            let turns = [[a, b], [b, c], [c, a]].map(|[from, to]| from.cross(to).dot(axis));
            let outward = (c - a).cross(b - a);
            let is_hit = turns.iter().all(|&turn| turn >= 0.0) != turns.iter().all(|&turn| turn <= 0.0);
            is_hit.then(|| (a.dot(outward) / axis.dot(outward), axis.dot(outward) > 0.0))
        })
    }

    pub fn is_parted_by(&self, normal: Vec3, level: f32) -> bool {
        self.lines(normal, level).next().is_some()
    }

    /// Where a plane at `level` along its normal crosses it.
    pub fn lines(&self, normal: Vec3, level: f32) -> impl Iterator<Item = [Vec3; 2]> {
        let lines =
            self.triangles.iter().filter_map(move |it| contour(it, it.map(|end| end.position.dot(normal) - level)));
        lines.filter(|&line| parted_fraction(line) > 0.0).map(|line| line.map(|end| end.position))
    }

    /// The borders that the rim follows where such a plane runs out of the flesh.
    pub fn ragged_lines(&self, normal: Vec3, level: f32) -> impl Iterator<Item = [Vec3; 2]> {
        self.borders.iter().zip([1.0, -1.0]).flat_map(move |(border, sign)| {
            border.iter().copied().filter(move |line| line.iter().any(|end| sign * (end.dot(normal) - level) > 0.0))
        })
    }

    /// Adds the length of its rim for each of some parallel planes, whose `levels` are in rising order.
    pub fn measure(&self, normal: Vec3, levels: &[f32], lengths: &mut [f32]) {
        for corners in &self.triangles {
            let [a, b, c] = corners.each_ref().map(|corner| corner.position.dot(normal));
            let (lowest, highest) = (a.min(b).min(c), a.max(b).max(c));
            if highest < levels[0] || lowest > levels[levels.len() - 1] {
                continue;
            }
            let first = levels.partition_point(|&level| level < lowest);
            for (length, &level) in lengths[first..].iter_mut().zip(&levels[first..]).take_while(|it| *it.1 < highest) {
                if let Some(line) = contour(corners, [a - level, b - level, c - level]) {
                    *length += line[0].position.distance(line[1].position) * parted_fraction(line);
                }
            }
        }
        for (border, sign) in self.borders.iter().chain(&self.hems).zip([1.0, -1.0, 1.0, -1.0]) {
            for [from, to] in border {
                let (heights, cost) = ([from.dot(normal), to.dot(normal)], RAGGED_COST * from.distance(*to));
                for (length, level) in lengths.iter_mut().zip(levels) {
                    *length += cost * fraction_over(sign * (heights[0] - level), sign * (heights[1] - level));
                }
            }
        }
    }
}

/// The fraction of a line that is in the flesh that a plane may part.
fn parted_fraction([from, to]: [Corner; 2]) -> f32 {
    fraction_over(from.margins.x, to.margins.x) - fraction_over(from.margins.y, to.margins.y)
}

/// The fraction of a line on which a value, given for its ends, is over zero.
fn fraction_over(from: f32, to: f32) -> f32 {
    match (from > 0.0, to > 0.0) {
        (true, true) => 1.0,
        (false, false) => 0.0,
        _ => from.max(to) / (from - to).abs(),
    }
}
