//! Splits one mesh's triangles along a cut.

use std::sync::Arc;

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::knife::Knife;
use super::{RimEdge, RimPoint};
use crate::mesh::{Opening, Patch, Shape};
use crate::{Influences, Side, SkinnedMesh, Surface};

const SIDES: [Side; 2] = [Side::Body, Side::Limb];

/// A mesh that has been cut, but not closed.
pub(super) struct Carving {
    pub halves: [SkinnedMesh; 2],
    /// Where each side is open.
    pub rims: [Vec<RimEdge>; 2],
}

impl Carving {
    pub fn new(mesh: &SkinnedMesh, knife: &Knife) -> Self {
        let mut rims = [Vec::new(), Vec::new()];
        let mut halves = SIDES.map(|_| SkinnedMesh { surfaces: Vec::new(), openings: Vec::new() });
        for surface in &mesh.surfaces {
            let carved = SurfaceCarver::new(surface, knife).carve(&mut rims);
            halves.iter_mut().zip(carved).for_each(|(half, surface)| half.surfaces.push(surface));
        }
        for opening in &mesh.openings {
            if let Some(side) = share_out(opening, mesh, knife, &mut rims) {
                halves[side as usize].openings.push(Arc::clone(opening));
            }
        }
        Self { halves, rims }
    }
}

/// Adds a hole that goes round the bone at the cut to the rims. Returns the side that keeps any other,
/// unless the cut runs through it.
fn share_out(opening: &Opening, mesh: &SkinnedMesh, knife: &Knife, rims: &mut [Vec<RimEdge>; 2]) -> Option<Side> {
    let side_of = |surface: usize, vertex: u32| {
        let surface = &mesh.surfaces[surface];
        knife.side(knife.sample(surface.position(vertex), surface.influences(vertex)))
    };
    let at_rest =
        |(surface, ends): (usize, [u32; 2])| ends.map(|end| mesh.surfaces[surface].skinned(end, &knife.at_rest));
    let (surface, [first, _]) = opening.edges[0];
    let influences = mesh.surfaces[surface].influences(first);
    let center = influences.skin(opening.center, &knife.at_rest);
    let is_near = || center.distance(knife.point) < 2.0 * center.distance(at_rest(opening.edges[0])[0]);
    let goes_round_the_cut = || {
        let edges = opening.edges.iter().map(|&edge| at_rest(edge));
        let area = edges.clone().map(|[from, to]| (from - center).cross(to - center)).sum::<Vec3>() / 2.0;
        let radius = (area.dot(knife.axis).abs() / std::f32::consts::PI).sqrt();
        let is_level = edges.flatten().all(|point| (point - knife.point).dot(knife.axis).abs() < 2.0 * radius);
        is_level && radius < knife.girth && (center - knife.point).reject_from(knife.axis).length() < radius
    };
    if knife.is_in_line(influences) && is_near() && goes_round_the_cut() {
        for &(index, ends) in &opening.edges {
            let (surface, [side, other_side]) = (&mesh.surfaces[index], ends.map(|end| side_of(index, end)));
            let point = |vertex: u32| RimPoint {
                shape: surface.shape(vertex),
                influences: surface.influences(vertex),
                at_rest: surface.skinned(vertex, &knife.at_rest),
            };
            if side == other_side {
                rims[side as usize].push(ends.map(point));
            }
        }
        return None;
    }
    let side = side_of(surface, first);
    opening.edges.iter().all(|&(surface, [vertex, _])| side_of(surface, vertex) == side).then_some(side)
}

struct SurfaceCarver<'a> {
    surface: &'a Surface,
    knife: &'a Knife,
    /// The surface with the new vertices, and no triangles.
    grown: Surface,
    /// For each edge that is split, from its body end to its limb end: the new vertex, and its place in `points`.
    splits: FxHashMap<[u32; 2], (u32, usize)>,
    points: Vec<RimPoint>,
    /// The side of each vertex of the patches that were looked at.
    sides: Vec<Side>,
}

impl<'a> SurfaceCarver<'a> {
    fn new(surface: &'a Surface, knife: &'a Knife) -> Self {
        let grown = surface.without_triangles();
        Self { surface, knife, grown, splits: FxHashMap::default(), points: Vec::new(), sides: Vec::new() }
    }

