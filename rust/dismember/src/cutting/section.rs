//! Searches the skin round a joint for the plane that makes the shortest rim. Positions are about the joint.

use std::f32::consts::{FRAC_PI_4, PI, TAU};

use glam::{Quat, Vec2, Vec3};

use crate::CutSide;
use crate::mesh::Shell;

/// How many planes of each direction are tried on either side of the joint.
const STEPS: usize = 8;
/// The slants that are tried, in degrees, each toward eight sides.
const SLANTS: [f32; 4] = [12.0, 24.0, 36.0, 48.0];
/// Where a plane runs out of the bones that it may part, the rim follows their weights, and is ragged. That counts
/// this many times its length.
const RAGGED_COST: f32 = 2.0;
/// The most of a limb's skin that a plane may leave on the body, as a fraction of what the weights give it.
const MAX_LEFT_BEHIND: f32 = 0.3;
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
    triangles: Vec<[Corner; 3]>,
    /// Where the flesh that a plane may part ends: toward the body, and toward the end of the limb.
    borders: [Vec<[Vec3; 2]>; 2],
    /// The middle and the area of each triangle that the weights give to the limb.
    patches: Vec<(Vec3, f32)>,
}

impl Layer {
    pub fn new(shell: Shell, whole_side: Option<CutSide>) -> Self {
        Self { shell, whole_side, triangles: Vec::new(), borders: [Vec::new(), Vec::new()], patches: Vec::new() }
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

    /// An edge where the skin ends is a border too, or a plane would slip out through the end of a sleeve.
    pub fn add_hem(&mut self, ends: [Corner; 2], side: CutSide) {
        if self.whole_side.is_none() && parted_fraction(ends) > 0.0 {
            self.borders[side as usize].push(ends.map(|end| end.position));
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

    pub fn is_parted_by(&self, normal: Vec3, level: f32) -> bool {
        self.lines(normal, level).next().is_some()
    }

    /// Where a plane at `level` along its normal crosses it.
    fn lines(&self, normal: Vec3, level: f32) -> impl Iterator<Item = [Vec3; 2]> {
        let lines =
            self.triangles.iter().filter_map(move |it| contour(it, it.map(|end| end.position.dot(normal) - level)));
        lines.filter(|&line| parted_fraction(line) > 0.0).map(|line| line.map(|end| end.position))
    }

    /// The borders that the rim follows where such a plane runs out of the flesh.
    fn ragged_lines(&self, normal: Vec3, level: f32) -> impl Iterator<Item = [Vec3; 2]> {
        self.borders.iter().zip([1.0, -1.0]).flat_map(move |(border, sign)| {
            border.iter().copied().filter(move |line| line.iter().any(|end| sign * (end.dot(normal) - level) > 0.0))
        })
    }

    /// Adds the length of its rim for each of some parallel planes, whose `levels` are in rising order.
    fn measure(&self, normal: Vec3, levels: &[f32], lengths: &mut [f32]) {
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
        for (border, sign) in self.borders.iter().zip([1.0, -1.0]) {
            for [from, to] in border {
                let (heights, cost) = ([from.dot(normal), to.dot(normal)], RAGGED_COST * from.distance(*to));
                for (length, level) in lengths.iter_mut().zip(levels) {
                    *length += cost * fraction_over(sign * (heights[0] - level), sign * (heights[1] - level));
                }
            }
        }
    }
}

/// The planes to try. Each passes through a point of the axis.
#[derive(Clone, Copy)]
pub(super) struct Search {
    pub axis: Vec3,
    /// A direction about which the slants are laid out, so that mirrored limbs get mirrored cuts.
    pub side: Vec3,
    /// The least and the greatest distance along the axis.
    pub range: [f32; 2],
    /// The fractions by which a unit of distance raises a rim's cost: back from the joint, and onward.
    pub distance_costs: [f32; 2],
    /// The same for a radian of slant.
    pub slant_cost: f32,
    /// The same for leaving all of the limb's skin behind.
    pub loss_cost: f32,
    /// The area of the skin that the weights give to the limb.
    pub limb_area: f32,
}

/// The plane that a [`Search`] has found.
pub(super) struct Section {
    pub normal: Vec3,
    /// Its distance along the axis.
    pub offset: f32,
    /// Whether its rim goes round the axis.
    pub is_ring: bool,
    /// A shell that has to be cut for that, although the weights leave it in one piece.
    pub inner_shell: Option<Shell>,
}

impl Search {
    /// The cheapest plane whose rim goes round the axis, or else the cheapest that meets the weight line's shells.
    pub fn shortest(&self, layers: &[&Layer]) -> Option<Section> {
        let (axis, [start, end]) = (self.axis, self.range);
        let middle = start.max(0.0);
        let steps = |end: f32| (1..=STEPS).map(move |step| middle + (end - middle) * step as f32 / STEPS as f32);
        let mut offsets: Vec<f32> = steps(start).rev().chain([middle]).chain(steps(end)).collect();
        offsets.dedup();
        let side = self.side.reject_from_normalized(axis);
        let side = if side.length() > 0.1 { side.normalize() } else { axis.any_orthonormal_vector() };
        let slanted = SLANTS.into_iter().flat_map(|slant| (0..8).map(move |turn| (slant.to_radians(), turn as f32)));
        let mut planes = Vec::new();
        for (slant, turn) in [(0.0, 0.0)].into_iter().chain(slanted) {
            let normal = Quat::from_axis_angle(axis, turn * FRAC_PI_4) * Quat::from_axis_angle(side, slant) * axis;
            let levels: Vec<f32> = offsets.iter().map(|offset| offset * slant.cos()).collect();
            let left_behind = self.left_behind(layers, normal, &levels);
            for ((length, left), &offset) in
                rim_lengths(layers, normal, &levels).into_iter().zip(left_behind).zip(&offsets)
            {
                let distance_cost = self.distance_costs[usize::from(offset > 0.0)] * offset.abs();
                let cost = length * (1.0 + distance_cost + self.slant_cost * slant + self.loss_cost * left);
                planes.extend((cost.is_normal() && left < MAX_LEFT_BEHIND).then_some((cost, normal, offset)));
            }
        }
        planes.sort_by(|a, b| a.0.total_cmp(&b.0));
        let open = planes.first().filter(|_| layers.iter().any(|layer| layer.whole_side.is_none()));
        (planes.iter().find_map(|&(_, normal, offset)| self.ring(layers, normal, offset)))
            .or(open.map(|&(_, normal, offset)| Section { normal, offset, is_ring: false, inner_shell: None }))
    }

    /// For each of some parallel planes, the fraction of the limb's skin that is behind it.
    fn left_behind(&self, layers: &[&Layer], normal: Vec3, levels: &[f32]) -> Vec<f32> {
        let mut fractions = vec![0.0; levels.len()];
        for &(middle, area) in layers.iter().flat_map(|layer| &layer.patches) {
            let height = middle.dot(normal);
            let behind = fractions.iter_mut().zip(levels).rev().take_while(|(_, level)| **level > height);
            behind.for_each(|(fraction, _)| *fraction += area / self.limb_area);
        }
        fractions
    }

    /// `None` unless the plane's rim goes round the axis.
    fn ring(&self, layers: &[&Layer], normal: Vec3, offset: f32) -> Option<Section> {
        let level = offset * normal.dot(self.axis);
        let sectors_of = |layers: &mut dyn Iterator<Item = &&Layer>| {
            let mut sectors = Sectors::about(self.axis);
            let lines = layers.flat_map(|layer| layer.lines(normal, level).chain(layer.ragged_lines(normal, level)));
            lines.for_each(|line| sectors.add(line));
            Some(sectors).filter(Sectors::is_round)
        };
        let inner_shell = match sectors_of(&mut layers.iter().filter(|layer| layer.whole_side.is_none())) {
            Some(_) => None,
            None => {
                let round =
                    layers.iter().filter_map(|it| Some((sectors_of(&mut [it].into_iter())?.radius(), it.shell)));
                Some(round.min_by(|a, b| a.0.total_cmp(&b.0))?.1)
            }
        };
        Some(Section { normal, offset, is_ring: true, inner_shell })
    }
}

/// Among parts that lie in each other the outermost counts, so that a cut is not hidden in a skull.
fn rim_lengths(layers: &[&Layer], normal: Vec3, levels: &[f32]) -> Vec<f32> {
    let mut lengths = vec![0.0; levels.len()];
    layers.iter().filter(|it| it.whole_side.is_none()).for_each(|layer| layer.measure(normal, levels, &mut lengths));
    for sheath in layers.iter().filter(|layer| layer.whole_side.is_some()) {
        let mut own = vec![0.0; levels.len()];
        sheath.measure(normal, levels, &mut own);
        lengths.iter_mut().zip(own).for_each(|(length, own)| *length = own.max(*length));
    }
    lengths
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