    fn carve(mut self, rims: &mut [Vec<RimEdge>; 2]) -> [Surface; 2] {
        let mut levels = [0, 1].map(|_| self.grown.levels.clone());
        for (level, patches) in self.surface.levels.iter().map(|level| &level.patches).enumerate() {
            for patch in patches {
                if let Some(side) = self.knife.side_of_patch(patch).or_else(|| self.look_at(patch)) {
                    levels[side as usize][level].patches.push(Arc::clone(patch));
                    continue;
                }
                let mut triangles = SIDES.map(|_| Vec::with_capacity(patch.triangles.len() * 3 / 2));
                patch.triangles.iter().for_each(|&triangle| self.split(triangle, level, &mut triangles, rims));
                for (levels, triangles) in levels.iter_mut().zip(triangles) {
                    levels[level].patches.push(Arc::new(Patch::new(&self.grown, triangles, level == 0)));
                }
            }
        }
        levels.map(|levels| {
            let mut half = self.grown.clone();
            half.levels = levels;
            half
        })
    }

    fn sample(&self, vertex: u32) -> Vec3 {
        self.knife.sample(self.surface.position(vertex), self.surface.influences(vertex))
    }

    /// Notes the sides of the patch's vertices. Returns their side if they all have the same.
    fn look_at(&mut self, patch: &Patch) -> Option<Side> {
        self.sides.resize(self.surface.vertex_count() as usize, Side::Body);
        let mut is_on = [false; 2];
        for &vertex in &patch.vertices {
            let side = self.knife.side(self.sample(vertex));
            (self.sides[vertex as usize], is_on[side as usize]) = (side, true);
        }
        SIDES.into_iter().find(|&side| !is_on[1 - side as usize])
    }

    fn split(&mut self, triangle: [u32; 3], level: usize, out: &mut [Vec<[u32; 3]>; 2], rims: &mut [Vec<RimEdge>; 2]) {
        let sides = triangle.map(|vertex| self.sides[vertex as usize]);
        // Turn the triangle so that the cut parts its first corner from the other two.
        let Some(first) = (0..3).find(|&i| sides[i] != sides[(i + 1) % 3] && sides[i] != sides[(i + 2) % 3]) else {
            return out[sides[0] as usize].push(triangle);
        };
        let [lone, b, c] = [0, 1, 2].map(|step| triangle[(first + step) % 3]);
        // Both triangles at an edge, and both surfaces at a seam, must compute the very same point.
        let edge = |other: u32| if sides[first] == Side::Body { [lone, other] } else { [other, lone] };
        let [(on_b, point_b), (on_c, point_c)] = [b, c].map(|other| self.split_edge(edge(other), level));
        let (lone_side, other_side) = (sides[first] as usize, 1 - sides[first] as usize);
        out[lone_side].push([lone, on_b, on_c]);
        out[other_side].extend([[on_b, b, c], [on_b, c, on_c]]);
        if level == 0 {
            rims[lone_side].push([point_b, point_c].map(|point| self.points[point].clone()));
            rims[other_side].push([point_c, point_b].map(|point| self.points[point].clone()));
        }
    }

    fn split_edge(&mut self, edge: [u32; 2], level: usize) -> (u32, usize) {
        if let Some(&split) = self.splits.get(&edge) {
            return split;
        }
        let share = self.knife.crossing(self.sample(edge[0]), self.sample(edge[1]));
        let point = self.point_on(edge, share);
        // A coarse level ends on the full level's rim, since one cap closes them all.
        let distance = |&other: &usize| self.points[other].at_rest.distance_squared(point.at_rest);
        let candidates = if level == 0 { 0..0 } else { 0..self.points.len() };
        let index = candidates.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(self.points.len());
        if index == self.points.len() {
            self.points.push(point);
        }
        let (vertex, point) = (self.grown.vertex_count(), &self.points[index]);
        self.grown.added.push_between(edge.map(|end| self.surface.locate(end)), share, &point.shape, point.influences);
        self.splits.insert(edge, (vertex, index));
        (vertex, index)
    }

    fn point_on(&self, edge: [u32; 2], share: f32) -> RimPoint {
        let format = self.surface.format();
        let [from, to] = edge.map(|end| self.surface.influences(end));
        let influences = Influences::new(from.scaled(1.0 - share).chain(to.scaled(share)), format.weights);
        let [start, end] = edge.map(|end| self.surface.shape(end));
        let mut shape: Shape = start.iter().zip(&end).map(|(start, &end)| start.lerp(end, share)).collect();
        let on_skin = |matrices| from.skin(start[0], matrices).lerp(to.skin(end[0], matrices), share);

        // Mixed weights would skin a mixed position to a place off the edge, so it is moved to make up for that.
        let matrices = self.knife.posed.as_ref().unwrap_or(&self.knife.at_rest);
        let miss = on_skin(matrices) - influences.skin(shape[0], matrices);
        let correction = influences.basis(matrices).inverse() * miss;
        if from != to && correction.length() < start[0].distance(end[0]) {
            let sheets = if format.shapes_are_offsets { 1 } else { shape.len() };
            shape[..sheets].iter_mut().for_each(|position| *position += correction);
        }
        RimPoint { shape, influences, at_rest: on_skin(&self.knife.at_rest) }
    }
}
